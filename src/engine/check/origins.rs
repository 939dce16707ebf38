//! Finds the line that set a register, and those that follow one, by reading the source's code.

use super::symbols::Symbols;
use iced_x86::{FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, Register};
use machine::cpu::Cpu;
use machine::memory::Linear;

/// How many statements are read.
const REACH: usize = 60;

fn overlap(a: Register, b: Register) -> bool {
    a == b || (a.full_register32() == b.full_register32() && !(a.is_gpr8() && b.is_gpr8()))
}

pub fn reads(instruction: &Instruction, register: Register) -> bool {
    let mut factory = InstructionInfoFactory::new();
    let used = factory.info(instruction).used_registers();
    used.iter().any(|used| {
        overlap(used.register(), register)
            && !matches!(used.access(), OpAccess::Write | OpAccess::CondWrite)
    })
}

pub fn writes(instruction: &Instruction, register: Register) -> bool {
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

/// The instructions on the lines above `address`, the nearest first.
pub fn above<'a>(
    symbols: &'a Symbols,
    cpu: &'a Cpu,
    address: Linear,
) -> impl Iterator<Item = (Linear, Instruction)> + 'a {
    symbols.instructions(cpu, symbols.spans_around(address).0.iter().rev().take(REACH))
}

/// The instructions that run from `address` on if no condition holds, up to the first call or return.
pub fn onward<'a>(
    symbols: &'a Symbols,
    cpu: &'a Cpu,
    address: Linear,
) -> impl Iterator<Item = (Linear, Instruction)> + 'a {
    let read =
        |address: Linear| symbols.instructions(cpu, symbols.span(address).into_iter()).next();
    let next =
        move |&(address, instruction): &(Linear, Instruction)| match instruction.flow_control() {
            FlowControl::UnconditionalBranch if !instruction.is_jmp_far() => {
                read(target(address, &instruction))
            }
            FlowControl::Next | FlowControl::ConditionalBranch | FlowControl::Interrupt => {
                read(address + instruction.len() as Linear)
            }
            _ => None,
        };
    std::iter::successors(read(address), next).take(REACH)
}

/// The nearest instruction above `address` that writes `register`.
pub fn last_writer(
    symbols: &Symbols,
    cpu: &Cpu,
    address: Linear,
    register: Register,
) -> Option<(Linear, Instruction)> {
    above(symbols, cpu, address)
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

/// What the lines above the `int` at `address` put in AH.
pub fn function(symbols: &Symbols, cpu: &Cpu, address: Linear) -> Option<u8> {
    let (_, load) = last_writer(symbols, cpu, address, Register::AH)
        .filter(|(_, it)| it.mnemonic() == Mnemonic::Mov)?;
    let value = load.try_immediate(1).ok()?;
    Some(if load.op0_register() == Register::AH { value } else { value >> 8 } as u8)
}

/// Where the near jump or call at `address` leads.
pub fn target(address: Linear, branch: &Instruction) -> Linear {
    address.wrapping_add_signed((branch.near_branch16().wrapping_sub(branch.ip16()) as i16).into())
}
