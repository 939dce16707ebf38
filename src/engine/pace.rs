//! Keeps a machine's time in step with the host's, which the caller reads from any fixed start.

use std::time::Duration;

/// Time that a slow host owes past this is forgiven, so that the guest never races to catch up.
const MAX_DEBT: Duration = Duration::from_millis(100);
/// The speed goes from 1/16 to 16 times.
const MAX_DOUBLINGS: i32 = 4;

pub struct Pacer {
    pub is_paused: bool,
    doublings: i32,
    last: Duration,
    /// The emulated time that the machine should have reached.
    due: Duration,
}

impl Pacer {
    pub fn new(now: Duration) -> Self {
        Self { is_paused: false, doublings: 0, last: now, due: Duration::ZERO }
    }

    /// For a machine that has `reached` this far, and may get ahead at once so that a short run ends at once.
    pub fn with_head_start(now: Duration, reached: Duration) -> Self {
        Self { due: reached + MAX_DEBT, ..Self::new(now) }
    }

    /// For a machine that starts now, at the speed that the user has set.
    pub fn restart(&mut self, now: Duration) {
        *self = Self { doublings: self.doublings, ..Self::new(now) };
    }

    pub fn change_speed(&mut self, doublings: i32) {
        self.set_speed(self.doublings + doublings);
    }

    pub fn set_speed(&mut self, doublings: i32) {
        self.doublings = doublings.clamp(-MAX_DOUBLINGS, MAX_DOUBLINGS);
    }

    /// The emulated time to run to at `now`, for a machine that has `reached` this far.
    pub fn due(&mut self, now: Duration, reached: Duration) -> Duration {
        let passed = now.saturating_sub(std::mem::replace(&mut self.last, now));
        let rate = if self.is_paused { 0.0 } else { 2f64.powi(self.doublings) };
        self.due =
            (self.due.max(reached) + passed.mul_f64(rate)).min(reached + MAX_DEBT.mul_f64(rate));
        self.due
    }

    /// Nothing at the normal speed.
    pub fn status(&self) -> Option<String> {
        match self.doublings {
            _ if self.is_paused => Some("paused".into()),
            0 => None,
            1.. => Some(format!("speed x{}", 1 << self.doublings)),
            _ => Some(format!("speed 1/{}", 1 << -self.doublings)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn emulated_time_follows_the_host_at_the_set_rate() {
        let ms = Duration::from_millis;
        let start = ms(7);
        let mut pacer = Pacer::new(start);
        assert_eq!(pacer.due(start + ms(16), ms(0)), ms(16));
        pacer.change_speed(1);
        assert_eq!(pacer.due(start + ms(32), ms(16)), ms(48));
        pacer.is_paused = true;
        assert_eq!(pacer.due(start + ms(5000), ms(48)), ms(48));
        pacer.is_paused = false;
        assert_eq!(pacer.due(start + ms(9000), ms(48)), ms(248));
    }
}
