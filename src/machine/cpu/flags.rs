//! The flags. Zero, sign, parity and auxiliary carry are worked out from the last result only when
//! read; carry and overflow fall out of the host's own arithmetic, so they are kept as they come.

use super::Model;
use super::width::Width;

/// The flags' places in the flags word.
pub mod bit {
    pub const CARRY: u16 = 0x0001;
    pub const PARITY: u16 = 0x0004;
    pub const AUXILIARY: u16 = 0x0010;
    pub const ZERO: u16 = 0x0040;
    pub const SIGN: u16 = 0x0080;
    pub const TRAP: u16 = 0x0100;
    pub const INTERRUPT: u16 = 0x0200;
    pub const DIRECTION: u16 = 0x0400;
    pub const OVERFLOW: u16 = 0x0800;
}

const ALWAYS_SET: u16 = 0x0002;
/// Reads as ones on the 8086: how programs tell it from later chips.
const TOP_NIBBLE: u16 = 0xF000;
/// IOPL and NT, which a 386 stores even in real mode.
const SYSTEM_BITS: u16 = 0x7000;

#[derive(Clone, Copy, Debug)]
pub struct Flags {
    /// The last result, sign-extended. Zero is read from the low half and sign from the top bit;
    /// bit 32 differing from its neighbours inverts the parity. So any three values fit.
    result: u64,
    /// Bit 4 is the auxiliary carry.
    nibble_carries: u8,
    pub carry: bool,
    pub overflow: bool,
    pub trap: bool,
    pub interrupt: bool,
    pub direction: bool,
    system: u16,
}

impl Flags {
    #[inline(always)]
    pub fn zero(&self) -> bool {
        self.result as u32 == 0
    }

    #[inline(always)]
    pub fn sign(&self) -> bool {
        (self.result as i64) < 0
    }

    #[inline(always)]
    pub fn parity(&self) -> bool {
        ((self.result ^ self.result >> 32) as u8).count_ones().is_multiple_of(2)
    }

    #[inline(always)]
    pub fn auxiliary(&self) -> bool {
        self.nibble_carries & 0x10 != 0
    }

    /// Sets zero, sign and parity from a result.
    #[inline(always)]
    pub fn set_result<W: Width>(&mut self, result: W) {
        self.result = i64::from(result.signed()) as u64;
    }

    /// Sets the auxiliary carry from an addition or subtraction.
    #[inline(always)]
    pub fn set_auxiliary_from<W: Width>(&mut self, a: W, b: W, result: W) {
        self.nibble_carries = (a ^ b ^ result).wide() as u8;
    }

    #[inline(always)]
    pub fn set_auxiliary(&mut self, value: bool) {
        self.nibble_carries = u8::from(value) << 4;
    }

    pub fn set_zero(&mut self, zero: bool) {
        self.set_zero_sign_parity(zero, self.sign(), self.parity());
    }

    #[inline(always)]
    fn set_zero_sign_parity(&mut self, zero: bool, sign: bool, parity: bool) {
        self.result = u64::from(!zero) << 8 | u64::from(!parity) << 32 | u64::from(sign) << 63;
    }

    /// The flags word, as `pushf` gives it.
    #[inline]
    pub fn word(&self, model: Model) -> u16 {
        let place = |set: bool, bit: u16| u16::from(set) * bit;
        ALWAYS_SET
            | place(self.carry, bit::CARRY)
            | place(self.parity(), bit::PARITY)
            | place(self.auxiliary(), bit::AUXILIARY)
            | place(self.zero(), bit::ZERO)
            | place(self.sign(), bit::SIGN)
            | place(self.trap, bit::TRAP)
            | place(self.interrupt, bit::INTERRUPT)
            | place(self.direction, bit::DIRECTION)
            | place(self.overflow, bit::OVERFLOW)
            | if model == Model::I8086 { TOP_NIBBLE } else { self.system }
    }

    #[inline]
    pub fn from_word(word: u16) -> Self {
        let has = |bit: u16| word & bit != 0;
        let mut flags = Self {
            result: 0,
            nibble_carries: word as u8,
            carry: has(bit::CARRY),
            overflow: has(bit::OVERFLOW),
            trap: has(bit::TRAP),
            interrupt: has(bit::INTERRUPT),
            direction: has(bit::DIRECTION),
            system: word & SYSTEM_BITS,
        };
        flags.set_zero_sign_parity(has(bit::ZERO), has(bit::SIGN), has(bit::PARITY));
        flags
    }

    /// Whether a condition holds, by its number in the low nibble of `jcc` and `setcc`.
    #[inline(always)]
    pub fn holds(&self, condition: u8) -> bool {
        let less = self.sign() != self.overflow;
        let met = match condition >> 1 {
            0 => self.overflow,
            1 => self.carry,
            2 => self.zero(),
            3 => self.carry | self.zero(),
            4 => self.sign(),
            5 => self.parity(),
            6 => less,
            _ => less | self.zero(),
        };
        met != (condition & 1 != 0)
    }
}

impl Default for Flags {
    fn default() -> Self {
        Self::from_word(0)
    }
}

impl PartialEq for Flags {
    fn eq(&self, other: &Self) -> bool {
        self.word(Model::I386) == other.word(Model::I386)
    }
}

impl Eq for Flags {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flags_word_survives_the_lazy_form() {
        for word in 0..=u16::MAX {
            let flags = Flags::from_word(word);
            assert_eq!(flags.word(Model::I386), word & 0x7FD5 | 0x0002);
            assert_eq!(flags.word(Model::I8086), word & 0x0FD5 | 0xF002);
        }
    }
}
