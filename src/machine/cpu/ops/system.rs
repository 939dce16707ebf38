//! Flag control, ports, `hlt`, and as much of the system registers as real-mode programs look at.

use super::prelude::*;
use crate::cpu::Exit;
use iced_x86::{Mnemonic, Register};

const PROTECTION_ENABLE: u32 = 0x01;
/// CR0 in real mode: only "the coprocessor is a 387".
const MACHINE_STATUS: u32 = 0x10;

#[inline(always)]
pub fn nop(_: &mut impl Access, _: &Op) -> Executed {
    Ok(Onward::Next)
}

/// `clc`, `stc`.
#[inline(always)]
pub fn set_carry<const VALUE: bool>(cpu: &mut impl Access, _: &Op) -> Executed {
    cpu.regs.flags.set_carry(VALUE);
    Ok(Onward::Next)
}

#[inline(always)]
pub fn cmc(cpu: &mut impl Access, _: &Op) -> Executed {
    let flags = &mut cpu.regs.flags;
    flags.set_carry(!flags.carry());
    Ok(Onward::Next)
}

/// `cld`, `std`.
#[inline(always)]
pub fn set_direction<const DOWN: bool>(cpu: &mut impl Access, _: &Op) -> Executed {
    cpu.regs.flags.direction = DOWN;
    Ok(Onward::Next)
}

#[inline(always)]
pub fn cli(cpu: &mut impl Access, _: &Op) -> Executed {
    cpu.regs.flags.interrupt = false;
    Ok(Onward::Next)
}

/// `sti`: takes effect after the next instruction, so that `sti`, `hlt` cannot miss an interrupt.
pub fn sti(cpu: &mut Careful, _: &Op) -> Executed {
    if !std::mem::replace(&mut cpu.regs.flags.interrupt, true) {
        cpu.shadow = cpu.clock + 1;
    }
    Ok(if cpu.interrupt_waiting { Onward::Leave } else { Onward::Next })
}

pub fn hlt(cpu: &mut Careful, _: &Op) -> Executed {
    cpu.exit = Some(Exit::Halt);
    Ok(Onward::Leave)
}

/// `in`.
pub fn input<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    let port = op.source::<u16, Any>(cpu)?;
    read_port::<W>(cpu, port).put(&mut cpu.regs, Reg::Ax);
    Ok(Onward::Next)
}

/// `out`.
pub fn output<W: Width>(cpu: &mut Careful, op: &Op) -> Executed {
    let port = op.destination::<u16, Any>(cpu)?;
    write_port(cpu, port, W::get(&cpu.regs, Reg::Ax));
    Ok(Onward::Next)
}

/// A wide access is a byte access to each port in turn.
pub fn read_port<W: Width>(cpu: &mut Careful, port: u16) -> W {
    let now = cpu.clock;
    let value = (0..W::BYTES).fold(0, |value, i| {
        value | u32::from(cpu.bus.read_port(port.wrapping_add(i), now)) << (8 * i)
    });
    heed_the_bus(cpu);
    W::cut(value)
}

pub fn write_port<W: Width>(cpu: &mut Careful, port: u16, value: W) {
    let now = cpu.clock;
    for i in 0..W::BYTES {
        cpu.bus.write_port(port.wrapping_add(i), (value.wide() >> (8 * i)) as u8, now);
    }
    heed_the_bus(cpu);
}

fn heed_the_bus(cpu: &mut Careful) {
    if cpu.bus.take_attention() {
        cpu.exit = Some(Exit::Yield);
    }
}

/// `sgdt`, `sidt`: the limit and the base of zero that real mode starts with.
pub fn store_table_register(cpu: &mut Careful, op: &Op) -> Executed {
    let limit: u16 = if cpu.instruction.mnemonic() == Mnemonic::Sidt { 0x03FF } else { 0xFFFF };
    let at = op.memory(&cpu.regs);
    cpu.write(at, limit)?;
    cpu.write(at.plus(2), 0u32)?;
    Ok(Onward::Next)
}

/// `rdtsc`: the steps so far, in EDX:EAX. It is a Pentium's, but DOSBox has it, and course programs
/// take random numbers from it.
pub fn rdtsc(cpu: &mut Careful, _: &Op) -> Executed {
    let now = cpu.clock;
    cpu.regs.set_dword(Reg::Ax, now as u32);
    cpu.regs.set_dword(Reg::Dx, (now >> 32) as u32);
    Ok(Onward::Next)
}

pub fn smsw(cpu: &mut Careful, op: &Op) -> Executed {
    op.store::<u16, Any>(cpu, MACHINE_STATUS as u16)
}

pub fn lmsw(cpu: &mut Careful, op: &Op) -> Executed {
    let status = op.destination::<u16, Any>(cpu)?;
    set_machine_status(cpu, status.into())
}

/// `mov` from a control, debug or test register.
pub fn get_system_register(cpu: &mut Careful, op: &Op) -> Executed {
    let is_status = cpu.instruction.op1_register() == Register::CR0;
    op.store::<u32, Any>(cpu, if is_status { MACHINE_STATUS } else { 0 })
}

/// `mov` to a control, debug or test register.
pub fn set_system_register(cpu: &mut Careful, op: &Op) -> Executed {
    match cpu.instruction.op0_register() {
        Register::CR0 => set_machine_status(cpu, cpu.regs.dword(op.source.reg)),
        _ => Ok(Onward::Next),
    }
}

fn set_machine_status(cpu: &mut Careful, status: u32) -> Executed {
    if status & PROTECTION_ENABLE != 0 {
        cpu.regs.ip = cpu.instruction.ip16();
        cpu.exit = Some(Exit::ProtectedMode);
    }
    Ok(Onward::Next)
}
