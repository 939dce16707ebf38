//! The MC146818 clock and its 128 bytes of RAM, with the periodic interrupt on IRQ 8.
//!
//! Left out: the alarm and update interrupts, and setting the time through the ports.

use super::Timebase;
use crate::calendar::DateTime;
use std::time::Duration;

const STATUS_A: usize = 0x0A;
const STATUS_B: usize = 0x0B;
const STATUS_C: usize = 0x0C;
const STATUS_D: usize = 0x0D;
const PERIODIC: u8 = 0x40;
const BINARY: u8 = 0x04;
const CRYSTAL_HERTZ: u64 = 32_768;

#[derive(Clone, Debug)]
pub struct Cmos {
    timebase: Timebase,
    /// The time of day at a step.
    known: (u64, DateTime),
    index: usize,
    ram: [u8; 128],
}

pub fn to_bcd(value: u8) -> u8 {
    (value / 10 % 10) << 4 | (value % 10)
}

pub fn from_bcd(value: u8) -> u8 {
    (value >> 4) * 10 + (value & 0x0F)
}

impl Cmos {
    pub fn new(timebase: Timebase, start: DateTime) -> Self {
        let mut ram = [0; 128];
        (ram[STATUS_A], ram[STATUS_B], ram[STATUS_D]) = (0x26, 0x02, 0x80);
        ram[0x15..0x17].copy_from_slice(&640u16.to_le_bytes()); // base memory
        Self { timebase, known: (0, start), index: 0, ram }
    }

    pub fn time(&self, now: u64) -> DateTime {
        let (step, time) = self.known;
        time.saturating_add(self.timebase.duration(now - step))
    }

    pub fn set_time(&mut self, now: u64, time: DateTime) {
        self.known = (now, time);
    }

    pub fn select(&mut self, index: u8) {
        self.index = usize::from(index & 0x7F);
    }

    pub fn read(&mut self, now: u64) -> u8 {
        let time = self.time(now);
        let field = match self.index {
            0x00 => time.second(),
            0x02 => time.minute(),
            0x04 => time.hour(),
            0x06 => time.weekday().to_sunday_one_offset(),
            0x07 => time.day(),
            0x08 => time.month(),
            0x09 => (time.year() % 100) as i8,
            0x32 => (time.year() / 100) as i8,
            STATUS_A => {
                let into_second = Duration::from_nanos(time.subsec_nanosecond() as u64);
                let is_updating = into_second >= Duration::from_millis(998);
                return self.ram[STATUS_A] & 0x7F | u8::from(is_updating) << 7;
            }
            STATUS_C => return self.take_flags(),
            index => return self.ram[index],
        } as u8;
        if self.ram[STATUS_B] & BINARY == 0 { to_bcd(field) } else { field }
    }

    pub fn write(&mut self, value: u8) {
        if !matches!(self.index, STATUS_C | STATUS_D) {
            self.ram[self.index] = value;
        }
    }

    /// Reads status register C, which allows the next interrupt.
    pub fn take_flags(&mut self) -> u8 {
        std::mem::take(&mut self.ram[STATUS_C])
    }

    /// The step of the first periodic interrupt after `now`.
    pub fn next_interrupt(&self, now: u64) -> Option<u64> {
        let rate = self.ram[STATUS_A] & 0x0F;
        (self.ram[STATUS_B] & PERIODIC != 0 && rate != 0).then(|| {
            let period = 1 << (if rate < 3 { rate + 6 } else { rate - 1 });
            let next = (self.timebase.ticks(now, CRYSTAL_HERTZ) / period + 1) * period;
            self.timebase.step(next, CRYSTAL_HERTZ)
        })
    }

    /// A period has passed. Says whether that raises the line.
    pub fn tick(&mut self) -> bool {
        std::mem::replace(&mut self.ram[STATUS_C], 0x80 | PERIODIC) == 0
    }
}
