//! The forms that results are written in. Each streams, and treats every name and text as hostile.

mod html;
mod junit;
mod spreadsheet;
mod terminal;

use std::io::Write;

use anyhow::Result;

use super::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A class gets a table, and its failures in full only if `is_verbose`.
    Terminal {
        is_verbose: bool,
    },
    Json,
    Junit,
    Csv,
    Html,
}

pub fn write(results: &Results, format: Format, out: &mut dyn Write) -> Result<()> {
    match format {
        Format::Terminal { is_verbose } => terminal::write(results, is_verbose, out),
        Format::Json => results.write_json(out),
        Format::Junit => junit::write(results, out),
        Format::Csv => spreadsheet::write(results, out),
        Format::Html => html::write(results, out),
    }?;
    Ok(out.flush()?)
}
