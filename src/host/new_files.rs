//! Writes a set of new files for the user: all or none, and never over one that is there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use engine::folder_of;

pub fn create_all(files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result<()> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        bail!("{} already exists, so nothing was written; choose another name", path.display());
    }
    let mut made = Vec::new();
    let written = files.iter().try_for_each(|(path, bytes)| {
        create(path, bytes.as_ref(), &mut made)
            .with_context(|| format!("cannot write {}", path.display()))
    });
    if written.is_err() {
        made.iter()
            .rev()
            .for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path)));
    }
    written
}

/// Adds each file and folder to `made` as it is made.
fn create<'a>(path: &'a Path, bytes: &[u8], made: &mut Vec<&'a Path>) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<_> = folder_of(path).ancestors().take_while(is_missing).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir_all(folder)?;
        made.push(folder);
    }
    let mut file = File::create_new(path)?;
    made.push(path);
    file.write_all(bytes)
}
