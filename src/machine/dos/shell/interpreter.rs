//! What every built-in command works with, and how it fails.

use super::state::Shell;
use crate::bios::Call;
use crate::dos::error::DosError;
use crate::dos::handles::Handle;
use crate::dos::state::Dos;
use text::cp437::encode;

/// The longest command, with its variables filled in.
pub(super) const MAX_LINE: usize = 1024;

/// A shell at work, with what it works on.
pub(super) struct Interpreter<'a, 'c> {
    pub(super) shell: &'a mut Shell,
    pub(super) dos: &'a mut Dos,
    pub(super) call: &'a mut Call<'c>,
}

/// What to tell the user about a command that has failed.
pub(super) struct Complaint(pub String);

pub(super) type Done<T = ()> = Result<T, Complaint>;

pub(super) fn fail<T>(message: impl Into<String>) -> Done<T> {
    Err(Complaint(message.into()))
}

impl From<DosError> for Complaint {
    fn from(error: DosError) -> Self {
        Self(error.to_string())
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn print(&mut self, bytes: &[u8]) {
        self.dos.print(self.call, Handle::OUTPUT, bytes);
    }

    pub(super) fn print_line(&mut self, bytes: &[u8]) {
        self.print(&[bytes, b"\r\n"].concat());
    }

    pub(super) fn say(&mut self, line: &str) -> Done {
        self.print_line(&encode(line));
        Ok(())
    }
}
