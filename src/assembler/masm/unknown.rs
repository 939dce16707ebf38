//! What to say of a line that is no statement.

use super::text::{Keyword, Scanner, TokenShape};
use super::translator::{Setback, Translator, expected, refusal};
use crate::advice;
use crate::mistake::Mistake;
use crate::x86::Mnemonic;

impl Translator<'_, '_> {
    pub(crate) fn unknown_statement(&mut self, first: Scanner) -> Setback {
        let second = first.peek();
        let range = first.range();
        match first.token.kind {
            TokenShape::Name => {}
            TokenShape::Stray => return advice::stray_text(first.rest(), range).into(),
            TokenShape::Number if second.is(b':') || second.is_directive() => {
                let message =
                    format!("`{}` cannot be a name: it starts with a digit", first.text());
                return refusal(range, message, "start it with a letter or `_`");
            }
            _ if first.rest().starts_with(b"//") || first.rest().starts_with(b"/*") => {
                let mistake = Mistake::error(self.at, "this is not how a comment starts");
                return mistake
                    .with_fix("start it with `;`")
                    .mended_at(range.before(), "; ")
                    .into();
            }
            _ => {
                return expected(
                    &first,
                    "an instruction or a directive",
                    "start a comment with `;`",
                );
            }
        }
        self.doubt(&first);
        if self.lacks_include || self.asm.has_enough_errors() {
            return Setback::Known;
        }
        let message = format!("`{}` is not an instruction, a directive or a macro", first.text());
        if let Some(fix) = self.library_advice(&first) {
            return refusal(range, message, fix);
        }
        let key = self.key(&first);
        if self.glossary.macros.contains_key(&key) {
            return refusal(range, message, "move the macro's definition above its first use");
        }
        let meant = self.likely_meaning(&first, Mistake::error(range, message));
        meant.unwrap_or_else(|| self.unknown_operation(&first)).into()
    }

    /// A fix for an unknown first word, where the rest of the line shows what was meant.
    fn likely_meaning(&mut self, first: &Scanner, mistake: Mistake) -> Option<Mistake> {
        let (name, second) = (first.text(), first.peek());
        if second.is_at_end() && self.nature_of(first).is_some_and(|nature| nature.is_code()) {
            let fix = format!("to run it, write `call {name}`");
            return Some(mistake.with_fix(fix).mended_by(format!("call {name}")));
        }
        let is_misspelt =
            advice::closest(&name, Mnemonic::names().chain(Keyword::COMMON)).is_some();
        if self.is_instruction(&second) && !second.peek().is(b',')
            || second.is_at_end() && !is_misspelt
        {
            let fix = format!("a label ends with a colon: `{name}:`");
            return Some(mistake.with_fix(fix).mended_by(format!("{name}:")));
        }
        if second.tokens().any(|word| word.keyword() == Some(Keyword::Dup)) && !second.is_name()
            || second.token.kind == TokenShape::Quoted
                && advice::closest(&name, Keyword::COMMON).is_none()
        {
            let fix = format!("a variable needs its size: `{name} db ...`");
            return Some(mistake.with_fix(fix).mended_by(format!("{name} db")));
        }
        let is_operand = !second.is_name() || second.register().is_some() || second.peek().is(b',');
        let directive = advice::closest(&second.text(), Keyword::COMMON).filter(|_| !is_operand)?;
        let mistake = mistake.with_fix(format!("did you mean `{name} {directive}`?"));
        Some(mistake.mended_at(second.range(), advice::in_case_of(&second.text(), directive)))
    }

    /// The mistake of a line that starts with no instruction, directive or macro.
    fn unknown_operation(&mut self, word: &Scanner) -> Mistake {
        let mut macros: Vec<String> =
            self.glossary.macros.keys().map(|&key| self.asm.atoms.text(key)).collect();
        macros.sort();
        _ = self.asm.spend(macros.len());
        let known = macros.iter().map(String::as_str).chain(Keyword::COMMON);
        advice::unknown_operation(&word.text(), word.range(), known)
    }
}
