//! The shell's built-in `nasm` and `freelink`, on the host's NASM and our linker.
//!
//! They read and write through the guest's drive, and so reach nothing that the guest cannot.

mod drive_files;
mod freelink;
mod nasm;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use assembler::{Diagnostic, Options};
use drive_files::DriveFiles;
use machine::Machine;
use machine::dos::{Dos, Tool, ToolRequest};

/// What a run of a tool counts as.
const TOOL_WORK: u64 = 20_000_000;

/// What a tool made.
struct Made {
    files: Vec<(PathBuf, Vec<u8>)>,
    warnings: Vec<Diagnostic>,
}

/// Does what was asked, and gives the shell the tool's messages and errorlevel.
pub fn serve(machine: &mut Machine, request: &ToolRequest, options: &Options) {
    let Some(dos) = machine.dos_mut() else { return };
    let options = Options {
        confine_to: Some(vec![drive_files::ROOT.into()]),
        include_dirs: Vec::new(),
        ..options.clone()
    };
    let (text, errorlevel) = match run(dos, request, options) {
        Ok(warnings) => (warnings.iter().map(|warning| format!("{warning}\n")).collect(), 0),
        Err(error) => (format!("{error:#}\n"), 1),
    };
    machine.finish_tool(&text, errorlevel, TOOL_WORK);
}

fn run(dos: &mut Dos, request: &ToolRequest, options: Options) -> Result<Vec<Diagnostic>> {
    let files = DriveFiles::new(dos);
    let made = match request.tool {
        Tool::Nasm => nasm::run(&files, &request.arguments, options)?,
        Tool::Freelink => freelink::run(&files, &request.arguments, &options)?,
    };
    for (path, bytes) in made.files {
        dos.write_file(&path.to_string_lossy(), &bytes)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(made.warnings)
}

/// A DOS path as the toolchain takes it.
fn path(name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    name.strip_prefix("C:").or(name.strip_prefix("c:")).unwrap_or(&name).into()
}

fn or_extension(path: &Path, extension: &str) -> PathBuf {
    if path.extension().is_some() { path.to_owned() } else { path.with_extension(extension) }
}
