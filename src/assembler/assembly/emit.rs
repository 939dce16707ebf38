//! Puts bytes, values and instructions into the current section.

use super::budget::BYTES_PER_WORK;
use super::sections::{Patch, PatchKind};
use super::{Assembly, SHRINKING_PASSES};
use crate::mistake::Mistake;
use crate::quantity::{Anchor, Quantity, SectionId, Term};
use crate::source::SourceRange;
use crate::x86::{self, FieldKind, Instruction, Problem, ValueField};

/// A point in the output, to repeat what follows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputMark {
    here: Quantity,
    patches: usize,
}

impl Assembly<'_> {
    pub fn emit(&mut self, bytes: &[u8]) {
        if let Some(room) = self.fill(bytes.len() as u64) {
            room.copy_from_slice(bytes);
        }
    }

    /// Moves on by `length`, and gives those bytes to be written unless there is nowhere to keep them.
    #[inline]
    fn fill(&mut self, length: u64) -> Option<&mut [u8]> {
        let Some(id) = self.current_section().filter(|_| length > 0 && !self.is_muted) else {
            self.reserve(length);
            return None;
        };
        let buffer = self.sections.get(id);
        let (start, end) = (buffer.offset, length.saturating_add(buffer.offset.into()));
        let growth = end.saturating_sub(buffer.bytes.len() as u64);
        let budget = &mut self.budget;
        budget.output_bytes = budget.output_bytes.saturating_add(growth);
        if budget.output_bytes > budget.limits.output_bytes || end > u32::MAX.into() {
            self.refuse_output();
            return None;
        }
        budget.work += length.max(growth) / BYTES_PER_WORK;
        let (buffer, end) = (self.sections.get_mut(id), end as u32);
        buffer.bytes.extend(std::iter::repeat_n(0, growth as usize));
        match buffer.filled.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => buffer.filled.push(start..end),
        }
        (buffer.offset, buffer.length) = (end, buffer.length.max(end));
        Some(&mut buffer.bytes[start as usize..end as usize])
    }

    fn emit_number(&mut self, number: i64, size: u8) {
        if let Some(room) = self.fill(size.into()) {
            // The sign fills what is beyond the number's eight bytes.
            let byte = |index: usize| (number >> (8 * index).min(63)) as u8;
            room.iter_mut().enumerate().for_each(|(index, place)| *place = byte(index));
        }
    }

    pub fn emit_value(&mut self, value: Quantity, size: u8, range: SourceRange) {
        self.emit_field(&ValueField { value, size, kind: FieldKind::Plain, range });
    }

    /// An address as its offset and then its segment.
    pub fn emit_far_pointer(&mut self, address: Quantity, offset_size: u8, range: SourceRange) {
        self.emit_value(address, offset_size, range);
        self.emit_value(address.segment().unwrap_or_default(), 2, range);
    }

    fn emit_field(&mut self, field: &ValueField) {
        let mut value = field.value;
        if field.kind == FieldKind::Relative {
            let end = self.here().plus(Quantity::number(field.size.into()));
            value = end.and_then(|end| value.minus(end)).unwrap_or(value);
        }
        match (value.as_number(), self.current_section()) {
            _ if value.is_unknown || self.is_muted => {}
            (Some(number), _) => {
                self.check_range(number, field);
                return self.emit_number(number, field.size);
            }
            (None, Some(section)) => self.add_patch(value, field, section),
            (None, None) => {}
        }
        self.emit_number(0, field.size);
    }

    fn add_patch(&mut self, value: Quantity, field: &ValueField, section: SectionId) {
        let offset = self.sections.get(section).offset;
        let from_here = (Term::Offset(Anchor::Section(section)), -1);
        let is_relative = value.terms().any(|term| term == from_here);
        let mut others = value.terms().filter(|&term| term != from_here);
        let (kind, anchor) = match (is_relative, others.next(), others.next()) {
            (true, None, _) => (PatchKind::Relative, None),
            (true, Some((Term::Offset(anchor), 1)), None) => (PatchKind::Relative, Some(anchor)),
            (false, Some((Term::Offset(anchor), 1)), None) => (PatchKind::Offset, Some(anchor)),
            (false, Some((Term::Paragraph(anchor), 1)), None) => {
                (PatchKind::Paragraph, Some(anchor))
            }
            _ => return self.report(self.not_a_value(value, field.range)),
        };
        let end = if is_relative { i64::from(offset) + i64::from(field.size) } else { 0 };
        let addend = value.constant.wrapping_add(end);
        let (size, frame, range) = (field.size, value.frame, field.range);
        let patch = Patch { offset, size, kind, anchor, frame, addend, range };
        self.sections.get_mut(section).patches.push(patch);
        self.budget.held_bytes += size_of::<Patch>() as u64;
        if let (Some(statement), false) = (self.records.open_statement(), is_relative) {
            statement.holds_address = true;
        }
    }

    fn not_a_value(&self, value: Quantity, range: SourceRange) -> Mistake {
        let written = self.sources.quote(range);
        if value.has_registers() {
            Mistake::error(
                range,
                format!("`{written}` has a register, which is not known until the program runs"),
            )
            .with_fix("work it out with instructions, or put an address in brackets")
        } else {
            Mistake::error(
                range,
                format!("`{written}` combines addresses in a way that has no value"),
            )
            .with_fix("add only constants to an address, and subtract only labels of one segment")
        }
    }

    fn check_range(&mut self, number: i64, field: &ValueField) {
        let fits = |size: u8| size >= 8 || (-1 << (8 * size)..1 << (8 * size)).contains(&number);
        let room = match field.kind {
            FieldKind::Relative if field.size == 1 && i8::try_from(number).is_err() => {
                return self.report(self.out_of_reach(number, field.range));
            }
            FieldKind::Extended(width) if !x86::extends_from_byte(number, width) => "a signed byte",
            FieldKind::Extended(size) if !fits(size) => size_name(size),
            FieldKind::Plain if !fits(field.size) => size_name(field.size),
            _ => return,
        };
        let operation = self.records.statements.last().map(|it| self.atoms.bytes(it.operation));
        let fix = match operation {
            Some(b"in" | b"out") => "put a port above 255 in DX, and name `dx` here",
            _ => "use a smaller value, or a wider register or variable",
        };
        let mistake =
            Mistake::error(field.range, format!("{number} does not fit in {room}")).with_fix(fix);
        // MASM 5 and TASM reckon in 16 bits, where these are small negative numbers.
        let is_negative_word = field.size == 1 && (0xFF00..=0xFFFF).contains(&number);
        self.report(Mistake {
            is_warning: !self.encoding.overflow_is_error || is_negative_word,
            ..mistake
        });
    }

    pub(super) fn out_of_reach(&self, distance: i64, range: SourceRange) -> Mistake {
        let excess = distance.abs_diff(distance.clamp(i8::MIN.into(), i8::MAX.into()));
        let target = self.sources.quote(range);
        Mistake::error(
            range,
            format!("`{target}` is out of range for a short jump, by {excess} bytes"),
        )
        .with_fix("jump to a `jmp` nearby that goes the rest of the way")
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        if let Err(problem) = self.try_instruction(instruction) {
            self.report(problem.explain(instruction, &self.sources, self.syntax.dialect));
        }
    }

    /// Emits nothing if it fails.
    pub fn try_instruction(&mut self, instruction: &Instruction) -> Result<(), Problem> {
        let mut encoded = x86::encode(instruction, &self.encoding, self.here())?;
        if let ([target], true) = (instruction.operands, self.predicting_passes > SHRINKING_PASSES)
            && let [ValueField { kind: FieldKind::Relative, size, .. }] = encoded.fields[..]
            && self.stays_long(size > 1)
        {
            let operands = &[x86::TypedOperand { is_strict: true, ..*target }];
            let long = Instruction { operands, ..*instruction };
            encoded = x86::encode(&long, &self.encoding, self.here())?;
        }
        self.emit(&encoded.head);
        encoded.fields.iter().for_each(|field| self.emit_field(field));
        Ok(())
    }

    fn stays_long(&mut self, is_long: bool) -> bool {
        let index = self.jump_count;
        self.jump_count += 1;
        self.long_jumps.resize(self.long_jumps.len().max(self.jump_count), false);
        self.long_jumps[index] |= is_long;
        self.long_jumps[index]
    }

    pub fn mark(&self) -> OutputMark {
        let patches = self.current_section().map_or(0, |id| self.sections.get(id).patches.len());
        OutputMark { here: self.here(), patches }
    }

    /// Emits or reserves again all that followed the mark.
    pub fn repeat_since(&mut self, mark: OutputMark, extra_copies: u64) {
        let length = self.here().minus(mark.here).and_then(|length| length.as_number());
        let Some(length) = length.and_then(|length| u64::try_from(length).ok()) else {
            return;
        };
        let (start, total) = (mark.here.constant as usize, length.saturating_mul(extra_copies));
        let has_bytes = |&id: &SectionId| {
            self.sections.get(id).filled.last().is_some_and(|last| last.end as usize > start)
        };
        let Some(id) = self.current_section().filter(has_bytes) else {
            return self.reserve(total);
        };
        if self.fill(total).is_none() {
            return;
        }
        let patches =
            self.sections.get(id).patches.get(mark.patches..).unwrap_or_default().to_vec();
        let patch_count = (patches.len() as u64).saturating_mul(extra_copies);
        self.budget.work += patch_count;
        self.budget.held_bytes += patch_count * size_of::<Patch>() as u64;
        if self.spend(0).is_err() {
            return;
        }
        let buffer = self.sections.get_mut(id);
        repeat_start(&mut buffer.bytes[start..buffer.offset as usize], length as usize);
        for copy in (1..=extra_copies).take_while(|_| !patches.is_empty()) {
            let moved = |patch: &Patch| {
                // A distance keeps its value, since `$` is where the whole statement starts.
                let shift = if patch.kind == PatchKind::Relative { copy * length } else { 0 };
                let addend = patch.addend.wrapping_add(shift as i64);
                Patch { offset: patch.offset + (copy * length) as u32, addend, ..*patch }
            };
            buffer.patches.extend(patches.iter().map(moved));
        }
    }
}

/// Fills `bytes` with copies of its first `length`.
fn repeat_start(bytes: &mut [u8], mut length: usize) {
    while length < bytes.len() {
        let count = length.min(bytes.len() - length);
        bytes.copy_within(..count, length);
        length += count;
    }
}

fn size_name(size: u8) -> &'static str {
    match size {
        1 => "a byte",
        2 => "a word",
        4 => "a doubleword",
        _ => "its place",
    }
}
