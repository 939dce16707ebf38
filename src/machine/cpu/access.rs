//! The two ways in which an instruction reaches memory.
//!
//! [`Fast`] serves plain RAM and gives up on anything else, and the instruction is then run again
//! through [`Careful`]. So an instruction changes no register until its last access has succeeded.

use super::flags::Flags;
use super::registers::Reg;
use super::width::Width;
use super::{Bus, Cpu};
use crate::memory::{Far, Linear};
use iced_x86::Instruction;
use std::ops::{Deref, DerefMut, Range};

/// Why an instruction did not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    NeedsCare,
    DivideError,
    BoundExceeded,
    InvalidOpcode,
}

pub trait Access: DerefMut<Target = Cpu> {
    fn read<W: Width>(&mut self, at: Far) -> Result<W, Abort>;
    fn write<W: Width>(&mut self, at: Far, value: W) -> Result<(), Abort>;
    fn modify<W: Width>(
        &mut self,
        at: Far,
        change: impl FnOnce(&mut Flags, W) -> W,
    ) -> Result<(), Abort>;

    /// Pushes the values in order.
    #[inline(always)]
    fn push<W: Width, const N: usize>(&mut self, values: [W; N]) -> Result<(), Abort> {
        let mut top = self.regs.ss_sp();
        for value in values {
            top = top.plus(W::BYTES.wrapping_neg());
            self.write(top, value)?;
        }
        self.regs.set_word(Reg::Sp, top.offset);
        Ok(())
    }

    /// Pops `N` values; the first is the one that was on top.
    #[inline(always)]
    fn pop<W: Width, const N: usize>(&mut self) -> Result<[W; N], Abort> {
        let mut top = self.regs.ss_sp();
        let mut values = [W::cut(0); N];
        for value in &mut values {
            *value = self.read(top)?;
            top = top.plus(W::BYTES);
        }
        self.regs.set_word(Reg::Sp, top.offset);
        Ok(values)
    }
}

pub struct Fast<'a> {
    pub cpu: &'a mut Cpu,
    /// The time before the instruction.
    pub now: u64,
}

impl Access for Fast<'_> {
    #[inline(always)]
    fn read<W: Width>(&mut self, at: Far) -> Result<W, Abort> {
        W::read_plain(&self.memory, at).ok_or(Abort::NeedsCare)
    }

    #[inline(always)]
    fn write<W: Width>(&mut self, at: Far, value: W) -> Result<(), Abort> {
        self.modify(at, |_, _| value)
    }

    #[inline(always)]
    fn modify<W: Width>(
        &mut self,
        at: Far,
        change: impl FnOnce(&mut Flags, W) -> W,
    ) -> Result<(), Abort> {
        let Cpu { regs, memory, .. } = self.cpu;
        W::modify_plain(memory, at, |old| change(&mut regs.flags, old)).ok_or(Abort::NeedsCare)
    }
}

/// Reaches everything. Here the clock is exact, and IP already points at the next instruction.
pub struct Careful<'a> {
    pub cpu: &'a mut Cpu,
    pub bus: &'a mut dyn Bus,
    pub instruction: &'a Instruction,
}

impl Careful<'_> {
    /// Whether an access to plain RAM can be left out of what an observer is told.
    #[inline(always)]
    fn may_go_unseen(&self) -> bool {
        !self.is_stepped && !self.memory.has_touches()
    }

    /// Where a value lies, if that is in the video window and nobody wants to know of it.
    #[inline(always)]
    fn unseen_in_video<W: Width>(&self, at: Far) -> Option<Range<Linear>> {
        let span = self.memory.mapped_span(at, W::BYTES.into()).filter(|_| self.may_go_unseen())?;
        Some(span.start as Linear..span.end as Linear)
    }

    #[inline(never)]
    fn read_bytes(&mut self, at: Far, count: u16) -> u32 {
        (0..count).fold(0, |value, i| {
            value | u32::from(self.cpu.memory.load(at.plus(i).on_bus(), self.bus)) << (8 * i)
        })
    }

    #[inline(never)]
    fn write_bytes(&mut self, at: Far, count: u16, value: u32) {
        for i in 0..count {
            self.cpu.memory.open(at.plus(i).on_bus());
            self.cpu.memory.store(at.plus(i).on_bus(), (value >> (8 * i)) as u8, self.bus);
        }
    }
}

impl Access for Careful<'_> {
    fn read<W: Width>(&mut self, at: Far) -> Result<W, Abort> {
        if let Some(value) = W::read_plain(&self.memory, at).filter(|_| self.may_go_unseen()) {
            return Ok(value);
        }
        Ok(W::cut(match self.unseen_in_video::<W>(at) {
            Some(span) => span.zip(0..).fold(0, |value, (address, i)| {
                value | u32::from(self.bus.read_mapped(address)) << (8 * i)
            }),
            None => self.read_bytes(at, W::BYTES),
        }))
    }

    fn write<W: Width>(&mut self, at: Far, value: W) -> Result<(), Abort> {
        if let Some(span) = self.unseen_in_video::<W>(at) {
            let bytes = span.zip(value.wide().to_le_bytes());
            bytes.for_each(|(address, byte)| self.bus.write_mapped(address, byte));
        } else if !self.may_go_unseen()
            || W::modify_plain(&mut self.memory, at, |_| value).is_none()
        {
            self.write_bytes(at, W::BYTES, value.wide());
        }
        Ok(())
    }

    fn modify<W: Width>(
        &mut self,
        at: Far,
        change: impl FnOnce(&mut Flags, W) -> W,
    ) -> Result<(), Abort> {
        let old = self.read(at)?;
        let new = change(&mut self.regs.flags, old);
        self.write(at, new)
    }
}

macro_rules! deref_to_cpu {
    ($($path:ident),*) => {$(
        impl Deref for $path<'_> {
            type Target = Cpu;

            #[inline(always)]
            fn deref(&self) -> &Cpu {
                self.cpu
            }
        }

        impl DerefMut for $path<'_> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut Cpu {
                self.cpu
            }
        }
    )*};
}

deref_to_cpu!(Fast, Careful);
