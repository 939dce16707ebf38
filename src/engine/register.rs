//! Registers and flags, by the names that people give them.

use machine::cpu::flags::{Flags, bit};
use machine::cpu::{Cpu, Model, Reg, Registers};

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

    pub fn is_segment(self) -> bool {
        matches!(self, Self::Word(reg) if Reg::SEGMENTS.contains(&reg))
    }

    pub fn read(self, cpu: &Cpu) -> u32 {
        self.among(&cpu.regs, cpu.model)
    }

    pub fn among(self, regs: &Registers, model: Model) -> u32 {
        match self {
            Self::Byte(reg) => regs.byte(reg).into(),
            Self::Word(reg) => regs.word(reg).into(),
            Self::Dword(reg) => regs.dword(reg),
            Self::Ip => regs.ip.into(),
            Self::Flags => regs.flags.word(model).into(),
            Self::Flag(index) => (regs.flags.word(model) & FLAGS[index].1 != 0).into(),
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
