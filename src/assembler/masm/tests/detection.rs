//! Which dialect a source is taken for.

use super::*;
use crate::Dialect::Nasm;

#[track_caller]
fn dialect(source: &str) -> Dialect {
    let build = build(None, source);
    assert!(!build.warnings.iter().any(|warning| warning.message.contains("either")), "{source}");
    build.dialect
}

#[test]
fn a_source_is_the_dialect_that_builds_it() {
    assert_eq!(dialect(&program("", "nop")), Masm);
    assert_eq!(dialect(&program("", "push ax bx")), Tasm);
    assert_eq!(dialect(&program("", "shl ax, 4")), Tasm);
    assert_eq!(dialect(&program("", "mov [200h], ax")), Emu8086);
    assert_eq!(dialect("org 100h|mov dx, offset text|text db 0"), Emu8086);
    assert_eq!(dialect("org 100h|times 2 nop"), Nasm);
}

#[test]
fn tasm_s_meaning_wins_unless_the_source_shows_that_it_is_emu8086_s() {
    let source = |closing: &str| {
        format!("stack segment|dw 8 dup (0)|{closing}|code segment|s: mov [si], 5|code ends|end s")
    };
    assert_eq!(disassembly(&build(None, &source("stack ends"))), "mov word [si],5");
    assert_eq!(disassembly(&build(None, &source("ends"))), "mov byte [si],5");
    assert_eq!(dialect(&program("", "end: jmp end")), Emu8086);
    assert_eq!(dialect(&format!("name \"x\"|{}", program("", "nop"))), Emu8086);
    assert_eq!(build(None, &format!("org 100h|{}", program("", "nop"))).kind, Kind::Com);
}

#[test]
fn a_procedure_that_makes_its_own_frame_is_tasm_s() {
    let frame = "push bp|mov bp, sp|f endp";
    for heading in ["f proc|local n:word", "f proc n:word", "f proc|local n:word = room"] {
        let build = build(None, &program("", &format!("{heading}|{frame}")));
        assert_eq!(
            (build.dialect, disassembly(&build).as_str()),
            (Tasm, "push bp|mov bp,sp"),
            "{heading}"
        );
    }
    assert_eq!(dialect(&program("", "f proc|local n:word|mov n, ax|f endp")), Masm);
}

#[test]
fn the_option_wins_over_the_comment_and_the_comment_over_the_source() {
    let source = "; a program|;; Dialect: emu8086|org 100h|nop";
    assert_eq!((dialect(source), build(Nasm, source).dialect), (Emu8086, Nasm));
    assert_eq!(dialect("|||||; dialect: emu8086|org 100h|nop"), Nasm);
    assert_contains(&errors(None, "; dialect: fasm|nop")[0], "1: `fasm` is not a dialect");
}

#[test]
fn a_bare_name_is_a_value_where_no_address_would_do() {
    for code in [
        "mov ax, a|add ax, b",
        "mov al, c",
        "mov ax, a|mov bx, b|mul bx",
        "mov ax, a|mov bx, b|add ax, bx",
    ] {
        assert_eq!(
            dialect(&format!("org 100h|{code}|ret|a dw 5|b dw 7|c db 1")),
            Emu8086,
            "{code}"
        );
    }
}

#[test]
fn a_bare_name_is_an_address_where_it_is_used_as_one_or_others_have_brackets() {
    for code in [
        "mov bx, a|mov ax, [bx]",
        "mov si, a|lodsw",
        "mov dx, c",
        "mov ax, a|push ax|mov cx, [b]",
        "mov ax, d",
        "nop",
    ] {
        assert_eq!(
            dialect(&format!("org 100h|{code}|ret|a dw 5|b dw 7|c db 1|d: dw 0")),
            Nasm,
            "{code}"
        );
    }
}

#[test]
fn with_no_evidence_it_is_nasm_and_a_warning_names_the_line() {
    let build = build(None, "org 100h|mov ax, total|ret|total dw 5");
    assert_eq!((build.dialect, build.warnings[0].line), (Nasm, Some(2)));
    assert_contains(&build.warnings[0].to_string(), "--dialect emu8086");
}

#[test]
fn a_faulty_nasm_source_is_not_passed_off_as_emu8086_s() {
    assert_contains(&errors(None, "[org 100h]|inc [bx]")[0], "write `byte [bx]`");
    assert_contains(
        &errors(None, "org 100h|mov dx, text|inc [bx]|text db 0")[0],
        "write `byte [bx]`",
    );
}

#[test]
fn errors_are_those_of_the_likeliest_dialect() {
    assert_eq!(errors(None, ".data|x db 0|.code|mov al, x|mvo al, 1").len(), 1);
    let both = errors(None, &program("", "mov [si], 5|mvo al, 1"));
    assert_eq!(both[0], "7: `[si]` has no size; write `byte ptr [si]` or `word ptr [si]`");
    assert_eq!(both.len(), 2);
}

#[test]
fn a_source_for_another_machine_gets_one_line() {
    for (source, machine) in [
        ("include Irvine32.inc|.code|main proc|call WriteInt|exit|main endp|end main", "Irvine"),
        (".386|.model flat, stdcall|.code|s: ret|end s", "32-bit"),
        ("section .text|global _start|_start: mov eax, 1|int 0x80", "Linux"),
        ("global _start|mov rax, 60|xor rdi, rdi|syscall", "64-bit"),
        ("movl $1, %eax|movl $0, %ebx", "AT&T"),
        ("format PE GUI|entry start", "FASM"),
        ("mvi a, 5|sta 2000h|hlt", "8085"),
        ("mov a, #5|here: sjmp here", "8051"),
        ("main: li $v0, 4|la $a0, text|syscall", "MIPS"),
        ("ldr r0, =5|adds r0, r0, #1|bx lr", "ARM"),
    ] {
        let errors = errors(None, source);
        assert_eq!(errors.len(), 1, "{errors:?}");
        assert_contains(&errors[0], machine);
    }
}

#[test]
fn a_source_gives_one_program_however_it_was_saved() {
    let clean = program("text db 'a b' ; caf\u{E9}", "mov ah, 9|lea dx, text").replace('|', "\n");
    let utf_16: Vec<u8> =
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let built = |saved: &[u8]| try_build(&[("main.asm", saved)], Options::default()).unwrap().image;
    for saved in [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        format!("\u{FEFF}{clean}\n\x1A").into_bytes(),
        clean.replace("ah, ", "ah,\u{A0}").replace("lea", "\u{200F}lea").into_bytes(),
        clean.replace("ah, ", "ah,\u{A0}").chars().map(|latin_1| latin_1 as u8).collect(),
        utf_16,
    ] {
        assert_eq!(built(&saved), built(clean.as_bytes()));
    }
}
