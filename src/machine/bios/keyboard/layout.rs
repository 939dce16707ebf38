//! The US layout: the word that each key puts in the buffer, scan code high and character low.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    None,
    Shift,
    Ctrl,
    Alt,
}

/// The characters of scan codes 00h to 39h.
const PLAIN: &[u8; 58] =
    b"\0\x1B1234567890-=\x08\tqwertyuiop[]\r\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";
const SHIFTED: &[u8; 58] =
    b"\0\x1B!@#$%^&*()_+\x08\0QWERTYUIOP{}\r\0ASDFGHJKL:\"~\0|ZXCVBNM<>?\0*\0 ";

/// The keypad, scan codes 47h to 53h.
pub const KEYPAD: std::ops::RangeInclusive<u8> = 0x47..=0x53;
const KEYPAD_DIGITS: &[u8; 13] = b"789-456+1230.";
const KEYPAD_WITH_CTRL: [u8; 13] =
    [0x77, 0x8D, 0x84, 0x8E, 0x73, 0x8F, 0x74, 0x90, 0x75, 0x91, 0x76, 0x92, 0x93];

/// The character of the grey keys, which tells them from the keypad's.
pub const GREY: u8 = 0xE0;
/// The character of Alt combinations that only the enhanced calls return, as zero.
pub const ENHANCED_ONLY: u8 = 0xF0;

pub fn is_letter(code: u8) -> bool {
    PLAIN.get(usize::from(code)).is_some_and(u8::is_ascii_lowercase)
}

pub fn keypad_digit(code: u8) -> Option<u8> {
    KEYPAD_DIGITS
        .get(usize::from(code.checked_sub(0x47)?))
        .filter(|key| key.is_ascii_digit())
        .map(|key| key - b'0')
}

/// The buffer's word for a key, if it has one. For the keypad, `Shift` means digits.
pub fn word(code: u8, is_extended: bool, modifier: Modifier) -> Option<u16> {
    let level = modifier as u8;
    let (high, low) = match (code, modifier) {
        (0x1C, Modifier::Ctrl) if is_extended => (GREY, b'\n'),
        (0x35, Modifier::Ctrl) if is_extended => (0x95, 0),
        (0x1C | 0x35, Modifier::Alt) if is_extended => (if code == 0x1C { 0xA6 } else { 0xA4 }, 0),
        (0x1C | 0x35, _) if is_extended => (GREY, PLAIN[usize::from(code)]),
        (0x47..=0x53, _) => keypad(code, is_extended, modifier)?,
        _ if is_extended => return None,
        (0x01..=0x39, _) => main_block(code, modifier)?,
        (0x3B..=0x44, _) => (code - 0x3B + [0x3B, 0x54, 0x5E, 0x68][usize::from(level)], 0),
        (0x56, Modifier::None) => (code, b'\\'),
        (0x56, Modifier::Shift) => (code, b'|'),
        (0x57 | 0x58, _) => (code - 0x57 + 0x85 + 2 * level, 0),
        _ => return None,
    };
    Some(u16::from_be_bytes([high, low]))
}

fn main_block(code: u8, modifier: Modifier) -> Option<(u8, u8)> {
    let plain = PLAIN[usize::from(code)];
    Some(match (modifier, plain) {
        (_, 0) => return None,
        (Modifier::None, _) | (_, b' ') => (code, plain),
        (Modifier::Shift, _) => (code, SHIFTED[usize::from(code)]),
        (Modifier::Ctrl, b'a'..=b'z' | b'[' | b'\\' | b']' | 0x1B) => (code, plain & 0x1F),
        (Modifier::Ctrl, b'2' | b'6' | b'-') => (code, SHIFTED[usize::from(code)] & 0x1F),
        (Modifier::Ctrl, 0x08) => (code, 0x7F),
        (Modifier::Ctrl, b'\r') => (code, b'\n'),
        (Modifier::Ctrl, b'\t') => (0x94, 0),
        (Modifier::Ctrl, b'*') => (0x96, 0),
        (Modifier::Ctrl, _) => return None,
        (Modifier::Alt, b'a'..=b'z') => (code, 0),
        (Modifier::Alt, b'0'..=b'9' | b'-' | b'=') => (code + 0x76, 0),
        (Modifier::Alt, b'\t') => (0xA5, 0),
        (Modifier::Alt, _) => (code, ENHANCED_ONLY),
    })
}

fn keypad(code: u8, is_extended: bool, modifier: Modifier) -> Option<(u8, u8)> {
    let index = usize::from(code - 0x47);
    let (digit, character) = (KEYPAD_DIGITS[index], if is_extended { GREY } else { 0 });
    let is_sign = matches!(digit, b'-' | b'+');
    Some(match modifier {
        Modifier::Ctrl => (KEYPAD_WITH_CTRL[index], character),
        Modifier::Alt if is_extended => (code + 0x50, 0),
        Modifier::Alt if is_sign => (code, ENHANCED_ONLY),
        Modifier::Alt => return None,
        _ if is_extended => (code, GREY),
        _ if is_sign || modifier == Modifier::Shift => (code, digit),
        _ if digit == b'5' => (code, ENHANCED_ONLY),
        _ => (code, 0),
    })
}

/// The key of the main block that types `character`, and what is held with it.
pub fn key_for(character: u8) -> Option<(u8, Modifier)> {
    const KEYPAD_STAR: u8 = 0x37;
    let levels = if character == 0 {
        &[Modifier::Ctrl][..]
    } else {
        &[Modifier::None, Modifier::Shift, Modifier::Ctrl]
    };
    levels
        .iter()
        .flat_map(|&modifier| {
            (0x01..=0x39).filter(|&code| code != KEYPAD_STAR).map(move |code| (code, modifier))
        })
        .find(|&(code, modifier)| main_block(code, modifier) == Some((code, character)))
}
