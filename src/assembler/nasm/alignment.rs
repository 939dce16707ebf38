//! `align`, `alignb` and `sectalign`.

use super::cursor::TokenCursor;
use super::statement::Preamble;
use super::token::Sign;
use super::{Nasm, Parsed};
use crate::Content;
use crate::mistake::Mistake;
use crate::source::SourceRange;

const NOP: u8 = 0x90;

/// Whether `align` also aligns its section.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum AlignStyle {
    #[default]
    WithSection,
    Alone,
}

impl Nasm<'_, '_> {
    pub(super) fn alignment(&mut self, cursor: &mut TokenCursor) -> Parsed<u32> {
        let start = cursor.place();
        let number = self.constant(cursor)?.unwrap_or(1);
        u32::try_from(number).ok().filter(|own| own.is_power_of_two()).ok_or_else(|| {
            Mistake::error(
                start.to(cursor.last),
                format!("an alignment is a power of two, and {number} is not"),
            )
            .with_fix("use 2, 4, 8, 16 and so on")
        })
    }

    /// `align 4` pads with `nop`, `alignb 4` reserves, and `align 4, db 0` says what to repeat.
    pub(super) fn align(
        &mut self,
        cursor: &mut TokenCursor,
        range: SourceRange,
        reserves: bool,
    ) -> Parsed {
        self.need_section();
        let alignment = match self.sections.align_style {
            AlignStyle::WithSection => self.align_section(cursor)?.into(),
            AlignStyle::Alone => self.count(cursor)?.max(1),
        };
        let offset = self.asm.here().constant.wrapping_sub(self.section_start().constant) as u64;
        let times = (alignment - offset % alignment) % alignment;
        if cursor.eat(Sign::Comma) && cursor.peek().is_some() {
            return self
                .operation(cursor, Preamble { times, is_padding: true, ..Preamble::new(range) });
        }
        self.pad(times, (!reserves).then_some(NOP), range)?;
        self.expect_end(cursor)
    }

    /// With no byte, the room is only reserved.
    pub(super) fn pad(&mut self, length: u64, byte: Option<u8>, range: SourceRange) -> Parsed {
        let operation = self.asm.atoms.intern(b"align");
        self.asm.begin_statement(range, operation, Content::Padding, 0);
        self.repeated(length, |nasm| {
            match byte {
                Some(byte) => nasm.asm.emit(&[byte]),
                None => nasm.asm.reserve(1),
            }
            Ok(())
        })
    }

    fn align_section(&mut self, cursor: &mut TokenCursor) -> Parsed<u32> {
        let alignment = self.alignment(cursor)?;
        if let Some(id) = self.asm.current_section() {
            self.raise_alignment(id, alignment);
        }
        Ok(alignment)
    }

    pub(super) fn sectalign(&mut self, cursor: &mut TokenCursor) -> Parsed {
        if self.eat_word(cursor, b"on") {
            self.sections.align_style = AlignStyle::WithSection;
        } else if self.eat_word(cursor, b"off") {
            self.sections.align_style = AlignStyle::Alone;
        } else {
            self.align_section(cursor)?;
        }
        Ok(())
    }
}
