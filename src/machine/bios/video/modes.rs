//! The standard modes, and AH=00h, which sets one.

use super::{VIDEO, cursor, fonts, palette};
use crate::bios::data_area as data;
use crate::bios::{Call, mouse, rom};
use crate::devices::vga::registers::{attribute, crtc};
use crate::devices::vga::{ALL_PLANES, TEXT_PLANES};
use crate::memory::Memory;

/// A bit of the mode's number.
const KEEP_MEMORY: u8 = 0x80;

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
        static MODES: [Option<VideoMode>; 0x14] = {
            let mut modes = [None; 0x14];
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
            PixelLayout::Text => 8,
            PixelLayout::Planar => (0x1_0000 / u32::from(self.page_size)) as u8,
            _ => 1,
        }
    }
}

#[inline]
pub fn current_mode(memory: &Memory) -> u8 {
    memory.peek(data::VIDEO_MODE.linear())
}

/// AH=00h: sets the mode in AL, and clears the screen unless bit 7 is set.
pub fn set(call: &mut Call, request: u8) {
    let number = request & !KEEP_MEMORY;
    let Some(mode) = VideoMode::numbered(number) else { return call.unsupported_ax(VIDEO) };
    let work = call.devices.vga.keep_picture();
    let has_350_lines =
        mode.layout == PixelLayout::Text && call.byte(data::MODE_SET_OPTIONS) & 0x90 == 0;
    let character_height = if has_350_lines { 14 } else { mode.character_height };
    program_registers(call, number, mode, has_350_lines);
    palette::load_defaults(call, number, mode);
    if request & KEEP_MEMORY == 0 {
        let (blank, planes) =
            if mode.layout == PixelLayout::Text { (0x0720, TEXT_PLANES) } else { (0, ALL_PLANES) };
        call.devices.vga.fill_cells(
            0..if mode.layout == PixelLayout::Text { 0x8000 } else { 0x1_0000 },
            blank,
            planes,
        );
    }
    call.add_work(work + 30_000);

    let control = call.byte(data::VIDEO_CONTROL);
    call.set_byte(data::VIDEO_MODE, number);
    call.set_word(data::COLUMNS, mode.columns);
    call.set_word(data::PAGE_SIZE, mode.page_size);
    call.set_word(data::PAGE_START, 0);
    call.set_bytes(data::CURSORS, &[0; 16]);
    call.set_byte(data::ACTIVE_PAGE, 0);
    call.set_word(data::CRTC_PORT, call.devices.vga.registers.crtc_port());
    call.set_byte(
        data::CGA_MODE,
        *[0x2C, 0x28, 0x2D, 0x29, 0x2A, 0x2E, 0x1E].get(usize::from(number)).unwrap_or(&0x29),
    );
    call.set_byte(data::CGA_PALETTE, if number == 6 { 0x3F } else { 0x30 });
    call.set_byte(data::LAST_ROW, (mode.height / u16::from(mode.character_height) - 1) as u8);
    call.set_word(data::CHARACTER_HEIGHT, character_height.into());
    call.set_byte(data::VIDEO_CONTROL, control & !KEEP_MEMORY | request & KEEP_MEMORY);
    if mode.layout == PixelLayout::Text {
        fonts::load_from_rom(call, character_height, 0);
        cursor::set_shape(call, 0x0607);
        call.set_vector(fonts::GRAPHICS_FONT, rom::FONT_8);
    } else {
        call.set_word(data::CURSOR_SHAPE, 0);
        call.set_vector(fonts::GRAPHICS_FONT, fonts::in_rom(character_height));
    }
    mouse::follow_mode(call);
}

/// Gives every register but the palette's the value in IBM's tables.
fn program_registers(call: &mut Call, number: u8, mode: &VideoMode, has_350_lines: bool) {
    use PixelLayout::*;
    let is_narrow = mode.width == 320 && mode.layout != Linear;
    let is_mono = matches!(number, 0x07 | 0x0F);
    let lines = if has_350_lines { 350 } else { mode.height };
    let registers = &mut call.devices.vga.registers;
    registers.changes += 1;

    let has_9_dots = mode.layout == Text && !has_350_lines;
    let sync = match lines {
        350 => 0xA0,
        480 => 0xE0,
        _ => 0x60,
    };
    registers.miscellaneous = sync | 0x02 | u8::from(has_9_dots) << 2 | u8::from(!is_mono);
    // The map mask and memory mode; the graphics mode and memory map; the underline and CRTC mode; the attribute mode and planes.
    let [map_mask, memory, graphics, map, underline, addressing, attributes, planes] =
        match mode.layout {
            Text if is_mono => [0x03, 0x02, 0x10, 0x0A, 0x0F, 0xA3, 0x0E, 0x0F],
            Text => [0x03, 0x02, 0x10, 0x0E, 0x1F, 0xA3, 0x0C, 0x0F],
            Cga4 => [0x03, 0x02, 0x30, 0x0F, 0x00, 0xA2, 0x01, 0x03],
            Cga2 => [0x01, 0x06, 0x00, 0x0D, 0x00, 0xC2, 0x01, 0x01],
            Planar => [0x0F, 0x06, 0x00, 0x05, 0x00, 0xE3, 0x01, 0x0F],
            Linear => [0x0F, 0x0E, 0x40, 0x05, 0x40, 0xA3, 0x41, 0x0F],
        };
    registers.sequencer =
        [0x03, u8::from(!has_9_dots) | u8::from(is_narrow) << 3, map_mask, 0, memory];
    registers.graphics = [0, 0, 0, 0, 0, graphics, map, 0x0F, 0xFF];
    registers.attribute[attribute::MODE_CONTROL..].copy_from_slice(&[
        attributes,
        0,
        planes,
        8 * u8::from(has_9_dots),
        0,
    ]);

    let horizontal = if is_narrow {
        [0x2D, 0x27, 0x28, 0x90, 0x2B, 0x80]
    } else {
        [0x5F, 0x4F, 0x50, 0x82, 0x54, 0x80]
    };
    let [total, overflow, retrace, retrace_end, display_end, blank, blank_end] = match lines {
        350 => [0xBF, 0x1F, 0x83, 0x85, 0x5D, 0x63, 0xBA],
        480 => [0x0B, 0x3E, 0xEA, 0x8C, 0xDF, 0xE7, 0x04],
        _ => [0xBF, 0x1F, 0x9C, 0x8E, 0x8F, 0x96, 0xB9],
    };
    let scan_lines = match mode.layout {
        Text => 0x40 | (lines / 25 - 1) as u8,
        Cga4 | Cga2 => 0xC1,
        Planar if lines == 200 => 0xC0,
        Planar => 0x40,
        Linear => 0x41,
    };
    let offset = if is_narrow { 0x14 } else { 0x28 };
    registers.crtc[..crtc::VERTICAL_TOTAL].copy_from_slice(&horizontal);
    registers.crtc[crtc::VERTICAL_TOTAL..].copy_from_slice(&[
        total,
        overflow,
        0,
        scan_lines,
        0,
        0,
        0,
        0,
        0,
        0,
        retrace,
        retrace_end,
        display_end,
        offset,
        underline,
        blank,
        blank_end,
        addressing,
        0xFF,
    ]);
}
