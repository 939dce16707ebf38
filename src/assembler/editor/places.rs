//! Places as an editor counts them, to and from the bytes that the model counts.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Analysis;
use crate::{ClassifiedToken, FileId, SourceFile, SourceRange};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// From 0.
    pub line: u32,
    /// From 0, in UTF-16 units.
    pub column: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct TextRange {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub path: PathBuf,
    pub range: TextRange,
    /// Whether the file is part of lab86. Its path is then only a name, and its text is among
    /// [`Analysis::files`].
    pub is_built_in: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct TextEdit {
    pub path: PathBuf,
    pub range: TextRange,
    /// With LF line ends.
    pub text: String,
}

impl SourceFile {
    pub(super) fn token_text(&self, token: &ClassifiedToken) -> &[u8] {
        self.slice(token.start..token.end)
    }

    /// In a file that is not UTF-8, each byte is a character.
    fn as_utf8(&self, range: Range<u32>) -> Option<&str> {
        let is_utf8 = self.text.len() == self.bytes.len();
        self.text.get(range.start as usize..range.end as usize).filter(|_| is_utf8)
    }

    pub(super) fn utf16_length(&self, range: Range<u32>) -> u32 {
        match self.as_utf8(range.clone()) {
            Some(text) if !text.is_ascii() => text.encode_utf16().count() as u32,
            _ => range.len() as u32,
        }
    }

    pub(super) fn position(&self, offset: u32) -> Position {
        let line = self.line_at(offset);
        let column = self.utf16_length(self.bytes_of_line(line).start..offset);
        Position { line: line - 1, column }
    }

    pub(super) fn text_range(&self, range: Range<u32>) -> TextRange {
        TextRange { start: self.position(range.start), end: self.position(range.end) }
    }

    /// A column past the end of its line stands for that end.
    pub(super) fn offset(&self, position: Position) -> u32 {
        let line = self.bytes_of_line(position.line.saturating_add(1));
        let Some(text) = self.as_utf8(line.clone()) else {
            return line.start.saturating_add(position.column).min(line.end);
        };
        let mut units = 0;
        let at = text.char_indices().find(|(_, character)| {
            units += character.len_utf16() as u32;
            units > position.column
        });
        at.map_or(line.end, |(index, _)| line.start + index as u32)
    }

    /// The characters of a line, as a diagnostic counts them.
    pub(super) fn range_of_columns(&self, line: u32, columns: Range<usize>) -> TextRange {
        let text = self.line(line).unwrap_or_default();
        let at = |column| Position {
            line: line.saturating_sub(1),
            column: text.chars().take(column).map(|it| it.len_utf16() as u32).sum(),
        };
        TextRange { start: at(columns.start), end: at(columns.end) }
    }
}

impl Analysis {
    pub(super) fn place(&self, path: &Path, position: Position) -> Option<(FileId, u32)> {
        let id = self.file_id(path)?;
        Some((id, self.file(id).offset(position)))
    }

    pub(super) fn location(&self, range: SourceRange) -> Location {
        let file = self.file(range.file);
        let range = file.text_range(range.start..range.end);
        Location { path: file.path.clone(), range, is_built_in: file.is_built_in }
    }

    /// The tokens of the line that holds a byte.
    pub(super) fn tokens_of_line(&self, id: FileId, offset: u32) -> &[ClassifiedToken] {
        let (file, tokens) = (self.file(id), self.model.tokens(id));
        let line = file.bytes_of_line(file.line_at(offset));
        let before = |end: u32| tokens.partition_point(|token| token.start < end);
        &tokens[before(line.start)..before(line.end)]
    }
}
