//! Paths on drive C:. A [`DosPath`] holds only well-formed names, so none leads out of the drive.

use super::error::{DosError, DosResult};
use super::name::Name;
use std::fmt;
use std::hash::Hash;
use text::cp437::glyphs;

/// The longest path that a program may pass.
pub const MAX_PATH: usize = 128;
/// The longest directory, as `C:\DIR`: AH=47h must fit the rest into 64 bytes.
pub const MAX_DIRECTORY: usize = 66;
/// Drive C:, counting from A: as 1. Most calls also take 0 for the current drive.
pub const DRIVE_C: u8 = 3;

pub fn check_drive(number: u8) -> DosResult {
    if matches!(number, 0 | DRIVE_C) { Ok(()) } else { Err(DosError::InvalidDrive) }
}

/// The names that lead from the root to a file or directory.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DosPath(pub(super) Vec<Name>);

impl DosPath {
    pub(super) fn names(&self) -> &[Name] {
        &self.0
    }

    /// The last name; the root has none.
    pub fn name(&self) -> Option<Name> {
        self.0.last().copied()
    }

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    pub fn join(&self, name: Name) -> Self {
        Self([&self.0[..], &[name]].concat())
    }

    pub fn starts_with(&self, directory: &Self) -> bool {
        self.0.starts_with(&directory.0)
    }

    pub(super) fn is_pattern(&self) -> bool {
        self.0.iter().any(Name::is_pattern)
    }

    /// Where this path leads once `from` has been renamed to `to`.
    pub fn follow_rename(&mut self, from: &Self, to: &Self) {
        if self.starts_with(from) {
            self.0.splice(..from.0.len(), to.0.iter().copied());
        }
    }

    /// `C:\DIR\NAME.EXT`
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let names: Vec<_> = self.0.iter().map(|name| name.to_bytes()).collect();
        [b"C:\\".to_vec(), names.join(&b'\\')].concat()
    }

    /// Where `text` leads from this directory. Its last name may be a pattern.
    pub fn follow(&self, text: &[u8]) -> DosResult<Self> {
        self.follow_with(text, |_, part| Name::parse(part))
    }

    pub(super) fn follow_with(
        &self,
        text: &[u8],
        mut name_in: impl FnMut(&Self, &[u8]) -> Option<Name>,
    ) -> DosResult<Self> {
        let text = match text.trim_ascii() {
            [b'C' | b'c', b':', rest @ ..] => rest,
            [_, b':', ..] => return Err(DosError::PathNotFound),
            text => text,
        };
        let is_separator = |byte: &u8| matches!(byte, b'\\' | b'/');
        let from_root = text.first().is_some_and(is_separator);
        let mut path = if from_root { Self::default() } else { self.clone() };
        let mut parts = text.split(is_separator).filter(|part| !part.is_empty()).peekable();
        while let Some(part) = parts.next() {
            let is_last = parts.peek().is_none();
            match part {
                b"." => {}
                b".." => drop(path.0.pop().ok_or(DosError::PathNotFound)?),
                _ => match name_in(&path, part) {
                    Some(name) if is_last || !name.is_pattern() => path.0.push(name),
                    None if is_last => return Err(DosError::FileNotFound),
                    _ => return Err(DosError::PathNotFound),
                },
            }
        }
        Ok(path)
    }
}

impl fmt::Display for DosPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&glyphs(&self.to_bytes()))
    }
}
