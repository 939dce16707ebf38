//! lab86's own words, drawn in place of a program's screen.

use machine::devices::vga::Frame;
use machine::devices::vga::font::FONT_8X16;
use text::cp437;

const COLUMNS: usize = 120;
const ROWS: usize = 45;
const GLYPH_WIDTH: usize = 8;
const GLYPH_HEIGHT: usize = 16;
const PAPER: u32 = 0x201010;
const INK: u32 = 0xFFD8D0;

/// As much of `text` as fits inside a margin of one character.
pub fn frame(text: &str) -> Frame {
    let (width, height) = (COLUMNS * GLYPH_WIDTH, ROWS * GLYPH_HEIGHT);
    let mut pixels = vec![PAPER; width * height];
    let lines: Vec<_> =
        text.lines().map(|line| cp437::encode(&text::printable(line, usize::MAX))).collect();
    let rows = lines
        .iter()
        .flat_map(|line| line.chunks(COLUMNS - 2).chain(line.is_empty().then_some(&[][..])));
    for (row, codes) in (1..ROWS - 1).zip(rows) {
        for (column, &code) in (1..).zip(codes) {
            let glyph = &FONT_8X16[usize::from(code) * GLYPH_HEIGHT..][..GLYPH_HEIGHT];
            for (y, bits) in (row * GLYPH_HEIGHT..).zip(glyph) {
                for x in (0..GLYPH_WIDTH).filter(|x| bits << x & 0x80 != 0) {
                    pixels[y * width + column * GLYPH_WIDTH + x] = INK;
                }
            }
        }
    }
    Frame { width, height, pixels }
}
