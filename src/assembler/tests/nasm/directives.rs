//! Data, labels, structures and sections.

use super::*;

#[test]
fn numbers_are_written_in_many_ways() {
    assert_bytes(
        "db 0h1f, 1fx, $1f, 0y11, 11b, 0t12, 12d, 0q7, 7o, 1_0, 0b1h",
        &[31, 31, 31, 3, 3, 12, 12, 7, 7, 10, 0xB1],
    );
    assert_bytes("db -7 // 2, -7 %% 2, 1 << 65", &[0xFD, 0xFF, 2]);
}

#[test]
fn a_string_fills_whole_elements_and_backquotes_take_escapes() {
    assert_bytes("dw 'abc', 'a'+1 | dd 'ab'", b"abc\0b\0ab\0\0");
    assert_bytes("db `a\\n\\x41\\101\\u00e9\\e\\``", b"a\nAA\xC3\xA9\x1B`");
    assert_bytes(
        "db __?utf16?__('é'), __utf32be__('a'), __utf16be__(`\\U0001F600`)",
        b"\xE9\0\0\0\0a\xDE\0\xD8\x3D",
    );
}

#[test]
fn data_can_be_repeated_and_left_undefined() {
    assert_bytes(
        "db 2 dup (3, 2 dup 4), ?, %(5,6), word (7,8), (1+2)*3",
        &[3, 4, 4, 3, 4, 4, 0, 5, 6, 7, 0, 8, 0, 9],
    );
    assert_bytes("dw 2 dup byte ('PQR'), 0 dup 1 | resb 1", b"PQRPQR\0");
    assert_bytes(
        "nop | times 2 dw $ | times 2 jmp $ | times 0 db 1",
        b"\x90\x01\0\x01\0\xEB\xFE\xEB\xFC",
    );
}

#[test]
fn floats_have_every_format_and_rounding() {
    assert_bytes("db 1.5 | dw -2.0 | dd 0x1.8p1, 0b1.1", b"\x3C\0\xC0\0\0\x40\x40\0\0\xC0\x3F");
    assert_bytes("dt -12p | dw __?float80e?__(-1.0)", b"\x12\0\0\0\0\0\0\0\0\x80\xFF\xBF");
    assert_bytes(
        "float up | dw 0.3 | float down | dw 0.3 | float daz | dd 1e-40",
        b"\xCD\x34\xCC\x34\0\0\0\0",
    );
}

#[test]
fn a_local_label_belongs_to_the_last_label_that_is_not_a_constant() {
    assert_bytes(
        "a: nop | b equ 1 | .x: db a.x | c: nop | .x: db .x | $ax: db $ax | loop: db loop",
        &[0x90, 1, 0x90, 3, 4, 5],
    );
}

#[test]
fn a_constant_may_be_used_before_it_is_defined() {
    assert_bytes("add bx, a | a equ b | b equ c | c equ 3", &[0x83, 0xC3, 3]);
}

#[test]
fn a_structure_names_offsets_and_an_instance_fills_its_gaps() {
    let layout = "struc s | .a resb 1 | alignb 4 | .b resw 1 | .c resb 1 | endstruc";
    assert_bytes(
        &format!("{layout} | istruc s | at .b, dw 1 | iend | db s_size"),
        &[0, 0, 0, 0, 1, 0, 0, 7],
    );
    assert_bytes("struc s, 4 | .a resb 1 | endstruc | db s.a, s_size", &[4, 1]);
    assert_bytes("absolute 1Ah | head resw 1 | tail resw 1 | section .text | db tail", &[0x1C]);
}

#[test]
fn endstruc_returns_to_the_last_section_that_was_not_in_brackets() {
    assert_bytes(
        "[section .data] | struc s | endstruc | db 1 | [section .data] | db 2",
        &[1, 0, 0, 0, 2],
    );
}

#[test]
fn alignment_pads_with_what_it_is_given() {
    assert_bytes("db 1 | alignb 2 | db 2 | align 4 | db 3 | align 2, db 7", &[1, 0, 2, 0x90, 3, 7]);
    assert_bytes("org 101h | db 1 | align 2 | dw $", &[0, 1, 0x90, 4, 1]);
}

#[test]
fn sections_follow_the_text_with_the_unstored_ones_last() {
    assert_bytes(
        "section .bss | a: resb 1 | section .data | db 2 | section .text | db a",
        &[8, 0, 0, 0, 2],
    );
    assert_bytes(
        "section a align=1 | db 1 | section b align=1 | db 2 | section c follows=a align=1 | db 3",
        &[1, 3, 2],
    );
    assert_bytes("section b start=3 | db $ | section a start=1 | db $", &[0, 1, 0, 3]);
}

#[test]
fn a_section_can_run_at_another_address_than_its_own() {
    let source =
        "db section.a.start, section.a.vstart, z | section a vstart=40h | db $ | section .bss | z:";
    assert_bytes(source, &[4, 0x40, 0x44, 0, 0x40]);
}

#[test]
fn a_boot_loader_can_switch_to_32_bits() {
    let source = "[org 7C00h] | mov cr0, eax | jmp 8:wide | [bits 32] | wide: mov ax, [ebx] | jmp dword 8:wide";
    assert_bytes(source, b"\x0F\x22\xC0\xEA\x08\x7C\x08\0\x66\x8B\x03\xEA\x08\x7C\0\0\x08\0");
}

#[test]
fn an_address_can_be_written_outside_its_brackets() {
    assert_bytes(
        "mov ax, es:[bx] | mov ax, 5[bx] | lea ax, 5 | mov ax, [eax,ecx]",
        b"\x26\x8B\x07\x8B\x47\x05\x8D\x06\x05\0\x67\x8B\x04\x08",
    );
}

#[test]
fn on_an_8086_a_distant_condition_jumps_around_a_jmp() {
    assert_bytes("cpu 8086 | jz $+300", &[0x75, 3, 0xE9, 0x27, 1]);
}

#[test]
fn incbin_takes_part_of_a_file() {
    assert_bytes("times 2 incbin 'main.asm', 1, 3 | incbin 'main.asm', 1000", b"imeime");
}
