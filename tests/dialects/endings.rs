//! How a source starts and ends without DOS's help.

use serde_json::{Value, json};

use crate::common::Folder;

fn report(source: &str, code: i32) -> Value {
    let folder = Folder::new();
    folder.write("p.asm", source.replace(" | ", "\n"));
    folder.run(&["p.asm", "--report", "-", "--max-time", "1s"]).expect_code(code).json()
}

#[track_caller]
fn assert_ends(source: &str, dialect: &str, ended_by: &str, ax: u16) {
    let report = report(source, 0);
    let found = [
        &report["dialect"],
        &report["stop"],
        &report["ended_by"],
        &report["registers"]["ax"],
        &report["findings"],
    ];
    assert_eq!(json!(found), json!([dialect, "exit", ended_by, ax, []]), "{source}");
}

#[test]
fn a_bare_name_that_is_added_to_another_is_a_value() {
    assert_ends(
        "org 100h | mov ax, num1 | add ax, num2 | ret | num1 dw 5 | num2 dw 7",
        "emu8086",
        "dos",
        12,
    );
}

#[test]
fn a_hlt_that_no_instruction_follows_is_the_end() {
    assert_ends("org 100h | mov ax, 5 | mov bx, 10 | add ax, bx | hlt", "nasm", "hlt", 15);
    assert_ends("org 100h | mov ax, [five] | hlt | five: dw 5 | inc ax", "nasm", "hlt", 5);
    assert_ends("org 100h | hlt | mov ax, 4C00h | int 21h", "nasm", "dos", 0x4C00);
    assert_eq!(report("org 100h | cli | hlt", 126)["stop"], "fault");
}

#[test]
fn in_emu8086_any_hlt_is_the_end_and_so_is_the_end_of_the_code() {
    let emu = |source| format!("; dialect: emu8086 | {source}");
    assert_ends(&emu("org 100h | mov ax, 1 | hlt | inc ax | ret"), "emu8086", "hlt", 1);
    assert_ends(&emu("org 100h | mov ax, 2"), "emu8086", "end-of-code", 2);
    assert_ends(&emu("mov ax, 3"), "emu8086", "end-of-code", 3);
    assert_ends(&emu("mov ax, 4 | ret"), "emu8086", "end-of-code", 4);
    assert_ends(
        &emu(
            ".model small | .data | x dw 5 | .code | main proc | mov ax, @data | mov ds, ax | mov ax, x | ret | endp | end main",
        ),
        "emu8086",
        "end-of-code",
        5,
    );
}

#[test]
fn a_bin_starts_as_its_directives_say() {
    let plain = &report("#make_bin# | hlt", 0)["registers"];
    assert_eq!(
        json!([plain["cs"], plain["ds"], plain["ss"], plain["sp"], plain["cx"]]),
        json!([0x100, 0x100, 0x100, 0xFFFE, 0])
    );
    let source = "#make_bin# | #LOAD_SEGMENT=0500h# | #DS=2000h# | #BL=12# | #MEM=2000:0010,AB# | mov al, [10h] | add al, bl | hlt";
    assert_ends(source, "emu8086", "hlt", 0xBD);
    assert_eq!(report(source, 0)["registers"]["cs"], 0x500);
}

#[test]
fn a_hlt_that_may_be_meant_as_the_end_gets_a_warning() {
    let folder = Folder::with_program("call add_ten\nhlt\nadd_ten: add ax, 10\nret");
    assert!(
        folder.run(&["p.asm"]).stderr.starts_with("p.asm:3: warning: in NASM's dialect this `hlt`")
    );
    assert_eq!(
        folder.run(&["p.asm", "--dialect", "emu8086", "--report", "-"]).json()["registers"]["ax"],
        10
    );
}
