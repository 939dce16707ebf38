//! The instruction encoder: the 8086 to the 486, the x87, and the later instructions that
//! real-mode programs use, in 16- and 32-bit code.
//!
//! Left out: 64-bit code, and MMX, SSE and the other vector sets.

mod address;
mod branch;
mod encode;
mod instruction;
mod matching;
mod problem;
mod register;
mod table;
mod template;

pub(crate) use encode::{Encoding, FieldKind, ValueField, encode};
pub(crate) use instruction::{
    Distance, Instruction, MemoryOperand, OperandKind, Prefixes, TypedOperand,
};
pub(crate) use matching::extends_from_byte;
pub(crate) use problem::{NO_SIZE, Problem};
pub(crate) use register::{RegisterClass, RegisterName};
pub(crate) use table::Mnemonic;
pub(crate) use template::Processor;
