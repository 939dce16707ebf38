//! The modes, and AH=00h, which sets one.

use super::parameters::{self, Parameters};
use super::{VIDEO, cursor, fonts, palette};
use crate::bios::data_area as data;
use crate::bios::{Call, mouse, rom};
use crate::devices::vga::{ALL_PLANES, BLANK_TEXT, Depth, Scanout, TEXT_CELLS, TEXT_PLANES};
use crate::memory::Memory;

/// A bit of the mode's number.
pub const KEEP_MEMORY: u8 = 0x80;

/// Bits of [`data::MODE_SET_OPTIONS`].
pub mod option {
    pub const GREY: u8 = 0x02;
    pub const KEEP_PALETTE: u8 = 0x08;
    /// With neither, text has 350 lines.
    pub const LINES_400: u8 = 0x10;
    pub const LINES_200: u8 = 0x80;
}

/// The number that the data area has for each VESA mode, from 100h. That of 102h is standard.
#[rustfmt::skip]
const VESA_NUMBERS: [Option<u8>; 0x19] = [
    Some(0x68), Some(0x69), Some(0x6A), Some(0x6B), Some(0x6C), Some(0x6D), None, None,
    Some(0x70), Some(0x71), Some(0x72), Some(0x73), Some(0x74), Some(0x75), Some(0x76), Some(0x77),
    Some(0x78), Some(0x79), Some(0x7A), Some(0x7B), Some(0x7C), Some(0x7D), Some(0x7E), Some(0x7F), Some(0x67),
];
const FIRST_VESA_MODE: u16 = 0x100;
const SEVEN_BIT_VESA_MODE: u8 = 0x6A;

pub fn from_vesa(mode: u16) -> Option<u8> {
    if mode == SEVEN_BIT_VESA_MODE.into() {
        return Some(SEVEN_BIT_VESA_MODE);
    }
    *VESA_NUMBERS.get(usize::from(mode.checked_sub(FIRST_VESA_MODE)?))?
}

pub fn vesa_numbers() -> impl Iterator<Item = u16> {
    (FIRST_VESA_MODE..).zip(VESA_NUMBERS).filter_map(|(mode, number)| number.and(Some(mode)))
}

fn to_vesa(number: u8) -> Option<u16> {
    let index = VESA_NUMBERS.iter().position(|&own| own == Some(number))?;
    Some(FIRST_VESA_MODE + index as u16)
}

/// How a mode lays its picture out in video memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelLayout {
    Text,
    /// Four pixels to a byte, odd rows 8 KiB on.
    Cga4,
    /// Eight pixels to a byte, odd rows 8 KiB on.
    Cga2,
    /// A bit in each of four planes.
    Planar,
    /// A byte to a pixel.
    Linear,
    /// More than the window holds.
    Banked(Depth),
}

#[derive(Clone, Copy, Debug)]
pub struct VideoMode {
    pub layout: PixelLayout,
    pub width: u16,
    pub height: u16,
    pub(super) columns: u16,
    pub(super) character_height: u8,
    pub(super) page_size: u16,
    pub(super) colours: u16,
}

const fn mode(
    layout: PixelLayout,
    [width, height]: [u16; 2],
    character_height: u8,
    page_size: u16,
    colours: u16,
) -> Option<VideoMode> {
    Some(VideoMode {
        layout,
        width,
        height,
        columns: width / 8,
        character_height,
        page_size,
        colours,
    })
}

impl VideoMode {
    #[inline]
    pub fn numbered(number: u8) -> Option<&'static Self> {
        use PixelLayout::*;
        static MODES: [Option<VideoMode>; 0x80] = {
            let mut modes = [None; 0x80];
            modes[0x00] = mode(Text, [320, 400], 16, 0x0800, 16);
            modes[0x01] = modes[0x00];
            modes[0x02] = mode(Text, [640, 400], 16, 0x1000, 16);
            modes[0x03] = modes[0x02];
            modes[0x04] = mode(Cga4, [320, 200], 8, 0x4000, 4);
            modes[0x05] = modes[0x04];
            modes[0x06] = mode(Cga2, [640, 200], 8, 0x4000, 2);
            modes[0x07] = mode(Text, [640, 400], 16, 0x1000, 0);
            modes[0x0D] = mode(Planar, [320, 200], 8, 0x2000, 16);
            modes[0x0E] = mode(Planar, [640, 200], 8, 0x4000, 16);
            modes[0x0F] = mode(Planar, [640, 350], 14, 0x8000, 0);
            modes[0x10] = mode(Planar, [640, 350], 14, 0x8000, 16);
            modes[0x11] = mode(Planar, [640, 480], 16, 0xA000, 2);
            modes[0x12] = mode(Planar, [640, 480], 16, 0xA000, 16);
            modes[0x13] = mode(Linear, [320, 200], 8, 0x2000, 256);
            modes[0x68] = mode(Banked(Depth::Indexed), [640, 400], 16, 0, 256);
            modes[0x69] = mode(Banked(Depth::Indexed), [640, 480], 16, 0, 256);
            modes[0x6A] = mode(Banked(Depth::Planar), [800, 600], 16, 0, 16);
            modes[0x6B] = mode(Banked(Depth::Indexed), [800, 600], 16, 0, 256);
            modes[0x6C] = mode(Banked(Depth::Planar), [1024, 768], 16, 0, 16);
            modes[0x6D] = mode(Banked(Depth::Indexed), [1024, 768], 16, 0, 256);
            modes[0x70] = mode(Text, [640, 480], 8, 0x2800, 16);
            modes[0x71] = mode(Text, [1056, 400], 16, 0x2000, 16);
            modes[0x72] = mode(Text, [1056, 344], 8, 0x3000, 16);
            modes[0x73] = mode(Text, [1056, 400], 8, 0x4000, 16);
            modes[0x74] = mode(Text, [1056, 480], 8, 0x4000, 16);
            // From 10Dh, each of four sizes comes in three depths.
            let mut index = 0;
            while index < 12 {
                let depth = Depth::Direct([[5, 5, 5], [5, 6, 5], [8, 8, 8]][index % 3]);
                let size = [[320, 200], [640, 480], [800, 600], [1024, 768]][index / 3];
                let number = VESA_NUMBERS[0x0D + index].expect("it is listed") as usize;
                modes[number] = mode(Banked(depth), size, if index < 3 { 8 } else { 16 }, 0, 0);
                index += 1;
            }
            modes
        };
        MODES.get(usize::from(number))?.as_ref()
    }

    /// The mode that the data area names; mode 3 if it names none.
    #[inline]
    pub fn current(memory: &Memory) -> &'static Self {
        Self::numbered(current_mode(memory)).or(Self::numbered(3)).expect("mode 3 exists")
    }

    pub fn is_text(&self) -> bool {
        self.layout == PixelLayout::Text
    }

    pub(super) fn pages(&self) -> u8 {
        match self.layout {
            PixelLayout::Text => (0x8000 / self.page_size).min(8) as u8,
            PixelLayout::Planar => (0x1_0000 / u32::from(self.page_size)) as u8,
            _ => 1,
        }
    }
}

#[inline]
fn current_mode(memory: &Memory) -> u8 {
    memory.peek(data::VIDEO_MODE.linear())
}

/// The mode last set, and a VESA one by its number there.
pub fn mode_number(memory: &Memory) -> u16 {
    to_vesa(current_mode(memory)).unwrap_or(current_mode(memory).into())
}

/// AH=00h: sets the mode in AL, and clears the screen unless bit 7 is set. Programs also clear a VESA
/// mode by setting what AH=0Fh gave them.
pub fn serve(call: &mut Call) {
    let (request, current) = (call.regs.al(), current_mode(&call.memory));
    let number = request & !KEEP_MEMORY;
    let may_be_vesa = call.board.is_full() && [SEVEN_BIT_VESA_MODE, current].contains(&number);
    if to_vesa(number).is_none() || may_be_vesa {
        set(call, request)
    } else {
        call.unsupported_ax(VIDEO)
    }
}

pub fn set(call: &mut Call, request: u8) {
    let (number, clears) = (request & !KEEP_MEMORY, request & KEEP_MEMORY == 0);
    let Some(mode) = VideoMode::numbered(number) else { return call.unsupported_ax(VIDEO) };
    let (parameters, dot_clock) = if to_vesa(number).is_some() {
        let (parameters, hertz) = Parameters::super_vga(mode);
        (parameters, Some(hertz))
    } else {
        let lines = scan_lines(call, number, mode);
        (parameters::look_up(call, number, mode, lines), None)
    };
    let vga = &mut call.devices.vga;
    // The banks that it drops are made afresh, and cleared, at their next use.
    let work = vga.keep_picture() + vga.bytes_aside() / 4;
    let old_palette = vga.registers.attribute;
    parameters.load(&mut vga.registers);
    vga.registers.dot_clock = dot_clock;
    vga.registers.scanout = match mode.layout {
        PixelLayout::Banked(depth) => {
            Some(Scanout { depth, pitch: usize::from(mode.columns) * depth.bits(), origin: [0; 2] })
        }
        _ => None,
    };
    vga.reset_banks(clears);
    match mode.layout {
        _ if !clears => {}
        PixelLayout::Text => vga.fill_cells(0..TEXT_CELLS, BLANK_TEXT, TEXT_PLANES),
        _ => vga.fill_cells(0..0x1_0000, 0, ALL_PLANES),
    }
    call.add_work(work + 30_000);
    palette::load_defaults(call, mode, &old_palette);
    describe(call, request, &parameters);
    if mode.is_text() {
        fonts::load_from_rom(call, parameters.character_height, 0);
        cursor::set_shape(call, 0x0607);
        call.set_vector(fonts::GRAPHICS_FONT, rom::FONT_8);
    } else {
        call.set_word(data::CURSOR_SHAPE, 0);
        call.set_vector(fonts::GRAPHICS_FONT, fonts::in_rom(parameters.character_height));
    }
    fonts::load_overrides(call, number, mode);
    mouse::follow_mode(call);
}

/// A text mode has as many as AH=12h asked for.
fn scan_lines(call: &mut Call, number: u8, mode: &VideoMode) -> u16 {
    match call.byte(data::MODE_SET_OPTIONS) & (option::LINES_200 | option::LINES_400) {
        _ if !mode.is_text() => mode.height,
        0 => 350,
        option::LINES_200 if call.board.is_full() => {
            if number == 7 {
                350
            } else {
                200
            }
        }
        _ => 400,
    }
}

/// Fills in the data area.
fn describe(call: &mut Call, request: u8, parameters: &Parameters) {
    const MONOCHROME: u8 = 0x02;
    let (number, crtc_port) = (request & !KEEP_MEMORY, call.devices.vga.registers.crtc_port());
    let mut control = call.byte(data::VIDEO_CONTROL) & !KEEP_MEMORY | request & KEEP_MEMORY;
    if call.board.is_full() {
        control = control & !MONOCHROME | if crtc_port == 0x3B4 { MONOCHROME } else { 0 };
    }
    call.set_byte(data::VIDEO_MODE, number);
    call.set_word(data::COLUMNS, parameters.columns.into());
    call.set_bytes(data::PAGE_SIZE, &parameters.page_size);
    call.set_word(data::PAGE_START, 0);
    call.set_bytes(data::CURSORS, &[0; 16]);
    call.set_byte(data::ACTIVE_PAGE, 0);
    call.set_word(data::CRTC_PORT, crtc_port);
    call.set_byte(
        data::CGA_MODE,
        *[0x2C, 0x28, 0x2D, 0x29, 0x2A, 0x2E, 0x1E].get(usize::from(number)).unwrap_or(&0x29),
    );
    call.set_byte(data::CGA_PALETTE, if number == 6 { 0x3F } else { 0x30 });
    call.set_byte(data::LAST_ROW, parameters.last_row);
    call.set_word(data::CHARACTER_HEIGHT, parameters.character_height.into());
    call.set_byte(data::VIDEO_CONTROL, control);
}
