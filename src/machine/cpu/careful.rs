//! One instruction on the careful path: what an observer is shown of it, and the exception that it may raise.

use super::access::{Abort, Careful};
use super::cache::Decoded;
use super::chain::Env;
use super::op::{Onward, Op};
use super::{Cause, Cpu, Exception, Exit, Interest, Model, Verdict, vector};

/// Leaves IP and the clock exact. Inlined, its locals would keep the handler from ending in a jump.
#[inline(never)]
pub fn step(cpu: &mut Cpu, op: &Op, source: &Decoded, env: &mut Env) -> Onward {
    let flow = if env.observer.is_some() {
        execute_observed(cpu, op, source, env)
    } else {
        execute(cpu, op, source, env)
    };
    let must_leave =
        cpu.clock >= cpu.chain_limit || cpu.exit.is_some() || cpu.memory.has_changed_code();
    if must_leave { Onward::Leave } else { flow }
}

#[inline(always)]
fn execute(cpu: &mut Cpu, op: &Op, source: &Decoded, env: &mut Env) -> Onward {
    let instruction = &source.instruction;
    cpu.regs.ip = op.next_ip;
    let step = (source.careful)(&mut Careful { cpu, bus: env.bus, instruction }, op);
    cpu.clock += 1;
    if step == Ok(Onward::Branch) {
        cpu.regs.ip = op.immediate as u16;
    }
    step.unwrap_or_else(|abort| raise(cpu, source, env, abort))
}

#[inline(always)]
fn execute_observed(cpu: &mut Cpu, op: &Op, source: &Decoded, env: &mut Env) -> Onward {
    let (instruction, at) = (&source.instruction, op.at);
    if source.interest == Interest::Everything || cpu.is_stepped {
        cpu.regs.ip = at.offset;
        let verdict = env.observer.as_mut().map(|o| o.before(cpu, instruction, source.interest));
        if verdict == Some(Verdict::Pause) {
            cpu.exit = Some(Exit::Paused);
            env.stepped = false;
            return Onward::Leave;
        }
    }
    let flow = execute(cpu, op, source, env);
    let Some(observer) = &mut env.observer else { return flow };
    let (verdict, may_want_steps) = if cpu.memory.has_touches() {
        let touches = cpu.memory.take_touches();
        let verdict = observer.after(cpu, at, instruction, &touches);
        cpu.memory.recycle_touches(touches);
        (verdict, true)
    } else {
        (observer.after(cpu, at, instruction, &[]), source.interest == Interest::Everything)
    };
    if verdict == Verdict::Pause {
        cpu.exit.get_or_insert(Exit::Paused);
    }
    if may_want_steps && observer.wants_every_step() { Onward::Leave } else { flow }
}

#[cold]
#[inline(never)]
fn raise(cpu: &mut Cpu, source: &Decoded, env: &mut Env, abort: Abort) -> Onward {
    let vector = match abort {
        Abort::DivideError => vector::DIVIDE_ERROR,
        Abort::BoundExceeded => vector::BOUND,
        Abort::InvalidOpcode | Abort::NeedsCare => vector::INVALID_OPCODE,
    };
    let mut regs = cpu.regs;
    regs.ip = source.instruction.ip16();
    cpu.last_exception = Some(Exception { vector, regs });
    // The 8086 returns past the instruction; later chips return to it.
    if cpu.model != Model::I8086 {
        cpu.regs = regs;
    }
    cpu.interrupt(env.bus, env.observer.as_deref_mut(), vector, Cause::Exception);
    Onward::Leave
}
