//! A program's source map, placed where the program is in memory.

use assembler::{Content, Dialect, OperandView, SourceMap, Span, StatementView};
use iced_x86::Instruction;
use machine::Machine;
use machine::cpu::describe::Notation;
use machine::cpu::{Cpu, Model, decode};
use machine::memory::{Far, Linear};
use std::sync::Arc;

/// For a program without source the map is empty, and every look-up gives nothing.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    pub map: Arc<SourceMap>,
    /// Where the first byte of the image is.
    pub base: Linear,
    /// The offset that an image without segments knows that byte by.
    start_offset: u16,
}

/// A source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: u32,
    /// As written, trimmed. It may hold control characters.
    pub text: String,
}

impl Symbols {
    /// For a machine that has not run yet.
    pub fn new(map: Option<Arc<SourceMap>>, machine: &Machine) -> Self {
        let (map, base) = (map.unwrap_or_default(), machine.image_base());
        // A boot sector may set its segments to suit any origin.
        let origin = map.origin().filter(|_| machine.dos().is_none());
        let start_offset =
            origin.unwrap_or(base.wrapping_sub(Far::new(machine.cpu().regs.cs(), 0).linear()));
        Self { map, base, start_offset: start_offset as u16 }
    }

    pub fn has_source(&self) -> bool {
        !self.map.spans().is_empty()
    }

    /// The address after the image and its reserved space.
    pub fn end(&self) -> Linear {
        self.base + self.map.size()
    }

    pub fn contains(&self, address: Linear) -> bool {
        (self.base..self.end()).contains(&address)
    }

    pub fn span(&self, address: Linear) -> Option<&Span> {
        self.map.span_at(address.checked_sub(self.base)?)
    }

    pub fn content(&self, address: Linear) -> Option<Content> {
        self.span(address).map(|span| span.content)
    }

    pub fn location(&self, address: Linear) -> Option<Location> {
        let span = self.span(address)?;
        let text = self.map.text_of(span).trim().to_owned();
        Some(Location { file: self.map.file_of(span).name.clone(), line: span.line, text })
    }

    /// A program without source is described in NASM's words.
    pub fn dialect(&self) -> Dialect {
        self.map.dialect().unwrap_or_default()
    }

    pub fn notation(&self) -> Notation {
        if self.dialect() == Dialect::Nasm { Notation::Nasm } else { Notation::Masm }
    }

    /// What the assembler saw in the statement that made the byte at `address`.
    pub fn statement(&self, address: Linear) -> Option<StatementView<'_>> {
        self.map.statement(self.span(address)?)
    }

    pub fn operands(&self, address: Linear) -> impl Iterator<Item = OperandView<'_>> {
        self.statement(address).into_iter().flat_map(|statement| statement.operands())
    }

    /// Whether that statement has something in quotes.
    pub fn has_string(&self, address: Linear) -> bool {
        self.operands(address).any(|operand| operand.has_string())
    }

    /// Whether that statement has this number, written in decimal.
    pub fn has_decimal(&self, address: Linear, number: u8) -> bool {
        self.operands(address)
            .flat_map(|operand| operand.numbers())
            .any(|it| it == (number.into(), true))
    }

    /// The label that stands exactly at `address`.
    pub fn label_at(&self, address: Linear) -> Option<&str> {
        let (label, distance) = self.map.label_before(address.checked_sub(self.base)?)?;
        (distance == 0).then_some(&label.name)
    }

    /// The nearest label and the distance from it: `print.next+3`.
    pub fn name(&self, address: Linear) -> Option<String> {
        Some(match self.map.label_before(address.checked_sub(self.base)?)? {
            (label, 0) => label.name.clone(),
            (label, distance) => format!("{}+{distance}", label.name),
        })
    }

    /// An address in the program, with the segment that the program itself uses for it.
    pub fn far(&self, address: Linear) -> Far {
        let offset = address.wrapping_sub(self.base);
        let start = match self.map.segments().iter().rfind(|segment| segment.start <= offset) {
            Some(segment) => self.base + Linear::from(segment.group_frame) * 16,
            None => self.base.saturating_sub(self.start_offset.into()),
        };
        match address.checked_sub(start & !0xF).map(u16::try_from) {
            Some(Ok(offset)) => Far::new((start >> 4) as u16, offset),
            _ => Far::new((address >> 4) as u16, (address & 0xF) as u16),
        }
    }

    /// Where a label is.
    pub fn address_of(&self, label: &str) -> Option<Linear> {
        self.map.label(label).map(|label| self.base + label.offset)
    }

    /// The source's instructions in `spans`, as a 386 reads them.
    pub(super) fn instructions<'a>(
        &'a self,
        cpu: &'a Cpu,
        spans: impl Iterator<Item = &'a Span> + 'a,
    ) -> impl Iterator<Item = (Linear, Instruction)> + 'a {
        spans.filter(|span| span.content == Content::Instruction).map(|span| {
            let address = self.base + span.start;
            let at = Far::new((address >> 4) as u16, (address & 0xF) as u16);
            (address, decode::at(&cpu.memory, at, Model::I386))
        })
    }

    /// The spans before the one that holds `address`, and those from it on.
    pub(crate) fn spans_around(&self, address: Linear) -> (&[Span], &[Span]) {
        let spans = self.map.spans();
        spans.split_at(spans.partition_point(|span| self.base + span.end() <= address))
    }
}
