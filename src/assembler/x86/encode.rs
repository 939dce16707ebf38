//! From an instruction to its bytes, and the values that follow them.

use arrayvec::ArrayVec;

use super::table::Waiting;
use super::template::{Slot, Template, V, Widths};
use super::{
    Instruction, MemoryOperand, OperandKind, Prefixes, Problem, Processor, address, branch,
    matching,
};
use crate::Dialect;
use crate::quantity::Quantity;
use crate::source::SourceRange;

pub const MAX_HEAD_BYTES: usize = 15;
const REGISTER_MODE: u8 = 0xC0;

/// The processor and mode to assemble for, and the choices in which assemblers differ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    /// 16 or 32.
    pub bits: u8,
    pub processor: Processor,
    /// `mov ax, bx` is 8B C3, not 89 D8.
    pub loads_register_first: bool,
    /// `add ax, 5` is 05 05 00, not 83 C0 05.
    pub prefers_accumulator: bool,
    /// `and`, `or` and `xor` may use opcode 83, which Intel once left undocumented for them.
    pub short_logic_immediates: bool,
    /// `int 3` is CC.
    pub int3_is_short: bool,
    pub waits_before_x87: bool,
    /// Before the 386, a conditional jump that cannot reach is rebuilt around a `jmp`.
    pub rebuilds_conditions: bool,
    /// So is one to another segment, and a `loop` or `jcxz`.
    pub rebuilds_far_branches: bool,
    /// A value that is too large for its place is refused, not cut with a warning.
    pub overflow_is_error: bool,
}

impl Encoding {
    pub fn of(dialect: Dialect) -> Self {
        let is_nasm = dialect == Dialect::Nasm;
        Self {
            bits: 16,
            processor: if is_nasm { Processor::Later } else { Processor::I8086 },
            loads_register_first: !is_nasm,
            prefers_accumulator: !is_nasm,
            short_logic_immediates: true,
            int3_is_short: !is_nasm,
            waits_before_x87: false,
            rebuilds_conditions: is_nasm || dialect == Dialect::Masm,
            rebuilds_far_branches: dialect == Dialect::Emu8086,
            overflow_is_error: !is_nasm,
        }
    }

    /// The size of operands and addresses that needs no prefix.
    pub fn native_size(&self) -> u8 {
        self.bits / 8
    }

    pub(super) fn require(&self, needed: Processor) -> Result<(), Problem> {
        if needed <= self.processor { Ok(()) } else { Err(Problem::NeedsProcessor(needed)) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldKind {
    Plain,
    /// A byte that the processor extends to this many.
    Extended(u8),
    /// A target, counted from the field's end.
    Relative,
}

/// A displacement, immediate or target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueField {
    pub value: Quantity,
    pub size: u8,
    pub kind: FieldKind,
    pub range: SourceRange,
}

#[derive(Debug, Default)]
pub(crate) struct Encoded {
    /// Prefixes, opcode, ModR/M and SIB.
    pub head: ArrayVec<u8, MAX_HEAD_BYTES>,
    pub fields: ArrayVec<ValueField, 2>,
}

/// An encoding whose prefixes are still being gathered.
pub(super) struct Draft {
    pub prefixes: Prefixes,
    encoded: Encoded,
}

/// `here` is where the instruction will start.
pub(crate) fn encode(
    instruction: &Instruction,
    how: &Encoding,
    here: Quantity,
) -> Result<Encoded, Problem> {
    let forms = instruction.mnemonic.0;
    let mut draft = match forms.branch.and_then(|kind| branch::draft(kind, instruction, how, here))
    {
        Some(drafted) => drafted?,
        None => {
            let (template, width) = matching::choose(instruction, how)?;
            Draft::from_template(template, width, instruction, how)?
        }
    };
    draft.prefixes.wait |= match forms.waiting {
        Waiting::Never => false,
        Waiting::On8087 => how.waits_before_x87,
        Waiting::Always => true,
    };
    for (index, byte) in draft.prefixes.bytes(how.native_size()).into_iter().enumerate() {
        draft.encoded.head.insert(index, byte);
    }
    Ok(draft.encoded)
}

impl Draft {
    pub fn new(prefixes: Prefixes) -> Self {
        Self { prefixes, encoded: Encoded::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.encoded.head.extend(bytes.iter().copied());
    }

    pub fn add_field(&mut self, value: Quantity, size: u8, kind: FieldKind, range: SourceRange) {
        self.encoded.fields.push(ValueField { value, size, kind, range });
    }

    fn from_template(
        template: &Template,
        width: Option<u8>,
        instruction: &Instruction,
        how: &Encoding,
    ) -> Result<Self, Problem> {
        let mut draft = Self::new(instruction.prefixes);
        let (mut opcode, mut reg, mut rm, mut sib) = (template.opcode, template.digit, None, None);
        let width = width.unwrap_or(0);
        if width > 1 {
            draft.prefixes.operand_size.get_or_insert(width);
            if let Widths::All(bit) = template.widths {
                opcode |= u32::from(bit);
            }
        }
        for (index, (&slot, operand)) in template.slots.iter().zip(instruction.operands).enumerate()
        {
            match (&operand.kind, slot) {
                (OperandKind::Register(register), _) => {
                    if matches!(slot, Slot::Reg(_) | Slot::Special(_) | Slot::Twice) {
                        reg = register.number;
                    }
                    if matches!(slot, Slot::Rm(_) | Slot::RmReg(_) | Slot::Twice) {
                        rm = Some(REGISTER_MODE | register.number);
                    }
                    if matches!(slot, Slot::InOpcode(_) | Slot::St) {
                        opcode += u32::from(register.number);
                    }
                }
                (OperandKind::Memory(memory), _) => {
                    let (modrm, own_sib) = draft.add_address(memory, index, operand.range, how)?;
                    (rm, sib) = (Some(modrm).filter(|_| slot != Slot::Direct), own_sib);
                }
                (&OperandKind::Immediate(value), Slot::Imm(size)) => {
                    let size = if size == V { width } else { size };
                    draft.add_field(value, size, FieldKind::Plain, operand.range);
                }
                (&OperandKind::Immediate(value), Slot::SignedByte) => {
                    draft.add_field(value, 1, FieldKind::Extended(width), operand.range);
                }
                _ => {}
            }
        }
        draft.push(&opcode.to_be_bytes()[(opcode.leading_zeros() as usize / 8).min(3)..]);
        draft.encoded.head.extend(rm.map(|rm| rm | reg << 3).into_iter().chain(sib));
        Ok(draft)
    }

    /// Gives its part of ModR/M, and SIB.
    fn add_address(
        &mut self,
        memory: &MemoryOperand,
        index: usize,
        range: SourceRange,
        how: &Encoding,
    ) -> Result<(u8, Option<u8>), Problem> {
        let asked_size = memory.address_size.or(self.prefixes.address_size);
        let address = address::resolve(memory, asked_size.unwrap_or(how.native_size()))
            .filter(|address| asked_size.is_none_or(|size| size == address.address_size))
            .ok_or(Problem::BadAddress(index))?;
        if self.prefixes.segment.zip(memory.segment).is_some_and(|(one, other)| one != other) {
            return Err(Problem::TwoOverrides);
        }
        self.prefixes.segment = self.prefixes.segment.or(memory.segment);
        self.prefixes.address_size = Some(address.address_size);
        match address.displacement_size {
            0 => {}
            1 => {
                let kind = FieldKind::Extended(address.address_size);
                self.add_field(address.displacement, 1, kind, range);
            }
            size => self.add_field(address.displacement, size, FieldKind::Plain, range),
        }
        Ok((address.modrm, address.sib))
    }
}
