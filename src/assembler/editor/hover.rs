//! What to say of the word under the pointer.

use std::path::Path;

use serde::Serialize;

use super::descriptions::number_rows;
use super::index::range_of;
use super::{Analysis, Position, TextRange};
use crate::reference::{self, Article};
use crate::{Dialect, SourceRange, TokenClass};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hover {
    /// The word that it is about.
    pub range: TextRange,
    /// At least one. On `int 21h`, or on the number loaded for it, the service is first.
    pub articles: Vec<Article>,
}

impl Analysis {
    pub fn hover(&self, path: &Path, position: Position) -> Option<Hover> {
        let (file, offset) = self.place(path, position)?;
        let words = self
            .tokens_of_line(file, offset)
            .iter()
            .filter(|it| it.class != TokenClass::Punctuation);
        let token = words.rev().find(|it| (it.start..=it.end).contains(&offset))?;
        let occurrence = self.index().files[file.index()]
            .occurrence_at(offset)
            .filter(|it| it.range.end > token.start);
        let range = occurrence.map_or(range_of(file, token), |it| it.range);
        let word = self.model.quote(range).to_ascii_lowercase();
        let own = match (occurrence, token.class) {
            (Some(occurrence), _) => Some(self.describe(&occurrence.named, range)),
            (_, TokenClass::Instruction) => reference::instruction(&word),
            (_, TokenClass::Register) => reference::register(&word),
            (_, TokenClass::Number) => self.number(range),
            (_, TokenClass::String) => self.string(range),
            (_, TokenClass::Comment) => return None,
            _ => reference::directive(&word, self.dialect()),
        };
        let statement = self.statement_at(file, offset).map(|(index, _)| index);
        let called = statement.and_then(|index| self.service_called(index));
        let is_value = occurrence.is_some() || token.class == TokenClass::Number;
        let prepared = || self.service_prepared(statement.filter(|_| is_value)?);
        let own = own.filter(|_| called.is_none() || occurrence.is_some());
        let articles: Vec<_> = called.or_else(prepared).into_iter().chain(own).collect();
        (!articles.is_empty()).then(|| Hover { range: self.location(range).range, articles })
    }

    fn number(&self, range: SourceRange) -> Option<Article> {
        let written = super::index::text_of(&self.model, range).to_ascii_lowercase();
        // Where the assembler has read it alone, that reading has heeded `.radix`.
        let statement = self.statement_at(range.file, range.start);
        let operand = statement.and_then(|(_, it)| {
            it.operands().find(|it| (it.range.start, it.range.end) == (range.start, range.end))
        });
        let value = operand.and_then(|it| Some(it.numbers().next()?.0)).or_else(|| {
            match self.dialect() {
                Dialect::Nasm => crate::nasm::integer(&written),
                dialect => crate::masm::integer(&written, 10, dialect == Dialect::Emu8086),
            }
        })?;
        Some(Article {
            title: self.model.quote(range),
            rows: number_rows(value),
            ..Article::default()
        })
    }

    /// A character's code, or a string's length.
    fn string(&self, range: SourceRange) -> Option<Article> {
        let rows = match super::index::text_of(&self.model, range) {
            [b'`', ..] => return None,
            [open, character, close] if open == close => number_rows((*character).into()),
            [open, inner @ .., close] if open == close && !inner.contains(open) => {
                vec![("length".into(), format!("{} bytes", inner.len()))]
            }
            _ => return None,
        };
        Some(Article { title: self.model.quote(range), rows, ..Article::default() })
    }
}
