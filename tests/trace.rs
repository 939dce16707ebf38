//! `--trace`, `lab86 trace-diff` and `--record`.

mod common;

use common::{Folder, X_WINS};
use serde_json::{Value, json};

const HELLO: &str = "start: mov dx, text\ncall say\nmov ah, 0\nint 16h\nmov [key], al\nret
say: call inner\nret\ninner: mov ah, 9\nint 21h\nret\ntext: db 'Hello', 27, '$'\nkey: db 0";

fn records(folder: &Folder, args: &[&str]) -> Vec<Value> {
    let run = folder.run(&[&["p.asm", "--trace", "-", "--trace-format", "jsonl"], args].concat());
    let mut lines: Vec<Value> =
        run.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.remove(0), json!({"format": "lab86-trace", "version": 1}));
    lines
}

fn texts(records: &[Value]) -> Vec<&str> {
    records.iter().map(|record| record["text"].as_str().unwrap()).collect()
}

#[test]
fn an_instruction_has_its_bytes_its_place_and_its_changes() {
    let folder = Folder::with_program("start: mov eax, 10041h\nmov [key], al\nret\nkey: db 0");
    let records = records(&folder, &[]);
    let segment = &records[0]["address"].as_str().unwrap()[..4];
    let first = json!({
        "step": 1, "kind": "instruction", "address": format!("{segment}:0100"), "bytes": "66B841000100",
        "text": "mov eax, 10041h", "label": "start", "file": "p.asm", "line": 2, "registers": {"eax": 0x10041},
    });
    assert_eq!(records[0], first);
    let key = u32::from_str_radix(segment, 16).unwrap() * 16 + 0x10A;
    assert_eq!(records[1]["memory"], json!([{"address": key, "bytes": "41"}]));
    let text = folder.run(&["p.asm", "--trace", "-"]).text();
    let line: Vec<_> = text.lines().next().unwrap().split_whitespace().skip(2).collect();
    assert_eq!(line.join(" "), "66B841000100 mov eax, 10041h eax=00010041 ; start p.asm:2");
}

#[test]
fn a_service_is_told_once_in_words_however_long_it_waits() {
    let folder = Folder::with_program(HELLO);
    let calls = records(&folder, &["--trace-services", "--keys", "<wait 1s>k"]);
    let words = ["int 21h ah=09h print \"Hello\\x1B\"", "int 16h ah=00h read key", "int 20h exit"];
    assert_eq!(texts(&calls), words);
    assert_eq!((&calls[1]["result"], &calls[1]["line"]), (&json!("\"k\""), &json!(5)));
    assert_eq!(records(&folder, &["--trace-services"])[1]["result"], "waiting");
    let missing =
        Folder::with_program("mov ax, 3D00h\nmov dx, name\nint 21h\nret\nname: db 'NO', 0");
    let open = &records(&missing, &["--trace-services"])[0];
    assert_eq!(open["text"], "int 21h ah=3Dh open \"NO\" to read");
    assert!(open["result"].as_str().unwrap().starts_with("error 2"));
}

#[test]
fn a_filter_keeps_just_its_part_of_the_whole_trace() {
    let folder = Folder::with_program(&format!("hlt\n{HELLO}"));
    let traced = |args: &[&str]| records(&folder, &[&["--keys", "<wait 200ms>k"], args].concat());
    let whole = traced(&[]);
    let part = |is_kept: &dyn Fn(&Value) -> bool| -> Vec<Value> {
        whole.iter().filter(|record| is_kept(record)).cloned().collect()
    };
    let is_service = |record: &Value| record["kind"] == "service";
    let in_say = |record: &Value| (9..=13).contains(&record["line"].as_u64().unwrap_or(0));
    assert_eq!(traced(&["--trace-services"]), part(&is_service));
    assert_eq!(traced(&["--trace-routine", "say"]), part(&in_say));
    assert_eq!(
        traced(&["--trace-routine", "say", "--trace-services"]),
        part(&|it| is_service(it) && in_say(it))
    );
    let in_range = |record: &Value| (6..=9).contains(&record["step"].as_u64().unwrap());
    assert_eq!(traced(&["--trace-range", "6..9"]), part(&in_range));
    assert_eq!(part(&in_range).len(), 4);
    let refused = folder.run(&["p.asm", "--trace", "t", "--trace-routine", "absent"]);
    refused.expect_refusal("no label `absent`");
}

#[test]
fn tracing_changes_nothing_and_counts_as_the_report_does() {
    let folder = Folder::new();
    let play = ["main", "--keys", X_WINS, "--report", "-"];
    let plain = folder.run(&play).json();
    assert_eq!(
        folder.run(&[&play[..], &["--trace", "t", "--trace-range", "..20000"]].concat()).json(),
        plain
    );
    folder.run(&[&play[..], &["--trace", "t", "--trace-services"]].concat());
    let last =
        folder.text("t").lines().last().unwrap().split_whitespace().next().unwrap().to_owned();
    assert_eq!(last, plain["instructions"].to_string());
}

#[test]
fn an_exception_follows_the_instruction_that_raised_it() {
    let records = records(&Folder::with_program("mov bl, 0\ndiv bl"), &[]);
    assert_eq!(texts(&records)[1..], ["div bl", "exception 00h divide error"]);
}

#[test]
fn trace_diff_finds_the_first_difference_in_either_format_and_ignores_moved_lines() {
    let folder = Folder::with_program(HELLO);
    let trace = |name: &str, format: &str, key: &str| {
        folder
            .run(&["p.asm", "--trace", name, "--trace-format", format, "--keys", key])
            .expect_code(0)
    };
    trace("a.txt", "text", "a");
    trace("a.json", "jsonl", "a");
    folder.write("p.asm", format!("; a comment\n{}", folder.text("p.asm")));
    trace("moved.txt", "text", "a");
    trace("moved.json", "jsonl", "a");
    trace("b.json", "jsonl", "b");
    for pair in [["a.txt", "moved.txt"], ["a.json", "moved.json"], ["a.txt", "a.json"]] {
        folder.run(&["trace-diff", pair[0], pair[1]]).expect_code(0);
    }
    let shown = folder.run(&["trace-diff", "a.txt", "b.json", "-C", "1"]).expect_code(1).text();
    let lines: Vec<_> = shown.lines().collect();
    assert_eq!((lines.len(), lines[2], lines[5]), (8, "--- a.txt", "+++ b.json"), "{shown}");
    assert!(lines[3].contains("-> \"a\"") && lines[6].contains("-> \"b\""), "{shown}");

    folder.write("short.txt", folder.text("a.txt").lines().next().unwrap());
    let shown = folder.run(&["trace-diff", "a.txt", "short.txt"]).expect_code(1).text();
    assert!(shown.contains("record 2") && shown.contains("short.txt ends here"), "{shown}");
    folder.write("new.json", "{\"format\":\"lab86-trace\",\"version\":2}\n");
    folder.run(&["trace-diff", "a.txt", "new.json"]).expect_refusal("needs a newer lab86");
}

#[test]
fn a_headless_recording_replays_from_any_folder_and_notices_a_change() {
    let code = "mov ah, 1\nint 21h\nmov ah, 3Ch\nxor cx, cx\nmov dx, name\nint 21h\nmov al, [82h]\nmov ah, 4Ch\nint 21h\nname: db 'SAVED', 0";
    let folder = Folder::with_program(code);
    folder.write("tests/keep", "");
    folder.run_piped(&["p.asm", "--record", "tests/r.toml", "--", "A"], b"\"").expect_code(65);
    folder.run(&["test", "tests/r.toml"]).expect_code(0);
    assert_eq!(folder.names(), ["p.asm", "tests"]);
    folder.write("p.asm", folder.text("p.asm").replace("mov ah, 1", "mov ah, 8"));
    folder.run(&["test", "tests/r.toml"]).expect_code(1);

    folder.run(&["vga", "--keys", "cX11<Enter>", "--record", "v.toml"]).expect_code(123);
    assert!(folder.text("v.toml").contains("v.golden.png"));
    folder.run(&["test", "v.toml"]).expect_code(0);
}

/// The program counts its polls, so its screen depends on the very step at which each key came.
#[cfg(unix)]
#[test]
fn a_game_played_by_hand_replays_to_the_instruction() {
    let folder = Folder::with_program(
        "mov ax, 0E3Eh\nint 10h\npoll: inc dx\nmov ah, 1\nint 16h\njz poll\nmov ah, 0\nint 16h\nint 29h
        mov cx, 4\ndigit: rol dx, 4\nmov al, dl\nand al, 15\nadd al, 'A'\nint 29h\nloop digit\njmp poll",
    );
    let script = "\"$LAB86\" p.asm --terminal --record r.toml --report played.json; echo finished";
    let tmux = common::tmux::Tmux::start(&folder, (80, 30), script);
    for (shown, key) in [(">", "1"), (">1", "2"), ("2", "C-]")] {
        tmux.wait_for(shown);
        tmux.send(&[key]);
    }
    tmux.wait_for("finished");
    assert!(folder.text("r.toml").contains("close = true"));
    let replayed = folder.run(&["test", "r.toml", "--json", "-"]).expect_code(0).json();
    let case = &replayed["results"][0]["cases"][0];
    assert_eq!(case["instructions"], folder.json("played.json")["instructions"]);
}
