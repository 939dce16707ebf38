//! Numbers as people type them.

/// As an assembler takes one: `10`, `0Ah`, `0xA`, `1010b`.
pub fn parse(word: &str) -> Option<i64> {
    let word = word.to_ascii_lowercase().replace('_', "");
    let spellings = [
        (word.strip_prefix("0x"), 16),
        (word.strip_suffix('h'), 16),
        (word.strip_prefix("0b").or(word.strip_suffix('b')), 2),
        (Some(&word[..]), 10),
    ];
    let read = |(digits, radix): (Option<&str>, u32)| i64::from_str_radix(digits?, radix).ok();
    spellings.into_iter().find_map(read)
}

pub fn parse_signed(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    digits
        .starts_with(|first: char| first.is_ascii_digit())
        .then(|| parse(digits)?.checked_mul(sign))?
}
