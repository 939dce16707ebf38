//! Random instructions, in every operand form and each dialect's spellings, decode to what was meant.

use iced_x86::{Instruction, OpKind, Register};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const REGISTERS: [[&str; 8]; 3] = [
    ["al", "cl", "dl", "bl", "ah", "ch", "dh", "bh"],
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"],
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"],
];
const TYPES: [&str; 3] = ["byte", "word", "dword"];
/// One of each size, each at the offset of its own size.
const VARIABLES: &str = "db 0|v0 db 0|v1 dw 0|v2 dd 0";
const POINTERS: [&[&str]; 9] = [
    &[],
    &["bx"],
    &["bp"],
    &["si"],
    &["di"],
    &["bx", "si"],
    &["bx", "di"],
    &["bp", "si"],
    &["bp", "di"],
];

#[derive(Clone, Debug, PartialEq)]
enum Meant {
    Register(String),
    Constant(u32),
    Memory { segment: String, registers: Vec<String>, offset: u16, size: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spelt {
    Masm,
    Ideal,
    Emu8086,
}

/// An operand's text, and what it means. A width is an index into [`TYPES`].
type Sample = BoxedStrategy<(String, Meant)>;

fn register(width: usize) -> Sample {
    select(&REGISTERS[width])
        .prop_map(|name| (name.to_uppercase(), Meant::Register(name.into())))
        .boxed()
}

fn fixed(name: &'static str) -> Sample {
    Just((name.to_owned(), Meant::Register(name.into()))).boxed()
}

fn constant(width: usize) -> Sample {
    let mask = u32::MAX >> (32 - (8 << width));
    let values = prop_oneof![any::<u32>(), any::<i8>().prop_map(|small| small as u32)];
    let spell = move |(value, form): (u32, u8)| {
        let value = value & mask;
        let text = match form {
            0 => format!("{value}"),
            1 => format!("0{value:x}h"),
            2 => format!("{value:b}b"),
            _ => format!("-{}", u64::from(mask - value) + 1),
        };
        (text, Meant::Constant(value))
    };
    (values, 0..4_u8).prop_map(spell).boxed()
}

fn memory(width: usize, spelt: Spelt) -> Sample {
    let segment = proptest::option::of(select(&["es", "cs", "ss", "ds"]));
    let offset = prop_oneof![Just(0), any::<i8>().prop_map(i16::from), -30_000..30_000_i16];
    let spell = move |(pointer, offset, segment, is_named, is_split): (
        &[&str],
        i16,
        Option<&str>,
        bool,
        bool,
    )| {
        let segment =
            segment.or((pointer.is_empty() && !is_named && spelt == Spelt::Masm).then_some("ds"));
        let prefix = segment.map(|name| format!("{name}:")).unwrap_or_default();
        let name = if is_named { format!("v{width}") } else { "0".into() };
        let sum = format!(
            "{}{name}{offset:+}",
            pointer.iter().map(|own| format!("{own}+")).collect::<String>()
        );
        let split = format!(
            "{name}{}{offset:+}",
            pointer.iter().map(|own| format!("[{own}]")).collect::<String>()
        );
        let address =
            if is_split && (is_named || !pointer.is_empty()) { split } else { format!("[{sum}]") };
        let text = match (spelt, is_named) {
            (Spelt::Ideal, true) => format!("[{prefix}{sum}]"),
            (Spelt::Ideal, false) => format!("[{} {prefix}{sum}]", TYPES[width]),
            (_, true) => format!("{prefix}{address}"),
            (Spelt::Emu8086, false) => format!("{}.{prefix}{address}", &TYPES[width][..1]),
            (Spelt::Masm, false) => format!("{} ptr {prefix}{address}", TYPES[width]),
        };
        let usual = if pointer.contains(&"bp") { "ss" } else { "ds" };
        let offset = (offset + (i16::from(is_named) << width)) as u16;
        let registers = pointer.iter().map(|&own| own.into()).collect();
        (
            text,
            Meant::Memory {
                segment: segment.unwrap_or(usual).into(),
                registers,
                offset,
                size: 1 << width,
            },
        )
    };
    (select(&POINTERS), offset, segment, any::<bool>(), any::<bool>()).prop_map(spell).boxed()
}

fn instruction(
    width: usize,
    spelt: Spelt,
) -> impl Strategy<Value = (&'static str, Vec<(String, Meant)>)> {
    const ARITHMETIC: &[&str] = &["mov", "add", "adc", "sub", "sbb", "and", "or", "xor", "cmp"];
    const SHIFTS: &[&str] = &["shl", "shr", "sar", "rol", "ror", "rcl", "rcr"];
    let wide = width.max(1);
    let place = |width| prop_oneof![register(width), memory(width, spelt)].boxed();
    let once = Just(("1".to_owned(), Meant::Constant(1))).boxed();
    let mut forms: Vec<(&[&str], Vec<Sample>)> = vec![
        (ARITHMETIC, vec![register(width), place(width)]),
        (ARITHMETIC, vec![memory(width, spelt), register(width)]),
        (ARITHMETIC, vec![place(width), constant(width)]),
        (&["test"], vec![place(width), constant(width)]),
        (&["test", "xchg"], vec![memory(width, spelt), register(width)]),
        (&["inc", "dec", "neg", "not", "mul", "imul", "div", "idiv"], vec![place(width)]),
        (SHIFTS, vec![place(width), prop_oneof![fixed("cl"), once].boxed()]),
        (&["push", "pop"], vec![place(wide)]),
        (&["jmp", "call"], vec![place(1)]),
        (&["mov"], vec![fixed("es"), place(1)]),
        (&["mov"], vec![place(1), fixed("ds")]),
        (&["in"], vec![fixed(REGISTERS[width][0]), prop_oneof![fixed("dx"), constant(0)].boxed()]),
    ];
    if spelt != Spelt::Emu8086 {
        forms.push((&["imul"], vec![register(wide), place(wide), constant(wide)]));
        forms.push((&["movzx", "movsx"], vec![register(wide), place(0)]));
        forms.push((&["bt", "bts", "btr", "btc"], vec![place(wide), register(wide)]));
        forms.push((&["shld", "shrd"], vec![place(wide), register(wide), constant(0)]));
        forms.push((&["xadd", "cmpxchg"], vec![place(width), register(width)]));
        forms.push((&["fild", "fistp", "fiadd"], vec![memory(wide, spelt)]));
    }
    proptest::strategy::Union::new(
        forms.into_iter().map(|(names, operands)| (select(names), operands)),
    )
}

fn decoded(instruction: &Instruction, index: u32) -> Meant {
    let name = |register: Register| format!("{register:?}").to_lowercase();
    match instruction.op_kind(index) {
        OpKind::Register => Meant::Register(name(instruction.op_register(index))),
        OpKind::Memory => {
            let registers = [instruction.memory_base(), instruction.memory_index()];
            Meant::Memory {
                segment: name(instruction.memory_segment()),
                registers: registers
                    .into_iter()
                    .filter(|&own| own != Register::None)
                    .map(name)
                    .collect(),
                offset: instruction.memory_displacement32() as u16,
                size: instruction.memory_size().size(),
            }
        }
        OpKind::Immediate8to16 => Meant::Constant((instruction.immediate(index) as u16).into()),
        _ => Meant::Constant(instruction.immediate(index) as u32),
    }
}

fn source(spelt: Spelt, line: &str) -> Build {
    match spelt {
        Spelt::Masm => build(Masm, &program(VARIABLES, &format!(".486|{line}"))),
        Spelt::Ideal => build(Tasm, &program(VARIABLES, &format!("p486|ideal|{line}|masm"))),
        Spelt::Emu8086 => build(Emu8086, &format!(".code|{line}|.data|{VARIABLES}")),
    }
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(86), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_instruction_decodes_to_what_was_written(
        (spelt, (mnemonic, operands)) in (select(&[Spelt::Masm, Spelt::Ideal, Spelt::Emu8086]), 0..3_usize)
            .prop_flat_map(|(spelt, width)| {
                (Just(spelt), instruction(if spelt == Spelt::Emu8086 { width % 2 } else { width }, spelt))
            })
    ) {
        let (texts, meant): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        let build = source(spelt, &format!("{mnemonic} {}", texts.join(", ")));
        let instruction = Decoder::new(16, image(&build), DecoderOptions::NONE).decode();
        prop_assert_eq!(instruction.len() as u32, build.map.spans()[0].length);
        prop_assert_eq!(format!("{:?}", instruction.mnemonic()).to_lowercase(), mnemonic);
        let operands: Vec<_> = (0..instruction.op_count()).map(|index| decoded(&instruction, index)).collect();
        prop_assert_eq!(operands, meant);
    }
}
