//! From what an operand's expression stands for to what the encoder takes.

use crate::masm::expression::{Reading, Role};
use crate::masm::text::{Keyword, Passage, Prefix, Scanner};
use crate::masm::translator::{Attempt, Translator, refusal};
use crate::mistake::Mistake;
use crate::quantity::Quantity;
use crate::x86::{
    Distance, MemoryOperand, Mnemonic, OperandKind, Problem, RegisterName, TypedOperand,
};
use crate::{SourceRange, Spelling};

/// An operand as it was written.
#[derive(Clone, Copy)]
pub(super) struct WrittenOperand {
    pub value: Reading,
    pub range: SourceRange,
    /// The segment of emu8086's `jmp 0FFFFh:0`.
    pub far_segment: Option<Quantity>,
}

impl WrittenOperand {
    pub fn size(&self) -> Option<u8> {
        let kind = self.value.nature.kind.filter(|kind| !kind.is_code());
        let size = kind.and_then(|kind| u8::try_from(kind.size).ok());
        size.filter(|size| matches!(size, 1 | 2 | 4 | 6 | 8 | 10))
    }
}

impl Translator<'_, '_> {
    pub(super) fn operand(
        &mut self,
        mnemonic: Mnemonic,
        line: &mut Scanner,
    ) -> Attempt<WrittenOperand> {
        let start = *line;
        let mut operand =
            WrittenOperand { value: self.expression(line)?, range: self.at, far_segment: None };
        // emu8086 also lets a jump's target keep its colon.
        if mnemonic.is_branch() && self.is_emu8086() && line.eat(b':') && !line.is_at_end() {
            operand.far_segment = Some(operand.value.quantity);
            operand.value = self.expression(line)?;
        }
        operand.range = line.range_since(&start);
        let has = |prefix| {
            let mut words = start.tokens().take_while(|word| word.token.start < line.token.start);
            words.any(|word| word.keyword() == Some(Keyword::Prefix(prefix)))
        };
        let spelling = match operand.value.nature {
            _ if operand.value.register().is_some() => Spelling::Register,
            nature if nature.is_bracketed => Spelling::Bracketed,
            _ if operand.value.quantity.paragraph_anchor().is_some() => Spelling::Segment,
            nature if nature.role == Role::Constant && has(Prefix::Offset) => Spelling::Offset,
            _ => Spelling::Bare,
        };
        self.asm.end_operand(operand.range, spelling);
        Ok(operand)
    }

    /// Whether an operand is in memory. Brackets round a constant say so only in IDEAL mode and emu8086.
    pub(super) fn is_memory(&self, value: &Reading) -> bool {
        value.nature.role == Role::Address
            || value.nature.is_bracketed && (self.modes.is_ideal || self.is_emu8086())
    }

    pub(super) fn typed_operands(
        &mut self,
        mnemonic: Mnemonic,
        written: &[WrittenOperand],
    ) -> Attempt<Vec<TypedOperand>> {
        let mut typed = Vec::with_capacity(written.len());
        for (index, operand) in written.iter().enumerate() {
            let first_is_byte = written[0].value.register().is_some_and(|own| own.size() == 1);
            let takes_address = index > 0 && !first_is_byte || mnemonic.name() == "push";
            typed.push(match mnemonic.is_branch() && index == 0 {
                true => self.branch_target(operand)?,
                false => self.typed_operand(mnemonic, operand, takes_address)?,
            });
        }
        // `mov [si], byte ptr 5` and `mov [si], offset text` take their size from the constant.
        if let ([first, second], [_, constant]) = (&mut typed[..], written)
            && let (OperandKind::Memory(_), OperandKind::Immediate(value)) =
                (first.kind, second.kind)
        {
            let stated = constant.size().filter(|_| constant.value.nature.is_cast);
            first.size = first.size.or(stated).or(value.as_number().is_none().then_some(2));
        }
        Ok(typed)
    }

    /// Where `takes_address`, a bare label stands for its offset.
    fn typed_operand(
        &mut self,
        mnemonic: Mnemonic,
        operand: &WrittenOperand,
        takes_address: bool,
    ) -> Attempt<TypedOperand> {
        let WrittenOperand { value, range, .. } = *operand;
        let Reading { quantity, nature } = value;
        // emu8086 reads `lea di, si` as `lea di, [si]`.
        let is_lea = mnemonic.name() == "lea";
        if is_lea && takes_address && self.is_emu8086() && value.register().is_some() {
            return Ok(TypedOperand::new(OperandKind::Memory(MemoryOperand::new(quantity)), range));
        }
        if let Some(register) = value.register() {
            return Ok(TypedOperand::new(OperandKind::Register(register), range));
        }
        if quantity.has_registers() && nature.role != Role::Address {
            let written = self.asm.sources.quote(range);
            let fix =
                format!("for what is stored at that address write `[{written}]`; else use `add`");
            let refusal = refusal(range, "a register can be a part of a sum only in brackets", fix);
            return Err(refusal.mended_at(range, format!("[{}]", self.asm.sources.text(range))));
        }
        let is_label =
            nature.is_code() && !nature.is_bracketed && nature.segment_register.is_none();
        let is_offset = is_label && takes_address && !quantity.has_registers();
        if is_lea && (quantity.anchor().is_some() || self.is_emu8086())
            || self.is_memory(&value) && !is_offset
        {
            let memory = self.memory_operand(&value, range, !is_lea)?;
            let has_any_size =
                is_lea || matches!(mnemonic.name(), "lds" | "les" | "lss" | "lfs" | "lgs");
            let size = operand.size().filter(|_| !has_any_size);
            return Ok(TypedOperand {
                size,
                ..TypedOperand::new(OperandKind::Memory(memory), range)
            });
        }
        Ok(self.immediate(mnemonic, operand))
    }

    fn immediate(&mut self, mnemonic: Mnemonic, operand: &WrittenOperand) -> TypedOperand {
        let WrittenOperand { value, range, .. } = *operand;
        let Reading { mut quantity, nature } = value;
        let is_plain = quantity.as_number().is_some() && !quantity.is_unknown;
        if nature.is_bracketed && is_plain && nature.kind.is_none() {
            self.warn_of_bracketed_constant(range, quantity.constant);
        }
        if nature.role == Role::Address {
            quantity.frame = quantity.frame.or_else(|| self.offset_frame(&value));
        }
        let size =
            operand.size().filter(|&size| nature.is_cast && size > 1 && mnemonic.name() == "push");
        TypedOperand { size, ..TypedOperand::new(OperandKind::Immediate(quantity), range) }
    }

    fn warn_of_bracketed_constant(&mut self, range: SourceRange, value: i64) {
        let (written, title) = (self.asm.sources.quote(range), self.dialect.title());
        let message = format!("in {title}, `{written}` is the constant {value}, and not memory");
        let fix = format!("for memory write `ds:{written}`, or build with `--dialect emu8086`");
        let warning = Mistake::warning(range, message).with_fix(fix);
        self.asm.report(warning.mended_at(range.before(), "ds:"));
    }

    fn branch_target(&mut self, operand: &WrittenOperand) -> Attempt<TypedOperand> {
        let WrittenOperand { value, range, far_segment } = *operand;
        let Reading { mut quantity, nature } = value;
        let is_far = nature.kind.is_some_and(|kind| kind.size > 2);
        let is_label = nature.is_code() || nature.kind.is_none() && !self.is_memory(&value);
        let is_direct = is_label && !quantity.has_registers();
        let kind = match (far_segment, value.register()) {
            (Some(segment), _) => OperandKind::FarPointer { segment, offset: quantity },
            (_, Some(register)) => OperandKind::Register(register),
            _ if is_direct => {
                quantity.frame =
                    quantity.frame.or_else(|| self.offset_frame(&value)).filter(|_| is_far);
                OperandKind::Immediate(self.numbered_target(quantity, range)?)
            }
            _ => OperandKind::Memory(self.memory_operand(&value, range, true)?),
        };
        let distance =
            if nature.is_short { Some(Distance::Short) } else { is_far.then_some(Distance::Far) };
        let size = operand.size().filter(|_| matches!(kind, OperandKind::Memory(_)));
        let is_strict = nature.is_cast && !is_far;
        Ok(TypedOperand { size, distance, is_strict, ..TypedOperand::new(kind, range) })
    }

    /// emu8086 takes a number for an offset in the segment in hand.
    fn numbered_target(&self, target: Quantity, range: SourceRange) -> Attempt<Quantity> {
        let here = self.asm.here().anchor();
        match (target.as_number().filter(|_| !target.is_unknown), here) {
            (Some(offset), Some(anchor)) if self.is_emu8086() => Ok(Quantity::at(anchor, offset)),
            (Some(_), _) => {
                Err(refusal(range, "a jump or call goes to a label, not a number", "name one"))
            }
            (None, _) => Ok(target),
        }
    }

    /// The size to try for a variable or a pointer that has none or the wrong one, where the
    /// dialect is lenient, and whether that deserves a warning.
    pub(super) fn lenient_size(
        &self,
        problem: Problem,
        variable: &WrittenOperand,
        operands: &[TypedOperand],
    ) -> Option<(u8, bool)> {
        let constant = operands.iter().find_map(|operand| match operand.kind {
            OperandKind::Immediate(value) => value.as_number(),
            _ => None,
        });
        let needs_word = constant.is_some_and(|value| !(-0x100..0x100).contains(&value));
        let register = operands.iter().find_map(|operand| match operand.kind {
            OperandKind::Register(register)
                if register != RegisterName::CL || problem == Problem::SizeMismatch =>
            {
                Some(register.size())
            }
            _ => None,
        });
        match problem {
            Problem::NoSize(_) if needs_word => Some((2, false)),
            Problem::NoSize(_) if self.is_emu8086() => Some((1, false)),
            Problem::NoSize(_) if self.is_tasm() => Some((2, true)),
            Problem::SizeMismatch | Problem::WrongSize(_) | Problem::NeedsProcessor(_)
                if self.is_emu8086() || self.is_masm() && !variable.value.nature.is_cast =>
            {
                // emu8086 knows no doublewords, and takes their low word.
                let is_usual = self.is_emu8086() && variable.size() == Some(4);
                Some((register.unwrap_or(2), !is_usual))
            }
            _ => None,
        }
    }
}

/// The operands of a statement as they were written, for generated code to repeat.
pub(super) fn split_operands(line: &mut Scanner) -> Vec<Passage> {
    let mut operands = Vec::new();
    while !line.is_at_end() {
        let (start, mut depth) = (*line, 0);
        while !line.is_at_end() && (depth > 0 || !line.is(b',')) {
            depth += i32::from(matches!(line.bytes(), b"(" | b"<" | b"{"));
            depth -= i32::from(matches!(line.bytes(), b")" | b">" | b"}"));
            line.advance();
        }
        operands.push(line.passage_since(&start));
        line.eat(b',');
    }
    operands
}
