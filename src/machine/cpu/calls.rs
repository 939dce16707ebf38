//! The call stack, and who pushed each word on the real one.
//!
//! An observer keeps it. To spare it the most frequent instructions, those for which it asks with
//! [`Interest::Irregular`](super::Interest) keep it themselves while they do nothing unusual.

use super::registers::{Reg, Registers, Values};
use crate::memory::{Far, Linear};

/// More frames than a 64 KiB stack holds; past it the oldest half is forgotten.
const DEPTH_LIMIT: usize = 40_000;
/// How many calls in a row the fast path has room for.
const SPARE_FRAMES: usize = 32;
/// How many of the latest pushes are remembered.
const PUSHES: usize = 512;
/// A step that no run reaches.
const NEVER: u64 = 1 << 63;

/// How a routine was entered, and so how it must be left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Entrance {
    #[default]
    Near,
    Far,
    /// A .com program's start, which `ret` may end.
    Start,
    /// By `int`, an exception, or the BIOS's call of a hook.
    Interrupt(u8),
    Hardware(u8),
    /// By a service, in a way that is the service's business.
    Callback,
}

/// The entering of a routine.
#[derive(Clone, Copy)]
pub struct Entering {
    pub entrance: Entrance,
    pub caller: Far,
    pub return_to: Far,
    pub step: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CallFrame {
    pub entrance: Entrance,
    /// The `call` or `int`, or the instruction that was interrupted.
    pub caller: Far,
    pub return_to: Far,
    /// Where the return address is.
    pub slot: Far,
    /// The routine's first instruction.
    pub start: Far,
    /// As the routine found them.
    pub regs: Values,
    /// The step at which it was entered.
    pub entered: u64,
    /// [`CallStack::last_push`] as its caller left it.
    callers_push: u64,
    /// Whether it has made a call right after a push.
    pub passed_arguments: bool,
    /// The `pop` that took the return address, and its step.
    pub popped: Option<(Linear, u64)>,
    /// Whether the interrupt controller has been told that a hardware interrupt is over.
    pub acknowledged: bool,
    /// Whether the observer must see its return, however regular.
    pub is_watched: bool,
}

/// A word that a `push` put on the stack.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Push {
    pub slot: Far,
    pub by: Linear,
    pub step: u64,
    /// The register pushed, if it was one.
    pub register: Option<Reg>,
    /// Whether it was an immediate or came from memory, as a target to jump to would.
    pub is_computed: bool,
    pub value: u16,
}

impl Push {
    /// Whether it kept something that the routine of `frame` was entered with.
    pub fn saves(self, frame: &CallFrame) -> bool {
        self.register.map_or(!self.is_computed, |reg| frame.regs.word(reg) == self.value)
    }
}

#[derive(Clone, Debug)]
pub struct CallStack {
    /// Those from `depth` on are spare, so that a call can fill one in where it lies.
    frames: Vec<CallFrame>,
    depth: usize,
    pushes: Box<[Push; PUSHES]>,
    /// The step after the last push of the innermost routine, or of those around it.
    last_push: u64,
    /// The last call, return or monitored jump, and the step after it.
    pub transfer: (Linear, u64),
    pub last_return: Linear,
    /// A push or a call is irregular unless SP is above this.
    pub least_sp: u16,
}

impl Default for CallStack {
    fn default() -> Self {
        Self {
            frames: Vec::new(),
            depth: 0,
            pushes: vec![Push::default(); PUSHES].try_into().expect("sizes are equal"),
            last_push: NEVER,
            transfer: (0, u64::MAX),
            last_return: 0,
            least_sp: u16::MAX,
        }
    }
}

impl CallStack {
    /// The innermost is last.
    pub fn frames(&self) -> &[CallFrame] {
        &self.frames[..self.depth]
    }

    pub fn frames_mut(&mut self) -> &mut [CallFrame] {
        &mut self.frames[..self.depth]
    }

    #[inline(always)]
    pub fn innermost(&self) -> Option<&CallFrame> {
        self.frames.get(self.depth.wrapping_sub(1))
    }

    #[inline(always)]
    pub fn innermost_mut(&mut self) -> Option<&mut CallFrame> {
        self.frames.get_mut(self.depth.wrapping_sub(1))
    }

    /// The routines that are running, innermost first, given where the stack now is.
    pub fn live(&self, top: Far) -> impl Iterator<Item = &CallFrame> {
        let is_live = move |frame: &&CallFrame| {
            frame.slot.segment != top.segment || frame.slot.offset >= top.offset
        };
        self.frames().iter().rev().filter(is_live).filter(|frame| frame.entrance != Entrance::Start)
    }

    /// CS:IP is at the routine, and its return address on top of the stack.
    pub fn enter(&mut self, entering: Entering, regs: &Registers) {
        // A frame at or below the new one was left without a return.
        let slot = regs.ss_sp();
        while self
            .innermost()
            .is_some_and(|old| old.slot.segment == slot.segment && old.slot.offset <= slot.offset)
        {
            self.leave();
        }
        if self.depth >= DEPTH_LIMIT {
            self.frames.drain(..DEPTH_LIMIT / 2);
            self.depth -= DEPTH_LIMIT / 2;
        }
        if !(1..=2 * SPARE_FRAMES).contains(&(self.frames.len() - self.depth)) {
            self.frames.resize(DEPTH_LIMIT.min(self.depth + SPARE_FRAMES), CallFrame::default());
        }
        self.add(entering, regs);
    }

    /// Whether [`Self::enter`] would only add a frame at `slot`.
    #[inline(always)]
    pub(super) fn has_room_for(&self, slot: Far) -> bool {
        self.depth < self.frames.len()
            && self.innermost().is_none_or(|last| last.slot.offset > slot.offset)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, entering: Entering, regs: &Registers) {
        let Some(frame) = self.frames.get_mut(self.depth) else { return };
        self.depth += 1;
        // Field by field, as a whole frame would be built elsewhere first.
        (frame.entrance, frame.caller) = (entering.entrance, entering.caller);
        (frame.return_to, frame.entered) = (entering.return_to, entering.step);
        (frame.slot, frame.start) = (regs.ss_sp(), regs.cs_ip());
        (frame.callers_push, frame.popped) = (self.last_push, None);
        (frame.passed_arguments, frame.acknowledged) = (false, false);
        frame.is_watched = entering.entrance != Entrance::Near;
        frame.regs.copy_from(regs);
        self.pushes[index(regs.ss_sp())].step = 0;
    }

    /// Ends the innermost routine.
    #[inline(always)]
    pub fn leave(&mut self) {
        self.unwind(self.depth - 1);
    }

    /// Ends all but the outermost `depth` routines.
    #[inline(always)]
    pub fn unwind(&mut self, depth: usize) {
        if depth < self.depth {
            (self.last_push, self.depth) = (self.frames[depth].callers_push, depth);
        }
    }

    /// Whether the innermost routine has.
    pub fn has_pushed(&self) -> bool {
        self.innermost().is_some_and(|frame| (frame.entered + 1..NEVER).contains(&self.last_push))
    }

    /// A call at `at` ends at `step`.
    #[inline(always)]
    pub fn note_call(&mut self, at: Linear, step: u64) {
        self.transfer = (at, step);
        if self.last_push + 1 == step
            && let Some(frame) = self.innermost_mut()
        {
            frame.passed_arguments = true;
        }
    }

    /// Whether a `pop` into `reg` from `top` takes what was pushed from it, or from no register, in this routine.
    #[inline(always)]
    pub(super) fn is_regular_pop(&self, top: Far, reg: Reg) -> bool {
        let from = self.pushes[index(top)].register;
        (from == Some(reg) || from.is_none())
            && self
                .innermost()
                .is_none_or(|frame| u32::from(top.offset) + 1 < frame.slot.offset.into())
    }

    /// The depth of the frame whose return address is at `slot`.
    #[inline]
    pub fn depth_of(&self, slot: Far) -> Option<usize> {
        let recent = self.depth.saturating_sub(64);
        self.frames()[recent..]
            .iter()
            .rposition(|frame| frame.slot == slot)
            .map(|depth| recent + depth)
    }

    #[inline(always)]
    pub fn note_push(&mut self, push: Push) {
        self.last_push = push.step;
        self.pushes[index(push.slot)] = push;
    }

    #[inline]
    pub fn push_at(&self, slot: Far) -> Option<Push> {
        Some(self.pushes[index(slot)]).filter(|push| push.slot == slot && push.step != 0)
    }
}

#[inline]
fn index(slot: Far) -> usize {
    usize::from(slot.offset) / 2 % PUSHES
}
