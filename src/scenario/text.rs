//! Guest text: read from DOS's bytes, and made fit to show.

use crate::cp437;

const QUOTED_CHARACTERS: usize = 400;
const SHOWN_BYTES: usize = 32;

/// Code page 437, with LF for DOS's line ends.
pub fn from_dos(bytes: &[u8]) -> String {
    let character = |&byte: &u8| if byte.is_ascii() { byte.into() } else { cp437::to_char(byte) };
    bytes.iter().map(character).collect::<String>().replace("\r\n", "\n")
}

/// On one line, in quotes, and cut short if it is long.
pub fn quote(text: &str) -> String {
    let start: String = text.chars().take(QUOTED_CHARACTERS).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub fn hex(bytes: &[u8]) -> String {
    let shown: Vec<_> = bytes.iter().take(SHOWN_BYTES).map(|byte| format!("{byte:02X}")).collect();
    shown.join(" ") + if bytes.len() > SHOWN_BYTES { " …" } else { "" }
}

/// Without what could steer a terminal, reorder the text round it or break an XML file.
pub fn clean(text: &str) -> String {
    let is_unsafe = |character: char| match character {
        '\n' => false,
        '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}' => true,
        _ => character.is_control(),
    };
    text.replace(is_unsafe, "\u{FFFD}")
}

pub fn clean_line(text: &str) -> String {
    clean(text).replace('\n', "\u{FFFD}")
}

/// For the text and the attributes of HTML and XML.
pub fn markup(text: &str) -> String {
    let text = clean(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}
