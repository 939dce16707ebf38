//! Assembles one source with the host's NASM.
//!
//! One run gives the output and the listing that the source map is read from. NASM runs again only
//! when it asks for a file whose name a macro made.

mod advice;
mod confine;
mod flat;
mod host_files;
mod listing;
mod messages;
mod process;
mod stage;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::Instant;

use assembler::lexer;
use assembler::statement;
use assembler::{
    Assembled, BuildError, DEFAULT_SEGMENT, Diagnostic, Files, Format, Module, Options,
};
pub use host_files::HostFiles;
use stage::Stage;

const MAX_DIAGNOSTICS: usize = 100;
const MAX_MESSAGE_BYTES: u64 = 1 << 20;

const OUTPUT: &str = "lab86.out";
const LISTING: &str = "lab86.lst";
const SECTION_MAP: &str = "lab86.map";
const MESSAGES: &str = "lab86.err";

/// Options that assemble with the host's NASM.
pub fn options() -> Options {
    Options { nasm: Some(assemble_with_listing), ..Options::default() }
}

/// Also gives NASM's listing.
pub fn assemble_with_listing(
    files: &dyn Files,
    source: &Path,
    format: Format,
    options: &Options,
) -> Result<(Assembled, Vec<u8>), BuildError> {
    let stage = Stage::new(files, source, options)?;
    let is_object = format == Format::Object || format == Format::Auto && stage.has_start;
    let root = tempfile::Builder::new().prefix("lab86-").tempdir().map_err(host_error)?;
    let mut job = Job { stage, options, is_object, root: root.path(), started: Instant::now() };
    let (dir, warnings) = job.run_until_supplied()?;
    let listing =
        HostFiles.read(&dir.join(LISTING), process::MAX_LISTING_BYTES).map_err(host_error)?;
    Ok((job.collect(&dir, &listing, warnings)?, listing))
}

struct Job<'a> {
    stage: Stage<'a>,
    options: &'a Options,
    is_object: bool,
    root: &'a Path,
    started: Instant,
}

impl Job<'_> {
    /// Gives the folder with NASM's results, and its warnings.
    fn run_until_supplied(&mut self) -> Result<(PathBuf, Vec<Diagnostic>), BuildError> {
        loop {
            let dir = self.stage.write(self.root).map_err(host_error)?;
            let child = self.spawn(&dir)?;
            let status =
                process::wait(child, self.started, self.options.limits.time).map_err(host_error)?;
            let status = status.ok_or_else(|| {
                self.runaway(format!(
                    "took longer than the limit of {:?}",
                    self.options.limits.time
                ))
            })?;
            let printed = text::decode(
                &HostFiles.read(&dir.join(MESSAGES), MAX_MESSAGE_BYTES).map_err(host_error)?,
            );
            let messages = messages::parse(&printed, &self.stage);
            let mut supplied = false;
            for message in &messages {
                if let Some((name, usage)) = message.wanted_file() {
                    supplied |=
                        self.stage.supply(name, usage, message.place.map_or(0, |(file, _)| file));
                }
            }
            if !supplied {
                let diagnostics = messages::diagnostics(
                    &messages,
                    status.success(),
                    &self.stage,
                    self.is_confined(),
                );
                return if status.success() {
                    Ok((dir, diagnostics))
                } else {
                    Err(self.failure(status, &printed, diagnostics))
                };
            }
        }
    }

    fn is_confined(&self) -> bool {
        self.options.confine_to.is_some()
    }

    fn spawn(&self, dir: &Path) -> Result<Child, Diagnostic> {
        let mut command = Command::new(process::find_nasm()?);
        // Programs reserve their stack and variables among their code, which old NASMs took in silence.
        command.current_dir(dir).args(["-o", OUTPUT, "-l", LISTING, "-Lef", "-w-zeroing"]);
        if self.is_object {
            command.args(["-f", "obj"]);
            // NASM 2.16 refuses or misplaces code before the first `segment` unless its default one
            // is declared. A class of its own leaves the order of the others alone.
            command.args([
                "--before",
                &format!("[segment {DEFAULT_SEGMENT} class={DEFAULT_SEGMENT}]"),
            ]);
        } else {
            // Only the first `map` counts, so this also keeps a source from writing a file of its choice.
            command.args(["-f", "bin", "--before", &format!("[map brief {SECTION_MAP}]")]);
        }
        command.args(
            self.options
                .defines
                .iter()
                .filter(|define| !define.is_empty())
                .map(|define| format!("-D{define}")),
        );
        command.arg(self.stage.main_name()).env_remove("NASMENV");
        let messages = File::create(dir.join(MESSAGES)).map_err(host_error)?;
        command.stdin(File::open(dir.join(MESSAGES)).map_err(host_error)?);
        command.stdout(messages.try_clone().map_err(host_error)?).stderr(messages);
        process::apply_limits(&mut command, self.options.limits);
        let child = if self.is_confined() {
            // `%!NAME` reads the environment.
            command.env_clear();
            match (confine::spawn(&mut command, self.root), self.stage.first_computed_line) {
                (Some(child), _) => child,
                (None, None) => command.spawn(),
                (None, Some((file, line))) => {
                    return Err(Diagnostic::error("this line could make up a file's name, and this system cannot confine NASM")
                        .at(&self.stage.files[file], line)
                        .with_fix("write names out in full, or grade on Linux 5.13 or later with Landlock"));
                }
            }
        } else {
            command.spawn()
        };
        child.map_err(|error| {
            Diagnostic::error(format!("cannot start {}: {error}", command.get_program().display()))
        })
    }

    fn failure(&self, status: ExitStatus, printed: &str, errors: Vec<Diagnostic>) -> BuildError {
        if process::wrote_too_much(status) {
            return self.too_large().into();
        }
        if printed.contains("out of memory") || printed.contains("memory allocation") {
            return self
                .runaway(format!(
                    "needed more than the limit of {} MiB of memory",
                    self.options.limits.memory_bytes >> 20
                ))
                .into();
        }
        if errors.is_empty() {
            return self.runaway(format!("stopped without an error message ({status})")).into();
        }
        advice::other_dialect(&self.stage.files, &errors)
            .map_or(BuildError { errors }, BuildError::from)
    }

    fn runaway(&self, what: String) -> Diagnostic {
        Diagnostic::error(format!("NASM {what}")).in_file(&self.stage.files[0].name).with_fix(
            "look for a huge count in `times`, `resb` or `%rep`, or a macro that never ends",
        )
    }

    fn too_large(&self) -> Diagnostic {
        let (output, listing) =
            (self.options.limits.output_bytes >> 10, process::MAX_LISTING_BYTES >> 20);
        self.runaway(format!(
            "wrote more than the limit of {output} KiB of output or {listing} MiB of listing"
        ))
    }

    fn collect(
        self,
        dir: &Path,
        listing: &[u8],
        warnings: Vec<Diagnostic>,
    ) -> Result<Assembled, BuildError> {
        let limit = self.options.limits.output_bytes;
        let output =
            HostFiles.read(&dir.join(OUTPUT), limit.saturating_add(1)).map_err(host_error)?;
        if output.len() as u64 > limit {
            return Err(self.too_large().into());
        }
        let listing = listing::read(listing, &self.stage, self.is_object);
        if let Some((file, line)) = listing.unstaged_read.filter(|_| self.is_confined()) {
            return Err(outside_submission().at(&self.stage.files[file], line).into());
        }
        let all_warnings = [self.stage.warnings, listing.warnings.clone(), warnings].concat();
        let files = self.stage.files;
        if self.is_object {
            return Ok(Assembled::Object(Module::assembled(
                output,
                files,
                listing.sections,
                all_warnings,
            )));
        }
        if output.is_empty() {
            let error =
                Diagnostic::error("the source has no instructions or data").in_file(&files[0].name);
            return Err(error
                .with_fix("check that the file was saved, and that it is the program's main file")
                .into());
        }
        let section_map = text::decode(&fs::read(dir.join(SECTION_MAP)).map_err(host_error)?);
        Ok(Assembled::Flat(flat::build(output, &section_map, &listing, &files, all_warnings)))
    }
}

fn outside_submission() -> Diagnostic {
    Diagnostic::error("files outside the submission cannot be read")
}

fn host_error(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot run NASM in a temporary folder: {error}"))
        .with_fix(format!("check that {} is writable and has room", std::env::temp_dir().display()))
}
