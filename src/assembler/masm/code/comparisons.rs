//! The conditions of `.IF` and its kin, as compares and jumps that skip what need not be tested.

use crate::masm::expression::{Reading, Role, TypeClass};
use crate::masm::text::{Passage, Scanner};
use crate::masm::translator::{Attempt, Translator, expect_sign, expected, refusal};

/// Each operator, with the conditions of its jump for unsigned and for signed numbers.
const RELATIONS: [(&str, &str, &str); 6] = [
    ("==", "e", "e"),
    ("!=", "ne", "ne"),
    ("<=", "be", "le"),
    (">=", "ae", "ge"),
    ("<", "b", "l"),
    (">", "a", "g"),
];
const FLAGS: [(&str, &str); 5] =
    [("zero?", "z"), ("carry?", "c"), ("overflow?", "o"), ("sign?", "s"), ("parity?", "p")];

enum RunTimeTest {
    Constant(bool),
    /// The instruction that sets the flags, its operands, and the condition that means true.
    Flags(&'static str, Vec<Passage>, &'static str),
    Not(Box<RunTimeTest>),
    /// `&&` goes on while its parts are true, and `||` while they are false.
    Chain {
        goes_on_while: bool,
        parts: Vec<RunTimeTest>,
    },
}

impl Translator<'_, '_> {
    /// Jumps to `target` if the condition's truth is `wanted`.
    pub(super) fn jump_when(&mut self, wanted: bool, condition: &Passage, target: &str) -> Attempt {
        let predicate = self.whole_predicate(condition)?;
        let was_rebuilding = std::mem::replace(&mut self.asm.encoding.rebuilds_conditions, true);
        let outcome = self.branch(&predicate, wanted, target);
        self.asm.encoding.rebuilds_conditions = was_rebuilding;
        outcome
    }

    /// The end of `.UNTILCXZ`.
    pub(super) fn loop_until(&mut self, condition: &Passage, top: &str) -> Attempt {
        if condition.is_blank() {
            return self.generate(&format!("loop {top}"), &[]);
        }
        let (predicate, is_negated) = match self.whole_predicate(condition)? {
            RunTimeTest::Not(inner) => (*inner, true),
            predicate => (predicate, false),
        };
        let RunTimeTest::Flags(test, operands, ending @ ("e" | "ne" | "z")) = predicate else {
            let message = "`.untilcxz` can only test for equality or zero";
            let fix = "use `.break .if` for the other test";
            return Err(refusal(condition.whole_range(), message, fix));
        };
        let going_on = if is_negated { ending.to_owned() } else { negated(ending) };
        self.generate(test, &operands.iter().collect::<Vec<_>>())?;
        self.generate(&format!("loop{going_on} {top}"), &[])
    }

    fn branch(&mut self, predicate: &RunTimeTest, wanted: bool, target: &str) -> Attempt {
        match predicate {
            RunTimeTest::Constant(truth) if *truth == wanted => {
                self.generate(&format!("jmp {target}"), &[])
            }
            RunTimeTest::Constant(_) => Ok(()),
            RunTimeTest::Flags(test, operands, condition) => {
                self.generate(test, &operands.iter().collect::<Vec<_>>())?;
                let condition = if wanted { (*condition).to_owned() } else { negated(condition) };
                self.generate(&format!("j{condition} {target}"), &[])
            }
            RunTimeTest::Not(inner) => self.branch(inner, !wanted, target),
            RunTimeTest::Chain { goes_on_while, parts } => {
                let past = self.scopes.make_label();
                let early_exit = if wanted == *goes_on_while { past.as_str() } else { target };
                let outcome = parts.iter().enumerate().try_for_each(|(index, part)| {
                    match index + 1 == parts.len() {
                        true => self.branch(part, wanted, target),
                        false => self.branch(part, !goes_on_while, early_exit),
                    }
                });
                self.place_label(&past).and(outcome)
            }
        }
    }

    fn whole_predicate(&mut self, condition: &Passage) -> Attempt<RunTimeTest> {
        let mut line = Scanner::new(condition);
        let predicate = self.chain(false, &mut line)?;
        if line.is_at_end() {
            return Ok(predicate);
        }
        let fix = "the operators of a condition are == != < <= > >= & && || and !";
        Err(expected(&line, "an operator", fix))
    }

    fn chain(&mut self, goes_on_while: bool, line: &mut Scanner) -> Attempt<RunTimeTest> {
        let mut parts = Vec::new();
        while parts.is_empty() || line.eat_signs(if goes_on_while { "&&" } else { "||" }) {
            parts.push(match goes_on_while {
                true => self.deeper(self.at, |this| this.predicate(line))?,
                false => self.chain(true, line)?,
            });
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            RunTimeTest::Chain { goes_on_while, parts }
        })
    }

    fn predicate(&mut self, line: &mut Scanner) -> Attempt<RunTimeTest> {
        if line.eat(b'!') {
            return Ok(RunTimeTest::Not(Box::new(
                self.deeper(self.at, |this| this.predicate(line))?,
            )));
        }
        if let Some((_, condition)) = FLAGS.iter().find(|(name, _)| line.is_word(name)) {
            line.advance();
            return Ok(RunTimeTest::Flags("", Vec::new(), condition));
        }
        if holds_condition(*line) {
            line.advance();
            let inner = self.chain(false, line)?;
            return expect_sign(line, b')').map(|()| inner);
        }
        let (left, value) = self.compared(line)?;
        if let Some(relation) = RELATIONS.iter().find(|(signs, ..)| line.eat_signs(signs)) {
            let (right, other) = self.compared(line)?;
            return Ok(comparison(relation, [left, right], [value, other]));
        }
        if !line.rest().starts_with(b"&&") && line.eat(b'&') {
            return Ok(RunTimeTest::Flags("test {}, {}", vec![left, self.compared(line)?.0], "ne"));
        }
        Ok(match value.quantity.as_number() {
            Some(number) if value.nature.role == Role::Constant => {
                RunTimeTest::Constant(number != 0)
            }
            _ if value.register().is_some() => {
                RunTimeTest::Flags("or {}, {}", vec![left.clone(), left], "ne")
            }
            _ => RunTimeTest::Flags("cmp {}, 0", vec![left], "ne"),
        })
    }

    fn compared(&mut self, line: &mut Scanner) -> Attempt<(Passage, Reading)> {
        let start = *line;
        let value = self.expression(line)?;
        Ok((line.passage_since(&start), value))
    }
}

fn comparison(
    &(_, unsigned, signed): &(&str, &'static str, &'static str),
    [left, right]: [Passage; 2],
    values: [Reading; 2],
) -> RunTimeTest {
    let is_signed =
        |value: &Reading| value.nature.kind.is_some_and(|kind| kind.class == TypeClass::Signed);
    let condition = if values.iter().any(is_signed) { signed } else { unsigned };
    let is_zero = values[1].nature.role == Role::Constant
        && values[1].quantity == crate::quantity::Quantity::number(0);
    if is_zero && values[0].register().is_some() && matches!(condition, "e" | "ne") {
        return RunTimeTest::Flags("or {}, {}", vec![left.clone(), left], condition);
    }
    RunTimeTest::Flags("cmp {}, {}", vec![left, right], condition)
}

fn negated(condition: &str) -> String {
    condition.strip_prefix('n').map_or_else(|| format!("n{condition}"), str::to_owned)
}

/// Whether a parenthesis opens a condition, and not a part of an operand such as `(a + 1)`.
fn holds_condition(line: Scanner) -> bool {
    let mut depth = 0;
    let inside = line.tokens().take_while(|token| {
        depth += i32::from(token.is(b'(')) - i32::from(token.is(b')'));
        depth > 0
    });
    inside.into_iter().any(|token| {
        matches!(token.bytes(), b"=" | b"<" | b">" | b"&" | b"|" | b"!")
            || FLAGS.iter().any(|(name, _)| token.is_word(name))
    })
}
