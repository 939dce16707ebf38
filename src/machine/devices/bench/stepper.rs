//! emu8086's stepper motor: three magnets, and a rotor whose teeth follow them.

use crate::devices::Timebase;

pub(super) const PORT: u16 = 7;
pub const HALF_STEPS_IN_A_TURN: i64 = 32;

const READY: u8 = 0x80;
const STEP_MS: u64 = 50;
/// The teeth are four half steps apart, so the first magnet and the last hold them alike.
const TOOTH_PITCH: i64 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stepper {
    pub magnets: u8,
    /// Clockwise, since the start.
    pub half_steps: i64,
    /// Where the magnets last pulled a tooth.
    pull: i64,
    ready_at: u64,
    step_steps: u64,
}

impl Stepper {
    pub(super) fn new(timebase: Timebase) -> Self {
        Self { magnets: 0, half_steps: 0, pull: 0, ready_at: 0, step_steps: timebase.ms(STEP_MS) }
    }

    pub(super) fn read(&self, now: u64) -> u8 {
        self.magnets | if now >= self.ready_at { READY } else { 0 }
    }

    pub(super) fn energise(&mut self, value: u8, now: u64) {
        (self.magnets, self.ready_at) = (value & 7, now + self.step_steps);
        let pull = match self.magnets {
            0b001 | 0b101 => 0,
            0b011 => 1,
            0b010 => 2,
            0b110 => 3,
            0b100 => 4,
            _ => return,
        };
        let moved = pull - std::mem::replace(&mut self.pull, pull);
        // The nearest tooth comes; of two as near, the one that follows the magnets.
        self.half_steps += if moved.abs() > TOOTH_PITCH / 2 {
            moved - TOOTH_PITCH * moved.signum()
        } else {
            moved
        };
    }
}
