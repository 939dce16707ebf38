//! Loops that only wait: polling the keyboard, watching the clock, `jmp $`.
//!
//! Now and then a few steps are watched. If they bring the whole machine back to the state that they
//! began in, every further round up to the next event would do the same, and those rounds are counted
//! without being run. No program can tell, and a waiting window costs next to nothing.

use super::watcher::{Both, ServiceEnd, Watcher};
use super::{Machine, Stop};
use crate::bios::Outcome;
use crate::bios::rom::Entry;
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

/// What the watched steps did besides changing registers.
#[derive(Default)]
struct Round {
    /// The bytes written, each with the value that it had first.
    written: Vec<(Linear, u8)>,
    /// Whether they touched any state outside the registers and plain memory.
    reaches_out: bool,
    /// AX and DL as the running service was entered.
    request: (u16, u8),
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

impl Watcher for Round {
    fn service_begins(&mut self, cpu: &mut Cpu, _: Entry) -> Verdict {
        self.request = (cpu.regs.ax(), cpu.regs.dl());
        Verdict::Continue
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        let ([al, ah], dl) = (self.request.0.to_le_bytes(), self.request.1);
        let only_asks = match (end.entry, ah) {
            (Entry::Vector(0x16), 0x01 | 0x02 | 0x11 | 0x12) | (Entry::Vector(0x1A), 0x00) => true,
            (Entry::Vector(0x21), 0x0B | 0x2A | 0x2C) => true,
            (Entry::Vector(0x21), 0x06) => dl == 0xFF && cpu.regs.flags.zero(),
            (Entry::Vector(0x33), 0x00) => al == 3,
            _ => false,
        };
        self.reaches_out |= !only_asks || end.outcome != Outcome::Done;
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
        mut watcher: Option<&mut (dyn Watcher + '_)>,
    ) -> Option<Box<Stop>> {
        let began = self.now();
        self.lookout.due = began + self.lookout.delay;
        self.lookout.delay = (self.lookout.delay * 2).min(LONGEST_DELAY);
        if watcher.as_ref().is_some_and(|watcher| !watcher.can_miss_repeats()) {
            return None;
        }

        let state = |cpu: &Cpu| (cpu.regs, cpu.accepts_interrupts());
        let (first, polls, work) = (state(&self.cpu), self.devices.keyboard.polls, self.bios.work);
        let mut round = Round::default();
        while self.now() < began + LONGEST_ROUND && !round.reaches_out {
            let stop = match watcher.as_deref_mut() {
                Some(watcher) => self.step(&mut Both(watcher, &mut round)),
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
