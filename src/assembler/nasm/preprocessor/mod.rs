//! NASM's preprocessor. For each line it puts in the parameters of the macro that it is part of,
//! obeys it if it is a directive, expands its single-line macros, and calls the multi-line macro
//! that it names. What is left is for the assembler.
//!
//! The body of a macro or `%rep` is never copied: it is a run of its file's lines.

mod calls;
mod conditions;
mod contexts;
mod definitions;
mod dispatch;
mod expansion;
mod functions;
mod input;
mod macros;
mod parameters;
mod standard;
mod strings;
mod tokens;
mod transcript;

use super::Nasm;
use super::token::NasmToken;
use crate::atoms::FastMap;
use crate::limits::Overrun;
use crate::model::SymbolId;
use crate::source::FileId;
use conditions::OpenCondition;
use contexts::Contexts;
use definitions::Definitions;
pub use dispatch::{Instructing, instructing};
use input::InputFrame;
use macros::MacroTable;
use transcript::{Happening, Transcript};

#[derive(Default)]
pub struct Preprocessor {
    frames: Vec<InputFrame>,
    conditions: Vec<OpenCondition>,
    definitions: Definitions,
    macros: MacroTable,
    contexts: Contexts,
    /// Those that `%use` has read.
    packages: Vec<&'static str>,
    /// How many macro calls and contexts there have been, to give their labels names of their own.
    serial: u64,
    /// How many expansions of arguments are under way, one within another.
    depth: usize,
    /// The places where a macro is known to be used.
    uses: FastMap<(SymbolId, FileId, u32), ()>,
    /// The first pass makes it, and keeps it for as long as it serves.
    transcript: Option<Transcript>,
    /// Empty lines that have room, to be used again.
    spare_lines: Vec<Vec<NasmToken>>,
}

impl Nasm<'_, '_> {
    /// Assembles each line of the source. Each of `defines` is `NAME` or `NAME=VALUE`.
    pub(super) fn read_source(&mut self, defines: &[String]) -> Result<(), Overrun> {
        if let Some(transcript) = self.pre.transcript.take() {
            self.pre.transcript = self.replay(&transcript)?.then_some(transcript);
            if self.pre.transcript.is_none() {
                self.asm.request_pass();
            }
            return Ok(());
        }
        let transcript = (self.asm.pass() == 0).then(Transcript::default);
        *self.pre = Preprocessor { transcript, ..Preprocessor::default() };
        let mut reports = self.asm.report_count();
        self.start_preprocessor(defines)?;
        let mut line = Vec::new();
        loop {
            let has_line = self.next_line(&mut line)?;
            // A transcript does not hold the preprocessor's own errors and warnings.
            if self.asm.report_count() != reports {
                self.pre.transcript = None;
            }
            if !has_line {
                return Ok(());
            }
            self.transcribe(&line, Happening::Line);
            self.assemble_line(&line);
            reports = self.asm.report_count();
        }
    }

    fn start_preprocessor(&mut self, defines: &[String]) -> Result<(), Overrun> {
        self.define_standard_macros();
        self.open_file(FileId::MAIN)?;
        let directive = |define: &String| format!("%define {}\n", define.replacen('=', " ", 1));
        let lines: String =
            defines.iter().filter(|define| !define.is_empty()).map(directive).collect();
        if !lines.is_empty() {
            let file = self.asm.sources.add_built_in("(command line)", lines.as_bytes());
            self.open_file(file)?;
        }
        Ok(())
    }

    /// Puts the next line for the assembler in `line`, unless the source has ended.
    fn next_line(&mut self, line: &mut Vec<NasmToken>) -> Result<bool, Overrun> {
        while let Some((directive, needs_substitution)) = self.read_line(line)? {
            match self.preprocess(line, directive, needs_substitution) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(mistake) => self.asm.report(mistake),
            }
        }
        Ok(false)
    }

    /// Whether anything is left of the line.
    fn preprocess(
        &mut self,
        line: &mut Vec<NasmToken>,
        mut directive: Option<Instructing>,
        needs_substitution: bool,
    ) -> super::Parsed<bool> {
        if let Some(Instructing::Conditional(conditional)) = directive {
            return self.conditional_directive(conditional, line).map(|()| false);
        }
        let written_end = line[line.len() - 1].range;
        if needs_substitution {
            self.substitute(line)?;
            directive = line.first().and_then(|first| instructing(&self.asm.atoms, first));
        }
        if let Some(directive) =
            directive.filter(|&own| own != Instructing::Unknown || !self.is_function(&line[0]))
        {
            return self.obey(directive, line).map(|()| false);
        }
        self.expand(line)?;
        self.call_macro(line, written_end)?;
        self.make_plain(line)?;
        Ok(!line.is_empty())
    }
}
