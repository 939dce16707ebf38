//! The listing: each line with its address and bytes, then the symbols.

use std::fmt::Write;

use super::{SourceModel, StatementView, Symbol, SymbolKind};
use crate::source::FileId;

const BYTES_PER_ROW: usize = 8;
/// Longer data is cut short, with a count of the rest.
const MAX_ROWS_OF_BYTES: usize = 8;
const BYTES_WIDTH: usize = 3 * BYTES_PER_ROW;
const MAX_TEXT_CHARS: usize = 500;

struct Lister<'a> {
    model: &'a SourceModel,
    text: String,
    file: Option<FileId>,
    /// For each file, the last line that has been shown.
    shown: Vec<u32>,
}

impl SourceModel {
    /// In a module, addresses count from its own part of each segment, and are not yet linked.
    pub fn listing(&self) -> String {
        let shown = vec![0; self.files().len()];
        let mut lister = Lister { model: self, text: String::new(), file: None, shown };
        self.statements().filter(|own| own.length() > 0).for_each(|own| lister.statement(&own));
        if let Some(main) = self.files().first() {
            lister.show_lines_before(FileId::MAIN, main.line_at(u32::MAX) + 1);
        }
        lister.symbols();
        lister.text
    }
}

impl Lister<'_> {
    fn row(&mut self, line: Option<u32>, address: Option<i64>, bytes: &str, source: &str) {
        let line = line.map(|line| line.to_string()).unwrap_or_default();
        let address = address.map(|address| format!("{:04X}", address as u32)).unwrap_or_default();
        let source = text::printable(source, MAX_TEXT_CHARS);
        let row = format!("{line:>6} {address:>5}  {bytes:<BYTES_WIDTH$} {source}");
        _ = writeln!(self.text, "{}", row.trim_end());
    }

    fn show_lines_before(&mut self, id: FileId, line: u32) {
        let file = self.model.sources.file(id);
        if self.file.replace(id) != Some(id) {
            _ = writeln!(self.text, "; {}", text::safe_line(&file.name));
        }
        for number in self.shown[id.index()] + 1..line {
            if let Some(source) = file.line(number) {
                self.row(Some(number), None, "", source);
            }
        }
        self.shown[id.index()] = self.shown[id.index()].max(line);
    }

    fn statement(&mut self, statement: &StatementView) {
        let sources = &self.model.sources;
        let outermost = statement.written_at();
        let line = sources.line_of(outermost);
        let is_new = self.shown[outermost.file.index()] < line;
        self.show_lines_before(outermost.file, line);
        let source = sources.file(outermost.file).line(line).unwrap_or_default();
        if outermost == statement.range() {
            return self.bytes(statement, Some(line), source);
        }
        if is_new {
            self.row(Some(line), None, "", source);
        }
        let in_macro =
            sources.file(statement.range().file).line(sources.line_of(statement.range()));
        self.bytes(statement, None, &format!("+ {}", in_macro.unwrap_or_default().trim_start()));
    }

    fn bytes(&mut self, statement: &StatementView, line: Option<u32>, source: &str) {
        let (address, bytes) = (statement.address(), statement.bytes());
        if bytes.is_empty() {
            let reserved = format!("({} reserved)", statement.length());
            return self.row(line, Some(address), &reserved, source);
        }
        for (index, row) in bytes.chunks(BYTES_PER_ROW).take(MAX_ROWS_OF_BYTES).enumerate() {
            let hex: Vec<_> = row.iter().map(|byte| format!("{byte:02X}")).collect();
            let (line, source) = if index == 0 { (line, source) } else { (None, "") };
            let address = address.wrapping_add((index * BYTES_PER_ROW) as i64);
            self.row(line, Some(address), &hex.join(" "), source);
        }
        if let rest @ 1.. = bytes.len().saturating_sub(BYTES_PER_ROW * MAX_ROWS_OF_BYTES) {
            self.row(None, None, &format!("({rest} more)"), "");
        }
    }

    fn symbols(&mut self) {
        let has_value =
            |symbol: &&Symbol| symbol.value.is_some() && symbol.kind != SymbolKind::Macro;
        let mut symbols: Vec<_> =
            self.model.symbols().map(|(_, own)| own).filter(has_value).collect();
        symbols.sort_by_key(|symbol| &symbol.name);
        self.text += "\n; symbols\n";
        for symbol in symbols {
            let section = symbol.section.map(|id| self.model.section(id));
            let value =
                symbol.value.unwrap_or(0).wrapping_add(section.map_or(0, |own| own.address));
            let kind = format!("{:?}", symbol.kind).to_lowercase();
            let place = section.map(|section| format!(" in {}", section.name)).unwrap_or_default();
            let row = format!(
                "{:<31} {:>8}  {kind}{place}",
                symbol.name,
                format!("{:04X}", value as u32)
            );
            _ = writeln!(self.text, "{}", text::safe_line(&row));
        }
    }
}
