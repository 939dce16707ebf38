//! Bytes, words and double words behind one trait, so that an instruction is written once.

use super::registers::{Reg, Registers};
use crate::memory::{Far, Memory};
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A result with its carry and its signed overflow.
pub type Carried<W> = (W, bool, bool);

pub trait Width:
    Copy
    + Eq
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    const BITS: u32;
    const BYTES: u16 = (Self::BITS / 8) as u16;
    /// The upper half of a product or dividend: AH (by its byte number), DX or EDX.
    const UPPER: Reg = if Self::BITS == 8 { Reg::Sp } else { Reg::Dx };

    /// The low bits of `value`.
    fn cut(value: u32) -> Self;
    fn wide(self) -> u32;
    fn signed(self) -> i32;
    fn plus(self, other: Self) -> Carried<Self>;
    fn minus(self, other: Self) -> Carried<Self>;

    fn get(regs: &Registers, reg: Reg) -> Self;
    fn put(self, regs: &mut Registers, reg: Reg);

    fn elements(bytes: &[u8]) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone;
    fn fill(self, bytes: &mut [u8]);

    fn read_plain(memory: &Memory, at: Far) -> Option<Self>;
    fn modify_plain(memory: &mut Memory, at: Far, change: impl FnOnce(Self) -> Self) -> Option<()>;

    #[inline(always)]
    fn top_bit(self) -> bool {
        self.signed() < 0
    }
}

macro_rules! width {
    ($type:ty, $signed:ty, $get:ident, $set:ident) => {
        impl Width for $type {
            const BITS: u32 = <$type>::BITS;

            #[inline(always)]
            fn cut(value: u32) -> Self {
                value as $type
            }

            #[inline(always)]
            fn wide(self) -> u32 {
                self.into()
            }

            #[inline(always)]
            fn signed(self) -> i32 {
                (self as $signed).into()
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Carried<Self> {
                let (sum, carry) = self.overflowing_add(other);
                (sum, carry, (self as $signed).overflowing_add(other as $signed).1)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Carried<Self> {
                let (difference, overflow) = (self as $signed).overflowing_sub(other as $signed);
                (difference as $type, self < other, overflow)
            }

            #[inline(always)]
            fn get(regs: &Registers, reg: Reg) -> Self {
                regs.$get(reg)
            }

            #[inline(always)]
            fn put(self, regs: &mut Registers, reg: Reg) {
                regs.$set(reg, self);
            }

            #[inline(always)]
            fn elements(
                bytes: &[u8],
            ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                bytes.as_chunks().0.iter().map(|&element| Self::from_le_bytes(element))
            }

            #[inline(always)]
            fn fill(self, bytes: &mut [u8]) {
                bytes.as_chunks_mut().0.fill(self.to_le_bytes());
            }

            #[inline(always)]
            fn read_plain(memory: &Memory, at: Far) -> Option<Self> {
                memory.plain(at).map(Self::from_le_bytes)
            }

            #[inline(always)]
            fn modify_plain(
                memory: &mut Memory,
                at: Far,
                change: impl FnOnce(Self) -> Self,
            ) -> Option<()> {
                let bytes = memory.plain_mut(at)?;
                *bytes = change(Self::from_le_bytes(*bytes)).to_le_bytes();
                Some(())
            }
        }
    };
}

width!(u8, i8, byte, set_byte);
width!(u16, i16, word, set_word);
width!(u32, i32, dword, set_dword);
