//! Calls one routine of a loaded program, and notices its return.

use std::sync::Arc;

use anyhow::Result;
use iced_x86::{FlowControl, Instruction};

use super::spec::RoutineCall;
use super::state::Addresses;
use machine::cpu::{Cpu, Interest, Observer, Reg, Registers, Verdict};
use machine::memory::{Far, Touch};
use machine::{FinalHalts, Machine, Monitor};

/// No `call` leaves this on the stack, and a stray `ret` is unlikely to find it there.
const RETURN_OFFSET: u16 = 0xFFFD;
const HLT: u8 = 0xF4;
/// What a register holds if the case gives it nothing: values that no routine makes by chance, so
/// that one which is not preserved shows.
#[rustfmt::skip]
const FILLERS: [(Reg, u32); 7] = [
    (Reg::Ax, 0x1A2A_A1A2), (Reg::Bx, 0x1B2B_B1B2), (Reg::Cx, 0x1C2C_C1C2), (Reg::Dx, 0x1D2D_D1D2),
    (Reg::Si, 0x1525_5152), (Reg::Di, 0x1626_6162), (Reg::Bp, 0x1727_7172),
];

/// A call in progress. It pauses the run when the routine returns.
#[derive(Clone, Copy)]
pub struct Caller {
    /// With the arguments pushed, and the return address not yet.
    pub before: Registers,
    return_to: Far,
}

impl Caller {
    pub fn enter(call: &RoutineCall, addresses: &Addresses, cpu: &mut Cpu) -> Result<Self> {
        let routine = addresses.label(&call.label)?;
        for (reg, filler) in FILLERS {
            cpu.regs.set_dword(reg, filler);
        }
        cpu.regs.set_ds(addresses.data_segment());
        cpu.regs.set_es(addresses.data_segment());
        cpu.regs.set_cs_ip(routine);
        for (register, value) in &call.registers {
            register.write(cpu, addresses.value(value, register.is_segment())?);
        }
        for (place, values) in &call.memory {
            let (at, bytes) = addresses.bytes(place, values)?;
            cpu.memory.poke_within_segment(at, &bytes);
        }
        for value in &call.stack {
            cpu.poke_onto_stack(addresses.value(value, false)? as u16);
        }
        let caller = Self { before: cpu.regs, return_to: Far::new(routine.segment, RETURN_OFFSET) };
        if call.is_far {
            cpu.poke_onto_stack(routine.segment);
        }
        cpu.poke_onto_stack(RETURN_OFFSET);
        Ok(caller)
    }
}

/// As [`Caller::enter`], for a run that nothing monitors: the return leads to a `hlt` that ends it.
pub fn enter_alone(call: &RoutineCall, addresses: &Addresses, machine: &mut Machine) -> Result<()> {
    let end = Far::new(addresses.label(&call.label)?.segment, RETURN_OFFSET);
    let cpu = machine.cpu_mut();
    // A .com's stack starts above that place.
    if cpu.regs.ss_sp().linear().wrapping_sub(end.linear()) <= 2 {
        cpu.regs.set_sp(cpu.regs.sp().wrapping_sub(4));
    }
    cpu.memory.poke(end.linear(), HLT);
    Caller::enter(call, addresses, cpu)?;
    machine.set_final_halts(FinalHalts::Before(Arc::new([end.plus(1).linear()].into())));
    Ok(())
}

impl Observer for Caller {
    fn wants(&self, _: Far, instruction: &Instruction) -> Interest {
        match instruction.flow_control() {
            // A routine may also pop its return address and jump to it.
            FlowControl::Return | FlowControl::IndirectBranch => Interest::Result,
            _ => Interest::None,
        }
    }

    fn after(&mut self, cpu: &mut Cpu, _: Far, _: &Instruction, _: &[Touch]) -> Verdict {
        if cpu.regs.cs_ip() == self.return_to { Verdict::Pause } else { Verdict::Continue }
    }
}

impl Monitor for Caller {}
