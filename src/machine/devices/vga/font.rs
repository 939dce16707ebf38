//! Code page 437 in the VGA's three sizes: one byte a row, the leftmost pixel in bit 7.
//!
//! The glyphs were drawn for lab86 and are under its licence. They are kept as text sheets, eight
//! glyphs across, with `#` for a lit pixel and `;` before a heading, and are read at compile time.
//! Text is recognised from pixels, so within a font only the blanks (00h, 20h, FFh) may be alike.

const GLYPHS: usize = 256;
const GLYPHS_ACROSS: usize = 8;

pub static FONT_8X16: [u8; 4096] = TALL;
pub static FONT_8X14: [u8; 3584] = without_outer_rows(&TALL);
pub static FONT_8X8: [u8; 2048] = read_sheet(include_bytes!("font_8x8.txt"));

const TALL: [u8; 4096] = read_sheet(include_bytes!("font_8x16.txt"));

const fn read_sheet<const BYTES: usize>(sheet: &[u8]) -> [u8; BYTES] {
    let height = BYTES / GLYPHS;
    let mut font = [0; BYTES];
    let (mut index, mut pixels, mut in_heading) = (0, 0, false);
    while index < sheet.len() {
        match sheet[index] {
            b';' => in_heading = true,
            b'\n' => in_heading = false,
            pixel @ (b'#' | b'.') if !in_heading => {
                let (line, column) = (pixels / 8 / GLYPHS_ACROSS, pixels / 8 % GLYPHS_ACROSS);
                let glyph = line / height * GLYPHS_ACROSS + column;
                let row = &mut font[glyph * height + line % height];
                *row = *row << 1 | (pixel == b'#') as u8;
                pixels += 1;
            }
            _ => {}
        }
        index += 1;
    }
    assert!(pixels == BYTES * 8, "a font sheet lacks pixels");
    font
}

/// Only the glyphs that join their neighbours use the first and last of the 16 rows.
const fn without_outer_rows(tall: &[u8; 4096]) -> [u8; 3584] {
    let mut font = [0; 3584];
    let mut index = 0;
    while index < font.len() {
        font[index] = tall[index / 14 * 16 + index % 14 + 1];
        index += 1;
    }
    font
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fonts() -> [Vec<&'static [u8]>; 3] {
        [&FONT_8X16[..], &FONT_8X14, &FONT_8X8]
            .map(|font| font.chunks(font.len() / GLYPHS).collect())
    }

    #[test]
    fn only_the_blanks_are_alike() {
        for glyphs in fonts() {
            for (code, glyph) in glyphs.iter().enumerate() {
                let first_alike = glyphs.iter().position(|other| other == glyph);
                assert_eq!(first_alike, Some(if matches!(code, 0x20 | 0xFF) { 0 } else { code }));
            }
            assert!(glyphs[0].iter().all(|&row| row == 0));
        }
    }

    #[test]
    fn every_edge_of_a_box_character_is_empty_or_meets_a_straight_line() {
        let column =
            |glyph: &[u8], bit: u8| glyph.iter().map(|row| row >> bit & 1).collect::<Vec<_>>();
        for glyphs in fonts() {
            let vertical = [0x20, 0xB3, 0xBA].map(|code| glyphs[code][0]);
            let horizontal = [0x20, 0xC4, 0xCD].map(|code| column(glyphs[code], 0));
            for glyph in &glyphs[0xB3..=0xDA] {
                assert!(vertical.contains(&glyph[0]) && vertical.contains(&glyph[glyph.len() - 1]));
                assert!(
                    horizontal.contains(&column(glyph, 0))
                        && horizontal.contains(&column(glyph, 7))
                );
            }
        }
    }
}
