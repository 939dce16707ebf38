//! One form of an instruction: the operands that it takes, and where each goes in its bytes.

use super::{Encoding, RegisterClass, RegisterName};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Processor {
    I8086,
    I186,
    I286,
    I386,
    I486,
    Later,
}

/// The size of a slot that has the instruction's width, whichever that is.
pub const V: u8 = u8::MAX;
/// The size of memory that the instruction does not read as one value.
pub const ANY: u8 = 0;

/// What an operand may be. The numbers are sizes in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A general register, in ModR/M's `reg`.
    Reg(u8),
    /// A general register or memory, in `r/m`.
    Rm(u8),
    /// Only memory, in `r/m`.
    Mem(u8),
    /// Only a general register, in `r/m`.
    RmReg(u8),
    /// A general register, in both `reg` and `r/m`.
    Twice,
    /// A general register, added to the opcode.
    InOpcode(u8),
    /// AL, AX or EAX.
    Accumulator,
    /// This register, which the opcode implies.
    Is(RegisterName),
    /// A register of this class, in `reg`.
    Special(RegisterClass),
    /// ST(i), added to the opcode.
    St,
    /// Memory at a plain offset, with no ModR/M.
    Direct,
    /// Memory that holds an offset to jump to.
    NearMem,
    /// Memory that holds an offset and a segment.
    FarMem,
    Imm(u8),
    /// A byte that the processor extends to the instruction's width.
    SignedByte,
    /// This number, which the opcode implies.
    Exactly(u8),
}

/// The widths that a form comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Widths {
    /// It takes no operand-size prefix.
    None,
    /// A byte, or with this bit of the opcode set a word or a doubleword.
    All(u8),
    /// A word or a doubleword.
    Wide,
    /// The same, and the code's own width if no operand says.
    Native,
    Only(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Template {
    pub slots: &'static [Slot],
    /// Its bytes, the first one highest.
    pub opcode: u32,
    /// What `reg` holds when no operand is there.
    pub digit: u8,
    pub widths: Widths,
    pub processor: Processor,
    /// Whether memory must say its size, since other forms differ in nothing else.
    pub needs_size: bool,
    /// For a form that only some assemblers choose.
    pub is_chosen: fn(&Encoding) -> bool,
}

pub fn form(slots: &'static [Slot], opcode: u32) -> Template {
    Template {
        slots,
        opcode,
        digit: 0,
        widths: Widths::None,
        processor: Processor::I8086,
        needs_size: false,
        is_chosen: |_| true,
    }
}

impl Template {
    pub fn digit(self, digit: u32) -> Self {
        Self { digit: digit as u8, ..self }
    }

    pub fn widths(self, widths: Widths) -> Self {
        Self { widths, ..self }
    }

    /// With the usual `w` bit.
    pub fn all(self) -> Self {
        self.widths(Widths::All(1))
    }

    pub fn wide(self) -> Self {
        self.widths(Widths::Wide)
    }

    pub fn native(self) -> Self {
        self.widths(Widths::Native)
    }

    pub fn only(self, width: u8) -> Self {
        self.widths(Widths::Only(width))
    }

    pub fn since(self, processor: Processor) -> Self {
        Self { processor: self.processor.max(processor), ..self }
    }

    pub fn sized(self) -> Self {
        Self { needs_size: true, ..self }
    }

    pub fn when(self, is_chosen: fn(&Encoding) -> bool) -> Self {
        Self { is_chosen, ..self }
    }
}
