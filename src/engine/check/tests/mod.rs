//! For each kind: buggy programs that give it at the line marked `;!`, with the cause at `;^`, and
//! twins and tricks that give nothing. In a program, `{bug/cure}` is text that differs between twins.

mod memory;
mod progress;

use std::collections::BTreeMap;
use std::time::Duration;

use assembler::Request;

use super::{Checker, Finding, Symbols, explain};
use crate::session::joined;
use machine::cpu::{Model, Observer};
use machine::{Boot, Config, Limits, Machine, Monitor, Stop};

const EXIT: &str = "mov ax, 4C00h | int 21h";
const EXE: &str = "segment stack stack | resb 256 | segment code | ..start:";

struct Run {
    machine: Machine,
    symbols: Symbols,
    checker: Checker,
    stop: Stop,
}

struct EveryStep;

impl Observer for EveryStep {
    fn wants_every_step(&self) -> bool {
        true
    }
}

impl Monitor for EveryStep {}

fn expand(program: &str) -> String {
    program
        .replace("EXIT", EXIT)
        .replace("COM", "org 100h")
        .replace("EXE", EXE)
        .replace(" | ", "\n")
}

fn run(source: &str, model: Model) -> Run {
    let files = BTreeMap::from([("test.asm".into(), source.replace(" | ", "\n").into_bytes())]);
    let request = Request { inputs: vec!["test.asm".into()], ..Request::default() };
    let build = assembler::build_from(&files, &request).unwrap_or_else(|error| panic!("{error}"));
    let limits = Limits {
        instructions: Some(1_000_000),
        time: Some(Duration::from_secs(10)),
        ..Limits::default()
    };
    let config = Config { model, limits, ..Config::default() };
    let load = || Machine::new(&config, Boot::alone(build.image.clone(), b"")).unwrap();
    let mut machine = load();
    let symbols = Symbols::new(Some(build.map.clone()), &machine);
    let mut checker = Checker::new(symbols.clone(), &mut machine);
    let stop = machine.run_to_stop(Some(&mut checker));
    if let Stop::Limit(_) = stop {
        checker.look_for_endless_loop(&machine, true);
    }

    // The fast path keeps the call stack by itself, and must keep it as the checker would.
    let mut stepped = load();
    let mut steps_checker = Checker::new(symbols.clone(), &mut stepped);
    joined(Some(&mut steps_checker), Some(&mut EveryStep), |both| stepped.run_to_stop(both));
    let calls = |machine: &Machine| format!("{:?}", machine.cpu().calls.frames());
    assert_eq!(calls(&machine), calls(&stepped), "{source}");
    if !matches!(stop, Stop::Limit(_)) {
        assert_eq!(checker.findings(), steps_checker.findings(), "{source}");
    }

    let mut plain = load();
    plain.run_to_stop(None);
    assert_eq!(
        (plain.cpu().regs, plain.now()),
        (machine.cpu().regs, machine.now()),
        "checking changed the run"
    );
    Run { machine, symbols, checker, stop }
}

fn findings(source: &str, model: Model) -> Vec<Finding> {
    run(source, model).checker.findings().to_vec()
}

fn assert_silent(program: &str) {
    assert_eq!(findings(&expand(program), Model::I386), [], "{program}");
}

/// The program with each `{bug/cure}` replaced by one of its sides.
fn twin(program: &str, side: usize) -> String {
    let mut parts = program
        .split(['{', '}'])
        .enumerate()
        .map(|(i, part)| if i % 2 == 1 { part.split('/').nth(side).unwrap() } else { part });
    expand(&parts.by_ref().collect::<String>())
}

fn assert_found_on(model: Model, kind: &str, programs: &[&str]) {
    for program in programs {
        let buggy = twin(program, 0);
        let line_of =
            |mark| buggy.lines().position(|line| line.contains(mark)).map(|index| index as u32 + 1);
        let found = findings(&buggy, model);
        let summary: Vec<_> = found
            .iter()
            .map(|finding| (finding.kind.name(), finding.location.as_ref().map(|at| at.line)))
            .collect();
        assert_eq!(summary, [(kind, line_of(";!"))], "{program}");
        if let Some(line) = line_of(";^") {
            assert_eq!(found[0].cause.as_ref().unwrap().line, line, "the cause in {program}");
        }
        assert_eq!(findings(&twin(program, 1), model), [], "the twin of {program}");
    }
}

fn assert_found(kind: &str, programs: &[&str]) {
    assert_found_on(Model::I386, kind, programs);
}

#[test]
fn stack_imbalance() {
    assert_found(
        "stack-imbalance",
        &[
            "segment code | ..start: call f | EXIT | f: xor ax, ax | push ax ;^ | {/pop ax} | ret ;! | segment stack stack | resb 256",
            "COM | call g | EXIT | g: push ax | call f | {add sp, 2/} | ret ;! | f: ret 2",
            "COM | mov cx, 30 | call f | EXIT | f: push cx ;^ | mov bp, sp | .down: dec word [bp] | jnz .down | {/pop cx} | ret ;!",
            "COM | call f | EXIT | f: push ax ;^ | mov ax, 5 | {/pop ax} | ret ;!",
            "COM | mov bx, 1234h | call f | EXIT | f: push bx ;^ | {/pop bx} | ret ;!",
            "COM | call f | EXIT | f: push ax | pop ax | {pop bx/} ;^ | ret ;!",
            "COM | call f | EXIT | f: mov ax, 77 | push ax ;^ | call g | ret ;! | g: ret {/2}",
            "COM | push word 5 | call f | EXIT | f: {pop ax/} ;^ | inc ax | ret ;!",
            "COM | call f | EXIT | f: push bp | mov bp, sp | sub sp, 4 | {/mov sp, bp} | pop bp | ret ;!",
            "COM | mov ax, 2560h | mov dx, h | int 21h | int 60h ;^ | mov ax, 3100h | int 21h | h: {ret/iret} ;!",
            "EXE | call far f ;^ | EXIT | f: {ret/retf} ;!",
            "segment code | ..start: call f | {/EXIT} | f: ret ;! | segment stack stack | resb 256",
        ],
    );
}

#[test]
fn swapped_pops() {
    assert_found(
        "swapped-pops",
        &[
            "COM | call f | EXIT | f: push eax | push ebx ;^ | inc eax | pop {eax/ebx} ;! | pop {ebx/eax} | ret",
            "COM | call f | EXIT | f: push ax | push bx ;^ | mov ax, 1 | pop {ax/bx} ;! | pop {bx/ax} | ret",
            "COM | mov cx, 3 | call f | EXIT | f: push cx | push dx | push si ;^ | xor si, si | pop {cx/si} ;! | pop dx | pop {si/cx} | nop | ret",
        ],
    );
}

#[test]
fn a_push_is_a_save_by_what_it_pushed_and_not_by_what_is_put_there_later() {
    assert_silent(
        "COM | mov ax, 1 | mov bx, 2 | call f | EXIT | f: xor ax, ax | xor bx, bx | push ax | push bx \
         | mov bp, sp | mov word [bp + 2], 1 | mov word [bp], 2 | pop ax | pop bx | ret",
    );
}

#[test]
fn stack_overflow() {
    assert_found(
        "stack-overflow",
        &[
            "EXE | sub sp, {400/40} ;! | push ax | EXIT",
            "COM | mov sp, top | mov cx, {9/4} | again: push cx ;! | loop again | EXIT | table: times 40 dw 1 | times 16 db 0 | top:",
            "COM | mov cx, 100 | call f | EXIT | f: dec cx | {/jz .end} | call f ;! | .end: ret",
            "EXE | mov cx, 200 | again: push ax ;! | {/pop ax} | loop again | EXIT",
            "COM | mov sp, top | mov cx, 40 | again: push ax ;! | loop again | EXIT | total: dw 0 | room: times {32/64} dw 0 | top:",
        ],
    );
}

#[test]
fn ran_into_data() {
    assert_found(
        "ran-into-data",
        &[
            "COM | {/jmp start} | text: db 'Hello$' ;! | start: EXIT",
            "COM | call f | EXIT | f: inc ax ;^ | {/ret} | count: dw 0 ;! | g: ret",
            "COM | mov ax, 1 | nop ;! | {/ret}",
            "COM | jmp {vector/[vector]} ;^ | done: EXIT | vector: dw done ;!",
            "EXE | nop ;^ | {/EXIT} | segment data | text: db 'abc$' ;!",
        ],
    );
}

#[test]
fn missing_org() {
    assert_found(
        "missing-org",
        &[
            "{/COM} | mov ah, 9 | mov dx, text ;^ | int 21h ;! | EXIT | text: db 'hi$'",
            "org {100/100h} | inc word [count] ;! | EXIT | count: dw 0",
        ],
    );
}

#[test]
fn ds_not_set() {
    const DATA: &str = " | EXIT | segment data | text: db 'hi$'";
    for body in [
        "mov dx, text | mov ah, 9 | int 21h ;!",
        "mov al, [text] ;!",
        "push word text | mov bp, sp | mov dx, [bp] | mov ah, 9 | int 21h ;!",
        "mov si, text | lodsb ;!",
        "mov byte [text], 1 ;!",
        "mov word [text], 1 ;!",
    ] {
        assert_found(
            "ds-not-set",
            &[&format!("EXE | mov ax, data | mov {{es/ds}}, ax | {body}{DATA}")],
        );
    }
    assert_silent(&format!(
        "EXE | mov cl, [80h] | mov si, 81h | lodsb | mov ax, data | mov es, ax | mov al, [es:text]{DATA}"
    ));
}

#[test]
fn unterminated_string() {
    assert_found(
        "unterminated-string",
        &[
            "COM | mov ah, 9 | mov dx, one | int 21h ;! | EXIT | one: db 'Hello!', 13, 10{/,'$'} ;^ | secret: db 'Bye$'",
            "COM | mov ah, 9 | mov dx, text | int 21h ;! | EXIT | text: db 'Hello'{/,'$'} ;^",
            "COM | mov ah, 9 | mov dx, one | int 21h ;! | mov dx, two | int 21h | EXIT | one: db 'Name: '{/,'$'} ;^ | two: db 'Bye$'",
            "COM | mov ah, 9 | mov dx, one | int 21h ;! | EXIT | one: db 'Hi', {0/'$'} ;^ | two: db 'Bye$'",
        ],
    );
}

#[test]
fn divide_overflow() {
    assert_found(
        "divide-overflow",
        &[
            "COM | mov ax, 5 | mov bl, {0/2} ;^ | div bl ;! | EXIT",
            "COM | mov dx, {900/0} ;^ | mov ax, 5 | mov bx, 10 | div bx ;! | EXIT",
            "COM | mov ah, {9/0} ;^ | mov al, 50 | div byte [two] ;! | EXIT | two: db 2",
        ],
    );
    let message = |setup| {
        findings(&expand(&format!("COM | {setup} | div bx")), Model::I386).remove(0).message
    };
    assert!(message("mov bx, 0").contains("zero") && message("mov bx, 1").contains("DX"));
}

#[test]
fn uninitialised_read() {
    assert_found(
        "uninitialised-read",
        &[
            "COM | {/mov byte [flag], 0} | cmp byte [flag], 1 | je skip ;! | skip: EXIT | section .bss | flag: resb 1 ;^",
            "COM | {/mov word [sum], 0} | add word [sum], 3 | mov dx, [sum] | add dl, '0' | mov ah, 2 | int 21h ;! | EXIT | section .bss | sum: resw 1 ;^",
            "COM | {/mov word [from], 0} | mov si, from | mov di, copy | mov cx, 2 | rep movsb | mov cx, [copy] | jcxz over ;! | over: EXIT | section .bss | from: resb 2 ;^ | copy: resb 2",
            "COM | {/mov byte [text], 'a'} | mov byte [text + 1], '$' | mov dx, text | mov ah, 9 | int 21h ;! | EXIT | section .bss | text: resb 9 ;^",
        ],
    );
}

#[test]
fn vector_not_restored() {
    assert_found(
        "vector-not-restored",
        &[
            "COM | mov ax, 351Ch | int 21h | mov ah, 25h | mov dx, h | int 21h ;^ | {/push es | pop ds | mov dx, bx | int 21h} | mov ah, 4Ch | int 21h ;! | h: iret",
            "COM | push 0 | pop es | push dword [es:36] | mov word [es:36], h | mov [es:38], cs ;^ | pop {eax/dword [es:36]} | ret ;! | h: iret",
        ],
    );
}

/// Runs `handler` for a timer tick on `vector`, and puts the old one back.
fn ticking(vector: u8, handler: &str) -> String {
    let slot = u16::from(vector) * 4;
    format!(
        "COM | push 0 | pop es | mov eax, [es:{slot}] | mov [old], eax | mov word [es:{slot}], h | mov [es:{slot} + 2], cs | xor ax, ax | hlt \
         | mov eax, [old] | mov [es:{slot}], eax | EXIT | old: dd 0 | h: {handler}"
    )
}

#[test]
fn missing_eoi() {
    assert_found(
        "missing-eoi",
        &[
            &ticking(8, "push ax ;^ | {/mov al, 20h | out 20h, al} | pop ax | iret ;!"),
            &ticking(8, "nop ;^ | {iret/jmp far [cs:old]} ;!"),
        ],
    );
}

#[test]
fn handler_clobbers_register() {
    assert_found(
        "handler-clobbers-register",
        &[
            &ticking(8, "{nop/push ax} | mov al, 20h ;^ | out 20h, al | {/pop ax} | iret ;!"),
            &ticking(8, "{nop/push si} | mov si, 7 ;^ | {/pop si} | jmp far [cs:old] ;!"),
            &ticking(0x1C, "{nop/push bx} | mov bx, 7 ;^ | {/pop bx} | iret ;!"),
        ],
    );
}

#[test]
fn off_screen_pixel() {
    assert_found(
        "off-screen-pixel",
        &[
            "COM | mov ax, 13h | int 10h | mov cx, {320/319} ;^ | xor dx, dx | mov ax, 0C01h | int 10h ;! | EXIT",
            "COM | mov ax, 12h | int 10h | xor cx, cx | mov dx, {-1/479} ;^ | mov ah, 0Dh | int 10h ;! | EXIT",
        ],
    );
}

#[test]
fn not_8086() {
    assert_found_on(
        Model::I8086,
        "not-8086",
        &[
            "COM | shl ax, {4/1} ;! | EXIT",
            "COM | {mov eax, 1/mov ax, 1} ;! | EXIT",
            "{/cpu 8086} | COM | jz over ;! | times 200 nop | over: EXIT",
        ],
    );
}

#[test]
fn unsupported_service() {
    assert_found(
        "unsupported-service",
        &[
            "COM | mov ah, 1 | int 16{/h} ;! | EXIT",
            "COM | mov ah, 2 | mov dl, 'a' | int 21{/h} ;! | EXIT",
            "COM | mov ah, {0x99/0x19} ;^ | int 21h ;! | EXIT",
            "COM | mov ax, 4C00h | int {80h/21h} ;! | EXIT",
        ],
    );
    assert!(
        findings(&expand("COM | mov ah, 9 | int 21 | EXIT"), Model::I386)[0]
            .fix
            .contains("`int 21h`")
    );
}

#[test]
fn honest_tricks_give_nothing() {
    [
        "COM | call f | EXIT | f: push there | ret | there: ret",
        "COM | mov ax, there | call f | EXIT | f: push ax | ret | there: ret",
        "COM | push cs | push there | retf | there: push 0 | ret",
        "COM | call f | EXIT | f: push ds | nop | pop es | ret",
        "COM | call f | EXIT | f: push ax | push bx | pop ax | pop bx | ret",
        "COM | call f | db 'abc', 0 | EXIT | f: pop si | .next: lodsb | test al, al | jnz .next | push si | ret",
        "COM | call over | db 'hi$' | over: pop dx | mov ah, 9 | int 21h | ret",
        "COM | push ax | call f | EXIT | f: pop bx | pop ax | push bx | ret",
        "COM | call f | EXIT | f: mov [old], sp | mov sp, top | call g | mov sp, [old] | ret | g: ret | old: dw 0 | times 64 db 0 | top:",
        "COM | jmp start | room: times 64 db 0 | start: lea sp, [start] | push ax | xor sp, sp | add sp, start | push ax | EXIT",
        "COM | call f | f: call g | g: push ax | EXIT",
        "COM | mov bp, sp | call f | f: call g | g: mov sp, bp | ret",
        "COM | call f | EXIT | f: call g | g: nop | call h | nop | h: add sp, 2 | ret",
        "COM | push cs | call f | pushf | push cs | call g | EXIT | f: retf | g: iret",
        "EXE | push ds | xor ax, ax | push ax | call f | retf | f: ret",
        "COM | mov ax, 2560h | mov dx, h | int 21h | int 60h | mov ax, 3100h | mov dx, 100h | int 21h | h: retf 2",
        "COM | db 66h | xor ax, ax | db 0D6h | db 0B8h | inc ax | inc ax | EXIT",
        "COM | mov byte [made], 0C3h | call made | EXIT | made: times 8 db 0",
        "mov dx, text + 100h | mov ah, 9 | int 21h | EXIT | text: db 'hi$'",
        "COM | mov byte [digit], '7' | mov dx, text | mov ah, 9 | int 21h | mov dx, eol | int 21h | EXIT | text: db 'Score ' | digit: db 0 | eol: db 13, 10, '$'",
        "COM | mov byte [one], 1 | mov ax, [one] | cmp al, 1 | je over | over: push word [two] | pop word [one] | EXIT | section .bss | one: resb 2 | two: resw 1",
        "COM | mov ax, [one] | xor ax, ax | jz over | over: or byte [one], 1 | test byte [one], 1 | jz $+2 | EXIT | section .bss | one: resw 1",
        "COM | mov ah, 9 | mov dx, eol | int 21h | mov dx, text | int 21h | EXIT | eol: db 13, 10 | text: db 'World$'",
        "COM | mov byte [field], '1' | mov ah, 9 | mov dx, text | int 21h | EXIT | text: db 'Score ' | field: dw 0 | db '$'",
        "COM | mov ah, 9 | mov dx, line1 | int 21h | EXIT | line1: db 'Play', 13, 10 | line2: db 'Quit$'",
        "COM | mov bx, [one] | sbb bx, bx | jz over | over: EXIT | section .bss | one: resw 1",
        "COM | mov ax, 4F00h | int 10h | mov ax, 2401h | int 15h | EXIT",
    ]
    .into_iter()
    .for_each(assert_silent);
}

#[test]
fn a_stack_that_once_filled_its_segment_is_used_again() {
    assert_silent(
        "COM | mov ax, 5000h | mov ss, ax | mov sp, 0 | mov cx, 8000h | again: push ax | loop again \
         | add sp, 8000h | push ax | pop ax | add sp, 8000h | push ax | EXIT",
    );
}

#[test]
fn the_8086s_pop_cs_jumps_with_findings_on() {
    let program = "COM | push ax | pop ax | mov ax, cs | inc ax | mov [next], ax | push word [next] | db 0Fh \
        | one: mov ax, 4C01h | int 21h | times 16 - ($ - one) nop | mov ax, 4C02h | int 21h | next: dw 0";
    assert!(matches!(run(&expand(program), Model::I8086).stop, Stop::Exit(2)));
}

#[test]
fn a_fault_shows_its_line_and_the_calls_with_or_without_the_checker() {
    let run = run(&expand("COM | call f | EXIT | f: call g | ret | g: ud2"), Model::I386);
    for checker in [Some(&run.checker), None] {
        assert_eq!(
            explain(&run.machine, &run.symbols, checker, &run.stop),
            "  at test.asm:7 (g): g: ud2\n  called from test.asm:5 (f): f: call g\n  called from test.asm:2: call f"
        );
    }
}

#[test]
fn a_limit_shows_the_lines_of_the_loop() {
    let run = run(&expand("COM | nop | again: inc ax | jmp again"), Model::I386);
    let text = explain(&run.machine, &run.symbols, Some(&run.checker), &run.stop);
    assert!(
        text.ends_with("these lines:\n    test.asm:3: again: inc ax\n    test.asm:4: jmp again"),
        "{text}"
    );
}
