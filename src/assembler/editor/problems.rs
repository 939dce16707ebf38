//! Errors and warnings, with the edits that mend the mechanical ones.

use serde::Serialize;

use super::{Analysis, Location, TextEdit, TextRange};
use crate::{Diagnostic, Mend, SourceFile};

const MAX_MESSAGE_CHARS: usize = 500;
const MAX_TITLE_CHARS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    /// One that is about a whole file is on that file's first line.
    #[serde(flatten)]
    pub location: Location,
    pub severity: Severity,
    pub message: String,
    /// What to do, in words.
    pub fix: Option<String>,
    pub quick_fixes: Vec<QuickFix>,
    /// If the line calls a macro, the lines that lead from it to the fault.
    pub notes: Vec<ProblemNote>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct QuickFix {
    pub title: String,
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ProblemNote {
    #[serde(flatten)]
    pub location: Location,
    pub message: String,
}

impl Analysis {
    /// In the main file and in those that it includes.
    pub fn problems(&self) -> Vec<Problem> {
        self.diagnostics.iter().map(|diagnostic| self.problem(diagnostic)).collect()
    }

    fn problem(&self, diagnostic: &Diagnostic) -> Problem {
        let shown = |text: &String| text::printable(text, MAX_MESSAGE_CHARS);
        let pinpoint = diagnostic.pinpoint.as_deref().cloned().unwrap_or_default();
        let note = |note: &Diagnostic| ProblemNote {
            location: self.locate(note),
            message: shown(&note.message),
        };
        let place = self.file_of(diagnostic).filter(|file| !file.is_built_in);
        let mend = |mend| place.map(|file| quick_fix(file, mend));
        Problem {
            location: self.locate(diagnostic),
            severity: if diagnostic.is_warning { Severity::Warning } else { Severity::Error },
            message: shown(&diagnostic.message),
            fix: diagnostic.fix.as_ref().map(shown),
            quick_fixes: pinpoint.mends.iter().filter_map(mend).collect(),
            notes: pinpoint.notes.iter().map(note).collect(),
        }
    }

    fn file_of(&self, diagnostic: &Diagnostic) -> Option<&SourceFile> {
        let named = self.files().iter().find(|file| Some(&file.name) == diagnostic.file.as_ref());
        named.or(self.files().first())
    }

    fn locate(&self, diagnostic: &Diagnostic) -> Location {
        let line = diagnostic.line.unwrap_or(1);
        let Some(file) = self.file_of(diagnostic) else {
            let text = diagnostic.text.clone().unwrap_or_default();
            let at = |column| super::Position { line: line.saturating_sub(1), column };
            let range = TextRange { start: at(0), end: at(text.encode_utf16().count() as u32) };
            return Location { path: self.main.clone(), range, is_built_in: false };
        };
        let text = file.line(line).unwrap_or_default().trim_end();
        let whole = text.chars().take_while(|it| it.is_whitespace()).count()..text.chars().count();
        let columns = diagnostic.pinpoint.as_ref().map_or(whole, |own| own.columns.clone());
        let range = file.range_of_columns(line, columns);
        Location { path: file.path.clone(), range, is_built_in: file.is_built_in }
    }
}

fn quick_fix(file: &SourceFile, &Mend { line, ref columns, ref text }: &Mend) -> QuickFix {
    let source = file.line(line).unwrap_or_default();
    let quoted = |text: &str| format!("`{}`", text::printable(text, MAX_TITLE_CHARS));
    let old: String = source.chars().take(columns.end).skip(columns.start).collect();
    let lines: Vec<_> = text.lines().map(str::trim).map(quoted).collect();
    let title = match (old.is_empty(), text.is_empty()) {
        (_, true) => format!("Delete {}", quoted(&old)),
        (true, _) => format!("Insert {}", lines.join(", then ")),
        _ => format!("Write {}", lines.join(", then ")),
    };
    // A further line starts under the first, whatever mixture of tabs and labels came before.
    let indent: String =
        source.chars().take(columns.start).map(|it| if it == '\t' { it } else { ' ' }).collect();
    let edit = TextEdit {
        path: file.path.clone(),
        range: file.range_of_columns(line, columns.clone()),
        text: text.replace('\n', &format!("\n{indent}")),
    };
    QuickFix { title, edits: vec![edit] }
}
