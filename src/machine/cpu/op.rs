//! An instruction after decoding: its handler and its operands, resolved.

use super::access::{Abort, Access};
use super::chain::Handler;
use super::flags::Flags;
use super::registers::{Reg, Registers};
use super::width::Width;
use crate::memory::{Far, Linear};

/// A cost for which no chain has the time.
pub const UNLINKED: i16 = i16::MAX;

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Onward {
    Next,
    /// To the near target in the immediate.
    Branch,
    /// To CS:IP, which the instruction has set.
    Jump,
    /// As `Jump`, but the run loop must look first: an interrupt or a trap may be due.
    Leave,
}

/// What an instruction gives back.
pub type Executed = Result<Onward, Abort>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Register,
    Immediate,
    /// Memory at a register plus a constant, or at either.
    Memory,
    /// Memory at `[bx + si]`, `[ebx + esi * 4]` and the like.
    Indexed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub kind: OperandKind,
    pub reg: Reg,
}

/// An operand's kind, known when a handler is compiled, so that the handler has no test for it.
pub trait Form {
    fn kind(operand: Operand) -> OperandKind;
}

macro_rules! forms {
    ($($(#[$doc:meta])* $name:ident($operand:pat) => $kind:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Form for $name {
            #[inline(always)]
            fn kind($operand: Operand) -> OperandKind {
                $kind
            }
        }
    )*};
}

forms! {
    R(_) => OperandKind::Register;
    I(_) => OperandKind::Immediate;
    M(_) => OperandKind::Memory;
    X(_) => OperandKind::Indexed;
    /// Decided as it runs: for the rare forms.
    Any(operand) => operand.kind;
}

#[derive(Clone, Copy)]
pub struct Op {
    pub run: Handler,
    pub immediate: u32,
    /// How many bytes away the op is that a taken branch goes to.
    pub link: i32,
    /// What taking the link adds to the clock: the steps of this block so far, less the target's
    /// position. Until there is a link it is [`UNLINKED`].
    pub link_cost: i16,
    pub displacement: u16,
    /// Where the instruction is, in both forms.
    pub at: Far,
    pub linear: Linear,
    pub next_ip: u16,
    pub destination: Operand,
    pub source: Operand,
    pub segment: Reg,
    pub base: Reg,
    pub index: Reg,
    pub scale: u8,
    /// The instructions before this one in its block.
    pub position: u8,
}

impl Op {
    /// The memory operand's address. Offsets wrap at 64 KiB, with 32-bit addressing too.
    #[inline(always)]
    pub fn address(&self, regs: &Registers, kind: OperandKind) -> Far {
        let index = match kind {
            OperandKind::Memory => 0,
            _ => regs.word(self.index).wrapping_mul(self.scale.into()),
        };
        let offset = regs.word(self.base).wrapping_add(index).wrapping_add(self.displacement);
        Far::new(regs.word(self.segment), offset)
    }

    /// The address of whichever operand is in memory.
    #[inline(always)]
    pub fn memory(&self, regs: &Registers) -> Far {
        self.address(regs, OperandKind::Indexed)
    }

    #[inline(always)]
    fn read<W: Width, F: Form>(&self, cpu: &mut impl Access, operand: Operand) -> Result<W, Abort> {
        match F::kind(operand) {
            OperandKind::Register => Ok(W::get(&cpu.regs, operand.reg)),
            OperandKind::Immediate => Ok(W::cut(self.immediate)),
            kind => cpu.read(self.address(&cpu.regs, kind)),
        }
    }

    #[inline(always)]
    pub fn source<W: Width, F: Form>(&self, cpu: &mut impl Access) -> Result<W, Abort> {
        self.read::<W, F>(cpu, self.source)
    }

    #[inline(always)]
    pub fn destination<W: Width, F: Form>(&self, cpu: &mut impl Access) -> Result<W, Abort> {
        self.read::<W, F>(cpu, self.destination)
    }

    /// Writes the destination.
    #[inline(always)]
    pub fn store<W: Width, F: Form>(&self, cpu: &mut impl Access, value: W) -> Executed {
        match F::kind(self.destination) {
            OperandKind::Register | OperandKind::Immediate => {
                value.put(&mut cpu.regs, self.destination.reg)
            }
            kind => cpu.write(self.address(&cpu.regs, kind), value)?,
        }
        Ok(Onward::Next)
    }

    /// Replaces the destination by what `change` makes of it.
    #[inline(always)]
    pub fn modify<W: Width, F: Form>(
        &self,
        cpu: &mut impl Access,
        change: impl FnOnce(&mut Flags, W) -> W,
    ) -> Executed {
        match F::kind(self.destination) {
            OperandKind::Register | OperandKind::Immediate => {
                let (regs, reg) = (&mut cpu.regs, self.destination.reg);
                let old = W::get(regs, reg);
                change(&mut regs.flags, old).put(regs, reg);
            }
            kind => cpu.modify(self.address(&cpu.regs, kind), change)?,
        }
        Ok(Onward::Next)
    }
}
