//! The prompt's line editor, with a cursor and a history as DOSKEY has them.
//!
//! Editing shows on the screen alone. Standard output gets the line once, as it was entered.

use crate::dos::characters::{BACKSPACE, ESCAPE};
use crate::dos::console::keyboard::Key;
use std::cmp::Ordering;
use std::collections::VecDeque;

const MAX_TYPED: usize = 255;
const MAX_HISTORY: usize = 100;

#[derive(Clone, Default)]
pub struct Editor {
    pub(super) has_prompted: bool,
    /// The column at which the line starts, once the prompt has been shown.
    pub(super) origin: Option<usize>,
    pub(super) line: Vec<u8>,
    pub(super) cursor: usize,
    /// The newest is first.
    history: VecDeque<Vec<u8>>,
    /// How far back in the history the line came from; 0 for a new one.
    recalled: usize,
}

impl Editor {
    pub fn abandon(&mut self) {
        *self = Self { history: std::mem::take(&mut self.history), ..Self::default() };
    }

    pub(super) fn press(&mut self, key: Key) {
        let (cursor, length) = (self.cursor, self.line.len());
        match key {
            Key::Character(BACKSPACE) if cursor > 0 => {
                self.cursor -= 1;
                self.line.remove(self.cursor);
            }
            Key::Character(ESCAPE) => self.recall(0),
            Key::Character(character @ (b' '.. | b'\t')) if length < MAX_TYPED => {
                self.line.insert(cursor, character.max(b' '));
                self.cursor += 1;
            }
            Key::DELETE if cursor < length => drop(self.line.remove(cursor)),
            Key::LEFT => self.cursor = cursor.saturating_sub(1),
            Key::RIGHT => self.cursor = length.min(cursor + 1),
            Key::HOME => self.cursor = 0,
            Key::END => self.cursor = length,
            Key::UP if self.recalled < self.history.len() => self.recall(self.recalled + 1),
            Key::DOWN if self.recalled > 0 => self.recall(self.recalled - 1),
            Key::F3 if !self.history.is_empty() => self.recall(1),
            _ => {}
        }
    }

    fn recall(&mut self, age: usize) {
        self.line = age.checked_sub(1).map(|index| self.history[index].clone()).unwrap_or_default();
        (self.cursor, self.recalled) = (self.line.len(), age);
    }

    pub(super) fn enter(&mut self) -> Vec<u8> {
        let line = std::mem::take(&mut self.line);
        self.abandon();
        if !line.trim_ascii().is_empty() && self.history.front() != Some(&line) {
            self.history.truncate(MAX_HISTORY - 1);
            self.history.push_front(line.clone());
        }
        line
    }

    /// The escapes that take the cursor from one place in the line to another.
    fn travel(&self, from: usize, to: usize, columns: usize) -> Vec<u8> {
        let origin = self.origin.unwrap_or(0);
        let (from, to) = (origin + from, origin + to);
        let step = |from: usize, to: usize, back: char, on: char| match to.cmp(&from) {
            Ordering::Less => format!("\x1B[{}{back}", from - to),
            Ordering::Equal => String::new(),
            Ordering::Greater => format!("\x1B[{}{on}", to - from),
        };
        (step(from / columns, to / columns, 'A', 'B')
            + &step(from % columns, to % columns, 'D', 'C'))
            .into_bytes()
    }

    /// What to show so that the screen, which has `old` with the cursor at `old_cursor`, catches up.
    pub(super) fn redraw(&self, old: &[u8], old_cursor: usize, columns: usize) -> Vec<u8> {
        let same = old.iter().zip(&self.line).take_while(|(old, new)| old == new).count();
        let end = old.len().max(self.line.len());
        let mut changed = self.line[same..].to_vec();
        changed.resize(end - same, b' ');
        [self.travel(old_cursor, same, columns), changed, self.travel(end, self.cursor, columns)]
            .concat()
    }
}
