//! Numbers, operators, definitions of data, structures and records.

use super::*;

#[test]
fn numbers_take_their_radix_from_a_suffix_or_the_directive() {
    assert_eq!(
        bytes(Masm, "db 10, 10h, 10b, 10o, 10q, 10d, 10t, 10y"),
        [10, 16, 2, 8, 8, 10, 10, 2]
    );
    assert_eq!(bytes(Masm, ".radix 16|db 10, 1b, 10t|.radix 10|db 10"), [16, 0x1B, 10, 10]);
    assert_eq!(bytes(Masm, "pushcontext radix|.radix 2|db 10|popcontext radix|db 10"), [2, 10]);
}

#[test]
fn operators_bind_as_the_manual_ranks_them() {
    for (expression, expected) in [
        ("2 + 3 * 4", 14),
        ("1 shl 4 + 1", 17),
        ("7 mod 4 - -1", 4),
        ("not 0 and 0Fh or 30h", 0x3F),
        ("1 + 1 eq 2", -1),
        ("2 lt 1 xor 6", 6),
        ("high 1234h + low 1234h", 0x46),
        ("-1 shr 8", 0xFF),
        ("highword 12345678h", 0x1234),
        ("'ab'", 0x6162),
    ] {
        assert_eq!(value(Masm, "", expression), expected, "{expression}");
    }
}

#[test]
fn length_counts_a_leading_dup_and_lengthof_counts_everything() {
    let grid = "grid dw 3 dup (2 dup (5), 6), 7|text db 'four'";
    let answers =
        ["type grid", "length grid", "size grid", "lengthof grid", "sizeof grid", "length text"];
    assert_eq!(answers.map(|question| value(Masm, grid, question)), [2, 3, 6, 10, 20, 1]);
    assert_eq!(bytes(Masm, "db sizeof later|later dw 1, 2")[0], 4);
}

#[test]
fn a_list_goes_on_after_a_comma_or_a_backslash() {
    assert_eq!(bytes(Masm, "a db 1, ; one|2, \\|3|db lengthof a"), [1, 2, 3, 3]);
    assert_eq!(bytes(Tasm, "db 1,|next db 2"), [1, 0, 2]);
}

#[test]
fn strings_keep_their_bytes_and_double_their_quotes() {
    assert_eq!(bytes(Masm, r#"db 'it''s', "a""b;", 'A' + 1"#), b"it'sa\"b;B");
}

#[test]
fn reals_and_wide_integers_have_their_formats() {
    assert_eq!(
        bytes(Masm, "dd -1.5|real4 2|dd 3F800000r"),
        [-1.5, 2.0, 1.0].map(f32::to_le_bytes).concat()
    );
    assert_eq!(
        bytes(Masm, "dq 2.5e-1|dq -2"),
        [0.25_f64.to_le_bytes(), (-2_i64).to_le_bytes()].concat()
    );
    assert_eq!(bytes(Masm, "dt -1234"), [0x34, 0x12, 0, 0, 0, 0, 0, 0, 0, 0x80]);
    assert_eq!(bytes(Masm, "real10 1.0"), [0, 0, 0, 0, 0, 0, 0, 0x80, 0xFF, 0x3F]);
}

#[test]
fn a_name_in_dw_is_its_offset_and_in_dd_a_far_pointer() {
    let build = build(Masm, "a segment|db 1|a ends|b segment|db 2|x db 3|dw x|dd x|b ends|end");
    assert_eq!(image(&build)[16..], [2, 3, 1, 0, 1, 0, 1, 0]);
}

#[test]
fn the_location_counter_moves_with_each_item_of_a_list() {
    assert_eq!(
        bytes(Masm, "text db 'ab', $ - text, 2 dup (0), $ - text"),
        [b'a', b'b', 2, 0, 0, 5]
    );
}

#[test]
fn org_even_and_align_move_the_place() {
    assert_eq!(
        bytes(Masm, "db 1|even|db 2|align 4|db 3|org $ + 1|db 4|org 1|db 9"),
        [1, 9, 2, 0, 3, 0, 4]
    );
}

#[test]
fn equ_is_a_number_where_it_can_be_and_else_text() {
    assert_eq!(value(Masm, "n equ 1 + 2", "n * 2"), 6);
    assert_eq!(value(Masm, "n equ <1 + 2>", "n * 2"), 5);
    assert_eq!(
        bytes(Masm, "db early|early equ late - 1|late = 8|pair equ 1, 2|db pair"),
        [7, 1, 2]
    );
    assert_eq!(bytes(Masm, "db greeting|greeting equ 'hello'"), b"hello");
    assert_eq!(code(Masm, "", "first equ [bp+4]|count equ cx|mov count, first"), "mov cx,[bp+4]");
}

#[test]
fn a_structure_s_defaults_fill_what_is_left_out() {
    let parcel = "parcel struc|weight dw 25|code3 db 'abc'|pair db 2 dup (7)|parcel ends";
    assert_eq!(bytes(Masm, &format!("{parcel}|parcel <>")), b"\x19\0abc\x07\x07");
    assert_eq!(
        bytes(Masm, &format!("{parcel}|parcel 2 dup ({{, 'x', <1>}})")),
        b"\x19\0x  \x01\0".repeat(2)
    );
    assert_eq!(value(Masm, parcel, "parcel.pair"), 5);
    assert_eq!(value(Masm, parcel, "code3"), 2);
}

#[test]
fn structures_nest_align_and_overlap() {
    let shape = "point struct|x word 1|y word 2|point ends|shape struct 2|kind byte 3|at point <>|\
                 union|whole dword 0|part byte ?|ends|last byte 9|shape ends";
    let answers = ["shape.at.y", "shape.part", "shape.last", "type shape.at"];
    assert_eq!(answers.map(|question| value(Masm, shape, question)), [4, 6, 10, 4]);
    assert_eq!(bytes(Masm, &format!("{shape}|shape <, <, 5>>")), [3, 0, 1, 0, 5, 0, 0, 0, 0, 0, 9]);
}

#[test]
fn a_structure_may_be_defined_twice_alike() {
    assert_eq!(value(Masm, "s struc|a db ?|b db ?|s ends|s struc|a db ?|b db ?|s ends", "s.b"), 1);
}

#[test]
fn a_field_after_an_indexed_field_gives_the_type() {
    let data = "item struc|text dw ?|item ends|list struc|items db 9 dup (?)|list ends";
    assert_eq!(code(Masm, data, "inc items[bx].text"), "inc word [bx]");
}

#[test]
fn an_option_makes_letter_case_count() {
    assert_eq!(bytes(Masm, "option casemap:none|n = 1|N = 2|db n, N"), [1, 2]);
}

#[test]
fn a_segment_s_name_is_its_start_in_a_difference() {
    assert_eq!(bytes(Masm, "db 1|db 3 - ($ - d) dup (2)"), [1, 2, 2]);
}

#[test]
fn a_record_packs_its_fields_from_the_top() {
    let stamp = "stamp record year:7, month:4 = 6, day:5";
    let answers = ["month", "mask month", "width stamp", "stamp <21,,9>", "type stamp"];
    assert_eq!(answers.map(|question| value(Masm, stamp, question)), [5, 0x1E0, 16, 0x2AC9, 2]);
}

#[test]
fn typedef_names_a_type_or_a_pointer() {
    let types = "char typedef byte|link typedef far ptr char";
    assert_eq!(
        bytes(Masm, &format!("{types}|letter char 'a'|p link 0|db type p")),
        [b'a', 0, 0, 0, 0, 4]
    );
}

#[test]
fn keywords_and_mnemonics_can_be_names() {
    let data = "str db 1|length dw 2|c db 3|display byte 4";
    let source = "mov ax, length|mov ax, length str|add c, al|loop: low: jmp low|end: loop end";
    assert_eq!(code(Masm, data, source), "mov ax,[1]|mov ax,1|add [3],al|jmp 0Ah|loop 0Ch");
}
