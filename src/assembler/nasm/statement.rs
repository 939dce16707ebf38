//! A line after the preprocessor: its label, and the operation that it hands the rest to.

use super::cursor::TokenCursor;
use super::token::{Lexeme, NasmToken, Sign, range_of};
use super::vocabulary::{Directing, Meaning, OPERATIONS};
use super::{Nasm, Parsed};
use crate::mistake::Mistake;
use crate::model::SymbolKind;
use crate::quantity::Quantity;
use crate::source::SourceRange;
use crate::x86::{Mnemonic, Prefixes, RegisterClass};
use crate::{Content, advice};

/// A misspelt word is compared with every instruction.
const WORK_PER_SUGGESTION: usize = 200;

/// What comes before an operation.
#[derive(Clone, Copy)]
pub struct Preamble {
    /// Of the whole statement.
    pub range: SourceRange,
    pub times: u64,
    pub prefixes: Prefixes,
    /// Whether it only fills room, as for `align`.
    pub is_padding: bool,
}

impl Preamble {
    pub fn new(range: SourceRange) -> Self {
        Self { range, times: 1, prefixes: Prefixes::default(), is_padding: false }
    }
}

impl Nasm<'_, '_> {
    pub(super) fn statement(&mut self, line: &[NasmToken]) -> Parsed {
        let cursor = &mut TokenCursor::new(line, SourceRange::default());
        if cursor.eat(Sign::OpenBracket) {
            return self.primitive_directive(cursor);
        }
        let has_colon = line.get(1).is_some_and(|second| second.is(Sign::Colon));
        let is_label = self.operation_meaning(line.first()).is_some_and(|meaning| {
            matches!(meaning, Meaning::Name) || has_colon && meaning.can_be_name()
        });
        if is_label && let Some(label) = cursor.take() {
            cursor.eat(Sign::Colon);
            match self.operation_meaning(cursor.peek()) {
                Some(Meaning::Equ) => {
                    cursor.take();
                    return self.define_constant(label, cursor);
                }
                Some(Meaning::Data(_) | Meaning::Reserve(_) | Meaning::Incbin) => {
                    self.define_label(label, SymbolKind::Variable);
                }
                _ if line.len() == 1 => self.lone_word(label),
                meaning if has_colon || meaning.is_some_and(starts_operation) => {
                    self.define_label(label, SymbolKind::Label);
                }
                _ => return Err(self.neither_is_an_operation(label, cursor)),
            }
        }
        let result = self.operation(cursor, Preamble::new(range_of(cursor.rest, cursor.last)));
        result.map_err(|mistake| self.reserved_name(line).unwrap_or(mistake))
    }

    /// The directives of the other output format are ordinary names.
    #[inline]
    pub(super) fn operation_meaning(&mut self, token: Option<&NasmToken>) -> Option<Meaning> {
        use Directing::{Group, Library, Uppercase};
        Some(match self.meaning(token)? {
            Meaning::Directive(Group | Uppercase | Library) if !self.is_object => Meaning::Name,
            meaning => meaning,
        })
    }

    pub(super) fn operation(&mut self, cursor: &mut TokenCursor, mut preamble: Preamble) -> Parsed {
        if cursor.peek().is_none() {
            return Ok(());
        }
        if let Some(Meaning::Directive(directive)) = self.operation_meaning(cursor.peek()) {
            cursor.take();
            return cursor.nested(|cursor| self.directive(directive, cursor, preamble.range));
        }
        self.need_section();
        let start = self.asm.here();
        self.sections.line_start = Some(start);
        let result = self
            .preamble(cursor, &mut preamble)
            .and_then(|()| self.emitting_operation(cursor, &preamble));
        self.sections.line_start = None;
        result
    }

    fn preamble(&mut self, cursor: &mut TokenCursor, preamble: &mut Preamble) -> Parsed {
        while let Some(word) = cursor.peek() {
            match self.meaning(Some(word)) {
                Some(Meaning::Times) => {
                    cursor.take();
                    preamble.times = self.count(cursor)?;
                    continue;
                }
                Some(Meaning::Prefix) => _ = preamble.prefixes.add(self.lower_case(word)),
                Some(Meaning::Register(register)) if register.class == RegisterClass::Segment => {
                    preamble.prefixes.segment = Some(register);
                }
                Some(Meaning::Mnemonic(mnemonic))
                    if matches!(mnemonic.name(), "wait" | "fwait") =>
                {
                    preamble.prefixes.wait = true
                }
                _ => break,
            }
            cursor.take();
        }
        Ok(())
    }

    /// How many times to repeat or reserve. It is 0 while it depends on a name further on.
    pub(super) fn count(&mut self, cursor: &mut TokenCursor) -> Parsed<u64> {
        let start = cursor.place();
        let value = self.expression(cursor)?;
        self.as_count(value, start.to(cursor.last))
    }

    pub(super) fn as_count(&self, value: Quantity, range: SourceRange) -> Parsed<u64> {
        let count = self.plain_number(value, range)?.unwrap_or(0);
        u64::try_from(count).map_err(|_| {
            Mistake::error(range, format!("this count is {count}, and cannot be negative"))
                .with_fix("the code before this line has outgrown the room that it pads to")
        })
    }

    fn emitting_operation(&mut self, cursor: &mut TokenCursor, preamble: &Preamble) -> Parsed {
        let Some(word) = cursor.peek() else {
            return self.lone_prefixes(preamble);
        };
        let meaning = self.meaning(Some(word));
        let (content, size) = match meaning {
            Some(Meaning::Mnemonic(_)) => (Content::Instruction, 0),
            Some(Meaning::Data(size)) => (Content::Data, size),
            Some(Meaning::Reserve(size)) => (Content::Reserved, size),
            Some(Meaning::Incbin) => (Content::Data, 1),
            _ => return Err(self.not_an_operation(cursor)),
        };
        cursor.take();
        let (shown_as, element_size) =
            if preamble.is_padding { (Content::Padding, 0) } else { (content, size) };
        self.asm.begin_statement(preamble.range, word.atom, shown_as, element_size);
        match meaning {
            Some(Meaning::Mnemonic(mnemonic)) => self.instruction(mnemonic, cursor, preamble),
            Some(Meaning::Data(_)) => self.data(size, cursor, preamble),
            Some(Meaning::Reserve(_)) => self.reserve(size, cursor, preamble),
            _ => self.incbin(cursor, preamble),
        }
    }

    fn lone_prefixes(&mut self, preamble: &Preamble) -> Parsed {
        let bytes = preamble.prefixes.bytes(self.asm.encoding.native_size());
        self.asm.begin_statement(preamble.range, Default::default(), Content::Instruction, 0);
        self.repeated(preamble.times, |nasm| {
            nasm.asm.emit(&bytes);
            Ok(())
        })
    }

    /// Emits once and copies. With a count of 0, it is still read for its mistakes and names.
    pub(super) fn repeated(
        &mut self,
        times: u64,
        emit: impl FnOnce(&mut Self) -> Parsed,
    ) -> Parsed {
        let was_muted = self.asm.is_muted;
        self.asm.is_muted |= times == 0;
        let mark = self.asm.mark();
        let result = emit(self);
        self.asm.is_muted = was_muted;
        if times > 1 {
            self.asm.repeat_since(mark, times - 1);
        }
        result
    }

    /// `mvo ax, 1` is a misspelt instruction; in `start mvo ax, 1`, the second word is.
    fn neither_is_an_operation(&mut self, first: &NasmToken, cursor: &TokenCursor) -> Mistake {
        let shown = self.shown(first);
        match cursor.rest {
            [second, ..] if second.lexeme == Lexeme::Stray => {
                self.unexpected(cursor, "an instruction")
            }
            [second, ..] if second.is(Sign::Equal) => {
                Mistake::error(second.range, "NASM does not define names with `=`")
                    .with_fix(format!(
                        "write `{shown} equ …`, or `%assign {shown} …` for one that changes"
                    ))
                    .mended_at(first.range.to(second.range), format!("{shown} equ"))
            }
            [second, third, ..]
                if matches!(self.meaning(Some(second)), Some(Meaning::Name))
                    && !matches!(third.lexeme, Lexeme::Sign(_))
                    && advice::closest(&shown, Mnemonic::names()).is_none() =>
            {
                self.define_label(first, SymbolKind::Label);
                self.not_an_operation(cursor)
            }
            _ => self.unknown_operation(first),
        }
    }

    fn not_an_operation(&mut self, cursor: &TokenCursor) -> Mistake {
        match (cursor.peek(), self.operation_meaning(cursor.peek())) {
            (Some(word), Some(Meaning::Name)) => self.unknown_operation(word),
            (Some(word), Some(Meaning::Equ)) => {
                Mistake::error(word.range, "`equ` has no name to define")
                    .with_fix("put the name before it, on the same line")
            }
            _ => self.unexpected(cursor, "an instruction"),
        }
    }

    fn unknown_operation(&mut self, word: &NasmToken) -> Mistake {
        if let Some(mistake) = self.wrong_argument_count(word) {
            return mistake;
        }
        let shown = self.shown(word);
        if !self.asm.has_room_for_errors() {
            return Mistake::error(word.range, shown);
        }
        let macros = self.macro_names();
        _ = self.asm.spend(WORK_PER_SUGGESTION + 4 * macros.len());
        advice::unknown_operation(
            &shown,
            word.range,
            OPERATIONS.into_iter().chain(macros.iter().map(String::as_str)),
        )
    }

    /// For a line that failed, and that uses a reserved word as its label.
    fn reserved_name(&mut self, line: &[NasmToken]) -> Option<Mistake> {
        let (first, second) = (line.first()?, line.get(1)?);
        let meaning = self.operation_meaning(Some(first))?;
        let declares = matches!(
            self.meaning(Some(second)),
            Some(Meaning::Data(_) | Meaning::Reserve(_) | Meaning::Equ)
        );
        let is_misused = !matches!(meaning, Meaning::Name)
            && (declares || second.is(Sign::Colon) && !meaning.can_be_name());
        is_misused.then(|| {
            let shown = self.shown(first);
            Mistake::error(
                first.range,
                format!("`{shown}` is a reserved word, so it cannot be a name here"),
            )
            .with_fix(format!("choose another name, or write `${shown}` wherever it is used"))
        })
    }
}

fn starts_operation(meaning: Meaning) -> bool {
    match meaning {
        Meaning::Register(register) => register.class == RegisterClass::Segment,
        Meaning::Mnemonic(_) | Meaning::Prefix | Meaning::Times | Meaning::Directive(_) => true,
        _ => false,
    }
}
