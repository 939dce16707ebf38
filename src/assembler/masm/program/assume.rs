//! `ASSUME`: which segment register reaches a variable, and what its offset is counted from.

use crate::SourceRange;
use crate::masm::expression::{MasmType, Reading, is_segment_register};
use crate::masm::text::{Keyword, Scanner};
use crate::masm::translator::{Attempt, Setback, Translator, expect_sign, expected, refusal};
use crate::quantity::{Anchor, SectionId};
use crate::x86::{MemoryOperand, RegisterName};

/// Where a variable's usual register does not reach it, the first of these that does is used.
const PREFERRED: [RegisterName; 6] = [
    RegisterName::DS,
    RegisterName::SS,
    RegisterName::ES,
    RegisterName::CS,
    RegisterName::FS,
    RegisterName::GS,
];

/// By register number.
#[derive(Clone, Default)]
pub(crate) struct Assumptions {
    frames: [Option<Anchor>; 6],
    pointed: [Option<MasmType>; 8],
}

impl Assumptions {
    pub fn set(&mut self, register: RegisterName, frame: Option<Anchor>) {
        self.frames[usize::from(register.number)] = frame;
    }

    fn frame(&self, register: RegisterName) -> Option<Anchor> {
        self.frames[usize::from(register.number)]
    }

    /// What `ASSUME BX:PTR type` said.
    pub fn pointed_type(&self, register: RegisterName) -> Option<MasmType> {
        self.pointed[usize::from(register.number)].filter(|_| register.is_general())
    }
}

impl Translator<'_, '_> {
    pub(crate) fn assume(&mut self, line: &mut Scanner) -> Attempt {
        if self.is_emu8086() {
            line.skip_rest();
        } else if line.eat_word("nothing") {
            self.assumptions = Assumptions::default();
        }
        while !line.is_at_end() {
            let fix = "the form is `assume cs:code, ds:data`";
            let register = line.register().ok_or_else(|| expected(line, "a register", fix))?;
            line.advance();
            expect_sign(line, b':')?;
            if is_segment_register(register) {
                let frame = self.assumed_frame(line)?;
                self.assumptions.set(register, frame);
            } else {
                self.assumptions.pointed[usize::from(register.number)] = self.assumed_type(line)?;
            }
            line.eat(b',');
        }
        Ok(())
    }

    fn assumed_frame(&mut self, line: &mut Scanner) -> Attempt<Option<Anchor>> {
        if line.eat_word("nothing") || line.eat_word("error") {
            return Ok(None);
        }
        let start = *line;
        // MASM 5 and TASM take `stack` for the segment that `.stack` made.
        let is_stack =
            line.is_word("stack") && self.modes.model.is_some() && self.nature_of(line).is_none();
        if is_stack {
            line.advance();
            return Ok(self.assumptions.frame(RegisterName::SS));
        }
        let quantity = self.expression(line)?.quantity;
        match quantity.paragraph_anchor() {
            None if quantity.is_unknown => {
                self.segments_in_doubt = true;
                Ok(None)
            }
            None => Err(expected(&start, "a segment or a group", "name one, or write `nothing`")),
            frame => Ok(frame),
        }
    }

    fn assumed_type(&mut self, line: &mut Scanner) -> Attempt<Option<MasmType>> {
        if line.eat_word("nothing") || line.eat_word("error") {
            return Ok(None);
        }
        let is_pointer = line.keyword() == Some(Keyword::Ptr);
        if is_pointer {
            line.advance();
        }
        Ok(Some(self.type_expression(line)?).filter(|_| is_pointer))
    }

    pub(crate) fn is_assumed(&self, register: RegisterName) -> bool {
        self.asm.current_section().is_some_and(|section| self.reach(register, section).is_some())
    }

    /// The frame through which a register is taken to reach a segment.
    fn reach(&self, register: RegisterName, section: SectionId) -> Option<Anchor> {
        let group = self.asm.group_of(section).map(Anchor::Group);
        self.assumptions
            .frame(register)
            .filter(|&frame| frame == Anchor::Section(section) || Some(frame) == group)
    }

    fn section_of(value: &Reading) -> Option<SectionId> {
        match value.quantity.anchor()? {
            Anchor::Section(section) => Some(section),
            _ => value.nature.home,
        }
    }

    /// The group that `OFFSET` counts from. With full segments it counts from the segment, as in
    /// MASM 5 and TASM.
    pub(crate) fn offset_frame(&self, value: &Reading) -> Option<Anchor> {
        let by_default = self.modes.model.is_some() || self.modes.is_ideal;
        let Some(Anchor::Section(section)) = value.quantity.anchor() else { return None };
        let group = self.asm.group_of(section).map(Anchor::Group);
        group.filter(|_| self.modes.offsets_from_group.unwrap_or(by_default))
    }

    /// An address with its frame, and the prefix that it needs. `lea` needs no register to reach it.
    pub(crate) fn memory_operand(
        &self,
        value: &Reading,
        range: SourceRange,
        is_accessed: bool,
    ) -> Attempt<MemoryOperand> {
        let mut address = value.quantity;
        let is_stack = |(register, _)| {
            matches!(register, RegisterName::BP | RegisterName::EBP | RegisterName::ESP)
        };
        let usual =
            if address.registers().any(is_stack) { RegisterName::SS } else { RegisterName::DS };
        let mut register = value.nature.segment_register;
        let reach = |register: RegisterName| match (address.frame, Self::section_of(value)) {
            (Some(frame), _) => self.assumptions.frame(register).filter(|&own| own == frame),
            (None, section) => self.reach(register, section?),
        };
        let is_placed = address.frame.is_some() || Self::section_of(value).is_some();
        if register.is_none() && is_placed && !self.is_emu8086() {
            register = std::iter::once(usual).chain(PREFERRED).find(|&one| reach(one).is_some());
            // As in MASM 6, CS reaches the segment in hand without being told.
            if register.is_none() && Self::section_of(value) == self.asm.current_section() {
                register = Some(RegisterName::CS);
            }
            if register.is_none() && is_accessed && !self.segments_in_doubt && !self.is_stray() {
                return Err(self.unreachable(range));
            }
        }
        let frame = register.and_then(reach).or(address.frame).or_else(|| self.offset_frame(value));
        let is_own = matches!(
            (frame, address.anchor()),
            (Some(Anchor::Section(_)), Some(Anchor::Extern(_)))
        );
        address.frame = frame.filter(|_| address.anchor().is_some() && !is_own);
        let segment = register.filter(|&register| register != usual && is_accessed);
        Ok(MemoryOperand { segment, ..MemoryOperand::new(address) })
    }

    fn unreachable(&self, range: SourceRange) -> Setback {
        let message =
            format!("no segment register is known to reach `{}`", self.asm.sources.quote(range));
        refusal(
            range,
            message,
            "load its segment into DS, and say so with `assume ds:` and the segment's name",
        )
    }
}
