//! Moves, arithmetic, shifts, bits, the stack, strings and ports.

use super::{MnemonicTable, conditional};
use crate::x86::Processor::*;
use crate::x86::RegisterClass::{Control, Debug, Segment, Test};
use crate::x86::RegisterName as R;
use crate::x86::template::Slot::*;
use crate::x86::template::{ANY, V, Widths, form};

pub fn add_to(table: &mut MnemonicTable) {
    moves(table);
    arithmetic(table);
    stack(table);
    multiplication(table);
    shifts(table);
    strings_and_ports(table);
    without_operands(table);
    exchanges(table);
    bits(table);
}

#[rustfmt::skip]
fn moves(table: &mut MnemonicTable) {
    table.add("mov", &[
        form(&[Accumulator, Direct], 0xA0).all(),
        form(&[Direct, Accumulator], 0xA2).all(),
        form(&[Reg(V), Rm(V)], 0x8A).all().when(|how| how.loads_register_first),
        form(&[Rm(V), Reg(V)], 0x88).all(),
        form(&[Reg(V), Rm(V)], 0x8A).all(),
        form(&[InOpcode(V), Imm(V)], 0xB0).widths(Widths::All(8)),
        form(&[Mem(V), Imm(V)], 0xC6).all(),
        form(&[Special(Segment), Rm(2)], 0x8E),
        form(&[Special(Segment), RmReg(4)], 0x8E).since(I386),
        form(&[Mem(2), Special(Segment)], 0x8C),
        form(&[RmReg(V), Special(Segment)], 0x8C).wide(),
        form(&[RmReg(4), Special(Control)], 0x0F20).since(I386),
        form(&[RmReg(4), Special(Debug)], 0x0F21).since(I386),
        form(&[RmReg(4), Special(Test)], 0x0F24).since(I386),
        form(&[Special(Control), RmReg(4)], 0x0F22).since(I386),
        form(&[Special(Debug), RmReg(4)], 0x0F23).since(I386),
        form(&[Special(Test), RmReg(4)], 0x0F26).since(I386),
    ]);
    table.add("lea", &[form(&[Reg(V), Mem(ANY)], 0x8D).wide()]);
    for (name, opcode, processor) in [
        ("les", 0xC4, I8086), ("lds", 0xC5, I8086),
        ("lss", 0x0FB2, I386), ("lfs", 0x0FB4, I386), ("lgs", 0x0FB5, I386),
    ] {
        table.add(name, &[form(&[Reg(V), Mem(ANY)], opcode).wide().since(processor)]);
    }
    for (name, opcode) in [("movzx", 0x0FB6), ("movsx", 0x0FBE)] {
        table.add(name, &[
            form(&[Reg(2), Rm(1)], opcode).only(2).since(I386),
            form(&[Reg(4), Rm(1)], opcode).only(4).sized(),
            form(&[Reg(4), Rm(2)], opcode + 1).only(4).sized(),
        ]);
    }
}

#[rustfmt::skip]
fn arithmetic(table: &mut MnemonicTable) {
    for (name, number) in ["add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"].into_iter().zip(0..) {
        let opcode = number * 8;
        let mut short = form(&[Rm(V), SignedByte], 0x83).digit(number).wide();
        if matches!(name, "or" | "and" | "xor") {
            short = short.when(|how| how.short_logic_immediates);
        }
        table.add(name, &[
            form(&[Reg(V), Rm(V)], opcode + 2).all().when(|how| how.loads_register_first),
            form(&[Rm(V), Reg(V)], opcode).all(),
            form(&[Reg(V), Rm(V)], opcode + 2).all(),
            form(&[Accumulator, Imm(V)], opcode + 5).only(2).when(|how| how.prefers_accumulator),
            short,
            form(&[Accumulator, Imm(V)], opcode + 4).all(),
            form(&[Rm(V), Imm(V)], 0x80).digit(number).all(),
        ]);
    }
    table.add("test", &[
        form(&[Reg(V), Rm(V)], 0x84).all().when(|how| how.loads_register_first),
        form(&[Rm(V), Reg(V)], 0x84).all(),
        form(&[Reg(V), Rm(V)], 0x84).all(),
        form(&[Accumulator, Imm(V)], 0xA8).all(),
        form(&[Rm(V), Imm(V)], 0xF6).all(),
    ]);
    for (name, number) in [("inc", 0), ("dec", 1)] {
        table.add(name, &[
            form(&[InOpcode(V)], 0x40 + number * 8).wide(),
            form(&[Rm(V)], 0xFE).digit(number).all(),
        ]);
    }
}

#[rustfmt::skip]
fn multiplication(table: &mut MnemonicTable) {
    for (name, digit) in [("mul", 4), ("div", 6), ("idiv", 7), ("not", 2), ("neg", 3)] {
        table.add(name, &[form(&[Rm(V)], 0xF6).digit(digit).all()]);
    }
    table.add("imul", &[
        form(&[Rm(V)], 0xF6).digit(5).all(),
        form(&[Reg(V), Rm(V)], 0x0FAF).wide().since(I386),
        form(&[Reg(V), Rm(V), SignedByte], 0x6B).wide().since(I186),
        form(&[Reg(V), Rm(V), Imm(V)], 0x69).wide().since(I186),
        form(&[Twice, SignedByte], 0x6B).wide().since(I186),
        form(&[Twice, Imm(V)], 0x69).wide().since(I186),
    ]);
    for (name, opcode) in [("aam", 0xD4), ("aad", 0xD5)] {
        table.add(name, &[form(&[], opcode << 8 | 10), form(&[Imm(1)], opcode)]);
    }
}

#[rustfmt::skip]
fn stack(table: &mut MnemonicTable) {
    table.add("push", &[
        form(&[InOpcode(V)], 0x50).wide(),
        form(&[Mem(V)], 0xFF).digit(6).wide(),
        form(&[Is(R::ES)], 0x06), form(&[Is(R::CS)], 0x0E),
        form(&[Is(R::SS)], 0x16), form(&[Is(R::DS)], 0x1E),
        form(&[Is(R::FS)], 0x0FA0).since(I386), form(&[Is(R::GS)], 0x0FA8).since(I386),
        form(&[SignedByte], 0x6A).native().since(I186),
        form(&[Imm(V)], 0x68).native().since(I186),
    ]);
    table.add("pop", &[
        form(&[InOpcode(V)], 0x58).wide(),
        form(&[Mem(V)], 0x8F).wide(),
        form(&[Is(R::ES)], 0x07), form(&[Is(R::CS)], 0x0F),
        form(&[Is(R::SS)], 0x17), form(&[Is(R::DS)], 0x1F),
        form(&[Is(R::FS)], 0x0FA1).since(I386), form(&[Is(R::GS)], 0x0FA9).since(I386),
    ]);
    for (name, opcode, processor) in [
        ("pushf", 0x9C, I8086), ("popf", 0x9D, I8086), ("iret", 0xCF, I8086),
        ("pusha", 0x60, I186), ("popa", 0x61, I186),
    ] {
        let plain = form(&[], opcode).since(processor);
        table.add(name, &[plain]);
        table.add(&[name, "w"].concat(), &[plain.only(2)]);
        table.add(&[name, "d"].concat(), &[plain.only(4).since(I386)]);
    }
    table.add("enter", &[form(&[Imm(2), Imm(1)], 0xC8).since(I186)]);
    table.add_plain(I186, &[("leave", 0xC9)]);
}

#[rustfmt::skip]
fn shifts(table: &mut MnemonicTable) {
    for (name, digit) in [
        ("shl", 4), ("shr", 5), ("sal", 4), ("sar", 7), ("rol", 0), ("ror", 1), ("rcl", 2), ("rcr", 3),
    ] {
        table.add(name, &[
            form(&[Rm(V), Exactly(1)], 0xD0).digit(digit).all(),
            form(&[Rm(V), Is(R::CL)], 0xD2).digit(digit).all(),
            form(&[Rm(V), Imm(1)], 0xC0).digit(digit).all().since(I186),
        ]);
    }
    for (name, opcode) in [("shld", 0x0FA4), ("shrd", 0x0FAC)] {
        table.add(name, &[
            form(&[Rm(V), Reg(V), Imm(1)], opcode).wide().since(I386),
            form(&[Rm(V), Reg(V), Is(R::CL)], opcode + 1).wide().since(I386),
        ]);
    }
}

#[rustfmt::skip]
fn strings_and_ports(table: &mut MnemonicTable) {
    for (stem, opcode, processor) in [
        ("movs", 0xA4, I8086), ("cmps", 0xA6, I8086), ("stos", 0xAA, I8086), ("lods", 0xAC, I8086),
        ("scas", 0xAE, I8086), ("ins", 0x6C, I186), ("outs", 0x6E, I186),
    ] {
        table.add(&[stem, "b"].concat(), &[form(&[], opcode).since(processor)]);
        table.add(&[stem, "w"].concat(), &[form(&[], opcode + 1).only(2).since(processor)]);
        table.add(&[stem, "d"].concat(), &[form(&[], opcode + 1).only(4).since(I386)]);
    }
    table.add("in", &[
        form(&[Accumulator, Imm(1)], 0xE4).all(),
        form(&[Accumulator, Is(R::DX)], 0xEC).all(),
    ]);
    table.add("out", &[
        form(&[Imm(1), Accumulator], 0xE6).all(),
        form(&[Is(R::DX), Accumulator], 0xEE).all(),
    ]);
}

#[rustfmt::skip]
fn without_operands(table: &mut MnemonicTable) {
    table.add("nop", &[form(&[], 0x90), form(&[Rm(V)], 0x0F1F).wide().since(Later)]);
    table.add_plain(I8086, &[
        ("clc", 0xF8), ("stc", 0xF9), ("cli", 0xFA), ("sti", 0xFB), ("cld", 0xFC), ("std", 0xFD),
        ("cmc", 0xF5), ("hlt", 0xF4), ("sahf", 0x9E), ("lahf", 0x9F), ("xlat", 0xD7), ("xlatb", 0xD7),
        ("daa", 0x27), ("das", 0x2F), ("aaa", 0x37), ("aas", 0x3F), ("salc", 0xD6),
        ("wait", 0x9B), ("fwait", 0x9B),
    ]);
    table.add("cbw", &[form(&[], 0x98).only(2)]);
    table.add("cwd", &[form(&[], 0x99).only(2)]);
    table.add("cwde", &[form(&[], 0x98).only(4).since(I386)]);
    table.add("cdq", &[form(&[], 0x99).only(4).since(I386)]);
}

#[rustfmt::skip]
fn exchanges(table: &mut MnemonicTable) {
    table.add("xchg", &[
        form(&[Accumulator, InOpcode(V)], 0x90).wide(),
        form(&[InOpcode(V), Accumulator], 0x90).wide(),
        form(&[Reg(V), Rm(V)], 0x86).all(),
        form(&[Rm(V), Reg(V)], 0x86).all(),
    ]);
    table.add("xadd", &[form(&[Rm(V), Reg(V)], 0x0FC0).all().since(I486)]);
    table.add("cmpxchg", &[form(&[Rm(V), Reg(V)], 0x0FB0).all().since(I486)]);
    table.add("cmpxchg8b", &[form(&[Mem(8)], 0x0FC7).digit(1).since(Later)]);
    table.add("bswap", &[form(&[InOpcode(4)], 0x0FC8).only(4).since(I486)]);
}

#[rustfmt::skip]
fn bits(table: &mut MnemonicTable) {
    for (name, number) in ["bt", "bts", "btr", "btc"].into_iter().zip(0..) {
        table.add(name, &[
            form(&[Rm(V), Reg(V)], 0x0FA3 + number * 8).wide().since(I386),
            form(&[Rm(V), Imm(1)], 0x0FBA).digit(4 + number).wide().since(I386),
        ]);
    }
    for (name, opcode) in [("bsf", 0x0FBC), ("bsr", 0x0FBD)] {
        table.add(name, &[form(&[Reg(V), Rm(V)], opcode).wide().since(I386)]);
    }
    for (name, number) in conditional("set") {
        table.add(&name, &[form(&[Rm(1)], 0x0F90 + number).since(I386)]);
    }
    for (name, number) in conditional("cmov") {
        table.add(&name, &[form(&[Reg(V), Rm(V)], 0x0F40 + number).wide().since(Later)]);
    }
}
