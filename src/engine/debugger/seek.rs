//! The timeline. It counts instructions, so that a wait for a key takes no room on it.

use super::forward::TURN;
use super::motion::Halt;
use super::{Debugger, Motion};
use crate::session::Progress;

/// The steps by which a machine that sleeps is run on.
const STRIDE_ASLEEP: u64 = 4096;

/// Counts of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeline {
    pub first: u64,
    pub here: u64,
    pub last: u64,
}

pub struct Seek {
    target: u64,
    is_asleep: bool,
    /// Whether a stride has gone past the target, and been taken back.
    is_close: bool,
}

impl Seek {
    pub fn advance(&mut self, debugger: &mut Debugger) -> Option<Halt> {
        let turn_end = debugger.machine().effort() + TURN;
        while debugger.machine().effort() < turn_end {
            let (step, count) = (debugger.now(), debugger.machine().instructions());
            if count >= self.target || !debugger.is_in_the_past() {
                debugger.settle_outside_services();
                return Some(Halt::Arrived);
            }
            let least = if self.is_asleep && !self.is_close { STRIDE_ASLEEP } else { 1 };
            let progress = debugger.history.run(step + least.max(self.target - count), None);
            let reached = debugger.machine().instructions();
            self.is_asleep = reached - count < debugger.now() - step;
            if reached > self.target && !self.is_close {
                self.is_close = true;
                debugger.history.wind_to(step);
            } else if let Progress::Ended(ending) = progress {
                return Some(debugger.stop_for_ending(&ending));
            }
        }
        None
    }
}

impl Debugger {
    pub fn timeline(&self) -> Timeline {
        let (first, last) = self.history.instructions();
        Timeline { first, here: self.machine().instructions(), last }
    }

    /// Starts a motion to where `count` instructions have run, within the [`Timeline`].
    pub fn begin_seeking(&mut self, count: u64) {
        self.set_out();
        self.history.wind_before_instruction(count);
        self.motion = Some(Motion::Seek(Seek { target: count, is_asleep: false, is_close: false }));
    }
}
