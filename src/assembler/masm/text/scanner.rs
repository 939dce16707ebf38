//! Cuts a passage into tokens, one at a time.

use std::ops::Range;

use super::{Keyword, Passage};
use crate::advice::blank_length;
use crate::source::SourceRange;
use crate::x86::{Mnemonic, RegisterName};

/// No keyword, register or mnemonic is longer.
const LONGEST_WORD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenShape {
    Name,
    Number,
    /// A number with a decimal point.
    Real,
    Quoted,
    /// A string that lacks its closing quote.
    Unclosed,
    Sign(u8),
    /// A character that no dialect uses.
    Stray,
    /// The end of the line, or its comment.
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MasmToken {
    pub kind: TokenShape,
    pub start: usize,
    pub end: usize,
    /// A program may use most keywords as names too, so these are still of kind `Name`.
    pub keyword: Option<Keyword>,
}

/// A place in a passage. A copy of it is a way to look ahead or to go back.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'t> {
    pub passage: &'t Passage,
    pub token: MasmToken,
    previous_end: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(passage: &'t Passage) -> Self {
        Self { passage, token: scan(passage.bytes(), 0), previous_end: 0 }
    }

    pub fn advance(&mut self) {
        self.resume_at(self.token.end);
    }

    /// Goes on after text that was read by other rules than those of tokens.
    pub fn resume_at(&mut self, offset: usize) {
        self.previous_end = offset;
        self.token = scan(self.passage.bytes(), offset);
    }

    /// Moves on, and returns the place of the token that was passed.
    pub fn take(&mut self) -> Self {
        let taken = *self;
        self.advance();
        taken
    }

    pub fn peek(mut self) -> Self {
        self.advance();
        self
    }

    /// The places of this token and of all the later ones.
    pub fn tokens(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |place| Some(place.peek()))
            .take_while(|place| !place.is_at_end())
    }

    pub fn skip_rest(&mut self) {
        while !self.is_at_end() {
            self.advance();
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.token.kind == TokenShape::End
    }

    pub fn is_name(&self) -> bool {
        self.token.kind == TokenShape::Name
    }

    pub fn is(&self, sign: u8) -> bool {
        self.token.kind == TokenShape::Sign(sign)
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.bytes().eq_ignore_ascii_case(word.as_bytes())
    }

    /// Whether a blank comes before the token.
    pub fn is_spaced(&self) -> bool {
        self.token.start > self.previous_end
    }

    pub fn eat(&mut self, sign: u8) -> bool {
        self.is(sign).then(|| self.advance()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.is_word(word).then(|| self.advance()).is_some()
    }

    /// Takes an operator of one or two signs.
    pub fn eat_signs(&mut self, signs: &str) -> bool {
        let end = self.token.start + signs.len();
        self.rest().starts_with(signs.as_bytes()).then(|| self.resume_at(end)).is_some()
    }

    pub fn keyword(&self) -> Option<Keyword> {
        self.token.keyword
    }

    pub fn is_directive(&self) -> bool {
        self.keyword().is_some_and(Keyword::is_directive)
    }

    pub fn is_tasm_only(&self) -> bool {
        self.keyword().is_some()
            && self.look_up(|word| Keyword::is_tasm_only(word).then_some(())).is_some()
    }

    pub fn register(&self) -> Option<RegisterName> {
        self.look_up(RegisterName::named)
    }

    pub fn mnemonic(&self) -> Option<Mnemonic> {
        self.look_up(Mnemonic::named)
    }

    /// Asks a table about a name, in lower case.
    pub fn look_up<T>(&self, table: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        if self.is_name() { in_lower_case(self.bytes(), table) } else { None }
    }

    pub fn bytes(&self) -> &'t [u8] {
        &self.passage.bytes()[self.span()]
    }

    /// From the token to the end of the line, with any comment.
    pub fn rest(&self) -> &'t [u8] {
        &self.passage.bytes()[self.token.start..]
    }

    pub fn text(&self) -> String {
        ::text::decode(self.bytes())
    }

    pub fn range(&self) -> SourceRange {
        self.passage.range(self.span())
    }

    pub fn span(&self) -> Range<usize> {
        self.token.start..self.token.end
    }

    /// From the token at `start` to the last one that was passed.
    pub fn span_since(&self, start: &Self) -> Range<usize> {
        start.token.start..self.previous_end.max(start.token.start)
    }

    pub fn range_since(&self, start: &Self) -> SourceRange {
        self.passage.range(self.span_since(start))
    }

    pub fn passage_since(&self, start: &Self) -> Passage {
        self.passage.slice(self.span_since(start))
    }

    pub fn text_since(&self, start: &Self) -> String {
        ::text::decode(&self.passage.bytes()[self.span_since(start)])
    }

    /// Takes all up to the comment.
    pub fn take_rest(&mut self) -> Passage {
        let start = *self;
        self.skip_rest();
        self.passage_since(&start)
    }

    pub fn range_of_rest(&self) -> SourceRange {
        let mut end = *self;
        end.skip_rest();
        end.range_since(self)
    }

    /// The characters of a string, in which a doubled quote stands for one.
    pub fn unquoted(&self) -> Vec<u8> {
        let Some((&quote, inside)) = self.bytes().split_first() else { return Vec::new() };
        let mut characters = Vec::with_capacity(inside.len());
        let mut bytes = inside.iter();
        while let Some(&byte) = bytes.next() {
            if byte != quote || bytes.next().is_some() {
                characters.push(byte);
            }
        }
        characters
    }
}

fn in_lower_case<T>(word: &[u8], table: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
    let mut buffer = [0; LONGEST_WORD];
    let lower = buffer.get_mut(..word.len())?;
    lower.copy_from_slice(word);
    lower.make_ascii_lowercase();
    table(lower)
}

fn scan(line: &[u8], mut start: usize) -> MasmToken {
    while let length @ 1.. = blank_at(&line[start..]) {
        start += length;
    }
    let rest = &line[start..];
    let follows_operand =
        line[..start].last().is_some_and(|&last| matches!(last, b']' | b')') || is_name_byte(last));
    let name = name_length(rest);
    let (kind, length) = match rest {
        [] | [b';', ..] => (TokenShape::End, 0),
        [b'0'..=b'9', ..] => number(rest),
        [b'\'' | b'"', ..] => quoted(rest),
        [b'.', after @ ..] if !follows_operand && name_length(after) > 0 => {
            (TokenShape::Name, 1 + name_length(after))
        }
        _ if name > 0 => (TokenShape::Name, name),
        [sign, ..] if sign.is_ascii_punctuation() && *sign != b'`' => (TokenShape::Sign(*sign), 1),
        [_, after @ ..] => {
            let continuation = after.iter().take_while(|&&byte| byte & 0xC0 == 0x80).take(3);
            (TokenShape::Stray, 1 + continuation.count())
        }
    };
    let is_name = kind == TokenShape::Name;
    let keyword = is_name.then(|| in_lower_case(&rest[..length], Keyword::named)).flatten();
    MasmToken { kind, start, end: start + length, keyword }
}

pub(super) fn blank_at(rest: &[u8]) -> usize {
    match rest {
        [] | [b'!'..=b'~', ..] => 0,
        [b' ' | b'\t' | b'\x0C' | b'\x0B' | b'\x1A' | 0, ..] => 1,
        // A no-break space in a single-byte code page.
        [0xA0, ..] => 1,
        _ => blank_length(rest),
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'@' | b'$' | b'?')
}

/// The length of the name or number at the start. Letters beyond ASCII belong to it.
pub(super) fn name_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match &text[length..] {
            [byte, ..] if is_name_byte(*byte) => 1,
            // The two-byte letters of UTF-8, from Latin to Arabic.
            [0xC3..=0xDF, 0x80..=0xBF, ..] => 2,
            [0xE0..=0xEF, 0x80..=0xBF, 0x80..=0xBF, ..] => return length,
            // The letters of the single-byte Windows code pages.
            [0xC0..=0xFE, after @ ..] if !matches!(after, [0x80..=0xBF, ..]) => 1,
            _ => return length,
        };
    }
}

fn number(text: &[u8]) -> (TokenShape, usize) {
    let digits = |from: usize| text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    if text.get(end) != Some(&b'.') {
        return (TokenShape::Number, name_length(text));
    }
    end += 1 + digits(end + 1);
    if let [b'e' | b'E', after @ ..] = &text[end..] {
        end += 1 + usize::from(matches!(after, [b'+' | b'-', ..]));
        end += digits(end);
    }
    (TokenShape::Real, end)
}

/// The string at the start of `text`.
pub(super) fn quoted(text: &[u8]) -> (TokenShape, usize) {
    let mut end = 1;
    while let Some(distance) = text[end..].iter().position(|&byte| byte == text[0]) {
        end += distance + 1;
        if text.get(end) != Some(&text[0]) {
            return (TokenShape::Quoted, end);
        }
        end += 1;
    }
    (TokenShape::Unclosed, text.len())
}
