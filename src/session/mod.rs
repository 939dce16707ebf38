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
pub use program::{Body, Program, build, extension, output_path};
pub use report::{Ending, Report, exit_code};
pub use setup::Setup;

use crate::check::{self, Checker, Finding, Symbols};
use machine::devices::speaker::Sound;
use machine::dos::MemoryDrive;
use machine::keys::Script;
use machine::{Both, Config, Input, Machine, Monitor, Stop};

/// Why [`Session::run`] returned.
#[derive(Clone, Debug)]
pub enum Progress {
    /// Run again to go on.
    Running,
    /// Answer with [`Session::type_keys`] or [`Session::end_keys`].
    WantsKeys,
    /// By a monitor.
    Paused,
    Ended(Ending),
}

pub struct Session {
    machine: Machine,
    symbols: Symbols,
    checker: Option<Checker>,
    /// For the shell's `nasm` and `freelink`.
    toolchain: assembler::Options,
}

/// A snapshot: the machine, and the checker's state with it.
impl Clone for Session {
    fn clone(&self) -> Self {
        let (mut machine, checker) = (self.machine.clone(), self.checker.clone());
        if let Some(checker) = &checker {
            checker.attach(&mut machine);
        }
        Self { machine, checker, symbols: self.symbols.clone(), toolchain: self.toolchain.clone() }
    }
}

impl Session {
    /// Loads the program, ready to run its first instruction.
    pub fn new(program: &Program, setup: Setup) -> Result<Self> {
        let (config, toolchain, check) =
            (setup.config.clone(), setup.toolchain.clone(), setup.check);
        let machine = setup.boot(program).and_then(|boot| Machine::new(&config, boot));
        let mut machine = machine.with_context(|| program.path.display().to_string())?;
        let symbols = Symbols::new(program.map.clone(), machine.image_base());
        let checker = check.then(|| Checker::new(symbols.clone(), &mut machine));
        Ok(Self { machine, symbols, checker, toolchain })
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

    /// For a debugger's edits, a monitor's marks and a recording's inputs.
    pub fn machine_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }

    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    pub fn checker(&self) -> Option<&Checker> {
        self.checker.as_ref()
    }

    /// From now on each new finding ends a run as [`Progress::Paused`].
    pub fn pause_at_findings(&mut self) {
        self.checker.iter_mut().for_each(Checker::pause_at_findings);
    }

    /// In the order found; none unless [`Setup::check`] was set.
    pub fn findings(&self) -> &[Finding] {
        self.checker.as_ref().map_or(&[], Checker::findings)
    }

    /// The ending's message, and for a fault or a limit the source lines where the program was.
    pub fn describe(&self, ending: &Ending) -> Option<String> {
        let stop = match ending {
            Ending::Fault(fault) => Stop::Fault(fault.clone()),
            Ending::Limit(limit) => Stop::Limit(*limit),
            _ => return ending.message(),
        };
        let lines = check::explain(&self.machine, &self.symbols, self.checker.as_ref(), &stop);
        Some(format!("{}\n{lines}", ending.message()?).trim_end().to_owned())
    }

    /// Runs until the step `until` at the latest.
    pub fn run(&mut self, until: u64) -> Progress {
        self.run_monitored(until, None)
    }

    /// The one place where the machine runs, and so where monitors join it.
    pub fn run_monitored(&mut self, until: u64, monitor: Option<&mut dyn Monitor>) -> Progress {
        let stop = match (&mut self.checker, monitor) {
            (Some(checker), Some(monitor)) => {
                self.machine.run(until, Some(&mut Both(checker, monitor)))
            }
            (Some(checker), None) => self.machine.run(until, Some(checker)),
            (None, monitor) => self.machine.run(until, monitor),
        };
        match stop {
            Stop::Budget => Progress::Running,
            Stop::Tool(request) => {
                tools::serve(&mut self.machine, &request, &self.toolchain);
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
        Report::new(self, ending)
    }
}
