//! The preprocessor's functions: `%eval(…)`, `%cond(…)`, `%isdef(…)` and the others.

use super::conditions::Predicate;
use super::definitions::Defining;
use super::expansion::split_arguments;
use crate::mistake::Mistake;
use crate::nasm::token::{NasmToken, unbraced};
use crate::nasm::{Nasm, Parsed};
use crate::source::SourceRange;

const DIGITS: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_";
const MAX_DIGITS: u64 = 253;

#[derive(Clone, Copy)]
enum Builtin {
    Abs,
    Cond,
    Count,
    Eval,
    Num,
    Sel,
    Is(Predicate),
    /// It gives what this directive would define.
    Like(Defining),
}

impl Builtin {
    fn named(lower_case: &[u8]) -> Option<Self> {
        Some(match lower_case {
            b"%abs" => Self::Abs,
            b"%cond" => Self::Cond,
            b"%count" => Self::Count,
            b"%eval" => Self::Eval,
            b"%num" => Self::Num,
            b"%sel" => Self::Sel,
            b"%str" => Self::Like(Defining::Quoted),
            b"%strcat" => Self::Like(Defining::Joined),
            b"%strlen" => Self::Like(Defining::Length),
            b"%substr" => Self::Like(Defining::Substring),
            b"%tok" => Self::Like(Defining::Unquoted),
            _ => Self::Is(Predicate::named(lower_case.strip_prefix(b"%is")?)?),
        })
    }
}

impl Nasm<'_, '_> {
    pub(super) fn is_function(&self, name: &NasmToken) -> bool {
        Builtin::named(self.lower_case(name)).is_some()
    }

    /// `inner` is what stands between its brackets.
    pub(super) fn function(
        &mut self,
        name: &NasmToken,
        inner: &[NasmToken],
    ) -> Parsed<Vec<NasmToken>> {
        let arguments: Vec<_> =
            split_arguments(inner, usize::MAX).into_iter().map(unbraced).collect();
        let range = name.range;
        let pick = |index: i64| {
            usize::try_from(index)
                .ok()
                .and_then(|index| arguments[1..].get(index))
                .map_or(Vec::new(), |own| own.to_vec())
        };
        match Builtin::named(self.lower_case(name)) {
            Some(Builtin::Abs) => {
                let size = self.evaluate(inner, range)?.unsigned_abs();
                self.tokens_of(size.to_string().as_bytes(), range)
            }
            Some(Builtin::Cond) => Ok(pick((self.evaluate(arguments[0], range)? == 0).into())),
            Some(Builtin::Sel) => Ok(pick(self.evaluate(arguments[0], range)?.wrapping_sub(1))),
            Some(Builtin::Count) => self.number_tokens(arguments.len() as i64, range),
            Some(Builtin::Eval) => {
                let numbers = arguments.iter().map(|argument| self.evaluate(argument, range));
                let numbers = numbers.collect::<Parsed<Vec<_>>>()?;
                self.tokens_of(
                    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(",").as_bytes(),
                    range,
                )
            }
            Some(Builtin::Num) => self.num(&arguments, range),
            Some(Builtin::Is(predicate)) => {
                let holds = self.holds(predicate, unbraced(inner), range)?;
                self.number_tokens(holds.into(), range)
            }
            Some(Builtin::Like(kind)) => {
                let tokens = self.expanded(unbraced(inner))?;
                self.string_operation(kind, &tokens, range, -1)
            }
            None => Ok(Vec::new()),
        }
    }

    /// `%num(value, digits, base)`. A negative count of digits is the least, and a positive one is exact.
    fn num(&mut self, arguments: &[&[NasmToken]], range: SourceRange) -> Parsed<Vec<NasmToken>> {
        let mut argument = |index: usize, usual: i64| match arguments.get(index) {
            Some(tokens) if index == 0 || !tokens.is_empty() => self.evaluate(tokens, range),
            _ => Ok(usual),
        };
        let (mut value, width, base) =
            (argument(0, 0)? as u64, argument(1, -1)?, argument(2, 10)? as u64);
        if !(2..=DIGITS.len() as u64).contains(&base) {
            return Err(Mistake::error(range, "the base of `%num` is from 2 to 64"));
        }
        let mut digits = Vec::new();
        while (digits.len() as u64) < width.unsigned_abs().min(MAX_DIGITS)
            || width <= 0 && value > 0
        {
            digits.insert(0, DIGITS[(value % base) as usize]);
            value /= base;
        }
        self.string_tokens(&digits, range)
    }
}
