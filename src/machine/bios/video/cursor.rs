//! The cursor and the pages.

use super::modes::{PixelLayout, VideoMode};
use crate::bios::Call;
use crate::bios::data_area as data;
use crate::devices::vga::registers::crtc;
use crate::memory::Far;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CursorPlace {
    pub page: u8,
    pub row: u8,
    pub column: u8,
}

fn slot(page: u8) -> Far {
    data::CURSORS.plus(u16::from(page % 8) * 2)
}

/// Where the cursor of `page` is.
pub fn place(call: &Call, page: u8) -> CursorPlace {
    let [column, row] = call.memory.peek_word(slot(page)).to_le_bytes();
    CursorPlace { page: page % 8, row, column }
}

pub fn active_page(call: &Call) -> u8 {
    call.memory.peek(data::ACTIVE_PAGE.linear())
}

pub fn move_to(call: &mut Call, place: CursorPlace) {
    call.set_word(slot(place.page), u16::from_le_bytes([place.column, place.row]));
    if place.page == active_page(call) {
        let (start, columns) = (call.word(data::PAGE_START) / 2, call.word(data::COLUMNS));
        let cell = u16::from(place.row).wrapping_mul(columns).wrapping_add(place.column.into());
        call.devices.vga.registers.set_crtc_word(crtc::CURSOR_LOCATION, start.wrapping_add(cell));
    }
}

/// AH=01h: the cursor's first and last lines in CH and CL.
pub fn set_shape(call: &mut Call, shape: u16) {
    call.set_word(data::CURSOR_SHAPE, shape);
    let [first, last] = shape.to_be_bytes();
    let height = call.byte(data::CHARACTER_HEIGHT);
    let is_emulated = call.byte(data::VIDEO_CONTROL) & 1 == 0 && height > 8;
    // Programs give lines of the CGA's 8-line cell, which are moved to suit a taller one.
    let lines = match (first, last) {
        _ if first & 0x60 != 0 => [0x20, 0],
        (_, 4..8) if is_emulated && first <= last => match (first, last - first) {
            (0..=2, _) => [first, height - 1],
            (_, 0..=2) => [height - 2 - (last - first), height - 2],
            _ => [height / 2, height - 1],
        },
        _ => [first, last],
    };
    call.devices.vga.registers.set_crtc_word(crtc::CURSOR_START, u16::from_be_bytes(lines));
}

/// AH=02h: moves the cursor of page BH to row DH and column DL.
pub fn set_position(call: &mut Call) {
    let regs = &call.regs;
    move_to(call, CursorPlace { page: regs.bh() % 8, row: regs.dh(), column: regs.dl() });
}

/// AH=03h: the place of page BH's cursor in DX, and its shape in CX.
pub fn get(call: &mut Call) {
    let (place, shape) = (call.word(slot(call.regs.bh())), call.word(data::CURSOR_SHAPE));
    call.regs.set_dx(place);
    call.regs.set_cx(shape);
}

/// AH=05h: shows page AL.
pub fn select_page(call: &mut Call) {
    let (mode, page) = (VideoMode::current(&call.memory), call.regs.al());
    if page >= mode.pages() {
        return;
    }
    let work = call.devices.vga.keep_picture();
    call.add_work(work);
    let start = call.word(data::PAGE_SIZE).wrapping_mul(page.into());
    call.set_byte(data::ACTIVE_PAGE, page);
    call.set_word(data::PAGE_START, start);
    let counter = if mode.layout == PixelLayout::Text { start / 2 } else { start };
    call.devices.vga.registers.set_crtc_word(crtc::START_ADDRESS, counter);
    move_to(call, place(call, page));
}
