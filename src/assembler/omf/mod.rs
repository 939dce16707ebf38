//! Object modules and libraries in Intel's Object Module Format, as NASM, MASM and TASM write them.
//!
//! Reading checks every index, so the linker can use them freely. They count from 0 here.

mod data;
mod fixup;
mod parser;
mod record;
mod writer;

pub use fixup::{Field, Fixup, Frame, Reference, Target};
pub use parser::read;
pub use writer::write;

/// The most that a real-mode program can fill.
pub const MAX_IMAGE_BYTES: u32 = 1 << 20;

/// What is wrong with a file.
pub type Malformed = &'static str;

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub segments: Vec<SegmentDef>,
    pub groups: Vec<GroupDef>,
    pub externs: Vec<Extern>,
    pub publics: Vec<Public>,
    pub chunks: Vec<Chunk>,
    pub fixups: Vec<Fixup>,
    pub start: Option<Reference>,
    /// The module's own name, then the others that `lines` refer to.
    pub source_names: Vec<String>,
    pub lines: Vec<LineNumber>,
    /// Whether the module asks for Microsoft's order of segments (DOSSEG).
    pub wants_dos_order: bool,
    /// What INCLUDELIB names.
    pub libraries: Vec<String>,
    /// Names that stand for others, if no module defines them.
    pub aliases: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Private,
    Public,
    Stack,
    Common,
}

#[derive(Clone, Debug)]
pub struct SegmentDef {
    pub name: String,
    pub class: String,
    pub alignment: u32,
    pub combine: Combine,
    pub length: u32,
    /// The frame of a segment that names fixed memory and is not part of the program.
    pub absolute: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct GroupDef {
    pub name: String,
    pub segments: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Extern {
    pub name: String,
    /// Seen only within the module.
    pub is_local: bool,
    pub common: Option<Common>,
}

/// A variable that the linker allots unless a module defines it.
#[derive(Clone, Copy, Debug)]
pub struct Common {
    pub size: u32,
    pub is_near: bool,
}

#[derive(Clone, Debug)]
pub struct Public {
    pub name: String,
    pub is_local: bool,
    /// Whether it yields to another of its name. A file has no way to say so.
    pub is_weak: bool,
    pub group: Option<usize>,
    /// A segment or a frame number.
    pub base: Target,
    pub offset: u32,
}

/// Initialised bytes, which lie within their segment.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub segment: usize,
    pub offset: u32,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct LineNumber {
    pub source: usize,
    pub line: u32,
    pub segment: usize,
    pub offset: u32,
}
