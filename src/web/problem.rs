//! Errors, warnings and findings in the one form that the page lists and marks.

use assembler::{BuildError, Diagnostic};
use engine::check::Finding;
use engine::folder_of;
use serde::{Deserialize, Serialize};
use std::path::Path;
use tsify::Tsify;

/// A line of a project's file, counted from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Line {
    pub file: String,
    pub line: u32,
}

impl Line {
    /// A build names files from the folder of its `main` one.
    pub fn beside(main: &Path, name: &str, line: u32) -> Self {
        let path = assembler::files::without_dots(&folder_of(main).join(name));
        Self { file: path.to_string_lossy().into_owned(), line }
    }
}

/// Lines count from 0, and columns in UTF-16.
#[derive(Clone, Copy, Debug, Serialize, Tsify)]
pub struct Extent {
    pub start: (u32, u32),
    pub end: (u32, u32),
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Repair {
    pub title: String,
    pub edits: Vec<(Extent, String)>,
}

#[derive(Clone, Debug, Default, Serialize, Tsify)]
pub struct Problem {
    /// `error`, `warning`, or a finding's kind.
    pub kind: &'static str,
    pub at: Option<Line>,
    /// Without one, it is about the whole line.
    pub extent: Option<Extent>,
    pub message: String,
    pub fix: Option<String>,
    pub repairs: Vec<Repair>,
    /// Other lines that bear on it, each with how.
    pub related: Vec<(String, Line)>,
}

impl Problem {
    pub fn diagnosed(diagnostic: &Diagnostic, main: &Path) -> Self {
        let Diagnostic { is_warning, file, line, message, fix, .. } = diagnostic.clone();
        let at = file.as_ref().zip(line).map(|(file, line)| Line::beside(main, file, line));
        Self {
            kind: if is_warning { "warning" } else { "error" },
            message: file
                .filter(|_| at.is_none())
                .map_or(message.clone(), |file| format!("{file}: {message}")),
            at,
            fix,
            ..Self::default()
        }
    }

    pub fn found(finding: &Finding, main: &Path) -> Self {
        let [at, cause] = [&finding.location, &finding.cause]
            .map(|it| it.as_ref().map(|it| Line::beside(main, &it.file, it.line)));
        let cause = cause.filter(|cause| Some(cause) != at.as_ref());
        Self {
            kind: finding.kind.name(),
            at,
            message: finding.message.clone(),
            fix: Some(finding.fix.clone()),
            related: Vec::from_iter(cause.map(|line| ("caused".into(), line))),
            ..Self::default()
        }
    }

    /// Why a program did not build or load.
    pub fn all_of(error: &anyhow::Error, main: &Path) -> Vec<Self> {
        match error.downcast_ref::<BuildError>() {
            Some(build) => build.errors.iter().map(|error| Self::diagnosed(error, main)).collect(),
            None => vec![Self { kind: "error", message: format!("{error:#}"), ..Self::default() }],
        }
    }
}
