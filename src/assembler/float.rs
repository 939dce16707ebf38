//! Floating-point and packed decimal constants, rounded alike on every host.

use rustc_apfloat::ieee::{
    BFloat, Double, Half, IeeeFloat, Quad, Semantics, Single, X87DoubleExtended,
};
use rustc_apfloat::{Float, Round};

const BCD_BYTES: usize = 10;
pub(crate) const BCD_DIGITS: usize = 18;
/// Conversion takes time that grows with the square of the length.
const MAX_TEXT_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    /// One byte, with four bits of exponent.
    Mini,
    Half,
    Brain,
    Single,
    Double,
    Extended,
    Quad,
}

struct MiniSemantics;

impl Semantics for MiniSemantics {
    const BITS: usize = 8;
    const EXP_BITS: usize = 4;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounding {
    pub round: Round,
    pub flushes_denormals: bool,
}

impl Default for Rounding {
    fn default() -> Self {
        Self { round: Round::NearestTiesToEven, flushes_denormals: false }
    }
}

impl FloatFormat {
    pub fn of_size(bytes: usize) -> Option<Self> {
        Some(match bytes {
            2 => Self::Half,
            4 => Self::Single,
            8 => Self::Double,
            10 => Self::Extended,
            16 => Self::Quad,
            _ => return None,
        })
    }
}

/// The bytes of `1.5`, `1e3`, `0x1.8p3`, `inf`, `nan` or `snan`, rounded to the nearest.
pub(crate) fn encode(text: &str, is_negative: bool, format: FloatFormat) -> Option<Vec<u8>> {
    encode_rounded(text, is_negative, format, Rounding::default())
}

pub(crate) fn encode_rounded(
    text: &str,
    is_negative: bool,
    format: FloatFormat,
    rounding: Rounding,
) -> Option<Vec<u8>> {
    let convert = match format {
        FloatFormat::Mini => convert::<IeeeFloat<MiniSemantics>>,
        FloatFormat::Half => convert::<Half>,
        FloatFormat::Brain => convert::<BFloat>,
        FloatFormat::Single => convert::<Single>,
        FloatFormat::Double => convert::<Double>,
        FloatFormat::Extended => convert::<X87DoubleExtended>,
        FloatFormat::Quad => convert::<Quad>,
    };
    (text.len() <= MAX_TEXT_BYTES).then(|| convert(text, is_negative, rounding))?
}

fn convert<F: Float>(text: &str, is_negative: bool, rounding: Rounding) -> Option<Vec<u8>> {
    // The size is rounded before it gets its sign.
    let round = match if is_negative { -rounding.round } else { rounding.round } {
        // Asked to round away from zero, NASM does so only from half way on.
        Round::TowardPositive => Round::NearestTiesToAway,
        round => round,
    };
    let size = match text {
        "inf" => F::INFINITY,
        "nan" => F::NAN,
        "snan" => F::snan(Some(1)),
        _ => F::from_str_r(text, round).ok()?.value,
    };
    let size = if rounding.flushes_denormals && size.is_denormal() { F::ZERO } else { size };
    let value = if is_negative { -size } else { size };
    Some(value.to_bits().to_le_bytes()[..F::BITS / 8].to_vec())
}

/// The x87's ten bytes for up to 18 decimal digits.
pub(crate) fn packed_bcd(digits: &[u8], is_negative: bool) -> Option<[u8; BCD_BYTES]> {
    if digits.len() > BCD_DIGITS || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let mut bytes = [0; BCD_BYTES];
    for (index, digit) in digits.iter().rev().enumerate() {
        bytes[index / 2] |= (digit - b'0') << (index % 2 * 4);
    }
    bytes[BCD_BYTES - 1] = u8::from(is_negative) << 7;
    Some(bytes)
}
