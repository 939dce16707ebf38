//! Each section's spans and labels, which the source map places once their addresses are known.

use std::sync::Arc;

use super::{SourceModel, SymbolKind};
use crate::source_map::{ModelIndex, Section};
use crate::{Label, Span};

/// How the names start that macros make up.
const GENERATED_PREFIXES: [&str; 2] = ["..@", "??"];

impl SourceModel {
    /// In the order of the sections' ids.
    pub(crate) fn section_maps(self: &Arc<Self>) -> Vec<Section> {
        let empty = |name: &String| Section {
            name: name.clone(),
            model: Some(self.clone()),
            ..Section::default()
        };
        let mut sections: Vec<_> =
            self.sections.iter().map(|section| empty(&section.name)).collect();
        let place = |range| {
            let outermost = self.sources.outermost(range);
            (outermost.file.index(), self.sources.line_of(outermost))
        };
        for (index, statement) in self.records.statements.iter().enumerate() {
            if let (Some(section), 1..) = (statement.section, statement.length) {
                let (file, line) = place(statement.range);
                sections[usize::from(section.0)].spans.push(Span {
                    start: statement.start,
                    length: statement.length,
                    file,
                    line,
                    content: statement.content,
                    element_size: statement.element_size,
                    holds_address: statement.holds_address,
                    statement: Some(ModelIndex::new(index)),
                });
            }
        }
        let mut symbols: Vec<_> = self.symbols().collect();
        symbols.sort_by_key(|(_, symbol)| symbol.order);
        for (id, symbol) in symbols {
            if let (Some(section), Some(offset)) = (symbol.section, symbol.value)
                && matches!(
                    symbol.kind,
                    SymbolKind::Label | SymbolKind::Variable | SymbolKind::Procedure
                )
                && !GENERATED_PREFIXES.iter().any(|prefix| symbol.name.starts_with(prefix))
            {
                sections[usize::from(section.0)].labels.push(Label {
                    name: symbol.name.clone(),
                    offset: offset as u32,
                    defined_at: Some(place(symbol.definition)),
                    element_size: 0,
                    length: 0,
                    symbol: Some(ModelIndex::new(id.index())),
                });
            }
        }
        sections.iter_mut().for_each(|section| section.spans.sort_by_key(|span| span.start));
        sections
    }
}
