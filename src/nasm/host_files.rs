//! The host's files, for a build.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use assembler::Files;

/// The host's own files.
pub struct HostFiles;

impl Files for HostFiles {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // Opening a pipe or a device could block for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, dir: &Path) -> Vec<OsString> {
        let entries = fs::read_dir(Path::new(".").join(dir)).into_iter().flatten();
        entries.flatten().map(|entry| entry.file_name()).collect()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        fs::canonicalize(Path::new(".").join(path)).ok()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }
}
