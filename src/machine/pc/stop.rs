//! Why a run stopped.

use super::Limit;
use crate::cpu::describe::{Disassembler, Notation};
use crate::cpu::{Cpu, Registers, decode, describe};
use crate::dos::ToolRequest;
use crate::memory::Linear;
use iced_x86::Instruction;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Stop {
    /// Run again to go on.
    Budget,
    /// With this errorlevel.
    Exit(u8),
    /// For a key, with none left to type.
    Waiting,
    /// Answer with `type_keys` or `end_keys`, and run again.
    WantsKeys,
    Limit(Limit),
    Fault(Fault),
    /// By the monitor.
    Paused,
    /// The shell asks for a built-in tool. Answer through `finish_tool`, and run again.
    Tool(ToolRequest),
}

/// The `hlt`s that end a run with code 0, instead of waiting for an interrupt.
#[derive(Clone, Debug, Default)]
pub enum FinalHalts {
    #[default]
    None,
    /// Those that end just before one of these addresses, unless interrupts are off.
    Before(Arc<BTreeSet<Linear>>),
    All,
}

impl FinalHalts {
    /// Whether the one that has just run is among them.
    pub(super) fn has(&self, regs: &Registers) -> bool {
        match self {
            Self::None => false,
            Self::Before(ends) => regs.flags.interrupt && ends.contains(&regs.cs_ip().linear()),
            Self::All => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    InvalidOpcode,
    DivideError,
    BoundExceeded,
    Halted,
    ProtectedMode,
}

/// Something that the program did and cannot go on from.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    /// As they were at the instruction, so CS:IP is its address.
    pub regs: Box<Registers>,
    flags: u16,
    instruction: Instruction,
    /// In hex.
    bytes: String,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, cpu: &Cpu, regs: Registers) -> Self {
        let at = regs.cs_ip();
        let instruction = decode::at(&cpu.memory, at, cpu.model);
        let bytes = describe::bytes(&cpu.memory, at, instruction.len());
        Self { kind, regs: Box::new(regs), flags: regs.flags.word(cpu.model), instruction, bytes }
    }

    pub fn describe(&self, notation: Notation) -> String {
        let (kind, at, bytes) = (self.kind, self.regs.cs_ip(), &self.bytes);
        let instruction = Disassembler::new(notation).text(&self.instruction);
        format!(
            "{kind} at {at}: {instruction} ({bytes})\n  {}",
            describe::registers(&self.regs, self.flags)
        )
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::InvalidOpcode => "invalid opcode",
            Self::DivideError => "divide error without a handler",
            Self::BoundExceeded => "bound range exceeded without a handler",
            Self::Halted => "hlt with interrupts off",
            Self::ProtectedMode => "switch to protected mode, which lab86 does not run,",
        })
    }
}
