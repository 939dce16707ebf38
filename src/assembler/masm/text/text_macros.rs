//! Names that stand for text: their definition, the string functions, and their replacement.

use std::rc::Rc;

use super::substitution::{check_length, substitute};
use super::{Keyword, Passage, Scanner};
use crate::masm::names::TextMacro;
use crate::masm::translator::{Attempt, Translator, expect_sign, refusal};

impl Translator<'_, '_> {
    pub(crate) fn define_text(&mut self, name: &Scanner, text: &[u8]) -> Attempt {
        check_length(text.len(), self.at)?;
        let (symbol, key) = (self.note_text_name(name, "text"), self.key(name));
        let entry = TextMacro { text: text.into(), symbol, pass: self.asm.pass() };
        let earlier = self.glossary.texts.insert(key, entry).map(|earlier| earlier.text.len());
        if earlier.is_none() && self.asm.pass() > 0 {
            self.asm.request_pass();
        }
        Ok(self.asm.hold(text.len().saturating_sub(earlier.unwrap_or(0)))?)
    }

    /// `TEXTEQU`, `CATSTR`, `SUBSTR`, `INSTR` and `SIZESTR`.
    pub(crate) fn string_directive(
        &mut self,
        directive: Keyword,
        name: Scanner,
        line: &mut Scanner,
    ) -> Attempt {
        let mut operands = Vec::new();
        while !line.is_at_end() {
            let is_number = match directive {
                Keyword::Substr => !operands.is_empty(),
                Keyword::Instr => operands.is_empty() && self.count_arguments(*line)? == 3,
                _ => false,
            };
            let operand =
                if is_number { self.argument(line, false) } else { self.text_item(line) }?;
            self.asm.spend(operand.len())?;
            operands.push(operand);
            if !line.is_at_end() {
                expect_sign(line, b',')?;
            }
        }
        match self.string_function(directive, &operands)? {
            StringResult::Text(text) => self.define_text(&name, &text),
            StringResult::Number(number) => self.assign_number(&name, number as i64),
        }
    }

    fn count_arguments(&mut self, mut line: Scanner) -> Attempt<usize> {
        Ok(self.arguments(&mut line, 1)?.len())
    }

    fn string_function(
        &mut self,
        function: Keyword,
        operands: &[Passage],
    ) -> Attempt<StringResult> {
        let at = self.at;
        let outside = || refusal(at, "this position is outside the text", "positions count from 1");
        Ok(match (function, operands) {
            (Keyword::Catstr, _) => {
                check_length(operands.iter().map(Passage::len).sum(), at)?;
                StringResult::Text(operands.iter().flat_map(Passage::bytes).copied().collect())
            }
            (Keyword::Sizestr, []) => StringResult::Number(0),
            (Keyword::Sizestr, [text]) => StringResult::Number(text.len()),
            (Keyword::Substr, [text, start, length @ ..]) if length.len() < 2 => {
                let start = self.position(start, 1)?.checked_sub(1).ok_or_else(outside)?;
                let rest = text.bytes().get(start..).ok_or_else(outside)?;
                let length = length.first().map(|length| self.position(length, rest.len()));
                let length = length.transpose()?.unwrap_or(rest.len());
                StringResult::Text(rest.get(..length).ok_or_else(outside)?.to_vec())
            }
            (Keyword::Instr, [start @ .., text, wanted]) if start.len() < 2 => {
                let start = start.first().map(|start| self.position(start, 1)).transpose()?;
                let start = start.unwrap_or(1).max(1);
                self.asm.spend(text.len().saturating_mul(1 + wanted.len() / 64))?;
                let is_at = |&place: &usize| text.bytes()[place - 1..].starts_with(wanted.bytes());
                StringResult::Number((start..=text.len()).find(is_at).unwrap_or(0))
            }
            _ => {
                let fix = "the forms are `substr text, start, length`, `instr start, text, wanted` \
                           and `sizestr text`";
                return Err(refusal(at, "this has the wrong number of operands", fix));
            }
        })
    }

    fn position(&mut self, operand: &Passage, default: usize) -> Attempt<usize> {
        if operand.is_blank() {
            return Ok(default);
        }
        Ok(self.expanded_constant(operand)?.try_into().unwrap_or(usize::MAX))
    }

    /// The passage with its text macros and macro functions replaced from an offset on, if it has any.
    pub(crate) fn expand(&mut self, passage: &Passage, from: usize) -> Attempt<Option<Passage>> {
        let glossary = &self.glossary;
        let may_have_any = !glossary.texts.is_empty()
            || passage.bytes().iter().any(|&byte| matches!(byte, b'@' | b'(' | b'?'));
        if !may_have_any {
            return Ok(None);
        }
        let mut line = Scanner::new(passage);
        line.resume_at(from);
        let (mut result, mut copied) = (None, 0);
        while !line.is_at_end() {
            let start = line;
            let Some(text) = self.replacement(&mut line)? else {
                line.advance();
                continue;
            };
            let text = Passage::new(&text, line.range_since(&start));
            let text =
                self.deeper(text.whole_range(), |this| this.expand(&text, 0))?.unwrap_or(text);
            let made = result.get_or_insert_with(|| passage.slice(0..0));
            made.append(passage, copied..start.token.start);
            made.push(text.bytes(), line.range_since(&start));
            check_length(made.len().saturating_sub(passage.len()), self.at)?;
            copied = line.span_since(&start).end;
        }
        if let Some(made) = &mut result {
            made.append(passage, copied..passage.len());
        }
        Ok(result)
    }

    /// After a leading `%`, text macros are replaced even in angle brackets and, with `&`, in strings.
    pub(crate) fn expand_everywhere(&mut self, line: Passage) -> Attempt<Passage> {
        let at = self.at;
        let line = substitute(line, |name| {
            let key = self.key_of(name);
            Some(Passage::new(&self.glossary.texts.get(&key)?.text, at))
        })?;
        self.asm.spend(line.len())?;
        Ok(self.expand(&line, 0)?.unwrap_or(line))
    }

    /// Takes a text macro's name or a macro function's call, and gives its text.
    pub(super) fn replacement(&mut self, line: &mut Scanner) -> Attempt<Option<Rc<[u8]>>> {
        if !line.is_name() {
            return Ok(None);
        }
        let key = self.key(line);
        let text = if let Some(entry) = self.glossary.texts.get(&key) {
            let (text, symbol) = (entry.text.clone(), entry.symbol);
            self.asm.mention(symbol, line.take().range());
            text
        } else if let Some(text) = self.function_call(line)? {
            text
        } else if let Some(text) = self.predefined_text(line) {
            line.advance();
            text.as_bytes().into()
        } else {
            return Ok(None);
        };
        self.asm.spend(1 + text.len())?;
        Ok(Some(text))
    }

    fn function_call(&mut self, line: &mut Scanner) -> Attempt<Option<Rc<[u8]>>> {
        let name = *line;
        let built_in = name.look_up(|word| Keyword::named(word.strip_prefix(b"@")?));
        let built_in = built_in.filter(|word| {
            matches!(word, Keyword::Catstr | Keyword::Substr | Keyword::Instr | Keyword::Sizestr)
        });
        let body = self.find_macro(&name).filter(|body| body.is_function);
        if body.is_none() && built_in.is_none() || !name.peek().is(b'(') {
            return Ok(None);
        }
        *line = name.peek().peek();
        let text = self.deeper(name.range(), |this| match (body, built_in) {
            (Some(body), _) => {
                let floor = this.feeds.len();
                this.call_macro(&body, name, line)?;
                this.function_result = None;
                this.read_lines(floor)?;
                Ok(this
                    .function_result
                    .take()
                    .map(|text| text.bytes().to_vec())
                    .unwrap_or_default())
            }
            (None, function) => this.built_in_call(function.unwrap_or(Keyword::Catstr), line),
        })?;
        expect_sign(line, b')')?;
        Ok(Some(text.into()))
    }

    fn built_in_call(&mut self, function: Keyword, line: &mut Scanner) -> Attempt<Vec<u8>> {
        let mut operands = self.arguments(line, 1)?;
        for operand in &mut operands {
            // Only a call inside an argument is replaced; a text macro there needs its `%`.
            if operand.bytes().contains(&b'(')
                && let Some(expanded) = self.expand(operand, 0)?
            {
                *operand = expanded;
            }
        }
        Ok(match self.string_function(function, &operands)? {
            StringResult::Text(text) => text,
            StringResult::Number(number) => self.digits(number as i64),
        })
    }

    pub(crate) fn expanded_constant(&mut self, expression: &Passage) -> Attempt<i64> {
        let expanded = self.expand(expression, 0)?;
        self.whole_constant(expanded.as_ref().unwrap_or(expression))
    }
}

enum StringResult {
    Text(Vec<u8>),
    Number(usize),
}
