//! The parts of a built-in command that wait, or that could take long.

use super::interpreter::{Done, Interpreter};
use super::state::Task;
use super::words::{CommandTail, to_upper};
use crate::dos::characters::upper;
use crate::dos::console::keyboard::Key;
use crate::dos::drive::Drive;
use crate::dos::flow::{Flow, Next, ready};
use std::ops::ControlFlow::{Break, Continue};

impl Interpreter<'_, '_> {
    /// A task that must wait, or has more to do, stays at the front.
    pub(super) fn advance_task(&mut self) -> Done<Next> {
        let Some(task) = self.shell.tasks.front().cloned() else { return Ok(Next::Jump) };
        match task {
            Task::Print(bytes) => self.print(&bytes),
            Task::Create(path) => self.dos.make_empty(self.call, &path, 0)?,
            Task::Transfer(transfer) => {
                if let Some(rest) = ready!(self.transfer(transfer)?) {
                    self.shell.tasks[0] = Task::Transfer(rest);
                    return Ok(Next::Jump);
                }
            }
            Task::CopyStamp(from, to) => {
                let stamp = self.dos.drive.entry(&from)?.stamp;
                self.dos.drive.set_stamp(&to, stamp)?;
            }
            Task::AnyKey => _ = ready!(self.key()),
            Task::Choose(keys) => self.shell.errorlevel = ready!(self.choose(&keys)) as u8 + 1,
            Task::AskToEndBatch if ready!(self.choose(b"YN")) == 0 => self.end_batches(),
            Task::AskToDelete(pattern) if ready!(self.choose(b"YN")) == 0 => {
                self.delete_matches(&pattern)?
            }
            Task::AskToEndBatch | Task::AskToDelete(_) => {}
            Task::Tool(request) => return Ok(Next::Tool(request)),
        }
        self.shell.tasks.pop_front();
        Ok(Next::Jump)
    }

    pub(super) fn key(&mut self) -> Flow<Key> {
        let source = self.dos.standard_input(self.call);
        self.dos.read_key(self.call, source)
    }

    /// Which of `keys` was pressed. Any other is passed over.
    fn choose(&mut self, keys: &[u8]) -> Flow<usize> {
        let Key::Character(typed) = self.key()? else { return Break(Next::Jump) };
        let place =
            keys.iter().position(|&key| key == upper(typed)).map_or(Break(Next::Jump), Continue)?;
        self.print_line(&[keys[place]]);
        Continue(place)
    }

    pub(super) fn pause(&mut self, _: &[u8]) -> Done {
        self.shell.tasks.extend([
            Task::say("Press any key to continue . . ."),
            Task::AnyKey,
            Task::say("\r\n"),
        ]);
        Ok(())
    }

    /// `choice [/C:keys] [/N] [text]`
    pub(super) fn choice(&mut self, text: &[u8]) -> Done {
        const MAX_KEYS: usize = 254;
        let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let (switches, words): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with(b"/"));
        let arguments = CommandTail::parse(&switches.join(&b' '), 0, b"CN")?;
        let mut keys =
            to_upper(arguments.switch(b'C').filter(|keys| !keys.is_empty()).unwrap_or(b"YN"));
        keys.truncate(MAX_KEYS);
        let mut prompt = words.join(&b' ');
        if arguments.switch(b'N').is_none() {
            prompt.extend(
                [&b"["[..], &keys.chunks(1).collect::<Vec<_>>().join(&b','), b"]?"].concat(),
            );
        }
        self.shell.tasks.extend([Task::Print(prompt), Task::Choose(keys)]);
        Ok(())
    }
}
