//! Splits a line into tokens.

use std::ops::Range;

use super::token::{Lexeme, Sign};
use crate::advice;

/// NASM's own limit. A longer word is a stray token.
const MAX_WORD_BYTES: usize = 4095;
const LATIN_1_NO_BREAK_SPACE: u8 = 0xA0;

pub fn lexemes(line: &[u8]) -> impl Iterator<Item = (Lexeme, Range<usize>)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        while let length @ 1.. = blank_length(&line[position..]) {
            position += length;
        }
        let (start, rest) = (position, &line[position..]);
        let (lexeme, length) = (!rest.is_empty()).then(|| lexeme(rest))?;
        position += length;
        let is_too_long =
            length > MAX_WORD_BYTES && !matches!(lexeme, Lexeme::String | Lexeme::Comment);
        Some((if is_too_long { Lexeme::Stray } else { lexeme }, start..position))
    })
}

fn blank_length(text: &[u8]) -> usize {
    match text.first() {
        Some(b' ' | b'\t'..=b'\r' | &LATIN_1_NO_BREAK_SPACE) => 1,
        Some(0x80..) => advice::blank_length(text),
        _ => 0,
    }
}

fn lexeme(text: &[u8]) -> (Lexeme, usize) {
    match text {
        [b';', ..] => (Lexeme::Comment, text.len()),
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] if !text[3..].contains(&b'`') => {
            (Lexeme::Stray, text.len())
        }
        [b'\'' | b'"' | b'`', ..] => string(text),
        [b'0'..=b'9', ..] | [b'$', b'0'..=b'9', ..] => number(text),
        [b'%', ..] => percent(text),
        [b'$', rest @ ..] if starts_word(rest) => (Lexeme::Word, 1 + word_length(rest)),
        [b'?', rest @ ..] if word_length(rest) == 0 => (Lexeme::Sign(Sign::Question), 1),
        _ if starts_word(text) => (Lexeme::Word, word_length(text)),
        _ => match sign(text) {
            Some((sign, length)) => (Lexeme::Sign(sign), length),
            None => (Lexeme::Stray, advice::typographic_length(text).max(1)),
        },
    }
}

fn starts_word(text: &[u8]) -> bool {
    match text.first() {
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'?' | b'@') => true,
        Some(0x80..) => advice::blank_length(text) + advice::typographic_length(text) == 0,
        _ => false,
    }
}

fn word_length(text: &[u8]) -> usize {
    let plain = text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let goes_on = |&index: &usize| {
        matches!(text[index], b'0'..=b'9' | b'$' | b'#' | b'~') || starts_word(&text[index..])
    };
    plain + (plain..text.len()).take_while(goes_on).count()
}

fn string(text: &[u8]) -> (Lexeme, usize) {
    let mut index = 1;
    while let Some(&byte) = text.get(index) {
        if byte == text[0] {
            return (Lexeme::String, index + 1);
        }
        index += if byte == b'\\' && text[0] == b'`' { 2 } else { 1 };
    }
    (Lexeme::OpenString, text.len())
}

fn number(text: &[u8]) -> (Lexeme, usize) {
    let (mut is_hex, mut is_float, mut has_e) = (text[0] == b'$', false, false);
    let mut length = 1;
    while let Some(byte) = text.get(length) {
        let next = text.get(length + 1).map_or(0, u8::to_ascii_lowercase);
        let has_sign = matches!(next, b'+' | b'-');
        match byte.to_ascii_lowercase() {
            b'e' if !is_hex => {
                (has_e, is_float) = (true, is_float || has_sign);
                length += usize::from(has_sign);
            }
            b'p' => {
                is_float = true;
                length += usize::from(has_sign);
            }
            b'h' | b'x' => is_hex = true,
            // `1.nolist` is a number and a word.
            b'.' if next.is_ascii_alphabetic()
                && !(matches!(next, b'e' | b'p') || is_hex && next.is_ascii_hexdigit()) =>
            {
                break;
            }
            b'.' => is_float = true,
            b'0'..=b'9' | b'a'..=b'z' | b'_' => {}
            _ => break,
        }
        length += 1;
    }
    (if is_float || has_e && !is_hex { Lexeme::Float } else { Lexeme::Number }, length)
}

fn percent(text: &[u8]) -> (Lexeme, usize) {
    let digits =
        |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let word = |from: usize| from + word_length(&text[from..]);
    match &text[1..] {
        [b'0'..=b'9', ..] => (Lexeme::Parameter, digits(1)),
        [b'+' | b'-', b'0'..=b'9', ..] => (Lexeme::Parameter, digits(2)),
        [b'+', ..] => (Lexeme::Paste, 2),
        [b',', ..] => (Lexeme::OptionalComma, 2),
        [b'[', ..] => (Lexeme::Indirection, 2),
        [b'{', inner @ ..] => braced(inner),
        [b'*', b'?', b'?', ..] => (Lexeme::MacroName, 4),
        [b'*', b'?', ..] | [b'?', b'?', ..] => (Lexeme::MacroName, 3),
        [b'?', ..] => (Lexeme::MacroName, 2),
        [b'!', b'\'' | b'"' | b'`', ..] => (Lexeme::Environment, 2 + string(&text[2..]).1),
        [b'!', ..] if word(2) > 2 => (Lexeme::Environment, word(2)),
        [b'%', ..] if word(2) > 2 => (Lexeme::MacroLocal, word(2)),
        [b'%', ..] => (Lexeme::Sign(Sign::SignedPercent), 2),
        [b'$', ..] if word(2) > 2 => (Lexeme::ContextLocal, word(2)),
        rest if starts_word(rest) => (Lexeme::Percent, word(1)),
        _ => (Lexeme::Sign(Sign::Percent), 1),
    }
}

/// `%{…}`, which is what it would be without the braces. `inner` follows the first.
fn braced(inner: &[u8]) -> (Lexeme, usize) {
    let Some(length) = inner.iter().take(MAX_WORD_BYTES).position(|&byte| byte == b'}') else {
        return (Lexeme::Stray, inner.len() + 2);
    };
    let lexeme = match inner[0] {
        b'0'..=b'9' | b'+' | b'-' => Lexeme::Parameter,
        b'%' => Lexeme::MacroLocal,
        b'$' => Lexeme::ContextLocal,
        b'?' | b'*' => Lexeme::MacroName,
        b'!' => Lexeme::Environment,
        _ => Lexeme::Percent,
    };
    (lexeme, length + 3)
}

fn sign(text: &[u8]) -> Option<(Sign, usize)> {
    use Sign::*;
    Some(match text {
        [b',', ..] => (Comma, 1),
        [b':', ..] => (Colon, 1),
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b'+', ..] => (Plus, 1),
        [b'-', ..] => (Minus, 1),
        [b'*', ..] => (Star, 1),
        [b'~', ..] => (Tilde, 1),
        [b'/', b'/', ..] => (SignedSlash, 2),
        [b'/', ..] => (Slash, 1),
        [b'<', b'<', b'<', ..] => (ShiftLeft, 3),
        [b'<', b'=', b'>', ..] => (Compare, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'<', b'=', ..] => (LessOrEqual, 2),
        [b'<', b'>', ..] | [b'!', b'=', ..] => (NotEqual, 2),
        [b'<', ..] => (Less, 1),
        [b'>', b'>', b'>', ..] => (SignedShiftRight, 3),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'>', b'=', ..] => (GreaterOrEqual, 2),
        [b'>', ..] => (Greater, 1),
        [b'=', b'=', ..] => (Equal, 2),
        [b'=', ..] => (Equal, 1),
        [b'!', ..] => (Not, 1),
        [b'&', b'&', ..] => (LogicalAnd, 2),
        [b'&', ..] => (And, 1),
        [b'|', b'|', ..] => (LogicalOr, 2),
        [b'|', ..] => (Or, 1),
        [b'^', b'^', ..] => (LogicalXor, 2),
        [b'^', ..] => (Xor, 1),
        [b'$', b'$', ..] => (SectionStart, 2),
        [b'$', ..] => (Here, 1),
        _ => return None,
    })
}
