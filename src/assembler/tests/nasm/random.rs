//! Seeded random instructions, expressions and programs, which must assemble as they do in NASM.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Oracle, flat};
use crate::x86::Mnemonic;

const TRIES_PER_MNEMONIC: usize = 120;
/// The mnemonics that have the most forms come first, and get this many times more.
const COMMONEST: usize = 60;
/// Each line is padded to this, so that one can be found in the output.
const SLOT_BYTES: usize = 24;

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    let words: Vec<_> = words.split(' ').collect();
    words[rng.usize(..words.len())]
}

fn number(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => pick(rng, "label label+2 later -later").into(),
        1 => rng.i32(..).to_string(),
        2 => rng.i16(..).to_string(),
        _ => pick(rng, "0 1 1 3 5 127 128 255 256 -1 -128 -129 0FF80h 0FFFFh 10000h 0FFFFFFFFh")
            .into(),
    }
}

fn address(rng: &mut Rng) -> String {
    let wide = |rng: &mut Rng| pick(rng, "eax ecx edx ebx esp ebp esi edi");
    let registers = match rng.u8(..8) {
        0 | 1 => return number(rng),
        2..=4 => pick(rng, "bx bp si di bx+si bx+di bp+si bp+di si+bx di+bp cx si+di").into(),
        5 => format!("{}{}", wide(rng), pick(rng, "  *1 *2 *3 *4 *8 *9")),
        _ => format!(
            "{}{}+{}{}",
            wide(rng),
            pick(rng, "   *1 *4 +8"),
            wide(rng),
            pick(rng, "  *1 *2 *8")
        ),
    };
    let displacement = if rng.bool() { format!("+{}", number(rng)) } else { String::new() };
    let size = if rng.u8(..8) == 0 { pick(rng, "byte word dword nosplit") } else { "" };
    format!("{size} {registers}{displacement}")
}

fn operand(rng: &mut Rng) -> String {
    match rng.u8(..16) {
        0 | 1 => pick(rng, "al al cl cl dl bl ah ch dh bh").into(),
        2..=4 => pick(rng, "ax ax ax cx dx dx bx sp bp si di").into(),
        5 | 6 => pick(rng, "eax eax ecx edx ebx esp ebp esi edi").into(),
        7 => pick(rng, "es cs ss ds fs gs cr0 cr3 dr7 tr6").into(),
        8 => pick(rng, "st0 st0 st0 st1 st5 st7").into(),
        9..=11 => {
            let size = pick(rng, "      byte word dword");
            format!("{} {size} {}", pick(rng, "     strict"), number(rng))
        }
        _ => {
            let (size, segment) = (
                pick(rng, "   byte word word dword dword qword tword"),
                pick(rng, "      es: cs: ds: gs:"),
            );
            format!("{size} [{segment}{}]", address(rng))
        }
    }
}

fn instruction(rng: &mut Rng, mnemonic: Mnemonic) -> String {
    let name = mnemonic.name();
    if mnemonic.is_branch() && rng.bool() {
        let target = pick(rng, "$ $+5 $-100 $+129 $+130 $-126 $-127 $+1000 1:2 label");
        return format!("{name} {} {target}", pick(rng, "    short near strict word dword"));
    }
    let mut operands: Vec<_> =
        (0..[0, 1, 1, 2, 2, 2, 2, 3][rng.usize(..8)]).map(|_| operand(rng)).collect();
    if let (true, [target]) = (mnemonic.is_branch(), &mut operands[..]) {
        *target =
            format!("{} {} [{}]", pick(rng, " near far"), pick(rng, " word dword"), address(rng));
    }
    let prefix = if rng.u8(..12) == 0 { pick(rng, "rep es o16 o32 a32 lock") } else { "" };
    format!("{prefix} {name} {}", operands.join(", "))
}

/// One line to each slot. The heading is line 1, and each line's padding follows it.
fn program(heading: &str, lines: &[&String]) -> Vec<u8> {
    let slots = lines
        .iter()
        .zip(1..)
        .map(|(line, count)| format!("{line}\ntimes {}-($-$$) db 0\n", count * SLOT_BYTES));
    format!("{heading}\n{}label equ $$+300\nlater equ 100\n", slots.collect::<String>())
        .into_bytes()
}

/// Drops the lines that NASM refuses, and gives its output for the rest.
fn accepted_by_nasm(oracle: &Oracle, heading: &str, lines: &mut Vec<&String>) -> Vec<u8> {
    loop {
        let errors = match oracle.assemble(&program(heading, lines), "bin") {
            Ok(output) => return output,
            Err(errors) => errors,
        };
        let index = |error: &str| Some(error.split(':').nth(1)?.parse::<usize>().ok()? / 2 - 1);
        let refused: BTreeSet<_> = errors.lines().filter_map(index).collect();
        assert!(!refused.is_empty(), "{errors}");
        *lines = (0..lines.len())
            .filter(|index| !refused.contains(index))
            .map(|index| lines[index])
            .collect();
    }
}

/// Gives the lines that NASM accepts.
fn compare<'a>(oracle: &Oracle, heading: &str, lines: &'a [String]) -> Vec<&'a String> {
    let mut lines: Vec<_> = lines.iter().collect();
    let expected = accepted_by_nasm(oracle, heading, &mut lines);
    let ours =
        flat(&program(heading, &lines)).unwrap_or_else(|errors| panic!("{heading}\n{errors}"));
    let slots = lines.iter().zip(ours.chunks(SLOT_BYTES).zip(expected.chunks(SLOT_BYTES)));
    let differing = slots.filter(|(_, (ours, expected))| ours != expected);
    let shown: Vec<_> = differing
        .take(20)
        .map(|(line, (ours, expected))| format!("{line}\n {ours:02X?}\n {expected:02X?}"))
        .collect();
    assert!(shown.is_empty(), "{heading}\n{}", shown.join("\n"));
    lines
}

#[test]
fn random_instructions_in_every_operand_form_are_nasms_bytes() {
    let Some(oracle) = Oracle::find() else { return };
    let rng = &mut Rng::with_seed(86);
    let mnemonics: Vec<_> =
        Mnemonic::names().filter_map(|name| Mnemonic::named(name.as_bytes())).collect();
    let mut untried: BTreeSet<_> = Mnemonic::names().collect();
    for heading in ["bits 16", "bits 32", "cpu 8086", "cpu 286"] {
        let tries =
            |index| if index < COMMONEST { 10 * TRIES_PER_MNEMONIC } else { TRIES_PER_MNEMONIC };
        let each = mnemonics
            .iter()
            .enumerate()
            .flat_map(|(index, &mnemonic)| vec![mnemonic; tries(index)]);
        let lines: Vec<_> = each.map(|mnemonic| instruction(rng, mnemonic)).collect();
        for line in compare(&oracle, heading, &lines) {
            line.split(' ').for_each(|word| _ = untried.remove(word));
        }
    }
    assert_eq!(untried, BTreeSet::new());
}

fn expression(rng: &mut Rng, depth: u8) -> String {
    match if depth == 0 { 0 } else { rng.u8(..8) } {
        0 => pick(rng, "0 1 2 7 63 100 0FFh 0x8000 1010b 17q 'a' 'ab' $$-$ 9223372036854775807")
            .into(),
        1 => format!("{} {}", pick(rng, "- + ~ !"), expression(rng, depth - 1)),
        2 => format!("({})", expression(rng, depth - 1)),
        3 => format!(
            "{} ? {} : {}",
            expression(rng, depth - 1),
            expression(rng, 0),
            expression(rng, 0)
        ),
        _ => {
            let operator = pick(rng, "+ - * / % << >> >>> & | ^ && || ^^ == != < <= > >= = <>");
            format!("{} {operator} {}", expression(rng, depth - 1), expression(rng, depth - 1))
        }
    }
}

#[test]
fn random_expressions_have_nasms_values() {
    let Some(oracle) = Oracle::find() else { return };
    let rng = &mut Rng::with_seed(87);
    let lines: Vec<_> = (0..3000).map(|_| format!("dq ({})", expression(rng, 3))).collect();
    assert!(compare(&oracle, "", &lines).len() > 1000);
}

#[test]
fn random_floats_round_as_in_nasm() {
    let Some(oracle) = Oracle::find() else { return };
    let rng = &mut Rng::with_seed(88);
    let float = |rng: &mut Rng| {
        let (directive, sign) = (pick(rng, "dw dd dq dt do"), pick(rng, " -"));
        format!("{directive} {sign}{}.{}e{}", rng.u16(..), rng.u32(..), rng.i8(-12..1))
    };
    let lines: Vec<_> = (0..1000).map(|_| float(rng)).collect();
    assert_eq!(compare(&oracle, "", &lines).len(), lines.len());
}

#[test]
fn jumps_in_random_programs_get_nasms_sizes() {
    const LABELS: usize = 150;
    let Some(oracle) = Oracle::find() else { return };
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let mut source = format!("cpu {}\n", pick(rng, "8086 386"));
        for index in 0..LABELS {
            let mut near = || rng.usize(index.saturating_sub(14)..LABELS.min(index + 15));
            let (target, other) = (near(), near());
            let statement = match rng.u8(..12) {
                0 => format!("add bx, l{target} - l{index}"),
                1 => format!("mov ax, [bx + l{} - l{}]", target.max(other), target.min(other)),
                2 => "mov ax, [bp + size]".into(),
                _ => format!("{} l{target}", pick(rng, "jmp jz jnc call")),
            };
            source += &format!("l{index}: {statement}\ntimes {} nop\n", rng.u8(..16));
        }
        source += "size equ 4\n";
        assert_eq!(
            flat(source.as_bytes()),
            oracle.assemble(source.as_bytes(), "bin"),
            "seed {seed}"
        );
    }
}
