//! Instructions, and the directives that make them: procedures, `INVOKE`, and `.IF` with its kin.

mod comparisons;
mod flow;
mod instruction;
mod invoke;
mod operands;
mod procedures;
mod rewrites;
mod signature;

pub(crate) use flow::OpenFlow;
pub(crate) use procedures::OpenProcedure;
pub(crate) use signature::Signature;

use super::text::{Passage, Scanner};
use super::translator::{Attempt, Translator};

impl Translator<'_, '_> {
    /// Assembles instructions as a part of the statement in hand. Each `{}` is the next operand.
    pub(crate) fn generate(&mut self, template: &str, operands: &[&Passage]) -> Attempt {
        let mut operands = operands.iter().copied();
        for line in template.lines() {
            let passage = self.fill_in(line, &mut operands)?;
            let mut line = Scanner::new(&passage);
            self.deeper(self.at, |this| this.instruction(&mut line))?;
            self.expect_end(&line)?;
        }
        Ok(())
    }

    /// The same for one statement of any kind.
    pub(crate) fn generate_statement(&mut self, template: &str, operands: &[&Passage]) -> Attempt {
        let (passage, at) = (self.fill_in(template, &mut operands.iter().copied())?, self.at);
        let outcome = self.deeper(at, |this| this.line(passage));
        self.at = at;
        outcome
    }

    /// An operand of generated code.
    pub(crate) fn made(&self, text: &str) -> Passage {
        let mut passage = Passage::new(b"", self.at);
        passage.push_made(text.as_bytes(), self.at);
        passage
    }

    fn fill_in<'p>(
        &mut self,
        template: &str,
        operands: &mut impl Iterator<Item = &'p Passage>,
    ) -> Attempt<Passage> {
        let mut passage = Passage::new(b"", self.at);
        for (index, part) in template.split("{}").enumerate() {
            if let Some(operand) = (index > 0).then(|| operands.next()).flatten() {
                passage.append_all(operand);
            }
            passage.push_made(part.as_bytes(), self.at);
        }
        self.asm.spend(passage.len())?;
        Ok(passage)
    }
}

/// A number as generated code spells it, which reads the same in any radix.
fn hex(number: u32) -> String {
    format!("0{number:X}h")
}
