//! Source files as editors save them, turned into plain lines.

const CTRL_Z: u8 = 0x1A;
const CP437_UPPER_HALF: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧\
╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}";

/// Gives LF line ends, with no byte-order mark or closing Ctrl+Z. UTF-16 becomes UTF-8; the bytes
/// of any other encoding stay, since they are what the program will print.
pub fn normalise(saved: &[u8]) -> Vec<u8> {
    let converted = from_utf16(saved);
    let bytes = converted.as_ref().map_or(saved, |text| text.as_bytes());
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let mut text = Vec::with_capacity(bytes.len());
    for (index, &byte) in bytes.iter().enumerate() {
        match (byte, &bytes[index + 1..]) {
            (b'\r', [b'\n', ..] | [b'\r', b'\n', ..]) => {}
            (b'\r', _) => text.push(b'\n'),
            (CTRL_Z, _) if text.last() == Some(&b'\n') => break,
            _ => text.push(byte),
        }
    }
    while matches!(text.last(), Some(&(CTRL_Z | 0))) {
        text.pop();
    }
    text
}

fn from_utf16(bytes: &[u8]) -> Option<String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, 1..=0x7F, 0, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => u16::from_be_bytes,
        _ => return None,
    };
    let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
    Some(String::from_utf16_lossy(&units))
}

/// Text for people to read, from UTF-8, code page 437 or Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    // Latin-1 has no letters at 80h to 9Fh, and runs of one character at B0h to DFh are box lines.
    let is_cp437 = bytes.iter().any(|byte| (0x80..0xA0).contains(byte))
        || bytes.windows(3).any(|run| (0xB0..0xE0).contains(&run[0]) && run == [run[0]; 3]);
    let upper_half: Vec<char> = CP437_UPPER_HALF.chars().collect();
    let character = |&byte: &u8| match byte {
        0x80.. if is_cp437 => upper_half[usize::from(byte - 0x80)],
        _ => char::from(byte),
    };
    bytes.iter().map(character).collect()
}

/// The byte that shows `character` on a DOS screen, for characters beyond ASCII.
pub(super) fn cp437_byte(character: char) -> Option<u8> {
    CP437_UPPER_HALF
        .chars()
        .zip(0x80..=0xFF)
        .find(|&(known, _)| known == character)
        .map(|(_, byte)| byte)
}

/// Text that cannot steer a terminal, cut to `limit` characters.
pub fn printable(text: &str, limit: usize) -> String {
    let safe = |character: char| match character {
        '\t' => ' ',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let ellipsis = text.chars().nth(limit).map(|_| '…');
    text.chars().take(limit).map(safe).chain(ellipsis).collect()
}
