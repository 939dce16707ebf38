//! String instructions. The source is at SI in DS or an override, the destination at ES:DI, and
//! each pointer moves on by the element's size, downwards if D is set.
//!
//! Each round of a `rep` is a step of its own, and an interrupt can come between two.

use super::arithmetic::{Binary, Sub};
use super::prelude::*;
use super::{bulk, system};
use crate::cpu::Registers;
use iced_x86::{Instruction, OpKind};

// The instructions, as constants so that each gets handlers of its own.
pub const MOVS: u8 = 0;
pub const CMPS: u8 = 1;
pub const STOS: u8 = 2;
pub const LODS: u8 = 3;
pub const SCAS: u8 = 4;
pub const INS: u8 = 5;
pub const OUTS: u8 = 6;

/// One round of an instruction that needs only memory. `cmps` and `scas` set the flags as `cmp` does.
#[inline(always)]
fn round<const WHICH: u8, W: Width>(cpu: &mut impl Access, op: &Op) -> Result<(), Abort> {
    let (source, destination) = pointers(&cpu.regs, op);
    let value: W = match WHICH {
        STOS | SCAS => W::get(&cpu.regs, Reg::Ax),
        _ => cpu.read(source)?,
    };
    match WHICH {
        MOVS | STOS => cpu.write(destination, value)?,
        CMPS | SCAS => {
            let other = cpu.read(destination)?;
            Sub::apply(&mut cpu.regs.flags, value, other);
        }
        _ => value.put(&mut cpu.regs, Reg::Ax),
    }
    Ok(())
}

/// One round of any of them. `ins` and `outs` use the port in DX.
fn careful_round<const WHICH: u8, W: Width>(cpu: &mut Careful, op: &Op) -> Result<(), Abort> {
    let (source, destination) = pointers(&cpu.regs, op);
    match WHICH {
        INS => {
            let value: W = system::read_port(cpu, cpu.regs.dx());
            cpu.write(destination, value)
        }
        OUTS => {
            let value: W = cpu.read(source)?;
            system::write_port(cpu, cpu.regs.dx(), value);
            Ok(())
        }
        _ => round::<WHICH, W>(cpu, op),
    }
}

/// Whether [`once`] serves: no `rep`, and 16-bit pointers.
pub fn is_simple(instruction: &Instruction) -> bool {
    !has_repeat(instruction) && !has_wide_pointers(instruction)
}

#[inline(always)]
pub fn once<const WHICH: u8, W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    round::<WHICH, W>(cpu, op)?;
    advance::<WHICH, W, u16>(&mut cpu.regs, 1);
    Ok(Onward::Next)
}

/// The general case.
pub fn repeated<const WHICH: u8, W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    if has_wide_pointers(cpu.instruction) {
        repeat::<WHICH, W, u32>(cpu, op)
    } else {
        repeat::<WHICH, W, u16>(cpu, op)
    }
}

/// `P` is the width of the pointers and of the count in CX.
fn repeat<const WHICH: u8, W: Width, P: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    if !has_repeat(cpu.instruction) {
        careful_round::<WHICH, W>(cpu, op)?;
        advance::<WHICH, W, P>(&mut cpu.regs, 1);
        return Ok(Onward::Next);
    }
    let while_equal = cpu.instruction.has_repe_prefix();
    let mut left = P::get(&cpu.regs, Reg::Cx).wide();
    let mut try_bulk = true;
    while left > 0 {
        let allowed = u64::from(left).min(cpu.deadline - cpu.clock) as u32;
        let (source, destination) = pointers(&cpu.regs, op);
        let job = bulk::Sweep { source, destination, rounds: allowed, while_equal };
        let in_bulk = if try_bulk { bulk::run::<WHICH, W>(cpu, job) } else { None };
        // What could not be done in bulk once is not worth scanning again for each round.
        try_bulk = false;
        let rounds = match in_bulk {
            Some(rounds) => rounds,
            None => careful_round::<WHICH, W>(cpu, op).map(|()| 1)?,
        };
        advance::<WHICH, W, P>(&mut cpu.regs, rounds);
        left -= rounds;
        P::cut(left).put(&mut cpu.regs, Reg::Cx);
        // The caller counts the last round.
        cpu.clock += u64::from(rounds) - 1;

        if left == 0 || (matches!(WHICH, CMPS | SCAS) && cpu.regs.flags.zero() != while_equal) {
            break;
        }
        if cpu.clock + 1 == cpu.deadline || cpu.exit.is_some() || cpu.memory.has_changed_code() {
            cpu.repeat_cut = cpu.clock + 1;
            cpu.regs.ip = cpu.instruction.ip16();
            return Ok(Onward::Leave);
        }
        cpu.clock += 1;
    }
    Ok(Onward::Next)
}

#[inline(always)]
fn pointers(regs: &Registers, op: &Op) -> (Far, Far) {
    (regs.far(op.segment, Reg::Si), regs.far(Reg::Es, Reg::Di))
}

#[inline(always)]
fn advance<const WHICH: u8, W: Width, P: Width>(regs: &mut Registers, rounds: u32) {
    let bytes = rounds.wrapping_mul(W::BYTES.into());
    let distance = if regs.flags.direction { bytes.wrapping_neg() } else { bytes };
    let mut move_on = |reg| P::cut(P::get(regs, reg).wide().wrapping_add(distance)).put(regs, reg);
    if matches!(WHICH, MOVS | CMPS | LODS | OUTS) {
        move_on(Reg::Si);
    }
    if !matches!(WHICH, LODS | OUTS) {
        move_on(Reg::Di);
    }
}

pub fn has_repeat(instruction: &Instruction) -> bool {
    instruction.has_repe_prefix() || instruction.has_repne_prefix()
}

fn has_wide_pointers(instruction: &Instruction) -> bool {
    let is_wide = |kind| matches!(kind, OpKind::MemorySegESI | OpKind::MemoryESEDI);
    is_wide(instruction.op0_kind()) || is_wide(instruction.op1_kind())
}
