//! A stretch of memory, and its values as text.

use std::ops::Range;

use machine::cpu::real_from_bytes;
use machine::memory::{Far, Linear, MEGABYTE};
use text::cp437;

/// What the source says of a variable's elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Unsigned,
    Signed,
    Hex,
    Text,
    Float,
}

/// How the user wants values shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Radix {
    #[default]
    AsDeclared,
    Hex,
    Unsigned,
    Signed,
    Binary,
    Characters,
}

impl Radix {
    pub const NAMES: [(&str, Self); 6] = [
        ("declared", Self::AsDeclared),
        ("hex", Self::Hex),
        ("unsigned", Self::Unsigned),
        ("signed", Self::Signed),
        ("binary", Self::Binary),
        ("text", Self::Characters),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub fn next(self) -> Self {
        Self::NAMES[(self as usize + 1) % Self::NAMES.len()].1
    }
}

/// Elements of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub at: Far,
    /// In bytes, as is the length.
    pub element: u8,
    pub length: u32,
    pub style: Style,
}

impl Block {
    pub fn single(at: Far, element: u8) -> Self {
        Self { at, element, length: element.into(), style: Style::Unsigned }
    }

    pub fn range(self) -> Range<Linear> {
        self.at.linear()..self.at.linear().saturating_add(self.length).min(MEGABYTE)
    }

    pub fn count(self) -> u32 {
        self.length / u32::from(self.element)
    }

    pub fn nth(self, index: u32) -> Self {
        let at = self.at.plus(index.wrapping_mul(self.element.into()) as u16);
        Self { at, length: self.element.into(), ..self }
    }

    /// Its first element, from a memory that gives `byte` at each address.
    pub fn value(self, byte: &dyn Fn(Linear) -> u8) -> u128 {
        let bytes =
            (0..self.element.min(16)).map(|index| byte(self.at.plus(index.into()).linear()));
        bytes.rev().fold(0, |value, byte| value << 8 | u128::from(byte))
    }

    pub fn is_text_in(self, radix: Radix) -> bool {
        self.element == 1
            && (radix == Radix::Characters
                || (radix, self.style) == (Radix::AsDeclared, Style::Text))
    }

    /// One element.
    pub fn spell(self, value: u128, radix: Radix) -> String {
        let bits = u32::from(self.element.min(16)) * 8;
        let real = real_from_bytes(value, self.element).filter(|_| self.style == Style::Float);
        let radix =
            if (radix, self.style) == (Radix::AsDeclared, Style::Hex) { Radix::Hex } else { radix };
        match (radix, real) {
            _ if self.is_text_in(radix) => spell_text(&[value as u8]),
            (Radix::Hex, _) => format!("{value:0digits$X}h", digits = bits as usize / 4),
            (Radix::Binary, _) => format!("{value:0digits$b}b", digits = bits as usize),
            (Radix::AsDeclared, Some(real)) if self.element == 4 => format!("{:?}", real as f32),
            (Radix::AsDeclared, Some(real)) => format!("{real:?}"),
            (Radix::AsDeclared, _) if self.style == Style::Signed => {
                signed(value, bits).to_string()
            }
            (Radix::Signed, _) => signed(value, bits).to_string(),
            _ => value.to_string(),
        }
    }

    /// Up to `limit` elements, as the source might list them.
    pub fn list(self, byte: &dyn Fn(Linear) -> u8, radix: Radix, limit: u32) -> String {
        let values = (0..self.count().min(limit)).map(|index| self.nth(index).value(byte));
        let list = match self.is_text_in(radix) {
            true => spell_text(&values.map(|value| value as u8).collect::<Vec<_>>()),
            false => values.map(|value| self.spell(value, radix)).collect::<Vec<_>>().join(", "),
        };
        if self.count() > limit { list + ", …" } else { list }
    }
}

pub fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

fn is_printable(byte: u8) -> bool {
    (0x20..0x7F).contains(&byte)
}

/// In hexadecimal, and as it may be meant: unsigned, signed or a character.
pub fn show_number(value: u128, bits: u32) -> String {
    let other = match signed(value, bits) {
        _ if bits == 1 => return value.to_string(),
        negative @ ..0 => format!(", {negative}"),
        _ if bits == 8 && is_printable(value as u8) => {
            format!(", '{}'", cp437::to_char(value as u8))
        }
        _ => String::new(),
    };
    format!("0x{value:0digits$X} ({value}{other})", digits = bits as usize / 4)
}

/// As `db` would take it.
fn spell_text(bytes: &[u8]) -> String {
    let piece = |run: &[u8]| match run {
        [byte] if !is_printable(*byte) => byte.to_string(),
        _ => format!("'{}'", cp437::decode(run)),
    };
    bytes
        .chunk_by(|&a, &b| is_printable(a) && is_printable(b))
        .map(piece)
        .collect::<Vec<_>>()
        .join(", ")
}
