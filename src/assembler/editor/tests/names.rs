use super::*;

/// `file:line` of each reference, with a star on the definition.
fn references(project: &Project) -> String {
    let all = project.ask(Analysis::references).into_iter().map(|it| {
        let star = if it.is_definition { "*" } else { "" };
        format!("{}:{}{star}", it.location.path.display(), it.location.range.start.line)
    });
    all.collect::<Vec<_>>().join(" ").replace("main.asm:", "")
}

#[track_caller]
fn renamed(source: &str, name: &str) -> Result<String, String> {
    let project = open(source);
    let texts = project.edited(&project.ask(|analysis, path, at| analysis.rename(path, at, name))?);
    let bytes = |analysis: &Analysis| analysis.line_bytes(MAIN.as_ref());
    assert_eq!(bytes(&analyse(&texts)), bytes(&project.analysis), "{texts:?}");
    Ok(texts[Path::new(MAIN)].replace('\n', " | "))
}

#[test]
fn names_are_followed_across_includes_in_any_letter_case() {
    let main = masm("include data.inc", "mov ax, TO‸TAL | inc total ; total");
    let project = open_all(&[(MAIN, &main), ("DATA.INC", "; é | total dw 0 | dw total")]);
    assert_eq!(references(&project), "6 7 DATA.INC:1* DATA.INC:2");
    let definition = project.ask(Analysis::definition).unwrap();
    assert_eq!(project.text(&definition.path, definition.range), "total");
    let edits = project.ask(|analysis, path, at| analysis.rename(path, at, "sum")).unwrap();
    assert_eq!(project.edited(&edits)[Path::new("DATA.INC")], "; é\nsum dw 0\ndw sum");
}

#[test]
fn an_includes_name_leads_to_its_file_even_if_it_is_built_in() {
    let project = open_all(&[(MAIN, "%include 'io‸.inc'"), ("io.inc", "ret")]);
    assert_eq!(project.ask(Analysis::definition).unwrap().path, Path::new("io.inc"));
    for source in
        ["include emu80‸86.inc | org 100h | ret", "include emu8086.inc | org 100h | PU‸TC 'a'"]
    {
        let definition = open(source).ask(Analysis::definition).unwrap();
        assert_eq!((definition.path.to_str(), definition.is_built_in), (Some("emu8086.inc"), true));
    }
}

#[test]
fn local_names_of_one_spelling_stay_apart() {
    assert_eq!(references(&open("a: | .x: jmp .x | b: | .x: jmp .‸x | jmp a.x")), "3* 3");
    let procedures = ".model small, c | .code | a proc n:word | mov ax, n | a endp | b proc n:word | mov ax, ‸n | b endp | end";
    assert_eq!(references(&open(procedures)), "5* 6");
}

#[test]
fn names_are_found_in_text_that_is_not_assembled() {
    let source = "org 100h | to‸tal: dw 0 | %if 0 | dw total | %endif | %macro m 0 | dw total | %endmacro | mvo ax, [total]";
    assert_eq!(references(&open(source)), "1* 3 6 8");
}

#[test]
fn a_rename_changes_no_byte_of_the_program() {
    for (source, name, result) in [
        (
            "pr‸int: | .x: jmp print.x | db 'é😀', 1 ; print",
            "show",
            "show: | .x: jmp show.x | db 'é😀', 1 ; print",
        ),
        ("a: | .‸x: jmp .x | b: jmp a.x | .x:", "y", "a: | .y: jmp .y | b: jmp a.y | .x:"),
        (
            "struc p‸t | .x resw 1 | endstruc | dw pt.x, pt_size",
            "q",
            "struc q | .x resw 1 | endstruc | dw q.x, q_size",
        ),
        (
            "%define ‸N 3 | %macro m 0 | dw N | %endmacro | m",
            "K",
            "%define K 3 | %macro m 0 | dw K | %endmacro | m",
        ),
        (
            "%macro m 0 | %%a: jmp %%‸a | %endmacro | m | m",
            "b",
            "%macro m 0 | %%b: jmp %%b | %endmacro | m | m",
        ),
    ] {
        assert_eq!(renamed(source, name).as_deref(), Ok(result));
    }
    let program = |data: &str, code: &str| masm(&data.replace("NAME", code), "m ax | mov ax, h.x");
    let data = "p struc | x dw ? | p ends | h p <> | m macro NAME | inc NAME | endm";
    assert_eq!(
        renamed(&program(data, "r").replacen("macro r", "macro ‸r", 1), "to"),
        Ok(program(data, "to"))
    );
    let whole = masm("a dw 0", "call main");
    assert_eq!(renamed(&whole.replace("call m", "call ‸m"), "go"), Ok(whole.replace("main", "go")));
}

#[test]
fn a_rename_that_would_break_the_source_says_why() {
    for (source, name, reason) in [
        ("‸a: nop | b: nop", "b", "`b` is already defined, at main.asm:2"),
        ("‸a: nop", "ax", "`ax` is a register"),
        ("‸a: nop", "mov", "`mov` is an instruction"),
        ("‸a: nop", "2x", "`2x` cannot be a name"),
        ("‸a: nop", "two words", "`two words` cannot be a name"),
        ("‸a: nop", "", "`` cannot be a name"),
        ("a: n‸op", "b", "only a name that the source defines"),
        ("include emu8086.inc | org 100h | PU‸TC 'a'", "b", "built into lab86"),
    ] {
        crate::tests::assert_contains(&renamed(source, name).unwrap_err(), reason);
    }
}

#[test]
fn a_module_tells_which_names_it_shares() {
    let user = open(".model small | extrn print:near | .code | call pr‸int | end");
    assert_eq!(user.ask(Analysis::shared_name), Some("print"));
    let library =
        open(".model small | public print | .code | print: ret | own: ret | end").analysis;
    let definition = library.find_shared("PRINT").unwrap();
    assert_eq!((definition.is_definition, definition.location.range.start.line), (true, 3));
    assert_eq!(library.find_shared("own"), None);
}
