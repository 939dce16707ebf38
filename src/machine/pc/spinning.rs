//! Loops that only wait: polling the keyboard, watching the clock, `jmp $`.
//!
//! Now and then a few steps are monitored. If they bring the whole machine back to the state that they
//! began in, every further round up to the next event would do the same, and those rounds are counted
//! without being run. No program can tell, and a waiting window costs next to nothing. The rounds
//! may also print: see [`super::printing`].

use super::monitor::{Both, Monitor, ServiceEnd};
use super::printing::{CURSOR_PLACES, Printing};
use super::{Machine, Stop};
use crate::bios::{Bios, Outcome};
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
    printing: Printing,
}

impl Round {
    fn note<'a>(&mut self, touches: impl IntoIterator<Item = &'a Touch>) {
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
        cpu: &mut Cpu,
        at: Far,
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
        self.printing.note_other(cpu, at, touches);
        self.note(touches);
        Verdict::Continue
    }

    fn interrupted(&mut self, _: &mut Cpu, _: u8, _: Cause) {
        self.reaches_out = true;
    }
}

impl Monitor for Round {
    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        if self.printing.note(cpu, end) {
            self.note(end.touches.iter().filter(|it| !CURSOR_PLACES.contains(&it.address())));
        } else {
            self.reaches_out |= !end.only_asked || end.outcome != Outcome::Done;
            self.printing.note_other(cpu, cpu.regs.cs_ip(), end.touches);
            self.note(end.touches);
        }
        Verdict::Continue
    }
}

impl Machine {
    /// Runs a few steps, and if they were a round of such a loop, counts off as many as fit before `end`.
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
        let other_work = |bios: &Bios| bios.work - bios.typing_work;
        let (first, polls) = (state(&self.cpu), self.devices.keyboard.polls);
        let work = other_work(&self.bios);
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
                let (length, work) = (self.now() - began, other_work(&self.bios) - work);
                let mut rounds = (end - self.now()) / length;
                let mut due = end;
                if !round.printing.is_empty() {
                    if monitor.is_some_and(|it| it.needs_all_printing()) {
                        break;
                    }
                    rounds = self.print_again(&round.printing, rounds, work);
                    if rounds == 0 {
                        break;
                    }
                    due = self.now();
                }
                self.cpu.clock += rounds * length;
                self.devices.keyboard.polls += rounds * (self.devices.keyboard.polls - polls);
                self.bios.work += rounds * work;
                self.lookout = Lookout { due, delay: SHORTEST_DELAY };
                break;
            }
        }
        None
    }
}
