//! An [`Observer`] of the CPU that is also told of services and of programs coming and going.

use crate::bios::Outcome;
use crate::bios::rom::Entry;
use crate::cpu::{Cause, Cpu, Interest, Observer, Verdict};
use crate::dos::Event;
use crate::memory::{Far, Touch};
use iced_x86::Instruction;

pub struct ServiceEnd<'a> {
    pub entry: Entry,
    /// After `Done` the service has also made its `iret`, so CS:IP is back in the caller.
    pub outcome: Outcome,
    /// Every byte that it wrote and every marked byte that it read, the BIOS's drawing aside.
    pub touches: &'a [Touch],
    /// Whether lab86 lacks the function that was asked for.
    pub unsupported: bool,
    /// See [`crate::bios::Call::only_asks`].
    pub only_asked: bool,
    /// What it wrote to standard output.
    pub output: &'a [u8],
    /// Whether DOS is waiting for a program's hook, which may have passed DOS's own call on.
    pub for_dos: bool,
}

#[allow(unused_variables)]
pub trait Monitor: Observer {
    /// Whether rounds of a loop that changes nothing may go unseen.
    fn can_miss_repeats(&self) -> bool {
        false
    }

    /// Whether the rounds of a loop that only prints must all be seen.
    fn needs_all_printing(&self) -> bool {
        false
    }

    /// CS:IP is at the stub. A service that waits begins again after each interrupt, and so does
    /// one that was paused here.
    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        Verdict::Continue
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        Verdict::Continue
    }

    /// Comes after the end of the service that caused it; the first program's load, as the first
    /// monitored run begins.
    fn process_event(&mut self, cpu: &mut Cpu, event: &Event) {}
}

/// Two monitors as one. Each is also shown what the other wants, and the first goes first.
pub struct Both<'a, A: ?Sized, B: ?Sized>(pub &'a mut A, pub &'a mut B);

impl<A: Monitor + ?Sized, B: Monitor + ?Sized> Observer for Both<'_, A, B> {
    fn wants(&self, at: Far, instruction: &Instruction) -> Interest {
        self.0.wants(at, instruction).max(self.1.wants(at, instruction))
    }

    fn wants_every_step(&self) -> bool {
        self.0.wants_every_step() || self.1.wants_every_step()
    }

    fn before(&mut self, cpu: &mut Cpu, instruction: &Instruction, interest: Interest) -> Verdict {
        self.0.before(cpu, instruction, interest).max(self.1.before(cpu, instruction, interest))
    }

    fn after(
        &mut self,
        cpu: &mut Cpu,
        at: Far,
        instruction: &Instruction,
        touches: &[Touch],
    ) -> Verdict {
        self.0.after(cpu, at, instruction, touches).max(self.1.after(cpu, at, instruction, touches))
    }

    fn interrupted(&mut self, cpu: &mut Cpu, vector: u8, cause: Cause) {
        self.0.interrupted(cpu, vector, cause);
        self.1.interrupted(cpu, vector, cause);
    }
}

impl<A: Monitor + ?Sized, B: Monitor + ?Sized> Monitor for Both<'_, A, B> {
    fn can_miss_repeats(&self) -> bool {
        self.0.can_miss_repeats() && self.1.can_miss_repeats()
    }

    fn needs_all_printing(&self) -> bool {
        self.0.needs_all_printing() || self.1.needs_all_printing()
    }

    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        self.0.service_begins(cpu, entry).max(self.1.service_begins(cpu, entry))
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        self.0.service_ends(cpu, end).max(self.1.service_ends(cpu, end))
    }

    fn process_event(&mut self, cpu: &mut Cpu, event: &Event) {
        self.0.process_event(cpu, event);
        self.1.process_event(cpu, event);
    }
}
