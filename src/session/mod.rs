//! A program in a machine: what the front ends, scenario tests and the debugger all start from.
//!
//! [`locate`] finds what a name means, [`Program`] reads or builds it once, and a [`Session`] runs
//! it, serving the shell's built-in tools on the way. Nothing here prints, or reads the host's clock.

mod inspect;
mod locate;
mod program;
mod report;
mod setup;
mod tools;

use anyhow::{Context, Result};

pub use inspect::read_input;
pub use locate::{Located, Target, folder_of, locate, locate_modules};
pub use program::{Program, build, extension, output_path};
pub use report::{Ending, Report, exit_code};
pub use setup::Setup;

use crate::devices::speaker::Sound;
use crate::dos::MemoryDrive;
use crate::machine::keys::Script;
use crate::machine::{Config, Input, Machine, Stop, Watcher};
use crate::toolchain;

/// Why [`Session::run`] returned.
#[derive(Clone, Debug)]
pub enum Progress {
    /// Run again to go on.
    Running,
    /// Answer with [`Session::type_keys`] or [`Session::end_keys`].
    WantsKeys,
    /// By a watcher.
    Paused,
    Ended(Ending),
}

#[derive(Clone)]
pub struct Session {
    machine: Machine,
    /// For the shell's `nasm` and `freelink`.
    toolchain: toolchain::Options,
}

impl Session {
    /// Loads the program, ready to run its first instruction.
    pub fn new(program: &Program, setup: Setup) -> Result<Self> {
        let (config, toolchain) = (setup.config.clone(), setup.toolchain.clone());
        let machine = setup.boot(program).and_then(|boot| Machine::new(&config, boot));
        Ok(Self {
            machine: machine.with_context(|| program.path.display().to_string())?,
            toolchain,
        })
    }

    /// A machine with nothing loaded, for the results of a program that did not build.
    pub fn blank(config: &Config) -> Result<Self> {
        Self::new(
            &Program::shell(Vec::new()),
            Setup::new(config.clone(), Box::new(MemoryDrive::default())),
        )
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Runs until the step `until` at the latest.
    pub fn run(&mut self, until: u64) -> Progress {
        self.run_watched(until, None)
    }

    /// The one place where the machine runs, and so where watchers join it.
    pub fn run_watched(&mut self, until: u64, watcher: Option<&mut dyn Watcher>) -> Progress {
        match self.machine.run(until, watcher) {
            Stop::Budget => Progress::Running,
            Stop::Tool(request) => {
                if let Some(dos) = self.machine.dos_mut() {
                    tools::serve(dos, &request, &self.toolchain);
                }
                Progress::Running
            }
            Stop::WantsKeys => Progress::WantsKeys,
            Stop::Paused => Progress::Paused,
            Stop::Exit(code) => Progress::Ended(Ending::Exit(code)),
            Stop::Waiting => Progress::Ended(Ending::Waiting),
            Stop::Limit(limit) => Progress::Ended(Ending::Limit(limit)),
            Stop::Fault(fault) => Progress::Ended(Ending::Fault(fault)),
        }
    }

    /// Something that the user does now. This, [`Self::type_keys`] and [`Self::end_keys`] are the
    /// only ways in for input.
    pub fn input(&mut self, input: Input) {
        self.machine.input(input);
    }

    pub fn type_keys(&mut self, script: Script) {
        self.machine.type_keys(script);
    }

    pub fn end_keys(&mut self) {
        self.machine.end_keys();
    }

    /// What the program has written to standard output since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.machine.take_output()
    }

    pub fn take_sound(&mut self) -> Vec<(u64, Sound)> {
        self.machine.take_sound()
    }

    pub fn report(&self, ending: &Ending) -> Report {
        Report::new(&self.machine, ending)
    }
}
