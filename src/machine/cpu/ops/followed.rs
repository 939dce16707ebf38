//! The stack's commonest instructions, for a run that keeps [`Cpu::calls`](crate::cpu::Cpu).
//!
//! Each gives up unless all is regular, and the observer then sees it on the careful path.

use super::prelude::*;
use super::{control, stack};
use crate::cpu::access::Fast;
use crate::cpu::calls::{CallFrame, Entering, Entrance, Source};
use iced_x86::Instruction;

/// A call of the next instruction only finds out where the code is.
pub fn is_a_plain_call(instruction: &Instruction) -> bool {
    instruction.near_branch16() != instruction.next_ip16()
}

#[inline(always)]
fn regular(is_it: bool) -> Result<(), Abort> {
    if is_it { Ok(()) } else { Err(Abort::NeedsCare) }
}

#[inline(always)]
pub fn push<D: Form>(cpu: &mut Fast, op: &Op) -> Executed {
    let (top, value) = (cpu.regs.ss_sp(), op.destination::<u16, D>(cpu)?);
    regular(top.offset > cpu.calls.least_sp)?;
    cpu.push([value])?;
    let source = match D::kind(op.destination) {
        OperandKind::Register => Source::Register(op.destination.reg),
        _ => Source::Computed,
    };
    cpu.cpu.calls.note_push(top.plus(2u16.wrapping_neg()), op.linear, cpu.now, source, value);
    Ok(Onward::Next)
}

#[inline(always)]
pub fn pop(cpu: &mut Fast, op: &Op) -> Executed {
    regular(cpu.calls.is_regular_pop(cpu.regs.ss_sp(), op.destination.reg))?;
    stack::pop_register::<u16>(cpu, op)
}

#[inline(always)]
pub fn call(cpu: &mut Fast, op: &Op) -> Executed {
    let slot = cpu.regs.ss_sp().plus(2u16.wrapping_neg());
    regular(cpu.regs.sp() > cpu.calls.least_sp && cpu.calls.has_room_for(slot))?;
    control::call::<u16>(cpu, op)?;
    cpu.cpu.calls.note_call(op.linear, cpu.now + 1);
    cpu.regs.ip = op.immediate as u16;
    add_frame(cpu, op, Entrance::Near);
    Ok(Onward::Branch)
}

#[inline(always)]
pub fn int(cpu: &mut Fast, op: &Op) -> Executed {
    let slot = cpu.regs.ss_sp().plus(6u16.wrapping_neg());
    regular(cpu.regs.sp().saturating_sub(4) > cpu.calls.least_sp && cpu.calls.has_room_for(slot))?;
    let onward = control::int(cpu, op)?;
    cpu.calls.transfer = (op.linear, cpu.now + 1);
    add_frame(cpu, op, Entrance::Interrupt(op.immediate as u8));
    Ok(onward)
}

#[inline(always)]
fn add_frame(Fast { cpu, now }: &mut Fast, op: &Op, entrance: Entrance) {
    let return_to = Far::new(op.at.segment, op.next_ip);
    cpu.calls.add(Entering { entrance, caller: op.at, return_to, step: *now + 1 }, &cpu.regs);
}

#[inline(always)]
pub fn ret(cpu: &mut Fast, op: &Op) -> Executed {
    let slot = cpu.regs.ss_sp();
    let target = Far::new(op.at.segment, cpu.read(slot)?);
    let fits =
        |frame: &CallFrame| !frame.is_watched && frame.slot() == slot && frame.return_to == target;
    regular(cpu.calls.innermost().is_some_and(fits))?;
    cpu.calls.leave();
    (cpu.calls.transfer, cpu.calls.last_return) = ((op.linear, cpu.now + 1), op.linear);
    cpu.regs.set_sp(slot.plus(2).plus(op.immediate as u16).offset);
    cpu.regs.ip = target.offset;
    Ok(Onward::Jump)
}
