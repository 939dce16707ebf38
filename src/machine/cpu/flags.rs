//! The flags. A subtraction only notes its operands, since most are a `cmp` of which one jump asks
//! one question. After anything else zero, sign and parity are worked out from the result when read;
//! carry and overflow fall out of the host's own arithmetic, so they are kept as they come.

use super::Model;
use super::width::{Carried, Width};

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

/// Beside a result, so that zero, sign and parity can have any three values.
const INVERTS_PARITY: i64 = 1 << 32;
const IS_NEGATIVE: i64 = 1 << 33;

#[derive(Clone, Copy)]
pub struct Flags {
    /// The last result, sign-extended to 32 bits. Or minus a width: then
    /// O S Z A P C are those of `minuend - subtrahend` in that many bits.
    result: i64,
    minuend: i32,
    subtrahend: i32,
    /// Bit 4 is the auxiliary carry.
    nibble_carries: u8,
    carry: bool,
    overflow: bool,
    pub trap: bool,
    pub interrupt: bool,
    pub direction: bool,
    system: u16,
}

impl Flags {
    #[inline(always)]
    fn subtraction(&self) -> Option<(i32, i32)> {
        (self.result < 0).then_some((self.minuend, self.subtrahend))
    }

    #[inline(always)]
    fn result(&self) -> i64 {
        let Some((a, b)) = self.subtraction() else { return self.result };
        let unused = self.result as u32 % 32;
        ((a.wrapping_sub(b) << unused >> unused) as u32).into()
    }

    #[inline(always)]
    pub fn carry(&self) -> bool {
        self.subtraction().map_or(self.carry, |(a, b)| (a as u32) < b as u32)
    }

    #[inline(always)]
    pub fn overflow(&self) -> bool {
        self.subtraction().map_or(self.overflow, |(a, b)| self.sign() != (a < b))
    }

    #[inline(always)]
    pub fn zero(&self) -> bool {
        self.subtraction().map_or(self.result as u32 == 0, |(a, b)| a == b)
    }

    #[inline(always)]
    pub fn sign(&self) -> bool {
        self.result() & (1 << 31 | IS_NEGATIVE) != 0
    }

    #[inline(always)]
    pub fn parity(&self) -> bool {
        let result = self.result();
        (result as u8).count_ones().is_multiple_of(2) == (result & INVERTS_PARITY == 0)
    }

    #[inline(always)]
    pub fn auxiliary(&self) -> bool {
        self.nibble_carries() & 0x10 != 0
    }

    #[inline(always)]
    fn nibble_carries(&self) -> u8 {
        self.subtraction().map_or(self.nibble_carries, |(a, b)| (a ^ b ^ a.wrapping_sub(b)) as u8)
    }

    /// Sets O S Z A P C as `a - b` does.
    #[inline(always)]
    pub fn set_subtraction<W: Width>(&mut self, a: W, b: W) {
        self.result = -i64::from(W::BITS);
        (self.minuend, self.subtrahend) = (a.signed(), b.signed());
    }

    /// Sets O S Z A P C for what has come of adding or subtracting `a` and `b`.
    #[inline(always)]
    pub fn set_arithmetic<W: Width>(&mut self, a: W, b: W, (result, carry, overflow): Carried<W>) {
        (self.carry, self.overflow) = (carry, overflow);
        self.nibble_carries = (a ^ b ^ result).wide() as u8;
        self.result = (result.signed() as u32).into();
    }

    /// The same, but keeps the carry.
    #[inline(always)]
    pub fn set_step<W: Width>(&mut self, a: W, (result, _, overflow): Carried<W>) {
        self.settle();
        self.set_arithmetic(a, W::cut(1), (result, self.carry, overflow));
    }

    /// Works out the flags of a subtraction, before only some of them change.
    #[inline(always)]
    fn settle(&mut self) {
        if self.subtraction().is_some() {
            (self.carry, self.overflow, self.nibble_carries, self.result) =
                (self.carry(), self.overflow(), self.nibble_carries(), self.result());
        }
    }

    /// Sets zero, sign and parity from a result.
    #[inline(always)]
    pub fn set_result<W: Width>(&mut self, result: W) {
        self.settle();
        self.result = (result.signed() as u32).into();
    }

    #[inline(always)]
    pub fn set_carry(&mut self, value: bool) {
        self.settle();
        self.carry = value;
    }

    #[inline(always)]
    pub fn set_carry_and_overflow(&mut self, carry: bool, overflow: bool) {
        self.settle();
        (self.carry, self.overflow) = (carry, overflow);
    }

    pub fn set_auxiliary(&mut self, value: bool) {
        self.settle();
        self.nibble_carries = u8::from(value) << 4;
    }

    pub fn set_zero(&mut self, zero: bool) {
        self.settle();
        self.result = result_with(zero, self.sign(), self.parity());
    }

    /// The flags word, as `pushf` gives it.
    #[inline]
    pub fn word(&self, model: Model) -> u16 {
        let place = |set: bool, bit: u16| u16::from(set) * bit;
        ALWAYS_SET
            | place(self.carry(), bit::CARRY)
            | place(self.parity(), bit::PARITY)
            | place(self.auxiliary(), bit::AUXILIARY)
            | place(self.zero(), bit::ZERO)
            | place(self.sign(), bit::SIGN)
            | place(self.trap, bit::TRAP)
            | place(self.interrupt, bit::INTERRUPT)
            | place(self.direction, bit::DIRECTION)
            | place(self.overflow(), bit::OVERFLOW)
            | if model == Model::I8086 { TOP_NIBBLE } else { self.system }
    }

    #[inline]
    pub fn from_word(word: u16) -> Self {
        let has = |bit: u16| word & bit != 0;
        Self {
            result: result_with(has(bit::ZERO), has(bit::SIGN), has(bit::PARITY)),
            minuend: 0,
            subtrahend: 0,
            nibble_carries: word as u8,
            carry: has(bit::CARRY),
            overflow: has(bit::OVERFLOW),
            trap: has(bit::TRAP),
            interrupt: has(bit::INTERRUPT),
            direction: has(bit::DIRECTION),
            system: word & SYSTEM_BITS,
        }
    }

    /// Whether a condition holds, by its number in the low nibble of `jcc` and `setcc`.
    #[inline(always)]
    pub fn holds(&self, condition: u8) -> bool {
        let met = match (condition >> 1, self.subtraction()) {
            (0, _) => self.overflow(),
            (1, _) => self.carry(),
            (2, _) => self.zero(),
            (3, Some((a, b))) => a as u32 <= b as u32,
            (3, None) => self.carry() | self.zero(),
            (4, _) => self.sign(),
            (5, _) => self.parity(),
            (6, Some((a, b))) => a < b,
            (6, None) => self.sign() != self.overflow(),
            (_, Some((a, b))) => a <= b,
            (_, None) => self.zero() | (self.sign() != self.overflow()),
        };
        met != (condition & 1 != 0)
    }
}

#[inline(always)]
fn result_with(zero: bool, sign: bool, parity: bool) -> i64 {
    i64::from(!zero) << 8 | (i64::from(!parity) * INVERTS_PARITY) | (i64::from(sign) * IS_NEGATIVE)
}

impl std::fmt::Debug for Flags {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:04X}", self.word(Model::I386))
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

    fn check_subtraction<W: Width>(a: u32, b: u32) {
        let (a, b) = (W::cut(a), W::cut(b));
        let [mut noted, mut worked_out] = [Flags::default(); 2];
        noted.set_subtraction(a, b);
        worked_out.set_arithmetic(a, b, a.minus(b));
        let conditions = |flags: Flags| std::array::from_fn::<_, 16, _>(|it| flags.holds(it as u8));
        assert_eq!((noted, conditions(noted)), (worked_out, conditions(worked_out)));
        noted.settle();
        assert_eq!(noted, worked_out);
    }

    #[test]
    fn a_noted_subtraction_has_the_flags_of_one_worked_out() {
        let edges = [0, 0x10, 0x80, 0x100, 0x8000, 0x1_0000, 0x8000_0000u32];
        let values = edges.map(|edge| [edge.wrapping_sub(1), edge, edge + 1]).concat();
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            check_subtraction::<u8>(a, b);
            check_subtraction::<u16>(a, b);
            check_subtraction::<u32>(a, b);
        }
    }

    #[test]
    fn every_flags_word_survives_the_lazy_form() {
        for word in 0..=u16::MAX {
            let flags = Flags::from_word(word);
            assert_eq!(flags.word(Model::I386), word & 0x7FD5 | 0x0002);
            assert_eq!(flags.word(Model::I8086), word & 0x0FD5 | 0xF002);
        }
    }
}
