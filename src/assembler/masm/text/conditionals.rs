//! Conditional assembly, and the directives that make an error on a condition.

use super::{Keyword, Passage, Scanner, literal};
use crate::masm::translator::{Attempt, Setback, Translator, expect_name, expect_sign, refusal};
use crate::mistake::Mistake;
use crate::source::SourceRange;

/// What follows `IF`, `ELSEIF` or `.ERR` in a directive's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    question: ConditionKind,
    wanted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ConditionKind {
    NotZero,
    Defined,
    Blank,
    Identical,
    IdenticalInAnyCase,
    /// `IF1` and `IF2`: every pass is a whole one, as in MASM 6.
    Pass,
}

impl Condition {
    pub const IS_TRUE: Self = Self { question: ConditionKind::NotZero, wanted: true };

    pub fn named(ending: &[u8]) -> Option<Self> {
        let (question, wanted) = match ending {
            b"" => (ConditionKind::NotZero, true),
            b"e" => (ConditionKind::NotZero, false),
            b"def" => (ConditionKind::Defined, true),
            b"ndef" => (ConditionKind::Defined, false),
            b"b" => (ConditionKind::Blank, true),
            b"nb" => (ConditionKind::Blank, false),
            b"idn" => (ConditionKind::Identical, true),
            b"dif" => (ConditionKind::Identical, false),
            b"idni" => (ConditionKind::IdenticalInAnyCase, true),
            b"difi" => (ConditionKind::IdenticalInAnyCase, false),
            b"1" | b"2" => (ConditionKind::Pass, true),
            _ => return None,
        };
        Some(Self { question, wanted })
    }
}

pub(crate) struct OpenConditional {
    range: SourceRange,
    branch: BranchState,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum BranchState {
    Taken,
    /// No branch has been taken yet.
    Awaited,
    Over,
}

impl Translator<'_, '_> {
    pub(crate) fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|open| open.branch != BranchState::Taken)
    }

    /// A line of a branch that is not taken, where only the conditionals' own directives count.
    pub(crate) fn skip_line(&mut self, mut line: Scanner) -> Attempt {
        line.eat(b'%');
        let word = line.take();
        match word.keyword().filter(|_| !line.is(b':')) {
            Some(Keyword::If(_)) => {
                self.open_conditional(BranchState::Over)?;
                Ok(())
            }
            Some(Keyword::ElseIf(condition)) => self.else_branch(Some(condition), &mut line),
            Some(Keyword::Else) => self.else_branch(None, &mut line),
            Some(Keyword::EndIf) => self.end_conditional(),
            Some(Keyword::Comment) => self.block_comment(&mut line),
            _ => Ok(()),
        }
    }

    pub(crate) fn conditional(&mut self, condition: Condition, line: &mut Scanner) -> Attempt {
        let holds = self.holds(condition, line);
        self.open_conditional(branch_state(&holds))?;
        holds.map(drop)
    }

    fn open_conditional(&mut self, branch: BranchState) -> Attempt {
        self.asm.check_nesting(self.conditionals.len(), self.at)?;
        self.conditionals.push(OpenConditional { range: self.at, branch, has_else: false });
        Ok(())
    }

    pub(crate) fn else_branch(
        &mut self,
        condition: Option<Condition>,
        line: &mut Scanner,
    ) -> Attempt {
        let mut open = self.conditionals.pop().ok_or_else(|| self.without_if())?;
        let holds = match condition {
            _ if open.has_else => Err(refusal(self.at, "this follows `else`", "put `else` last")),
            Some(condition) if open.branch == BranchState::Awaited => self.holds(condition, line),
            _ => Ok(true),
        };
        line.skip_rest();
        open.branch = match open.branch {
            BranchState::Awaited => branch_state(&holds),
            _ => BranchState::Over,
        };
        open.has_else |= condition.is_none();
        self.conditionals.push(open);
        holds.map(drop)
    }

    pub(crate) fn end_conditional(&mut self) -> Attempt {
        self.conditionals.pop().map(drop).ok_or_else(|| self.without_if())
    }

    fn without_if(&self) -> Setback {
        let fix = "remove it; a test while the program runs is `.if` ... `.else` ... `.endif`";
        refusal(self.at, "no `if` is open here", fix)
    }

    /// Reports the conditionals after the first `kept` as never closed.
    pub(crate) fn close_conditionals(&mut self, kept: usize) {
        for open in self.conditionals.split_off(kept.min(self.conditionals.len())) {
            let mistake = Mistake::error(open.range, "this `if` is never closed");
            self.asm.report(mistake.with_fix("end it with `endif`"));
        }
    }

    /// `.ERR` and its kin, which may end with a message.
    pub(crate) fn forced_error(
        &mut self,
        condition: Option<Condition>,
        line: &mut Scanner,
    ) -> Attempt {
        let holds = condition.map_or(Ok(true), |condition| self.holds(condition, line))?;
        line.eat(b',');
        let message = literal(line).unwrap_or_else(|| line.take_rest());
        if !holds {
            return Ok(());
        }
        let message = match ::text::decode(message.bytes()).trim_matches(['"', '\'', ' ']) {
            "" => "the source asks for an error here".to_owned(),
            message => format!("the source asks for an error here: {message}"),
        };
        Err(Mistake::error(self.at, message).into())
    }

    fn holds(&mut self, condition: Condition, line: &mut Scanner) -> Attempt<bool> {
        let answer = match condition.question {
            ConditionKind::NotZero => self.expanded_constant(&up_to_message(line))? != 0,
            ConditionKind::Defined if line.is_at_end() => false,
            ConditionKind::Defined => self.is_name_defined(&expect_name(line, "a name")?),
            ConditionKind::Blank => self.compared_text(line)?.is_blank(),
            ConditionKind::Identical | ConditionKind::IdenticalInAnyCase => {
                let left = self.compared_text(line)?;
                expect_sign(line, b',')?;
                let right = self.compared_text(line)?;
                let ignores_case = condition.question == ConditionKind::IdenticalInAnyCase;
                left.bytes() == right.bytes()
                    || ignores_case && left.bytes().eq_ignore_ascii_case(right.bytes())
            }
            ConditionKind::Pass => true,
        };
        Ok(answer == condition.wanted)
    }

    /// A text item, or as TASM allows, a bare word.
    fn compared_text(&mut self, line: &mut Scanner) -> Attempt<Passage> {
        if line.is(b'<') {
            return self.text_item(line);
        }
        let written = self.argument(line, false)?;
        Ok(self.expand(&written, 0)?.unwrap_or(written))
    }
}

/// After a faulty condition no branch is taken, so that neither makes errors of its own.
fn branch_state(holds: &Attempt<bool>) -> BranchState {
    match holds {
        Ok(true) => BranchState::Taken,
        Ok(false) => BranchState::Awaited,
        Err(_) => BranchState::Over,
    }
}

/// Takes an expression, which a comma outside parentheses or a string after it ends.
fn up_to_message(line: &mut Scanner) -> Passage {
    let (start, mut depth) = (*line, 0_i32);
    let is_message = |line: &Scanner| line.bytes().len() > 4 && line.bytes().starts_with(b"\"");
    while !line.is_at_end() && (depth > 0 || !(line.is(b',') || is_message(line))) {
        depth += i32::from(line.is(b'(')) - i32::from(line.is(b')'));
        line.advance();
    }
    line.passage_since(&start)
}
