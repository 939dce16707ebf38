//! The context stack, and the names for a procedure's stack that `%arg` and `%local` make.

use super::definitions::{LineMacro, MacroKey};
use super::tokens::unique_label;
use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, Sign};
use crate::nasm::vocabulary::Meaning;
use crate::nasm::{Nasm, Parsed};
use crate::source::SourceRange;

#[derive(Default)]
pub struct Contexts {
    /// Each one's name in lower case, and its number.
    stack: Vec<(Option<Atom>, u64)>,
    frame: StackFrame,
}

struct StackFrame {
    pointer: &'static str,
    slot_size: u64,
    /// From the pointer to the next argument, and down to the last local variable.
    argument_offset: u64,
    local_offset: u64,
}

impl StackFrame {
    fn new(pointer: &'static str, slot_size: u64, argument_offset: u64) -> Self {
        Self { pointer, slot_size, argument_offset, local_offset: 0 }
    }
}

impl Default for StackFrame {
    fn default() -> Self {
        Self::new("ebp", 4, 8)
    }
}

fn no_context(range: SourceRange) -> Mistake {
    Mistake::error(range, "there is no context here").with_fix("open one with `%push` first")
}

impl Nasm<'_, '_> {
    fn context_name(&mut self, cursor: &mut TokenCursor) -> Parsed<Option<Atom>> {
        let name = cursor.peek().map(|_| self.take_macro_name(cursor)).transpose()?;
        Ok(name.map(|name| self.asm.atoms.folded(name.atom)))
    }

    pub(super) fn push_context(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let context = (self.context_name(cursor)?, self.next_serial());
        self.pre.contexts.stack.push(context);
        Ok(self.asm.hold(size_of_val(&context))?)
    }

    pub(super) fn pop_context(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let wanted = self.context_name(cursor)?;
        let (name, _) = self.pre.contexts.stack.pop().ok_or_else(|| no_context(cursor.last))?;
        if wanted.is_some() && wanted != name {
            return Err(Mistake::error(cursor.last, "the innermost context has another name")
                .with_fix("close blocks in the reverse of the order that opened them"));
        }
        Ok(())
    }

    pub(super) fn rename_context(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let new_name = self.context_name(cursor)?;
        self.pre.contexts.stack.last_mut().ok_or_else(|| no_context(cursor.last))?.0 = new_name;
        Ok(())
    }

    pub(super) fn is_in_context(&self, name: &NasmToken) -> bool {
        self.pre
            .contexts
            .stack
            .last()
            .is_some_and(|&(own, _)| own == Some(self.asm.atoms.folded(name.atom)))
    }

    /// Each `$` of `%$$name` after the first goes one context further out.
    pub(super) fn macro_key(&mut self, token: &NasmToken) -> Parsed<MacroKey> {
        if token.lexeme != Lexeme::ContextLocal {
            return Ok(MacroKey { context: None, name: token.atom });
        }
        let written = &self.bytes(token)[1..];
        let depth = written.iter().take_while(|&&byte| byte == b'$').count();
        let context = self.pre.contexts.stack.iter().rev().nth(depth.saturating_sub(1));
        let &(_, number) = context.ok_or_else(|| no_context(token.range))?;
        let name = written[depth..].to_vec();
        Ok(MacroKey { context: Some(number), name: self.asm.atoms.intern(&name) })
    }

    /// The label that `%$name` is when it is not a macro.
    pub(super) fn context_label(&mut self, token: &NasmToken) -> Parsed<Vec<u8>> {
        let key = self.macro_key(token)?;
        Ok(unique_label(key.context.unwrap_or(0), self.asm.atoms.bytes(key.name)))
    }

    pub(super) fn stack_size(&mut self, cursor: &mut TokenCursor) -> Parsed {
        self.pre.contexts.frame = match cursor.peek().map(|word| self.lower_case(word)) {
            Some(b"flat") => StackFrame::default(),
            Some(b"large") => StackFrame::new("bp", 2, 4),
            Some(b"small") => StackFrame::new("bp", 2, 6),
            _ => return Err(self.unexpected(cursor, "`small`, `large` or `flat`")),
        };
        Ok(())
    }

    /// `%arg a:word, b:dword`, or the same for `%local`, which also adds to `%$localsize`.
    pub(super) fn stack_names(&mut self, are_local: bool, cursor: &mut TokenCursor) -> Parsed {
        let (range, first_offset) = (cursor.last, self.pre.contexts.frame.local_offset);
        self.name_list(cursor, |nasm, word, rest| {
            nasm.expect(rest, Sign::Colon, "`:` and a size")?;
            let size_word = nasm.expanded(rest.rest)?;
            let Some(Meaning::Size(size)) = nasm.meaning(size_word.first()) else {
                return Err(nasm.unexpected(rest, "a size"));
            };
            let frame = &mut nasm.pre.contexts.frame;
            let size = u64::from(size).next_multiple_of(frame.slot_size);
            let address = if are_local {
                frame.local_offset += size;
                format!("({}-{})", frame.pointer, frame.local_offset)
            } else {
                frame.argument_offset += size;
                format!("({}+{})", frame.pointer, frame.argument_offset - size)
            };
            let body = nasm.tokens_of(address.as_bytes(), word.range)?;
            nasm.define_line_macro(word, LineMacro { body, ..LineMacro::default() })
        })?;
        if are_local {
            let added = self.pre.contexts.frame.local_offset - first_offset;
            let sum = self.tokens_of(format!("%$localsize+{added}").as_bytes(), range)?;
            let body =
                self.evaluate(&sum, range).and_then(|total| self.number_tokens(total, range))?;
            self.define_line_macro(&sum[0], LineMacro { body, ..LineMacro::default() })?;
        }
        Ok(())
    }
}
