//! One source or include file, as the assembler reads it and as people do.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Relative to the main file's folder where it lies below it.
    pub name: String,
    /// The real path in the file system that it was read from. A built-in file has only its name.
    pub path: PathBuf,
    /// Whether it is part of lab86 or of the command line, and so in no folder.
    pub is_built_in: bool,
    /// Decoded, with LF line ends. Control characters are left as they are.
    pub text: Arc<str>,
    /// Before decoding. A [`SourceRange`](super::SourceRange) counts these.
    pub(crate) bytes: Arc<[u8]>,
    /// Where each line starts in `bytes` and in `text`.
    line_starts: Arc<[(u32, u32)]>,
}

impl SourceFile {
    pub fn new(name: String, path: PathBuf, normalised: &[u8]) -> Self {
        fn starts(bytes: &[u8]) -> impl Iterator<Item = u32> {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|end| end as u32 + 1))
        }
        let text = text::decode(normalised);
        let line_starts = starts(normalised).zip(starts(text.as_bytes())).collect();
        Self {
            name,
            path,
            is_built_in: false,
            text: text.into(),
            bytes: normalised.into(),
            line_starts,
        }
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        let (_, start) = *self.line_starts.get(number.checked_sub(1)? as usize)?;
        self.text[start as usize..].lines().next()
    }

    /// The line that holds a byte.
    pub fn line_at(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&(start, _)| start <= offset) as u32
    }

    /// How many characters come before a byte on its line.
    pub fn column_at(&self, offset: u32) -> usize {
        self.characters_in(self.bytes_of_line(self.line_at(offset)).start..offset)
    }

    pub(crate) fn slice(&self, range: Range<u32>) -> &[u8] {
        self.bytes.get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    pub(crate) fn characters_in(&self, range: Range<u32>) -> usize {
        let range = range.start as usize..range.end as usize;
        let is_utf8 = self.text.len() == self.bytes.len();
        let text = self.text.get(range.clone()).filter(|_| is_utf8);
        text.map_or(range.len(), |text| text.chars().count())
    }

    /// Without the line's end; empty if there is no such line.
    pub(crate) fn bytes_of_line(&self, number: u32) -> Range<u32> {
        let start = |index: u32| self.line_starts.get(index as usize).map(|&(start, _)| start);
        let length = self.bytes.len() as u32;
        let end = start(number).map_or(length, |next| next.saturating_sub(1));
        number.checked_sub(1).and_then(start).unwrap_or(end)..end
    }
}
