//! The repeat blocks: `REPT`, `WHILE`, `IRP` and `IRPC`, and MASM 6's names for them.

use super::feed::BlockFeed;
use super::substitution::Replacements;
use super::{Feed, Passage, Repetition, Scanner, literal};
use crate::masm::translator::{Attempt, Translator, expect_sign};

/// What is left of a block's repeats.
pub(crate) enum Rounds {
    Count(u64),
    While(Passage),
    /// A parameter, and its values from last to first.
    Each(Vec<u8>, Vec<Passage>),
}

impl Translator<'_, '_> {
    pub(crate) fn repeat_block(&mut self, kind: Repetition, line: &mut Scanner) -> Attempt {
        // The body is skipped even if its heading is wrong.
        let rounds = self.rounds(kind, line);
        let (lines, _) = self.collect_block("repeat block")?;
        self.begin_round(BlockFeed {
            lines,
            next: 0,
            replacements: Replacements::default(),
            expansion: None,
            rounds: rounds?,
            conditionals: self.conditionals.len(),
        })
    }

    fn rounds(&mut self, kind: Repetition, line: &mut Scanner) -> Attempt<Rounds> {
        match kind {
            Repetition::Count => {
                let count = self.expanded_constant(&line.take_rest())?;
                Ok(Rounds::Count(count.try_into().unwrap_or(0)))
            }
            Repetition::While => Ok(Rounds::While(line.take_rest())),
            Repetition::Arguments | Repetition::Characters => self.each_round(kind, line),
        }
    }

    fn each_round(&mut self, kind: Repetition, line: &mut Scanner) -> Attempt<Rounds> {
        let parameter = self.macro_parameter(line)?;
        expect_sign(line, b',')?;
        let list = literal(line).unwrap_or_else(|| line.take_rest());
        let mut values = match kind {
            Repetition::Characters => (0..list.len()).map(|at| list.slice(at..at + 1)).collect(),
            _ => self.arguments(&mut Scanner::new(&list), 1)?,
        };
        if let Some(default) = &parameter.default {
            for value in values.iter_mut().filter(|value| value.is_blank()) {
                self.asm.hold(default.footprint())?;
                *value = default.clone();
            }
        }
        self.hold_if_large(values.iter().map(Passage::footprint).sum())?;
        values.reverse();
        Ok(Rounds::Each(parameter.name, values))
    }

    /// Reads the block again, unless its rounds are over.
    pub(super) fn begin_round(&mut self, mut block: BlockFeed) -> Attempt {
        let goes_on = match &mut block.rounds {
            Rounds::Count(left) => left.checked_sub(1).map(|fewer| *left = fewer).is_some(),
            Rounds::While(condition) => {
                self.asm.spend(condition.len())?;
                self.expanded_constant(condition)? != 0
            }
            Rounds::Each(name, values) => {
                values.pop().map(|value| block.replacements.set(name, value)).is_some()
            }
        };
        if goes_on { self.push_feed(Feed::Block(BlockFeed { next: 0, ..block })) } else { Ok(()) }
    }
}
