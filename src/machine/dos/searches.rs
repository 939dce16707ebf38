//! Searches of a directory that are under way.
//!
//! A search lists its matches once. The guest holds only the search's number and its place, so it
//! may copy its transfer area, nest searches, and delete files as it finds them.

use super::drive::DirEntry;
use super::error::{DosError, DosResult};
use crate::bios::Call;
use crate::memory::Far;
use std::collections::VecDeque;
use std::sync::Arc;

/// Programs never say that they are done with a search, so the longest unused gives way.
const MAX_SEARCHES: usize = 256;

#[derive(Clone, Default)]
pub struct Searches {
    /// The most recently used is first.
    unfinished: VecDeque<(u16, Arc<[DirEntry]>)>,
    last_number: u16,
}

impl Searches {
    /// Returns the first match, and writes the four bytes that find the next to `place`.
    pub fn start(
        &mut self,
        call: &mut Call,
        place: Far,
        matches: Vec<DirEntry>,
    ) -> DosResult<DirEntry> {
        self.last_number = self.last_number.wrapping_add(1);
        self.unfinished.truncate(MAX_SEARCHES - 1);
        self.unfinished.push_front((self.last_number, matches.into()));
        call.set_dword(place, self.last_number.into());
        self.next(call, place)
    }

    pub fn next(&mut self, call: &mut Call, place: Far) -> DosResult<DirEntry> {
        let (number, index) = (call.word(place), call.word(place.plus(2)));
        let found = self.unfinished.iter().position(|(own, _)| *own == number);
        let (_, matches) =
            found.and_then(|at| self.unfinished.remove(at)).ok_or(DosError::NoMoreFiles)?;
        let entry = matches.get(usize::from(index)).cloned().ok_or(DosError::NoMoreFiles)?;
        if let Some(next) = index.checked_add(1).filter(|&next| usize::from(next) < matches.len()) {
            call.set_word(place.plus(2), next);
            self.unfinished.push_front((number, matches));
        }
        Ok(entry)
    }
}
