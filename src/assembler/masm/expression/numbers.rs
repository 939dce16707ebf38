//! Numbers as they are written.

/// The value of digits with their suffix, unless it is wrong or takes more than 64 bits.
/// emu8086's may start with `0x` and have underscores.
pub(crate) fn integer(written: &[u8], radix: u32, is_emu8086: bool) -> Option<i64> {
    let (&last, body) = written.split_last()?;
    // Where B and D are digits, binary ends in Y and decimal in T.
    let (digits, radix) = match (written, last.to_ascii_lowercase()) {
        ([b'0', b'x' | b'X', digits @ .., b'h' | b'H'] | [b'0', b'x' | b'X', digits @ ..], _)
            if is_emu8086 =>
        {
            (digits, 16)
        }
        (_, b'h') => (body, 16),
        (_, b'o' | b'q') => (body, 8),
        (_, b'y') => (body, 2),
        (_, b't') => (body, 10),
        (_, b'b') if radix < 12 => (body, 2),
        (_, b'd') if radix < 14 => (body, 10),
        _ => (written, radix),
    };
    let mut digits = digits.iter().filter(|&&digit| digit != b'_' || !is_emu8086).peekable();
    digits.peek()?;
    let value = digits.try_fold(0_u64, |value, &digit| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    });
    value.map(u64::cast_signed)
}
