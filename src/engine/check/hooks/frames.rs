//! Keeps the call stack through pushes, pops, calls, interrupts and returns.

use crate::check::finding::Kind;
use crate::check::returns::{self, Return, Way};
use crate::check::stack_room::StackRoom;
use crate::check::{Checker, handlers, saves};
use iced_x86::{Instruction, Mnemonic as N, OpKind, Register};
use machine::bios::rom::TRAPS;
use machine::cpu::calls::{CallFrame, Entering, Entrance, Source};
use machine::cpu::{Cpu, decode};
use machine::devices::pic::END_OF_INTERRUPT;
use machine::memory::Far;

impl Checker {
    #[inline]
    pub(super) fn grew_stack(&mut self, cpu: &mut Cpu, at: Far, bytes: u16) {
        let top = cpu.regs.ss_sp();
        // Only arithmetic on SP can have put it below the floor, and that makes a new stack.
        if top.plus(bytes).linear() < self.room.floor() && top.plus(bytes).offset != 0 {
            self.room = StackRoom::under(&self.symbols, top.plus(bytes));
        }
        if self.room.overflows(top, bytes) && !self.findings.is_derailed() {
            let depth =
                cpu.calls.frames().iter().filter(|frame| frame.entrance != Entrance::Start).count();
            let caller =
                cpu.calls.innermost().filter(|_| depth > 1).map(|frame| frame.caller.linear());
            self.report(self.room.bug(&self.symbols, at.linear(), top, depth).caused_by(caller));
            self.room = StackRoom::default();
        }
        cpu.calls.least_sp = self.room.least_sp(top.segment);
    }

    #[inline]
    pub(super) fn pushed(&mut self, cpu: &mut Cpu, at: Far, instruction: &Instruction) {
        let is_plain = instruction.mnemonic() == N::Push;
        self.grew_stack(
            cpu,
            at,
            if is_plain { 2 } else { instruction.stack_pointer_increment().unsigned_abs() as u16 },
        );
        let source = match instruction.op0_kind() {
            _ if !is_plain => Source::Other,
            OpKind::Register => Source::Register(decode::register(instruction.op0_register())),
            _ => Source::Computed,
        };
        let value = if let Source::Register(reg) = source { cpu.regs.word(reg) } else { 0 };
        cpu.calls.note_push(cpu.regs.ss_sp(), at.linear(), cpu.clock - 1, source, value);
    }

    #[inline]
    pub(super) fn popped(&mut self, cpu: &mut Cpu, at: Far, instruction: &Instruction) {
        let top = cpu.regs.ss_sp();
        let push = cpu.push_at(
            top.plus(if instruction.op0_register().is_gpr32() { 4u16 } else { 2 }.wrapping_neg()),
        );
        if push.is_some_and(|push| {
            push.register.is_some_and(|from| from != decode::register(instruction.op0_register()))
        }) {
            self.report(saves::popped_in_order(&self.symbols, cpu, at));
        }
        let Some(frame) =
            cpu.calls.innermost_mut().filter(|frame| frame.slot().segment == top.segment)
        else {
            return;
        };
        if top.offset.wrapping_sub(frame.slot().offset).wrapping_sub(1) < 16 {
            frame.popped.get_or_insert((at.linear(), cpu.clock));
        } else if let Some(push) = push.filter(|_| instruction.op0_register() != Register::None) {
            self.saves.popped(
                frame,
                push,
                decode::register(instruction.op0_register()),
                at.linear(),
                cpu.clock,
            );
        }
    }

    #[inline]
    pub(super) fn called(&mut self, cpu: &mut Cpu, at: Far, instruction: &Instruction) {
        let is_far = instruction.is_call_far() || instruction.is_call_far_indirect();
        let return_to = Far::new(at.segment, instruction.next_ip16());
        self.grew_stack(cpu, at, if is_far { 4 } else { 2 });
        cpu.calls.note_call(at.linear(), cpu.clock);
        // A call of the next instruction only finds out where the code is.
        if cpu.regs.cs_ip() != return_to {
            enter(cpu, if is_far { Entrance::Far } else { Entrance::Near }, at, return_to);
        }
    }

    #[inline]
    pub(super) fn entered_handler(&mut self, cpu: &mut Cpu, entrance: Entrance, at: Far) {
        self.grew_stack(cpu, at, 6);
        cpu.calls.transfer = (at.linear(), cpu.clock);
        enter(cpu, entrance, at, cpu.memory.peek_far(cpu.regs.ss_sp()));
    }

    #[inline]
    pub(super) fn returned(&mut self, cpu: &mut Cpu, at: Far, instruction: &Instruction, way: Way) {
        let slot =
            cpu.regs.ss_sp().plus((instruction.stack_pointer_increment() as u16).wrapping_neg());
        let this = Return { way, at: at.linear(), slot, target: cpu.regs.cs_ip(), step: cpu.clock };
        cpu.calls.transfer = (this.at, cpu.clock);
        cpu.calls.last_return = this.at;
        let is_plain = |frame: &CallFrame| {
            (frame.slot(), frame.return_to, frame.entrance, way)
                == (slot, this.target, Entrance::Near, Way::Ret)
        };
        if !cpu.calls.innermost().is_some_and(is_plain) && !self.findings.is_derailed() {
            self.report(returns::check(&self.symbols, cpu, this));
        }
        self.leave_frame(cpu, slot);
    }

    /// The routine whose return address was at `slot` has ended, and any that it had called.
    #[inline]
    pub(super) fn leave_frame(&mut self, cpu: &mut Cpu, slot: Far) {
        let Some(depth) = cpu.calls.depth_of(slot) else { return };
        let frame = &cpu.calls.frames()[depth];
        if frame.is_watched && !self.saves.is_empty()
            || matches!(frame.entrance, Entrance::Hardware(_))
        {
            self.judge_leaving(cpu, *frame);
        }
        cpu.calls.unwind(depth);
    }

    #[inline(never)]
    fn judge_leaving(&mut self, cpu: &mut Cpu, frame: CallFrame) {
        let swapped = self.saves.returned(&frame, &cpu.regs);
        let is_explained = swapped.is_some();
        self.report(swapped);
        if matches!(frame.entrance, Entrance::Hardware(_)) {
            let own_entry = Some(frame.start().linear()).filter(|entry| !TRAPS.contains(entry));
            let bugs = handlers::check_return(
                &self.symbols,
                cpu,
                &frame,
                own_entry.unwrap_or(self.handler_entry),
                cpu.calls.transfer.0,
            );
            let bugs: Vec<_> =
                bugs.filter(|bug| !is_explained || bug.kind == Kind::MissingEoi).collect();
            bugs.into_iter().for_each(|bug| self.report(bug));
            // To the code that was interrupted, its own last jump is still the latest.
            cpu.calls.transfer = self
                .interrupted_transfer
                .take()
                .map_or((cpu.calls.transfer.0, u64::MAX), |jump| (jump, cpu.clock));
        }
    }

    pub(super) fn wrote_port(&mut self, cpu: &mut Cpu, instruction: &Instruction) {
        let port = if instruction.op0_kind() == OpKind::Register {
            cpu.regs.dx()
        } else {
            instruction.immediate8().into()
        };
        if port == 0x20 && cpu.regs.al() & END_OF_INTERRUPT != 0 {
            acknowledge(cpu);
        }
    }
}

pub fn enter(cpu: &mut Cpu, entrance: Entrance, caller: Far, return_to: Far) {
    cpu.calls.enter(Entering { entrance, caller, return_to, step: cpu.clock }, &cpu.regs);
}

/// The interrupt controller has been told that an interrupt is over.
pub fn acknowledge(cpu: &mut Cpu) {
    let is_waiting = |frame: &&mut CallFrame| {
        matches!(frame.entrance, Entrance::Hardware(_)) && !frame.acknowledged
    };
    if let Some(frame) = cpu.calls.frames_mut().iter_mut().rev().take(64).find(is_waiting) {
        frame.acknowledged = true;
    }
}
