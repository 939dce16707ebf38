//! Findings: monitors a run, and names each bug with its source line. It never changes the run.
//!
//! A false alarm costs more than a miss, so each kind's file says which honest tricks it lets pass.
//! [`hooks`] hands the machine's events to those files.

mod addressing;
mod calls;
mod divide;
mod explain;
mod finding;
mod handlers;
mod hooks;
mod later_chips;
mod origins;
mod returns;
mod saves;
mod services;
mod stack_room;
mod strings;
mod symbols;
#[cfg(test)]
mod tests;
mod undefined;
mod wandering;

pub use calls::{CallFrame, CallStack, Entrance};
pub use explain::explain;
pub use finding::Finding;
pub use symbols::{Location, Symbols};

use finding::{Bug, Findings};
use machine::Machine;
use machine::cpu::{Model, Verdict};
use machine::memory::{Far, Linear, mark};

/// Clone it together with its machine, and [`Checker::attach`] the copies to each other.
#[derive(Clone)]
pub struct Checker {
    symbols: Symbols,
    findings: Findings,
    calls: CallStack,
    saves: saves::Saves,
    room: stack_room::StackRoom,
    wandering: wandering::Wandering,
    unset_ds: Option<addressing::UnsetDs>,
    undefined: undefined::Undefined,
    vectors: handlers::Vectors,
    /// The PSP of a .com program, in which addresses depend on `org`.
    com_psp: Option<u16>,
    has_dos: bool,
    strings: strings::Strings,
    processes: Vec<hooks::Process>,
    service: hooks::ServiceInHand,
    /// The last call, return or monitored jump, and the step after it.
    transfer: (Linear, u64),
    /// The first instruction of the guest's code in the last hardware interrupt.
    handler_entry: Linear,
    /// The jump that had just been made when the last interrupt came.
    interrupted_transfer: Option<Linear>,
    last_return: Linear,
    /// What a new finding makes of the run, and what the present event will.
    on_finding: Verdict,
    verdict: Verdict,
}

impl Checker {
    /// For a machine that has not run yet.
    pub fn new(symbols: Symbols, machine: &mut Machine) -> Self {
        let cpu = machine.cpu();
        let room = stack_room::StackRoom::under(&symbols, cpu.regs.ss_sp());
        let stack = room.floor().max(symbols.base)..cpu.regs.ss_sp().plus(0xFFFF).linear() + 1;
        let is_com = machine.dos().is_some() && cpu.regs.cs_ip() == Far::new(cpu.regs.ds(), 0x100);
        let mut findings = Findings::default();
        if cpu.model == Model::I8086 {
            later_chips::check(&symbols, cpu).for_each(|bug| findings.add(&symbols, bug));
        }
        let checker = Self {
            findings,
            calls: CallStack::default(),
            saves: saves::Saves::default(),
            room,
            wandering: wandering::Wandering::new(&symbols, cpu),
            unset_ds: addressing::UnsetDs::at_start(&symbols, cpu),
            undefined: undefined::Undefined::new(
                &symbols,
                if room.floor() == 0 { 0..0 } else { stack },
            ),
            vectors: handlers::Vectors::default(),
            com_psp: is_com.then(|| cpu.regs.cs()),
            processes: Vec::new(),
            has_dos: machine.dos().is_some(),
            strings: strings::Strings::default(),
            service: hooks::ServiceInHand::default(),
            transfer: (0, u64::MAX),
            handler_entry: 0,
            interrupted_transfer: None,
            last_return: 0,
            on_finding: Verdict::Continue,
            verdict: Verdict::Continue,
            symbols,
        };
        checker.attach(machine);
        checker
    }

    /// Marks the memory that the checker monitors, which a clone of a machine leaves out.
    pub fn attach(&self, machine: &mut Machine) {
        machine.forget_decoded_code();
        let memory = &mut machine.cpu_mut().memory;
        memory.add_marks(handlers::VECTOR_TABLE, mark::CHECK_WRITE);
        self.undefined.place_marks(memory);
    }

    /// In the order found.
    pub fn findings(&self) -> &[Finding] {
        &self.findings.list
    }

    pub fn calls(&self) -> &CallStack {
        &self.calls
    }

    fn report(&mut self, bug: impl Into<Option<Bug>>) {
        if let Some(bug) = bug.into() {
            let known = self.findings.list.len();
            self.findings.add(&self.symbols, bug);
            if self.findings.list.len() > known {
                self.verdict = self.on_finding;
            }
        }
    }

    /// For a debugger.
    pub fn pause_at_findings(&mut self) {
        self.on_finding = Verdict::Pause;
    }

    #[inline]
    fn take_verdict(&mut self) -> Verdict {
        std::mem::replace(&mut self.verdict, Verdict::Continue)
    }
}
