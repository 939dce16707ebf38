//! Loops that only wait: polling the keyboard, watching the clock, `jmp $`.
//!
//! Now and then a few steps are monitored. If they bring the whole machine back to the state that they
//! began in, every further round up to the next event would do the same, and those rounds are counted
//! without being run. No program can tell, and a waiting window costs next to nothing.

use super::monitor::{Both, Monitor, ServiceEnd};
use super::{Machine, Stop};
use crate::bios::Outcome;
use crate::cpu::{Cause, Cpu, Observer, Verdict};
use crate::memory::{Far, Linear, Touch, VIDEO_WINDOW};
use iced_x86::{CpuidFeature, Instruction, Mnemonic};

/// The longest round that is recognised.
const LONGEST_ROUND: u64 = 100;
/// After each look in vain the next waits twice as long, between these many steps.
const SHORTEST_DELAY: u64 = 1000;
const LONGEST_DELAY: u64 = 1_000_000;

/// When to look next.
#[derive(Clone, Copy, Debug)]
pub struct Lookout {
    due: u64,
    delay: u64,
}

impl Default for Lookout {
    fn default() -> Self {
        Self { due: SHORTEST_DELAY, delay: SHORTEST_DELAY }
    }
}

impl Lookout {
    /// Whether to look now, with nothing else due before `deadline`.
    #[inline]
    pub fn is_due(&self, now: u64, deadline: u64) -> bool {
        now >= self.due && deadline - now >= 2 * LONGEST_ROUND
    }
}

/// What the monitored steps did besides changing registers.
#[derive(Default)]
struct Round {
    /// The bytes written, each with the value that it had first.
    written: Vec<(Linear, u8)>,
    /// Whether they touched any state outside the registers and plain memory.
    reaches_out: bool,
}

impl Round {
    fn note(&mut self, touches: &[Touch]) {
        for touch in touches {
            self.reaches_out |= VIDEO_WINDOW.contains(&touch.address());
            if let Touch::Write { address, old, .. } = *touch
                && self.written.iter().all(|&(known, _)| known != address)
            {
                self.written.push((address, old));
            }
        }
    }
}

impl Observer for Round {
    fn wants_every_step(&self) -> bool {
        true
    }

    fn after(
        &mut self,
        _: &mut Cpu,
        _: Far,
        instruction: &Instruction,
        touches: &[Touch],
    ) -> Verdict {
        use CpuidFeature::{INTEL186, INTEL386, INTEL8086};
        use Mnemonic::{Hlt, In, Insb, Insd, Insw, Out, Outsb, Outsd, Outsw};
        self.reaches_out |=
            !matches!(instruction.cpuid_features(), [INTEL8086 | INTEL186 | INTEL386])
                || matches!(
                    instruction.mnemonic(),
                    Hlt | In | Insb | Insd | Insw | Out | Outsb | Outsd | Outsw
                );
        self.note(touches);
        Verdict::Continue
    }

    fn interrupted(&mut self, _: &mut Cpu, _: u8, _: Cause) {
        self.reaches_out = true;
    }
}

impl Monitor for Round {
    fn service_ends(&mut self, _: &mut Cpu, end: &ServiceEnd) -> Verdict {
        self.reaches_out |= !end.only_asked || end.outcome != Outcome::Done;
        self.note(end.touches);
        Verdict::Continue
    }
}

impl Machine {
    /// Runs a few steps, and if they were a round of a waiting loop, counts off as many as fit before `end`.
    #[inline(never)]
    pub(super) fn look_for_spinning(
        &mut self,
        end: u64,
        mut monitor: Option<&mut (dyn Monitor + '_)>,
    ) -> Option<Box<Stop>> {
        let began = self.now();
        self.lookout.due = began + self.lookout.delay;
        self.lookout.delay = (self.lookout.delay * 2).min(LONGEST_DELAY);
        if monitor.as_ref().is_some_and(|monitor| !monitor.can_miss_repeats()) {
            return None;
        }

        let state = |cpu: &Cpu| (cpu.regs, cpu.accepts_interrupts());
        let (first, polls, work) = (state(&self.cpu), self.devices.keyboard.polls, self.bios.work);
        let mut round = Round::default();
        while self.now() < began + LONGEST_ROUND && !round.reaches_out {
            let stop = match monitor.as_deref_mut() {
                Some(monitor) => self.step(&mut Both(monitor, &mut round)),
                None => self.step(&mut round),
            };
            if stop.is_some() {
                return stop;
            }
            let is_unchanged =
                |&(address, value): &(Linear, u8)| self.cpu.memory.peek(address) == value;
            if state(&self.cpu) == first
                && !round.reaches_out
                && round.written.iter().all(is_unchanged)
            {
                let length = self.now() - began;
                let rounds = (end - self.now()) / length;
                self.cpu.clock += rounds * length;
                self.devices.keyboard.polls += rounds * (self.devices.keyboard.polls - polls);
                self.bios.work += rounds * (self.bios.work - work);
                self.lookout = Lookout { due: end, delay: SHORTEST_DELAY };
                break;
            }
        }
        None
    }
}
