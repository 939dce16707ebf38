//! Expressions, with MASM's precedence. A value is a [`Quantity`] and what kind of thing it is.

mod numbers;
mod operators;
mod primary;
mod types;

pub(crate) use numbers::integer;
pub(crate) use primary::{is_8086_register, is_segment_register};
pub(crate) use types::{MasmType, TypeClass};

use super::text::{Infix, Keyword, Passage, Prefix, Scanner, TokenShape};
use super::translator::{Attempt, Setback, Translator, expected, refusal};
use crate::advice;
use crate::mistake::Mistake;
use crate::quantity::Quantity;
use crate::quantity::SectionId;
use crate::x86::RegisterName;

/// What an expression stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub quantity: Quantity,
    pub nature: Nature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A number, or an address taken as one with `OFFSET` or `SEG`.
    Constant,
    /// A variable or a label: as an operand, what lies there.
    Address,
    Register,
    /// A type's name. As a number it is the type's size.
    Type,
    /// A segment's or a group's name.
    Segment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Nature {
    pub role: Role,
    pub kind: Option<MasmType>,
    /// `LENGTH`: the count of a leading `DUP`.
    pub first_count: u32,
    /// `LENGTHOF`: all the elements of the definition.
    pub count: u32,
    pub segment_register: Option<RegisterName>,
    /// The segment in which an external name was declared.
    pub home: Option<SectionId>,
    pub is_bracketed: bool,
    /// Whether `PTR` gave the type.
    pub is_cast: bool,
    pub is_short: bool,
    pub is_on_stack: bool,
}

impl Nature {
    pub const CONSTANT: Self = Self {
        role: Role::Constant,
        kind: None,
        first_count: 1,
        count: 1,
        segment_register: None,
        home: None,
        is_bracketed: false,
        is_cast: false,
        is_short: false,
        is_on_stack: false,
    };

    pub fn of(role: Role, kind: MasmType) -> Self {
        Self { role, kind: Some(kind), ..Self::CONSTANT }
    }

    pub fn is_code(&self) -> bool {
        self.kind.is_some_and(MasmType::is_code)
    }
}

impl Reading {
    pub const UNKNOWN: Self = Self { quantity: Quantity::UNKNOWN, nature: Nature::CONSTANT };

    pub fn constant(quantity: Quantity) -> Self {
        Self { quantity, nature: Nature::CONSTANT }
    }

    pub fn number(number: i64) -> Self {
        Self::constant(Quantity::number(number))
    }

    pub fn of_type(kind: MasmType) -> Self {
        Self { quantity: Quantity::number(kind.size.into()), nature: Nature::of(Role::Type, kind) }
    }

    /// That of a register, or of one element of a variable.
    pub fn size(&self) -> Option<u32> {
        let of_type = self.nature.kind.filter(|kind| !kind.is_code()).map(|kind| kind.size);
        self.register().map(|register| register.size().into()).or(of_type)
    }

    pub fn register(&self) -> Option<RegisterName> {
        self.quantity.as_register().filter(|_| self.nature.role == Role::Register)
    }
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Whole,
    Or,
    And,
    Not,
    Compare,
    Sum,
    Product,
    Sign,
    Cast,
    Override,
}

impl Infix {
    fn level(self) -> Level {
        match self {
            Self::Or | Self::Xor => Level::Or,
            Self::And => Level::And,
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge => Level::Compare,
            Self::Add | Self::Subtract => Level::Sum,
            Self::Multiply | Self::Divide | Self::Mod | Self::Shl | Self::Shr => Level::Product,
        }
    }
}

impl Translator<'_, '_> {
    pub(crate) fn expression(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        self.above(Level::Whole, line)
    }

    /// An expression that must be a plain number.
    pub(crate) fn constant(&mut self, line: &mut Scanner) -> Attempt<i64> {
        let start = *line;
        let value = self.expression(line)?;
        number_in(&self.as_plain(value), &start, line)
    }

    pub(crate) fn whole_constant(&mut self, passage: &Passage) -> Attempt<i64> {
        let value = self.whole_expression(passage)?;
        let (start, mut end) = (Scanner::new(passage), Scanner::new(passage));
        end.skip_rest();
        number_in(&self.as_plain(value), &start, &end)
    }

    pub(crate) fn whole_expression(&mut self, passage: &Passage) -> Attempt<Reading> {
        let mut line = Scanner::new(passage);
        let value = self.expression(&mut line)?;
        if line.is_at_end() {
            return Ok(value);
        }
        let fix = "the operators are + - * / mod shl shr not and or xor eq ne lt le gt ge";
        Err(expected(&line, "an operator", fix))
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: Level, line: &mut Scanner) -> Attempt<Reading> {
        let start = *line;
        self.deeper(self.at, |this| {
            let mut left = this.prefixed(line)?;
            while let Some(value) = this.extended(left, floor, &start, line)? {
                left = value;
            }
            Ok(left)
        })
    }

    /// `left` with the next operator and its right side, if one follows that binds tightly enough.
    fn extended(
        &mut self,
        left: Reading,
        floor: Level,
        start: &Scanner,
        line: &mut Scanner,
    ) -> Attempt<Option<Reading>> {
        let mut after = *line;
        let value = if let Some(infix) = self.infix(&mut after) {
            if infix.level() <= floor {
                return Ok(None);
            }
            *line = after;
            let right = self.above(infix.level(), line)?;
            match infix {
                Infix::Add | Infix::Subtract => {
                    operators::combine(infix, left, self.addend(infix, &left, right))
                }
                _ => operators::combine(infix, self.as_plain(left), self.as_plain(right)),
            }
        } else if let Some(kind) = self.cast(&left, start, line)? {
            let right = self.above(Level::Sign, line)?;
            // emu8086's `call far x` goes through the two words at a variable.
            let is_variable = right.nature.kind.is_some() && !right.nature.is_code();
            let is_pointer = self.is_emu8086() && kind == MasmType::FAR && is_variable;
            operators::cast(if is_pointer { MasmType::unsigned(4) } else { kind }, right)
        } else if line.is(b'[') && floor < Level::Sum && !self.starts_next_operand(line) {
            // `4[bx]` is a sum, whose sign and factors stay with the number.
            let right = self.above(Level::Sum, line)?;
            operators::combine(Infix::Add, left, right)
        } else if line.is(b':') && !line.peek().is(b':') && is_segment(&left) {
            line.advance();
            let right = self.above(Level::Override, line)?;
            Ok(operators::overridden(left, right))
        } else {
            return Ok(None);
        };
        let explain = |(message, fix)| refusal(line.range_since(start), message, fix);
        value.map(Some).map_err(explain)
    }

    /// emu8086 has no linker, so an offset is a number like any other.
    pub(crate) fn as_plain(&self, value: Reading) -> Reading {
        let is_offset = value.quantity.anchor().is_some() && !value.quantity.has_registers();
        let is_variable = value.nature.role == Role::Address && !value.nature.is_code();
        if self.is_emu8086() && is_offset && !is_variable {
            Reading::number(value.quantity.constant)
        } else {
            value
        }
    }

    /// The right side of a sum or difference, as a number if the linker could not work it out.
    fn addend(&self, infix: Infix, left: &Reading, right: Reading) -> Reading {
        // `$ - code` counts from the segment's start.
        if let Some(segment) =
            right.quantity.paragraph_anchor().filter(|&own| Some(own) == left.quantity.anchor())
        {
            return Reading::constant(Quantity::at(segment, 0));
        }
        let has_anchor = left.quantity.anchor().is_some();
        let is_linkable = if infix == Infix::Add {
            !has_anchor
        } else {
            left.quantity.anchor() == right.quantity.anchor()
        };
        if is_linkable { right } else { self.as_plain(right) }
    }

    fn infix(&mut self, line: &mut Scanner) -> Option<Infix> {
        let is_emu8086 = self.is_emu8086();
        let infix = match (line.token.kind, line.keyword()) {
            (_, Some(Keyword::Infix(infix))) => infix,
            (TokenShape::Sign(b'+'), _) => Infix::Add,
            (TokenShape::Sign(b'-'), _) => Infix::Subtract,
            (TokenShape::Sign(b'*'), _) => Infix::Multiply,
            (TokenShape::Sign(b'/'), _) if !line.rest().starts_with(b"//") => Infix::Divide,
            (TokenShape::Sign(b'%'), _) if is_emu8086 => Infix::Mod,
            (TokenShape::Sign(b'&'), _) if is_emu8086 => Infix::And,
            (TokenShape::Sign(b'|'), _) if is_emu8086 => Infix::Or,
            (TokenShape::Sign(b'^'), _) if is_emu8086 => Infix::Xor,
            _ if is_emu8086 && line.eat_signs("<<") => return Some(Infix::Shl),
            _ if is_emu8086 && line.eat_signs(">>") => return Some(Infix::Shr),
            _ => return None,
        };
        line.advance();
        Some(infix)
    }

    /// Takes `PTR` after a type. IDEAL mode needs none, and emu8086 has `b.` and `w.` too.
    fn cast(
        &mut self,
        left: &Reading,
        start: &Scanner,
        line: &mut Scanner,
    ) -> Attempt<Option<MasmType>> {
        let is_type = left.nature.role == Role::Type;
        if line.keyword() == Some(Keyword::Ptr) && self.starts_operand(&line.peek()) {
            line.advance();
            return match (left.nature.kind, left.quantity.as_number()) {
                (Some(kind), _) if is_type => Ok(Some(kind)),
                _ if left.quantity.is_unknown => Ok(Some(MasmType::WORD)),
                (_, Some(size @ (1 | 2 | 4 | 6 | 8 | 10))) => {
                    Ok(Some(MasmType::unsigned(size as u32)))
                }
                _ => Err(expected(start, "a type", "write `byte ptr` or `word ptr`")),
            };
        }
        let is_size = matches!(start.keyword(), Some(Keyword::Size(_)));
        let is_followed = line.is(b'[') && (is_size || self.modes.is_ideal)
            || line.is_name()
            || line.token.kind == TokenShape::Number;
        if !is_type || !is_followed || line.keyword() == Some(Keyword::Dup) {
            return Ok(None);
        }
        if self.is_masm() {
            let message = format!("`{}` needs `ptr` after it", start.text());
            let cast = format!("{} {}", start.text(), advice::in_case_of(&start.text(), "ptr"));
            return Err(Mistake::error(start.range(), message).with_rewrite(cast).into());
        }
        Ok(left.nature.kind)
    }

    fn prefixed(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        let start = *line;
        let sign = match line.token.kind {
            TokenShape::Sign(b'+') => Some(Infix::Add),
            TokenShape::Sign(b'-') => Some(Infix::Subtract),
            _ => None,
        };
        let value = if let Some(sign) = sign {
            line.advance();
            operators::combine(sign, Reading::number(0), self.above(Level::Product, line)?)
        } else if let Some(prefix) = self.prefix_operator(line) {
            line.advance();
            let floor = match prefix {
                Prefix::Short | Prefix::Attributes => Level::Whole,
                Prefix::Not => Level::Not,
                Prefix::High | Prefix::Low | Prefix::HighWord | Prefix::LowWord => Level::Sign,
                _ => Level::Cast,
            };
            if prefix == Prefix::Attributes {
                return self.attributes(line);
            }
            let operand = self.above(floor, line)?;
            let is_arithmetic = matches!(prefix, Prefix::Not | Prefix::High | Prefix::Low);
            self.apply(prefix, if is_arithmetic { self.as_plain(operand) } else { operand })
        } else {
            return self.postfixed(line);
        };
        value.map_err(|(message, fix)| refusal(line.range_since(&start), message, fix))
    }

    /// An operator's word is a name where the program has one such, unless an operand follows it.
    fn prefix_operator(&mut self, word: &Scanner) -> Option<Prefix> {
        if word.is(b'~') && self.is_emu8086() {
            return Some(Prefix::Not);
        }
        let Some(Keyword::Prefix(prefix)) = word.keyword() else { return None };
        let next = word.peek();
        let is_ambiguous = matches!(next.bytes(), b"[" | b"+" | b"-");
        let is_name = is_ambiguous && self.nature_of(word).is_some();
        let is_tasm_only = matches!(prefix, Prefix::Sized(_));
        (self.starts_operand(&next) && !is_name && (self.is_tasm() || !is_tasm_only))
            .then_some(prefix)
    }

    fn starts_operand(&mut self, word: &Scanner) -> bool {
        match (word.token.kind, word.keyword()) {
            (_, Some(Keyword::Infix(_) | Keyword::Dup)) => self.nature_of(word).is_some(),
            (TokenShape::Sign(sign), _) => b"([+-".contains(&sign),
            (kind, _) => kind != TokenShape::End,
        }
    }

    /// In TASM's `push [a] [b]`, a bracket after a blank starts the next operand.
    fn starts_next_operand(&self, line: &Scanner) -> bool {
        self.modes.has_spaced_operands && line.is_spaced()
    }
}

fn is_segment(value: &Reading) -> bool {
    value.nature.role == Role::Segment
        || value.quantity.is_unknown
        || value.register().is_some_and(is_segment_register)
        || value.nature.role == Role::Constant && value.quantity.paragraph_anchor().is_some()
}

fn number_in(value: &Reading, start: &Scanner, end: &Scanner) -> Attempt<i64> {
    value.quantity.as_number().ok_or_else(|| not_a_number(value, start, end))
}

fn not_a_number(value: &Reading, start: &Scanner, end: &Scanner) -> Setback {
    if value.quantity.is_unknown {
        return Setback::Known;
    }
    let what = if value.quantity.has_registers() { "a register" } else { "an address" };
    let message = format!("`{}` is {what}, and a number is needed here", end.text_since(start));
    let fix =
        "this is worked out before the program runs, so use a number or a name made with `equ`";
    refusal(end.range_since(start), message, fix)
}
