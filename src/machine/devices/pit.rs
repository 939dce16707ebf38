//! The 8253 timer, with the 8254's read-back command. Channel 0 drives IRQ 0, and channel 2 the speaker.
//!
//! Nothing counts: a channel remembers when it started, and works out the rest when asked. Times
//! here are in ticks of [`HERTZ`].

pub const HERTZ: u64 = 1_193_182;

const LOW_BYTE: u8 = 1;
const HIGH_BYTE: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterMode {
    TerminalCount,
    OneShot,
    RateGenerator,
    SquareWave,
    SoftwareStrobe,
    HardwareStrobe,
}

#[derive(Clone, Debug)]
pub struct Channel {
    control: u8,
    /// From 1 to 65536.
    pub period: u64,
    /// When counting began; none until a count or a trigger comes.
    start: Option<u64>,
    /// A count written while a periodic mode runs, and when it takes over.
    upcoming: Option<(u64, u64)>,
    /// When the gate fell, if it is low.
    gate_fell: Option<u64>,
    written_low: Option<u8>,
    reads_high_next: bool,
    latched_count: Option<u16>,
    latched_status: Option<u8>,
}

impl Channel {
    fn running(control: u8, period: u64) -> Self {
        Self {
            control,
            period,
            start: Some(0),
            upcoming: None,
            gate_fell: None,
            written_low: None,
            reads_high_next: false,
            latched_count: None,
            latched_status: None,
        }
    }

    pub fn mode(&self) -> CounterMode {
        match self.control >> 1 & 7 {
            0 => CounterMode::TerminalCount,
            1 => CounterMode::OneShot,
            2 | 6 => CounterMode::RateGenerator,
            3 | 7 => CounterMode::SquareWave,
            4 => CounterMode::SoftwareStrobe,
            _ => CounterMode::HardwareStrobe,
        }
    }

    fn is_periodic(&self) -> bool {
        matches!(self.mode(), CounterMode::RateGenerator | CounterMode::SquareWave)
    }

    fn is_triggered_by_gate(&self) -> bool {
        matches!(self.mode(), CounterMode::OneShot | CounterMode::HardwareStrobe)
    }

    fn is_decimal(&self) -> bool {
        self.control & 1 != 0
    }

    fn modulus(&self) -> u64 {
        if self.is_decimal() { 10_000 } else { 0x1_0000 }
    }

    /// The period in force at `now`, and the ticks counted with it.
    fn progress(&self, now: u64) -> Option<(u64, u64)> {
        let now = self.gate_fell.filter(|_| !self.is_triggered_by_gate()).unwrap_or(now);
        match self.upcoming {
            Some((from, period)) if now >= from => Some((period, now - from)),
            _ => Some((self.period, now.saturating_sub(self.start?))),
        }
    }

    /// The period that it runs at, or is about to, if it is counting.
    pub fn latest_period(&self) -> Option<u64> {
        self.start?;
        self.gate_fell.is_none().then_some(self.upcoming.map_or(self.period, |(_, period)| period))
    }

    fn count(&self, now: u64) -> u16 {
        let (period, elapsed) = self.progress(now).unwrap_or((self.period, 0));
        let modulus = self.modulus();
        let count = match self.mode() {
            CounterMode::RateGenerator => period - elapsed % period,
            // It counts by twos, once for each half of the wave.
            CounterMode::SquareWave => (period - elapsed * 2 % period) & !1,
            _ => period + modulus - elapsed % modulus,
        } % modulus;
        if self.is_decimal() {
            (0..4).map(|place| (count as u16 / 10u16.pow(place) % 10) << (4 * place)).sum()
        } else {
            count as u16
        }
    }

    pub fn output(&self, now: u64) -> bool {
        let Some((period, elapsed)) = self.progress(now) else {
            return self.mode() != CounterMode::TerminalCount;
        };
        match self.mode() {
            _ if self.is_periodic() && self.gate_fell.is_some() => true,
            CounterMode::TerminalCount | CounterMode::OneShot => elapsed >= period,
            CounterMode::RateGenerator => elapsed % period != period - 1,
            CounterMode::SquareWave => elapsed % period < period.div_ceil(2),
            CounterMode::SoftwareStrobe | CounterMode::HardwareStrobe => elapsed != period,
        }
    }

    /// When the output next rises after `now`.
    pub fn next_rise(&self, now: u64) -> Option<u64> {
        let (period, elapsed) = self.progress(now)?;
        let left = if self.is_periodic() {
            period - elapsed % period
        } else {
            period.checked_sub(elapsed)?
        };
        (left > 0).then_some(now + left)
    }

    pub fn set_gate(&mut self, high: bool, now: u64) {
        match self.gate_fell {
            Some(fell) if high => {
                self.gate_fell = None;
                if self.is_periodic() || self.is_triggered_by_gate() {
                    self.period = self.upcoming.take().map_or(self.period, |(_, period)| period);
                    self.start = Some(now);
                } else {
                    self.start = self.start.map(|start| now - fell.saturating_sub(start));
                }
            }
            None if !high => self.gate_fell = Some(now),
            _ => {}
        }
    }

    pub fn read(&mut self, now: u64) -> u8 {
        if let Some(status) = self.latched_status.take() {
            return status;
        }
        let [low, high] = self.latched_count.unwrap_or_else(|| self.count(now)).to_le_bytes();
        let (value, is_last) = match self.control >> 4 & 3 {
            LOW_BYTE => (low, true),
            HIGH_BYTE => (high, true),
            _ if self.reads_high_next => (high, true),
            _ => (low, false),
        };
        self.reads_high_next = !is_last;
        if is_last {
            self.latched_count = None;
        }
        value
    }

    pub fn write(&mut self, value: u8, now: u64) {
        let count = match (self.control >> 4 & 3, self.written_low.take()) {
            (LOW_BYTE, _) => u64::from(value),
            (HIGH_BYTE, _) => u64::from(value) << 8,
            (_, Some(low)) => u16::from_le_bytes([low, value]).into(),
            (_, None) => return self.written_low = Some(value),
        };
        let digit = |place: u32| (count >> (4 * place) & 0xF) * 10u64.pow(place);
        let count = if self.is_decimal() { (0..4).map(digit).sum() } else { count };
        let period = if count == 0 { self.modulus() } else { count };
        match self.progress(now) {
            Some((current, elapsed)) if self.is_periodic() && self.gate_fell.is_none() => {
                let began = now - elapsed % current;
                (self.period, self.start) = (current, Some(began));
                self.upcoming = Some((began + current, period));
            }
            _ => {
                (self.period, self.upcoming) = (period, None);
                self.start = (!self.is_triggered_by_gate()).then_some(now);
            }
        }
    }

    fn latch_count(&mut self, now: u64) {
        if self.latched_count.is_none() {
            self.latched_count = Some(self.count(now));
            self.reads_high_next = false;
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pit {
    pub channels: [Channel; 3],
}

impl Default for Pit {
    /// As the BIOS leaves it: 18.2 ticks a second, memory refresh, and the pitch of the beep.
    fn default() -> Self {
        let speaker = Channel { gate_fell: Some(0), ..Channel::running(0x36, 1331) };
        Self { channels: [Channel::running(0x36, 0x1_0000), Channel::running(0x14, 18), speaker] }
    }
}

impl Pit {
    pub fn write_control(&mut self, value: u8, now: u64) {
        let Some(channel) = self.channels.get_mut(usize::from(value >> 6)) else {
            return self.read_back(value, now);
        };
        if value & 0x30 == 0 {
            return channel.latch_count(now);
        }
        let fresh = Channel::running(value & 0x3F, channel.period);
        *channel = Channel { start: None, gate_fell: channel.gate_fell, ..fresh };
    }

    fn read_back(&mut self, command: u8, now: u64) {
        for (number, channel) in self.channels.iter_mut().enumerate() {
            if command & 2 << number == 0 {
                continue;
            }
            if command & 0x20 == 0 {
                channel.latch_count(now);
            }
            if command & 0x10 == 0 {
                let state =
                    u8::from(channel.output(now)) << 7 | u8::from(channel.start.is_none()) << 6;
                channel.latched_status = Some(state | channel.control);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programmed(control: u8, count: u16) -> Pit {
        let mut pit = Pit::default();
        pit.write_control(control, 100);
        count.to_le_bytes().into_iter().for_each(|byte| pit.channels[0].write(byte, 100));
        pit
    }

    #[test]
    fn a_latched_count_stands_still() {
        let mut pit = programmed(0x34, 1000);
        pit.write_control(0x00, 400);
        let channel = &mut pit.channels[0];
        assert_eq!(u16::from_le_bytes([channel.read(500), channel.read(900)]), 700);
    }

    #[test]
    fn terminal_count_rises_once() {
        let channel = &programmed(0x30, 50).channels[0];
        assert_eq!((channel.next_rise(120), channel.next_rise(150)), (Some(150), None));
        assert_eq!((channel.output(149), channel.output(150)), (false, true));
    }

    #[test]
    fn a_new_rate_waits_for_the_end_of_the_period() {
        let channel = &mut programmed(0x36, 1000).channels[0];
        [10, 0].into_iter().for_each(|byte| channel.write(byte, 300));
        assert_eq!((channel.next_rise(300), channel.next_rise(1100)), (Some(1100), Some(1110)));
    }

    #[test]
    fn a_one_shot_starts_when_the_gate_rises() {
        let channel = &mut programmed(0x32, 50).channels[0];
        assert!(channel.output(120));
        channel.set_gate(false, 190);
        channel.set_gate(true, 200);
        assert_eq!((channel.output(249), channel.output(250)), (false, true));
    }

    #[test]
    fn decimal_counts_are_read_and_written_as_digits() {
        let channel = &mut programmed(0x35, 0x1000).channels[0];
        assert_eq!([channel.read(101), channel.read(101)], [0x99, 0x09]);
    }
}
