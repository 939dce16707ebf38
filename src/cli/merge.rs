//! `lab86 merge`, and the reports that it shares with `lab86 test`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::scenario::report::{self, ReportFormat};
use engine::scenario::{Results, Scratch};
use engine::session::exit_code;

use crate::frontend::messages;
use crate::host::{Contents, Host, is_stdout, signals};

const A_CASE_FAILED: u8 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The --json file of every shard
    #[arg(value_name = "FILE.json", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    let host = Host::default();
    args.files.iter().for_each(|file| host.protect(file));
    args.reports.check(&host)?;
    let results = Results::merge(&args.files, |path| host.open(path), scratch()?)?;
    Ok(args.reports.write(&host, &results))
}

/// A file without a name, so nothing is left of it however lab86 ends.
pub fn scratch() -> Result<Box<dyn Scratch>> {
    Ok(Box::new(tempfile::tempfile().context("cannot make a temporary file for the results")?))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports (`-` is stdout)")]
pub struct ReportOptions {
    /// Write JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write everything as JSON, which `lab86 merge` reads
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the marks, for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write one page with the scores and each failure's screenshot
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show every case and failure of a class, not just the table
    #[arg(short, long)]
    verbose: bool,
}

impl ReportOptions {
    pub fn needs_pictures(&self) -> bool {
        self.html.is_some() || self.json.is_some()
    }

    fn files(&self) -> Vec<(ReportFormat, &Path)> {
        let formats =
            [ReportFormat::Junit, ReportFormat::Json, ReportFormat::Csv, ReportFormat::Html];
        let paths = [&self.junit, &self.json, &self.csv, &self.html];
        formats
            .into_iter()
            .zip(paths)
            .filter_map(|(it, path)| Some((it, path.as_deref()?)))
            .collect()
    }

    /// Refuses, before any work is done, what could not be written or would overwrite an input.
    pub fn check(&self, host: &Host) -> Result<()> {
        let files = self.files();
        ensure!(
            files.iter().filter(|(_, path)| is_stdout(path)).count() <= 1,
            "two reports would go to stdout; give each a file of its own"
        );
        host.check_outputs(files.into_iter().map(|(format, path)| (path, Contents::Report(format))))
    }

    /// Writes all that it can, and gives the exit code.
    pub fn write(&self, host: &Host, results: &Results) -> u8 {
        let mut files = self.files();
        if !files.iter().any(|(_, path)| is_stdout(path)) {
            files.push((ReportFormat::Terminal { is_verbose: self.verbose }, Path::new("-")));
        }
        let write = |(format, path)| {
            host.write_with(path, Contents::Report(format), |out| {
                report::write(results, format, out)
            })
            .err()
        };
        let failures: Vec<_> = signals::held_back(|| files.into_iter().filter_map(write).collect());
        failures.iter().for_each(|error| messages::print(&messages::describe(error)));
        match results.totals().failed {
            _ if !failures.is_empty() => exit_code::ERROR,
            0 => 0,
            _ => A_CASE_FAILED,
        }
    }
}
