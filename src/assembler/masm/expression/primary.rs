//! The smallest parts of an expression, with the brackets and fields that follow them.

use super::{Level, MasmType, Nature, Reading, Role, TypeClass, integer, operators};
use crate::advice;
use crate::masm::text::{Infix, Keyword, Scanner, TokenShape};
use crate::masm::translator::{Attempt, Setback, Translator, expect_sign, expected, refusal};
use crate::mistake::Mistake;
use crate::quantity::Quantity;
use crate::quantity::Term;
use crate::x86::{Processor, RegisterClass, RegisterName};

pub(crate) fn is_segment_register(register: RegisterName) -> bool {
    register.class == RegisterClass::Segment
}

/// The other registers' names are free for a program to take.
pub(crate) fn is_8086_register(register: RegisterName) -> bool {
    match register.class {
        RegisterClass::Byte | RegisterClass::Word => true,
        RegisterClass::Segment => register.number <= RegisterName::DS.number,
        _ => false,
    }
}

impl Translator<'_, '_> {
    pub(super) fn postfixed(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        let start = *line;
        let mut value = self.primary(line)?;
        loop {
            let is_indexable = value.nature.role == Role::Address || value.nature.is_bracketed;
            // `[bx]table` is a sum too.
            let is_joined = value.nature.is_bracketed
                && !line.is_spaced()
                && matches!(line.token.kind, TokenShape::Name | TokenShape::Number)
                && line.keyword().is_none();
            let right = if line.is(b'.') || line.is_name() && line.bytes().starts_with(b".") {
                self.field(&value, line)?
            } else if is_joined || line.is(b'[') && is_indexable && !self.starts_next_operand(line)
            {
                self.primary(line)?
            } else {
                return Ok(value);
            };
            let is_field = right.nature.is_cast && right.nature.role == Role::Constant;
            let sum = operators::combine(Infix::Add, value, right);
            value =
                sum.map_err(|(message, fix)| refusal(line.range_since(&start), message, fix))?;
            if is_field {
                let Nature { kind, first_count, count, .. } = right.nature;
                value.nature = Nature { kind, first_count, count, is_cast: false, ..value.nature };
            }
        }
    }

    /// Takes `.name`: the field's offset and type, less the size that a structure's name stood for.
    fn field(&mut self, owner: &Reading, line: &mut Scanner) -> Attempt<Reading> {
        let dot = *line;
        line.resume_at(dot.token.start + 1);
        if !line.is_name() {
            return self.primary(line);
        }
        let name = line.take();
        let structure = owner.nature.kind.and_then(|kind| match kind.class {
            TypeClass::Pointer(target) => target,
            _ => kind.structure(),
        });
        let mut field = match (self.read_field(structure, &name), structure) {
            (Some(field), _) => field,
            (None, _) if let Some(kind) = self.named_type(&name) => {
                Reading { quantity: Quantity::number(0), nature: Nature::of(Role::Constant, kind) }
            }
            (None, _) if let Some(value) = self.read_name(&name) => return Ok(value),
            (None, Some(structure)) => return Err(self.no_such_field(structure, &name)),
            (None, None) if owner.quantity.is_unknown => return Ok(Reading::UNKNOWN),
            (None, None) => return self.read_unknown(&name),
        };
        if owner.nature.role == Role::Type {
            field.quantity.constant -= owner.quantity.constant;
        }
        field.nature.is_cast = true;
        Ok(field)
    }

    fn primary(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        let token = *line;
        match token.token.kind {
            TokenShape::Name => self.name(line),
            TokenShape::Number => self.number(line),
            TokenShape::Quoted => self.characters(&line.take()),
            TokenShape::Sign(b'(') => {
                line.advance();
                let value = self.enclosed(line)?;
                expect_sign(line, b')').map(|()| value)
            }
            TokenShape::Sign(b'[') => self.bracketed(line),
            TokenShape::Real => {
                let fix =
                    "only `dd`, `dq` and `dt` hold fractions; the 8086 works in whole numbers";
                Err(refusal(
                    token.range(),
                    format!("`{}` is not a whole number", token.text()),
                    fix,
                ))
            }
            TokenShape::Sign(b'#') => {
                Err(expected(line, "a value", "write the number without `#`"))
            }
            _ => Err(expected(line, "a value", "write a number, a name or a register here")),
        }
    }

    fn enclosed(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        let was_spaced = std::mem::take(&mut self.modes.has_spaced_operands);
        let value = self.above(Level::Whole, line);
        self.modes.has_spaced_operands = was_spaced;
        value
    }

    fn bracketed(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        line.advance();
        let mut value = self.enclosed(line)?;
        expect_sign(line, b']')?;
        if let Some(register) = value.register() {
            value.nature.kind = value.nature.kind.or(self.assumptions.pointed_type(register));
        } else if value.nature.kind.is_none() && value.quantity.has_registers() {
            let mut registers = value.quantity.registers();
            value.nature.kind = registers.find_map(|(one, _)| self.assumptions.pointed_type(one));
        }
        if value.quantity.has_registers() {
            value.nature.role = Role::Address;
        }
        value.nature.is_bracketed = true;
        Ok(value)
    }

    fn number(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        let start = line.take();
        let mut digits = start.bytes().to_vec();
        // It needs no blank in `10dup(0)` either.
        if self.is_emu8086() && line.is(b'(') && digits.to_ascii_lowercase().ends_with(b"dup") {
            digits.truncate(digits.len() - "dup".len());
            line.resume_at(start.token.start + digits.len());
        }
        // emu8086 drops the blanks in `0000 1111b`. `1 2 3` is a list that lacks its commas.
        let last = line.tokens().take_while(|it| it.token.kind == TokenShape::Number).last();
        let is_split = digits.iter().all(u8::is_ascii_digit)
            && last.is_some_and(|it| !it.bytes().iter().all(u8::is_ascii_digit));
        while self.is_emu8086() && is_split && line.token.kind == TokenShape::Number {
            digits.extend(line.take().bytes());
        }
        let value = integer(&digits, self.modes.radix, self.is_emu8086());
        let value = value.ok_or_else(|| match start.bytes() {
            [b'0', b'x' | b'X', digits @ ..] if !self.is_emu8086() => {
                let message = format!("{} has no `0x` numbers", self.dialect.title());
                let number = format!("0{}h", ::text::decode(digits));
                Setback::from(Mistake::error(start.range(), message).with_rewrite(number))
            }
            _ => advice::bad_number(&line.text_since(&start), line.range_since(&start)).into(),
        })?;
        let is_decimal = self.modes.radix == 10 && digits.iter().all(u8::is_ascii_digit);
        self.asm.note_number(value, is_decimal);
        Ok(Reading::number(value))
    }

    /// A string as a number: the first character is the highest byte.
    fn characters(&mut self, string: &Scanner) -> Attempt<Reading> {
        let characters = string.unquoted();
        if characters.len() > 8 {
            let fix = "give it a name with `db`, and use `offset name` for its address";
            return Err(refusal(string.range(), "this string is too long to be a number", fix));
        }
        self.asm.note_string();
        Ok(Reading::number(characters.iter().fold(0, |value, &byte| value << 8 | i64::from(byte))))
    }

    fn name(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        if let Some(value) = self.short_cast(line)? {
            return Ok(value);
        }
        let name = line.take();
        if let Some(register) = name.register().filter(|&register| is_8086_register(register)) {
            return Ok(register_reading(register));
        }
        if line.is(b'|')
            && let Some(procedure) = self.table_member(&name, &line.peek())
        {
            *line = line.peek().peek();
            return self.deeper(name.range(), |this| this.whole_expression(&procedure));
        }
        let is_cast = line.keyword() == Some(Keyword::Ptr) && self.named_type(&name).is_none();
        if let Some(kind) = self.built_in_type(&name).filter(|_| is_cast) {
            return Ok(Reading::of_type(kind));
        }
        match self.read_name(&name) {
            Some(value) if value.nature.role == Role::Segment && self.plan.is_flat() => {
                Ok(register_reading(RegisterName::CS))
            }
            Some(value) => self.record_constant(value, line),
            None => self.unbound_name(&name, line),
        }
    }

    /// emu8086's `b.` and `w.`.
    fn short_cast(&mut self, line: &mut Scanner) -> Attempt<Option<Reading>> {
        let kind = match line.rest() {
            _ if !self.is_emu8086() => return Ok(None),
            [b'b' | b'B', b'.', ..] => MasmType::BYTE,
            [b'w' | b'W', b'.', ..] => MasmType::WORD,
            _ => return Ok(None),
        };
        let start = *line;
        line.resume_at(start.token.end + 1);
        let value = operators::cast(kind, self.above(Level::Sign, line)?);
        value.map(Some).map_err(|(message, fix)| refusal(line.range_since(&start), message, fix))
    }

    /// A name that the program has not defined.
    fn unbound_name(&mut self, name: &Scanner, line: &mut Scanner) -> Attempt<Reading> {
        if let Some(field) = self.read_field(None, name) {
            return Ok(field);
        }
        if let Some(kind) = self.built_in_type(name) {
            return Ok(Reading::of_type(kind));
        }
        if let Some(segment) = self.emu8086_segment(name) {
            return Ok(segment.unwrap_or(register_reading(RegisterName::CS)));
        }
        match name.bytes().to_ascii_lowercase().as_slice() {
            b"$" => {
                self.require_segment()?;
                let mut here = self.code_address(false);
                here.quantity.constant =
                    here.quantity.constant.wrapping_add_unsigned(self.pending_bytes);
                Ok(here)
            }
            b"?" if !self.is_masm() => Ok(Reading::number(0)),
            b"@f" | b"@b" => self.read_anonymous(name),
            b"st" => self.stack_register(line),
            b"@data" | b"@code" | b"@stack" if self.modes.model.is_none() => {
                let fix = "start with `.model small`, or use the segment's own name";
                Err(refusal(name.range(), format!("`{}` needs `.model`", name.text()), fix))
            }
            _ => match name.register() {
                Some(register) if self.is_offered(register) => Ok(register_reading(register)),
                _ => self.read_unknown(name),
            },
        }
    }

    /// Without `.386`, `fs` or `cr0` is likely a name of the program's; `eax` gets its own advice.
    pub(crate) fn is_offered(&self, register: RegisterName) -> bool {
        is_8086_register(register)
            || register.class == RegisterClass::Dword
            || self.asm.encoding.processor >= Processor::I386
    }

    /// `ST` or `ST(n)`.
    fn stack_register(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        let start = *line;
        let number = if line.is(b'(') { self.primary(line)?.quantity.as_number() } else { Some(0) };
        match number {
            Some(number @ 0..8) => Ok(register_reading(RegisterName::float(number as u8))),
            _ => {
                let fix = "they are `st(0)` to `st(7)`";
                Err(refusal(line.range_since(&start), "the x87 has no such register", fix))
            }
        }
    }
}

pub(super) fn register_reading(register: RegisterName) -> Reading {
    let nature = Nature { role: Role::Register, ..Nature::CONSTANT };
    Reading { quantity: Quantity::of(Term::Register(register)), nature }
}
