//! Drive C: as a file system that a build can read.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use assembler::Files;
use machine::dos::{Dos, DosResult, Name};

/// What `C:\` is called in a real path.
pub const ROOT: &str = "/";

pub struct DriveFiles<'a> {
    dos: RefCell<&'a mut Dos>,
    /// Real paths.
    read: RefCell<BTreeSet<PathBuf>>,
}

impl<'a> DriveFiles<'a> {
    pub fn new(dos: &'a mut Dos) -> Self {
        Self { dos: RefCell::new(dos), read: RefCell::default() }
    }

    pub fn has_read(&self, path: &Path) -> bool {
        self.real_path(path).is_some_and(|path| self.read.borrow().contains(&path))
    }

    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> DosResult {
        self.dos.get_mut().write_file(&path.to_string_lossy(), bytes)
    }

    /// The files that a name with `*` or `?` matches; any other name stands for itself.
    pub fn matching(&self, name: &Path) -> Vec<PathBuf> {
        let pattern = name
            .file_name()
            .and_then(|last| Name::parse(last.as_encoded_bytes()))
            .filter(Name::is_pattern);
        let Some(pattern) = pattern else { return vec![name.to_owned()] };
        let names = self.list(name.parent().unwrap_or(name)).into_iter();
        let found = names.filter(|own| {
            Name::parse(own.as_encoded_bytes()).is_some_and(|own| own.matches(&pattern))
        });
        let found: Vec<_> = found.map(|own| name.with_file_name(own)).collect();
        if found.is_empty() { vec![name.to_owned()] } else { found }
    }
}

impl Files for DriveFiles<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes =
            self.dos.borrow_mut().read_file(&path.to_string_lossy()).map_err(io::Error::other)?;
        self.read.borrow_mut().extend(self.real_path(path));
        bytes.truncate(limit as usize);
        Ok(bytes)
    }

    fn list(&self, dir: &Path) -> Vec<OsString> {
        let mut dos = self.dos.borrow_mut();
        let entries =
            dos.resolve(&dir.to_string_lossy()).and_then(|dir| dos.drive_mut().list(&dir));
        entries.into_iter().flatten().map(|entry| entry.name.to_string().into()).collect()
    }

    fn is_file(&self, path: &Path) -> bool {
        let mut dos = self.dos.borrow_mut();
        let entry =
            dos.resolve(&path.to_string_lossy()).and_then(|path| dos.drive_mut().entry(&path));
        entry.is_ok_and(|entry| !entry.is_directory())
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let mut dos = self.dos.borrow_mut();
        let path = dos.resolve(&path.to_string_lossy()).ok()?;
        dos.drive_mut().entry(&path).ok()?;
        Some(super::path(&path.to_string()))
    }
}
