//! A file's definitions as a tree, and the stretches that can be folded.

use std::path::Path;

use serde::Serialize;

use super::index::text_of;
use super::{Analysis, Role, TextRange};
use crate::{Dialect, SymbolKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OutlineItem {
    pub name: String,
    pub role: Role,
    /// As in "12 bytes" or "= 80".
    pub detail: String,
    /// All of it: a procedure to its end, and a NASM label to the next that is not local.
    pub range: TextRange,
    pub name_range: TextRange,
    pub children: Vec<OutlineItem>,
}

impl Analysis {
    pub fn outline(&self, path: &Path) -> Vec<OutlineItem> {
        let Some(id) = self.file_id(path) else { return Vec::new() };
        let (file, names) = (self.file(id), &self.index().files[id.index()]);
        let mut items = Vec::new();
        for occurrence in names.occurrences.iter().filter(|it| it.is_definition()) {
            let (at, written) = (occurrence.range, text_of(&self.model, occurrence.range));
            let Some(symbol) = self.symbol_of(&occurrence.named).filter(|_| written != b"@@")
            else {
                continue;
            };
            let own_block = names
                .blocks_at(at.start)
                .next()
                .filter(|block| at.end <= block.header_end && symbol.kind != SymbolKind::Local);
            let line = file.bytes_of_line(file.line_at(at.start));
            let extent = own_block.map_or(at.start..line.end, |block| block.bytes.clone());
            let item = OutlineItem {
                name: self.model.quote(at),
                role: self.role_of(&occurrence.named),
                detail: self.summary(symbol),
                range: file.text_range(extent),
                name_range: file.text_range(at.start..at.end),
                children: Vec::new(),
            };
            place(&mut items, item, self.dialect() == Dialect::Nasm && written.starts_with(b"."));
        }
        if self.dialect() == Dialect::Nasm {
            stretch_labels(&mut items, file.position(file.bytes.trim_ascii_end().len() as u32));
        }
        items
    }

    /// Procedures, macros, structures and segments, and in NASM the code under each label.
    pub fn folds(&self, path: &Path) -> Vec<TextRange> {
        let Some(id) = self.file_id(path) else { return Vec::new() };
        let blocks = self.index().files[id.index()].blocks.iter();
        let mut folds: Vec<_> =
            blocks.map(|block| self.file(id).text_range(block.bytes.clone())).collect();
        if self.dialect() == Dialect::Nasm {
            folds.extend(
                self.outline(path).iter().filter(|it| it.role == Role::Label).map(|it| it.range),
            );
        }
        folds.retain(|fold| fold.start.line < fold.end.line);
        folds.sort();
        folds
    }
}

/// Puts an item under the latest one that holds it. A local label goes under the latest label.
fn place(items: &mut Vec<OutlineItem>, item: OutlineItem, is_local: bool) {
    let is_block = |it: &OutlineItem| it.range.start.line < it.range.end.line;
    let is_scope = |it: &OutlineItem| {
        matches!(it.role, Role::Label | Role::Variable) && !it.name.starts_with('.')
    };
    match items.last_mut() {
        Some(last) if is_block(last) && item.range.end <= last.range.end => {
            place(&mut last.children, item, false)
        }
        Some(last) if is_local && is_scope(last) => {
            last.range.end = item.range.end;
            last.children.push(item);
        }
        _ => items.push(item),
    }
}

fn stretch_labels(items: &mut [OutlineItem], end_of_file: super::Position) {
    let mut end = end_of_file;
    for item in items.iter_mut().rev() {
        if item.role == Role::Label {
            item.range.end = item.range.end.max(end);
        }
        end = super::Position { line: item.range.start.line.saturating_sub(1), column: 0 };
    }
}
