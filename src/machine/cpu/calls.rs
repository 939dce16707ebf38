//! The call stack, and who pushed each word on the real one.
//!
//! An observer keeps it. To spare it the most frequent instructions, those for which it asks with
//! [`Interest::Irregular`](super::Interest) keep it themselves while they do nothing unusual.

use super::Cpu;
use super::registers::{Reg, Registers, Values};
use crate::hint::rarely;
use crate::memory::{Far, Linear};

/// More frames than a 64 KiB stack holds; past it the oldest half is forgotten.
const DEPTH_LIMIT: usize = 40_000;
/// How many calls in a row the fast path has room for.
const SPARE_FRAMES: usize = 32;
/// How many of the latest pushes are remembered.
const PUSHES: usize = 512;
/// A step that no run reaches.
const NEVER: u64 = 1 << 63;
const NO_CEILING: u32 = u32::MAX;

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
    /// The offset of the routine's first instruction.
    ip: u16,
    /// As the routine found them.
    pub regs: Values,
    /// The step at which it was entered.
    pub entered: u64,
    /// [`CallStack::ceiling`] and [`CallStack::last_push`] as its caller left them.
    callers: (u32, u64),
    /// Whether it has made a call right after a push.
    pub passed_arguments: bool,
    /// The `pop` that took the return address, and its step.
    pub popped: Option<(Linear, u64)>,
    /// Whether the interrupt controller has been told that a hardware interrupt is over.
    pub acknowledged: bool,
    /// Whether the observer must see its return, however regular.
    pub is_watched: bool,
}

impl CallFrame {
    /// Where the return address is.
    #[inline(always)]
    pub fn slot(&self) -> Far {
        Far::new(self.regs.word(Reg::Ss), self.regs.word(Reg::Sp))
    }

    /// The routine's first instruction.
    pub fn start(&self) -> Far {
        Far::new(self.regs.word(Reg::Cs), self.ip)
    }
}

/// A word that a `push` put on the stack.
#[derive(Clone, Copy, Debug)]
pub struct Push {
    pub by: Linear,
    pub step: u64,
    /// The register pushed, if it was one.
    pub register: Option<Reg>,
    /// Whether it was an immediate or came from memory, as a target to jump to would.
    pub is_computed: bool,
    pub value: u16,
}

/// The least from which a [`Push`] can be told later.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
struct Trace {
    slot: Far,
    by: Linear,
    /// The low half of the step at which it began.
    began: u32,
    value: u16,
    source: Option<Source>,
}

/// What was pushed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Register(Reg),
    /// An immediate, or memory.
    Computed,
    /// The flags, or more than one word.
    Other,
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
    pushes: Box<[Trace; PUSHES]>,
    /// The offset of the innermost frame's slot, or [`NO_CEILING`].
    ceiling: u32,
    /// When the latest push began, not counting those of routines that have returned.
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
            pushes: vec![Trace::default(); PUSHES].try_into().expect("sizes are equal"),
            ceiling: NO_CEILING,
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
            frame.slot().segment != top.segment || frame.slot().offset >= top.offset
        };
        self.frames().iter().rev().filter(is_live).filter(|frame| frame.entrance != Entrance::Start)
    }

    /// CS:IP is at the routine, and its return address on top of the stack.
    pub fn enter(&mut self, entering: Entering, regs: &Registers) {
        // A frame at or below the new one was left without a return.
        let slot = regs.ss_sp();
        while self.innermost().is_some_and(|old| {
            old.slot().segment == slot.segment && old.slot().offset <= slot.offset
        }) {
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
        self.depth < self.frames.len() && u32::from(slot.offset) < self.ceiling
    }

    #[inline(always)]
    pub(super) fn add(&mut self, entering: Entering, regs: &Registers) {
        let Some(frame) = self.frames.get_mut(self.depth) else { return };
        self.depth += 1;
        // Field by field, as a whole frame would be built elsewhere first.
        (frame.entrance, frame.caller) = (entering.entrance, entering.caller);
        (frame.return_to, frame.entered) = (entering.return_to, entering.step);
        frame.ip = regs.ip;
        (frame.callers, frame.popped) = ((self.ceiling, self.last_push), None);
        self.ceiling = regs.sp().into();
        (frame.passed_arguments, frame.acknowledged) = (false, false);
        frame.is_watched = entering.entrance != Entrance::Near;
        frame
            .regs
            .copy_from(regs, if entering.entrance == Entrance::Near { Reg::Di } else { Reg::Cs });
        self.pushes[index(regs.ss_sp())].source = None;
    }

    /// Ends the innermost routine.
    #[inline(always)]
    pub fn leave(&mut self) {
        if let Some(frame) = self.innermost() {
            ((self.ceiling, self.last_push), self.depth) = (frame.callers, self.depth - 1);
        }
    }

    /// Ends all but the outermost `depth` routines.
    #[inline(always)]
    pub fn unwind(&mut self, depth: usize) {
        if depth < self.depth {
            ((self.ceiling, self.last_push), self.depth) = (self.frames[depth].callers, depth);
        }
    }

    /// Whether the innermost routine has pushed anything.
    pub fn has_pushed(&self) -> bool {
        self.innermost().is_some_and(|frame| (frame.entered..NEVER).contains(&self.last_push))
    }

    /// A call at `at` ends at `step`.
    #[inline(always)]
    pub fn note_call(&mut self, at: Linear, step: u64) {
        self.transfer = (at, step);
        if self.last_push + 2 == step
            && let Some(frame) = self.innermost_mut()
        {
            frame.passed_arguments = true;
        }
    }

    /// Whether a `pop` into `reg` from `top` takes what was pushed from it, or from no register, in this routine.
    #[inline(always)]
    pub(super) fn is_regular_pop(&self, top: Far, reg: Reg) -> bool {
        let source = self.pushes[index(top)].source;
        if source != Some(Source::Register(reg)) {
            rarely();
            if let Some(Source::Register(_)) = source {
                return false;
            }
        }
        u32::from(top.offset) + 1 < self.ceiling
    }

    /// The depth of the frame whose return address is at `slot`.
    #[inline]
    pub fn depth_of(&self, slot: Far) -> Option<usize> {
        let recent = self.depth.saturating_sub(64);
        self.frames()[recent..]
            .iter()
            .rposition(|frame| frame.slot() == slot)
            .map(|depth| recent + depth)
    }

    /// The instruction at `by`, which began at the step `began`, has filled `slot`.
    #[inline(always)]
    pub fn note_push(&mut self, slot: Far, by: Linear, began: u64, source: Source, value: u16) {
        self.last_push = began;
        self.pushes[index(slot)] =
            Trace { slot, by, began: began as u32, value, source: Some(source) };
    }
}

impl Cpu {
    /// The push that filled `slot`.
    pub fn push_at(&self, slot: Far) -> Option<Push> {
        let Trace { by, began, value, source, .. } =
            Some(self.calls.pushes[index(slot)]).filter(|trace| trace.slot == slot)?;
        let age = (self.clock as u32).wrapping_sub(began);
        Some(Push {
            by,
            step: self.clock.saturating_sub(age.into()) + 1,
            register: if let Source::Register(reg) = source? { Some(reg) } else { None },
            is_computed: source == Some(Source::Computed),
            value,
        })
    }
}

#[inline]
fn index(slot: Far) -> usize {
    usize::from(slot.offset) / 2 % PUSHES
}
