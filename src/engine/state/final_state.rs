//! What a run made of its registers, variables and other memory.

use std::ops::Range;
use std::sync::Arc;

use machine::Machine;
use machine::cpu::{Reg, Registers};
use machine::memory::{Far, Linear};
use serde::Serialize;

use super::block::{Block, Radix, Style, signed};
use super::document::{self, Figures, Markup, Sheet};
use super::variable::Variable;
use crate::bench;
use crate::check::Symbols;
use crate::register::{FLAGS, Register};

const FLAG_NAMES: [&str; FLAGS.len()] =
    ["carry", "zero", "sign", "overflow", "parity", "auxiliary", "direction", "interrupt", "trap"];
const NUMBERS_IN_A_ROW: u32 = 10;
const LETTERS_IN_A_ROW: u32 = 40;
const BYTES_IN_A_ROW: usize = 8;
/// Locals that are never written leave gaps in the stack, up to this long.
const STACK_GAP: Linear = 256;

/// A program before its first instruction.
#[derive(Clone)]
pub struct Start {
    regs: Registers,
    image: Arc<[u8]>,
    base: Linear,
    pub screen_changes: u64,
}

impl Start {
    pub fn new(machine: &Machine, symbols: &Symbols) -> Self {
        let image = (symbols.base..symbols.end())
            .map(|address| machine.cpu().memory.peek(address))
            .collect();
        Self {
            regs: machine.cpu().regs,
            image,
            base: symbols.base,
            screen_changes: machine.vga().changes(),
        }
    }

    pub fn byte(&self, address: Linear) -> u8 {
        self.image.get(address.wrapping_sub(self.base) as usize).copied().unwrap_or(0)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ReportedVariable {
    pub name: String,
    /// Of one element, in bytes.
    pub size: u8,
    pub before: Vec<u64>,
    pub after: Vec<u64>,
}

pub struct FinalState<'a> {
    /// How and where the run ended, as it follows "the program".
    pub how: String,
    pub machine: &'a Machine,
    pub symbols: &'a Symbols,
    pub start: &'a Start,
    pub regs: Registers,
    /// All of it, at the same moment as the registers.
    pub memory: &'a [u8],
    /// See [`machine::memory::Memory::first_writes`].
    pub first_writes: &'a [(Linear, u8)],
}

impl FinalState<'_> {
    fn byte(&self, address: Linear) -> u8 {
        self.memory.get(address as usize).copied().unwrap_or(0)
    }

    fn variables(&self) -> Vec<Variable> {
        Variable::all(self.symbols, &|address| self.start.byte(address))
    }

    /// An element too large for a number of JSON's is given as bytes.
    pub fn reported_variables(&self) -> Vec<ReportedVariable> {
        let report = |Variable { name, block, .. }| {
            let block = if block.element > 8 { Block { element: 1, ..block } } else { block };
            let values = |byte: &dyn Fn(Linear) -> u8| {
                (0..block.count()).map(|index| block.nth(index).value(byte) as u64).collect()
            };
            ReportedVariable {
                name,
                size: block.element,
                before: values(&|it| self.start.byte(it)),
                after: values(&|it| self.byte(it)),
            }
        };
        self.variables().into_iter().map(report).collect()
    }

    /// With no more than `limit` rows for one variable, or for the other memory.
    pub fn write(&self, markup: Markup, limit: usize) -> String {
        let variables = self.variables();
        let parts = variables.iter().flat_map(Variable::parts);
        let sheet = |title, headings: &[&'static str], rows| Sheet {
            title,
            headings: headings.to_vec(),
            rows,
        };
        let sheets = [
            sheet(
                "Registers",
                &["register", "hex", "decimal", "signed", "high", "low"],
                self.general_registers(),
            ),
            sheet("Segments", &["CS", "DS", "ES", "SS", "IP"], vec![self.segments()]),
            sheet("Flags", &["flag", "name", "value"], self.flags()),
            sheet(
                "Variables",
                &["variable", "type", "when", "value"],
                parts.flat_map(|(name, block)| self.variable(&name, block, limit)).collect(),
            ),
            sheet("Coprocessor", &["register", "value"], self.coprocessor()),
            sheet(
                "Other memory",
                &["address", "when", "bytes written, in hex"],
                self.other_memory(&variables, limit),
            ),
            sheet(
                "Devices",
                &["devices"],
                bench::lines(self.machine).into_iter().map(|line| vec![line.into()]).collect(),
            ),
        ];
        document::write(markup, &format!("The state when the program {}.", self.how), &sheets)
    }

    fn read(&self, register: Register) -> (u32, bool) {
        let [value, first] = [&self.regs, &self.start.regs]
            .map(|regs| register.among(regs, self.machine.cpu().model));
        (value, value != first)
    }

    fn hex(&self, register: Register) -> Figures {
        let (value, has_changed) = self.read(register);
        Figures(vec![(
            format!("{value:0digits$X}h", digits = register.bits() as usize / 4),
            has_changed,
        )])
    }

    fn general_registers(&self) -> Vec<Vec<Figures>> {
        use Reg::{Ax, Bp, Bx, Cx, Di, Dx, Si, Sp};
        let row = |register: Register| {
            let value = self.read(register).0;
            let half = |index: usize| {
                let half = Register::Byte(Reg::GENERAL[index]);
                let value = self.read(half).0;
                Figures::from(format!("{}={value:02X}h ({value})", half.name().to_uppercase()))
            };
            let halves = match register {
                Register::Word(reg @ (Ax | Bx | Cx | Dx)) => {
                    [half(reg as usize + 4), half(reg as usize)]
                }
                _ => Default::default(),
            };
            let numbers = [
                register.name().to_uppercase().into(),
                self.hex(register),
                value.into(),
                signed(value.into(), register.bits()).into(),
            ];
            numbers.into_iter().chain(halves).collect()
        };
        let all = [Ax, Bx, Cx, Dx, Si, Di, Bp, Sp];
        let wide =
            all.into_iter().filter(|&reg| self.regs.dword(reg) > 0xFFFF).map(Register::Dword);
        all.map(Register::Word).into_iter().chain(wide).map(row).collect()
    }

    fn segments(&self) -> Vec<Figures> {
        let segments = [Reg::Cs, Reg::Ds, Reg::Es, Reg::Ss].map(Register::Word);
        segments.into_iter().chain([Register::Ip]).map(|register| self.hex(register)).collect()
    }

    fn flags(&self) -> Vec<Vec<Figures>> {
        let row = |(index, name): (usize, &str)| {
            let (value, has_changed) = self.read(Register::Flag(index));
            vec![
                FLAGS[index].0.to_uppercase().into(),
                name.into(),
                Figures(vec![(value.to_string(), has_changed)]),
            ]
        };
        FLAG_NAMES.into_iter().enumerate().map(row).collect()
    }

    fn coprocessor(&self) -> Vec<Vec<Figures>> {
        let row = |(index, value): (usize, f64)| {
            vec![format!("ST({index})").into(), format!("{value:?}").into()]
        };
        self.machine.cpu().x87_stack().into_iter().map(row).collect()
    }

    fn variable(&self, name: &str, block: Block, limit: usize) -> Vec<Vec<Figures>> {
        let (before, after) = (&|it| self.start.byte(it), &|it| self.byte(it));
        let is_text = block.is_text_in(Radix::AsDeclared);
        let in_a_row = if is_text { LETTERS_IN_A_ROW } else { NUMBERS_IN_A_ROW };
        let values = |row: Block, byte: &dyn Fn(Linear) -> u8| {
            let value = |one: Block| {
                let (value, radix) = (one.value(byte), Radix::AsDeclared);
                let hex =
                    (block.count() == 1).then(|| format!(" ({})", one.spell(value, Radix::Hex)));
                (one.spell(value, radix) + &hex.unwrap_or_default(), value != one.value(before))
            };
            match is_text && block.count() > 1 {
                true => Figures(vec![(
                    row.list(byte, Radix::AsDeclared, in_a_row),
                    row.range().any(|it| byte(it) != before(it)),
                )]),
                false => Figures((0..row.count()).map(|index| value(row.nth(index))).collect()),
            }
        };
        let row_at = |first: u32| Block {
            length: (block.count() - first).min(in_a_row) * u32::from(block.element),
            ..block.nth(first)
        };
        let has_changed = |row: Block| row.range().any(|address| before(address) != after(address));
        let firsts = (0..block.count()).step_by(in_a_row as usize);
        // Where not all fit, the changes matter most.
        let is_cut = firsts.len() > limit;
        let shown =
            firsts.filter(|&first| !is_cut || first == 0 || has_changed(row_at(first))).take(limit);
        let mut rows = Vec::new();
        for first in shown {
            let (row, label) =
                (row_at(first), format!("{name}+{}", first * u32::from(block.element)));
            let head = if first == 0 {
                [name.into(), type_name(block).into()]
            } else {
                [label.into(), Figures::default()]
            };
            let when = if has_changed(row) { "before" } else { "both" };
            rows.push(head.into_iter().chain([when.into(), values(row, before)]).collect());
            rows.extend(has_changed(row).then(|| {
                vec![Figures::default(), Figures::default(), "after".into(), values(row, after)]
            }));
            // A result's declaration seldom says how it is meant.
            let is_result = has_changed(row) && block.count() > 1 && block.style == Style::Unsigned;
            let is_words = block.element == 1
                && row.range().filter(|&it| after(it).is_ascii_alphanumeric()).count() * 2
                    > row.range().len();
            for (label, radix, _) in
                [("in hex", Radix::Hex, true), ("as text", Radix::Characters, is_words)]
                    .into_iter()
                    .filter(|&(.., fits)| is_result && fits)
            {
                rows.push(vec![
                    Figures::default(),
                    Figures::default(),
                    label.into(),
                    row.list(after, radix, in_a_row).into(),
                ]);
            }
        }
        rows.extend(
            is_cut.then(|| {
                vec![Figures::default(), Figures::default(), Figures::default(), "…".into()]
            }),
        );
        rows
    }

    fn other_memory(&self, variables: &[Variable], limit: usize) -> Vec<Vec<Figures>> {
        let mut written = self.first_writes.to_vec();
        written.sort_unstable();
        let stacks = [self.start.regs, self.regs].map(|regs| stack_below(regs.ss_sp(), &written));
        let in_variable = |address: Linear| {
            let before =
                &variables[..variables.partition_point(|it| it.block.range().start <= address)];
            before.last().is_some_and(|it| it.block.range().contains(&address))
        };
        written.retain(|(address, _)| {
            !in_variable(*address) && !stacks.iter().any(|stack| stack.contains(address))
        });
        let lines: Vec<_> = written
            .chunk_by(|a, b| a.0 + 1 == b.0)
            .flat_map(|run| run.chunks(BYTES_IN_A_ROW))
            .collect();
        let rows = lines.iter().take(limit).flat_map(|line| {
            let bytes = |byte: &dyn Fn(Linear, u8) -> u8| {
                Figures(
                    line.iter()
                        .map(|&(at, old)| (format!("{:02X}", byte(at, old)), byte(at, old) != old))
                        .collect(),
                )
            };
            [
                vec![self.place(line[0].0).into(), "before".into(), bytes(&|_, old| old)],
                vec![Figures::default(), "after".into(), bytes(&|at, _| self.byte(at))],
            ]
        });
        rows.chain(
            (lines.len() > limit).then(|| vec![Figures::default(), Figures::default(), "…".into()]),
        )
        .collect()
    }

    /// In the segment that the program most likely used.
    fn place(&self, address: Linear) -> Far {
        let within = |segment: u16| {
            Some(Far::new(
                segment,
                address.checked_sub(Far::new(segment, 0).linear())?.try_into().ok()?,
            ))
        };
        let segments = [self.regs.ds(), self.regs.es(), self.start.regs.ds()];
        segments
            .into_iter()
            .find_map(within)
            .unwrap_or(Far::new((address >> 4) as u16 & 0xF000, address as u16))
    }
}

/// The part of `written`, which is sorted, that leads down from a stack's top.
fn stack_below(top: Far, written: &[(Linear, u8)]) -> Range<Linear> {
    let end = top.plus(u16::MAX).linear() + 1;
    let below = written[..written.partition_point(|&(address, _)| address < end)].iter().rev();
    let floor = Far::new(top.segment, 0).linear();
    let mut start = end;
    for &(address, _) in below.take_while(|(address, _)| *address >= floor) {
        if start - address > STACK_GAP {
            break;
        }
        start = address;
    }
    start..end
}

fn type_name(block: Block) -> String {
    let name = match block.element {
        1 => "byte",
        2 => "word",
        4 => "dword",
        6 => "fword",
        8 => "qword",
        10 => "tbyte",
        _ => "item",
    };
    if block.count() == 1 { name.into() } else { format!("{} {name}s", block.count()) }
}
