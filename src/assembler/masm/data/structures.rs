//! `STRUC` and `UNION`: their fields, and variables of their types.

use std::rc::Rc;
use std::sync::Arc;

use super::initialisers::{Initialiser, InitialiserList, ends_item};
use crate::assembly::Binding;
use crate::atoms::{Atom, FastMap};
use crate::masm::expression::{MasmType, Nature, Reading, Role, TypeClass};
use crate::masm::text::{Passage, Scanner, TokenShape};
use crate::masm::translator::{Attempt, Setback, Translator, expect_sign, expected, refusal};
use crate::mistake::Mistake;
use crate::quantity::{Quantity, SectionId};
use crate::{DataType, Member, SymbolId, SymbolKind, advice};

/// How deep structures may lie within each other.
const MAX_STRUCTURE_DEPTH: usize = 32;

/// A structure, union or record.
#[derive(Clone, Default)]
pub(crate) struct Aggregate {
    /// Those that an initialiser has a place for, in order.
    pub(super) slots: Vec<AggregateField>,
    /// With those of nameless inner structures.
    by_name: FastMap<Atom, AggregateField>,
    pub(super) description: Arc<DataType>,
}

#[derive(Clone)]
pub(crate) struct AggregateField {
    pub(super) name: Option<(Atom, SymbolId)>,
    pub(super) offset: u32,
    pub(super) nature: Nature,
    pub(super) default: Rc<InitialiserList>,
}

pub(crate) struct OpenStructure {
    name: Option<Passage>,
    /// The type's own symbol, or a made-up one for an inner structure.
    symbol: SymbolId,
    is_union: bool,
    is_object: bool,
    alignment: u32,
    size: u32,
    aggregate: Aggregate,
    members: Vec<Member>,
    outer_section: Option<SectionId>,
    pub range: crate::SourceRange,
}

impl Translator<'_, '_> {
    pub(crate) fn begin_structure(
        &mut self,
        name: Option<Scanner>,
        is_union: bool,
        line: &mut Scanner,
    ) -> Attempt {
        self.asm.check_nesting(self.structures.len(), self.at)?;
        // A definition may be repeated, and only the first counts.
        let key = match (name, self.structures.is_empty()) {
            (Some(name), true) if self.defined_value(&name).is_none() => self.key(&name),
            _ => self.asm.atoms.intern(self.scopes.make_label().as_bytes()),
        };
        let known_object = self.latest_object;
        let heading = match name.filter(|_| self.is_tasm() && self.structures.is_empty()) {
            Some(name) => self.object_heading(&name, line),
            None => Ok(None),
        };
        self.structures.push(OpenStructure {
            is_object: self.latest_object != known_object,
            name: name.map(|name| name.passage.slice(name.span())),
            symbol: self.asm.symbol(key),
            is_union,
            alignment: self.structures.last().map_or(1, |outer| outer.alignment),
            size: 0,
            aggregate: Aggregate::default(),
            members: Vec::new(),
            outer_section: self.asm.current_section(),
            range: self.at,
        });
        self.asm.enter_absolute(Quantity::number(0));
        if let Some(parent) = heading? {
            self.inherit(&parent)?;
        }
        if !ends_item(line) && !line.is_word("nonunique") {
            let alignment = self.alignment(line)?;
            if let Some(open) = self.structures.last_mut() {
                open.alignment = alignment;
            }
        }
        line.eat(b',');
        line.eat_word("nonunique");
        Ok(())
    }

    /// Starts the open structure with the fields of another.
    fn inherit(&mut self, parent: &Scanner) -> Attempt {
        let kind = self.read_name(parent).and_then(|value| value.nature.kind);
        let fields = kind.and_then(|kind| self.glossary.aggregates.get(&kind.structure()?));
        if let (Some(kind), Some(fields), Some(open)) = (kind, fields, self.structures.last_mut()) {
            (open.aggregate, open.size) = (Aggregate::clone(fields), kind.size);
            open.members = fields.description.fields.clone();
            self.asm.seek(kind.size);
            self.asm.hold(4 * open.members.len() * size_of::<AggregateField>())?;
        }
        Ok(())
    }

    pub(crate) fn add_field(
        &mut self,
        name: Option<Scanner>,
        kind: MasmType,
        default: InitialiserList,
    ) -> Attempt {
        let key = name.map(|name| self.key(&name));
        let Some(open) = self.structures.last() else { return Ok(()) };
        let alignment = open.alignment.min(kind.size.max(1).next_power_of_two());
        let start = (self.asm.here().constant as u32).checked_next_multiple_of(alignment);
        let end = start.and_then(|start| start.checked_add(default.size.try_into().ok()?));
        let (Some(offset), Some(end), 0..MAX_STRUCTURE_DEPTH) = (start, end, default.depth) else {
            return Err(refusal(self.at, "this structure is too large or too deep", "divide it"));
        };
        let (first_count, count) = (default.first_count(), default.count(kind));
        let nature = Nature { first_count, count, ..Nature::of(Role::Constant, kind) };
        let mut field = AggregateField { name: None, offset, nature, default: Rc::new(default) };
        if let (Some(name), Some(key)) = (name, key) {
            field.name = Some((key, self.define_field(&name, &field)));
        }
        let member = name.zip(self.described_type(nature));
        let Some(open) = self.structures.last_mut() else { return Ok(()) };
        open.members.extend(member.map(|(name, data_type)| Member {
            name: name.text(),
            offset,
            data_type,
        }));
        open.aggregate.by_name.extend(key.map(|key| (key, field.clone())));
        if field.default.size > 0 && (!open.is_union || open.aggregate.slots.is_empty()) {
            open.aggregate.slots.push(field);
        }
        open.size = open.size.max(end);
        self.asm.seek(if open.is_union { 0 } else { end });
        Ok(())
    }

    fn define_field(&mut self, name: &Scanner, field: &AggregateField) -> SymbolId {
        let owner = self.structures.last().map_or(0, |open| open.symbol.index());
        let key = self.key(name);
        let key = [self.asm.atoms.bytes(key), format!(" of {owner}").as_bytes()].concat();
        let (key, shown) = (self.asm.atoms.intern(&key), self.asm.atoms.intern(name.bytes()));
        let (symbol, offset) = (self.asm.symbol(key), Quantity::number(field.offset.into()));
        let binding = Binding::new(shown, SymbolKind::Field, offset, name.range());
        let data_type = self.described_type(field.nature);
        self.asm.define(symbol, Binding { data_type, ..binding });
        symbol
    }

    pub(crate) fn end_structure(&mut self) -> Attempt {
        if self.structures.last().is_some_and(|open| open.is_object) {
            let outcome = self.table_pointer();
            self.recover(outcome)?;
        }
        let Some(mut open) = self.structures.pop() else { return Ok(()) };
        let size = open.size.max(self.asm.here().constant as u32);
        let name = open.name.as_ref().map(Scanner::new);
        let fields = std::mem::take(&mut open.members);
        let shown = name.map(|name| name.text());
        open.aggregate.description =
            Arc::new(DataType { name: shown, fields, ..DataType::scalar(size, 1) });
        let aggregate = Rc::new(open.aggregate);
        self.register_aggregate(open.symbol, aggregate.clone());
        let kind = MasmType { size, class: TypeClass::Structure(open.symbol) };
        if let Some(outer) = self.structures.last() {
            self.asm.seek(if outer.is_union { 0 } else { outer.size });
            return self.add_inner_structure(name, kind, &aggregate);
        }
        self.return_to(open.outer_section);
        for (&key, field) in &aggregate.by_name {
            let known = self.glossary.fields.entry(key).or_insert_with(|| field.clone());
            if known.name == field.name {
                *known = field.clone();
            }
        }
        let name =
            name.ok_or_else(|| refusal(open.range, "this structure has no name", "give it one"))?;
        if self.defined_value(&name).is_some()
            && self.named_type(&name).is_some_and(|first| first.size == size)
        {
            return Ok(());
        }
        self.define(&name, SymbolKind::Type, Reading::of_type(kind)).map(drop)
    }

    pub(super) fn register_aggregate(&mut self, symbol: SymbolId, aggregate: Rc<Aggregate>) {
        let offsets =
            |aggregate: &Aggregate| aggregate.slots.iter().map(|slot| slot.offset).collect();
        let now: Vec<u32> = offsets(&aggregate);
        if self
            .glossary
            .aggregates
            .insert(symbol, aggregate)
            .is_some_and(|old| offsets(&old) != now)
        {
            self.asm.request_pass();
        }
    }

    pub(crate) fn return_to(&mut self, section: Option<SectionId>) {
        match section {
            Some(section) => self.asm.enter(section),
            None => self.asm.enter_absolute(Quantity::number(0)),
        }
    }

    /// The fields of a nameless inner structure count as the outer one's own.
    fn add_inner_structure(
        &mut self,
        name: Option<Scanner>,
        kind: MasmType,
        inner: &Aggregate,
    ) -> Attempt {
        let mut default = InitialiserList::default();
        default.push(filled(inner, kind, vec![None; inner.slots.len()]));
        let size = default.size as u32;
        self.add_field(name, kind, default)?;
        self.asm.spend(inner.by_name.len())?;
        let end = self.asm.here().constant as u32;
        if let (None, Some(outer)) = (name, self.structures.last_mut()) {
            let start = end.saturating_sub(size);
            let moved = |field: &AggregateField| AggregateField {
                offset: start + field.offset,
                ..field.clone()
            };
            outer
                .aggregate
                .by_name
                .extend(inner.by_name.iter().map(|(&key, field)| (key, moved(field))));
            let moved =
                |member: &Member| Member { offset: start + member.offset, ..member.clone() };
            outer.members.extend(inner.description.fields.iter().map(moved));
        }
        Ok(())
    }

    /// A field of that structure, or outside IDEAL mode, of any.
    pub(crate) fn read_field(
        &mut self,
        structure: Option<SymbolId>,
        name: &Scanner,
    ) -> Option<Reading> {
        let key = self.key(name);
        let own =
            structure.and_then(|symbol| self.glossary.aggregates.get(&symbol)?.by_name.get(&key));
        let is_strict = self.modes.is_ideal && structure.is_some();
        let field = own.or_else(|| self.glossary.fields.get(&key).filter(|_| !is_strict))?;
        let value =
            Reading { quantity: Quantity::number(field.offset.into()), nature: field.nature };
        self.asm.mention(field.name?.1, name.range());
        Some(value)
    }

    pub(crate) fn no_such_field(&self, structure: SymbolId, name: &Scanner) -> Setback {
        if self.asm.has_enough_errors() {
            return Setback::Known;
        }
        let description = self.glossary.aggregates.get(&structure).map(|own| &own.description);
        let fields = description.iter().flat_map(|own| &own.fields).map(|field| &field.name);
        let meant = advice::closest(&name.text(), fields).map(String::as_str);
        let owner = description.and_then(|own| own.name.as_deref()).unwrap_or("this structure");
        let message = format!("`{owner}` has no field `{}`", name.text());
        Mistake::error(name.range(), message).with_guess(meant, "check its spelling").into()
    }

    /// `<...>` or `{...}`: a structure or record, with the defaults for the values left out.
    pub(super) fn instance(&mut self, kind: MasmType, line: &mut Scanner) -> Attempt<Initialiser> {
        let start = *line;
        if let TypeClass::Record(symbol) = kind.class {
            let quantity = Quantity::number(self.record_value(symbol, line)?);
            return Ok(Initialiser::Value {
                quantity,
                size: kind.size as u8,
                range: start.range(),
            });
        }
        let aggregate = kind.structure().and_then(|symbol| self.glossary.aggregates.get(&symbol));
        let fix = "angle brackets are for a structure's values";
        let aggregate = aggregate.cloned().ok_or_else(|| expected(line, "a value", fix))?;
        let mut values = vec![None; aggregate.slots.len()];
        self.each_slot(&aggregate, line, |this, index, line| {
            values[index] = Some(Rc::new(this.field_value(&aggregate.slots[index], line)?));
            Ok(())
        })?;
        Ok(filled(&aggregate, kind, values))
    }

    /// Reads the values in brackets, by position or as TASM's `name = value`.
    pub(super) fn each_slot(
        &mut self,
        aggregate: &Aggregate,
        line: &mut Scanner,
        mut value: impl FnMut(&mut Self, usize, &mut Scanner) -> Attempt,
    ) -> Attempt {
        self.asm.hold(aggregate.slots.len() * size_of::<Initialiser>())?;
        let closing = if line.take().is(b'<') { b'>' } else { b'}' };
        for position in 0.. {
            let mut index = Some(position).filter(|&position| position < aggregate.slots.len());
            if line.is_name() && line.peek().is(b'=') {
                let key = self.key(line);
                self.asm.spend(aggregate.slots.len())?;
                index = aggregate
                    .slots
                    .iter()
                    .position(|slot| slot.name.is_some_and(|(own, _)| own == key));
                *line = if index.is_some() { line.peek().peek() } else { *line };
            }
            if !ends_item(line) {
                let surplus =
                    || refusal(line.range(), "no field is left for this value", "leave it out");
                value(self, index.ok_or_else(surplus)?, line)?;
            }
            if !line.eat(b',') {
                break;
            }
        }
        expect_sign(line, closing)
    }

    fn field_value(
        &mut self,
        field: &AggregateField,
        line: &mut Scanner,
    ) -> Attempt<InitialiserList> {
        let (start, kind) = (*line, field.nature.kind.unwrap_or(MasmType::BYTE));
        let is_aggregate = matches!(kind.class, TypeClass::Structure(_) | TypeClass::Record(_));
        let mut contents = InitialiserList::default();
        if matches!(line.bytes(), b"<" | b"{") && (field.nature.count > 1 || !is_aggregate) {
            let closing = if line.take().is(b'<') { b'>' } else { b'}' };
            if line.is(closing) {
                contents.push(Initialiser::Repeated(1, field.default.clone()));
            } else {
                contents = self.deeper(self.at, |this| this.contents(kind, line))?;
            }
            expect_sign(line, closing)?;
        } else {
            self.item(kind, line, &mut contents)?;
        }
        let spare = field.default.size.checked_sub(contents.size).ok_or_else(|| {
            let message = format!("this is longer than its field's {} bytes", field.default.size);
            refusal(line.range_since(&start), message, "shorten it, or make the field longer")
        })?;
        // A string is filled up with blanks.
        let mut filler = InitialiserList::default();
        let is_string = start.token.kind == TokenShape::Quoted && !field.default.is_blank();
        filler.push(Initialiser::Bytes([if is_string { b' ' } else { 0 }].into()));
        contents.push(Initialiser::Repeated(spare, Rc::new(filler)));
        Ok(contents)
    }
}

fn filled(
    aggregate: &Aggregate,
    kind: MasmType,
    values: Vec<Option<Rc<InitialiserList>>>,
) -> Initialiser {
    let mut contents = InitialiserList::default();
    for (slot, value) in aggregate.slots.iter().zip(values) {
        if let Some(gap) = u64::from(slot.offset).checked_sub(contents.size) {
            contents.push(Initialiser::Blank(gap));
            contents.push(Initialiser::Repeated(1, value.unwrap_or_else(|| slot.default.clone())));
        }
    }
    contents.push(Initialiser::Blank(u64::from(kind.size).saturating_sub(contents.size)));
    Initialiser::Repeated(1, Rc::new(contents))
}
