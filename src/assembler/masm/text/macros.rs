//! `MACRO`, its calls, and the directives that only its body can have.

use std::rc::Rc;

use super::feed::BlockFeed;
use super::repeats::Rounds;
use super::substitution::Replacements;
use super::{Feed, Keyword, Passage, Scanner};
use crate::SymbolId;
use crate::assembly::Binding;
use crate::masm::translator::{Attempt, Setback, Translator, expect_name, expected, refusal};
use crate::mistake::Mistake;
use crate::quantity::Quantity;
use crate::{Dialect, SymbolKind};

pub(crate) struct MacroBody {
    symbol: SymbolId,
    parameters: Vec<MacroParameter>,
    lines: Rc<[Passage]>,
    /// Whether it has `EXITM <text>`, and so is called within a line.
    pub is_function: bool,
    pub pass: u32,
}

pub(super) struct MacroParameter {
    pub name: Vec<u8>,
    pub default: Option<Passage>,
    is_required: bool,
    takes_the_rest: bool,
}

impl Translator<'_, '_> {
    pub(crate) fn define_macro(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let parameters = self.macro_parameters(line);
        let (lines, is_function) = self.collect_block("macro")?;
        let symbol = self.note_text_name(&name, "macro");
        self.asm.close_symbol(symbol);
        let (parameters, outcome) = match parameters {
            Ok(parameters) => (parameters, Ok(())),
            Err(setback) => (Vec::new(), Err(setback)),
        };
        let body = MacroBody { symbol, parameters, lines, is_function, pass: self.asm.pass() };
        let key = self.key(&name);
        let is_new = self.glossary.macros.insert(key, Rc::new(body)).is_none();
        if is_new && self.dialect == Dialect::Emu8086 && self.asm.pass() == 0 {
            self.asm.request_pass();
        }
        outcome
    }

    fn macro_parameters(&mut self, line: &mut Scanner) -> Attempt<Vec<MacroParameter>> {
        let mut parameters = Vec::new();
        while !line.is_at_end() {
            parameters.push(self.macro_parameter(line)?);
            line.eat(b',');
        }
        Ok(parameters)
    }

    pub(super) fn macro_parameter(&mut self, line: &mut Scanner) -> Attempt<MacroParameter> {
        let name = expect_name(line, "a parameter's name")?.bytes().to_vec();
        let mut parameter =
            MacroParameter { name, default: None, is_required: false, takes_the_rest: false };
        if !line.eat(b':') {
            return Ok(parameter);
        }
        if line.eat(b'=') {
            parameter.default = Some(self.argument(line, false)?);
        } else if line.eat_word("req") {
            parameter.is_required = true;
        } else if line.eat_word("vararg") || line.eat_word("rest") {
            parameter.takes_the_rest = true;
        } else {
            let fix = "a macro's parameter has no type: leave out the colon and what follows it";
            return Err(expected(line, "`req`, `vararg` or `=`", fix));
        }
        Ok(parameter)
    }

    /// The lines up to the matching `ENDM`, and whether one of the block's own returns a text.
    pub(super) fn collect_block(&mut self, what: &str) -> Attempt<(Rc<[Passage]>, bool)> {
        let (mut lines, mut is_function) = (Vec::new(), false);
        // For each block that is open inside this one, whether it is a macro.
        let mut inner: Vec<bool> = Vec::new();
        let mut inner_macros = 0;
        while let Some(line) = self.next_line_of_feed()? {
            let (word, place) = self.block_word(Scanner::new(&line));
            match word {
                Some(Keyword::Endm) => match inner.pop() {
                    Some(is_macro) => inner_macros -= usize::from(is_macro),
                    None => {
                        let is_labelled = Scanner::new(&line).peek().is(b':');
                        lines.extend(is_labelled.then(|| line.slice(0..place.token.start)));
                        return Ok((lines.into(), is_function));
                    }
                },
                Some(Keyword::Macro | Keyword::Repeat(_)) => {
                    inner.push(word == Some(Keyword::Macro));
                    inner_macros += usize::from(word == Some(Keyword::Macro));
                }
                Some(Keyword::Exitm) => {
                    is_function |= inner_macros == 0 && !place.peek().is_at_end()
                }
                _ => {}
            }
            self.asm.hold(line.footprint())?;
            lines.push(line);
        }
        self.is_ended = self.feeds.len() == 1;
        Err(refusal(self.at, format!("this {what} is never closed"), "end it with `endm`"))
    }

    /// The directive of a line that is not being assembled, and its place.
    fn block_word<'t>(&mut self, mut line: Scanner<'t>) -> (Option<Keyword>, Scanner<'t>) {
        line.eat(b'%');
        // The name of a macro that a macro defines may be several tokens: `get&name macro`.
        let mut second = line.peek();
        while !second.is_at_end() && !second.is_spaced() && !second.is(b':') {
            second.advance();
        }
        let is_naming = matches!(second.keyword(), Some(Keyword::Macro | Keyword::Endm));
        if is_naming && line.mnemonic().is_none_or(|mnemonic| !mnemonic.is_branch()) {
            line = second;
        } else if second.is(b':') {
            line = second.peek();
        }
        let is_name = matches!(line.peek().keyword(), Some(Keyword::Define(_) | Keyword::Proc))
            || matches!(line.peek().keyword(), Some(Keyword::Endp | Keyword::Equ))
            || line.keyword().is_some() && self.find_macro(&line).is_some();
        (line.keyword().filter(|_| !is_name), line)
    }

    /// emu8086 lets a macro be defined after its calls.
    pub(crate) fn find_macro(&mut self, name: &Scanner) -> Option<Rc<MacroBody>> {
        if self.glossary.macros.is_empty() || !name.is_name() {
            return None;
        }
        let key = self.key(name);
        let body = self.glossary.macros.get(&key)?;
        (body.pass == self.asm.pass() || self.dialect == Dialect::Emu8086).then(|| body.clone())
    }

    /// Reads the arguments, and makes the body the next lines.
    pub(crate) fn call_macro(
        &mut self,
        body: &MacroBody,
        name: Scanner,
        line: &mut Scanner,
    ) -> Attempt {
        self.asm.mention(body.symbol, name.range());
        let mut arguments = self.arguments(line, body.parameters.len())?.into_iter();
        let call = line.range_since(&name);
        let mut replacements = Replacements::default();
        self.asm.spend(body.parameters.len())?;
        for parameter in &body.parameters {
            let mut argument = arguments.next().unwrap_or_else(|| Passage::new(b"", call));
            while parameter.takes_the_rest
                && let Some(more) = arguments.next()
            {
                argument.push(b",", more.range(0..0));
                argument.append_all(&more);
            }
            if argument.is_blank() && parameter.is_required {
                let (name, parameter) = (name.text(), ::text::decode(&parameter.name));
                let message = format!("`{name}` needs an argument for `{parameter}`");
                return Err(Mistake::error(call, message).into());
            }
            let default = parameter.default.as_ref().filter(|_| argument.is_blank());
            let argument = default.cloned().unwrap_or(argument);
            self.hold_if_large(argument.footprint())?;
            replacements.set(&parameter.name, argument);
        }
        let shown = self.asm.atoms.intern(name.bytes());
        let expansion = Some(self.asm.expand(shown, call));
        let (lines, conditionals) = (body.lines.clone(), self.conditionals.len());
        let rounds = Rounds::Count(0);
        let block = BlockFeed { lines, next: 0, replacements, expansion, rounds, conditionals };
        self.push_feed(Feed::Block(block))
    }

    /// A small argument's memory is soon given back, and the limit on nesting bounds the total.
    pub(super) fn hold_if_large(&mut self, bytes: usize) -> Attempt {
        const SMALL_BYTES: usize = 1024;
        Ok(self.asm.hold(bytes.saturating_sub(SMALL_BYTES))?)
    }

    /// `LOCAL` among a block's first lines: each name becomes one that no other call uses.
    /// Returns false for a procedure's `LOCAL`, whose names have types.
    pub(crate) fn macro_locals(&mut self, line: &mut Scanner) -> Attempt<bool> {
        let Some(Feed::Block(block)) = self.feeds.last_mut() else { return Ok(false) };
        if line.tokens().any(|word| word.is(b':') || word.is(b'[')) {
            return Ok(false);
        }
        // The line as written, since a repeat block's earlier round has replaced its names.
        let written = block.lines[block.next - 1].clone();
        let words = Scanner::new(&written).tokens();
        for name in words.skip_while(|word| word.keyword() != Some(Keyword::Local)).skip(1) {
            if name.is_name() {
                let unique = format!("??{:04X}", self.macro_locals);
                block.replacements.set(name.bytes(), Passage::new(unique.as_bytes(), name.range()));
                self.macro_locals += 1;
            }
        }
        line.skip_rest();
        Ok(true)
    }

    /// `EXITM`: leaves the innermost block, or with a text the innermost macro.
    pub(crate) fn exit_macro(&mut self, line: &mut Scanner) -> Attempt {
        let result = if line.is_at_end() { None } else { Some(self.text_item(line)?) };
        let is_left = |feed: &Feed| matches!(feed, Feed::Block(block) if result.is_none() || block.expansion.is_some());
        let index = self.feeds.iter().rposition(is_left).ok_or_else(|| self.outside_macro())?;
        if let Some(Feed::Block(block)) = self.feeds.drain(index..).next() {
            self.conditionals.truncate(block.conditionals);
        }
        self.function_result = result;
        Ok(())
    }

    /// `GOTO`: goes on after the line `:name` of the innermost block that has one.
    pub(crate) fn go_to(&mut self, line: &mut Scanner) -> Attempt {
        let target = expect_name(line, "a label of the macro")?;
        let is_target = |line: &Passage| {
            let mut line = Scanner::new(line);
            line.eat(b':') && line.bytes().eq_ignore_ascii_case(target.bytes())
        };
        for index in (0..self.feeds.len()).rev() {
            let Feed::Block(block) = &mut self.feeds[index] else { break };
            self.asm.spend(block.lines.len())?;
            if let Some(next) = block.lines.iter().position(is_target) {
                block.next = next + 1;
                self.conditionals.truncate(block.conditionals);
                self.feeds.truncate(index + 1);
                return Ok(());
            }
        }
        let fix = format!("`goto` needs a line `:{}`; code uses `jmp`", target.text());
        Err(refusal(target.range(), "there is no such label in this macro", fix))
    }

    pub(crate) fn purge(&mut self, line: &mut Scanner) -> Attempt {
        self.each_item(line, |this, line| {
            let key = this.key(&expect_name(line, "a macro's name")?);
            this.glossary.macros.remove(&key);
            Ok(())
        })
    }

    pub(crate) fn outside_macro(&self) -> Setback {
        refusal(self.at, "no macro or repeat block is open here", "remove this line")
    }

    /// Enters a macro or text macro in the source model, apart from the names of values.
    pub(super) fn note_text_name(&mut self, name: &Scanner, space: &str) -> SymbolId {
        let key = [name.bytes().to_ascii_lowercase().as_slice(), b" ", space.as_bytes()].concat();
        let key = self.asm.atoms.intern(&key);
        let symbol = self.asm.symbol(key);
        if !self.asm.is_defined(symbol) {
            let shown = self.asm.atoms.intern(name.bytes());
            let binding = Binding::new(shown, SymbolKind::Macro, Quantity::number(0), name.range());
            self.asm.define(symbol, binding);
        }
        symbol
    }
}
