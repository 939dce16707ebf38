//! The files that a run leaves: its screen, screenshot and report.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use super::messages;
use crate::display::screenshot;
use crate::session::{Report, Session};
use machine::Capture;

/// In place of a file's name.
const STDOUT: &str = "-";

#[derive(Clone, Debug)]
pub struct Outputs {
    pub screen: Option<PathBuf>,
    pub screenshot: Option<PathBuf>,
    pub report: Option<PathBuf>,
    pub audio: Option<PathBuf>,
    /// Where DOS's standard output is redirected.
    pub stdout: Option<PathBuf>,
    pub trace: Option<PathBuf>,
    pub record: Option<PathBuf>,
    pub capture: Capture,
}

impl Outputs {
    pub fn has_results(&self) -> bool {
        self.results().next().is_some() || self.audio.is_some() || self.takes_stdout()
    }

    /// Whether stdout is kept for one of the results.
    pub fn takes_stdout(&self) -> bool {
        self.results().chain(&self.trace).any(|path| path == Path::new(STDOUT))
    }

    fn results(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.screen, &self.screenshot, &self.report].into_iter().flatten()
    }

    /// The file that DOS's standard output goes to, unless that is lab86's own stdout.
    pub fn stdout_file(&self) -> Option<&Path> {
        self.stdout.as_deref().filter(|&path| path != Path::new(STDOUT))
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.results().chain(&self.audio).chain(&self.stdout).chain(&self.trace).chain(&self.record)
    }

    /// Where the trace goes, if one was asked for.
    pub fn open_trace(&self) -> Result<Option<Box<dyn io::Write>>> {
        let Some(path) = &self.trace else { return Ok(None) };
        if path == Path::new(STDOUT) {
            return Ok(Some(Box::new(io::stdout())));
        }
        let file =
            fs::File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Some(Box::new(file)))
    }

    /// Writes all that it can, and gives the failures.
    pub fn write(&self, session: &Session, report: &Report) -> Vec<anyhow::Error> {
        let screen = std::cell::LazyCell::new(|| session.machine().screen(self.capture));
        let written = [
            write(&self.screen, || Ok(screen.text().into_bytes())),
            write(&self.screenshot, || Ok(screenshot::encode(&screen.frame())?)),
            write(&self.report, || Ok((serde_json::to_string_pretty(report)? + "\n").into_bytes())),
        ];
        written.into_iter().filter_map(Result::err).collect()
    }
}

fn write(path: &Option<PathBuf>, contents: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let bytes = contents()?;
    let written = if path == Path::new(STDOUT) {
        messages::write_stdout(&bytes)
    } else {
        fs::write(path, bytes)
    };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Whether both name one ordinary file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file()
        && fs::canonicalize(one)
            .is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}
