//! Finds the line that set a register, by reading the source's code.

use super::symbols::Symbols;
use iced_x86::{FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, Register};
use machine::cpu::Cpu;
use machine::memory::Linear;

/// How many statements are read.
const REACH: usize = 60;

fn overlap(a: Register, b: Register) -> bool {
    a == b || (a.full_register32() == b.full_register32() && !(a.is_gpr8() && b.is_gpr8()))
}

fn writes(instruction: &Instruction, register: Register) -> bool {
    let mut factory = InstructionInfoFactory::new();
    let used = factory.info(instruction).used_registers();
    used.iter().any(|used| {
        overlap(used.register(), register)
            && !matches!(used.access(), OpAccess::Read | OpAccess::CondRead)
    })
}

fn goes_on(instruction: &Instruction) -> bool {
    !matches!(
        instruction.flow_control(),
        FlowControl::Return | FlowControl::UnconditionalBranch | FlowControl::IndirectBranch
    )
}

/// The nearest instruction above `address` that writes `register`.
pub fn last_writer(
    symbols: &Symbols,
    cpu: &Cpu,
    address: Linear,
    register: Register,
) -> Option<(Linear, Instruction)> {
    let above = symbols.spans_around(address).0.iter().rev().take(REACH);
    symbols
        .instructions(cpu, above)
        .take_while(|(_, instruction)| goes_on(instruction))
        .find(|(_, instruction)| writes(instruction, register))
}

/// The first instruction from `address` down that writes `register`.
pub fn first_writer(
    symbols: &Symbols,
    cpu: &Cpu,
    address: Linear,
    register: Register,
) -> Option<Linear> {
    symbols.span(address)?;
    let below = symbols.spans_around(address).1.iter().take(REACH);
    let mut code = symbols
        .instructions(cpu, below)
        .take_while(|(_, instruction)| instruction.mnemonic() != Mnemonic::Iret);
    code.find(|(_, instruction)| writes(instruction, register)).map(|(address, _)| address)
}
