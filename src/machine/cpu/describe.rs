//! Instructions and registers as text.

use super::{Reg, Registers};
use crate::memory::{Far, Memory};
use iced_x86::{Formatter, Instruction, NasmFormatter};

/// Writes instructions in NASM's syntax. The first one made takes over a millisecond.
pub struct Disassembler(NasmFormatter);

impl Default for Disassembler {
    fn default() -> Self {
        Self::new()
    }
}

impl Disassembler {
    pub fn new() -> Self {
        let mut formatter = NasmFormatter::new();
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_show_branch_size(false);
        Self(formatter)
    }

    pub fn text(&mut self, instruction: &Instruction) -> String {
        let mut text = String::new();
        self.0.format(instruction, &mut text);
        text
    }
}

/// `count` bytes in hex, parted by spaces.
pub fn bytes(memory: &Memory, at: Far, count: usize) -> String {
    let hex: Vec<_> =
        (0..count).map(|i| format!("{:02X}", memory.peek(at.plus(i as u16).linear()))).collect();
    hex.join(" ")
}

/// The registers that an 8086 has, on one line.
pub fn registers(regs: &Registers, flags: u16) -> String {
    use Reg::*;
    let named = [Ax, Bx, Cx, Dx, Si, Di, Bp, Sp, Ds, Es, Ss]
        .map(|reg| format!("{}={:04X}", reg.name().to_uppercase(), regs.word(reg)));
    format!("{} FLAGS={flags:04X}", named.join(" "))
}
