//! What every dialect shares. A front end reads its whole source once in each pass, and tells an
//! [`Assembly`] what it finds; the passes go on until no name was used with a stale value.
//!
//! Each pass starts with no bytes, statements or mistakes. Files, symbols and sections keep their ids.

mod budget;
mod emit;
mod finish;
mod flat;
mod linkage;
mod object;
mod sections;
mod statements;
mod symbols;

use std::path::Path;
use std::sync::Arc;

use crate::atoms::{Atom, Atoms};
use crate::limits::{MAX_PASSES, Overrun};
use crate::mistake::Mistake;
use crate::model::{Records, Syntax};
use crate::source::{Expansion, ExpansionId, FileId, Loader, SourceRange, Sources};
use crate::x86::Encoding;
use crate::{Diagnostic, Dialect, Files, Options};
use budget::Budget;
pub(crate) use flat::{FlatLayout, Placement};
use linkage::Linkage;
use sections::Sections;
pub(crate) use symbols::Binding;
use symbols::SymbolTable;

/// Of errors, and of warnings.
const MAX_MISTAKES: usize = 100;
/// NASM's way of sizing jumps can take a pass for every hundred of them, and decides the size of
/// those on the edge. It is followed for this long before the faster way takes over.
const EXACT_PASSES: u32 = 5;
const EXACT_WORK: u64 = 4_000_000;
/// After this many passes of the faster way, jumps only grow, so that none goes to and fro.
const SHRINKING_PASSES: u32 = 24;

/// Faulty lines can keep a layout from settling. By this pass, the errors are not the layout's fault.
const FAULTY_PASSES: u32 = 8;

pub(crate) struct Assembly<'a> {
    pub atoms: Atoms,
    pub sources: Sources,
    pub encoding: Encoding,
    pub linkage: Linkage,
    /// While it is set, nothing is emitted or reserved.
    pub is_muted: bool,
    syntax: Syntax,
    loader: Loader<'a>,
    budget: Budget,
    symbols: SymbolTable,
    sections: Sections,
    records: Records,
    errors: Vec<Mistake>,
    warnings: Vec<Mistake>,
    report_count: u64,
    pass: u32,
    needs_pass: bool,
    /// How many passes have moved a label that lies ahead by as much as the last one passed has moved.
    predicting_passes: u32,
    /// For each jump of the source in turn, whether it has had to be long.
    long_jumps: Vec<bool>,
    jump_count: usize,
}

impl<'a> Assembly<'a> {
    pub fn new(
        files: &'a dyn Files,
        main: &Path,
        options: &'a Options,
        syntax: Syntax,
    ) -> Result<Self, Diagnostic> {
        let mut sources = Sources::default();
        Ok(Self {
            loader: Loader::new(files, main, options, &mut sources)?,
            atoms: Atoms::default(),
            sources,
            encoding: Encoding::of(syntax.dialect),
            linkage: Linkage::default(),
            is_muted: false,
            syntax,
            budget: Budget::new(options.limits),
            symbols: SymbolTable::default(),
            sections: Sections::default(),
            records: Records::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
            report_count: 0,
            pass: 0,
            needs_pass: false,
            predicting_passes: 0,
            long_jumps: Vec::new(),
            jump_count: 0,
        })
    }

    /// Repeats a front end's pass until its result stands.
    pub fn run(&mut self, mut pass: impl FnMut(&mut Self) -> Result<(), Overrun>) {
        loop {
            self.begin_pass();
            let finished = pass(self).and_then(|()| self.spend(self.symbols.count()));
            self.end_statement();
            if finished.is_err() {
                return;
            }
            self.drop_stale_symbols();
            let is_hopeless = self.syntax.dialect != Dialect::Nasm
                && self.pass >= FAULTY_PASSES
                && self.has_errors();
            if !self.needs_pass || is_hopeless {
                return self.report_undefined_symbols();
            }
            self.pass += 1;
            if self.pass >= MAX_PASSES || self.predicting_passes > 4 * SHRINKING_PASSES {
                return self.report_unsettled_symbol();
            }
        }
    }

    fn begin_pass(&mut self) {
        let is_slow = self.pass >= EXACT_PASSES && self.budget.work > EXACT_WORK;
        if self.syntax.dialect != Dialect::Nasm || is_slow {
            self.predicting_passes += 1;
        }
        self.encoding = Encoding::of(self.syntax.dialect);
        self.sources.forget_expansions();
        self.budget.begin_pass();
        self.sections.begin_pass();
        self.linkage.begin_pass();
        self.records.clear();
        self.errors.clear();
        self.warnings.clear();
        (self.needs_pass, self.jump_count) = (false, 0);
    }

    /// Counted from 0.
    pub fn pass(&self) -> u32 {
        self.pass
    }

    /// Says that something which this pass has relied on has changed.
    pub fn request_pass(&mut self) {
        self.needs_pass = true;
    }

    pub fn report(&mut self, mistake: Mistake) {
        let list = if mistake.is_warning { &mut self.warnings } else { &mut self.errors };
        let place = |own: &Mistake| self.sources.outermost(own.range);
        let is_same =
            |own: &Mistake| own.message == mistake.message && place(own) == place(&mistake);
        if list.len() < MAX_MISTAKES && !list.iter().any(is_same) {
            list.push(mistake);
        }
        self.budget.work += budget::WORK_PER_MISTAKE;
        self.report_count += 1;
    }

    /// Of all passes, kept or not.
    pub fn report_count(&self) -> u64 {
        self.report_count
    }

    /// Whether another would be kept, and so is worth the search for its advice.
    pub fn has_room_for_errors(&self) -> bool {
        self.errors.len() < MAX_MISTAKES
    }

    pub fn has_room_for_warnings(&self) -> bool {
        self.warnings.len() < MAX_MISTAKES
    }

    /// Whether further errors would be dropped, and so need no advice worked out.
    pub fn has_enough_errors(&self) -> bool {
        self.errors.len() >= MAX_MISTAKES
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Opens a call of a macro, for the ranges of its body to be [`SourceRange::within`].
    pub fn expand(&mut self, name: Atom, call: SourceRange) -> ExpansionId {
        self.budget.held_bytes += size_of::<Expansion>() as u64;
        self.budget.place = call;
        self.sources.expand(name, call)
    }

    pub fn include(&mut self, name: &str, at: SourceRange) -> Result<FileId, Mistake> {
        self.budget.work += budget::WORK_PER_FILE;
        let file = self.loader.source(name, at, &mut self.sources)?;
        self.records.includes.push((at, file));
        Ok(file)
    }

    /// For a file that is part of lab86.
    pub fn include_built_in(&mut self, name: &str, source: &[u8], at: SourceRange) -> FileId {
        let file = self.sources.add_built_in(name, source);
        self.records.includes.push((at, file));
        file
    }

    pub fn include_binary(&mut self, name: &str, at: SourceRange) -> Result<Arc<[u8]>, Mistake> {
        self.budget.work += budget::WORK_PER_FILE;
        self.loader.binary(name, at, &self.sources)
    }
}
