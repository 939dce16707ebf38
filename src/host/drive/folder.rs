//! The DOS names of what one host folder holds.
//!
//! Names are given out in the sorted order of the host's, so they are the same in every run, and a
//! file keeps its name for as long as it exists.

use machine::dos::Name;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

/// A folder with fewer entries is read again at every miss, since a host's times can be coarse.
const SMALL: usize = 64;

#[derive(Clone, Default)]
pub struct Folder {
    pub names: BTreeMap<Name, OsString>,
    /// When the folder had last changed, as of `names`.
    modified: Option<SystemTime>,
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

impl Folder {
    /// The host's name for `name`, in the folder at `path`.
    pub fn find(&mut self, path: &Path, name: Name) -> io::Result<Option<&OsString>> {
        let is_there = |host| fs::symlink_metadata(path.join(host)).is_ok();
        let is_current = match self.names.get(&name) {
            Some(host) => is_there(host),
            None => self.names.len() >= SMALL && self.modified == modified(path),
        };
        if !is_current {
            self.scan(path)?;
        }
        Ok(self.names.get(&name))
    }

    /// Notes a change that the drive made itself.
    pub fn record(&mut self, path: &Path, name: Name, host: Option<OsString>) {
        match host {
            Some(host) => self.names.insert(name, host),
            None => self.names.remove(&name),
        };
        self.modified = modified(path);
    }

    pub fn scan(&mut self, path: &Path) -> io::Result<()> {
        self.modified = modified(path);
        let mut unnamed: BTreeSet<OsString> =
            fs::read_dir(path)?.flatten().map(|entry| entry.file_name()).collect();
        self.names.retain(|_, host| unnamed.remove(host));
        unnamed.retain(|host| match host.to_str().and_then(Name::from_host) {
            Some(name) if !self.names.contains_key(&name) => {
                self.names.insert(name, host.clone());
                false
            }
            _ => true,
        });
        // Names that start alike draw on one series, so that a thousand of them take one pass.
        let mut series = BTreeMap::new();
        for host in unnamed {
            let aliases = || Name::aliases(&host.to_string_lossy());
            let unused = series.entry(aliases().next()).or_insert_with(aliases);
            if let Some(name) = unused.find(|name| !self.names.contains_key(name)) {
                self.names.insert(name, host);
            }
        }
        Ok(())
    }
}
