//! From bytes to an iced-x86 instruction, as the chosen chip reads them, and on to operands.

use super::op::{Op, Operand, OperandKind, UNLINKED};
use super::registers::Reg;
use super::{Model, chain};
use crate::memory::{Far, Memory};
use iced_x86::{Code, Decoder, DecoderOptions, Instruction, OpKind, Register};

pub const MAX_LENGTH: usize = 15;

/// Leaves out what later chips made of prefixes that these ignore.
const OPTIONS: u32 = DecoderOptions::NO_INVALID_CHECK
    | DecoderOptions::NO_PAUSE
    | DecoderOptions::NO_MPFX_0FBC
    | DecoderOptions::NO_MPFX_0FBD;

const REG_FIELD: u8 = 0b0011_1000;
const POP_DS: u8 = 0x1F;
const MOV_REG_RM: u8 = 0x8A;

/// The instruction in RAM or ROM at `at`.
pub fn at(memory: &Memory, at: Far, model: Model) -> Instruction {
    let bytes = match memory.bytes().get(at.on_bus() as usize..).and_then(<[u8]>::first_chunk) {
        Some(bytes) if at.offset.checked_add(MAX_LENGTH as u16).is_some() => *bytes,
        _ => std::array::from_fn(|i| memory.peek(at.plus(i as u16).on_bus())),
    };
    instruction(bytes, at.offset, model)
}

/// The instruction that starts `bytes`. An invalid one is at least a byte long.
pub fn instruction(mut bytes: [u8; MAX_LENGTH], ip: u16, model: Model) -> Instruction {
    let opcode = if model == Model::I8086 { spell_as_later_chips_do(&mut bytes) } else { None };
    let mut instruction = Decoder::with_ip(16, &bytes, ip.into(), OPTIONS).decode();
    match opcode {
        Some(0x0F) => instruction.set_op0_register(Register::CS),
        Some(0xD8..=0xDF) => instruction.set_code(Code::Fnop),
        _ => {}
    }
    instruction
}

/// The 8086 ignores some bits of its opcodes, and later chips gave those patterns new meanings.
/// Rewrites the instruction in the form that all chips share, and returns its true opcode.
fn spell_as_later_chips_do(bytes: &mut [u8]) -> Option<u8> {
    let mut rest = bytes;
    while let [prefix @ (0x26 | 0x2E | 0x36 | 0x3E | 0xF0..=0xF3), after @ ..] = rest {
        if *prefix == 0xF1 {
            *prefix = 0xF0; // lock
        }
        rest = after;
    }
    let [opcode, modrm, ..] = rest else { return None };
    let true_opcode = *opcode;
    match true_opcode {
        0x0F => *opcode = POP_DS,       // pop cs, once the register is changed
        0x60..=0x6F => *opcode |= 0x10, // the conditional jumps
        0xC0 | 0xC1 | 0xC8 | 0xC9 => *opcode |= 0x02, // ret and retf
        0x8C | 0x8E => *modrm &= !0b0010_0000, // there are four segment registers
        0x8F | 0xC6 | 0xC7 => *modrm &= !REG_FIELD, // pop and mov
        0xD8..=0xDF => *opcode = MOV_REG_RM, // esc, of which only the length matters
        0xFE | 0xFF if *modrm & REG_FIELD >= 2 << 3 => {
            *opcode = 0xFF; // call, jmp and push have no byte form
            if *modrm & REG_FIELD == 7 << 3 {
                *modrm &= !0b0000_1000; // push
            }
        }
        _ => {}
    }
    Some(true_opcode)
}

/// The instruction's operands, in an op that still lacks its handler.
pub(super) fn operands(instruction: &Instruction, cs: u16, position: u8) -> Op {
    let none = Operand { kind: OperandKind::Immediate, reg: Reg::Ax };
    let at = Far::new(cs, instruction.ip16());
    let mut op = Op {
        run: chain::with_care,
        immediate: 0,
        link: 0,
        link_cost: UNLINKED,
        displacement: instruction.memory_displacement32() as u16,
        next_ip: instruction.next_ip16(),
        linear: at.linear(),
        at,
        destination: none,
        source: none,
        segment: register(instruction.memory_segment()),
        base: register(instruction.memory_base()),
        index: register(instruction.memory_index()),
        scale: instruction.memory_index_scale() as u8,
        position,
    };
    // Last to first, so that the first immediate is the one that stays.
    for number in (0..instruction.op_count()).rev() {
        let mut operand = none;
        match instruction.op_kind(number) {
            OpKind::Register => {
                operand = Operand {
                    kind: OperandKind::Register,
                    reg: register(instruction.op_register(number)),
                };
            }
            OpKind::Memory if op.index == Reg::Zero => operand.kind = OperandKind::Memory,
            OpKind::Memory => operand.kind = OperandKind::Indexed,
            OpKind::NearBranch16 | OpKind::NearBranch32 => {
                op.immediate = instruction.near_branch_target() as u32;
            }
            OpKind::FarBranch16 | OpKind::FarBranch32 => {
                let target =
                    Far::new(instruction.far_branch_selector(), instruction.far_branch16());
                op.immediate = target.to_u32();
            }
            _ => op.immediate = instruction.try_immediate(number).unwrap_or(0) as u32,
        }
        match number {
            0 => op.destination = operand,
            1 => op.source = operand,
            _ => {}
        }
    }
    op
}

/// The address of the instruction's memory operand.
pub fn memory_operand(instruction: &Instruction, regs: &super::Registers) -> Far {
    operands(instruction, 0, 0).memory(regs)
}

/// The register's place in [`super::Registers`]; `Zero` for none, or one that is not there.
/// ST(i) is given by its number.
pub fn register(register: Register) -> Reg {
    let number = |first: Register| register as usize - first as usize;
    match register {
        _ if (Register::AL..=Register::BH).contains(&register) => {
            Reg::GENERAL[number(Register::AL)]
        }
        _ if (Register::AX..=Register::DI).contains(&register) => {
            Reg::GENERAL[number(Register::AX)]
        }
        _ if (Register::EAX..=Register::EDI).contains(&register) => {
            Reg::GENERAL[number(Register::EAX)]
        }
        _ if register.is_st() => Reg::GENERAL[number(Register::ST0)],
        _ if register.is_segment_register() => Reg::SEGMENTS[number(Register::ES)],
        _ => Reg::Zero,
    }
}
