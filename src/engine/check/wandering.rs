//! `ran-into-data`: execution runs into declared data, or off the program's end.
//!
//! Data is also how programs spell instructions that their assembler lacks, and where they put
//! code that they make as they run.

use super::finding::{Bug, Kind};
use super::origins;
use super::symbols::Symbols;
use assembler::{Content, Dialect, Span};
use iced_x86::{Code, FlowControl, Instruction, Mnemonic};
use machine::cpu::{Cpu, decode};
use machine::memory::{Far, Linear, VIDEO_WINDOW};
use std::ops::Range;
use std::sync::Arc;

/// First bytes that mark `db` as an instruction: prefixes, `nop`, and opcodes that assemblers lacked.
const SPELLED_BY_HAND: [u8; 17] = [
    0x0F, 0x26, 0x2E, 0x36, 0x3E, 0x66, 0x67, 0x90, 0x9A, 0xD4, 0xD5, 0xD6, 0xEA, 0xF0, 0xF1, 0xF2,
    0xF3,
];

#[derive(Clone)]
pub struct Wandering {
    /// The program as it was loaded.
    pub image: Arc<[u8]>,
    /// The stretch of data last judged to be code.
    excused: Range<Linear>,
}

/// Whether running the instruction at `address` needs a look.
pub fn is_suspect(symbols: &Symbols, address: Linear, instruction: &Instruction) -> bool {
    match symbols.content(address) {
        Some(content) => matches!(content, Content::Data | Content::Reserved),
        // Empty memory reads as `add [bx+si], al`.
        None => {
            symbols.has_source()
                && (instruction.code() == Code::Add_rm8_r8 || VIDEO_WINDOW.contains(&address))
        }
    }
}

pub fn follows_call(symbols: &Symbols, cpu: &Cpu, address: Linear) -> bool {
    origins::above(symbols, cpu, address).next().is_some_and(|(at, it)| {
        it.mnemonic() == Mnemonic::Call && at + it.len() as Linear == address
    })
}

impl Wandering {
    pub fn new(symbols: &Symbols, cpu: &Cpu) -> Self {
        Self {
            image: (symbols.base..symbols.end()).map(|address| cpu.memory.peek(address)).collect(),
            excused: 0..0,
        }
    }

    /// Whether the program has changed any of these bytes since it was loaded.
    pub fn is_changed(&self, symbols: &Symbols, cpu: &Cpu, mut range: Range<Linear>) -> bool {
        let loaded = |address: Linear| {
            self.image.get(address.wrapping_sub(symbols.base) as usize).copied().unwrap_or(0)
        };
        range.any(|address| cpu.memory.peek(address) != loaded(address))
    }

    /// The instruction at `at` is a suspect, and `jump` is the one that led to it, if one did.
    pub fn check(
        &mut self,
        symbols: &Symbols,
        cpu: &Cpu,
        at: Far,
        jump: Option<Linear>,
    ) -> Option<Bug> {
        let address = at.linear();
        if self.excused.contains(&address) {
            return None;
        }
        let before = symbols
            .spans_around(address)
            .0
            .iter()
            .rev()
            .find(|span| span.content != Content::Padding);
        let previous = before
            .filter(|span| span.content == Content::Instruction)
            .map(|span| symbols.base + span.start);
        let Some(span) = symbols.span(address) else {
            let is_empty = (0..4).all(|i| cpu.memory.peek(address + i) == 0);
            let is_at_an_end = before.is_some_and(|span| symbols.base + span.end() == address);
            let from = jump
                .or(previous.filter(|_| is_at_an_end))
                .filter(|_| is_empty || is_at_an_end && jump.is_none())?;
            let message = match (jump, symbols.label_at(address)) {
                (None, _) => "execution runs off the end of the program".into(),
                (_, Some(label)) => format!(
                    "execution jumps to `{label}`, after which the program has no more code"
                ),
                _ if VIDEO_WINDOW.contains(&address) => {
                    let fix = "check the address; to draw, put the screen's segment in ES and write through it";
                    return Some(Bug::new(
                        Kind::RanIntoData,
                        from,
                        "execution jumps into the screen's memory",
                        fix,
                    ));
                }
                _ => "execution jumps to empty memory".into(),
            };
            return Some(Bug::new(Kind::RanIntoData, from, message, ending(symbols)));
        };
        let stretch = address..data_end(symbols, address);
        let is_made_at_run_time =
            jump.is_some() && self.is_changed(symbols, cpu, address..address + 4);
        let segment = |address: Linear| symbols.map.segment_at(address - symbols.base);
        let has_left_its_segment =
            jump.is_none() && previous.is_some_and(|it| segment(it) != segment(address));
        if is_made_at_run_time
            || !has_left_its_segment
                && is_spelled_out(symbols, cpu, at, span, &stretch, jump.is_some())
        {
            self.excused = stretch;
            return None;
        }
        let name = symbols
            .name(address)
            .map_or("this data".to_owned(), |name| format!("the data at `{name}`"));
        let fix = match () {
            _ if jump.is_some() && symbols.dialect() == Dialect::Nasm => {
                "jump to a label on code; to jump through a variable, put it in brackets"
            }
            _ if jump.is_some() => {
                "jump to a label on code, or through a variable that holds one's offset"
            }
            _ if previous.is_none() => "put the data after the code, or begin with a `jmp` over it",
            _ => ending(symbols),
        };
        Some(
            Bug::new(Kind::RanIntoData, address, format!("execution runs into {name}"), fix)
                .caused_by(jump.or(previous)),
        )
    }
}

fn ending(symbols: &Symbols) -> &'static str {
    match symbols.dialect() {
        Dialect::Masm | Dialect::Tasm => {
            "end a routine with `ret`, and the program with `mov ax, 4C00h` and `int 21h`; emu8086 stops by itself, and so does `--dialect emu8086`"
        }
        _ => "end a routine with `ret`, and the program with `mov ax, 4C00h` and `int 21h`",
    }
}

fn data_end(symbols: &Symbols, address: Linear) -> Linear {
    let data = symbols
        .spans_around(address)
        .1
        .iter()
        .take_while(|span| span.content != Content::Instruction);
    data.last().map_or(address, |span| symbols.base + span.end())
}

/// Whether the data at `at` looks like instructions written as numbers.
fn is_spelled_out(
    symbols: &Symbols,
    cpu: &Cpu,
    mut at: Far,
    span: &Span,
    stretch: &Range<Linear>,
    jumped_to: bool,
) -> bool {
    if jumped_to && symbols.statement(stretch.start).is_some_and(|it| it.operation() == "incbin") {
        return true;
    }
    let is_text = symbols.has_string(stretch.start);
    let first = cpu.memory.peek(stretch.start);
    if span.content == Content::Reserved || is_text || first == 0 {
        return false;
    }
    let is_variable =
        symbols.label_at(stretch.start).is_some() && !SPELLED_BY_HAND.contains(&first);
    while stretch.contains(&at.linear()) {
        let instruction = decode::at(&cpu.memory, at, cpu.model);
        match instruction.flow_control() {
            FlowControl::Exception => return !is_variable,
            FlowControl::Return
            | FlowControl::UnconditionalBranch
            | FlowControl::IndirectBranch
            | FlowControl::Interrupt
                if jumped_to || !is_variable =>
            {
                return true;
            }
            _ => at.offset = instruction.next_ip16(),
        }
    }
    SPELLED_BY_HAND.contains(&first) || (!is_variable && symbols.contains(at.linear()))
}
