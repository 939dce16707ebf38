//! The frame of a program: its segments, what the segment registers reach, the names that it shares
//! with other modules, and its end.

mod assume;
mod linkage;
mod model;
mod segments;

pub(crate) use assume::Assumptions;
pub(crate) use linkage::{Declaration, Export};
pub(crate) use model::MemoryModel;
pub(crate) use segments::Segments;

use super::text::Scanner;
use super::translator::{Attempt, Translator};
use crate::SourceRange;
use crate::mistake::Mistake;
use crate::quantity::{Anchor, Quantity};

impl Translator<'_, '_> {
    /// `END`, after which nothing is read.
    pub(crate) fn end(&mut self, line: &mut Scanner) -> Attempt {
        self.is_ended = true;
        if line.is_at_end() {
            return Ok(());
        }
        if self.is_emu8086() {
            self.end_emu8086(line);
            return Ok(());
        }
        let start = *line;
        let address = self.expression(line)?.quantity;
        self.start_at(address, line.range_since(&start));
        Ok(())
    }

    pub(crate) fn start_at(&mut self, mut address: Quantity, range: SourceRange) {
        if let Some(Anchor::Section(section)) = address.anchor() {
            address.frame = address.frame.or(self.asm.group_of(section).map(Anchor::Group));
        }
        self.asm.set_start(address, range);
    }

    /// After the last line: what is still open, and what had to wait for all the definitions.
    pub(crate) fn finish(&mut self) -> Attempt {
        self.close_conditionals(0);
        self.close_flows(0);
        if let Some(open) = self.structures.drain(..).next() {
            let mistake = Mistake::error(open.range, "this structure is never closed");
            self.asm.report(mistake.with_fix("end it with its name and `ends`"));
        }
        self.close_procedures();
        self.close_segments();
        if self.is_emu8086() {
            self.finish_emu8086()?;
        } else if !self.is_ended {
            let fix = "add a last line `end`, with the label to start at: `end main`";
            self.asm
                .report(Mistake::error(self.at, "the source stops without `end`").with_fix(fix));
        }
        self.settle_declarations()?;
        let is_warning = !self.asm.has_errors() && !self.has_unknown_name;
        for mistake in std::mem::take(&mut self.tolerated) {
            self.asm.report(Mistake { is_warning, ..mistake });
        }
        Ok(())
    }

    /// Reports what MASM refuses, TASM warns of, and emu8086 does not mind.
    pub(crate) fn untidy(&mut self, range: SourceRange, message: String, fix: String) {
        if !self.is_emu8086() {
            let mistake = Mistake::error(range, message).with_fix(fix);
            self.asm.report(Mistake { is_warning: self.is_tasm(), ..mistake });
        }
    }
}
