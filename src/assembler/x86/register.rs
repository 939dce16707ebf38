//! The registers that an operand can name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegisterClass {
    Byte,
    Word,
    Dword,
    Segment,
    Float,
    Control,
    Debug,
    Test,
}

use RegisterClass::*;

/// In the order of the classes, and of the numbers that instructions hold.
const NAMES: [(RegisterClass, &[&str]); 8] = [
    (Byte, &["al", "cl", "dl", "bl", "ah", "ch", "dh", "bh"]),
    (Word, &["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"]),
    (Dword, &["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"]),
    (Segment, &["es", "cs", "ss", "ds", "fs", "gs"]),
    (Float, &["st0", "st1", "st2", "st3", "st4", "st5", "st6", "st7"]),
    (Control, &["cr0", "cr1", "cr2", "cr3", "cr4", "cr5", "cr6", "cr7"]),
    (Debug, &["dr0", "dr1", "dr2", "dr3", "dr4", "dr5", "dr6", "dr7"]),
    (Test, &["tr0", "tr1", "tr2", "tr3", "tr4", "tr5", "tr6", "tr7"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RegisterName {
    pub class: RegisterClass,
    pub number: u8,
}

impl RegisterName {
    pub const CL: Self = Self { class: Byte, number: 1 };
    pub const AX: Self = Self { class: Word, number: 0 };
    pub const CX: Self = Self { class: Word, number: 1 };
    pub const DX: Self = Self { class: Word, number: 2 };
    pub const BX: Self = Self { class: Word, number: 3 };
    pub const BP: Self = Self { class: Word, number: 5 };
    pub const SI: Self = Self { class: Word, number: 6 };
    pub const DI: Self = Self { class: Word, number: 7 };
    pub const ECX: Self = Self { class: Dword, number: 1 };
    pub const ESP: Self = Self { class: Dword, number: 4 };
    pub const EBP: Self = Self { class: Dword, number: 5 };
    pub const ES: Self = Self { class: Segment, number: 0 };
    pub const CS: Self = Self { class: Segment, number: 1 };
    pub const SS: Self = Self { class: Segment, number: 2 };
    pub const DS: Self = Self { class: Segment, number: 3 };
    pub const FS: Self = Self { class: Segment, number: 4 };
    pub const GS: Self = Self { class: Segment, number: 5 };

    /// ST(`number`).
    pub const fn float(number: u8) -> Self {
        Self { class: Float, number: number & 7 }
    }

    pub fn named(lower_case: &[u8]) -> Option<Self> {
        if !matches!(lower_case.len(), 2 | 3) {
            return None;
        }
        NAMES.iter().find_map(|&(class, names)| {
            let number = names.iter().position(|name| name.as_bytes() == lower_case)?;
            Some(Self { class, number: number as u8 })
        })
    }

    pub fn name(self) -> &'static str {
        NAMES[self.class as usize].1[usize::from(self.number)]
    }

    /// In bytes.
    pub fn size(self) -> u8 {
        match self.class {
            Byte => 1,
            Word | Segment => 2,
            Dword | Control | Debug | Test => 4,
            Float => 10,
        }
    }

    pub fn is_general(self) -> bool {
        matches!(self.class, Byte | Word | Dword)
    }
}
