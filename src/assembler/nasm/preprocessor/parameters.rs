//! Puts a call's arguments and local labels into a line of its macro, and expands `%[…]`.

use super::calls::MacroCall;
use super::input::FrameKind;
use super::tokens::{append, are_one_word, unique_label};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::mistake::Mistake;
use crate::nasm::token::{Lexeme, NasmToken, Sign, closing};
use crate::nasm::{Nasm, Parsed};

/// Each condition beside its opposite.
#[rustfmt::skip]
const OPPOSITES: [[&str; 2]; 14] = [
    ["a", "na"], ["ae", "nae"], ["b", "nb"], ["be", "nbe"], ["c", "nc"], ["e", "ne"], ["g", "ng"], ["ge", "nge"],
    ["l", "nl"], ["le", "nle"], ["o", "no"], ["p", "np"], ["s", "ns"], ["z", "nz"],
];
const PARITIES: [&str; 2] = ["pe", "po"];
const COUNTER_TESTS: [&[u8]; 2] = [b"cxz", b"ecxz"];

impl Nasm<'_, '_> {
    pub(super) fn substitute(&mut self, line: &mut Vec<NasmToken>) -> Parsed {
        let substituted = self.substituted(line, 0)?;
        self.recycle(std::mem::replace(line, substituted));
        Ok(())
    }

    fn substituted(&mut self, mut rest: &[NasmToken], depth: usize) -> Parsed<Vec<NasmToken>> {
        let (mut line, mut is_spaced) = (self.spare_line(), false);
        while let Some(token) = rest.first() {
            is_spaced |= token.is_spaced;
            let (mut length, before) = (1, line.len());
            match token.lexeme {
                Lexeme::Indirection => {
                    let end =
                        closing(rest, Sign::CloseBracket).filter(|_| depth < MAX_EXPRESSION_DEPTH);
                    length += end.ok_or_else(|| {
                        Mistake::error(
                            token.range,
                            "this `%[` is not closed, or is nested too deeply",
                        )
                    })?;
                    let inner = self.substituted(&rest[1..length - 1], depth + 1)?;
                    let expanded = self.expanded(&inner)?;
                    append(&mut line, &expanded, &mut is_spaced);
                    self.recycle(inner);
                    self.recycle(expanded);
                }
                Lexeme::Parameter | Lexeme::MacroLocal | Lexeme::MacroName
                    if self.is_for_call(token) =>
                {
                    match self.numbered_argument(&self.bytes(token)[1..]) {
                        Some(argument) => append(&mut line, argument, &mut is_spaced),
                        None => append(&mut line, &self.replacement(token)?, &mut is_spaced),
                    }
                }
                _ => {
                    line.push(NasmToken { is_spaced: std::mem::take(&mut is_spaced), ..*token });
                    rest = &rest[1..];
                    continue;
                }
            }
            self.spend_on_tokens(line.len() - before + length, line.len(), token.range)?;
            rest = &rest[length..];
        }
        self.paste(&mut line, false, are_one_word)?;
        Ok(line)
    }

    fn current_call(&self) -> Option<&MacroCall> {
        match &self.pre.frames[self.call_index()?].kind {
            FrameKind::Macro(call) => Some(call),
            _ => None,
        }
    }

    /// `%*?` is only ever a single-line macro's.
    fn is_for_call(&self, token: &NasmToken) -> bool {
        self.call_index().is_some() && !self.bytes(token).starts_with(b"%*")
    }

    /// `None` unless the digits are the number of an argument that the call has.
    fn numbered_argument(&self, digits: &[u8]) -> Option<&[NasmToken]> {
        let number = digits.iter().try_fold(0usize, |number, &digit| {
            number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)? as usize)
        })?;
        Some(self.current_call()?.arguments.get(number.checked_sub(1)?)?)
    }

    /// For all but a numbered argument.
    fn replacement(&mut self, token: &NasmToken) -> Parsed<Vec<NasmToken>> {
        let Some(call) = self.current_call() else {
            return Ok(vec![*token]);
        };
        let own = |atom| Ok(vec![NasmToken { lexeme: Lexeme::Word, atom, ..*token }]);
        match &self.bytes(token)[1..] {
            [b'%', name @ ..] => {
                let label = unique_label(call.serial, name);
                own(self.asm.atoms.intern(&label))
            }
            b"?" => own(call.name.atom),
            b"??" => own(call.called.name),
            b"0" => self.number_tokens(call.arguments.len() as i64, token.range),
            b"00" => Ok(call.label.into_iter().collect()),
            bounds if bounds.contains(&b':') => self.argument_range(token),
            [sign @ (b'+' | b'-'), digits @ ..] => {
                let (is_negated, argument) =
                    (*sign == b'-', self.numbered_argument(digits).unwrap_or_default().to_vec());
                self.condition_code(&argument, is_negated, token)
            }
            _ => Ok(Vec::new()),
        }
    }

    /// `%{2:4}`. A negative index counts from the end.
    fn argument_range(&mut self, token: &NasmToken) -> Parsed<Vec<NasmToken>> {
        let comma = NasmToken {
            lexeme: Lexeme::Sign(Sign::Comma),
            is_spaced: false,
            atom: self.asm.atoms.intern(b","),
            ..*token
        };
        let arguments = self.current_call().map_or(&[][..], |call| &call.arguments);
        let index = |text: &str| {
            let number = text.parse::<isize>().ok()?;
            let index = if number < 0 {
                arguments.len().checked_add_signed(number)
            } else {
                (number as usize).checked_sub(1)
            };
            index.filter(|&index| index < arguments.len())
        };
        let written = self.shown(token);
        let bounds =
            written[1..].split_once(':').and_then(|(first, last)| index(first).zip(index(last)));
        let (first, last) = bounds.ok_or_else(|| {
            Mistake::error(token.range, "this call does not have those arguments")
        })?;
        let mut chosen = arguments[first.min(last)..=first.max(last)].to_vec();
        if first > last {
            chosen.reverse();
        }
        Ok(chosen.join(&comma))
    }

    /// `%+1` is a condition code, and `%-1` its opposite.
    fn condition_code(
        &mut self,
        argument: &[NasmToken],
        is_negated: bool,
        token: &NasmToken,
    ) -> Parsed<Vec<NasmToken>> {
        let name = if let [word] = argument { self.lower_case(word) } else { b"" };
        let chosen = OPPOSITES.iter().chain([&PARITIES]).find_map(|pair| {
            let index = pair.iter().position(|own| own.as_bytes() == name)?;
            Some(pair[index ^ usize::from(is_negated)])
        });
        match chosen {
            Some(code) => self.tokens_of(code.as_bytes(), token.range),
            None if !is_negated && COUNTER_TESTS.contains(&name) => Ok(argument.to_vec()),
            None => Err(Mistake::error(
                token.range,
                format!("the argument for `{}` is not a condition code", self.shown(token)),
            )
            .with_fix("pass one such as `e`, `nz` or `ge`")),
        }
    }
}
