//! What the recorded hardware tests leave out, from Intel's manuals.

use super::*;
use crate::cpu::Reg;
use crate::pc::stop::FaultKind;

#[test]
fn movsw_copies_a_word_in_either_direction() {
    let regs = registers_on(
        Model::I8086,
        "mov si, a | mov di, 900h | movsw | std | movsw | mov bx, [900h] | mov cx, [902h] | sub si, a | jmp over | a: dw 1234h, 5678h | over:",
    );
    assert_eq!((regs.bx(), regs.cx(), regs.si(), regs.di()), (0x1234, 0x5678, 0, 0x900));
}

#[test]
fn enter_copies_the_outer_frame_pointers() {
    let regs = registers(
        "mov bp, 800h | mov word [7FEh], 0AAAAh | mov sp, 700h | enter 6, 2 | mov bx, [bp] | mov cx, [bp - 2] | mov dx, [bp - 4] | mov si, sp | mov di, bp",
    );
    assert_eq!(
        (regs.bx(), regs.cx(), regs.dx(), regs.si(), regs.di()),
        (0x800, 0xAAAA, 0x6FE, 0x6F4, 0x6FE)
    );
}

#[test]
fn a_word_at_the_end_of_a_segment_wraps_to_its_start() {
    for model in [Model::I8086, Model::I386] {
        let regs = registers_on(
            model,
            "mov ax, 5000h | mov es, ax | mov word [es:0FFFFh], 1234h | mov bl, [es:0]",
        );
        assert_eq!(regs.bl(), 0x12);
    }
}

#[test]
fn the_8086_has_pop_cs() {
    let regs = registers_on(
        Model::I8086,
        "mov bx, cs | inc bx | push bx | db 0Fh | times 16 hlt | mov cx, cs | sub cx, bx",
    );
    assert_eq!(regs.cx(), 0);
}

#[test]
fn a_write_to_the_next_instruction_takes_effect_at_once() {
    assert_eq!(registers("mov byte [next + 1], 7 | next: mov bl, 1").bl(), 7);
    // The new instruction is longer, and swallows the two after it.
    let (machine, _) = run(
        "xor bx, bx | mov cx, 2 | again: inc bx | inc bx | inc bx | mov byte [again], 0BAh | loop again | mov [500h], bx",
        "",
    );
    let ds = machine.image_base() - 0x100;
    assert_eq!(machine.cpu().memory.peek(ds + 0x500), 3);
}

/// Hooks the timer, and lets one tick become pending with interrupts off. The handler copies SI to DI.
const TICK_PENDING: &str = "mov ax, 2508h | mov dx, tick | int 21h | jmp over | tick: mov di, si | iret \
    | over: cli | .poll: in al, 20h | test al, 1 | jz .poll | xor si, si";

#[test]
fn an_interrupt_waits_one_instruction_after_sti_and_after_a_load_of_ss() {
    assert_eq!(registers(&format!("{TICK_PENDING} | sti | inc si | inc si")).di(), 1);
    assert_eq!(
        registers(&format!("{TICK_PENDING} | mov ax, ss | sti | mov ss, ax | inc si | inc si"))
            .di(),
        1
    );
}

#[test]
fn an_interrupt_comes_between_two_rounds_of_a_rep() {
    let regs = registers(&format!("{TICK_PENDING} | mov cx, 50 | sti | rep lodsb"));
    assert_eq!((regs.di(), regs.si(), regs.cx()), (1, 50, 0));
}

#[test]
fn each_round_of_a_rep_is_a_step() {
    let steps =
        |count| run(&format!("mov di, 1000h | mov cx, {count} | rep stosw"), "").0.instructions();
    assert_eq!((steps(1000) - steps(1), steps(0)), (999, steps(1)));
}

#[test]
fn lea_gives_all_32_bits() {
    assert_eq!(
        registers("mov ebx, 10000h | lea ecx, [ebx + ebx * 4 + 3]").dword(Reg::Cx),
        0x5_0003
    );
}

#[test]
fn a_wild_program_ends_in_a_fault_that_names_the_instruction() {
    for (body, kind, text) in [
        ("ud2", FaultKind::InvalidOpcode, ":0100: ud2 (0F 0B)"),
        ("div bx", FaultKind::DivideError, ":0100: div bx (F7 F3)"),
        ("cli | hlt", FaultKind::Halted, ":0101: hlt (F4)"),
        ("inc ax | lmsw ax", FaultKind::ProtectedMode, ":0101: lmsw ax"),
    ] {
        let (_, Stop::Fault(fault)) = run(body, "") else { panic!("{body} did not fault") };
        assert_eq!(fault.kind, kind);
        let fault = fault.describe(crate::cpu::describe::Notation::Nasm);
        assert!(fault.contains(text) && fault.contains("SP=FFFE"), "{fault}");
    }
}

#[test]
fn the_x87_keeps_64_bits_and_obeys_its_rounding() {
    let regs = registers(
        "fild qword [big] | fld1 | faddp | fistp qword [big] | mov bx, [big] | jmp over | big: dq 4000000000000002h | over:",
    );
    assert_eq!(regs.bx(), 3);
    let regs = registers(
        "push 0F7Fh | mov bp, sp | fldcw [bp] | fldpi | fchs | fldl2e | fsubp | fistp word [bp] | pop bx",
    );
    assert_eq!(regs.bx() as i16, -4);
    let regs = registers(
        "push 17 | push 5 | mov bp, sp | fild word [bp] | fild word [bp + 2] | fprem | fistp word [bp] | pop bx | fnstsw ax | mov cx, ax",
    );
    assert_eq!((regs.bx(), regs.cx() & 0x4700), (2, 0x4200));
}

#[test]
fn the_8086_has_no_coprocessor() {
    assert_eq!(
        registers_on(
            Model::I8086,
            "mov word [500h], 5A5Ah | fninit | fnstcw [500h] | mov bx, [500h]"
        )
        .bx(),
        0x5A5A
    );
}

#[test]
fn rdtsc_counts_steps() {
    assert_eq!(registers("rdtsc | mov bx, ax | nop | rdtsc | sub bx, ax").bx() as i16, -3);
}

#[test]
fn fprem_reduces_a_huge_number_in_several_goes() {
    // 2 to the 200th leaves 4 when divided by 7.
    let regs = registers(
        "push 7 | push 200 | mov bp, sp | fild word [bp] | fld1 | fscale | fild word [bp + 2] | fxch | xor si, si \
        | again: inc si | fprem | fnstsw ax | sahf | jp again | fistp word [bp] | pop bx",
    );
    assert!(regs.bx() == 4 && regs.si() > 2);
}
