//! The files that FCBs have opened, by the number that each FCB holds.

use crate::dos::paths::DosPath;

/// Past this many different files, the oldest numbers are used again.
const MAX_OPEN_PATHS: usize = 1024;

#[derive(Clone, Default)]
pub struct OpenPaths {
    pub paths: Vec<DosPath>,
    oldest: usize,
}

impl OpenPaths {
    /// Numbers start at 1, so that an FCB that was never opened has none.
    pub fn number(&mut self, path: DosPath) -> u16 {
        let index = self.paths.iter().position(|own| *own == path).unwrap_or_else(|| {
            let index = self.oldest;
            self.oldest = (index + 1) % MAX_OPEN_PATHS;
            self.paths.resize(self.paths.len().max(index + 1), DosPath::default());
            self.paths[index] = path;
            index
        });
        index as u16 + 1
    }

    pub fn follow_rename(&mut self, from: &DosPath, to: &DosPath) {
        self.paths.iter_mut().for_each(|path| path.follow_rename(from, to));
    }
}
