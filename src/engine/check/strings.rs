//! `unterminated-string`: INT 21h AH=09h prints past the end of its string.
//!
//! A message is often laid out over several labels, with fields that are filled in and a shared
//! line end. So passing a label is a bug only if what follows is plainly something else.

use super::finding::{Bug, Kind};
use super::symbols::Symbols;
use super::wandering::Wandering;
use assembler::{Content, Label};
use machine::cpu::{Cpu, Reg};
use machine::memory::Linear;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

const LIMIT: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub struct Strings {
    /// The starts and ends of those judged so far.
    judged: BTreeSet<(Linear, Linear)>,
    used: Option<Arc<BTreeSet<String>>>,
}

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
        if self.judged.len() == LIMIT || !self.judged.insert((start, end)) {
            return None;
        }
        let used = self.used.get_or_insert_with(|| Arc::new(names_used(symbols)));
        let into = Printing { symbols, loaded, cpu, used, start, end }.trespass()?;
        let name = symbols.name(start).map_or("the string".to_owned(), |name| format!("`{name}`"));
        let message = format!("{name} has no `$`, so DOS prints on into {into}");
        Some(
            Bug::new(Kind::UnterminatedString, at, message, "end the string with '$'")
                .caused_by(start),
        )
    }
}

/// A string as it is about to be printed.
struct Printing<'a> {
    symbols: &'a Symbols,
    loaded: &'a Wandering,
    cpu: &'a Cpu,
    used: &'a BTreeSet<String>,
    start: Linear,
    /// Where the `$` is.
    end: Linear,
}

impl Printing<'_> {
    /// What it runs on into, if that is no part of it.
    fn trespass(&self) -> Option<String> {
        let Self { symbols, cpu, start, end, .. } = *self;
        let labels = symbols.map.labels();
        let later = &labels[labels.partition_point(|label| symbols.base + label.offset <= start)..];
        let mut passed = later.iter().take_while(|label| symbols.base + label.offset <= end);
        let mut spans = symbols
            .spans_around(start)
            .1
            .iter()
            .take_while(|span| symbols.base + span.start <= end);
        if let Some(label) = passed.find(|label| self.is_something_else(label)) {
            return Some(format!("`{}`", label.name));
        }
        if spans.any(|span| span.content == Content::Instruction) {
            return Some("the code after it".to_owned());
        }
        // A buffer may lie past the image's end, but then the program has filled it.
        (symbols.end()..end)
            .any(|address| cpu.memory.peek(address) == 0)
            .then(|| "the memory after the program".to_owned())
    }

    fn is_something_else(&self, label: &Label) -> bool {
        let Self { symbols, loaded, cpu, .. } = *self;
        let start = symbols.base + label.offset;
        let printed = start..self.end.min(start + label.length);
        let bytes = |range: Range<Linear>| range.map(|address| cpu.memory.peek(address));
        let has_words = |range| bytes(range).filter(u8::is_ascii_alphabetic).nth(1).is_some();
        let last = cpu.memory.peek(start - 1);
        let ends_in_zero = last == 0
            && symbols.has_string(start - 1)
            && !loaded.is_changed(symbols, cpu, start - 1..start);
        let is_binary = bytes(printed.clone()).any(|byte| byte <= 6);
        let goes_on = matches!(last, b' ' | b',')
            || label.name.contains('.')
            || label.name.ends_with(|c: char| c.is_ascii_digit());
        match () {
            _ if ends_in_zero => true,
            _ if loaded.is_changed(symbols, cpu, printed.clone()) => false,
            _ if is_binary => label.element_size > 1 || printed.end < self.end,
            // A line end or a margin in front of a message is as good as one after it.
            _ if !has_words(printed)
                || (last != 0 && !has_words(self.start.max(start.saturating_sub(256))..start)) =>
            {
                false
            }
            _ => last == 0 || !goes_on || self.used.contains(&label.name),
        }
    }
}

/// What the instructions that take an address name.
fn names_used(symbols: &Symbols) -> BTreeSet<String> {
    let code = symbols
        .map
        .spans()
        .iter()
        .filter(|span| span.content == Content::Instruction && span.holds_address);
    let operands = code.flat_map(|span| symbols.operands(symbols.base + span.start));
    operands.flat_map(|operand| operand.symbols()).map(|symbol| symbol.name.clone()).collect()
}
