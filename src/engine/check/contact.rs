//! One access to memory, and whether it is wrong for the variable that it means.

use assembler::{Content, Dialect, SymbolKind};
use iced_x86::{Instruction, Mnemonic as N, OpKind, Register};
use machine::cpu::Cpu;
use machine::memory::{Linear, Touch};

use super::finding::{Bug, Kind};
use super::origins;
use super::plots::{Aim, Plot, Plots};
use super::symbols::Symbols;

/// One element that an instruction read or wrote.
#[derive(Clone, Copy)]
pub struct Contact<'a> {
    pub symbols: &'a Symbols,
    pub plots: &'a Plots,
    pub cpu: &'a Cpu,
    pub at: Linear,
    pub instruction: &'a Instruction,
    /// Its bytes, as far as they were seen. Never empty.
    pub touches: &'a [Touch],
}

impl Contact<'_> {
    pub fn address(&self) -> Linear {
        self.touches[0].address()
    }

    pub fn is_write(&self) -> bool {
        self.touches[0].written().is_some()
    }

    fn size(&self) -> u32 {
        self.instruction.memory_size().size() as u32
    }

    fn verb(&self) -> &'static str {
        if self.is_write() { "writes" } else { "reads" }
    }

    /// Those that make its address.
    pub fn registers(&self) -> [Register; 2] {
        let instruction = self.instruction;
        let has_source = instruction.op_kinds().any(|kind| kind == OpKind::MemorySegSI);
        match () {
            _ if !instruction.is_string_instruction() => {
                [instruction.memory_base(), instruction.memory_index()]
            }
            _ if has_source && !self.is_write() => [Register::SI, Register::None],
            _ => [Register::DI, Register::None],
        }
    }

    /// What the source shows it to mean.
    pub fn pointer(&self) -> Option<Aim> {
        let Self { symbols, plots, cpu, at, .. } = *self;
        let named = plots
            .named_by(symbols, at, false)
            .filter(|_| !self.instruction.is_string_instruction());
        named
            .map(|referent| Aim { referent, loaded_at: at, is_certain: true, is_moved: false })
            .or_else(|| {
                self.registers()
                    .into_iter()
                    .filter(|it| it.is_gpr16())
                    .find_map(|register| plots.pointer(symbols, cpu, at, register))
            })
    }

    /// It begins outside `plot`.
    pub fn outside(&self, plot: &Plot) -> Option<Bug> {
        let (address, victim) = (self.address(), self.plots.at(self.address()));
        let is_part = |other: &Plot| {
            !other.is_named
                && other.element == plot.element
                && (other.range.len() == plot.range.len() || other.is_text && plot.is_text)
        };
        // A message may go on through fields that are filled in.
        let is_field = |other: &Plot| {
            let is_open =
                plot.is_text && !matches!(self.cpu.memory.peek(plot.range.end - 1), 0 | b'$');
            is_open
                && !self.is_write()
                && other.element == 1
                && !other.is_pointed_at
                && (other.is_text || self.cpu.memory.peek(address) >= b' ')
        };
        let is_harmed = victim.is_some_and(|it| it.is_named) && self.touches.iter().any(changes);
        // A lone byte or word is often just the first of several, or the start of the free memory.
        if victim.is_some_and(|it| is_part(it) || is_field(it))
            || plot.is_scalar() && !is_harmed
            || self.fills_a_measured_block(plot)
        {
            return None;
        }
        let (name, length) = (&plot.name, plot.range.len() as u32);
        let distance = i64::from(address) - i64::from(plot.range.start);
        let place = self.plots.describe(self.symbols, address);
        let message = format!(
            "this {} `{name}{distance:+}`, but `{name}` is only {} long: that is {place}",
            self.verb(),
            bytes(length)
        );
        let fix = match plot.is_scalar() {
            true => format!("reserve room in `{name}` for all that is stored there"),
            false => format!(
                "keep the distance from `{name}` between 0 and {}: check the loop's count, and where it starts",
                length - plot.element
            ),
        };
        Some(Bug::new(Kind::OutOfBounds, self.at, message, fix))
    }

    /// The line that gave the loop that it is in a constant count.
    pub fn count(&self) -> Option<Linear> {
        let Self { symbols, cpu, at, instruction, .. } = *self;
        let closes_loop = |(address, it): (Linear, Instruction)| {
            it.is_loop() && origins::target(address, &it) <= at
        };
        let is_counted =
            instruction.has_rep_prefix() || origins::onward(symbols, cpu, at).any(closes_loop);
        let load = origins::last_writer(symbols, cpu, at, Register::CX)
            .filter(|(_, it)| is_counted && it.mnemonic() == N::Mov && it.try_immediate(1).is_ok());
        load.map(|(address, _)| address)
    }

    /// Whether it is a `rep stos` that reaches just to some variable's end, from a lone one or by a named count.
    fn fills_a_measured_block(&self, plot: &Plot) -> bool {
        let fills = self.instruction.has_rep_prefix()
            && matches!(self.instruction.mnemonic(), N::Stosb | N::Stosw);
        let Some((at, load)) = fills
            .then(|| origins::last_writer(self.symbols, self.cpu, self.at, Register::CX))
            .flatten()
        else {
            return false;
        };
        let end = plot.range.start + load.try_immediate(1).unwrap_or(0) as u16 as u32 * self.size();
        let is_named = self
            .symbols
            .operands(at)
            .flat_map(|it| it.symbols())
            .any(|it| it.kind != SymbolKind::Macro);
        (is_named || plot.is_scalar())
            && self.plots.at(end.wrapping_sub(1)).is_some_and(|last| last.range.end == end)
    }

    /// It begins in `plot`. `stride` is how far it is from the same instruction's last.
    pub fn inside(&self, plot: &Plot, stride: u32) -> Option<Bug> {
        let (name, size, element) = (&plot.name, self.size(), plot.element);
        let opening = || {
            format!(
                "this {} {} at `{name}`, which has {} for each value",
                self.verb(),
                bytes(size),
                bytes(element)
            )
        };
        let beyond =
            self.touches.iter().filter(|touch| touch.address() >= plot.range.end).find(|touch| {
                match touch {
                    Touch::Write { address, .. } => {
                        changes(touch)
                            && (self.plots.at(*address).is_some()
                                || self.symbols.content(*address) == Some(Content::Instruction))
                    }
                    Touch::Read { address } => {
                        self.cpu.memory.peek(*address) != 0
                            && self.registers() == [Register::None; 2]
                    }
                }
            });
        let is_plain_load = self.instruction.mnemonic() == N::Mov && !self.is_write();
        let (message, fix) = match beyond {
            Some(touch) if size > element => {
                let harm = if self.is_write() { "damages" } else { "takes the rest from" };
                (
                    format!(
                        "{}, and so {harm} {}",
                        opening(),
                        self.plots.describe(self.symbols, touch.address())
                    ),
                    self.widen(plot),
                )
            }
            _ if plot.is_text || stride == 0 || stride >= size => return None,
            // Where only AL is wanted, a word's load does no harm.
            _ if size > element && stride == element && !is_plain_load => {
                (format!("{}, and so takes two values for one", opening()), self.widen(plot))
            }
            _ if size == element => (
                format!("{}, but the index moves by {stride}", opening()),
                format!("move the index by {size} each time"),
            ),
            _ => return None,
        };
        (!self.is_sized_on_purpose(plot))
            .then(|| Bug::new(Kind::SizeMismatch, self.at, message, fix))
    }

    fn is_sized_on_purpose(&self, plot: &Plot) -> bool {
        let is_far_pointer = self.instruction.memory_size() == iced_x86::MemorySize::SegPtr16;
        let next = origins::onward(self.symbols, self.cpu, self.at).nth(1).map(|(_, it)| it);
        let loaded = self.instruction.op0_register().full_register32();
        let is_masked = next.is_some_and(|it| {
            let is_high_half = (Register::AH..=Register::BH).contains(&it.op0_register());
            it.op0_register().full_register32() == loaded
                && (it.mnemonic() == N::And
                    || is_high_half && matches!(it.mnemonic(), N::Mov | N::Xor))
                || it.mnemonic() == N::Cbw
        });
        // A size in front of a table's own element is no statement about the index.
        let is_spelled =
            self.size() != plot.element && self.symbols.operands(self.at).any(|it| it.has_size());
        plot.has_aliases || is_far_pointer || is_masked && !self.is_write() || is_spelled
    }

    fn widen(&self, plot: &Plot) -> String {
        let is_reserved = self.symbols.content(plot.range.start) == Some(Content::Reserved)
            && self.symbols.dialect() == Dialect::Nasm;
        let directive = format!(
            "{}{}",
            if is_reserved { "res" } else { "d" },
            if self.size() == 2 { 'w' } else { 'd' }
        );
        format!(
            "use a register of the variable's size, or declare `{}` with `{directive}`",
            plot.name
        )
    }
}

fn changes(touch: &Touch) -> bool {
    matches!(touch, Touch::Write { old, new, .. } if old != new)
}

fn bytes(count: u32) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}
