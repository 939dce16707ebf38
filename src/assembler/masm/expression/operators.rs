//! What each operator makes of its operands.

use super::primary::register_reading;
use super::{Level, MasmType, Nature, Reading, Role, TypeClass};
use crate::masm::text::{Infix, Prefix, Scanner, TokenShape};
use crate::masm::translator::{Attempt, Setback, Translator};
use crate::quantity::Anchor;
use crate::quantity::Quantity;
use crate::x86::RegisterName;

/// A message and a fix, for the caller to give a place.
pub(super) type Objection = (&'static str, &'static str);

const NEEDS_NUMBERS: Objection = (
    "this operator works on numbers, not on registers, variables or addresses",
    "an expression is worked out before the program runs; compute this with instructions",
);
const TRUE: i64 = -1;
/// The attributes of an expression whose names are all defined, and of which no more is known.
const ONLY_DEFINED: i64 = 0x20;

pub(super) fn combine(infix: Infix, left: Reading, right: Reading) -> Result<Reading, Objection> {
    let (a, b) = (left.quantity, right.quantity);
    let is_unknown = a.is_unknown || b.is_unknown;
    let quantity = match (infix, a.as_number(), b.as_number()) {
        (Infix::Add, ..) => return sum(a.plus(b), left, right),
        (Infix::Subtract, ..) => return sum(a.minus(b), left, right),
        (Infix::Multiply, Some(factor), None) if b.has_registers() => b.times(factor),
        (Infix::Multiply, None, Some(factor)) if a.has_registers() => a.times(factor),
        _ if is_unknown => Quantity::UNKNOWN,
        (_, Some(a), Some(b)) => Quantity::number(arithmetic(infix, a, b)?),
        // Two places in one segment can be compared.
        _ if infix.level() == Level::Compare
            && let Some(distance) = a.minus(b).and_then(|distance| distance.as_number()) =>
        {
            Quantity::number(arithmetic(infix, distance, 0)?)
        }
        _ => return Err(NEEDS_NUMBERS),
    };
    // `es:9 * 4` is still an address.
    let overridden =
        [left.nature, right.nature].into_iter().find(|own| own.segment_register.is_some());
    Ok(Reading { quantity, nature: overridden.unwrap_or(Nature::CONSTANT) })
}

fn arithmetic(infix: Infix, a: i64, b: i64) -> Result<i64, Objection> {
    let truth = |holds: bool| if holds { TRUE } else { 0 };
    let count = u32::try_from(b).unwrap_or(u32::MAX);
    Ok(match infix {
        Infix::Divide | Infix::Mod if b == 0 => {
            return Err(("this divides by zero", "check the divisor's value"));
        }
        Infix::Or => a | b,
        Infix::Xor => a ^ b,
        Infix::And => a & b,
        Infix::Eq => truth(a == b),
        Infix::Ne => truth(a != b),
        Infix::Lt => truth(a < b),
        Infix::Le => truth(a <= b),
        Infix::Gt => truth(a > b),
        Infix::Ge => truth(a >= b),
        Infix::Add => a.wrapping_add(b),
        Infix::Subtract => a.wrapping_sub(b),
        Infix::Multiply => a.wrapping_mul(b),
        Infix::Divide => a.wrapping_div(b),
        Infix::Mod => a.wrapping_rem(b),
        Infix::Shl => a.checked_shl(count).unwrap_or(0),
        // A negative number has as many bits as the smallest operand that holds it.
        Infix::Shr if (-0x8000..0).contains(&a) => (a & 0xFFFF).checked_shr(count).unwrap_or(0),
        Infix::Shr => (a & 0xFFFF_FFFF).checked_shr(count).unwrap_or(0),
    })
}

/// A sum or difference keeps the type of the address in it.
fn sum(quantity: Option<Quantity>, left: Reading, right: Reading) -> Result<Reading, Objection> {
    let quantity =
        quantity.ok_or(("this adds up too many addresses and registers", NEEDS_NUMBERS.1))?;
    let is_distance = left.quantity.anchor().is_some()
        && right.quantity.anchor().is_some()
        && quantity.as_number().is_some();
    if is_distance {
        return Ok(Reading::constant(quantity));
    }
    let (left, right) = (left.nature, right.nature);
    let typed = |nature: &Nature| {
        let is_bits = matches!(nature.kind, Some(MasmType { class: TypeClass::Bits { .. }, .. }));
        nature.kind.is_some() && nature.role != Role::Type && !is_bits
    };
    let leader = match () {
        () if right.is_cast && !left.is_cast && typed(&right) => right,
        () if typed(&right)
            && right.role == Role::Address
            && left.role != Role::Address
            && !left.is_cast =>
        {
            right
        }
        () if typed(&left) => left,
        () if typed(&right) => right,
        () => Nature::CONSTANT,
    };
    let is_address = left.role == Role::Address || right.role == Role::Address;
    let nature = Nature {
        role: if is_address { Role::Address } else { Role::Constant },
        segment_register: left.segment_register.or(right.segment_register),
        home: left.home.or(right.home),
        is_bracketed: left.is_bracketed || right.is_bracketed,
        is_short: left.is_short || right.is_short,
        is_on_stack: left.is_on_stack || right.is_on_stack,
        ..leader
    };
    Ok(Reading { quantity, nature })
}

/// `segment:address`.
pub(super) fn overridden(segment: Reading, mut address: Reading) -> Reading {
    match segment.register() {
        Some(register) => address.nature.segment_register = Some(register),
        None => address.quantity.frame = segment.quantity.paragraph_anchor(),
    }
    address.quantity.is_unknown |= segment.quantity.is_unknown;
    let is_offset = segment.register().is_none()
        && address.nature.role == Role::Constant
        && address.quantity.anchor().is_some();
    address.nature.role = if is_offset { Role::Constant } else { Role::Address };
    address
}

/// `type PTR operand`.
pub(super) fn cast(kind: MasmType, mut operand: Reading) -> Result<Reading, Objection> {
    if let Some(register) = operand.register()
        && u32::from(register.size()) != kind.size
        && kind.structure().is_none()
        && !operand.nature.is_bracketed
    {
        // IDEAL mode's `[byte bx]` is told from this only by the bracket that is yet to close.
        operand.nature.role = Role::Constant;
    }
    if operand.nature.role == Role::Type {
        return Err(("a type cannot be given another type", "leave one of the two out"));
    }
    operand.nature = Nature { kind: Some(kind), is_cast: true, ..operand.nature };
    Ok(operand)
}

impl Translator<'_, '_> {
    pub(super) fn apply(&mut self, prefix: Prefix, operand: Reading) -> Result<Reading, Objection> {
        let Reading { quantity, nature } = operand;
        if quantity.is_unknown {
            return Ok(Reading::UNKNOWN);
        }
        let number = || quantity.as_number().ok_or(NEEDS_NUMBERS);
        let size = operand.register().map(|register| register.size().into());
        let size = i64::from(size.or(nature.kind.map(|kind| kind.size)).unwrap_or(0));
        Ok(Reading::number(match prefix {
            Prefix::Offset => return self.offset_of(operand),
            Prefix::Seg => return self.segment_of(operand),
            Prefix::Type => return Ok(type_of(nature, size)),
            Prefix::This => return self.this(nature),
            Prefix::Short => {
                return Ok(Reading { nature: Nature { is_short: true, ..nature }, quantity });
            }
            Prefix::Sized(size) => return cast(MasmType::unsigned(size.into()), operand),
            Prefix::Low | Prefix::LowWord if quantity.anchor().is_some() => {
                return self.offset_of(operand);
            }
            Prefix::Not => !number()?,
            Prefix::High => number()? >> 8 & 0xFF,
            Prefix::Low => number()? & 0xFF,
            Prefix::HighWord => number()? >> 16 & 0xFFFF,
            Prefix::LowWord => number()? & 0xFFFF,
            Prefix::Length => nature.first_count.into(),
            Prefix::LengthOf => nature.count.into(),
            Prefix::Size if self.modes.is_ideal => size,
            Prefix::Size => size.saturating_mul(nature.first_count.into()),
            Prefix::SizeOf => size.saturating_mul(nature.count.into()),
            Prefix::Width => self.bits_of(nature)?.1.into(),
            Prefix::Mask => {
                self.bits_of(nature).map(|(shift, width)| ((1 << width) - 1) << shift)?
            }
            Prefix::Attributes => attribute_bits(&operand),
        }))
    }

    fn offset_of(&mut self, operand: Reading) -> Result<Reading, Objection> {
        let Reading { mut quantity, nature } = operand;
        if nature.role == Role::Register {
            return Err(("a register has no address", "leave `offset` out"));
        }
        if nature.is_on_stack {
            let fix = "load its address with `lea`";
            return Err(("a variable on the stack has no fixed offset", fix));
        }
        if let (Role::Segment, Some(Anchor::Section(section))) =
            (nature.role, quantity.paragraph_anchor())
        {
            // A segment's own offset is that of its end.
            quantity =
                Quantity::at(Anchor::Section(section), self.asm.section_length(section) as i64);
        }
        quantity.frame = quantity.frame.or_else(|| self.offset_frame(&operand));
        let role = if quantity.has_registers() { Role::Address } else { Role::Constant };
        Ok(Reading { quantity, nature: Nature { role, ..Nature::CONSTANT } })
    }

    fn segment_of(&mut self, operand: Reading) -> Result<Reading, Objection> {
        if operand.nature.role == Role::Segment {
            return Ok(operand);
        }
        let mut address = operand.quantity.without_registers();
        address.frame = address.frame.or_else(|| self.offset_frame(&operand));
        let no_segment = ("only a variable or a label has a segment", "name one after `seg`");
        let segment = address.segment().ok_or(no_segment)?;
        Ok(if self.plan.is_flat() {
            register_reading(RegisterName::CS)
        } else {
            Reading::constant(segment)
        })
    }

    fn this(&mut self, nature: Nature) -> Result<Reading, Objection> {
        let kind = nature.kind.filter(|_| nature.role == Role::Type);
        let kind = kind.ok_or(("`this` needs a type", "write `this byte` or `this word`"))?;
        Ok(Reading { quantity: self.asm.here(), nature: Nature::of(Role::Address, kind) })
    }

    fn bits_of(&self, nature: Nature) -> Result<(u8, u8), Objection> {
        match nature.kind.map(|kind| kind.class) {
            Some(TypeClass::Bits { shift, width }) => Ok((shift, width)),
            Some(TypeClass::Record(symbol)) => Ok((0, self.record_width(symbol))),
            _ => Err(("`mask` and `width` work on records", "name a record or one of its fields")),
        }
    }

    /// `OPATTR` and `.TYPE`, for which an undefined name or a faulty expression is no mistake.
    pub(super) fn attributes(&mut self, line: &mut Scanner) -> Attempt<Reading> {
        let (start, mut depth) = (*line, 0);
        let mut is_defined = true;
        loop {
            depth += i32::from(line.is(b'(')) - i32::from(line.is(b')'));
            if line.is_at_end() || depth < 0 || depth == 0 && line.is(b',') {
                break;
            }
            let is_plain = line.token.kind != TokenShape::Name || line.keyword().is_some();
            is_defined &= is_plain || line.bytes() == b"$" || self.is_name_defined(line);
            line.advance();
        }
        if !is_defined {
            return Ok(Reading::number(0));
        }
        match self.whole_expression(&line.passage_since(&start)) {
            Ok(value) => Ok(Reading::number(attribute_bits(&value))),
            Err(Setback::Mistake(_)) => Ok(Reading::number(ONLY_DEFINED)),
            Err(setback) => Err(setback),
        }
    }
}

/// As a number, a label's type is one that no size can be.
fn type_of(nature: Nature, size: i64) -> Reading {
    match nature.kind {
        Some(kind) if kind.is_code() => {
            let number = if kind == MasmType::NEAR { -1 } else { -2 };
            Reading { quantity: Quantity::number(number), ..Reading::of_type(kind) }
        }
        Some(kind) => Reading::of_type(kind),
        None if size > 0 => Reading::of_type(MasmType::unsigned(size as u32)),
        None => Reading::number(0),
    }
}

fn attribute_bits(value: &Reading) -> i64 {
    let Reading { quantity, nature } = value;
    let is_address = nature.role == Role::Address;
    let bits = [
        is_address && nature.is_code(),
        is_address && !nature.is_code(),
        !is_address && nature.role != Role::Register,
        is_address && !quantity.has_registers() && !nature.is_code(),
        nature.role == Role::Register,
        true,
        nature.is_on_stack,
        matches!(quantity.anchor(), Some(Anchor::Extern(_))),
    ];
    bits.iter().rev().fold(0, |bits, &bit| bits << 1 | i64::from(bit))
}
