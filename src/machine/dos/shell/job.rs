//! The parts of a built-in command that wait, or that could take long.

use super::copy::Transfer;
use super::words::{Arguments, to_upper};
use super::{Done, Session, ToolRequest};
use crate::dos::characters::upper;
use crate::dos::console::keyboard::Key;
use crate::dos::flow::Next;
use crate::dos::paths::DosPath;
use text::cp437::encode;

#[derive(Clone)]
pub enum Step {
    Print(Vec<u8>),
    /// Make or empty this file.
    Create(DosPath),
    Transfer(Transfer),
    /// Give the second file the date of the first.
    CopyStamp(DosPath, DosPath),
    AnyKey,
    /// Wait for one of these keys, whose place becomes the errorlevel.
    Choose(Vec<u8>),
    AskToEndBatch,
    /// Delete what matches this, if the answer is yes.
    AskToDelete(DosPath),
    /// It stays until [`crate::dos::Dos::finish_tool`] replaces it.
    Tool(Box<ToolRequest>),
}

impl Step {
    pub fn say(text: &str) -> Self {
        Self::Print(encode(text))
    }
}

impl Session<'_, '_> {
    /// A step that must wait, or has more to do, stays at the front.
    pub(super) fn advance_job(&mut self) -> Done {
        let Some(step) = self.shell.job.front().cloned() else { return Ok(()) };
        match step {
            Step::Print(bytes) => self.print(&bytes),
            Step::Create(path) => self.dos.make_empty(self.call, &path, 0)?,
            Step::Transfer(transfer) => {
                if let Some(rest) = self.transfer(transfer)? {
                    self.shell.job[0] = Step::Transfer(rest);
                    return Ok(());
                }
            }
            Step::CopyStamp(from, to) => {
                let stamp = self.dos.drive.entry(&from)?.stamp;
                self.dos.drive.set_stamp(&to, stamp)?;
            }
            Step::AnyKey => drop(self.key()?),
            Step::Choose(keys) => self.shell.errorlevel = self.choose(&keys)? as u8 + 1,
            Step::AskToEndBatch if self.choose(b"YN")? == 0 => self.end_batches(),
            Step::AskToDelete(pattern) if self.choose(b"YN")? == 0 => {
                self.delete_matches(&pattern)?
            }
            Step::AskToEndBatch | Step::AskToDelete(_) => {}
            Step::Tool(request) => return Err(Next::Tool(request).into()),
        }
        self.shell.job.pop_front();
        Ok(())
    }

    pub(super) fn key(&mut self) -> Done<Key> {
        let source = self.dos.standard_input(self.call);
        Ok(self.dos.read_key(self.call, source)?)
    }

    /// Which of `keys` was pressed. Any other is passed over.
    fn choose(&mut self, keys: &[u8]) -> Done<usize> {
        let Key::Character(typed) = self.key()? else { return Err(Next::Jump.into()) };
        let place = keys.iter().position(|&key| key == upper(typed)).ok_or(Next::Jump)?;
        self.print_line(&[keys[place]]);
        Ok(place)
    }

    pub(super) fn pause(&mut self, _: &[u8]) -> Done {
        self.shell.job.extend([
            Step::say("Press any key to continue . . ."),
            Step::AnyKey,
            Step::say("\r\n"),
        ]);
        Ok(())
    }

    /// `choice [/C:keys] [/N] [text]`
    pub(super) fn choice(&mut self, text: &[u8]) -> Done {
        const MAX_KEYS: usize = 254;
        let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let (switches, words): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with(b"/"));
        let arguments = Arguments::parse(&switches.join(&b' '), 0, b"CN")?;
        let mut keys =
            to_upper(arguments.switch(b'C').filter(|keys| !keys.is_empty()).unwrap_or(b"YN"));
        keys.truncate(MAX_KEYS);
        let mut prompt = words.join(&b' ');
        if arguments.switch(b'N').is_none() {
            prompt.extend(
                [&b"["[..], &keys.chunks(1).collect::<Vec<_>>().join(&b','), b"]?"].concat(),
            );
        }
        self.shell.job.extend([Step::Print(prompt), Step::Choose(keys)]);
        Ok(())
    }
}
