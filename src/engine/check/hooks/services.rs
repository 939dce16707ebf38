//! Follows calls of the BIOS and DOS, and programs as they come and go.

use super::frames::enter;
use crate::check::finding::Kind;
use crate::check::stack_room::StackRoom;
use crate::check::{Checker, errors, services, values};
use machine::bios::Outcome;
use machine::bios::rom::{Entry, TRAPS};
use machine::cpu::calls::{CallFrame, Entrance};
use machine::cpu::{Cpu, Reg, Verdict};
use machine::dos::Event;
use machine::memory::{Far, Linear};
use machine::{Monitor, ServiceEnd};

const USER_TICK: u8 = 0x1C;

impl Monitor for Checker {
    fn can_miss_repeats(&self) -> bool {
        true
    }

    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        let (at, ah) = (self.service_caller(cpu), cpu.regs.ah());
        self.service = ServiceInHand {
            caller: at,
            slot: cpu.regs.ss_sp(),
            ah,
            bx: cpu.regs.bx(),
            buffer: cpu.regs.far(Reg::Ds, Reg::Dx).linear(),
            is_explained: false,
        };
        let Entry::Vector(vector) = entry else { return Verdict::Continue };
        // Programs draw a pixel a call.
        let is_a_good_pixel =
            matches!((vector, ah), (0x10, 0x0C | 0x0D)) && !services::is_off_screen(cpu);
        if !is_a_good_pixel || self.undefined.is_following() {
            self.judge_request(cpu, vector);
        }
        self.take_verdict(cpu)
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        let is_regular = end.touches.is_empty()
            && !end.unsupported
            && end.outcome == Outcome::Done
            && end.entry != Entry::Vector(0x21)
            && self.saves.is_empty();
        let slot = cpu.regs.ss_sp().plus(6u16.wrapping_neg());
        let is_its_own = |frame: &CallFrame| {
            frame.slot() == slot && matches!(frame.entrance, Entrance::Interrupt(_))
        };
        if is_regular && cpu.calls.innermost().is_some_and(is_its_own) {
            cpu.calls.leave();
        } else {
            self.judge_service(cpu, end);
        }
        self.take_verdict(cpu)
    }

    fn process_event(&mut self, cpu: &mut Cpu, event: &Event) {
        match *event {
            Event::Loaded { psp, is_exe, .. } => {
                let memory_end = cpu.memory.peek_word(Far::new(psp, 2));
                self.processes.push(Process {
                    owned: Far::new(psp, 0).linear()..Far::new(memory_end, 0).linear(),
                    depth: cpu.calls.frames().len(),
                });
                self.change_stack(cpu, StackRoom::under(&self.symbols, cpu.regs.ss_sp()));
                if !is_exe && cpu.regs.cs() == psp {
                    enter(cpu, Entrance::Start, cpu.regs.cs_ip(), Far::new(psp, 0));
                }
            }
            Event::Ended { resident, .. } => {
                let Some(process) = self.processes.pop() else { return };
                cpu.calls.unwind(process.depth);
                self.change_stack(cpu, StackRoom::default());
                if !resident {
                    // A `ret` ends a .com through the `int 20h` in its PSP, which has no source line.
                    let at = if self.symbols.contains(self.service.caller) {
                        self.service.caller
                    } else {
                        cpu.calls.last_return
                    };
                    self.report(self.vectors.check_exit(&self.symbols, cpu, process.owned, at));
                }
            }
        }
    }
}

/// The service that is running, as it was entered.
#[derive(Clone, Copy, Debug, Default)]
pub struct ServiceInHand {
    caller: Linear,
    slot: Far,
    ah: u8,
    bx: u16,
    /// DS:DX.
    buffer: Linear,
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

impl Checker {
    #[inline(never)]
    fn judge_request(&mut self, cpu: &mut Cpu, vector: u8) {
        let ServiceInHand { caller: at, ah, .. } = self.service;
        if matches!((vector, ah), (0x21, 0x09 | 0x0A | 0x3C | 0x3D | 0x3F | 0x40))
            && self.judged_calls.insert((at, false))
        {
            self.report(values::check_argument(&self.symbols, &self.plots, cpu, at));
        }
        if let (0x21, 0x09, _, Some(line)) | (0x21, 0x40, 1, Some(line)) =
            (vector, ah, cpu.regs.bx(), self.typed_line)
        {
            self.report(line.check_print(&self.symbols, cpu, at));
        }
        match (vector, ah) {
            (0x33, 0x00) => {
                self.vectors.has_callback |= matches!(cpu.regs.al(), 0x0C | 0x14 | 0x18)
            }
            (0x15, 0x83 | 0xC2) => self.vectors.has_callback = true,
            (0x08..=0x0F | 0x70..=0x77, _) => super::frames::acknowledge(cpu),
            (0x10, 0x0C | 0x0D)
                if services::is_off_screen(cpu)
                    && self.findings.would_take(Kind::OffScreenPixel, at) =>
            {
                self.report(services::off_screen_pixel(&self.symbols, cpu, at));
            }
            (0x10, 0x00 | 0x01) => self.report(
                services::meant_the_keyboard(&self.symbols, cpu, at)
                    .or_else(|| services::decimal_mode(&self.symbols, cpu, at)),
            ),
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
    }

    #[inline(never)]
    fn judge_service(&mut self, cpu: &mut Cpu, end: &ServiceEnd) {
        let ServiceInHand { caller, slot, ah, bx, buffer, is_explained } = self.service;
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
            self.count_touches(cpu, end.touches);
        }
        if (end.entry, end.outcome) == (Entry::Vector(0x21), Outcome::Done) {
            self.judge_dos_answer(cpu, caller, ah, buffer);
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
        let return_to = |cpu: &Cpu| cpu.memory.peek_far(cpu.regs.ss_sp());
        match end.outcome {
            Outcome::Done => self.leave_frame(cpu, cpu.regs.ss_sp().plus(6u16.wrapping_neg())),
            Outcome::Jumped
                if cpu.regs.ss_sp() != slot && TRAPS.contains(&return_to(cpu).linear()) =>
            {
                let is_tick = end.entry == Entry::Vector(0x08);
                let entrance =
                    if is_tick { Entrance::Interrupt(USER_TICK) } else { Entrance::Callback };
                self.handler_entry = cpu.regs.cs_ip().linear();
                enter(cpu, entrance, cpu.regs.cs_ip(), return_to(cpu));
            }
            _ => {}
        }
    }

    #[inline]
    fn judge_dos_answer(&mut self, cpu: &Cpu, at: Linear, ah: u8, buffer: Linear) {
        let bug = match ah {
            0x0A => {
                let head = [buffer, buffer + 1].map(|address| cpu.memory.peek(address));
                self.typed_line = Some(values::TypedLine { start: buffer, head });
                self.bounds.check_filled(&self.symbols, at, buffer + 2, u32::from(head[1]) + 1)
            }
            0x3C..
                if cpu.regs.flags.carry()
                    && self.findings.list.iter().all(|it| it.kind != Kind::UncheckedError)
                    && self.judged_calls.insert((at, true)) =>
            {
                errors::check(&self.symbols, cpu, at, ah)
            }
            0x3F if !cpu.regs.flags.carry() => {
                self.bounds.check_filled(&self.symbols, at, buffer, cpu.regs.ax().into())
            }
            _ => return,
        };
        self.report(bug);
    }

    /// The instruction that called the running service.
    #[inline]
    fn service_caller(&self, cpu: &Cpu) -> Linear {
        cpu.calls
            .innermost()
            .filter(|frame| frame.slot() == cpu.regs.ss_sp())
            .map_or(cpu.calls.transfer.0, |frame| frame.caller.linear())
    }
}
