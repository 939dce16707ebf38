//! `out-of-bounds` and `size-mismatch`: an access that reaches past the variable that it means.
//!
//! Variables are marked, so only the instructions that touch them are seen, and each only for its
//! first many touches. A busy array then runs at full speed, and its neighbours still show an overrun.
//!
//! A constant distance from a name is deliberate, and so is a size that is spelled out. Labels on
//! the rows of a table, or on the parts of a message, do not end it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use assembler::{Content, Dialect};
use iced_x86::{Instruction, Mnemonic as N, OpKind, Register};
use machine::cpu::Cpu;
use machine::memory::{Linear, Memory, Touch, mark};

use super::finding::{Bug, Kind};
use super::plots::{Plot, Plots, Pointer, Referent};
use super::symbols::Symbols;

/// How many instructions and services that touch one variable are seen.
const PATIENCE: u32 = 20_000;
/// The bytes that are marked after a variable that nothing follows.
const MARGIN: Linear = 8;
/// The longest stride of a walk, in elements.
const STRIDE: u32 = 2;
const CHECKED: u8 = mark::CHECK_READ | mark::CHECK_WRITE;

/// What is known of one instruction's reads, or of its writes.
#[derive(Clone, Copy)]
struct Trail {
    pointer: Option<Pointer>,
    last: Linear,
}

#[derive(Clone)]
pub struct Bounds {
    plots: Arc<Plots>,
    /// What is marked, each with the touches that are left to it.
    watched: Vec<(Range<Linear>, u32)>,
    trails: BTreeMap<(Linear, bool), Trail>,
    /// The variables that have had their finding.
    told: Vec<usize>,
}

impl Bounds {
    pub fn new(symbols: &Symbols, plots: Arc<Plots>) -> Self {
        let mut watched = Vec::new();
        for Plot { range, .. } in &plots.all {
            let is_free = |address: &Linear| {
                plots.at(*address).is_none()
                    && symbols.content(*address) != Some(Content::Instruction)
            };
            let margin = (range.end..range.end + MARGIN).take_while(is_free).count() as Linear;
            watched.push((range.clone(), PATIENCE));
            watched.extend((margin > 0).then_some((range.end..range.end + margin, PATIENCE)));
        }
        Self { plots, watched, trails: BTreeMap::new(), told: Vec::new() }
    }

    pub fn place_marks(&self, memory: &mut Memory) {
        self.watched
            .iter()
            .filter(|(_, left)| *left > 0)
            .for_each(|(range, _)| memory.add_marks(range.clone(), CHECKED));
    }

    /// Counts the touches, and marks again what another check has unmarked. Says whether a variable
    /// has lost its marks, which may have been that check's too.
    pub fn spend(&mut self, memory: &mut Memory, touches: &[Touch]) -> bool {
        let (mut counted, mut has_unmarked) = (usize::MAX, false);
        for address in touches.iter().map(|touch| touch.address()) {
            let index = self.watched.partition_point(|(range, _)| range.end <= address);
            let Some((range, left @ 1..)) =
                self.watched.get_mut(index).filter(|(range, _)| range.start <= address)
            else {
                continue;
            };
            *left -=
                u32::from(std::mem::replace(&mut counted, index) != index || touches.len() > 8);
            has_unmarked |= *left == 0;
            match left {
                0 => memory.remove_marks(range.clone(), CHECKED),
                _ => memory.add_marks(address..address + 1, CHECKED),
            }
        }
        has_unmarked
    }

    /// The instruction at `at` has touched marked memory.
    pub fn check(
        &mut self,
        symbols: &Symbols,
        cpu: &Cpu,
        at: Linear,
        instruction: &Instruction,
        touches: &[Touch],
    ) -> Option<Bug> {
        let size = instruction.memory_size().size();
        if size == 0
            || instruction.is_stack_instruction()
            || matches!(instruction.mnemonic(), N::Cmpsb | N::Cmpsw | N::Cmpsd)
        {
            return None;
        }
        // A write is judged first: it is the worse half of an `inc`.
        [true, false].into_iter().find_map(|is_write| {
            let mut own =
                touches.iter().filter(|touch| touch.written().is_some() == is_write).peekable();
            while let Some(first) = own.next() {
                let (address, mut last) = (first.address(), first);
                while let Some(next) = own.next_if(|next| {
                    (address + 1..address + size as Linear).contains(&next.address())
                }) {
                    last = next;
                }
                let access = Access { at, instruction, is_write, address, last: *last };
                if let Some((plot, bug)) =
                    self.judge(symbols, cpu, access).filter(|(plot, _)| !self.told.contains(plot))
                {
                    self.told.push(plot);
                    return Some(bug);
                }
            }
            None
        })
    }

    fn judge(&mut self, symbols: &Symbols, cpu: &Cpu, access: Access) -> Option<(usize, Bug)> {
        let (plots, address) = (&*self.plots, access.address);
        let registers = access.registers();
        if registers == [Register::None; 2] {
            let index = plots.index_at(address).filter(|&it| {
                plots.all[it].range.start == address
                    && plots.all[it].range.end <= access.last.address()
            })?;
            return (plots.named_by(symbols, access.at, false) == Some(Referent::Variable(index)))
                .then(|| {
                    Some((index, access.too_wide(symbols, cpu, plots, &plots.all[index])?))
                })?;
        }
        let trail = self.trails.entry((access.at, access.is_write)).or_insert_with(|| Trail {
            pointer: access.pointer(symbols, cpu, plots),
            last: address,
        });
        let (pointer, last) = (trail.pointer, std::mem::replace(&mut trail.last, address));
        let walked_from = plots
            .index_at(last)
            .filter(|&from| last.abs_diff(address) <= STRIDE * plots.all[from].element);
        let index = match pointer {
            Some(Pointer { referent: Referent::Variable(index), is_certain, .. })
                if is_certain || walked_from == Some(index) =>
            {
                index
            }
            // A routine may be given one variable after another, but only those that something points at.
            _ => walked_from.filter(|&from| {
                plots.all[from].is_pointed_at
                    && !plots.at(address).is_some_and(|it| it.is_pointed_at)
            })?,
        };
        let plot = Some(&plots.all[index]).filter(|plot| !plot.has_aliases)?;
        let bug = match plot.range.contains(&address) {
            true if access.is_write && plot.range.end <= access.last.address() => {
                access.too_wide(symbols, cpu, plots, plot)?
            }
            true => return None,
            false => access.outside(symbols, cpu, plots, index)?,
        };
        Some((
            index,
            bug.caused_by(pointer.map_or(plot.range.start, |it| {
                if it.loaded_at == access.at { plot.range.start } else { it.loaded_at }
            })),
        ))
    }

    /// A service has read `length` bytes into memory at `start`, for the call at `at`.
    pub fn check_filled(
        &self,
        symbols: &Symbols,
        at: Linear,
        start: Linear,
        length: u32,
    ) -> Option<Bug> {
        let plot = self.plots.at(start).filter(|plot| !plot.has_aliases)?;
        let beyond = (plot.range.end..start + length).find(|&it| {
            self.plots.at(it).is_some_and(|next| next.is_named)
                || symbols.content(it) == Some(Content::Instruction)
        })?;
        let message = format!(
            "{length} bytes are read into `{}`, which has room for {}, and run on into {}",
            plot.name,
            plot.range.end - start,
            describe(symbols, &self.plots, beyond)
        );
        let fix = "make the buffer larger, or ask for fewer; AH=0Ah takes its limit from the first byte, and needs two bytes more than that";
        Some(Bug::new(Kind::OutOfBounds, at, message, fix).caused_by(plot.range.start))
    }
}

fn describe(symbols: &Symbols, plots: &Plots, address: Linear) -> String {
    match (plots.at(address), symbols.content(address)) {
        (Some(plot), _) => format!("`{}`", plot.name),
        (_, Some(Content::Instruction)) => "the code".into(),
        _ => "memory that is no variable's".into(),
    }
}

/// One element that an instruction read or wrote.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub at: Linear,
    pub instruction: &'a Instruction,
    pub is_write: bool,
    pub address: Linear,
    /// Of its last byte.
    pub last: Touch,
}

impl Access<'_> {
    /// Those that make its address.
    fn registers(&self) -> [Register; 2] {
        let instruction = self.instruction;
        let has_source = instruction.op_kinds().any(|kind| kind == OpKind::MemorySegSI);
        match () {
            _ if !instruction.is_string_instruction() => {
                [instruction.memory_base(), instruction.memory_index()]
            }
            _ if has_source && !self.is_write => [Register::SI, Register::None],
            _ => [Register::DI, Register::None],
        }
    }

    /// What the source shows it to mean.
    pub fn pointer(&self, symbols: &Symbols, cpu: &Cpu, plots: &Plots) -> Option<Pointer> {
        let named = plots
            .named_by(symbols, self.at, false)
            .filter(|_| !self.instruction.is_string_instruction());
        named.map(|referent| Pointer { referent, loaded_at: self.at, is_certain: true }).or_else(
            || {
                self.registers()
                    .into_iter()
                    .filter(|it| it.is_gpr16())
                    .find_map(|register| plots.pointer(symbols, cpu, self.at, register))
            },
        )
    }

    fn verb(&self) -> &'static str {
        if self.is_write { "writes" } else { "reads" }
    }

    fn outside(&self, symbols: &Symbols, cpu: &Cpu, plots: &Plots, index: usize) -> Option<Bug> {
        let (plot, victim) = (&plots.all[index], plots.at(self.address));
        let is_part = |other: &Plot| {
            !other.is_named
                && other.element == plot.element
                && (other.range.len() == plot.range.len() || other.is_text && plot.is_text)
        };
        // A message may go on through fields that are filled in.
        let is_field = |other: &Plot| {
            let is_open = plot.is_text && !matches!(cpu.memory.peek(plot.range.end - 1), 0 | b'$');
            is_open
                && !self.is_write
                && other.element == 1
                && !other.is_pointed_at
                && (other.is_text || cpu.memory.peek(self.address) >= b' ')
        };
        let is_harmed = victim.is_some_and(|it| it.is_named)
            && matches!(self.last, Touch::Write { old, new, .. } if old != new);
        // A lone byte or word is often just the first of several, or the start of the free memory.
        if victim.is_some_and(|it| is_part(it) || is_field(it)) || plot.is_scalar() && !is_harmed {
            return None;
        }
        let distance = i64::from(self.address) - i64::from(plot.range.start);
        let message = format!(
            "this {} `{}{distance:+}`, but `{1}` is only {} long: that is {}",
            self.verb(),
            plot.name,
            bytes(plot.range.len()),
            describe(symbols, plots, self.address)
        );
        let fix = match plot.is_scalar() {
            true => format!("reserve room in `{}` for all that is stored there", plot.name),
            false => format!(
                "keep the distance from `{}` between 0 and {}: check the loop's count, and where it starts",
                plot.name,
                plot.range.len() as u32 - plot.element.min(plot.range.len() as u32)
            ),
        };
        Some(Bug::new(Kind::OutOfBounds, self.at, message, fix))
    }

    /// It starts in `plot` and ends beyond.
    fn too_wide(&self, symbols: &Symbols, cpu: &Cpu, plots: &Plots, plot: &Plot) -> Option<Bug> {
        let (size, beyond) = (self.instruction.memory_size().size(), self.last.address());
        let matters = match self.last {
            Touch::Write { old, new, .. } => {
                old != new
                    && (plots.at(beyond).is_some()
                        || symbols.content(beyond) == Some(Content::Instruction))
            }
            Touch::Read { .. } => cpu.memory.peek(beyond) != 0,
        };
        let is_deliberate =
            || plot.has_aliases || symbols.operands(self.at).any(|operand| operand.has_size());
        if !matters || size as u32 <= plot.element || is_deliberate() {
            return None;
        }
        let harm = if self.is_write { "damages" } else { "takes the rest from" };
        let message = format!(
            "this {} {} at `{}`, which is declared with {} for each value, and so {harm} {}",
            self.verb(),
            bytes(size),
            plot.name,
            bytes(plot.element as usize),
            describe(symbols, plots, beyond)
        );
        let directive = if size == 2 { "dw" } else { "dd" };
        let declared = if symbols.content(plot.range.start) == Some(Content::Reserved)
            && symbols.dialect() == Dialect::Nasm
        {
            directive.replacen('d', "res", 1)
        } else {
            directive.into()
        };
        let fix = format!(
            "use a register of the variable's size, or declare `{}` with `{declared}`",
            plot.name
        );
        Some(Bug::new(Kind::SizeMismatch, self.at, message, fix).caused_by(plot.range.start))
    }
}

fn bytes(count: usize) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}
