//! Calls multi-line macros.

use std::rc::Rc;

use super::input::FrameKind;
use super::macros::BlockMacro;
use super::transcript::Happening;
use crate::mistake::Mistake;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, Sign, closing, range_of, unbraced};
use crate::nasm::{Nasm, Parsed};
use crate::source::SourceRange;

/// Fewer tokens of arguments than this are not counted as memory.
const MANY_TOKENS: usize = 256;
const WORK_PER_CALL: usize = 16;

pub type CallArguments = Vec<Vec<NasmToken>>;

pub struct MacroCall {
    pub called: Rc<BlockMacro>,
    /// As the call spelled it.
    pub name: NasmToken,
    pub label: Option<NasmToken>,
    pub arguments: CallArguments,
    pub serial: u64,
}

impl Drop for MacroCall {
    fn drop(&mut self) {
        self.called.open_calls.update(|count| count - 1);
    }
}

/// Into at most `most` arguments. Braces around one keep its commas, and are taken off.
pub fn split_at_commas(mut tokens: &[NasmToken], most: usize) -> CallArguments {
    let mut arguments = Vec::new();
    while let Some(first) = tokens.first() {
        let braced = if first.is(Sign::OpenBrace) {
            closing(tokens, Sign::CloseBrace).unwrap_or(tokens.len())
        } else {
            0
        };
        let comma = tokens[braced..].iter().position(|token| token.is(Sign::Comma));
        let Some(end) = comma.map(|index| braced + index).filter(|_| arguments.len() + 1 < most)
        else {
            arguments.push(unbraced(tokens).to_vec());
            break;
        };
        arguments.push(unbraced(&tokens[..end]).to_vec());
        tokens = &tokens[end + 1..];
        if tokens.is_empty() {
            arguments.push(Vec::new());
        }
    }
    arguments
}

impl Nasm<'_, '_> {
    /// If the line calls a macro, that is read next, and only its label is left.
    /// `written_end` is the last token that the line had before its macros were expanded.
    pub(super) fn call_macro(
        &mut self,
        line: &mut Vec<NasmToken>,
        written_end: SourceRange,
    ) -> Parsed {
        let has_colon = line.get(1).is_some_and(|second| second.is(Sign::Colon));
        for position in [0, 1 + usize::from(has_colon)] {
            let Some(&name) = line.get(position).filter(|name| name.is_name() && line[0].is_name())
            else {
                break;
            };
            if self.macros_named(&name).next().is_none() {
                continue;
            }
            let Some((called, arguments)) =
                self.match_macro(&name, &line[position + 1..], written_end != name.range)?
            else {
                continue;
            };
            let label = Some(line[0]).filter(|_| position > 0);
            let keeps_label = label.is_some() && !called.takes_label;
            self.open_call(called, label, arguments, &line[position..])?;
            line.truncate(keeps_label.into());
            if keeps_label {
                line.push(NasmToken {
                    lexeme: Lexeme::Sign(Sign::Colon),
                    atom: self.asm.atoms.intern(b":"),
                    ..name
                });
            }
            break;
        }
        Ok(())
    }

    fn match_macro(
        &mut self,
        name: &NasmToken,
        rest: &[NasmToken],
        had_arguments: bool,
    ) -> Parsed<Option<(Rc<BlockMacro>, CallArguments)>> {
        self.asm.spend(rest.len() + self.macros_named(name).count())?;
        let mut arguments = split_at_commas(rest, usize::MAX);
        let taking = |count: usize| {
            self.macros_named(name)
                .find(|own| {
                    own.arity.takes(count) && (own.is_recursive || own.open_calls.get() == 0)
                })
                .cloned()
        };
        // A comma at the end, or a word that expanded to nothing, is an empty argument if one is needed.
        let (count, ends_in_comma) =
            (arguments.len(), rest.last().is_some_and(|last| last.is(Sign::Comma)));
        let other_count = match count {
            0 => had_arguments.then_some(1),
            _ => ends_in_comma.then_some(count - 1),
        };
        let Some(called) = taking(count).or_else(|| taking(other_count?)) else {
            return Ok(None);
        };
        let arity = called.arity;
        if arity.is_greedy && count > arity.most {
            arguments = split_at_commas(rest, arity.most);
            arguments.truncate(arity.most);
        } else if ends_in_comma && count > arity.least {
            arguments.pop();
        }
        let defaults = called.defaults.iter().skip(arguments.len().saturating_sub(arity.least));
        let at_call = |token: &NasmToken| NasmToken { range: name.range, ..*token };
        arguments.extend(defaults.map(|default| default.iter().map(at_call).collect()));
        Ok(Some((called, arguments)))
    }

    /// `written` is the call from the macro's name on.
    fn open_call(
        &mut self,
        called: Rc<BlockMacro>,
        label: Option<NasmToken>,
        arguments: CallArguments,
        written: &[NasmToken],
    ) -> Parsed {
        let (name, range) = (written[0], range_of(written, written[0].range));
        self.asm.check_nesting(self.pre.frames.len(), range)?;
        let size: usize = arguments.iter().map(|argument| argument.len() + 1).sum();
        self.asm.spend(size + WORK_PER_CALL)?;
        self.asm.hold(size.saturating_sub(MANY_TOKENS) * size_of::<NasmToken>())?;
        self.mention_macro(called.symbol, name.range);
        let expansion = self.asm.expand(called.name, range);
        self.transcribe(&[], |_| Happening::Call(called.name, range));
        called.open_calls.update(|count| count + 1);
        let (body, serial) = (called.body.clone(), self.next_serial());
        self.open_frame(
            body,
            FrameKind::Macro(Box::new(MacroCall { called, name, label, arguments, serial })),
            expansion,
        );
        Ok(())
    }

    pub(super) fn next_serial(&mut self) -> u64 {
        self.pre.serial += 1;
        self.pre.serial - 1
    }

    /// The index among the frames of the call that the line is part of.
    pub(super) fn call_index(&self) -> Option<usize> {
        let index = self
            .pre
            .frames
            .iter()
            .rposition(|frame| !matches!(frame.kind, FrameKind::Rep { .. }))?;
        matches!(self.pre.frames[index].kind, FrameKind::Macro(_)).then_some(index)
    }

    pub(super) fn rotate(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let (range, count) = (cursor.last, self.evaluate(cursor.rest, cursor.last)?);
        match self.call_index().map(|index| &mut self.pre.frames[index].kind) {
            Some(FrameKind::Macro(call)) if !call.arguments.is_empty() => {
                let length = call.arguments.len();
                call.arguments.rotate_left(count.rem_euclid(length as i64) as usize);
                Ok(self.asm.spend(length / 8)?)
            }
            _ => Err(Mistake::error(range, "`%rotate` needs a macro's arguments to rotate")),
        }
    }
}
