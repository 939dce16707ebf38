//! The registers and variables at a run's end, and step by step.

use serde_json::json;

use crate::common::Folder;

const SWAP: &str =
    "mov ax, [marks]\nxchg al, ah\nmov [marks], ax\nmov word [2000h], 0034h\npush ax\nhlt
marks db 45, -3\nbig dw 65000\ntext db '<b>|*', 13, '$'";

/// Each line, with its runs of spaces made one.
fn rows(text: &str) -> Vec<String> {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[track_caller]
fn assert_has_rows(text: &str, wanted: &[&str]) {
    for row in wanted {
        assert!(rows(text).iter().any(|own| own == row), "no {row:?} in\n{text}");
    }
}

#[test]
fn a_source_that_shows_nothing_shows_its_state() {
    let run = Folder::with_program(SWAP).run(&["p.asm"]).expect_code(0);
    assert_has_rows(
        &run.stderr,
        &[
            "AX 2DFDh* 11773 11773 AH=2Dh (45) AL=FDh (253)",
            "CF carry 0",
            "marks 2 bytes before 45, -3",
            "after -3*, 45*",
            "big word both 65000 (FDE8h)",
            "text 7 bytes both '<b>|*', 13, '$'",
            "after 34*, 00",
        ],
    );
    assert!(
        run.stdout.is_empty()
            && run.stderr.contains("halted at p.asm:7")
            && run.stderr.matches(":2000 ").count() == 1,
        "{}",
        run.stderr
    );
    assert!(!run.stderr.contains(":FFF"), "the stack is no result: {}", run.stderr);
}

#[test]
fn a_program_that_prints_or_has_no_source_shows_none() {
    let folder = Folder::with_program("mov ah, 2\nmov dl, ' '\nint 21h\nret");
    folder.assemble("quiet", "ret");
    assert_eq!([folder.run(&["p.asm"]).stderr, folder.run(&["quiet.com"]).stderr], ["", ""]);
}

#[test]
fn the_state_is_written_as_its_extension_says_with_the_programs_text_as_text() {
    let folder = Folder::with_program(SWAP);
    for (name, changed, text) in [
        ("s.txt", "-3*", "'<b>|*'"),
        ("s.md", "**-3**", r"'\<b\>\|\*'"),
        ("s.HTML", "<mark>-3</mark>", "&lt;b&gt;|*"),
    ] {
        assert_eq!(folder.run(&["p.asm", "--state", name]).expect_code(0).stderr, "");
        assert!(
            folder.text(name).contains(changed) && folder.text(name).contains(text),
            "{}",
            folder.text(name)
        );
    }
    assert_eq!(folder.run(&["p.asm", "--state", "-"]).text(), folder.text("s.txt"));
}

#[test]
fn the_report_has_each_variable_unsigned() {
    let report = Folder::with_program(SWAP).run(&["p.asm", "--report", "-"]).json();
    assert_eq!(
        report["variables"][0],
        json!({"name": "marks", "size": 1, "before": [45, 253], "after": [253, 45]})
    );
    assert_eq!(report["variables"][1]["size"], 2);
}

#[test]
fn a_program_that_goes_astray_shows_that_moment() {
    // As an instruction, the data counts AX up.
    let folder = Folder::with_program("mov ax, 15\nmov [sum], ax\ntext db '@@@@'\nsum dw 0");
    let state = folder.run(&["p.asm", "--state", "-", "--max-time", "1s"]).text();
    assert!(
        state.contains("went astray at p.asm:4")
            && rows(&state).iter().any(|row| row.starts_with("AX 000Fh* 15")),
        "{state}"
    );
}

#[test]
fn structures_and_reals_show_as_they_were_declared() {
    let folder = Folder::new();
    folder.write("p.asm", ".model small\n.stack\npoint struct\nx sword ?\ny byte ?\npoint ends\n.data\nends_ point <-1, 2>, <3, 4>\nhalf dd 0.5\n.code\n.startup\ninc ends_.y\nfld half\n.exit\nend");
    let state = folder.run(&["p.asm", "--state", "-"]).text();
    assert_has_rows(
        &state,
        &[
            "ends_[0].x word both -1 (FFFFh)",
            "after 3 (03h)*",
            "ends_[1].y byte both 4 (04h)",
            "half dword both 0.5 (3F000000h)",
            "ST(0) 0.5",
        ],
    );
}

#[test]
fn a_table_has_a_row_for_each_step() {
    let table = Folder::with_program(SWAP)
        .run(&["p.asm", "--trace", "-", "--trace-format", "table"])
        .text();
    let lines: Vec<_> = table.lines().collect();
    assert_eq!(
        lines[0],
        "step,address,line,instruction,AX,BX,CX,DX,SI,DI,BP,SP,CS,DS,ES,SS,IP,CF,ZF,SF,OF,PF,AF,DF,IF,TF,memory"
    );
    assert!(
        lines[2].contains(",3,\"xchg ah, al\",2DFDh,")
            || lines[2].contains(",3,\"xchg al, ah\",2DFDh,"),
        "{table}"
    );
    assert_eq!((lines.len(), lines[3].rsplit(',').next()), (7, Some("[marks]=FD 2D")));
}

#[test]
fn a_list_keeps_its_hex_and_a_result_shows_each_way_that_it_may_be_meant() {
    let code = "mov ax, 3\nint 10h\nmov word [copy], 'Hi'\nret\nlist dw 1234h, 7\ncopy db 0, 0";
    let run = Folder::with_program(code).run(&["p.asm"]);
    assert_has_rows(
        &run.stderr,
        &["list 2 words both 1234h, 0007h", "after 72*, 105*", "in hex 48h, 69h", "as text 'Hi'"],
    );
}

#[test]
fn a_program_that_never_starts_has_no_state_to_write() {
    let folder = Folder::with_program("mov ax");
    folder.write("report.md", "mine");
    folder.run(&["p.asm", "--state", "report.md"]).expect_code(125);
    assert_eq!(folder.text("report.md"), "mine");
}
