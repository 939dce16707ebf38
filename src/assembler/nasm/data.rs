//! `db` and its kin, `resb` and its kin, and `incbin`.

use super::cursor::TokenCursor;
use super::operators::Function;
use super::statement::Preamble;
use super::token::{Lexeme, NasmToken, Sign, closing};
use super::vocabulary::Meaning;
use super::{Nasm, Parsed, literal};
use crate::float::{self, FloatFormat};
use crate::mistake::Mistake;
use crate::model::Spelling;
use crate::{Content, advice};

const BCD_SIZE: u8 = 10;
const MAX_INTEGER_SIZE: u8 = 8;
/// Converting takes much longer than reading a token.
const WORK_PER_FLOAT: usize = 200;

impl Nasm<'_, '_> {
    pub(super) fn data(
        &mut self,
        size: u8,
        cursor: &mut TokenCursor,
        preamble: &Preamble,
    ) -> Parsed {
        self.size_field(size);
        if cursor.peek().is_none() {
            let warning = Mistake::warning(preamble.range, "this declares no data");
            self.asm.report(warning.with_fix("give a value, or `?` to leave room for one"));
            return Ok(());
        }
        let mut has_values = false;
        self.repeated(preamble.times, |nasm| nasm.list(size, cursor, &mut has_values))?;
        self.expect_end(cursor)?;
        if !has_values && !preamble.is_padding {
            self.asm.set_content(Content::Reserved);
        }
        if has_values { self.check_room(preamble) } else { Ok(()) }
    }

    fn list(&mut self, size: u8, cursor: &mut TokenCursor, has_values: &mut bool) -> Parsed {
        loop {
            let start = cursor.place();
            self.item(size, cursor, has_values)?;
            self.asm.end_operand(start.to(cursor.last), Spelling::Bare);
            if !cursor.eat(Sign::Comma) || cursor.peek().is_none() {
                return Ok(());
            }
        }
    }

    fn item(&mut self, size: u8, cursor: &mut TokenCursor, has_values: &mut bool) -> Parsed {
        if let Some(Meaning::Size(own)) = self.meaning(cursor.peek()) {
            cursor.take();
            return cursor.nested(|cursor| self.item_or_list(own, cursor, has_values));
        }
        if cursor.eat(Sign::Percent) || self.is_at_list(cursor)? {
            self.expect(cursor, Sign::OpenParen, "`(`")?;
            cursor.nested(|cursor| self.list(size, cursor, has_values))?;
            return self.expect(cursor, Sign::CloseParen, "`)`");
        }
        if cursor.eat(Sign::Question) {
            self.asm.reserve(size.into());
            return Ok(());
        }
        if let Some(mut bytes) = self.string_or_float(size, cursor)? {
            bytes.resize(bytes.len().next_multiple_of(size.into()), 0);
            self.asm.emit(&bytes);
            *has_values = true;
            return Ok(());
        }
        let before = *cursor;
        let value = self.expression(cursor)?;
        let range = before.place().to(cursor.last);
        if self.eat_word(cursor, b"dup") {
            let count = self.as_count(value, range)?;
            return cursor.nested(|cursor| {
                self.repeated(count, |nasm| nasm.item_or_list(size, cursor, has_values))
            });
        }
        if size > MAX_INTEGER_SIZE {
            return Err(Mistake::error(range, format!("an integer cannot fill {size} bytes"))
                .with_fix("write it with a decimal point, or use `dq`"));
        }
        self.asm.emit_value(value, size, range);
        *has_values = true;
        self.skip_surplus(cursor);
        Ok(())
    }

    /// After `dup` or a size, brackets around one item make a list too.
    fn item_or_list(
        &mut self,
        size: u8,
        cursor: &mut TokenCursor,
        has_values: &mut bool,
    ) -> Parsed {
        let end =
            cursor.is_at(Sign::OpenParen).then(|| closing(cursor.rest, Sign::CloseParen)).flatten();
        self.asm.spend(end.unwrap_or(0))?;
        if !end.is_some_and(|end| ends_item(cursor.rest.get(end + 1))) {
            return self.item(size, cursor, has_values);
        }
        cursor.take();
        self.list(size, cursor, has_values)?;
        self.expect(cursor, Sign::CloseParen, "`)`")
    }

    /// Whether brackets open here that hold what no expression can.
    fn is_at_list(&mut self, cursor: &TokenCursor) -> Parsed<bool> {
        if !cursor.is_at(Sign::OpenParen) {
            return Ok(false);
        }
        let inner =
            &cursor.rest[..closing(cursor.rest, Sign::CloseParen).unwrap_or(cursor.rest.len())];
        self.asm.spend(inner.len())?;
        let is_lone = |token: &NasmToken| {
            matches!(token.lexeme, Lexeme::Float | Lexeme::Sign(Sign::Question))
        };
        Ok(inner.iter().any(|token| token.is(Sign::Comma) || self.lower_case(token) == b"dup")
            || inner.len() <= 3 && inner.last().is_some_and(is_lone))
    }

    /// NASM passes over one token too many after a value.
    fn skip_surplus(&mut self, cursor: &mut TokenCursor) {
        if let [surplus, rest @ ..] = cursor.rest
            && matches!(surplus.lexeme, Lexeme::Word | Lexeme::Number | Lexeme::String)
            && ends_item(rest.first())
        {
            cursor.take();
            let message =
                format!("`{}` is left out, since no comma comes before it", self.shown(surplus));
            self.asm.report(
                Mistake::warning(surplus.range, message).with_fix("put a comma between the values"),
            );
        }
    }

    /// If one of them is the whole of the next item.
    fn string_or_float(&mut self, size: u8, cursor: &mut TokenCursor) -> Parsed<Option<Vec<u8>>> {
        if cursor.peek().is_some_and(|next| next.lexeme == Lexeme::Number) {
            return Ok(None);
        }
        let mut after = *cursor;
        let bytes = if let Some(string) = after.take_if(Lexeme::String) {
            if !ends_item(after.peek()) {
                return Ok(None);
            }
            self.note_string(string)?;
            literal::unquoted(self.bytes(string)).into_owned()
        } else if let Some(Meaning::Function(Function::Unicode { unit_size, is_big_endian })) =
            self.meaning(after.peek())
        {
            after.take();
            self.unicode_string(unit_size, is_big_endian, &mut after)?
        } else if let Some((is_negative, number)) =
            self.take_float(&mut after).filter(|_| ends_item(after.peek()))
        {
            self.float_item(number, is_negative, size)?
        } else {
            return Ok(None);
        };
        *cursor = after;
        Ok(Some(bytes))
    }

    /// A floating-point number with its sign, if one is next.
    pub(super) fn take_float<'t>(
        &mut self,
        cursor: &mut TokenCursor<'t>,
    ) -> Option<(bool, &'t NasmToken)> {
        let is_negative = cursor.eat(Sign::Minus);
        cursor.eat(Sign::Plus);
        let is_special = matches!(
            self.meaning(cursor.peek()),
            Some(Meaning::Function(Function::SpecialFloat(_)))
        );
        let number = if is_special { cursor.take() } else { cursor.take_if(Lexeme::Float) };
        Some((is_negative, number?))
    }

    fn float_item(&mut self, number: &NasmToken, is_negative: bool, size: u8) -> Parsed<Vec<u8>> {
        let digits = self.lower_case(number);
        if let Some(digits) = digits.strip_suffix(b"p").or(digits.strip_prefix(b"0p")) {
            let digits: Vec<u8> = digits.iter().copied().filter(|&digit| digit != b'_').collect();
            let kept = &digits[digits.len().saturating_sub(float::BCD_DIGITS)..];
            if kept.len() < digits.len() {
                self.asm.report(Mistake::warning(
                    number.range,
                    "only the last 18 digits of a packed decimal are kept",
                ));
            }
            return float::packed_bcd(kept, is_negative)
                .filter(|_| size == BCD_SIZE)
                .map(Vec::from)
                .ok_or_else(|| {
                    Mistake::error(
                        number.range,
                        "a packed decimal has only digits, and is declared with `dt`",
                    )
                });
        }
        let format =
            if size == 1 { Some(FloatFormat::Mini) } else { FloatFormat::of_size(size.into()) };
        let format = format.ok_or_else(|| {
            Mistake::error(number.range, format!("no floating-point format has {size} bytes"))
                .with_fix("use `dd`, `dq` or `dt`")
        })?;
        self.float_bytes(number, is_negative, format)
    }

    pub(super) fn float_bytes(
        &mut self,
        number: &NasmToken,
        is_negative: bool,
        format: FloatFormat,
    ) -> Parsed<Vec<u8>> {
        self.asm.spend(WORK_PER_FLOAT + self.bytes(number).len())?;
        let text = match self.meaning(Some(number)) {
            Some(Meaning::Function(Function::SpecialFloat(name))) => Some(name.into()),
            _ => literal::float_text(self.lower_case(number)),
        };
        text.and_then(|text| float::encode_rounded(&text, is_negative, format, self.rounding))
            .ok_or_else(|| advice::bad_number(&self.shown(number), number.range))
    }

    pub(super) fn reserve(
        &mut self,
        size: u8,
        cursor: &mut TokenCursor,
        preamble: &Preamble,
    ) -> Parsed {
        self.size_field(size);
        let start = cursor.place();
        let count = self.count(cursor)?;
        self.asm.end_operand(start.to(cursor.last), Spelling::Bare);
        self.asm.reserve(count.saturating_mul(size.into()).saturating_mul(preamble.times));
        cursor.eat(Sign::Comma);
        self.expect_end(cursor)
    }

    /// `incbin "file", skipped, length`
    pub(super) fn incbin(&mut self, cursor: &mut TokenCursor, preamble: &Preamble) -> Parsed {
        let name = self.file_name(cursor)?;
        let bytes = self.asm.include_binary(&name, cursor.last)?;
        let mut bounds = [0, usize::MAX];
        for bound in &mut bounds {
            if cursor.eat(Sign::Comma) {
                *bound = usize::try_from(self.count(cursor)?).unwrap_or(usize::MAX);
            }
        }
        self.expect_end(cursor)?;
        self.check_room(preamble)?;
        let rest = bytes.get(bounds[0]..).unwrap_or_default();
        self.repeated(preamble.times, |nasm| {
            nasm.asm.emit(&rest[..rest.len().min(bounds[1])]);
            Ok(())
        })
    }

    pub(super) fn file_name(&mut self, cursor: &mut TokenCursor) -> Parsed<String> {
        let token = cursor.take_if(Lexeme::String).ok_or_else(|| {
            let mistake = self.unexpected(cursor, "a file's name in quotes");
            let is_bare = cursor.peek().is_some_and(|next| next.lexeme == Lexeme::Word);
            if is_bare { mistake.with_fix("put the name in quotes") } else { mistake }
        })?;
        self.spend_on_text(self.bytes(token).len())?;
        Ok(text::decode(&literal::unquoted(self.bytes(token))))
    }
}

fn ends_item(next: Option<&NasmToken>) -> bool {
    next.is_none_or(|token| token.is(Sign::Comma) || token.is(Sign::CloseParen))
}
