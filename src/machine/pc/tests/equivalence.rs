//! Chains of cached ops, and single steps with nothing cached, must be the same machine.

use crate::bios::rom::Entry;
use crate::cpu::{Cpu, Model, Observer, Verdict};
use crate::pc::keys::Script;
use crate::pc::testing::{assemble, config, load, load_image};
use crate::pc::{Config, Limits, Machine, Monitor, Stop};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use std::sync::LazyLock;

const STEPS: u64 = 4000;

/// Starts a timer whose handler counts in BP, and sends every exception back to the code at `body`.
static PROLOGUE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let source = "cpu 8086 | org 100h | xor ax, ax | mov es, ax | xor di, di | mov cx, 8 \
        | .vector: mov ax, fault | stosw | mov ax, cs | stosw | loop .vector | mov ax, tick | stosw | mov ax, cs | stosw \
        | mov al, 34h | out 43h, al | mov al, 67 | out 40h, al | mov al, 0 | out 40h, al \
        | push cs | pop es | mov si, body | mov di, body + 40 | mov bx, body + 20 | mov cx, 30 | jmp body \
        | tick: inc bp | push ax | mov al, 20h | out 20h, al | pop ax | iret \
        | fault: sti | inc ax | align 256 | body:";
    assemble(source).image
});

/// `shl`, `shr` and `sar` with `rcl` or `rcr`; `add` with `adc`; `sub` with `sbb`.
const THROUGH_THE_CARRY: &[[u8; 4]] = &[
    [0xD1, 0xE0, 0xD1, 0xD2],
    [0xD1, 0xEA, 0xD1, 0xD8],
    [0xD1, 0xFA, 0xD1, 0xD8],
    [0x01, 0xC8, 0x11, 0xDA],
    [0x29, 0xC8, 0x19, 0xDA],
];

/// Instructions as bytes, since most of what they are is random. The program lies at 200h to 2FFh.
fn instruction() -> impl Strategy<Value = Vec<u8>> {
    let byte = any::<u8>;
    let one_of = |opcodes: &'static [u8]| proptest::sample::select(opcodes);
    prop_oneof![
        6 => (0u8..8, 0u8..4, byte()).prop_map(|(operation, form, modrm)| vec![operation << 3 | form, modrm | 0xC0]),
        4 => (one_of(&[0x80, 0x83, 0xC0, 0xC6]), byte(), byte()).prop_map(|(opcode, modrm, value)| vec![opcode, modrm & 0x3D, value]),
        3 => (one_of(&[0x01, 0x03, 0x39, 0x3B, 0x85, 0x87, 0x88, 0x8B, 0xD1, 0xD3, 0xF7]), byte()).prop_map(|(opcode, modrm)| vec![opcode, modrm | 0x10]),
        4 => (0x40u8..0x60).prop_map(|opcode| vec![opcode]),
        6 => (0x70u8..0x80, -24i8..12).prop_map(|(opcode, distance)| vec![opcode, distance as u8]),
        2 => (one_of(&[0xE0, 0xE2, 0xE3, 0xEB]), -24i8..12).prop_map(|(opcode, distance)| vec![opcode, distance as u8]),
        // What shares a handler with its neighbour, or has its flags left out.
        8 => (one_of(&[0xC0, 0xE8, 0xF8]), 0u8..8, byte()).prop_map(|(operation, reg, value)| vec![0x83, operation | reg, value]),
        6 => (one_of(&[0x88, 0x89, 0x8A, 0x8B]), one_of(&[0x04, 0x05, 0xC1, 0xC2]), 0u8..4).prop_map(|(opcode, modrm, reg)| vec![opcode, modrm | reg << 3]),
        3 => (one_of(&[0xAA, 0xAC, 0xB8, 0xD1]), one_of(&[0xE0, 0xEA, 0x46]), 0x40u8..0x60).prop_map(|(opcode, second, third)| vec![opcode, second, third]),
        // A load or a step, and then a comparison of that register or arithmetic on it.
        8 => (one_of(&[0x8B, 0x8A, 0x03]), one_of(&[0x04, 0x00, 0xC1]), one_of(&[0x3B, 0x3A, 0x03, 0x2B, 0x23, 0x33]), one_of(&[0x05, 0x01, 0xC2]), 0u8..4)
            .prop_map(|(first, from, second, with, reg)| vec![first, from | reg << 3, second, with | reg << 3]),
        4 => (one_of(&[0x40, 0x48]), 0u8..4, byte(), 0x72u8..0x80)
            .prop_map(|(step, reg, value, jump)| vec![step | reg, 0x83, 0xF8 | reg, value, jump, 1, 0x46]),
        // Through the carry from one register into another, and perhaps a jump on it.
        4 => (proptest::sample::select(THROUGH_THE_CARRY), one_of(&[0x72, 0x73, 0xB3]))
            .prop_map(|(pair, then)| [&pair[..], &[then, 1, 0x46]].concat()),
        2 => one_of(&[0xAA, 0xAC, 0x46]).prop_map(|beside| vec![beside, 0xD7, beside]),
        // Changes the immediate of the next instruction: `add [cs:bx + 6], ax` after a call finds it.
        2 => (one_of(&[0x00, 0x01]), one_of(&[0x05, 0x3D, 0xB9]))
            .prop_map(|(write, opcode)| vec![0xE8, 0, 0, 0x5B, 0x2E, write, 0x47, 6, opcode, 1, 2]),
        // Writes into the program itself.
        4 => (one_of(&[0x00, 0x01, 0x88, 0x89]), 0u8..8, byte()).prop_map(|(opcode, reg, low)| vec![opcode, reg << 3 | 6, low / 2, 2]),
        3 => (byte(), one_of(&[0xF2, 0xF3, 0x90]), one_of(&[0xA4, 0xA5, 0xA6, 0xA7, 0xAA, 0xAB, 0xAC, 0xAE, 0xAF]))
            .prop_map(|(count, prefix, opcode)| vec![0xB9, count, 0, prefix, opcode]),
        2 => (one_of(&[0xBE, 0xBF]), byte(), one_of(&[0x02, 0x30, 0x31, 0xFF])).prop_map(|(opcode, low, high)| vec![opcode, low, high]),
        2 => one_of(&[0x16, 0x17, 0x66, 0x9C, 0x9D, 0xC3, 0xF5, 0xFA, 0xFB, 0xFC, 0xFD]).prop_map(|opcode| vec![opcode]),
        1 => (0u8..8).prop_map(|distance| vec![0xE8, distance, 0]),
        1 => byte().prop_map(|opcode| vec![opcode]),
    ]
}

pub struct EveryStep;

impl Observer for EveryStep {
    fn wants_every_step(&self) -> bool {
        true
    }
}

impl Monitor for EveryStep {}

fn step_without_a_cache(machine: &mut Machine) {
    loop {
        machine.forget_decoded_code();
        let until = if machine.sleep.is_some() { machine.devices.next_event() } else { 0 };
        if !matches!(machine.run(until.max(machine.now() + 1), Some(&mut EveryStep)), Stop::Budget)
        {
            return;
        }
    }
}

#[test]
fn cached_chains_and_single_steps_agree_on_random_programs() {
    let settings = ProptestConfig {
        cases: 300,
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    };
    let mut runner =
        TestRunner::new_with_rng(settings, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let programs = (proptest::collection::vec(instruction(), 10..50), any::<bool>());
    let result = runner.run(&programs, |(instructions, is_8086)| {
        let mut image = [PROLOGUE.clone(), instructions.concat()].concat();
        let back = (PROLOGUE.len() as u16).wrapping_sub(image.len() as u16 + 3);
        image.extend([0xE9, back as u8, (back >> 8) as u8]);
        let limits = Limits {
            instructions: Some(STEPS),
            time: Some(std::time::Duration::from_millis(100)),
            ..Limits::default()
        };
        let model = if is_8086 { Model::I8086 } else { Model::I386 };
        let mut chained = load_image(&Config { model, limits, ..Config::default() }, image);
        let mut stepped = chained.clone();
        chained.run_to_stop(None);
        step_without_a_cache(&mut stepped);
        prop_assert_eq!(
            (chained.instructions(), chained.now()),
            (stepped.instructions(), stepped.now())
        );
        prop_assert_eq!(chained.cpu().regs, stepped.cpu().regs);
        prop_assert!(
            chained.cpu().memory.bytes() == stepped.cpu().memory.bytes(),
            "memory differs"
        );
        Ok(())
    });
    result.unwrap();
}

/// Wants nothing, but may miss nothing either.
struct Idle;

impl Observer for Idle {}

impl Monitor for Idle {}

#[test]
fn counting_off_a_waiting_loop_gives_the_run_that_running_it_does() {
    for body in [
        "jmp $",
        "again: mov ah, 1 | int 16h | jz again | mov ah, 0 | int 16h | inc si | jmp again",
        "again: mov ah, 6 | mov dl, 0FFh | int 21h | jz again | add si, ax | jmp again",
        "xor ah, ah | int 1Ah | lea bx, [edx + 5] | again: call read | cmp dx, bx | jb again | ret | read: xor ah, ah | int 1Ah | ret",
        "push 40h | pop es | again: mov ax, [es:6Ch] | .same: cli | cmp ax, [es:6Ch] | sti | je .same | inc si | jmp again",
        "again: inc byte [500h] | dec byte [500h] | not byte [501h] | jmp again",
        "again: inc word [500h] | xor ax, ax | jmp again",
        "mov dx, 3DAh | again: in al, dx | and al, 8 | jz again | inc si | jmp again",
    ] {
        let limits = Limits { instructions: Some(1_234_567), ..Limits::default() };
        let mut counted = load(&Config { limits, ..config() }, body);
        counted.type_keys(Script::parse("ab").unwrap());
        let mut run = counted.clone();
        counted.run_to_stop(None);
        while matches!(run.run(u64::MAX, Some(&mut Idle)), Stop::Budget) {}
        let state = |machine: &Machine| {
            (machine.now(), machine.cpu().regs, machine.devices.keyboard.polls, machine.bios.work)
        };
        assert_eq!(state(&counted), state(&run), "{body}");
        assert!(counted.cpu().memory.bytes() == run.cpu().memory.bytes(), "{body}");
    }
}

#[test]
fn printing_for_a_loop_in_one_go_gives_the_run_that_running_it_does() {
    let with_text = |body: &str, text: &str| {
        format!(
            "{body} | again: mov ah, 9 | mov dx, text | int 21h | jmp again | text: db {text}, '$'"
        )
    };
    let bodies = [
        "again: mov ah, 2 | mov dl, 'x' | int 21h | jmp again".into(),
        "again: mov ax, 0E41h | int 10h | mov al, 10 | int 10h | jmp again".into(),
        "again: mov ax, 0E41h | int 10h | mov ah, 2 | mov dl, 'x' | int 21h | jmp again".into(),
        "again: mov ah, 2 | mov dl, '.' | int 21h | mov ah, 1 | int 16h | jz again | mov ah, 0 | int 16h | jmp again".into(),
        // These read what printing changes.
        "push 40h | pop es | mov ah, 2 | again: mov dl, 'x' | cmp byte [es:50h], 70 | jb .say | mov dl, 13 | .say: int 21h | jmp again".into(),
        "push 40h | pop ds | mov word [51h], '$$' | mov dx, 50h | mov ah, 9 | again: int 21h | jmp again".into(),
        // And this changes where printing goes, and puts that back.
        "push 40h | pop ds | again: mov byte [62h], 1 | mov ax, 0E41h | int 10h | mov byte [62h], 0 | mov al, 42h | int 10h | jmp again".into(),
        with_text("nop", "'Wrong choice', 13, 10"),
        with_text("nop", "10, 'a', 8, 'bc', 13"),
        with_text("nop", "'a', 9, 'b', 7"),
        with_text("nop", "27, '[1;33mhello', 27, '[0m'"),
        with_text("mov ah, 9 | mov dx, .red | int 21h | jmp again | .red: db 27, '[31m$'", "'red'"),
        with_text("mov ax, 1 | int 10h | mov ax, 0502h | int 10h", "'narrow '"),
        with_text("mov ax, 13h | int 10h | mov cx, 30000 | .wait: loop .wait", "'dots', 13"),
    ];
    for (body, capture_before_clear) in bodies.iter().zip([false, true].into_iter().cycle()) {
        let limits = Limits { instructions: Some(40_003), ..Limits::default() };
        let mut counted = load(&Config { limits, capture_before_clear, ..config() }, body);
        counted.type_keys(Script::parse("ab").unwrap());
        let mut run = counted.clone();
        counted.run_to_stop(None);
        run.run_to_stop(Some(&mut Idle));
        let state = |machine: &mut Machine| {
            let counts = (machine.now(), machine.bios.work, machine.signs_of_life());
            let cells: Vec<_> = (0..=0xFFFF).map(|address| machine.vga().cell(address)).collect();
            (counts, machine.cpu().regs, machine.take_output(), cells)
        };
        assert!(state(&mut counted) == state(&mut run), "{body}");
        assert!(counted.cpu().memory.bytes() == run.cpu().memory.bytes(), "{body}");
    }
}

#[test]
fn most_calls_of_a_loop_that_only_prints_are_never_made() {
    struct Calls(usize);
    impl Observer for Calls {}
    impl Monitor for Calls {
        fn can_miss_repeats(&self) -> bool {
            true
        }

        fn service_begins(&mut self, _: &mut Cpu, _: Entry) -> Verdict {
            self.0 += 1;
            Verdict::Continue
        }
    }
    let limits = Limits { instructions: Some(500_000), ..Limits::default() };
    let body = "again: mov ah, 2 | mov dl, 'x' | int 21h | jmp again";
    let (mut machine, mut calls) = (load(&Config { limits, ..config() }, body), Calls(0));
    machine.run_to_stop(Some(&mut calls));
    let printed = machine.take_output().len();
    assert!(printed > 99_000 && calls.0 < printed / 20, "{} calls for {printed} bytes", calls.0);
}

#[test]
fn string_instructions_on_video_memory_do_in_bulk_what_they_do_round_by_round() {
    let modes = [(3, 0xB800), (4, 0xB800), (0x12, 0xA000), (0x13, 0xA000)];
    // Write modes, a bit mask, set/reset, a logical function, a rotation, read mode 1; and two map masks.
    let settings = [
        (0x3CE, 0xFF08),
        (0x3CE, 0x0105),
        (0x3CE, 0x0205),
        (0x3CE, 0x3C08),
        (0x3CE, 0x0501),
        (0x3CE, 0x1803),
        (0x3CE, 0x0303),
        (0x3CE, 0x0805),
        (0x3C4, 0x0602),
        (0x3C4, 0x0604),
    ];
    let source = |mode, segment, port, setting| {
        let each_way = "mov si, 3 | mov di, 801 | mov cx, 301 | rep movsw | mov si, 900 | mov di, 895 | mov cx, 77 | rep movsb | mov si, 5 | mov di, 6 | mov cx, 9 | rep movsb";
        format!(
            "mov ax, {mode} | int 10h | push {segment} | pop es | mov si, 100h | xor di, di | mov cx, 333 | rep movsb \
             | mov dx, {port} | mov ax, {setting} | out dx, ax | mov di, 1401 | mov cx, 50 | rep stosw | mov si, 101h | mov cx, 41 | rep movsb \
             | push es | pop ds | {each_way} | std | mov si, 400 | mov di, 1300 | mov cx, 30 | rep movsw | mov cx, 30 | rep stosw | cld \
             | push 5000h | pop es | {each_way} | mov byte [2000], 5Ah"
        )
    };
    for ((mode, segment), (port, setting)) in
        modes.into_iter().flat_map(|mode| settings.map(|setting| (mode, setting)))
    {
        let mut bulk = load(&config(), &source(mode, segment, port, setting));
        let mut stepped = bulk.clone();
        bulk.run_to_stop(None);
        stepped.run(u64::MAX, Some(&mut EveryStep));
        let is_same =
            (0..=0xFFFF).all(|address| bulk.vga().cell(address) == stepped.vga().cell(address));
        assert!(
            is_same && bulk.cpu().memory.bytes() == stepped.cpu().memory.bytes(),
            "mode {mode:X}, setting {setting:04X}"
        );
    }
}

#[test]
fn the_vgas_ports_take_on_the_fast_path_what_they_take_on_the_careful_one() {
    let source = "mov ax, 12h | int 10h | push 0A000h | pop es | xor di, di | mov cx, 600 \
        | again: mov dx, 3C4h | mov al, 2 | mov ah, cl | out dx, ax | mov dx, 3CEh | mov al, 8 | out dx, al \
        | inc dx | imul ax, cx, 37 | out dx, al | mov dx, 3C9h | out dx, al | stosb | loop again \
        | mov dx, 3C8h | in al, dx | mov [500h], al";
    let mut chained = load(&config(), source);
    let mut stepped = chained.clone();
    chained.run_to_stop(None);
    stepped.run(u64::MAX, Some(&mut EveryStep));
    let cells = |machine: &Machine| (0..600).map(|at| machine.vga().cell(at)).collect::<Vec<_>>();
    assert_eq!(cells(&chained), cells(&stepped));
    assert_ne!(chained.vga().cell(1), chained.vga().cell(2));
    assert!(chained.cpu().memory.bytes() == stepped.cpu().memory.bytes());
}
