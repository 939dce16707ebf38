//! emu8086's lax syntax, and its kinds of output.

use super::*;

fn com(source: &str) -> String {
    disassembly(&build(Emu8086, &format!("org 100h|{source}")))
}

#[test]
fn a_pointer_without_a_size_is_a_byte_and_a_constant_in_brackets_is_memory() {
    let expected = "mov byte [si],5|mov word [2000h],100h|inc word [bx]|mov al,[10Eh]";
    assert_eq!(com("mov [si], 5|mov [2000h], 256|inc w.[bx]|mov al, b.x|x dw 0"), expected);
}

#[test]
fn a_far_call_of_a_variable_goes_through_it() {
    assert_eq!(
        build(Emu8086, "org 100h|call far x|x dw 0, 0").image[..4],
        [0xFF, 0x1E, 0x04, 0x01]
    );
}

#[test]
fn numbers_and_operators_may_be_spelt_as_in_c() {
    let build = build(Emu8086, "db 0x1F, 0x1Fh, 0000_0011b, 0001 0000b, 1 << 3, ~0 & 6, 2dup(7)");
    assert_eq!(build.image, [0x1F, 0x1F, 3, 0x10, 8, 6, 7, 7]);
}

#[test]
fn data_needs_no_commas_and_any_string_fits() {
    assert_eq!(build(Emu8086, "db 1 2 3, 4h 5h").image, [1, 2, 3, 4, 5]);
    assert_eq!(
        build(Emu8086, "db 13 'a', ?,|dw 'abc'|db 'say '1' now'").image,
        b"\ra\0abc\0say '1' now"
    );
}

#[test]
fn an_offset_is_a_plain_number() {
    assert_eq!(
        com("s: mov ax, offset s * 2|mov al, high s|db 108h - $ dup (0)|mov ax, $"),
        "mov ax,200h|mov al,1|mov ax,108h"
    );
}

#[test]
fn a_doubleword_is_used_by_its_low_word_and_lea_takes_a_register() {
    let build = build(Emu8086, "org 100h|x dd 0|add x, 1|mov ax, x|lea di, si");
    assert_eq!(disassembly(&build), "add word [100h],1|mov ax,[100h]|lea di,[si]");
    assert_eq!(build.warnings, []);
}

#[test]
fn a_macro_may_follow_its_calls_and_share_a_label_s_name() {
    assert_eq!(com("twice|twice: jmp twice:|macro twice|nop|nop|endm"), "nop|nop|jmp 102h");
}

#[test]
fn a_com_jumps_over_its_data_segment_and_its_segments_are_cs() {
    let source =
        ".model small|.stack 100h|.data|x db 7|.code|mov ax, @data|mov ax, seg x|mov al, x";
    assert_eq!(com(source), "jmp 103h|mov ax,cs|mov ax,cs|mov al,[102h]");
}

#[test]
fn an_exe_needs_no_assume_model_or_end() {
    let build = build(Emu8086, ".stack 20h|.data|x db 7|.code|mov ax, @data|mov al, x");
    assert_eq!((build.kind, disassembly(&build).as_str()), (Kind::Exe, "mov ax,2|mov al,[0]"));
    let header = |index: usize| crate::tests::word(&build.image, 2 * index);
    assert_eq!([header(7), header(8), header(10), header(11)], [0, 0x20, 0, 3]);
}

#[test]
fn code_ends_after_the_last_instruction_and_at_an_exit_for_dos() {
    let build = build(Emu8086, "org 100h|nop|x db 1");
    assert_eq!(build.image, [0x90, 1, 0xB8, 0x00, 0x4C, 0xCD, 0x21]);
    assert_eq!(build.setup.code_ends, [1, 2]);
}

#[test]
fn a_bin_has_a_load_address_registers_memory_and_devices() {
    let setup =
        build(Emu8086, "#LOAD_SEGMENT=2000h#|#AL=34#|#MEM=0100:0002,ABCD#|#start=Robot.exe#|nop")
            .setup;
    assert_eq!(setup.load_at, Some((0x2000, 0)));
    let segments = ["cs", "ds", "es", "ss"].map(|name| (name, 0x2000));
    assert_eq!(
        setup.registers,
        [&segments[..], &[("ip", 0), ("sp", 0xFFFE), ("al", 0x34)]].concat()
    );
    assert_eq!(
        (setup.memory, setup.devices),
        (vec![(0x1002, vec![0xAB, 0xCD])], vec!["robot.exe".into()])
    );
}

#[test]
fn a_bin_is_loaded_where_its_origin_says() {
    let build = build(Emu8086, "org 1000h|s: mov ax, s");
    assert_eq!((build.kind, build.setup.load_at), (Kind::Bin, Some((0x100, 0x1000))));
    assert_eq!(build.image[..3], [0xB8, 0x00, 0x10]);
}

#[test]
fn a_boot_sector_is_filled_and_signed() {
    let build = build(None, "#make_boot#|org 7C00h|s: jmp s");
    assert_eq!(
        (build.kind, build.image.len(), &build.image[510..]),
        (Kind::Boot, 512, &[0x55, 0xAA][..])
    );
}

#[test]
fn the_library_is_built_in_under_any_path_unless_the_user_has_one() {
    let main = b"include 'c:\\emu8086\\inc\\EMU8086.INC'\norg 100h\nputc 'a'";
    let built =
        |files: &[(&str, &[u8])]| disassembly(&try_build(files, Options::default()).unwrap());
    assert_eq!(built(&[("main.asm", main)]), "push ax|mov al,61h|mov ah,0Eh|int 10h|pop ax");
    assert_eq!(built(&[("main.asm", main), ("emu8086.inc", b"putc macro c\nnop\nendm")]), "nop");
}

#[test]
fn a_missing_part_of_the_library_is_named() {
    assert_contains(
        &errors(None, "org 100h|x db 0|printn 'a'|lea si, x")[0],
        "include 'emu8086.inc'",
    );
    assert_contains(
        &errors(None, "include emu8086.inc|call scan_num")[0],
        "add the line `DEFINE_SCAN_NUM`",
    );
}
