use super::{Run, program, setup};
use crate::dos::Startup;
use crate::pc::{Limit, Stop};

fn batch(text: &str) -> super::Setup {
    setup().file("go.bat", format!("@echo off\r\n{}", text.replace(" // ", "\r\n")))
}

fn lines(run: &Run) -> Vec<&str> {
    run.output.lines().collect()
}

fn prompt(setup: super::Setup) -> Run {
    setup.startup(Startup::Shell { commands: None })
}

#[test]
fn a_batch_file_has_arguments_variables_and_labels() {
    let run = batch(
        r#"set n=%0 // :Next // if "%1"=="" goto END // echo %n% %1 100%% // shift // goto next // :end"#,
    );
    assert_eq!(lines(&run.commands(&["go a,b"])), ["go a 100%", "go b 100%"]);
}

#[test]
fn call_returns_and_a_plain_name_does_not() {
    let run = batch("call two 1 // echo back // two 2 // echo never").file("two.bat", "echo %1");
    assert_eq!(lines(&run.commands(&["go", "echo"])), ["1", "back", "2", "ECHO is on"]);
}

#[test]
fn if_tests_errorlevels_and_files() {
    let run = batch(
        r"three // if errorlevel 3 if not errorlevel 4 echo three // if exist *.com echo com // if exist sub echo no
        if exist sub\nul echo sub // if not exist none\nul echo none // if a == A echo no",
    );
    let run = run.file("three.com", program("dos 4C03h")).file("sub/f", "").commands(&["go"]);
    assert_eq!((lines(&run), run.exit_code()), (vec!["three", "com", "sub", "none"], 3));
}

#[test]
fn for_goes_through_words_and_wildcards() {
    let run = batch(r"for %%f in (x sub\*.t) do echo %%f").file("sub/b.t", "").file("sub/a.t", "");
    assert_eq!(lines(&run.commands(&["go"])), ["x", r"sub\A.T", r"sub\B.T"]);
}

#[test]
fn with_echo_on_each_line_follows_the_prompt() {
    assert_eq!(
        setup().file("go.bat", "echo.\n@rem").commands(&["go"]).output,
        "\r\nC:\\>echo.\r\n\r\n"
    );
}

#[test]
fn a_batch_file_runs_however_it_was_saved() {
    let text = "@echo off\r\ngoto a\r\necho no\r\n:a\r\necho é\r\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(unit).collect()
    };
    let saved: [Vec<u8>; 8] = [
        text.replace(' ', "\u{A0}").into(),
        text.replace("\r\n", "\n").trim_end().into(),
        text.replace("\r\n", "\r").into(),
        format!("\u{FEFF}{text}").into(),
        format!("{text}\x1Ajunk").into(),
        text::cp437::encode(text),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for file in saved {
        assert_eq!(setup().file("GO.BAT", file).commands(&["go"]).output, "\u{82}\r\n");
    }
}

#[test]
fn endless_batch_files_meet_a_limit() {
    let mut run = batch(":a // goto a").commands(&["go"]);
    assert!(matches!(run.stop, Stop::Limit(Limit::Work | Limit::Time(_))));
    run = batch("call go").commands(&["go"]);
    assert_eq!(lines(&run), ["Batch files nested too deeply: the limit is 64"]);
}

#[test]
fn ctrl_c_offers_to_end_a_batch_file() {
    let run = batch("pause // echo never").keys("<Ctrl+C>y").commands(&["go", "echo after"]);
    assert_eq!(
        lines(&run),
        ["Press any key to continue . . .^C", "Terminate batch job (Y/N)? Y", "after"]
    );
}

#[test]
fn redirection_and_pipes_reach_programs() {
    let copy = program(
        "xor bx, bx | mov cx, 99 | mov dx, buffer | dos 3F00h | mov cx, ax | inc bx | dos 4000h",
    );
    let commands = ["echo one>a", "echo two>>a", "cat<a|cat>b", "echo gone > nul", "type b | cat"];
    let mut run = setup().file("cat.com", copy).commands(&commands);
    assert_eq!((run.file("b").as_str(), lines(&run)), ("one\r\ntwo\r\n", vec!["one", "two"]));
}

#[test]
fn files_are_copied_joined_renamed_and_deleted() {
    let commands = [
        "md sub",
        "copy *.t sub>nul",
        "cd sub",
        "copy/b a.t + b.t c.t>nul",
        "ren ?.t *.u",
        "del a.*",
        "dir/b",
        "cd..",
        "rd sub",
        "cd",
    ];
    let mut run = setup().file("a.t", "1\x1A").file("b.t", "2").commands(&commands);
    assert_eq!(lines(&run), ["B.U", "C.U", "Directory not empty, or access denied", r"C:\"]);
    assert_eq!(run.file(r"sub\c.u"), "1\x1A2");
}

#[test]
fn copying_never_destroys_its_source() {
    let mut run =
        setup().file("a", "1").file("b", "2").commands(&["copy a a", "copy b+a a", "type a>>a"]);
    assert_eq!(lines(&run), ["File cannot be copied onto itself"; 2]);
    assert_eq!(run.file("a"), "11");
}

#[test]
fn copy_con_ends_at_ctrl_z() {
    assert_eq!(
        setup().keys("hi<Enter><Ctrl+Z><Enter>").commands(&["copy con a"]).file("a"),
        "hi\r\n"
    );
}

#[test]
fn a_long_name_is_listed_and_can_be_typed() {
    let run = setup().file("my notes.text", "hi").commands(&[
        "dir",
        r#"type "My Notes.text""#,
        "type mynote~1.tex",
    ]);
    assert!(
        run.output.contains("MYNOTE~1 TEX         2 01-01-00  12:00p  my notes.text\r\n"),
        "{}",
        run.output
    );
    assert!(run.output.ends_with("hihi"));
}

#[test]
fn programs_are_found_along_the_path_and_see_the_variables() {
    let first = program("mov ds, [2Ch] | mov dx, 23 | mov bx, 1 | mov cx, 9 | dos 4000h");
    assert_eq!(
        setup().file("bin/env.com", first).commands(&[r"path \bin", "env"]).output,
        r"PATH=\BIN"
    );
}

#[test]
fn an_unknown_last_command_fails_the_run() {
    let run = setup().commands(&["nothing here"]);
    assert_eq!((lines(&run), run.exit_code()), (vec!["Bad command or file name - nothing"], 1));
}

#[test]
fn nasm_is_the_callers_job_unless_the_folder_has_one() {
    let mut run = setup().commands(&[r#"nasm -f obj "a b""#]);
    let Stop::Tool(request) = &run.stop else { panic!("{:?}", run.stop) };
    assert_eq!((request.tool, request.arguments.join("|")), ("NASM", "-f|obj|a b".into()));
    run.machine.dos_mut().unwrap().finish_tool("said\n", 2);
    let run = Run::of(run.machine);
    assert_eq!((run.output.as_str(), run.exit_code()), ("said\r\n", 2));
    assert_eq!(setup().file("NASM.BAT", "@echo own").commands(&["nasm a"]).output, "own\r\n");
}

#[test]
fn the_prompt_edits_and_recalls_lines() {
    let run = prompt(
        setup().keys("cho ab<Home>e<End><Left><Backspace><Enter><Up>c<Enter>junk<Esc>exit<Enter>"),
    );
    assert_eq!(run.screen(), "C:\\>echo b\nb\n\nC:\\>echo bc\nbc\n\nC:\\>exit");
    assert_eq!(
        (run.output.replace('\r', "").trim_end(), run.exit_code()),
        (run.screen().as_str(), 0)
    );
}

#[test]
fn a_child_shell_keeps_its_variables_to_itself() {
    let run =
        setup().keys("set a=2<Enter>exit<Enter>").commands(&["set a=1", "command", "echo %a%"]);
    assert_eq!(lines(&run).last(), Some(&"1"));
}
