//! The role of each token, with a name coloured by what it stands for.

use std::path::Path;

use serde::Serialize;

use super::Analysis;
use super::blocks::lines;
use super::index::{Named, has_free_text};
use crate::{SymbolKind, TokenClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Comment,
    String,
    Number,
    Register,
    Instruction,
    Directive,
    Label,
    Procedure,
    Variable,
    Constant,
    /// Of a macro or a procedure; also a local name of either.
    Parameter,
    Type,
    Field,
    Macro,
    Segment,
}

/// A token, which never runs past its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Colour {
    pub line: u32,
    pub column: u32,
    pub length: u32,
    pub role: Role,
    pub is_definition: bool,
}

impl Analysis {
    /// In order. Punctuation, and names that stand for nothing, have none.
    pub fn colours(&self, path: &Path) -> Vec<Colour> {
        let Some(id) = self.file_id(path) else { return Vec::new() };
        let (file, tokens) = (self.file(id), self.model.tokens(id));
        let mut occurrences = self.index().files[id.index()].occurrences.iter().peekable();
        let mut colours = Vec::with_capacity(tokens.len());
        for tokens in lines(file, tokens) {
            let first = &tokens[0];
            let is_free_text = has_free_text(file, tokens);
            let (start, mut counted) = (file.position(first.start), first.start);
            let mut column = start.column;
            for token in tokens {
                let name =
                    std::iter::from_fn(|| occurrences.next_if(|it| it.range.start < token.end))
                        .last();
                let role = match name {
                    Some(name) => Some(self.role_of(&name.named)),
                    None if is_free_text
                        && token != first
                        && token.class != TokenClass::Comment =>
                    {
                        Some(Role::String)
                    }
                    None => role_of_class(token.class),
                };
                let Some(role) = role else { continue };
                column +=
                    file.utf16_length(std::mem::replace(&mut counted, token.start)..token.start);
                let length = file.utf16_length(token.start..token.end);
                let is_definition = name.is_some_and(|name| name.is_definition());
                colours.push(Colour { line: start.line, column, length, role, is_definition });
            }
        }
        colours
    }

    pub(super) fn role_of(&self, named: &Named) -> Role {
        let Some(symbol) = self.symbol_of(named) else { return Role::Parameter };
        match symbol.kind {
            SymbolKind::Label => Role::Label,
            SymbolKind::Variable => Role::Variable,
            SymbolKind::Procedure => Role::Procedure,
            SymbolKind::Constant | SymbolKind::Assignable => Role::Constant,
            SymbolKind::Local => Role::Parameter,
            SymbolKind::Type => Role::Type,
            SymbolKind::Field => Role::Field,
            SymbolKind::Macro => Role::Macro,
            SymbolKind::Segment => Role::Segment,
            SymbolKind::External if symbol.data_type.is_some() => Role::Variable,
            SymbolKind::External => Role::Procedure,
        }
    }
}

fn role_of_class(class: TokenClass) -> Option<Role> {
    Some(match class {
        TokenClass::Comment => Role::Comment,
        TokenClass::String => Role::String,
        TokenClass::Number => Role::Number,
        TokenClass::Register => Role::Register,
        TokenClass::Instruction => Role::Instruction,
        TokenClass::Directive => Role::Directive,
        TokenClass::Label => Role::Label,
        TokenClass::Name | TokenClass::Punctuation => return None,
    })
}
