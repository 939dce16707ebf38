//! `address-for-value`: a variable's address where its value was meant, or the reverse.
//!
//! Both are legal, so the evidence is what the program does next with the register: nobody counts
//! down an address, or follows a pointer made of a string's first letters.

use std::collections::BTreeMap;

use assembler::{Content, Dialect, Span, Spelling, SymbolKind};
use iced_x86::{Instruction, Mnemonic as N, OpKind, Register};
use machine::cpu::{Cpu, Reg};
use machine::memory::Linear;

use super::finding::{Bug, Kind};
use super::origins;
use super::plots::{Plot, Plots, Referent};
use super::symbols::Symbols;

/// Below this, a program's segment holds only what DOS keeps there.
const PSP_FIELDS: u32 = 0x5C;
/// The top of memory, and the environment.
const USEFUL_FIELDS: [u32; 2] = [0x02, 0x2C];

/// What a register's value is first taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Count,
    Number,
    Pointer,
    Other,
}

fn first_use(symbols: &Symbols, cpu: &Cpu, at: Linear, register: Register) -> Use {
    let is_counted = |address: Linear, it: &Instruction| {
        it.mnemonic() == N::Int && takes_a_number(symbols, cpu, address, it.immediate8(), register)
    };
    let is_involved = |(address, it): &(Linear, Instruction)| {
        origins::reads(it, register) || origins::writes(it, register) || is_counted(*address, it)
    };
    // Saving it for later says nothing.
    let mut onward = origins::onward(symbols, cpu, at)
        .skip(1)
        .filter(|(_, it)| !matches!(it.mnemonic(), N::Push | N::Pop | N::Pusha | N::Popa));
    let Some((address, next)) = onward
        .find(is_involved)
        .filter(|(_, it)| origins::reads(it, register) || it.mnemonic() == N::Int)
    else {
        return Use::Other;
    };
    let names_label = symbols.span(address).is_some_and(|span| span.holds_address);
    let counts =
        next.is_loop() || next.is_loopcc() || next.is_jcx_short() || next.is_string_instruction();
    let is_base = [next.memory_base(), next.memory_index()].contains(&register);
    let is_half = [next.op0_register(), next.op1_register()]
        .iter()
        .any(|it| it.is_gpr8() && it.full_register32() == register.full_register32());
    // These three cannot address memory. Two addresses may be subtracted, and a constant added to one.
    let other =
        if next.op0_register() == register { next.op1_register() } else { next.op0_register() };
    let is_pointer = |it: Register| {
        origins::last_writer(symbols, cpu, address, it).is_some_and(|(at, load)| {
            load.mnemonic() == N::Lea
                || load.op1_kind() == OpKind::Immediate16
                    && symbols.span(at).is_some_and(|span| span.holds_address)
        })
    };
    let is_sum = matches!(next.op0_register(), Register::AX | Register::CX | Register::DX)
        && (next.op1_kind() == OpKind::Memory
            || other.is_gpr16()
                && !matches!(other, Register::SI | Register::DI)
                && (next.mnemonic() != N::Sub || !is_pointer(other)));
    match next.mnemonic() {
        N::Int => Use::Count,
        _ if counts && register == Register::CX => Use::Count,
        _ if next.is_string_instruction()
            && (register == Register::SI
                || register == Register::DI
                    && matches!(next.mnemonic(), N::Scasb | N::Cmpsb | N::Movsb)) =>
        {
            Use::Pointer
        }
        _ if is_base
            && next.memory_displacement32() == 0
            && next.memory_segment() == Register::DS
            && next.memory_index() == Register::None =>
        {
            Use::Pointer
        }
        _ if is_base => Use::Other,
        N::Mul | N::Imul | N::Div | N::Idiv | N::Neg | N::Cwd => Use::Number,
        N::Cmp if !names_label && next.try_immediate(1).is_ok_and(|it| it != 0) => Use::Number,
        N::Add | N::Adc | N::Sub | N::Sbb | N::Cmp if is_sum => Use::Number,
        N::Inc | N::Dec if register == Register::CX => Use::Number,
        N::Mov if next.op0_register().is_segment_register() => Use::Number,
        _ if is_half => Use::Number,
        _ => Use::Other,
    }
}

/// Whether the `int` at `at` takes a count, a handle or a place on the screen in `register`.
fn takes_a_number(
    symbols: &Symbols,
    cpu: &Cpu,
    at: Linear,
    vector: u8,
    register: Register,
) -> bool {
    matches!(
        (vector, origins::function(symbols, cpu, at), register),
        (0x21, Some(0x3F | 0x40), Register::CX)
            | (0x21, Some(0x3E..=0x40 | 0x42), Register::BX)
            | (0x10, Some(0x09 | 0x0A | 0x0C | 0x0D | 0x13), Register::CX)
            | (0x10, Some(0x0C | 0x0D), Register::DX)
    )
}

fn value_of(symbols: &Symbols, name: &str) -> String {
    if symbols.dialect() == Dialect::Nasm {
        format!("`[{name}]`")
    } else {
        format!("`mov` with `{name}` alone")
    }
}

fn address_of(symbols: &Symbols, name: &str) -> String {
    if symbols.dialect() == Dialect::Nasm {
        format!("`{name}` without brackets")
    } else {
        format!("`offset {name}`")
    }
}

fn plot(plots: &Plots, referent: Option<Referent>) -> Option<&Plot> {
    if let Some(Referent::Variable(index)) = referent { Some(&plots.all[index]) } else { None }
}

/// Judged from the source alone. `is_com` if DS starts at the PSP.
pub fn confusions(
    symbols: &Symbols,
    plots: &Plots,
    cpu: &Cpu,
    is_com: bool,
) -> BTreeMap<Linear, Bug> {
    let names_one = |span: &&Span| {
        let source = symbols.map.statement(span).and_then(|statement| statement.operands().nth(1));
        source.is_some_and(|source| {
            source.symbols().count() == 1
                && source.numbers().next().is_none()
                && (span.holds_address || source.spelling == Spelling::Bracketed)
        })
    };
    let is_direct = |it: &Instruction| {
        it.op1_kind() != OpKind::Register
            && it.memory_base() == Register::None
            && matches!(it.mnemonic(), N::Mov | N::Lea | N::Add | N::Sub | N::Cmp)
    };
    let candidates = symbols
        .instructions(cpu, symbols.map.spans().iter().filter(names_one))
        .filter(|(_, it)| is_direct(it));
    candidates
        .filter_map(|(at, instruction)| {
            Some((at, check(symbols, plots, cpu, at, &instruction, is_com)?))
        })
        .collect()
}

fn check(
    symbols: &Symbols,
    plots: &Plots,
    cpu: &Cpu,
    at: Linear,
    instruction: &Instruction,
    is_com: bool,
) -> Option<Bug> {
    let (register, source) = (instruction.op0_register(), symbols.operands(at).nth(1)?);
    let is_load = matches!(instruction.mnemonic(), N::Mov | N::Lea) && register.is_gpr16();
    let next_use = || if is_load { first_use(symbols, cpu, at, register) } else { Use::Other };
    let bug = |message: String, fix: String| Bug::new(Kind::AddressForValue, at, message, fix);
    if let Some(plot) = plot(plots, plots.named_in(source)).filter(|plot| !plot.has_aliases) {
        let (name, is_number) = (&plot.name, plot.is_scalar() && !plot.is_text);
        if instruction.op1_kind() == OpKind::Memory && instruction.mnemonic() != N::Lea {
            let holds_pointers = symbols
                .span(plot.range.start)
                .is_some_and(|span| span.holds_address || span.content != Content::Data);
            let is_list = plot.count() > 2
                && !holds_pointers
                && (plot.is_text || cpu.memory.peek(plot.range.start) != 0);
            return (is_list && next_use() == Use::Pointer).then(|| pointer_bug(symbols, at, name));
        }
        // These cannot address memory.
        let is_sum = !is_load && matches!(register, Register::AX | Register::CX | Register::DX);
        let is_confused = is_number && (is_sum || instruction.op1_kind() == OpKind::Immediate8)
            || matches!((next_use(), is_number), (Use::Count, _) | (Use::Number, true));
        return is_confused.then(|| {
            bug(
                format!("this takes the address of `{name}`, and it is then used as a number"),
                format!("for its value, write {}", value_of(symbols, name)),
            )
        });
    }
    let constant = source
        .symbols()
        .next()
        .filter(|it| it.kind == SymbolKind::Constant && source.spelling == Spelling::Bracketed)?;
    let offset = instruction.memory_displacement32();
    let is_stray = is_com
        && instruction.op1_kind() == OpKind::Memory
        && instruction.memory_segment() == Register::DS
        && offset < PSP_FIELDS
        && !USEFUL_FIELDS.contains(&offset);
    is_stray.then(|| {
        bug(
            format!(
                "`{}` is the constant {offset}, so this reads whatever is at that address",
                constant.name
            ),
            format!("write `{}` without brackets", constant.name),
        )
    })
}

fn pointer_bug(symbols: &Symbols, at: Linear, name: &str) -> Bug {
    let message =
        format!("this loads the first bytes of `{name}`, and they are then used as its address");
    Bug::new(
        Kind::AddressForValue,
        at,
        message,
        format!("for its address, write {}", address_of(symbols, name)),
    )
}

/// The `int` at `at` is about to take a string or a buffer at DS:DX.
pub fn check_argument(symbols: &Symbols, plots: &Plots, cpu: &Cpu, at: Linear) -> Option<Bug> {
    let (address, load) = origins::last_writer(symbols, cpu, at, Register::DX)?;
    let given = cpu.regs.far(Reg::Ds, Reg::Dx).linear();
    if let Some(plot) = plot(plots, plots.named_by(symbols, address, true))
        .filter(|_| load.op0_register() == Register::DL)
    {
        let message = format!(
            "this puts only the low byte of the address of `{}` in DL, and DOS reads all of DX",
            plot.name
        );
        return (plots.at(given).is_none_or(|it| it.range != plot.range))
            .then(|| Bug::new(Kind::AddressForValue, address, message, "load DX, not DL"));
    }
    let is_direct = load.mnemonic() == N::Mov
        && load.op1_kind() == OpKind::Memory
        && load.memory_base() == Register::None;
    let plot = plot(plots, plots.named_by(symbols, address, false))
        .filter(|it| is_direct && it.element == 1 && it.count() > 2)?;
    let has_loaded_it = cpu.regs.dl() == cpu.memory.peek(plot.range.start);
    (has_loaded_it && plots.at(given).is_none_or(|it| it.range.start != given))
        .then(|| pointer_bug(symbols, address, &plot.name))
}

/// The buffer that INT 21h AH=0Ah last filled.
#[derive(Clone, Copy)]
pub struct TypedLine {
    pub start: Linear,
    /// Its limit and its length, as DOS left them.
    pub head: [u8; 2],
}

impl TypedLine {
    /// The `int` at `at` is about to print from DS:DX.
    pub fn check_print(self, symbols: &Symbols, cpu: &Cpu, at: Linear) -> Option<Bug> {
        let skipped =
            cpu.regs.far(Reg::Ds, Reg::Dx).linear().checked_sub(self.start).filter(|&it| it < 2)?;
        let is_intact = (skipped..2)
            .all(|index| cpu.memory.peek(self.start + index) == self.head[index as usize]);
        let name = symbols.name(self.start).filter(|_| is_intact)?;
        let message = format!(
            "`{name}` was filled by AH=0Ah, so its first two bytes are its limit and its length, and this prints them as text"
        );
        let cause =
            origins::last_writer(symbols, cpu, at, Register::DX).map(|(address, _)| address);
        Some(Bug::new(
            Kind::AddressForValue,
            cause.unwrap_or(at),
            message,
            format!("print from `{name}+2`"),
        ))
    }
}
