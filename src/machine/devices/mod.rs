//! The chips on the board, and the ports and interrupt lines that wire them up.
//!
//! No device runs by itself. Each can say when it next needs attention, and works out its state
//! from the time when asked.

pub mod bench;
pub mod cmos;
pub mod keyboard;
pub mod mouse;
pub mod pic;
pub mod pit;
pub mod speaker;
mod timebase;
mod unsupported;
pub mod vga;

pub use timebase::Timebase;

use crate::calendar::DateTime;
use crate::cpu::Bus;
use crate::memory::{Linear, Mapped};
use pic::irq;

/// Bits of port 61h.
const TIMER_2_GATE: u8 = 0x01;
const SPEAKER_DATA: u8 = 0x02;
/// What a port reads as when nothing drives it.
const FLOATING: u8 = 0xFF;

#[derive(Clone)]
pub struct Devices {
    pub timebase: Timebase,
    pub pic: pic::Pic,
    pub pit: pit::Pit,
    pub cmos: cmos::Cmos,
    pub keyboard: keyboard::Keyboard,
    pub mouse: mouse::Mouse,
    pub speaker: speaker::Speaker,
    pub vga: vga::Vga,
    pub bench: bench::Bench,
    pub unsupported: unsupported::Unsupported,
    system_control: u8,
    /// The steps of the next timer and clock interrupts.
    timer_due: u64,
    clock_due: u64,
    needs_attention: bool,
}

impl Devices {
    pub fn new(timebase: Timebase, start: DateTime) -> Self {
        let mut devices = Self {
            timebase,
            pic: Default::default(),
            pit: Default::default(),
            cmos: cmos::Cmos::new(timebase, start),
            keyboard: Default::default(),
            mouse: Default::default(),
            speaker: Default::default(),
            vga: Default::default(),
            bench: Default::default(),
            unsupported: Default::default(),
            system_control: 0,
            timer_due: u64::MAX,
            clock_due: u64::MAX,
            needs_attention: false,
        };
        devices.schedule_timer(0);
        devices
    }

    /// The step at which [`Self::advance`] next has something to do.
    #[inline]
    pub fn next_event(&self) -> u64 {
        self.timer_due.min(self.clock_due).min(self.keyboard.next_event().unwrap_or(u64::MAX))
    }

    /// Raises the interrupts that are due.
    pub fn advance(&mut self, now: u64) {
        if self.timer_due <= now {
            self.pic.raise(irq::TIMER);
            self.schedule_timer(now);
        }
        if self.clock_due <= now {
            if self.cmos.tick() {
                self.pic.raise(irq::CLOCK);
            }
            self.schedule_clock(now);
        }
        if self.keyboard.advance(now) {
            self.pic.raise(irq::KEYBOARD);
        }
    }

    pub fn move_mouse(&mut self, report: mouse::MouseReport) {
        self.mouse.send(report);
        self.pic.raise(irq::MOUSE);
    }

    /// Reads port 60h.
    pub fn read_scan_code(&mut self, now: u64) -> u8 {
        // A millisecond, as on the wire; but at a slow speed a handler still gets time to finish.
        self.keyboard.read_data(now + self.timebase.ms(1).max(200)).0
    }

    fn pit_time(&self, now: u64) -> u64 {
        self.timebase.ticks(now, pit::HERTZ)
    }

    fn schedule_timer(&mut self, now: u64) {
        let rise = self.pit.channels[0].next_rise(self.pit_time(now));
        self.timer_due = rise.map_or(u64::MAX, |tick| self.timebase.step(tick, pit::HERTZ));
    }

    fn schedule_clock(&mut self, now: u64) {
        self.clock_due = self.cmos.next_interrupt(now).unwrap_or(u64::MAX);
    }

    fn write_timer(&mut self, port: u16, value: u8, now: u64) {
        let tick = self.pit_time(now);
        match self.pit.channels.get_mut(usize::from(port & 3)) {
            Some(channel) => channel.write(value, tick),
            None => self.pit.write_control(value, tick),
        }
        self.schedule_timer(now);
        if port == 0x42 {
            self.drive_speaker(true, now);
        }
    }

    fn read_system_control(&self, now: u64) -> u8 {
        let tick = self.pit_time(now);
        // Bit 4 flips with each memory refresh, every 15 µs: programs time short delays by it.
        let refresh = (tick / 18 % 2) as u8;
        self.system_control | refresh << 4 | u8::from(self.pit.channels[2].output(tick)) << 5
    }

    fn write_system_control(&mut self, value: u8, now: u64) {
        self.system_control = value & 0x0F;
        let tick = self.pit_time(now);
        self.pit.channels[2].set_gate(value & TIMER_2_GATE != 0, tick);
        self.drive_speaker(false, now);
    }

    fn drive_speaker(&mut self, was_reloaded: bool, now: u64) {
        let connected = self.system_control & SPEAKER_DATA != 0;
        self.speaker.follow(&self.pit.channels[2], connected, was_reloaded, now);
    }
}

impl Bus for Devices {
    fn read_port(&mut self, port: u16, now: u64) -> u8 {
        if let Some(value) = self.bench.read_port(port, now) {
            return value;
        }
        match port {
            0x20 => self.pic.first.read_status(),
            0x21 => self.pic.first.mask,
            0x40..=0x42 => {
                let tick = self.pit_time(now);
                self.pit.channels[usize::from(port & 3)].read(tick)
            }
            0x60 => {
                self.keyboard.port_reads += 1;
                self.needs_attention |= !self.keyboard.is_drained();
                self.read_scan_code(now)
            }
            0x61 => self.read_system_control(now),
            0x64 => {
                self.keyboard.port_reads += 1;
                self.keyboard.read_status()
            }
            0x71 => self.cmos.read(now),
            0xA0 => self.pic.second.read_status(),
            0xA1 => self.pic.second.mask,
            0x3B0..=0x3DF => self.vga.read_port(port, self.timebase, now),
            0x43 | 0x70 | 0x80 => FLOATING,
            _ => {
                self.unsupported.note_port(port);
                FLOATING
            }
        }
    }

    fn write_port(&mut self, port: u16, value: u8, now: u64) {
        if self.bench.write_port(port, value, now) {
            return;
        }
        match port {
            0x20 => self.pic.first.write_command(value),
            0x21 => self.pic.first.write_data(value),
            0x40..=0x43 => self.write_timer(port, value, now),
            0x60 => self.keyboard.write_data(value),
            0x61 => return self.write_system_control(value, now),
            0x64 => self.keyboard.write_command(value),
            0x70 => return self.cmos.select(value),
            0x71 => {
                self.cmos.write(value);
                self.schedule_clock(now);
            }
            0xA0 => self.pic.second.write_command(value),
            0xA1 => self.pic.second.write_data(value),
            0x3B0..=0x3DF => return self.vga.write_port(port, value),
            0x80 | 0xF0 | 0xF1 => return, // a delay, and the coprocessor's latches
            _ => return self.unsupported.note_port(port),
        }
        self.needs_attention = true;
    }

    fn take_attention(&mut self) -> bool {
        std::mem::take(&mut self.needs_attention)
    }
}

impl Mapped for Devices {
    #[inline]
    fn read_mapped(&mut self, address: Linear) -> u8 {
        self.vga.read(address)
    }

    #[inline]
    fn write_mapped(&mut self, address: Linear, value: u8) {
        self.vga.write(address, value);
    }

    fn is_like_ram(&self) -> bool {
        self.vga.is_like_ram()
    }

    fn read_span(&mut self, address: Linear, bytes: &mut [u8]) {
        self.vga.read_span(address, bytes);
    }

    fn write_span(&mut self, address: Linear, bytes: &[u8]) {
        self.vga.write_span(address, bytes);
    }
}
