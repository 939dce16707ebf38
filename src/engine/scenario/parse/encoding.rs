//! The text of a stored scenario. Version 1 of the format takes two kinds of file that nothing else
//! in lab86 does: Latin-1, and UTF-16 without a byte-order mark.

pub fn decode(saved: &[u8]) -> String {
    let missing_mark: &[u8] = match saved {
        [1..=0x7F, 0, 1..=0x7F, 0, ..] => b"\xFF\xFE",
        [0, 1..=0x7F, 0, 1..=0x7F, ..] => b"\xFE\xFF",
        _ => b"",
    };
    let bytes = text::normalise(&[missing_mark, saved].concat());
    if is_latin_1(&bytes) {
        bytes.into_iter().map(char::from).collect()
    } else {
        text::decode(&bytes)
    }
}

/// Latin-1 has no letters at 80h to 9Fh, and runs of one character at B0h to DFh are code page 437's box lines.
fn is_latin_1(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_err()
        && !bytes.iter().any(|byte| (0x80..0xA0).contains(byte))
        && !bytes.windows(3).any(|run| (0xB0..0xE0).contains(&run[0]) && run == [run[0]; 3])
}

#[test]
fn utf_16_needs_no_mark() {
    assert_eq!([decode(b"a\0=\0\xE9\0"), decode(b"\0a\0=\0\xE9")], ["a=é"; 2]);
}
