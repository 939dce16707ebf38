//! Key scripts, the keyboard BIOS, and when a run is waiting.

use super::*;
use crate::pc::keys::{Keystroke, Script};
use crate::pc::{KeySource, Limit};
use std::time::Duration;

/// The words that INT 16h function `ah` gives for `keys`.
fn words(ah: u8, keys: &str) -> Vec<u16> {
    let (machine, _) =
        run(&format!("mov di, 800h | again: mov ah, {ah} | int 16h | stosw | jmp again"), keys);
    let start = machine.image_base() as usize + 0x700;
    let stored =
        &machine.cpu().memory.bytes()[start..][..usize::from(machine.cpu().regs.di() - 0x800)];
    stored.chunks(2).map(|word| u16::from_le_bytes([word[0], word[1]])).collect()
}

#[test]
fn keys_have_the_codes_in_ibms_tables() {
    let keys = "aA*<Ctrl+C><Alt+X><Shift+Tab><Up><F1><F11><Ctrl+Left>é";
    assert_eq!(
        words(0x10, keys),
        [0x1E61, 0x1E41, 0x092A, 0x2E03, 0x2D00, 0x0F00, 0x48E0, 0x3B00, 0x8500, 0x73E0, 0x5682]
    );
    assert_eq!(
        words(0x00, keys),
        [0x1E61, 0x1E41, 0x092A, 0x2E03, 0x2D00, 0x0F00, 0x4800, 0x3B00, 0x7300, 0x5682]
    );
    assert_eq!(words(0x00, "<CapsLock>a1A"), [0x1E41, 0x0231, 0x1E61]);
}

#[test]
fn a_slow_program_that_flushes_the_buffer_loses_no_key() {
    let body = "again: xor ah, ah | int 16h | mov ah, 0Eh | int 10h | .flush: mov ah, 1 | int 16h | jz again | xor ah, ah | int 16h | jmp .flush";
    let keys = "the quick brown fox jumps over the lazy dog";
    assert_eq!(run(body, keys).0.screen_text().trim(), keys);
}

#[test]
fn a_burst_of_live_keys_waits_for_room_in_the_buffer() {
    let body = "mov ah, 86h | mov cx, 8 | int 15h | again: xor ah, ah | int 16h | mov ah, 0Eh | int 10h | jmp again";
    let mut machine = load(&Config { keys: KeySource::Live, ..config() }, body);
    let text = "Typed Far Faster Than Sixteen Keys Can Hold";
    text.bytes()
        .flat_map(|byte| Keystroke::from_byte(byte).inputs())
        .for_each(|input| machine.input(input));
    machine.run(machine.timebase().ms(2000), None);
    assert_eq!(machine.screen_text().trim(), text);
}

#[test]
fn a_hook_that_does_not_chain_gets_makes_and_breaks() {
    let body = "mov ax, 2509h | mov dx, hook | int 21h | mov di, 800h | again: hlt | cmp di, 806h | jb again \
        | mov ebx, [800h] | mov cx, [804h] | ud2 | hook: in al, 60h | stosb | mov al, 20h | out 20h, al | iret";
    let (machine, Stop::Fault(fault)) = run(body, "a<hold Left><release Left>") else { panic!() };
    assert_eq!((fault.regs.dword(crate::cpu::Reg::Bx), fault.regs.cx()), (0x4BE0_9E1E, 0xCBE0));
    assert_eq!(machine.elapsed().as_millis() / 100, 3);
}

#[test]
fn a_wait_holds_the_next_key_and_is_not_counted_against_the_limit() {
    let machine = waiting("xor ah, ah | int 16h | xor ah, ah | int 16h", "a<wait 20s>b");
    assert_eq!(machine.elapsed().as_secs(), 20);
}

#[test]
fn polling_is_waiting_after_three_quiet_seconds() {
    let (machine, stop) = run("again: mov ah, 1 | int 16h | hlt | jmp again", "");
    assert!(matches!(stop, Stop::Waiting));
    assert_eq!(machine.elapsed().as_secs(), 3);
}

#[test]
fn polling_while_drawing_or_not_polling_runs_to_the_limit() {
    for body in [
        "again: mov ah, 1 | int 16h | hlt | inc bx | mov al, bl | mov ah, 0Eh | int 10h | jmp again",
        "mov ah, 1 | int 16h | again: hlt | jmp again",
    ] {
        let (machine, stop) = run(body, "");
        assert!(matches!(stop, Stop::Limit(Limit::Time(_))), "{stop:?}");
        assert_eq!(machine.elapsed(), Duration::from_secs(10));
    }
}

#[test]
fn keys_on_demand_are_asked_for_only_when_wanted() {
    let on_demand = Config { keys: KeySource::OnDemand, ..config() };
    assert!(matches!(
        load(&on_demand, "mov cx, 9 | again: hlt | loop again").run_to_stop(None),
        Stop::Exit(_)
    ));
    let mut machine = load(&on_demand, "xor ah, ah | int 16h");
    assert!(matches!(machine.run_to_stop(None), Stop::WantsKeys));
    machine.type_keys(Script::literal(b"xy"));
    assert!(matches!(machine.run_to_stop(None), Stop::Exit(b'x')));
    assert_eq!(machine.keys_left(), 1);
}

#[test]
fn budgets_do_not_change_a_run() {
    let body = "again: mov ah, 1 | int 16h | jnz key | inc si | jmp again | key: xor ah, ah | int 16h | int 16h";
    let outcome = |slice: u64| {
        let mut machine = load(&config(), body);
        machine.type_keys(Script::parse("a").unwrap());
        while matches!(machine.run(machine.now() + slice, None), Stop::Budget) {}
        (machine.now(), machine.instructions(), machine.cpu().regs)
    };
    assert_eq!(outcome(997), outcome(50_000_000));
}
