//! The prompt, at which commands are typed.

use super::interpreter::{Done, Interpreter};
use super::state::Work;
use crate::dos::console::ansi::ConsoleScreen;
use crate::dos::console::keyboard::Key;
use crate::dos::flow::{Next, ready};
use crate::dos::handles::{FileTarget, Handle};

impl Interpreter<'_, '_> {
    /// Shows the prompt, or takes one key.
    pub(super) fn read_command(&mut self) -> Done<Next> {
        let screen = ConsoleScreen::read(&self.call.memory);
        if !self.shell.editor.has_prompted {
            self.shell.editor.has_prompted = true;
            if self.shell.echo {
                self.print(if (screen.row, screen.column) == (0, 0) { b"" } else { b"\r\n" });
                self.show_prompt();
            }
            return Ok(Next::Jump);
        }
        self.shell.editor.origin.get_or_insert(screen.column.into());
        let key = ready!(self.key());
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
                Ok(FileTarget::Console { collected: true }) => self.dos.collect(&line),
                Ok(FileTarget::Console { .. }) => {}
                _ => self.print_line(&line),
            }
            self.dos.echo(self.call, b"\r\n");
            self.shell.work.push(Work::Line(line));
        }
        Ok(Next::Jump)
    }
}
