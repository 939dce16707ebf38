//! Drive C: as a file system that a build can read.

use std::cell::RefCell;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use assembler::Files;
use machine::dos::Dos;

/// What `C:\` is called in a real path.
pub const ROOT: &str = "/";

pub struct DriveFiles<'a>(RefCell<&'a mut Dos>);

impl<'a> DriveFiles<'a> {
    pub fn new(dos: &'a mut Dos) -> Self {
        Self(RefCell::new(dos))
    }
}

impl Files for DriveFiles<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes =
            self.0.borrow_mut().read_file(&path.to_string_lossy()).map_err(io::Error::other)?;
        bytes.truncate(limit as usize);
        Ok(bytes)
    }

    fn list(&self, dir: &Path) -> Vec<OsString> {
        let mut dos = self.0.borrow_mut();
        let entries =
            dos.resolve(&dir.to_string_lossy()).and_then(|dir| dos.drive_mut().list(&dir));
        entries.into_iter().flatten().map(|entry| entry.name.to_string().into()).collect()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let mut dos = self.0.borrow_mut();
        let path = dos.resolve(&path.to_string_lossy()).ok()?;
        dos.drive_mut().entry(&path).ok()?;
        Some(super::path(&path.to_string()))
    }
}
