//! What the mouse does: it chooses a pane and a row, sets a breakpoint in the gutter, presses a key
//! that is named at the bottom, and scrolls what is under it.

use anyhow::Result;
use crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::code::GUTTER_WIDTH;
use super::panes::MEMORY_COLUMNS;
use super::{App, Pane};

const WHEEL_ROWS: isize = 3;
/// In the memory pane, what comes before the first byte, and what each takes.
const ADDRESS_WIDTH: u16 = 5;
const BYTE_WIDTH: u16 = 3;

/// Something that the last drawing put on the terminal.
#[derive(Clone, Copy)]
pub enum Spot {
    /// Its title and its rows, of which this one is the first in sight.
    Pane(Pane, usize),
    Key(KeyCode),
}

impl App {
    pub(super) fn point(&mut self, mouse: MouseEvent) -> Result<()> {
        let at = Position::new(mouse.column, mouse.row);
        let under = self.spots.iter().find(|(area, _)| area.contains(at)).copied();
        match (mouse.kind, under.filter(|_| !self.debugger.is_moving() && self.prompt.is_none())) {
            (MouseEventKind::Down(MouseButton::Left), Some((_, Spot::Key(key)))) => {
                self.press(key.into())
            }
            (MouseEventKind::Down(MouseButton::Left), Some((area, Spot::Pane(pane, first)))) => {
                self.click(pane, first, area, at)?
            }
            (
                MouseEventKind::ScrollUp | MouseEventKind::ScrollDown,
                Some((_, Spot::Pane(pane, _))),
            ) => {
                self.focus_on(pane);
                self.move_cursor(if mouse.kind == MouseEventKind::ScrollUp {
                    -WHEEL_ROWS
                } else {
                    WHEEL_ROWS
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn click(&mut self, pane: Pane, first: usize, area: Rect, at: Position) -> Result<()> {
        self.focus_on(pane);
        let (column, Some(row)) = (at.x - area.x, usize::from(at.y - area.y).checked_sub(1)) else {
            return Ok(());
        };
        match pane {
            Pane::Code if self.listing.select_row(row) && column < GUTTER_WIDTH => {
                self.toggle_breakpoint()?
            }
            Pane::Code => {}
            Pane::Memory => {
                let byte = usize::from(column.saturating_sub(ADDRESS_WIDTH) / BYTE_WIDTH)
                    .min(MEMORY_COLUMNS - 1);
                self.memory_cursor = self.memory_top.plus((row * MEMORY_COLUMNS + byte) as u16);
            }
            _ => {
                self.row = first + row;
                self.move_cursor(0);
            }
        }
        Ok(())
    }
}
