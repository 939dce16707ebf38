//! Jumps, calls, returns and interrupts.

use super::{MnemonicTable, conditional};
use crate::x86::Processor::*;
use crate::x86::branch::Branch;
use crate::x86::template::Slot::*;
use crate::x86::template::{ANY, V, form};

#[rustfmt::skip]
pub fn add_to(table: &mut MnemonicTable) {
    for (name, digit, branch) in [("jmp", 4, Branch::Jump), ("call", 2, Branch::Call)] {
        table.add(name, &[
            form(&[RmReg(V)], 0xFF).digit(digit).wide(),
            form(&[NearMem], 0xFF).digit(digit).native(),
            form(&[FarMem], 0xFF).digit(digit + 1).native(),
        ]).branch = Some(branch);
    }
    table.add("int", &[
        form(&[Exactly(3)], 0xCC).when(|how| how.int3_is_short),
        form(&[Imm(1)], 0xCD),
    ]);
    for (name, opcode) in [("ret", 0xC2), ("retn", 0xC2), ("retf", 0xCA)] {
        let forms = [form(&[], opcode + 1), form(&[Imm(2)], opcode)];
        table.add(name, &forms);
        // NASM gives `retw 4` no prefix, even in 32-bit code.
        table.add(&[name, "w"].concat(), &[forms[0].only(2), if name == "ret" { forms[1] } else { forms[1].only(2) }]);
        table.add(&[name, "d"].concat(), &forms.map(|form| form.only(4)));
    }
    for (name, number) in conditional("j") {
        table.add(&name, &[]).branch = Some(Branch::Conditional(number as u8));
    }
    for (name, opcode, counter_size) in [
        ("loop", 0xE2, None), ("loope", 0xE1, None), ("loopz", 0xE1, None),
        ("loopne", 0xE0, None), ("loopnz", 0xE0, None),
        ("jcxz", 0xE3, Some(2)), ("jecxz", 0xE3, Some(4)),
    ] {
        table.add(name, &[]).branch = Some(Branch::Counted { opcode, counter_size });
    }
    table.add_plain(I8086, &[("int3", 0xCC), ("int03", 0xCC), ("into", 0xCE)]);
    table.add_plain(I386, &[("int1", 0xF1), ("int01", 0xF1), ("icebp", 0xF1)]);
    table.add("bound", &[form(&[Reg(V), Mem(ANY)], 0x62).wide().since(I186)]);
}
