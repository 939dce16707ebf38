//! The DOS prompt's built-in assemblers and linkers, under the names and arguments that courses use.
//!
//! They read and write through the guest's drive, and so reach nothing that the guest cannot.

mod arguments;
mod drive_files;
mod link;
mod masm;
mod nasm;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use assembler::{Assembled, Diagnostic, Dialect, Files, Format, Options, SourceModel, Translation};
use machine::Machine;
use machine::dos::ToolRequest;
use std::sync::Arc;

use drive_files::DriveFiles;

/// What starting a tool counts as, and each unit of the assembler's work and each byte that is
/// linked, in the units of the machine's.
const START_WORK: u64 = 1_000_000;
const WORK_PER_UNIT: u64 = 20;

/// A tool at work.
struct Tool<'a> {
    /// In lower case.
    name: String,
    files: DriveFiles<'a>,
    options: Options,
    warnings: Vec<Diagnostic>,
    units_of_work: u64,
}

/// Does what was asked, and gives the shell the tool's messages and errorlevel.
pub fn serve(machine: &mut Machine, request: &ToolRequest, options: &Options) {
    let Some(dos) = machine.dos_mut() else { return };
    let options = Options {
        confine_to: Some(vec![drive_files::ROOT.into()]),
        include_dirs: Vec::new(),
        ..options.clone()
    };
    let name = request.tool.to_lowercase();
    let mut tool =
        Tool { name, files: DriveFiles::new(dos), options, warnings: Vec::new(), units_of_work: 0 };
    let done = tool.run(&request.arguments);
    let warnings = tool.warnings.iter().map(|warning| format!("{warning}\n"));
    let text: String =
        warnings.chain(done.as_ref().err().map(|error| format!("{error:#}\n"))).collect();
    let work = START_WORK + tool.units_of_work * WORK_PER_UNIT;
    machine.finish_tool(&text, done.is_err().into(), work);
}

impl Tool<'_> {
    fn run(&mut self, words: &[String]) -> Result<()> {
        match &self.name[..] {
            "nasm" => self.nasm(words),
            "masm" => self.masm(words, Dialect::Masm),
            "tasm" => self.masm(words, Dialect::Tasm),
            "ml" => self.ml(words),
            "freelink" | "link" | "tlink" => self.link(words),
            "exe2bin" => self.exe2bin(words),
            other => bail!("lab86 has no {other}"),
        }
    }

    fn try_translate(&mut self, source: &Path, format: Format, dialect: Dialect) -> Translation {
        let options = Options { dialect: Some(dialect), ..self.options.clone() };
        let translation = assembler::translate(&self.files, source, format, &options);
        self.units_of_work += translation.work;
        translation
    }

    fn translate(
        &mut self,
        source: &Path,
        format: Format,
        dialect: Dialect,
    ) -> Result<(Assembled, Arc<SourceModel>)> {
        let translation = self.try_translate(source, format, dialect);
        let mut assembled = translation.result?;
        self.warnings.append(match &mut assembled {
            Assembled::Flat(build) => &mut build.warnings,
            Assembled::Object(module) => &mut module.warnings,
        });
        Ok((assembled, translation.model))
    }

    fn write_listing(&mut self, path: &Path, model: &SourceModel) -> Result<()> {
        self.write(path, &text::cp437::encode(&model.listing().replace('\n', "\r\n")))
    }

    /// Refuses a file that this command has read.
    fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let name = path.display();
        ensure!(
            !self.files.has_read(path),
            "{}: that would overwrite {name}; name another file to write",
            self.name
        );
        let is_source = crate::storage::extension(path) == "asm" && self.files.is_file(path);
        ensure!(
            !is_source,
            "{}: that would overwrite the source {name}; name another file to write",
            self.name
        );
        self.files.write(path, bytes).with_context(|| format!("cannot write {name}"))
    }
}

/// A DOS path as the toolchain takes it.
fn path(name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    name.strip_prefix("C:").or(name.strip_prefix("c:")).unwrap_or(&name).into()
}

fn or_extension(path: &Path, extension: &str) -> PathBuf {
    if path.extension().is_some() { path.to_owned() } else { path.with_extension(extension) }
}
