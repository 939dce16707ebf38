//! Errors and warnings, printed as a compiler prints them.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::SourceFile;
use text::printable;

/// Later errors mostly follow from the first ones.
const MAX_SHOWN_ERRORS: usize = 20;
const MAX_SHOWN_CHARS: usize = 300;
/// Of one line of source.
const MAX_KEPT_CHARS: usize = 2000;

/// One error or warning.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub is_warning: bool,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The source text of that line.
    pub text: Option<String>,
    pub message: String,
    pub fix: Option<String>,
    pub pinpoint: Option<Box<Pinpoint>>,
}

/// Where on its line a fault is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pinpoint {
    /// In characters, from 0.
    pub columns: Range<usize>,
    /// If the line calls a macro, the lines that lead from it to the fault.
    pub notes: Vec<Diagnostic>,
    /// The ways to carry out the fix, where it is mechanical.
    pub mends: Vec<Mend>,
}

/// Text to put in place of some characters of the diagnostic's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mend {
    pub line: u32,
    pub columns: Range<usize>,
    /// Further lines are to be indented like the first.
    pub text: String,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::error(message) }
    }

    pub fn in_file(self, name: &str) -> Self {
        Self { file: Some(name.to_owned()), ..self }
    }

    pub fn at(self, file: &SourceFile, line: u32) -> Self {
        let text =
            file.line(line).map(|text| text.trim_end().chars().take(MAX_KEPT_CHARS).collect());
        Self { line: Some(line), text, ..self.in_file(&file.name) }
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(crate) fn with_columns(self, columns: Range<usize>) -> Self {
        Self { pinpoint: Some(Box::new(Pinpoint { columns, ..Pinpoint::default() })), ..self }
    }

    pub(crate) fn with_details(mut self, notes: Vec<Self>, mends: Vec<Mend>) -> Self {
        if let Some(pinpoint) = &mut self.pinpoint {
            (pinpoint.notes, pinpoint.mends) = (notes, mends);
        }
        self
    }

    /// The line of source, with the fault or else the whole of it underlined.
    fn draw_line(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(line), Some(text)) = (self.line, &self.text) else {
            return Ok(());
        };
        let indent = text.chars().take_while(|c| c.is_whitespace()).count();
        let shown = printable(text.trim_start(), MAX_SHOWN_CHARS);
        let byte_at = |column: usize| {
            let character = shown.char_indices().nth(column.saturating_sub(indent));
            character.map_or(shown.len(), |(index, _)| index)
        };
        let columns = self.pinpoint.as_ref().map_or(0..usize::MAX, |own| own.columns.clone());
        let underline = AnnotationKind::Primary.span(byte_at(columns.start)..byte_at(columns.end));
        let snippet = Snippet::source(&shown).line_start(line as usize).annotation(underline);
        let drawn = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        let mut rows = drawn.lines().filter(|row| row.trim() != "|");
        rows.try_for_each(|row| write!(f, "\n    {row}"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |text: &str| printable(text, MAX_SHOWN_CHARS);
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", shown(file))?,
            (Some(file), None) => write!(f, "{}: ", shown(file))?,
            (None, _) => {}
        }
        let severity = if self.is_warning { "warning" } else { "error" };
        write!(f, "{severity}: {}", shown(&self.message))?;
        self.draw_line(f)?;
        for note in self.pinpoint.iter().flat_map(|pinpoint| &pinpoint.notes) {
            let (file, line) = (note.file.as_deref().unwrap_or_default(), note.line.unwrap_or(0));
            write!(f, "\n  note: {}, at {}:{line}", shown(&note.message), shown(file))?;
            note.draw_line(f)?;
        }
        if let Some(fix) = &self.fix {
            write!(f, "\n  fix: {}", shown(fix))?;
        }
        Ok(())
    }
}

/// Why a build failed: at least one error.
#[derive(Clone, Debug)]
pub struct BuildError {
    pub errors: Vec<Diagnostic>,
}

impl From<Diagnostic> for BuildError {
    fn from(error: Diagnostic) -> Self {
        Self { errors: vec![error] }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> =
            self.errors.iter().take(MAX_SHOWN_ERRORS).map(ToString::to_string).collect();
        f.write_str(&shown.join("\n"))?;
        match self.errors.len() - shown.len() {
            0 => Ok(()),
            rest => write!(f, "\n... and {rest} more"),
        }
    }
}

impl std::error::Error for BuildError {}
