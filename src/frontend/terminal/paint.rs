//! Writes cells to a terminal, in as many colours as it has.

use std::io::{self, Write};

use crossterm::style::{Attribute, Color, Colors, Print, SetAttribute, SetColors};
use crossterm::{cursor, queue};

use crate::display::cells::{Cell, Grid};
use engine::screenshot::rgb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    None,
    Indexed,
    True,
}

impl Depth {
    pub fn of_terminal() -> Self {
        let variable = |name| std::env::var(name).unwrap_or_default();
        match variable("COLORTERM").as_str() {
            _ if !variable("NO_COLOR").is_empty() => Self::None,
            "truecolor" | "24bit" => Self::True,
            _ => Self::Indexed,
        }
    }

    fn colour(self, colour: u32) -> Color {
        let [r, g, b] = rgb(colour);
        if self == Self::True {
            Color::Rgb { r, g, b }
        } else {
            Color::AnsiValue(cube_index([r, g, b]))
        }
    }
}

/// The nearest of xterm's 6×6×6 colours, which unlike the first 16 no theme changes.
fn cube_index(levels: [u8; 3]) -> u8 {
    const FIRST: u8 = 16;
    const STEPS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let step = |level: u8| {
        (0..6).min_by_key(|&step| STEPS[usize::from(step)].abs_diff(level)).unwrap_or(0)
    };
    FIRST + levels.into_iter().fold(0, |index, level| index * 6 + step(level))
}

/// With no colour, half blocks show only whether each half is lit.
fn without_colour(cell: &Cell) -> char {
    let is_lit = |colour| rgb(colour).into_iter().map(u32::from).sum::<u32>() > 0xC0;
    match (cell.character, is_lit(cell.foreground), is_lit(cell.background)) {
        ('▀', false, false) => ' ',
        ('▀', false, true) => '▄',
        ('▀', true, true) => '█',
        (character, ..) => character,
    }
}

pub fn line(out: &mut impl Write, cells: &[Cell], depth: Depth) -> io::Result<()> {
    if depth == Depth::None {
        return queue!(out, Print(cells.iter().map(without_colour).collect::<String>()));
    }
    let look = |cell: &Cell| (cell.foreground, cell.background, cell.blinks);
    for run in cells.chunk_by(|one, next| look(one) == look(next)) {
        let (foreground, background, blinks) = look(&run[0]);
        queue!(
            out,
            SetAttribute(if blinks { Attribute::SlowBlink } else { Attribute::NoBlink }),
            SetColors(Colors::new(depth.colour(foreground), depth.colour(background))),
            Print(run.iter().map(|cell| cell.character).collect::<String>())
        )?;
    }
    queue!(out, SetAttribute(Attribute::Reset))
}

/// Draws the lines of `new` that differ from `old`.
pub fn changes(out: &mut impl Write, old: &Grid, new: &Grid, depth: Depth) -> io::Result<()> {
    let mut old_lines = old.lines();
    for (row, cells) in new.lines().enumerate() {
        if old_lines.next() != Some(cells) {
            queue!(out, cursor::MoveTo(0, row as u16))?;
            line(out, cells, depth)?;
        }
    }
    Ok(())
}
