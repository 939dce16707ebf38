//! The checker as the machine sees it: which instructions it wants, and where each event goes.

use super::calls::{Entrance, Frame, Push};
use super::finding::Kind;
use super::returns::{self, Return, Way};
use super::stack_room::StackRoom;
use super::{Checker, addressing, divide, handlers, services, wandering};
use crate::bios::Outcome;
use crate::bios::rom::{Entry, TRAPS};
use crate::cpu::{Cause, Cpu, Interest, Observer, Verdict, decode, vector};
use crate::devices::pic::END_OF_INTERRUPT;
use crate::dos::Event;
use crate::machine::{ServiceEnd, Watcher};
use crate::memory::{Far, Linear, Touch, mark};
use crate::toolchain::Content;
use iced_x86::{FlowControl, Instruction, Mnemonic as N, OpKind, Register};

const USER_TICK: u8 = 0x1C;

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
                self.report(addressing::missing_org(&self.symbols, address));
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
    /// Notes writes to the vectors, and says whether any touch was of other memory that is watched.
    fn note_touches(&mut self, cpu: &Cpu, touches: &[Touch], by: Linear) -> bool {
        let mut is_watched = false;
        for touch in touches {
            match touch.written().filter(|address| handlers::VECTOR_TABLE.contains(address)) {
                Some(address) => self.vectors.written(address, by),
                None => is_watched |= cpu.memory.marks(touch.address()) & mark::CHECK_READ != 0,
            }
        }
        is_watched
    }

    #[inline]
    fn grew_stack(&mut self, cpu: &Cpu, at: Far, bytes: u16) {
        let top = cpu.regs.ss_sp();
        // Only arithmetic on SP can have put it below the floor, and that makes a new stack.
        if top.plus(bytes).linear() < self.room.floor() && top.plus(bytes).offset != 0 {
            self.room = StackRoom::under(&self.symbols, top.plus(bytes));
        }
        if self.room.overflows(top, bytes) && !self.findings.is_derailed() {
            let depth =
                self.calls.frames.iter().filter(|frame| frame.entrance != Entrance::Start).count();
            let caller =
                self.calls.frames.last().filter(|_| depth > 1).map(|frame| frame.caller.linear());
            self.report(self.room.bug(&self.symbols, at.linear(), top, depth).caused_by(caller));
            self.room = StackRoom::default();
        }
    }

    #[inline]
    fn pushed(&mut self, cpu: &Cpu, at: Far, instruction: &Instruction) {
        let is_plain = instruction.mnemonic() == N::Push;
        self.grew_stack(
            cpu,
            at,
            if is_plain { 2 } else { instruction.stack_pointer_increment().unsigned_abs() as u16 },
        );
        let register = (is_plain && instruction.op0_kind() == OpKind::Register)
            .then(|| decode::register(instruction.op0_register()));
        let mut saves = !is_plain;
        if let Some(frame) = self.calls.frames.last_mut() {
            frame.has_pushed = true;
            saves |= register.is_some_and(|reg| frame.regs.word(reg) == cpu.regs.word(reg));
        }
        let is_computed = is_plain && register.is_none();
        self.calls.note_push(Push {
            slot: cpu.regs.ss_sp(),
            by: at.linear(),
            step: cpu.clock,
            register,
            is_computed,
            saves,
        });
    }

    #[inline]
    fn popped(&mut self, cpu: &Cpu, at: Far, instruction: &Instruction) {
        let top = cpu.regs.ss_sp();
        let push = self.calls.push_at(top.plus(2u16.wrapping_neg()));
        let Some(frame) =
            self.calls.frames.last_mut().filter(|frame| frame.slot.segment == top.segment)
        else {
            return;
        };
        if top.offset.wrapping_sub(frame.slot.offset).wrapping_sub(1) < 16 {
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
    fn called(&mut self, cpu: &Cpu, at: Far, instruction: &Instruction) {
        let is_far = instruction.is_call_far() || instruction.is_call_far_indirect();
        let return_to = Far::new(at.segment, instruction.next_ip16());
        self.grew_stack(cpu, at, if is_far { 4 } else { 2 });
        self.transfer = (at.linear(), cpu.clock);
        // A call of the next instruction only finds out where the code is.
        if cpu.regs.cs_ip() != return_to {
            self.calls.enter(Frame::new(
                if is_far { Entrance::Far } else { Entrance::Near },
                at,
                return_to,
                &cpu.regs,
                cpu.clock,
            ));
        }
    }

    #[inline]
    fn entered_handler(&mut self, cpu: &Cpu, entrance: Entrance, at: Far) {
        self.grew_stack(cpu, at, 6);
        self.transfer = (at.linear(), cpu.clock);
        self.calls.enter(Frame::new(
            entrance,
            at,
            cpu.memory.peek_far(cpu.regs.ss_sp()),
            &cpu.regs,
            cpu.clock,
        ));
    }

    #[inline]
    fn returned(&mut self, cpu: &Cpu, at: Far, instruction: &Instruction, way: Way) {
        let slot =
            cpu.regs.ss_sp().plus((instruction.stack_pointer_increment() as u16).wrapping_neg());
        let this = Return { way, at: at.linear(), slot, target: cpu.regs.cs_ip(), step: cpu.clock };
        self.transfer = (this.at, cpu.clock);
        self.last_return = this.at;
        let is_plain = |frame: &Frame| {
            (frame.slot, frame.return_to, frame.entrance, way)
                == (slot, this.target, Entrance::Near, Way::Ret)
        };
        if !self.calls.frames.last().is_some_and(is_plain) && !self.findings.is_derailed() {
            self.report(returns::check(&self.symbols, &self.calls, this));
        }
        self.leave_frame(cpu, slot);
    }

    /// The routine whose return address was at `slot` has ended, and any that it had called.
    #[inline]
    fn leave_frame(&mut self, cpu: &Cpu, slot: Far) {
        let Some(depth) = self.calls.depth_of(slot) else { return };
        let frame = &self.calls.frames[depth];
        if !self.saves.is_empty() || matches!(frame.entrance, Entrance::Hardware(_)) {
            self.judge_leaving(cpu, *frame);
        }
        self.calls.frames.truncate(depth);
    }

    #[inline(never)]
    fn judge_leaving(&mut self, cpu: &Cpu, frame: Frame) {
        let swapped = self.saves.returned(&frame, &cpu.regs);
        let is_explained = swapped.is_some();
        self.report(swapped);
        if matches!(frame.entrance, Entrance::Hardware(_)) {
            let own_entry =
                Some(frame.regs.cs_ip().linear()).filter(|entry| !TRAPS.contains(entry));
            let bugs = handlers::check_return(
                &self.symbols,
                cpu,
                &frame,
                own_entry.unwrap_or(self.handler_entry),
                self.transfer.0,
            );
            let bugs: Vec<_> =
                bugs.filter(|bug| !is_explained || bug.kind == Kind::MissingEoi).collect();
            bugs.into_iter().for_each(|bug| self.report(bug));
            // To the code that was interrupted, its own last jump is still the latest.
            self.transfer = self
                .interrupted_transfer
                .take()
                .map_or((self.transfer.0, u64::MAX), |jump| (jump, cpu.clock));
        }
    }

    fn wrote_port(&mut self, cpu: &Cpu, instruction: &Instruction) {
        let port = if instruction.op0_kind() == OpKind::Register {
            cpu.regs.dx()
        } else {
            instruction.immediate8().into()
        };
        if port == 0x20 && cpu.regs.al() & END_OF_INTERRUPT != 0 {
            self.acknowledge();
        }
    }

    fn acknowledge(&mut self) {
        let is_waiting = |frame: &&mut Frame| {
            matches!(frame.entrance, Entrance::Hardware(_)) && !frame.acknowledged
        };
        if let Some(frame) = self.calls.frames.iter_mut().rev().take(64).find(is_waiting) {
            frame.acknowledged = true;
        }
    }

    /// The instruction that called the running service.
    #[inline]
    fn service_caller(&self, cpu: &Cpu) -> Linear {
        self.calls
            .frames
            .last()
            .filter(|frame| frame.slot == cpu.regs.ss_sp())
            .map_or(self.transfer.0, |frame| frame.caller.linear())
    }
}

impl Watcher for Checker {
    fn can_miss_repeats(&self) -> bool {
        true
    }

    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        let (at, ah) = (self.service_caller(cpu), cpu.regs.ah());
        self.service = Service {
            caller: at,
            slot: cpu.regs.ss_sp(),
            ah,
            bx: cpu.regs.bx(),
            is_explained: false,
        };
        let Entry::Vector(vector) = entry else { return Verdict::Continue };
        match (vector, ah) {
            (0x08..=0x0F | 0x70..=0x77, _) => self.acknowledge(),
            (0x10, 0x0C | 0x0D)
                if services::is_off_screen(cpu)
                    && self.findings.would_take(Kind::OffScreenPixel, at) =>
            {
                self.report(services::off_screen_pixel(&self.symbols, cpu, at));
            }
            (0x21, 0x09)
                if !self.findings.list.iter().any(|finding| finding.kind == Kind::DsNotSet) =>
            {
                let bug = self.strings.check(&self.symbols, &self.wandering, cpu, at);
                self.service.is_explained = bug.is_some();
                self.report(bug);
            }
            _ => {}
        }
        if self.undefined.is_following() && !matches!(vector, 0x08 | 0x09) {
            let bug = self.undefined.before_service(&self.symbols, &cpu.regs, vector, at);
            self.report(bug);
        }
        self.take_verdict()
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        let Service { caller, slot, ah, bx, is_explained } = self.service;
        if !end.touches.is_empty() && self.note_touches(cpu, end.touches, caller) {
            let prints = matches!(
                (end.entry, ah, bx),
                (Entry::Vector(0x21), 0x09, _)
                    | (Entry::Vector(0x21), 0x40, 1 | 2)
                    | (Entry::Vector(0x10), 0x13, _)
            );
            let bug = self.undefined.after_service(
                &self.symbols,
                cpu,
                end.touches,
                prints && !is_explained,
                caller,
            );
            self.report(bug);
        }
        if let (true, Entry::Vector(vector)) = (end.unsupported, end.entry)
            && self.findings.would_take(Kind::UnsupportedService, caller)
        {
            self.report(services::unsupported(
                &self.symbols,
                cpu,
                caller,
                vector,
                ah,
                self.has_dos,
            ));
        }
        let return_to = cpu.memory.peek_far(cpu.regs.ss_sp());
        match end.outcome {
            Outcome::Done => self.leave_frame(cpu, cpu.regs.ss_sp().plus(6u16.wrapping_neg())),
            Outcome::Jumped if cpu.regs.ss_sp() != slot && TRAPS.contains(&return_to.linear()) => {
                let is_tick = end.entry == Entry::Vector(0x08);
                let entrance =
                    if is_tick { Entrance::Interrupt(USER_TICK) } else { Entrance::Callback };
                self.handler_entry = cpu.regs.cs_ip().linear();
                self.calls.enter(Frame::new(
                    entrance,
                    cpu.regs.cs_ip(),
                    return_to,
                    &cpu.regs,
                    cpu.clock,
                ));
            }
            _ => {}
        }
        self.take_verdict()
    }

    fn process_event(&mut self, cpu: &mut Cpu, event: &Event) {
        match *event {
            Event::Loaded { psp, is_exe, .. } => {
                let memory_end = cpu.memory.peek_word(Far::new(psp, 2));
                self.processes.push(Process {
                    owned: Far::new(psp, 0).linear()..Far::new(memory_end, 0).linear(),
                    depth: self.calls.frames.len(),
                });
                self.room = StackRoom::under(&self.symbols, cpu.regs.ss_sp());
                if !is_exe && cpu.regs.cs() == psp {
                    self.calls.enter(Frame::new(
                        Entrance::Start,
                        cpu.regs.cs_ip(),
                        Far::new(psp, 0),
                        &cpu.regs,
                        cpu.clock,
                    ));
                }
            }
            Event::Ended { resident, .. } => {
                let Some(process) = self.processes.pop() else { return };
                self.calls.frames.truncate(process.depth);
                self.room = StackRoom::default();
                if !resident {
                    // A `ret` ends a .com through the `int 20h` in its PSP, which has no source line.
                    let at = if self.symbols.contains(self.service.caller) {
                        self.service.caller
                    } else {
                        self.last_return
                    };
                    self.report(self.vectors.check_exit(cpu, process.owned, at));
                }
            }
        }
    }
}

/// The service that is running, as it was entered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Service {
    caller: Linear,
    slot: Far,
    ah: u8,
    bx: u16,
    /// Whether a finding already accounts for what it reads.
    is_explained: bool,
}

/// A program that is loaded.
#[derive(Clone, Debug)]
pub struct Process {
    owned: std::ops::Range<Linear>,
    /// Of the call stack when it began.
    depth: usize,
}
