//! The arguments of macros, and the texts that the string directives work on.

use super::scanner::{blank_at, quoted};
use super::{Passage, Scanner, TokenShape};
use crate::masm::translator::{Attempt, Translator, expected, refusal};

impl Translator<'_, '_> {
    /// The arguments up to the end of the line, or up to the `)` of a macro function's call.
    /// If there are fewer than `wanted` and no commas, blanks divide them, as in MASM 5 and TASM.
    pub(super) fn arguments(&mut self, line: &mut Scanner, wanted: usize) -> Attempt<Vec<Passage>> {
        let start = *line;
        let arguments = self.divided_arguments(line, false)?;
        if arguments.len() == 1 && wanted > 1 && is_list_of_words(start) {
            *line = start;
            return self.divided_arguments(line, true);
        }
        Ok(arguments)
    }

    fn divided_arguments(&mut self, line: &mut Scanner, at_blanks: bool) -> Attempt<Vec<Passage>> {
        let mut arguments = Vec::new();
        let is_over = |line: &Scanner| line.is_at_end() || line.is(b')');
        while !is_over(line) {
            arguments.push(self.argument(line, at_blanks)?);
            if line.eat(b',') && is_over(line) {
                arguments.push(Passage::new(b"", line.range()));
            }
        }
        Ok(arguments)
    }

    /// One argument, without its outer angle brackets, and with `!` and `%` applied.
    pub(super) fn argument(&mut self, line: &mut Scanner, at_blanks: bool) -> Attempt<Passage> {
        let (source, bytes) = (line.passage, line.passage.bytes());
        let mut argument = Passage::new(b"", line.range());
        let (mut at, mut depth) = (line.token.start, 0_usize);
        // The start of the text that is yet to be copied, and the end of its last non-blank.
        let (mut copied, mut solid) = (at, at);
        while let Some(&byte) = bytes.get(at) {
            let blank = blank_at(&bytes[at..]);
            match byte {
                b',' | b')' if depth == 0 => break,
                b';' => break,
                _ if blank > 0 && at_blanks && depth == 0 => break,
                _ if blank > 0 => {
                    at += blank;
                    continue;
                }
                b'<' | b'%' | b'!' if let Some(text) = self.special_argument(line, at)? => {
                    argument.append(source, copied..at);
                    argument.append_all(&text);
                    at = line.span_since(&Scanner::new(source)).end;
                    copied = at;
                }
                b'\'' | b'"' if let (TokenShape::Quoted, length) = quoted(&bytes[at..]) => {
                    at += length;
                }
                _ => {
                    depth = (depth + usize::from(byte == b'(')) - usize::from(byte == b')');
                    at += 1;
                }
            }
            solid = at;
        }
        argument.append(source, copied..solid);
        line.resume_at(at);
        Ok(argument)
    }

    /// The text that `<`, `%` or `!` at an offset stands for, leaving `line` after it.
    fn special_argument(&mut self, line: &mut Scanner, at: usize) -> Attempt<Option<Passage>> {
        line.resume_at(at);
        if line.is(b'%') {
            return self.percent_text(line).map(Some);
        }
        if line.is(b'!') && at + 1 < line.passage.len() {
            line.resume_at(at + 2);
            return Ok(Some(line.passage.slice(at + 1..at + 2)));
        }
        self.asm.spend(line.rest().len() / 8)?;
        Ok(literal(line))
    }

    /// `%` and what follows it: a text macro's text, or an expression's value in digits.
    fn percent_text(&mut self, line: &mut Scanner) -> Attempt<Passage> {
        let start = line.take();
        let (operand, mut depth) = (*line, 0_usize);
        while !line.is_at_end() && (depth > 0 || !matches!(line.bytes(), b"," | b")" | b">")) {
            depth = depth + usize::from(line.is(b'(')) - usize::from(line.is(b')'));
            line.advance();
        }
        let written = line.passage_since(&operand);
        let expanded = self.expand(&written, 0)?;
        if operand.is_name()
            && operand.span() == line.span_since(&operand)
            && let Some(text) = expanded
        {
            return Ok(text);
        }
        let value = self.whole_constant(expanded.as_ref().unwrap_or(&written))?;
        Ok(Passage::new(&self.digits(value), line.range_since(&start)))
    }

    /// A number as text, in the current radix.
    pub(super) fn digits(&self, value: i64) -> Vec<u8> {
        let radix = u64::from(self.modes.radix);
        let places = std::iter::successors(Some(value.unsigned_abs()), |rest| {
            Some(rest / radix).filter(|&rest| rest > 0)
        });
        let mut digits: Vec<u8> =
            places.map(|rest| b"0123456789ABCDEF"[(rest % radix) as usize]).collect();
        digits.extend((value < 0).then_some(b'-'));
        digits.reverse();
        digits
    }

    /// `<text>`, `%value`, a text macro's name or a macro function's call.
    pub(super) fn text_item(&mut self, line: &mut Scanner) -> Attempt<Passage> {
        if line.is(b'%') {
            return self.percent_text(line);
        }
        if line.is(b'<') {
            let range = line.range();
            return literal(line).ok_or_else(|| {
                refusal(range, "this `<` is never closed", "end the text with `>`")
            });
        }
        let start = *line;
        match self.replacement(line)? {
            Some(text) => Ok(Passage::new(&text, line.range_since(&start))),
            None => Err(expected(line, "a text", "put it in angle brackets: `<text>`")),
        }
    }
}

/// Takes the text between `<` and its `>`, in which `!` makes the next character plain.
pub(crate) fn literal(line: &mut Scanner) -> Option<Passage> {
    // An apostrophe in `<it's>` opens no string, so a second try ignores quotes.
    let (text, end) = bracketed(line, true).or_else(|| bracketed(line, false))?;
    line.resume_at(end);
    Some(text)
}

fn bracketed(line: &Scanner, has_strings: bool) -> Option<(Passage, usize)> {
    let (source, bytes) = (line.passage, line.passage.bytes());
    let (mut at, mut depth) = (line.token.end, 1);
    let (mut text, mut copied) = (source.slice(at..at), at);
    while line.is(b'<') {
        match *bytes.get(at)? {
            b'<' => depth += 1,
            b'>' if depth == 1 => {
                text.append(source, copied..at);
                return Some((text, at + 1));
            }
            b'>' => depth -= 1,
            b'!' if depth > 1 => at += 1,
            // Students write `<Hello!>`, where no other `>` could close the text.
            b'!' if bytes[at + 1..].starts_with(b">") && !bytes[at + 2..].contains(&b'>') => {}
            b'!' => {
                text.append(source, copied..at);
                at += 1;
                copied = at;
            }
            b'\'' | b'"' if has_strings => at += quoted(&bytes[at..]).1 - 1,
            _ => {}
        }
        at += 1;
    }
    None
}

/// Whether the line has several items with nothing but blanks between them.
fn is_list_of_words(line: Scanner) -> bool {
    let is_operator = |word: &Scanner| word.keyword().is_some_and(|word| !word.is_directive());
    let is_lone_sign = |sign: &Scanner| {
        matches!(sign.bytes(), b"+" | b"-" | b"*" | b"/" | b":") && sign.peek().is_spaced()
    };
    !line.tokens().any(|word| is_operator(&word) || is_lone_sign(&word))
}
