//! The source map of flat programs.

use super::*;

const MAIN: &[u8] = b"org 100h
%macro two 1
%%here: mov ax,%1
  db 1
%endmacro
start: two text
%rep 2
  two 3
.again nop
%exitrep
%endrep
%include 'a.inc'
 ;;; a comment
align 4
section .bss
buffer resw 50
section .data
text db 'a text of some length'
  db '$'
table: times 9 dw 1
struc point
.x resw 1
endstruc
section .text
done ret
last:
";

fn sample() -> Build {
    built(&[("main.asm", MAIN), ("a.inc", b"\nhelper:\n.loop: jmp .loop")])
}

#[test]
fn every_byte_has_its_line_and_kind() {
    use Content::*;
    let build = sample();
    let spans: Vec<_> = build
        .map
        .spans()
        .iter()
        .map(|span| (span.start, span.length, span.file, span.line, span.content))
        .collect();
    let expected = [
        (0, 3, 0, 6, Instruction),
        (3, 1, 0, 6, Data),
        (4, 3, 0, 8, Instruction),
        (7, 1, 0, 8, Data),
        (8, 1, 0, 9, Instruction),
        (9, 2, 1, 3, Instruction),
        (11, 1, 0, 14, Padding),
        (12, 1, 0, 25, Instruction),
        (16, 21, 0, 18, Data),
        (37, 1, 0, 19, Data),
        (38, 18, 0, 20, Data),
        (56, 100, 0, 16, Reserved),
    ];
    assert_eq!(spans, expected);
    assert_eq!((build.image.len(), build.map.size()), (56, 156));
    assert_eq!(build.map.text_of(build.map.span_at(10).unwrap()), ".loop: jmp .loop");
}

#[test]
fn labels_have_offsets_and_variables_have_sizes() {
    let map = sample().map;
    let labels: Vec<_> = map
        .labels()
        .iter()
        .map(|label| (&*label.name, label.offset, label.element_size, label.length))
        .collect();
    let expected = [
        ("start", 0, 0, 0),
        ("start.again", 8, 0, 0),
        ("helper", 9, 0, 0),
        ("helper.loop", 9, 0, 0),
        ("done", 12, 0, 0),
        ("last", 13, 0, 0),
        ("text", 16, 1, 22),
        ("table", 38, 2, 18),
        ("buffer", 56, 2, 100),
    ];
    assert_eq!(labels, expected);
    assert_eq!(map.label("TABLE").unwrap().offset, 38);
    assert_eq!(
        map.label_before(10).map(|(label, distance)| (&*label.name, distance)),
        Some(("helper", 1))
    );
}

#[test]
fn a_line_gives_its_breakpoint_addresses() {
    let map = built(&[("main.asm", b"%rep 2\nnop\ncli\n%endrep\n\nret")]).map;
    assert_eq!(map.addresses_of(0, 2), [0, 2]);
    assert_eq!(map.next_code_line(0, 4), Some(6));
    assert_eq!(map.find_file("elsewhere/MAIN.ASM".as_ref()), Some(0));
}

#[test]
fn a_program_without_org_shows_which_instructions_need_it() {
    let map = built(&[("main.asm", b"mov dx,text\njmp text\nmov ax,5\ntext: db 0")]).map;
    assert_eq!((map.origin(), map.has_org()), (Some(0), false));
    assert_eq!(
        map.spans().iter().map(|span| span.holds_address).collect::<Vec<_>>(),
        [true, false, false, false]
    );
    assert_eq!((sample().map.origin(), sample().map.has_org()), (Some(0x100), true));
}

#[test]
fn turning_the_listing_off_leaves_no_hole() {
    let build =
        built(&[("main.asm", b"[list -]\n%macro quiet 0.nolist\ncli\n%endmacro\nnop\nquiet")]);
    assert_eq!([place(&build, 0), place(&build, 1)], ["main.asm:5", "main.asm:6"]);
}
