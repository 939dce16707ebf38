//! The sections that bytes go into, and the place in them that assembly has reached.

use std::ops::Range;

use super::Assembly;
use crate::atoms::{Atom, AtomTable};
use crate::mistake::Mistake;
use crate::omf::Combine;
use crate::quantity::{Anchor, GroupId, Quantity, SectionId};
use crate::source::SourceRange;

/// Of sections, of groups and of external names. An index in an object file has 15 bits.
pub const MAX_NAMED: usize = 0x7F00;

#[derive(Clone, Debug)]
pub(crate) struct SectionAttributes {
    pub name: String,
    pub class: String,
    pub alignment: u32,
    pub combine: Combine,
    /// The frame of a segment that names fixed memory.
    pub absolute: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchKind {
    Offset,
    Paragraph,
    /// Counted from the end of the field.
    Relative,
}

/// A field whose value is known only once the sections have addresses.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub offset: u32,
    pub size: u8,
    pub kind: PatchKind,
    /// Only a relative field can have none: its target is then a plain number.
    pub anchor: Option<Anchor>,
    pub frame: Option<Anchor>,
    pub addend: i64,
    pub range: SourceRange,
}

#[derive(Debug)]
pub struct SectionBuffer {
    pub attributes: SectionAttributes,
    pub group: Option<GroupId>,
    pub offset: u32,
    /// The furthest that `offset` has been.
    pub length: u32,
    /// Up to the last one that was given a value.
    pub bytes: Vec<u8>,
    /// The parts of `bytes` that were given values, in the order written.
    pub filled: Vec<Range<u32>>,
    pub patches: Vec<Patch>,
    /// How far its latest label has moved since the last pass.
    pub drift: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum Counter {
    Section(SectionId),
    /// Counts on from any value, and holds no bytes.
    Absolute(Quantity),
}

pub struct Sections {
    pub buffers: Vec<SectionBuffer>,
    by_name: AtomTable<SectionId>,
    pub counter: Counter,
}

impl Default for Sections {
    fn default() -> Self {
        let counter = Counter::Absolute(Quantity::number(0));
        Self { buffers: Vec::new(), by_name: AtomTable::default(), counter }
    }
}

impl Sections {
    pub fn begin_pass(&mut self) {
        self.counter = Counter::Absolute(Quantity::number(0));
        for buffer in &mut self.buffers {
            (buffer.offset, buffer.length, buffer.drift) = (0, 0, 0);
            buffer.bytes = Vec::with_capacity(buffer.bytes.len());
            buffer.filled.clear();
            buffer.patches.clear();
        }
    }

    pub fn get(&self, id: SectionId) -> &SectionBuffer {
        &self.buffers[usize::from(id.0)]
    }

    pub fn get_mut(&mut self, id: SectionId) -> &mut SectionBuffer {
        &mut self.buffers[usize::from(id.0)]
    }
}

impl Assembly<'_> {
    /// The section of that name, which is made if it is new.
    pub fn section(&mut self, name: Atom) -> SectionId {
        if let Some(id) = self.find_section(name) {
            return id;
        }
        if !self.has_room_for_another(self.sections.buffers.len(), "sections") {
            return SectionId(0);
        }
        let id = SectionId(self.sections.buffers.len() as u16);
        *self.sections.by_name.slot(name) = Some(id);
        self.sections.buffers.push(SectionBuffer {
            attributes: SectionAttributes {
                name: self.atoms.text(name),
                class: String::new(),
                alignment: 1,
                combine: Combine::Public,
                absolute: None,
            },
            group: None,
            offset: 0,
            length: 0,
            bytes: Vec::new(),
            filled: Vec::new(),
            patches: Vec::new(),
            drift: 0,
        });
        id
    }

    pub(super) fn has_room_for_another(&mut self, count: usize, what: &str) -> bool {
        if count >= MAX_NAMED {
            let message = format!("this source has more than the limit of {MAX_NAMED} {what}");
            self.refuse(Mistake::error(self.budget.place, message));
        }
        count < MAX_NAMED
    }

    pub fn find_section(&self, name: Atom) -> Option<SectionId> {
        self.sections.by_name.get(name).copied()
    }

    pub fn attributes(&mut self, id: SectionId) -> &mut SectionAttributes {
        &mut self.sections.get_mut(id).attributes
    }

    pub fn section_length(&self, id: SectionId) -> u32 {
        self.sections.get(id).length
    }

    pub fn enter(&mut self, id: SectionId) {
        self.end_statement();
        self.sections.counter = Counter::Section(id);
    }

    /// Counts on from `start` in no section, as a structure's fields do.
    pub fn enter_absolute(&mut self, start: Quantity) {
        self.end_statement();
        self.sections.counter = Counter::Absolute(start);
    }

    pub fn current_section(&self) -> Option<SectionId> {
        match self.sections.counter {
            Counter::Section(id) => Some(id),
            Counter::Absolute(_) => None,
        }
    }

    /// The address of the next byte.
    pub fn here(&self) -> Quantity {
        match self.sections.counter {
            Counter::Section(id) => {
                Quantity::at(Anchor::Section(id), self.sections.get(id).offset.into())
            }
            Counter::Absolute(value) => value,
        }
    }

    /// Goes on at another offset, forwards or back.
    pub fn seek(&mut self, offset: u32) {
        self.end_statement();
        match &mut self.sections.counter {
            Counter::Absolute(value) => value.constant = offset.into(),
            &mut Counter::Section(id) => {
                let buffer = self.sections.get_mut(id);
                (buffer.offset, buffer.length) = (offset, buffer.length.max(offset));
            }
        }
    }

    /// Leaves room without giving it a value.
    pub fn reserve(&mut self, bytes: u64) {
        match &mut self.sections.counter {
            _ if self.is_muted => {}
            Counter::Absolute(value) => value.constant = value.constant.wrapping_add(bytes as i64),
            &mut Counter::Section(id) => {
                let buffer = self.sections.get_mut(id);
                match u32::try_from(bytes.saturating_add(buffer.offset.into())) {
                    Ok(end) => (buffer.offset, buffer.length) = (end, buffer.length.max(end)),
                    Err(_) => _ = self.refuse_output(),
                }
            }
        }
    }
}
