//! Virtual time: steps, and their rate.

use std::time::Duration;

/// Converts between steps and the ticks of other clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timebase {
    steps_per_ms: u64,
}

impl Timebase {
    pub fn new(steps_per_ms: u32) -> Self {
        Self { steps_per_ms: steps_per_ms.max(1).into() }
    }

    pub fn ms(self, milliseconds: u64) -> u64 {
        milliseconds.saturating_mul(self.steps_per_ms)
    }

    /// The ticks of a clock of `hertz` that are complete at `step`.
    #[inline]
    pub fn ticks(self, step: u64, hertz: u64) -> u64 {
        let per_second = self.ms(1000);
        match step.checked_mul(hertz) {
            Some(product) => product / per_second,
            None => saturate(u128::from(step) * u128::from(hertz) / u128::from(per_second)),
        }
    }

    /// The first step at which that many ticks are complete.
    pub fn step(self, ticks: u64, hertz: u64) -> u64 {
        saturate((u128::from(ticks) * u128::from(self.ms(1000))).div_ceil(hertz.into()))
    }

    pub fn steps(self, time: Duration) -> u64 {
        self.step(saturate(time.as_nanos()), 1_000_000_000)
    }

    pub fn duration(self, steps: u64) -> Duration {
        Duration::from_nanos(self.ticks(steps, 1_000_000_000))
    }
}

fn saturate(value: u128) -> u64 {
    value.try_into().unwrap_or(u64::MAX)
}
