//! Tells what kind of statement a line is, and hands it to the part that knows it.
//!
//! A program may use nearly any keyword or mnemonic as a name, as MASM 5, TASM and emu8086 allow,
//! so the first two words decide together.

use super::expression::is_segment_register;
use super::text::{Keyword, Passage, Scanner, TokenShape};
use super::translator::{Attempt, Translator, expect_name, expected, refusal};
use crate::SourceRange;

impl Translator<'_, '_> {
    pub(crate) fn line(&mut self, mut passage: Passage) -> Attempt {
        let mut line = Scanner::new(&passage);
        if line.is_at_end() {
            return Ok(());
        }
        self.at = line.range_of_rest();
        if self.is_skipping() {
            return self.skip_line(line);
        }
        if line.eat(b'%') {
            // `%OUT`, and TASM's listing directives.
            if !line.is_spaced() && is_listing_directive(&line) {
                return Ok(());
            }
            passage = self.expand_everywhere(passage.slice(line.token.start..passage.len()))?;
        }
        self.statement(Scanner::new(&passage), false)
    }

    fn statement(&mut self, mut line: Scanner, is_expanded: bool) -> Attempt {
        self.labels(&mut line)?;
        // A line that starts with a colon is a target of `GOTO`.
        if line.is_at_end() || line.is(b':') && self.feeds.len() > 1 {
            return Ok(());
        }
        if line.is(b'#') {
            return self.emu8086_directive(line);
        }
        self.at = line.range_of_rest();
        let naming = self.naming_directive(&line);
        if let Some(outcome) = self.text_statement(&mut line, naming) {
            return outcome.and_then(|()| self.expect_end(&line));
        }
        if !is_expanded && let Some(expanded) = self.expand(line.passage, line.token.start)? {
            let mut again = Scanner::new(&expanded);
            again.resume_at(line.token.start);
            return self.statement(again, true);
        }
        let first = line;
        let outcome = self.plain_statement(&mut line, naming);
        if outcome.is_err() && naming.is_some() {
            self.doubt(&first);
        }
        outcome?;
        // MASM 5 only warns of what follows a whole directive. After data it is likely a lost value.
        let is_data =
            matches!(naming.or(first.keyword()), Some(Keyword::Define(_) | Keyword::Size(_)));
        let surplus = self.expect_end(&line);
        if self.is_tasm() || is_data || self.is_instruction(&first) && naming.is_none() {
            surplus
        } else {
            self.tolerate(surplus)
        }
    }

    fn labels(&mut self, line: &mut Scanner) -> Attempt {
        while line.is_name() && line.peek().is(b':') && !self.only_looks_like_label(line) {
            let name = line.take();
            let is_global = line.eat_signs("::") || !line.eat(b':');
            let outcome = self.define_label(&name, is_global);
            self.recover(outcome)?;
        }
        Ok(())
    }

    /// A segment prefix, or a text macro that is yet to give the label's name.
    fn only_looks_like_label(&mut self, word: &Scanner) -> bool {
        let key = self.key(word);
        let is_register =
            word.register().is_some_and(|own| is_segment_register(own) && self.is_offered(own));
        is_register && self.is_instruction(&word.peek().peek())
            || self.glossary.texts.get(&key).is_some_and(|text| text.pass == self.asm.pass())
    }

    /// The second word, if it is a directive that gives the first a meaning.
    fn naming_directive(&mut self, first: &Scanner) -> Option<Keyword> {
        let (second, third) = (first.peek(), first.peek().peek());
        if second.is_tasm_only() && !self.is_tasm() && self.named_type(&second).is_some() {
            return None;
        }
        let keyword = if second.is(b'=') { Keyword::Equ } else { second.keyword()? };
        if matches!(first.keyword(), Some(Keyword::Include | Keyword::Includelib)) {
            return None;
        }
        let is_operation = self.is_instruction(first)
            || first.keyword().is_some_and(Keyword::is_directive)
                && (self.is_tasm() || !first.is_tasm_only())
            || self.find_macro(first).is_some();
        let is_free_text = matches!(first.keyword(), Some(Keyword::Ignored | Keyword::Comment))
            && !first.is_tasm_only()
            && !first.is_word("page");
        // After an operation, the second word may be an operand that is named like a directive.
        let is_naming = match keyword {
            _ if !is_operation => keyword.takes_a_name(),
            Keyword::Define(_) | Keyword::Equ => !third.is(b','),
            Keyword::Size(_) => {
                let is_value = third.token.kind != TokenShape::Name || third.bytes() == b"?";
                let is_operand = third.is(b'[') || third.is_at_end() || first.is_word("push");
                is_value && !is_operand && !is_free_text && !self.modes.is_ideal
            }
            Keyword::Label => matches!(third.token.kind, TokenShape::Name) && !is_free_text,
            Keyword::Macro | Keyword::Proc | Keyword::Endp | Keyword::Segment | Keyword::Ends => {
                let is_operand =
                    self.nature_of(&second).is_some() || third.is(b',') && keyword != Keyword::Proc;
                !is_free_text && !is_operand && !self.modes.is_ideal
            }
            Keyword::Typedef | Keyword::Proto => !self.modes.is_ideal,
            Keyword::Catstr | Keyword::Substr | Keyword::Instr | Keyword::Sizestr => third.is(b'<'),
            _ => false,
        };
        (first.is_name() && is_naming).then_some(keyword)
    }

    /// The statements that read their line as text, before text macros are replaced in it.
    fn text_statement(&mut self, line: &mut Scanner, naming: Option<Keyword>) -> Option<Attempt> {
        let first = *line;
        if let Some(keyword) = naming {
            let mut rest = first.peek().peek();
            let outcome = match keyword {
                Keyword::Macro => self.define_macro(first, &mut rest),
                Keyword::Equ if !first.peek().is(b'=') => self.equate(first, &mut rest),
                Keyword::Catstr | Keyword::Substr | Keyword::Instr | Keyword::Sizestr => {
                    self.string_directive(keyword, first, &mut rest)
                }
                _ => return None,
            };
            *line = rest;
            return Some(outcome);
        }
        if let Some(body) = self.find_macro(&first) {
            let is_function_call = body.is_function && first.peek().is(b'(');
            return (!is_function_call).then(|| self.call_macro(&body, line.take(), line));
        }
        let mut rest = first.peek();
        let outcome = self.text_directive(first, &mut rest)?;
        *line = rest;
        Some(outcome.and_then(|()| self.check_dialect(&first)))
    }

    fn text_directive(&mut self, word: Scanner, line: &mut Scanner) -> Option<Attempt> {
        Some(match word.keyword()? {
            Keyword::If(condition) => self.conditional(condition, line),
            Keyword::ElseIf(condition) => self.else_branch(Some(condition), line),
            Keyword::Else => self.else_branch(None, line),
            Keyword::EndIf => self.end_conditional(),
            Keyword::Error(condition) => self.forced_error(condition, line),
            Keyword::Repeat(kind) => self.repeat_block(kind, line),
            Keyword::Macro => expect_name(line, "the macro's name")
                .and_then(|name| self.define_macro(name, line))
                .and_then(|()| self.check_keyword_first(&word, &word.peek())),
            Keyword::Exitm => self.exit_macro(line),
            Keyword::Goto => self.go_to(line),
            Keyword::Purge => self.purge(line),
            Keyword::Local => match self.macro_locals(line) {
                Ok(false) => return None,
                outcome => outcome.map(drop),
            },
            Keyword::Include => self.include(line),
            Keyword::Includelib => self.include_library(line),
            Keyword::Comment => self.block_comment(line),
            Keyword::Name | Keyword::Ignored => {
                line.skip_rest();
                Ok(())
            }
            _ => return None,
        })
    }

    fn plain_statement(&mut self, line: &mut Scanner, naming: Option<Keyword>) -> Attempt {
        let first = *line;
        if let Some(keyword) = naming {
            let (name, word) = (line.take(), line.take());
            self.check_dialect(&word)?;
            return self.named_directive(keyword, Some(name), word, line);
        }
        let is_typed = |this: &mut Self, word: &Scanner| this.named_type(word).is_some();
        let is_instruction = self.is_instruction(&first);
        let is_own_type = first.is_tasm_only()
            && (is_typed(self, &first) || !self.is_tasm() && is_typed(self, &first.peek()));
        if let Some(keyword) = first.keyword().filter(|word| word.is_directive() && !is_own_type) {
            // The directive takes effect in any case, so that no other errors follow from this one.
            let outcome = self.directive(keyword, line.take(), line);
            self.check_dialect(&first).and(outcome)
        } else if is_instruction && !(is_typed(self, &first.peek()) && first.is_word("str")) {
            self.instruction(line)
        } else if is_typed(self, &first) {
            self.data(None, line.take(), line)
        } else if first.is_name() && is_typed(self, &first.peek()) {
            self.data(Some(line.take()), line.take(), line)
        } else {
            Err(self.unknown_statement(first))
        }
    }

    pub(crate) fn expect_end(&mut self, line: &Scanner) -> Attempt {
        if line.is_at_end() {
            return Ok(());
        }
        if matches!(line.token.kind, TokenShape::Stray | TokenShape::Unclosed) {
            return Err(expected(line, "the end of the line", ""));
        }
        let mut rest = *line;
        let message =
            format!("`{}` is not expected here", ::text::decode(rest.take_rest().bytes()));
        let fix = match line.token.kind {
            TokenShape::Sign(sign @ (b')' | b']')) => {
                format!("this `{}` closes nothing", sign as char)
            }
            TokenShape::Sign(_) => "remove it, or put `;` before it if it is a comment".into(),
            _ => "put a comma before it, or `;` if it is a comment".into(),
        };
        let (range, is_sign) =
            (line.range_of_rest(), matches!(line.token.kind, TokenShape::Sign(_)));
        let mut refusal = refusal(range, message, fix);
        let file = self.asm.sources.file(range.file);
        let end = file.slice(0..range.start).trim_ascii_end().len() as u32;
        if !is_sign {
            refusal = refusal.mended_at(SourceRange { start: end, end, ..range }, ",");
        }
        Err(refusal.mended_at(range.before(), "; "))
    }
}

fn is_listing_directive(word: &Scanner) -> bool {
    const NAMES: [&str; 26] = [
        "out", "title", "subttl", "bin", "conds", "cref", "crefall", "crefref", "crefuref", "ctls",
        "depth", "incl", "linum", "list", "macs", "newpage", "pagesize", "pcnt", "poplctl",
        "pushlctl", "syms", "tabsize", "text", "trunc", "toc", "echo",
    ];
    let name = word.bytes().to_ascii_lowercase();
    let name = name.strip_prefix(b"no").unwrap_or(&name);
    NAMES.iter().any(|known| known.as_bytes() == name)
}
