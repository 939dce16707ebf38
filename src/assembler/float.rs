//! Floating-point and packed decimal constants, rounded alike on every host.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round};

const BCD_BYTES: usize = 10;
const BCD_DIGITS: usize = 18;
/// Conversion takes time that grows with the square of the length.
const MAX_TEXT_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    Half,
    Brain,
    Single,
    Double,
    Extended,
    Quad,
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
    encode_rounded(text, is_negative, format, Round::NearestTiesToEven)
}

pub(crate) fn encode_rounded(
    text: &str,
    is_negative: bool,
    format: FloatFormat,
    round: Round,
) -> Option<Vec<u8>> {
    let convert = match format {
        FloatFormat::Half => convert::<Half>,
        FloatFormat::Brain => convert::<BFloat>,
        FloatFormat::Single => convert::<Single>,
        FloatFormat::Double => convert::<Double>,
        FloatFormat::Extended => convert::<X87DoubleExtended>,
        FloatFormat::Quad => convert::<Quad>,
    };
    (text.len() <= MAX_TEXT_BYTES).then(|| convert(text, is_negative, round))?
}

fn convert<F: Float>(text: &str, is_negative: bool, round: Round) -> Option<Vec<u8>> {
    let signed = |value: F| if is_negative { -value } else { value };
    let value = match text {
        "inf" => signed(F::INFINITY),
        "nan" => signed(F::NAN),
        "snan" => signed(F::snan(Some(1))),
        _ => {
            F::from_str_r(&format!("{}{text}", if is_negative { "-" } else { "" }), round)
                .ok()?
                .value
        }
    };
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
