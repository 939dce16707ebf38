//! Defines multi-line macros.

use std::cell::Cell;
use std::rc::Rc;

use super::Instructing;
use super::calls::split_at_commas;
use super::input::LineRun;
use crate::atoms::{Atom, AtomTable};
use crate::mistake::Mistake;
use crate::model::SymbolId;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, Sign};
use crate::nasm::vocabulary::Meaning;
use crate::nasm::{Nasm, Parsed};

/// How many of them a misspelt word is compared with.
const MAX_SUGGESTED: usize = 500;

/// `1-3+`
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arity {
    pub least: usize,
    pub most: usize,
    /// Whether the last parameter takes the rest of the line.
    pub is_greedy: bool,
}

impl Arity {
    pub fn takes(self, count: usize) -> bool {
        self.least <= count && (self.is_greedy || count <= self.most)
    }
}

pub struct BlockMacro {
    pub name: Atom,
    ignores_case: bool,
    pub is_recursive: bool,
    pub arity: Arity,
    pub defaults: Vec<Vec<NasmToken>>,
    pub body: LineRun,
    /// Whether it has `%00`, and so places the label before its call itself.
    pub takes_label: bool,
    pub symbol: SymbolId,
    pub open_calls: Cell<u32>,
}

#[derive(Default)]
pub struct MacroTable {
    /// By the name in lower case.
    by_name: AtomTable<Vec<Rc<BlockMacro>>>,
    names: Vec<Atom>,
}

impl Nasm<'_, '_> {
    /// The latest first.
    #[inline]
    pub(super) fn macros_named(
        &self,
        word: &NasmToken,
    ) -> impl Iterator<Item = &Rc<BlockMacro>> + use<'_> {
        let (name, namesakes) =
            (word.atom, self.pre.macros.by_name.get(self.asm.atoms.folded(word.atom)));
        namesakes
            .into_iter()
            .flatten()
            .rev()
            .filter(move |own| own.ignores_case || own.name == name)
    }

    pub(in crate::nasm) fn macro_names(&self) -> Vec<String> {
        self.pre
            .macros
            .names
            .iter()
            .take(MAX_SUGGESTED)
            .map(|&name| self.asm.atoms.text(name))
            .collect()
    }

    pub(super) fn define_macro(
        &mut self,
        ignores_case: bool,
        is_recursive: bool,
        cursor: &mut TokenCursor,
    ) -> Parsed {
        let body = self.take_block(cursor.last, Instructing::EndMacro)?;
        let word = self.take_macro_name(cursor)?;
        let rest = self.expanded(cursor.rest)?;
        let cursor = &mut TokenCursor::new(&rest, cursor.last);
        let arity = self.arity(cursor)?;
        self.eat_word(cursor, b".nolist");
        let defaults = split_at_commas(cursor.rest, usize::MAX);
        let lines = &body.file.lines[body.lines.clone()];
        let tokens = lines
            .first()
            .zip(lines.last())
            .map_or(0..0, |(first, last)| first.tokens.start..last.tokens.end);
        self.asm.spend(tokens.len() / 8)?;
        self.asm.hold(size_of::<BlockMacro>() + 2 * size_of_val(cursor.rest))?;
        let label = self.asm.atoms.intern(b"%00");
        let takes_label = body.file.tokens[tokens].iter().any(|token| token.atom == label);
        let (name, symbol, open_calls) = (word.atom, self.record_macro(&word, None), Cell::new(0));
        let new = BlockMacro {
            name,
            ignores_case,
            is_recursive,
            arity,
            defaults,
            body,
            takes_label,
            symbol,
            open_calls,
        };
        self.pre.macros.names.push(name);
        let namesakes =
            self.pre.macros.by_name.slot(self.asm.atoms.folded(name)).get_or_insert_default();
        namesakes.push(Rc::new(new));
        Ok(())
    }

    fn arity(&mut self, cursor: &mut TokenCursor) -> Parsed<Arity> {
        let least = self.parameter_count(cursor)?;
        let most = match cursor.eat(Sign::Minus) {
            true if cursor.eat(Sign::Star) => usize::MAX,
            true => self.parameter_count(cursor)?,
            false => least,
        };
        if most < least {
            return Err(Mistake::error(cursor.last, "the least number of parameters comes first"));
        }
        Ok(Arity { least, most, is_greedy: cursor.eat(Sign::Plus) })
    }

    fn parameter_count(&mut self, cursor: &mut TokenCursor) -> Parsed<usize> {
        let number = cursor
            .take_if(Lexeme::Number)
            .and_then(|token| self.lexicon.number(&self.asm.atoms, token.atom));
        number.and_then(|(count, _)| u16::try_from(count).ok()).map(usize::from).ok_or_else(|| {
            self.unexpected(cursor, "the number of parameters")
                .with_fix("write `%macro name 2`, and call the parameters `%1` and `%2`")
        })
    }

    pub(super) fn remove_macro(&mut self, ignores_case: bool, cursor: &mut TokenCursor) -> Parsed {
        let word = self.take_macro_name(cursor)?;
        let arity = self.arity(cursor)?;
        if let Some(namesakes) = self.pre.macros.by_name.slot(self.asm.atoms.folded(word.atom)) {
            self.asm.spend(namesakes.len())?;
            namesakes.retain(|own| {
                (own.ignores_case, own.arity) != (ignores_case, arity)
                    || !ignores_case && own.name != word.atom
            });
        }
        Ok(())
    }

    /// Whether a macro of this name would clash with one that exists.
    pub(super) fn is_macro_defined(&mut self, cursor: &mut TokenCursor) -> Parsed<bool> {
        let word = self.take_macro_name(cursor)?;
        let rest = self.expanded(cursor.rest)?;
        let any = Arity { least: 0, most: usize::MAX, is_greedy: false };
        let asked = if rest.is_empty() {
            any
        } else {
            self.arity(&mut TokenCursor::new(&rest, cursor.last))?
        };
        self.asm.spend(self.macros_named(&word).count())?;
        let is_built_in =
            matches!(self.operation_meaning(Some(&word)), Some(Meaning::Directive(_)));
        Ok(is_built_in
            || self
                .macros_named(&word)
                .any(|own| own.arity.takes(asked.least) || asked.takes(own.arity.least)))
    }

    /// For a word that is not an instruction, if it is a macro that could not be called.
    pub(in crate::nasm) fn wrong_argument_count(&self, word: &NasmToken) -> Option<Mistake> {
        let (found, name) = (self.macros_named(word).next()?, self.shown(word));
        if found.open_calls.get() > 0 {
            return Some(
                Mistake::error(word.range, format!("the macro `{name}` cannot call itself"))
                    .with_fix("repeat with `%rep`, or define it with `%rmacro`"),
            );
        }
        let count = match found.arity {
            Arity { least, most, is_greedy } if is_greedy || most == usize::MAX => {
                format!("{least} or more arguments")
            }
            Arity { least: 1, most: 1, .. } => "1 argument".into(),
            Arity { least, most, .. } if least == most => format!("{least} arguments"),
            Arity { least, most, .. } => format!("{least} to {most} arguments"),
        };
        Some(
            Mistake::error(word.range, format!("the macro `{name}` takes {count}")).with_fix(
                "put commas between them, and braces around one that has commas of its own",
            ),
        )
    }
}
