//! The source model, and the listing that is made from it.

use super::*;

const SOURCE: &str = "org 100h | %define KEY 16 | count equ 3 | struc point | .x resw 1 | .name resb 4 | endstruc \
    | start: mov ax, [table+2] | mov dx, text | int KEY | table times count dw 1 | text db 'hi' | corner istruc point | iend";

fn symbol<'a>(model: &'a SourceModel, name: &str) -> (SymbolId, &'a Symbol) {
    model.symbols().find(|(_, symbol)| symbol.name == name).expect(name)
}

#[test]
fn an_operand_knows_what_it_named_and_how() {
    let map = built(&[("main.asm", &lines(SOURCE))]).map;
    let last_operand =
        |offset| map.statement(map.span_at(offset).unwrap()).unwrap().operands().last().unwrap();
    let names = |offset| {
        last_operand(offset).symbols().map(|symbol| symbol.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!((last_operand(0).spelling, names(0)), (Spelling::Bracketed, vec!["table".into()]));
    assert_eq!((last_operand(3).spelling, names(3)), (Spelling::Bare, vec!["text".into()]));
    assert_eq!(last_operand(6).numbers().collect::<Vec<_>>(), [(16, true)]);
    assert_eq!([8, 14].map(|offset| last_operand(offset).has_string()), [false, true]);
    assert_eq!(map.statement(map.span_at(6).unwrap()).unwrap().operation(), "int");
}

#[test]
fn a_symbol_has_its_kind_value_type_and_uses() {
    let map = built(&[("main.asm", &lines(SOURCE))]).map;
    let model = &map.models()[0];
    let line = |range: SourceRange| model.files()[0].line_at(range.start);
    let described = ["count", "KEY", "text", "start"].map(|name| {
        let (id, symbol) = symbol(model, name);
        (
            symbol.kind,
            symbol.value,
            line(symbol.definition),
            model.uses(id).map(line).collect::<Vec<_>>(),
        )
    });
    use SymbolKind::*;
    assert_eq!(
        described,
        [
            (Constant, Some(3), 3, vec![11]),
            (Assignable, Some(16), 2, vec![10]),
            (Variable, Some(14), 12, vec![9]),
            (Label, Some(0), 8, vec![])
        ]
    );
    let corner = map.symbol_of(map.label("corner").unwrap()).unwrap();
    let fields = &corner.data_type.as_ref().unwrap().fields;
    let fields: Vec<_> = fields
        .iter()
        .map(|field| {
            (&*field.name, field.offset, field.data_type.element_size, field.data_type.count)
        })
        .collect();
    assert_eq!((corner.extent, fields), (Some(6), vec![("x", 0, 2, 1), ("name", 2, 1, 4)]));
}

#[test]
fn a_use_in_a_macros_body_counts_once() {
    let source = lines("%define N 1 | %macro m 0 | db N | %endmacro | m | m");
    let model = as_nasm(&source, Format::Flat).model;
    assert_eq!(["N", "m"].map(|name| model.uses(symbol(&model, name).0).count()), [1, 2]);
}

#[test]
fn a_source_with_errors_still_has_a_model() {
    let translation = as_nasm(b"start: mvo ax, 1\njmp start", Format::Auto);
    let (id, _) = symbol(&translation.model, "start");
    assert_eq!((translation.result.is_err(), translation.model.uses(id).count()), (true, 1));
}

#[test]
fn a_line_is_coloured_by_its_tokens_in_any_encoding() {
    use TokenClass::*;
    let map = built(&[("main.asm", b"a: mov al,'\x82' ;\x82")]).map;
    let pieces = map.coloured_line(0, 1);
    let tokens: Vec<_> =
        pieces.iter().filter_map(|(text, class)| Some((&**text, (*class)?))).collect();
    let expected = [
        ("a", Label),
        (":", Punctuation),
        ("mov", Instruction),
        ("al", Register),
        (",", Punctuation),
        ("'é'", String),
        (";é", Comment),
    ];
    assert_eq!(tokens, expected);
}

#[test]
fn the_listing_has_addresses_bytes_lines_and_symbols() {
    let source = "org 100h | %macro say 1 | mov dx, %1 | %endmacro | say text | text db 'Hello, world' | resb 2";
    let expected = "\
; main.asm
     1                                 org 100h
     2                                 %macro say 1
     3                                 mov dx, %1
     4                                 %endmacro
     5                                 say text
        0100  BA 03 01                 + mov dx, %1
     6  0103  48 65 6C 6C 6F 2C 20 77  text db 'Hello, world'
        010B  6F 72 6C 64
     7  010F  (2 reserved)             resb 2

; symbols
text                                0103  variable in .text
";
    assert_eq!(as_nasm(&lines(source), Format::Auto).model.listing(), expected);
}

#[test]
fn a_written_object_keeps_its_line_numbers() {
    let source = b"segment code\n..start: nop\nret";
    let Ok(Assembled::Object(module)) = as_nasm(source, Format::Auto).result else {
        panic!("an object was expected");
    };
    let files = in_memory(&[("main.obj", &module.bytes), ("main.asm", source)]);
    let request = Request { inputs: vec!["main.obj".into()], ..Request::default() };
    assert_eq!(place(&build_from(&files, &request).unwrap(), 1), "main.asm:3");
}
