//! The small monitors with which motions find their places.

use iced_x86::{FlowControl, Instruction};

use super::motion::Grain;
use crate::check::Symbols;
use crate::register::Register;
use machine::bios::rom::Entry;
use machine::cpu::{Cpu, Interest, Observer, Verdict};
use machine::memory::{Far, Linear, Touch};
use machine::{Monitor, ServiceEnd};

pub fn pause_if(condition: bool) -> Verdict {
    if condition { Verdict::Pause } else { Verdict::Continue }
}

/// Pauses at the first instruction or service from a step on.
pub struct Arrival {
    from: u64,
    pub has_arrived: bool,
}

impl From<u64> for Arrival {
    fn from(from: u64) -> Self {
        Self { from, has_arrived: false }
    }
}

impl Arrival {
    fn look(&mut self, cpu: &Cpu) -> Verdict {
        self.has_arrived = cpu.clock >= self.from;
        pause_if(self.has_arrived)
    }
}

impl Observer for Arrival {
    fn wants_every_step(&self) -> bool {
        true
    }

    fn before(&mut self, cpu: &mut Cpu, _: &Instruction, _: Interest) -> Verdict {
        self.look(cpu)
    }
}

impl Monitor for Arrival {
    fn service_begins(&mut self, cpu: &mut Cpu, _: Entry) -> Verdict {
        self.look(cpu)
    }
}

/// Lets a routine run at full speed, and pauses once it has left with its return address.
pub struct Departure {
    /// Where that address is.
    pub slot: Far,
    pub has_left: bool,
}

impl Departure {
    fn look(&mut self, cpu: &Cpu) -> Verdict {
        let top = cpu.regs.ss_sp();
        // A stack that starts at offset 0 wraps as it empties.
        self.has_left |=
            top.segment == self.slot.segment && (top.offset > self.slot.offset || top.offset == 0);
        pause_if(self.has_left)
    }
}

fn may_return(instruction: &Instruction) -> bool {
    matches!(instruction.flow_control(), FlowControl::Return | FlowControl::IndirectBranch)
}

impl Observer for Departure {
    fn wants(&self, _: Far, instruction: &Instruction) -> Interest {
        if may_return(instruction) { Interest::Result } else { Interest::None }
    }

    fn after(&mut self, cpu: &mut Cpu, _: Far, instruction: &Instruction, _: &[Touch]) -> Verdict {
        if may_return(instruction) { self.look(cpu) } else { Verdict::Continue }
    }
}

impl Monitor for Departure {
    fn service_ends(&mut self, cpu: &mut Cpu, _: &ServiceEnd) -> Verdict {
        self.look(cpu)
    }
}

/// What a [`Sighting`] looks for.
#[derive(Clone, Copy, Debug)]
pub enum Sought {
    Boundary(Grain),
    Instruction(Linear),
    /// Any instruction from the first address up to the second.
    Within(Linear, Linear),
    /// An instruction or service that gives the register a new value.
    Change(Register),
}

/// Looks at every step, and keeps the last at which something was seen.
pub struct Sighting<'a> {
    sought: Sought,
    symbols: &'a Symbols,
    /// The step in hand, and the sought register's value before it.
    before: (u64, u32),
    pub last: Option<u64>,
}

impl<'a> Sighting<'a> {
    pub fn new(sought: Sought, symbols: &'a Symbols) -> Self {
        Self { sought, symbols, before: (0, 0), last: None }
    }

    fn begins(&mut self, cpu: &Cpu) -> Verdict {
        match self.sought {
            Sought::Boundary(grain) if !grain.admits(cpu, self.symbols) => {}
            Sought::Instruction(address) if address != cpu.regs.cs_ip().linear() => {}
            Sought::Within(start, end) if !(start..end).contains(&cpu.regs.cs_ip().linear()) => {}
            Sought::Change(register) => self.before = (cpu.clock, register.read(cpu)),
            _ => self.last = Some(cpu.clock),
        }
        Verdict::Continue
    }

    fn ends(&mut self, cpu: &Cpu) -> Verdict {
        let (step, old) = self.before;
        if matches!(self.sought, Sought::Change(register) if register.read(cpu) != old) {
            self.last = Some(step);
        }
        Verdict::Continue
    }
}

impl Observer for Sighting<'_> {
    fn wants_every_step(&self) -> bool {
        true
    }

    fn before(&mut self, cpu: &mut Cpu, _: &Instruction, _: Interest) -> Verdict {
        self.begins(cpu)
    }

    fn after(&mut self, cpu: &mut Cpu, _: Far, _: &Instruction, _: &[Touch]) -> Verdict {
        self.ends(cpu)
    }
}

impl Monitor for Sighting<'_> {
    fn service_begins(&mut self, cpu: &mut Cpu, _: Entry) -> Verdict {
        self.begins(cpu)
    }

    fn service_ends(&mut self, cpu: &mut Cpu, _: &ServiceEnd) -> Verdict {
        self.ends(cpu)
    }
}
