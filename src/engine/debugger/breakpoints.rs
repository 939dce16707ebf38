//! Breakpoints on code, services and memory, and the monitor that notices them at full speed.

use std::ops::Range;

use anyhow::{Result, ensure};
use iced_x86::{Instruction, Mnemonic};

use super::expression::{Expression, Scope};
use super::probes::pause_if;
use machine::bios::rom::Entry;
use machine::cpu::{Cause, Cpu, Interest, Observer, Verdict};
use machine::memory::{Far, Linear, MEGABYTE, Touch, mark};
use machine::{Machine, Monitor, ServiceEnd};

const MAX_BREAKPOINTS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WatchedAccess {
    Read,
    Write,
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Any of these instructions is about to run.
    Code(Vec<Linear>),
    /// An `int` with this vector is about to run, or a device has raised it.
    Service(u8),
    Memory(Range<Linear>, WatchedAccess),
}

#[derive(Clone, Debug)]
pub struct Breakpoint {
    /// 0 for one that a motion sets for itself.
    pub id: u32,
    /// As the user would say it.
    pub name: String,
    pub trigger: Trigger,
    /// All must hold.
    pub(super) conditions: Vec<Expression>,
}

impl Breakpoint {
    pub fn new(name: impl Into<String>, trigger: Trigger) -> Self {
        Self { id: 0, name: name.into(), trigger, conditions: Vec::new() }
    }

    pub fn is_at(&self, address: Linear) -> bool {
        matches!(&self.trigger, Trigger::Code(addresses) if addresses.contains(&address))
    }

    fn is_on(&self, address: Linear, instruction: &Instruction) -> bool {
        let vector = match instruction.mnemonic() {
            Mnemonic::Int => Some(instruction.immediate8()),
            Mnemonic::Int3 => Some(3),
            _ => None,
        };
        self.is_at(address) || vector.is_some_and(|vector| self.trigger == Trigger::Service(vector))
    }

    /// A condition that cannot be worked out stops the run, so that the user gets to see it.
    fn holds(&self, cpu: &Cpu) -> bool {
        let scope = Scope::new(cpu, None);
        self.conditions.iter().all(|condition| !matches!(condition.value(&scope), Ok(0)))
    }

    fn is_touched_by(&self, touch: Touch) -> bool {
        let Trigger::Memory(range, access) = &self.trigger else { return false };
        let unwanted =
            if touch.read().is_some() { WatchedAccess::Write } else { WatchedAccess::Read };
        *access != unwanted && range.contains(&touch.address())
    }
}

#[derive(Clone, Default)]
pub struct Breakpoints {
    pub list: Vec<Breakpoint>,
    last_id: u32,
    /// Grows with each change, so that a run under way knows to [`arm`] again.
    pub version: u64,
}

impl Breakpoints {
    /// Gives its id.
    pub fn add(&mut self, breakpoint: Breakpoint) -> Result<u32> {
        ensure!(
            self.list.len() < MAX_BREAKPOINTS,
            "the limit is {MAX_BREAKPOINTS} breakpoints; delete some"
        );
        self.last_id += 1;
        self.version += 1;
        self.list.push(Breakpoint { id: self.last_id, ..breakpoint });
        Ok(self.last_id)
    }

    /// Says whether there was any to remove.
    pub fn remove(&mut self, is_removed: impl Fn(&Breakpoint) -> bool) -> bool {
        let count = self.list.len();
        self.list.retain(|breakpoint| !is_removed(breakpoint));
        self.version += 1;
        self.list.len() < count
    }
}

/// Prepares a machine to show a [`Tripwire`] what these breakpoints need.
pub fn arm(breakpoints: &[Breakpoint], machine: &mut Machine) {
    machine.forget_decoded_code();
    let memory = &mut machine.cpu_mut().memory;
    memory.remove_marks(0..MEGABYTE, mark::WATCH_READ | mark::WATCH_WRITE);
    for breakpoint in breakpoints {
        if let Trigger::Memory(range, access) = &breakpoint.trigger {
            let reads = if *access == WatchedAccess::Write { 0 } else { mark::WATCH_READ };
            let writes = if *access == WatchedAccess::Read { 0 } else { mark::WATCH_WRITE };
            memory.add_marks(range.clone(), reads | writes);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// In the tripwire's list.
    pub index: usize,
    /// Of the instruction or service.
    pub step: u64,
    /// For a watchpoint: the access, and the instruction that made it unless a service did.
    pub touch: Option<(Touch, Option<Far>)>,
}

#[derive(Default)]
pub struct Tripwire {
    pub breakpoints: Vec<Breakpoint>,
    /// Breakpoints on code and services count from this step on.
    pub from: u64,
    /// Whether to pause at a hit, or to run on and keep the last.
    pub pauses: bool,
    /// Whether to take each round of a `rep` by itself.
    pub is_exact: bool,
    pub hit: Option<Hit>,
    /// A `rep` with a breakpoint that has begun and not ended.
    unfinished: Option<Far>,
    /// The vector of a hardware interrupt whose handler is about to start.
    raised: Option<u8>,
}

impl Tripwire {
    pub fn new(breakpoints: Vec<Breakpoint>) -> Self {
        Self { breakpoints, ..Self::default() }
    }

    fn arrives(&mut self, cpu: &Cpu, instruction: Option<&Instruction>) -> Verdict {
        let (at, raised) = (cpu.regs.cs_ip(), self.raised.take().map(Trigger::Service));
        if cpu.clock < self.from || cpu.is_repeating() || self.unfinished == Some(at) {
            return Verdict::Continue;
        }
        let is_hit = |breakpoint: &Breakpoint| {
            let is_here = instruction.is_some_and(|it| breakpoint.is_on(at.linear(), it));
            (is_here || raised.as_ref() == Some(&breakpoint.trigger)) && breakpoint.holds(cpu)
        };
        let Some(index) = self.breakpoints.iter().position(is_hit) else {
            return Verdict::Continue;
        };
        self.hit = Some(Hit { index, step: cpu.clock, touch: None });
        pause_if(self.pauses)
    }

    fn touched(&mut self, cpu: &Cpu, touches: &[Touch], by: Option<Far>) -> Verdict {
        for (index, breakpoint) in self.breakpoints.iter().enumerate() {
            let touch = touches.iter().find(|&&touch| breakpoint.is_touched_by(touch));
            if let Some(&touch) = touch.filter(|_| breakpoint.holds(cpu)) {
                self.hit = Some(Hit { index, step: cpu.clock - 1, touch: Some((touch, by)) });
                return pause_if(self.pauses);
            }
        }
        Verdict::Continue
    }
}

impl Observer for Tripwire {
    fn wants(&self, at: Far, instruction: &Instruction) -> Interest {
        let is_on = |breakpoint: &Breakpoint| breakpoint.is_on(at.linear(), instruction);
        if self.breakpoints.iter().any(is_on) { Interest::Everything } else { Interest::None }
    }

    fn wants_every_step(&self) -> bool {
        self.is_exact || self.raised.is_some()
    }

    fn before(&mut self, cpu: &mut Cpu, instruction: &Instruction, _: Interest) -> Verdict {
        self.arrives(cpu, Some(instruction))
    }

    fn after(&mut self, cpu: &mut Cpu, at: Far, _: &Instruction, touches: &[Touch]) -> Verdict {
        if cpu.is_repeating() && self.breakpoints.iter().any(|point| point.is_at(at.linear())) {
            self.unfinished = Some(at);
        } else if self.unfinished == Some(at) {
            self.unfinished = None;
        }
        if touches.is_empty() { Verdict::Continue } else { self.touched(cpu, touches, Some(at)) }
    }

    fn interrupted(&mut self, _: &mut Cpu, vector: u8, _: Cause) {
        let is_wanted = |breakpoint: &Breakpoint| breakpoint.trigger == Trigger::Service(vector);
        self.raised = self.breakpoints.iter().any(is_wanted).then_some(vector);
    }
}

impl Monitor for Tripwire {
    fn service_begins(&mut self, cpu: &mut Cpu, _: Entry) -> Verdict {
        self.arrives(cpu, None)
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        self.touched(cpu, end.touches, None)
    }
}
