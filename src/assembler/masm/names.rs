//! What each name means. A name is global unless it is a procedure's argument or variable, one of
//! TASM's `@@` names, or a label that several procedures have.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::code::Signature;
use super::data::{Aggregate, AggregateField};
use super::expression::{Nature, Reading};
use super::text::{MacroBody, Scanner};
use super::translator::{Attempt, Translator, refusal};
use crate::assembly::Binding;
use crate::atoms::Atom;
use crate::quantity::Quantity;
use crate::source::SourceRange;
use crate::{SymbolId, SymbolKind};

/// The scope of global names.
const MODULE: u32 = 0;

/// What is known of the names. It outlasts a pass, and so answers for those that are used early.
#[derive(Default)]
pub(crate) struct Glossary {
    /// By scope and name.
    values: HashMap<(u32, Atom), NamedValue>,
    pub texts: HashMap<Atom, TextMacro>,
    pub macros: HashMap<Atom, Rc<MacroBody>>,
    pub aggregates: HashMap<SymbolId, Rc<Aggregate>>,
    /// Outside IDEAL mode a field's name can stand alone. The first structure to have it counts.
    pub fields: HashMap<Atom, AggregateField>,
    pub signatures: HashMap<SymbolId, Rc<Signature>>,
    /// The labels that MASM 6 lets each procedure have its own of.
    shared_labels: HashSet<Atom>,
    /// Names on faulty lines, whose uses would only repeat that error.
    doubtful: HashSet<Atom>,
}

pub(crate) struct TextMacro {
    pub text: Rc<[u8]>,
    pub symbol: SymbolId,
    pub pass: u32,
}

#[derive(Clone, Copy)]
struct NamedValue {
    symbol: SymbolId,
    kind: SymbolKind,
    nature: Nature,
    pass: u32,
    is_in_procedure: bool,
}

#[derive(Default)]
pub(crate) struct Scopes {
    /// How TASM's local names start, in lower case, while they are on.
    pub local_prefix: Option<Vec<u8>>,
    /// Outside procedures, local names last from one ordinary label to the next.
    stretch: u32,
    count: u32,
    anonymous_labels: u32,
    made_labels: u32,
}

impl Scopes {
    pub fn open(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    /// A name for a label of generated code.
    pub fn make_label(&mut self) -> String {
        self.made_labels += 1;
        format!("??_{}", self.made_labels)
    }
}

impl Translator<'_, '_> {
    pub(crate) fn key(&mut self, name: &Scanner) -> Atom {
        self.key_of(name.bytes())
    }

    pub(crate) fn key_of(&mut self, name: &[u8]) -> Atom {
        let written = self.asm.atoms.intern(name);
        if self.modes.keeps_case { written } else { self.asm.atoms.folded(written) }
    }

    fn local_scope(&self, name: &Scanner) -> Option<u32> {
        let prefix = self.scopes.local_prefix.as_ref()?;
        let is_local = name.bytes().len() > prefix.len()
            && name.bytes()[..prefix.len()].eq_ignore_ascii_case(prefix);
        is_local.then(|| self.procedures.last().map_or(self.scopes.stretch, |open| open.scope))
    }

    fn find_value(&mut self, name: &Scanner) -> Option<NamedValue> {
        if !name.is_name() {
            return None;
        }
        let key = self.key(name);
        let inner = self.procedures.iter().rev().map(|open| open.scope);
        let mut scopes = inner.chain(self.local_scope(name)).chain([MODULE]);
        let is_recent = |value: &&NamedValue| value.pass + 1 >= self.asm.pass();
        scopes.find_map(|scope| self.glossary.values.get(&(scope, key)).filter(is_recent).copied())
    }

    /// What a name stands for, without counting this as a use.
    pub(crate) fn nature_of(&mut self, name: &Scanner) -> Option<Nature> {
        self.find_value(name).map(|value| value.nature)
    }

    /// The symbol of that name, if this pass has defined it.
    pub(crate) fn defined_value(&mut self, name: &Scanner) -> Option<(SymbolId, SymbolKind)> {
        let value = self.find_value(name).filter(|value| value.pass == self.asm.pass())?;
        Some((value.symbol, value.kind))
    }

    /// The answer to `IFDEF`.
    pub(crate) fn is_name_defined(&mut self, name: &Scanner) -> bool {
        let (key, pass) = (self.key(name), self.asm.pass());
        self.defined_value(name).is_some()
            || self.glossary.texts.get(&key).is_some_and(|text| text.pass == pass)
            || self.glossary.macros.get(&key).is_some_and(|body| body.pass == pass)
            || self.is_declared(key)
            || self.predefined_text(name).is_some()
            || name.register().is_some()
    }

    pub(crate) fn read_name(&mut self, name: &Scanner) -> Option<Reading> {
        let value = self.find_value(name)?;
        Some(Reading { quantity: self.asm.read(value.symbol, name.range()), nature: value.nature })
    }

    /// A name that is not known: one defined further on, or the core will report it.
    pub(crate) fn read_unknown(&mut self, name: &Scanner) -> Attempt<Reading> {
        let key = self.key(name);
        if self.asm.pass() == 0 {
            self.asm.request_pass();
        } else if self.find_macro(name).is_some() {
            let message = format!("`{}` is a macro, and has no value or address", name.text());
            let fix = format!("to use it, put `{}` alone at the start of a line", name.text());
            return Err(refusal(name.range(), message, fix));
        } else if let Some(fix) = self.library_advice(name) {
            return Err(refusal(name.range(), format!("`{}` is not defined", name.text()), fix));
        } else if !self.lacks_include && !self.glossary.doubtful.contains(&key) {
            let symbol = self.asm.symbol(key);
            self.asm.read(symbol, name.range());
            self.has_unknown_name = true;
        }
        Ok(Reading::UNKNOWN)
    }

    /// Keeps quiet about a name that a faulty line may have been meant to define.
    pub(crate) fn doubt(&mut self, name: &Scanner) {
        let key = self.key(name);
        if self.glossary.doubtful.insert(key) {
            self.asm.request_pass();
        }
    }

    pub(crate) fn define(
        &mut self,
        name: &Scanner,
        kind: SymbolKind,
        value: Reading,
    ) -> Attempt<SymbolId> {
        check_name(name)?;
        let key = self.key(name);
        let is_taken = |value: &NamedValue| value.pass == self.asm.pass() && value.is_in_procedure;
        if self.is_masm() && self.glossary.values.get(&(MODULE, key)).is_some_and(is_taken) {
            self.share_label(key);
        }
        let own_scope = self.procedures.last().map(|open| open.scope);
        let is_private = kind == SymbolKind::Local
            || kind == SymbolKind::Label && self.glossary.shared_labels.contains(&key);
        let scope = own_scope.filter(|_| is_private).or_else(|| self.local_scope(name));
        Ok(self.define_in(scope.unwrap_or(MODULE), name, kind, value))
    }

    /// Defines a name that only the procedure in hand can see.
    pub(crate) fn define_private(&mut self, name: &Scanner, kind: SymbolKind, value: Reading) {
        let scope = self.procedures.last().map_or(MODULE, |open| open.scope);
        self.define_in(scope, name, kind, value);
    }

    fn define_in(
        &mut self,
        scope: u32,
        name: &Scanner,
        kind: SymbolKind,
        value: Reading,
    ) -> SymbolId {
        let (key, pass) = (self.key(name), self.asm.pass());
        let symbol_key = match scope {
            MODULE => key,
            _ => {
                let scoped = [self.asm.atoms.bytes(key), format!(" {scope}").as_bytes()].concat();
                self.asm.atoms.intern(&scoped)
            }
        };
        let symbol = self.asm.symbol(symbol_key);
        let is_in_procedure = kind == SymbolKind::Label && !self.procedures.is_empty();
        let entry = NamedValue { symbol, kind, nature: value.nature, pass, is_in_procedure };
        let earlier = self.glossary.values.get(&(scope, key)).copied();
        let is_repeated = earlier.is_some_and(|earlier| earlier.pass == pass);
        if !is_repeated || kind == SymbolKind::Assignable {
            self.glossary.values.insert((scope, key), entry);
        }
        let has_changed = match earlier {
            Some(earlier) => !is_repeated && earlier.nature != value.nature,
            None => pass > 0 || name.keyword().is_some() || name.register().is_some(),
        };
        if has_changed && (kind != SymbolKind::Assignable || earlier.is_none()) {
            self.asm.request_pass();
        }
        let shown = self.asm.atoms.intern(name.bytes());
        let mut binding = Binding::new(shown, kind, value.quantity, name.range());
        binding.data_type = self.described_type(value.nature);
        self.asm.define(symbol, binding);
        symbol
    }

    /// Gives a variable the counts that its values have turned out to have.
    pub(crate) fn set_counts(&mut self, name: &Scanner, first_count: u32, count: u32) {
        let key = (self.local_scope(name).unwrap_or(MODULE), self.key(name));
        let Some(value) = self.glossary.values.get_mut(&key) else { return };
        let is_own = self.asm.binding(value.symbol).is_some_and(|own| own.range == name.range());
        if is_own && (value.nature.first_count, value.nature.count) != (first_count, count) {
            (value.nature.first_count, value.nature.count) = (first_count, count);
            self.asm.request_pass();
        }
    }

    fn share_label(&mut self, key: Atom) {
        if self.glossary.shared_labels.insert(key) {
            self.asm.request_pass();
        }
    }

    /// `name:`, or with `is_global`, `name::`.
    pub(crate) fn define_label(&mut self, name: &Scanner, is_global: bool) -> Attempt {
        self.begin_code()?;
        let here = self.code_address(false);
        if name.bytes() == b"@@" && self.local_scope(name).is_none() {
            self.scopes.anonymous_labels += 1;
            let label = anonymous_label(self.scopes.anonymous_labels, name.range());
            self.define_in(MODULE, &Scanner::new(&label), SymbolKind::Label, here);
            return Ok(());
        }
        if self.local_scope(name).is_none() && !name.bytes().starts_with(b"??") {
            self.scopes.stretch = self.scopes.open();
        }
        if is_global {
            self.define_in(MODULE, name, SymbolKind::Label, here);
            return Ok(());
        }
        let earlier = self.defined_value(name).and_then(|(symbol, _)| self.asm.binding(symbol));
        let earlier = earlier.map(|binding| binding.value);
        if self.is_tasm() && earlier == Some(here.quantity) {
            return Ok(());
        }
        if self.is_masm() && !self.procedures.is_empty() && earlier.is_some() {
            let key = self.key(name);
            self.share_label(key);
        }
        self.define(name, SymbolKind::Label, here).map(drop)
    }

    /// `@F` is the next `@@:`, and `@B` the last one.
    pub(crate) fn read_anonymous(&mut self, name: &Scanner) -> Attempt<Reading> {
        let is_forward = name.is_word("@f");
        let number = self.scopes.anonymous_labels + u32::from(is_forward);
        let label = anonymous_label(number, name.range());
        match self.read_name(&Scanner::new(&label)) {
            Some(reading) => Ok(reading),
            None if is_forward && self.asm.pass() == 0 => self.read_unknown(name),
            None => {
                let side = if is_forward { "after" } else { "before" };
                let message = format!("there is no `@@:` {side} this line");
                Err(refusal(name.range(), message, "put `@@:` where the jump should land"))
            }
        }
    }

    pub(crate) fn assign_number(&mut self, name: &Scanner, number: i64) -> Attempt {
        let value = Reading { quantity: Quantity::number(number), ..Reading::UNKNOWN };
        self.define(name, SymbolKind::Assignable, value).map(drop)
    }
}

fn anonymous_label(number: u32, range: SourceRange) -> super::text::Passage {
    super::text::Passage::new(format!("??@{number}").as_bytes(), range)
}

fn check_name(name: &Scanner) -> Attempt {
    let what = match name.register() {
        Some(register) if super::expression::is_8086_register(register) => "a register",
        _ if matches!(name.bytes(), b"$" | b"?") => "an operator",
        _ => return Ok(()),
    };
    let message = format!("`{}` is {what}, so it cannot be a name", name.text());
    Err(refusal(name.range(), message, format!("choose another, such as `my_{}`", name.text())))
}
