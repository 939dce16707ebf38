//! Notices when a program's files are saved.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

pub const INTERVAL: Duration = Duration::from_millis(100);

/// When a file was written and its size, if it is there.
type Version = Option<(SystemTime, u64)>;

pub struct SaveDetector {
    files: BTreeMap<PathBuf, Version>,
    looked: Instant,
    is_changed: bool,
}

fn version(path: &Path) -> Version {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl SaveDetector {
    pub fn new() -> Self {
        Self { files: BTreeMap::new(), looked: Instant::now(), is_changed: false }
    }

    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files {
            self.files.entry(file).or_insert_with_key(|file| version(file));
        }
    }

    /// A build that fails may not have read all that it needs, so any source nearby may hold the cure.
    pub fn add_sources_in(&mut self, folder: &Path) {
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        self.add(
            files.filter(|file| matches!(engine::extension(file).as_str(), "asm" | "inc" | "mac")),
        );
    }

    /// Editors save in several steps, so a change counts once the files have been still for a moment.
    pub fn was_saved(&mut self) -> bool {
        if self.looked.elapsed() < INTERVAL {
            return false;
        }
        self.looked = Instant::now();
        let mut is_changing = false;
        for (file, known) in &mut self.files {
            let present = version(file);
            is_changing |= std::mem::replace(known, present) != present;
        }
        std::mem::replace(&mut self.is_changed, is_changing) && !is_changing
    }
}
