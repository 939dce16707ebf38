//! Writes a set of new files for the user, and never over one that is there.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::session::folder_of;

/// Nothing is written if any of them exists.
pub fn create_all(files: &[(PathBuf, String)]) -> Result<()> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        bail!("{} already exists, so nothing was written; choose another name", path.display());
    }
    for (path, text) in files {
        let written = fs::create_dir_all(folder_of(path))
            .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
