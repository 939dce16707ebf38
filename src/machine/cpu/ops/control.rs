//! Jumps, calls, returns and interrupts.

use super::prelude::*;
use super::transfer::read_pointer;
use crate::cpu::{Cpu, vector};

#[inline(always)]
fn branch_if(taken: bool) -> Executed {
    Ok(if taken { Onward::Branch } else { Onward::Next })
}

#[inline(always)]
fn jump_to(cpu: &mut Cpu, segment: u16, offset: impl Width) -> Executed {
    cpu.regs.set_cs_ip(Far::new(segment, offset.wide() as u16));
    Ok(Onward::Jump)
}

#[inline(always)]
pub fn jcc<const CONDITION: u8>(cpu: &mut impl Access, _: &Op) -> Executed {
    branch_if(cpu.regs.flags.holds(CONDITION))
}

/// `loop`: counts CX down, and jumps unless it reaches zero. Changes no flag.
#[inline(always)]
pub fn loop_<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    let count = W::cut(W::get(&cpu.regs, Reg::Cx).wide().wrapping_sub(1));
    count.put(&mut cpu.regs, Reg::Cx);
    branch_if(count.wide() != 0)
}

/// `loope`, `loopne`.
#[inline(always)]
pub fn loop_while<W: Width, const ZERO: bool>(cpu: &mut impl Access, op: &Op) -> Executed {
    branch_if(loop_::<W>(cpu, op)? == Onward::Branch && cpu.regs.flags.zero() == ZERO)
}

#[inline(always)]
pub fn jcxz<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    branch_if(W::get(&cpu.regs, Reg::Cx).wide() == 0)
}

#[inline(always)]
pub fn jmp(_: &mut impl Access, _: &Op) -> Executed {
    Ok(Onward::Branch)
}

#[inline(always)]
pub fn jmp_indirect(cpu: &mut impl Access, op: &Op) -> Executed {
    cpu.regs.ip = op.destination::<u16, Any>(cpu)?;
    Ok(Onward::Jump)
}

pub fn jmp_far(cpu: &mut impl Access, op: &Op) -> Executed {
    let target = Far::from_u32(op.immediate);
    jump_to(cpu, target.segment, target.offset)
}

pub fn jmp_far_indirect<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let (segment, offset) = read_pointer::<W>(cpu, op)?;
    jump_to(cpu, segment, offset)
}

#[inline(always)]
pub fn call<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    cpu.push([W::cut(op.next_ip.into())])?;
    Ok(Onward::Branch)
}

#[inline(always)]
pub fn call_indirect<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let target = op.destination::<W, Any>(cpu)?;
    call::<W>(cpu, op)?;
    jump_to(cpu, op.at.segment, target)
}

#[inline(always)]
pub fn call_far<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    cpu.push([op.at.segment, op.next_ip].map(|word| W::cut(word.into())))?;
    jmp_far(cpu, op)
}

pub fn call_far_indirect<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let (segment, offset) = read_pointer::<W>(cpu, op)?;
    cpu.push([op.at.segment, op.next_ip].map(|word| W::cut(word.into())))?;
    jump_to(cpu, segment, offset)
}

/// `ret`, which also drops as many bytes of arguments as its immediate says.
#[inline(always)]
pub fn ret<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let [ip] = cpu.pop::<W, 1>()?;
    drop_arguments(cpu, op);
    cpu.regs.ip = ip.wide() as u16;
    Ok(Onward::Jump)
}

#[inline(always)]
pub fn retf<W: Width>(cpu: &mut impl Access, op: &Op) -> Executed {
    let [ip, cs] = cpu.pop::<W, 2>()?;
    drop_arguments(cpu, op);
    jump_to(cpu, cs.wide() as u16, ip)
}

#[inline(always)]
fn drop_arguments(cpu: &mut Cpu, op: &Op) {
    cpu.regs.set_sp(cpu.regs.sp().wrapping_add(op.immediate as u16));
}

#[inline(always)]
pub fn int(cpu: &mut impl Access, op: &Op) -> Executed {
    enter_handler(cpu, op.immediate as u8, op.next_ip)
}

/// The undocumented `icebp`.
pub fn int1(cpu: &mut impl Access, op: &Op) -> Executed {
    enter_handler(cpu, vector::SINGLE_STEP, op.next_ip)
}

pub fn int3(cpu: &mut impl Access, op: &Op) -> Executed {
    enter_handler(cpu, vector::BREAKPOINT, op.next_ip)
}

/// `into`: INT 4 if O is set.
pub fn into(cpu: &mut impl Access, op: &Op) -> Executed {
    if cpu.regs.flags.overflow() {
        enter_handler(cpu, vector::OVERFLOW, op.next_ip)
    } else {
        Ok(Onward::Next)
    }
}

/// Pushes the flags, CS and IP, clears I and T, and jumps through the table at address zero.
#[inline(always)]
pub fn enter_handler(cpu: &mut impl Access, vector: u8, return_ip: u16) -> Executed {
    let handler = Far::from_u32(cpu.read(Far::new(0, u16::from(vector) * 4))?);
    cpu.push([cpu.flags_word(), cpu.regs.cs(), return_ip])?;
    cpu.regs.flags.interrupt = false;
    cpu.regs.flags.trap = false;
    jump_to(cpu, handler.segment, handler.offset)
}

pub fn iret<W: Width>(cpu: &mut impl Access, _: &Op) -> Executed {
    let [ip, cs, flags] = cpu.pop::<W, 3>()?;
    let flow = jump_to(cpu, cs.wide() as u16, ip)?;
    Ok(load_flags(cpu, flags.wide() as u16, flow))
}

/// Replaces all the flags. The flow is `usual` unless they let an interrupt or a trap through.
#[inline(always)]
pub fn load_flags(cpu: &mut Cpu, word: u16, usual: Onward) -> Onward {
    let flags = Flags::from_word(word);
    cpu.regs.flags = flags;
    if flags.trap || (flags.interrupt && cpu.interrupt_waiting) { Onward::Leave } else { usual }
}

/// `bound`: INT 5 unless the register lies between the two signed limits in memory.
pub fn bound<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    let at = op.memory(&cpu.regs);
    let limits = cpu.read::<W>(at)?.signed()..=cpu.read::<W>(at.plus(W::BYTES))?.signed();
    let index = W::get(&cpu.regs, op.destination.reg).signed();
    if limits.contains(&index) { Ok(Onward::Next) } else { Err(Abort::BoundExceeded) }
}
