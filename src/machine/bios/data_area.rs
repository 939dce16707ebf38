//! The BIOS data area at 0040:0000.

use crate::memory::Far;

pub const SEGMENT: u16 = 0x40;

const fn at(offset: u16) -> Far {
    Far::new(SEGMENT, offset)
}

pub const EQUIPMENT: Far = at(0x10);
/// In KiB.
pub const MEMORY_SIZE: Far = at(0x13);
pub const SHIFT_FLAGS: Far = at(0x17);
/// Which of the left Ctrl, left Alt and lock keys are down.
pub const KEYS_DOWN: Far = at(0x18);
/// The number being typed on the keypad with Alt.
pub const ALT_NUMBER: Far = at(0x19);
pub const KEY_HEAD: Far = at(0x1A);
pub const KEY_TAIL: Far = at(0x1C);
pub const KEY_BUFFER: Far = at(0x1E);
pub const DISK_STATUS: Far = at(0x41);
pub const VIDEO_MODE: Far = at(0x49);
pub const COLUMNS: Far = at(0x4A);
pub const PAGE_SIZE: Far = at(0x4C);
pub const PAGE_START: Far = at(0x4E);
/// A column and a row for each of eight pages.
pub const CURSORS: Far = at(0x50);
pub const CURSOR_SHAPE: Far = at(0x60);
pub const ACTIVE_PAGE: Far = at(0x62);
pub const CRTC_PORT: Far = at(0x63);
pub const CGA_MODE: Far = at(0x65);
pub const CGA_PALETTE: Far = at(0x66);
pub const TICKS: Far = at(0x6C);
pub const MIDNIGHT_PASSED: Far = at(0x70);
pub const BREAK_PRESSED: Far = at(0x71);
pub const KEY_BUFFER_START: Far = at(0x80);
pub const KEY_BUFFER_END: Far = at(0x82);
pub const LAST_ROW: Far = at(0x84);
pub const CHARACTER_HEIGHT: Far = at(0x85);
pub const VIDEO_CONTROL: Far = at(0x87);
pub const VIDEO_SWITCHES: Far = at(0x88);
pub const MODE_SET_OPTIONS: Far = at(0x89);
/// The E0h prefix, the right Ctrl and Alt, and that the keyboard is an enhanced one.
pub const KEYBOARD_MODE: Far = at(0x96);
