//! The manual's commands run, its examples of findings give them, and its links lead somewhere.

use crate::common::{Folder, LAB86, repository};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// What lab86 exits with when it cannot do what it was asked.
const REFUSED: i32 = 125;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.is_file())
        .chain(["README.md", "ARCHITECTURE.md"].map(repository))
        .collect()
}

/// A folder with each file that the manual's commands name and do not make.
fn desk() -> Folder {
    let folder = Folder::new();
    let segmented =
        "segment code\n..start: mov ax, 4C00h\nint 21h\nsegment stack stack\nresb 256\n";
    for name in ["main", "game", "add", "edit", "course/main", "D/main"] {
        folder.write(&format!("{name}.asm"), segmented);
    }
    folder.write("io.asm", "segment code\nret\n");
    folder.write("submissions/one.asm", "org 100h\nret\n");
    folder.write("submissions/two.asm", "org 100h\njmp $\n");
    folder.run(&["build", "edit.asm"]).expect_code(0);
    folder.run(&["games", "--export", "asm"]).expect_code(0);
    fs::create_dir(folder.join("roms")).unwrap();
    for trace in ["good.trace", "bad.trace"] {
        folder.run(&["main.asm", "--trace", trace]).expect_code(0);
    }
    folder
}

/// The indented lines that call lab86, without the words that explain them.
fn commands(page: &str) -> impl Iterator<Item = &str> {
    let lines = page.lines().filter_map(|line| line.strip_prefix("    ")?.split("   ").next());
    lines.filter(|line| line.split(' ').any(|word| word == "lab86"))
}

#[test]
#[cfg(unix)]
fn every_command_in_the_manual_runs() {
    let path = format!(
        "{}:{}",
        std::path::Path::new(LAB86).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut count = 0;
    for page in pages() {
        let (text, folder) = (fs::read_to_string(&page).unwrap(), desk());
        if !text.contains("lab86 new hello") {
            folder.run(&["new", "hello"]).expect_code(0);
        }
        for command in commands(&text) {
            // These stay until the user leaves, and have tests of their own. Here only their words are checked.
            let stays = ["lab86 debug", "--watch"].iter().any(|words| command.contains(words));
            let command = if stays {
                command.replacen(" -- ", " --help -- ", 1) + " --help"
            } else {
                command.to_owned()
            };
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &command])
                .current_dir(folder.path())
                .env("PATH", &path)
                .env("HOME", folder.path())
                .env_remove("DISPLAY");
            let output = shell.stdin(Stdio::null()).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(
                output.status.code().is_some_and(|code| code < REFUSED)
                    && !stderr.contains("error"),
                "{}: {command}\n{stderr}",
                page.display()
            );
            count += 1;
        }
    }
    assert!(count > 25, "only {count} commands were found");
}

#[test]
fn each_example_of_a_finding_gives_that_finding() {
    let page = fs::read_to_string(repository("docs/findings.md")).unwrap();
    let sections: Vec<_> = page.split("\n## ").skip(1).collect();
    assert_eq!(sections.len(), 21);
    for section in sections {
        let (kind, folder) = (section.lines().next().unwrap(), Folder::new());
        folder.write(
            "main.asm",
            section.split("```nasm\n").nth(1).unwrap().split("```").next().unwrap(),
        );
        let cpu = if kind == "not-8086" { "8086" } else { "386" };
        let report =
            folder.run(&["main.asm", "--cpu", cpu, "--max-time", "1s", "--report", "-"]).json();
        let kinds: Vec<_> =
            report["findings"].as_array().unwrap().iter().map(|finding| &finding["kind"]).collect();
        assert_eq!(kinds, [kind]);
    }
}

#[test]
fn every_link_within_the_project_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for target in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(
                target.contains("://") || page.parent().unwrap().join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}
