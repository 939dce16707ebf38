//! Findings, traces, scenarios, listings and new projects, in each dialect's own words.

use serde_json::json;

use crate::common::Folder;

const SUM: &str = "; sums a list
.model small
.stack 100h
.const
greeting db 'Hi$'
.data
list dw 10, 20, 30
total dw ?
.code
sum proc
    xor ax, ax
again:
    add ax, [si]
    add si, 2
    loop again
    ret
sum endp
main proc
    mov ax, @data
    mov ds, ax
    mov si, offset list
    mov cx, 3
    call sum
    mov total, ax
    mov ax, 4C00h
    int 21h
main endp
end main
";
const OTHERS: [&str; 3] = ["masm", "tasm", "emu8086"];

fn with_source(source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p.asm", source);
    folder
}

#[test]
fn every_new_project_passes_its_own_test() {
    for dialect in ["nasm", "masm", "tasm", "emu8086"] {
        for kind in ["--com", "--exe", "--boot"] {
            let folder = Folder::new();
            folder.run(&["new", "p", kind, "--dialect", dialect]).expect_code(0);
            folder.run(&["test", "p.toml"]).expect_code(0);
            let run = folder.run(&["p.asm", "--keys", "a", "--report", "-"]);
            assert_eq!(
                json!([run.json()["dialect"], run.json()["findings"]]),
                json!([dialect, []]),
                "{kind}"
            );
            assert!(!run.stderr.contains("warning"), "{}", run.stderr);
        }
    }
}

#[test]
fn a_scenario_calls_a_routine_and_reads_variables_of_a_group() {
    for dialect in OTHERS {
        let folder = with_source(SUM);
        folder.write("s.toml", format!("program = 'p.asm'\ndialect = '{dialect}'\nmax_build_time = '1s'
            [[case]]\nexpect.memory.total = 60
            [[case]]\ncall = {{ label = 'SUM', registers = {{ si = 'list', cx = 2 }}, memory.list = [4, 5] }}\nexpect.registers.ax = 9"));
        folder.run(&["test", "s.toml"]).expect_code(0);
    }
}

#[test]
fn a_fix_and_a_trace_are_in_the_sources_own_words() {
    for dialect in OTHERS {
        let folder = with_source(&SUM.replace("mov ds, ax", "mov es, ax"));
        let report =
            folder.run(&["p.asm", "--dialect", dialect, "--report", "-", "--trace", "t"]).json();
        let finding = &report["findings"][0];
        assert_eq!(json!([finding["kind"], finding["line"]]), json!(["ds-not-set", 13]));
        assert!(finding["fix"].as_str().unwrap().contains("mov ax, @data"));
        assert!(
            folder
                .text("t")
                .lines()
                .any(|line| line.contains("mov ds:[") && line.ends_with("p.asm:24")),
            "{}",
            folder.text("t")
        );
    }
}

#[test]
fn digits_in_a_labels_name_do_not_pass_for_the_origin() {
    let source = "mov dx, msg256\nmov ah, 9\nint 21h\nmov ax, 4C00h\nint 21h\nmsg256 db 'hi$'";
    assert_eq!(
        with_source(source).run(&["p.asm", "--report", "-"]).json()["findings"][0]["kind"],
        "missing-org"
    );
}

#[test]
fn a_listing_has_addresses_bytes_lines_and_symbols() {
    for output in ["p.exe", "p.obj"] {
        let folder = with_source(SUM);
        folder.run(&["build", "p.asm", "-o", output, "--listing", "p.lst"]).expect_code(0);
        let listing = folder.text("p.lst");
        let rows: Vec<_> = listing
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect();
        assert!(rows.contains(&"13 0002 03 04 add ax, [si]".into()), "{listing}");
        assert!(rows.iter().any(|row| row.starts_with("total ")), "{listing}");
    }
}

#[test]
fn the_option_wins_over_the_source_and_an_unknown_name_is_refused() {
    let folder = with_source("org 100h\nmov ax, seven\nret\nseven dw 7");
    let ax = |dialect| {
        folder.run(&["p.asm", "--dialect", dialect, "--report", "-"]).json()["registers"]["ax"]
            .clone()
    };
    assert_eq!((ax("emu8086"), ax("NASM")), (json!(7), json!(0x104)));
    assert!(folder.run(&["p.asm", "--dialect", "gas"]).expect_code(125).stderr.contains("emu8086"));
}
