//! `unterminated-string`: INT 21h AH=09h prints past the end of its string.
//!
//! A message is often laid out over several labels, with fields that are filled in and a shared
//! line end. So passing a label is a bug only if what follows is plainly something else.

use super::finding::{Bug, Kind};
use super::symbols::Symbols;
use super::wandering::Wandering;
use crate::cpu::{Cpu, Reg};
use crate::memory::Linear;
use crate::toolchain::{Content, Label};
use std::collections::BTreeSet;
use std::ops::Range;

const LIMIT: usize = 10_000;

/// The starts and ends of the strings judged so far.
#[derive(Clone, Debug, Default)]
pub struct Strings(BTreeSet<(Linear, Linear)>);

impl Strings {
    /// The string at DS:DX is about to be printed by the `int` at `at`.
    pub fn check(
        &mut self,
        symbols: &Symbols,
        loaded: &Wandering,
        cpu: &Cpu,
        at: Linear,
    ) -> Option<Bug> {
        let start = cpu.regs.far(Reg::Ds, Reg::Dx).linear();
        symbols
            .content(start)
            .filter(|content| matches!(content, Content::Data | Content::Reserved))?;
        let end = (start..start + 0x1_0000)
            .find(|&address| cpu.memory.peek(address) == b'$')
            .unwrap_or(start + 0x1_0000);
        if self.0.len() == LIMIT || !self.0.insert((start, end)) {
            return None;
        }
        judge(symbols, loaded, cpu, at, start..end)
    }
}

fn judge(
    symbols: &Symbols,
    loaded: &Wandering,
    cpu: &Cpu,
    at: Linear,
    Range { start, end }: Range<Linear>,
) -> Option<Bug> {
    let spans =
        symbols.spans_around(start).1.iter().take_while(|span| symbols.base + span.start <= end);
    let reaches_code = spans.clone().any(|span| span.content == Content::Instruction);
    // A buffer may lie past the image's end, but then the program has filled it.
    let leaves_program =
        end >= symbols.end() && (symbols.end()..end).any(|address| cpu.memory.peek(address) == 0);
    let labels = symbols.map.labels();
    let mut passed = labels[labels.partition_point(|label| symbols.base + label.offset <= start)..]
        .iter()
        .take_while(|label| symbols.base + label.offset < end);
    let other = passed.find(|label| is_something_else(symbols, loaded, cpu, label, end));
    let into = match other {
        Some(label) => format!("`{}`", label.name),
        None if reaches_code => "the code after it".to_owned(),
        None if leaves_program => "the memory after the program".to_owned(),
        None => return None,
    };
    let name = symbols.name(start).map_or("the string".to_owned(), |name| format!("`{name}`"));
    let message = format!("{name} has no `$`, so DOS prints on into {into}");
    Some(
        Bug::new(Kind::UnterminatedString, at, message, "end the string with '$'").caused_by(start),
    )
}

fn is_something_else(
    symbols: &Symbols,
    loaded: &Wandering,
    cpu: &Cpu,
    label: &Label,
    end: Linear,
) -> bool {
    let start = symbols.base + label.offset;
    let printed = start..end.min(start + label.length);
    let bytes: Vec<u8> = printed.clone().map(|address| cpu.memory.peek(address)).collect();
    let follows_a_zero = cpu.memory.peek(start - 1) == 0
        && !loaded.is_changed(symbols, cpu, start.saturating_sub(64)..start);
    let has_words = bytes.iter().filter(|byte| byte.is_ascii_alphabetic()).count() >= 2;
    let is_binary = bytes.iter().any(|byte| matches!(byte, 0..=6));
    let is_field =
        loaded.is_changed(symbols, cpu, printed.clone()) || (printed.end == end && !has_words);
    match () {
        _ if label.element_size > 1 && is_binary => true,
        _ if is_field => false,
        _ => is_binary || (has_words && (follows_a_zero || is_printed_by_itself(symbols, label))),
    }
}

/// Whether some line of code loads the label into DX, or hands it to a macro.
fn is_printed_by_itself(symbols: &Symbols, label: &Label) -> bool {
    let name = label.name.to_ascii_lowercase();
    let code = symbols
        .map
        .spans()
        .iter()
        .filter(|span| span.content == Content::Instruction && span.holds_address);
    code.map(|span| symbols.statement(symbols.base + span.start)).any(|statement| {
        let words: Vec<_> = statement
            .split(|c: char| !c.is_alphanumeric() && !"_.$@".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        words.contains(&name.as_str())
            && (words.contains(&"dx") || !words.iter().any(|word| matches!(*word, "mov" | "lea")))
    })
}
