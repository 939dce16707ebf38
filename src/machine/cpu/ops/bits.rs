//! The 386's instructions on single bits.

use super::prelude::*;
use iced_x86::{Instruction, Mnemonic};

/// `bt`, `bts`, `btr`, `btc`: copies a bit to C, and then keeps, sets, resets or complements it.
pub fn test_bit<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    let number = op.source::<W, Any>(cpu)?;
    let bit = W::cut(1 << (number.wide() % W::BITS));
    let mut op = *op;
    // A number in a register is signed, and reaches beyond the operand in memory.
    if op.source.kind == OperandKind::Register {
        let words_away = number.signed().div_euclid(W::BITS as i32) as u16;
        op.displacement = op.displacement.wrapping_add(words_away.wrapping_mul(W::BYTES));
    }
    let value = op.destination::<W, Any>(cpu)?;
    cpu.regs.flags.set_carry(value & bit == bit);
    match cpu.instruction.mnemonic() {
        Mnemonic::Bts => op.store::<W, Any>(cpu, value | bit),
        Mnemonic::Btr => op.store::<W, Any>(cpu, value & !bit),
        Mnemonic::Btc => op.store::<W, Any>(cpu, value ^ bit),
        _ => Ok(Onward::Next),
    }
}

/// `bsf`, `bsr`: the number of the lowest or highest set bit. With none, Z is set and nothing stored.
pub fn scan<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    let value = op.source::<W, Any>(cpu)?.wide();
    cpu.regs.flags.set_zero(value == 0);
    match cpu.instruction.mnemonic() {
        _ if value == 0 => Ok(Onward::Next),
        Mnemonic::Bsf => op.store::<W, Any>(cpu, W::cut(value.trailing_zeros())),
        _ => op.store::<W, Any>(cpu, W::cut(value.ilog2())),
    }
}

/// `setcc`: 1 if the condition holds, else 0.
pub fn setcc(cpu: &mut Careful, op: &Op) -> Executed {
    let holds = cpu.regs.flags.holds(condition(cpu.instruction));
    op.store::<u8, Any>(cpu, holds.into())
}

/// The number of the instruction's condition, for [`Flags::holds`].
pub fn condition(instruction: &Instruction) -> u8 {
    // iced-x86 lists the conditions in the order of their numbers, after `None`.
    instruction.condition_code() as u8 - 1
}
