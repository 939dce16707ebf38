//! Jumps, calls and loops to a label, in the shortest form that reaches it.

use super::encode::Draft;
use super::{
    Distance, Encoding, FieldKind, Instruction, OperandKind, Problem, Processor, RegisterName,
    TypedOperand,
};
use crate::quantity::Quantity;

const JMP_SHORT: u8 = 0xEB;
const JMP_NEAR: u8 = 0xE9;
const JMP_FAR: u8 = 0xEA;
const CALL_NEAR: u8 = 0xE8;
const CALL_FAR: u8 = 0x9A;
const JCC_SHORT: u8 = 0x70;
const JCC_NEAR: [u8; 2] = [0x0F, 0x80];
const SHORT_LENGTH: i64 = 2;

#[derive(Clone, Copy, Debug)]
pub enum Branch {
    Jump,
    Call,
    /// With the condition's number. Its lowest bit negates it.
    Conditional(u8),
    /// `loop` and `jcxz`, which are only ever short.
    Counted {
        opcode: u8,
        counter_size: Option<u8>,
    },
}

/// `here` is where the instruction starts. `None` if the operands are for the other forms to judge.
pub fn draft(
    branch: Branch,
    instruction: &Instruction,
    how: &Encoding,
    here: Quantity,
) -> Option<Result<Draft, Problem>> {
    let mut draft = Draft::new(instruction.prefixes);
    let operand = match (instruction.operands, branch) {
        ([operand], _) => operand,
        ([operand, counter], Branch::Counted { counter_size: None, .. }) => {
            let OperandKind::Register(name @ (RegisterName::CX | RegisterName::ECX)) = counter.kind
            else {
                return None;
            };
            draft.prefixes.address_size = Some(name.size());
            operand
        }
        _ => return None,
    };
    let drafted = match (operand.kind, operand.distance) {
        (OperandKind::FarPointer { segment, offset }, _) => {
            draft.far(branch, segment, offset, operand, how)
        }
        (OperandKind::Immediate(target), Some(Distance::Far)) => target
            .segment()
            .ok_or(Problem::FarConstant)
            .and_then(|segment| draft.far(branch, segment, target, operand, how)),
        (OperandKind::Immediate(target), _) => draft.relative(branch, target, operand, how, here),
        _ if matches!(branch, Branch::Jump | Branch::Call) => return None,
        _ => Err(Problem::NeedsLabel),
    };
    Some(drafted.map(|()| draft))
}

impl Draft {
    fn offset_size(&mut self, operand: &TypedOperand, how: &Encoding) -> Result<u8, Problem> {
        let size = operand.size.unwrap_or(how.native_size());
        match size {
            2 => {}
            4 => how.require(Processor::I386)?,
            _ => return Err(Problem::WrongSize(0)),
        }
        self.prefixes.operand_size.get_or_insert(size);
        Ok(size)
    }

    fn far(
        &mut self,
        branch: Branch,
        segment: Quantity,
        offset: Quantity,
        operand: &TypedOperand,
        how: &Encoding,
    ) -> Result<(), Problem> {
        let size = self.offset_size(operand, how)?;
        match branch {
            Branch::Jump => self.push(&[JMP_FAR]),
            Branch::Call => self.push(&[CALL_FAR]),
            _ if how.rebuilds_far_branches => self.push_detour(branch, size + 3, JMP_FAR),
            _ => return Err(Problem::NeedsLabel),
        }
        self.add_field(offset, size, FieldKind::Plain, operand.range);
        self.add_field(segment, 2, FieldKind::Plain, operand.range);
        Ok(())
    }

    fn relative(
        &mut self,
        branch: Branch,
        target: Quantity,
        operand: &TypedOperand,
        how: &Encoding,
        here: Quantity,
    ) -> Result<(), Problem> {
        if let Branch::Counted { counter_size: Some(size), .. } = branch {
            how.require(if size == 4 { Processor::I386 } else { Processor::I8086 })?;
            self.prefixes.address_size = Some(size);
        }
        let short_end = SHORT_LENGTH + self.prefixes.bytes(how.native_size()).len() as i64;
        let distance = target.minus(here).and_then(|difference| difference.as_number());
        let reaches = target.is_unknown
            || distance.is_some_and(|bytes| i8::try_from(bytes.wrapping_sub(short_end)).is_ok());
        let has_near_form = match branch {
            Branch::Jump | Branch::Call => true,
            Branch::Conditional(_) => how.processor >= Processor::I386,
            Branch::Counted { .. } => false,
        };
        let is_counted = matches!(branch, Branch::Counted { .. });
        let can_rebuild = how.rebuilds_far_branches || how.rebuilds_conditions && !is_counted;
        let is_short = match operand.distance {
            Some(distance) => distance == Distance::Short,
            None if !has_near_form && !can_rebuild => true,
            None => reaches && operand.size.is_none() && !operand.is_strict,
        };
        let short_opcode = match branch {
            Branch::Jump => Some(JMP_SHORT),
            Branch::Call => None,
            Branch::Conditional(condition) => Some(JCC_SHORT + condition),
            Branch::Counted { opcode, .. } => Some(opcode),
        };
        if let Some(opcode) = short_opcode.filter(|_| is_short) {
            self.push(&[opcode]);
            self.add_field(target, 1, FieldKind::Relative, operand.range);
            return Ok(());
        }
        let size = self.offset_size(operand, how)?;
        match branch {
            Branch::Jump => self.push(&[JMP_NEAR]),
            Branch::Call => self.push(&[CALL_NEAR]),
            Branch::Conditional(condition) if has_near_form => {
                self.push(&[JCC_NEAR[0], JCC_NEAR[1] + condition]);
            }
            _ if can_rebuild => self.push_detour(branch, size + 1, JMP_NEAR),
            Branch::Conditional(_) => return Err(Problem::NeedsProcessor(Processor::I386)),
            Branch::Counted { .. } => return Err(Problem::NoForm),
        }
        self.add_field(target, size, FieldKind::Relative, operand.range);
        Ok(())
    }

    /// Short jumps that reach `jump`, of `length` bytes, when the branch is taken, and else pass it.
    fn push_detour(&mut self, branch: Branch, length: u8, jump: u8) {
        match branch {
            Branch::Conditional(condition) => self.push(&[JCC_SHORT + (condition ^ 1), length]),
            Branch::Counted { opcode, .. } => self.push(&[opcode, 2, JMP_SHORT, length]),
            Branch::Jump | Branch::Call => {}
        }
        self.push(&[jump]);
    }
}
