//! Text as DOS holds it: code page 437, ended by a marker.

use crate::bios::Call;
use crate::memory::Far;
use text::cp437;

pub const CTRL_C: u8 = 0x03;
pub const BELL: u8 = 0x07;
pub const BACKSPACE: u8 = 0x08;
pub const CTRL_Z: u8 = 0x1A;
pub const ESCAPE: u8 = 0x1B;

/// The upper-case letter, where the code page has one.
pub fn upper(byte: u8) -> u8 {
    const LAST_ACCENTED_LETTER: u8 = 0xA5;
    if !(0x80..=LAST_ACCENTED_LETTER).contains(&byte) {
        return byte.to_ascii_uppercase();
    }
    cp437::to_char(byte).to_uppercase().next().and_then(cp437::from_char).unwrap_or(byte)
}

/// The guest's bytes from `at` up to `end`, but no more than `limit`.
pub fn read_until(call: &mut Call, at: Far, end: u8, limit: usize) -> Vec<u8> {
    let bytes = (0..limit).map(|i| call.byte(at.plus(i as u16)));
    let text: Vec<u8> = bytes.take_while(|&byte| byte != end).collect();
    call.add_work(text.len());
    text
}

/// Writes `text` and a closing zero.
pub fn write_asciiz(call: &mut Call, at: Far, text: &[u8]) {
    call.set_bytes(at, text);
    call.set_byte(at.plus(text.len() as u16), 0);
}
