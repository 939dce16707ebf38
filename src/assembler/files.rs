//! Where a build's files come from, and how a name written for DOS finds one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::{Diagnostic, Options};

/// The largest source, included file, object or library.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// A file system that a build can read.
pub trait Files {
    /// The first `limit` bytes of a file.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// The names in a folder, or none if it is not one. The empty path is the current folder.
    fn list(&self, dir: &Path) -> Vec<OsString>;

    /// The one name of an existing file or folder, with `..` and links resolved.
    fn real_path(&self, path: &Path) -> Option<PathBuf>;

    fn is_file(&self, path: &Path) -> bool {
        self.read(path, 0).is_ok()
    }
}

/// Files in memory, keyed by paths without `.` or `..`.
impl Files for BTreeMap<PathBuf, Vec<u8>> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let bytes = self.get(&without_dots(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(bytes[..limit.min(bytes.len() as u64) as usize].to_vec())
    }

    fn list(&self, dir: &Path) -> Vec<OsString> {
        let dir = without_dots(dir);
        self.keys()
            .filter_map(|path| Some(path.strip_prefix(&dir).ok()?.iter().next()?.to_owned()))
            .collect()
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let path = without_dots(path);
        let first_within = self.range::<PathBuf, _>(&path..).next();
        first_within.is_some_and(|(known, _)| known.starts_with(&path)).then_some(path)
    }
}

/// Resolves `.` and `..` without asking a file system.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            other => result.push(other),
        }
    }
    result
}

/// A file as the build reached it, and as the file system knows it.
#[derive(Clone)]
pub struct Found {
    pub path: PathBuf,
    pub real: PathBuf,
}

impl Found {
    pub fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// Reads files on behalf of a build, within its confinement.
pub struct Reader<'a> {
    files: &'a dyn Files,
    roots: Option<Vec<PathBuf>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a dyn Files, options: &Options) -> Self {
        let resolve =
            |roots: &Vec<PathBuf>| roots.iter().filter_map(|root| files.real_path(root)).collect();
        Self { files, roots: options.confine_to.as_ref().map(resolve) }
    }

    /// A file that the user named.
    pub fn input(&self, path: &Path) -> Result<(Found, Vec<u8>), Diagnostic> {
        let refuse = |why: String| Diagnostic::error(why).in_file(&path.to_string_lossy());
        let real = self.files.real_path(path).ok_or_else(|| refuse("no such file".into()))?;
        if !self.allows(&real) {
            return Err(refuse("this is a link to a file outside the submission".into()));
        }
        let found = Found { path: path.to_owned(), real };
        let bytes = self.read(&found).map_err(refuse)?;
        Ok((found, bytes))
    }

    pub fn read(&self, file: &Found) -> Result<Vec<u8>, String> {
        match self.files.read(&file.real, MAX_FILE_BYTES + 1) {
            Ok(bytes) if bytes.len() as u64 <= MAX_FILE_BYTES => Ok(bytes),
            Ok(_) => {
                Err(format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
            }
            Err(error) => Err(format!("the file cannot be read: {error}")),
        }
    }

    /// Looks for `name` in `dir` as DOS would: in any letter case, with either kind of slash.
    /// A file outside the confinement is not there.
    pub fn find(&self, dir: &Path, name: &str) -> Option<Found> {
        let mut path = dir.to_owned();
        for component in Path::new(&name.replace('\\', "/")).components() {
            let exact = path.join(component);
            path = match component {
                Component::Normal(part) if self.files.real_path(&exact).is_none() => {
                    let folded = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
                    let wanted = folded(part);
                    let wanted =
                        long_name(&wanted, self.files.list(&path).iter().map(|own| folded(own)))
                            .unwrap_or(wanted);
                    path.join(
                        self.files
                            .list(&path)
                            .into_iter()
                            .filter(|name| folded(name) == wanted)
                            .min()?,
                    )
                }
                _ => exact,
            };
        }
        let real = self.files.real_path(&path)?;
        (self.allows(&real) && self.files.is_file(&real)).then_some(Found { path, real })
    }

    fn allows(&self, real: &Path) -> bool {
        self.roots.as_ref().is_none_or(|roots| roots.iter().any(|root| real.starts_with(root)))
    }
}

/// The name that a short one such as `gamesc~1.asm` stands for. All are in lower case.
fn long_name(short: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let parts = |name: &str| {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        (stem.replace([' ', '.'], ""), extension.chars().take(3).collect::<String>())
    };
    let (stem, extension) = parts(short);
    let (start, number) = stem.rsplit_once('~')?;
    let fits = |name: &String| parts(name).0.starts_with(start) && parts(name).1 == extension;
    let mut names: Vec<_> = names.filter(fits).collect();
    names.sort();
    let index = number.parse::<usize>().ok()?.checked_sub(1)?;
    names.iter().find(|&name| name == short).or(names.get(index)).cloned()
}

/// A path as someone in `base` would write it.
pub fn display_name(path: &Path, base: &Path) -> String {
    let path = without_dots(path.strip_prefix(base).unwrap_or(path));
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
