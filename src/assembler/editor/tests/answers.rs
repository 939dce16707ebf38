use super::*;
use crate::editor::{OutlineItem, Role};
use crate::tests::assert_contains;

fn hover(source: &str) -> String {
    let articles = open(source).ask(Analysis::hover).map(|it| it.articles).unwrap_or_default();
    let parts = articles.into_iter().flat_map(|it| {
        let rows = it.rows.into_iter().map(|(name, value)| format!("{name}={value}"));
        [it.title].into_iter().chain(it.code).chain(it.paragraphs).chain(rows)
    });
    parts.collect::<Vec<_>>().join("\n")
}

fn completions(source: &str) -> Vec<String> {
    open(source).ask(Analysis::completions).items.into_iter().map(|item| item.label).collect()
}

#[test]
fn an_int_shows_the_service_that_was_just_loaded() {
    for (source, title) in [
        ("mov ah, 9 | mov dx, 0 | in‸t 21h", "INT 21h AH=09h: write a string"),
        ("mov ax, 4C00h | int 2‸1h", "INT 21h AH=4Ch: end the program"),
        ("SAY equ 2 | mov ah, S‸AY | int 21h", "INT 21h AH=02h"),
        ("xor ah, ah | in‸t 16h", "INT 16h AH=00h"),
        ("mov ax, 3 | in‸t 33h", "INT 33h AX=0003h"),
        ("mov ah, 2 | int 21h | mov dl, 10 | in‸t 21h", "INT 21h AH=02h"),
        ("mov ah, 9 | mul bl | in‸t 21h", "INT 21h: DOS"),
        ("mov ah, 9 | pop ax | in‸t 21h", "INT 21h: DOS"),
        ("mov ah, 3Dh | int 21h | in‸t 21h", "INT 21h: DOS"),
    ] {
        for source in [format!("org 100h | {source}"), masm("", source)] {
            assert!(hover(&source).starts_with(title), "{source}: {}", hover(&source));
        }
    }
}

#[test]
fn hovers_explain_instructions_registers_numbers_and_directives() {
    assert_contains(&hover("d‸iv bl"), "the quotient goes to AL");
    assert_contains(&hover("a: J‸NB a"), "Jumps when CF = 0");
    assert_contains(&hover("mov c‸x, 1"), "the counter");
    assert_contains(&hover("db '😀', 0F‸Dh"), "decimal=253\nhex=FDh\nbinary=1111 1101\nsigned=-3");
    assert_contains(&hover("mov al, '‸A'"), "decimal=65");
    assert_contains(&hover(&masm(".radix 16 | dw ‸10", "")), "decimal=16");
    assert_contains(&hover(&masm("db 3 d‸up (0)", "")), "repeat a value");
    assert_eq!(hover("nop ; mo‸v"), "");
}

#[test]
fn a_symbol_shows_its_comment_type_and_address() {
    let text =
        hover(&masm("db 0 | ; --- | ; The class's marks. | marks dw 3 dup (0)", "lea si, ma‸rks"));
    assert_eq!(
        text,
        "marks: variable\nmarks dw 3 dup (0)\nThe class's marks.\noffset=0001h in _DATA\ntype=3 words\n\
         size=6 bytes\ndefined at=main.asm:7"
    );
    assert_contains(&hover("N equ 8*10 | mov ax, ‸N"), "decimal=80");
}

#[test]
fn completions_suit_the_place() {
    let has = |source: &str, label: &str| completions(source).contains(&label.to_owned());
    assert!(
        has("org 100h | mo‸", "mov")
            && has("org 100h | MO‸", "MOV")
            && !has("org 100h | mo‸", "ax")
    );
    assert!(
        has(&masm("total dw 0", "mov ax, t‸"), "total") && has(&masm("", "mov dx, o‸"), "offset")
    );
    assert!(!has("section .text | mov dx, o‸", "offset"));
    assert_eq!(completions("a: | .x: nop | b: | .y: jmp ‸")[..3], [".y", "a", "b"]);
    assert_eq!(completions(&masm("", "l: call ‸"))[0], "main");
    assert_eq!(
        completions(&masm(
            "p struc | x dw ? | p ends | q struc | y dw ? | q ends | h p <>",
            "mov ax, h.‸"
        )),
        ["x"]
    );
    assert!(
        has("int ‸", "21h")
            && has("mov ah, ‸ | int 10h", "0Eh")
            && !has("mov ah, ‸ | int 10h", "4Ch")
    );
    assert_eq!([completions("nop ; mo‸"), completions("db 'mo‸'")], [[""; 0]; 2]);
}

#[test]
fn colours_count_utf16_units_and_know_what_names_are() {
    let project = open("N equ 1 | é: db '😀', N ; ñ | call é");
    let colours = project.analysis.colours(MAIN.as_ref());
    let second: Vec<_> = colours
        .iter()
        .filter(|it| it.line == 1)
        .map(|it| (it.column, it.length, it.role))
        .collect();
    assert_eq!(
        second[1..],
        [
            (3, 2, Role::Directive),
            (6, 4, Role::String),
            (12, 1, Role::Constant),
            (14, 3, Role::Comment)
        ]
    );
    assert!(colours[0].is_definition && !colours.last().unwrap().is_definition);
}

#[test]
fn the_outline_nests_labels_in_procedures_and_segments() {
    fn shape(items: &[OutlineItem]) -> String {
        let one = |it: &OutlineItem| match &it.children[..] {
            [] => it.name.clone(),
            children => format!("{}({})", it.name, shape(children)),
        };
        items.iter().map(one).collect::<Vec<_>>().join(" ")
    }
    let outline = |source| shape(&open(source).analysis.outline(MAIN.as_ref()));
    assert_eq!(
        outline(
            "d segment | x db 0 | d ends | c segment | assume cs:c | p proc | l: ret | p endp | c ends | end p"
        ),
        "d(x) c(p(l))"
    );
    assert_eq!(outline("N equ 1 | a: nop | .x: nop | .y: nop | b: ret"), "N a(.x .y) b");
}

#[test]
fn each_line_has_its_address_and_bytes_even_beside_an_error() {
    let lines = |source: &str| {
        let lines = open(source).analysis.line_bytes(MAIN.as_ref()).into_iter();
        lines
            .map(|it| format!("{} {:X} {:02X?}", it.line, it.address, it.bytes))
            .collect::<Vec<_>>()
    };
    assert_eq!(lines("org 100h | mov ah, 9 | ; no bytes | ret"), ["1 100 [B4, 09]", "3 102 [C3]"]);
    assert_eq!(lines("org 100h | mov ah, 9 | mvo ax, 1")[0], "1 100 [B4, 09]");
    // The data follows the code within a paragraph, so the linker has moved `x` from offset 1.
    assert_eq!(
        lines(&masm("db 1 | x db 2", "lea dx, x"))[2..],
        ["4 5 [02]", "7 0 [8D, 16, 05, 00]"]
    );
}
