//! `EQU`, `=` and `LABEL`, and the names that the assembler defines by itself.

use super::expression::{Nature, Reading, Role};
use super::program::MemoryModel;
use super::text::{Keyword, Language, Passage, Scanner, TokenShape, literal};
use super::translator::{Attempt, Setback, Translator};
use crate::SymbolKind;
use crate::source::FileId;
use crate::x86::Processor;

impl Translator<'_, '_> {
    /// `EQU` gives a name a value if its operand has one, and else makes it a text macro.
    pub(crate) fn equate(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let mut after = *line;
        if let Some(text) = literal(&mut after).filter(|_| after.is_at_end()) {
            *line = after;
            return self.define_text(&name, text.bytes());
        }
        let (written, key) = (line.take_rest(), self.key(&name));
        let is_text =
            self.glossary.texts.get(&key).is_some_and(|text| text.pass == self.asm.pass());
        let first = Scanner::new(&written);
        let is_number = first.token.kind == TokenShape::Number && first.peek().is_at_end();
        if self.modes.is_ideal && !is_number {
            return self.define_text(&name, written.bytes());
        }
        let operand = self.expand(&written, 0)?.unwrap_or(written);
        match self.equated_value(&operand) {
            Ok(Some(value)) if !is_text => {
                self.glossary.texts.remove(&key);
                self.define_constant(&name, value)
            }
            Ok(_) => self.define_text(&name, operand.bytes()),
            Err(setback) => {
                self.doubt(&name);
                Err(setback)
            }
        }
    }

    fn equated_value(&mut self, operand: &Passage) -> Attempt<Option<Reading>> {
        let mut line = Scanner::new(operand);
        if line.is_at_end() || line.tokens().any(|word| self.is_only_text(&word)) {
            return Ok(None);
        }
        let is_one_token = line.peek().is_at_end();
        match self.expression(&mut line) {
            Ok(value) => Ok(Some(value).filter(|_| line.is_at_end())),
            Err(Setback::Mistake(_)) if !is_one_token || line.is_name() => Ok(None),
            Err(setback) => Err(setback),
        }
    }

    /// Whether a token keeps what it is part of from being a number or an address.
    fn is_only_text(&mut self, word: &Scanner) -> bool {
        match word.token.kind {
            TokenShape::Quoted => word.unquoted().len() != 1,
            TokenShape::Real | TokenShape::Sign(b',') => true,
            TokenShape::Name if self.nature_of(word).is_some() => {
                self.nature_of(word).is_some_and(|nature| nature.is_on_stack)
            }
            TokenShape::Name if word.register().is_some() => true,
            TokenShape::Name if word.keyword().is_some() => word.keyword() == Some(Keyword::Dup),
            TokenShape::Name if word.bytes() == b"?" || word.mnemonic().is_some() => {
                self.asm.pass() > 0 || word.bytes() == b"?"
            }
            // A name that is never defined matters only if the equate is used.
            TokenShape::Name => {
                let key = self.key(word);
                let is_field = self.glossary.fields.contains_key(&key);
                self.asm.pass() > 0 && word.bytes() != b"$" && !is_field
            }
            _ => false,
        }
    }

    fn define_constant(&mut self, name: &Scanner, value: Reading) -> Attempt {
        // IDEAL mode and emu8086 let `EQU` change a name; MASM lets it be repeated.
        let kind = match self.defined_value(name) {
            Some((_, SymbolKind::Assignable)) => SymbolKind::Assignable,
            Some((symbol, SymbolKind::Constant)) => {
                let earlier = self.asm.binding(symbol).map(|binding| binding.value);
                if earlier == Some(value.quantity) {
                    return Ok(());
                }
                SymbolKind::Constant
            }
            _ if self.modes.is_ideal || self.is_emu8086() => SymbolKind::Assignable,
            _ => SymbolKind::Constant,
        };
        self.define(name, kind, value).map(drop)
    }

    /// `name = value`.
    pub(crate) fn assign(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let value = self.expression(line)?;
        self.define(&name, SymbolKind::Assignable, value).map(drop)
    }

    pub(crate) fn typed_label(&mut self, name: Scanner, line: &mut Scanner) -> Attempt {
        let kind = self.type_expression(line)?;
        if !self.structures.is_empty() {
            return self.add_field(Some(name), kind, Default::default());
        }
        self.require_segment()?;
        let nature = Nature { role: Role::Address, kind: Some(kind), ..Nature::CONSTANT };
        let symbol_kind = if nature.is_code() { SymbolKind::Label } else { SymbolKind::Variable };
        self.define(&name, symbol_kind, Reading { quantity: self.asm.here(), nature }).map(drop)
    }

    /// The text of `@data` and its kin.
    pub(crate) fn predefined_text(&mut self, name: &Scanner) -> Option<String> {
        if !matches!(name.bytes(), [b'@', ..] | [b'?', b'?', ..]) || self.nature_of(name).is_some()
        {
            return None;
        }
        let word = name.bytes().to_ascii_lowercase();
        let (is_masm, is_tasm) = (self.is_masm(), self.is_tasm());
        Some(match word.as_slice() {
            b"@curseg" => self.segment_name(self.asm.current_section()?),
            b"@version" if is_masm => "611".into(),
            b"??version" if is_tasm => "030Ah".into(),
            b"@object" => self.object_name()?,
            b"@cpu" => self.processor_mask().to_string(),
            b"@wordsize" => (self.asm.encoding.bits / 8).to_string(),
            b"@line" => self.asm.sources.line_of(name.range()).to_string(),
            b"@filename" => self.module_name(),
            b"??filename" => format!("\"{:8}\"", self.module_name()),
            b"@filecur" => self.asm.sources.file(name.range().file).name.clone(),
            // A build reads no clock.
            b"@date" => "01/01/00".into(),
            b"@time" => "00:00:00".into(),
            b"??date" => "\"01/01/00\"".into(),
            b"??time" => "\"00:00:00\"".into(),
            _ if self.is_emu8086() => return None,
            _ => return self.model_text(&word, self.modes.model?),
        })
    }

    fn model_text(&self, word: &[u8], model: MemoryModel) -> Option<String> {
        Some(match word {
            b"@code" if model != MemoryModel::Tiny => self.code_segment_name(),
            b"@stack" if self.modes.has_far_stack => "STACK".into(),
            b"@data" | b"@data?" | b"@const" | b"@code" | b"@stack" => "DGROUP".into(),
            b"@fardata" => "FAR_DATA".into(),
            b"@fardata?" => "FAR_BSS".into(),
            b"@model" => (model as u8 + 1).to_string(),
            b"@codesize" => u8::from(model.has_far_code()).to_string(),
            b"@datasize" if model == MemoryModel::Huge => "2".into(),
            b"@datasize" => u8::from(model.has_far_data()).to_string(),
            b"@interface" => match self.modes.language {
                Language::None => "0",
                Language::C => "1",
                Language::Syscall => "2",
                Language::Stdcall => "3",
                Language::Pascal => "4",
            }
            .into(),
            _ => return None,
        })
    }

    /// `@Cpu`: a bit for the processor and for each earlier one, and the 8087's.
    fn processor_mask(&self) -> u32 {
        const X87: u32 = 0x100;
        let later = [Processor::I186, Processor::I286, Processor::I386, Processor::I486];
        let count = later.iter().filter(|&&other| other <= self.asm.encoding.processor).count();
        X87 | ((2 << count) - 1)
    }

    /// The main file's name, made fit to be a part of a symbol.
    pub(crate) fn module_name(&self) -> String {
        let name = &self.asm.sources.file(FileId::MAIN).name;
        let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
        let fit = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let stem: String = stem.to_ascii_uppercase().chars().map(fit).collect();
        if stem.starts_with(|letter: char| letter.is_ascii_digit()) {
            format!("_{stem}")
        } else {
            stem
        }
    }
}
