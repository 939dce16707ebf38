use std::collections::BTreeSet;

use super::*;
use crate::Dialect;
use crate::x86::{Mnemonic, Prefixes};

#[test]
fn the_instructions_are_those_that_the_assembler_has() {
    let missing: Vec<_> = Mnemonic::names().filter(|name| instruction(name).is_none()).collect();
    assert_eq!(missing, [""; 0]);
    for (name, _) in instruction_names() {
        let is_string = ["movs", "lods", "stos", "cmps", "scas", "ins", "outs"].contains(&name);
        let is_known =
            Mnemonic::named(name.as_bytes()).is_some() || Prefixes::default().add(name.as_bytes());
        assert!(is_known || is_string, "{name}");
    }
}

/// The numbers of a cell such as `00 to 04, 08 0C`.
fn numbers(cell: &str) -> Vec<u8> {
    let words: Vec<_> = cell
        .trim_start_matches("AX = ")
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .collect();
    let number = |index: usize| u8::from_str_radix(words[index], 16).unwrap();
    let run = |index: usize| match words[index] {
        "to" => number(index - 1)..=number(index + 1),
        _ => number(index)..=number(index),
    };
    (0..words.len()).flat_map(run).collect()
}

#[test]
fn the_services_are_those_that_the_manual_lists() {
    let mut in_manual = BTreeSet::new();
    for table in include_str!("../../../docs/services.md").split("| INT | AH |").skip(1) {
        for row in table.lines().skip(2).take_while(|line| line.starts_with('|')) {
            let cells: Vec<_> = row.split('|').map(str::trim).collect();
            for vector in numbers(cells[1]) {
                in_manual.insert((vector, None));
                in_manual
                    .extend(numbers(cells[2]).into_iter().map(|function| (vector, Some(function))));
            }
        }
    }
    let in_table: BTreeSet<_> =
        services::SERVICES.iter().map(|it| (it.vector, it.function)).collect();
    let differing: Vec<_> = in_table.symmetric_difference(&in_manual).collect();
    assert!(differing.is_empty() && in_manual.len() > 200, "{differing:02X?}");
}

#[test]
fn a_search_puts_the_name_itself_first() {
    assert!(search("DIV", Dialect::Nasm)[0].title.starts_with("div: "));
    assert!(
        search("write string", Dialect::Masm)
            .iter()
            .any(|it| it.title.starts_with("INT 21h AH=09h"))
    );
    assert!(!search("mul", Dialect::Nasm).iter().any(|it| it.title.starts_with("cmpxchg")));
    assert_eq!(search("resb", Dialect::Masm), []);
}
