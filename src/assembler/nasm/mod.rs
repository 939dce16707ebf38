//! The front end for NASM 2.16, with its `bin` and `obj` formats.
//!
//! The preprocessor hands over a line of tokens at a time, and each is assembled at once, so a
//! condition can use the labels before it. The directives that NASM defines as macros are built in.
//!
//! Left out: 64-bit code, the vector instruction sets, and the other output formats.

mod alignment;
mod colouring;
mod cursor;
mod data;
mod directives;
mod expression;
mod instruction;
mod layout;
mod lexer;
mod lexicon;
mod literal;
mod names;
mod operators;
mod preprocessor;
mod sections;
mod statement;
mod structures;
mod token;
mod vocabulary;

use std::path::Path;

use crate::assembly::Assembly;
use crate::float::Rounding;
use crate::limits::Overrun;
use crate::mistake::Mistake;
use crate::model::Syntax;
use crate::source::{FileId, SourceRange};
use crate::x86::TypedOperand;
use crate::{Dialect, Files, Format, Options, Translation};
use lexicon::Lexicon;
pub(crate) use literal::integer;
use names::Names;
use preprocessor::Preprocessor;
use sections::SectionState;
use structures::Structures;
use token::NasmToken;

/// A line is given up at its first mistake, and the next is read.
type Parsed<T = ()> = Result<T, Mistake>;

/// The refusal that is already recorded takes the place of every mistake.
impl From<Overrun> for Mistake {
    fn from(_: Overrun) -> Self {
        Self::error(SourceRange::default(), "")
    }
}

/// One pass over a source.
struct Nasm<'p, 'a> {
    asm: &'p mut Assembly<'a>,
    lexicon: &'p mut Lexicon,
    is_object: bool,
    pre: &'p mut Preprocessor,
    names: Names,
    sections: SectionState,
    structures: Structures,
    rounding: Rounding,
    /// Kept from one instruction to the next for its room.
    operands: Vec<TypedOperand>,
}

pub(crate) fn translate(
    files: &dyn Files,
    path: &Path,
    format: Format,
    options: &Options,
) -> Translation {
    let syntax = Syntax { dialect: Dialect::Nasm, classify: colouring::classify };
    let mut asm = match Assembly::new(files, path, options, syntax) {
        Ok(asm) => asm,
        Err(error) => return Translation::refused(error, Dialect::Nasm),
    };
    let mut lexicon = Lexicon::default();
    // A failure here is a refusal, which ends the first pass too.
    _ = lexicon.file(&mut asm, FileId::MAIN);
    let is_object = format == Format::Object || format == Format::Auto && lexicon.has_start;
    let (mut pre, mut layout) = (Preprocessor::default(), None);
    asm.run(|asm| {
        let mut nasm = Nasm::new(asm, &mut lexicon, &mut pre, is_object);
        nasm.pass(&options.defines)?;
        layout = (!is_object).then(|| nasm.flat_layout());
        Ok(())
    });
    if is_object {
        asm.into_object()
    } else if format == Format::Auto && lexicon.has_start {
        // Only an included file showed that this is a program for the linker.
        let again = translate(files, path, Format::Object, options);
        Translation { work: again.work + asm.work(), ..again }
    } else {
        asm.into_flat(&layout.unwrap_or_default())
    }
}

impl<'p, 'a> Nasm<'p, 'a> {
    fn new(
        asm: &'p mut Assembly<'a>,
        lexicon: &'p mut Lexicon,
        pre: &'p mut Preprocessor,
        is_object: bool,
    ) -> Self {
        Self {
            asm,
            lexicon,
            is_object,
            pre,
            names: Names::default(),
            sections: SectionState::default(),
            structures: Structures::default(),
            rounding: Rounding::default(),
            operands: Vec::new(),
        }
    }

    fn pass(&mut self, defines: &[String]) -> Result<(), Overrun> {
        self.asm.hold(self.lexicon.held_bytes)?;
        self.start_sections().map_err(|_| Overrun)?;
        self.read_source(defines)?;
        self.finish_structures();
        self.finish_names();
        Ok(())
    }

    fn assemble_line(&mut self, line: &[NasmToken]) {
        if let Err(mistake) = self.statement(line) {
            self.asm.report(mistake);
        }
    }
}
