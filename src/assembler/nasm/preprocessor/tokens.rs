//! Between tokens and text: making, pasting and printing them.

use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::lexer::lexemes;
use crate::nasm::token::{Lexeme, NasmToken, Sign};
use crate::nasm::{Nasm, Parsed, lexicon, literal};
use crate::source::SourceRange;

const MAX_LINE_TOKENS: usize = 1 << 20;
const MAX_SPARE_LINES: usize = 8;
const TEXT_BYTES_PER_WORK: usize = 8;
/// Shorter text is soon dropped, and is not counted as memory.
const LONG_TEXT_BYTES: usize = 1 << 16;
/// Making a token costs more than copying one.
const WORK_PER_NEW_TOKEN: usize = 8;

/// Appends tokens in the place of one that had a space before it, or not.
pub fn append(line: &mut Vec<NasmToken>, tokens: &[NasmToken], is_spaced: &mut bool) {
    if let Some((first, rest)) = tokens.split_first() {
        line.push(NasmToken { is_spaced: std::mem::take(is_spaced), ..*first });
        line.extend(rest);
    }
}

/// The name of a label that belongs to one call or context.
pub fn unique_label(serial: u64, name: &[u8]) -> Vec<u8> {
    const MAX_PREFIX_BYTES: usize = 24;
    let mut label = Vec::with_capacity(MAX_PREFIX_BYTES + name.len());
    label.extend(b"..@");
    for power in (0..=serial.checked_ilog10().unwrap_or(0)).rev() {
        label.push(b'0' + (serial / 10u64.pow(power) % 10) as u8);
    }
    label.push(b'.');
    label.extend(name);
    label
}

impl Nasm<'_, '_> {
    pub(in crate::nasm) fn spend_on_text(&mut self, length: usize) -> Parsed {
        Ok(self.asm.spend(length / TEXT_BYTES_PER_WORK)?)
    }

    pub(super) fn spare_line(&mut self) -> Vec<NasmToken> {
        self.pre.spare_lines.pop().unwrap_or_default()
    }

    pub(super) fn recycle(&mut self, mut line: Vec<NasmToken>) {
        line.clear();
        if self.pre.spare_lines.len() < MAX_SPARE_LINES {
            self.pre.spare_lines.push(line);
        }
    }

    /// Charges for tokens that have been added to a line, which now has `length`.
    pub(super) fn spend_on_tokens(
        &mut self,
        added: usize,
        length: usize,
        range: SourceRange,
    ) -> Parsed {
        if length > MAX_LINE_TOKENS {
            let message = format!("this line expands beyond the limit of {MAX_LINE_TOKENS} tokens");
            self.asm.refuse(
                Mistake::error(range, message).with_fix("look for macros that multiply each other"),
            );
        }
        if self.pre.depth > 1 {
            self.asm.hold(
                added.saturating_sub(LONG_TEXT_BYTES / size_of::<NasmToken>())
                    * size_of::<NasmToken>(),
            )?;
        }
        Ok(self.asm.spend(added)?)
    }

    pub(super) fn add_text(
        &mut self,
        text: &mut Vec<u8>,
        token: &NasmToken,
        unquotes: bool,
    ) -> Parsed {
        let length = self.bytes(token).len();
        self.spend_on_text(length + TEXT_BYTES_PER_WORK)?;
        if text.len() + length > LONG_TEXT_BYTES {
            self.asm.hold(length)?;
        }
        let bytes = self.bytes(token);
        text.extend(&*if unquotes { literal::unquoted(bytes) } else { bytes.into() });
        Ok(())
    }

    pub(in crate::nasm) fn text_of(&mut self, tokens: &[NasmToken]) -> Parsed<Vec<u8>> {
        let mut text = Vec::new();
        for token in tokens {
            if token.is_spaced && !text.is_empty() {
                text.push(b' ');
            }
            self.add_text(&mut text, token, false)?;
        }
        Ok(text)
    }

    pub(in crate::nasm) fn atom_of(&mut self, tokens: &[NasmToken]) -> Parsed<Atom> {
        let text = self.text_of(tokens)?;
        Ok(self.asm.atoms.intern(&text))
    }

    /// They all have `range`.
    pub(in crate::nasm) fn tokens_of(
        &mut self,
        text: &[u8],
        range: SourceRange,
    ) -> Parsed<Vec<NasmToken>> {
        let (mut tokens, mut last_end) = (Vec::new(), 0);
        self.spend_on_text(text.len())?;
        for (lexeme, part) in lexemes(text).filter(|(lexeme, _)| *lexeme != Lexeme::Comment) {
            let is_spaced = part.start > std::mem::replace(&mut last_end, part.end);
            tokens.push(NasmToken {
                lexeme,
                is_spaced,
                atom: lexicon::intern(&mut self.asm.atoms, &text[part]),
                range,
            });
            self.spend_on_tokens(WORK_PER_NEW_TOKEN, tokens.len(), range)?;
        }
        Ok(tokens)
    }

    pub(super) fn number_tokens(
        &mut self,
        number: i64,
        range: SourceRange,
    ) -> Parsed<Vec<NasmToken>> {
        match u16::try_from(number) {
            Ok(small) => {
                let atom = self.lexicon.numeral(&mut self.asm.atoms, small);
                Ok(vec![NasmToken { lexeme: Lexeme::Number, is_spaced: false, atom, range }])
            }
            Err(_) => self.tokens_of(number.to_string().as_bytes(), range),
        }
    }

    pub(super) fn string_tokens(
        &mut self,
        bytes: &[u8],
        range: SourceRange,
    ) -> Parsed<Vec<NasmToken>> {
        self.spend_on_text(bytes.len())?;
        let atom = self.asm.atoms.intern(&literal::quoted(bytes));
        Ok(vec![NasmToken { lexeme: Lexeme::String, is_spaced: false, atom, range }])
    }

    /// Joins the tokens that `%+` stands between, and neighbours with no space that `joins`. Says if there were any.
    pub(super) fn paste(
        &mut self,
        line: &mut Vec<NasmToken>,
        is_explicit: bool,
        joins: fn(Lexeme, Lexeme) -> bool,
    ) -> Parsed<bool> {
        let is_paste = |token: &NasmToken| is_explicit && token.lexeme == Lexeme::Paste;
        let is_joined = |a: &NasmToken, b: &NasmToken| {
            is_paste(a) || is_paste(b) || !b.is_spaced && joins(a.lexeme, b.lexeme)
        };
        if !line.windows(2).any(|pair| is_joined(&pair[0], &pair[1])) {
            return Ok(false);
        }
        let tokens = std::mem::take(line);
        let mut rest = &tokens[..];
        while let Some(run) = rest.chunk_by(is_joined).next() {
            let run = &rest[..run.len() + self.exponent_length(run, &rest[run.len()..])];
            rest = &rest[run.len()..];
            if let [lone] = run {
                line.push(*lone);
                continue;
            }
            let mut text = Vec::new();
            for token in run.iter().filter(|token| !is_paste(token)) {
                self.add_text(&mut text, token, false)?;
            }
            let pasted = self.tokens_of(&text, run[0].range.to(run[run.len() - 1].range))?;
            append(line, &pasted, &mut { run[0].is_spaced });
            self.spend_on_tokens(pasted.len(), line.len(), run[0].range)?;
        }
        Ok(true)
    }

    /// How many tokens after a pasted number such as `1e` are the rest of its exponent.
    fn exponent_length(&self, run: &[NasmToken], after: &[NasmToken]) -> usize {
        match (run, after) {
            ([first, .., last], [sign, digits, ..])
                if matches!(first.lexeme, Lexeme::Number | Lexeme::Float)
                    && self.lower_case(last) == b"e"
                    && (sign.is(Sign::Plus) || sign.is(Sign::Minus))
                    && !(sign.is_spaced || digits.is_spaced) =>
            {
                2
            }
            _ => 0,
        }
    }

    /// Leaves only what the assembler knows, as if the line had been printed and read again.
    pub(super) fn make_plain(&mut self, line: &mut Vec<NasmToken>) -> Parsed {
        use Lexeme::{ContextLocal, Environment, Percent};
        if !line.iter().any(|token| matches!(token.lexeme, ContextLocal | Environment | Percent)) {
            return Ok(());
        }
        for token in std::mem::take(line) {
            let text = match token.lexeme {
                ContextLocal => self.context_label(&token)?,
                Percent => [b"% ", &self.bytes(&token)[1..]].concat(),
                Environment => {
                    let message = format!(
                        "`{}` is empty, since a build sees no environment",
                        self.shown(&token)
                    );
                    self.asm.report(
                        Mistake::warning(token.range, message).with_fix("pass the value with -D"),
                    );
                    continue;
                }
                _ => {
                    line.push(token);
                    continue;
                }
            };
            append(line, &self.tokens_of(&text, token.range)?, &mut { token.is_spaced });
        }
        self.paste(line, false, are_one_word).map(drop)
    }

    /// The number that the tokens come to after their macros. It is 0 while it depends on a name further on.
    pub(super) fn evaluate(&mut self, tokens: &[NasmToken], range: SourceRange) -> Parsed<i64> {
        let mut tokens = self.expanded(tokens)?;
        self.make_plain(&mut tokens)?;
        let cursor = &mut TokenCursor::new(&tokens, range);
        let number = self.decisive_constant(cursor)?;
        if let Some(surplus) = cursor.peek() {
            let message = format!("`{}` and the rest of the line are ignored", self.shown(surplus));
            self.asm.report(
                Mistake::warning(surplus.range, message).with_fix("put a `;` before a comment"),
            );
        }
        self.recycle(tokens);
        Ok(number.unwrap_or(0))
    }
}

/// Whether the two would be read as one token with no space between them.
pub fn are_one_word(first: Lexeme, second: Lexeme) -> bool {
    use Lexeme::{Float, Number, Word};
    matches!(
        (first, second),
        (Word | Number | Float | Lexeme::Sign(Sign::Here | Sign::Question), Word | Number | Float)
    )
}
