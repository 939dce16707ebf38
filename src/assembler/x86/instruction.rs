//! An instruction as a front end understood it.

use arrayvec::ArrayVec;

use super::encode::MAX_HEAD_BYTES;
use super::{Mnemonic, RegisterName};
use crate::quantity::Quantity;
use crate::source::SourceRange;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction<'a> {
    pub mnemonic: Mnemonic,
    pub prefixes: Prefixes,
    pub operands: &'a [TypedOperand],
    pub range: SourceRange,
}

/// The prefixes that the source spells out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prefixes {
    pub wait: bool,
    /// The byte of `rep` or `repne`.
    pub repeat: Option<u8>,
    pub lock: bool,
    pub segment: Option<RegisterName>,
    /// In bytes.
    pub operand_size: Option<u8>,
    pub address_size: Option<u8>,
}

impl Prefixes {
    /// Adds the prefix of that name, if it is one.
    pub fn add(&mut self, lower_case: &[u8]) -> bool {
        match lower_case {
            b"rep" | b"repe" | b"repz" => self.repeat = Some(0xF3),
            b"repne" | b"repnz" => self.repeat = Some(0xF2),
            b"lock" => self.lock = true,
            b"o16" => self.operand_size = Some(2),
            b"o32" => self.operand_size = Some(4),
            b"a16" => self.address_size = Some(2),
            b"a32" => self.address_size = Some(4),
            _ => return false,
        }
        true
    }

    /// In the order that they are emitted. `native` is the size that needs no prefix.
    pub fn bytes(self, native: u8) -> ArrayVec<u8, MAX_HEAD_BYTES> {
        const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];
        let mut bytes = ArrayVec::new();
        let mut add = |prefix: Option<u8>| _ = prefix.map(|byte| bytes.push(byte));
        let other_size = |size: Option<u8>, byte| size.filter(|&size| size != native).map(|_| byte);
        add(self.wait.then_some(0x9B));
        add(self.repeat);
        add(self.lock.then_some(0xF0));
        add(self.segment.and_then(|name| SEGMENT_PREFIXES.get(usize::from(name.number)).copied()));
        add(other_size(self.operand_size, 0x66));
        add(other_size(self.address_size, 0x67));
        bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Distance {
    Short,
    Near,
    Far,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedOperand {
    pub kind: OperandKind,
    /// In bytes, if the source gave one. That of a far pointer in memory includes its segment.
    pub size: Option<u8>,
    pub distance: Option<Distance>,
    /// Whether the shorter forms that would hold the same value are ruled out.
    pub is_strict: bool,
    pub range: SourceRange,
}

impl TypedOperand {
    pub fn new(kind: OperandKind, range: SourceRange) -> Self {
        Self { kind, size: None, distance: None, is_strict: false, range }
    }

    /// A register's own size, or else the one given.
    pub fn known_size(&self) -> Option<u8> {
        match self.kind {
            OperandKind::Register(register) => Some(register.size()),
            _ => self.size,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum OperandKind {
    Register(RegisterName),
    /// Also the target of a jump or call.
    Immediate(Quantity),
    Memory(MemoryOperand),
    FarPointer {
        segment: Quantity,
        offset: Quantity,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryOperand {
    /// An override, which is emitted even where it changes nothing.
    pub segment: Option<RegisterName>,
    /// With its registers.
    pub address: Quantity,
    /// In bytes, if the source insists on one.
    pub displacement_size: Option<u8>,
    pub address_size: Option<u8>,
    /// Which of two unscaled 32-bit registers is the base, if not the first.
    pub base: Option<RegisterName>,
    /// Whether a lone 32-bit register stays an index even where a base would be shorter.
    pub keeps_index: bool,
}

impl MemoryOperand {
    pub fn new(address: Quantity) -> Self {
        Self {
            segment: None,
            address,
            displacement_size: None,
            address_size: None,
            base: None,
            keeps_index: false,
        }
    }
}
