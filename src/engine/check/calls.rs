//! The call stack, and who pushed each word on the real one.

use machine::cpu::{Reg, Registers};
use machine::memory::{Far, Linear};

/// More frames than a 64 KiB stack holds; past it the oldest half is forgotten.
const DEPTH_LIMIT: usize = 40_000;
/// How many of the latest pushes are remembered.
const PUSHES: usize = 512;

/// How a routine was entered, and so how it must be left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entrance {
    /// A .com program's start, which `ret` may end.
    Start,
    Near,
    Far,
    /// By `int`, an exception, or the BIOS's call of a hook.
    Interrupt(u8),
    Hardware(u8),
    /// By a service, in a way that is the service's business.
    Callback,
}

#[derive(Clone, Copy, Debug)]
pub struct CallFrame {
    pub entrance: Entrance,
    /// The `call` or `int`, or the instruction that was interrupted.
    pub caller: Far,
    pub return_to: Far,
    /// Where the return address is.
    pub slot: Far,
    /// As the routine found them, so CS:IP is its start.
    pub regs: Registers,
    /// The step at which it was entered.
    pub entered: u64,
    pub(super) has_pushed: bool,
    /// Whether it has made a call right after a push.
    pub(super) passed_arguments: bool,
    /// The `pop` that took the return address, and its step.
    pub(super) popped: Option<(Linear, u64)>,
    /// Whether the interrupt controller has been told that a hardware interrupt is over.
    pub(super) acknowledged: bool,
}

impl CallFrame {
    #[inline]
    pub(super) fn new(
        entrance: Entrance,
        caller: Far,
        return_to: Far,
        regs: &Registers,
        entered: u64,
    ) -> Self {
        let slot = regs.ss_sp();
        Self {
            entrance,
            caller,
            return_to,
            slot,
            regs: *regs,
            entered,
            has_pushed: false,
            passed_arguments: false,
            popped: None,
            acknowledged: false,
        }
    }
}

/// A word that a `push` put on the stack.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Push {
    pub slot: Far,
    pub by: Linear,
    pub step: u64,
    /// The register pushed, if it was one.
    pub register: Option<Reg>,
    /// Whether it was an immediate or came from memory, as a target to jump to would.
    pub is_computed: bool,
    /// Whether the register still had the value that the routine was entered with.
    pub saves: bool,
}

#[derive(Clone, Debug)]
pub struct CallStack {
    /// The innermost is last.
    pub(super) frames: Vec<CallFrame>,
    pushes: Box<[Push; PUSHES]>,
}

impl Default for CallStack {
    fn default() -> Self {
        Self { frames: Vec::new(), pushes: Box::new([Push::default(); PUSHES]) }
    }
}

impl CallStack {
    /// The routines that are running, innermost first, given where the stack now is.
    pub fn live(&self, top: Far) -> impl Iterator<Item = &CallFrame> {
        let is_live = move |frame: &&CallFrame| {
            frame.slot.segment != top.segment || frame.slot.offset >= top.offset
        };
        self.frames.iter().rev().filter(is_live).filter(|frame| frame.entrance != Entrance::Start)
    }

    #[inline]
    pub(super) fn enter(&mut self, frame: CallFrame) {
        // A frame at or below the new one was left without a return.
        while self.frames.last().is_some_and(|old| {
            old.slot.segment == frame.slot.segment && old.slot.offset <= frame.slot.offset
        }) {
            self.frames.pop();
        }
        if self.frames.len() == DEPTH_LIMIT {
            self.frames.drain(..DEPTH_LIMIT / 2);
        }
        self.pushes[index(frame.slot)] = Push::default();
        self.frames.push(frame);
    }

    /// The depth of the frame whose return address is at `slot`.
    #[inline]
    pub(super) fn depth_of(&self, slot: Far) -> Option<usize> {
        let recent = self.frames.len().saturating_sub(64);
        self.frames[recent..]
            .iter()
            .rposition(|frame| frame.slot == slot)
            .map(|depth| recent + depth)
    }

    #[inline]
    pub(super) fn note_push(&mut self, push: Push) {
        self.pushes[index(push.slot)] = push;
    }

    #[inline]
    pub(super) fn push_at(&self, slot: Far) -> Option<Push> {
        Some(self.pushes[index(slot)]).filter(|push| push.slot == slot && push.step != 0)
    }
}

#[inline]
fn index(slot: Far) -> usize {
    usize::from(slot.offset / 2) % PUSHES
}
