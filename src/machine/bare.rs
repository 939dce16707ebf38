//! A CPU on a megabyte of plain RAM, with no BIOS, devices or coprocessor: the bench on which
//! instruction tests recorded from real chips are replayed.

use crate::cpu::flags::Flags;
use crate::cpu::{Bus, Cache, Cpu, Model, Reg};
use crate::memory::{Layout, Linear, Mapped, Memory};

/// A processor and a megabyte of RAM, and nothing else. Ports read as FFh.
#[non_exhaustive]
pub struct BareCpu {
    cpu: Cpu,
    cache: Cache,
}

impl BareCpu {
    /// A processor whose registers and memory are all zero.
    pub fn new(model: Model) -> Self {
        Self { cpu: Cpu::new(model, Memory::new(Layout::AllRam), false), cache: Cache::default() }
    }

    /// A 16-bit register by its lower-case name, `ip` and `flags` included.
    pub fn register(&self, name: &str) -> Option<u16> {
        match name {
            "ip" => Some(self.cpu.regs.ip),
            "flags" => Some(self.cpu.flags_word()),
            _ => Reg::named(name).map(|reg| self.cpu.regs.word(reg)),
        }
    }

    /// Sets a register named as for [`Self::register`].
    pub fn set_register(&mut self, name: &str, value: u16) -> anyhow::Result<()> {
        let regs = &mut self.cpu.regs;
        match (name, Reg::named(name)) {
            ("ip", _) => regs.ip = value,
            ("flags", _) => regs.flags = Flags::from_word(value),
            (_, Some(reg)) => regs.set_word(reg, value),
            _ => anyhow::bail!("there is no 16-bit register named `{name}`"),
        }
        Ok(())
    }

    /// The byte at a physical address, which wraps at one megabyte.
    pub fn byte(&self, address: u32) -> u8 {
        self.cpu.memory.peek(address)
    }

    /// Sets the byte at a physical address.
    pub fn set_byte(&mut self, address: u32, value: u8) {
        self.cpu.memory.poke(address, value);
    }

    /// Runs one instruction, with all the rounds of a `rep`.
    pub fn step(&mut self) {
        loop {
            self.cpu.run(&mut self.cache, &mut EmptyBus, None, self.cpu.clock + 1);
            if !self.cpu.is_repeating() {
                break;
            }
        }
    }
}

/// A bus on which nothing answers.
pub(crate) struct EmptyBus;

impl Mapped for EmptyBus {
    fn read_mapped(&mut self, _: Linear) -> u8 {
        0xFF
    }

    fn write_mapped(&mut self, _: Linear, _: u8) {}
}

impl Bus for EmptyBus {
    fn read_port(&mut self, _: u16, _: u64) -> u8 {
        0xFF
    }

    fn write_port(&mut self, _: u16, _: u8, _: u64) {}

    fn take_attention(&mut self) -> bool {
        false
    }
}
