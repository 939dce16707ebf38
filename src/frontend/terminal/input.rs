//! The terminal's keys and mouse as the guest's input.
//!
//! A terminal does not say when a key comes up, so each is held for a moment, or until the next.

use std::time::{Duration, Instant};

use crossterm::event::{
    KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use crate::display::cells::Grid;
use crate::display::terminal_keys;
use crate::display::window::Event;
use machine::Input;
use machine::devices::mouse::{MouseReport, button};
use machine::keys::Keystroke;

/// Longer than the gap between a held key's repeats.
const HOLD: Duration = Duration::from_millis(60);
/// Ctrl+C is the guest's, but this many in a row leave, for those who cannot type Ctrl+].
const INTERRUPTS_TO_LEAVE: u8 = 3;

#[derive(Default)]
pub struct Inputs {
    /// The key that is down, and since when.
    held: Option<(Keystroke, Instant)>,
    interrupts: u8,
    buttons: u8,
}

impl Inputs {
    pub fn key(&mut self, key: KeyEvent, events: &mut Vec<Event>) {
        if key.kind == KeyEventKind::Release {
            return;
        }
        let with_ctrl = |character| {
            key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char(character)
        };
        self.interrupts = if with_ctrl('c') { self.interrupts.saturating_add(1) } else { 0 };
        // Ctrl+] and Ctrl+5 are the same byte.
        if with_ctrl(']') || with_ctrl('5') || self.interrupts == INTERRUPTS_TO_LEAVE {
            return events.push(Event::Closed);
        }
        let Some(stroke) = terminal_keys::keystroke(key) else { return };
        if let Some((earlier, _)) =
            self.held.replace((stroke, Instant::now())).filter(|&(earlier, _)| earlier != stroke)
        {
            events.extend(earlier.up().map(Event::Input));
        }
        events.extend(stroke.down().map(Event::Input));
    }

    pub fn release_due(&mut self, events: &mut Vec<Event>) {
        if let Some((stroke, _)) = self.held.take_if(|(_, since)| since.elapsed() >= HOLD) {
            events.extend(stroke.up().map(Event::Input));
        }
    }

    pub fn mouse(&mut self, mouse: MouseEvent, grid: &Grid) -> Event {
        let bit = |which| match which {
            MouseButton::Left => button::LEFT,
            MouseButton::Right => button::RIGHT,
            MouseButton::Middle => button::MIDDLE,
        };
        match mouse.kind {
            MouseEventKind::Down(which) => self.buttons |= bit(which),
            MouseEventKind::Up(which) => self.buttons &= !bit(which),
            _ => {}
        }
        let (x, y) = grid.pixel_at(mouse.column.into(), mouse.row.into());
        Event::Input(Input::Mouse(MouseReport { x, y, buttons: self.buttons }))
    }
}
