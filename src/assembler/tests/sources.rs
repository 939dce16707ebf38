//! Sources as people save them, and what is said about bad ones.

use super::*;

#[test]
fn every_way_of_saving_gives_the_same_program_and_lines() {
    let clean = "org 100h\n; note\nmov ah,9\nret\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(unit).collect()
    };
    let variants: [Vec<u8>; 9] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{FEFF}{clean}").into(),
        format!("{clean}\x1Aleft over").into(),
        format!("{}\x1A", clean.trim()).into(),
        clean.replace(' ', "\u{A0}").into(),
        b"org 100h\n; fun\xE7\xE3o\nmov ah,9\nret".into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for saved in variants {
        let build = built(&[("main.asm", &saved)]);
        assert_eq!(
            (&*build.image, &*place(&build, 2)),
            (&[0xB4, 9, 0xC3][..], "main.asm:4"),
            "{saved:?}"
        );
        assert_eq!(build.warnings, []);
    }
}

#[test]
fn code_page_bytes_in_strings_stay_as_they_are() {
    let build = built(&[("main.asm", b"db '\xC9\xCD\xCD\xBB;\x82'")]);
    assert_eq!((&*build.image, build.warnings.len()), (&b"\xC9\xCD\xCD\xBB;\x82"[..], 0));
    assert_eq!(build.map.files()[0].line(1), Some("db '╔══╗;é'"));
}

#[test]
fn utf8_in_a_string_is_warned_about_with_the_right_byte() {
    let build = built(&[("main.asm", "nop ; é\ndb 'café'".as_bytes())]);
    assert_eq!(build.warnings.len(), 1);
    assert_contains(&build.warnings[0].to_string(), "main.asm:2: warning: `é`");
    assert_contains(&build.warnings[0].to_string(), "082h");
}

#[test]
fn a_comment_that_swallows_the_next_line_is_warned_about() {
    let build = built(&[("main.asm", b"nop ; c:\\\ncli\nret")]);
    assert_eq!((&*build.image, &*place(&build, 1)), (&[0x90, 0xC3][..], "main.asm:3"));
    assert_contains(&build.warnings[0].message, "backslash");
}

#[test]
fn includes_are_found_beside_the_includer_then_the_main_file_then_in_the_include_folders() {
    let files: &[(&str, &[u8])] = &[
        ("my prój/main.asm", b"%include 'LIB\\A.INC'"),
        ("my prój/Lib/a.inc", b"%include 'b.inc'\n%include 'c.inc'\n%include 'd.inc'\ndb N"),
        ("my prój/Lib/b.inc", b"db 1"),
        ("my prój/b.inc", b"db 0"),
        ("my prój/c.inc", b"db 2"),
        ("course/c.inc", b"db 0"),
        ("course/d.inc", b"db 3"),
    ];
    let options = Options {
        include_dirs: vec!["course".into()],
        defines: vec!["N=4".into()],
        ..Options::default()
    };
    let build = try_build(files, options).unwrap();
    assert_eq!((&*build.image, &*place(&build, 0)), (&[1, 2, 3, 4][..], "Lib/b.inc:1"));
}

#[test]
fn names_made_by_macros_are_found() {
    let main = b"%macro load 1\nincbin %1\n%endmacro\n%define F '../x/A.inc'\n%include F\nload 'a.bin'\nload 'd/b.bin'";
    let build = built(&[
        ("p/main.asm", main),
        ("x/a.inc", b"nop\r\n"),
        ("p/a.bin", b"\r\n"),
        ("p/d/b.bin", b"\x1A"),
    ]);
    assert_eq!(
        (&*build.image, &*place(&build, 0), &*place(&build, 3)),
        (&b"\x90\r\n\x1A"[..], "x/a.inc:1", "main.asm:7")
    );
}

#[test]
fn a_missing_include_matters_only_if_it_is_reached() {
    assert_eq!(built(&[("main.asm", b"%if 0\n%include 'no.inc'\n%endif\ndb __LINE__")]).image, [4]);
    assert_contains(
        &refusal(&[("main.asm", b"nop\n%include 'no.inc'")]),
        "main.asm:2: error: cannot find `no.inc`",
    );
    assert_contains(
        &refusal(&[("main.asm", b"nop\nincbin 'no.bin'\nnop")]),
        "main.asm:2: error: cannot find `no.bin`",
    );
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    assert_contains(&refusal(&[("main.asm", b"%include 'main.asm'")]), "includes itself");
}

#[test]
fn an_error_shows_file_line_text_and_fix() {
    let error =
        refusal(&[("main.asm", b"nop\n%include 'a.inc'"), ("a.inc", b"\n\tinc [bx] ; \x1B[2J")]);
    assert_contains(
        &error,
        "a.inc:2: error: `[bx]` has no size\n    2 | inc [bx] ; \u{FFFD}[2J\n      |     ^^^^\n  fix: write `byte [bx]` or `word [bx]`",
    );
}

#[test]
fn an_error_in_a_macro_is_at_the_calling_line() {
    assert_contains(
        &refusal(&[("main.asm", b"%macro m 0\nmov ax,bl\n%endmacro\nm")]),
        "main.asm:4: error",
    );
}

#[test]
fn only_a_lone_word_that_nothing_refers_to_is_warned_about() {
    let build = built(&[("main.asm", b"again\njmp again\nrett")]);
    assert_eq!(build.warnings.iter().map(|warning| warning.line).collect::<Vec<_>>(), [Some(3)]);
}

#[test]
fn empty_and_binary_sources_are_refused() {
    assert_contains(&refusal(&[("main.asm", b"; nothing")]), "no instructions");
    assert_contains(&refusal(&[("main.asm", b"\x7FELF\0\0\x01")]), "not a text file");
}

#[test]
fn flat_output_is_told_apart_by_its_signature() {
    let kind = |source: &[u8]| built(&[("main.asm", source)]).kind;
    assert_eq!(kind(b"times 510 db 0\ndw 0AA55h"), Kind::Boot);
    assert_eq!(kind(b"org 7C00h\ntimes 510 db 0\ndw 0AA55h\nnop"), Kind::Boot);
    assert_eq!(kind(b"org 100h\ntimes 510 db 0\ndw 0AA55h\nnop"), Kind::Com);
    assert_eq!(kind(b"db 'MZ'\ntimes 30 db 0"), Kind::Exe);
}

#[test]
fn each_limit_stops_the_build_and_is_named() {
    let refusal = |source: &[u8], limits| {
        try_build(&[("main.asm", source)], Options { limits, ..Options::default() })
            .unwrap_err()
            .to_string()
    };
    let endless = b"%rep 1000000\n%rep 1000000\n%assign i 1\n%endrep\n%endrep";
    assert_contains(
        &refusal(endless, Limits { work: 50_000, ..Limits::default() }),
        "the limit of 50000 units of work",
    );
    assert_contains(
        &refusal(b"times 2000 db 0", Limits { output_bytes: 1024, ..Limits::default() }),
        "1 KiB of output",
    );
    assert_contains(
        &refusal(
            b"%define s 'x'\n%rep 40\n%strcat s s,s\n%endrep",
            Limits { memory_bytes: 32 << 20, ..Limits::default() },
        ),
        "32 MiB of memory",
    );
}

#[test]
fn utf8_that_never_reaches_the_program_is_not_warned_about() {
    let source = "%ifidn 'é', 'é'\ndb 82h\n%endif";
    assert_eq!(built(&[("main.asm", source.as_bytes())]).warnings, []);
}

#[test]
fn segments_without_a_start_get_that_advice() {
    assert_contains(
        &refusal(&[("main.asm", b"segment code\nmov ax,data\nsegment data")]),
        "needs `..start:`",
    );
}
