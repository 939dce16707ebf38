//! The forms that results are written in. Each streams, and treats every name and text as hostile.

mod html;
mod junit;
mod spreadsheet;
mod terminal;

use std::io::Write;

use anyhow::Result;

use super::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportFormat {
    /// A class gets a table, and its failures in full only if `is_verbose`.
    Terminal {
        is_verbose: bool,
    },
    Json,
    Junit,
    Csv,
    Html,
}

impl ReportFormat {
    /// Whether a file that starts so is a report of this kind from lab86.
    pub fn opens(self, start: &[u8]) -> bool {
        let opening = match self {
            Self::Terminal { .. } => return false,
            Self::Json => "{\"version\": ",
            Self::Junit => junit::OPENING,
            Self::Csv => &spreadsheet::COLUMNS.join(","),
            Self::Html => html::HEAD,
        };
        text::normalise(start).starts_with(opening.as_bytes())
    }
}

pub fn write(results: &Results, format: ReportFormat, out: &mut dyn Write) -> Result<()> {
    match format {
        ReportFormat::Terminal { is_verbose } => terminal::write(results, is_verbose, out),
        ReportFormat::Json => results.write_json(out),
        ReportFormat::Junit => junit::write(results, out),
        ReportFormat::Csv => spreadsheet::write(results, out),
        ReportFormat::Html => html::write(results, out),
    }?;
    Ok(out.flush()?)
}
