//! Reads and evaluates expressions.

use super::cursor::{BaseHint, TokenCursor};
use super::operators::precedence;
use super::token::{Lexeme, NasmToken, Sign};
use super::vocabulary::{Meaning, Modifying};
use super::{Nasm, Parsed, literal};
use crate::advice;
use crate::mistake::Mistake;
use crate::quantity::{Anchor, Quantity, Term};
use crate::source::SourceRange;

impl Nasm<'_, '_> {
    pub(super) fn expression(&mut self, cursor: &mut TokenCursor) -> Parsed<Quantity> {
        // Most are a single name or number.
        if let [first, rest @ ..] = cursor.rest
            && matches!(first.lexeme, Lexeme::Word | Lexeme::Number)
            && rest.first().is_none_or(|next| next.is(Sign::Comma) || next.is(Sign::CloseBracket))
        {
            return self.unary(cursor);
        }
        let mut value = self.conditional(cursor)?;
        if let Some(Meaning::Modifier(Modifying::Wrt)) = self.meaning(cursor.peek()) {
            cursor.take();
            let frame = self.unary(cursor)?;
            match frame.terms().next() {
                Some((Term::Paragraph(anchor), 1)) => value.frame = Some(anchor),
                _ if frame.is_unknown => value.is_unknown = true,
                _ => return Err(Mistake::error(cursor.last, "`wrt` takes a segment or a group")),
            }
        }
        Ok(value)
    }

    /// `None` while it depends on a name further on.
    pub(super) fn constant(&mut self, cursor: &mut TokenCursor) -> Parsed<Option<i64>> {
        let start = cursor.place();
        let value = self.expression(cursor)?;
        self.plain_number(value, start.to(cursor.last))
    }

    pub(super) fn plain_number(&self, value: Quantity, range: SourceRange) -> Parsed<Option<i64>> {
        match value.as_number() {
            _ if value.is_unknown => Ok(None),
            Some(number) => Ok(Some(number)),
            None => Err(self.not_a_number(value, range)),
        }
    }

    pub(super) fn not_a_number(&self, value: Quantity, range: SourceRange) -> Mistake {
        let (what, fix) = if value.has_registers() {
            (
                "a register",
                "a register's value is not known until the program runs: use instructions",
            )
        } else {
            ("an address", "subtract another label, as in `label - $$`, to get a plain number")
        };
        let written = self.asm.sources.quote(range);
        Mistake::error(range, format!("`{written}` has {what} where a plain number is needed"))
            .with_fix(fix)
    }

    fn conditional(&mut self, cursor: &mut TokenCursor) -> Parsed<Quantity> {
        let start = cursor.place();
        let condition = self.binary(cursor, 1)?;
        if !cursor.eat(Sign::Question) {
            return Ok(condition);
        }
        let condition = self.plain_number(condition, start.to(cursor.last))?;
        let if_true = cursor.nested(|cursor| self.conditional(cursor))?;
        self.expect(cursor, Sign::Colon, "`:`")?;
        let if_false = cursor.nested(|cursor| self.conditional(cursor))?;
        Ok(condition
            .map_or(Quantity::UNKNOWN, |number| if number == 0 { if_false } else { if_true }))
    }

    /// With the operators that bind at least as tightly as `weakest`.
    fn binary(&mut self, cursor: &mut TokenCursor, weakest: u8) -> Parsed<Quantity> {
        let start = cursor.place();
        let mut left = self.unary(cursor)?;
        while let Some(&NasmToken { lexeme: Lexeme::Sign(sign), .. }) = cursor.peek()
            && precedence(sign) >= weakest
        {
            cursor.take();
            let right = cursor.nested(|cursor| self.binary(cursor, precedence(sign) + 1))?;
            cursor.base_hint = cursor.base_hint.after(sign, &left, &right);
            left = self.apply(sign, left, right, start.to(cursor.last))?;
        }
        Ok(left)
    }

    fn unary(&mut self, cursor: &mut TokenCursor) -> Parsed<Quantity> {
        let before = *cursor;
        let Some(token) = cursor.take() else {
            return Err(self.unexpected(&before, "a value"));
        };
        match token.lexeme {
            Lexeme::Word => self.word_value(token, cursor),
            Lexeme::Number => {
                let number = self.lexicon.number(&self.asm.atoms, token.atom);
                let (value, is_decimal) =
                    number.ok_or_else(|| advice::bad_number(&self.shown(token), token.range))?;
                self.asm.note_number(value, is_decimal);
                Ok(Quantity::number(value))
            }
            Lexeme::String => {
                self.note_string(token)?;
                Ok(Quantity::number(literal::little_endian(&literal::unquoted(self.bytes(token)))))
            }
            Lexeme::Float => Err(self.misplaced_float(token)),
            Lexeme::Sign(Sign::Here) => Ok(self.sections.line_start.unwrap_or(self.asm.here())),
            Lexeme::Sign(Sign::SectionStart) => Ok(self.section_start()),
            Lexeme::Sign(Sign::OpenParen) => {
                let value = cursor.nested(|cursor| self.expression(cursor))?;
                self.expect(cursor, Sign::CloseParen, "`)`").map(|()| value)
            }
            Lexeme::Sign(sign @ (Sign::Plus | Sign::Minus | Sign::Tilde | Sign::Not)) => {
                let value = cursor.nested(|cursor| self.unary(cursor))?;
                self.apply_prefix(sign, value, token.range.to(cursor.last))
            }
            _ => Err(self.unexpected(&before, "a value")),
        }
    }

    fn word_value(&mut self, word: &NasmToken, cursor: &mut TokenCursor) -> Parsed<Quantity> {
        match self.lexicon.meaning(&self.asm.atoms, word.atom) {
            Meaning::Register(register) => {
                if cursor.base_hint == BaseHint::None {
                    cursor.base_hint = BaseHint::First(register);
                }
                Ok(Quantity::of(Term::Register(register)))
            }
            Meaning::Modifier(Modifying::Seg) => {
                let address = cursor.nested(|cursor| self.unary(cursor))?;
                self.in_its_group(address).segment().ok_or_else(|| {
                    Mistake::error(word.range.to(cursor.last), "only a label has a segment")
                })
            }
            Meaning::Function(function) => self.call_function(function, word, cursor),
            meaning if meaning.can_be_name() => {
                self.refuse_masm_operator(word, cursor)?;
                let id = self.symbol_named(word);
                Ok(self.asm.read(id, word.range))
            }
            _ => {
                let shown = self.shown(word);
                Err(Mistake::error(
                    word.range,
                    format!("`{shown}` is a reserved word, and has no place here"),
                )
                .with_fix(format!("a size goes before its operand; as a name, write `${shown}`")))
            }
        }
    }

    fn refuse_masm_operator(&self, word: &NasmToken, cursor: &TokenCursor) -> Parsed {
        let is_applied =
            |next: &NasmToken| next.lexeme == Lexeme::Word || next.is(Sign::OpenBracket);
        let fix = match self.lower_case(word) {
            _ if !cursor.peek().is_some_and(is_applied) => return Ok(()),
            b"offset" if !cursor.is_at(Sign::OpenBracket) => "drop it: a name alone is its address",
            b"ptr" => "drop it, and put the address in brackets: `byte [x]`",
            _ => return Ok(()),
        };
        if cursor.peek().is_some_and(|next| matches!(self.lower_case(next), b"dup" | b"wrt")) {
            return Ok(());
        }
        Err(Mistake::error(
            word.range,
            format!("`{}` is MASM's word, not NASM's", self.shown(word)),
        )
        .with_fix(fix))
    }

    /// A segment that is in a group is reached through the group.
    pub(super) fn in_its_group(&self, mut address: Quantity) -> Quantity {
        if let (None, Some(Anchor::Section(section))) = (address.frame, address.anchor()) {
            address.frame = self.asm.group_of(section).map(Anchor::Group);
        }
        address
    }

    pub(super) fn note_string(&mut self, token: &NasmToken) -> Parsed {
        self.asm.note_string();
        if self.sections.line_start.is_some()
            && let Some(warning) = advice::utf8_string(self.bytes(token), token.range)
        {
            self.asm.report(warning);
        }
        self.spend_on_text(self.bytes(token).len())
    }

    fn misplaced_float(&self, token: &NasmToken) -> Mistake {
        let shown = self.shown(token);
        if !shown.contains(['.', '+', '-']) {
            return advice::bad_number(&shown, token.range);
        }
        Mistake::error(
            token.range,
            format!("`{shown}` is a floating-point number, which cannot be used here"),
        )
        .with_fix(format!(
            "declare it alone with `dd` or `dq`, or write `__?float32?__({shown})` for its bits"
        ))
    }
}
