//! The things that hold a value, and so can be shown, edited, watched and asked about.

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::check::Symbols;
use assembler::Label;
use machine::bios::rom::TRAPS;
use machine::cpu::flags::{Flags, bit};
use machine::cpu::{Cpu, Reg};
use machine::memory::{Far, Linear, MEGABYTE};

const BYTE_NAMES: [&str; 8] = ["al", "cl", "dl", "bl", "ah", "ch", "dh", "bh"];
pub const FLAGS: [(&str, u16); 9] = [
    ("cf", bit::CARRY),
    ("zf", bit::ZERO),
    ("sf", bit::SIGN),
    ("of", bit::OVERFLOW),
    ("pf", bit::PARITY),
    ("af", bit::AUXILIARY),
    ("df", bit::DIRECTION),
    ("if", bit::INTERRUPT),
    ("tf", bit::TRAP),
];
/// Where a boot sector is loaded.
const BOOT_ADDRESS: Linear = 0x7C00;
const PSP_BYTES: Linear = 0x100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Byte(Reg),
    Word(Reg),
    Dword(Reg),
    Ip,
    Flags,
    /// An index into [`FLAGS`].
    Flag(usize),
}

impl Register {
    /// In any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let general = Reg::GENERAL.into_iter();
        let sized = general.flat_map(|reg| [Self::Byte(reg), Self::Word(reg), Self::Dword(reg)]);
        sized
            .chain(Reg::SEGMENTS.map(Self::Word))
            .chain([Self::Ip, Self::Flags])
            .chain((0..FLAGS.len()).map(Self::Flag))
            .find(|register| register.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> String {
        match self {
            Self::Byte(reg) => BYTE_NAMES[reg as usize].into(),
            Self::Word(reg) => reg.name().into(),
            Self::Dword(reg) => format!("e{}", reg.name()),
            Self::Ip => "ip".into(),
            Self::Flags => "flags".into(),
            Self::Flag(index) => FLAGS[index].0.into(),
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Flag(_) => 1,
            Self::Byte(_) => 8,
            Self::Word(_) | Self::Ip | Self::Flags => 16,
            Self::Dword(_) => 32,
        }
    }

    pub fn read(self, cpu: &Cpu) -> u32 {
        match self {
            Self::Byte(reg) => cpu.regs.byte(reg).into(),
            Self::Word(reg) => cpu.regs.word(reg).into(),
            Self::Dword(reg) => cpu.regs.dword(reg),
            Self::Ip => cpu.regs.ip.into(),
            Self::Flags => cpu.flags_word().into(),
            Self::Flag(index) => (cpu.flags_word() & FLAGS[index].1 != 0).into(),
        }
    }

    pub fn write(self, cpu: &mut Cpu, value: u32) {
        match self {
            Self::Byte(reg) => cpu.regs.set_byte(reg, value as u8),
            Self::Word(reg) => cpu.regs.set_word(reg, value as u16),
            Self::Dword(reg) => cpu.regs.set_dword(reg, value),
            Self::Ip => cpu.regs.ip = value as u16,
            Self::Flags => cpu.regs.flags = Flags::from_word(value as u16),
            Self::Flag(index) => {
                let bit = FLAGS[index].1;
                let others = cpu.flags_word() & !bit;
                cpu.regs.flags = Flags::from_word(if value == 0 { others } else { others | bit });
            }
        }
    }
}

/// A stretch of memory, made of elements of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub at: Far,
    /// In bytes, as is the length.
    pub element: u8,
    pub length: u32,
}

impl Block {
    pub fn single(at: Far, element: u8) -> Self {
        Self { at, element, length: element.into() }
    }

    /// The variable at a label, or one byte if that is on code.
    pub fn of_label(label: &Label, symbols: &Symbols) -> Self {
        let at = far_address(symbols, symbols.base + label.offset);
        let element = label.element_size.max(1);
        Self { at, element, length: label.length.max(element.into()) }
    }

    pub fn range(self) -> Range<Linear> {
        self.at.linear()..self.at.linear().saturating_add(self.length).min(MEGABYTE)
    }

    pub fn count(self) -> u32 {
        self.length / u32::from(self.element)
    }

    pub fn nth(self, index: u32) -> Self {
        Self::single(self.at.plus(index.wrapping_mul(self.element.into()) as u16), self.element)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    Memory(Block),
}

/// Whether the address is a stub at which lab86 serves the BIOS or DOS.
pub fn is_service(address: Linear) -> bool {
    TRAPS.contains(&address)
}

/// An address in the program, with the segment that the program itself uses for it.
pub fn far_address(symbols: &Symbols, address: Linear) -> Far {
    let (map, offset) = (&symbols.map, address.wrapping_sub(symbols.base));
    let start = match map.segments().iter().rfind(|segment| segment.start <= offset) {
        Some(segment) => symbols.base + Linear::from(segment.frame) * 16,
        None if symbols.base == BOOT_ADDRESS => {
            symbols.base.saturating_sub(map.origin().unwrap_or(BOOT_ADDRESS))
        }
        None => symbols.base.saturating_sub(PSP_BYTES),
    };
    match address.checked_sub(start & !0xF).map(u16::try_from) {
        Some(Ok(offset)) => Far::new((start >> 4) as u16, offset),
        _ => Far::new((address >> 4) as u16, (address & 0xF) as u16),
    }
}

/// A signed or unsigned value as `bits` bits, of which there are at most 32.
pub fn fit(value: i64, bits: u32) -> Result<u32> {
    let range = -(1 << (bits - 1))..1 << bits;
    ensure!(range.contains(&value), "{value} does not fit in {bits} bits");
    Ok((value & (range.end - 1)) as u32)
}
