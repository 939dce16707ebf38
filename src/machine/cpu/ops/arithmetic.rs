//! Addition, subtraction and logic.

use super::prelude::*;
use super::shift::Shift;
use crate::cpu::width::Carried;

pub trait Binary {
    fn apply<W: Width>(flags: &mut Flags, a: W, b: W) -> W;
}

pub trait Unary {
    fn apply<W: Width>(flags: &mut Flags, a: W) -> W;
}

/// `add`, `adc`, `sub`, `sbb`, `and`, `or`, `xor`.
#[inline(always)]
pub fn binary<O: Binary, W: Width, D: Form, S: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let source = op.source::<W, S>(cpu)?;
    op.modify::<W, D>(cpu, |flags, destination| O::apply(flags, destination, source))
}

/// `cmp` and `test`: a `sub` and an `and` that keep only the flags.
#[inline(always)]
pub fn flags_only<O: Binary, W: Width, D: Form, S: Form>(
    cpu: &mut impl Access,
    op: &Op,
) -> Executed {
    let (a, b) = (op.destination::<W, D>(cpu)?, op.source::<W, S>(cpu)?);
    O::apply(&mut cpu.regs.flags, a, b);
    Ok(Onward::Next)
}

/// `inc`, `dec`, `neg`, `not`.
#[inline(always)]
pub fn unary<O: Unary, W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    op.modify::<W, D>(cpu, O::apply)
}

macro_rules! operations {
    ($trait:ident: $($(#[$doc:meta])* $name:ident($flags:pat, $($operand:ident),*) $body:block)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl $trait for $name {
            #[inline(always)]
            fn apply<W: Width>($flags: &mut Flags, $($operand: W),*) -> W $body
        }
    )*};
}

operations! { Binary:
    /// Sets O S Z A P C.
    Add(flags, a, b) {
        arithmetic(flags, a, b, a.plus(b))
    }

    /// Adds the carry too. Sets O S Z A P C.
    Adc(flags, a, b) {
        let (partial, carry, overflow) = a.plus(b);
        let (sum, late_carry, late_overflow) = partial.plus(W::cut(flags.carry().into()));
        arithmetic(flags, a, b, (sum, carry | late_carry, overflow ^ late_overflow))
    }

    /// Sets O S Z A P C.
    Sub(flags, a, b) {
        flags.set_subtraction(a, b);
        a.minus(b).0
    }

    /// Subtracts the carry too. Sets O S Z A P C.
    Sbb(flags, a, b) {
        let (partial, borrow, overflow) = a.minus(b);
        let (difference, late_borrow, late_overflow) = partial.minus(W::cut(flags.carry().into()));
        arithmetic(flags, a, b, (difference, borrow | late_borrow, overflow ^ late_overflow))
    }

    And(flags, a, b) {
        logic(flags, a & b)
    }

    Or(flags, a, b) {
        logic(flags, a | b)
    }

    Xor(flags, a, b) {
        logic(flags, a ^ b)
    }
}

operations! { Unary:
    /// Sets O S Z A P, and keeps C.
    Inc(flags, a) {
        let sum = a.plus(W::cut(1));
        flags.set_step(a, sum);
        sum.0
    }

    /// Sets O S Z A P, and keeps C.
    Dec(flags, a) {
        let difference = a.minus(W::cut(1));
        flags.set_step(a, difference);
        difference.0
    }

    /// Subtracts from zero. Sets O S Z A P C.
    Neg(flags, a) {
        Sub::apply(flags, W::cut(0), a)
    }

    /// Changes no flag.
    Not(_, a) {
        !a
    }
}

/// An operation whose flags nothing will see, so that they need not be worked out.
pub struct Quiet<O>(O);

impl<O: Binary> Binary for Quiet<O> {
    #[inline(always)]
    fn apply<W: Width>(flags: &mut Flags, a: W, b: W) -> W {
        O::apply(&mut { *flags }, a, b)
    }
}

impl<O: Unary> Unary for Quiet<O> {
    #[inline(always)]
    fn apply<W: Width>(flags: &mut Flags, a: W) -> W {
        O::apply(&mut { *flags }, a)
    }
}

impl<O: Shift> Shift for Quiet<O> {
    #[inline(always)]
    fn apply<W: Width>(flags: &mut Flags, value: W, count: u32) -> W {
        O::apply(&mut { *flags }, value, count)
    }
}

#[inline(always)]
fn arithmetic<W: Width>(flags: &mut Flags, a: W, b: W, outcome: Carried<W>) -> W {
    flags.set_arithmetic(a, b, outcome);
    outcome.0
}

/// Sets S Z P and clears O A C, as adding zero does.
#[inline(always)]
pub fn logic<W: Width>(flags: &mut Flags, result: W) -> W {
    arithmetic(flags, result, W::cut(0), (result, false, false))
}
