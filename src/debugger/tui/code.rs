//! The code pane: a source file, or the disassembly, with a cursor.

use anyhow::Result;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::theme;
use engine::debugger::Debugger;
use engine::debugger::SourceLine;
use engine::debugger::Trigger;
use machine::memory::{Far, Linear};
use text::printable;

/// A breakpoint's mark, a line's number and the arrow.
pub const GUTTER_WIDTH: u16 = 6;
const TAB_WIDTH: usize = 8;
/// How much of a line can be scrolled into sight.
const MAX_COLUMNS: usize = 1000;
/// The most instructions that one key moves the cursor by.
const MAX_LEAP: usize = 100;

#[derive(Clone, Copy)]
enum Cursor {
    Source { file: usize, line: u32 },
    Instruction(Far),
}

pub struct Listing {
    cursor: Cursor,
    /// The first line of source in sight, and the first column.
    top: u32,
    left: usize,
    pub prefers_disassembly: bool,
    /// The rows that were last drawn.
    in_sight: Vec<Cursor>,
}

impl Listing {
    pub fn new(debugger: &Debugger) -> Self {
        let cursor = Cursor::Instruction(debugger.position());
        let mut listing =
            Self { cursor, top: 1, left: 0, prefers_disassembly: false, in_sight: Vec::new() };
        listing.show(debugger, debugger.position());
        listing
    }

    pub fn show(&mut self, debugger: &Debugger, at: Far) {
        self.cursor = match debugger.line_at(at.linear()).filter(|_| !self.prefers_disassembly) {
            Some(span) => Cursor::Source { file: span.file, line: span.line },
            None => Cursor::Instruction(at),
        };
    }

    pub fn toggle_disassembly(&mut self, debugger: &Debugger) {
        self.prefers_disassembly ^= true;
        self.show(debugger, debugger.position());
    }

    pub fn next_file(&mut self, debugger: &Debugger) {
        let next = if let Cursor::Source { file, .. } = self.cursor { file + 1 } else { 0 };
        if let Some(file) = next.checked_rem(debugger.files().len()) {
            self.cursor = Cursor::Source { file, line: 1 };
        }
    }

    pub fn move_cursor(&mut self, debugger: &Debugger, rows: isize) {
        let leap = rows.unsigned_abs().min(MAX_LEAP);
        match &mut self.cursor {
            Cursor::Source { file, line } => {
                let last = debugger.files()[*file].text.lines().count().max(1);
                *line = (*line as usize).saturating_add_signed(rows).clamp(1, last) as u32;
            }
            Cursor::Instruction(at) if rows < 0 => {
                *at = *debugger.instructions_before(*at, leap).first().unwrap_or(at);
            }
            Cursor::Instruction(at) => {
                *at = debugger.disassemble(*at).nth(leap).map_or(*at, |it| it.at)
            }
        }
    }

    /// Says whether there is such a row in sight.
    pub fn select_row(&mut self, row: usize) -> bool {
        self.in_sight.get(row).inspect(|&&cursor| self.cursor = cursor).is_some()
    }

    pub fn scroll_sideways(&mut self, tabs: isize) {
        self.left = self.left.saturating_add_signed(tabs * TAB_WIDTH as isize).min(MAX_COLUMNS);
    }

    /// The code at the cursor: its name in a command, and its addresses.
    pub fn target(&self, debugger: &Debugger) -> Result<(String, Vec<Linear>)> {
        Ok(match self.cursor {
            Cursor::Source { file, line } => {
                let (line, addresses) = debugger.code_from_line(file, line)?;
                (format!("{}:{line}", debugger.files()[file].name), addresses)
            }
            Cursor::Instruction(at) => (at.to_string(), vec![at.linear()]),
        })
    }

    pub fn title(&self, debugger: &Debugger) -> String {
        match self.cursor {
            Cursor::Source { file, .. } => printable(&debugger.files()[file].name, 60),
            Cursor::Instruction(_) => "Disassembly".into(),
        }
    }

    pub fn lines(
        &mut self,
        debugger: &Debugger,
        width: usize,
        height: usize,
    ) -> Vec<Line<'static>> {
        let rows = match self.cursor {
            Cursor::Source { file, line } => self.source(debugger, file, line, height as u32),
            Cursor::Instruction(at) => disassembly(debugger, at, height),
        };
        self.in_sight = rows.iter().map(|row| row.place).collect();
        rows.into_iter().map(|row| row.into_line(self.left, width)).collect()
    }

    fn source(&mut self, debugger: &Debugger, file: usize, cursor: u32, height: u32) -> Vec<Row> {
        let margin = height / 5;
        if !(self.top..self.top + height).contains(&cursor) {
            self.top = cursor.saturating_sub(height / 2);
        }
        self.top = self.top.min(cursor.saturating_sub(margin));
        self.top = self.top.max((cursor + margin + 1).saturating_sub(height)).max(1);

        let line_of = |address| {
            debugger.line_at(address).filter(|span| span.file == file).map(|span| span.line)
        };
        let addresses = debugger.breakpoints().iter().flat_map(|point| match &point.trigger {
            Trigger::Code(addresses) => &addresses[..],
            _ => &[],
        });
        let breakpoints: Vec<_> = addresses.filter_map(|&address| line_of(address)).collect();
        let row = |number| {
            debugger.files()[file].line(number)?;
            let pieces = debugger.coloured_line(SourceLine { file, line: number }).into_iter();
            Some(Row {
                pieces: pieces.map(|(text, class)| (text, theme::of_token(class))).collect(),
                place: Cursor::Source { file, line: number },
                gutter: format!("{number:>4}"),
                has_breakpoint: breakpoints.contains(&number),
                is_current: current(debugger).and_then(line_of) == Some(number),
                is_selected: number == cursor,
            })
        };
        (self.top..self.top + height).map_while(row).collect()
    }
}

fn current(debugger: &Debugger) -> Option<Linear> {
    (!debugger.is_moving() || debugger.is_waiting_for_key()).then(|| debugger.position().linear())
}

fn disassembly(debugger: &Debugger, cursor: Far, height: usize) -> Vec<Row> {
    let first = *debugger.instructions_before(cursor, height / 3).first().unwrap_or(&cursor);
    let rows = debugger.disassemble(first).take(height).map(|line| {
        let address = line.at.linear();
        let label = debugger.label_at(address).map(|label| format!("  {label}"));
        Row {
            pieces: vec![
                (format!(" {:<28} ", line.text), theme::PLAIN),
                (format!("; {}{}", line.bytes, label.unwrap_or_default()), theme::FAINT),
            ],
            place: Cursor::Instruction(line.at),
            gutter: line.at.to_string(),
            has_breakpoint: debugger.breakpoints().iter().any(|point| point.is_at(address)),
            is_current: current(debugger) == Some(address),
            is_selected: line.at == cursor,
        }
    });
    rows.collect()
}

struct Row {
    place: Cursor,
    gutter: String,
    pieces: Vec<(String, Style)>,
    has_breakpoint: bool,
    is_current: bool,
    is_selected: bool,
}

impl Row {
    fn into_line(self, left: usize, width: usize) -> Line<'static> {
        let mut spans = vec![
            Span::styled(if self.has_breakpoint { "●" } else { " " }, theme::ALARM),
            Span::styled(
                self.gutter,
                if self.is_selected { theme::SELECTED } else { theme::FAINT },
            ),
            Span::styled(if self.is_current { "▶" } else { " " }, theme::LABEL),
        ];
        let mut column = 0;
        for (text, style) in
            self.pieces.into_iter().chain([(" ".repeat(left + width), theme::PLAIN)])
        {
            let text = expand_tabs(&text, column);
            let shown: String = text.chars().skip(left.saturating_sub(column)).collect();
            column += text.chars().count();
            spans.push(Span::styled(shown, if self.is_current { theme::CURRENT } else { style }));
        }
        Line::from(spans)
    }
}

/// For text that starts in `column`.
fn expand_tabs(text: &str, column: usize) -> String {
    let mut expanded = String::new();
    for (index, piece) in text.split('\t').take(MAX_COLUMNS).enumerate() {
        if index > 0 {
            expanded += &" ".repeat(TAB_WIDTH - (column + expanded.chars().count()) % TAB_WIDTH);
        }
        expanded += &printable(piece, MAX_COLUMNS);
    }
    expanded
}
