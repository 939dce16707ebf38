//! When the host fails or the user interrupts, the last good files stay and no student is blamed.

use std::process::{Command, Stdio};

use crate::common::tmux::Tmux;
use crate::common::{Finished, Folder, LAB86, Running, succeed, wait_for};

/// Runs lab86 after `limits`, which are shell commands.
fn run_under(limits: &str, folder: &Folder, arguments: &str) -> Finished {
    let script = format!("trap '' XFSZ; {limits}; exec \"$0\" {arguments}");
    let output = Command::new("sh")
        .args(["-c", &script, LAB86])
        .current_dir(folder.path())
        .output()
        .unwrap();
    Finished {
        code: output.status.code(),
        stdout: output.stdout,
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// No file can then pass 1 KiB.
const FULL_DISK: &str = "ulimit -f 2";

fn signal(name: &str, process: &str) {
    succeed(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]));
}

#[test]
fn a_full_disk_leaves_the_last_good_file() {
    let folder = Folder::new();
    folder.assemble("p", "mov cx, 3000\nmov ah, 2\nmov dl, '#'\nagain: int 21h\nloop again\nret");
    folder.write("s.toml", "program = 'p.com'\n[[case]]\nname = 'ends'\nexpect.exit = 0");
    folder.write("out", "good");
    for command in [
        "p.com --trace",
        "p.com --screen",
        "p.com --stdout",
        "p.com --screenshot",
        "test s.toml --html",
    ] {
        let finished = run_under(FULL_DISK, &folder, &format!("{command} out")).expect_code(125);
        assert!(finished.stderr.contains("cannot write"), "{}", finished.stderr);
        assert_eq!(
            (folder.text("out"), folder.names()),
            ("good".into(), ["out", "p.com", "s.toml"].map(String::from).into()),
            "{command}"
        );
    }
}

#[test]
fn a_full_disk_under_a_program_is_not_the_programs_own_ending() {
    let folder = Folder::new();
    folder.write("big", [0; 5000]);
    let finished = run_under(FULL_DISK, &folder, "shell -c 'copy big two' -c ver").expect_code(125);
    assert!(finished.stderr.contains("the host failed"), "{}", finished.stderr);
}

#[test]
fn a_host_that_cannot_read_a_submission_gives_no_marks() {
    let folder = Folder::new();
    folder.assemble("one", "ret");
    folder.write("s.toml", "[[case]]\nname = 'ends'\nexpect.exit = 0");
    folder.write("marks.csv", "good");
    // The three standard streams and the results' scratch file leave no handle for the submission.
    let finished =
        run_under("ulimit -n 4", &folder, "test s.toml --program one.com --csv marks.csv");
    finished.expect_refusal("no marks were written: cannot read one.com");
    assert_eq!(folder.text("marks.csv"), "good");
}

#[test]
fn an_interrupted_grading_leaves_the_last_report_and_nothing_temporary() {
    let (folder, temporary) = (Folder::with_program("again: inc ax\njmp again"), Folder::new());
    folder.write("s.toml", "program = 'p.asm'\nmax_time = 0\nfiles = { 'A.TXT' = 'a' }\n[[case]]\nname = 'ends'\nexpect.exit = 0");
    folder.write("marks.csv", "good");
    let mut command = folder.command(&["test", "s.toml", "--csv", "marks.csv"]);
    let mut running = Running::start(command.env("TMPDIR", temporary.path()).stdout(Stdio::null()));
    std::thread::sleep(std::time::Duration::from_millis(500));
    // As Ctrl+C, which a test that was started in the background would ignore.
    signal("TERM", &running.0.id().to_string());
    assert_eq!(running.wait().code(), None);
    assert_eq!(
        (folder.text("marks.csv"), folder.names().len(), temporary.names().len()),
        ("good".into(), 3, 0)
    );
}

#[test]
fn the_debugger_ends_when_its_terminal_closes() {
    let folder = Folder::with_program("ret");
    // With the signal ignored, only the terminal itself can tell.
    let tmux =
        Tmux::start(&folder, (100, 30), "trap '' HUP; \"$LAB86\" debug p.asm; echo $? >code; exit");
    tmux.wait_for("Registers");
    drop(tmux);
    wait_for("the debugger to end", || {
        (folder.join("code").exists() && folder.text("code") == "125\n").then_some(())
    });
}
