//! The string operations, which are both directives and functions.

use super::definitions::Defining;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, Sign};
use crate::nasm::{Nasm, Parsed};
use crate::source::SourceRange;

impl Nasm<'_, '_> {
    /// `tokens` have had their macros expanded. `usual_length` is that of a substring which gives none.
    pub(super) fn string_operation(
        &mut self,
        kind: Defining,
        tokens: &[NasmToken],
        range: SourceRange,
        usual_length: i64,
    ) -> Parsed<Vec<NasmToken>> {
        let cursor = &mut TokenCursor::new(tokens, range);
        let mut bytes = Vec::new();
        match kind {
            Defining::Quoted => {
                let kept: Vec<_> = tokens
                    .iter()
                    .copied()
                    .filter(|token| token.lexeme != Lexeme::Environment)
                    .collect();
                bytes = self.text_of(&kept)?;
            }
            Defining::Joined => {
                while cursor.peek().is_some() {
                    if !cursor.eat(Sign::Comma) {
                        self.take_string(cursor, &mut bytes)?;
                    }
                }
            }
            _ => self.take_string(cursor, &mut bytes)?,
        }
        match kind {
            Defining::Unquoted => self.tokens_of(&bytes, range),
            Defining::Length => self.number_tokens(bytes.len() as i64, range),
            Defining::Substring => {
                cursor.eat(Sign::Comma);
                let first = self.decisive_constant(cursor)?.unwrap_or(1);
                let length =
                    if cursor.eat(Sign::Comma) { self.decisive_constant(cursor)? } else { None };
                self.string_tokens(substring(&bytes, first, length.unwrap_or(usual_length)), range)
            }
            // A name that `%pathsearch` leaves as it is will be searched for where it is used.
            _ => self.string_tokens(&bytes, range),
        }
    }

    fn take_string(&mut self, cursor: &mut TokenCursor, bytes: &mut Vec<u8>) -> Parsed {
        let string =
            cursor.take_if(Lexeme::String).ok_or_else(|| self.unexpected(cursor, "a string"))?;
        self.add_text(bytes, string, true)
    }
}

/// `first` counts from 1. A length of -1 is up to the end, and -2 up to one before it.
fn substring(bytes: &[u8], first: i64, length: i64) -> &[u8] {
    let (start, all) = (first.saturating_sub(1).max(0), bytes.len() as i64);
    let end = if length < 0 { all + 1 + length } else { start.saturating_add(length) };
    &bytes[start.min(all) as usize..end.clamp(start.min(all), all) as usize]
}
