//! Labels and constants, their scopes, and the names that modules share.

use super::cursor::TokenCursor;
use super::lexicon::START_LABEL;
use super::token::{NasmToken, Sign};
use super::{Nasm, Parsed};
use crate::assembly::Binding;
use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::model::{SymbolId, SymbolKind};
use crate::omf::Common;
use crate::quantity::{Anchor, Quantity, Term};
use crate::x86::Mnemonic;

#[derive(Default)]
pub struct Names {
    /// The label that local labels belong to.
    pub scope: Atom,
    /// The latest label, and where it is.
    pub latest: Option<(SymbolId, Quantity)>,
    globals: Vec<(Atom, NasmToken)>,
    /// Words alone on a line with no colon.
    lone_words: Vec<(SymbolId, NasmToken)>,
}

impl Nasm<'_, '_> {
    /// Without the `$` that marks it as a name, and with its scope if it is local.
    pub(super) fn full_name(&mut self, word: &NasmToken) -> Atom {
        let name = match self.bytes(word) {
            [b'$', rest @ ..] => {
                let rest = rest.to_vec();
                self.asm.atoms.intern(&rest)
            }
            _ => word.atom,
        };
        match self.asm.atoms.bytes(name) {
            [b'.', b'.', ..] => name,
            [b'.', ..] => self.lexicon.join(&mut self.asm.atoms, self.names.scope, name),
            _ => name,
        }
    }

    pub(super) fn symbol_named(&mut self, word: &NasmToken) -> SymbolId {
        let name = self.full_name(word);
        self.asm.symbol(name)
    }

    pub(super) fn define_label(&mut self, word: &NasmToken, kind: SymbolKind) -> SymbolId {
        self.need_section();
        let (name, here) = (self.full_name(word), self.asm.here());
        if !matches!(self.bytes(word), [b'.', ..] | [b'$', b'.', ..]) {
            self.names.scope = name;
        } else if self.is_object && self.bytes(word) == START_LABEL {
            self.asm.set_start(here, word.range);
        }
        let kind = if self.add_field(word) { SymbolKind::Field } else { kind };
        let id = self.define(Binding::new(name, kind, here, word.range));
        self.names.latest = Some((id, here));
        id
    }

    pub(super) fn define_constant(&mut self, word: &NasmToken, cursor: &mut TokenCursor) -> Parsed {
        let start = cursor.place();
        let value = self.expression(cursor).and_then(|value| {
            self.expect_end(cursor)?;
            if value.has_registers() {
                let fix = format!("write `%define {} …` instead", self.shown(word));
                return Err(Mistake::error(start.to(cursor.last), "`equ` cannot name a register")
                    .with_fix(fix));
            }
            Ok(value)
        });
        // A faulty definition still defines the name, so that its uses are not errors too.
        let known = *value.as_ref().unwrap_or(&Quantity::UNKNOWN);
        let kind = if known.anchor().is_some() { SymbolKind::Label } else { SymbolKind::Constant };
        let name = self.full_name(word);
        let kind = if known == self.asm.here() { kind } else { SymbolKind::Constant };
        self.define(Binding::new(name, kind, known, word.range));
        value.map(drop)
    }

    pub(super) fn define(&mut self, binding: Binding) -> SymbolId {
        let id = self.asm.symbol(binding.name);
        if self.is_external(id)
            && self.lexicon.defined_externs.slot(binding.name).replace(()).is_none()
        {
            self.asm.request_pass();
        } else {
            self.asm.define(id, binding);
        }
        id
    }

    fn is_external(&self, id: SymbolId) -> bool {
        self.asm.is_defined(id)
            && self.asm.binding(id).is_some_and(|own| own.kind == SymbolKind::External)
    }

    pub(super) fn lone_word(&mut self, word: &NasmToken) {
        let id = self.define_label(word, SymbolKind::Label);
        if self.bytes(word) != START_LABEL {
            self.names.lone_words.push((id, *word));
        }
    }

    /// `global a, b:function`. What follows a colon is for other formats.
    pub(super) fn declare_globals(&mut self, cursor: &mut TokenCursor) -> Parsed {
        self.name_list(cursor, |nasm, word, _| {
            let name = nasm.full_name(word);
            nasm.names.globals.push((name, *word));
            Ok(nasm.asm.hold(size_of::<(Atom, NasmToken)>())?)
        })
    }

    /// `extern a, b:wrt dgroup`
    pub(super) fn declare_externs(&mut self, cursor: &mut TokenCursor) -> Parsed {
        self.name_list(cursor, |nasm, word, rest| nasm.declare_external(word, None, rest))
    }

    /// `common a 2, b 10:near`
    pub(super) fn declare_commons(&mut self, cursor: &mut TokenCursor) -> Parsed {
        self.name_list(cursor, |nasm, word, rest| {
            if !nasm.is_object {
                return Err(Mistake::error(word.range, "a flat program has no common variables")
                    .with_fix("reserve it with `resb` in `section .bss`"));
            }
            let size = nasm.constant(rest)?.unwrap_or(0) as u32;
            let is_near = rest.rest.iter().any(|token| nasm.lower_case(token) == b"near");
            nasm.declare_external(word, Some(Common { size, is_near }), rest)
        })
    }

    pub(super) fn name_list(
        &mut self,
        cursor: &mut TokenCursor,
        mut declare: impl FnMut(&mut Self, &NasmToken, &mut TokenCursor) -> Parsed,
    ) -> Parsed {
        for (index, item) in cursor.rest.split(|token| token.is(Sign::Comma)).enumerate() {
            if index == 0 || !item.is_empty() {
                let item = &mut TokenCursor::new(item, cursor.last);
                let word = self.expect_word(item, "a name")?;
                declare(self, word, item)?;
            }
        }
        Ok(())
    }

    fn declare_external(
        &mut self,
        word: &NasmToken,
        common: Option<Common>,
        rest: &mut TokenCursor,
    ) -> Parsed {
        let name = self.full_name(word);
        let id = self.asm.symbol(name);
        if self.is_external(id) && common.is_none() {
            return Ok(());
        }
        if self.lexicon.defined_externs.get(name).is_some()
            || self.asm.is_defined(id) && !self.is_external(id)
        {
            self.names.globals.push((name, *word));
            return Ok(());
        }
        let mut value = Quantity::at(Anchor::Extern(self.asm.external(name, common)), 0);
        let mut qualifiers = rest.rest.iter().skip_while(|token| self.lower_case(token) != b"wrt");
        if let Some(frame) = qualifiers.nth(1) {
            let frame_id = self.symbol_named(frame);
            if let Some((Term::Paragraph(anchor), _)) =
                self.asm.read(frame_id, frame.range).terms().next()
            {
                value.frame = Some(anchor);
            }
        }
        self.asm.define(id, Binding::new(name, SymbolKind::External, value, word.range));
        Ok(())
    }

    pub(super) fn finish_names(&mut self) {
        for (name, word) in std::mem::take(&mut self.names.globals) {
            let id = self.asm.symbol(name);
            if self.asm.is_defined(id) {
                self.asm.export(id, name, word.range);
            }
        }
        // A label without a colon is old style if it is used, and a misspelt instruction if not.
        for (id, word) in std::mem::take(&mut self.names.lone_words) {
            if !self.asm.is_used(id) && self.asm.has_room_for_warnings() {
                let shown = self.shown(&word);
                let meant = crate::advice::closest(&shown, Mnemonic::names());
                let fix = match meant {
                    Some(meant) => format!("did you mean `{meant}`? If it is a label, add a colon"),
                    None => "add a colon if this is a label, or correct the instruction".into(),
                };
                let message = format!("`{shown}` is not an instruction, so it is taken as a label");
                let warning = Mistake::warning(word.range, message).with_fix(fix);
                let warning = meant.into_iter().fold(warning, Mistake::mended_by);
                self.asm.report(warning.mended_at(word.range.after(), ":"));
            }
        }
    }
}
