//! The assemblers whose sources lab86 takes, and how it tells which one a source is for.

mod detect;
mod foreign;
mod marks;
mod readings;

use std::fmt;
use std::str::FromStr;

pub(crate) use detect::translate;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Nasm,
    /// Versions 5.1 and 6.
    Masm,
    /// In its MASM mode and in IDEAL mode.
    Tasm,
    Emu8086,
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Nasm, Self::Masm, Self::Tasm, Self::Emu8086];

    /// As options and reports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nasm => "nasm",
            Self::Masm => "masm",
            Self::Tasm => "tasm",
            Self::Emu8086 => "emu8086",
        }
    }

    /// As prose spells it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Nasm => "NASM",
            Self::Masm => "MASM",
            Self::Tasm => "TASM",
            Self::Emu8086 => "emu8086",
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            format!("`{name}` is not a dialect: they are nasm, masm, tasm and emu8086")
        })
    }
}
