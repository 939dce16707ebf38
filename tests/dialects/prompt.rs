//! The assemblers and linkers of the DOS prompt, as courses' batch files call them.

use crate::common::Folder;

const MAIN: &str = ".model small\n.stack 100h\nextrn greet:near\n.code\nstart: call Greet\nmov ax, 4C00h\nint 21h\nend start";
const GREET: &str = ".model small\npublic GREET\n.code\ngreet proc\nmov ah, 2\nmov dl, LETTER\nint 21h\nret\ngreet endp\nend";
const TINY: &str = "code segment\nassume cs:code, ds:code\norg 100h\nstart: mov dx, offset text\nmov ah, 9\nint 21h\nret\ntext db '!$'\ncode ends\nend start";

fn run_batch(lines: &str) -> (Folder, String) {
    let folder = Folder::new();
    [
        ("main.asm", MAIN),
        ("greet.asm", GREET),
        ("tiny.asm", TINY),
        ("bad.asm", ".model small\n.code\nmov [si], [di]\nend"),
    ]
    .into_iter()
    .for_each(|(name, source)| folder.write(name, source));
    folder.write(
        "greet2.asm",
        "segment _TEXT class=CODE\nglobal greet\ngreet: mov ah, 2\nmov dl, '!'\nint 21h\nret",
    );
    folder.write("go.bat", format!("@echo off\n{}\n", lines.replace(" | ", "\n")));
    let output = folder.run(&["go.bat"]).text();
    (folder, output)
}

#[test]
fn each_tools_usual_command_line_makes_a_program_that_runs() {
    for lines in [
        "masm main; | masm /DLETTER=33 greet; | link main+greet; | main",
        "masm main,,; | masm -DLETTER=33 greet.asm,g.obj; | link main g,run.exe,nul,; | run",
        "tasm /zi main | c:\\tasm\\bin\\tasm.exe /dLETTER=33 /m2 greet | tlink /v main greet | main",
        "ml /c /D LETTER=33 greet.asm | ml /Fe run.exe main.asm greet.obj | run",
        "tasm main | nasm greet2 | freelink main greet2 | main",
        "tasm tiny | tlink /t tiny | tiny.com",
        "ml /AT tiny.asm | tiny.com",
        "masm tiny; | link tiny; > nul | exe2bin tiny tiny.com | del tiny.exe | tiny",
    ] {
        assert_eq!(run_batch(lines).1, "!", "{lines}");
    }
}

#[test]
fn an_error_sets_the_errorlevel_and_leaves_no_object() {
    let (folder, output) = run_batch("tasm bad | if errorlevel 1 echo stopped");
    assert!(output.contains("memory to memory") && output.ends_with("stopped\r\n"), "{output}");
    assert!(!folder.names().iter().any(|name| name.to_lowercase().ends_with(".obj")));
}

#[test]
fn no_tool_writes_over_a_source() {
    let (folder, output) = run_batch("masm main,main.asm; | tasm tiny | link tiny,greet.asm;");
    assert_eq!(
        (
            output.matches("would overwrite").count(),
            folder.text("main.asm"),
            folder.text("greet.asm")
        ),
        (2, MAIN.into(), GREET.into())
    );
}
