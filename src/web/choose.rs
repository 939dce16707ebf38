//! Which of a project's files make its program. A command line names them; a page has to tell.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assembler::{Format, Limits, Options, SourceModel, SymbolKind};
use engine::extension;

use crate::project::Folder;

const SOURCES: &[&str] = &["asm", "nasm", "s"];
const PROGRAMS: &[&str] = &["com", "exe", "img", "bat"];

pub fn is_source(path: &Path) -> bool {
    SOURCES.contains(&extension(path).as_str())
}

pub fn can_run(path: &Path) -> bool {
    is_source(path) || PROGRAMS.contains(&extension(path).as_str())
}

/// Each source with what it says, for as long as one submission's budget lasts.
fn models<'a>(
    folder: &'a Folder,
    options: &Options,
) -> impl Iterator<Item = (&'a PathBuf, Arc<SourceModel>)> {
    let mut options = Options { limits: Limits::SUBMISSION, ..options.clone() };
    folder.keys().filter(|path| is_source(path)).map_while(move |path| {
        let translation = (options.limits.work > 0)
            .then(|| assembler::translate(folder, path, Format::Object, &options))?;
        options.limits.work = options.limits.work.saturating_sub(translation.work);
        Some((path, translation.model))
    })
}

fn names(model: &SourceModel, are_external: bool) -> impl Iterator<Item = String> {
    let symbols = model.symbols().map(|(_, symbol)| symbol);
    symbols
        .filter(move |symbol| (symbol.kind == SymbolKind::External) == are_external)
        .map(|symbol| symbol.name.to_lowercase())
}

/// The source called `main`; else the one that reads the most text, a module's caller first; else a program.
pub fn main_file(folder: &Folder) -> Option<PathBuf> {
    let is_main =
        |path: &&PathBuf| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("main"));
    let weight = |model: &SourceModel| {
        let own = model.files().iter().filter(|file| !file.is_built_in);
        (names(model, true).next().is_some(), own.map(|file| file.text.len()).sum::<usize>())
    };
    let named = folder
        .keys()
        .filter(|path| is_source(path))
        .filter(is_main)
        .min_by_key(|path| path.iter().count());
    let heaviest = || {
        models(folder, &Options::default())
            .max_by_key(|(_, model)| weight(model))
            .map(|(path, _)| path)
    };
    named.or_else(heaviest).or_else(|| folder.keys().find(|path| can_run(path))).cloned()
}

/// `main`, and the sources that define what it leaves external. If some name is in none, objects and libraries join.
pub fn modules(folder: &Folder, main: PathBuf, options: &Options) -> Vec<PathBuf> {
    let is_linkable =
        |path: &Path| is_source(path) || matches!(extension(path).as_str(), "obj" | "lib");
    let has_company = folder.keys().any(|path| *path != main && is_linkable(path));
    let mut chosen = vec![main];
    if !is_source(&chosen[0]) || !has_company {
        return chosen;
    }
    let model = assembler::translate(folder, &chosen[0], Format::Auto, options).model;
    let mut wanted: Vec<_> = names(&model, true).collect();
    if wanted.is_empty() {
        return chosen;
    }
    let others: Vec<_> =
        models(folder, options).filter(|(path, _)| model.find_file(path).is_none()).collect();
    let (mut next, mut is_lacking) = (0, false);
    while let Some(name) = wanted.get(next).cloned() {
        next += 1;
        let defines = |model: &SourceModel| names(model, false).any(|own| own == name);
        // A whole program may have a routine of the same name, so a module that exports is taken first.
        let exports =
            |model: &SourceModel| model.has_directive("public") || model.has_directive("global");
        let definers = others.iter().filter(|(_, model)| defines(model));
        match definers.max_by_key(|(path, model)| (chosen.contains(path), exports(model))) {
            _ if defines(&model) => {}
            Some((path, _)) if chosen.contains(path) => {}
            Some((path, model)) => {
                chosen.push((*path).clone());
                wanted.extend(names(model, true));
            }
            None => is_lacking = true,
        }
    }
    let has_source = |path: &Path| {
        folder.keys().any(|other| {
            is_source(other)
                && other
                    .with_extension("")
                    .as_os_str()
                    .eq_ignore_ascii_case(path.with_extension(""))
        })
    };
    chosen.extend(
        folder.keys().filter(|path| is_lacking && is_linkable(path) && !has_source(path)).cloned(),
    );
    chosen
}

/// The file to run while `active` is in view, and the source whose analysis covers `active`.
pub fn focus(
    folder: &Folder,
    main: &Path,
    active: &Path,
    options: &Options,
) -> (PathBuf, Option<PathBuf>) {
    let main = Some(main.to_owned()).filter(|main| folder.contains_key(main) && can_run(main));
    let main = main.or_else(|| main_file(folder)).unwrap_or_default();
    let includes = |source: &&PathBuf| {
        is_source(source)
            && (*source == active
                || assembler::translate(folder, source, Format::Auto, options)
                    .model
                    .find_file(active)
                    .is_some())
    };
    let modules =
        if main == active { vec![main.clone()] } else { modules(folder, main.clone(), options) };
    if let Some(root) = modules.iter().find(includes) {
        return (main, Some(root.clone()));
    }
    let main = if can_run(active) { active.to_owned() } else { main };
    (main.clone(), Some(main).filter(|main| is_source(main)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(files: &[(&str, &str)]) -> Folder {
        files.iter().map(|&(name, text)| (name.into(), text.into())).collect()
    }

    #[test]
    fn the_main_file_is_the_one_that_includes_the_larger_ones() {
        let sprites = "db 1, 2, 3, 4\n".repeat(50);
        let files = folder(&[
            ("game.asm", "ret\n%include 'sprites.asm'"),
            ("sprites.asm", &sprites),
            ("old.exe", ""),
        ]);
        assert_eq!(main_file(&files), Some("game.asm".into()));
        assert_eq!(main_file(&folder(&[("notes.txt", "")])), None);
    }

    #[test]
    fn the_file_in_view_runs_unless_it_is_a_part_of_the_main_one() {
        let files = folder(&[
            ("one.asm", "%include 'part.asm'"),
            ("part.asm", "nop"),
            ("two.asm", "ret"),
            ("in.txt", ""),
        ]);
        for (active, main) in
            [("part.asm", "one.asm"), ("in.txt", "one.asm"), ("two.asm", "two.asm")]
        {
            assert_eq!(
                focus(&files, Path::new("one.asm"), Path::new(active), &Options::default()),
                (main.into(), Some(main.into()))
            );
        }
    }

    #[test]
    fn modules_are_found_through_one_another_and_other_programs_stay_out() {
        let module = |body: &str| format!(".model small\n.code\n{body}\nend");
        let files = folder(&[
            ("a.asm", &module("extrn show:near\nstart: call show")),
            ("b.asm", &module("public show\nextrn digit:near\nshow: jmp digit")),
            ("c.asm", &module("public digit\ndigit: ret")),
            ("other.asm", &module("show: ret")),
        ]);
        assert_eq!(
            modules(&files, "a.asm".into(), &Options::default()),
            ["a.asm", "b.asm", "c.asm"].map(PathBuf::from)
        );
    }
}
