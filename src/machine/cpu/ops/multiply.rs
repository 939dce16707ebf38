//! Multiplication and division. The double-width value is in AH:AL, DX:AX or EDX:EAX.

use super::prelude::*;
use crate::cpu::Registers;

/// `mul`: O and C say that the upper half is not zero.
#[inline(always)]
pub fn mul<W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let factor = op.destination::<W, D>(cpu)?;
    let regs = &mut cpu.regs;
    let product = u64::from(W::get(regs, Reg::Ax).wide()) * u64::from(factor.wide());
    store_double::<W>(regs, product);
    set_lost(&mut regs.flags, W::cut(product as u32), product >> W::BITS != 0);
    Ok(Onward::Next)
}

/// `imul` with one operand: O and C say that the upper half is more than the lower's sign.
#[inline(always)]
pub fn imul<W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let factor = op.destination::<W, D>(cpu)?;
    let regs = &mut cpu.regs;
    let accumulator = W::get(regs, Reg::Ax);
    let product = signed_product(&mut regs.flags, accumulator, factor);
    store_double::<W>(regs, product as u64);
    Ok(Onward::Next)
}

/// `imul reg, r/m`.
pub fn imul_into<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let factor = op.source::<W, Any>(cpu)?;
    op.modify::<W, Any>(cpu, |flags, old| W::cut(signed_product(flags, old, factor) as u32))
}

/// `imul reg, r/m, immediate`.
pub fn imul_immediate<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let factor = op.source::<W, Any>(cpu)?;
    let product = signed_product(&mut cpu.regs.flags, factor, W::cut(op.immediate));
    op.store::<W, Any>(cpu, W::cut(product as u32))
}

/// `div`: a divide error if the divisor is zero or the quotient does not fit.
#[inline(always)]
pub fn div<W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let divisor = op.destination::<W, D>(cpu)?.wide();
    let regs = &mut cpu.regs;
    if W::get(regs, W::UPPER).wide() >= divisor {
        return Err(Abort::DivideError);
    }
    let (dividend, divisor) = (load_double::<W>(regs), u64::from(divisor));
    W::cut((dividend / divisor) as u32).put(regs, Reg::Ax);
    W::cut((dividend % divisor) as u32).put(regs, W::UPPER);
    Ok(Onward::Next)
}

/// `idiv`: rounds towards zero, and the remainder has the dividend's sign.
#[inline(always)]
pub fn idiv<W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let divisor = i64::from(op.destination::<W, D>(cpu)?.signed());
    let unused_bits = 64 - 2 * W::BITS;
    let dividend = ((load_double::<W>(&cpu.regs) << unused_bits) as i64) >> unused_bits;
    let largest = (1 << (W::BITS - 1)) - 1;
    // The 8086 cannot give the most negative quotient.
    let smallest = if cpu.model == Model::I8086 { -largest } else { -largest - 1 };
    let quotient = dividend
        .checked_div(divisor)
        .filter(|quotient| (smallest..=largest).contains(quotient))
        .ok_or(Abort::DivideError)?;
    W::cut(quotient as u32).put(&mut cpu.regs, Reg::Ax);
    W::cut((dividend - quotient * divisor) as u32).put(&mut cpu.regs, W::UPPER);
    Ok(Onward::Next)
}

/// `rep idiv` on the 8086, whose microcode keeps the quotient's sign in the repeat flag.
pub fn idiv_negated<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    idiv::<W, Any>(cpu, op)?;
    W::cut(W::get(&cpu.regs, Reg::Ax).wide().wrapping_neg()).put(&mut cpu.regs, Reg::Ax);
    Ok(Onward::Next)
}

#[inline(always)]
fn signed_product<W: Width>(flags: &mut Flags, a: W, b: W) -> i64 {
    let product = i64::from(a.signed()) * i64::from(b.signed());
    let lower = W::cut(product as u32);
    set_lost(flags, lower, i64::from(lower.signed()) != product);
    product
}

#[inline(always)]
fn set_lost<W: Width>(flags: &mut Flags, lower: W, lost: bool) {
    flags.set_carry_and_overflow(lost, lost);
    flags.set_result(lower);
}

#[inline(always)]
fn load_double<W: Width>(regs: &Registers) -> u64 {
    u64::from(W::get(regs, W::UPPER).wide()) << W::BITS | u64::from(W::get(regs, Reg::Ax).wide())
}

#[inline(always)]
fn store_double<W: Width>(regs: &mut Registers, value: u64) {
    W::cut(value as u32).put(regs, Reg::Ax);
    W::cut((value >> W::BITS) as u32).put(regs, W::UPPER);
}
