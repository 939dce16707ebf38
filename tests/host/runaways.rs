//! Programs that would take a host's disk or time, and are stopped.

use std::fs;

use crate::common::{Folder, Running, repository, wait_for};

fn with_runaway(name: &str) -> Folder {
    let folder = Folder::new();
    fs::copy(repository(&format!("tests/host/runaways/{name}")), folder.join(name)).unwrap();
    folder
}

/// Before their work was counted, these ran through all of their 30 million steps.
#[test]
fn the_work_of_services_and_built_in_commands_counts_towards_a_case() {
    for name in ["tmpf.asm", "seekw.asm", "loop.bat"] {
        let folder = with_runaway(name);
        folder.write("s.toml", "max_output = 0\n[[case]]\nname = 'ends'\nexpect.exit = 0");
        let results =
            folder.run(&["test", "s.toml", "--program", name, "--json", "-"]).expect_code(1).json();
        let case = &results["results"][0]["cases"][0];
        assert!(
            case["failures"][0]["message"].as_str().unwrap().contains("more than a PC could"),
            "{case}"
        );
        assert!(case["instructions"].as_u64().unwrap() < 1_000_000, "{case}");
    }
}

#[test]
fn a_run_stops_before_it_adds_too_many_bytes() {
    let folder = with_runaway("fw.asm");
    for (options, cap) in [(&[][..], 256 << 20), (&["--max-disk", "1000000"], 1_000_000)] {
        let finished = folder.run(&[&["fw.asm"], options].concat()).expect_code(124);
        assert!(
            finished.stderr.contains(&format!("{cap} bytes to drive C:; --max-disk raises")),
            "{}",
            finished.stderr
        );
        assert_eq!(folder.join("OUT.DAT").metadata().unwrap().len(), cap / 0xFFFF * 0xFFFF);
        fs::remove_file(folder.join("OUT.DAT")).unwrap();
    }
}

#[test]
fn a_run_stops_before_it_adds_too_many_files_unless_the_cap_is_lifted() {
    let folder = with_runaway("mkd.asm");
    let finished = folder.run(&["mkd.asm"]).expect_code(124);
    assert!(finished.stderr.contains("--max-files raises"), "{}", finished.stderr);
    assert_eq!(folder.names().len(), 1 + 10_000);

    let folder = with_runaway("mkd.asm");
    folder.run(&["mkd.asm", "--max-files", "0", "--max-instructions", "100000"]).expect_code(124);
    assert!(folder.names().len() > 1 + 10_000);
}

#[test]
fn what_is_deleted_or_emptied_comes_back() {
    let folder = Folder::new();
    folder.write("go.bat", "@echo off\nfor %%n in (1 2 3 4 5) do call once");
    folder.write("once.bat", "echo 12345678>a\necho 12345678>a\ndel a");
    folder.run(&["go.bat", "--max-disk", "10", "--max-files", "1"]).expect_code(0);
    folder.run(&["go.bat", "--max-disk", "9"]).expect_code(124);
}

#[test]
fn saving_an_incbin_file_starts_the_program_again_even_if_it_was_missing() {
    let folder =
        Folder::with_program("mov dx, text\nmov ah, 9\nint 21h\nret\ntext: incbin 'text.bin'");
    let log = || fs::File::options().append(true).create(true).open(folder.join("log")).unwrap();
    let _running =
        Running::start(folder.command(&["p.asm", "--watch"]).stdout(log()).stderr(log()));
    let wait = |text: &str| wait_for(text, || folder.text("log").contains(text).then_some(()));
    wait("text.bin");
    for text in ["first", "and second"] {
        folder.write("text.bin", format!("{text}$"));
        wait(text);
    }
}
