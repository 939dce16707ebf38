//! Macros, repeat blocks, text macros and conditional assembly.

use super::*;

#[test]
fn ampersands_join_and_reach_into_strings() {
    let source = "cell macro name, n|name&n db '&name', 'n', 0&n&h|endm|cell slot, 1|dw slot1";
    assert_eq!(bytes(Masm, source), b"slotn\x01\0\0");
}

#[test]
fn an_argument_may_be_bracketed_escaped_or_worked_out() {
    let quote = "quote macro words|db '&words'|endm|k = 4";
    for (argument, expected) in
        [("<a, b>", "a, b"), ("<a!>b>", "a>b"), ("k+1", "k+1"), ("%k+1", "5"), ("<Hi!>", "Hi!")]
    {
        assert_eq!(bytes(Masm, &format!("{quote}|quote {argument} ; note")), expected.as_bytes());
    }
}

#[test]
fn blanks_divide_arguments_where_there_are_no_commas() {
    assert_eq!(bytes(Masm, "two macro a, b|db b, a|endm|two 1 2|two 1 + 2, 4"), [2, 1, 4, 3]);
}

#[test]
fn parameters_may_be_required_defaulted_or_take_the_rest() {
    let list = "list macro a:req, b:=<7>, rest:vararg|db a, b|for x, <rest>|db x + 1|endm|endm";
    assert_eq!(bytes(Masm, &format!("{list}|list 1,, 3, 4|list 5, 6")), [1, 7, 4, 5, 5, 6]);
    assert_contains(&errors(Masm, &program(list, "list"))[0], "needs an argument for `a`");
}

#[test]
fn each_call_and_each_round_has_its_own_locals() {
    let source =
        "spin macro|local again|again: jmp again|endm|spin|spin|rept 2|local x|x: jmp x|endm";
    assert_eq!(code(Masm, "", source), "jmp 0|jmp 2|jmp 4|jmp 6");
}

#[test]
fn a_macro_may_define_another_and_call_itself() {
    assert_eq!(bytes(Masm, "maker macro n|put&n macro v|db n, v|endm|endm|maker 3|put3 4"), [3, 4]);
    assert_eq!(
        bytes(Masm, "down macro n|if n eq 0|exitm|endif|db n|down %n-1|endm|down 3"),
        [3, 2, 1]
    );
}

#[test]
fn a_macro_function_returns_text() {
    let factorial = "fact macro n|if n le 1|exitm <1>|endif|exitm %n * fact(%n - 1)|endm";
    assert_eq!(value(Masm, factorial, "fact(5) + 1"), 121);
}

#[test]
fn repeat_blocks_count_list_spell_and_test() {
    assert_eq!(bytes(Masm, "n = 0|rept 3|n = n + 1|db n|endm"), [1, 2, 3]);
    assert_eq!(
        bytes(Masm, "irp p, <2, <3, 4>>|db p|endm|irpc c, HAL|db '&c' + 1|endm"),
        b"\x02\x03\x04IBM"
    );
    assert_eq!(bytes(Masm, "n = 1|while n lt 9|db n|n = n * 2|endm"), [1, 2, 4, 8]);
}

#[test]
fn goto_moves_within_a_macro() {
    assert_eq!(
        bytes(Masm, "m macro|n = 0|:again|n = n + 1|db n|if n lt 2|goto again|endif|endm|m"),
        [1, 2]
    );
}

#[test]
fn string_directives_and_functions_count_from_one() {
    let texts = "a textequ <lab>|b catstr a, %80 + 6|c substr b, 3, 2|n sizestr b|at instr b, <86>";
    assert_eq!(bytes(Masm, &format!("{texts}|% db '&b &c', n, at")), b"lab86 b8\x05\x04");
    let functions =
        "db @SizeStr(<four>), @InStr(3, <abab>, <a>), @CatStr(<1>, <2>), @SubStr(<789>, 2, 1)";
    assert_eq!(bytes(Masm, functions), [4, 3, 12, 8]);
}

#[test]
fn each_kind_of_condition_picks_its_branch() {
    for (condition, expected) in [
        ("if 2 gt 1", 1),
        ("ife 1", 2),
        ("ifdef known", 1),
        ("ifdef later", 2),
        ("ifndef nothing", 1),
        ("ifb < >", 1),
        ("ifnb <>", 2),
        ("ifidn <a>, <A>", 2),
        ("ifidni <a>, <A>", 1),
        ("ifdif <a>, <b>", 1),
        ("if (opattr ax) and 10h", 1),
        ("if (.type nothing) and 20h", 2),
        ("if 0|if 1|junk ' |else|endif|elseif known", 1),
    ] {
        let source = format!("known = 1|{condition}|db 1|else|db 2|endif|later = 1");
        assert_eq!(bytes(Masm, &source), [expected], "{condition}");
    }
}

#[test]
fn a_forced_error_gives_its_message() {
    assert_eq!(
        errors(Masm, ".errnz 0|.erre 0, <too big>|end"),
        ["2: the source asks for an error here: too big; "]
    );
}

#[test]
fn comments_and_listing_directives_are_passed_over() {
    let source =
        "title it's, a test|page 60, 132|.xlist|%out hello|comment ~ db 1|db 2 ~ db 3|db 4";
    assert_eq!(bytes(Masm, source), [4]);
}

#[test]
fn defines_are_text_macros_and_the_model_has_its_names() {
    let source = b".model medium\n.data\nifdef FAST\ndb LEVEL, @CodeSize, @DataSize\nendif\nend";
    let options = Options { defines: vec!["fast".into(), "level=3".into()], ..Options::default() };
    assert_eq!(image(&try_build(&[("main.asm", source)], options).unwrap()), [3, 1, 0]);
}

#[test]
fn an_include_is_found_by_the_tail_of_its_path_or_its_short_name() {
    let main = b"d segment\ninclude C:\\TASM\\INC\\PROC.INC\ninclude macro~1.inc\ninclude db.inc\nd ends\nend";
    let files = [
        ("main.asm", &main[..]),
        ("inc/proc.inc", b"db 1"),
        ("macro list.inc", b"db 2"),
        ("db.inc", b"db 3"),
    ];
    assert_eq!(image(&try_build(&files, Options::default()).unwrap()), [1, 2, 3]);
}

#[test]
fn runaway_sources_are_refused() {
    let limits = crate::Limits { work: 3_000_000, ..crate::Limits::SUBMISSION };
    for (source, cause) in [
        ("m macro\nm\nendm\nm", "nested beyond the limit"),
        ("include main.asm", "nested beyond the limit"),
        ("while 1\nendm", "units of work"),
        (&format!("db 0{}", ",0".repeat(1 << 19)), "longer than the limit of 1 MiB"),
        ("rept 1000000000\nendm", "units of work"),
        ("db 60000 dup (60000 dup (1))", "KiB of output"),
        ("a equ <a>\ndb a", "nests deeper"),
        ("f macro\nexitm <f()>\nendm\ndb f()", "nests deeper"),
        ("a textequ <x>\nrept 17\na catstr a, a\nendm", "longer than the limit"),
        (&format!("db {}", "(".repeat(9999)), "nests deeper"),
    ] {
        let source = format!(".model small\n.data\n{source}\nend");
        let refusal =
            try_build(&[("main.asm", source.as_bytes())], Options { limits, ..Options::default() });
        assert_contains(&refusal.unwrap_err().errors[0].message, cause);
    }
}
