//! Dependencies point down the table in `ARCHITECTURE.md`.

use crate::common::repository;
use std::fs;
use std::path::Path;

/// Doors into the crate, which no part uses.
const ENTRANCES: [&str; 4] = ["main", "lib", "bare", "fuzz"];

/// The parts in each row of the first table.
fn rows() -> Vec<Vec<String>> {
    let page = fs::read_to_string(repository("ARCHITECTURE.md")).unwrap();
    let table = page
        .lines()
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

/// The part's source without its tests, which may use anything.
fn source(path: &Path) -> String {
    match path.file_stem().unwrap().to_str().unwrap() {
        "tests" | "testing" => String::new(),
        _ if path.is_dir() => {
            fs::read_dir(path).unwrap().map(|entry| source(&entry.unwrap().path())).collect()
        }
        _ if path.extension().is_some_and(|end| end == "rs") => fs::read_to_string(path)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned(),
        _ => String::new(),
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
    let rows = rows();
    let row_of = |part: &str| {
        rows.iter()
            .position(|row| row.iter().any(|listed| listed == part))
            .unwrap_or_else(|| panic!("`{part}` is not in the table"))
    };
    let mut uses = 0;
    for path in fs::read_dir(repository("src")).unwrap().map(|entry| entry.unwrap().path()) {
        let part = path.file_stem().unwrap().to_str().unwrap();
        if !ENTRANCES.contains(&part) && !path.join("Cargo.toml").exists() {
            for used in parts_named(&source(&path)).into_iter().filter(|&used| used != part) {
                assert!(row_of(used) > row_of(part), "`{part}` uses `{used}`");
                uses += 1;
            }
        }
    }
    assert!(uses > 100);
}
