//! Guest text: read from DOS's bytes, and made fit to show.

use text::cp437;

const QUOTED_CHARACTERS: usize = 400;
const SHOWN_BYTES: usize = 32;

/// Code page 437, with LF for DOS's line ends.
pub fn from_dos(bytes: &[u8]) -> String {
    cp437::decode(bytes).replace("\r\n", "\n")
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
