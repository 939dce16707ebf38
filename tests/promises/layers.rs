//! Dependencies point down the tables in `ARCHITECTURE.md`, and the pure crates are held to purity.

use crate::common::repository;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Doors into a crate, which no part uses.
const ENTRANCES: [&str; 4] = ["main", "lib", "bare", "fuzz"];
const PURE: [&str; 5] = ["assembler", "engine", "machine", "text", "web"];

/// The parts in each row of the table for a crate's folder.
fn rows(folder: &str) -> Vec<Vec<String>> {
    let page = fs::read_to_string(repository("ARCHITECTURE.md")).unwrap();
    let section = page.lines().skip_while(|line| *line != format!("### {folder}"));
    let table = section
        .skip_while(|line| !line.starts_with("| `"))
        .take_while(|line| line.starts_with('|'));
    table
        .map(|row| {
            row.split('|')
                .nth(1)
                .unwrap()
                .split('`')
                .skip(1)
                .step_by(2)
                .map(str::to_owned)
                .collect()
        })
        .collect()
}

/// The sources at or below `path`, without their tests, which may use anything.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    match path.file_stem().unwrap().to_str().unwrap() {
        "tests" | "testing" => Vec::new(),
        _ if path.is_dir() => {
            fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect()
        }
        _ if path.extension().is_some_and(|end| end == "rs") => {
            let text = fs::read_to_string(path).unwrap();
            vec![(
                path.to_owned(),
                text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned(),
            )]
        }
        _ => Vec::new(),
    }
}

/// The parts that follow `crate::`, alone or in braces.
fn parts_named(source: &str) -> Vec<&str> {
    fn first_word(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let named = source.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(first_word).collect(),
        None => vec![first_word(rest)],
    });
    named.filter(|name| !name.is_empty()).collect()
}

#[test]
fn a_part_uses_only_the_rows_below_its_own() {
    for folder in ["src", "src/engine", "src/machine"] {
        let rows = rows(folder);
        let row_of = |part: &str| {
            let row = rows.iter().position(|row| row.iter().any(|listed| listed == part));
            row.unwrap_or_else(|| panic!("`{part}` is not in the table for {folder}"))
        };
        let mut uses = 0;
        for path in fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path()) {
            let part = path.file_stem().unwrap().to_str().unwrap();
            if ENTRANCES.contains(&part) || path.join("Cargo.toml").exists() {
                continue;
            }
            for (_, source) in sources(&path) {
                for used in parts_named(&source).into_iter().filter(|&used| used != part) {
                    assert!(row_of(used) > row_of(part), "in {folder}, `{part}` uses `{used}`");
                    uses += 1;
                }
            }
        }
        assert!(uses > 20, "{folder}");
    }
}

/// The modules that a file's `use` lines lead to or through, as paths from `dos`.
fn imports(
    module: &[String],
    source: &str,
    modules: &BTreeSet<Vec<String>>,
) -> BTreeSet<Vec<String>> {
    let lines = source.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap());
    let paths = lines.flat_map(|line| {
        let (stem, names) = line.split_once('{').unwrap_or((line, ""));
        names.split([',', '}']).map(move |name| format!("{stem}{}", name.trim()))
    });
    let resolve = |path: String| {
        let (mut full, rest) =
            match (path.strip_prefix("crate::dos::"), path.strip_prefix("super::")) {
                (Some(rest), _) => (Vec::new(), rest),
                (_, Some(rest)) => (module[..module.len() - 1].to_vec(), rest),
                _ => (module.to_vec(), &path[..]),
            };
        full.extend(rest.split("::").map(str::to_owned));
        // A path that ends in `::` is what is left after a list's closing brace.
        full.last().filter(|last| !last.is_empty())?;
        (0..=full.len()).rev().map(|length| full[..length].to_vec()).find(|it| modules.contains(it))
    };
    paths.filter_map(resolve).filter(|used| used != module).collect()
}

#[test]
fn the_files_of_dos_import_one_another_without_a_ring() {
    let root = repository("src/machine/dos");
    let module_of = |path: &Path| -> Vec<String> {
        let path = path.strip_prefix(&root).unwrap().with_extension("");
        path.iter()
            .map(|name| name.to_str().unwrap().to_owned())
            .filter(|name| name != "mod")
            .collect()
    };
    let files: BTreeMap<_, _> =
        sources(&root).into_iter().map(|(path, text)| (module_of(&path), text)).collect();
    let modules = files.keys().cloned().collect();
    let mut left: BTreeMap<_, _> =
        files.iter().map(|(module, text)| (module, imports(module, text, &modules))).collect();
    assert!(left.values().map(BTreeSet::len).sum::<usize>() > 100);
    while let Some((&leaf, _)) =
        left.iter().find(|(_, used)| used.iter().all(|it| !left.contains_key(it)))
    {
        left.remove(leaf);
    }
    assert!(left.is_empty(), "these are in a ring, or above one: {:?}", left.keys());
}

#[test]
fn the_pure_crates_are_under_the_bans() {
    for name in PURE {
        let folder = repository(&format!("src/{name}"));
        assert!(
            fs::read_to_string(folder.join("Cargo.toml"))
                .unwrap()
                .contains("[lints]\nworkspace = true"),
            "{name}"
        );
        // A benchmark is a program of its own, which needs a clock.
        for (path, source) in sources(&folder)
            .into_iter()
            .filter(|(path, _)| !path.starts_with(folder.join("benches")))
        {
            assert!(!source.contains("clippy::disallowed"), "{} lifts a ban", path.display());
        }
    }
}
