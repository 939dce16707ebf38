//! Protected mode, caches, and asking the processor about itself.

use super::MnemonicTable;
use crate::x86::Processor::*;
use crate::x86::template::Slot::*;
use crate::x86::template::{ANY, V, form};

#[rustfmt::skip]
pub fn add_to(table: &mut MnemonicTable) {
    for (name, digit) in ["sgdt", "sidt", "lgdt", "lidt"].into_iter().zip(0..) {
        table.add(name, &[form(&[Mem(ANY)], 0x0F01).digit(digit).since(I286)]);
    }
    for (name, opcode, digit) in [("sldt", 0x0F00, 0), ("str", 0x0F00, 1), ("smsw", 0x0F01, 4)] {
        table.add(name, &[
            form(&[Mem(2)], opcode).digit(digit).since(I286),
            form(&[RmReg(V)], opcode).digit(digit).wide().since(I286),
        ]);
    }
    for (name, opcode, digit) in [
        ("lldt", 0x0F00, 2), ("ltr", 0x0F00, 3), ("verr", 0x0F00, 4), ("verw", 0x0F00, 5),
        ("lmsw", 0x0F01, 6),
    ] {
        table.add(name, &[form(&[Rm(2)], opcode).digit(digit).since(I286)]);
    }
    for (name, opcode) in [("lar", 0x0F02), ("lsl", 0x0F03)] {
        table.add(name, &[
            form(&[Reg(V), Rm(2)], opcode).wide().since(I286),
            form(&[Reg(V), Rm(4)], opcode).wide().since(I386),
        ]);
    }
    table.add("arpl", &[form(&[Rm(2), Reg(2)], 0x63).since(I286)]);
    table.add("invlpg", &[form(&[Mem(ANY)], 0x0F01).digit(7).since(I486)]);
    for (name, digit) in [("rdrand", 6), ("rdseed", 7)] {
        table.add(name, &[form(&[RmReg(V)], 0x0FC7).digit(digit).wide().since(Later)]);
    }
    for (name, digit) in [("fxsave", 0), ("fxrstor", 1), ("clflush", 7)] {
        table.add(name, &[form(&[Mem(ANY)], 0x0FAE).digit(digit).since(Later)]);
    }
    table.add_plain(I8086, &[("pause", 0xF390)]);
    undocumented(table);
    table.add_plain(I286, &[("clts", 0x0F06)]);
    table.add_plain(I486, &[("invd", 0x0F08), ("wbinvd", 0x0F09)]);
    table.add_plain(Later, &[
        ("cpuid", 0x0FA2), ("rdtsc", 0x0F31), ("rdtscp", 0x0F01F9), ("rdmsr", 0x0F32),
        ("wrmsr", 0x0F30), ("rdpmc", 0x0F33), ("rsm", 0x0FAA),
        ("sysenter", 0x0F34), ("sysexit", 0x0F35), ("syscall", 0x0F05), ("sysret", 0x0F07),
        ("lfence", 0x0FAEE8), ("mfence", 0x0FAEF0), ("sfence", 0x0FAEF8), ("emms", 0x0F77),
        ("xgetbv", 0x0F01D0), ("xsetbv", 0x0F01D1),
    ]);
}

/// The opcodes that are sure to be invalid, and those that only a few early chips had.
#[rustfmt::skip]
fn undocumented(table: &mut MnemonicTable) {
    table.add_plain(I186, &[("ud2", 0x0F0B), ("ud2a", 0x0F0B)]);
    for (name, opcode) in [("ud0", 0x0FFF), ("ud1", 0x0FB9), ("ud2b", 0x0FB9)] {
        let forms = [form(&[], opcode), form(&[Reg(2), Rm(2)], opcode).only(2), form(&[Reg(4), Rm(4)], opcode).only(4)];
        table.add(name, &forms.map(|form| form.since(I186)));
    }
    table.add_plain(I286, &[("loadall286", 0x0F05)]);
    table.add_plain(I386, &[("loadall", 0x0F07), ("smi", 0xF1)]);
    table.add("umov", &[
        form(&[Rm(V), Reg(V)], 0x0F10).all().since(I386),
        form(&[Reg(V), Rm(V)], 0x0F12).all().since(I386),
    ]);
    table.add("cmpxchg486", &[form(&[Rm(V), Reg(V)], 0x0FA6).all().since(I486)]);
}
