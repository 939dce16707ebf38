//! From the names that a user types to the files, or the bundled game, that they mean.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use crate::games::{self, GAMES, Game};
use crate::storage::{Storage, folder_of};

/// In the order in which they are tried.
const RUNNABLE: &[&str] = &["com", "exe", "bat", "asm"];
const LINKABLE: &[&str] = &["asm", "obj"];

#[derive(Clone)]
pub enum Target {
    Game(&'static Game),
    /// One program, or the modules of one.
    Files(Vec<PathBuf>),
    /// The DOS prompt. With commands, it runs those and leaves.
    Shell(Vec<String>),
}

#[derive(Clone)]
pub struct Located {
    pub target: Target,
    /// For the user, when a name could have meant two things.
    pub note: Option<String>,
}

/// A name is looked for in the current folder, then in `drive_folder`, then among the games.
pub fn locate(
    storage: &dyn Storage,
    names: &[PathBuf],
    drive_folder: Option<&Path>,
) -> Result<Located> {
    let plain = |target| Ok(Located { target, note: None });
    let [name] = names else {
        return plain(Target::Files(locate_modules(storage, names)?));
    };
    let text = name.to_string_lossy();
    if let Some((_, wanted)) =
        text.split_once(':').filter(|(prefix, _)| prefix.eq_ignore_ascii_case("game"))
    {
        let game = games::find(wanted).ok_or_else(|| {
            let names: Vec<_> = GAMES.iter().map(|game| game.name).collect();
            anyhow!("there is no bundled game named `{wanted}`; they are {}", names.join(", "))
        })?;
        return plain(Target::Game(game));
    }
    let file = find(storage, name, RUNNABLE)
        .or_else(|| find(storage, &drive_folder?.join(name), RUNNABLE));
    match (file, games::find(&text)) {
        (Some(file), game) => Ok(Located {
            note: game.map(|Game { name, .. }| {
                format!(
                    "running {}, not the bundled game; that one is `game:{name}`",
                    file.display()
                )
            }),
            target: Target::Files(vec![file]),
        }),
        (None, Some(game)) => plain(Target::Game(game)),
        // Reading it will say what it is.
        (None, None) if storage.exists(name) => plain(Target::Files(vec![name.clone()])),
        (None, None) if name.extension().is_some() => bail!("{text}: no such file"),
        (None, None) => bail!(
            "{text}: no such file (.com, .exe, .bat or .asm), bundled game or command; see `lab86 games` and `lab86 --help`"
        ),
    }
}

/// The sources, objects and libraries of one build.
pub fn locate_modules(storage: &dyn Storage, names: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let locate = |name: &PathBuf| {
        let hint = if names.len() > 1 { "; a program's own arguments go after `--`" } else { "" };
        let file =
            find(storage, name, LINKABLE).or_else(|| storage.is_file(name).then(|| name.clone()));
        file.ok_or_else(|| anyhow!("{}: no such file{hint}", name.display()))
    };
    names.iter().map(locate).collect()
}

fn find(storage: &dyn Storage, name: &Path, extensions: &[&str]) -> Option<PathBuf> {
    if name.extension().is_some() {
        return in_any_case(storage, name);
    }
    let with = |extension| {
        in_any_case(storage, &name.with_extension(extension)).filter(|path| storage.is_file(path))
    };
    extensions.iter().find_map(with)
}

fn in_any_case(storage: &dyn Storage, path: &Path) -> Option<PathBuf> {
    if storage.exists(path) {
        return Some(path.to_owned());
    }
    let wanted = path.file_name()?.to_string_lossy().to_lowercase();
    let names = storage.list(folder_of(path)).into_iter();
    Some(path.with_file_name(
        names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?,
    ))
}
