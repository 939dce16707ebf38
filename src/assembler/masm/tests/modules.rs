//! Programs of several modules, in any mix of dialects.

use super::*;
use crate::tests::{in_memory, word};
use crate::{Assembled, Format, assemble};

fn link(sources: &[&str]) -> Result<Build, BuildError> {
    let sources: Vec<_> = sources.iter().map(|source| source.replace('|', "\n")).collect();
    let files: Vec<_> = ["a.asm", "b.asm", "c.asm"]
        .into_iter()
        .zip(sources.iter().map(|own| own.as_bytes()))
        .collect();
    try_build(&files, Options::default())
}

fn object(source: &str) -> Vec<u8> {
    let files = in_memory(&[("m.asm", source.replace('|', "\n").as_bytes())]);
    match assemble(&files, "m.asm".as_ref(), Format::Object, &Options::default()).unwrap() {
        Assembled::Object(module) => module.bytes,
        Assembled::Flat(_) => panic!("no object was made"),
    }
}

#[test]
fn three_dialects_link_whatever_the_letter_case() {
    let main = ".model small|.stack|extrn Show:proc, LIMIT:abs|.data|extrn count:word|.code|\
                s: call show|mov count, limit|end s";
    let ideal = "ideal|model small|global COUNT:word|dataseg|count dw 7|end";
    let nasm = "global show, limit|limit equ 9|segment _TEXT class=CODE|show: ret";
    let build = link(&[main, ideal, nasm]).unwrap();
    assert!(
        disassembly(&build).starts_with("call 0Ah|mov word [0Ch],9|ret"),
        "{}",
        disassembly(&build)
    );
    assert_eq!((build.dialect, build.warnings.len()), (Masm, 0));
}

#[test]
fn a_procedure_is_shared_unasked_but_clashes_with_none() {
    let main =
        ".model small, c|.stack|add2 proto :word|.code|own proc|own endp|s: invoke add2, ax|end s";
    let other = ".model small, c|.code|own proc|own endp|add2 proc n:word|add2 endp|end";
    assert_eq!(disassembly(&link(&[main, other]).unwrap()), "push ax|call 8|add sp,2");
    let missing = link(&[main]).unwrap_err().to_string();
    assert_contains(&missing, "`_add2` is not defined in any module");
    assert_contains(&missing, "write `public ");
}

#[test]
fn modules_share_a_communal_variable_and_an_alias_stands_in() {
    let main =
        ".model small|.stack|comm total:word|extrn old:near|.code|s: inc total|call old|end s";
    let other =
        ".model small|comm total:word:4|alias <old> = <new>|public new|.code|new: dec total|end";
    let build = link(&[main, other]).unwrap();
    assert_eq!(disassembly(&build), "inc word [410h]|call 8|dec word [410h]");
}

#[test]
fn includelib_is_followed_from_a_source_and_from_its_object() {
    let main =
        ".model small|.stack|includelib C:\\LIB\\UTIL|extrn help:near|.code|s: call help|end s";
    let library = object(".model small|public help|.code|help: ret|end");
    for (name, bytes) in
        [("main.asm", main.replace('|', "\n").into_bytes()), ("main.obj", object(main))]
    {
        let request = crate::Request { inputs: vec![name.into()], ..Default::default() };
        let build =
            crate::build_from(&in_memory(&[(name, &bytes), ("util.lib", &library)]), &request);
        assert_eq!(image(&build.unwrap()), [0xE8, 1, 0, 0, 0xC3]);
    }
    assert_contains(&link(&[main]).unwrap_err().to_string(), "cannot find the library `UTIL.lib`");
}

#[test]
fn dosseg_puts_the_stack_last() {
    let order = |first: &str| -> Vec<_> {
        let build =
            build(Masm, &format!("{first}|.model small|.stack|.data?|db ?|.code|s: nop|end s"));
        build.map.segments().iter().map(|segment| segment.name.clone()).collect()
    };
    assert_eq!(order(""), ["_TEXT", "_DATA", "STACK", "_BSS"]);
    assert_eq!(order("dosseg"), ["_TEXT", "_DATA", "_BSS", "STACK"]);
}

#[test]
fn with_no_start_or_stack_it_warns_and_starts_at_the_first_code() {
    let build = build(Masm, "d segment|db 1|d ends|c segment|nop|c ends|end");
    assert_eq!([word(&build.image, 20), word(&build.image, 22)], [0, 1]);
    assert_contains(&build.warnings[0].to_string(), "no start address");
    assert_contains(&build.warnings[1].to_string(), "add `.stack 100h`");
}

#[test]
fn of_two_starts_the_first_counts() {
    let build =
        link(&[".model small|.stack|.code|nop|a: nop|end a", ".model small|.code|b: nop|end b"])
            .unwrap();
    assert_eq!(word(&build.image, 20), 1);
    assert_contains(
        &build.warnings[0].to_string(),
        "b.asm:3: warning: the program already starts in a.asm",
    );
}
