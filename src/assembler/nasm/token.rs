//! The tokens that the preprocessor and the assembler share.

use crate::atoms::Atom;
use crate::source::SourceRange;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Comma,
    Colon,
    Question,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Plus,
    Minus,
    Star,
    Slash,
    SignedSlash,
    Percent,
    SignedPercent,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    And,
    Or,
    Xor,
    Tilde,
    Not,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Compare,
    /// `$`
    Here,
    /// `$$`
    SectionStart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    Word,
    Number,
    Float,
    /// With its quotes.
    String,
    OpenString,
    Sign(Sign),
    /// `%name`: a directive or a function.
    Percent,
    /// `%1`, `%0`, `%00`, `%-1`, `%+1` or `%{1:3}`.
    Parameter,
    /// `%%name`
    MacroLocal,
    /// `%$name`
    ContextLocal,
    /// `%?`, `%??`, `%*?` or `%*??`.
    MacroName,
    /// `%[`
    Indirection,
    /// `%+`
    Paste,
    /// `%,`
    OptionalComma,
    /// `%!name`
    Environment,
    Comment,
    Stray,
    /// In the body of a single-line macro, one of its parameters.
    Argument(u16),
    /// While a line is expanded, the end of a macro's body.
    EndOfBody,
}

#[derive(Clone, Copy, Debug)]
pub struct NasmToken {
    pub lexeme: Lexeme,
    /// Whether a space comes before it.
    pub is_spaced: bool,
    pub atom: Atom,
    pub range: SourceRange,
}

impl NasmToken {
    pub fn is(&self, sign: Sign) -> bool {
        self.lexeme == Lexeme::Sign(sign)
    }

    /// Whether it can name a macro.
    pub fn is_name(&self) -> bool {
        matches!(self.lexeme, Lexeme::Word | Lexeme::ContextLocal)
    }
}

/// From the first token to the last, or `otherwise` if there are none.
pub fn range_of(tokens: &[NasmToken], otherwise: SourceRange) -> SourceRange {
    tokens.first().zip(tokens.last()).map_or(otherwise, |(first, last)| first.range.to(last.range))
}

/// The index of the bracket that closes the one at the start.
pub fn closing(tokens: &[NasmToken], close: Sign) -> Option<usize> {
    let is_opening = |token: &NasmToken| match close {
        Sign::CloseBracket => token.is(Sign::OpenBracket) || token.lexeme == Lexeme::Indirection,
        Sign::CloseBrace => token.is(Sign::OpenBrace),
        _ => token.is(Sign::OpenParen),
    };
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(is_opening(token)) - i32::from(token.is(close));
        depth <= 0
    })
}

/// Without the braces that enclose the whole of it.
pub fn unbraced(tokens: &[NasmToken]) -> &[NasmToken] {
    match tokens {
        [first, inner @ .., _]
            if first.is(Sign::OpenBrace)
                && closing(tokens, Sign::CloseBrace) == Some(inner.len() + 1) =>
        {
            inner
        }
        _ => tokens,
    }
}
