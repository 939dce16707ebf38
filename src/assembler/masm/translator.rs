//! One pass over a source: its state, and how a line's mistake is reported and left behind.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::code::{OpenFlow, OpenProcedure};
use super::data::{ObjectType, OpenStructure};
use super::directives::SavedContext;
use super::emu8086::OutputPlan;
use super::names::{Glossary, Scopes};
use super::program::{Assumptions, Declaration, MemoryModel, Segments};
use super::text::{Feed, Language, OpenConditional, Passage, Scanner, TokenShape};
use crate::assembly::Assembly;
use crate::atoms::Atom;
use crate::limits::Overrun;
use crate::mistake::Mistake;
use crate::source::{FileId, SourceRange};
use crate::x86::Processor;
use crate::{Dialect, advice};

/// How deep parentheses, initialisers, text macros and macro functions may nest, all told.
const MAX_DEPTH: usize = 48;

/// Why a statement was given up.
pub(crate) enum Setback {
    Mistake(Box<Mistake>),
    /// The cause has been reported already.
    Known,
    Overrun(Overrun),
}

pub(crate) type Attempt<T = ()> = Result<T, Setback>;

impl Setback {
    pub fn mended_at(self, range: SourceRange, text: impl Into<String>) -> Self {
        match self {
            Self::Mistake(mistake) => mistake.mended_at(range, text).into(),
            other => other,
        }
    }
}

impl From<Mistake> for Setback {
    fn from(mistake: Mistake) -> Self {
        Self::Mistake(Box::new(mistake))
    }
}

impl From<Overrun> for Setback {
    fn from(overrun: Overrun) -> Self {
        Self::Overrun(overrun)
    }
}

/// What directives have switched on and off.
#[derive(Default)]
pub(crate) struct Modes {
    pub radix: u32,
    pub is_ideal: bool,
    pub keeps_case: bool,
    pub language: Language,
    pub model: Option<MemoryModel>,
    pub has_far_stack: bool,
    /// Whether `OFFSET` counts from a segment's group, where `OPTION OFFSET` says.
    pub offsets_from_group: Option<bool>,
    pub omits_prologue: bool,
    pub omits_epilogue: bool,
    pub keeps_procedures_private: bool,
    /// While the operands of an instruction that TASM lets have several are read.
    pub has_spaced_operands: bool,
}

pub(crate) struct Translator<'a, 'f> {
    pub asm: &'a mut Assembly<'f>,
    pub glossary: &'a mut Glossary,
    pub dialect: Dialect,
    /// What emu8086 makes of the source. The other dialects leave it empty.
    pub plan: &'a mut OutputPlan,
    pub modes: Modes,
    /// The statement in hand.
    pub at: SourceRange,
    pub feeds: Vec<Feed>,
    pub conditionals: Vec<OpenConditional>,
    pub function_result: Option<Passage>,
    pub macro_locals: u32,
    pub scopes: Scopes,
    pub segments: Segments,
    pub assumptions: Assumptions,
    /// The bytes of the statement in hand that have been read but not yet emitted, which `$` counts.
    pub pending_bytes: u64,
    pub contexts: Vec<SavedContext>,
    pub structures: Vec<OpenStructure>,
    pub procedures: Vec<OpenProcedure>,
    pub flows: Vec<OpenFlow>,
    pub declarations: Vec<Declaration>,
    /// The names that have been declared as possibly external.
    pub imported: HashSet<Atom>,
    /// With an include missing, an unknown name is no news.
    pub lacks_include: bool,
    /// Nor is a variable out of reach, once an `ASSUME` has named an unknown segment.
    pub segments_in_doubt: bool,
    pub has_unknown_name: bool,
    /// Mistakes that the dialect lets pass: warnings, unless the source has errors anyway.
    pub tolerated: Vec<Mistake>,
    pub objects: HashMap<Atom, Rc<ObjectType>>,
    pub latest_object: Option<Atom>,
    pub is_ended: bool,
    depth: usize,
}

impl<'a, 'f> Translator<'a, 'f> {
    pub fn new(
        asm: &'a mut Assembly<'f>,
        glossary: &'a mut Glossary,
        plan: &'a mut OutputPlan,
        dialect: Dialect,
    ) -> Self {
        Self {
            asm,
            glossary,
            dialect,
            plan,
            modes: Modes { radix: 10, ..Modes::default() },
            at: SourceRange::default(),
            feeds: Vec::new(),
            conditionals: Vec::new(),
            function_result: None,
            macro_locals: 0,
            scopes: Scopes::default(),
            segments: Segments::default(),
            assumptions: Assumptions::default(),
            pending_bytes: 0,
            contexts: Vec::new(),
            structures: Vec::new(),
            procedures: Vec::new(),
            flows: Vec::new(),
            declarations: Vec::new(),
            imported: HashSet::new(),
            lacks_include: false,
            segments_in_doubt: false,
            has_unknown_name: false,
            tolerated: Vec::new(),
            objects: HashMap::new(),
            latest_object: None,
            is_ended: false,
            depth: 0,
        }
    }

    pub fn pass(mut self, defines: &[String]) -> Result<(), Overrun> {
        let outcome = self.read_source(defines);
        self.recover(outcome)
    }

    fn read_source(&mut self, defines: &[String]) -> Attempt {
        self.select_processor(Processor::I8086);
        if self.is_emu8086() {
            self.begin_emu8086()?;
        }
        for define in defines {
            let (name, value) = define.split_once('=').unwrap_or((define, ""));
            let name = Passage::new(name.as_bytes(), self.at);
            self.define_text(&Scanner::new(&name), value.as_bytes())?;
        }
        self.open_file(FileId::MAIN)?;
        self.read_lines(0)?;
        self.finish()
    }

    /// Assembles the lines of the feeds above the lowest `floor` ones.
    pub fn read_lines(&mut self, floor: usize) -> Attempt {
        let outer = self.at;
        while !self.is_ended {
            let outcome = match self.next_line(floor) {
                Ok(Some(line)) => self.line(line),
                Ok(None) => break,
                Err(setback) => Err(setback),
            };
            self.recover(outcome)?;
        }
        if floor > 0 {
            self.at = outer;
        }
        Ok(())
    }

    /// Reports a mistake and carries on. Only a spent budget stops the pass.
    pub fn recover(&mut self, outcome: Attempt) -> Result<(), Overrun> {
        match outcome {
            Err(Setback::Mistake(mistake)) => self.asm.report(*mistake),
            Err(Setback::Overrun(overrun)) => return Err(overrun),
            Err(Setback::Known) | Ok(()) => {}
        }
        Ok(())
    }

    /// Lets a mistake pass as the dialect's own assembler does.
    pub fn tolerate(&mut self, outcome: Attempt) -> Attempt {
        let Err(Setback::Mistake(mistake)) = outcome else { return outcome };
        self.asm.hold(size_of::<Mistake>() + mistake.message.len())?;
        self.tolerated.push(*mistake);
        Ok(())
    }

    /// Runs a step that may call itself, within the limit that keeps the stack small.
    pub fn deeper<T>(
        &mut self,
        range: SourceRange,
        step: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Attempt<T> {
        if self.depth >= MAX_DEPTH {
            let message = format!("this nests deeper than the limit of {MAX_DEPTH} levels");
            return Err(refusal(range, message, "look for a name that is defined by itself"));
        }
        self.depth += 1;
        let outcome = step(self);
        self.depth -= 1;
        outcome
    }

    /// Reads a list whose items are divided by commas.
    pub fn each_item(
        &mut self,
        line: &mut Scanner,
        mut item: impl FnMut(&mut Self, &mut Scanner) -> Attempt,
    ) -> Attempt {
        item(self, line)?;
        while line.eat(b',') && !line.is_at_end() {
            item(self, line)?;
        }
        Ok(())
    }

    pub fn warn(&mut self, range: SourceRange, message: impl Into<String>, fix: impl Into<String>) {
        self.asm.report(Mistake::warning(range, message).with_fix(fix));
    }

    pub fn is_masm(&self) -> bool {
        self.dialect == Dialect::Masm
    }

    pub fn is_tasm(&self) -> bool {
        self.dialect == Dialect::Tasm
    }

    pub fn is_emu8086(&self) -> bool {
        self.dialect == Dialect::Emu8086
    }
}

pub(crate) fn refusal(
    range: SourceRange,
    message: impl Into<String>,
    fix: impl Into<String>,
) -> Setback {
    Mistake::error(range, message).with_fix(fix).into()
}

/// The mistake of a token that is not what had to come.
pub(crate) fn expected(line: &Scanner, what: &str, fix: impl Into<String>) -> Setback {
    let range = line.range();
    match line.token.kind {
        TokenShape::Stray => advice::stray_text(line.rest(), range).into(),
        TokenShape::Unclosed => unclosed_string(line).into(),
        TokenShape::End => refusal(range, format!("{what} is missing here"), fix),
        _ => refusal(range, format!("expected {what}, not `{}`", line.text()), fix),
    }
}

pub(crate) fn unclosed_string(string: &Scanner) -> Mistake {
    let quote = char::from(string.bytes()[0]);
    Mistake::error(string.range(), "this string is never closed")
        .with_fix(format!("end it with {quote}; a quote inside it is written twice"))
        .mended_at(string.range().after(), quote)
}

pub(crate) fn expect_sign(line: &mut Scanner, sign: u8) -> Attempt {
    let shown = format!("`{}`", char::from(sign));
    if line.eat(sign) { Ok(()) } else { Err(expected(line, &shown, format!("put {shown} here"))) }
}

pub(crate) fn expect_name<'t>(line: &mut Scanner<'t>, what: &str) -> Attempt<Scanner<'t>> {
    if line.is_name() {
        return Ok(line.take());
    }
    Err(expected(line, what, "a name starts with a letter or `_`, and has no blanks"))
}
