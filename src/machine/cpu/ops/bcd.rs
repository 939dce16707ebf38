//! Decimal adjustments: `daa` and `das` for two digits in a byte, the others for one.

use super::arithmetic::{Add, Binary, logic};
use super::prelude::*;

/// `daa`: corrects AL after adding two packed numbers. Sets S Z A P C.
pub fn daa(cpu: &mut impl Access, _: &Op) -> Executed {
    let correction = packed_correction(cpu);
    let al = cpu.regs.al().wrapping_add(correction);
    set_packed(cpu, al)
}

/// `das`: corrects AL after subtracting two packed numbers. Sets S Z A P C.
pub fn das(cpu: &mut impl Access, _: &Op) -> Executed {
    let correction = packed_correction(cpu);
    // Later chips count a borrow from correcting the low digit as well.
    let borrows = cpu.model != Model::I8086 && cpu.regs.al() < correction & 0x0F;
    let flags = &mut cpu.regs.flags;
    flags.set_carry(flags.carry() || borrows);
    let al = cpu.regs.al().wrapping_sub(correction);
    set_packed(cpu, al)
}

/// 6 for each digit that is out of range or has carried; sets A and C to match.
fn packed_correction(cpu: &mut impl Access) -> u8 {
    let (al, model) = (cpu.regs.al(), cpu.model);
    let flags = &mut cpu.regs.flags;
    let highest = if model == Model::I8086 && flags.auxiliary() { 0x9F } else { 0x99 };
    let low = flags.auxiliary() || al & 0x0F > 9;
    flags.set_carry(flags.carry() || al > highest);
    flags.set_auxiliary(low);
    u8::from(low) * 0x06 + u8::from(flags.carry()) * 0x60
}

fn set_packed(cpu: &mut impl Access, al: u8) -> Executed {
    cpu.regs.set_al(al);
    cpu.regs.flags.set_result(al);
    Ok(Onward::Next)
}

/// `aaa`: corrects AL after adding two digits, carrying into AH. Sets A and C.
pub fn aaa(cpu: &mut impl Access, _: &Op) -> Executed {
    adjust_digit(cpu, 1)
}

/// `aas`: corrects AL after subtracting two digits, borrowing from AH. Sets A and C.
pub fn aas(cpu: &mut impl Access, _: &Op) -> Executed {
    adjust_digit(cpu, -1)
}

fn adjust_digit(cpu: &mut impl Access, sign: i8) -> Executed {
    let model = cpu.model;
    let regs = &mut cpu.regs;
    let out_of_range = regs.flags.auxiliary() || regs.al() & 0x0F > 9;
    if out_of_range {
        // The 8086 corrects AL alone; on later chips the correction can carry into AH.
        if model == Model::I8086 {
            regs.set_al(regs.al().wrapping_add_signed(6 * sign));
        } else {
            regs.set_ax(regs.ax().wrapping_add_signed((6 * sign).into()));
        }
        regs.set_ah(regs.ah().wrapping_add_signed(sign));
    }
    regs.set_al(regs.al() & 0x0F);
    regs.flags.set_auxiliary(out_of_range);
    regs.flags.set_carry(out_of_range);
    Ok(Onward::Next)
}

/// `aam`: splits AL into the digits AH and AL, in the base that follows the opcode. Sets S Z P.
pub fn aam(cpu: &mut impl Access, op: &Op) -> Executed {
    let (al, base) = (cpu.regs.al(), op.immediate as u8);
    // With a base of zero the flags are already those of a zero result when the error is raised.
    let low = logic(&mut cpu.regs.flags, al.checked_rem(base).unwrap_or(0));
    let high = al.checked_div(base).ok_or(Abort::DivideError)?;
    cpu.regs.set_ax(u16::from_le_bytes([low, high]));
    Ok(Onward::Next)
}

/// `aad`: joins the digits AH and AL into AL. Sets S Z P.
pub fn aad(cpu: &mut impl Access, op: &Op) -> Executed {
    let regs = &mut cpu.regs;
    let (tens, units) = (regs.ah().wrapping_mul(op.immediate as u8), regs.al());
    let joined = Add::apply(&mut regs.flags, units, tens);
    regs.set_ax(joined.into());
    Ok(Onward::Next)
}
