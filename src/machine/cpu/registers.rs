//! The registers that a real-mode program sees.

use super::flags::Flags;
use crate::hint::rarely;
use crate::memory::Far;

/// A register by its number in the instruction encoding; segment registers follow. As a byte
/// operand, 0 to 3 are AL to BL and 4 to 7 are AH to BH.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reg {
    Ax,
    Cx,
    Dx,
    Bx,
    Sp,
    Bp,
    Si,
    Di,
    Es,
    Cs,
    Ss,
    Ds,
    Fs,
    Gs,
    /// Always zero: the base or index of an address that has none.
    Zero,
}

impl Reg {
    pub const GENERAL: [Self; 8] =
        [Self::Ax, Self::Cx, Self::Dx, Self::Bx, Self::Sp, Self::Bp, Self::Si, Self::Di];
    pub const SEGMENTS: [Self; 6] = [Self::Es, Self::Cs, Self::Ss, Self::Ds, Self::Fs, Self::Gs];

    /// The 16-bit register with this lower-case name.
    pub fn named(name: &str) -> Option<Self> {
        Self::GENERAL.into_iter().chain(Self::SEGMENTS).find(|reg| reg.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "es", "cs", "ss", "ds", "fs", "gs", "0"]
            [self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    // The halves are apart so that 16-bit code never waits for a merge of partial stores. A low half
    // is stored as a double word, since the compiler may load it as one, and that would wait too.
    low: [[u8; 4]; 16],
    high: [u16; 16],
    pub ip: u16,
    pub flags: Flags,
}

/// A copy of the general and segment registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Values {
    low: [[u8; 4]; 16],
    high: [u16; 8],
}

impl Values {
    /// The registers up to `last_written` go word by word: a wide load of one that was just written
    /// would stall the host.
    #[inline(always)]
    pub fn copy_from(&mut self, regs: &Registers, last_written: Reg) {
        let apart = last_written as usize + 1;
        for (to, from) in self.low.iter_mut().zip(&regs.low).take(apart) {
            to[..2].copy_from_slice(&from[..2]);
        }
        self.low[apart..].copy_from_slice(&regs.low[apart..]);
        self.high.copy_from_slice(&regs.high[..8]);
    }

    #[inline(always)]
    pub fn word(&self, reg: Reg) -> u16 {
        u16::from_le_bytes(self.low[reg as usize].as_chunks().0[0])
    }

    pub fn dword(&self, reg: Reg) -> u32 {
        let high = self.high.get(reg as usize).copied().unwrap_or(0);
        u32::from(high) << 16 | u32::from(self.word(reg))
    }
}

impl Registers {
    #[inline(always)]
    pub fn word(&self, reg: Reg) -> u16 {
        u16::from_le_bytes(self.low[reg as usize].as_chunks().0[0])
    }

    #[inline(always)]
    pub fn set_word(&mut self, reg: Reg, value: u16) {
        self.low[reg as usize] = u32::from(value).to_le_bytes();
    }

    #[inline(always)]
    pub fn byte(&self, reg: Reg) -> u8 {
        match (reg as usize).checked_sub(4) {
            None => self.low[reg as usize][0],
            Some(number) => {
                rarely();
                self.low[number][1]
            }
        }
    }

    #[inline(always)]
    pub fn set_byte(&mut self, reg: Reg, value: u8) {
        let mut merge = |number: usize, shift: u32| {
            // Less the top bit, which is zero anyway, or the compiler would store the byte alone.
            let others = u32::from_le_bytes(self.low[number]) & !(0xFF << shift | 1 << 31);
            self.low[number] = (others | u32::from(value) << shift).to_le_bytes();
        };
        match (reg as usize).checked_sub(4) {
            None => merge(reg as usize, 0),
            Some(number) => {
                rarely();
                merge(number, 8);
            }
        }
    }

    #[inline(always)]
    pub fn dword(&self, reg: Reg) -> u32 {
        u32::from(self.high[reg as usize]) << 16 | u32::from(self.word(reg))
    }

    #[inline(always)]
    pub fn set_dword(&mut self, reg: Reg, value: u32) {
        self.high[reg as usize] = (value >> 16) as u16;
        self.set_word(reg, value as u16);
    }

    /// The address in a pair such as DS:DX.
    #[inline(always)]
    pub fn far(&self, segment: Reg, offset: Reg) -> Far {
        Far::new(self.word(segment), self.word(offset))
    }

    pub fn set_far(&mut self, segment: Reg, offset: Reg, address: Far) {
        self.set_word(segment, address.segment);
        self.set_word(offset, address.offset);
    }

    #[inline(always)]
    pub fn cs_ip(&self) -> Far {
        Far::new(self.cs(), self.ip)
    }

    #[inline(always)]
    pub fn set_cs_ip(&mut self, target: Far) {
        self.set_word(Reg::Cs, target.segment);
        self.ip = target.offset;
    }

    #[inline(always)]
    pub fn ss_sp(&self) -> Far {
        self.far(Reg::Ss, Reg::Sp)
    }
}

macro_rules! named {
    ($type:ty, $get:ident, $set:ident: $($reg:ident $name:ident $setter:ident),*) => {
        // Every register has its pair of accessors, whether or not a service uses it yet.
        #[allow(dead_code)]
        impl Registers {$(
            #[inline(always)]
            pub fn $name(&self) -> $type {
                self.$get(Reg::$reg)
            }

            #[inline(always)]
            pub fn $setter(&mut self, value: $type) {
                self.$set(Reg::$reg, value);
            }
        )*}
    };
}

named!(u16, word, set_word: Ax ax set_ax, Cx cx set_cx, Dx dx set_dx, Bx bx set_bx, Sp sp set_sp,
    Bp bp set_bp, Si si set_si, Di di set_di, Es es set_es, Cs cs set_cs, Ss ss set_ss, Ds ds set_ds);
named!(u8, byte, set_byte: Ax al set_al, Cx cl set_cl, Dx dl set_dl, Bx bl set_bl,
    Sp ah set_ah, Bp ch set_ch, Si dh set_dh, Di bh set_bh);
