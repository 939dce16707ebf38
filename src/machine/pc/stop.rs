//! Why a run stopped.

use super::Limit;
use crate::cpu::{Cpu, Registers, decode, describe};
use crate::dos::ToolRequest;
use std::fmt;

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
    /// In NASM's syntax, with its bytes.
    pub instruction: String,
}

impl Fault {
    pub(super) fn new(kind: FaultKind, cpu: &Cpu, regs: Registers) -> Self {
        let at = regs.cs_ip();
        let decoded = decode::at(&cpu.memory, at, cpu.model);
        let bytes = describe::bytes(&cpu.memory, at, decoded.len());
        let instruction = format!("{} ({bytes})", describe::Disassembler::new().text(&decoded));
        Self { kind, regs: Box::new(regs), flags: regs.flags.word(cpu.model), instruction }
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

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{} at {}: {}", self.kind, self.regs.cs_ip(), self.instruction)?;
        write!(f, "  {}", describe::registers(&self.regs, self.flags))
    }
}
