//! No output destroys an input, a source or another output.

use std::fs;

use crate::common::Folder;

const SCENARIO: &str = "program = 'p.asm'\n[[case]]\nname = 'ends'\nexpect.exit = 0\n";

/// `p.asm`, which has an include and an `incbin` file and reads `data.txt`; and a scenario for it.
fn desk() -> Folder {
    let folder = Folder::with_program(
        "mov ax, 3D00h\nmov dx, name\nint 21h\nxchg bx, ax\nmov ah, 3Fh\nmov cx, 1\nint 21h
         %include 'ending.txt'\nname db 'DATA.TXT', 0\nincbin 'sprite.bin'",
    );
    for (name, text) in [
        ("ending.txt", "int 20h"),
        ("sprite.bin", "xy"),
        ("data.txt", "1"),
        ("hello.asm", "ret"),
        ("s.toml", SCENARIO),
    ] {
        folder.write(name, text);
    }
    folder
}

#[track_caller]
fn refuses(folder: &Folder, command: &str, spared: &str, cause: &str) {
    let before = folder.read(spared);
    let finished = folder.run(&command.split(' ').collect::<Vec<_>>()).expect_code(125);
    assert!(finished.stderr.contains(cause), "{command}: {}", finished.stderr);
    assert_eq!(folder.read(spared), before, "{command}");
}

#[test]
fn an_option_that_lacks_its_name_does_not_take_the_source() {
    let folder = desk();
    for option in
        ["--trace", "--report", "--record", "--screen", "--screenshot", "--audio", "--stdout"]
    {
        refuses(
            &folder,
            &format!("{option} hello.asm"),
            "hello.asm",
            "hello.asm is an assembly source",
        );
    }
    folder.write("game.com", [0xC3]);
    refuses(&folder, "--trace game.com", "game.com", "is a program");
    folder.write("t.toml", SCENARIO);
    refuses(&folder, "test --csv t.toml s.toml", "t.toml", "is a scenario");
}

#[test]
fn a_run_that_fails_and_a_build_spare_another_source() {
    let folder = desk();
    refuses(&folder, "run helo.asm --screen hello.asm", "hello.asm", "an assembly source");
    refuses(&folder, "build -o hello.asm p.asm", "hello.asm", "an assembly source");
}

#[test]
fn no_command_writes_over_an_include_an_incbin_file_or_a_hard_link() {
    let folder = desk();
    fs::hard_link(folder.join("p.asm"), folder.join("twin.txt")).unwrap();
    for input in ["ending.txt", "sprite.bin", "twin.txt"] {
        for command in [
            "p.asm --report",
            "p.asm --keys <oops> --screen",
            "build p.asm -o",
            "test s.toml --csv",
        ] {
            refuses(&folder, &format!("{command} {input}"), input, "is one of the inputs");
        }
    }
    folder.write("p.asm", "oops oops\nincbin 'sprite.bin'");
    refuses(&folder, "p.asm --screen sprite.bin", "sprite.bin", "is one of the inputs");
}

#[test]
fn a_file_that_the_program_read_is_an_input() {
    let folder = desk();
    for command in ["p.asm --stdout", "p.asm --screen", "test s.toml --json"] {
        refuses(&folder, &format!("{command} data.txt"), "data.txt", "is one of the inputs");
    }
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let folder = desk();
    folder
        .run(&["p.asm", "--screen", "out", "--trace", "./out"])
        .expect_refusal("two outputs would go to");
    assert!(!folder.join("out").exists());
}

#[test]
fn a_report_spares_the_program_and_a_submission_but_replaces_an_earlier_report() {
    let folder = desk();
    refuses(&folder, "test s.toml --csv p.asm", "p.asm", "is an assembly source");
    refuses(&folder, "test s.toml --csv s.toml", "s.toml", "is one of the inputs");
    refuses(&folder, "build p.asm --listing p.asm", "p.asm", "is one of the inputs");
    folder.write("one/p.asm", "org 100h\nret");
    folder.write("one/notes.txt", "mine");
    refuses(
        &folder,
        "test s.toml --program one --csv one/notes.txt",
        "one/notes.txt",
        "a folder that is tested",
    );
    for format in ["--csv", "--json", "--junit", "--html"].repeat(2) {
        folder
            .run(&["test", "s.toml", "--program", "one", format, &format!("one/{format}")])
            .expect_code(0);
    }
}

#[test]
fn a_recording_replaces_only_one_that_nobody_has_edited() {
    let folder = desk();
    refuses(&folder, "p.asm --record s.toml", "s.toml", "is not a recording");
    for _ in 0..2 {
        folder.run(&["p.asm", "--record", "r.toml"]).expect_code(0);
    }
    folder.write("r.toml", folder.text("r.toml").replace("as recorded", "my case"));
    refuses(&folder, "p.asm --record r.toml", "r.toml", "is not a recording");

    fs::copy(
        crate::common::repository("tests/fixtures/v1/recording.toml"),
        folder.join("old.toml"),
    )
    .unwrap();
    folder.run(&["p.asm", "--record", "old.toml"]).expect_code(0);
}

#[test]
fn a_recording_leaves_a_picture_that_is_not_its_own() {
    let folder = Folder::with_program("mov ax, 13h\nint 10h\nret");
    folder.write("r.golden.png", "the teacher's");
    for _ in 0..2 {
        folder.run(&["p.asm", "--record", "r.toml"]).expect_code(0);
    }
    assert_eq!(folder.names(), ["p.asm", "r.2.golden.png", "r.golden.png", "r.toml"]);
    assert_eq!(folder.text("r.golden.png"), "the teacher's");
    folder.run(&["test", "r.toml"]).expect_code(0);
}

#[test]
fn only_the_scenarios_own_program_replaces_its_golden_files() {
    let printing = |letter| format!("org 100h\nmov al, '{letter}'\nint 29h\nret");
    let folder = Folder::new();
    folder.write("s.toml", format!("{SCENARIO}expect.golden.screen = 'golden/screen.txt'"));
    folder.write("p.asm", printing('T'));
    folder.write("student.asm", printing('S'));
    folder.run(&["test", "s.toml", "--update", "--program", "student.asm"]).expect_code(0);
    assert_eq!(folder.text("golden/screen.txt"), "S\n");
    folder.run(&["test", "s.toml", "--update", "--program", "p.asm"]).expect_code(0);
    assert_eq!(folder.text("golden/screen.txt"), "T\n");
    refuses(
        &folder,
        "test s.toml --update --program student.asm",
        "golden/screen.txt",
        "delete it first",
    );
    refuses(
        &folder,
        "test s.toml --csv golden/screen.txt",
        "golden/screen.txt",
        "is one of the inputs",
    );
}

#[test]
fn a_new_program_that_cannot_be_written_whole_leaves_no_file() {
    let folder = Folder::new();
    // With `.asm` this is as long as a name can be.
    folder.run(&["new", &format!("course/{}", "n".repeat(251))]).expect_refusal("cannot write");
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
#[cfg(unix)]
fn links_pipes_devices_and_permissions_stay_what_they_are() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;

    let folder = Folder::with_program("mov al, 'A'\nint 29h\nret");
    folder.write("real", "old");
    fs::set_permissions(folder.join("real"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real", folder.join("link")).unwrap();
    folder
        .run(&["p.asm", "--screen", "link", "--report", "/dev/null", "--trace", "/dev/null"])
        .expect_code(0);
    assert!(folder.join("link").is_symlink());
    assert_eq!(
        (folder.text("real"), folder.join("real").metadata().unwrap().permissions().mode() & 0o777),
        ("A\n".into(), 0o600)
    );

    let script = "mkfifo pipe; cat pipe >copy & \"$0\" p.asm --screen pipe; wait; \"$0\" p.asm --screen /dev/stdout >>copy";
    crate::common::succeed(
        Command::new("sh").args(["-c", script, crate::common::LAB86]).current_dir(folder.path()),
    );
    assert_eq!(folder.text("copy"), "A\nA\n");
    assert!(folder.join("pipe").metadata().unwrap().file_type().is_fifo());

    symlink("p.asm", folder.join("disguise")).unwrap();
    refuses(&folder, "--report disguise", "p.asm", "an assembly source");
}
