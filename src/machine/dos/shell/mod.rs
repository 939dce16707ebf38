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
mod job;
mod programs;
mod redirect;
mod variables;
mod words;

pub use programs::{Tool, ToolRequest};

use super::Dos;
use super::drive::REQUEST_WORK;
use super::error::DosError;
use super::flow::{Flow, Next, resume};
use super::handles::Handle;
use super::paths::DosPath;
use super::process::{self, Ending};
use super::psp::Psp;
use crate::bios::Call;
use std::collections::VecDeque;
use text::cp437::encode;

/// How many shells may run inside one another.
pub const MAX_SHELLS: usize = 32;
/// The longest command, with its variables filled in.
const MAX_LINE: usize = 1024;

#[derive(Clone)]
pub struct Shell {
    pub psp: Psp,
    is_first: bool,
    /// What is left to do; the top comes first.
    work: Vec<Work>,
    /// What is left of the built-in command in hand. It comes before `work`.
    job: VecDeque<job::Step>,
    echo: bool,
    errorlevel: u8,
    /// Whether the last command could not be run, which DOS keeps out of the errorlevel.
    could_not_run: bool,
    /// What the last stage of a pipeline wrote.
    piped: Vec<u8>,
    editor: editor::Editor,
}

#[derive(Clone)]
enum Work {
    /// Ask for lines until `exit`.
    Prompt,
    /// A line that was typed or passed in.
    Line(Vec<u8>),
    Batch(batch::Batch),
    /// One command of a pipeline, with its redirections.
    Stage(redirect::Stage),
    /// A command whose variables and redirections have been seen to.
    Command(Vec<u8>),
    For(control::Loop),
    Restore(redirect::Displaced),
    /// Load and enter this program, with this tail.
    Run(DosPath, Vec<u8>),
}

/// Why a piece of work stopped short.
enum Stop {
    /// The command has failed, and this says why.
    Message(String),
    Leave(Next),
}

type Done<T = ()> = Result<T, Stop>;

fn fail<T>(message: impl Into<String>) -> Done<T> {
    Err(Stop::Message(message.into()))
}

impl From<DosError> for Stop {
    fn from(error: DosError) -> Self {
        Self::Message(error.to_string())
    }
}

impl From<Next> for Stop {
    fn from(next: Next) -> Self {
        Self::Leave(next)
    }
}

/// A shell at work, with what it works on.
struct Session<'a, 'c> {
    shell: &'a mut Shell,
    dos: &'a mut Dos,
    call: &'a mut Call<'c>,
}

impl Shell {
    fn new(psp: Psp, is_first: bool, work: Vec<Work>) -> Self {
        let (job, piped, editor) = Default::default();
        Self {
            psp,
            is_first,
            work,
            job,
            echo: true,
            errorlevel: 0,
            could_not_run: false,
            piped,
            editor,
        }
    }

    pub fn first(psp: Psp, commands: Option<Vec<String>>) -> Self {
        let lines = |commands: Vec<String>| {
            commands.iter().rev().map(|line| Work::Line(encode(line))).collect()
        };
        Self::new(psp, true, commands.map_or(vec![Work::Prompt], lines))
    }

    /// `/C COMMAND` runs one command, and `/K COMMAND` runs one and then prompts.
    pub fn child(psp: Psp, tail: &[u8]) -> Self {
        let upper = tail.to_ascii_uppercase();
        let work = match upper.windows(2).position(|switch| matches!(switch, b"/C" | b"/K")) {
            Some(at) if upper[at + 1] == b'C' => vec![Work::Line(tail[at + 2..].to_vec())],
            Some(at) => vec![Work::Prompt, Work::Line(tail[at + 2..].to_vec())],
            None => vec![Work::Prompt],
        };
        Self::new(psp, false, work)
    }

    /// Only the first shell passes its errorlevel on: COMMAND.COM always ends with 0.
    fn exit_code(&self) -> u8 {
        if self.is_first { self.errorlevel.max(self.could_not_run.into()) } else { 0 }
    }

    fn has_batch(&self) -> bool {
        self.work.iter().any(|work| matches!(work, Work::Batch(_)))
    }

    /// Ctrl+C was pressed.
    fn interrupt(&mut self) {
        self.job.clear();
        self.editor.abandon();
        self.work.retain(|work| !matches!(work, Work::For(_) | Work::Stage(_)));
        if self.has_batch() {
            self.job
                .extend([job::Step::say("Terminate batch job (Y/N)? "), job::Step::AskToEndBatch]);
        }
    }
}

/// Does the current shell's next piece of work.
pub fn step(dos: &mut Dos, call: &mut Call) -> Flow {
    let Some(mut shell) = dos.shells.pop() else { return process::end_run(dos, call) };
    if shell.job.is_empty() && shell.work.is_empty() {
        let code = shell.exit_code();
        dos.shells.push(shell);
        return Ok(dos.end_program(call, Ending::Normal, code));
    }
    call.add_work(REQUEST_WORK);
    // A child shell that this piece of work starts must end up on top.
    let place = dos.shells.len();
    let next = match (Session { shell: &mut shell, dos, call }).advance() {
        Ok(()) => Next::Jump,
        Err(Stop::Message(message)) => {
            shell.job.clear();
            dos.echo(call, &encode(&format!("{message}\r\n")));
            Next::Jump
        }
        Err(Stop::Leave(Next::CtrlC)) => {
            shell.interrupt();
            Next::Jump
        }
        Err(Stop::Leave(next)) => next,
    };
    dos.shells.insert(place, shell);
    Ok(next)
}

/// A program that the shell ran has ended.
pub fn after_child(dos: &mut Dos, call: &mut Call) -> Flow {
    let [code, ending] = std::mem::take(&mut dos.return_code).to_le_bytes();
    if let Some(shell) = dos.shells.last_mut() {
        shell.errorlevel = code;
        if ending == Ending::CtrlC as u8 {
            shell.interrupt();
        }
    }
    call.regs.set_cs_ip(resume::SHELL.address());
    Ok(Next::Jump)
}

impl Session<'_, '_> {
    fn advance(&mut self) -> Done {
        if !self.shell.job.is_empty() {
            return self.advance_job();
        }
        if matches!(self.shell.work.last(), Some(Work::Batch(_) | Work::For(_))) {
            self.dos.check_ctrl_c(self.call)?;
        }
        match self.shell.work.pop() {
            Some(Work::Prompt) => {
                self.shell.work.push(Work::Prompt);
                self.read_command()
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
            Some(Work::Run(path, tail)) => self.run_program(&path, tail),
            None => Ok(()),
        }
    }

    fn print(&mut self, bytes: &[u8]) {
        self.dos.print(self.call, Handle::OUTPUT, bytes);
    }

    fn print_line(&mut self, bytes: &[u8]) {
        self.print(&[bytes, b"\r\n"].concat());
    }

    fn say(&mut self, line: &str) -> Done {
        self.print_line(&encode(line));
        Ok(())
    }
}
