//! `struc`, which names offsets, and `istruc`, which fills one in.

use std::sync::Arc;

use super::cursor::TokenCursor;
use super::statement::Preamble;
use super::token::{NasmToken, Sign};
use super::{Nasm, Parsed};
use crate::Content;
use crate::assembly::Binding;
use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::model::{DataType, Member, SymbolId, SymbolKind};
use crate::quantity::Quantity;
use crate::source::SourceRange;

#[derive(Default)]
pub struct Structures {
    layouts: Vec<OpenLayout>,
    instances: Vec<OpenInstance>,
}

struct OpenLayout {
    word: NasmToken,
    id: SymbolId,
    start: Quantity,
    /// Each one's name, offset and element size.
    fields: Vec<(Atom, i64, u8)>,
}

#[derive(Clone, Copy)]
struct OpenInstance {
    word: NasmToken,
    name: Atom,
    start: Quantity,
}

fn unopened(range: SourceRange, word: &str, opener: &str) -> Mistake {
    Mistake::error(range, format!("`{word}` has no `{opener}` before it"))
        .with_fix(format!("open the structure with `{opener} NAME`"))
}

impl Nasm<'_, '_> {
    /// `struc name, first_offset`
    pub(super) fn struc(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let word = *self.expect_word(cursor, "the structure's name")?;
        let start =
            if cursor.eat(Sign::Comma) { self.expression(cursor)? } else { Quantity::number(0) };
        self.asm.hold(size_of::<OpenLayout>())?;
        self.count_from(start);
        let id = self.define_label(&word, SymbolKind::Type);
        self.structures.layouts.push(OpenLayout { word, id, start, fields: Vec::new() });
        Ok(())
    }

    /// Whether a label here is a field.
    pub(super) fn add_field(&mut self, word: &NasmToken) -> bool {
        let offset = self.asm.here().constant;
        let open =
            self.structures.layouts.last_mut().filter(|_| self.asm.current_section().is_none());
        open.map(|layout| {
            layout.fields.push((word.atom, offset.wrapping_sub(layout.start.constant), 0))
        })
        .is_some()
    }

    /// The first data after a field's label gives it its element size.
    pub(super) fn size_field(&mut self, element_size: u8) {
        if let Some((_, _, size @ 0)) =
            self.structures.layouts.last_mut().and_then(|own| own.fields.last_mut())
        {
            *size = element_size;
        }
    }

    pub(super) fn endstruc(&mut self, range: SourceRange) -> Parsed {
        let layout =
            self.structures.layouts.pop().ok_or_else(|| unopened(range, "endstruc", "struc"))?;
        let size = self.asm.here().minus(layout.start).unwrap_or_default();
        let name = self.full_name(&layout.word);
        let size_name = self.size_name(name);
        self.define(Binding::new(size_name, SymbolKind::Constant, size, layout.word.range));
        self.asm.set_data_type(layout.id, Arc::new(self.describe(&layout, size.constant)));
        let back = self.sections.remembered.clone();
        self.asm.spend(back.len())?;
        self.statement(&back)
    }

    fn size_name(&mut self, structure: Atom) -> Atom {
        let suffix = self.asm.atoms.intern(b"_size");
        self.lexicon.join(&mut self.asm.atoms, structure, suffix)
    }

    fn describe(&self, layout: &OpenLayout, size: i64) -> DataType {
        let ends = layout.fields.iter().skip(1).map(|&(_, offset, _)| offset).chain([size]);
        let member = |(&(name, offset, element_size), end): (&(Atom, i64, u8), i64)| {
            let element_size = u32::from(element_size.max(1));
            Member {
                name: self.asm.atoms.text(name).trim_start_matches('.').into(),
                offset: offset as u32,
                data_type: Arc::new(DataType::scalar(
                    element_size,
                    end.wrapping_sub(offset) as u32 / element_size,
                )),
            }
        };
        let fields = layout.fields.iter().zip(ends).map(member).collect();
        DataType {
            name: Some(self.shown(&layout.word)),
            fields,
            ..DataType::scalar(size as u32, 1)
        }
    }

    pub(super) fn istruc(&mut self, cursor: &mut TokenCursor) -> Parsed {
        self.need_section();
        let word = *self.expect_word(cursor, "the structure's name")?;
        let (name, start) = (self.full_name(&word), self.asm.here());
        let id = self.asm.symbol(name);
        let data_type = self.asm.binding(id).and_then(|binding| binding.data_type.clone());
        if let (Some(data_type), Some((label, _))) =
            (data_type, self.names.latest.filter(|&(_, at)| at == start))
        {
            self.asm.set_data_type(label, data_type);
        }
        self.structures.instances.push(OpenInstance { word, name, start });
        Ok(self.asm.hold(size_of::<OpenInstance>())?)
    }

    /// `at field, dw 1`
    pub(super) fn at(&mut self, cursor: &mut TokenCursor, range: SourceRange) -> Parsed {
        let instance =
            *self.structures.instances.last().ok_or_else(|| unopened(range, "at", "istruc"))?;
        // A local name is one of the structure's.
        let scope = std::mem::replace(&mut self.names.scope, instance.name);
        let field = self.expression(cursor);
        self.names.scope = scope;
        let id = self.asm.symbol(instance.name);
        let first = self.asm.read(id, instance.word.range);
        let offset = self.apply(Sign::Minus, field?, first, range)?;
        self.zero_up_to(offset, instance.start, range)?;
        if cursor.eat(Sign::Comma) {
            return self.operation(cursor, Preamble::new(range));
        }
        self.expect_end(cursor)
    }

    pub(super) fn iend(&mut self, range: SourceRange) -> Parsed {
        let instance =
            self.structures.instances.pop().ok_or_else(|| unopened(range, "iend", "istruc"))?;
        let size_name = self.size_name(instance.name);
        let id = self.asm.symbol(size_name);
        let size = self.asm.read(id, instance.word.range);
        self.zero_up_to(size, instance.start, range)
    }

    fn zero_up_to(&mut self, offset: Quantity, start: Quantity, range: SourceRange) -> Parsed {
        let filled = self.apply(Sign::Minus, self.asm.here(), start, range)?;
        let gap = self.apply(Sign::Minus, offset, filled, range)?;
        let gap = u64::try_from(self.plain_number(gap, range)?.unwrap_or(0)).map_err(|_| {
            Mistake::error(range, "the data before this line runs past this place in the structure")
                .with_fix("give the fields in their order, each no larger than it was declared")
        })?;
        self.pad(gap, Some(0), range)?;
        self.asm.set_content(Content::Data);
        Ok(())
    }

    pub(super) fn finish_structures(&mut self) {
        if let Some(layout) = self.structures.layouts.pop() {
            let warning = Mistake::warning(layout.word.range, "this structure is never closed");
            self.asm.report(warning.with_fix("put `endstruc` after its last field"));
        }
    }
}
