//! A place in a line of tokens, and what to say when the next one is not what was wanted.

use super::token::{Lexeme, NasmToken, Sign};
use super::vocabulary::Meaning;
use super::{Nasm, Parsed};
use crate::advice;
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::mistake::Mistake;
use crate::source::SourceRange;
use crate::x86::RegisterName;

const MAX_SHOWN_CHARS: usize = 60;

/// How an address was written, which decides the base of two 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BaseHint {
    None,
    First(RegisterName),
    /// The first register was multiplied.
    Scaled(RegisterName),
    /// Like terms were added up.
    Lost,
}

#[derive(Clone, Copy)]
pub struct TokenCursor<'t> {
    pub rest: &'t [NasmToken],
    /// The token that was taken last.
    pub last: SourceRange,
    pub base_hint: BaseHint,
    depth: usize,
}

impl<'t> TokenCursor<'t> {
    /// `before` is what to blame if there are no tokens.
    pub fn new(rest: &'t [NasmToken], before: SourceRange) -> Self {
        Self { rest, last: before, base_hint: BaseHint::None, depth: 0 }
    }

    pub fn peek(&self) -> Option<&'t NasmToken> {
        self.rest.first()
    }

    pub fn take(&mut self) -> Option<&'t NasmToken> {
        self.rest.split_off_first().inspect(|token| self.last = token.range)
    }

    pub fn take_if(&mut self, lexeme: Lexeme) -> Option<&'t NasmToken> {
        self.peek().filter(|token| token.lexeme == lexeme).and_then(|_| self.take())
    }

    pub fn is_at(&self, sign: Sign) -> bool {
        self.peek().is_some_and(|token| token.is(sign))
    }

    pub fn eat(&mut self, sign: Sign) -> bool {
        self.take_if(Lexeme::Sign(sign)).is_some()
    }

    /// The range of the next token, or of the last at the end of the line.
    pub fn place(&self) -> SourceRange {
        self.peek().map_or(self.last, |token| token.range)
    }

    /// Reads something that may hold more of its own kind.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_EXPRESSION_DEPTH {
            let message = format!("this is nested beyond the limit of {MAX_EXPRESSION_DEPTH}");
            return Err(Mistake::error(self.place(), message).with_fix("name its parts with `equ`"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

impl Nasm<'_, '_> {
    pub(super) fn bytes(&self, token: &NasmToken) -> &[u8] {
        self.asm.atoms.bytes(token.atom)
    }

    pub(super) fn lower_case(&self, token: &NasmToken) -> &[u8] {
        self.asm.atoms.bytes(self.asm.atoms.folded(token.atom))
    }

    /// For a message.
    pub(super) fn shown(&self, token: &NasmToken) -> String {
        let bytes = self.bytes(token);
        text::printable(
            &text::decode(&bytes[..bytes.len().min(8 * MAX_SHOWN_CHARS)]),
            MAX_SHOWN_CHARS,
        )
    }

    /// `None` if it is not a word.
    #[inline]
    pub(super) fn meaning(&mut self, token: Option<&NasmToken>) -> Option<Meaning> {
        let word = token.filter(|token| token.lexeme == Lexeme::Word)?;
        Some(self.lexicon.meaning(&self.asm.atoms, word.atom))
    }

    pub(super) fn eat_word(&self, cursor: &mut TokenCursor, lower_case: &[u8]) -> bool {
        cursor.peek().is_some_and(|token| self.lower_case(token) == lower_case)
            && cursor.take().is_some()
    }

    pub(super) fn expect(&self, cursor: &mut TokenCursor, sign: Sign, wanted: &str) -> Parsed {
        if cursor.eat(sign) { Ok(()) } else { Err(self.unexpected(cursor, wanted)) }
    }

    pub(super) fn expect_word<'t>(
        &self,
        cursor: &mut TokenCursor<'t>,
        wanted: &str,
    ) -> Parsed<&'t NasmToken> {
        cursor.take_if(Lexeme::Word).ok_or_else(|| self.unexpected(cursor, wanted))
    }

    pub(super) fn expect_end(&self, cursor: &TokenCursor) -> Parsed {
        cursor.peek().map_or(Ok(()), |_| Err(self.unexpected(cursor, "the end of the line")))
    }

    pub(super) fn unexpected(&self, cursor: &TokenCursor, wanted: &str) -> Mistake {
        let Some(token) = cursor.peek() else {
            return Mistake::error(
                cursor.last,
                format!("the line ends where {wanted} should follow"),
            )
            .with_fix("complete it; a line that goes on below ends in `\\`");
        };
        let shown = self.shown(token);
        let error = |message: &str| Mistake::error(token.range, message);
        match token.lexeme {
            Lexeme::Stray | Lexeme::Sign(Sign::SignedSlash) => {
                advice::stray_text(self.bytes(token), token.range)
            }
            Lexeme::OpenString => error("this string has no closing quote")
                .with_fix(format!("end it with {} on the same line", &shown[..1]))
                .mended_at(token.range.after(), &shown[..1]),
            Lexeme::Parameter | Lexeme::MacroLocal | Lexeme::MacroName => {
                error(&format!("`{shown}` has a meaning only inside a macro"))
                    .with_fix("for a remainder, leave a space after `%`")
            }
            _ => error(&format!("expected {wanted}, not `{shown}`"))
                .with_fix("put a comma between operands, and a `;` before a comment"),
        }
    }
}
