//! The checker as the machine sees it: which instructions it wants, and where each event goes.

mod frames;
mod services;

pub use services::{Process, ServiceInHand};

use super::calls::Entrance;
use super::returns::Way;
use super::stack_room::StackRoom;
use super::{Checker, addressing, divide, handlers, wandering};
use assembler::Content;
use iced_x86::{FlowControl, Instruction, Mnemonic as N, OpKind, Register};
use machine::bios::rom::TRAPS;
use machine::cpu::{Cause, Cpu, Interest, Observer, Verdict, vector};
use machine::memory::{Far, Linear, Touch, mark};

/// Whether the instruction may start a new stack. `mov sp, bp` only ends a routine.
fn moves_the_stack(instruction: &Instruction) -> bool {
    let names_it = |register| matches!(register, Register::SP | Register::ESP | Register::SS);
    match instruction.mnemonic() {
        N::Mov | N::Pop | N::Lea => {
            names_it(instruction.op0_register()) && instruction.op1_register() != Register::BP
        }
        N::Xchg => names_it(instruction.op0_register()) || names_it(instruction.op1_register()),
        mnemonic => mnemonic == N::Lss,
    }
}

/// The bytes that a `sub sp, N` sets aside.
fn reserves_stack(instruction: &Instruction) -> Option<u16> {
    let applies = instruction.mnemonic() == N::Sub && instruction.op0_register() == Register::SP;
    instruction
        .try_immediate(1)
        .ok()
        .map(|bytes| bytes as u16)
        .filter(|&bytes| applies && bytes < 0x8000)
}

impl Observer for Checker {
    fn wants(&self, at: Far, instruction: &Instruction) -> Interest {
        let address = at.linear();
        let jumps_to_data = || {
            let target = Far::new(at.segment, instruction.near_branch_target() as u16).linear();
            instruction.op0_kind() == OpKind::NearBranch16
                && self.symbols.has_source()
                && self.symbols.content(target) != Some(Content::Instruction)
        };
        let is_suspect = wandering::is_suspect(&self.symbols, address, instruction)
            || (self.com_psp.is_some()
                && addressing::depends_on_wrong_org(&self.symbols, address, instruction));
        let is_followed = instruction.is_stack_instruction()
            || moves_the_stack(instruction)
            || reserves_stack(instruction).is_some()
            || matches!(
                instruction.flow_control(),
                FlowControl::Interrupt | FlowControl::IndirectBranch
            )
            || instruction.is_jmp_far()
            || (instruction.mnemonic() == N::Out
                && (instruction.op0_kind() == OpKind::Register
                    || instruction.immediate8() == 0x20))
            || jumps_to_data();
        match () {
            _ if is_suspect => Interest::Everything,
            _ if is_followed => Interest::Result,
            _ => Interest::None,
        }
    }

    fn wants_every_step(&self) -> bool {
        self.unset_ds.is_some() || self.undefined.is_following()
    }

    fn before(&mut self, cpu: &mut Cpu, instruction: &Instruction, interest: Interest) -> Verdict {
        let (at, address) = (cpu.regs.cs_ip(), cpu.regs.cs_ip().linear());
        self.unset_ds.take_if(|unset| unset.is_over(cpu));
        if self.findings.is_derailed() {
            return Verdict::Continue;
        }
        if let Some(bug) = self
            .unset_ds
            .as_mut()
            .and_then(|unset| unset.check(&self.symbols, cpu, address, instruction))
        {
            self.unset_ds = None;
            self.report(bug);
        }
        if interest == Interest::Everything {
            if wandering::is_suspect(&self.symbols, address, instruction) {
                let jump = (self.transfer.1 == cpu.clock).then_some(self.transfer.0);
                let bug = self.wandering.check(&self.symbols, cpu, at, jump);
                self.report(bug);
            } else if self.com_psp == Some(cpu.regs.ds())
                && addressing::depends_on_wrong_org(&self.symbols, address, instruction)
            {
                self.report(addressing::missing_org(&self.symbols, cpu, address, instruction));
            }
        }
        self.take_verdict()
    }

    fn after(
        &mut self,
        cpu: &mut Cpu,
        at: Far,
        instruction: &Instruction,
        touches: &[Touch],
    ) -> Verdict {
        if self.undefined.is_following()
            || (!touches.is_empty() && self.note_touches(cpu, touches, at.linear()))
        {
            let bug = self.undefined.after(&self.symbols, cpu, at.linear(), instruction, touches);
            self.report(bug);
        }
        match instruction.mnemonic() {
            N::Push => self.pushed(cpu, at, instruction),
            N::Pop if instruction.op0_register() != Register::SS => {
                self.popped(cpu, at, instruction)
            }
            N::Call => self.called(cpu, at, instruction),
            N::Ret => self.returned(cpu, at, instruction, Way::Ret),
            N::Retf => self.returned(
                cpu,
                at,
                instruction,
                Way::Retf { dropped: instruction.try_immediate(0).unwrap_or(0) as u16 },
            ),
            N::Iret | N::Iretd => self.returned(cpu, at, instruction, Way::Iret),
            N::Int => self.entered_handler(cpu, Entrance::Interrupt(instruction.immediate8()), at),
            N::Int3 => self.entered_handler(cpu, Entrance::Interrupt(vector::BREAKPOINT), at),
            N::Pusha | N::Pushad | N::Pushf | N::Pushfd | N::Enter => {
                self.pushed(cpu, at, instruction)
            }
            N::Popa | N::Popad | N::Popf | N::Popfd => self.popped(cpu, at, instruction),
            N::Sub => reserves_stack(instruction)
                .into_iter()
                .for_each(|bytes| self.grew_stack(cpu, at, bytes)),
            N::Out => self.wrote_port(cpu, instruction),
            _ if moves_the_stack(instruction) => {
                self.room = StackRoom::under(&self.symbols, cpu.regs.ss_sp())
            }
            _ if instruction.flow_control() != FlowControl::Next
                && cpu.regs.cs_ip() != Far::new(at.segment, instruction.next_ip16()) =>
            {
                self.transfer = (at.linear(), cpu.clock);
            }
            _ => {}
        }
        self.take_verdict()
    }

    fn interrupted(&mut self, cpu: &mut Cpu, vector: u8, cause: Cause) {
        let interrupted = cpu.memory.peek_far(cpu.regs.ss_sp());
        let is_unhandled = TRAPS.contains(&cpu.regs.cs_ip().linear());
        if let Some(exception) = cpu
            .last_exception
            .filter(|_| (vector, cause) == (vector::DIVIDE_ERROR, Cause::Exception) && is_unhandled)
        {
            self.report(divide::explain(&self.symbols, cpu, &exception.regs));
        }
        let transfer = self.transfer;
        let entrance = if cause == Cause::Hardware {
            Entrance::Hardware(vector)
        } else {
            Entrance::Interrupt(vector)
        };
        self.entered_handler(cpu, entrance, interrupted);
        self.interrupted_transfer = (transfer.1 == cpu.clock).then_some(transfer.0);
        self.handler_entry = cpu.regs.cs_ip().linear();
    }
}

impl Checker {
    /// Notes writes to the vectors, and says whether any touch was of other memory that is monitored.
    fn note_touches(&mut self, cpu: &Cpu, touches: &[Touch], by: Linear) -> bool {
        let mut is_marked = false;
        for touch in touches {
            match touch.written().filter(|address| handlers::VECTOR_TABLE.contains(address)) {
                Some(address) => self.vectors.written(address, by),
                None => is_marked |= cpu.memory.marks(touch.address()) & mark::CHECK_READ != 0,
            }
        }
        is_marked
    }
}
