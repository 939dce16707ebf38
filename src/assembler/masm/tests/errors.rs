//! What a beginner is told.

use super::*;

/// The one error of a program with that line of code.
#[track_caller]
fn only_error(line: &str) -> String {
    let errors = errors(Masm, &program("food dw 1|newfood dw 2", line));
    assert_eq!(errors.len(), 1, "{errors:?}");
    errors[0].clone()
}

#[test]
fn each_common_mistake_has_its_cause_and_fix() {
    for (line, advice) in [
        ("inc [si]", "`[si]` has no size; write `byte ptr [si]`"),
        ("mov food, newfood", "cannot go from memory to memory"),
        ("mov byte ptr food, newfood", "`mov ax, newfood`, then `mov byte ptr food, al`"),
        ("in al, 300h", "in DX"),
        ("printn 'x'", "include 'emu8086.inc'"),
        ("mov ah, 4c", "`4c` needs an `h`"),
        ("mov al, FFh", "`0FFh` needs its 0"),
        ("mov ax, 0x1F", "write `01Fh`"),
        ("mov ax, newfod", "did you mean `newfood`?"),
        ("mov dl, ‘a’", "smart quote"),
        ("```asm", "Markdown fence"),
        ("// note", "start it with `;`"),
        ("mvo ax, 1", "did you mean `mov`?"),
        ("again", "a label ends with a colon: `again:`"),
        ("count bd 3", "did you mean `count db`?"),
        ("room 4 dup (0)", "a variable needs its size: `room db ...`"),
        ("mov ax 5", "put a comma before it"),
        ("mov ax, [bx", "`]` is missing"),
        ("mov word [bx], 1", "write `word ptr`"),
        ("mov ax, bx + 1", "only in brackets"),
        ("mov ax, bl", "the sizes differ"),
        ("db 'open", "never closed"),
        ("1st db 0", "starts with a digit"),
        ("ax dw 0", "is a register"),
        ("pusha", "write `.186`"),
        ("jmp @f", "no `@@:` after"),
        ("f proc|ret", "end it with `f endp`"),
        ("f proc|g endp", "close it with `f endp`"),
        (".if ax|.while bx|.endif", "this `.while` is never closed"),
        ("if 1", "end it with `endif`"),
        ("show|show macro|endm", "move the macro's definition above"),
    ] {
        assert_contains(&only_error(line), advice);
    }
}

#[test]
fn one_mistake_makes_no_others() {
    only_error("count bd 3|mov al, count");
    only_error("count db 1 +|inc count|mov [bx], count2|count2 equ offset count");
    only_error("n equ 4c|mov al, n|db n dup (0)");
    only_error("include lost.inc|print 'a'|call helper");
    only_error("mov [bx], lost|inc lost|jmp lost");
    assert_eq!(errors(Masm, "mov ax, 1|x db 2|mov al, x|end").len(), 1);
    assert_eq!(errors(Masm, ".data|x db 2|.code|mov ax, @data|end").len(), 1);
    assert_eq!(errors(Masm, ".model small|m macro|.code|nop|end").len(), 1);
}

#[test]
fn an_error_in_a_macro_has_its_calls_and_its_exact_range() {
    let source = program("inner macro a|mov al, a + 4c|endm|outer macro|inner 1|endm", "outer");
    let shown = attempt(Some(Masm), &source).unwrap_err().to_string();
    assert!(shown.starts_with("main.asm:12: error: `4c` needs an `h`"), "{shown}");
    assert_contains(&shown, "in the macro `outer`, at main.asm:8");
    assert_contains(&shown, "5 | mov al, a + 4c\n      |             ^^\n");
}

#[test]
fn what_masm_lets_pass_is_an_error_among_errors() {
    assert_eq!(errors(Masm, &program("x dw 0", "mov al, x|jmp lost")).len(), 2);
}

#[test]
fn a_variable_that_no_register_reaches_asks_for_assume() {
    let source = "d segment|x db 0|d ends|c segment|mov al, x|c ends|end";
    assert_contains(&errors(Masm, source)[0], "5: no segment register is known to reach `x`");
}
