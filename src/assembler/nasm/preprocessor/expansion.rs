//! Expands the single-line macros of a line. A body is read again for more macros, but not for its own.

use std::rc::Rc;

use smallvec::SmallVec;

use super::definitions::{LineMacro, MacroKey, Parameter};
use super::tokens::{append, are_one_word};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::mistake::Mistake;
use crate::nasm::token::{Lexeme, NasmToken, Sign, unbraced};
use crate::nasm::{Nasm, Parsed};
use crate::source::SourceRange;

/// Pasting can make a macro's name, whose body pastes again.
const MAX_ROUNDS: usize = 1000;

/// A line on its way through.
#[derive(Default)]
struct Rescan {
    /// The next token is last.
    pending: Vec<NasmToken>,
    /// The macros whose bodies are among them.
    open: SmallVec<[Rc<LineMacro>; 4]>,
    /// Whether a macro that had a space before it left nothing.
    is_spaced: bool,
}

impl Rescan {
    fn next(&mut self) -> Option<NasmToken> {
        loop {
            let token = self.pending.pop()?;
            if token.lexeme != Lexeme::EndOfBody {
                return Some(NasmToken {
                    is_spaced: token.is_spaced | std::mem::take(&mut self.is_spaced),
                    ..token
                });
            }
            self.open.pop().inspect(|closed| closed.is_expanding.set(false));
        }
    }

    /// The tokens between the brackets that come next.
    fn peek_arguments(&self) -> Option<Vec<NasmToken>> {
        let mut ahead = self.pending.iter().rev().filter(|token| token.lexeme != Lexeme::EndOfBody);
        ahead.next().filter(|first| first.is(Sign::OpenParen))?;
        let (mut nesting, mut inner) = (Nesting::default(), Vec::new());
        for token in ahead {
            if nesting.is_outside(token) && token.is(Sign::CloseParen) {
                return Some(inner);
            }
            inner.push(*token);
        }
        None
    }

    fn push(&mut self, tokens: &[NasmToken], name: &NasmToken) {
        self.pending.extend(tokens.iter().rev());
        match (tokens.is_empty(), self.pending.last_mut()) {
            (false, Some(first)) => first.is_spaced = name.is_spaced,
            _ => self.is_spaced = name.is_spaced,
        }
    }
}

impl Drop for Rescan {
    fn drop(&mut self) {
        self.open.iter().for_each(|open| open.is_expanding.set(false));
    }
}

/// Follows the brackets and braces within arguments.
#[derive(Default)]
struct Nesting {
    parens: u32,
    braces: u32,
}

impl Nesting {
    /// Takes the next token, and says whether it comes where none is open.
    fn is_outside(&mut self, token: &NasmToken) -> bool {
        let was_outside = self.parens == 0 && self.braces == 0;
        match token.lexeme {
            Lexeme::Sign(Sign::OpenBrace) => self.braces += 1,
            Lexeme::Sign(Sign::CloseBrace) => self.braces = self.braces.saturating_sub(1),
            Lexeme::Sign(Sign::OpenParen) if self.braces == 0 => self.parens += 1,
            Lexeme::Sign(Sign::CloseParen) if self.braces == 0 => {
                self.parens = self.parens.saturating_sub(1)
            }
            _ => {}
        }
        was_outside
    }
}

/// At the commas outside brackets, into at most `most` parts.
pub fn split_arguments(tokens: &[NasmToken], most: usize) -> Vec<&[NasmToken]> {
    let mut nesting = Nesting::default();
    tokens.splitn(most, |token| nesting.is_outside(token) && token.is(Sign::Comma)).collect()
}

impl Nasm<'_, '_> {
    pub(super) fn expanded(&mut self, tokens: &[NasmToken]) -> Parsed<Vec<NasmToken>> {
        let mut line = self.spare_line();
        line.extend(tokens);
        if let Some(first) = tokens.first().filter(|_| self.pre.depth >= MAX_EXPRESSION_DEPTH) {
            let message = format!(
                "macros are nested in each other's arguments beyond the limit of {MAX_EXPRESSION_DEPTH}"
            );
            return Err(Mistake::error(first.range, message));
        }
        self.pre.depth += 1;
        let result = self
            .spend_on_tokens(line.len(), 0, SourceRange::default())
            .and_then(|()| self.expand(&mut line));
        self.pre.depth -= 1;
        result.map(|()| line)
    }

    pub(super) fn expand(&mut self, line: &mut Vec<NasmToken>) -> Parsed {
        for _ in 0..MAX_ROUNDS {
            let Some(first) = line.iter().position(|token| self.may_expand(token)) else {
                return Ok(());
            };
            let has_expanded = self.expand_from(first, line)?;
            let joins: fn(Lexeme, Lexeme) -> bool = match has_expanded {
                true => |first, second| {
                    are_one_word(first, second)
                        || first == Lexeme::ContextLocal && are_one_word(Lexeme::Word, second)
                },
                false => |_, _| false,
            };
            if !self.paste(line, true, joins)? {
                return Ok(());
            }
        }
        let message =
            format!("the macros on this line still paste new names after {MAX_ROUNDS} rounds");
        Err(Mistake::error(
            line.first().map_or_else(SourceRange::default, |first| first.range),
            message,
        ))
    }

    #[inline]
    fn may_expand(&self, token: &NasmToken) -> bool {
        match token.lexeme {
            Lexeme::Word => {
                self.pre.definitions.global.get(self.asm.atoms.folded(token.atom)).is_some()
            }
            Lexeme::ContextLocal | Lexeme::Percent | Lexeme::Paste => true,
            _ => false,
        }
    }

    fn expand_from(&mut self, first: usize, line: &mut Vec<NasmToken>) -> Parsed<bool> {
        let mut scan =
            Rescan { pending: self.spare_line(), open: SmallVec::new(), is_spaced: false };
        scan.pending.extend(line.drain(first..).rev());
        let mut has_expanded = false;
        while let Some(token) = scan.next() {
            let before = scan.pending.len();
            if self.may_expand(&token) && self.expand_token(&token, &mut scan)? {
                has_expanded = true;
                self.spend_on_tokens(
                    scan.pending.len().saturating_sub(before) + 4,
                    scan.pending.len() + line.len(),
                    token.range,
                )?;
            } else {
                line.push(token);
            }
        }
        self.recycle(std::mem::take(&mut scan.pending));
        Ok(has_expanded)
    }

    /// Whether it is a macro or function, whose result is now pending.
    fn expand_token(&mut self, name: &NasmToken, scan: &mut Rescan) -> Parsed<bool> {
        if name.lexeme == Lexeme::Percent {
            let Some(inner) =
                self.is_function(name).then(|| self.arguments_ahead(scan)).transpose()?.flatten()
            else {
                return Ok(false);
            };
            (0..inner.len() + 2).for_each(|_| _ = scan.next());
            scan.push(&self.function(name, &inner)?, name);
            return Ok(true);
        }
        let Some(key) = name.is_name().then(|| self.macro_key(name).ok()).flatten() else {
            return Ok(false);
        };
        let Some((found, inner)) =
            self.choose(key, scan)?.filter(|(found, _)| !found.is_expanding.get())
        else {
            return Ok(false);
        };
        if !found.parameters.is_empty() {
            (0..inner.len() + 2).for_each(|_| _ = scan.next());
        }
        if let Some(symbol) = found.symbol {
            self.mention_macro(symbol, name.range);
        }
        let body = if found.is_standard {
            self.standard_body(found.name, name.range)?
        } else {
            self.fill_in(&found, name, &inner)?
        };
        scan.pending.push(NasmToken { lexeme: Lexeme::EndOfBody, ..*name });
        scan.push(&body, name);
        self.recycle(body);
        found.is_expanding.set(true);
        scan.open.push(found);
        Ok(true)
    }

    fn arguments_ahead(&mut self, scan: &Rescan) -> Parsed<Option<Vec<NasmToken>>> {
        let inner = scan.peek_arguments();
        self.asm
            .spend(inner.as_ref().map_or(scan.pending.len() / 4, Vec::len) + scan.open.len())?;
        Ok(inner)
    }

    /// The definition that fits what follows, with the tokens between its brackets.
    fn choose(
        &mut self,
        key: MacroKey,
        scan: &Rescan,
    ) -> Parsed<Option<(Rc<LineMacro>, Vec<NasmToken>)>> {
        let is_usable =
            |own: &&Rc<LineMacro>| !(own.is_alias && self.pre.definitions.ignores_aliases);
        match self.definitions_of(key).find(is_usable) {
            None => return Ok(None),
            Some(found) if found.parameters.is_empty() => {
                return Ok(Some((found.clone(), Vec::new())));
            }
            Some(_) => {}
        }
        let Some(inner) = self.arguments_ahead(scan)? else {
            return Ok(None);
        };
        let count = split_arguments(&inner, usize::MAX).len();
        let takes = |own: &&Rc<LineMacro>| match own.parameters.last() {
            Some(last) if last.is_greedy => count + 1 >= own.parameters.len(),
            _ => count == own.parameters.len(),
        };
        Ok(self.definitions_of(key).find(takes).cloned().map(|found| (found, inner)))
    }

    /// The body with its arguments. Its own tokens take the range of the name that called it.
    fn fill_in(
        &mut self,
        found: &LineMacro,
        name: &NasmToken,
        inner: &[NasmToken],
    ) -> Parsed<Vec<NasmToken>> {
        if found.parameters.is_empty()
            && !found
                .body
                .iter()
                .any(|token| matches!(token.lexeme, Lexeme::MacroName | Lexeme::OptionalComma))
        {
            let mut body = self.spare_line();
            body.extend(found.body.iter().map(|token| NasmToken { range: name.range, ..*token }));
            return Ok(body);
        }
        let written = split_arguments(inner, found.parameters.len());
        let mut arguments = Vec::new();
        for (&parameter, tokens) in found.parameters.iter().zip(written) {
            arguments.push(self.argument(parameter, tokens, name)?);
        }
        let (mut body, mut is_spaced, mut comma) = (self.spare_line(), false, None);
        for token in &found.body {
            is_spaced |= token.is_spaced;
            let own = [NasmToken { range: name.range, ..*token }];
            let tokens = match token.lexeme {
                Lexeme::Argument(index) => {
                    arguments.get(usize::from(index)).map_or(&[][..], |own| own)
                }
                Lexeme::OptionalComma => {
                    comma = Some(NasmToken {
                        lexeme: Lexeme::Sign(Sign::Comma),
                        atom: self.asm.atoms.intern(b","),
                        ..own[0]
                    });
                    continue;
                }
                _ => &own,
            };
            body.extend(comma.take().filter(|_| !tokens.is_empty()));
            append(&mut body, tokens, &mut is_spaced);
            if tokens.len() > 1 {
                self.spend_on_tokens(tokens.len(), body.len(), name.range)?;
            }
        }
        for token in body.iter_mut().filter(|token| token.lexeme == Lexeme::MacroName) {
            let atom = if self.bytes(token).ends_with(b"??") { found.name } else { name.atom };
            *token = NasmToken { lexeme: name.lexeme, atom, ..*token };
        }
        Ok(body)
    }

    fn argument(
        &mut self,
        parameter: Parameter,
        written: &[NasmToken],
        name: &NasmToken,
    ) -> Parsed<Vec<NasmToken>> {
        let written = if parameter.keeps_braces { written } else { unbraced(written) };
        // Within the body, the macro's own name would no longer expand.
        let is_nested = written.iter().any(|token| token.atom == name.atom);
        let mut tokens = if parameter.is_evaluated {
            self.evaluate(written, name.range)
                .and_then(|number| self.number_tokens(number, name.range))?
        } else if parameter.is_quoted || is_nested {
            self.expanded(written)?
        } else {
            written.to_vec()
        };
        let is_string = matches!(tokens[..], [NasmToken { lexeme: Lexeme::String, .. }]);
        if parameter.is_quoted && !(parameter.keeps_quotes && is_string) {
            tokens =
                self.text_of(&tokens).and_then(|text| self.string_tokens(&text, name.range))?;
        }
        Ok(tokens)
    }
}
