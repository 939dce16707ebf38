//! INT 10h, the VGA BIOS. It draws straight into the planes, so it works whatever a program has
//! done to the write modes, and leaves them as they were.

mod banked;
mod cursor;
mod fonts;
mod information;
mod modes;
mod palette;
mod parameters;
mod pixels;
mod saved_state;
mod text;
mod vesa;
mod virtual_text;

pub(super) use cursor::set_shape as set_cursor_shape;
pub use fonts::graphics_fonts;
pub use modes::{VideoMode, mode_number};
pub(super) use text::character_at;
pub use text::type_text;
pub(super) use vesa::window_function;

use super::Call;
use super::data_area::{MODE_SET_OPTIONS, VIDEO_CONTROL, VIDEO_SWITCHES};

const VIDEO: u8 = 0x10;

pub(super) fn install(call: &mut Call) {
    call.set_byte(VIDEO_CONTROL, 0x60); // 256 KiB
    call.set_byte(VIDEO_SWITCHES, 0x09); // a colour display
    call.set_byte(MODE_SET_OPTIONS, 0x51); // a VGA, with 400 lines of text
    call.set_vector(0x1F, super::rom::FONT_8.plus(128 * 8));
    if call.board.is_full() {
        parameters::install(call);
        vesa::install(call);
    }
    modes::set(call, 3);
}

#[inline]
pub(super) fn serve(call: &mut Call) {
    match call.regs.ah() {
        0x00 => modes::serve(call),
        0x01 => cursor::set_shape(call, call.regs.cx()),
        0x02 => cursor::set_position(call),
        0x03 => cursor::get(call),
        0x04 => super::mouse::light_pen(call),
        0x05 => cursor::select_page(call),
        0x06 => text::scroll(call, text::ScrollDirection::Up),
        0x07 => text::scroll(call, text::ScrollDirection::Down),
        0x08 => text::read_character(call),
        0x09 => text::write_characters(call, true),
        0x0A => text::write_characters(call, false),
        0x0B => palette::set_cga_colours(call),
        0x0C => pixels::write(call),
        0x0D => pixels::read(call),
        0x0E => text::teletype(call),
        0x0F => information::mode(call),
        0x10 => palette::serve(call),
        0x11 => fonts::serve(call),
        0x12 => information::alternate_select(call),
        0x13 => text::write_string(call),
        0x1A => information::display_combination(call),
        0x1B => information::state(call),
        0x1C => saved_state::serve(call),
        0x4F if call.board.is_full() => vesa::serve(call),
        // Programs ask for Video 7 and Hercules cards, TopView and the like, and a plain VGA says nothing.
        0x6F | 0xEF | 0xFA | 0xFE | 0xFF => {}
        _ => call.unsupported(VIDEO),
    }
}
