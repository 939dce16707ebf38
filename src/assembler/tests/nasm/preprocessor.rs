//! The preprocessor.

use super::*;

#[test]
fn a_single_line_macro_is_expanded_when_it_is_used_and_an_xdefine_at_once() {
    assert_bytes("%define a 1 | %define b a | %xdefine c a | %define a 2 | db b, c", &[2, 1]);
    assert_bytes("%define f(x) x*2 | %define f(x,y) x+y | db f(1+2), f (3,4), f({5})", &[5, 7, 10]);
    assert_bytes("%idefine Q 2 | db q | %undef q | %ifndef Q | db 3 | %endif", &[2, 3]);
    assert_bytes("%define a(x) 1+a | a: db a(3)", &[1]);
    assert_bytes("%define f(x) g | %define g(x) x+1 | db f(1)(2)", &[3]);
}

#[test]
fn a_macro_may_be_an_argument_of_itself() {
    assert_eq!(flat(&lines("%define f(x) (x*2) | db f(f(1))")), Ok(vec![4]));
}

#[test]
fn marked_parameters_are_evaluated_quoted_or_greedy() {
    assert_bytes("%define f(=a,&b) a, b | db f(3+5,3+5)", b"\x083+5");
    assert_bytes("%define g(a,b+) a %, b | db g(1), g(2,3,4)", &[1, 2, 3, 4]);
}

#[test]
fn an_alias_defines_and_undefines_its_target() {
    assert_bytes(
        "%defalias old new | %define old 4 | db new | %undef old | db %isdef(new)",
        &[4, 0],
    );
}

#[test]
fn tokens_are_pasted() {
    assert_bytes("%define ab 7 | %define x a | db x %+ b, %[x]b", &[7, 7]);
    assert_bytes(
        "%macro m 1 | a%1b: db 1%1, %1h, %{1}0 | ?%1: db ?%1-a2b | %endmacro | m 2",
        &[12, 2, 20, 3],
    );
    assert_bytes("%macro m 2 | dd %1e+%2 | %endmacro | m 1, 2", &100f32.to_le_bytes());
}

#[test]
fn a_macro_takes_defaults_and_greedy_and_braced_arguments() {
    assert_bytes("%macro m 0-2 5,6 | db %0, %1, %2 | %endmacro | m | m 1", &[2, 5, 6, 2, 1, 6]);
    assert_bytes("%macro m 2+ | db %2, %1 | %endmacro | m {1,2},3,4", &[3, 4, 1, 2]);
    assert_bytes("%macro m 1-* | db %0 | %endmacro | m 1, | m 1,, | m {1,2},3", &[1, 2, 2]);
    assert_bytes("%macro m 1-* | db %{-1:-3}, %{2:3} | %endmacro | m 1,2,3,4", &[4, 3, 2, 2, 3]);
}

#[test]
fn an_argument_that_expands_to_nothing_is_still_one() {
    assert_bytes("%macro a 1 | db 7 %1 | %endmacro | %macro b 0-1 | a %1 | %endmacro | b", &[7]);
}

#[test]
fn rotate_goes_through_the_arguments() {
    assert_bytes(
        "%macro m 1-* | %rep %0 | %rotate -1 | db %1 | %endrep | %endmacro | m 1,2,3",
        &[3, 2, 1],
    );
}

#[test]
fn a_macro_may_have_an_instructions_name_and_only_an_rmacro_recurses() {
    assert_bytes(
        "%macro push 2 | push %1 | push %2 | %endmacro | push ax,bx | push cx",
        &[0x50, 0x53, 0x51],
    );
    assert_bytes("%macro nop 0 | nop | nop | %endmacro | nop | %unmacro nop 0 | nop", &[0x90; 3]);
    assert_bytes("%rmacro m 1 | %if %1 | db %1 | m %1-1 | %endif | %endmacro | m 2", &[2, 1]);
}

#[test]
fn a_label_before_a_call_is_defined_or_handed_over() {
    assert_bytes("%macro m 0 | db 1 | %endmacro | nop | x m | db x", &[0x90, 1, 1]);
    assert_bytes("%macro m 0 | db 1 | %00: | %endmacro | x: m | db x", &[1, 1]);
    assert_bytes("%macro @@ 1 | db 9 | %endmacro | @@:", &[9]);
}

#[test]
fn each_call_has_its_own_labels_and_its_name() {
    assert_bytes("%macro m 0 | %%a: db %%a | %endmacro | m | m", &[0, 1]);
    assert_bytes("%imacro Foo 0 | db %str(%? %??) | %endmacro | FOO", b"FOO Foo");
    assert_bytes("%define label(a,b) a %+ b | label_1: db label(%??, _1)", &[0]);
}

#[test]
fn a_condition_code_can_be_inverted() {
    assert_bytes(
        "%macro m 1 | j%+1 $ | j%-1 $ | %endmacro | m ne | m pe",
        b"\x75\xFE\x74\xFE\x7A\xFE\x7B\xFE",
    );
}

#[test]
fn contexts_build_blocks() {
    let macros = "%macro if 1 | %push if | j%-1 %$else | %endmacro \
        | %macro else 0 | %repl else | jmp %$end | %$else: | %endmacro \
        | %macro endif 0 | %ifctx if | %$else: | %else | %$end: | %endif | %pop | %endmacro";
    assert_bytes(
        &format!("{macros} | if z | if c | nop | endif | else | cli | endif"),
        b"\x75\x05\x73\x01\x90\xEB\x01\xFA",
    );
    assert_bytes(
        "%push | %define %$a 1 | %push | %define %$a 2 | db %$a, %$$a, %{$a}0",
        &[2, 1, 20],
    );
}

#[test]
fn arguments_and_locals_get_places_on_the_stack() {
    let names = "%push | %stacksize large | %arg a:word, b:dword | %assign %$localsize 0 | %local c:byte, d:dword";
    assert_bytes(
        &format!("{names} | db %str(a b c d), %$localsize"),
        b"(bp+4) (bp+6) (bp-2) (bp-6)\x06",
    );
}

#[test]
fn conditions_test_tokens_macros_and_values() {
    assert_bytes(
        "db %isidn(a b,a  b), %isidn('a',\"a\"), %isidn(a,A), %isidni(a,A)",
        &[1, 1, 0, 1],
    );
    assert_bytes(
        "db %isnum(-1), %isid(a+1), %isstr(a), %istoken(-1), %isempty()",
        &[1, 1, 0, 0, 1],
    );
    assert_bytes(
        "%macro m 1-2 | %endmacro | db %ismacro(m 2), %ismacro(m 3), %ismacro(org)",
        &[1, 0, 1],
    );
    assert_bytes(
        "%if 0 | %if x | %else | db 1 | %endif | %elifn 0 | db 2 | %else | db 3 | %endif",
        &[2],
    );
}

#[test]
fn a_condition_sees_addresses_as_they_finally_are() {
    let source =
        "jmp end | %assign size $-$$ | %if size == 3 | db size | %endif | times 200 nop | end:";
    assert_bytes(source, &[&[0xE9, 201, 0, 3][..], &[0x90; 200]].concat());
}

#[test]
fn a_block_can_be_left_early() {
    assert_bytes(
        "%assign i 0 | %rep 9 | %if i = 2 | %exitrep | %endif | db i | %assign i i+1 | %endrep",
        &[0, 1],
    );
    assert_bytes(
        "%macro m 0 | db 1 | %exitmacro | db 2 | %endmacro | m | %rep .nolist 2 | db 3 | %endrep",
        &[1, 3, 3],
    );
}

#[test]
fn strings_are_measured_cut_and_joined() {
    assert_bytes(
        "%strcat s 'a', \"'\" `\\n` | %strlen n s | %substr t s 2,-1 | db n, t",
        b"\x03'\n",
    );
    assert_bytes("%deftok t '1+2' | %defstr s t x | db t, s", b"\x031+2 x");
    assert_bytes("db %num(10,4,16), %num(5,,2), %substr('abcd',3), %tok('7')", b"000a101cd\x07");
    assert_bytes(
        "db %sel(2,5,6), %cond(0,1,2), %abs(-3), %count(a,b), %eval(1+1,3)",
        &[6, 2, 3, 2, 2, 3],
    );
}

#[test]
fn the_standard_macros_say_where_and_with_what() {
    assert_bytes(
        "db __FILE__, __?LINE?__, __BITS__, __NASM_MINOR__, %str(__OUTPUT_FORMAT__)",
        b"main.asm\x01\x10\x10bin",
    );
    assert_bytes("section .data | [section .text] | db 1 | __?SECT?__ | db 2", &[1, 0, 0, 0, 2]);
    assert_eq!(flat(b"db __DATE__, __?TIME?__").unwrap(), b"1980-01-0100:00:00");
}

#[test]
fn the_packages_are_built_in() {
    assert_bytes("%use altreg | mov r0l, r3h | inc r6w", &[0x88, 0xF8, 0x46]);
    assert_bytes("%use fp | dd Inf, float32(1.0) | bf16 2.0", b"\0\0\x80\x7F\0\0\x80\x3F\0\x40");
    assert_bytes("%use ifunc | db ilog2(8), ilog2f(9), ilog2c(9), %isusing(ifunc)", &[3, 3, 4, 1]);
    assert_bytes(
        "%use masm | f proc far | mov ax, word ptr f | mov bx, offset f | ret | f endp | end",
        b"\xA1\0\0\xBB\0\0\xCB",
    );
}

#[test]
fn smartalign_pads_as_nasms_does_in_every_mode() {
    let Some(oracle) = Oracle::find() else { return };
    for bits in [16, 32] {
        for mode in ["generic", "generic, nojmp", "nop", "k7", "k8", "p6"] {
            let gaps = "%assign n 0 | %rep 32 | times n db 1 | align 32 | %assign n n+1 | %endrep";
            let source =
                lines(&format!("%use smartalign | bits {bits} | alignmode {mode} | {gaps}"));
            assert_eq!(flat(&source), oracle.assemble(&source, "bin"), "{mode} in {bits} bits");
        }
    }
}
