//! A scenario's `files`, where a build's includes can find them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use assembler::Files;
use machine::dos::Drive;

use super::spec::Scenario;
use crate::storage::{EntryKind, Storage};

/// The storage, with the files in a folder below the scenario's own name, where no real one is.
pub struct GivenFiles<'a> {
    below: &'a dyn Storage,
    folder: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl<'a> GivenFiles<'a> {
    pub fn new(below: &'a dyn Storage, scenario: &Scenario) -> Self {
        let folder =
            PathBuf::from(Path::new(&scenario.name).file_name().unwrap_or_default()).join("files");
        let path = |name: &str| {
            let parts =
                name.split(['/', '\\', ':']).filter(|part| !matches!(*part, "" | "." | ".."));
            parts.fold(folder.clone(), |path, part| path.join(part))
        };
        let files =
            scenario.files.iter().map(|(name, bytes)| (path(name), bytes.to_vec())).collect();
        Self { below, folder, files }
    }

    /// None if the scenario gives no files.
    pub fn folder(&self) -> Option<&Path> {
        (!self.files.is_empty()).then_some(&self.folder)
    }

    fn holder(&self, path: &Path) -> &dyn Storage {
        if path.starts_with(&self.folder) { &self.files } else { self.below }
    }
}

impl Files for GivenFiles<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.holder(path).read(path, limit)
    }

    fn list(&self, dir: &Path) -> Vec<OsString> {
        self.holder(dir).list(dir)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.holder(path).real_path(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.holder(path).is_file(path)
    }
}

impl Storage for GivenFiles<'_> {
    fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.holder(path).kind(path)
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, EntryKind)>> {
        self.holder(folder).entries(folder)
    }

    fn mount(&self, folder: &Path) -> io::Result<Box<dyn Drive>> {
        self.holder(folder).mount(folder)
    }
}
