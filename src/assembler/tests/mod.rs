//! Builds small sources from memory.

mod budgets;
mod confinement;
mod linking;
mod maps;
mod messages;
mod model;
mod nasm;
mod objects;
mod sources;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::*;

pub(crate) fn in_memory(files: &[(&str, &[u8])]) -> BTreeMap<PathBuf, Vec<u8>> {
    files.iter().map(|&(name, bytes)| (name.into(), bytes.to_vec())).collect()
}

/// Builds the files that are not includes or data, in the order given.
pub(crate) fn try_build(files: &[(&str, &[u8])], options: Options) -> Result<Build, BuildError> {
    let inputs = files
        .iter()
        .filter(|(name, _)| [".asm", ".obj", ".lib"].iter().any(|ext| name.ends_with(ext)));
    let inputs = inputs.map(|(name, _)| name.into()).collect();
    build_from(&in_memory(files), &Request { inputs, options, ..Request::default() })
}

fn built(files: &[(&str, &[u8])]) -> Build {
    try_build(files, Options::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn refusal(files: &[(&str, &[u8])]) -> String {
    try_build(files, Options::default()).unwrap_err().to_string()
}

/// `file:line` of an offset.
fn place(build: &Build, offset: u32) -> String {
    let span = build.map.span_at(offset).unwrap_or_else(|| panic!("nothing at {offset}"));
    format!("{}:{}", build.map.file_of(span).name, span.line)
}

pub(crate) fn word(bytes: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes([bytes[offset], bytes[offset + 1]])
}

pub(crate) fn load_module(exe: &Build) -> &[u8] {
    &exe.image[usize::from(word(&exe.image, 8)) * 16..]
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// A source with ` | ` between its lines.
fn lines(source: &str) -> Vec<u8> {
    source.replace(" | ", "\n").into_bytes()
}

fn as_nasm(source: &[u8], format: Format) -> Translation {
    let files = in_memory(&[("main.asm", source)]);
    crate::nasm::translate(&files, "main.asm".as_ref(), format, &Options::default())
}
