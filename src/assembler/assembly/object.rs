//! Hands the sections to the linker as a module.

use super::Assembly;
use super::sections::{Patch, PatchKind};
use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::omf::{
    Chunk, Extern, Field, Fixup, Frame, GroupDef, LineNumber, Object, Public, Reference,
    SegmentDef, Target,
};
use crate::quantity::{Anchor, SectionId};
use crate::source_map::Section;
use crate::{Assembled, Module, Translation};

/// The index in the object of each section, and of each external name that it needs.
struct Numbering {
    sections: Vec<usize>,
    externs: Vec<usize>,
}

impl Numbering {
    fn target(&self, anchor: Anchor) -> Target {
        match anchor {
            Anchor::Section(id) => Target::Segment(self.sections[usize::from(id.0)]),
            Anchor::Group(id) => Target::Group(id.0.into()),
            Anchor::Extern(id) => Target::Extern(self.externs[usize::from(id.0)]),
        }
    }
}

impl Assembly<'_> {
    pub fn into_object(mut self) -> Translation {
        let order = self.section_order();
        let mut object =
            Object { wants_dos_order: self.linkage.wants_dos_order, ..Object::default() };
        object.libraries = std::mem::take(&mut self.linkage.libraries);
        object.aliases = std::mem::take(&mut self.linkage.aliases);
        let mut numbering =
            Numbering { sections: vec![0; order.len()], externs: self.add_externs(&mut object) };
        for (index, id) in order.iter().enumerate() {
            numbering.sections[usize::from(id.0)] = index;
        }
        object.groups = (self.linkage.groups.iter())
            .map(|&name| GroupDef { name: self.linker_name(name), segments: Vec::new() })
            .collect();
        for &id in &order {
            self.add_segment(id, &numbering, &mut object);
        }
        self.add_publics(&numbering, &mut object);
        object.start = self.linkage.start.and_then(|(address, _)| {
            let reference = self.reference(address.anchor()?, address.frame, true, &numbering);
            Some(Reference { displacement: address.constant as u32, ..reference })
        });
        self.finish(&[], |model, mut maps, warnings| {
            let mut take = |id: &SectionId| std::mem::take(&mut maps[usize::from(id.0)]);
            let mut sections: Vec<Section> = order.iter().map(&mut take).collect();
            for (segment, section) in sections.iter_mut().enumerate() {
                section.name.clone_from(&object.segments[segment].name);
                object.lines.extend(section.spans.iter().map(|span| LineNumber {
                    source: span.file,
                    line: span.line,
                    segment,
                    offset: span.start,
                }));
            }
            object.source_names = model.files().iter().map(|file| file.name.clone()).collect();
            Assembled::Object(Module::from_source(
                object,
                model.files().to_vec(),
                sections,
                warnings,
            ))
        })
    }

    fn section_order(&self) -> Vec<SectionId> {
        let mut order: Vec<_> = (0..self.sections.buffers.len() as u16).map(SectionId).collect();
        if self.linkage.sorts_sections {
            order.sort_by_cached_key(|&id| self.sections.get(id).attributes.name.to_uppercase());
        }
        order
    }

    fn linker_name(&self, name: Atom) -> String {
        self.in_linker_case(self.atoms.text(name))
    }

    fn in_linker_case(&self, name: String) -> String {
        if self.linkage.uses_capitals { name.to_ascii_uppercase() } else { name }
    }

    /// Leaves out those that nothing refers to, and gives the index of each of the others.
    fn add_externs(&self, object: &mut Object) -> Vec<usize> {
        let mut is_used = vec![false; self.linkage.externs.len()];
        let patches = self.sections.buffers.iter().flat_map(|buffer| &buffer.patches);
        let start = self.linkage.start.map(|(address, _)| [address.anchor(), address.frame]);
        for anchor in patches.map(|patch| [patch.anchor, patch.frame]).chain(start).flatten() {
            if let Some(Anchor::Extern(id)) = anchor {
                is_used[usize::from(id.0)] = true;
            }
        }
        let add = |(&(name, common), is_used): (&(Atom, Option<_>), bool)| {
            let index = object.externs.len();
            if is_used || common.is_some() {
                object.externs.push(Extern {
                    name: self.linker_name(name),
                    is_local: false,
                    common,
                });
            }
            index
        };
        self.linkage.externs.iter().zip(is_used).map(add).collect()
    }

    fn add_segment(&mut self, id: SectionId, numbering: &Numbering, object: &mut Object) {
        let (segment, buffer) = (object.segments.len(), self.sections.get(id));
        let attributes = buffer.attributes.clone();
        object.segments.push(SegmentDef {
            name: self.in_linker_case(attributes.name),
            class: self.in_linker_case(attributes.class),
            alignment: attributes.alignment,
            combine: attributes.combine,
            length: buffer.length,
            absolute: attributes.absolute,
        });
        if let Some(group) = buffer.group {
            object.groups[usize::from(group.0)].segments.push(segment);
        }
        for patch in std::mem::take(&mut self.sections.get_mut(id).patches) {
            match self.fixup(&patch, segment, numbering) {
                Ok(fixup) => {
                    let addend = if fixup.is_self_relative { 0 } else { patch.addend };
                    self.write_patch(id, &patch, addend);
                    object.fixups.push(fixup);
                }
                Err(mistake) => self.report(mistake),
            }
        }
        let buffer = self.sections.get(id);
        let mut filled = buffer.filled.clone();
        filled.sort_by_key(|part| part.start);
        filled.dedup_by(|next, part| {
            let is_joined = next.start <= part.end;
            part.end = if is_joined { part.end.max(next.end) } else { part.end };
            is_joined
        });
        object.chunks.extend(filled.into_iter().map(|part| Chunk {
            segment,
            offset: part.start,
            bytes: buffer.bytes[part.start as usize..part.end as usize].to_vec(),
        }));
    }

    fn fixup(
        &self,
        patch: &Patch,
        segment: usize,
        numbering: &Numbering,
    ) -> Result<Fixup, Mistake> {
        let error = |why: &str| {
            Mistake::error(patch.range, format!("`{}` {why}", self.sources.quote(patch.range)))
        };
        let anchor = patch.anchor.ok_or_else(|| {
            error("is a plain number, and its distance from here is not known in a linked program")
                .with_fix("name a label")
        })?;
        let (offset_bytes, has_segment) = match (patch.kind, patch.size) {
            (PatchKind::Paragraph, 2 | 4 | 8) => (0, true),
            (PatchKind::Offset | PatchKind::Relative, size @ (1 | 2 | 4 | 8)) => {
                (size.min(4).into(), false)
            }
            _ => {
                return Err(error("is an address, which needs a word")
                    .with_fix("use a 16-bit register, or `dw`"));
            }
        };
        let is_self_relative = patch.kind == PatchKind::Relative;
        let mut reference = self.reference(anchor, patch.frame, !has_segment, numbering);
        if is_self_relative {
            reference.displacement = patch.addend as u32;
        }
        let field = Field { offset_bytes, shift: 0, has_segment };
        Ok(Fixup { segment, offset: patch.offset, field, is_self_relative, reference })
    }

    fn reference(
        &self,
        anchor: Anchor,
        frame: Option<Anchor>,
        is_offset: bool,
        numbering: &Numbering,
    ) -> Reference {
        let group = match anchor {
            Anchor::Section(id) if is_offset && self.linkage.counts_from_groups => {
                self.group_of(id)
            }
            _ => None,
        };
        let frame = frame.or(group.map(Anchor::Group));
        Reference {
            frame: frame.map_or(Frame::OfTarget, |frame| Frame::Of(numbering.target(frame))),
            target: numbering.target(anchor),
            displacement: 0,
        }
    }

    fn add_publics(&mut self, numbering: &Numbering, object: &mut Object) {
        let mut is_added = vec![false; self.symbols.count()];
        for (id, name, range) in std::mem::take(&mut self.linkage.exports) {
            let name = self.linker_name(name);
            let Some(value) = self.binding(id).map(|binding| binding.value) else {
                let message = format!("`{name}` is offered to other modules, but is not defined");
                self.report(
                    Mistake::error(range.unwrap_or_default(), message)
                        .with_fix("define it, or check its spelling"),
                );
                continue;
            };
            let (base, group) = match value.anchor() {
                Some(anchor @ Anchor::Section(id)) => (numbering.target(anchor), self.group_of(id)),
                None if value.as_number().is_some() => (Target::FrameNumber(0), None),
                _ => continue,
            };
            if !std::mem::replace(&mut is_added[id.index()], true) {
                let (group, offset) = (group.map(|group| group.0.into()), value.constant as u32);
                object.publics.push(Public {
                    name,
                    is_local: false,
                    is_weak: range.is_none(),
                    group,
                    base,
                    offset,
                });
            }
        }
    }

    pub(super) fn write_patch(&mut self, id: SectionId, patch: &Patch, value: i64) {
        let bytes = self.sections.get_mut(id).bytes.iter_mut().skip(patch.offset as usize);
        let field = bytes.take(patch.size.into());
        field.zip(value.to_le_bytes()).for_each(|(place, byte)| *place = byte);
    }
}
