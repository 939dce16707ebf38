//! emu8086's thermometer over a heater. It warms steadily, and cools to the room's temperature.

use std::ops::RangeInclusive;

use crate::devices::Timebase;

pub(super) const TEMPERATURE: u16 = 125;
pub(super) const HEATER: u16 = 127;

/// In degrees.
pub const RANGE: RangeInclusive<i32> = -40..=120;
const ROOM: i32 = 20;
/// In degrees a second, and so in thousandths of one each millisecond.
const HEATING: i64 = 10;
const COOLING: i64 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thermometer {
    /// On unless zero.
    pub heater: u8,
    /// In thousandths of a degree, at the millisecond `since`.
    start: i64,
    since: u64,
    timebase: Timebase,
}

impl Thermometer {
    pub(super) fn new(timebase: Timebase) -> Self {
        Self { heater: 0, start: i64::from(ROOM) * 1000, since: 0, timebase }
    }

    pub fn degrees(&self, now: u64) -> i32 {
        self.thousandths(now).div_euclid(1000) as i32
    }

    fn thousandths(&self, now: u64) -> i64 {
        let ms =
            self.timebase.ticks(now, 1000).saturating_sub(self.since).min(u32::MAX.into()) as i64;
        let (goal, rate) = if self.heater == 0 { (ROOM, COOLING) } else { (*RANGE.end(), HEATING) };
        self.start + (i64::from(goal) * 1000 - self.start).clamp(-rate * ms, rate * ms)
    }

    pub(super) fn switch_heater(&mut self, heater: u8, now: u64) {
        (self.start, self.since, self.heater) =
            (self.thousandths(now), self.timebase.ticks(now, 1000), heater);
    }

    /// To the middle of that degree, so that it reads so for a while.
    pub(super) fn set_degrees(&mut self, degrees: i32, now: u64) {
        self.start = i64::from(degrees.clamp(*RANGE.start(), *RANGE.end())) * 1000 + 500;
        self.since = self.timebase.ticks(now, 1000);
    }
}
