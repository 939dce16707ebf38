//! What a beginner is told about a NASM source.

use super::*;

fn errors(source: &str) -> Vec<Diagnostic> {
    as_nasm(&lines(source), Format::Auto).result.expect_err(source).errors
}

#[test]
fn each_usual_mistake_has_its_range_cause_and_fix() {
    #[rustfmt::skip]
    let cases = [
        ("mov [si], 5", "[si]", "`[si]` has no size", "write `byte [si]` or `word [si]`"),
        ("mov [si], [di]", "mov [si], [di]", "cannot go from memory to memory", "`mov ax, [di]`, then `mov [si], ax`"),
        ("mov ah, 4c", "4c", "`4c` needs an `h`", "write `4ch`"),
        ("mov al, FFh", "FFh", "`0FFh` needs its 0", "write `0FFh`"),
        ("int 1Oh", "1Oh", "is not a number", "write `10h`"),
        ("newfood: jmp newfod", "newfod", "`newfod` is not defined", "did you mean `newfood`?"),
        ("mvo ax, 1", "mvo", "`mvo` is not an instruction", "did you mean `mov`?"),
        ("db ‘a’", "‘", "smart quote", "plain ones"),
        ("mov ax, –1", "–", "a dash", "type `-`"),
        ("```asm | nop", "```asm", "Markdown fence", "delete the line"),
        ("nop // note", "//", "not how a comment starts", "`;`"),
        ("db 'abc", "'abc", "no closing quote", "end it with '"),
        ("mov ax, bl", "mov ax, bl", "`ax` is a word and `bl` is a byte", "the same size"),
        ("mov ds, 5", "mov ds, 5", "a constant cannot go straight into `ds`", "`mov ax, 5`, then `mov ds, ax`"),
        ("mov ax, [cx]", "[cx]", "not an address", "only BX or BP, SI or DI"),
        ("push al", "al", "`al` is a byte", "the stack holds words"),
        ("mul ax, bx", "mul ax, bx", "takes one operand", "always in AL"),
        ("x db 0 | inc x", "inc x", "`x` is an address", "write `[x]`"),
        ("mov ax, bx+1", "bx+1", "computes with a register", "`[bx+1]`"),
        ("x: mov dx, offset x", "offset", "MASM's word", "a name alone is its address"),
        ("cpu 8086 | shl ax, 4", "shl ax, 4", "this form of `shl` needs a 186", "`cpu 186`"),
        ("a: times 200 nop | loop a", "a", "out of range for a short jump, by 74 bytes", "`jmp` nearby"),
        ("a: nop | a: nop", "a", "`a` is already defined, at main.asm:1", "rename"),
        ("str db 0", "str", "`str` is a reserved word", "`$str`"),
        ("nop | times 0-($-$$) db 0", "0-($-$$)", "cannot be negative", "outgrown"),
        ("%macro m 2 | %endmacro | m 1", "m", "takes 2 arguments", "commas"),
        ("%defnie x 1 | nop", "%defnie", "not a directive", "`%define`"),
        ("nop | %if 1", "%if", "never closed", "`%endif`"),
        ("a equ b | b equ a | db a", "b", "depends on itself", "other names"),
        ("..start: org 100h", "org 100h", "linked", "`resb 100h`"),
    ];
    for (source, marked, cause, fix) in cases {
        let error = errors(source).remove(0);
        let columns = error.pinpoint.as_ref().expect(source).columns.clone();
        let line = error.text.as_deref().unwrap_or_default();
        assert_eq!(
            line.chars().take(columns.end).skip(columns.start).collect::<String>(),
            marked,
            "{error}"
        );
        assert_contains(&error.message, cause);
        assert_contains(&error.fix.unwrap_or_default(), fix);
    }
}

#[test]
fn all_errors_are_reported_in_the_order_of_their_lines() {
    let found: Vec<_> = errors("jmp nowhere | mvo | inc [bx] | nop | db 1z")
        .iter()
        .map(|error| error.line)
        .collect();
    assert_eq!(found, [Some(1), Some(3), Some(5)]);
    let both = refusal(&[("a.asm", b"..start: inc [bx]"), ("b.asm", b"segment code\ninc [si]")]);
    assert!(both.contains("a.asm:1: error") && both.contains("b.asm:2: error"), "{both}");
}

#[test]
fn an_error_in_a_macro_shows_the_calls_that_led_to_it() {
    let source =
        "%macro inner 0 | inc [bx] | %endmacro | %macro outer 0 | inner | %endmacro | outer";
    let expected = "\
main.asm:7: error: `[bx]` has no size
    7 | outer
      | ^^^^^
  note: in the macro `outer`, at main.asm:5
    5 | inner
      | ^^^^^
  note: in the macro `inner`, at main.asm:2
    2 | inc [bx]
      |     ^^^^
  fix: write `byte [bx]` or `word [bx]`";
    assert_eq!(errors(source)[0].to_string(), expected);
}

#[test]
fn what_nasm_cuts_or_drops_is_warned_about() {
    for (source, warning) in [
        ("mov al, 300", "300 does not fit in a byte"),
        ("db 13, 10 '$'", "`'$'` is left out"),
        ("nop | section .bss | db 1", "these bytes are lost"),
        ("%warning look | nop", "look"),
    ] {
        assert_contains(&built(&[("main.asm", &lines(source))]).warnings[0].message, warning);
    }
}

#[test]
fn an_include_with_a_dos_path_is_found_by_its_tail() {
    let files: &[(&str, &[u8])] = &[
        ("main.asm", b"%include 'C:\\NASM\\LIB\\IO.INC'"),
        ("lib/io.inc", b"db 1"),
        ("io.inc", b"db 2"),
    ];
    assert_eq!(built(files).image, [1]);
}
