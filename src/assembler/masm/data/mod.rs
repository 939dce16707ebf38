//! `DB` and its kin, and the types that a program makes: structures, unions, records and enumerations.

mod initialisers;
mod objects;
mod records;
mod structures;

use std::sync::Arc;

use initialisers::Initialiser;
pub(crate) use objects::ObjectType;
pub(crate) use structures::{Aggregate, AggregateField, OpenStructure};

use super::expression::{MasmType, Nature, Reading, Role, TypeClass};
use super::text::{Keyword, Scanner};
use super::translator::{Attempt, Translator, expected};
use crate::{Content, DataType, Member, SymbolKind};

impl Translator<'_, '_> {
    /// A definition of data, whose type is given by `word`.
    pub(crate) fn data(
        &mut self,
        name: Option<Scanner>,
        word: Scanner,
        line: &mut Scanner,
    ) -> Attempt {
        let kind = match word.keyword() {
            Some(Keyword::Define(size) | Keyword::Size(size))
                if self.named_type(&word).is_none() =>
            {
                Some(size.into())
            }
            _ => self.read_name(&word).and_then(|value| value.nature.kind),
        };
        let kind =
            kind.ok_or_else(|| expected(&word, "a type", "define data with `db` or `dw`"))?;
        if !self.structures.is_empty() {
            let contents = self.contents(kind, line)?;
            return self.add_field(name, kind, contents);
        }
        self.begin_data()?;
        let operation = self.asm.atoms.intern(word.bytes());
        let element_size = u8::try_from(kind.size).unwrap_or(1);
        self.asm.begin_statement(self.at, operation, Content::Data, element_size);
        // The name comes first, since the values may use it; its counts are those of the last pass.
        let symbol = name.map(|name| self.define_variable(&name, kind)).transpose();
        let contents = self.contents(kind, line)?;
        if contents.is_blank() && !self.is_emu8086() {
            self.asm.set_content(Content::Reserved);
        }
        self.emit_all(&contents.items)?;
        if let (Some(name), Some(_)) = (name, symbol?) {
            self.set_counts(&name, contents.first_count(), contents.count(kind));
        }
        Ok(())
    }

    fn define_variable(&mut self, name: &Scanner, kind: MasmType) -> Attempt {
        let earlier = self.nature_of(name).unwrap_or(Nature::CONSTANT);
        let (first_count, count) = (earlier.first_count, earlier.count);
        let nature = Nature { first_count, count, ..Nature::of(Role::Address, kind) };
        self.define(name, SymbolKind::Variable, Reading { quantity: self.asm.here(), nature })
            .map(drop)
    }

    fn emit_all(&mut self, items: &[Initialiser]) -> Attempt {
        for item in items {
            self.asm.spend(1)?;
            match item {
                Initialiser::Value { quantity, size, range } => {
                    self.asm.emit_value(*quantity, *size, *range);
                }
                Initialiser::FarPointer { address, size, range } => {
                    self.asm.emit_far_pointer(*address, size - 2, *range);
                }
                Initialiser::Bytes(bytes) => self.asm.emit(bytes),
                // In emu8086 `?` is zero, even at the end of a program.
                Initialiser::Blank(size) if self.is_emu8086() && *size > 0 => {
                    let mark = self.asm.mark();
                    self.asm.emit(&[0]);
                    self.asm.repeat_since(mark, size - 1);
                }
                Initialiser::Blank(size) => self.asm.reserve(*size),
                Initialiser::Repeated(0, _) => {}
                Initialiser::Repeated(count, contents) => {
                    let mark = self.asm.mark();
                    self.emit_all(&contents.items)?;
                    self.asm.repeat_since(mark, count - 1);
                }
            }
        }
        Ok(())
    }

    /// A type as the source model gives it.
    pub(crate) fn described_type(&mut self, nature: Nature) -> Option<Arc<DataType>> {
        let kind = nature.kind.filter(|kind| !kind.is_code())?;
        let element = match kind.class {
            TypeClass::Structure(symbol) | TypeClass::Record(symbol) => {
                self.glossary.aggregates.get(&symbol)?.description.clone()
            }
            TypeClass::Bits { .. } => return None,
            class => Arc::new(DataType {
                is_signed: class == TypeClass::Signed,
                is_float: class == TypeClass::Real,
                ..DataType::scalar(kind.size, 1)
            }),
        };
        if nature.count == 1 {
            return Some(element);
        }
        self.asm.hold(2 * element.fields.len() * size_of::<Member>()).ok()?;
        Some(Arc::new(DataType { count: nature.count, ..DataType::clone(&element) }))
    }
}
