//! What the source model and the map say of these dialects.

use super::*;
use crate::{FileId, Spelling, SymbolKind, TokenClass};

#[test]
fn symbols_have_their_kinds_types_and_extents() {
    let data = "pair struc|a db ?|b sword ?|pair ends|Rows pair 2 dup (<>)|limit equ 5";
    let build = build(Masm, &program(data, "f proc c n:word|ret|f endp"));
    let model = &build.map.models()[0];
    let symbol =
        |name| model.symbols().map(|(_, symbol)| symbol).find(|own| own.name == name).unwrap();
    let rows = symbol("Rows").data_type.as_ref().unwrap();
    assert_eq!((rows.name.as_deref(), rows.element_size, rows.count), (Some("pair"), 3, 2));
    assert_eq!((rows.fields[1].offset, rows.fields[1].data_type.is_signed), (1, true));
    assert_eq!((symbol("f").kind, symbol("f").extent), (SymbolKind::Procedure, Some(5)));
    assert_eq!((symbol("n").kind, symbol("n").value), (SymbolKind::Local, Some(4)));
    assert_eq!((symbol("limit").kind, symbol("limit").value), (SymbolKind::Constant, Some(5)));
    assert_eq!(build.map.label("rows").map(|label| label.length), Some(6));
}

#[test]
fn operands_say_what_they_name_and_how() {
    let build = build(Masm, &program("x dw 0", "mov x, offset x|mov [x], seg x|add ax, 21"));
    let model = &build.map.models()[0];
    let operands: Vec<_> = model
        .statements()
        .filter(|own| own.content() == Content::Instruction)
        .flat_map(|own| own.operands())
        .collect();
    let spellings: Vec<_> = operands.iter().map(|operand| operand.spelling).collect();
    use Spelling::{Bare, Bracketed, Offset, Register, Segment};
    assert_eq!(spellings, [Bare, Offset, Bracketed, Segment, Register, Bare]);
    assert_eq!(operands[1].symbols().map(|symbol| &*symbol.name).collect::<Vec<_>>(), ["x"]);
    assert_eq!(operands[5].numbers().collect::<Vec<_>>(), [(21, true)]);
}

#[test]
fn a_macro_s_bytes_belong_to_its_call_and_made_labels_stay_out_of_the_map() {
    let build = build(
        Masm,
        &program("two macro|local a|a: nop|nop|endm|room db 3 dup (?)", "two|@@: .if ax|.endif"),
    );
    let spans: Vec<_> = build.map.spans().iter().map(|span| (span.line, span.content)).collect();
    use Content::{Instruction, Reserved};
    assert_eq!(
        spans,
        [
            (12, Instruction),
            (12, Instruction),
            (13, Instruction),
            (13, Instruction),
            (9, Reserved),
            (2, Reserved)
        ]
    );
    assert_eq!(
        build.map.labels().iter().map(|label| &*label.name).collect::<Vec<_>>(),
        ["start", "room"]
    );
}

#[test]
fn tokens_have_their_classes() {
    let build =
        build(Masm, "comment *|mov *|c segment|go: and al, n and 'a' ; note|n = 1|c ends|end");
    let line = |number| -> Vec<_> {
        build.map.models()[0]
            .coloured_line(FileId::MAIN, number)
            .into_iter()
            .filter_map(|piece| piece.1)
            .collect()
    };
    use TokenClass::*;
    assert_eq!(line(2), [Comment]);
    assert_eq!(
        line(4),
        [Label, Punctuation, Instruction, Register, Punctuation, Name, Directive, String, Comment]
    );
}
