//! The probes and the benchmark workloads of `../shared`.

use crate::common::{Folder, shared};
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let sources: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|end| end == "asm")).collect();
    assert!(!sources.is_empty());
    sources
}

/// Runs it from its source, which must give no finding, and from a .com. Both must print `expected`.
fn expect_output(source: &Path, expected: &[u8]) {
    let folder = Folder::new();
    let (path, input) = (source.to_str().unwrap(), source.with_extension("in"));
    let com = format!("{}.com", source.file_stem().unwrap().display());
    folder.run(&["build", path, "-o", &com]).expect_code(0);
    for (program, dir) in [(path, &["--dir", "."][..]), (&com, &[])] {
        let stdin =
            if input.exists() { vec!["--stdin", input.to_str().unwrap()] } else { Vec::new() };
        let report = folder
            .run(&[&[program, "--stdout", "out", "--report", "-"], dir, &stdin].concat())
            .expect_code(0)
            .json();
        assert_eq!(
            folder.read("out").escape_ascii().to_string(),
            expected.escape_ascii().to_string(),
            "{program}"
        );
        assert_eq!(
            (report["findings"].to_string(), report["unsupported"].to_string()),
            ("[]".into(), "[]".into()),
            "{program}"
        );
    }
}

#[test]
fn every_probe_gives_its_expected_output() {
    let Some(folder) = shared("probes") else { return };
    for source in sources(&folder) {
        expect_output(&source, &fs::read(source.with_extension("out")).unwrap());
    }
}

#[test]
fn every_workload_prints_its_checksum() {
    let Some(folder) = shared("bench") else { return };
    let table = fs::read_to_string(folder.join("README.md")).unwrap();
    sources(&folder).par_iter().for_each(|source| {
        let row = table
            .lines()
            .find(|row| row.starts_with(&format!("| {} ", source.file_stem().unwrap().display())))
            .unwrap();
        expect_output(source, row.split('|').nth(2).unwrap().trim().as_bytes());
    });
}
