//! An instruction's operands.

use super::cursor::{BaseHint, TokenCursor};
use super::statement::Preamble;
use super::token::Sign;
use super::vocabulary::{Meaning, Modifying};
use super::{Nasm, Parsed};
use crate::mistake::Mistake;
use crate::model::Spelling;
use crate::quantity::Quantity;
use crate::x86::{
    Distance, Instruction, MemoryOperand, Mnemonic, OperandKind, RegisterClass, RegisterName,
    TypedOperand,
};

/// More than any instruction takes.
const MAX_OPERANDS: usize = 8;

/// The words before an operand.
#[derive(Default)]
struct Qualifiers {
    size: Option<u8>,
    distance: Option<Distance>,
    is_strict: bool,
    /// `fadd to st1` is `fadd st1, st0`.
    is_destination: bool,
}

impl Nasm<'_, '_> {
    pub(super) fn instruction(
        &mut self,
        mnemonic: Mnemonic,
        cursor: &mut TokenCursor,
        preamble: &Preamble,
    ) -> Parsed {
        self.operands.clear();
        while cursor.peek().is_some() && self.operands.len() < MAX_OPERANDS {
            self.operand(cursor)?;
            if cursor.peek().is_some() {
                self.expect(cursor, Sign::Comma, "a comma")?;
            }
        }
        if let [_, TypedOperand { kind: kind @ OperandKind::Immediate(_), .. }] =
            &mut self.operands[..]
            && let (OperandKind::Immediate(address), "lea") = (*kind, mnemonic.name())
        {
            *kind = OperandKind::Memory(MemoryOperand::new(address));
        }
        self.check_room(preamble)?;
        let (prefixes, range) = (preamble.prefixes, preamble.range);
        let instruction = Instruction { mnemonic, prefixes, operands: &self.operands, range };
        let mark = self.asm.mark();
        // Each copy of a jump has its own distance to go.
        let encoded = if mnemonic.is_branch() { preamble.times } else { preamble.times.min(1) };
        for _ in 0..encoded {
            self.asm.instruction(&instruction);
            self.asm.spend(self.operands.len() + 1)?;
        }
        if preamble.times > encoded {
            self.asm.repeat_since(mark, preamble.times - encoded);
        }
        Ok(())
    }

    fn qualifiers(&mut self, cursor: &mut TokenCursor) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        loop {
            match self.meaning(cursor.peek()) {
                Some(Meaning::Size(size)) => _ = qualifiers.size.get_or_insert(size),
                Some(Meaning::Distance(distance)) => qualifiers.distance = Some(distance),
                Some(Meaning::Modifier(Modifying::Strict)) => qualifiers.is_strict = true,
                Some(Meaning::Modifier(Modifying::To)) => qualifiers.is_destination = true,
                _ => return qualifiers,
            }
            cursor.take();
        }
    }

    fn operand(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let start = cursor.place();
        if let Some(Meaning::Register(register)) = self.meaning(cursor.peek())
            && cursor.rest.get(1).is_none_or(|next| next.is(Sign::Comma))
        {
            cursor.take();
            self.asm.end_operand(start, Spelling::Register);
            self.operands.push(TypedOperand::new(OperandKind::Register(register), start));
            return Ok(());
        }
        self.qualified_operand(cursor)
    }

    fn qualified_operand(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let start = cursor.place();
        let mut qualifiers = self.qualifiers(cursor);
        let is_segment = self.lower_case_at(cursor) == b"seg";
        let mut kind = self.operand_kind(cursor, &mut qualifiers)?;
        let Qualifiers { mut size, distance, is_strict, is_destination } = qualifiers;
        let range = start.to(cursor.last);
        let is_far = distance == Some(Distance::Far);
        let spelling = match &mut kind {
            OperandKind::Register(register) => {
                if size.take().is_some_and(|size| size != register.size()) {
                    let message =
                        format!("`{}` has its own size, so this one is ignored", register.name());
                    self.asm.report(Mistake::warning(range, message).with_fix("remove the size"));
                }
                Spelling::Register
            }
            OperandKind::Memory(_) => {
                // NASM's size is that of the offset alone.
                size = size.map(|size| if is_far { size + 2 } else { size });
                Spelling::Bracketed
            }
            OperandKind::Immediate(target) if is_far => {
                *target = self.in_its_group(*target);
                Spelling::Bare
            }
            _ if is_segment => Spelling::Segment,
            _ => Spelling::Bare,
        };
        self.asm.end_operand(range, spelling);
        self.operands.push(TypedOperand { kind, size, distance, is_strict, range });
        if is_destination {
            self.operands
                .push(TypedOperand::new(OperandKind::Register(RegisterName::float(0)), range));
        }
        Ok(())
    }

    fn lower_case_at(&self, cursor: &TokenCursor) -> &[u8] {
        cursor.peek().map_or(&[], |token| self.lower_case(token))
    }

    fn operand_kind(
        &mut self,
        cursor: &mut TokenCursor,
        qualifiers: &mut Qualifiers,
    ) -> Parsed<OperandKind> {
        let start = cursor.place();
        cursor.base_hint = BaseHint::None;
        if cursor.eat(Sign::And) || cursor.is_at(Sign::OpenBracket) {
            return self.memory(cursor, None, Quantity::number(0));
        }
        let value = self.expression(cursor)?;
        if cursor.is_at(Sign::OpenBracket) {
            return self.memory(cursor, None, value);
        }
        match (value.as_register(), cursor.eat(Sign::Colon)) {
            (Some(register), false) => Ok(OperandKind::Register(register)),
            (Some(register), true) if register.class == RegisterClass::Segment => {
                self.memory(cursor, Some(register), Quantity::number(0))
            }
            _ if value.has_registers() => {
                let range = start.to(cursor.last);
                let written = self.asm.sources.quote(range);
                Err(Mistake::error(
                    range,
                    format!("`{written}` computes with a register, which only an address can do"),
                )
                .with_fix(format!(
                    "for the memory there, write `[{written}]`; for the sum, use `lea` or `add`"
                ))
                .mended_by(format!("[{}]", self.asm.sources.text(range))))
            }
            (_, true) => {
                qualifiers.size = self.qualifiers(cursor).size.or(qualifiers.size);
                Ok(OperandKind::FarPointer { segment: value, offset: self.expression(cursor)? })
            }
            (_, false) => Ok(OperandKind::Immediate(value)),
        }
    }

    /// `[es:word bx+2]`, or the same after `&` or `es:`, where the brackets are optional.
    fn memory(
        &mut self,
        cursor: &mut TokenCursor,
        segment: Option<RegisterName>,
        outside: Quantity,
    ) -> Parsed<OperandKind> {
        let start = cursor.place();
        let mut memory = MemoryOperand { segment, ..MemoryOperand::new(outside) };
        let mut is_open = cursor.eat(Sign::OpenBracket);
        loop {
            self.address_qualifiers(cursor, &mut memory);
            cursor.base_hint = BaseHint::None;
            let part = self.expression(cursor)?;
            if let Some(register) =
                part.as_register().filter(|own| own.class == RegisterClass::Segment)
                && memory.segment.is_none()
                && cursor.eat(Sign::Colon)
            {
                memory.segment = Some(register);
                is_open = is_open || cursor.eat(Sign::OpenBracket);
                continue;
            }
            memory.address = self.apply(Sign::Plus, memory.address, part, start.to(cursor.last))?;
            match is_open {
                true if cursor.eat(Sign::Comma) => memory.base = base_of(&part, cursor.base_hint),
                true => break self.expect(cursor, Sign::CloseBracket, "`]`")?,
                false if cursor.eat(Sign::OpenBracket) => is_open = true,
                false => break,
            }
        }
        if cursor.is_at(Sign::OpenBracket) || cursor.is_at(Sign::Plus) || cursor.is_at(Sign::Minus)
        {
            return Err(Mistake::error(
                cursor.place(),
                "this part of the address is outside its brackets",
            )
            .with_fix("put the whole address in one pair, as in `[table+bx+si]`"));
        }
        memory.keeps_index &= matches!(cursor.base_hint, BaseHint::Scaled(_));
        memory.base = memory.base.or(base_of(&memory.address, cursor.base_hint));
        Ok(OperandKind::Memory(memory))
    }

    fn address_qualifiers(&mut self, cursor: &mut TokenCursor, memory: &mut MemoryOperand) {
        loop {
            match (self.meaning(cursor.peek()), self.lower_case_at(cursor)) {
                (Some(Meaning::Size(size @ (1 | 2 | 4))), _) => {
                    memory.displacement_size = Some(size)
                }
                (Some(Meaning::Modifier(Modifying::NoSplit)), _) => memory.keeps_index = true,
                (Some(Meaning::Modifier(Modifying::Reach)), _) => {}
                (Some(Meaning::Prefix), b"a16") => memory.address_size = Some(2),
                (Some(Meaning::Prefix), b"a32") => memory.address_size = Some(4),
                _ => return,
            }
            cursor.take();
        }
    }
}

/// The first register written, unless it was multiplied. With no such hint, NASM goes by their names.
fn base_of(address: &Quantity, hint: BaseHint) -> Option<RegisterName> {
    let mut registers = address.registers().map(|(register, _)| register);
    match hint {
        BaseHint::First(first) => Some(first),
        BaseHint::Scaled(first) => registers.find(|&other| other != first),
        BaseHint::None | BaseHint::Lost => registers.min_by_key(|register| register.name()),
    }
}
