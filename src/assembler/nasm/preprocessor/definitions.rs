//! Defines single-line macros: `%define`, `%assign` and their kin.

use std::cell::Cell;
use std::rc::Rc;

use crate::assembly::Binding;
use crate::atoms::{Atom, AtomTable, FastMap};
use crate::mistake::Mistake;
use crate::model::{SymbolId, SymbolKind};
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, Sign};
use crate::nasm::{Nasm, Parsed};
use crate::quantity::Quantity;

const MAX_ALIAS_CHAIN: usize = 100;
const MAX_PARAMETERS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defining {
    Plain,
    Expanded,
    Alias,
    Number,
    Quoted,
    Unquoted,
    Joined,
    Length,
    Substring,
    Path,
}

impl Defining {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"define" => Self::Plain,
            b"xdefine" => Self::Expanded,
            b"defalias" => Self::Alias,
            b"assign" => Self::Number,
            b"defstr" => Self::Quoted,
            b"deftok" => Self::Unquoted,
            b"strcat" => Self::Joined,
            b"strlen" => Self::Length,
            b"substr" => Self::Substring,
            b"pathsearch" => Self::Path,
            _ => return None,
        })
    }
}

/// The marks on a parameter: `=`, `&`, `&&`, `+` and `!`.
#[derive(Clone, Copy, Default)]
pub struct Parameter {
    name: Option<Atom>,
    pub is_evaluated: bool,
    pub is_quoted: bool,
    pub keeps_quotes: bool,
    pub is_greedy: bool,
    pub keeps_braces: bool,
}

#[derive(Default)]
pub struct LineMacro {
    pub name: Atom,
    pub ignores_case: bool,
    /// Empty if it is used without brackets.
    pub parameters: Vec<Parameter>,
    pub body: Vec<NasmToken>,
    pub is_alias: bool,
    /// Whether NASM defines it, and its body is worked out at each use.
    pub is_standard: bool,
    pub symbol: Option<SymbolId>,
    pub is_expanding: Cell<bool>,
}

/// A macro's name, and for `%$name` the number of its context.
#[derive(Clone, Copy)]
pub struct MacroKey {
    pub context: Option<u64>,
    pub name: Atom,
}

#[derive(Default)]
pub struct Definitions {
    /// By the name in lower case.
    pub global: AtomTable<Vec<Rc<LineMacro>>>,
    local: FastMap<(u64, Atom), Vec<Rc<LineMacro>>>,
    pub ignores_aliases: bool,
}

impl LineMacro {
    fn is_named(&self, name: Atom) -> bool {
        self.ignores_case || self.name == name
    }
}

impl Nasm<'_, '_> {
    /// The latest first.
    pub(super) fn definitions_of(&self, key: MacroKey) -> impl Iterator<Item = &Rc<LineMacro>> {
        let (definitions, folded) = (&self.pre.definitions, self.asm.atoms.folded(key.name));
        let namesakes = match key.context {
            None => definitions.global.get(folded),
            Some(context) => definitions.local.get(&(context, folded)),
        };
        namesakes.into_iter().flatten().rev().filter(move |own| own.is_named(key.name))
    }

    fn namesakes(&mut self, key: MacroKey) -> &mut Vec<Rc<LineMacro>> {
        let (definitions, folded) = (&mut self.pre.definitions, self.asm.atoms.folded(key.name));
        match key.context {
            None => definitions.global.slot(folded).get_or_insert_default(),
            Some(context) => definitions.local.entry((context, folded)).or_default(),
        }
    }

    /// It replaces any of its name with as many parameters. One with none replaces them all.
    pub(super) fn install(&mut self, context: Option<u64>, new: LineMacro) -> Parsed {
        let size = |own: &LineMacro| {
            4 * size_of::<LineMacro>()
                + size_of_val(&own.body[..])
                + size_of_val(&own.parameters[..])
        };
        let namesakes = self.namesakes(MacroKey { context, name: new.name });
        let is_replaced = |old: &mut Rc<LineMacro>| {
            let counts = [old.parameters.len(), new.parameters.len()];
            old.is_named(new.name)
                && (old.ignores_case == new.ignores_case || new.ignores_case)
                && (counts[0] == counts[1] || counts.contains(&0))
        };
        let freed: usize = namesakes.extract_if(.., is_replaced).map(|old| size(&old)).sum();
        let (grown, count) = (size(&new).saturating_sub(freed), namesakes.len());
        namesakes.push(Rc::new(new));
        self.asm.spend(count)?;
        Ok(self.asm.hold(grown)?)
    }

    /// The name after a directive. One that is made of several tokens has their macros expanded.
    pub(super) fn take_macro_name(&mut self, cursor: &mut TokenCursor) -> Parsed<NasmToken> {
        let is_part = |token: &&NasmToken| {
            !token.is_spaced && (token.is_name() || token.lexeme == Lexeme::Number)
        };
        let Some(first) = cursor.peek().filter(|first| first.is_name()) else {
            return Err(self.unexpected(cursor, "a macro's name"));
        };
        let parts = &cursor.rest[..1 + cursor.rest[1..].iter().take_while(is_part).count()];
        parts.iter().for_each(|_| _ = cursor.take());
        if parts.len() == 1 {
            return Ok(*first);
        }
        let text = self.expanded(parts).and_then(|parts| self.text_of(&parts))?;
        let name = self.tokens_of(&text, first.range)?.first().copied().filter(NasmToken::is_name);
        name.ok_or_else(|| Mistake::error(first.range, "this does not expand to a name"))
    }

    /// The macro that an alias stands for.
    fn resolve_alias(&mut self, mut key: MacroKey) -> Parsed<MacroKey> {
        for _ in 0..MAX_ALIAS_CHAIN {
            let alias = self
                .definitions_of(key)
                .find(|own| own.is_alias && !self.pre.definitions.ignores_aliases);
            let Some(target) = alias.and_then(|alias| alias.body.first().copied()) else {
                break;
            };
            key = self.macro_key(&target)?;
        }
        Ok(key)
    }

    pub(super) fn define_directive(
        &mut self,
        kind: Defining,
        ignores_case: bool,
        cursor: &mut TokenCursor,
    ) -> Parsed {
        let word = self.take_macro_name(cursor)?;
        let takes_parameters = matches!(kind, Defining::Plain | Defining::Expanded)
            && cursor.peek().is_some_and(|next| next.is(Sign::OpenParen) && !next.is_spaced);
        let parameters = if takes_parameters { self.parameters(cursor)? } else { Vec::new() };
        let mut body = self.spare_line();
        body.extend(cursor.rest);
        self.asm.spend(body.len() * parameters.len() / 8)?;
        for token in body.iter_mut().filter(|token| token.lexeme == Lexeme::Word) {
            if let Some(index) = parameters.iter().position(|own| own.name == Some(token.atom)) {
                token.lexeme = Lexeme::Argument(index as u16);
            }
        }
        let mut made = match kind {
            Defining::Plain => body.clone(),
            Defining::Alias => vec![self.take_macro_name(cursor)?],
            Defining::Expanded => self.expanded(&body)?,
            Defining::Number => self
                .evaluate(&body, word.range)
                .and_then(|number| self.number_tokens(number, word.range))?,
            _ => self
                .expanded(&body)
                .and_then(|body| self.string_operation(kind, &body, word.range, 1))?,
        };
        self.recycle(body);
        made.shrink_to_fit();
        let (body, is_alias) = (made, kind == Defining::Alias);
        self.define_line_macro(
            &word,
            LineMacro { ignores_case, parameters, body, is_alias, ..LineMacro::default() },
        )
    }

    pub(super) fn define_line_macro(&mut self, word: &NasmToken, new: LineMacro) -> Parsed {
        let mut key = self.macro_key(word)?;
        if !new.is_alias {
            key = self.resolve_alias(key)?;
        }
        let symbol = key.context.is_none().then(|| {
            let number = match new.body[..] {
                [NasmToken { lexeme: Lexeme::Number, atom, .. }] => {
                    self.lexicon.number(&self.asm.atoms, atom)
                }
                _ => None,
            };
            self.record_macro(word, number.map(|(value, _)| value))
        });
        self.install(key.context, LineMacro { name: key.name, symbol, ..new })
    }

    /// Tells the source model of a macro. One that is just a number is a constant there.
    pub(super) fn record_macro(&mut self, word: &NasmToken, number: Option<i64>) -> SymbolId {
        // The marks keep them apart from labels, and from each other.
        let (mark, kind) = if number.is_some() {
            (b"=", SymbolKind::Assignable)
        } else {
            (b"%", SymbolKind::Macro)
        };
        let mark = self.asm.atoms.intern(mark);
        let key = self.lexicon.join(&mut self.asm.atoms, mark, word.atom);
        let id = self.asm.symbol(key);
        let binding =
            Binding::new(word.atom, kind, Quantity::number(number.unwrap_or(0)), word.range);
        self.bind_macro(id, binding);
        id
    }

    fn parameters(&mut self, cursor: &mut TokenCursor) -> Parsed<Vec<Parameter>> {
        cursor.take();
        let (mut parameters, mut parameter) = (Vec::new(), Parameter::default());
        while parameters.len() < MAX_PARAMETERS {
            match cursor.peek().map(|token| (token.lexeme, token.atom)) {
                Some((Lexeme::Word, atom)) if parameter.name.is_none() => {
                    parameter.name = Some(atom)
                }
                Some((Lexeme::Sign(Sign::Equal), _)) => parameter.is_evaluated = true,
                Some((Lexeme::Sign(Sign::And), _)) => parameter.is_quoted = true,
                Some((Lexeme::Sign(Sign::LogicalAnd), _)) => {
                    (parameter.is_quoted, parameter.keeps_quotes) = (true, true)
                }
                Some((Lexeme::Sign(Sign::Plus), _)) => parameter.is_greedy = true,
                Some((Lexeme::Sign(Sign::Not), _)) => parameter.keeps_braces = true,
                Some((Lexeme::Sign(Sign::Comma), _)) => {
                    parameters.push(std::mem::take(&mut parameter))
                }
                _ => break,
            }
            cursor.take();
        }
        parameters.push(parameter);
        self.expect(cursor, Sign::CloseParen, "a parameter's name or `)`").map(|()| parameters)
    }

    pub(super) fn undefine(&mut self, follows_alias: bool, cursor: &mut TokenCursor) -> Parsed {
        let word = self.take_macro_name(cursor)?;
        let mut key = self.macro_key(&word)?;
        if follows_alias {
            key = self.resolve_alias(key)?;
        }
        self.namesakes(key).retain(|own| !own.is_named(key.name));
        Ok(())
    }

    pub(super) fn is_any_defined(
        &mut self,
        cursor: &mut TokenCursor,
        wants_alias: bool,
    ) -> Parsed<bool> {
        let mut is_defined = false;
        while let Some(word) = cursor.peek() {
            if !word.is_name() {
                return Err(self.unexpected(cursor, "a macro's name"));
            }
            let key = self.macro_key(word)?;
            let key = if wants_alias { key } else { self.resolve_alias(key)? };
            is_defined |= self.definitions_of(key).any(|own| own.is_alias == wants_alias);
            cursor.take();
        }
        Ok(is_defined)
    }

    pub(super) fn switch_aliases(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let is_off =
            [&b"off"[..], b"no", b"false", b"0"].iter().any(|word| self.eat_word(cursor, word));
        self.pre.definitions.ignores_aliases = is_off;
        Ok(())
    }

    /// `%clear`, or `%clear` and some of `global`, `context`, `define`, `defalias`, `alldef`, `macro` and `all`.
    pub(super) fn clear(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let has = |words: &[&[u8]]| {
            cursor.rest.iter().any(|token| words.contains(&self.lower_case(token)))
        };
        let is_all = cursor.rest.is_empty() || has(&[b"all"]);
        let plain = is_all || has(&[b"define", b"def", b"smacro", b"alldef"]);
        let aliases = is_all || has(&[b"defalias", b"alias", b"salias", b"alldef"]);
        let (macros, is_local) =
            (is_all || has(&[b"macro", b"mmacro"]), has(&[b"context", b"ctx"]));
        let keep = |namesakes: &mut Vec<Rc<LineMacro>>| {
            namesakes.retain(|own| !if own.is_alias { aliases } else { plain })
        };
        let definitions = &mut self.pre.definitions;
        let count = if is_local {
            definitions.local.values_mut().map(keep).count()
        } else {
            definitions.global.values_mut().map(keep).count()
        };
        if macros && !is_local {
            self.pre.macros = Default::default();
        }
        Ok(self.asm.spend(count + self.asm.atoms.count() / 8)?)
    }
}
