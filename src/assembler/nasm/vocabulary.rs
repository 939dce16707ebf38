//! The words that the assembler reserves.

use super::operators::Function;
use crate::x86::{Distance, Mnemonic, Prefixes, RegisterName};

#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    Name,
    Register(RegisterName),
    Mnemonic(Mnemonic),
    Prefix,
    /// `db` and its kin, with the size of an element.
    Data(u8),
    /// `resb` and its kin.
    Reserve(u8),
    Equ,
    Incbin,
    Times,
    Directive(Directing),
    Size(u8),
    Distance(Distance),
    Modifier(Modifying),
    Function(Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifying {
    Strict,
    To,
    NoSplit,
    /// `rel` and `abs`, which matter only in 64-bit code.
    Reach,
    Seg,
    Wrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directing {
    Section,
    Absolute,
    Org,
    Bits,
    Use(u8),
    Cpu,
    Float,
    Default,
    Global,
    Static,
    Extern,
    Common,
    Group,
    Uppercase,
    /// `import` and `export`, which are for Windows and OS/2.
    Library,
    Align,
    AlignB,
    SectAlign,
    Struc,
    EndStruc,
    IStruc,
    At,
    IEnd,
}

/// For suggestions.
pub const OPERATIONS: [&str; 22] = [
    "db", "dw", "dd", "dq", "resb", "resw", "resd", "equ", "times", "incbin", "section", "segment",
    "org", "bits", "global", "extern", "align", "struc", "endstruc", "rep", "repe", "repne",
];

impl Meaning {
    /// Whether it can be a label, given a colon.
    pub fn can_be_name(self) -> bool {
        use Meaning::*;
        match self {
            Mnemonic(mnemonic) => mnemonic.name() != "wait",
            _ => matches!(self, Name | Data(_) | Reserve(_) | Equ | Incbin | Directive(_)),
        }
    }
}

pub fn meaning(lower_case: &[u8]) -> Meaning {
    let element_size = |letter: &u8| {
        let index = b"bwdqtoyz".iter().position(|known| known == letter)?;
        Some([1, 2, 4, 8, 10, 16, 32, 64][index])
    };
    let declaration = || match lower_case {
        [b'd', letter] => element_size(letter).map(Meaning::Data),
        [b'r', b'e', b's', letter] => element_size(letter).map(Meaning::Reserve),
        _ => None,
    };
    (RegisterName::named(lower_case).map(Meaning::Register))
        .or_else(|| Mnemonic::named(lower_case).map(Meaning::Mnemonic))
        .or_else(declaration)
        .or_else(|| Prefixes::default().add(lower_case).then_some(Meaning::Prefix))
        .or_else(|| keyword(lower_case))
        .or_else(|| directive(lower_case).map(Meaning::Directive))
        .or_else(|| Function::named(lower_case).map(Meaning::Function))
        .unwrap_or(Meaning::Name)
}

fn keyword(lower_case: &[u8]) -> Option<Meaning> {
    use Meaning::{Modifier, Size};
    Some(match lower_case {
        b"equ" => Meaning::Equ,
        b"incbin" => Meaning::Incbin,
        b"times" => Meaning::Times,
        b"byte" => Size(1),
        b"word" => Size(2),
        b"dword" | b"long" => Size(4),
        b"qword" => Size(8),
        b"tword" => Size(10),
        b"oword" => Size(16),
        b"yword" => Size(32),
        b"zword" => Size(64),
        b"short" => Meaning::Distance(Distance::Short),
        b"near" => Meaning::Distance(Distance::Near),
        b"far" => Meaning::Distance(Distance::Far),
        b"strict" => Modifier(Modifying::Strict),
        b"to" => Modifier(Modifying::To),
        b"nosplit" => Modifier(Modifying::NoSplit),
        b"rel" | b"abs" => Modifier(Modifying::Reach),
        b"seg" => Modifier(Modifying::Seg),
        b"wrt" => Modifier(Modifying::Wrt),
        _ => return None,
    })
}

fn directive(lower_case: &[u8]) -> Option<Directing> {
    use Directing::*;
    Some(match lower_case {
        b"section" | b"segment" => Section,
        b"absolute" => Absolute,
        b"org" => Org,
        b"bits" => Bits,
        b"use16" => Use(16),
        b"use32" => Use(32),
        b"use64" => Use(64),
        b"cpu" => Cpu,
        b"float" => Float,
        b"default" => Default,
        b"global" => Global,
        b"static" => Static,
        b"extern" | b"required" => Extern,
        b"common" => Common,
        b"group" => Group,
        b"uppercase" => Uppercase,
        b"import" | b"export" => Library,
        b"align" => Align,
        b"alignb" => AlignB,
        b"sectalign" => SectAlign,
        b"struc" => Struc,
        b"endstruc" => EndStruc,
        b"istruc" => IStruc,
        b"at" => At,
        b"iend" => IEnd,
        _ => return None,
    })
}
