//! What is emu8086's alone: its four kinds of output, its `#directives#`, and its library.
//!
//! A COM, BIN or BOOT is one segment in the order of the source, whatever segments it names.

mod directives;
mod output;

pub use output::Setup;
pub(crate) use output::{OutputKind, into_build};

use super::expression::{Reading, Role};
use super::text::{Passage, Scanner, Simplified};
use super::translator::{Attempt, Translator};
use crate::mistake::Mistake;
use crate::quantity::{Quantity, SectionId};
use crate::x86::Processor;
use crate::{Content, ExpansionId, SourceRange, SymbolKind};

const LIBRARY_NAME: &str = "emu8086.inc";
const LIBRARY: &str = include_str!("emu8086.inc");
/// `mov ax, 4C00h` and `int 21h`, so that a program which runs off its end stops on any DOS.
const EXIT_CODE: [u8; 5] = [0xB8, 0x00, 0x4C, 0xCD, 0x21];
const HLT: u8 = 0xF4;

/// The name and text of the built-in library, if that is the file at the end of this path.
pub(crate) fn built_in_library(path: &str) -> Option<(&'static str, &'static [u8])> {
    let name = path.rsplit(['/', '\\', ':']).next()?;
    name.eq_ignore_ascii_case(LIBRARY_NAME).then_some((LIBRARY_NAME, LIBRARY.as_bytes()))
}

/// What is to be made of an emu8086 source. It outlasts a pass.
#[derive(Default)]
pub(crate) struct OutputPlan {
    pub kind: OutputKind,
    /// Whether the dialect was told from the source, so that another's directives count against it.
    pub is_guessed: bool,
    /// The offset of a flat image's first byte.
    pub origin: u32,
    pub only_section: Option<SectionId>,
    has_segments: bool,
    pub has_data: bool,
    /// What `END` or `.STARTUP` names.
    pub entry: Option<Quantity>,
    first_instruction: Option<Quantity>,
    last_code: Option<SectionId>,
    /// Whether a flat image's first bytes are not where its segments say that it starts.
    jumps_to_entry: bool,
    /// The line that such a jump is put down to.
    entry_range: SourceRange,
    presets: directives::Presets,
}

impl OutputPlan {
    pub fn new(kind: OutputKind, is_guessed: bool) -> Self {
        Self { kind, is_guessed, origin: kind.origin(), ..Self::default() }
    }

    pub fn is_flat(&self) -> bool {
        self.kind != OutputKind::Exe
    }

    pub fn note_segment(&mut self, at: SourceRange) {
        if !std::mem::replace(&mut self.has_segments, true) && at.expansion == ExpansionId::NONE {
            self.entry_range = at;
        }
    }

    pub fn note_instruction(&mut self, section: SectionId, here: Quantity) {
        self.first_instruction.get_or_insert(here);
        self.last_code = Some(section);
    }
}

impl Translator<'_, '_> {
    pub(crate) fn begin_emu8086(&mut self) -> Attempt {
        // It takes `pusha` and the like, though it is named for the 8086.
        self.asm.encoding.processor = Processor::I186;
        let OutputPlan { kind, is_guessed, origin, jumps_to_entry, entry_range, .. } = *self.plan;
        *self.plan =
            OutputPlan { origin, jumps_to_entry, entry_range, ..OutputPlan::new(kind, is_guessed) };
        if !self.plan.is_flat() {
            return Ok(());
        }
        let name = self.asm.atoms.intern(b"code");
        self.plan.only_section = Some(self.asm.section(name));
        self.enter_implied_segment(true)?;
        self.asm.seek(origin);
        if jumps_to_entry {
            self.at = entry_range;
            self.generate("jmp ??entry", &[])?;
            self.plan.first_instruction = None;
        }
        Ok(())
    }

    /// Code outside any segment goes on where the last code was, and data before all code is `.data`.
    pub(crate) fn enter_implied_segment(&mut self, is_code: bool) -> Attempt {
        let section = match self.plan.only_section.or(self.plan.last_code) {
            Some(section) => section,
            None if is_code => self.standard_segment(Simplified::Code, None)?,
            None => self.standard_segment(Simplified::Data, None)?,
        };
        self.switch_segment(section);
        Ok(())
    }

    /// `ORG` in a flat image. Before its first byte, it says where a BIN is loaded.
    pub(crate) fn flat_origin(&mut self, offset: u32) -> Attempt {
        self.require_segment()?;
        let is_at_start = self.asm.here().constant == self.plan.origin.into();
        if is_at_start && self.plan.kind == OutputKind::Bin && offset <= 0xFFFF {
            self.plan.origin = offset;
            self.asm.seek(offset);
        } else if offset > self.plan.origin {
            self.asm.seek(offset);
        }
        Ok(())
    }

    /// `@data` and its kin, and `data` for `.data`'s segment. The inner `None` is a flat image's CS.
    pub(crate) fn emu8086_segment(&mut self, name: &Scanner) -> Option<Option<Reading>> {
        let candidates = match name.bytes().to_ascii_lowercase().as_slice() {
            _ if !self.is_emu8086() => return None,
            b"@data" | b"data" => ["_DATA", "data"],
            b"@code" | b"code" => ["_TEXT", "code"],
            b"@stack" => ["??STACK", "stack"],
            _ => return None,
        };
        if self.asm.pass() == 0 {
            self.asm.request_pass();
        }
        let segment = candidates.iter().find_map(|candidate| {
            let candidate = Passage::new(candidate.as_bytes(), name.range());
            self.read_name(&Scanner::new(&candidate)).filter(|own| own.nature.role == Role::Segment)
        });
        let is_known = segment.is_some() || name.bytes().starts_with(b"@");
        is_known.then(|| segment.filter(|_| !self.plan.is_flat()))
    }

    /// emu8086 starts at the first instruction if `END` names no label of the program.
    pub(crate) fn end_emu8086(&mut self, line: &mut Scanner) {
        let label = self.defined_value(line).and_then(|_| self.read_name(line));
        if let Some(label) = label.filter(|label| label.nature.is_code()) {
            self.plan.entry = Some(label.quantity);
        } else if !self.lacks_include {
            let message = format!(
                "`{}` is not a label, so the program starts at its first instruction",
                line.text()
            );
            self.warn(line.range(), message, "name the label to start at");
        }
        line.skip_rest();
    }

    pub(crate) fn finish_emu8086(&mut self) -> Attempt {
        let Some((first, section)) = self.plan.first_instruction.zip(self.plan.last_code) else {
            if self.plan.is_flat() && !self.plan.has_data && !self.asm.has_errors() {
                self.asm.report(Mistake::error(
                    SourceRange::default(),
                    "the source has no instructions or data",
                ));
            }
            return Ok(());
        };
        self.asm.enter(section);
        self.asm.seek(self.asm.section_length(section));
        let operation = self.asm.atoms.intern(b"end");
        self.asm.begin_statement(self.at, operation, Content::Padding, 0);
        match self.plan.kind {
            OutputKind::Com | OutputKind::Exe => self.asm.emit(&EXIT_CODE),
            OutputKind::Bin => self.asm.emit(&[HLT]),
            OutputKind::Boot => {}
        }
        let entry = self.plan.entry.unwrap_or(first);
        if !self.plan.is_flat() {
            self.start_at(entry, self.at);
            return Ok(());
        }
        if self.plan.has_segments
            && entry.constant != self.plan.origin.into()
            && !self.plan.jumps_to_entry
        {
            self.plan.jumps_to_entry = true;
            self.asm.request_pass();
        }
        let label = Reading { quantity: entry, ..self.code_address(false) };
        self.define(&Scanner::new(&Passage::new(b"??entry", self.at)), SymbolKind::Label, label)?;
        let mut start = entry;
        start.constant = self.plan.origin.into();
        self.start_at(start, self.at);
        Ok(())
    }

    /// What to do about a name of emu8086's library that is not there.
    pub(crate) fn library_advice(&mut self, name: &Scanner) -> Option<String> {
        let is_macro = |word: &str| {
            LIBRARY
                .lines()
                .any(|line| line.strip_prefix(word).is_some_and(|rest| rest.starts_with(" macro")))
        };
        let word = name.text().to_ascii_lowercase();
        let definition = self.asm.atoms.intern(format!("define_{word}").as_bytes());
        if self.glossary.macros.contains_key(&definition) {
            return Some(format!(
                "add the line `DEFINE_{}` before `end`",
                word.to_ascii_uppercase()
            ));
        }
        let is_worth_asking = !self.lacks_include && !self.asm.has_enough_errors();
        _ = self.asm.spend(if is_worth_asking { LIBRARY.len() / 32 } else { 0 });
        let is_offered =
            is_worth_asking && (is_macro(&word) || is_macro(&format!("define_{word}")));
        is_offered
            .then(|| format!("it is in emu8086's library: start with `include '{LIBRARY_NAME}'`"))
    }
}
