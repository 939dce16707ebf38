//! `lab86 merge`, and the reports that it shares with `lab86 test`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::frontend::{is_same_file, messages};
use crate::scenario::Results;
use crate::scenario::report::{self, Format};
use crate::session::{exit_code, folder_of};

const A_CASE_FAILED: u8 = 1;
/// In place of a file's name.
const STDOUT: &str = "-";

#[derive(clap::Args)]
pub struct Args {
    /// The --json file of every shard
    #[arg(value_name = "FILE.json", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn execute(args: Args) -> Result<u8> {
    args.reports.check(args.files.iter())?;
    Ok(args.reports.write(&Results::merge(&args.files)?))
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

    fn files(&self) -> Vec<(Format, &Path)> {
        let formats = [Format::Junit, Format::Json, Format::Csv, Format::Html];
        let paths = [&self.junit, &self.json, &self.csv, &self.html];
        formats
            .into_iter()
            .zip(paths)
            .filter_map(|(it, path)| Some((it, path.as_deref()?)))
            .collect()
    }

    /// Refuses, before any work is done, what could not be written or would overwrite an input.
    pub fn check<'a>(&self, inputs: impl Iterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        let files = self.files();
        for (place, &(_, path)) in files.iter().enumerate() {
            let name = path.display();
            ensure!(folder_of(path).is_dir(), "cannot write {name}: its folder does not exist");
            ensure!(!path.is_dir(), "cannot write {name}: it is a folder");
            if files[..place].iter().any(|&(_, earlier)| earlier == path) {
                bail!("two reports would go to {name}; give each a file of its own");
            }
            if inputs.clone().any(|input| is_same_file(path, input)) {
                bail!("{name} is one of the inputs; name another file to write");
            }
        }
        Ok(())
    }

    /// Writes all that it can, and gives the exit code.
    pub fn write(&self, results: &Results) -> u8 {
        let mut files = self.files();
        if files.iter().all(|&(_, path)| path != Path::new(STDOUT)) {
            files.push((Format::Terminal { is_verbose: self.verbose }, Path::new(STDOUT)));
        }
        let mut code = if results.totals().failed == 0 { 0 } else { A_CASE_FAILED };
        for (format, path) in files {
            let written = write_one(results, format, path);
            if let Err(error) = written.with_context(|| format!("cannot write {}", path.display()))
            {
                messages::print(&messages::describe(&error));
                code = exit_code::ERROR;
            }
        }
        code
    }
}

fn write_one(results: &Results, format: Format, path: &Path) -> Result<()> {
    match path == Path::new(STDOUT) {
        true => report::write(results, format, &mut BufWriter::new(Stdout)),
        false => report::write(results, format, &mut BufWriter::new(File::create(path)?)),
    }
}

/// Its reader may have had enough.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        messages::write_stdout(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
