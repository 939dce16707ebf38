//! From a name to its definition and its uses, and renaming it.

use std::path::Path;

use serde::Serialize;

use super::index::{Named, Occurrence, named, text_of};
use super::{Analysis, Location, Position, TextEdit, TextRange};
use crate::{Dialect, SourceRange, Symbol, SymbolKind, TokenClass};

/// How the names start that belong to a scope. A new name keeps its mark.
const SCOPE_MARKS: [&str; 5] = ["..@", ".", "%%", "%$", "@@"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    #[serde(flatten)]
    pub location: Location,
    pub is_definition: bool,
}

impl Analysis {
    pub(super) fn occurrence_at(&self, path: &Path, position: Position) -> Option<&Occurrence> {
        let (file, offset) = self.place(path, position)?;
        self.index().files[file.index()].occurrence_at(offset)
    }

    pub(super) fn symbol_of(&self, named: &Named) -> Option<&Symbol> {
        self.model.symbol(named.symbol?)
    }

    fn occurrences_of(&self, named: Named) -> impl Iterator<Item = &Occurrence> {
        self.index().occurrences().filter(move |it| it.named.is_same(&named))
    }

    /// Of the name there or, on an include's name, the start of that file.
    pub fn definition(&self, path: &Path, position: Position) -> Option<Location> {
        let (file, offset) = self.place(path, position)?;
        let included =
            self.model.included_at(file, offset).map(|file| SourceRange::new(file, 0, 0));
        let defined = || Some(self.occurrence_at(path, position)?.named.definition);
        included.or_else(defined).map(|range| self.location(range))
    }

    /// Each place where the name there is written, in the order of the files.
    pub fn references(&self, path: &Path, position: Position) -> Vec<Reference> {
        let all = self
            .occurrence_at(path, position)
            .into_iter()
            .flat_map(|it| self.occurrences_of(it.named));
        all.map(|it| Reference {
            location: self.location(it.range),
            is_definition: it.is_definition(),
        })
        .collect()
    }

    /// The name there, if this module exports or imports it.
    pub fn shared_name(&self, path: &Path, position: Position) -> Option<&str> {
        let named = self.occurrence_at(path, position)?.named;
        let symbol = self.symbol_of(&named)?;
        let is_exported = self.model.exports().any(|id| Some(id) == named.symbol);
        (is_exported || symbol.kind == SymbolKind::External).then_some(&symbol.name)
    }

    /// Where this module exports a name (its definition) or imports it (which is not one).
    pub fn find_shared(&self, name: &str) -> Option<Reference> {
        let mut namesakes =
            self.model.symbols().filter(|(_, it)| it.name.eq_ignore_ascii_case(name));
        namesakes.find_map(|(id, symbol)| {
            let is_definition = symbol.kind != SymbolKind::External;
            let location = self.location(named(&self.model, id, symbol).definition);
            (!is_definition || self.model.exports().any(|own| own == id))
                .then_some(Reference { location, is_definition })
        })
    }

    /// The part of the name there that [`Self::rename`] replaces, or why it cannot be renamed.
    pub fn rename_range(&self, path: &Path, position: Position) -> Result<TextRange, String> {
        let occurrence = self.renameable(path, position)?;
        Ok(self.location(self.own_part(occurrence)).range)
    }

    fn renameable(&self, path: &Path, position: Position) -> Result<&Occurrence, String> {
        let occurrence = self.occurrence_at(path, position);
        let occurrence = occurrence.ok_or("only a name that the source defines can be renamed")?;
        let name = self.model.quote(occurrence.range);
        let mut files = self.occurrences_of(occurrence.named).map(|it| self.file(it.range.file));
        if let Some(file) = files.find(|file| file.is_built_in) {
            Err(format!("`{name}` belongs to {}, which is built into lab86", file.name))
        } else if !occurrence.named.is_spelt_out {
            Err(format!("`{name}` is put together from another name: rename that one"))
        } else if matches!(text_of(&self.model, occurrence.named.definition), b"@@" | b"..start") {
            Err(format!("`{name}` has a meaning of its own, which another name would lose"))
        } else {
            Ok(occurrence)
        }
    }

    /// Of `print.next`, the `.next` that its definition has.
    fn own_part(&self, occurrence: &Occurrence) -> SourceRange {
        let (range, defined) =
            (occurrence.range, text_of(&self.model, occurrence.named.definition));
        let is_tail = defined.starts_with(b".") && text_of(&self.model, range).ends_with(defined);
        if is_tail {
            SourceRange { start: range.end - defined.len() as u32, ..range }
        } else {
            range
        }
    }

    pub fn rename(
        &self,
        path: &Path,
        position: Position,
        name: &str,
    ) -> Result<Vec<TextEdit>, String> {
        let named = self.renameable(path, position)?.named;
        let old = text_of(&self.model, named.definition);
        let mark = SCOPE_MARKS.into_iter().find(|mark| old.starts_with(mark.as_bytes()));
        let name = match mark.filter(|mark| !name.starts_with(mark)) {
            Some(mark) => format!("{mark}{name}"),
            None => name.to_owned(),
        };
        self.check_spelling(&name, mark)?;
        let mut ranges: Vec<_> = self.occurrences_of(named).map(|it| self.own_part(it)).collect();
        ranges.iter().try_for_each(|&at| self.check_free(&name, at, &named))?;
        if self.dialect() == Dialect::Nasm {
            ranges.extend(self.derived_names(old));
        }
        let edit = |range| {
            let Location { path, range, .. } = self.location(range);
            TextEdit { path, range, text: name.clone() }
        };
        let mut edits: Vec<_> = ranges.into_iter().map(edit).collect();
        edits.sort();
        Ok(edits)
    }

    /// Where NASM's `print.next` and `point_size` start with the name of their label or structure.
    fn derived_names(&self, old: &[u8]) -> impl Iterator<Item = SourceRange> {
        let derived = self.index().occurrences().filter(move |it| {
            let defined = text_of(&self.model, it.named.definition);
            match text_of(&self.model, it.range).strip_prefix(old) {
                Some(b"_size") => !it.named.is_spelt_out,
                Some(rest @ [b'.', ..]) => rest == defined,
                _ => false,
            }
        });
        derived.map(|it| SourceRange { end: it.range.start + old.len() as u32, ..it.range })
    }

    fn check_spelling(&self, name: &str, mark: Option<&str>) -> Result<(), String> {
        let shown = text::printable(name, 60);
        let adds_mark = mark.is_none() && name.starts_with(['.', '%', '$']);
        let is_whole =
            |token: &crate::ClassifiedToken| (token.end - token.start) as usize == name.len();
        let what = match self
            .model
            .classify(name.as_bytes())
            .first()
            .filter(|it| is_whole(it))
            .map(|it| it.class)
        {
            Some(TokenClass::Name) if !adds_mark && Some(name) != mark && name != "?" => {
                return Ok(());
            }
            Some(TokenClass::Register) => "a register",
            Some(TokenClass::Instruction) => "an instruction",
            Some(TokenClass::Directive) => "a reserved word",
            _ => {
                return Err(format!(
                    "`{shown}` cannot be a name: use letters, digits and `_`, with no digit first"
                ));
            }
        };
        Err(format!("`{shown}` is {what}: choose another name"))
    }

    fn check_free(&self, name: &str, at: SourceRange, renamed: &Named) -> Result<(), String> {
        let (index, file) = (self.index(), self.file(at.file));
        let mut blocks = index.files[at.file.index()].blocks_at(at.start);
        let parameter = blocks.find_map(|block| block.own_name(file, name.as_bytes()));
        let taken = parameter.map(|token| super::index::range_of(at.file, token)).or_else(|| {
            let other = index.look_up(&self.model, at, name.as_bytes())?;
            (!self.are_fields_apart(&other, renamed)).then_some(other.definition)
        });
        match taken.filter(|&other| other != renamed.definition) {
            Some(other) => Err(format!(
                "`{name}` is already defined, at {}: choose another name",
                self.file_and_line(other)
            )),
            None => Ok(()),
        }
    }

    /// Two structures may each have a field of one name.
    fn are_fields_apart(&self, one: &Named, other: &Named) -> bool {
        let structure = |named: &Named| {
            self.symbol_of(named).filter(|symbol| symbol.kind == SymbolKind::Field)?;
            let SourceRange { file, start, .. } = named.definition;
            Some((file, self.index().files[file.index()].blocks_at(start).next()?.bytes.start))
        };
        structure(one).zip(structure(other)).is_some_and(|(one, other)| one != other)
    }

    pub(super) fn file_and_line(&self, range: SourceRange) -> String {
        let file = self.file(range.file);
        format!("{}:{}", text::safe_line(&file.name), file.line_at(range.start))
    }
}
