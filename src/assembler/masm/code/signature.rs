//! What `PROC` and `PROTO` say of a procedure: its distance, language and parameters.

use std::rc::Rc;

use crate::masm::expression::{MasmType, Nature, Role};
use crate::masm::program::Export;
use crate::masm::text::{Keyword, Language, Passage, Scanner, literal};
use crate::masm::translator::{Attempt, Translator, expect_name, expect_sign};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Signature {
    pub is_far: bool,
    pub language: Language,
    pub parameters: Vec<MasmType>,
    pub takes_more: bool,
}

/// An argument or a local variable.
pub(super) struct StackVariable {
    pub name: Option<Passage>,
    pub kind: MasmType,
    pub count: u32,
}

impl StackVariable {
    /// The stack holds whole words.
    pub fn size(&self) -> u32 {
        self.kind.size.saturating_mul(self.count).saturating_add(1) & !1
    }
}

/// All that a `PROC` line holds.
#[derive(Default)]
pub(super) struct Heading {
    pub signature: Signature,
    pub arguments: Vec<StackVariable>,
    pub saved_registers: Vec<Passage>,
    pub is_public: Option<bool>,
}

impl Language {
    pub(super) fn pushes_last_first(self) -> bool {
        self != Self::Pascal
    }
}

impl Signature {
    pub(super) fn caller_cleans(&self) -> bool {
        matches!(self.language, Language::C | Language::Syscall) || self.takes_more
    }
}

impl Translator<'_, '_> {
    /// Fills in as much as it can read, even if it fails.
    pub(super) fn heading(&mut self, line: &mut Scanner, heading: &mut Heading) -> Attempt {
        let signature = &mut heading.signature;
        signature.is_far = self.modes.model.unwrap_or_default().has_far_code();
        signature.language = self.modes.language;
        while !line.peek().is(b':') || line.is(b'<') {
            match line.keyword() {
                Some(Keyword::Near | Keyword::Far) => {
                    signature.is_far = line.keyword() == Some(Keyword::Far)
                }
                Some(Keyword::Public) => heading.is_public = Some(true),
                _ if line.is_word("export") || line.is_word("private") => {
                    heading.is_public = Some(line.is_word("export"));
                }
                _ if let Some(language) = line.look_up(Language::named) => {
                    signature.language = language
                }
                _ if line.look_up(Language::modifier).is_some() => {}
                _ if literal(line).is_some() => continue,
                _ => break,
            }
            line.advance();
        }
        if line.eat_word("uses") {
            heading.saved_registers = saved_registers(line);
        }
        line.eat(b',');
        if !self.is_emu8086() && (line.is_name() || line.is(b':')) {
            self.parameters(line, heading)?;
        }
        Ok(())
    }

    pub(super) fn parameters(&mut self, line: &mut Scanner, heading: &mut Heading) -> Attempt {
        self.each_item(line, |this, line| {
            let mut after = if line.is_name() { line.peek() } else { *line };
            let variable = if after.eat(b':') && after.eat_word("vararg") {
                heading.signature.takes_more = true;
                let name = line.is_name().then(|| line.passage.slice(line.span()));
                *line = after;
                StackVariable { name, kind: MasmType::WORD, count: 0 }
            } else {
                let variable = this.stack_variable(line)?;
                heading.signature.parameters.push(variable.kind);
                variable
            };
            heading.arguments.push(variable);
            Ok(())
        })
    }

    /// `name[count]:type`, or TASM's `name:type:count`. The type is a word unless it is given.
    pub(super) fn stack_variable(&mut self, line: &mut Scanner) -> Attempt<StackVariable> {
        let name = if line.is(b':') { None } else { Some(expect_name(line, "a name")?) };
        let mut count = 1_u32;
        if line.eat(b'[') {
            count = self.constant(line)? as u32;
            expect_sign(line, b']')?;
        }
        let kind = if line.eat(b':') { self.type_expression(line)? } else { MasmType::WORD };
        if line.eat(b':') {
            count = count.saturating_mul(self.constant(line)? as u32);
        }
        Ok(StackVariable { name: name.map(|name| name.passage.slice(name.span())), kind, count })
    }

    /// Reads a prototype's heading, or the name of a type that has one, and keeps it for `INVOKE`.
    pub(crate) fn declare_signature(
        &mut self,
        name: &Scanner,
        line: &mut Scanner,
    ) -> Attempt<Signature> {
        let mut heading = Heading::default();
        let model = self.key(line);
        match self
            .asm
            .find_symbol(model)
            .and_then(|own| self.glossary.signatures.get(&own))
            .cloned()
        {
            Some(signature) if self.named_type(line).is_some() => {
                self.asm.hold(size_of_val(&signature.parameters[..]))?;
                heading.signature = Signature::clone(&signature);
                line.advance();
            }
            _ => self.heading(line, &mut heading)?,
        }
        let key = self.key(name);
        let key = self.asm.symbol(key);
        // The procedure's own heading, if there is one, has the last word.
        self.glossary.signatures.entry(key).or_insert_with(|| Rc::new(heading.signature.clone()));
        Ok(heading.signature)
    }

    pub(crate) fn prototype(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let signature = self.declare_signature(&name, line)?;
        let nature = Nature::of(Role::Address, MasmType::code(signature.is_far));
        self.declare(&name, signature.language, Some(nature), Export::Never)
    }
}

/// The registers after `USES`, with blanks or commas between them.
pub(super) fn saved_registers(line: &mut Scanner) -> Vec<Passage> {
    let mut registers = Vec::new();
    while line.register().is_some() || line.is(b',') && line.peek().register().is_some() {
        line.eat(b',');
        let register = line.take();
        registers.push(line.passage_since(&register));
    }
    registers
}
