//! The assembler's directives, as words of their own and in brackets.

use super::cursor::TokenCursor;
use super::token::{NasmToken, Sign};
use super::vocabulary::{Directing, Meaning};
use super::{Nasm, Parsed};
use crate::float::Rounding;
use crate::mistake::Mistake;
use crate::source::SourceRange;
use crate::x86::Processor;
use rustc_apfloat::Round;

/// They concern NASM's own messages, listing and files.
const IGNORED: [&[u8]; 5] = [b"warning", b"list", b"map", b"pragma", b"debug"];

#[rustfmt::skip]
const LATER_PROCESSORS: [&str; 20] = [
    "586", "pentium", "pentiummmx", "686", "ppro", "pentiumpro", "p6", "p2", "p3", "katmai", "p4", "willamette",
    "prescott", "x64", "x86-64", "ia64", "ia-64", "any", "all", "default",
];

impl Nasm<'_, '_> {
    /// `[section .data]`, which unlike `section .data` leaves `__?SECT?__` alone.
    pub(super) fn primitive_directive(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let Some(end) = cursor.rest.iter().position(|token| token.is(Sign::CloseBracket)) else {
            return Err(Mistake::error(cursor.last, "this bracket is not closed")
                .with_fix("end the directive with `]`"));
        };
        let (range, inner) = (cursor.last.to(cursor.rest[end].range), &cursor.rest[..end]);
        let cursor = &mut TokenCursor::new(inner, cursor.last);
        let word = self.expect_word(cursor, "a directive")?;
        match self.meaning(Some(word)) {
            Some(Meaning::Directive(Directing::Section)) => self.section(cursor),
            Some(Meaning::Directive(Directing::Absolute)) => self.absolute(cursor),
            Some(Meaning::Directive(directive)) => self.directive(directive, cursor, range),
            _ if IGNORED.contains(&self.lower_case(word)) => Ok(()),
            _ => Err(Mistake::error(
                word.range,
                format!("`{}` is not a directive", self.shown(word)),
            )
            .with_fix("a line starts with a bracket only for a directive such as `[org 100h]`")),
        }
    }

    pub(super) fn directive(
        &mut self,
        directive: Directing,
        cursor: &mut TokenCursor,
        range: SourceRange,
    ) -> Parsed {
        match directive {
            Directing::Section => {
                self.remember_section("section", cursor.rest)?;
                self.section(cursor)
            }
            Directing::Absolute => {
                self.remember_section("absolute", cursor.rest)?;
                self.absolute(cursor)
            }
            Directing::Org => self.org(cursor, range),
            Directing::Bits => {
                let bits = self.constant(cursor)?;
                let too_early = || {
                    Mistake::error(range, "the width of the code must be known here")
                        .with_fix("write `bits 16`")
                };
                let bits = bits.ok_or_else(|| Mistake::from(self.asm.refuse(too_early())))?;
                self.set_bits(bits, range)
            }
            Directing::Use(bits) => self.set_bits(bits.into(), range),
            Directing::Cpu => self.cpu(cursor, range),
            Directing::Float => self.name_list(cursor, |nasm, word, _| nasm.float_option(word)),
            Directing::Global => self.declare_globals(cursor),
            Directing::Extern => self.declare_externs(cursor),
            Directing::Common => self.declare_commons(cursor),
            Directing::Group => self.group(cursor),
            Directing::Uppercase => {
                self.asm.linkage.uses_capitals = true;
                Ok(())
            }
            Directing::Default | Directing::Static | Directing::Library => Ok(()),
            Directing::Align => self.align(cursor, range, false),
            Directing::AlignB => self.align(cursor, range, true),
            Directing::SectAlign => self.sectalign(cursor),
            Directing::Struc => self.struc(cursor),
            Directing::EndStruc => self.endstruc(range),
            Directing::IStruc => self.istruc(cursor),
            Directing::At => self.at(cursor, range),
            Directing::IEnd => self.iend(range),
        }
    }

    fn set_bits(&mut self, bits: i64, range: SourceRange) -> Parsed {
        match bits {
            16 | 32 => self.asm.encoding.bits = bits as u8,
            64 => {
                let mistake =
                    Mistake::error(range, "this is 64-bit code, and lab86 is a real-mode PC");
                return Err(self
                    .asm
                    .refuse(mistake.with_fix("build it with NASM, for another machine"))
                    .into());
            }
            _ => {
                return Err(Mistake::error(range, format!("there is no {bits}-bit code"))
                    .with_fix("write `bits 16`"));
            }
        }
        Ok(())
    }

    fn cpu(&mut self, cursor: &mut TokenCursor, range: SourceRange) -> Parsed {
        let names = text::decode(&self.text_of(cursor.rest)?).to_lowercase();
        let name = names.split([' ', ',']).next().unwrap_or_default();
        self.asm.encoding.processor = match name {
            "8086" => Processor::I8086,
            "186" => Processor::I186,
            "286" => Processor::I286,
            "386" => Processor::I386,
            "486" => Processor::I486,
            _ if LATER_PROCESSORS.contains(&name) => Processor::Later,
            _ => {
                let mistake = Mistake::error(range, "this is not a processor that NASM knows");
                return Err(mistake.with_fix("write `cpu` and 8086, 186, 286, 386, 486 or 686"));
            }
        };
        Ok(())
    }

    fn float_option(&mut self, word: &NasmToken) -> Parsed {
        let old = self.rounding;
        self.rounding = match self.lower_case(word) {
            b"near" => Rounding { round: Round::NearestTiesToEven, ..old },
            b"up" => Rounding { round: Round::TowardPositive, ..old },
            b"down" => Rounding { round: Round::TowardNegative, ..old },
            b"zero" => Rounding { round: Round::TowardZero, ..old },
            b"daz" => Rounding { flushes_denormals: true, ..old },
            b"nodaz" => Rounding { flushes_denormals: false, ..old },
            b"default" => Rounding::default(),
            _ => {
                let mistake = Mistake::error(
                    word.range,
                    "`float` is a directive, which sets how numbers are rounded",
                );
                return Err(mistake.with_fix(
                    "give it `near`, `up`, `down`, `zero`, `daz`, `nodaz` or `default`",
                ));
            }
        };
        Ok(())
    }
}
