//! Numbers and strings as NASM writes them.

use std::borrow::Cow;

const ESCAPE: u8 = 0x1B;

fn radix_of(letter: u8) -> Option<u32> {
    Some(match letter {
        b'b' | b'y' => 2,
        b'o' | b'q' => 8,
        b'd' | b't' => 10,
        b'h' | b'x' => 16,
        _ => return None,
    })
}

/// The radix that a prefix gives, and the digits after it.
fn prefixed(lower_case: &[u8]) -> Option<(u32, &[u8])> {
    match lower_case {
        [b'0', letter, digits @ ..] if !digits.is_empty() => Some((radix_of(*letter)?, digits)),
        [b'$', digits @ ..] => Some((16, digits)),
        _ => None,
    }
}

/// Only its low 64 bits are kept.
pub fn integer(lower_case: &[u8]) -> Option<i64> {
    let suffixed =
        lower_case.split_last().and_then(|(&last, digits)| Some((radix_of(last)?, digits)));
    // In `0b1h` and `0x1b`, the letter with the larger radix is the one that counts.
    let (radix, digits) = match (prefixed(lower_case), suffixed) {
        (Some(prefix), Some(suffix)) if prefix.0 == suffix.0 => return None,
        (Some(prefix), Some(suffix)) => std::cmp::max_by_key(prefix, suffix, |&(radix, _)| radix),
        (prefix, suffix) => prefix.or(suffix).unwrap_or((10, lower_case)),
    };
    digits.iter().filter(|&&digit| digit != b'_').try_fold(0i64, |value, &digit| {
        Some(
            value
                .wrapping_mul(radix.into())
                .wrapping_add(char::from(digit).to_digit(radix)?.into()),
        )
    })
}

/// A floating-point number in the decimal or hex form that [`crate::float`] reads.
pub fn float_text(lower_case: &[u8]) -> Option<String> {
    let (radix, digits) = prefixed(lower_case).unwrap_or((10, lower_case));
    let digits = str::from_utf8(digits).ok()?.replace('_', "");
    if radix == 10 {
        return Some(digits);
    }
    let (mantissa, exponent) = digits.split_once('p').unwrap_or((&digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let width = radix.ilog2() as usize;
    let mut bits = Vec::new();
    for digit in whole.chars().chain(fraction.chars()) {
        let value = digit.to_digit(radix)?;
        bits.extend((0..width).rev().map(|bit| value >> bit & 1));
    }
    let nibble = |bits: &[u32]| char::from_digit(bits.iter().fold(0, |sum, bit| sum * 2 + bit), 16);
    let hex: String = bits.rchunks(4).rev().filter_map(nibble).collect();
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - (fraction.len() * width) as i64;
    Some(format!("0x0{hex}p{exponent}"))
}

/// The bytes that a string token stands for.
pub fn unquoted(token: &[u8]) -> Cow<'_, [u8]> {
    match token {
        [b'`', inner @ .., _] => unescaped(inner).into(),
        [_, inner @ .., _] => inner.into(),
        _ => token.into(),
    }
}

fn unescaped(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some(&byte) = text.split_off_first() {
        let Some(&letter) = text.first().filter(|_| byte == b'\\') else {
            bytes.push(byte);
            continue;
        };
        let (skipped, radix, most) = match letter {
            b'0'..=b'7' => (0, 8, 3),
            b'x' | b'X' => (1, 16, 2),
            b'u' => (1, 16, 4),
            b'U' => (1, 16, 8),
            _ => (1, 10, 0),
        };
        let digits =
            text[skipped..].iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (count, value) =
            digits.fold((0, 0), |(count, value), digit| (count + 1, value * radix + digit));
        text = &text[skipped + count..];
        match (count, letter) {
            (0, b'e') => bytes.push(ESCAPE),
            (0, _) => bytes.push(
                b"abtnvfr".iter().position(|&own| own == letter).map_or(letter, |n| 7 + n as u8),
            ),
            (_, b'u' | b'U') => {
                let character = char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER);
                bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            _ => bytes.push(value as u8),
        }
    }
    bytes
}

/// A string token that stands for the bytes.
pub fn quoted(bytes: &[u8]) -> Vec<u8> {
    let is_plain = bytes.iter().all(|byte| (b' '..=b'~').contains(byte));
    if let Some(quote) = [b'\'', b'"'].into_iter().find(|quote| is_plain && !bytes.contains(quote))
    {
        return [&[quote], bytes, &[quote]].concat();
    }
    let mut token = vec![b'`'];
    for &byte in bytes {
        match byte {
            b'`' | b'\\' => token.extend([b'\\', byte]),
            ..b' ' => token.extend(format!("\\{byte:03o}").bytes()),
            _ => token.push(byte),
        }
    }
    token.push(b'`');
    token
}

/// Up to eight bytes as a number, the first one lowest.
pub fn little_endian(bytes: &[u8]) -> i64 {
    bytes.iter().take(8).rfold(0, |value, &byte| value << 8 | i64::from(byte))
}
