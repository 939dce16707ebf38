//! Shifts and rotates. A count of zero changes no flag. C is the last bit moved out, and O says
//! that the last move changed the top bit. Shifts set S Z P too; rotates do not.

use super::arithmetic::logic;
use super::prelude::*;
use iced_x86::OpKind;

pub trait Shift {
    /// `count` is at least 1.
    fn apply<W: Width>(flags: &mut Flags, value: W, count: u32) -> W;
}

#[inline(always)]
pub fn by_one<O: Shift, W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    op.modify::<W, D>(cpu, |flags, value| O::apply(flags, value, 1))
}

#[inline(always)]
pub fn by_count<O: Shift, W: Width, D: Form, S: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let count = op.source::<u8, S>(cpu)?;
    // The 8086 shifts by the whole of CL; later chips use only five bits.
    let count = if cpu.model == Model::I8086 { count } else { count & 0x1F };
    op.modify::<W, D>(cpu, |flags, value| match count {
        0 => value,
        _ => O::apply(flags, value, count.into()),
    })
}

macro_rules! shifts {
    ($($(#[$doc:meta])* $name:ident($flags:ident, $value:pat, $count:pat) $body:block)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Shift for $name {
            #[inline(always)]
            fn apply<W: Width>($flags: &mut Flags, $value: W, $count: u32) -> W $body
        }
    )*};
}

shifts! {
    Shl(flags, value, count) {
        let moved = u64::from(value.wide()) << count.min(63);
        let result = moved_left(flags, W::cut(moved as u32), moved >> W::BITS & 1 != 0);
        with_result(flags, result)
    }

    Shr(flags, value, count) {
        let all_but_last = u64::from(value.wide()) >> (count - 1).min(63);
        let result = moved_right(flags, W::cut((all_but_last >> 1) as u32), all_but_last & 1 != 0);
        with_result(flags, result)
    }

    /// Copies the sign into the bits that it frees.
    Sar(flags, value, count) {
        let all_but_last = value.signed() >> (count - 1).min(31);
        let result = moved_right(flags, W::cut((all_but_last >> 1) as u32), all_but_last & 1 != 0);
        with_result(flags, result)
    }

    Rol(flags, value, count) {
        let result = W::cut(rotated(value.wide().into(), W::BITS, count % W::BITS) as u32);
        moved_left(flags, result, result.wide() & 1 != 0)
    }

    Ror(flags, value, count) {
        let result = W::cut(rotated(value.wide().into(), W::BITS, W::BITS - count % W::BITS) as u32);
        moved_right(flags, result, result.top_bit())
    }

    /// Rotates a ring of the operand and the carry.
    Rcl(flags, value, count) {
        let ring = rotated(with_carry(flags, value), W::BITS + 1, count % (W::BITS + 1));
        moved_left(flags, W::cut(ring as u32), ring >> W::BITS & 1 != 0)
    }

    Rcr(flags, value, count) {
        let size = W::BITS + 1;
        let ring = rotated(with_carry(flags, value), size, size - count % size);
        moved_right(flags, W::cut(ring as u32), ring >> W::BITS & 1 != 0)
    }

    /// The 8086's undocumented `setmo`, where later chips have a second `shl`.
    SetMinusOne(flags, _, _) {
        logic(flags, W::cut(u32::MAX))
    }
}

/// `shld`: shifts left, filling from the top of the source.
pub fn shld<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    double_shift(cpu, op, |flags, value: W, fill, count| {
        let joined = (u128::from(value.wide()) << W::BITS | u128::from(fill.wide())) << count;
        moved_left(flags, W::cut((joined >> W::BITS) as u32), joined >> (2 * W::BITS) & 1 != 0)
    })
}

/// `shrd`: shifts right, filling from the bottom of the source.
pub fn shrd<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    double_shift(cpu, op, |flags, value: W, fill, count| {
        let joined = (u64::from(fill.wide()) << W::BITS | u64::from(value.wide())) >> (count - 1);
        moved_right(flags, W::cut((joined >> 1) as u32), joined & 1 != 0)
    })
}

fn double_shift<W: Width>(
    cpu: &mut Careful,
    op: &Op,
    shift: fn(&mut Flags, W, W, u32) -> W,
) -> Executed {
    let by_cl = cpu.instruction.op2_kind() == OpKind::Register;
    let count = if by_cl { cpu.regs.cl().into() } else { op.immediate } & 0x1F;
    if count == 0 {
        return Ok(Onward::Next);
    }
    let fill = op.source::<W, Any>(cpu)?;
    op.modify::<W, Any>(cpu, |flags, value| {
        let result = shift(flags, value, fill, count);
        with_result(flags, result)
    })
}

/// The low `size` bits of `value` rotated left; the bits above them are rubbish.
#[inline(always)]
fn rotated(value: u64, size: u32, count: u32) -> u64 {
    value << count | value >> (size - count)
}

#[inline(always)]
fn with_carry<W: Width>(flags: &Flags, value: W) -> u64 {
    u64::from(flags.carry()) << W::BITS | u64::from(value.wide())
}

#[inline(always)]
fn moved_left<W: Width>(flags: &mut Flags, result: W, carry: bool) -> W {
    flags.set_carry_and_overflow(carry, result.top_bit() != carry);
    result
}

#[inline(always)]
fn moved_right<W: Width>(flags: &mut Flags, result: W, carry: bool) -> W {
    flags.set_carry_and_overflow(carry, (result ^ W::cut(result.wide() << 1)).top_bit());
    result
}

#[inline(always)]
fn with_result<W: Width>(flags: &mut Flags, result: W) -> W {
    flags.set_result(result);
    result
}
