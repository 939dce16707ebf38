//! What the operators and the built-in functions of expressions compute. Numbers have 64 bits.

use super::cursor::{BaseHint, TokenCursor};
use super::token::{Lexeme, NasmToken, Sign};
use super::{Nasm, Parsed, literal};
use crate::float::FloatFormat;
use crate::mistake::Mistake;
use crate::quantity::Quantity;
use crate::source::SourceRange;

/// 0 for a sign that does not stand between two values.
pub fn precedence(sign: Sign) -> u8 {
    use Sign::*;
    match sign {
        LogicalOr => 1,
        LogicalXor => 2,
        LogicalAnd => 3,
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | Compare => COMPARISON,
        Or => 5,
        Xor => 6,
        And => 7,
        ShiftLeft | ShiftRight | SignedShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | SignedSlash | Percent | SignedPercent => 10,
        _ => 0,
    }
}

const COMPARISON: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// The bytes of a floating-point number, from this one on.
    FloatBits(FloatFormat, u8),
    /// Infinity or a NaN, as [`crate::float`] names it.
    SpecialFloat(&'static str),
    Unicode {
        unit_size: u8,
        is_big_endian: bool,
    },
    Log2 {
        rounds_up: bool,
        inexact: Inexact,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inexact {
    Allowed,
    Warns,
    Fails,
}

impl Function {
    /// Each is written `__?name?__` or `__name__`.
    pub fn named(lower_case: &[u8]) -> Option<Self> {
        use FloatFormat::*;
        let name = lower_case.strip_prefix(b"__")?.strip_suffix(b"__")?;
        let name = name.strip_prefix(b"?").and_then(|name| name.strip_suffix(b"?")).unwrap_or(name);
        let unicode = |unit_size| Self::Unicode { unit_size, is_big_endian: name.ends_with(b"be") };
        let log2 = |rounds_up, inexact| Self::Log2 { rounds_up, inexact };
        Some(match name {
            b"float8" => Self::FloatBits(Mini, 0),
            b"float16" => Self::FloatBits(Half, 0),
            b"bfloat16" => Self::FloatBits(Brain, 0),
            b"float32" => Self::FloatBits(Single, 0),
            b"float64" => Self::FloatBits(Double, 0),
            b"float80m" => Self::FloatBits(Extended, 0),
            b"float80e" => Self::FloatBits(Extended, 8),
            b"float128l" => Self::FloatBits(Quad, 0),
            b"float128h" => Self::FloatBits(Quad, 8),
            b"infinity" => Self::SpecialFloat("inf"),
            b"nan" | b"qnan" => Self::SpecialFloat("nan"),
            b"snan" => Self::SpecialFloat("snan"),
            b"utf16" | b"utf16le" | b"utf16be" => unicode(2),
            b"utf32" | b"utf32le" | b"utf32be" => unicode(4),
            b"ilog2e" => log2(false, Inexact::Fails),
            b"ilog2w" => log2(false, Inexact::Warns),
            b"ilog2f" => log2(false, Inexact::Allowed),
            b"ilog2c" => log2(true, Inexact::Allowed),
            _ => return None,
        })
    }
}

impl BaseHint {
    pub fn after(self, sign: Sign, left: &Quantity, right: &Quantity) -> Self {
        let has =
            |value: &Quantity, wanted| value.registers().any(|(register, _)| register == wanted);
        let has_constant = |value: &Quantity| value.constant != 0 || !value.has_registers();
        match (sign, self) {
            (_, Self::None) => self,
            (Sign::Star, Self::First(first)) if has(left, first) || has(right, first) => {
                Self::Scaled(first)
            }
            (Sign::Plus | Sign::Minus, _) => {
                let added =
                    if sign == Sign::Plus { right.constant } else { right.constant.wrapping_neg() };
                let sums_constants = has_constant(left)
                    && has_constant(right)
                    && left.constant.wrapping_add(added) != 0;
                let sums_registers = left.registers().any(|(register, _)| has(right, register));
                if sums_constants || sums_registers { Self::Lost } else { self }
            }
            _ => self,
        }
    }
}

/// `None` for a division by zero.
fn compute(sign: Sign, left: i64, right: i64) -> Option<i64> {
    use Sign::*;
    let (unsigned, divisor) = (left as u64, right as u64);
    Some(match sign {
        Slash => unsigned.checked_div(divisor)? as i64,
        Percent => unsigned.checked_rem(divisor)? as i64,
        SignedSlash => (right != 0).then(|| left.wrapping_div(right))?,
        SignedPercent => (right != 0).then(|| left.wrapping_rem(right))?,
        ShiftLeft => left.wrapping_shl(right as u32),
        ShiftRight => unsigned.wrapping_shr(right as u32) as i64,
        SignedShiftRight => left.wrapping_shr(right as u32),
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        LogicalAnd => (left != 0 && right != 0).into(),
        LogicalOr => (left != 0 || right != 0).into(),
        LogicalXor => ((left != 0) != (right != 0)).into(),
        Equal => (left == right).into(),
        NotEqual => (left != right).into(),
        Less => (left < right).into(),
        LessOrEqual => (left <= right).into(),
        Greater => (left > right).into(),
        GreaterOrEqual => (left >= right).into(),
        Compare => left.cmp(&right) as i64,
        _ => left.wrapping_mul(right),
    })
}

impl Nasm<'_, '_> {
    pub(super) fn apply(
        &self,
        sign: Sign,
        left: Quantity,
        right: Quantity,
        range: SourceRange,
    ) -> Parsed<Quantity> {
        let too_complex = || Mistake::error(range, "this adds up too many registers and addresses");
        match (sign, left.as_number(), right.as_number()) {
            (Sign::Plus, ..) => left.plus(right).ok_or_else(too_complex),
            // So NASM's first pass guesses, and the size of an instruction on the edge follows from it.
            (Sign::Minus, ..) if left.is_unknown && right.is_unknown => {
                let mut difference = left.minus(right).ok_or_else(too_complex)?;
                (difference.constant, difference.is_unknown) = (0, false);
                Ok(difference)
            }
            (Sign::Minus, ..) => left.minus(right).ok_or_else(too_complex),
            (Sign::Star, Some(factor), _) if !left.is_unknown => Ok(right.times(factor)),
            (Sign::Star, _, Some(factor)) if !right.is_unknown => Ok(left.times(factor)),
            _ if left.is_unknown || right.is_unknown => Ok(Quantity::UNKNOWN),
            // Two addresses compare by their difference.
            _ if precedence(sign) == COMPARISON => match left
                .minus(right)
                .and_then(|own| own.as_number())
            {
                Some(difference) => Ok(Quantity::number(compute(sign, difference, 0).unwrap_or(0))),
                None if matches!(sign, Sign::Equal | Sign::NotEqual) => {
                    Ok(Quantity::number((sign == Sign::NotEqual).into()))
                }
                None => Err(self.not_a_number(left.plus(right).unwrap_or(left), range)),
            },
            (_, Some(left), Some(right)) => {
                compute(sign, left, right).map(Quantity::number).ok_or_else(|| {
                    Mistake::error(range, "this divides by zero")
                        .with_fix("check the value of the divisor")
                })
            }
            (_, None, _) => Err(self.not_a_number(left, range)),
            (_, _, None) => Err(self.not_a_number(right, range)),
        }
    }

    pub(super) fn apply_prefix(
        &self,
        sign: Sign,
        value: Quantity,
        range: SourceRange,
    ) -> Parsed<Quantity> {
        let compute: fn(i64) -> i64 = match sign {
            Sign::Plus => return Ok(value),
            Sign::Minus => return Ok(value.times(-1)),
            Sign::Tilde => |number| !number,
            _ => |number| (number == 0).into(),
        };
        Ok(self
            .plain_number(value, range)?
            .map(compute)
            .map_or(Quantity::UNKNOWN, Quantity::number))
    }

    pub(super) fn call_function(
        &mut self,
        function: Function,
        name: &NasmToken,
        cursor: &mut TokenCursor,
    ) -> Parsed<Quantity> {
        let bytes = match function {
            Function::FloatBits(format, first) => {
                self.expect(cursor, Sign::OpenParen, "`(`")?;
                let (is_negative, number) = self
                    .take_float(cursor)
                    .ok_or_else(|| self.unexpected(cursor, "a floating-point number"))?;
                let bytes = self.float_bytes(number, is_negative, format)?;
                self.expect(cursor, Sign::CloseParen, "`)`")?;
                bytes[first.into()..].to_vec()
            }
            Function::Unicode { unit_size, is_big_endian } => {
                self.unicode_string(unit_size, is_big_endian, cursor)?
            }
            Function::Log2 { rounds_up, inexact } => return self.log2(rounds_up, inexact, cursor),
            Function::SpecialFloat(_) => {
                return Err(Mistake::error(
                    name.range,
                    "a floating-point number cannot be used here",
                ));
            }
        };
        Ok(Quantity::number(literal::little_endian(&bytes)))
    }

    /// The argument of `__?utf16?__` or one of its kin.
    pub(super) fn unicode_string(
        &mut self,
        unit_size: u8,
        is_big_endian: bool,
        cursor: &mut TokenCursor,
    ) -> Parsed<Vec<u8>> {
        let is_enclosed = cursor.eat(Sign::OpenParen);
        let token =
            cursor.take_if(Lexeme::String).ok_or_else(|| self.unexpected(cursor, "a string"))?;
        if is_enclosed {
            self.expect(cursor, Sign::CloseParen, "`)`")?;
        }
        self.asm.note_string();
        self.spend_on_text(self.bytes(token).len() * usize::from(unit_size))?;
        let bytes = literal::unquoted(self.bytes(token));
        let text = str::from_utf8(&bytes).map_err(|_| {
            Mistake::error(token.range, "this string is not UTF-8")
                .with_fix("save the file as UTF-8")
        })?;
        let encode = |character: char| {
            let mut bytes: Vec<u8> = match unit_size {
                2 => character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .flat_map(|unit| unit.to_le_bytes())
                    .collect(),
                _ => u32::from(character).to_le_bytes().into(),
            };
            // NASM reverses a surrogate pair as a whole.
            if is_big_endian {
                bytes.reverse();
            }
            bytes
        };
        Ok(text.chars().flat_map(encode).collect())
    }

    fn log2(
        &mut self,
        rounds_up: bool,
        inexact: Inexact,
        cursor: &mut TokenCursor,
    ) -> Parsed<Quantity> {
        let start = cursor.place();
        self.expect(cursor, Sign::OpenParen, "`(`")?;
        let number = cursor.nested(|cursor| self.constant(cursor))?;
        self.expect(cursor, Sign::CloseParen, "`)`")?;
        let Some(number) = number.map(|number| number as u64) else {
            return Ok(Quantity::UNKNOWN);
        };
        if !number.is_power_of_two() && inexact != Inexact::Allowed {
            let mistake =
                Mistake::error(start.to(cursor.last), format!("{number} is not a power of two"));
            self.asm.report(Mistake { is_warning: inexact == Inexact::Warns, ..mistake });
        }
        let extra = u32::from(rounds_up && !number.is_power_of_two());
        Ok(Quantity::number(number.checked_ilog2().map_or(0, |floor| floor + extra).into()))
    }
}
