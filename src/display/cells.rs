//! The guest's screen as a terminal's cells: text as itself, and pixels as half blocks.

use std::time::Duration;

use engine::screenshot::rgb;
use machine::devices::vga::{Frame, Vga};
use text::cp437;

const UPPER_HALF: char = '▀';

/// A character that is never a control character, in colours of the form 00RRGGBB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub character: char,
    pub foreground: u32,
    pub background: u32,
    pub blinks: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Grid {
    pub columns: usize,
    pub rows: usize,
    /// Row by row.
    pub cells: Vec<Cell>,
    /// The cursor's column and row, if it shows.
    pub cursor: Option<(usize, usize)>,
    /// The frame's pixels to a cell, across and down.
    cell_size: (f32, f32),
    /// The rows of text that are out of sight above.
    hidden_rows: usize,
}

impl Grid {
    /// Draws the screen in no more than `columns` by `rows` cells.
    pub fn new(vga: &Vga, columns: usize, rows: usize) -> Self {
        let (columns, rows) = (columns.max(1), rows.max(1));
        Self::of_text(vga, columns, rows)
            .unwrap_or_else(|| Self::of_pixels(&vga.frame(Duration::ZERO), columns, rows))
    }

    /// Where the text does not fit, the rows around the cursor are shown.
    fn of_text(vga: &Vga, columns: usize, rows: usize) -> Option<Self> {
        let text = vga.text_cells()?;
        let (geometry, palette) = (vga.registers.geometry(), vga.registers.palette());
        let (columns, rows) = (columns.min(geometry.columns), rows.min(geometry.rows()));
        let hidden_rows = vga.cursor().map_or(0, |(_, row)| (row + 1).saturating_sub(rows));
        let shown = text.chunks(geometry.columns).skip(hidden_rows).take(rows);
        let cells = shown.flat_map(|row| &row[..columns]).map(|cell| Cell {
            character: cp437::to_char(cell.character),
            foreground: palette[usize::from(cell.foreground)],
            background: palette[usize::from(cell.background)],
            blinks: cell.blinks,
        });
        let cursor = vga.cursor().filter(|&(column, _)| column < columns);
        Some(Self {
            columns,
            rows,
            cells: cells.collect(),
            cursor: cursor.map(|(column, row)| (column, row - hidden_rows)),
            cell_size: ((geometry.width / geometry.columns) as f32, geometry.row_height as f32),
            hidden_rows,
        })
    }

    /// A cell is about twice as high as it is wide, so 8 columns to 3 rows is 4:3.
    fn of_pixels(frame: &Frame, columns: usize, rows: usize) -> Self {
        let columns = columns.min(rows * 8 / 3);
        let rows = (columns * 3).div_ceil(8).min(rows);
        let dot = |column, half_row| {
            let across = share(frame.width, column, columns);
            let down = share(frame.height, half_row, rows * 2);
            blend(down.flat_map(|y| &frame.pixels[y * frame.width..][across.clone()]))
        };
        let cell = |index: usize| Cell {
            character: UPPER_HALF,
            foreground: dot(index % columns, index / columns * 2),
            background: dot(index % columns, index / columns * 2 + 1),
            blinks: false,
        };
        Self {
            columns,
            rows,
            cells: (0..columns * rows).map(cell).collect(),
            cell_size: (frame.width as f32 / columns as f32, frame.height as f32 / rows as f32),
            ..Self::default()
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.columns.max(1))
    }

    /// The frame's pixel in the middle of a cell, or of the nearest one.
    pub fn pixel_at(&self, column: usize, row: usize) -> (u16, u16) {
        let column = column.min(self.columns.saturating_sub(1));
        let row = row.min(self.rows.saturating_sub(1)) + self.hidden_rows;
        let middle = |index: usize, size: f32| ((index as f32 + 0.5) * size) as u16;
        (middle(column, self.cell_size.0), middle(row, self.cell_size.1))
    }
}

/// Part `index` of `length` cut into `parts`. It is never empty.
fn share(length: usize, index: usize, parts: usize) -> std::ops::Range<usize> {
    let start = length * index / parts;
    start..(length * (index + 1) / parts).max(start + 1)
}

/// Averages light rather than numbers, which keeps a thin line on black in sight.
fn blend<'a>(pixels: impl Iterator<Item = &'a u32>) -> u32 {
    let (mut sums, mut count) = ([0u64; 3], 0);
    for &pixel in pixels {
        for (sum, level) in sums.iter_mut().zip(rgb(pixel)) {
            *sum += u64::from(level).pow(2);
        }
        count += 1;
    }
    let [red, green, blue] = sums.map(|sum| (sum / count).isqrt() as u8);
    u32::from_be_bytes([0, red, green, blue])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_keeps_its_shape_and_colours_in_any_terminal() {
        let pixels = [vec![0xAA0000; 320 * 100], vec![0x0000AA; 320 * 100]].concat();
        let frame = Frame { width: 320, height: 200, pixels };
        for (size, shape) in [((80, 24), (64, 24)), ((80, 50), (80, 30)), ((800, 300), (800, 300))]
        {
            let grid = Grid::of_pixels(&frame, size.0, size.1);
            assert_eq!((grid.columns, grid.rows), shape);
            assert_eq!(grid.cells[0].foreground, 0xAA0000);
            assert_eq!(grid.cells.last().unwrap().background, 0x0000AA);
        }
        assert_eq!(Grid::of_pixels(&frame, 1, 1).pixel_at(9, 9), (160, 100));
    }
}
