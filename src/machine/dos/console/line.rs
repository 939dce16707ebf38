//! The line editor of AH=0Ah. The line grows only at its end, and the function keys copy to it from
//! a template, which is the line before.

use super::keyboard::Key;
use crate::dos::characters::{BACKSPACE, BELL, CTRL_Z, ESCAPE};

const TAB_WIDTH: usize = 8;
const CTRL_BACKSPACE: u8 = 0x7F;

#[derive(Clone, Default)]
pub struct LineEditor {
    longest: usize,
    /// The characters, each with the columns that its echo took.
    line: Vec<(u8, usize)>,
    template: Vec<u8>,
    /// How much of the template has been copied, skipped or typed over.
    used: usize,
    is_inserting: bool,
    /// F2 or F4, while it waits for the character to look for.
    search: Option<Key>,
    first_column: usize,
}

impl LineEditor {
    pub fn new(longest: usize, template: Vec<u8>, first_column: usize) -> Self {
        Self { longest, template, first_column, ..Self::default() }
    }

    /// Adds what the key shows to `echo`, and returns the line if the key ends it.
    pub fn press(&mut self, key: Key, echo: &mut Vec<u8>) -> Option<Vec<u8>> {
        if let Some(search) = self.search.take() {
            let ahead = self.template.iter().skip(self.used + 1);
            let distance = ahead.map(|&byte| Key::Character(byte)).position(|own| own == key)? + 1;
            if search == Key::F2 {
                self.copy(distance, echo)
            } else {
                self.used += distance
            }
            return None;
        }
        match key {
            Key::Character(b'\r') => {
                echo.push(b'\r');
                return Some(self.text());
            }
            Key::Character(b'\n') => echo.extend(b"\r\n"),
            Key::Character(BACKSPACE | CTRL_BACKSPACE) | Key::LEFT => self.rub_out(echo),
            Key::Character(ESCAPE) => self.start_over(b'\\', self.template.clone(), echo),
            Key::Character(character) => self.type_over(character, echo),
            Key::F1 | Key::RIGHT => self.copy(1, echo),
            Key::F2 | Key::F4 => self.search = Some(key),
            Key::F3 => self.copy(usize::MAX, echo),
            Key::F5 => self.start_over(b'@', self.text(), echo),
            Key::F6 => self.type_over(CTRL_Z, echo),
            Key::INSERT => self.is_inserting = !self.is_inserting,
            Key::DELETE => self.used = self.template.len().min(self.used + 1),
            Key::Extended(_) => {}
        }
        None
    }

    fn text(&self) -> Vec<u8> {
        self.line.iter().map(|&(character, _)| character).collect()
    }

    /// Returns whether there was room.
    fn add(&mut self, character: u8, echo: &mut Vec<u8>) -> bool {
        if self.line.len() >= self.longest {
            return false;
        }
        let column = self.first_column + self.line.iter().map(|&(_, width)| width).sum::<usize>();
        let shown = match character {
            b'\t' => vec![b' '; TAB_WIDTH - column % TAB_WIDTH],
            ..b' ' => vec![b'^', character + b'@'],
            _ => vec![character],
        };
        self.line.push((character, shown.len()));
        echo.extend(shown);
        true
    }

    fn type_over(&mut self, character: u8, echo: &mut Vec<u8>) {
        if !self.add(character, echo) {
            echo.push(BELL);
        } else if !self.is_inserting {
            self.used += 1;
        }
    }

    fn copy(&mut self, count: usize, echo: &mut Vec<u8>) {
        self.is_inserting = false;
        for _ in 0..count {
            match self.template.get(self.used).copied() {
                Some(character) if self.add(character, echo) => self.used += 1,
                _ => break,
            }
        }
    }

    fn rub_out(&mut self, echo: &mut Vec<u8>) {
        if let Some((_, width)) = self.line.pop() {
            echo.extend([BACKSPACE, b' ', BACKSPACE].repeat(width));
            self.used = self.used.saturating_sub((!self.is_inserting).into());
        }
    }

    /// Marks the line as abandoned, and begins again below it.
    fn start_over(&mut self, mark: u8, template: Vec<u8>, echo: &mut Vec<u8>) {
        echo.extend([mark, b'\r', b'\n']);
        echo.extend(b" ".repeat(self.first_column));
        *self = Self::new(self.longest, template, self.first_column);
    }
}
