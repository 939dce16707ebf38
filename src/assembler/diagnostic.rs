//! Errors and warnings, printed as a compiler prints them.

use std::fmt;

use super::SourceFile;
use text::printable;

/// Later errors mostly follow from the first ones.
const MAX_SHOWN_ERRORS: usize = 20;
const MAX_SHOWN_CHARS: usize = 300;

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
        let text = file.line(line).map(|text| text.trim().to_owned());
        Self { line: Some(line), text, ..self.in_file(&file.name) }
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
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
        if let (Some(line), Some(text)) = (self.line, &self.text) {
            write!(f, "\n{line:>5} | {}", shown(text))?;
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
