//! `divide-overflow`: a divide faults, and the program has no handler for it.

use super::finding::{Bug, Kind};
use super::origins;
use super::symbols::Symbols;
use iced_x86::{Instruction, Mnemonic, OpKind, Register};
use machine::cpu::{Cpu, Reg, Registers, decode};

/// `regs` are as they were at the divide.
pub fn explain(symbols: &Symbols, cpu: &Cpu, regs: &Registers) -> Bug {
    let at = regs.cs_ip().linear();
    let instruction = decode::at(&cpu.memory, regs.cs_ip(), cpu.model);
    let bug = |message: String, fix: &str| Bug::new(Kind::DivideOverflow, at, message, fix);
    let (size, divisor) = divisor(cpu, regs, &instruction);
    if divisor == 0 {
        let cause = match instruction.op0_kind() {
            OpKind::Register => origins::last_writer(symbols, cpu, at, instruction.op0_register())
                .map(|(address, _)| address),
            OpKind::Memory => Some(decode::memory_operand(&instruction, regs).linear()),
            _ => None,
        };
        return bug(
            "division by zero: the divisor is 0".into(),
            "test the divisor before dividing",
        )
        .caused_by(cause);
    }
    let (upper, name, value, widen) = match size {
        1 => (Register::AH, "AH", regs.ah().into(), "cbw"),
        2 => (Register::DX, "DX", regs.dx().into(), "cwd"),
        _ => (Register::EDX, "EDX", regs.dword(Reg::Dx), "cdq"),
    };
    let prepare = match instruction.mnemonic() {
        Mnemonic::Idiv => format!("put `{widen}` just before the `idiv`"),
        _ => format!("put `xor {0}, {0}` just before the `div`", name.to_lowercase()),
    };
    // If the line above clears it, the stale value is the remainder from the last time round.
    let clears = |writer: &Instruction| {
        writer.mnemonic() == Mnemonic::Xor || writer.try_immediate(1).is_ok_and(|value| value == 0)
    };
    let cause = origins::last_writer(symbols, cpu, at, upper).filter(|(_, writer)| !clears(writer));
    let message = format!(
        "the quotient does not fit: {name} is the dividend's upper half, and holds a stale {value:X}h (the divisor is {divisor:X}h)"
    );
    bug(
        message,
        &format!("{prepare}; if the dividend really is that large, divide by a wider operand"),
    )
    .caused_by(cause.map(|(address, _)| address))
}

/// The divisor's size and value.
fn divisor(cpu: &Cpu, regs: &Registers, instruction: &Instruction) -> (usize, u32) {
    let register = instruction.op0_register();
    match (instruction.op0_kind(), register.size()) {
        (OpKind::Register, 1) => (1, regs.byte(decode::register(register)).into()),
        (OpKind::Register, 2) => (2, regs.word(decode::register(register)).into()),
        (OpKind::Register, _) => (4, regs.dword(decode::register(register))),
        (OpKind::Memory, _) => {
            let (at, size) =
                (decode::memory_operand(instruction, regs), instruction.memory_size().size());
            (
                size,
                (0..size as u16).rev().fold(0, |value, i| {
                    value << 8 | u32::from(cpu.memory.peek(at.plus(i).linear()))
                }),
            )
        }
        _ => (1, instruction.immediate8().into()), // aam
    }
}
