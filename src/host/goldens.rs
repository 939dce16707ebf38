//! Golden files on the host.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use engine::folder_of;
use engine::scenario::GoldenStore;

use super::files::resolve;
use super::{Contents, Host};

pub struct GoldenFiles {
    host: Host,
    may_replace: AtomicBool,
}

impl GoldenFiles {
    /// No other output may then go to one of `paths`.
    pub fn new<'a>(host: &Host, paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        host.ledger.pages().goldens.extend(paths.map(|path| resolve(path)));
        Self { host: host.clone(), may_replace: false.into() }
    }

    /// Until this, an update only adds the files that are missing.
    pub fn allow_replacing(&self) {
        self.may_replace.store(true, Ordering::Relaxed);
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        ensure!(
            self.may_replace.load(Ordering::Relaxed) || !path.exists(),
            "--update with --program does not replace {}; to take it from this program, delete it first",
            path.display()
        );
        fs::create_dir_all(folder_of(path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        self.host.write(path, Contents::Golden, bytes)
    }
}

impl GoldenStore for GoldenFiles {
    fn load(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let read = || engine::read_whole(self.host.insist(path, fs::File::open(path))?);
        path.is_file().then(read).transpose()
    }

    fn update(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write(path, bytes)
            .inspect_err(|error| self.host.ledger.note_trouble(format!("{error:#}")))
    }

    fn illustrate(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.host.write(path, Contents::Result, bytes)
    }
}
