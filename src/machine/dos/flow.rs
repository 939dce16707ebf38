//! How a service ends, and the one place that turns that into flags, registers and a [`Reply`].

use super::error::DosError;
use super::shell::ToolRequest;
use super::{Dos, Reply, tables};
use crate::bios::{Call, Outcome, Wait};

/// DOS's own entries, besides its vectors.
pub mod resume {
    use crate::bios::rom::Entry;

    const fn entry(number: u8) -> Entry {
        Entry::Resume(Entry::FIRST_FOR_DOS + number)
    }

    pub const AFTER_HOOK: Entry = entry(0);
    pub const AFTER_CTRL_C: Entry = entry(1);
    /// DOS's handler of INT 1Bh.
    pub const CTRL_BREAK: Entry = entry(2);
    /// Where `call 5` leads.
    pub const CPM_CALL: Entry = entry(3);
    pub const CASE_MAP: Entry = entry(4);
    /// The terminate address of the first program.
    pub const END_OF_RUN: Entry = entry(5);
    pub const SHELL: Entry = entry(6);
    /// The terminate address of a shell's child.
    pub const SHELL_AFTER_CHILD: Entry = entry(7);
}

/// What follows a service, once what it printed is on the screen.
#[derive(Clone, Debug)]
pub enum Next {
    Return,
    /// Return with carry clear.
    Succeed,
    /// Return with carry set and the code in AX.
    Fail(DosError),
    ReturnZero(bool),
    /// Go on at CS:IP, which enters the service again unless it has moved them.
    Jump,
    /// Let INT 28h run, and then [`Next::Sleep`].
    WaitForKey,
    Sleep,
    /// Put this function to the guest's INT 16h handler, and enter the service again.
    AskKeyboard(u8),
    CtrlC,
    InputEnded,
    Tool(Box<ToolRequest>),
    Exit(u8),
}

/// A value, or why the service must leave without it. `?` passes that on.
pub type Flow<T = Next> = Result<T, Next>;

impl From<DosError> for Next {
    fn from(error: DosError) -> Self {
        Self::Fail(error)
    }
}

impl Dos {
    pub(super) fn conclude(&mut self, call: &mut Call, next: Next) -> Reply {
        tables::set_in_dos(call, false);
        let outcome = match next {
            Next::Return => Outcome::Done,
            Next::Succeed => {
                call.set_carry(false);
                Outcome::Done
            }
            Next::Fail(error) => {
                self.last_error = Some(error);
                call.regs.set_ax(error as u16);
                call.set_carry(true);
                Outcome::Done
            }
            Next::ReturnZero(zero) => {
                call.set_zero(zero);
                Outcome::Done
            }
            Next::Jump => Outcome::Jumped,
            Next::WaitForKey => return self.idle(call),
            Next::Sleep => {
                tables::set_in_dos(call, true);
                Outcome::Wait(Wait::Key)
            }
            Next::AskKeyboard(function) => return self.ask_keyboard(call, function),
            Next::CtrlC => return self.raise_ctrl_c(call),
            Next::InputEnded => return Reply::InputEnded,
            Next::Tool(request) => return Reply::Tool(*request),
            Next::Exit(code) => return Reply::Exit(code),
        };
        Reply::Service(outcome)
    }
}
