//! The command interpreter. It is a process like any other, whose code happens to be the host's.
//!
//! Each entry does one piece of [`Work`], which may stack up more. So interrupts run, limits apply
//! and programs start between any two pieces, and the shell's whole state can be cloned.

mod batch;
mod commands;
mod control;
mod copy;
mod dir;
mod editor;
mod interpreter;
mod programs;
mod prompt;
mod redirect;
pub mod state;
mod tasks;
mod variables;
mod words;

use super::error::DosResult;
use super::flow::{Next, ready, resume};
use super::process;
use super::process::Termination;
use super::state::Dos;
use crate::bios::Call;
use interpreter::{Complaint, Done, Interpreter};
use state::Work;
use text::cp437::encode;

/// What a piece of work costs besides the files and the text that it moves, in the units of [`Call::add_work`].
const PIECE_WORK: usize = 1000;

/// Does the current shell's next piece of work.
pub fn go_on(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let Some(mut shell) = dos.shells.pop() else { return process::end_run(dos, call) };
    if shell.tasks.is_empty() && shell.work.is_empty() {
        let code = shell.exit_code();
        dos.shells.push(shell);
        return Ok(dos.end_program(call, Termination::Normal, code));
    }
    call.add_work(PIECE_WORK);
    // A child shell that this piece of work starts must end up on top.
    let place = dos.shells.len();
    let next = match (Interpreter { shell: &mut shell, dos, call }).advance() {
        Ok(Next::CtrlC) => {
            shell.interrupt();
            Next::Jump
        }
        Ok(next) => next,
        Err(Complaint(message)) => {
            shell.tasks.clear();
            dos.echo(call, &encode(&format!("{message}\r\n")));
            Next::Jump
        }
    };
    dos.shells.insert(place, shell);
    Ok(next)
}

/// A program that the shell ran has ended.
pub fn after_child(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    let [code, ending] = std::mem::take(&mut dos.return_code).to_le_bytes();
    if let Some(shell) = dos.shells.last_mut() {
        shell.errorlevel = code;
        if ending == Termination::CtrlC as u8 {
            shell.interrupt();
        }
    }
    call.regs.set_cs_ip(resume::SHELL.address());
    Ok(Next::Jump)
}

impl Interpreter<'_, '_> {
    /// [`Next::Jump`] goes on to the next piece.
    fn advance(&mut self) -> Done<Next> {
        if !self.shell.tasks.is_empty() {
            return self.advance_task();
        }
        if matches!(self.shell.work.last(), Some(Work::Batch(_) | Work::For(_))) {
            ready!(self.dos.check_ctrl_c(self.call));
        }
        match self.shell.work.pop() {
            Some(Work::Prompt) => {
                self.shell.work.push(Work::Prompt);
                return self.read_command();
            }
            Some(Work::Line(line)) => {
                let line = variables::expand(&line, &self.environment()?, None)?;
                self.run_line(&line)
            }
            Some(Work::Batch(batch)) => self.advance_batch(batch),
            Some(Work::Stage(stage)) => self.run_stage(stage),
            Some(Work::Command(command)) => self.run_command(&command),
            Some(Work::For(repeat)) => self.advance_loop(repeat),
            Some(Work::Restore(displaced)) => self.restore(displaced),
            Some(Work::Run(path, tail)) => return self.run_program(&path, tail),
            None => Ok(()),
        }?;
        Ok(Next::Jump)
    }
}
