//! `SEGMENT`, `ENDS` and `GROUP`, and the place within a segment: `ORG`, `EVEN` and `ALIGN`.

use crate::atoms::FastMap;
use crate::masm::expression::{MasmType, Nature, Reading, Role};
use crate::masm::text::{Passage, Scanner, TokenShape};
use crate::masm::translator::{Attempt, Setback, Translator, expect_name, expected, refusal};
use crate::omf::Combine;
use crate::quantity::{Anchor, GroupId, Quantity, SectionId, Term};
use crate::x86::{Processor, RegisterName};
use crate::{Content, SourceRange, SymbolKind};

const PARAGRAPH: u32 = 16;
const NOP: u8 = 0x90;

#[derive(Default)]
pub(crate) struct Segments {
    /// Innermost last.
    open: Vec<OpenSegment>,
    /// By section, for those that this pass has come to.
    known: FastMap<u16, SegmentFacts>,
    /// Whether a statement outside all segments has been reported.
    has_stray: bool,
}

struct OpenSegment {
    section: SectionId,
    /// As written after `SEGMENT`. A simplified segment needs no `ENDS`.
    name: Option<(String, SourceRange)>,
}

#[derive(Clone, Copy, Default)]
struct SegmentFacts {
    is_32_bit: bool,
    has_code: bool,
}

impl Translator<'_, '_> {
    /// The segment of that name, and whether this is the first time that the pass names it.
    pub(crate) fn declare_segment(&mut self, name: &Scanner) -> Attempt<(SectionId, bool)> {
        let key = self.key(name);
        let section = self.plan.only_section.unwrap_or_else(|| self.asm.section(key));
        let is_new = self.defined_value(name).is_none_or(|(_, kind)| kind != SymbolKind::Segment);
        if is_new && !self.plan.is_flat() {
            let attributes = self.asm.attributes(section);
            attributes.name = name.text();
            (attributes.alignment, attributes.combine) = (PARAGRAPH, Combine::Private);
        }
        self.segments.known.entry(section.0).or_default();
        if is_new {
            let outcome =
                self.define(name, SymbolKind::Segment, segment_reading(Anchor::Section(section)));
            self.recover(outcome.map(drop))?;
        }
        Ok((section, is_new))
    }

    pub(crate) fn begin_segment(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        self.asm.check_nesting(self.segments.open.len(), self.at)?;
        let (section, is_new) = self.declare_segment(&name)?;
        self.plan.note_segment(self.at);
        if self.is_emu8086() {
            self.segments.open.clear();
        }
        self.segments.open.push(OpenSegment { section, name: Some((name.text(), self.at)) });
        let outcome = self.segment_attributes(section, line);
        if self.is_emu8086() && name.is_word("stack") && !self.plan.is_flat() {
            self.asm.attributes(section).combine = Combine::Stack;
        }
        if is_new && self.asm.encoding.processor >= Processor::I386 && self.modes.model.is_none() {
            self.note_16_bit_default(line.passage);
        }
        self.enter_segment(section);
        outcome
    }

    /// After `.386` MASM and TASM make 32-bit segments, whose code DOS cannot run.
    pub(crate) fn note_16_bit_default(&mut self, line: &Passage) {
        if !Scanner::new(line).tokens().any(|word| word.is_word("use16") || word.is_word("use32")) {
            let message = format!(
                "after `.386`, {} would make this 32-bit, which DOS cannot run; lab86 makes it 16-bit",
                self.dialect.title()
            );
            self.warn(self.at, message, "add `use16`, or put `.386` after `.model`");
        }
    }

    fn segment_attributes(&mut self, section: SectionId, line: &mut Scanner) -> Attempt {
        let mut attributes = self.asm.attributes(section).clone();
        while !line.is_at_end() {
            let word = line.take();
            match word.bytes().to_ascii_lowercase().as_slice() {
                _ if word.token.kind == TokenShape::Quoted => {
                    attributes.class = ::text::decode(&word.unquoted());
                }
                b"byte" => attributes.alignment = 1,
                b"word" => attributes.alignment = 2,
                b"dword" => attributes.alignment = 4,
                b"para" => attributes.alignment = PARAGRAPH,
                b"page" => attributes.alignment = 256,
                b"public" | b"memory" | b"virtual" => attributes.combine = Combine::Public,
                b"stack" => attributes.combine = Combine::Stack,
                b"common" => attributes.combine = Combine::Common,
                b"private" => attributes.combine = Combine::Private,
                b"at" => attributes.absolute = Some(self.constant(line)? as u16),
                b"use32" => self.segments.known.entry(section.0).or_default().is_32_bit = true,
                b"use16" | b"readonly" | b"uninit" | b"," => {}
                _ if self.is_emu8086() => {}
                _ => {
                    let fix = "the form is `name segment para public 'class'`";
                    return Err(expected(&word, "a segment's attribute", fix));
                }
            }
        }
        if !self.plan.is_flat() {
            *self.asm.attributes(section) = attributes;
        }
        Ok(())
    }

    pub(crate) fn end_segment(&mut self, name: Option<Scanner>) -> Attempt {
        match (self.segments.open.pop(), name) {
            (None, _) if self.is_emu8086() => {}
            (None, _) => {
                let fix = "remove this line; a procedure ends with `endp`";
                return Err(refusal(self.at, "no segment is open here", fix));
            }
            (Some(open), Some(name)) if !name.is_word(&self.segment_name(open.section)) => {
                let own = self.segment_name(open.section);
                let message = format!("the segment that is open is `{own}`, not `{}`", name.text());
                self.untidy(name.range(), message, format!("write `{own} ends`"));
            }
            _ => {}
        }
        match self.segments.open.last() {
            Some(outer) => self.enter_segment(outer.section),
            None => self.asm.enter_absolute(Quantity::number(0)),
        }
        Ok(())
    }

    /// Ends all open segments, and enters one that needs no `ENDS`.
    pub(crate) fn switch_segment(&mut self, section: SectionId) {
        self.segments.open = vec![OpenSegment { section, name: None }];
        self.enter_segment(section);
    }

    pub(super) fn close_segments(&mut self) {
        for (name, range) in
            std::mem::take(&mut self.segments.open).into_iter().filter_map(|open| open.name)
        {
            let message = format!("the segment `{name}` is never closed");
            self.untidy(range, message, format!("add `{name} ends` before `end`"));
        }
    }

    fn enter_segment(&mut self, section: SectionId) {
        self.asm.enter(section);
        let is_32_bit = self.segments.known.get(&section.0).is_some_and(|facts| facts.is_32_bit);
        self.asm.encoding.bits = if is_32_bit { 32 } else { 16 };
    }

    pub(crate) fn segment_name(&mut self, section: SectionId) -> String {
        self.asm.attributes(section).name.clone()
    }

    pub(crate) fn require_segment(&mut self) -> Attempt {
        if self.asm.current_section().is_some() || !self.structures.is_empty() {
            return Ok(());
        }
        if self.is_emu8086() {
            return self.enter_implied_segment(true);
        }
        // The lines that follow go into a segment of their own, and so make no more errors.
        let stray = Passage::new(b"??stray", self.at);
        let (section, _) = self.declare_segment(&Scanner::new(&stray))?;
        self.enter_segment(section);
        if std::mem::replace(&mut self.segments.has_stray, true) {
            return Ok(());
        }
        let fix = match (self.modes.is_ideal, self.modes.model) {
            (true, _) => "put `dataseg` before the variables and `codeseg` before the code",
            (false, Some(_)) => "put `.data` before the variables and `.code` before the code",
            (false, None) => "start with `.model small`, then use `.data` and `.code`",
        };
        Ok(self.recover(Err(refusal(self.at, "this is outside any segment", fix)))?)
    }

    pub(crate) fn is_stray(&self) -> bool {
        self.segments.has_stray
    }

    /// Before a label or an instruction.
    pub(crate) fn begin_code(&mut self) -> Attempt {
        if let Some(open) = self.structures.last() {
            let mistake =
                refusal(open.range, "this structure is never closed", "end it with `ends`");
            self.recover(Err(mistake))?;
            while !self.structures.is_empty() {
                self.end_structure()?;
            }
        }
        self.require_segment()?;
        self.enter_procedure()
    }

    pub(crate) fn begin_data(&mut self) -> Attempt {
        self.plan.has_data = true;
        if self.is_emu8086() && self.asm.current_section().is_none() {
            self.enter_implied_segment(false)?;
        }
        self.begin_code()
    }

    pub(crate) fn note_instruction(&mut self) {
        if let Some(section) = self.asm.current_section() {
            self.segments.known.entry(section.0).or_default().has_code = true;
            self.plan.note_instruction(section, self.asm.here());
        }
    }

    pub(crate) fn code_address(&self, is_far: bool) -> Reading {
        Reading {
            quantity: self.asm.here(),
            nature: Nature::of(Role::Address, MasmType::code(is_far)),
        }
    }

    pub(crate) fn declare_group(&mut self, name: &Scanner) -> Attempt<GroupId> {
        let capitals = self.asm.atoms.intern(&name.bytes().to_ascii_uppercase());
        let group = self.asm.group(capitals);
        if self.defined_value(name).is_none_or(|(_, kind)| kind != SymbolKind::Segment) {
            self.define(name, SymbolKind::Segment, segment_reading(Anchor::Group(group)))?;
        }
        Ok(group)
    }

    pub(crate) fn group(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let group = self.declare_group(&name)?;
        self.each_item(line, |this, line| {
            let name = expect_name(line, "a segment's name")?;
            let member = this.read_name(&name).map_or_else(|| this.read_unknown(&name), Ok)?;
            match member.quantity.paragraph_anchor() {
                Some(Anchor::Section(section)) => this.asm.add_to_group(group, section),
                _ if member.quantity.is_unknown => {}
                _ => {
                    return Err(expected(&name, "a segment's name", "a group is made of segments"));
                }
            }
            Ok(())
        })
    }

    pub(crate) fn origin(&mut self, line: &mut Scanner) -> Attempt {
        let start = *line;
        let target = self.expression(line)?.quantity;
        let is_here = target.as_number().is_some() || target.anchor() == self.asm.here().anchor();
        let offset = u32::try_from(target.constant).ok().filter(|_| is_here);
        let offset = offset.ok_or_else(|| match target.is_unknown {
            true => Setback::Known,
            false => refusal(
                line.range_since(&start),
                "this is no offset in the segment",
                "give a number",
            ),
        })?;
        if self.plan.is_flat() {
            return self.flat_origin(offset);
        }
        if self.asm.current_section().is_some() || !self.structures.is_empty() {
            self.asm.seek(offset);
        }
        Ok(())
    }

    pub(crate) fn alignment(&mut self, line: &mut Scanner) -> Attempt<u32> {
        let start = *line;
        let alignment =
            u16::try_from(self.constant(line)?).ok().filter(|size| size.is_power_of_two());
        let fix = "give 1, 2, 4, 8 or 16";
        let wrong = || refusal(line.range_since(&start), "an alignment is a power of 2", fix);
        alignment.map(u32::from).ok_or_else(wrong)
    }

    pub(crate) fn align_directive(&mut self, line: &mut Scanner) -> Attempt {
        let alignment = if line.is_at_end() { 2 } else { self.alignment(line)? };
        self.align(alignment)
    }

    pub(crate) fn align(&mut self, alignment: u32) -> Attempt {
        self.require_segment()?;
        let gap = self.asm.here().constant.wrapping_neg() as u32 % alignment;
        let facts =
            self.asm.current_section().and_then(|section| self.segments.known.get(&section.0));
        let is_code =
            facts.is_some_and(|facts| facts.has_code) || self.is_assumed(RegisterName::CS);
        let operation = self.asm.atoms.intern(b"align");
        self.asm.begin_statement(self.at, operation, Content::Padding, 0);
        self.asm.emit(&vec![if is_code { NOP } else { 0 }; gap as usize]);
        Ok(())
    }
}

fn segment_reading(anchor: Anchor) -> Reading {
    let nature = Nature { role: Role::Segment, ..Nature::CONSTANT };
    Reading { quantity: Quantity::of(Term::Paragraph(anchor)), nature }
}
