//! The prompt's line editor, with a cursor and a history as DOSKEY has them.
//!
//! Editing shows on the screen alone. Standard output gets the line once, as it was entered.

use super::{Done, Session, Work};
use crate::dos::characters::{BACKSPACE, ESCAPE};
use crate::dos::console::Screen;
use crate::dos::console::keyboard::Key;
use crate::dos::handles::{Handle, Target};
use std::cmp::Ordering;
use std::collections::VecDeque;

const MAX_TYPED: usize = 255;
const MAX_HISTORY: usize = 100;

#[derive(Clone, Default)]
pub struct Editor {
    has_prompted: bool,
    /// The column at which the line starts, once the prompt has been shown.
    origin: Option<usize>,
    line: Vec<u8>,
    cursor: usize,
    /// The newest is first.
    history: VecDeque<Vec<u8>>,
    /// How far back in the history the line came from; 0 for a new one.
    recalled: usize,
}

impl Editor {
    pub fn abandon(&mut self) {
        *self = Self { history: std::mem::take(&mut self.history), ..Self::default() };
    }

    fn press(&mut self, key: Key) {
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

    fn enter(&mut self) -> Vec<u8> {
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
    fn redraw(&self, old: &[u8], old_cursor: usize, columns: usize) -> Vec<u8> {
        let same = old.iter().zip(&self.line).take_while(|(old, new)| old == new).count();
        let end = old.len().max(self.line.len());
        let mut changed = self.line[same..].to_vec();
        changed.resize(end - same, b' ');
        [self.travel(old_cursor, same, columns), changed, self.travel(end, self.cursor, columns)]
            .concat()
    }
}

impl Session<'_, '_> {
    /// Shows the prompt, or takes one key.
    pub(super) fn read_command(&mut self) -> Done {
        let screen = Screen::read(&self.call.memory);
        if !self.shell.editor.has_prompted {
            self.shell.editor.has_prompted = true;
            if self.shell.echo {
                self.print(if (screen.row, screen.column) == (0, 0) { b"" } else { b"\r\n" });
                self.show_prompt();
            }
            return Ok(());
        }
        self.shell.editor.origin.get_or_insert(screen.column.into());
        let key = self.key()?;
        let is_enter = key == Key::Character(b'\r');
        let editor = &mut self.shell.editor;
        let (old, old_cursor) = (editor.line.clone(), editor.cursor);
        editor.press(if is_enter { Key::END } else { key });
        self.dos.console.unshown.extend(editor.redraw(
            &old,
            old_cursor,
            usize::from(screen.last_column) + 1,
        ));
        if is_enter {
            let line = editor.enter();
            match self.dos.file(self.call, Handle::OUTPUT).map(|file| &file.target) {
                Ok(Target::Console { collected: true }) => self.dos.collect(&line),
                Ok(Target::Console { .. }) => {}
                _ => self.print_line(&line),
            }
            self.dos.echo(self.call, b"\r\n");
            self.shell.work.push(Work::Line(line));
        }
        Ok(())
    }
}
