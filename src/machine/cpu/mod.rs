//! A real-mode interpreter of the 8086 and the 386.
//!
//! [`decode`] reads an instruction with iced-x86, [`select`] picks its handler, the [`Cache`] keeps
//! both by address, and [`chain`] runs from one handler into the next. What each instruction means
//! is in [`ops`].
//!
//! Not emulated: protected mode, cycle times, the prefetch queue, and the 386's fault on an access
//! past offset FFFFh (it wraps, as on the 8086).

mod access;
mod cache;
pub mod calls;
mod careful;
mod chain;
mod cursor;
pub mod decode;
pub mod describe;
pub mod flags;
mod fuse;
mod observer;
mod op;
mod op_pointer;
mod ops;
mod registers;
mod run;
mod select;
mod width;

pub use cache::Cache;
pub use observer::{Cause, Interest, Observer, Verdict};
pub use ops::x87::real_from_bytes;
pub use registers::{Reg, Registers};

use crate::board::Board;
use crate::memory::{Linear, Mapped, Memory};
use std::ops::Range;

/// Which chip runs the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// The 8086, undocumented opcodes included, with no coprocessor.
    I8086,
    /// A 386 in real mode.
    #[default]
    I386,
}

/// The vectors that the CPU raises by itself.
pub mod vector {
    pub const DIVIDE_ERROR: u8 = 0;
    pub const SINGLE_STEP: u8 = 1;
    pub const BREAKPOINT: u8 = 3;
    pub const OVERFLOW: u8 = 4;
    pub const BOUND: u8 = 5;
    pub const INVALID_OPCODE: u8 = 6;
}

/// Everything outside the CPU and plain memory. `now` is the clock, in steps.
pub trait Bus: Mapped {
    fn read_port(&mut self, port: u16, now: u64) -> u8;
    fn write_port(&mut self, port: u16, value: u8, now: u64);
    /// Writes the low byte, or both, if the device there minds neither the time nor interrupts.
    fn write_passive_port(&mut self, _port: u16, _value: u16, _is_word: bool) -> bool {
        false
    }
    /// Whether port accesses since the last call may have raised an interrupt or moved a deadline.
    fn take_attention(&mut self) -> bool;
}

/// Why [`Cpu::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The deadline came, or an interrupt may be due.
    Yield,
    /// `hlt` ran; IP is past it.
    Halt,
    /// CS:IP is in [`Cpu::traps`].
    Trap,
    /// The observer asked for it.
    Paused,
    /// The instruction at CS:IP would enter protected mode.
    ProtectedMode,
}

/// An exception, with the registers as they were at the instruction that raised it.
#[derive(Clone, Copy, Debug)]
pub struct Exception {
    pub vector: u8,
    pub regs: Registers,
}

#[derive(Clone)]
pub struct Cpu {
    pub regs: Registers,
    pub memory: Memory,
    pub model: Model,
    pub board: Board,
    /// Time, in steps. The fast path does not keep it.
    pub clock: u64,
    /// Addresses at which the host takes over.
    pub traps: Range<Linear>,
    /// Set while an interrupt waits, so that the instruction that enables interrupts yields.
    pub interrupt_waiting: bool,
    pub last_exception: Option<Exception>,
    pub calls: calls::CallStack,
    fpu: Option<Box<ops::x87::Fpu>>,
    /// The one time at which no interrupt is taken: just after `sti` or a load of SS.
    shadow: u64,
    /// The time at which a `rep` was last cut short.
    repeat_cut: u64,
    /// Whether the observer wants every step.
    is_stepped: bool,
    deadline: u64,
    /// A block may begin only up to this time.
    chain_limit: u64,
    exit: Option<Exit>,
}

impl Cpu {
    pub fn new(model: Model, memory: Memory, has_fpu: bool) -> Self {
        Self {
            regs: Registers::default(),
            memory,
            model,
            board: Board::default(),
            clock: 0,
            traps: 0..0,
            interrupt_waiting: false,
            last_exception: None,
            calls: calls::CallStack::default(),
            fpu: has_fpu.then(Box::default),
            shadow: u64::MAX,
            repeat_cut: u64::MAX,
            is_stepped: false,
            deadline: 0,
            chain_limit: 0,
            exit: None,
        }
    }

    pub fn has_fpu(&self) -> bool {
        self.fpu.is_some()
    }

    /// A `push` that is unseen by devices and observers.
    pub fn poke_onto_stack(&mut self, word: u16) {
        self.regs.set_sp(self.regs.sp().wrapping_sub(2));
        self.memory.poke_within_segment(self.regs.ss_sp(), &word.to_le_bytes());
    }

    /// Each ST(i) that holds a value, with its number.
    pub fn x87_stack(&self) -> Vec<(usize, f64)> {
        self.fpu.as_ref().map(|fpu| fpu.stack()).unwrap_or_default()
    }

    pub fn flags_word(&self) -> u16 {
        self.regs.flags.word(self.model)
    }

    pub fn accepts_interrupts(&self) -> bool {
        self.regs.flags.interrupt && self.shadow != self.clock
    }

    /// Whether the last step left a `rep` with rounds to go.
    pub fn is_repeating(&self) -> bool {
        self.repeat_cut == self.clock
    }
}
