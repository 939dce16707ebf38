//! `stack-imbalance`: a return that takes something other than what its call pushed.
//!
//! Many honest tricks do just that, so the question asked is whether the program can have meant to
//! go where it went.

use super::finding::{Bug, Kind};
use super::origins;
use super::symbols::Symbols;
use assembler::{Content, Dialect, SymbolKind};
use iced_x86::{FlowControl, Instruction, Mnemonic, Register};
use machine::cpu::Cpu;
use machine::cpu::calls::{CallFrame, CallStack, Entrance, Push};
use machine::memory::{Far, Linear};

/// A push or pop this many steps before a return belongs with it.
const RECENT: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Ret,
    Retf { dropped: u16 },
    Iret,
}

#[derive(Clone, Copy)]
pub struct Return {
    pub way: Way,
    pub at: Linear,
    /// Where it took its address from.
    pub slot: Far,
    pub target: Far,
    pub step: u64,
}

pub fn check(symbols: &Symbols, cpu: &Cpu, this: Return) -> Option<Bug> {
    let calls = &cpu.calls;
    let Some(frame) = calls.innermost().filter(|frame| frame.slot().segment == this.slot.segment)
    else {
        // There, a `ret` with nothing pushed is a way to end.
        if symbols.dialect() == Dialect::Emu8086 && cpu.push_at(this.slot).is_none() {
            return None;
        }
        let bug = this.bug("has no call to return from", "end the program with `mov ax, 4C00h` and `int 21h`, and enter a routine with `call`, not `jmp`");
        // Blank memory leads to offset zero, where an .exe's first instruction happens to be.
        let takes_blank =
            symbols.has_source() && this.target.offset == 0 && cpu.push_at(this.slot).is_none();
        return (calls.frames().is_empty() && (takes_blank || leads_nowhere(symbols, this.target)))
            .then(|| {
                fallen_into(symbols, cpu, this)
                    .unwrap_or(bug.caused_by(cpu.push_at(this.slot).map(|push| push.by)))
            });
    };
    match this.slot.offset.cmp(&frame.slot().offset) {
        std::cmp::Ordering::Equal => at_its_slot(symbols, frame, this),
        _ if this.target == frame.return_to && frame.entrance != Entrance::Start => None,
        std::cmp::Ordering::Less => {
            let push = cpu.push_at(this.slot);
            let bug = left_over(symbols, frame, push, this)?;
            Some(
                push.and_then(|push| {
                    arguments_left(symbols, cpu, push, frame.slot().offset - this.slot.offset)
                })
                .unwrap_or(bug),
            )
        }
        std::cmp::Ordering::Greater => taken_too_much(symbols, calls, frame, this),
    }
}

impl Return {
    fn bug(&self, what: &str, fix: &str) -> Bug {
        let name = match self.way {
            Way::Ret => "ret",
            Way::Retf { .. } => "retf",
            Way::Iret => "iret",
        };
        Bug::new(Kind::StackImbalance, self.at, format!("this `{name}` {what}"), fix)
    }
}

/// The bug is where the return's procedure was entered, if a jump or the line above can do that.
fn fallen_into(symbols: &Symbols, cpu: &Cpu, this: Return) -> Option<Bug> {
    let labels =
        symbols.map.labels().iter().rev().filter(|label| symbols.base + label.offset <= this.at);
    let mut procedures = labels.filter(|label| {
        symbols.map.symbol_of(label).is_some_and(|it| it.kind == SymbolKind::Procedure)
    });
    let (own, _) = procedures.next().zip(procedures.next())?;
    let start = symbols.base + own.offset;
    let enters = |(at, it): &(Linear, Instruction)| {
        it.is_jmp_short_or_near()
            && !(start..this.at).contains(at)
            && origins::target(*at, it) == start
    };
    if let Some((at, _)) = symbols.instructions(cpu, symbols.map.spans().iter()).find(enters) {
        let message =
            format!("this jumps to `{}`, whose `ret` then has no call to return from", own.name);
        return Some(Bug::new(Kind::StackImbalance, at, message, "enter a procedure with `call`"));
    }
    let (at, last) = origins::above(symbols, cpu, start).next()?;
    let goes_on = match last.flow_control() {
        FlowControl::Interrupt => {
            last.immediate8() != 0x20 && origins::function(symbols, cpu, at) != Some(0x4C)
        }
        flow => {
            matches!(flow, FlowControl::Next | FlowControl::Call | FlowControl::ConditionalBranch)
        }
    };
    let message = format!(
        "execution runs on from here into `{}`, whose `ret` then has no call to return from",
        own.name
    );
    goes_on.then(|| {
        Bug::new(
            Kind::StackImbalance,
            at,
            message,
            "end the program here with `mov ax, 4C00h` and `int 21h`",
        )
    })
}

/// Whether the source says that there is no instruction at `target`. PSP:0 holds one that exits.
fn leads_nowhere(symbols: &Symbols, target: Far) -> bool {
    let is_exit = target.offset == 0 && target.linear() + 0x100 == symbols.base;
    symbols.has_source() && !is_exit && !starts_instruction(symbols, target) && {
        // Code that was copied elsewhere, or another program's, cannot be judged.
        (symbols.base.saturating_sub(0x100)..symbols.end())
            .contains(&Far::new(target.segment, 0).linear())
            || symbols.contains(target.linear())
            || target.segment == 0
    }
}

fn starts_instruction(symbols: &Symbols, target: Far) -> bool {
    symbols.span(target.linear()).is_some_and(|span| {
        span.content == Content::Padding
            || (span.content == Content::Instruction
                && symbols.base + span.start == target.linear())
    })
}

/// The stack is balanced, but the return may be of the wrong sort, or its address overwritten.
fn at_its_slot(symbols: &Symbols, frame: &CallFrame, this: Return) -> Option<Bug> {
    if this.target.offset != frame.return_to.offset {
        let bug = || {
            let what =
                format!("goes to {:04X}h: its return address was overwritten", this.target.offset);
            this.bug(&what, "look for a write through BP or SP, or a pop and a push, that reaches the return address")
        };
        let cause = frame.popped.map_or(frame.caller.linear(), |(by, _)| by);
        let skips_inline_data = symbols.content(frame.return_to.linear()) == Some(Content::Data);
        return (!skips_inline_data && leads_nowhere(symbols, this.target))
            .then(|| bug().caused_by(cause));
    }
    let (entered_by, needed) = match (frame.entrance, this.way) {
        (Entrance::Near, Way::Retf { .. } | Way::Iret) if this.target != frame.return_to => {
            ("a near call", "ret")
        }
        (Entrance::Far, Way::Ret) => ("a far call", "retf"),
        // DOS's own disk calls leave the flags on the stack.
        (Entrance::Interrupt(0x25 | 0x26), _) => return None,
        (Entrance::Interrupt(_) | Entrance::Hardware(_), Way::Ret | Way::Retf { dropped: 0 }) => {
            ("an interrupt", "iret")
        }
        _ => return None,
    };
    let cause =
        if matches!(frame.entrance, Entrance::Hardware(_)) { frame.start() } else { frame.caller };
    Some(
        this.bug(
            &format!("ends a routine that was entered by {entered_by}"),
            &format!("return with `{needed}`"),
        )
        .caused_by(cause.linear()),
    )
}

/// Something lies on top of the return address: a forgotten pop, or a push meant as a jump.
fn left_over(
    symbols: &Symbols,
    frame: &CallFrame,
    push: Option<Push>,
    this: Return,
) -> Option<Bug> {
    let is_meant = match push {
        None => {
            !symbols.has_source()
                || (this.target.offset != 0 && !leads_nowhere(symbols, this.target))
        }
        Some(push) => {
            let is_recent = this.step - push.step <= RECENT;
            let is_forgotten_save = push.saves(frame) && !is_recent;
            match () {
                _ if !symbols.has_source() => !is_forgotten_save,
                // Zero is in any register, and happens to be where an .exe starts or a .com ends.
                _ if this.target.offset == 0 && this.way == Way::Ret => {
                    push.is_computed && is_recent
                }
                // SI holds a .com's start when it begins.
                _ if this.target.linear() == symbols.base => !is_forgotten_save,
                _ if starts_instruction(symbols, this.target) => {
                    symbols.label_at(this.target.linear()).is_some() || !is_forgotten_save
                }
                _ if this.way == Way::Ret => !leads_nowhere(symbols, this.target),
                // A far jump pushes all the words that it takes; a forgotten push is just one more.
                _ => {
                    frame.slot().offset - this.slot.offset
                        >= if this.way == Way::Iret { 6 } else { 4 }
                        && !push.saves(frame)
                        && !leads_nowhere(symbols, this.target)
                }
            }
        }
    };
    if is_meant {
        return None;
    }
    let what = format!(
        "takes {:04X}h, not its return address: {} bytes are left on the stack",
        this.target.offset,
        frame.slot().offset - this.slot.offset
    );
    let cause = push.map_or(frame.start().linear(), |push| push.by);
    Some(
        this.bug(&what, "pop everything that the routine pushed, on every path to its end")
            .caused_by(cause),
    )
}

/// The bug is the callee's if `push` was its argument, and nothing takes that off the stack.
fn arguments_left(symbols: &Symbols, cpu: &Cpu, push: Push, left: u16) -> Option<Bug> {
    let (at, call) = origins::onward(symbols, cpu, push.by)
        .take_while(|(_, it)| it.flow_control() == FlowControl::Next || it.is_call_near())
        .last()?;
    let callee = call.is_call_near().then(|| origins::target(at, &call))?;
    let after = origins::onward(symbols, cpu, at + call.len() as Linear).next();
    let body = symbols.instructions(cpu, symbols.spans_around(callee).1.iter());
    // The highest byte that it reaches through BP, less BP itself and the return address.
    let mut taken = 0;
    for (address, instruction) in body {
        if instruction.memory_base() == Register::BP
            && (instruction.memory_displacement32() as i16) >= 4
        {
            taken = taken.max(instruction.memory_displacement32() as u16 / 2 * 2 - 2);
        }
        if instruction.mnemonic() == Mnemonic::Ret {
            let dropped = instruction.try_immediate(0).unwrap_or(0) as u16;
            let is_callers_job = after.is_some_and(|(_, it)| it.op0_register() == Register::SP);
            let needed = taken.min(dropped.saturating_add(left));
            let message = "this `ret` leaves its routine's arguments on the stack, so the caller's own `ret` takes one for its address";
            let fix = format!(
                "write `ret {needed}`, or put `add sp, {}` after each call",
                needed.saturating_sub(dropped)
            );
            return (needed > dropped && !is_callers_job)
                .then(|| Bug::new(Kind::StackImbalance, address, message, fix).caused_by(push.by));
        }
    }
    None
}

/// The return address is gone: a pop too many, or a way out of several calls at once.
fn taken_too_much(
    symbols: &Symbols,
    calls: &CallStack,
    frame: &CallFrame,
    this: Return,
) -> Option<Bug> {
    let outer = calls.depth_of(this.slot).map(|depth| &calls.frames()[depth]);
    let just_popped = frame.popped.is_some_and(|(_, step)| this.step - step <= RECENT)
        && symbols.content(frame.return_to.linear()) != Some(Content::Data);
    let is_bug = match outer {
        Some(outer) => {
            let popped_too_much =
                just_popped && (calls.has_pushed() || outer.entrance == Entrance::Start);
            let dropped_too_much =
                frame.passed_arguments && this.slot.offset - frame.slot().offset <= 4;
            symbols.has_source() && (popped_too_much || dropped_too_much)
        }
        None => {
            leads_nowhere(symbols, this.target)
                || (just_popped
                    && symbols.has_source()
                    && !starts_instruction(symbols, this.target))
        }
    };
    is_bug.then(|| {
        let what = format!(
            "takes {:04X}h, not its return address: {} bytes too many were taken off the stack",
            this.target.offset,
            this.slot.offset - frame.slot().offset
        );
        let fix = "pop only what the routine pushed, and drop arguments only once; reach arguments through BP, as the return address lies on top of them";
        this.bug(&what, fix).caused_by(frame.popped.map_or(frame.caller.linear(), |(by, _)| by))
    })
}
