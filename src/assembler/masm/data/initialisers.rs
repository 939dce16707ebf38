//! The values of a definition: numbers, strings, reals, `?` and `DUP`.

use std::rc::Rc;

use crate::float::{self, FloatFormat};
use crate::masm::expression::{MasmType, Reading, Role, TypeClass};
use crate::masm::text::{Keyword, Scanner, TokenShape};
use crate::masm::translator::{Attempt, Translator, expect_sign, refusal, unclosed_string};
use crate::mistake::Mistake;
use crate::quantity::Quantity;
use crate::{SourceRange, Spelling, advice};

#[derive(Clone)]
pub(crate) enum Initialiser {
    Value { quantity: Quantity, size: u8, range: SourceRange },
    FarPointer { address: Quantity, size: u8, range: SourceRange },
    Bytes(Rc<[u8]>),
    Blank(u64),
    Repeated(u64, Rc<InitialiserList>),
}

/// A list of initialisers. A structure keeps one for each field, as its default.
#[derive(Clone, Default)]
pub(crate) struct InitialiserList {
    pub items: Vec<Initialiser>,
    pub size: u64,
    /// How many lists lie one inside another here.
    pub depth: usize,
    has_values: bool,
    /// The count of a `DUP` at the start.
    leading_count: Option<u64>,
}

impl InitialiserList {
    pub fn push(&mut self, item: Initialiser) {
        let (size, has_values) = match &item {
            Initialiser::Value { size, .. } | Initialiser::FarPointer { size, .. } => {
                (u64::from(*size), true)
            }
            Initialiser::Bytes(bytes) => (bytes.len() as u64, true),
            Initialiser::Blank(size) => (*size, false),
            Initialiser::Repeated(count, inner) => {
                self.depth = self.depth.max(inner.depth + 1);
                (count.saturating_mul(inner.size), inner.has_values)
            }
        };
        self.size = self.size.saturating_add(size);
        self.has_values |= has_values;
        self.items.push(item);
    }

    pub fn is_blank(&self) -> bool {
        !self.has_values
    }

    pub fn first_count(&self) -> u32 {
        self.leading_count.map_or(1, |count| count as u32)
    }

    pub fn count(&self, kind: MasmType) -> u32 {
        self.size.checked_div(kind.size.into()).map_or(1, |count| count as u32)
    }
}

/// Whether an item ends before this token.
pub(super) fn ends_item(line: &Scanner) -> bool {
    line.is_at_end() || matches!(line.bytes(), b"," | b")" | b">" | b"}")
}

impl Translator<'_, '_> {
    pub(super) fn contents(
        &mut self,
        kind: MasmType,
        line: &mut Scanner,
    ) -> Attempt<InitialiserList> {
        let mut contents = InitialiserList::default();
        loop {
            self.asm.hold(size_of::<Initialiser>())?;
            let before = self.pending_bytes;
            self.pending_bytes = before.saturating_add(contents.size);
            let outcome = self.item(kind, line, &mut contents);
            self.pending_bytes = before;
            outcome?;
            // emu8086 does without the commas, and drops one at the end.
            let is_listed = line.eat(b',');
            let goes_on =
                if self.is_emu8086() { !ends_item(line) || line.is(b',') } else { is_listed };
            if !goes_on {
                return Ok(contents);
            }
        }
    }

    pub(super) fn item(
        &mut self,
        kind: MasmType,
        line: &mut Scanner,
        contents: &mut InitialiserList,
    ) -> Attempt {
        let start = *line;
        let is_alone = self.stands_alone(line);
        let item = match line.token.kind {
            _ if ends_item(line) => {
                self.warn(line.range(), "a value is missing here, so `?` is taken", "write one");
                Initialiser::Blank(kind.size.into())
            }
            TokenShape::Name if is_alone && line.bytes() == b"?" => {
                line.advance();
                Initialiser::Blank(kind.size.into())
            }
            TokenShape::Quoted
                if self.is_emu8086()
                    && let Some(end) = end_past_inner_quotes(line) =>
            {
                let text = &line.passage.bytes()[line.token.start + 1..end - 1];
                line.resume_at(end);
                Initialiser::Bytes(text.into())
            }
            TokenShape::Unclosed => return Err(unclosed_string(line).into()),
            TokenShape::Quoted if is_alone && self.is_text(kind, line) => {
                self.string(kind, &line.take())
            }
            TokenShape::Sign(b'<' | b'{') => {
                self.deeper(self.at, |this| this.instance(kind, line))?
            }
            _ if let Some((bytes, after)) = self.real_number(kind, *line)? => {
                *line = after;
                Initialiser::Bytes(bytes.into())
            }
            _ => {
                let value = self.expression(line)?;
                if line.keyword() == Some(Keyword::Dup) {
                    return self.duplicate(kind, (value, start), line, contents);
                }
                self.value(kind, value, line.range_since(&start))?
            }
        };
        self.asm.end_operand(line.range_since(&start), Spelling::Bare);
        contents.push(item);
        Ok(())
    }

    /// Whether the token is a whole item, and not the start of an expression.
    fn stands_alone(&self, line: &Scanner) -> bool {
        let next = line.peek();
        ends_item(&next)
            || self.is_emu8086()
                && !matches!(next.token.kind, TokenShape::Sign(_))
                && next.keyword().is_none()
    }

    /// Whether a string is a row of characters rather than one number.
    fn is_text(&self, kind: MasmType, string: &Scanner) -> bool {
        kind.size == 1 || self.is_emu8086() && string.unquoted().len() > kind.size as usize
    }

    fn string(&mut self, kind: MasmType, string: &Scanner) -> Initialiser {
        let mut bytes = string.unquoted();
        if let Some(warning) = advice::utf8_string(&bytes, string.range()) {
            self.asm.report(warning);
        }
        self.asm.note_string();
        bytes.resize(bytes.len().next_multiple_of(kind.size.max(1) as usize), 0);
        Initialiser::Bytes(bytes.into())
    }

    fn duplicate(
        &mut self,
        kind: MasmType,
        (count, start): (Reading, Scanner),
        line: &mut Scanner,
        contents: &mut InitialiserList,
    ) -> Attempt {
        let range = line.range_since(&start);
        let count = self.as_plain(count);
        let count = match count.nature.role {
            Role::Address if self.is_emu8086() => {
                Some(self.offset_as_count(count.quantity, range)?)
            }
            _ => count.quantity.as_number(),
        };
        let count = count.and_then(|count| u64::try_from(count).ok());
        let fix = "the count is a number from 0 up, or a name made with `equ`";
        let count = count.ok_or_else(|| refusal(range, "this is no count for `dup`", fix))?;
        self.asm.end_operand(range, Spelling::Bare);
        line.advance();
        expect_sign(line, b'(')?;
        let inner = self.deeper(range, |this| this.contents(kind, line))?;
        expect_sign(line, b')')?;
        if contents.items.is_empty() {
            contents.leading_count = Some(count);
        }
        contents.push(Initialiser::Repeated(count, Rc::new(inner)));
        Ok(())
    }

    /// emu8086 takes a variable's offset for the count, which is 0 until it has come to the variable.
    fn offset_as_count(&mut self, address: Quantity, range: SourceRange) -> Attempt<i64> {
        let is_behind = address.anchor() == self.asm.here().anchor()
            && address.constant < self.asm.here().constant;
        let count = if is_behind { address.constant } else { 0 };
        let message = format!("this is a variable, so the count is not its value but {count}");
        self.tolerate(Err(refusal(range, message, "give a number, or a name made with `equ`")))
            .map(|()| count)
    }

    fn value(
        &mut self,
        kind: MasmType,
        value: Reading,
        range: SourceRange,
    ) -> Attempt<Initialiser> {
        let size = u8::try_from(kind.size).ok().filter(|_| kind.structure().is_none());
        let size = size.ok_or_else(|| {
            refusal(
                range,
                "a structure's values go in angle brackets",
                "write `<>` for its defaults",
            )
        })?;
        let mut quantity = value.quantity;
        if value.nature.role == Role::Address {
            quantity.frame = quantity.frame.or_else(|| self.offset_frame(&value));
        }
        let is_far = value.nature.role == Role::Address && quantity.anchor().is_some();
        Ok(match size {
            4 | 6 if is_far && self.asm.encoding.bits < 8 * size && !self.plan.is_flat() => {
                Initialiser::FarPointer { address: quantity, size, range }
            }
            _ => Initialiser::Value { quantity, size, range },
        })
    }

    /// A real number, or the whole number that `REAL4` makes real and `DT` packs as BCD.
    fn real_number<'t>(
        &self,
        kind: MasmType,
        mut number: Scanner<'t>,
    ) -> Attempt<Option<(Vec<u8>, Scanner<'t>)>> {
        let is_negative = !number.eat(b'+') && number.eat(b'-');
        let (written, range) = (number.text(), number.range());
        let is_decimal = written.bytes().all(|digit| digit.is_ascii_digit());
        let format =
            FloatFormat::of_size(kind.size as usize).filter(|_| matches!(kind.size, 4 | 8 | 10));
        let as_real = || float::encode(&written, is_negative, format?);
        let bytes = match number.token.kind {
            TokenShape::Real if format.is_some() => as_real(),
            TokenShape::Number if format.is_none() || !ends_item(&number.peek()) => {
                return Ok(None);
            }
            TokenShape::Number if is_decimal && kind.class == TypeClass::Real => as_real(),
            TokenShape::Number if is_decimal && kind.size == 10 => {
                float::packed_bcd(written.as_bytes(), is_negative).map(Vec::from)
            }
            TokenShape::Number if let Some(digits) = written.strip_suffix(['r', 'R']) => {
                wide_hex(digits, kind.size)
            }
            TokenShape::Number if kind.size == 10 && !is_negative => {
                let Some(digits) = written.strip_suffix(['h', 'H']) else { return Ok(None) };
                wide_hex(digits, kind.size)
            }
            _ => return Ok(None),
        };
        let message = format!("`{written}` does not fit in {} bytes", kind.size);
        bytes
            .map(|bytes| Some((bytes, number.peek())))
            .ok_or_else(|| Mistake::error(range, message).into())
    }
}

/// In emu8086, `'press '1' now'` is one string, which ends at the last quote of the item.
fn end_past_inner_quotes(string: &Scanner) -> Option<usize> {
    const MAX_TOKENS: usize = 40;
    let next = string.peek();
    if next.is_spaced() || !matches!(next.token.kind, TokenShape::Name | TokenShape::Number) {
        return None;
    }
    let last = next.tokens().take(MAX_TOKENS).take_while(|token| !token.is(b',')).last()?;
    (last.token.kind == TokenShape::Quoted && last.bytes()[0] == string.bytes()[0])
        .then_some(last.token.end)
}

fn wide_hex(digits: &str, size: u32) -> Option<Vec<u8>> {
    let bits = u128::from_str_radix(digits, 16).ok().filter(|bits| bits >> (8 * size) == 0)?;
    Some(bits.to_le_bytes()[..size as usize].to_vec())
}
