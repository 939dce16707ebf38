//! Turns the bytes written to CON into INT 10h calls, obeying ANSI.SYS's escapes as DOSBox does.
//!
//! Not emulated, there as here: setting the video mode, redefining keys, and the cursor report.

use crate::bios::{Call, data_area, video};
use crate::cpu::Registers;
use crate::dos::characters::{BACKSPACE, BELL, ESCAPE};
use crate::memory::{Far, Memory};
use std::collections::VecDeque;

const NORMAL: u8 = 0x07;
const BRIGHT: u8 = 0x08;
const BLINK: u8 = 0x80;
const REVERSE: u8 = 0x70;
/// The PC's number for each of ANSI's colours.
const COLOURS: [u8; 8] = [0, 4, 2, 6, 1, 5, 3, 7];
const MAX_PARAMETERS: usize = 10;
const TAB_WIDTH: u8 = 8;

/// The screen, as the BIOS data area describes it.
#[derive(Clone, Copy)]
pub struct ConsoleScreen {
    pub row: u8,
    pub column: u8,
    pub last_row: u8,
    pub last_column: u8,
    page: u8,
    pub is_text: bool,
}

impl ConsoleScreen {
    pub fn read(memory: &Memory) -> Self {
        let byte = |at: Far| memory.peek(at.linear());
        let page = byte(data_area::ACTIVE_PAGE) & 7;
        let cursor = data_area::CURSORS.plus(2 * u16::from(page));
        Self {
            row: byte(cursor.plus(1)),
            column: byte(cursor),
            last_row: byte(data_area::LAST_ROW),
            last_column: byte(data_area::COLUMNS).wrapping_sub(1),
            page,
            is_text: matches!(byte(data_area::VIDEO_MODE) & 0x7F, 0..=3 | 7),
        }
    }

    fn move_to(self, row: u8, column: u8) -> Video {
        let (row, column) = (row.min(self.last_row), column.min(self.last_column));
        Video { ax: [0x02, 0], bx: [self.page, 0], cx: [0; 2], dx: [row, column] }
    }

    /// Scrolls up everything from row `top` down, by `lines` or, for 0, clean away.
    fn scroll(self, top: u8, lines: u8, attribute: u8) -> Video {
        let fill = if self.is_text { attribute } else { 0 };
        Video {
            ax: [0x06, lines],
            bx: [fill, 0],
            cx: [top, 0],
            dx: [self.last_row, self.last_column],
        }
    }

    fn fill(self, character: u8, attribute: u8, count: u8) -> Video {
        Video { ax: [0x09, character], bx: [self.page, attribute], cx: [0, count], dx: [0; 2] }
    }

    fn teletype(self, character: u8, colour: u8) -> Video {
        Video { ax: [0x0E, character], bx: [self.page, colour], cx: [0; 2], dx: [0; 2] }
    }
}

/// A call of INT 10h, with each register's high byte first.
#[derive(Clone, Copy)]
pub struct Video {
    ax: [u8; 2],
    bx: [u8; 2],
    cx: [u8; 2],
    dx: [u8; 2],
}

impl Video {
    pub fn load(self, regs: &mut Registers) {
        regs.set_ax(u16::from_be_bytes(self.ax));
        regs.set_bx(u16::from_be_bytes(self.bx));
        regs.set_cx(u16::from_be_bytes(self.cx));
        regs.set_dx(u16::from_be_bytes(self.dx));
    }
}

#[derive(Clone, Default)]
enum Sequence {
    #[default]
    Text,
    Escape,
    /// After `ESC [`, with the numbers so far.
    Parameters(Vec<u8>),
}

#[derive(Clone, Default)]
pub struct Ansi {
    state: Sequence,
    /// Until an escape sets one, text takes the colours of the cells that it lands on.
    attribute: Option<u8>,
    saved_cursor: (u8, u8),
    last_byte: u8,
}

impl Ansi {
    pub fn is_plain(&self) -> bool {
        matches!((&self.state, self.attribute), (Sequence::Text, None))
    }

    /// Types the start of `bytes` that only needs passing to the BIOS, and says how long that is.
    pub fn type_plain(&mut self, call: &mut Call, bytes: &[u8]) -> usize {
        if !self.is_plain() {
            return 0;
        }
        let is_plain = |&&byte: &&u8| {
            let is_plain = match byte {
                b'\n' => self.last_byte == b'\r',
                _ => !matches!(byte, ESCAPE | b'\t'),
            };
            self.last_byte = if is_plain { byte } else { self.last_byte };
            is_plain
        };
        let count = bytes.iter().take_while(is_plain).count();
        if count > 0 {
            video::type_text(call, &bytes[..count], NORMAL);
        }
        count
    }

    /// Adds the calls that show `byte`. They must be made before the next byte is put.
    pub fn put(&mut self, byte: u8, memory: &Memory, calls: &mut VecDeque<Video>) {
        let screen = ConsoleScreen::read(memory);
        self.state = match (std::mem::take(&mut self.state), byte) {
            (Sequence::Text, ESCAPE) => Sequence::Escape,
            (Sequence::Text, _) => {
                self.text(byte, screen, calls);
                Sequence::Text
            }
            (Sequence::Escape, b'[') => Sequence::Parameters(vec![0]),
            (Sequence::Escape, _) => Sequence::Text,
            (Sequence::Parameters(mut numbers), b'0'..=b'9' | b';' | b'=' | b'?') => {
                let has_room = numbers.len() < MAX_PARAMETERS;
                match (byte, numbers.last_mut()) {
                    (b'0'..=b'9', Some(last)) => {
                        *last = last.saturating_mul(10).saturating_add(byte - b'0')
                    }
                    (b';', _) if has_room => numbers.push(0),
                    _ => {}
                }
                Sequence::Parameters(numbers)
            }
            (Sequence::Parameters(numbers), command) => {
                self.command(command, &numbers, screen, calls);
                Sequence::Text
            }
        };
    }

    fn text(&mut self, byte: u8, screen: ConsoleScreen, calls: &mut VecDeque<Video>) {
        let colour = self.attribute.unwrap_or(NORMAL);
        let (character, count) = match byte {
            b'\t' => (b' ', TAB_WIDTH - screen.column % TAB_WIDTH),
            _ => (byte, 1),
        };
        if byte == b'\n' && self.last_byte != b'\r' {
            calls.push_back(screen.teletype(b'\r', colour));
        }
        let has_glyph = !matches!(byte, BELL | BACKSPACE | b'\n' | b'\r');
        if has_glyph && screen.is_text && self.attribute.is_some() {
            calls.push_back(screen.fill(character, colour, count));
        }
        calls.extend((0..count).map(|_| screen.teletype(character, colour)));
        self.last_byte = byte;
    }

    fn command(
        &mut self,
        command: u8,
        numbers: &[u8],
        screen: ConsoleScreen,
        calls: &mut VecDeque<Video>,
    ) {
        let number = |index: usize| numbers.get(index).copied().unwrap_or(0).max(1);
        let (ConsoleScreen { row, column, .. }, attribute) =
            (screen, self.attribute.unwrap_or(NORMAL));
        match command {
            b'A' => calls.push_back(screen.move_to(row.saturating_sub(number(0)), column)),
            b'B' => calls.push_back(screen.move_to(row.saturating_add(number(0)), column)),
            b'C' => calls.push_back(screen.move_to(row, column.saturating_add(number(0)))),
            b'D' => calls.push_back(screen.move_to(row, column.saturating_sub(number(0)))),
            b'H' | b'f' => calls.push_back(screen.move_to(number(0) - 1, number(1) - 1)),
            b'J' => calls.extend([screen.scroll(0, 0, attribute), screen.move_to(0, 0)]),
            b'K' => calls.push_back(screen.fill(
                b' ',
                attribute,
                screen.last_column.saturating_sub(column).saturating_add(1),
            )),
            b'M' => calls.push_back(screen.scroll(row, number(0), attribute)),
            b'm' => {
                self.attribute =
                    numbers.iter().fold(self.attribute, |old, &code| rendition(old, code))
            }
            b's' => self.saved_cursor = (row, column),
            b'u' => calls.push_back(screen.move_to(self.saved_cursor.0, self.saved_cursor.1)),
            _ => {}
        }
    }
}

/// The attribute after one number of `ESC [ … m`.
fn rendition(old: Option<u8>, code: u8) -> Option<u8> {
    let old = old.unwrap_or(NORMAL);
    Some(match code {
        0 => return None,
        1 => old | BRIGHT,
        5 => old | BLINK,
        7 => REVERSE,
        30..=37 => old & 0xF8 | COLOURS[usize::from(code - 30)],
        40..=47 => old & 0x8F | COLOURS[usize::from(code - 40)] << 4,
        _ => old,
    })
}
