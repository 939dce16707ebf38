//! From source files to a program that DOS can load, with a map from its addresses back to the source.
//!
//! The host's NASM assembles a staged copy of each source; the linker is our own. Nothing here
//! writes outside a temporary folder or knows about the machine.

mod diagnostic;
mod files;
mod link;
mod nasm;
mod omf;
mod source_map;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use diagnostic::{BuildError, Diagnostic};
pub use files::{Files, HostFiles};
pub use link::{LinkFormat, Module, link};
pub use nasm::{Assembled, Format, assemble, assemble_with_listing};
pub use source_map::{Content, Label, Segment, SourceFile, SourceMap, Span};
pub use text::{decode, normalise, printable};

/// What to build.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Sources, `.obj` and `.lib` files, in link order.
    pub inputs: Vec<PathBuf>,
    pub options: Options,
    /// What to make of the modules if they are linked.
    pub link_format: LinkFormat,
}

/// How sources are assembled.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub include_dirs: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// When set, the only files and folders that may be read.
    pub confine_to: Option<Vec<PathBuf>>,
    pub limits: Limits,
}

/// What NASM may spend on one source.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
    pub output_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(30), memory_bytes: 1 << 30, output_bytes: 16 << 20 }
    }
}

/// How an image is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Com,
    Exe,
    Boot,
}

/// A program, as it would be saved.
#[derive(Clone, Debug)]
pub struct Build {
    pub image: Vec<u8>,
    pub kind: Kind,
    pub map: Arc<SourceMap>,
    pub warnings: Vec<Diagnostic>,
}

/// Builds from the host's files.
pub fn build(request: &Request) -> Result<Build, BuildError> {
    build_from(&HostFiles, request)
}

/// Builds from any set of files.
pub fn build_from(files: &dyn Files, request: &Request) -> Result<Build, BuildError> {
    let format = if request.inputs.len() == 1 { Format::Auto } else { Format::Object };
    let mut modules = Vec::new();
    for input in &request.inputs {
        if is_object_or_library(input) {
            modules.push(Module::read(files, input, &request.options)?);
            continue;
        }
        match assemble(files, input, format, &request.options)? {
            Assembled::Flat(build) => return Ok(build),
            Assembled::Object(module) => modules.push(module),
        }
    }
    link(&modules, request.link_format)
}

fn is_object_or_library(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ext| ext.eq_ignore_ascii_case("obj") || ext.eq_ignore_ascii_case("lib"))
}
