//! What the preprocessor did in the first pass, for later passes to use instead of doing it again.
//!
//! It can depend on labels and constants, so each expression that names one is kept with its result.
//! If a later pass gets another, the preprocessor runs anew from then on.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::assembly::Binding;
use crate::atoms::Atom;
use crate::limits::Overrun;
use crate::model::SymbolId;
use crate::nasm::cursor::TokenCursor;
use crate::nasm::token::{Lexeme, NasmToken, Sign};
use crate::nasm::{Nasm, Parsed};
use crate::source::SourceRange;

const MAX_BYTES: usize = 48 << 20;

pub enum Happening {
    /// For the assembler.
    Line(Range<usize>),
    Evaluation(Range<usize>, Option<i64>),
    Call(Atom, SourceRange),
    Use(SymbolId, SourceRange),
}

#[derive(Default)]
pub struct Transcript {
    tokens: Vec<NasmToken>,
    happenings: Vec<Happening>,
    /// The last definition of each macro, by its symbol.
    macros: BTreeMap<usize, (SymbolId, Binding)>,
    bytes: usize,
}

impl Nasm<'_, '_> {
    /// Adds to the transcript, if one is being made. `happening` is given the place of `tokens` in it.
    pub(super) fn transcribe(
        &mut self,
        tokens: &[NasmToken],
        happening: impl FnOnce(Range<usize>) -> Happening,
    ) {
        let Some(transcript) = &mut self.pre.transcript else {
            return;
        };
        let start = transcript.tokens.len();
        transcript.tokens.extend_from_slice(tokens);
        transcript.happenings.push(happening(start..start + tokens.len()));
        transcript.bytes += size_of_val(tokens) + size_of::<Happening>();
        if transcript.bytes > MAX_BYTES {
            self.pre.transcript = None;
        }
    }

    pub(super) fn bind_macro(&mut self, id: SymbolId, binding: Binding) {
        if let Some(transcript) = &mut self.pre.transcript {
            transcript.macros.insert(id.index(), (id, binding.clone()));
        }
        self.asm.define(id, binding);
    }

    pub(super) fn mention_macro(&mut self, id: SymbolId, range: SourceRange) {
        // A macro's body or a `%rep` comes to the same place many times.
        if self.pre.uses.insert((id, range.file, range.start), ()).is_none() {
            self.asm.mention(id, range);
            self.transcribe(&[], |_| Happening::Use(id, range));
        }
    }

    /// An expression that the preprocessor acts on.
    pub(super) fn decisive_constant(&mut self, cursor: &mut TokenCursor) -> Parsed<Option<i64>> {
        let tokens = cursor.rest;
        let number = self.constant(cursor)?;
        let can_change = |token: &NasmToken| {
            matches!(token.lexeme, Lexeme::Word | Lexeme::Sign(Sign::Here | Sign::SectionStart))
        };
        if tokens.iter().any(can_change) {
            self.transcribe(tokens, |place| Happening::Evaluation(place, number));
        }
        Ok(number)
    }

    /// Makes a pass of it, and says whether it still holds.
    pub(super) fn replay(&mut self, transcript: &Transcript) -> Result<bool, Overrun> {
        transcript.macros.values().for_each(|(id, binding)| self.asm.define(*id, binding.clone()));
        let mut holds = true;
        for happening in &transcript.happenings {
            match happening {
                Happening::Line(place) => {
                    self.asm.spend(place.len())?;
                    self.assemble_line(&transcript.tokens[place.clone()]);
                }
                Happening::Evaluation(place, number) => {
                    self.asm.spend(place.len())?;
                    let cursor = &mut TokenCursor::new(
                        &transcript.tokens[place.clone()],
                        SourceRange::default(),
                    );
                    holds &= self.constant(cursor).as_ref() == Ok(number);
                }
                &Happening::Call(name, range) => _ = self.asm.expand(name, range),
                &Happening::Use(id, range) => self.asm.mention(id, range),
            }
        }
        self.asm.spend(transcript.happenings.len() + transcript.macros.len())?;
        Ok(holds)
    }
}
