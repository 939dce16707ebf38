//! The directives, operators and types of all three dialects.

use super::Condition;
use super::spellings::{conditional, data, operator, setting, structure, tasm_only, text};
use crate::x86::Processor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keyword {
    Prefix(Prefix),
    Infix(Infix),
    Dup,
    Ptr,
    Near,
    Far,
    /// `db` and its kin.
    Define(DataSize),
    /// `byte` and its kin, which define data too.
    Size(DataSize),
    Equ,
    Label,
    Struc,
    Union,
    Record,
    Enum,
    Typedef,
    TablePointer,
    TableInstance,
    TableInit,

    Segment,
    Ends,
    Group,
    Assume,
    Org,
    Even,
    Align,
    Model,
    Simplified(Simplified),
    Startup,
    Exit,
    Dosseg,
    Alpha,
    End,

    Proc,
    Endp,
    Proto,
    Invoke,
    Arg,
    Local,
    Uses,
    Public,
    Extern,
    Global,
    Comm,
    Includelib,
    Alias,

    /// `.IF` and its kin, which become compares and jumps.
    DotIf,
    DotElseIf,
    DotElse,
    DotEndIf,
    DotWhile,
    DotEndW,
    DotRepeat,
    DotUntil,
    DotUntilCxz,
    DotBreak,
    DotContinue,

    Include,
    Comment,
    Macro,
    Endm,
    Exitm,
    Goto,
    Purge,
    Repeat(Repetition),
    Catstr,
    Substr,
    Instr,
    Sizestr,
    If(Condition),
    ElseIf(Condition),
    Else,
    EndIf,
    Error(Option<Condition>),

    Processor(Processor),
    Radix,
    PushContext,
    PopContext,
    Option,
    Ideal,
    Masm,
    Jumps(bool),
    Locals(bool),
    Name,
    /// Has no effect on the program: listing control, titles and messages.
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    Not,
    High,
    Low,
    HighWord,
    LowWord,
    Offset,
    Seg,
    Type,
    This,
    Short,
    Length,
    Size,
    LengthOf,
    SizeOf,
    Width,
    Mask,
    /// `OPATTR`, and the older `.TYPE` and `SYMTYPE`.
    Attributes,
    /// TASM's `SMALL` and `LARGE`, with the size in bytes.
    Sized(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Infix {
    Or,
    Xor,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Subtract,
    Multiply,
    Divide,
    Mod,
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DataSize {
    Unsigned(u8),
    Signed(u8),
    Real(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Simplified {
    Code,
    Data,
    BlankData,
    Const,
    FarData,
    BlankFarData,
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repetition {
    Count,
    While,
    Arguments,
    Characters,
}

/// A calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Language {
    #[default]
    None,
    C,
    Syscall,
    Stdcall,
    Pascal,
}

impl Language {
    pub fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"nolanguage" => Self::None,
            b"c" | b"cpp" | b"prolog" => Self::C,
            b"syscall" => Self::Syscall,
            b"stdcall" => Self::Stdcall,
            b"pascal" | b"basic" | b"fortran" => Self::Pascal,
            _ => return None,
        })
    }

    /// TASM's words for the frames of Windows and of overlays, which are made as plain ones.
    pub fn modifier(word: &[u8]) -> Option<()> {
        matches!(word, b"normal" | b"windows" | b"oddnear" | b"oddfar").then_some(())
    }
}

impl Keyword {
    /// The directives that a misspelt word is compared with.
    pub const COMMON: [&str; 36] = [
        ".model", ".stack", ".data", ".code", ".startup", ".exit", ".if", ".else", ".endif",
        ".while", ".endw", ".repeat", ".until", "segment", "ends", "assume", "proc", "endp", "end",
        "macro", "endm", "local", "include", "equ", "org", "db", "dw", "dd", "public", "extrn",
        "invoke", "struc", "dataseg", "codeseg", "ideal", "model",
    ];

    pub fn named(word: &[u8]) -> Option<Self> {
        operator(word)
            .or_else(|| data(word))
            .or_else(|| structure(word))
            .or_else(|| text(word))
            .or_else(|| setting(word))
            .or_else(|| tasm_only(word))
            .or_else(|| conditional(word))
    }

    pub fn is_tasm_only(word: &[u8]) -> bool {
        tasm_only(word).is_some()
    }

    /// Whether it came with MASM 6, so that emu8086 and the older TASM lack it.
    pub fn is_masm_6(self) -> bool {
        matches!(
            self,
            Self::Invoke
                | Self::Proto
                | Self::DotIf
                | Self::DotWhile
                | Self::DotRepeat
                | Self::Option
        )
    }

    /// Whether it can follow a name, and then says what that name is.
    pub fn takes_a_name(self) -> bool {
        use Keyword::*;
        matches!(self, Define(_) | Size(_) | Equ | Label | Typedef | Struc | Union | Record | Enum)
            || matches!(self, Segment | Ends | Group | Proc | Endp | Proto | Macro | Endm)
            || matches!(self, Catstr | Substr | Instr | Sizestr)
    }

    /// Whether a statement can start with it.
    pub fn is_directive(self) -> bool {
        !matches!(self, Self::Prefix(_) | Self::Infix(_) | Self::Dup | Self::Ptr)
            && !matches!(self, Self::Near | Self::Far)
    }
}
