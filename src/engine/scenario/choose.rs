//! Picks what to build in a submitted folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::storage::{EntryKind, Storage, extension};

const MAX_ENTRIES: usize = 10_000;
const MAX_DEPTH: usize = 16;
const LISTED_CANDIDATES: usize = 20;
const SOURCES: &[&str] = &["asm", "nasm"];
const FINISHED: &[&str] = &["com", "exe", "bat", "img"];

/// The files below `folder`, relative to it and sorted. Links, and what archivers and version
/// control add, are left out.
pub fn files_below(storage: &dyn Storage, folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![PathBuf::new()], 0);
    while let Some(inner) = folders.pop() {
        let entries = storage.entries(&folder.join(&inner));
        for (name, kind) in entries.with_context(|| format!("cannot read {}", folder.display()))? {
            seen += 1;
            ensure!(seen <= MAX_ENTRIES, "the folder holds more than {MAX_ENTRIES} files");
            if name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX" {
                continue;
            }
            if kind == EntryKind::File {
                files.push(inner.join(name));
            } else if kind == EntryKind::Folder && inner.components().count() < MAX_DEPTH {
                folders.push(inner.join(name));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Those of the `wanted` names that the folder has; else its only source; else its only program.
pub fn choose(storage: &dyn Storage, folder: &Path, wanted: &[String]) -> Result<Vec<PathBuf>> {
    let files = files_below(storage, folder)?;
    let mut chosen: Vec<&PathBuf> = Vec::new();
    for file in wanted.iter().filter_map(|name| find(&files, name)) {
        if !chosen.contains(&file) {
            chosen.push(file);
        }
    }
    if chosen.iter().any(|file| is_one_of(file, FINISHED)) {
        chosen.truncate(1);
    }
    if chosen.is_empty() {
        let of_kind =
            |kinds| files.iter().filter(|file| is_one_of(file, kinds)).collect::<Vec<_>>();
        chosen = Some(of_kind(SOURCES)).filter(|it| !it.is_empty()).unwrap_or(of_kind(FINISHED));
        let missing = match wanted {
            [] => "the scenario names no `program`".into(),
            _ => format!("there is no one {}", wanted.join(" or ")),
        };
        match chosen.len() {
            0 if files.is_empty() => bail!("the folder is empty"),
            0 => bail!("the folder holds no source or program, only {}", list(files.iter())),
            1 => {}
            _ => bail!("cannot tell what to build: {missing}; the candidates are {}", list(chosen)),
        }
    }
    Ok(chosen.into_iter().map(|file| folder.join(file)).collect())
}

/// The file at that path, in any letter case; else the only one of that name at any depth.
fn find<'a>(files: &'a [PathBuf], wanted: &str) -> Option<&'a PathBuf> {
    let wanted = PathBuf::from(wanted.replace('\\', "/").to_lowercase());
    let spellings = match wanted.extension() {
        Some(_) => vec![wanted],
        None => SOURCES.iter().chain(FINISHED).map(|kind| wanted.with_extension(kind)).collect(),
    };
    let folded = |file: &Path| PathBuf::from(file.to_string_lossy().to_lowercase());
    spellings.iter().find_map(|wanted| {
        let mut namesakes =
            files.iter().filter(|file| folded(file).file_name() == wanted.file_name());
        let in_place = namesakes.clone().find(|file| folded(file) == *wanted);
        in_place.or_else(|| namesakes.next().filter(|_| namesakes.next().is_none()))
    })
}

fn is_one_of(file: &Path, kinds: &[&str]) -> bool {
    kinds.contains(&extension(file).as_str())
}

fn list<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let mut names: Vec<_> = files.into_iter().map(|file| file.display().to_string()).collect();
    if names.len() > LISTED_CANDIDATES {
        let more = names.split_off(LISTED_CANDIDATES).len();
        names.push(format!("and {more} more"));
    }
    names.join(", ")
}
