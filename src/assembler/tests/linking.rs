//! Programs with segments, and several modules.

use super::*;

const MAIN: &[u8] = b"extern print, count
segment code
..start:
    mov ax,data
    mov ds,ax
    mov dx,text ; sauda\xE7\xE3o
    call print
    mov al,[count]
    mov ah,4Ch
    int 21h
segment data
text db 'Hello$'
segment stack stack
    resb 256
stacktop:
";
const PRINT: &[u8] =
    b"global print, count\nsegment data\ncount db 7\nsegment code\nprint: mov ah,9\nint 21h\nret";

fn object(source: &[u8]) -> Vec<u8> {
    match assemble(
        &in_memory(&[("m.asm", source)]),
        "m.asm".as_ref(),
        Format::Object,
        &Options::default(),
    )
    .unwrap()
    {
        Assembled::Object(module) => module.bytes,
        Assembled::Flat(_) => panic!("an object was asked for"),
    }
}

#[test]
fn modules_are_joined_by_segment_and_their_references_resolved() {
    let build = built(&[("main.asm", MAIN), ("print.asm", PRINT)]);
    assert_eq!((build.kind, &build.warnings), (Kind::Exe, &vec![]));
    let segments: Vec<_> = build
        .map
        .segments()
        .iter()
        .map(|s| (&*s.name, s.start, s.length, s.frame, s.is_stack))
        .collect();
    assert_eq!(
        segments,
        [("code", 0, 23, 0, false), ("data", 23, 7, 1, false), ("stack", 30, 256, 1, true)]
    );
    let same = b"mov ax,1\nmov ds,ax\nmov dx,7\ncall print\nmov al,[13]\nmov ah,4Ch\nint 21h\nprint: mov ah,9\nint 21h\nret\ndb 'Hello$',7";
    assert_eq!(load_module(&build), built(&[("flat.asm", same)]).image);
    let [relocations, reserved, ss, sp, first_relocation] =
        [6, 10, 14, 16, 30].map(|offset| word(&build.image, offset));
    assert_eq!((relocations, reserved, ss, sp, first_relocation), (1, 16, 1, 270, 1));
    assert_eq!(
        [0, 18, 29, 285].map(|offset| place(&build, offset)),
        ["main.asm:4", "print.asm:5", "print.asm:3", "main.asm:14"]
    );
    assert_eq!(build.map.label("stacktop").unwrap().offset, 286);
}

#[test]
fn objects_link_as_their_sources_do() {
    let build = built(&[("main.obj", &object(MAIN)), ("print.obj", &object(PRINT))]);
    assert_eq!(build.image, built(&[("main.asm", MAIN), ("print.asm", PRINT)]).image);
    assert_eq!(build.map.label("print").unwrap().offset, 18);
}

#[test]
fn a_library_gives_only_the_members_that_are_needed() {
    let mut library = vec![0xF0, 13, 0];
    for member in
        [object(b"global spare\nsegment code\nspare: nop"), object(PRINT), vec![0xF1, 1, 0, 0]]
    {
        library.resize(library.len().next_multiple_of(16), 0);
        library.extend(member);
    }
    assert_eq!(
        built(&[("main.asm", MAIN), ("io.lib", &library)]).image,
        built(&[("main.asm", MAIN), ("print.asm", PRINT)]).image
    );
}

#[test]
fn groups_classes_alignment_and_commons_are_honoured() {
    let source = b"group dgroup one two\ncommon shared 4:near\nsegment one class=DATA\ndb 1\nsegment code class=CODE\n\
        ..start: dw second, dgroup, shared wrt dgroup, screen, cell\nsegment two class=DATA align=16\nsecond: db 2\n\
        segment screen absolute=0B800h\nresb 6\ncell: resb 2";
    let build = built(&[("main.asm", source)]);
    assert_eq!(
        [17, 19, 21, 23, 25].map(|offset| word(load_module(&build), offset)),
        [16, 0, 28, 0xB800, 6]
    );
    let [relocations, ip, cs] = [6, 20, 22].map(|offset| word(&build.image, offset));
    assert_eq!((relocations, cs, ip), (1, 1, 1));
}

#[test]
fn code_outside_any_segment_is_mapped() {
    assert_eq!(place(&built(&[("main.asm", b"..start:\nnop")]), 0), "main.asm:2");
}

#[test]
fn a_program_laid_out_as_a_com_becomes_one() {
    let build =
        built(&[("main.asm", b"segment code\nresb 100h\n..start: mov dx,text\ntext: db 0")]);
    assert_eq!(
        (build.kind, &*build.image, &*place(&build, 3)),
        (Kind::Com, &[0xBA, 3, 1, 0][..], "main.asm:4")
    );
    let request = Request {
        inputs: vec!["a.asm".into(), "b.asm".into()],
        link_format: LinkFormat::Com,
        ..Request::default()
    };
    let error = build_from(&in_memory(&[("a.asm", MAIN), ("b.asm", PRINT)]), &request).unwrap_err();
    assert_contains(&error.to_string(), "a.asm:4: error: this cannot be a .com");
}

#[test]
fn link_errors_show_the_source_line() {
    assert_contains(
        &refusal(&[("main.asm", MAIN)]),
        "main.asm:7: error: `print` is not defined in any module\n    7 | call print",
    );
    let twice = refusal(&[("main.asm", MAIN), ("a.asm", PRINT), ("b.asm", PRINT)]);
    assert_contains(&twice, "b.asm:5: error: `print` is already defined in a.asm:5");
    let far = b"group g a b c\nsegment a\n..start: mov ax,x\nresb 40000\nsegment b\nresb 40000\nsegment c\nx: db 0";
    assert_contains(&refusal(&[("main.asm", far)]), "main.asm:3: error: fixup overflow");
    assert_contains(
        &refusal(&[("main.obj", b"\x7FELF")]),
        "main.obj: error: cannot link this file",
    );
}

#[test]
fn no_damage_to_an_object_panics_the_linker() {
    let (good, other) = (object(MAIN), Module::new("print.obj", object(PRINT)));
    let links = |bytes: Vec<u8>| {
        link(&[Module::new("main.obj", bytes), other.clone()], LinkFormat::Auto).is_ok()
    };
    for position in 0..good.len() {
        assert!(!links(good[..position].to_vec()));
        for value in [0, 1, 2, 0x7F, 0x80, 0xFF, good[position] ^ 1, good[position] ^ 0x40] {
            links([&good[..position], &[value], &good[position + 1..]].concat());
        }
    }
}

#[test]
fn data_before_the_first_segment_stays_out_of_it() {
    let build = built(&[("main.asm", b"db 5\nsegment code\n..start: nop")]);
    assert_eq!((load_module(&build), word(&build.image, 20)), (&[5, 0x90][..], 1));
}

#[test]
fn a_segment_is_mapped_under_its_name_with_a_leading_dot() {
    let build = built(&[("main.asm", b"segment text\n..start: nop\nsection .text\nlast: ret")]);
    assert_eq!((&*place(&build, 1), build.map.label("last").unwrap().offset), ("main.asm:4", 1));
}

#[test]
fn a_far_call_gets_its_segment_alone() {
    let build = built(&[("main.asm", b"segment code\n..start: call far routine\nroutine: retf")]);
    assert_eq!(load_module(&build)[..5], [0x9A, 5, 0, 0, 0]);
}
