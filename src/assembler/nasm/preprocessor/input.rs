//! Where lines come from: files, macro bodies and `%rep` blocks, one within another.

use std::ops::Range;
use std::rc::Rc;

use super::Instructing;
use super::calls::MacroCall;
use crate::limits::Overrun;
use crate::mistake::Mistake;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::lexicon::LexedFile;
use crate::nasm::token::NasmToken;
use crate::nasm::{Nasm, Parsed};
use crate::source::{ExpansionId, FileId, SourceRange};

/// NASM's own limit.
const MAX_REPEATS: i64 = 1_000_000;

/// A run of a file's lines.
#[derive(Clone)]
pub struct LineRun {
    pub file: Rc<LexedFile>,
    pub lines: Range<usize>,
}

pub enum FrameKind {
    File,
    Macro(Box<MacroCall>),
    Rep { remaining: i64 },
}

pub struct InputFrame {
    run: LineRun,
    next: usize,
    pub kind: FrameKind,
    expansion: ExpansionId,
    /// How many conditions were open when it began.
    conditions: usize,
}

impl Nasm<'_, '_> {
    pub(super) fn open_file(&mut self, id: FileId) -> Result<(), Overrun> {
        let file = self.lexicon.file(self.asm, id)?;
        file.warnings.iter().for_each(|warning| self.asm.report(warning.clone()));
        self.open_frame(
            LineRun { lines: 0..file.lines.len(), file },
            FrameKind::File,
            ExpansionId::NONE,
        );
        Ok(())
    }

    pub(super) fn open_frame(&mut self, run: LineRun, kind: FrameKind, expansion: ExpansionId) {
        let (next, conditions) = (run.lines.start, self.pre.conditions.len());
        self.pre.frames.push(InputFrame { run, next, kind, expansion, conditions });
    }

    /// Copies the next line that is not skipped. Gives its directive, and whether it needs substitution.
    pub(super) fn read_line(
        &mut self,
        line: &mut Vec<NasmToken>,
    ) -> Result<Option<(Option<Instructing>, bool)>, Overrun> {
        let mut is_skipping = self.is_skipping();
        while let Some(frame) = self.pre.frames.last_mut() {
            self.asm.spend(1)?;
            if frame.next == frame.run.lines.end {
                self.end_frame();
                is_skipping = self.is_skipping();
                continue;
            }
            let lexed = &frame.run.file.lines[frame.next];
            frame.next += 1;
            if is_skipping && !matches!(lexed.directive, Some(Instructing::Conditional(_))) {
                continue;
            }
            let tokens = &frame.run.file.tokens[lexed.tokens.clone()];
            line.clear();
            line.extend(
                tokens.iter().map(|token| NasmToken {
                    range: token.range.within(frame.expansion),
                    ..*token
                }),
            );
            self.asm.work_on(line[0].range);
            self.asm.spend(line.len())?;
            return Ok(Some((lexed.directive, lexed.needs_substitution)));
        }
        Ok(None)
    }

    fn end_frame(&mut self) {
        let Some(frame) = self.pre.frames.last_mut() else {
            return;
        };
        match &mut frame.kind {
            FrameKind::Rep { remaining: remaining @ 2.. } => {
                *remaining -= 1;
                frame.next = frame.run.lines.start;
                return;
            }
            FrameKind::File => {
                let open = frame.conditions.min(self.pre.conditions.len());
                for condition in self.pre.conditions.drain(open..) {
                    let mistake = Mistake::error(condition.range, "this condition is never closed");
                    self.asm.report(mistake.with_fix("put `%endif` after its last line"));
                }
            }
            _ => {}
        }
        self.pre.frames.pop();
    }

    /// Passes over the lines up to the one that closes the block just opened, and gives them.
    pub(super) fn take_block(
        &mut self,
        opening: SourceRange,
        closer: Instructing,
    ) -> Parsed<LineRun> {
        let is_opener = |directive| match closer {
            Instructing::EndRep => directive == Instructing::Rep,
            _ => matches!(directive, Instructing::Macro { .. }),
        };
        let frame = self.pre.frames.last_mut().ok_or(Overrun)?;
        let (start, mut depth) = (frame.next, 1);
        let length = frame.run.file.lines[start..frame.run.lines.end].iter().position(|line| {
            depth += line
                .directive
                .map_or(0, |own| i32::from(is_opener(own)) - i32::from(own == closer));
            depth == 0
        });
        frame.next = length.map_or(frame.run.lines.end, |length| start + length + 1);
        self.asm.spend(frame.next - start)?;
        let name = if closer == Instructing::EndRep { "%endrep" } else { "%endmacro" };
        length
            .map(|length| LineRun { file: frame.run.file.clone(), lines: start..start + length })
            .ok_or_else(|| {
                let mistake = Mistake::error(opening, "this block is never closed");
                self.asm
                    .refuse(mistake.with_fix(format!("put `{name}` after its last line")))
                    .into()
            })
    }

    pub(super) fn include(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let name = self.file_name(cursor)?;
        self.asm.check_nesting(self.pre.frames.len(), cursor.last)?;
        // What the file would have defined is missing too, and is not worth an error each.
        let file =
            self.asm.include(&name, cursor.last).map_err(|mistake| self.asm.refuse(mistake))?;
        Ok(self.open_file(file)?)
    }

    pub(super) fn rep(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let opening = cursor.last;
        let run = self.take_block(opening, Instructing::EndRep)?;
        self.eat_word(cursor, b".nolist");
        let remaining = self.evaluate(cursor.rest, opening)?;
        if remaining > MAX_REPEATS {
            let message =
                format!("a count of {remaining} is beyond the limit of {MAX_REPEATS} for `%rep`");
            return Err(Mistake::error(opening, message).with_fix("repeat data with `times`"));
        }
        if remaining > 0 {
            self.asm.check_nesting(self.pre.frames.len(), opening)?;
            self.open_frame(run, FrameKind::Rep { remaining }, opening.expansion);
        }
        Ok(())
    }

    pub(super) fn exit_rep(&mut self, range: SourceRange) -> Parsed {
        self.leave(|kind| matches!(kind, FrameKind::Rep { .. }))
            .ok_or_else(|| Mistake::error(range, "`%exitrep` is not inside a `%rep`"))
    }

    pub(super) fn exit_macro(&mut self, range: SourceRange) -> Parsed {
        self.leave(|kind| matches!(kind, FrameKind::Macro(_)))
            .ok_or_else(|| Mistake::error(range, "`%exitmacro` is not inside a macro"))
    }

    /// Ends the innermost frame of a kind, with all that it has opened.
    fn leave(&mut self, is_wanted: impl Fn(&FrameKind) -> bool) -> Option<()> {
        let index = self.pre.frames.iter().rposition(|frame| is_wanted(&frame.kind))?;
        self.pre.conditions.truncate(self.pre.frames[index].conditions);
        self.pre.frames.truncate(index);
        Some(())
    }
}
