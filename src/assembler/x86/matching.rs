//! Chooses the form of an instruction that takes its operands, or the best reason why none does.

use super::template::{ANY, Slot, Template, V, Widths};
use super::{
    Distance, Encoding, Instruction, OperandKind, Problem, Processor, RegisterClass, TypedOperand,
};

/// The form, and the width in bytes that it is used at.
pub fn choose(
    instruction: &Instruction,
    how: &Encoding,
) -> Result<(&'static Template, Option<u8>), Problem> {
    let operands = instruction.operands;
    let mut best = Problem::OperandCount;
    for template in &instruction.mnemonic.0.templates {
        if template.slots.len() != operands.len() {
            continue;
        }
        let mut pairs = template.slots.iter().zip(operands);
        let problem =
            if pairs.all(|(&slot, operand)| takes(slot, operand)) && (template.is_chosen)(how) {
                match width(template, operands, how) {
                    Ok(width) => return Ok((template, width)),
                    Err(problem) => problem,
                }
            } else {
                Problem::NoForm
            };
        if problem.nearness() > best.nearness() {
            best = problem;
        }
    }
    Err(if best == Problem::NoForm { name_the_rule(instruction) } else { best })
}

/// Whether the operand is of the slot's kind, sizes aside.
#[inline]
fn takes(slot: Slot, operand: &TypedOperand) -> bool {
    use Slot::*;
    match (&operand.kind, slot) {
        (OperandKind::Register(register), _) => match slot {
            Reg(_) | Rm(_) | RmReg(_) | Twice | InOpcode(_) => register.is_general(),
            Accumulator => register.is_general() && register.number == 0,
            Is(wanted) => *register == wanted,
            Special(class) => register.class == class,
            St => register.class == RegisterClass::Float,
            _ => false,
        },
        (OperandKind::Memory(_), Rm(_) | Mem(_)) | (OperandKind::Immediate(_), Imm(_)) => true,
        (OperandKind::Memory(memory), Direct) => {
            !memory.address.has_registers() && memory.displacement_size != Some(1)
        }
        (OperandKind::Memory(_), NearMem) => {
            matches!(operand.distance, None | Some(Distance::Near))
        }
        (OperandKind::Memory(_), FarMem) => operand.distance == Some(Distance::Far),
        (OperandKind::Immediate(_), SignedByte) => operand.size == Some(1) || !operand.is_strict,
        (OperandKind::Immediate(value), Exactly(wanted)) => {
            operand.size.is_none() && (value.is_unknown || value.as_number() == Some(wanted.into()))
        }
        _ => false,
    }
}

/// The size that a slot wants, and the size that the operand offers for it.
fn sizes(slot: Slot, operand: &TypedOperand) -> (u8, Option<u8>) {
    use Slot::*;
    let offered = operand.known_size();
    match slot {
        Reg(size) | Rm(size) | Mem(size) | RmReg(size) | InOpcode(size) | Imm(size) => {
            (size, offered)
        }
        Twice | Accumulator | Direct | NearMem => (V, offered),
        FarMem => (V, offered.map(|size| size.saturating_sub(2))),
        SignedByte => (V, offered.filter(|&size| size != 1)),
        Is(_) | Special(_) | St | Exactly(_) => (ANY, None),
    }
}

fn width(
    template: &Template,
    operands: &[TypedOperand],
    how: &Encoding,
) -> Result<Option<u8>, Problem> {
    let memory = || operands.iter().position(|own| matches!(own.kind, OperandKind::Memory(_)));
    let mut shared: Option<(usize, u8)> = None;
    for (index, (&slot, operand)) in template.slots.iter().zip(operands).enumerate() {
        match (sizes(slot, operand), shared) {
            ((ANY, _), _) => {}
            ((_, None), _) if template.needs_size => return Err(Problem::NoSize(index)),
            ((V, Some(size)), None) => shared = Some((index, size)),
            ((V, Some(size)), Some((_, first))) if size != first => {
                return Err(Problem::SizeMismatch);
            }
            ((V, _) | (_, None), _) => {}
            ((wanted, Some(size)), _) if wanted != size => return Err(Problem::WrongSize(index)),
            _ => {}
        }
    }
    let width = match (template.widths, shared) {
        (Widths::None, _) => None,
        (Widths::Only(width), None) => Some(width),
        (Widths::Native, None) => Some(how.native_size()),
        (_, None) => return Err(Problem::NoSize(memory().unwrap_or(0))),
        (Widths::Only(width), Some((_, size))) if size == width => Some(size),
        (Widths::All(_), Some((_, size @ (1 | 2 | 4))))
        | (Widths::Wide | Widths::Native, Some((_, size @ (2 | 4)))) => Some(size),
        (_, Some((index, _))) => return Err(Problem::WrongSize(index)),
    };
    if let (Some(Slot::SignedByte), Some(last)) = (template.slots.last(), operands.last())
        && !is_short_enough(last, width.unwrap_or(2))
    {
        return Err(Problem::NoForm);
    }
    let needed = if width == Some(4) && (shared.is_some() || template.widths != Widths::Only(4)) {
        Processor::I386
    } else {
        Processor::I8086
    };
    how.require(template.processor.max(needed)).map(|()| width)
}

fn is_short_enough(operand: &TypedOperand, width: u8) -> bool {
    let OperandKind::Immediate(value) = operand.kind else {
        return false;
    };
    operand.size == Some(1)
        || value.is_unknown
        || value.as_number().is_some_and(|number| extends_from_byte(number, width))
}

/// Whether the low byte, with its sign extended to `width`, gives the number back.
pub fn extends_from_byte(number: i64, width: u8) -> bool {
    let unused_bits = 64 - 8 * u32::from(width);
    i8::try_from(number << unused_bits >> unused_bits).is_ok()
}

/// The rule of the processor that the operands break, if it is one that beginners meet.
fn name_the_rule(instruction: &Instruction) -> Problem {
    use OperandKind::*;
    let is_segment = |operand: &TypedOperand| matches!(operand.kind, Register(register) if register.class == RegisterClass::Segment);
    let segment = instruction.operands.iter().position(is_segment);
    let is_move = instruction.mnemonic.name() == "mov";
    let kinds: Vec<_> = instruction.operands.iter().map(|operand| &operand.kind).collect();
    match (&kinds[..], segment) {
        ([Memory(_), Memory(_)], _) => Problem::MemoryToMemory,
        ([_, Immediate(_)], Some(0)) if is_move => Problem::ImmediateToSegment,
        _ if is_move && instruction.operands.iter().all(is_segment) => Problem::SegmentToSegment,
        ([Immediate(_), ..], _) if instruction.mnemonic.name() != "out" => Problem::ConstantFirst,
        (_, Some(index)) if !is_move => Problem::SegmentNotAllowed(index),
        _ => Problem::NoForm,
    }
}
