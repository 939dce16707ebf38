//! Findings that need keys, a boot, a scenario or a user who gives up.

use serde_json::json;

use crate::common::Folder;
use crate::common::tmux::Tmux;

/// Each finding's kind and line.
fn found(folder: &Folder, keys: &str) -> serde_json::Value {
    let report = folder.run(&["p.asm", "--keys", keys, "--max-time", "2s", "--report", "-"]).json();
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["kind"], it["line"]]))
        .collect()
}

const READ: &str = "mov ah, 0Ah\nmov dx, line\nint 21h\nmov ah, 9";

#[test]
fn a_line_is_read_past_its_buffer_only_if_it_is_that_long() {
    let folder = Folder::with_program(&format!(
        "{READ}\nmov dx, bye\nint 21h\nret\nline db 20, 0, 0, 0, 0\nbye db 'Goodbye$'"
    ));
    assert_eq!(
        (found(&folder, "abc<Enter>"), found(&folder, "ab<Enter>")),
        (json!([["out-of-bounds", 4]]), json!([]))
    );
}

#[test]
fn a_typed_line_is_printed_from_its_third_byte() {
    let printing = |from| {
        Folder::with_program(&format!(
            "{READ}\nmov dx, {from}\nint 21h\nret\nline db 9, 0\ntimes 10 db '$'"
        ))
    };
    assert_eq!(
        (found(&printing("line"), "a<Enter>"), found(&printing("line+2"), "a<Enter>")),
        (json!([["address-for-value", 6]]), json!([]))
    );
}

#[test]
fn a_boot_sector_needs_its_org_or_its_segment() {
    for (opening, findings) in [
        ("nop", json!([["missing-org", 2]])),
        ("org 7C00h", json!([])),
        ("push 07C0h\npop ds", json!([])),
    ] {
        let folder = Folder::new();
        folder.write("p.asm", format!("{opening}\nmov al, [letter]\nmov ah, 0Eh\nint 10h\njmp $\nletter db 'A'\ntimes 510-($-$$) db 0\ndw 0AA55h"));
        assert_eq!(found(&folder, ""), findings, "{opening}");
    }
}

#[test]
fn a_scenario_heeds_a_newer_kind_only_if_it_asks() {
    let overrun = "mov si, 2\nmov [pair+si], al\nret\npair db 1, 2\ncount dw 9";
    let overwrite = "xor di, di\nmov al, 4\nmov cx, 320\nrep stosb\nret";
    for (code, setting, kinds, exit_code) in [
        (overrun, "", "[]", 0),
        (overrun, "", "['out-of-bounds']", 0),
        (overrun, "all_findings = true", "[]", 1),
        ("mov ax, 13\nint 10h\nret", "", "[]", 0),
        ("mov ax, 13\nint 10h\nret", "all_findings = true", "[]", 1),
        (overwrite, "", "[]", 1),
        (overwrite, "", "['code-overwritten']", 0),
    ] {
        let folder = Folder::with_program(code);
        let stops = "expect.stop = ['exit', 'limit', 'fault']";
        folder.write("s.toml", format!("program = 'p.asm'\nmax_time = '1s'\n{setting}\n[[case]]\n{stops}\nexpect.findings = {kinds}"));
        folder.run(&["test", "s.toml"]).expect_code(exit_code);
    }
}

#[test]
fn leaving_a_program_that_hangs_says_where_and_leaving_one_that_listens_does_not() {
    for (test, hangs) in [("cmp bx, 1", true), ("mov ah, 1\nint 16h\ninc ax", false)] {
        let folder = Folder::with_program(&format!(
            "mov ax, 0E21h\nint 10h\nagain: {test}\njnz again\njmp again"
        ));
        let tmux = Tmux::start(&folder, (100, 30), "\"$LAB86\" p.asm --terminal; echo over=$?");
        tmux.wait_for("Ctrl+] leaves");
        tmux.send(&["C-]"]);
        assert_eq!(tmux.wait_for("over=0").contains("p.asm:5: jnz again"), hangs);
    }
}
