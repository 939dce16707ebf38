//! What a command has read, and what went wrong on the host meanwhile.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Clones share their pages.
#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Pages>>);

/// The paths are resolved.
#[derive(Default)]
pub struct Pages {
    pub inputs: BTreeSet<PathBuf>,
    /// Those whose every file is someone's work, read or not.
    pub folders: BTreeSet<PathBuf>,
    /// Inputs that `--update` may write.
    pub goldens: BTreeSet<PathBuf>,
    /// What builds have read or looked for, as they named it.
    pub sought: BTreeSet<PathBuf>,
    /// The first.
    pub trouble: Option<String>,
}

impl Ledger {
    pub fn pages(&self) -> MutexGuard<'_, Pages> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_trouble(&self, trouble: String) {
        self.pages().trouble.get_or_insert(trouble);
    }

    /// Passes on the result of a use of `path`, and notes a failure that is the host's own: a full
    /// disk or a lack of handles, but not a file that is missing.
    pub fn check<T>(&self, path: &Path, result: io::Result<T>) -> io::Result<T> {
        use ErrorKind::*;
        result.inspect_err(|error| {
            let is_ordinary = matches!(
                error.kind(),
                NotFound
                    | PermissionDenied
                    | AlreadyExists
                    | NotADirectory
                    | IsADirectory
                    | DirectoryNotEmpty
                    | ReadOnlyFilesystem
                    | InvalidInput
                    | InvalidFilename
                    | ResourceBusy
                    | ExecutableFileBusy
                    | CrossesDevices
            );
            if !is_ordinary {
                self.note_trouble(format!("the host failed at {}: {error}", path.display()));
            }
        })
    }
}
