//! Ctrl+C and Ctrl+Break: DOS shows `^C`, calls INT 23h, and then repeats the call or ends the
//! program.

use super::keyboard::{Key, KeyReader, first_typed};
use crate::bios::Call;
use crate::bios::rom::Entry;
use crate::dos::characters::CTRL_C;
use crate::dos::error::DosResult;
use crate::dos::flow::{Flow, Next, Reply, resume};
use crate::dos::process;
use crate::dos::state::Dos;
use std::ops::ControlFlow::{Break, Continue};

/// INT 1Bh, which the BIOS calls for Ctrl+Break.
pub fn note_ctrl_break(dos: &mut Dos, _: &mut Call) {
    dos.console.ctrl_c.is_pending = true;
}

/// A handler that returns by `retf` with carry set ends the program. Otherwise the call starts over.
pub fn after_handler(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    if call.regs.sp() != dos.console.ctrl_c.stack_pointer {
        call.pop();
        if call.regs.flags.carry() {
            return process::abort(dos, call);
        }
    }
    call.regs.set_cs_ip(Entry::Vector(0x21).address());
    Ok(Next::Jump)
}

impl Dos {
    /// Leaves the service if Ctrl+Break was pressed, or Ctrl+C is the next key.
    pub(in crate::dos) fn check_ctrl_c(&mut self, call: &mut Call) -> Flow<()> {
        if std::mem::take(&mut self.console.ctrl_c.is_pending) {
            self.console.keyboard.flush(call);
        } else if first_typed(call) == Some(Key::Character(CTRL_C)) {
            KeyReader::drop_first(call);
        } else {
            return Continue(());
        }
        Break(self.ctrl_c(call))
    }

    pub(super) fn ctrl_c(&mut self, call: &mut Call) -> Next {
        self.console.abandon_read();
        self.echo(call, b"^C\r\n");
        Next::CtrlC
    }

    pub(in crate::dos) fn raise_ctrl_c(&mut self, call: &mut Call) -> Reply {
        self.console.ctrl_c.stack_pointer = call.regs.sp();
        call.regs.flags.set_carry(false);
        Reply::Service(call.interrupt(0x23, resume::AFTER_CTRL_C))
    }
}
