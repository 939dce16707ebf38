//! The front end for MASM, TASM and emu8086, which differ less than they agree.
//!
//! `text` turns files into statements, `expression` reads operands, and `data`, `code` and
//! `program` hold the directives. Where the three part ways, the code says so on the spot.
//!
//! Left out: TASM's `TABLE`, a prologue made by a macro, and the frames of Windows procedures.

mod code;
mod colouring;
mod data;
mod directives;
mod emu8086;
mod equates;
mod expression;
mod names;
mod program;
mod statement;
#[cfg(test)]
mod tests;
mod text;
mod translator;
mod unknown;

use std::path::Path;

pub(crate) use emu8086::OutputKind;
pub use emu8086::Setup;
pub(crate) use expression::integer;
pub(crate) use text::{Keyword, Passage, Prefix, Scanner, Simplified, TokenShape};

use crate::assembly::Assembly;
use crate::model::Syntax;
use crate::{Assembled, Dialect, Files, Format, Options, Translation};

/// `output` is what emu8086 would make of the source.
pub(crate) fn translate(
    files: &dyn Files,
    path: &Path,
    format: Format,
    options: &Options,
    (dialect, output, is_guessed): (Dialect, OutputKind, bool),
) -> Translation {
    let syntax = Syntax { dialect, classify: colouring::classify };
    let mut asm = match Assembly::new(files, path, options, syntax) {
        Ok(asm) => asm,
        Err(error) => return Translation::refused(error, dialect),
    };
    let is_emu8086 = dialect == Dialect::Emu8086;
    let mut plan =
        emu8086::OutputPlan::new(if is_emu8086 { output } else { OutputKind::Exe }, is_guessed);
    let mut glossary = names::Glossary::default();
    asm.run(|asm| {
        translator::Translator::new(asm, &mut glossary, &mut plan, dialect).pass(&options.defines)
    });
    let mut translation = asm.into_object();
    if is_emu8086 && format != Format::Object {
        translation.result = translation.result.and_then(|assembled| match assembled {
            Assembled::Object(module) => emu8086::into_build(module, plan).map(Assembled::Flat),
            flat => Ok(flat),
        });
    }
    translation
}
