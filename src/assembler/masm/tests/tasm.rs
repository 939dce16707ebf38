//! What TASM adds, in its MASM mode and in IDEAL mode.

use super::*;

fn ideal(data: &str, code: &str) -> String {
    disassembly(&build(
        None,
        &format!(
            "ideal|model small|stack 100h|dataseg|{data}|codeseg|start:|{code}|align 16|end start"
        ),
    ))
}

#[test]
fn ideal_brackets_always_mean_memory_and_hold_the_size() {
    let source =
        "mov ax, [600h]|inc [byte bx]|inc [word ptr es:flag + 1]|mov al, [flag]|mov ax, size row";
    assert_eq!(
        ideal("flag db 0|row dw 6 dup (0)", source),
        "mov ax,[600h]|inc byte [bx]|inc word [es:1]|mov al,[0]|mov ax,2"
    );
}

#[test]
fn ideal_equ_is_text() {
    assert_eq!(ideal("step = 2|lazy equ step + 1|step = 10h", "mov ax, lazy * 2"), "mov ax,12h");
}

#[test]
fn ideal_fields_belong_to_their_structure() {
    let data = "struc a|x db 0|y db 0|ends a|struc b|y dw 0|x dw 0|ends|one b {x = 5}";
    assert_eq!(ideal(data, "inc [one.x]|inc [(a bx).y]"), "inc word [2]|inc byte [bx+1]");
}

#[test]
fn enum_counts_on_from_each_value() {
    assert_eq!(bytes(Tasm, "way enum north, east = 6, south|db north, south, type way"), [0, 7, 1]);
}

#[test]
fn local_names_last_for_a_procedure_or_up_to_the_next_label() {
    let source = "locals|a proc|jmp @@x|@@x:|a endp|jmp @@x|@@x:|next: jmp @@x|@@x:";
    assert_eq!(code(Tasm, "", source), "jmp 2|jmp 4|jmp 6");
}

#[test]
fn jumps_stretches_conditions_and_loops() {
    let source = "db 200 dup (0)|loop start";
    assert_eq!(code(Tasm, "", &format!("jumps|{source}")), "loop 0CCh|jmp 0CFh|jmp 0");
    assert_contains(&errors(Tasm, &program("", "db 200 dup (0)|je start"))[0], "out of range");
}

#[test]
fn push_and_pop_take_several_operands_and_doublewords() {
    let expected = "push ax|push word [2]|push word [0]|pop word [0]|pop word [2]|pop bx";
    assert_eq!(code(Tasm, "wide dd 0", "push ax wide|pop wide bx"), expected);
    assert_eq!(ideal("a dw 0|b dw 0", "push [a] [b]"), "push word [0]|push word [2]");
}

#[test]
fn later_forms_are_made_of_8086_instructions() {
    let expected =
        "shl ax,1|shl ax,1|push ax|push bp|mov bp,sp|mov word [bp+2],7|pop bp|shl ax,2|push 7";
    assert_eq!(code(Tasm, "", "shl ax, 2|push 7|p186|shl ax, 2|push 7"), expected);
}

#[test]
fn a_pointer_without_a_size_is_a_word_with_a_warning() {
    let build = build(Tasm, &program("", "mov [si], 5"));
    assert_eq!(disassembly(&build), "mov word [si],5");
    assert_eq!(build.warnings[0].message, "`[si]` has no size");
}

#[test]
fn without_a_language_the_frame_is_the_programmer_s() {
    let source = "f proc|arg a:word, b:byte = taken|local row:byte:5 = room|\
                  sub sp, room|mov al, b|lea si, row|ret taken|f endp";
    assert_eq!(code(Tasm, "", source), "sub sp,6|mov al,[bp+6]|lea si,[bp-6]|ret 4");
}

#[test]
fn an_ideal_procedure_s_language_may_come_before_its_name() {
    for heading in ["proc pascal f", "proc f pascal"] {
        assert_eq!(
            ideal("", &format!("{heading}|arg n|ret|endp")),
            "push bp|mov bp,sp|pop bp|ret 2"
        );
    }
}

#[test]
fn a_label_may_be_repeated_at_its_own_address() {
    assert_eq!(code(Tasm, "", "again:|again: jmp again"), "jmp 0");
}

#[test]
fn call_pushes_arguments_for_a_language() {
    let source = "p186|call start c, ax, ds offset x|call start pascal, ax, bx";
    assert_eq!(
        code(Tasm, "x db 0", source),
        "push ds|push 0|push ax|call 0|add sp,6|push ax|push bx|call 0"
    );
}

#[test]
fn a_far_call_within_the_segment_needs_no_relocation() {
    assert_eq!(code(Tasm, "", "f proc far|ret|f endp|call f"), "retf|push cs|call 0");
}

#[test]
fn a_descendant_s_table_has_its_own_methods() {
    let data = "shape struc method {|init:word = make|virtual area:word = none|virtual draw:word = none|}|\
                size_ dw 1|shape ends|disc struc shape method virtual draw:word = round|disc ends|tblinst";
    let source = "make: nop|none: nop|round: call [si] method disc:init|call [si] method disc:draw";
    let build = build(Tasm, &program(data, source));
    assert_eq!(disassembly(&build), "nop|nop|call 0|mov bx,[si+2]|call word [bx+2]");
    assert_eq!(image(&build)[16..], [1, 0, 2, 0]);
}

#[test]
fn masm_refuses_tasm_s_directives_by_name() {
    let expected = "2: `jumps` is TASM's, and MASM lacks it; build with `--dialect tasm`";
    assert_eq!(errors(Masm, ".model small|jumps|end"), [expected]);
}
