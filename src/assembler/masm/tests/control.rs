//! Procedures, `INVOKE`, `.IF` and its kin, and `.STARTUP`.

use super::*;

#[test]
fn a_c_procedure_gets_a_frame_and_leaves_its_arguments() {
    let source = "f proc c uses si di, a:word, b:dword|local n:word, pad[3]:byte|\
                  mov ax, a|les si, b|mov n, ax|lea di, pad|ret|f endp";
    let expected = "push bp|mov bp,sp|sub sp,6|push si|push di|mov ax,[bp+4]|les si,[bp+6]|mov [bp-2],ax|\
                    lea di,[bp-6]|pop di|pop si|mov sp,bp|pop bp|ret";
    assert_eq!(code(Masm, "", source), expected);
}

#[test]
fn a_far_pascal_procedure_pops_its_arguments() {
    let source = "f proc far pascal,|a:word,|b:word|mov ax, a|ret|f endp";
    assert_eq!(code(Masm, "", source), "push bp|mov bp,sp|mov ax,[bp+8]|pop bp|retf 4");
}

#[test]
fn option_can_turn_the_frame_off() {
    let source = "option prologue:none|option epilogue:none|f proc c a:word|mov ax, a|ret|f endp";
    assert_eq!(code(Masm, "", source), "mov ax,[bp+4]|ret");
}

#[test]
fn invoke_widens_and_orders_its_arguments() {
    let data = "small_one sbyte 1|wide dd 2|f proto c :word, :dword, :far ptr, :vararg";
    let source = ".186|invoke f, small_one, wide, addr wide, 7|f proc c a:word, b:dword, p:far ptr, more:vararg|f endp";
    let expected = "push 7|push ds|push 1|push word [3]|push word [1]|mov al,[0]|cbw|push ax|call 19h|add sp,0Ch";
    assert_eq!(code(Masm, data, source), expected);
}

#[test]
fn invoke_on_the_8086_goes_through_ax_and_says_when_that_hurts() {
    let procedure = "f proc pascal a:word, b:word|f endp";
    assert_eq!(
        code(Masm, "", &format!("{procedure}|invoke f, ax, 5")),
        "push ax|mov ax,5|push ax|call 0"
    );
    assert_contains(
        &errors(Masm, &program("", &format!("{procedure}|invoke f, 5, ax")))[0],
        "overwritten AX",
    );
    assert_contains(
        &errors(Masm, &program("", &format!("{procedure}|invoke f, 5")))[0],
        "takes 2 arguments",
    );
}

#[test]
fn invoke_calls_through_a_pointer_to_a_prototype() {
    let data = "action typedef proto stdcall :word|handler typedef ptr action|table handler 0";
    assert_eq!(code(Masm, data, "invoke table[bx], cx"), "push cx|call word [bx]");
    assert_eq!(
        code(Masm, data, "f proto action|invoke f, cx|f proc stdcall n:word|f endp"),
        "push cx|call 4"
    );
}

#[test]
fn if_compares_unsigned_unless_a_type_is_signed() {
    let source = ".if ax > 5|nop|.elseif level < 0|cli|.else|sti|.endif";
    assert_eq!(
        code(Masm, "level sword 0", source),
        "cmp ax,5|jbe 8|nop|jmp 13h|cmp word [0],0|jge 12h|cli|jmp 13h|sti"
    );
}

#[test]
fn a_condition_stops_testing_once_it_is_decided() {
    let source = ".if (al == 1 || carry?) && !(bl & 4)|nop|.endif";
    assert_eq!(code(Masm, "", source), "cmp al,1|je 6|jae 0Ch|test bl,4|jne 0Ch|nop");
}

#[test]
fn loops_test_at_the_bottom() {
    let source = ".while cx|.break .if zero?|.continue|.endw";
    assert_eq!(code(Masm, "", source), "jmp 6|je 0Ah|jmp 6|or cx,cx|jne 2");
    assert_eq!(code(Masm, "", ".repeat|nop|.until al != (1 + 1)"), "nop|cmp al,2|je 0");
    assert_eq!(code(Masm, "", ".repeat|.untilcxz al == 1"), "cmp al,1|loopne 0");
    assert_eq!(code(Masm, "", ".repeat|.untilcxz !(al & 8)"), "test al,8|loopne 0");
}

#[test]
fn startup_makes_a_com_in_the_tiny_model() {
    let build = build(Masm, ".model tiny|.data|x db 5|.code|.startup|mov al, x|.exit 3|end");
    assert_eq!(
        (build.kind, disassembly(&build).as_str()),
        (Kind::Com, "mov al,[108h]|mov ax,4C03h|int 21h")
    );
}

#[test]
fn a_far_call_leaves_a_tiny_program_a_com() {
    let build = build(Masm, ".model tiny|.code|.startup|call f|f proc far|ret|f endp|end");
    assert_eq!((build.kind, disassembly(&build).as_str()), (Kind::Com, "push cs|call 104h|retf"));
}

#[test]
fn after_386_segments_stay_16_bit_with_a_warning() {
    let build = build(Masm, ".386|.model small|.stack|.code|s: mov eax, 1|end s");
    assert_eq!(image(&build), [0x66, 0xB8, 1, 0, 0, 0]);
    assert_contains(&build.warnings[0].message, "lab86 makes it 16-bit");
}
