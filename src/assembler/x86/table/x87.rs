//! The floating-point unit. A form without operands works on ST(1).

use super::{MnemonicTable, Waiting};
use crate::x86::Processor::*;
use crate::x86::RegisterName;
use crate::x86::template::Slot::*;
use crate::x86::template::{ANY, Slot, Template, form};

const TOP: Slot = Is(RegisterName::float(0));

pub fn add_to(table: &mut MnemonicTable) {
    let first = table.entries.len();
    arithmetic(table);
    transfers(table);
    between_registers(table);
    without_operands(table);
    table.entries[first..].iter_mut().for_each(|forms| forms.waiting = Waiting::On8087);
    control(table);
}

/// The ways to write an instruction on ST(i) whose other operand is the top of the stack.
fn with_top(opcode: u32) -> [Template; 3] {
    [form(&[St], opcode), form(&[TOP, St], opcode), form(&[], opcode + 1)]
}

fn real_memory(digit: u32) -> [Template; 2] {
    [form(&[Mem(4)], 0xD8), form(&[Mem(8)], 0xDC)].map(|form| form.digit(digit).sized())
}

#[rustfmt::skip]
fn arithmetic(table: &mut MnemonicTable) {
    for (name, digit) in ["add", "mul", "com", "comp", "sub", "subr", "div", "divr"].into_iter().zip(0..) {
        table.add(&["fi", name].concat(), &[
            form(&[Mem(4)], 0xDA).digit(digit).sized(),
            form(&[Mem(2)], 0xDE).digit(digit).sized(),
        ]);
        let (name, into_top) = (["f", name].concat(), 0xD8C0 + digit * 8);
        if matches!(digit, 2 | 3) {
            table.add(&name, &[&real_memory(digit)[..], &with_top(into_top)].concat());
            continue;
        }
        // With ST(i) as the destination, an operation and its reverse trade numbers.
        let from_top = 0xDCC0 + 8 * if digit < 4 { digit } else { digit ^ 1 };
        let popping = from_top + 0x200;
        let [single, double] = real_memory(digit);
        table.add(&name, &[
            single, double,
            form(&[St], into_top), form(&[St, TOP], from_top), form(&[TOP, St], into_top),
            form(&[], popping + 1),
        ]);
        table.add(&(name + "p"), &[form(&[St], popping), form(&[St, TOP], popping), form(&[], popping + 1)]);
    }
}

#[rustfmt::skip]
fn transfers(table: &mut MnemonicTable) {
    let memory = |slots, opcode, digit| form(slots, opcode).digit(digit).sized();
    table.add("fld", &[
        memory(&[Mem(4)], 0xD9, 0), memory(&[Mem(8)], 0xDD, 0), memory(&[Mem(10)], 0xDB, 5),
        form(&[St], 0xD9C0), form(&[], 0xD9C1),
    ]);
    table.add("fst", &[
        memory(&[Mem(4)], 0xD9, 2), memory(&[Mem(8)], 0xDD, 2),
        form(&[St], 0xDDD0), form(&[], 0xDDD1),
    ]);
    table.add("fstp", &[
        memory(&[Mem(4)], 0xD9, 3), memory(&[Mem(8)], 0xDD, 3), memory(&[Mem(10)], 0xDB, 7),
        form(&[St], 0xDDD8), form(&[], 0xDDD9),
    ]);
    table.add("fild", &[memory(&[Mem(2)], 0xDF, 0), memory(&[Mem(4)], 0xDB, 0), memory(&[Mem(8)], 0xDF, 5)]);
    table.add("fist", &[memory(&[Mem(2)], 0xDF, 2), memory(&[Mem(4)], 0xDB, 2)]);
    table.add("fistp", &[memory(&[Mem(2)], 0xDF, 3), memory(&[Mem(4)], 0xDB, 3), memory(&[Mem(8)], 0xDF, 7)]);
    let truncating = [memory(&[Mem(2)], 0xDF, 1), memory(&[Mem(4)], 0xDB, 1), memory(&[Mem(8)], 0xDD, 1)];
    table.add("fisttp", &truncating.map(|form| form.since(Later)));
    table.add("fbld", &[form(&[Mem(10)], 0xDF).digit(4)]);
    table.add("fbstp", &[form(&[Mem(10)], 0xDF).digit(6)]);
    table.add("fldcw", &[form(&[Mem(2)], 0xD9).digit(5)]);
    table.add("fldenv", &[form(&[Mem(ANY)], 0xD9).digit(4)]);
    table.add("frstor", &[form(&[Mem(ANY)], 0xDD).digit(4)]);
}

#[rustfmt::skip]
fn between_registers(table: &mut MnemonicTable) {
    table.add("fxch", &[&with_top(0xD9C8)[..], &[form(&[St, TOP], 0xD9C8)]].concat());
    for (name, opcode, processor) in [("ffree", 0xDDC0, I8086), ("ffreep", 0xDFC0, I286)] {
        table.add(name, &[form(&[St], opcode), form(&[], opcode + 1)].map(|form| form.since(processor)));
    }
    for (name, opcode, processor) in [
        ("fucom", 0xDDE0, I386), ("fucomp", 0xDDE8, I386),
        ("fcomi", 0xDBF0, Later), ("fcomip", 0xDFF0, Later),
        ("fucomi", 0xDBE8, Later), ("fucomip", 0xDFE8, Later),
        ("fcmovb", 0xDAC0, Later), ("fcmove", 0xDAC8, Later),
        ("fcmovbe", 0xDAD0, Later), ("fcmovu", 0xDAD8, Later),
        ("fcmovnb", 0xDBC0, Later), ("fcmovne", 0xDBC8, Later),
        ("fcmovnbe", 0xDBD0, Later), ("fcmovnu", 0xDBD8, Later),
    ] {
        table.add(name, &with_top(opcode).map(|form| form.since(processor)));
    }
}

#[rustfmt::skip]
fn without_operands(table: &mut MnemonicTable) {
    table.add_plain(I8086, &[
        ("fnop", 0xD9D0), ("fchs", 0xD9E0), ("fabs", 0xD9E1), ("ftst", 0xD9E4), ("fxam", 0xD9E5),
        ("fld1", 0xD9E8), ("fldl2t", 0xD9E9), ("fldl2e", 0xD9EA), ("fldpi", 0xD9EB),
        ("fldlg2", 0xD9EC), ("fldln2", 0xD9ED), ("fldz", 0xD9EE), ("f2xm1", 0xD9F0),
        ("fyl2x", 0xD9F1), ("fptan", 0xD9F2), ("fpatan", 0xD9F3), ("fxtract", 0xD9F4),
        ("fdecstp", 0xD9F6), ("fincstp", 0xD9F7), ("fprem", 0xD9F8), ("fyl2xp1", 0xD9F9),
        ("fsqrt", 0xD9FA), ("frndint", 0xD9FC), ("fscale", 0xD9FD), ("fcompp", 0xDED9),
    ]);
    table.add_plain(I286, &[("fsetpm", 0xDBE4)]);
    table.add_plain(I386, &[
        ("fprem1", 0xD9F5), ("fsincos", 0xD9FB), ("fsin", 0xD9FE), ("fcos", 0xD9FF),
        ("fucompp", 0xDAE9),
    ]);
}

/// Each has a name that waits first, and one with `fn` that does not.
#[rustfmt::skip]
fn control(table: &mut MnemonicTable) {
    let mut add = |name: &str, templates: &[Template]| {
        table.add(&["f", name].concat(), templates).waiting = Waiting::Always;
        table.add(&["fn", name].concat(), templates);
    };
    for (name, opcode) in [("eni", 0xDBE0), ("disi", 0xDBE1), ("clex", 0xDBE2), ("init", 0xDBE3)] {
        add(name, &[form(&[], opcode)]);
    }
    add("stcw", &[form(&[Mem(2)], 0xD9).digit(7)]);
    add("stsw", &[form(&[Mem(2)], 0xDD).digit(7), form(&[Is(RegisterName::AX)], 0xDFE0).since(I286)]);
    add("stenv", &[form(&[Mem(ANY)], 0xD9).digit(6)]);
    add("save", &[form(&[Mem(ANY)], 0xDD).digit(6)]);
}
