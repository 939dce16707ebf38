//! The files of one assembly, ranges of them, and the macro calls that brought a range into play.

mod file;
mod loader;

use std::path::PathBuf;
use std::sync::Arc;

use crate::atoms::Atom;
pub use file::SourceFile;
pub(crate) use loader::Loader;

/// Enough to recognise an operand in a message.
const MAX_QUOTED_CHARS: usize = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u16);

impl FileId {
    pub const MAIN: Self = Self(0);

    /// Files are numbered from 0 without gaps.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// One call of a macro.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExpansionId(u32);

impl ExpansionId {
    pub const NONE: Self = Self(0);
}

/// Bytes of a file. In a macro's body, it also knows which call it is part of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceRange {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
    pub expansion: ExpansionId,
}

impl SourceRange {
    pub(crate) fn new(file: FileId, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32, expansion: ExpansionId::NONE }
    }

    /// From here to the end of `last`, unless a macro brought them from different places.
    pub(crate) fn to(self, last: Self) -> Self {
        let is_same_text = (self.file, self.expansion) == (last.file, last.expansion);
        if is_same_text { Self { end: self.end.max(last.end), ..self } } else { self }
    }

    /// The empty range just before it.
    pub(crate) fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    pub(crate) fn after(self) -> Self {
        Self { start: self.end, ..self }
    }

    pub(crate) fn within(self, expansion: ExpansionId) -> Self {
        Self { expansion, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    pub name: Atom,
    pub call: SourceRange,
    /// The call in the user's own text that led to this one.
    outermost: SourceRange,
}

#[derive(Debug, Default)]
pub(crate) struct Sources {
    files: Vec<SourceFile>,
    expansions: Vec<Expansion>,
}

impl Sources {
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u16).map(FileId)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.index()]
    }

    pub fn bytes(&self, id: FileId) -> Arc<[u8]> {
        self.file(id).bytes.clone()
    }

    fn add(&mut self, file: SourceFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u16 - 1)
    }

    /// A file that is part of lab86 or of the command line. One name always gives the same file.
    pub fn add_built_in(&mut self, name: &str, bytes: &[u8]) -> FileId {
        let known = self.ids().find(|&id| self.file(id).is_built_in && self.file(id).name == name);
        known.unwrap_or_else(|| {
            let mut file = SourceFile::new(name.into(), PathBuf::from(name), bytes);
            file.is_built_in = true;
            self.add(file)
        })
    }

    pub fn line_of(&self, range: SourceRange) -> u32 {
        self.file(range.file).line_at(range.start)
    }

    /// The start of a range's text, for a message.
    pub fn quote(&self, range: SourceRange) -> String {
        let (start, end) = (range.start as usize, range.end as usize);
        let bytes = &self.file(range.file).bytes;
        let bytes = bytes.get(start..end.min(start + 8 * MAX_QUOTED_CHARS)).unwrap_or_default();
        text::printable(&text::decode(bytes), MAX_QUOTED_CHARS)
    }

    /// All of a range's text, for a mend.
    pub fn text(&self, range: SourceRange) -> String {
        text::decode(self.file(range.file).slice(range.start..range.end))
    }

    pub fn expand(&mut self, name: Atom, call: SourceRange) -> ExpansionId {
        self.expansions.push(Expansion { name, call, outermost: self.outermost(call) });
        ExpansionId(self.expansions.len() as u32)
    }

    pub fn forget_expansions(&mut self) {
        self.expansions.clear();
    }

    fn expansion(&self, range: SourceRange) -> Option<&Expansion> {
        self.expansions.get(range.expansion.0.checked_sub(1)? as usize)
    }

    /// The calls that led to a range, innermost first.
    pub fn calls(&self, range: SourceRange) -> impl Iterator<Item = &Expansion> {
        let mut inner = range;
        std::iter::from_fn(move || {
            // A range that was kept from an earlier pass could otherwise lead in a circle.
            let next =
                self.expansion(inner).filter(|next| next.call.expansion.0 < inner.expansion.0)?;
            inner = next.call;
            Some(next)
        })
    }

    /// The range itself or, inside a macro, the call that is answerable for it.
    pub fn outermost(&self, range: SourceRange) -> SourceRange {
        self.expansion(range).map_or(range, |expansion| expansion.outermost)
    }
}
