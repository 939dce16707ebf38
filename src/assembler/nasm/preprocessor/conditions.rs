//! `%if` and its family.

use super::dispatch::unopened;
use crate::mistake::Mistake;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, Sign};
use crate::nasm::{Nasm, Parsed, literal};
use crate::source::SourceRange;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Query {
    Value,
    Defined,
    Alias,
    Macro,
    Context,
    Identical { ignores_case: bool },
    Name,
    Number,
    String,
    OneToken,
    Empty,
    Environment,
    Usable,
    Using,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate {
    query: Query,
    is_negated: bool,
}

impl Predicate {
    /// From what follows `%if`, `%elif` or `%is`.
    pub fn named(suffix: &[u8]) -> Option<Self> {
        let query = |name: &[u8]| {
            Some(match name {
                b"" => Query::Value,
                b"def" => Query::Defined,
                b"defalias" => Query::Alias,
                b"macro" => Query::Macro,
                b"ctx" => Query::Context,
                b"idn" | b"idni" => Query::Identical { ignores_case: name == b"idni" },
                b"id" => Query::Name,
                b"num" => Query::Number,
                b"str" => Query::String,
                b"token" => Query::OneToken,
                b"empty" => Query::Empty,
                b"env" => Query::Environment,
                b"usable" => Query::Usable,
                b"using" => Query::Using,
                _ => return None,
            })
        };
        let negated = || Some(Self { query: query(suffix.strip_prefix(b"n")?)?, is_negated: true });
        query(suffix).map(|query| Self { query, is_negated: false }).or_else(negated)
    }
}

/// A test that NASM does not know still opens a block, which `%endif` closes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conditional {
    If(Option<Predicate>),
    Elif(Option<Predicate>),
    Else,
    Endif,
}

impl Conditional {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"else" => Self::Else,
            b"endif" => Self::Endif,
            [b'i', b'f', suffix @ ..] => Self::If(Predicate::named(suffix)),
            [b'e', b'l', b'i', b'f', suffix @ ..] => Self::Elif(Predicate::named(suffix)),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branching {
    Taking,
    /// No branch has been taken yet.
    Seeking,
    Done,
}

pub struct OpenCondition {
    pub range: SourceRange,
    state: Branching,
}

impl Nasm<'_, '_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.pre.conditions.last().is_some_and(|open| open.state != Branching::Taking)
    }

    pub(super) fn conditional_directive(
        &mut self,
        conditional: Conditional,
        line: &mut Vec<NasmToken>,
    ) -> Parsed {
        let first = line[0];
        let (predicate, state) = match (
            conditional,
            self.pre.conditions.pop_if(|_| !matches!(conditional, Conditional::If(_))),
        ) {
            (Conditional::If(_), _) if self.is_skipping() => (None, Branching::Done),
            (Conditional::If(predicate), _) => (Some(predicate), Branching::Done),
            (_, None) => return Err(unopened(&first, &self.shown(&first), "%if")),
            (Conditional::Endif, _) => return Ok(()),
            (_, Some(open)) if open.state != Branching::Seeking => (None, Branching::Done),
            (Conditional::Elif(predicate), _) => (Some(predicate), Branching::Done),
            (Conditional::Else, _) => (None, Branching::Taking),
        };
        let result = predicate.map(|predicate| {
            let unknown = || {
                Mistake::error(
                    first.range,
                    format!("`{}` is not a test that NASM has", self.shown(&first)),
                )
            };
            let predicate = predicate.ok_or_else(unknown)?;
            self.substitute(line)?;
            self.holds(predicate, &line[1..], first.range)
        });
        let state = match result {
            Some(Ok(true)) => Branching::Taking,
            Some(Ok(false)) => Branching::Seeking,
            _ => state,
        };
        self.pre.conditions.push(OpenCondition { range: first.range, state });
        if self.pre.conditions.len() == self.pre.conditions.capacity() {
            self.asm.hold(size_of_val(&self.pre.conditions[..]) / 2)?;
        }
        result.transpose().map(drop)
    }

    pub(super) fn holds(
        &mut self,
        predicate: Predicate,
        tokens: &[NasmToken],
        range: SourceRange,
    ) -> Parsed<bool> {
        let cursor = &mut TokenCursor::new(tokens, range);
        let holds = match predicate.query {
            Query::Value => self.evaluate(tokens, range)? != 0,
            Query::Defined | Query::Alias => {
                self.is_any_defined(cursor, predicate.query == Query::Alias)?
            }
            Query::Macro => self.is_macro_defined(cursor)?,
            Query::Context => tokens.iter().any(|name| self.is_in_context(name)),
            Query::Environment => false,
            query => {
                let tokens = self.expanded(tokens)?;
                let is_shaped = self.is_shaped(query, &tokens, range)?;
                self.recycle(tokens);
                is_shaped
            }
        };
        Ok(holds != predicate.is_negated)
    }

    fn is_shaped(
        &mut self,
        query: Query,
        tokens: &[NasmToken],
        range: SourceRange,
    ) -> Parsed<bool> {
        let first = tokens.first().map(|token| token.lexeme);
        Ok(match query {
            Query::Identical { ignores_case } => {
                let comma = tokens.iter().position(|token| token.is(Sign::Comma));
                let comma = comma.ok_or_else(|| {
                    Mistake::error(
                        range,
                        "this test compares two things, with a comma between them",
                    )
                })?;
                let (left, right) = (&tokens[..comma], &tokens[comma + 1..]);
                self.spend_on_text(
                    tokens
                        .iter()
                        .map(|token| self.bytes(token).len())
                        .fold(0, usize::saturating_add),
                )?;
                left.len() == right.len()
                    && left.iter().zip(right).all(|(a, b)| self.is_identical(a, b, ignores_case))
            }
            Query::Name => matches!(first, Some(Lexeme::Word | Lexeme::ContextLocal)),
            Query::Number => {
                let unsigned =
                    tokens.iter().find(|token| !token.is(Sign::Minus) && !token.is(Sign::Plus));
                unsigned.is_some_and(|token| token.lexeme == Lexeme::Number)
            }
            Query::String => first == Some(Lexeme::String),
            Query::OneToken => tokens.len() == 1,
            Query::Usable => self.package_named(tokens.first()).is_some(),
            Query::Using => self
                .package_named(tokens.first())
                .is_some_and(|(name, _)| self.pre.packages.contains(&name)),
            _ => tokens.is_empty(),
        })
    }

    fn is_identical(&self, one: &NasmToken, other: &NasmToken, ignores_case: bool) -> bool {
        let text = |token: &NasmToken| match token.lexeme {
            Lexeme::String => literal::unquoted(self.bytes(token)),
            _ => self.bytes(token).into(),
        };
        let (left, right) = (text(one), text(other));
        one.lexeme == other.lexeme
            && (left == right || ignores_case && left.eq_ignore_ascii_case(&right))
    }
}
