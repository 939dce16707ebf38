//! The names that a source defines, and their types.

use std::sync::Arc;

use crate::quantity::SectionId;
use crate::source::SourceRange;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub(crate) u32);

impl SymbolId {
    /// Symbols are numbered from 0 without gaps.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Label,
    Variable,
    Procedure,
    Constant,
    /// A constant that may be given another value further on.
    Assignable,
    /// An argument or variable on the stack. Its value is its distance from BP.
    Local,
    Type,
    Field,
    Macro,
    /// A segment or a group.
    Segment,
    External,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// A constant's value, or a label's offset in this source's part of its section.
    pub value: Option<i64>,
    pub data_type: Option<Arc<DataType>>,
    pub definition: SourceRange,
    /// The bytes of a variable or procedure, where the source says.
    pub extent: Option<u32>,
    pub(crate) section: Option<SectionId>,
    /// Rises from one definition to the next.
    pub(crate) order: u64,
}

/// `count` elements of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DataType {
    /// Of a structure, union or record.
    pub name: Option<String>,
    pub element_size: u32,
    pub count: u32,
    pub is_signed: bool,
    pub is_float: bool,
    pub fields: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub offset: u32,
    pub data_type: Arc<DataType>,
}

impl DataType {
    pub fn scalar(element_size: u32, count: u32) -> Self {
        Self { element_size, count, ..Self::default() }
    }

    pub fn size(&self) -> u32 {
        self.element_size.saturating_mul(self.count)
    }
}
