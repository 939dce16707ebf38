//! What an operand means: brackets, types, segments and the names of labels.

use super::*;

const DATA: &str = "pad dw 0|table dw 1, 2|flag db 0|pointer dd 0";

#[test]
fn every_spelling_of_an_index_is_a_sum() {
    for operand in [
        "table[bx][si]",
        "[table+bx+si]",
        "[bx+si]+table",
        "[si]table[bx]",
        "4[bx+si]-2",
        "2*1[bx][si]",
    ] {
        assert_eq!(
            code(Masm, DATA, &format!("mov ax, {operand}")),
            "mov ax,[bx+si+2]",
            "{operand}"
        );
    }
    assert_eq!(code(Masm, "", "mov ax, -2[bp]"), "mov ax,[bp-2]");
}

#[test]
fn a_variable_is_its_value_and_a_label_is_its_offset() {
    let source = "mov ax, table|mov ax, offset table + 2|mov ax, start|inc flag|inc byte ptr table";
    assert_eq!(code(Masm, DATA, source), "mov ax,[2]|mov ax,4|mov ax,0|inc byte [6]|inc byte [2]");
}

#[test]
fn a_constant_in_brackets_is_memory_only_with_a_segment() {
    let build = build(Masm, &program("", "mov ax, [200h]|mov ax, ds:[200h]|mov ax, es:200h"));
    assert_eq!(disassembly(&build), "mov ax,200h|mov ax,[200h]|mov ax,[es:200h]");
    assert_contains(&build.warnings[0].message, "is the constant 512");
}

#[test]
fn a_segment_covers_a_whole_product() {
    assert_eq!(
        code(Masm, "", "mov es:9 * 4, ax|inc ds:word ptr 9 * 4 + 2"),
        "mov [es:24h],ax|inc word [26h]"
    );
}

#[test]
fn a_word_s_worth_of_a_small_negative_number_fits_a_byte() {
    assert_eq!(
        code(Masm, "true = 0FFFFh", "mov al, true|and al, not 80h"),
        "mov al,0FFh|and al,7Fh"
    );
}

#[test]
fn an_address_or_a_large_constant_gives_a_pointer_its_size() {
    let source = "mov [si], offset flag|mov [si], 500|mov [si], byte ptr 5|push [si]";
    assert_eq!(
        code(Masm, DATA, source),
        "mov word [si],6|mov word [si],1F4h|mov byte [si],5|push word [si]"
    );
}

#[test]
fn a_variable_of_the_wrong_size_is_only_a_warning_in_masm() {
    let build = build(Masm, &program(DATA, "mov al, table"));
    assert_eq!(disassembly(&build), "mov al,[2]");
    assert_contains(&build.warnings[0].message, "the sizes differ");
    assert_contains(&errors(Tasm, &program(DATA, "mov al, table"))[0], "the sizes differ");
}

#[test]
fn assume_chooses_the_prefix() {
    let source = "a segment|x dw 0|a ends|b segment|y dw 0|b ends|c segment|assume cs:c, ds:a, es:b|\
                  s: mov ax, x|mov ax, y|mov ax, z|mov ax, x[bp]|lea ax, y|lods y|z dw 0|c ends|end s";
    let expected = "mov ax,[0]|mov ax,[es:0]|mov ax,[cs:16h]|mov ax,[ds:bp]|lea ax,[0]|es lodsw";
    assert_eq!(disassembly(&build(Masm, source)), expected);
}

#[test]
fn with_full_segments_offset_ignores_the_group() {
    let source = |line: &str| {
        let source = format!(
            "g group a, b|a segment|db 16 dup (0)|a ends|b segment|y db 0|b ends|\
             c segment|assume ds:g|{line}|c ends|end"
        );
        disassembly(&build(Masm, &source))
    };
    assert_eq!(
        source("mov ax, offset y|mov ax, offset g:y|mov al, y"),
        "mov ax,0|mov ax,10h|mov al,[10h]"
    );
    assert_eq!(source("option offset:group|mov ax, offset y"), "mov ax,10h");
}

#[test]
fn a_segment_at_an_address_holds_no_bytes() {
    let source = "bios segment at 40h|org 6Ch|ticks dw ?|bios ends|c segment|assume es:bios|\
                  mov ax, bios|mov ax, ticks|c ends|end";
    assert_eq!(disassembly(&build(Masm, source)), "mov ax,40h|mov ax,[es:6Ch]");
}

#[test]
fn a_jump_s_form_follows_its_target_s_type() {
    let source =
        "jmp table|call pointer|jmp [bx]|call far ptr [bx]|jmp near ptr start|call far ptr start";
    assert_eq!(
        code(Masm, DATA, source),
        "jmp word [2]|call far [7]|jmp word [bx]|call far [bx]|jmp 0|call 0:0"
    );
}

#[test]
fn masm_rebuilds_a_condition_that_cannot_reach_but_not_a_loop() {
    assert_eq!(code(Masm, "", "je far_off|db 200 dup (0)|far_off:"), "jne 5|jmp 0CDh");
    assert_contains(&errors(Masm, &program("", "db 200 dup (0)|loop start"))[0], "out of range");
}

#[test]
fn a_loop_s_name_may_choose_its_counter() {
    let build = build(Masm, &program("", ".386|loopw start|loopned start|loopde start"));
    assert_eq!(image(&build), [0xE2, 0xFE, 0x67, 0xE0, 0xFB, 0x67, 0xE1, 0xF8]);
}

#[test]
fn string_instructions_take_a_size_from_their_operands() {
    assert_eq!(code(Masm, "", "lods byte ptr cs:[si]"), "cs lodsb");
    let source = "rep movs flag, es:flag|stos table|xlat cs:[bx]|es: lodsb|repne|scasb";
    let build = build(Masm, &program(DATA, source));
    assert_eq!(image(&build)[..10], [0xF3, 0x26, 0xA4, 0xAB, 0x2E, 0xD7, 0x26, 0xAC, 0xF2, 0xAE]);
}

#[test]
fn assume_can_give_a_register_a_structure() {
    let node = "node struct|key byte ?|next word ?|node ends";
    let source = "assume bx:ptr node|inc [bx].next|inc (node ptr [si]).key|inc [di].node.next";
    assert_eq!(code(Masm, node, source), "inc word [bx+1]|inc byte [si]|inc word [di+1]");
}

#[test]
fn the_x87_waits_until_the_286() {
    let source = "fld pointer|.286|fadd st, st(2)|fstp st(0)|fadd";
    assert_eq!(code(Masm, DATA, source), "wait|fld dword [7]|fadd st2|fstp st0|faddp");
}

#[test]
fn anonymous_labels_are_found_forwards_and_back() {
    assert_eq!(code(Masm, "", "@@: jmp @f|jmp @b|@@: jmp @B"), "jmp 4|jmp 0|jmp 4");
}

#[test]
fn procedures_may_share_a_label_and_still_reach_each_other_s() {
    let source = "a proc|jmp done|done: jmp only|a endp|b proc|jmp done|done:|only: ret|b endp";
    assert_eq!(code(Masm, "", source), "jmp 2|jmp 6|jmp 6|ret");
    assert_contains(&errors(Tasm, &program("", source))[0], "`done` is already defined");
}
