//! The terminal front end, in tmux.
#![cfg(unix)]

mod common;

use common::tmux::Tmux;
use common::{Folder, succeed};

const SIZE: (u16, u16) = (80, 30);

/// Runs lab86 with its process id in `pid`, then says whether the line settings are as before.
fn start(folder: &Folder, size: (u16, u16), args: &str) -> Tmux {
    let script = format!(
        "before=$(stty -g); sh -c 'echo $$ > pid; exec \"$LAB86\" {args}'; code=$?
        [ \"$before\" = \"$(stty -g)\" ] && echo \"restored, code $code.\""
    );
    Tmux::start(folder, size, &script)
}

#[track_caller]
fn expect_restored(tmux: &Tmux, code: u8) -> String {
    let pane = tmux.wait_for("restored");
    assert!(pane.contains(&format!("code {code}.")), "{pane}");
    assert_eq!(
        tmux.ask(&["display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}#{wrap_flag}"]),
        "0011\n"
    );
    pane
}

#[test]
fn a_game_is_won_in_colour() {
    let folder = Folder::new();
    let tmux = start(&folder, SIZE, "");
    tmux.wait_for("c starts");
    tmux.send(&["cX11", "Enter", "C21", "Enter", "X12", "Enter", "C22", "Enter", "X13", "Enter"]);
    tmux.wait_for("X wins");
    assert!(tmux.ask(&["capture-pane", "-p", "-e"]).contains("\x1B[38;"));
    tmux.send(&["C-]"]);
    expect_restored(&tmux, 0);
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    let print = "mov ax, 0E40h\nint 10h\nmov ah, 0\nint 16h";
    for (ending, keys, code, said) in [
        ("mov ax, 4C03h\nint 21h", &["x"][..], 3, "@"),
        ("ud2", &["x"], 126, "invalid opcode"),
        ("jmp $", &["C-c", "C-c", "C-c"], 0, "@"),
        ("jmp $", &[], 143, "@"),
    ] {
        let folder = Folder::with_program(&format!("{print}\n{ending}"));
        let tmux = start(&folder, SIZE, "p.asm");
        tmux.wait_for("@");
        match keys {
            [] => {
                _ = succeed(
                    std::process::Command::new("sh")
                        .args(["-c", &format!("kill {}", folder.text("pid"))]),
                )
            }
            keys => tmux.send(keys),
        }
        assert!(expect_restored(&tmux, code).contains(said));
    }
}

#[test]
fn graphics_are_half_blocks_and_a_click_arrives() {
    // The reset comes first, since it would drop a click made as soon as the picture shows.
    let folder = Folder::with_program(
        "xor ax, ax\nint 33h\nmov ax, 12h\nint 10h
        again: mov ax, 5\nxor bx, bx\nint 33h\ntest bx, bx\njz again
        add cx, dx\nmov al, cl\nmov ah, 4Ch\nint 21h",
    );
    let tmux = start(&folder, SIZE, "p.asm");
    tmux.wait_for("▀▀▀");
    // Column 3 and row 2 of 80 by 30, whose middle is pixel 20, 24.
    tmux.send(&["-l", "\x1B[<0;3;2M\x1B[<0;3;2m"]);
    expect_restored(&tmux, 44);
}

#[test]
fn a_short_terminal_follows_the_cursor() {
    let folder = Folder::with_program(
        "mov ah, 2\nxor bx, bx\nmov dx, 1800h\nint 10h\nmov ax, 0E40h\nint 10h\njmp $",
    );
    assert!(start(&folder, (80, 24), "p.asm").wait_for("@").ends_with("@\n"));
}

#[test]
fn no_color_is_obeyed() {
    let folder = Folder::new();
    let tmux = Tmux::start(&folder, SIZE, "NO_COLOR=1 \"$LAB86\" main --keys cX99'<Enter>'");
    tmux.wait_for("Invalid command");
    assert!(!tmux.ask(&["capture-pane", "-p", "-e"]).contains('\x1B'));
}

#[test]
fn headless_output_to_a_terminal_is_utf8_and_only_text() {
    let folder =
        Folder::with_program("mov dx, text\nmov ah, 9\nint 21h\nret\ntext db 82h, 27, ']0;x$'");
    assert!(expect_restored(&start(&folder, SIZE, "p.asm --headless"), 0).starts_with("é←]0;x\n"));
}

#[test]
fn a_terminal_that_hangs_up_ends_the_run() {
    let folder = Folder::with_program("jmp $");
    let tmux = start(&folder, SIZE, "p.asm --terminal --report r.json");
    tmux.wait_for("leaves");
    drop(tmux);
    let report = || std::fs::read_to_string(folder.join("r.json")).ok();
    common::wait_for("the report", || report().filter(|report| report.contains("closed")));
}
