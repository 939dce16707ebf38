//! Names and their values, from one pass to the next. A front end folds case and adds scopes to
//! make a name's key.

use std::sync::Arc;

use super::Assembly;
use crate::atoms::{Atom, AtomTable};
use crate::mistake::Mistake;
use crate::model::{DataType, Mention, SymbolId, SymbolKind};
use crate::quantity::{Anchor, Quantity};
use crate::source::SourceRange;
use crate::{Dialect, advice};

/// Looking for a near name reads every symbol, and later errors are not shown anyway.
const MAX_UNDEFINED: usize = 30;

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// As people see it.
    pub name: Atom,
    pub kind: SymbolKind,
    pub value: Quantity,
    pub range: SourceRange,
    pub data_type: Option<Arc<DataType>>,
}

impl Binding {
    pub fn new(name: Atom, kind: SymbolKind, value: Quantity, range: SourceRange) -> Self {
        Self { name, kind, value, range, data_type: None }
    }
}

#[derive(Debug, Default)]
pub struct SymbolEntry {
    key: Atom,
    pub binding: Option<Binding>,
    /// Where a procedure ends.
    pub end: Option<i64>,
    /// How many definitions came before its own.
    pub order: u64,
    defined_in: Option<u32>,
    read_in: Option<u32>,
    /// The latest pass that read it before its definition, and the value that it had then.
    read_ahead: Option<(u32, Quantity)>,
}

#[derive(Default)]
pub struct SymbolTable {
    pub entries: Vec<SymbolEntry>,
    by_key: AtomTable<SymbolId>,
    definitions: u64,
    /// One that made the latest pass fail to stand.
    unsettled: Option<SymbolId>,
}

impl SymbolTable {
    pub fn count(&self) -> usize {
        self.entries.len()
    }
}

impl Assembly<'_> {
    /// The symbol with that key, which is made if it is new.
    pub fn symbol(&mut self, key: Atom) -> SymbolId {
        let entries = &mut self.symbols.entries;
        *self.symbols.by_key.slot(key).get_or_insert_with(|| {
            entries.push(SymbolEntry { key, ..SymbolEntry::default() });
            self.budget.held_bytes += size_of::<SymbolEntry>() as u64;
            SymbolId(entries.len() as u32 - 1)
        })
    }

    pub fn find_symbol(&self, key: Atom) -> Option<SymbolId> {
        self.symbols.by_key.get(key).copied()
    }

    /// From this pass or else the last.
    pub fn binding(&self, id: SymbolId) -> Option<&Binding> {
        self.symbols.entries[id.index()].binding.as_ref()
    }

    /// Whether this pass has come to its definition.
    pub fn is_defined(&self, id: SymbolId) -> bool {
        self.symbols.entries[id.index()].defined_in == Some(self.pass)
    }

    pub fn define(&mut self, id: SymbolId, binding: Binding) {
        let is_again = self.is_defined(id);
        match self.binding(id) {
            Some(old) if is_again && [old.kind, binding.kind] != [SymbolKind::Assignable; 2] => {
                let is_harmless = old.value == binding.value
                    && (self.syntax.dialect == Dialect::Nasm || old.kind == SymbolKind::Constant);
                if !is_harmless {
                    self.report(self.redefinition(old.range, &binding));
                }
                return;
            }
            Some(old) if is_position(&binding) && old.value.anchor() == binding.value.anchor() => {
                let drift = binding.value.constant.wrapping_sub(old.value.constant);
                if let Some(Anchor::Section(section)) = binding.value.anchor() {
                    self.sections.get_mut(section).drift = drift;
                }
            }
            _ => {}
        }
        let entry = &mut self.symbols.entries[id.index()];
        (entry.binding, entry.defined_in) = (Some(binding), Some(self.pass));
        entry.order = self.symbols.definitions;
        self.symbols.definitions += 1;
    }

    fn redefinition(&self, first: SourceRange, binding: &Binding) -> Mistake {
        let outermost = self.sources.outermost(first);
        let (file, line) =
            (&self.sources.file(outermost.file).name, self.sources.line_of(outermost));
        let is_one_line = (first.file, first.start) == (binding.range.file, binding.range.start);
        let fix = match (self.syntax.dialect, is_one_line && first != outermost) {
            (Dialect::Nasm, true) => {
                "in a macro, start a label with `%%` to give each call its own"
            }
            (_, true) => {
                "name it in a `local` line at the top of the macro, to give each call its own"
            }
            (Dialect::Nasm, false) => {
                "rename one of them, or start both with a dot to make them local"
            }
            (_, false) => "rename one of them",
        };
        let name = self.atoms.text(binding.name);
        Mistake::error(binding.range, format!("`{name}` is already defined, at {file}:{line}"))
            .with_fix(fix)
    }

    /// Whether this pass has read it.
    pub fn is_used(&self, id: SymbolId) -> bool {
        self.symbols.entries[id.index()].read_in == Some(self.pass)
    }

    /// For a type that is known only after the definition.
    pub fn set_data_type(&mut self, id: SymbolId, data_type: Arc<DataType>) {
        if let Some(binding) = &mut self.symbols.entries[id.index()].binding {
            binding.data_type = Some(data_type);
        }
    }

    /// A procedure's extent ends here.
    pub fn close_symbol(&mut self, id: SymbolId) {
        self.symbols.entries[id.index()].end = Some(self.here().constant);
    }

    /// Records a use that needs no value.
    pub fn mention(&mut self, id: SymbolId, range: SourceRange) {
        self.note(Mention::Symbol { id, range, needs_value: false });
    }

    /// Before its definition, a symbol has its value from the last pass, or else an unknown one.
    pub fn read(&mut self, id: SymbolId, range: SourceRange) -> Quantity {
        self.note(Mention::Symbol { id, range, needs_value: true });
        let entry = &mut self.symbols.entries[id.index()];
        entry.read_in = Some(self.pass);
        let mut value = entry.binding.as_ref().map_or(Quantity::UNKNOWN, |binding| binding.value);
        if entry.defined_in == Some(self.pass) {
            return value;
        }
        entry.read_ahead = Some((self.pass, value));
        if self.predicting_passes > 0
            && entry.binding.as_ref().is_some_and(is_position)
            && let Some(Anchor::Section(section)) = value.anchor()
        {
            let drift = self.sections.get(section).drift;
            value.constant = value.constant.wrapping_add(drift);
            self.needs_pass |= drift != 0;
        }
        value
    }

    /// Forgets what this pass did not define, and asks for another if it read a value that has changed.
    pub(super) fn drop_stale_symbols(&mut self) {
        self.symbols.unsettled = None;
        for (index, entry) in self.symbols.entries.iter_mut().enumerate() {
            if entry.defined_in != Some(self.pass) {
                entry.binding = None;
            }
            let value = entry.binding.as_ref().map_or(Quantity::UNKNOWN, |binding| binding.value);
            let is_changed =
                |read: Quantity| read != value && !(read.is_unknown && value.is_unknown);
            if entry.read_ahead.is_some_and(|(pass, read)| pass == self.pass && is_changed(read)) {
                self.symbols.unsettled.get_or_insert(SymbolId(index as u32));
                self.needs_pass = true;
            }
        }
    }

    pub(super) fn report_unsettled_symbol(&mut self) {
        let binding = self.symbols.unsettled.and_then(|id| self.binding(id));
        let (what, range) = binding.map_or(("the layout".into(), self.budget.place), |binding| {
            (format!("`{}`", self.atoms.text(binding.name)), binding.range)
        });
        let message = format!("{what} still changes after {} passes", self.pass);
        let fix = "look for a count or a condition that depends on a label after it";
        self.errors.insert(0, Mistake::error(range, message).with_fix(fix));
    }

    /// Each at its first use.
    pub(super) fn report_undefined_symbols(&mut self) {
        let mut undefined: Vec<(SymbolId, SourceRange)> = Vec::new();
        let mut circular = None;
        for mention in &self.records.mentions {
            let &Mention::Symbol { id, range, needs_value: true } = mention else {
                continue;
            };
            match self.binding(id) {
                Some(binding) if binding.value.is_unknown => circular = circular.or(Some(id)),
                Some(_) => {}
                None if undefined.len() >= MAX_UNDEFINED => break,
                None if undefined.iter().any(|&(known, _)| known == id) => {}
                None => undefined.push((id, range)),
            }
        }
        for &(id, range) in &undefined {
            self.report(self.undefined(id, range));
        }
        if let Some(binding) =
            circular.and_then(|id| self.binding(id)).filter(|_| !self.has_errors())
        {
            let message =
                format!("the value of `{}` depends on itself", self.atoms.text(binding.name));
            self.report(
                Mistake::error(binding.range, message).with_fix("define it from other names"),
            );
        }
    }

    fn undefined(&self, id: SymbolId, range: SourceRange) -> Mistake {
        let key = self.symbols.entries[id.index()].key;
        let (key_text, written) = (self.atoms.text(key), self.sources.quote(range));
        let is_nasm = self.syntax.dialect == Dialect::Nasm;
        let is_as_written = key_text.to_lowercase().contains(&written.to_lowercase());
        let name = if is_as_written && !is_nasm { written } else { key_text };
        if let Some(mistake) = advice::hex_without_zero(&name, range) {
            return mistake;
        }
        let bindings = self.symbols.entries.iter().filter_map(|entry| entry.binding.as_ref());
        let names =
            bindings.filter_map(|binding| str::from_utf8(self.atoms.bytes(binding.name)).ok());
        let mistake = Mistake::error(range, format!("`{name}` is not defined"));
        if is_nasm && self.find_section(key).is_some() {
            return mistake
                .with_fix("a program with segments needs `..start:` at its first instruction");
        }
        let otherwise = if is_nasm {
            "check its spelling and letter case; a name from another module needs `extern`"
        } else {
            "check its spelling; a name from another module needs `extrn`"
        };
        let mut mistake = mistake.with_guess(advice::closest(&name, names), otherwise);
        // A local label is written without its scope.
        let scope = name.strip_suffix(&self.sources.text(range)).unwrap_or_default();
        for (_, meant) in &mut mistake.mends {
            let local = meant.strip_prefix(scope).filter(|rest| rest.starts_with('.'));
            *meant = local.unwrap_or(meant).to_owned();
        }
        mistake
    }
}

fn is_position(binding: &Binding) -> bool {
    matches!(binding.kind, SymbolKind::Label | SymbolKind::Variable | SymbolKind::Procedure)
}
