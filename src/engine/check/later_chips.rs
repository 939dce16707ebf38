//! `not-8086`: instructions in the source that an 8086 would run as something else.

use super::finding::{Bug, Kind};
use super::symbols::Symbols;
use assembler::Dialect;
use iced_x86::{CpuidFeature, Instruction, Mnemonic, Register};
use machine::cpu::Cpu;

pub fn check<'a>(symbols: &'a Symbols, cpu: &'a Cpu) -> impl Iterator<Item = Bug> + 'a {
    symbols.instructions(cpu, symbols.map.spans().iter()).filter_map(|(at, instruction)| {
        let message = format!(
            "this instruction needs {}; an 8086 runs its bytes as something else",
            needed_chip(&instruction)?
        );
        Some(Bug::new(Kind::Not8086, at, message, advice(&instruction, symbols.dialect())))
    })
}

fn needed_chip(instruction: &Instruction) -> Option<&'static str> {
    use CpuidFeature::*;
    let has_386_address = matches!(instruction.segment_prefix(), Register::FS | Register::GS)
        || instruction.memory_base().is_gpr32()
        || instruction.memory_index().is_gpr32();
    match instruction.cpuid_features() {
        _ if has_386_address => Some("a 386"),
        // `pop cs` and a lone prefix are no instructions to a 386.
        _ if instruction.is_invalid() => None,
        [INTEL8086 | INTEL8086_ONLY | FPU | FPU287 | FPU387] => None,
        [INTEL186] => Some("a 186"),
        [INTEL286 | INTEL286_ONLY] => Some("a 286"),
        [INTEL386 | INTEL386_ONLY] => Some("a 386"),
        _ => Some("a 486 or later"),
    }
}

fn advice(instruction: &Instruction, dialect: Dialect) -> String {
    use Mnemonic::*;
    let instead = match instruction.mnemonic() {
        _ if instruction.is_jcc_near() && dialect != Dialect::Nasm => {
            "the target is too far for a short jump, so jump on the opposite condition around a `jmp`"
        }
        _ if instruction.is_jcc_near() => {
            "the target is too far for a short jump, and with `cpu 8086` NASM jumps around a `jmp` instead"
        }
        Shl | Shr | Sar | Rol | Ror | Rcl | Rcr => "shift by 1 or by CL",
        Push => "move the value to a register and push that",
        Pusha | Popa => "push and pop the registers one by one",
        _ => "use 8086 instructions and 16-bit registers",
    };
    match dialect {
        Dialect::Nasm => format!(
            "{instead}; put `cpu 8086` at the top of the file, and NASM will refuse the others"
        ),
        Dialect::Masm | Dialect::Tasm => format!(
            "{instead}; take out any `.186`, `.286` or `.386`, and the assembler will refuse the others"
        ),
        Dialect::Emu8086 => instead.to_owned(),
    }
}
