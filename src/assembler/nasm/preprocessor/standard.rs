//! The single-line macros that NASM defines, and the packages of `%use`.
//!
//! The date and time are those at which DOS's calendar begins, so that a build never changes.

use rustc_apfloat::Round;

use super::definitions::LineMacro;
use crate::atoms::Atom;
use crate::mistake::Mistake;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::sections::FIRST_SECTION;
use crate::nasm::token::{Lexeme, NasmToken, range_of};
use crate::nasm::{Nasm, Parsed, literal};
use crate::source::SourceRange;

/// Each is written `__?NAME?__` or `__NAME__`. Those with no text here depend on the place.
#[rustfmt::skip]
const STANDARD: [(&str, &str); 24] = [
    ("NASM_MAJOR", "2"), ("NASM_MINOR", "16"), ("NASM_SUBMINOR", "1"), ("NASM_PATCHLEVEL", "0"),
    ("NASM_VERSION_ID", "002100100h"), ("NASM_VER", "\"2.16.01\""), ("PASS", "2"),
    ("DATE", "\"1980-01-01\""), ("UTC_DATE", "\"1980-01-01\""), ("DATE_NUM", "19800101"), ("UTC_DATE_NUM", "19800101"),
    ("TIME", "\"00:00:00\""), ("UTC_TIME", "\"00:00:00\""), ("TIME_NUM", "000000"), ("UTC_TIME_NUM", "000000"),
    ("POSIX_TIME", "315532800"), ("SECT", FIRST_SECTION),
    ("FILE", ""), ("LINE", ""), ("BITS", ""), ("PTR", ""), ("OUTPUT_FORMAT", ""), ("FLOAT_ROUND", ""), ("FLOAT_DAZ", ""),
];

const PACKAGES: [(&str, &str); 5] = [
    ("altreg", include_str!("packages/altreg.inc")),
    ("fp", include_str!("packages/fp.inc")),
    ("ifunc", include_str!("packages/ifunc.inc")),
    ("masm", include_str!("packages/masm.inc")),
    ("smartalign", include_str!("packages/smartalign.inc")),
];

impl Nasm<'_, '_> {
    fn spellings(&mut self, name: &str) -> [Atom; 2] {
        [["__?", name, "?__"], ["__", name, "__"]]
            .map(|parts| self.asm.atoms.intern(parts.concat().as_bytes()))
    }

    pub(super) fn define_standard_macros(&mut self) {
        for (name, _) in STANDARD {
            for name in self.spellings(name) {
                // Only a budget can fail here, and the next line will meet that too.
                _ = self
                    .install(None, LineMacro { name, is_standard: true, ..LineMacro::default() });
            }
        }
    }

    pub(super) fn standard_body(
        &mut self,
        name: Atom,
        range: SourceRange,
    ) -> Parsed<Vec<NasmToken>> {
        let (written, encoding) = (self.asm.atoms.text(name), self.asm.encoding);
        let place = self.asm.sources.outermost(range);
        let text = match written.trim_matches(['_', '?']) {
            "FILE" => {
                let name = self.asm.sources.file(place.file).name.clone();
                return self.string_tokens(name.as_bytes(), range);
            }
            "LINE" => return self.number_tokens(self.asm.sources.line_of(place).into(), range),
            "BITS" => return self.number_tokens(encoding.bits.into(), range),
            "PTR" => {
                if encoding.bits == 16 {
                    "word"
                } else {
                    "dword"
                }
            }
            "OUTPUT_FORMAT" => {
                if self.is_object {
                    "obj"
                } else {
                    "bin"
                }
            }
            "FLOAT_ROUND" => match self.rounding.round {
                Round::TowardPositive => "up",
                Round::TowardNegative => "down",
                Round::TowardZero => "zero",
                _ => "near",
            },
            "FLOAT_DAZ" => {
                if self.rounding.flushes_denormals {
                    "daz"
                } else {
                    "nodaz"
                }
            }
            name => STANDARD.iter().find(|(own, _)| *own == name).map_or("", |(_, text)| text),
        };
        self.tokens_of(text.as_bytes(), range)
    }

    /// Makes `__?SECT?__` the directive that comes back to this section.
    pub(in crate::nasm) fn remember_section(
        &mut self,
        directive: &str,
        operands: &[NasmToken],
    ) -> Parsed {
        let text = [b"[", directive.as_bytes(), b" ", &self.text_of(operands)?[..], b"]"].concat();
        let body = self.tokens_of(&text, range_of(operands, SourceRange::default()))?;
        self.sections.remembered.clone_from(&body);
        let define = |name| LineMacro { name, body: body.clone(), ..LineMacro::default() };
        self.spellings("SECT").into_iter().try_for_each(|name| self.install(None, define(name)))
    }

    /// Its name and its text.
    pub(super) fn package_named(
        &self,
        token: Option<&NasmToken>,
    ) -> Option<(&'static str, &'static str)> {
        let (token, written) = token.map(|token| (token, self.lower_case(token)))?;
        let name = if token.lexeme == Lexeme::String {
            literal::unquoted(written)
        } else {
            written.into()
        };
        PACKAGES.into_iter().find(|(own, _)| own.as_bytes() == &*name)
    }

    pub(super) fn use_package(&mut self, cursor: &mut TokenCursor) -> Parsed {
        let (name, text) = self.package_named(cursor.peek()).ok_or_else(|| {
            let names = PACKAGES.map(|(name, _)| name).join(", ");
            Mistake::error(cursor.place(), "there is no such package")
                .with_fix(format!("name one of {names}"))
        })?;
        if self.pre.packages.contains(&name) {
            return Ok(());
        }
        self.pre.packages.push(name);
        for name in self.spellings(&format!("USE_{}", name.to_uppercase())) {
            self.install(None, LineMacro { name, ..LineMacro::default() })?;
        }
        let file = self.asm.sources.add_built_in(&format!("(%use {name})"), text.as_bytes());
        Ok(self.open_file(file)?)
    }
}
