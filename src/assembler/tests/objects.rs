//! Records that MASM and TASM write and NASM does not.

use super::*;

/// A module with one 32-byte segment, the given records, and a start at offset 0.
fn module(records: &[(u8, &[u8])]) -> Vec<u8> {
    let opening: [(u8, &[u8]); 3] =
        [(0x80, b"\x05M.ASM"), (0x96, b"\x04CODE"), (0x98, &[0x68, 32, 0, 1, 1, 0])];
    let end: (u8, &[u8]) = (0x8A, &[0xC1, 0x50, 1, 0, 0]);
    let encode =
        |&(kind, body): &(u8, &[u8])| [&[kind, body.len() as u8 + 1, 0], body, &[0]].concat();
    opening.iter().chain(records).chain([&end]).flat_map(encode).collect()
}

#[test]
fn a_threaded_fixup_in_repeated_data_applies_to_every_copy() {
    let three_times_a_word = [1, 0, 0, 3, 0, 0, 0, 2, 1, 0];
    let threads_then_fixup = [0x00, 1, 0x41, 1, 0xC4, 5, 0x98, 0x10, 0];
    let build =
        built(&[("m.obj", &module(&[(0xA2, &three_times_a_word), (0x9C, &threads_then_fixup)]))]);
    assert_eq!(load_module(&build), [0x11, 0, 0x11, 0, 0x11, 0]);
}

#[test]
fn wide_records_have_32_bit_offsets() {
    let build = built(&[(
        "m.obj",
        &module(&[(0xA1, &[1, 2, 0, 0, 0, 1, 0, 0, 0]), (0x9D, &[0xE4, 0, 0x50, 1, 0, 0, 2, 0])]),
    )]);
    assert_eq!(load_module(&build), [0, 0, 1, 0, 2, 0]);
}

#[test]
fn repeats_beyond_memory_are_refused() {
    let nested = [1, 0, 0, 0xFF, 0xFF, 1, 0, 0xFF, 0xFF, 0, 0, 1, 0];
    assert_contains(&refusal(&[("m.obj", &module(&[(0xA2, &nested)]))]), "larger than 1 MiB");
}

#[test]
fn line_numbers_map_an_object_to_the_source_beside_it() {
    let object = module(&[(0xA0, &[1, 0, 0, 0x90, 5]), (0x94, &[0, 1, 2, 0, 0, 0, 3, 0, 1, 0])]);
    let files = in_memory(&[("m.obj", &object), ("m.asm", b"\nnop\nx db 5")]);
    let build = build_from(&files, &Request { inputs: vec!["m.obj".into()], ..Request::default() })
        .unwrap();
    assert_eq!(
        (&*place(&build, 0), build.map.span_at(1).unwrap().content),
        ("m.asm:2", Content::Data)
    );
}
