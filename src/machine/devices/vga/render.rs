//! From video memory and registers to pixels: the one renderer of windows and screenshots.

use super::Vga;
use super::registers::{VgaRegisters, attribute, crtc, graphics, sequencer};
use std::time::Duration;

/// The cursor is on for 8 frames and off for 8; blinking text takes twice as long.
const CURSOR_HALF_PERIOD_MS: u128 = 114;

/// A picture in colours of the form 00RRGGBB, row by row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u32>,
}

/// See [`Vga::frame_stamp`].
pub type FrameStamp = (u64, [u16; 2], Option<MousePointer>, u8);

/// A picture in the colour numbers that the program uses, row by row.
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub colours: Vec<u8>,
    /// In a mode of direct colour, each pixel as 00RRGGBB. The numbers then only approximate them.
    pub direct: Vec<u32>,
}

impl Picture {
    /// The 00RRGGBB of a pixel.
    pub fn rgb(&self, index: usize, palette: &[u32; 256]) -> u32 {
        self.direct.get(index).copied().unwrap_or(palette[usize::from(self.colours[index])])
    }
}

/// A character on the screen and its colour numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub character: u8,
    pub foreground: u8,
    pub background: u8,
    pub blinks: bool,
}

/// The mouse cursor: what is under it is ANDed with one mask and XORed with the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MousePointer {
    Text { column: usize, row: usize, and: u16, xor: u16 },
    Graphics { left: i32, top: i32, and: [u16; 16], xor: [u16; 16] },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    pub width: usize,
    pub height: usize,
    /// Character clocks in a line: in a text mode, its columns.
    pub columns: usize,
    /// The pixel rows in a row of memory: in a text mode, the font's height.
    pub row_height: usize,
    /// The scan lines that show each pixel row.
    repeat: usize,
}

impl Geometry {
    pub fn rows(&self) -> usize {
        (self.height / self.row_height).max(1)
    }
}

impl VgaRegisters {
    pub fn is_text(&self) -> bool {
        self.attribute[attribute::MODE_CONTROL] & 0x01 == 0
    }

    pub fn is_256_colours(&self) -> bool {
        self.attribute[attribute::MODE_CONTROL] & 0x40 != 0
    }

    /// Whether odd rows come from 8 KiB further on, as on the CGA.
    fn is_interleaved(&self) -> bool {
        self.crtc[crtc::MODE_CONTROL] & 0x01 == 0
    }

    pub fn geometry(&self) -> Geometry {
        let columns = usize::from(self.crtc[crtc::HORIZONTAL_DISPLAY_END]) + 1;
        let scan = self.crtc[crtc::MAXIMUM_SCAN_LINE];
        let (row_lines, doubling) = (usize::from(scan & 0x1F) + 1, 1 + usize::from(scan >> 7));
        let row_height = if self.is_text() || self.is_interleaved() { row_lines } else { 1 };
        let repeat = doubling * row_lines / row_height;
        let column_width = match () {
            _ if self.is_text() => self.character_width() << u8::from(self.is_half_clock()),
            _ if self.is_256_colours() && self.scanout.is_none() => 4,
            _ => 8,
        };
        let height = (self.displayed_lines() / repeat).max(1);
        Geometry { width: columns * column_width, height, columns, row_height, repeat }
    }

    /// The cell that the CRTC's address counter reaches.
    fn cell_address(&self, counter: usize) -> u16 {
        let counts_double_words = self.crtc[crtc::UNDERLINE] & 0x40 != 0;
        let counts_bytes = self.crtc[crtc::MODE_CONTROL] & 0x40 != 0;
        (counter << if counts_double_words { 2 } else { u8::from(!counts_bytes) }) as u16
    }

    fn pitch(&self) -> usize {
        usize::from(self.crtc[crtc::OFFSET]) * 2
    }

    /// For pixel row `y`: the address counter, the line within the row, and the pixels to skip.
    fn line_start(&self, geometry: &Geometry, y: usize) -> (usize, usize, usize) {
        let compare = usize::from(self.crtc[crtc::LINE_COMPARE])
            | usize::from(self.crtc[crtc::OVERFLOW] >> 4 & 1) << 8
            | usize::from(self.crtc[crtc::MAXIMUM_SCAN_LINE] >> 6 & 1) << 9;
        let panning = usize::from(self.attribute[attribute::PANNING] & 0x0F);
        let panning = match () {
            _ if self.is_256_colours() => panning / 2 % 4,
            _ if self.is_text() && self.character_width() == 9 => (panning + 1) % 9,
            _ => panning % 8,
        };
        // Below the line compare the screen is split, and shows memory from its start.
        let (start, y, panning) = match y.checked_sub((compare + 1).div_ceil(geometry.repeat)) {
            Some(y) if self.attribute[attribute::MODE_CONTROL] & 0x20 != 0 => (0, y, 0),
            Some(y) => (0, y, panning),
            None => {
                let preset =
                    usize::from(self.crtc[crtc::PRESET_ROW_SCAN] & 0x1F) % geometry.row_height;
                (self.crtc_word(crtc::START_ADDRESS).into(), y + preset, panning)
            }
        };
        (start + y / geometry.row_height * self.pitch(), y % geometry.row_height, panning)
    }

    fn is_off(&self) -> bool {
        self.sequencer[sequencer::CLOCKING] & 0x20 != 0
    }

    /// The 00RRGGBB that each colour number shows as.
    pub fn palette(&self) -> [u32; 256] {
        let (control, select) =
            (self.attribute[attribute::MODE_CONTROL], self.attribute[attribute::COLOUR_SELECT]);
        std::array::from_fn(|colour| {
            let entry = self.attribute
                [colour & usize::from(self.attribute[attribute::PLANE_ENABLE] & 0x0F)];
            let index = match () {
                _ if self.is_256_colours() => colour as u8,
                _ if control & 0x80 != 0 => entry & 0x0F | select << 4,
                _ => entry & 0x3F | (select & 0x0C) << 4,
            };
            let [red, green, blue] =
                self.dac[usize::from(index & self.dac_mask)].map(|six| six << 2 | six >> 4);
            if self.is_off() { 0 } else { u32::from_be_bytes([0, red, green, blue]) }
        })
    }

    /// Where in plane 2 the font for an attribute starts: its bit 3 picks one of two.
    fn font_start(&self, colours: u8) -> u16 {
        let select = u16::from(self.sequencer[sequencer::CHARACTER_MAP]);
        let (low, high) =
            if colours & 0x08 != 0 { (select >> 2, select >> 5) } else { (select, select >> 4) };
        (low & 3) * 0x4000 + (high & 1) * 0x2000
    }

    fn cell(&self, word: u16) -> Cell {
        let [character, colours] = word.to_le_bytes();
        let blinks =
            colours & 0x80 != 0 && self.attribute[attribute::MODE_CONTROL] & attribute::BLINK != 0;
        Cell {
            character,
            foreground: colours & 0x0F,
            background: colours >> 4 & !(u8::from(blinks) << 3),
            blinks,
        }
    }
}

impl Vga {
    /// The picture `time` after the machine started, which decides what blinks. At zero all is lit.
    pub fn frame(&self, time: Duration) -> Frame {
        let mut picture = self.picture(self.blink_phase(time));
        self.draw_pointer(&mut picture);
        let palette = self.registers.palette();
        let pixels = if picture.direct.is_empty() || self.registers.is_off() {
            picture.colours.iter().map(|&colour| palette[usize::from(colour)]).collect()
        } else {
            picture.direct
        };
        Frame { width: picture.width, height: picture.height, pixels }
    }

    /// Two frames with equal stamps are equal.
    pub fn frame_stamp(&self, time: Duration) -> FrameStamp {
        let registers = &self.registers;
        let cursor =
            [crtc::CURSOR_START, crtc::CURSOR_LOCATION].map(|index| registers.crtc_word(index));
        (self.changes(), cursor, self.pointer, self.blink_phase(time))
    }

    /// Bit 0 hides the cursor and bit 1 blinking text; each is set only if there is one to hide.
    fn blink_phase(&self, time: Duration) -> u8 {
        let phase = (time.as_millis() / CURSOR_HALF_PERIOD_MS % 4) as u8;
        let has_blinking =
            || self.text_cells().is_some_and(|cells| cells.iter().any(|cell| cell.blinks));
        phase & u8::from(self.cursor().is_some())
            | if phase & 2 != 0 && has_blinking() { 2 } else { 0 }
    }

    /// The colour numbers on show, in a phase of [`Self::blink_phase`].
    pub fn picture(&self, blink_phase: u8) -> Picture {
        if let Some(scanout) = self.registers.scanout.filter(|_| !self.registers.is_text()) {
            return self.banked_picture(scanout);
        }
        let geometry = self.registers.geometry();
        let mut colours = Vec::with_capacity(geometry.width * geometry.height);
        let mut line = Vec::new();
        for y in 0..geometry.height {
            let (start, row_line, panning) = self.registers.line_start(&geometry, y);
            line.clear();
            // One more column than shows, for panning.
            let counters = start..=start + geometry.columns;
            if self.registers.is_text() {
                counters
                    .for_each(|counter| self.text_dots(counter, row_line, blink_phase, &mut line));
            } else {
                counters.for_each(|counter| self.graphics_dots(counter, row_line, &mut line));
            }
            if self.registers.is_text() && self.registers.is_half_clock() {
                colours
                    .extend(line[panning..][..geometry.width / 2].iter().flat_map(|&dot| [dot; 2]));
            } else {
                colours.extend(&line[panning..][..geometry.width]);
            }
        }
        Picture { width: geometry.width, height: geometry.height, colours, direct: Vec::new() }
    }

    #[inline]
    fn graphics_dots(&self, counter: usize, row_line: usize, line: &mut Vec<u8>) {
        let registers = &self.registers;
        let mut address = registers.cell_address(counter);
        if registers.is_interleaved() {
            address = address & 0x1FFF | (row_line as u16 & 1) << 13;
        }
        let planes = self.cell(address).to_le_bytes();
        if registers.is_256_colours() {
            line.extend(planes);
        } else if registers.graphics[graphics::MODE] & 0x20 != 0 {
            line.extend(
                planes[..2].iter().flat_map(|byte| [6, 4, 2, 0].map(|shift| byte >> shift & 3)),
            );
        } else {
            line.extend(planar_dots(self.cell(address)));
        }
    }

    #[inline]
    fn text_dots(&self, counter: usize, row_line: usize, blink_phase: u8, line: &mut Vec<u8>) {
        let registers = &self.registers;
        let word = self.text_word(counter);
        let (cell, colours) = (registers.cell(word), (word >> 8) as u8);
        let glyph_row =
            registers.font_start(colours) + u16::from(cell.character) * 32 + row_line as u16;
        let mut bits = (self.cell(glyph_row) >> 16) as u8;
        // Box characters reach across the ninth column.
        let mut ninth = bits & 1 != 0
            && (0xC0..=0xDF).contains(&cell.character)
            && registers.attribute[attribute::MODE_CONTROL] & 0x04 != 0;
        let is_underline =
            colours & 0x77 == 1 && usize::from(registers.crtc[crtc::UNDERLINE] & 0x1F) == row_line;
        if cell.blinks && blink_phase & 2 != 0 {
            (bits, ninth) = (0, false);
        } else if is_underline {
            (bits, ninth) = (0xFF, true);
        }
        if counter as u16 == registers.crtc_word(crtc::CURSOR_LOCATION)
            && blink_phase & 1 == 0
            && self.cursor_lines().contains(&row_line)
        {
            bits = 0xFF;
        }
        let (lit, unlit) = (bits_to_bytes(bits), bits_to_bytes(!bits));
        line.extend(
            (lit * u64::from(cell.foreground) + unlit * u64::from(cell.background)).to_le_bytes(),
        );
        if registers.character_width() == 9 {
            line.push(if ninth { cell.foreground } else { cell.background });
        }
    }

    /// The character and attribute at an address counter, under the mouse cursor if it is there.
    #[inline]
    fn text_word(&self, counter: usize) -> u16 {
        let word = self.cell(self.registers.cell_address(counter)) as u16;
        match self.pointer {
            Some(MousePointer::Text { column, row, and, xor })
                if counter == self.text_counter(column, row) =>
            {
                word & and ^ xor
            }
            _ => word,
        }
    }

    fn text_counter(&self, column: usize, row: usize) -> usize {
        usize::from(self.registers.crtc_word(crtc::START_ADDRESS))
            + row * self.registers.pitch()
            + column
    }

    /// Moves the text cursor to a cell on show.
    pub fn place_cursor(&mut self, column: usize, row: usize) {
        self.registers.set_crtc_word(crtc::CURSOR_LOCATION, self.text_counter(column, row) as u16);
    }

    fn cursor_lines(&self) -> std::ops::Range<usize> {
        let [start, end] = self.registers.crtc_word(crtc::CURSOR_START).to_be_bytes();
        // Bit 5 turns the cursor off, by putting its start past any end.
        usize::from(start & 0x3F)..usize::from(end & 0x1F) + 1
    }

    /// The text cursor's column and row, if it shows.
    pub fn cursor(&self) -> Option<(usize, usize)> {
        let (registers, lines) = (&self.registers, self.cursor_lines());
        let geometry = registers.geometry();
        let place = usize::from(registers.crtc_word(crtc::CURSOR_LOCATION))
            .checked_sub(self.text_counter(0, 0))?;
        let (column, row) = (place.checked_rem(registers.pitch())?, place / registers.pitch());
        let shows = registers.is_text() && !lines.is_empty() && lines.start < geometry.row_height;
        (shows && column < geometry.columns && row < geometry.rows()).then_some((column, row))
    }

    /// In a text mode, the cells on show, row by row.
    pub fn text_cells(&self) -> Option<Vec<Cell>> {
        let (registers, geometry) = (&self.registers, self.registers.geometry());
        let row = |row: usize| {
            let (start, ..) = registers.line_start(&geometry, row * geometry.row_height);
            (start..start + geometry.columns).map(|counter| registers.cell(self.text_word(counter)))
        };
        registers.is_text().then(|| {
            let mut cells = Vec::with_capacity(geometry.rows() * geometry.columns);
            (0..geometry.rows()).for_each(|number| cells.extend(row(number)));
            cells
        })
    }

    /// Whether the screen is all one colour, the cursors aside.
    pub fn is_blank(&self) -> bool {
        if !self.registers.is_text() {
            let Picture { colours, direct, .. } = self.picture(0);
            return colours.iter().all(|&colour| colour == colours[0])
                && direct.iter().all(|&colour| colour == direct[0]);
        }
        let geometry = self.registers.geometry();
        let at = |column, row| {
            self.registers
                .cell(self.cell(self.registers.cell_address(self.text_counter(column, row))) as u16)
        };
        let paper = at(0, 0).background;
        (0..geometry.rows())
            .flat_map(|row| (0..geometry.columns).map(move |column| at(column, row)))
            .all(|cell| {
                cell.background == paper
                    && (matches!(cell.character, 0 | b' ' | 0xFF) || cell.foreground == paper)
            })
    }

    fn draw_pointer(&self, picture: &mut Picture) {
        let Some(MousePointer::Graphics { left, top, and, xor }) = self.pointer else { return };
        for (y, (and, xor)) in (top..).zip(and.into_iter().zip(xor)) {
            for (x, bit) in (left..).zip((0..16).rev()) {
                if (0..picture.width as i32).contains(&x) && (0..picture.height as i32).contains(&y)
                {
                    let index = y as usize * picture.width + x as usize;
                    let [keeps, flips] = [and, xor].map(|mask| u32::from(mask >> bit & 1));
                    match picture.direct.get_mut(index) {
                        Some(colour) => *colour = (*colour * keeps) ^ (0xFF_FFFF * flips),
                        None => {
                            let colour = &mut picture.colours[index];
                            *colour = (*colour * keeps as u8) ^ (0x0F * flips as u8);
                        }
                    }
                }
            }
        }
    }
}

/// The eight pixels of a cell that has a bit of each in each plane.
#[inline]
pub(super) fn planar_dots(cell: u32) -> [u8; 8] {
    let planes = cell.to_le_bytes();
    (0..4).map(|plane| bits_to_bytes(planes[plane]) << plane).sum::<u64>().to_le_bytes()
}

/// A byte of 0 or 1 for each bit, the top bit in the lowest byte.
#[inline]
fn bits_to_bytes(bits: u8) -> u64 {
    (u64::from(bits).wrapping_mul(0x8040_2010_0804_0201) & 0x8080_8080_8080_8080) >> 7
}
