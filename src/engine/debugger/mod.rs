//! The debugger: runs a program forwards and backwards, and answers a terminal, an editor or a page
//! in plain data.
//!
//! A place in the run is a step of the machine's clock, and [`history`] can return to any. A motion
//! is begun and then advanced a short stretch at a time, so that the user can always interrupt it.
//! [`forward`] and [`backward`] do the moving, and both read calls from the checker's call stack.

mod backward;
mod breakpoints;
mod commands;
mod ending;
mod expression;
mod findings;
mod forward;
mod history;
mod inspect;
mod motion;
mod narration;
mod parser;
mod place;
mod probes;
mod restart;
mod seek;
#[cfg(test)]
mod tests;
mod variables;
mod view;

pub use crate::number::parse as number;
pub use crate::register::{FLAGS, Register};
pub use crate::state::Block;
pub use breakpoints::{Breakpoint, Trigger, WatchedAccess};
pub use commands::{HELP, split_word};
pub use inspect::{Activation, Disassembled};
pub use motion::{Direction, Goal, Halt, Stride};
pub use place::Place;
pub use seek::Timeline;
pub use view::SourceLine;

use anyhow::{Result, ensure};
use assembler::Diagnostic;
use machine::cpu::Cpu;
use machine::devices::speaker::Sound;
use machine::dos::{Drive, JournalDrive};
use machine::keys::Script;
use machine::memory::ROM_AREA;
use machine::{Input, Machine};

use crate::check::{Finding, Symbols};
use crate::session::Launch;
use crate::state::{Radix, Variable};
use crate::storage::Storage;
use breakpoints::Breakpoints;
use ending::Conclusion;
use expression::{Expression, Scope};
use findings::OnFinding;
use history::{Change, History};
use parser::Meanings;

pub struct Debugger {
    name: String,
    launch: Launch,
    globals: Vec<Variable>,
    radix: Radix,
    /// What [`Self::last_deed`] last said, and of which step.
    narrated: Option<(u64, Option<String>)>,
    /// What the build and the checker had to say before the first instruction.
    notes: Vec<String>,
    warnings: Vec<Diagnostic>,
    history: History,
    /// As it was when the last motion began.
    before: Cpu,
    symbols: Symbols,
    breakpoints: Breakpoints,
    motion: Option<Motion>,
    on_finding: OnFinding,
    /// How many findings the checker had before the first instruction.
    early_findings: usize,
    /// Each with the step of the instruction that it names.
    findings: Vec<(u64, Finding)>,
    /// The last step at which keys were seen on their way to the program.
    typed_at: u64,
    conclusion: Option<Box<Conclusion>>,
}

enum Motion {
    Forward(forward::Travel),
    Backward(backward::Search),
    Seek(seek::Seek),
}

impl Debugger {
    /// Builds and loads the program, and stands at its first instruction.
    pub fn launch(storage: &dyn Storage, launch: &Launch) -> Result<Self> {
        // The checker keeps the call stack, so it runs even when its findings are not wanted.
        Self::launch_checking(storage, launch, Some(true))
    }

    /// As [`Self::launch`], but a program whose findings are not wanted gives up its call stack for speed.
    pub fn launch_for_speed(storage: &dyn Storage, launch: &Launch) -> Result<Self> {
        Self::launch_checking(storage, launch, launch.check)
    }

    fn launch_checking(
        storage: &dyn Storage,
        launch: &Launch,
        check: Option<bool>,
    ) -> Result<Self> {
        let program = launch.load(storage)?;
        let journal = JournalDrive::new(launch.drive(storage, &program)?);
        let checked = Launch { check, ..launch.clone() };
        let mut session = checked.start_on(Box::new(journal.clone()), storage, &program)?;

        let symbols = session.symbols().clone();
        let stops_at_findings = launch.check.unwrap_or(symbols.has_source());
        let mut notes: Vec<_> = program.warnings.iter().map(ToString::to_string).collect();
        if stops_at_findings {
            session.pause_at_findings();
            notes.extend(session.findings().iter().map(ToString::to_string));
        }
        Ok(Self {
            name: program.path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            launch: launch.clone(),
            globals: Variable::all(&symbols, &|address| session.start().byte(address)),
            radix: Radix::default(),
            narrated: None,
            notes,
            warnings: program.warnings.clone(),
            early_findings: session.findings().len(),
            before: session.machine().cpu().clone(),
            history: History::new(session, journal),
            symbols,
            breakpoints: Breakpoints::default(),
            motion: None,
            on_finding: if stops_at_findings { OnFinding::Stop } else { OnFinding::Ignore },
            findings: Vec::new(),
            typed_at: 0,
            conclusion: None,
        })
    }

    pub fn machine(&self) -> &Machine {
        self.history.session().machine()
    }

    /// Stepping over and out need this.
    pub fn knows_calls(&self) -> bool {
        self.history.session().checker().is_some()
    }

    fn cpu(&self) -> &Cpu {
        self.machine().cpu()
    }

    pub fn now(&self) -> u64 {
        self.history.now()
    }

    fn scope(&self) -> Scope<'_> {
        Scope::new(self.cpu(), Some(self.machine().vga()))
    }

    fn names(&self) -> Meanings<'_> {
        Meanings {
            symbols: &self.symbols,
            variables: self.variables(),
            here: self.position().linear(),
        }
    }

    fn parse(&self, text: &str) -> Result<Expression> {
        parser::parse(text, &self.names())
    }

    pub fn place(&self, text: &str) -> Result<Place> {
        self.parse(text)?.place(&self.scope())
    }

    /// Starts a motion, for [`Self::advance`] to carry out.
    pub fn begin(&mut self, direction: Direction, goal: Goal) {
        self.set_out();
        self.typed_at = self.now();
        self.motion = Some(match direction {
            Direction::Forward => Motion::Forward(forward::Travel::new(self, goal)),
            Direction::Backward => Motion::Backward(backward::Search::new(self, goal)),
        });
    }

    /// Lets the run that has just begun stop at a breakpoint on its very first instruction.
    pub fn count_breakpoints_here(&mut self) {
        if let Some(Motion::Forward(run)) = &mut self.motion {
            run.count_breakpoints_at_origin();
        }
    }

    /// Starts a search for the instruction that last wrote to `place`.
    pub fn begin_finding_writer(&mut self, place: Place) {
        self.set_out();
        self.motion = Some(Motion::Backward(backward::Search::for_writer(self, place)));
    }

    fn set_out(&mut self) {
        self.pause();
        self.before = self.cpu().clone();
    }

    /// Moves for a short while, and forwards no further than the step `limit`. Says why, if the
    /// motion is over.
    pub fn advance(&mut self, limit: u64) -> Option<Halt> {
        let mut motion = self.motion.take()?;
        let halt = match &mut motion {
            Motion::Forward(run) => run.advance(self, limit),
            Motion::Backward(search) => search.advance(self),
            Motion::Seek(seek) => seek.advance(self),
        };
        self.motion = halt.is_none().then_some(motion);
        halt
    }

    /// Carries the motion out, for a caller that need not interrupt it. Gives it up if the program
    /// waits for a key.
    pub fn finish_motion(&mut self) -> Option<Halt> {
        while self.is_moving() {
            match self.advance(u64::MAX) {
                None if self.is_moving_forward() && self.is_waiting_for_key() => self.pause(),
                None => {}
                halt => return halt,
            }
        }
        None
    }

    /// Gives up the motion, if there is one.
    pub fn pause(&mut self) {
        match self.motion.take() {
            Some(Motion::Forward(_) | Motion::Seek(_)) => self.settle_outside_services(),
            Some(Motion::Backward(search)) => self.history.go_to(search.reached()),
            None => {}
        }
    }

    pub fn is_moving(&self) -> bool {
        self.motion.is_some()
    }

    pub fn is_moving_forward(&self) -> bool {
        matches!(self.motion, Some(Motion::Forward(_)))
    }

    /// Whether the program is blocked on the keyboard, and no key is on its way.
    pub fn is_waiting_for_key(&self) -> bool {
        const ARRIVAL_MS: u64 = 50;
        let machine = self.machine();
        machine.is_blocked_on_key()
            && !self.history.has_keys_to_come()
            && self.now() >= self.typed_at + machine.timebase().ms(ARRIVAL_MS)
    }

    /// Gives its id.
    pub fn add_breakpoint(&mut self, breakpoint: Breakpoint) -> Result<u32> {
        self.breakpoints.add(breakpoint)
    }

    /// Says whether there was any to remove.
    pub fn remove_breakpoints(&mut self, is_removed: impl Fn(&Breakpoint) -> bool) -> bool {
        self.breakpoints.remove(is_removed)
    }

    /// Standard output since the last call, less what a replay wrote again.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.history.take_output()
    }

    /// What the speaker has been told since the last call, with the steps. A replay tells it again.
    pub fn take_sound(&mut self) -> Vec<(u64, Sound)> {
        self.history.machine_mut().take_sound()
    }

    /// A copy of drive C: as the furthest point of the run has left it.
    pub fn drive(&self) -> Box<dyn Drive> {
        self.history.journal().real_drive()
    }

    /// They are typed as the program runs on.
    pub fn type_keys(&mut self, script: Script) {
        self.change(Change::Keys(script));
    }

    /// A key or the mouse, here. It forgets the future, as any change does.
    pub fn input(&mut self, input: Input) {
        self.change(Change::Input(input));
    }

    /// Changes the run here. Whatever had happened after this step is forgotten.
    fn change(&mut self, change: Change) {
        if !self.is_moving_forward() {
            self.pause();
        }
        let now = self.now();
        self.findings.retain(|&(step, _)| step < now);
        (self.typed_at, self.conclusion) = (now, None);
        self.narrated.take_if(|(step, _)| *step != now);
        self.history.change(change);
    }

    pub fn write_memory(&mut self, address: u32, bytes: Vec<u8>) -> Result<()> {
        ensure!(
            address as usize + bytes.len() <= ROM_AREA.start as usize,
            "that is ROM, which cannot be written"
        );
        self.change(Change::Memory(address, bytes));
        Ok(())
    }

    /// `values` is an expression, or for memory a list of expressions and strings as `db` takes.
    pub fn assign(&mut self, place: Place, values: &str) -> Result<()> {
        match place {
            Place::Register(register) => {
                let value = self.parse(values)?.value(&self.scope())?;
                let value = place::fit(value, register.bits())?;
                self.change(Change::Register(register, value));
                Ok(())
            }
            Place::Memory(block) => {
                let bytes = parser::encode(values, block.element, &self.names(), &self.scope())?;
                self.write_memory(block.at.linear(), bytes)
            }
        }
    }
}
