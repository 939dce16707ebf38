//! Tries the dialects that a source may be in, and keeps the first that builds.

use std::path::Path;

use super::marks::{Marks, named_dialect};
use super::readings::{self, LikelyReading};
use super::{Dialect, foreign};
use crate::files::{Reader, display_name};
use crate::x86::NO_SIZE;
use crate::{Assembled, Content, Diagnostic, Files, Format, Options, SourceFile, Translation};
use crate::{masm, nasm};

/// One source, and all that its translations share.
struct DialectTrial<'a> {
    files: &'a dyn Files,
    path: &'a Path,
    format: Format,
    options: &'a Options,
    marks: Marks,
    is_guessed: bool,
    work: u64,
}

pub(crate) fn translate(
    files: &dyn Files,
    path: &Path,
    format: Format,
    options: &Options,
) -> Translation {
    let refused = |error| Translation::refused(error, options.dialect.unwrap_or_default());
    let (found, saved) = match Reader::new(files, options).input(path) {
        Ok(input) => input,
        Err(error) => return refused(error),
    };
    let source = text::normalise(&saved);
    let blame = |error: Diagnostic, line| {
        error.at(
            &SourceFile::new(display_name(path, found.dir()), found.real.clone(), &source),
            line,
        )
    };
    let stated = match (options.dialect, named_dialect(&source)) {
        (None, Some((line, name))) => match name.parse() {
            Ok(dialect) => Some(dialect),
            Err(why) => return refused(blame(Diagnostic::error(why), line)),
        },
        (stated, _) => stated,
    };
    if stated == Some(Dialect::Nasm) {
        return nasm::translate(files, path, format, options);
    }
    let (marks, is_guessed) = (Marks::of(&source), stated.is_none());
    let mut trial = DialectTrial { files, path, format, options, marks, is_guessed, work: 0 };
    let mut translation = match stated {
        Some(dialect) => trial.attempt(dialect),
        None => trial.best(),
    };
    let has_failed = translation.result.is_err();
    if let Some(error) = foreign::other_machine(&source, has_failed) {
        translation.result = Err(error.in_file(&display_name(path, found.dir())).into());
    }
    Translation { work: trial.work, ..translation }
}

impl DialectTrial<'_> {
    fn attempt(&mut self, dialect: Dialect) -> Translation {
        let Self { files, path, format, options, .. } = *self;
        let translation = match dialect {
            Dialect::Nasm => nasm::translate(files, path, format, options),
            _ => masm::translate(
                files,
                path,
                format,
                options,
                (dialect, self.marks.output(), self.is_guessed),
            ),
        };
        self.work += translation.work;
        translation
    }

    fn best(&mut self) -> Translation {
        let candidates = self.marks.candidates();
        let mut best = self.attempt(candidates[0]);
        let has_other_mark = self.marks.of_masm_family || self.marks.has_bare_directive;
        if best.result.is_err()
            && candidates[0] == Dialect::Nasm
            && !has_other_mark
            && readings::loads_an_address(&best.model)
        {
            return best;
        }
        for &dialect in &candidates[1..] {
            // Another dialect would only run away in the same manner.
            if best.result.is_ok() || self.work > self.options.limits.work / 4 {
                break;
            }
            let other = self.attempt(dialect);
            if self.shortfall(&other) < self.shortfall(&best) {
                best = other;
            }
        }
        let is_unmarked = !self.marks.of_nasm && self.format == Format::Auto;
        if is_unmarked && best.result.is_ok() && best.model.dialect() == Dialect::Nasm {
            return self.choose_reading(best);
        }
        best
    }

    /// How badly a dialect fits. Among those that fail, one that the source has no marks of counts
    /// for less, since it may have stopped early or have taken nonsense for labels.
    fn shortfall(&self, translation: &Translation) -> (bool, bool, usize) {
        let Err(failure) = &translation.result else { return (false, false, 0) };
        let is_marked = match translation.model.dialect() {
            Dialect::Nasm => {
                self.marks.of_nasm || !self.marks.of_masm_family && !self.marks.of_emu8086
            }
            Dialect::Emu8086 => !self.marks.of_nasm || self.marks.of_masm_family,
            Dialect::Masm | Dialect::Tasm => self.marks.of_masm_family,
        };
        // That a laxer dialect would guess a size is no sign that the source is written for it.
        let errors = failure.errors.iter().filter(|error| !error.message.ends_with(NO_SIZE));
        (true, !is_marked, errors.count())
    }

    /// NASM has built a source that may be emu8086's, where a variable's name is its value.
    fn choose_reading(&mut self, mut as_nasm: Translation) -> Translation {
        let verdict = readings::weigh(&as_nasm.model, self.marks.has_bare_directive);
        if matches!(verdict, LikelyReading::Nasm) {
            return as_nasm;
        }
        let as_emu8086 = self.attempt(Dialect::Emu8086);
        let Ok(Assembled::Flat(other)) = &as_emu8086.result else { return as_nasm };
        let has_code = other.map.spans().iter().any(|span| span.content == Content::Instruction);
        match (verdict, &mut as_nasm.result) {
            (LikelyReading::Emu8086, _) if has_code => return as_emu8086,
            (LikelyReading::Either(warning), Ok(Assembled::Flat(build))) => {
                build.warnings.push(warning)
            }
            _ => {}
        }
        as_nasm
    }
}
