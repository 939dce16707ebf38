//! Turns the last pass into diagnostics, the source model, and each section's part of the source map.

use std::sync::Arc;

use super::Assembly;
use super::symbols::SymbolEntry;
use crate::mistake::Mistake;
use crate::model::{ListedSection, SourceModel, Symbol, SymbolKind};
use crate::quantity::Anchor;
use crate::source::{ExpansionId, SourceRange};
use crate::source_map::Section;
use crate::{Assembled, BuildError, Diagnostic, Mend, Translation, advice};

/// Of a longer chain of macro calls, the innermost ones are shown.
const MAX_NOTES: usize = 4;

impl Assembly<'_> {
    /// `addresses` are those of the sections, where they are known. `make` is called if there is no error.
    pub(super) fn finish(
        mut self,
        addresses: &[i64],
        make: impl FnOnce(&SourceModel, Vec<Section>, Vec<Diagnostic>) -> Assembled,
    ) -> Translation {
        let errors = match self.budget.refusal.take() {
            Some(refusal) => vec![refusal],
            None => std::mem::take(&mut self.errors),
        };
        let warnings = std::mem::take(&mut self.warnings);
        let (errors, warnings) = (self.diagnostics(errors), self.diagnostics(warnings));
        let symbols = self.symbols.entries.iter().map(|entry| self.describe(entry)).collect();
        let sections = self.sections.buffers.into_iter().enumerate().map(|(index, buffer)| {
            let address = addresses.get(index).copied().unwrap_or(0);
            ListedSection { name: buffer.attributes.name, address, bytes: buffer.bytes }
        });
        let (syntax, records) = (self.syntax, self.records);
        let model = SourceModel::new(
            syntax,
            self.sources,
            self.atoms,
            records,
            symbols,
            sections.collect(),
        );
        let model = Arc::new(model);
        let result = if errors.is_empty() {
            Ok(make(&model, model.section_maps(), warnings))
        } else {
            Err(BuildError { errors })
        };
        Translation { result, model, work: self.budget.work }
    }

    fn describe(&self, entry: &SymbolEntry) -> Option<Symbol> {
        let binding = entry.binding.as_ref()?;
        let section = match binding.value.anchor() {
            Some(Anchor::Section(id)) if !binding.value.has_registers() => Some(id),
            _ => None,
        };
        let typed_extent = binding.data_type.as_ref().map(|data_type| data_type.size());
        let extent = entry.end.map(|end| end.wrapping_sub(binding.value.constant) as u32);
        let is_number = binding.kind == SymbolKind::Local || binding.value.as_number().is_some();
        Some(Symbol {
            name: self.atoms.text(binding.name),
            kind: binding.kind,
            value: (is_number || section.is_some()).then_some(binding.value.constant),
            data_type: binding.data_type.clone(),
            definition: binding.range,
            extent: extent.or(typed_extent),
            section,
            order: entry.order,
        })
    }

    /// In the order of the source.
    fn diagnostics(&self, mut mistakes: Vec<Mistake>) -> Vec<Diagnostic> {
        mistakes.sort_by_key(|mistake| {
            let range = self.sources.outermost(mistake.range);
            (range.file, range.start)
        });
        mistakes.into_iter().map(|mistake| self.diagnostic(mistake)).collect()
    }

    /// Inside a macro it is at the calling line, with a note for each line on the way to the fault.
    fn diagnostic(&self, mistake: Mistake) -> Diagnostic {
        let Mistake { is_warning, range, message, fix, mends } =
            advice::with_plain_quotes(mistake, &self.sources);
        let mut notes = Vec::new();
        let mut inner = range;
        for expansion in self.sources.calls(range).take(MAX_NOTES) {
            let note = format!("in the macro `{}`", self.atoms.text(expansion.name));
            notes.insert(0, self.locate(Diagnostic::error(note), inner));
            inner = expansion.call;
        }
        let diagnostic = Diagnostic { is_warning, fix, ..Diagnostic::error(message) };
        let outermost = self.sources.outermost(range);
        let mends = mends.into_iter().filter_map(|(at, text)| self.mend(outermost, at, text));
        self.locate(diagnostic, outermost).with_details(notes, mends.collect())
    }

    /// A macro's body is left alone, since its other calls may be right.
    fn mend(&self, blamed: SourceRange, at: SourceRange, text: String) -> Option<Mend> {
        let file = self.sources.file(at.file);
        let line = file.line_at(at.start);
        let is_in_place = at.file == blamed.file && at.expansion == ExpansionId::NONE;
        let columns = file.column_at(at.start)..file.column_at(at.end);
        (is_in_place && line == file.line_at(at.end)).then_some(Mend { line, columns, text })
    }

    /// The default range stands for the whole of the main file.
    fn locate(&self, diagnostic: Diagnostic, range: SourceRange) -> Diagnostic {
        let file = self.sources.file(range.file);
        if range == SourceRange::default() {
            return diagnostic.in_file(&file.name);
        }
        let line = file.line_at(range.start);
        let end = range.end.clamp(range.start, file.bytes_of_line(line).end.max(range.start));
        diagnostic.at(file, line).with_columns(file.column_at(range.start)..file.column_at(end))
    }
}
