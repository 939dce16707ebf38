//! The x87's 80-bit numbers, in software so that every host gives the same bits.

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

pub type Real = X87DoubleExtended;

/// The NaN that an invalid operation gives.
pub fn indefinite() -> Real {
    Real::from_bits(0xFFFF_C000_0000_0000_0000)
}

pub fn convert<From: FloatConvert<To>, To: Float>(value: From, round: Round) -> StatusAnd<To> {
    value.convert_r(round, &mut false)
}

pub fn from_f64(value: f64) -> Real {
    convert(Double::from_bits(value.to_bits().into()), Round::NearestTiesToEven).value
}

pub fn to_f64(value: Real) -> f64 {
    let double: Double = convert(value, Round::NearestTiesToEven).value;
    f64::from_bits(double.to_bits() as u64)
}

pub fn from_integer(value: i64) -> Real {
    Real::from_i128(value.into()).value
}

/// Rounds to the 24 or 53 bits that the control word's precision field can ask for. The exponent
/// keeps its full range.
pub fn to_precision(value: Real, field: u16, round: Round) -> Real {
    fn through<Narrow: FloatConvert<Real>>(value: Real, round: Round) -> Real
    where
        Real: FloatConvert<Narrow>,
    {
        let exponent = value.ilogb();
        let narrow: Narrow = convert(value.scalbn(-exponent), round).value;
        convert::<_, Real>(narrow, round).value.scalbn(exponent)
    }
    match field {
        0 if value.is_finite_non_zero() => through::<Single>(value, round),
        2 if value.is_finite_non_zero() => through::<Double>(value, round),
        _ => value,
    }
}

/// The square root, correctly rounded.
pub fn square_root(value: Real, round: Round) -> StatusAnd<Real> {
    if value.is_negative() && !value.is_zero() && !value.is_nan() {
        return Status::INVALID_OP.and(indefinite());
    }
    if !value.is_finite_non_zero() {
        return Status::OK.and(value);
    }
    // Scale by an even power of two to an integer of 127 or 128 bits, whose root has 64.
    let scale = (127 - value.ilogb()) & !1;
    let square = value.scalbn(scale).to_u128(128).value;
    let root = square.isqrt();
    let rest = square - root * root;
    // Two more bits tell the rounding whether the rest is nothing, under a half or over it.
    let beyond = if rest > root { 3 } else { u128::from(rest > 0) };
    Real::from_u128_r(root << 2 | beyond, round).map(|root| root.scalbn(-scale / 2 - 2))
}
