//! Calls that push their arguments: MASM's `INVOKE` and TASM's extended `CALL`.

use std::rc::Rc;

use super::operands::split_operands;
use super::{Signature, hex};
use crate::masm::expression::{MasmType, Reading, TypeClass};
use crate::masm::text::{Language, Passage, Scanner};
use crate::masm::translator::{Attempt, Translator, expected, refusal};
use crate::x86::{Processor, RegisterName};

/// The state of one call's pushes.
#[derive(Default)]
struct Pushes {
    bytes: u32,
    /// `INVOKE` works out some arguments in AX.
    has_spoilt_ax: bool,
}

impl Translator<'_, '_> {
    pub(crate) fn invoke(&mut self, line: &mut Scanner) -> Attempt {
        let name = *line;
        let mut operands = split_operands(line);
        if operands.is_empty() {
            return Err(expected(
                line,
                "a procedure's name",
                "the form is `invoke name, arguments`",
            ));
        }
        let target = operands.remove(0);
        let Some(signature) = self.signature_of(&target)? else {
            if self.whole_expression(&target)?.quantity.is_unknown {
                return Ok(());
            }
            let message = format!("`invoke` does not know the parameters of `{}`", name.text());
            return Err(refusal(name.range(), message, "declare it with `proto`, or use `call`"));
        };
        let (wanted, given) = (signature.parameters.len(), operands.len());
        if given < wanted || given > wanted && !signature.takes_more {
            let message =
                format!("`{}` takes {wanted} arguments, and here it has {given}", name.text());
            return Err(refusal(self.at, message, "give one for each of its parameters"));
        }
        let bytes = self.push_arguments(&signature, &operands)?;
        self.generate("call {}", &[&target])?;
        self.clean_stack(&signature, bytes)
    }

    /// That of a procedure, or of the prototype that a pointer or a cast names.
    fn signature_of(&mut self, target: &Passage) -> Attempt<Option<Rc<Signature>>> {
        let key = self.key(&Scanner::new(target));
        let mut symbol =
            self.asm.find_symbol(key).filter(|own| self.glossary.signatures.contains_key(own));
        if symbol.is_none()
            && let Some(kind) = self.whole_expression(target)?.nature.kind
            && let TypeClass::Pointer(prototype) = kind.class
        {
            symbol = prototype;
        }
        Ok(symbol.and_then(|symbol| self.glossary.signatures.get(&symbol)).cloned())
    }

    /// The arguments of TASM's `CALL`. Gives how they are passed, and their size.
    pub(super) fn push_extended(
        &mut self,
        target: &Passage,
        language: Option<Language>,
        line: &mut Scanner,
    ) -> Attempt<(Signature, u32)> {
        let known = self.signature_of(target)?.map(|signature| signature.language);
        let language = language.or(known).unwrap_or(self.modes.language);
        let signature = Signature { language, ..Signature::default() };
        self.push_arguments(&signature, &split_operands(line)).map(|bytes| (signature, bytes))
    }

    fn push_arguments(&mut self, signature: &Signature, arguments: &[Passage]) -> Attempt<u32> {
        self.begin_code()?;
        let mut order: Vec<_> = arguments.iter().enumerate().collect();
        if signature.language.pushes_last_first() {
            order.reverse();
        }
        let mut pushes = Pushes::default();
        for (index, argument) in order {
            self.push_argument(argument, signature.parameters.get(index).copied(), &mut pushes)?;
        }
        Ok(pushes.bytes)
    }

    pub(super) fn clean_stack(&mut self, signature: &Signature, bytes: u32) -> Attempt {
        if signature.caller_cleans() && bytes > 0 {
            self.generate(&format!("add sp, {}", hex(bytes)), &[])?;
        }
        Ok(())
    }

    fn push_argument(
        &mut self,
        argument: &Passage,
        wanted: Option<MasmType>,
        pushes: &mut Pushes,
    ) -> Attempt {
        let mut line = Scanner::new(argument);
        if line.is_word("addr") && !line.peek().is_at_end() {
            line.advance();
            return self.push_address(&line.take_rest(), wanted, pushes);
        }
        // `dx::ax`, and TASM's `ds si` and `ds offset text`.
        let mut low = line.peek();
        if line.register().is_some() && (low.eat_signs("::") || low.is_name() && self.is_tasm()) {
            self.push_argument(&argument.slice(line.span()), None, pushes)?;
            return self.deeper(self.at, |this| this.push_argument(&low.take_rest(), None, pushes));
        }
        self.push_value(argument, wanted, pushes)
    }

    fn push_value(
        &mut self,
        argument: &Passage,
        wanted: Option<MasmType>,
        pushes: &mut Pushes,
    ) -> Attempt {
        let (value, range) = (self.whole_expression(argument)?, argument.whole_range());
        let is_ax = |(own, _): (RegisterName, _)| matches!(own.name(), "al" | "ah" | "ax" | "eax");
        if pushes.has_spoilt_ax && value.quantity.registers().any(is_ax) {
            let message = "`invoke` has overwritten AX for another argument by now";
            return Err(refusal(range, message, "pass this one in another register"));
        }
        let given = value.size().filter(|_| value.register().is_some() || self.is_memory(&value));
        let size = wanted.map(|kind| kind.size).or(given).unwrap_or(2).saturating_add(1) & !1;
        if given.is_some_and(|given| given > size) {
            let message = "this argument is larger than its parameter";
            return Err(refusal(range, message, "pass a value of the parameter's type"));
        }
        pushes.bytes = pushes.bytes.saturating_add(size);
        match given {
            Some(given) if given == 1 || given == 2 && size > 2 => {
                self.push_widened(argument, &value, size, pushes)
            }
            _ if value.register().is_some() => self.generate("push {}", &[argument]),
            _ if self.is_memory(&value) && !value.nature.is_code() => {
                (0..size / 2).rev().try_for_each(|word| {
                    self.generate(&format!("push word ptr ({{}}) + {}", hex(2 * word)), &[argument])
                })
            }
            _ => self.push_constant(argument, &value, size, pushes),
        }
    }

    fn push_widened(
        &mut self,
        argument: &Passage,
        value: &Reading,
        size: u32,
        pushes: &mut Pushes,
    ) -> Attempt {
        let is_byte = value.size() == Some(1);
        let is_signed = value.nature.kind.is_some_and(|kind| kind.class == TypeClass::Signed);
        pushes.has_spoilt_ax = true;
        self.generate(
            match (is_byte, is_signed) {
                (true, true) => "mov al, {}\ncbw",
                (true, false) => "mov al, {}\nmov ah, 0",
                (false, _) => "mov ax, {}",
            },
            &[argument],
        )?;
        match (size > 2, is_signed) {
            (false, _) => self.generate("push ax", &[]),
            (true, true) => self.generate("cwd\npush dx\npush ax", &[]),
            (true, false) => self.generate(
                "push ax\npush ax\npush bp\nmov bp, sp\nmov word ptr [bp+4], 0\npop bp",
                &[],
            ),
        }
    }

    fn push_constant(
        &mut self,
        argument: &Passage,
        value: &Reading,
        size: u32,
        pushes: &mut Pushes,
    ) -> Attempt {
        let is_address = value.quantity.anchor().is_some();
        for word in (0..size.min(8) / 2).rev() {
            let part = match word {
                0 if size == 2 || is_address => "{}".into(),
                1 if is_address => "seg ({})".into(),
                _ => hex((value.quantity.constant >> (16 * word) & 0xFFFF) as u32),
            };
            self.push_word(&part, argument, pushes)?;
        }
        Ok(())
    }

    /// The 8086 cannot push a constant, so MASM goes through AX.
    fn push_word(&mut self, constant: &str, argument: &Passage, pushes: &mut Pushes) -> Attempt {
        if self.is_tasm() || self.asm.encoding.processor > Processor::I8086 {
            return self.generate(&format!("push {constant}"), &[argument]);
        }
        pushes.has_spoilt_ax = true;
        self.generate(&format!("mov ax, {constant}\npush ax"), &[argument])
    }

    /// `ADDR`: a near or far pointer, as the parameter or else the model has it.
    fn push_address(
        &mut self,
        variable: &Passage,
        wanted: Option<MasmType>,
        pushes: &mut Pushes,
    ) -> Attempt {
        let value = self.whole_expression(variable)?;
        let is_far = wanted
            .map_or(self.modes.model.unwrap_or_default().has_far_data(), |kind| kind.size > 2);
        pushes.bytes = pushes.bytes.saturating_add(if is_far { 4 } else { 2 });
        if is_far {
            let is_on_stack = value.quantity.registers().any(|(own, _)| own == RegisterName::BP);
            let usual = if is_on_stack { RegisterName::SS } else { RegisterName::DS };
            match self.memory_operand(&value, variable.whole_range(), true) {
                Ok(memory) => {
                    self.generate(&format!("push {}", memory.segment.unwrap_or(usual).name()), &[])?
                }
                Err(_) => self.push_word("seg {}", variable, pushes)?,
            }
        }
        if !value.quantity.has_registers() {
            return self.push_word("offset {}", variable, pushes);
        }
        pushes.has_spoilt_ax = true;
        self.generate("lea ax, {}\npush ax", &[variable])
    }
}
