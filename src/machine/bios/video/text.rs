//! Characters, strings and scrolling, in text and graphics modes alike.

use super::cursor::{self, CursorPlace};
use super::fonts;
use super::modes::{PixelLayout, VideoMode};
use super::pixels::PixelSurface;
use crate::bios::Call;
use crate::bios::data_area as data;
use crate::cpu::Reg;
use crate::devices::vga::{ALL_PLANES, TEXT_PLANES};

const BELL: u8 = 0x07;
const BACKSPACE: u8 = 0x08;
const CELL_WORK: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScrollDirection {
    Up,
    Down,
}

/// The rows and columns of a rectangle of characters, its last ones included.
#[derive(Clone, Copy)]
struct ScrollWindow {
    top: u8,
    left: u8,
    bottom: u8,
    right: u8,
}

/// How a character is coloured. In graphics modes there is no attribute to keep, so it always takes the colour.
#[derive(Clone, Copy)]
struct Ink {
    colour: u8,
    keeps_attribute: bool,
}

fn whole_screen(call: &Call) -> ScrollWindow {
    let columns = call.memory.peek_word(data::COLUMNS).clamp(1, 256);
    ScrollWindow {
        top: 0,
        left: 0,
        bottom: call.memory.peek(data::LAST_ROW.linear()),
        right: (columns - 1) as u8,
    }
}

fn text_address(surface: &PixelSurface, place: CursorPlace) -> u16 {
    surface.line_start(place.row.into()).wrapping_add(u16::from(place.column) * 2)
}

fn draw(call: &mut Call, place: CursorPlace, character: u8, ink: Ink) {
    let surface = PixelSurface::of_page(&call.memory, place.page);
    if surface.mode.layout == PixelLayout::Text {
        let (word, planes) = (
            u16::from_le_bytes([character, ink.colour]),
            if ink.keeps_attribute { 0xFF } else { TEXT_PLANES },
        );
        call.add_work(CELL_WORK);
        return call.devices.vga.set_cell(text_address(&surface, place), word.into(), planes);
    }
    let (glyph, height) = (fonts::glyph(&call.memory, character), fonts::height(&call.memory));
    let (left, top) = (u16::from(place.column) * 8, u16::from(place.row) * height);
    let pixel_work = if matches!(surface.mode.layout, PixelLayout::Banked(_)) { 16 } else { 2 };
    call.add_work(usize::from(height) * 8 * pixel_work);
    for line in 0..height {
        let bits = call.memory.peek(glyph.plus(line).linear());
        for x in 0..8 {
            let is_lit = bits & 0x80 >> x != 0;
            if is_lit || !surface.xors(ink.colour) {
                surface.plot(
                    &mut call.devices.vga,
                    left + x,
                    top + line,
                    if is_lit { ink.colour } else { 0 },
                );
            }
        }
    }
}

/// AH=08h: the character under page BH's cursor in AL, and in a text mode its attribute in AH.
pub fn read_character(call: &mut Call) {
    let cell = cell_at(call, cursor::place(call, call.regs.bh()));
    call.regs.set_ax(cell);
}

/// On the page on show.
pub fn character_at(call: &mut Call, row: u8, column: u8) -> u8 {
    cell_at(call, CursorPlace { page: cursor::active_page(call), row, column }) as u8
}

fn cell_at(call: &mut Call, place: CursorPlace) -> u16 {
    let (memory, vga) = (&call.cpu.memory, &call.devices.vga);
    let surface = PixelSurface::of_page(memory, place.page);
    if surface.mode.layout == PixelLayout::Text {
        return vga.cell(text_address(&surface, place)) as u16;
    }
    let height = fonts::height(memory);
    let (left, top) = (u16::from(place.column) * 8, u16::from(place.row) * height);
    let lit = |y: u16| {
        (0..8)
            .fold(0, |bits, x| bits << 1 | u8::from(surface.colour_at(vga, left + x, top + y) != 0))
    };
    let shape: Vec<u8> = (0..height).map(lit).collect();
    let matches = |&character: &u8| {
        let glyph = fonts::glyph(memory, character);
        (0..).zip(&shape).all(|(line, &bits)| memory.peek(glyph.plus(line).linear()) == bits)
    };
    let character = (0..=0xFF).find(matches).unwrap_or(0);
    call.add_work(2000);
    character.into()
}

/// AH=09h, 0Ah: writes AL CX times from page BH's cursor, which stays. 09h also sets the attribute to BL.
pub fn write_characters(call: &mut Call, with_attribute: bool) {
    let regs = call.regs;
    let mut place = cursor::place(call, regs.bh());
    let (screen, ink) =
        (whole_screen(call), Ink { colour: regs.bl(), keeps_attribute: !with_attribute });
    for _ in 0..regs.cx() {
        draw(call, place, regs.al(), ink);
        if place.column < screen.right {
            place.column += 1;
        } else if place.row < screen.bottom {
            (place.row, place.column) = (place.row + 1, 0);
        } else {
            break;
        }
    }
}

/// AH=0Eh: types AL on the page on show; in a graphics mode, in the colour BL.
pub fn teletype(call: &mut Call) {
    type_text(call, &[call.regs.al()], call.regs.bl());
}

/// As AH=0Eh for each byte in turn.
pub fn type_text(call: &mut Call, mut text: &[u8], colour: u8) {
    let work = call.bios.work;
    // That of moving the cursor after all but the last.
    call.add_work(2 * text.len().saturating_sub(1));
    let mut place = cursor::place(call, cursor::active_page(call));
    while let [character, rest @ ..] = text {
        let count = draw_within_row(call, place, text);
        if count == 0 {
            place = type_character(call, place, *character, Ink { colour, keeps_attribute: true });
            text = rest;
        } else {
            (place.column, text) = (place.column + count, &text[count.into()..]);
        }
    }
    cursor::move_to(call, place);
    call.bios.typing_work += call.bios.work - work;
}

/// Draws as much of `text` as needs no more than a text mode's cursor to move right. Says how much.
#[inline]
fn draw_within_row(call: &mut Call, place: CursorPlace, text: &[u8]) -> u8 {
    let (surface, screen) = (PixelSurface::of_page(&call.memory, place.page), whole_screen(call));
    if !surface.mode.is_text() || place.row > screen.bottom {
        return 0;
    }
    let (start, mut count) = (text_address(&surface, place), 0);
    let room = screen.right.saturating_sub(place.column);
    for &character in text.iter().take(room.into()).take_while(|&&it| it > b'\r') {
        call.devices.vga.set_cell(start.wrapping_add(2 * u16::from(count)), character.into(), 0xFF);
        count += 1;
    }
    call.add_work(CELL_WORK * usize::from(count));
    count
}

/// AH=13h: types the CX characters at ES:BP from row DH, column DL of page BH. Bit 0 of AL moves
/// the cursor after them; with bit 1 each is followed by its attribute, else that is BL.
pub fn write_string(call: &mut Call) {
    let regs = call.regs;
    let mut place = CursorPlace { page: regs.bh() % 8, row: regs.dh(), column: regs.dl() };
    let size = if regs.al() & 2 != 0 { 2 } else { 1 };
    for item in call.bytes(regs.far(Reg::Es, Reg::Bp), usize::from(regs.cx()) * size).chunks(size) {
        let colour = item.get(1).copied().unwrap_or(regs.bl());
        place = type_character(call, place, item[0], Ink { colour, keeps_attribute: false });
    }
    if regs.al() & 1 != 0 {
        cursor::move_to(call, place);
    }
}

/// Acts on a control character or draws any other, wraps and scrolls, and gives the next place.
fn type_character(call: &mut Call, mut place: CursorPlace, character: u8, ink: Ink) -> CursorPlace {
    let screen = whole_screen(call);
    let from = place;
    let mut row = u16::from(place.row);
    match character {
        BELL => call.devices.speaker.ring(call.cpu.clock),
        BACKSPACE => place.column = place.column.saturating_sub(1),
        b'\r' => place.column = 0,
        b'\n' => row += 1,
        _ if place.row == screen.bottom && place.column >= screen.right && is_banked(call) => {
            return type_in_corner(call, place, screen, character, ink);
        }
        _ => {
            draw(call, place, character, ink);
            if place.column < screen.right {
                place.column += 1;
            } else {
                (row, place.column) = (row + 1, 0);
            }
        }
    }
    if row == u16::from(screen.bottom) + 1 {
        // The new row takes the attribute that was under the cursor.
        let surface = PixelSurface::of_page(&call.memory, place.page);
        let is_text = surface.mode.layout == PixelLayout::Text;
        let attribute = if is_text {
            (call.devices.vga.cell(text_address(&surface, from)) >> 8) as u8
        } else {
            0
        };
        scroll_window(call, surface, screen, ScrollDirection::Up, 1, attribute);
        row -= 1;
    }
    CursorPlace { row: row as u8, ..place }
}

fn is_banked(call: &Call) -> bool {
    matches!(VideoMode::current(&call.memory).layout, PixelLayout::Banked(_))
}

/// DOSBox cannot scroll a VESA picture, so games written there fill the last cell and expect it to
/// stay. The cursor waits past that cell, and only a further character scrolls.
#[cold]
fn type_in_corner(
    call: &mut Call,
    mut place: CursorPlace,
    screen: ScrollWindow,
    character: u8,
    ink: Ink,
) -> CursorPlace {
    if place.column > screen.right {
        let surface = PixelSurface::of_page(&call.memory, place.page);
        scroll_window(call, surface, screen, ScrollDirection::Up, 1, 0);
        place.column = 0;
    }
    draw(call, place, character, ink);
    CursorPlace { column: place.column.wrapping_add(1), ..place }
}

/// AH=06h, 07h: scrolls the window from CH, CL to DH, DL by AL rows, or clears it for zero. The new
/// rows get the attribute, or in a graphics mode the colour, in BH.
pub fn scroll(call: &mut Call, direction: ScrollDirection) {
    let (regs, screen) = (call.regs, whole_screen(call));
    let window = ScrollWindow {
        top: regs.ch(),
        left: regs.cl(),
        bottom: regs.dh().min(screen.bottom),
        right: regs.dl().min(screen.right),
    };
    if window.top <= window.bottom && window.left <= window.right {
        let surface = PixelSurface::of_page(&call.memory, cursor::active_page(call));
        scroll_window(call, surface, window, direction, regs.al(), regs.bh());
    }
}

fn scroll_window(
    call: &mut Call,
    surface: PixelSurface,
    window: ScrollWindow,
    direction: ScrollDirection,
    rows: u8,
    fill: u8,
) {
    let (row_height, blank, planes) = match surface.mode.layout {
        PixelLayout::Text => (1, u16::from_le_bytes([b' ', fill]).into(), TEXT_PLANES),
        _ => (fonts::height(&call.memory), surface.solid(fill), ALL_PLANES),
    };
    let lines = (u16::from(window.bottom - window.top) + 1) * row_height;
    let distance = if rows == 0 { lines } else { (u16::from(rows) * row_height).min(lines) };
    let column_bytes = usize::from(surface.column_bytes());
    let length = (usize::from(window.right - window.left) + 1) * column_bytes;
    // Lines are counted from the edge that the picture moves towards.
    let y = |line: u16| {
        u16::from(window.top) * row_height
            + if direction == ScrollDirection::Up { line } else { lines - 1 - line }
    };
    let start = |line: u16| {
        usize::from(surface.line_start(y(line))) + usize::from(window.left) * column_bytes
    };
    let keeping = if distance == lines {
        call.devices.vga.keep_picture()
    } else {
        call.devices.vga.keep_unscrolled_picture()
    };
    call.add_work(keeping + usize::from(lines) * (length / 4 + 8));
    let vga = &mut call.devices.vga;
    if let Some(banked) = surface.banked(vga) {
        let (left, columns) = (window.left.into(), length / column_bytes);
        let blank = banked.solid_line(vga, fill, columns);
        for line in 0..lines {
            let below = (line + distance < lines)
                .then(|| banked.line(vga, left, y(line + distance).into(), columns));
            banked.set_line(vga, left, y(line).into(), below.as_ref().unwrap_or(&blank));
        }
        return call.add_work(usize::from(lines) * blank.len() * 2);
    }
    for line in 0..lines {
        if line + distance < lines {
            let from = start(line + distance);
            vga.copy_cells(from..from + length, start(line), planes);
        } else {
            vga.fill_cells(start(line)..start(line) + length, blank, planes);
        }
    }
}
