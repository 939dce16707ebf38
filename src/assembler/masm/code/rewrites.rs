//! What TASM and emu8086 make of instructions that the 8086 lacks, or that can do without a segment.

use crate::SourceRange;
use crate::masm::program::MemoryModel;
use crate::masm::translator::{Attempt, Translator};
use crate::quantity::Quantity;
use crate::x86::{Distance, Instruction, Mnemonic, OperandKind, Prefixes, Processor, TypedOperand};

const SHIFTS: [&str; 8] = ["shl", "sal", "shr", "sar", "rol", "ror", "rcl", "rcr"];
/// `mov word ptr [bp+2], ...`
const STORE_AT_BP_2: [u8; 3] = [0xC7, 0x46, 0x02];

impl Translator<'_, '_> {
    /// Makes all but the last instruction, and changes the operands for that one. Returns whether
    /// it has made the last too.
    pub(super) fn rewrite(
        &mut self,
        mnemonic: Mnemonic,
        operands: &mut [TypedOperand],
    ) -> Attempt<bool> {
        let (name, processor) = (mnemonic.name(), self.asm.encoding.processor);
        let is_8086 = self.is_emu8086() || self.is_tasm() && processor == Processor::I8086;
        let lacks_doublewords = self.is_tasm() && processor < Processor::I386;
        match operands {
            [target, count] if is_8086 && SHIFTS.contains(&name) => {
                self.shift_by_ones(mnemonic, target, count)
            }
            [TypedOperand { kind: OperandKind::Immediate(value), range, .. }]
                if is_8086 && name == "push" =>
            {
                return self.push_without_register(*value, *range).map(|()| true);
            }
            [variable] if lacks_doublewords && matches!(name, "push" | "pop") => {
                self.stack_by_halves(mnemonic, variable)
            }
            [target] if target.distance == Some(Distance::Far) => {
                self.stay_in_segment(name, target)?
            }
            _ => {}
        }
        Ok(false)
    }

    /// One of the earlier instructions. If its operands are wrong, the last one will say so.
    fn encode_earlier(&mut self, mnemonic: Mnemonic, operands: &[TypedOperand]) {
        let instruction =
            Instruction { mnemonic, prefixes: Prefixes::default(), operands, range: self.at };
        if self.asm.try_instruction(&instruction).is_ok() {
            self.begin_instruction(mnemonic.name().as_bytes());
        }
    }

    fn shift_by_ones(
        &mut self,
        mnemonic: Mnemonic,
        target: &mut TypedOperand,
        count: &mut TypedOperand,
    ) {
        let OperandKind::Immediate(value) = count.kind else { return };
        let Some(times @ 2..256) = value.as_number() else { return };
        count.kind = OperandKind::Immediate(Quantity::number(1));
        if matches!(target.kind, OperandKind::Memory(_)) {
            target.size = target.size.or(Some(if self.is_tasm() { 2 } else { 1 }));
        }
        (1..times).for_each(|_| self.encode_earlier(mnemonic, &[*target, *count]));
    }

    /// The value replaces a pushed AX, so that no register or flag changes.
    fn push_without_register(&mut self, value: Quantity, range: SourceRange) -> Attempt {
        self.generate("push ax\npush bp\nmov bp, sp", &[])?;
        self.begin_instruction(b"mov");
        self.asm.emit(&STORE_AT_BP_2);
        self.asm.emit_value(value, 2, range);
        self.generate("pop bp", &[])
    }

    fn stack_by_halves(&mut self, mnemonic: Mnemonic, variable: &mut TypedOperand) {
        let (OperandKind::Memory(mut memory), Some(4)) = (variable.kind, variable.size) else {
            return;
        };
        variable.size = Some(2);
        memory.address.constant = memory.address.constant.wrapping_add(2);
        let high = TypedOperand { kind: OperandKind::Memory(memory), ..*variable };
        let first =
            if mnemonic.name() == "push" { high } else { std::mem::replace(variable, high) };
        self.encode_earlier(mnemonic, &[first]);
    }

    /// A far target in the segment in hand is reached as a near one: always by a conditional jump,
    /// and by `jmp` and `call` in TASM and where a program can have no relocations.
    fn stay_in_segment(&mut self, name: &str, target: &mut TypedOperand) -> Attempt {
        let OperandKind::Immediate(address) = &mut target.kind else { return Ok(()) };
        let can_be_near = self.is_tasm()
            || self.plan.is_flat()
            || self.modes.model == Some(MemoryModel::Tiny)
            || !matches!(name, "call" | "jmp");
        if !can_be_near || address.anchor() != self.asm.here().anchor() {
            return Ok(());
        }
        (target.distance, address.frame) = (None, None);
        if name == "call" {
            self.generate("push cs", &[])?;
            self.begin_instruction(b"call");
        }
        Ok(())
    }
}
