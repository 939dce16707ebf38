//! The stack. In real mode it is always addressed by SP, never ESP.

use super::prelude::*;
use super::{control, transfer};

#[inline(always)]
pub fn push<W: Width, D: Form>(cpu: &mut impl Access, op: &Op) -> Executed {
    let value = op.destination::<W, D>(cpu)?;
    cpu.push([value])?;
    Ok(Onward::Next)
}

/// The 8086 pushes SP as it is after the push; later chips, as it was before.
pub fn push_sp_8086(cpu: &mut impl Access, _: &Op) -> Executed {
    cpu.push([cpu.regs.sp().wrapping_sub(2)])?;
    Ok(Onward::Next)
}

#[inline(always)]
pub fn pop_register<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let [value] = cpu.pop::<W, 1>()?;
    value.put(&mut cpu.regs, op.destination.reg);
    Ok(Onward::Next)
}

#[inline(always)]
pub fn pop_segment<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let [value] = cpu.pop::<W, 1>()?;
    cpu.regs.set_word(op.destination.reg, value.wide() as u16);
    Ok(Onward::Next)
}

pub fn pop_cs_or_ss<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    let [value] = cpu.pop::<W, 1>()?;
    transfer::load_cs_or_ss(cpu, op.destination.reg, value.wide() as u16)
}

#[inline(always)]
pub fn pop_memory<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let top = cpu.regs.ss_sp();
    let value: W = cpu.read(top)?;
    // An address based on ESP is that of after the pop.
    let moved = if op.base == Reg::Sp { W::BYTES } else { 0 };
    cpu.write(op.memory(&cpu.regs).plus(moved), value)?;
    cpu.regs.set_sp(top.plus(W::BYTES).offset);
    Ok(Onward::Next)
}

/// `pusha`: AX CX DX BX, SP as it was, BP SI DI.
pub fn pusha<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    cpu.push(Reg::GENERAL.map(|reg| W::get(&cpu.regs, reg)))?;
    Ok(Onward::Next)
}

/// `popa`: skips the stored SP.
pub fn popa<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    let values = cpu.pop::<W, 8>()?;
    for (reg, value) in Reg::GENERAL.into_iter().rev().zip(values) {
        if reg != Reg::Sp {
            value.put(&mut cpu.regs, reg);
        }
    }
    Ok(Onward::Next)
}

pub fn pushf<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    cpu.push([W::cut(cpu.flags_word().into())])?;
    Ok(Onward::Next)
}

pub fn popf<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let [word] = cpu.pop::<W, 1>()?;
    cpu.regs.ip = op.next_ip;
    Ok(control::load_flags(cpu, word.wide() as u16, Onward::Next))
}

/// `enter size, level`: makes a stack frame that holds the frame pointers of `level` outer ones.
pub fn enter<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    let level = u16::from(cpu.instruction.immediate8_2nd() & 0x1F);
    cpu.push([W::get(&cpu.regs, Reg::Bp)])?;
    let frame = W::get(&cpu.regs, Reg::Sp);
    for outer in 1..level {
        let pointer: W =
            cpu.read(cpu.regs.far(Reg::Ss, Reg::Bp).plus((outer * W::BYTES).wrapping_neg()))?;
        cpu.push([pointer])?;
    }
    if level > 0 {
        cpu.push([frame])?;
    }
    let regs = &mut cpu.regs;
    frame.put(regs, Reg::Bp);
    regs.set_sp(regs.sp().wrapping_sub(op.immediate as u16));
    Ok(Onward::Next)
}

/// `leave`: `mov sp, bp`, then `pop bp`.
pub fn leave<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    let frame = cpu.regs.far(Reg::Ss, Reg::Bp);
    cpu.read::<W>(frame)?.put(&mut cpu.regs, Reg::Bp);
    cpu.regs.set_sp(frame.plus(W::BYTES).offset);
    Ok(Onward::Next)
}
