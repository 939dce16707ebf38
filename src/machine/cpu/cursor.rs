//! Where a chain is, and when.

use super::Cpu;
use super::access::Fast;
use super::op::Op;
use super::op_pointer::OpPointer;
use std::ops::Deref;

/// Handlers pass it on in two of the host's registers.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub op: OpPointer<'a>,
    /// The steps from the start of the op's block to [`Cpu::chain_limit`].
    pub spare: i64,
}

impl<'a> Cursor<'a> {
    /// At an op whose turn it is now.
    #[inline(always)]
    pub fn entering(op: OpPointer<'a>, cpu: &Cpu) -> Self {
        Self { op, spare: cpu.chain_limit.wrapping_sub(cpu.clock) as i64 + i64::from(op.position) }
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self { op: self.op.next(), ..self }
    }

    /// The time before the op.
    #[inline(always)]
    pub fn now(self, cpu: &Cpu) -> u64 {
        cpu.chain_limit.wrapping_add_signed(i64::from(self.position) - self.spare)
    }

    #[inline(always)]
    pub fn fast(self, cpu: &mut Cpu) -> Fast<'_> {
        Fast { now: self.now(cpu), cpu }
    }
}

impl Deref for Cursor<'_> {
    type Target = Op;

    #[inline(always)]
    fn deref(&self) -> &Op {
        &self.op
    }
}
