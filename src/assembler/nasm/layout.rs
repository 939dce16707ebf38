//! Where the sections of a flat program go: `start`, `vstart`, `follows`, `vfollows`, `align`,
//! `valign` and `nobits`.

use super::cursor::TokenCursor;
use super::sections::{Attribute, slot};
use super::{Nasm, Parsed};
use crate::assembly::{Binding, FlatLayout, Placement};
use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::model::SymbolKind;
use crate::quantity::{Anchor, Quantity, SectionId};
use crate::source::SourceRange;

const USUAL_ALIGNMENT: u32 = 4;

#[derive(Clone, Copy)]
pub struct FlatSection {
    id: SectionId,
    name: Atom,
    range: SourceRange,
    length: i64,
    pub is_stored: bool,
    pub alignment: Option<u32>,
    virtual_alignment: Option<u32>,
    start: Option<i64>,
    virtual_start: Option<i64>,
    follows: Option<Atom>,
    virtually_follows: Option<Atom>,
}

fn aligned(address: i64, alignment: u32) -> i64 {
    address.wrapping_add(i64::from(alignment) - 1) & -i64::from(alignment)
}

impl Nasm<'_, '_> {
    pub(super) fn enter_flat_section(&mut self, name: Atom, range: SourceRange) -> SectionId {
        let id = self.asm.section(name);
        self.asm.enter(id);
        slot(&mut self.sections.flat, id).get_or_insert(FlatSection {
            id,
            name,
            range,
            length: 0,
            is_stored: self.asm.atoms.bytes(name) != b".bss",
            alignment: None,
            virtual_alignment: None,
            start: None,
            virtual_start: None,
            follows: None,
            virtually_follows: None,
        });
        id
    }

    pub(super) fn flat_attribute(&mut self, id: SectionId, attribute: &Attribute) -> Parsed {
        let Some(mut section) = *slot(&mut self.sections.flat, id) else {
            return Ok(());
        };
        let value = &mut TokenCursor::new(attribute.value, attribute.name.range);
        match self.lower_case(attribute.name) {
            b"progbits" => section.is_stored = true,
            b"nobits" => section.is_stored = false,
            b"align" => section.alignment = section.alignment.max(Some(self.alignment(value)?)),
            b"valign" => section.virtual_alignment = Some(self.alignment(value)?),
            b"start" => section.start = Some(self.attribute_number(attribute)?),
            b"vstart" => section.virtual_start = Some(self.attribute_number(attribute)?),
            b"follows" => section.follows = Some(self.atom_of(attribute.value)?),
            b"vfollows" => section.virtually_follows = Some(self.atom_of(attribute.value)?),
            _ => {
                let message = format!(
                    "a flat program's sections have no attribute `{}`",
                    self.shown(attribute.name)
                );
                let fix = "remove it or, for a program with segments, put `..start:` at its first instruction";
                self.asm.report(Mistake::warning(attribute.name.range, message).with_fix(fix));
            }
        }
        *slot(&mut self.sections.flat, id) = Some(section);
        Ok(())
    }

    pub(super) fn flat_layout(&mut self) -> FlatLayout {
        let mut sections: Vec<FlatSection> = self.sections.flat.iter().flatten().copied().collect();
        sections.iter_mut().for_each(|own| own.length = self.asm.section_length(own.id).into());
        let has_org = self.sections.origin.is_some()
            || sections.iter().any(|own| own.start.or(own.virtual_start).is_some());
        let mut layout = FlatLayout { has_org, ..FlatLayout::default() };
        if let Err(mistake) = self.place_sections(sections, &mut layout) {
            self.asm.report(mistake);
        }
        layout
    }

    fn place_sections(&mut self, sections: Vec<FlatSection>, layout: &mut FlatLayout) -> Parsed {
        self.asm.spend(sections.len() * sections.len())?;
        let (stored, unstored): (Vec<_>, Vec<_>) =
            sections.into_iter().partition(|own| own.is_stored);
        let mut sections = self.in_file_order(stored)?;
        layout.origin =
            self.sections.origin.or(sections.first().and_then(|first| first.start)).unwrap_or(0);
        let result = self.give_starts(&mut sections, layout.origin);
        sections.extend(unstored.into_iter().map(|own| FlatSection {
            virtual_start: own.virtual_start.or(own.start),
            virtually_follows: own.virtually_follows.or(own.follows),
            start: None,
            ..own
        }));
        let result = result.and(self.give_virtual_starts(&mut sections, layout.origin));
        for section in sections {
            let virtual_start = section.virtual_start.unwrap_or(0);
            let start = section.start.unwrap_or(virtual_start);
            layout.placements.push(Placement {
                section: section.id,
                start,
                virtual_start,
                is_stored: section.is_stored,
            });
            self.define_start_labels(&section, start, layout);
        }
        result
    }

    /// Each comes after the one that it follows, and those with a start are in its order.
    fn in_file_order(&self, sections: Vec<FlatSection>) -> Parsed<Vec<FlatSection>> {
        let (mut followers, mut ordered): (Vec<_>, Vec<_>) =
            sections.into_iter().partition(|own| own.follows.is_some());
        let mut index = 0;
        while let Some(leader) = ordered.get(index).map(|own| own.name) {
            index += 1;
            ordered
                .splice(index..index, followers.extract_if(.., |own| own.follows == Some(leader)));
        }
        if let Some(lost) = followers.first() {
            return Err(self.follows_nothing(lost));
        }
        let mut runs: Vec<_> = ordered.chunk_by(|_, next| next.start.is_none()).collect();
        runs.sort_by_key(|run| run[0].start);
        Ok(runs.concat())
    }

    fn give_starts(&self, sections: &mut [FlatSection], origin: i64) -> Parsed {
        let (mut end, mut filled_end, mut result) = (origin, origin, Ok(()));
        for (index, section) in sections.iter_mut().enumerate() {
            let alignment =
                section.alignment.unwrap_or(if index == 0 { 1 } else { USUAL_ALIGNMENT });
            let start = *section.start.get_or_insert(aligned(end, alignment));
            end = start.wrapping_add(section.length);
            if section.length > 0 && std::mem::replace(&mut filled_end, end) > start {
                let message = format!(
                    "section `{}` starts before the origin, or within the section before it",
                    self.asm.atoms.text(section.name)
                );
                result =
                    result
                        .and(Err(Mistake::error(section.range, message)
                            .with_fix("give it a later `start`")));
            }
        }
        result
    }

    /// A stored section's is its start, unless it says otherwise; any other follows the one before it.
    fn give_virtual_starts(&mut self, sections: &mut [FlatSection], origin: i64) -> Parsed {
        while let Some(waiting) = sections.iter().position(|own| own.virtual_start.is_none()) {
            let mut has_placed = false;
            for index in waiting..sections.len() {
                if sections[index].virtual_start.is_none() {
                    self.asm.spend(sections.len())?;
                    sections[index].virtual_start = virtual_start(sections, index, origin);
                    has_placed |= sections[index].virtual_start.is_some();
                }
            }
            if !has_placed {
                return Err(self.follows_nothing(&sections[waiting]));
            }
        }
        Ok(())
    }

    fn follows_nothing(&self, section: &FlatSection) -> Mistake {
        let name = self.asm.atoms.text(section.name);
        Mistake::error(
            section.range,
            format!("section `{name}` follows one that does not exist, or that follows it"),
        )
        .with_fix("name another section after `follows=` or `vfollows=`")
    }

    /// `section.NAME.start` and `section.NAME.vstart`, if the source uses them.
    fn define_start_labels(&mut self, section: &FlatSection, start: i64, layout: &mut FlatLayout) {
        for suffix in [&b".start"[..], b".vstart"] {
            let name = self
                .asm
                .atoms
                .intern(&[b"section.", self.asm.atoms.bytes(section.name), suffix].concat());
            if self.asm.find_symbol(name).is_none() {
                continue;
            }
            // The address in the file is that of an empty section which stands there.
            let anchor = if suffix == b".start" { self.asm.section(name) } else { section.id };
            if anchor != section.id {
                layout.placements.push(Placement {
                    section: anchor,
                    start,
                    virtual_start: start,
                    is_stored: false,
                });
            }
            let value = Quantity::at(Anchor::Section(anchor), 0);
            self.define(Binding::new(name, SymbolKind::Constant, value, section.range));
        }
    }
}

/// `None` while the section that it follows has none.
fn virtual_start(sections: &[FlatSection], index: usize, origin: i64) -> Option<i64> {
    let section = &sections[index];
    let leader = match section.virtually_follows {
        Some(name) => sections.iter().find(|other| other.name == name)?,
        None if section.is_stored && section.virtual_alignment.is_none() => return section.start,
        None if index == 0 => return Some(origin),
        None => &sections[index - 1],
    };
    let alignment = section.virtual_alignment.or(section.alignment).unwrap_or(USUAL_ALIGNMENT);
    Some(aligned(leader.virtual_start?.wrapping_add(leader.length), alignment))
}
