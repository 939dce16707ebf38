//! Finds and reads the files that a source names, each once however many passes ask.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileId, SourceFile, SourceRange, Sources};
use crate::atoms::FastMap;
use crate::files::{Files, Found, Reader, display_name, without_dots};
use crate::mistake::Mistake;
use crate::{Diagnostic, Options};

const MAX_FILES: usize = 1000;
const MAX_TOTAL_BYTES: usize = 64 << 20;
/// Longer than any host's paths. It bounds the tails that are tried.
const MAX_NAME_BYTES: usize = 1024;
const MAX_TAILS: usize = 16;
/// Each different name that is asked for costs a search of several folders.
const MAX_SEARCHES: usize = 5000;

pub(crate) struct Loader<'a> {
    reader: Reader<'a>,
    options: &'a Options,
    main_dir: PathBuf,
    /// The folder that each source was reached through.
    dirs: FastMap<FileId, PathBuf>,
    searches: FastMap<(FileId, String), Option<Found>>,
    /// By real path, with the reason if it could not be read.
    sources: FastMap<PathBuf, Result<FileId, String>>,
    binaries: FastMap<PathBuf, Result<Arc<[u8]>, String>>,
    total_bytes: usize,
}

impl<'a> Loader<'a> {
    /// Reads the main file into `sources`.
    pub fn new(
        files: &'a dyn Files,
        main: &Path,
        options: &'a Options,
        sources: &mut Sources,
    ) -> Result<Self, Diagnostic> {
        let reader = Reader::new(files, options);
        let (found, bytes) = reader.input(main)?;
        let mut loader = Self {
            reader,
            options,
            main_dir: found.dir().to_owned(),
            dirs: FastMap::default(),
            searches: FastMap::default(),
            sources: FastMap::default(),
            binaries: FastMap::default(),
            total_bytes: bytes.len(),
        };
        let id = loader
            .add(&found, &bytes, sources)
            .map_err(|why| Diagnostic::error(why).in_file(&main.to_string_lossy()))?;
        loader.sources.insert(found.real, Ok(id));
        Ok(loader)
    }

    pub fn source(
        &mut self,
        name: &str,
        at: SourceRange,
        sources: &mut Sources,
    ) -> Result<FileId, Mistake> {
        let found = self.find(name, sources.outermost(at).file, at)?;
        if !self.sources.contains_key(&found.real) {
            let id = self.read(&found).and_then(|bytes| self.add(&found, &bytes, sources));
            self.sources.insert(found.real.clone(), id);
        }
        self.sources[&found.real].clone().map_err(|why| unreadable(name, &why, at))
    }

    pub fn binary(
        &mut self,
        name: &str,
        at: SourceRange,
        sources: &Sources,
    ) -> Result<Arc<[u8]>, Mistake> {
        let found = self.find(name, sources.outermost(at).file, at)?;
        if !self.binaries.contains_key(&found.real) {
            let bytes = self.read(&found).map(Arc::from);
            self.binaries.insert(found.real.clone(), bytes);
        }
        self.binaries[&found.real].clone().map_err(|why| unreadable(name, &why, at))
    }

    fn find(&mut self, name: &str, from: FileId, at: SourceRange) -> Result<Found, Mistake> {
        let key = (from, name.to_owned());
        if name.len() <= MAX_NAME_BYTES && !self.searches.contains_key(&key) {
            if self.searches.len() >= MAX_SEARCHES {
                return Err(unreadable(name, &too_much(), at));
            }
            self.searches.insert(key.clone(), self.search(name, from));
        }
        self.searches.get(&key).cloned().flatten().ok_or_else(|| self.not_found(name, at))
    }

    /// Beside the including file, beside the main file, then in the include folders.
    fn search(&self, name: &str, from: FileId) -> Option<Found> {
        let dirs = self.dirs.get(&from).into_iter().chain([&self.main_dir]);
        let dirs = dirs.chain(&self.options.include_dirs);
        tails(name).find_map(|tail| dirs.clone().find_map(|dir| self.reader.find(dir, tail)))
    }

    fn not_found(&self, name: &str, at: SourceRange) -> Mistake {
        if self.options.confine_to.is_some() {
            let message = format!(
                "cannot find `{name}` in the submission, and files outside it cannot be read"
            );
            Mistake::error(at, message)
                .with_fix("hand the file in with the source, and name it by a relative path")
        } else {
            Mistake::error(at, format!("cannot find `{name}`"))
                .with_fix("put it beside the source, or name its folder with -I")
        }
    }

    fn read(&mut self, found: &Found) -> Result<Vec<u8>, String> {
        let count = self.sources.len() + self.binaries.len();
        if count >= MAX_FILES || self.total_bytes > MAX_TOTAL_BYTES {
            return Err(too_much());
        }
        self.reader.read(found).inspect(|bytes| self.total_bytes += bytes.len())
    }

    fn add(
        &mut self,
        found: &Found,
        saved: &[u8],
        sources: &mut Sources,
    ) -> Result<FileId, String> {
        let bytes = text::normalise(saved);
        if bytes.contains(&0) {
            return Err("this is not a text file: save the source as plain text".into());
        }
        let name = display_name(&without_dots(&found.path), &without_dots(&self.main_dir));
        let id = sources.add(SourceFile::new(name, found.real.clone(), &bytes));
        self.dirs.insert(id, found.dir().to_owned());
        Ok(id)
    }
}

/// The name and, for a path on its author's own DOS drive, ever shorter ends of it.
fn tails(name: &str) -> impl Iterator<Item = &str> {
    let is_dos_path = name.contains('\\') || name.as_bytes().get(1) == Some(&b':');
    let cuts = name.match_indices(['\\', '/', ':']).filter(move |_| is_dos_path);
    let skipped = cuts.clone().count().saturating_sub(MAX_TAILS);
    let shorter = cuts.skip(skipped).map(|(index, _)| &name[index + 1..]);
    std::iter::once(name).chain(shorter.filter(|tail| !tail.starts_with(['\\', '/'])))
}

fn unreadable(name: &str, why: &str, at: SourceRange) -> Mistake {
    Mistake::error(at, format!("cannot include `{name}`: {why}"))
}

fn too_much() -> String {
    format!("a source may include {MAX_FILES} files, of {} MiB in all", MAX_TOTAL_BYTES >> 20)
}
