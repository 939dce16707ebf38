//! Small sources in the three dialects, with their instructions read back by iced-x86.
//! In a source, `|` stands for the end of a line.

mod control;
mod data;
mod decoding;
mod detection;
mod emu8086;
mod errors;
mod macros;
mod model;
mod modules;
mod operands;
mod tasm;

use iced_x86::{Decoder, DecoderOptions, Formatter, NasmFormatter};

use crate::Dialect::{self, Emu8086, Masm, Tasm};
use crate::tests::{assert_contains, load_module, try_build};
use crate::{Build, BuildError, Content, Kind, Options};

#[test]
#[allow(clippy::disallowed_methods)]
fn every_input_that_the_fuzzer_keeps_passes() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fuzz-inputs/masm_source");
    let mut inputs = std::fs::read_dir(folder).unwrap().peekable();
    assert!(inputs.peek().is_some());
    for input in inputs {
        // A source's length picks the dialect.
        let source = std::fs::read(input.unwrap().path()).unwrap();
        (0..4).for_each(|blanks| crate::fuzz::masm_source(&[&source, &b"   "[..blanks]].concat()));
    }
}

fn attempt(dialect: Option<Dialect>, source: &str) -> Result<Build, BuildError> {
    let source = source.replace('|', "\n").replace(" \n\n ", " || ");
    try_build(&[("main.asm", source.as_bytes())], Options { dialect, ..Options::default() })
}

#[track_caller]
fn build(dialect: impl Into<Option<Dialect>>, source: &str) -> Build {
    attempt(dialect.into(), source).unwrap_or_else(|error| panic!("{error}"))
}

/// Each error as `line: message; fix`.
#[track_caller]
fn errors(dialect: impl Into<Option<Dialect>>, source: &str) -> Vec<String> {
    let errors = attempt(dialect.into(), source).map(|_| source).expect_err("it builds").errors;
    let show = |error: crate::Diagnostic| {
        format!("{}: {}; {}", error.line.unwrap_or(0), error.message, error.fix.unwrap_or_default())
    };
    errors.into_iter().map(show).collect()
}

/// A program whose variables are at offset 0 of their group and whose code is at offset 0 too.
fn program(data: &str, code: &str) -> String {
    format!(
        ".model small|.stack|.data|{data}|.code|start:|{code}|_TEXT segment para|_TEXT ends|_DATA segment para|_DATA ends|end start"
    )
}

fn image(build: &Build) -> &[u8] {
    if build.kind == Kind::Exe { load_module(build) } else { &build.image }
}

/// The instructions in NASM's syntax, with `|` between them.
fn disassembly(build: &Build) -> String {
    let mut formatter = NasmFormatter::new();
    formatter.options_mut().set_show_branch_size(false);
    formatter.options_mut().set_branch_leading_zeros(false);
    let mut lines = Vec::new();
    for span in build.map.spans().iter().filter(|span| span.content == Content::Instruction) {
        let bytes = &image(build)[span.start as usize..span.end() as usize];
        let address = span.start + build.map.origin().unwrap_or(0);
        for instruction in Decoder::with_ip(16, bytes, address.into(), DecoderOptions::NONE) {
            let mut line = String::new();
            formatter.format(&instruction, &mut line);
            lines.push(line);
        }
    }
    lines.join("|")
}

#[track_caller]
fn code(dialect: Dialect, data: &str, code: &str) -> String {
    disassembly(&build(dialect, &program(data, code)))
}

/// The bytes that definitions of data make.
#[track_caller]
fn bytes(dialect: Dialect, data: &str) -> Vec<u8> {
    image(&build(dialect, &format!("d segment|{data}|d ends|end"))).to_vec()
}

#[track_caller]
fn value(dialect: Dialect, definitions: &str, expression: &str) -> i16 {
    let bytes = bytes(dialect, &format!("{definitions}|dw {expression}"));
    i16::from_le_bytes(*bytes.last_chunk().expect("there is a word"))
}
