//! `section`, `segment`, `group`, `absolute` and `org`.

use super::alignment::AlignStyle;
use super::cursor::TokenCursor;
use super::layout::FlatSection;
use super::statement::Preamble;
use super::token::{Lexeme, NasmToken, Sign, range_of};
use super::{Nasm, Parsed};
use crate::DEFAULT_SEGMENT;
use crate::assembly::Binding;
use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::model::SymbolKind;
use crate::omf::Combine;
use crate::quantity::{Anchor, Quantity, SectionId, Term};
use crate::source::SourceRange;

pub const FIRST_SECTION: &str = "[section .text]";
const OMF_ALIGNMENTS: [u32; 6] = [1, 2, 4, 16, 256, 4096];

#[derive(Default)]
pub struct SectionState {
    /// `$`, while an instruction or data is being read.
    pub line_start: Option<Quantity>,
    /// Where the latest `absolute` began to count.
    pub absolute_start: Option<Quantity>,
    /// The directive that `__?SECT?__` stands for.
    pub remembered: Vec<NasmToken>,
    pub origin: Option<i64>,
    /// By id.
    pub flat: Vec<Option<FlatSection>>,
    /// For each segment that this pass has declared, by id, the width of its code.
    segment_bits: Vec<Option<u8>>,
    pub align_style: AlignStyle,
}

/// `name` or `name=value`.
pub struct Attribute<'t> {
    pub name: &'t NasmToken,
    pub value: &'t [NasmToken],
}

pub fn slot<T>(list: &mut Vec<Option<T>>, id: SectionId) -> &mut Option<T> {
    list.resize_with(list.len().max(usize::from(id.0) + 1), || None);
    &mut list[usize::from(id.0)]
}

/// The tokens up to the next space outside brackets.
fn take_unspaced<'t>(cursor: &mut TokenCursor<'t>) -> &'t [NasmToken] {
    let (tokens, mut depth) = (cursor.rest, 0);
    while let Some(token) = cursor.take() {
        depth += i32::from(token.is(Sign::OpenParen)) - i32::from(token.is(Sign::CloseParen));
        if depth <= 0 && cursor.peek().is_some_and(|next| next.is_spaced) {
            break;
        }
    }
    &tokens[..tokens.len() - cursor.rest.len()]
}

impl Nasm<'_, '_> {
    pub(super) fn start_sections(&mut self) -> Parsed {
        self.asm.linkage.counts_from_groups = true;
        if !self.is_object {
            let name = self.asm.atoms.intern(b".text");
            self.enter_flat_section(name, SourceRange::default());
        }
        self.sections.remembered =
            self.tokens_of(FIRST_SECTION.as_bytes(), SourceRange::default())?;
        Ok(())
    }

    /// Code before an object's first `segment` goes into one of its own.
    #[inline]
    pub(super) fn need_section(&mut self) {
        if self.asm.current_section().is_none() && self.sections.absolute_start.is_none() {
            let name = self.asm.atoms.intern(DEFAULT_SEGMENT.as_bytes());
            let id = self.asm.section(name);
            self.asm.attributes(id).class = DEFAULT_SEGMENT.into();
            self.asm.enter(id);
        }
    }

    /// `$$`
    pub(super) fn section_start(&self) -> Quantity {
        match self.asm.current_section() {
            Some(id) => Quantity::at(Anchor::Section(id), 0),
            None => self.sections.absolute_start.unwrap_or_default(),
        }
    }

    /// Whether a statement that has bytes can be here.
    pub(super) fn check_room(&mut self, preamble: &Preamble) -> Parsed {
        match self.asm.current_section() {
            _ if preamble.times == 0 || preamble.is_padding => {}
            None => {
                return Err(Mistake::error(preamble.range, "`struc` and `absolute` only lay out room, and hold no code or data")
                    .with_fix("use `resb` or `resw` here, or end the block with `endstruc` or a `section` line"));
            }
            Some(id)
                if slot(&mut self.sections.flat, id).as_ref().is_some_and(|own| !own.is_stored) =>
            {
                let warning = Mistake::warning(
                    preamble.range,
                    "this section is not stored, so these bytes are lost",
                );
                self.asm.report(
                    warning.with_fix(
                        "use `resb` or `resw` here, or move the line to `.data` or `.text`",
                    ),
                );
            }
            Some(_) => {}
        }
        Ok(())
    }

    pub(super) fn section(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let name_tokens = take_unspaced(cursor);
        if name_tokens.is_empty() {
            return Err(self.unexpected(cursor, "a name"));
        }
        let (name, range) = (self.text_of(name_tokens)?, range_of(name_tokens, cursor.last));
        let attributes = attributes(cursor);
        if self.is_object {
            // In an object, NASM drops the dots that a segment's name starts with.
            let dots = name.iter().take_while(|&&byte| byte == b'.').count();
            let name = self.asm.atoms.intern(&name[dots..]);
            return self.segment(name, range, &attributes);
        }
        let name = self.asm.atoms.intern(&name);
        let id = self.enter_flat_section(name, range);
        attributes.iter().try_for_each(|attribute| self.flat_attribute(id, attribute))
    }

    /// Only its first declaration gives a segment attributes.
    fn segment(&mut self, name: Atom, range: SourceRange, attributes: &[Attribute]) -> Parsed {
        let id = self.asm.section(name);
        self.asm.enter(id);
        if slot(&mut self.sections.segment_bits, id).is_none() {
            *slot(&mut self.sections.segment_bits, id) = Some(16);
            self.asm.attributes(id).alignment = 1;
            let value = Quantity::of(Term::Paragraph(Anchor::Section(id)));
            self.define(Binding::new(name, SymbolKind::Segment, value, range));
            attributes.iter().try_for_each(|attribute| self.segment_attribute(id, attribute))?;
        }
        self.asm.encoding.bits = slot(&mut self.sections.segment_bits, id).unwrap_or(16);
        Ok(())
    }

    fn segment_attribute(&mut self, id: SectionId, attribute: &Attribute) -> Parsed {
        match self.lower_case(attribute.name) {
            b"private" => self.asm.attributes(id).combine = Combine::Private,
            b"public" => self.asm.attributes(id).combine = Combine::Public,
            b"common" => self.asm.attributes(id).combine = Combine::Common,
            b"stack" => self.asm.attributes(id).combine = Combine::Stack,
            b"use16" => *slot(&mut self.sections.segment_bits, id) = Some(16),
            b"use32" => *slot(&mut self.sections.segment_bits, id) = Some(32),
            b"class" => {
                self.asm.attributes(id).class = text::decode(&self.text_of(attribute.value)?)
            }
            b"absolute" => {
                self.asm.attributes(id).absolute = Some(self.attribute_number(attribute)? as u16)
            }
            b"align" => {
                let alignment =
                    self.alignment(&mut TokenCursor::new(attribute.value, attribute.name.range))?;
                self.raise_alignment(id, alignment);
            }
            // NASM passes over the others in silence, MASM's `para` and `'CODE'` among them.
            _ => {}
        }
        Ok(())
    }

    pub(super) fn attribute_number(&mut self, attribute: &Attribute) -> Parsed<i64> {
        Ok(self
            .constant(&mut TokenCursor::new(attribute.value, attribute.name.range))?
            .unwrap_or(0))
    }

    pub(super) fn raise_alignment(&mut self, id: SectionId, alignment: u32) {
        if let Some(section) = slot(&mut self.sections.flat, id) {
            section.alignment = section.alignment.max(Some(alignment));
        } else if let Some(&possible) =
            OMF_ALIGNMENTS.iter().find(|&&possible| possible >= alignment)
        {
            let attributes = self.asm.attributes(id);
            attributes.alignment = attributes.alignment.max(possible);
        }
    }

    /// `group dgroup data bss`. The segments may be declared later.
    pub(super) fn group(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let word = self.expect_word(cursor, "the group's name")?;
        let group = self.asm.group(word.atom);
        let value = Quantity::of(Term::Paragraph(Anchor::Group(group)));
        self.define(Binding::new(word.atom, SymbolKind::Segment, value, word.range));
        for member in cursor.rest.iter().filter(|token| token.lexeme == Lexeme::Word) {
            let name: Vec<u8> =
                self.bytes(member).iter().copied().skip_while(|&byte| byte == b'.').collect();
            let name = self.asm.atoms.intern(&name);
            let id = self.asm.symbol(name);
            if let Some((Term::Paragraph(Anchor::Section(section)), _)) =
                self.asm.read(id, member.range).terms().next()
            {
                self.asm.add_to_group(group, section);
            }
        }
        Ok(())
    }

    pub(super) fn absolute(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let start = self.expression(cursor)?;
        self.count_from(start);
        Ok(())
    }

    pub(super) fn count_from(&mut self, start: Quantity) {
        self.sections.absolute_start = Some(start);
        self.asm.enter_absolute(start);
    }

    pub(super) fn org(&mut self, cursor: &mut TokenCursor, range: SourceRange) -> Parsed {
        if self.is_object {
            return Err(Mistake::error(range, "`org` cannot be used in a program that is linked").with_fix(
                "`org` is for a single source without `..start`; in a linked .com, write `resb 100h` instead",
            ));
        }
        let origin = self.constant(cursor)?.unwrap_or(0);
        if *self.sections.origin.get_or_insert(origin) != origin {
            return Err(Mistake::error(range, "the program already has another origin").with_fix(
                "keep one `org`; to go on at an offset, pad with `times N-($-$$) db 0`",
            ));
        }
        Ok(())
    }
}

fn attributes<'t>(cursor: &mut TokenCursor<'t>) -> Vec<Attribute<'t>> {
    let mut attributes = Vec::new();
    while let Some(name) = cursor.take() {
        let value = if cursor.eat(Sign::Equal) { take_unspaced(cursor) } else { &[] };
        attributes.push(Attribute { name, value });
    }
    attributes
}
