//! `tests/run` installs every program that a test starts.

use crate::common::repository;
use std::fs;
use std::path::Path;

const ALWAYS_THERE: [&str; 2] = ["sh", "bash"];

fn programs_started_below(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| programs_started_below(&entry.unwrap().path()))
            .collect();
    }
    let source =
        path.extension().is_some_and(|end| end == "rs").then(|| fs::read_to_string(path).unwrap());
    let source = source.unwrap_or_default();
    let calls = ["Command::new", "xvfb.command"].map(|start| format!("{start}(\""));
    let named = calls.iter().flat_map(|call| source.split(call).skip(1));
    named.map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
}

#[test]
fn the_test_command_installs_every_program_that_a_test_starts() {
    let script = fs::read_to_string(repository("tests/run")).unwrap();
    let installed: Vec<_> =
        script.split([' ', '(', '\n']).filter_map(|word| Some(word.split_once(':')?.0)).collect();
    let started =
        ["src", "tests"].map(|folder| programs_started_below(&repository(folder))).concat();
    assert!(started.len() > 5);
    for program in started {
        assert!(
            installed.contains(&&*program) || ALWAYS_THERE.contains(&&*program),
            "tests/run lacks {program}"
        );
    }
}
