//! `RECORD`, whose fields are bits, and TASM's `ENUM`.

use std::rc::Rc;
use std::sync::Arc;

use super::initialisers::{Initialiser, InitialiserList};
use super::{Aggregate, AggregateField};
use crate::masm::expression::{MasmType, Nature, Reading, Role, TypeClass};
use crate::masm::text::Scanner;
use crate::masm::translator::{Attempt, Translator, expect_name, expect_sign, refusal};
use crate::quantity::Quantity;
use crate::{DataType, SymbolId, SymbolKind};

const MAX_BITS: i64 = 32;

impl Translator<'_, '_> {
    pub(crate) fn record(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let is_braced = line.eat(b'{');
        let (mut fields, mut total) = (Vec::new(), 0);
        while fields.is_empty() || line.eat(b',') {
            let field = expect_name(line, "a field's name")?;
            expect_sign(line, b':')?;
            let width = self.constant(line)?;
            if !(1..=MAX_BITS - total).contains(&width) {
                let message = format!("a record has from 1 to {MAX_BITS} bits in all");
                return Err(refusal(line.range_since(&field), message, "make the fields fit"));
            }
            total += width;
            fields.push((
                field,
                width as u8,
                if line.eat(b'=') { self.constant(line)? } else { 0 },
            ));
        }
        if is_braced {
            expect_sign(line, b'}')?;
        }
        let size = (total as u32).div_ceil(8).next_power_of_two();
        let mut aggregate = Aggregate::default();
        let mut shift = total as u8;
        for (field, width, default) in fields {
            shift -= width;
            aggregate.slots.push(self.bit_field(
                &field,
                MasmType { size, class: TypeClass::Bits { shift, width } },
                default,
            )?);
        }
        aggregate.description =
            Arc::new(DataType { name: Some(name.text()), ..DataType::scalar(size, 1) });
        let key = self.key(&name);
        let symbol = self.asm.symbol(key);
        self.register_aggregate(symbol, Rc::new(aggregate));
        let kind = MasmType { size, class: TypeClass::Record(symbol) };
        self.define(&name, SymbolKind::Type, Reading::of_type(kind)).map(drop)
    }

    /// As a number, a field's name is how far it is shifted.
    fn bit_field(
        &mut self,
        name: &Scanner,
        kind: MasmType,
        default: i64,
    ) -> Attempt<AggregateField> {
        let nature = Nature::of(Role::Constant, kind);
        let offset = bits(nature).0.into();
        let value = Reading { quantity: Quantity::number(i64::from(offset)), nature };
        let symbol = self.define(name, SymbolKind::Field, value)?;
        let mut contents = InitialiserList::default();
        contents.push(Initialiser::Value {
            quantity: Quantity::number(default),
            size: 4,
            range: name.range(),
        });
        Ok(AggregateField {
            name: Some((self.key(name), symbol)),
            offset,
            nature,
            default: Rc::new(contents),
        })
    }

    pub(crate) fn record_width(&self, record: SymbolId) -> u8 {
        let first = self.glossary.aggregates.get(&record).and_then(|own| own.slots.first());
        first.map_or(0, |field| bits(field.nature).0 + bits(field.nature).1)
    }

    /// A record's name, with values after it, is a number.
    pub(crate) fn record_constant(
        &mut self,
        name: Reading,
        line: &mut Scanner,
    ) -> Attempt<Reading> {
        match name.nature.kind.map(|kind| kind.class) {
            Some(TypeClass::Record(symbol))
                if name.nature.role == Role::Type && matches!(line.bytes(), b"<" | b"{") =>
            {
                self.record_value(symbol, line).map(Reading::number)
            }
            _ => Ok(name),
        }
    }

    pub(super) fn record_value(&mut self, record: SymbolId, line: &mut Scanner) -> Attempt<i64> {
        let record = self.glossary.aggregates.get(&record).cloned().unwrap_or_default();
        let default = |field: &AggregateField| match field.default.items.first() {
            Some(Initialiser::Value { quantity, .. }) => quantity.constant,
            _ => 0,
        };
        let mut values: Vec<i64> = record.slots.iter().map(default).collect();
        self.each_slot(&record, line, |this, index, line| {
            let (start, width) = (*line, bits(record.slots[index].nature).1);
            values[index] = if line.eat_word("?") { 0 } else { this.constant(line)? };
            if (-1 << width..1 << width).contains(&values[index]) {
                return Ok(());
            }
            let message = format!("{} does not fit in {width} bits", values[index]);
            Err(refusal(line.range_since(&start), message, "use a smaller value, or a wider field"))
        })?;
        let placed = record.slots.iter().zip(values).map(|(field, value)| {
            let (shift, width) = bits(field.nature);
            (value & ((1 << width) - 1)) << shift
        });
        Ok(placed.fold(0, |all, field| all | field))
    }

    pub(crate) fn enumeration(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let is_braced = line.eat(b'{');
        let (mut next, mut largest) = (0, 0);
        self.each_item(line, |this, line| {
            let member = expect_name(line, "a name")?;
            let value = if line.eat(b'=') { this.constant(line)? } else { next };
            (next, largest) = (value.wrapping_add(1), value.max(largest));
            this.define(&member, SymbolKind::Assignable, Reading::number(value)).map(drop)
        })?;
        if is_braced {
            expect_sign(line, b'}')?;
        }
        let size = [1, 2].into_iter().find(|size| largest >> (8 * size) == 0).unwrap_or(4);
        self.define(&name, SymbolKind::Type, Reading::of_type(MasmType::unsigned(size))).map(drop)
    }
}

/// A field's shift and width.
fn bits(nature: Nature) -> (u8, u8) {
    match nature.kind.map(|kind| kind.class) {
        Some(TypeClass::Bits { shift, width }) => (shift, width),
        _ => (0, 0),
    }
}
