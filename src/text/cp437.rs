//! Code page 437, the PC's character set, to and from Unicode.

/// Control codes stand as the pictures that the screen shows for them.
#[rustfmt::skip]
const CONTROL: [char; 32] = [
    ' ', '☺', '☻', '♥', '♦', '♣', '♠', '•', '◘', '○', '◙', '♂', '♀', '♪', '♫', '☼',
    '►', '◄', '↕', '‼', '¶', '§', '▬', '↨', '↑', '↓', '→', '←', '∟', '↔', '▲', '▼',
];

#[rustfmt::skip]
const UPPER: [char; 128] = [
    'Ç', 'ü', 'é', 'â', 'ä', 'à', 'å', 'ç', 'ê', 'ë', 'è', 'ï', 'î', 'ì', 'Ä', 'Å',
    'É', 'æ', 'Æ', 'ô', 'ö', 'ò', 'û', 'ù', 'ÿ', 'Ö', 'Ü', '¢', '£', '¥', '₧', 'ƒ',
    'á', 'í', 'ó', 'ú', 'ñ', 'Ñ', 'ª', 'º', '¿', '⌐', '¬', '½', '¼', '¡', '«', '»',
    '░', '▒', '▓', '│', '┤', '╡', '╢', '╖', '╕', '╣', '║', '╗', '╝', '╜', '╛', '┐',
    '└', '┴', '┬', '├', '─', '┼', '╞', '╟', '╚', '╔', '╩', '╦', '╠', '═', '╬', '╧',
    '╨', '╤', '╥', '╙', '╘', '╒', '╓', '╫', '╪', '┘', '┌', '█', '▄', '▌', '▐', '▀',
    'α', 'ß', 'Γ', 'π', 'Σ', 'σ', 'µ', 'τ', 'Φ', 'Θ', 'Ω', 'δ', '∞', 'φ', 'ε', '∩',
    '≡', '±', '≥', '≤', '⌠', '⌡', '÷', '≈', '°', '∙', '·', '√', 'ⁿ', '²', '■', '\u{A0}',
];

/// The character that the screen shows for `byte`. It is never a control character.
pub fn to_char(byte: u8) -> char {
    match byte {
        0x00..=0x1F => CONTROL[usize::from(byte)],
        0x7F => '⌂',
        0x20..=0x7E => byte.into(),
        _ => UPPER[usize::from(byte - 0x80)],
    }
}

/// The byte for `character`, if the code page has it. ASCII control characters stay themselves.
pub fn from_char(character: char) -> Option<u8> {
    match character {
        '\0'..='\x7F' => Some(character as u8),
        _ => (1..=0xFF).find(|&byte| to_char(byte) == character),
    }
}

/// The bytes for `text`, with `?` for what the code page lacks.
pub fn encode(text: &str) -> Vec<u8> {
    text.chars().map(|character| from_char(character).unwrap_or(b'?')).collect()
}

/// ASCII's control codes stay themselves, so the result is not yet safe to show.
pub fn decode(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { to_char(byte) }).collect()
}

/// As the screen would show the bytes, control codes as their pictures.
pub fn glyphs(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| to_char(byte)).collect()
}
