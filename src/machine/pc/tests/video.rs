//! Modes, the renderer, and reading the screen back.

use super::*;
use crate::pc::{Capture, Limit};
use std::time::Duration;

const TYPE_HI: &str = "mov bx, 0Fh | mov ax, 0E48h | int 10h | mov al, 'i' | int 10h";

fn pixel(machine: &Machine, x: usize, y: usize) -> u32 {
    let frame = machine.screen(Capture::Last).frame();
    frame.pixels[y * frame.width + x]
}

#[test]
fn every_mode_has_its_size_and_shows_text() {
    for (modes, size) in [
        (&[0, 1, 2, 3, 7][..], (720, 400)),
        (&[4, 5, 0x0D, 0x13], (320, 200)),
        (&[6, 0x0E], (640, 200)),
        (&[0x0F, 0x10], (640, 350)),
        (&[0x11, 0x12], (640, 480)),
    ] {
        for mode in modes {
            let machine = waiting(
                &format!(
                    "mov ax, {mode} | int 10h | mov cx, 31 | again: mov ax, 0E0Ah | int 10h | loop again | {TYPE_HI} | mov ax, 060Ah | xor bx, bx | xor cx, cx | mov dx, -1 | int 10h"
                ),
                "",
            );
            let frame = machine.screen(Capture::Last).frame();
            assert_eq!(
                ((frame.width, frame.height), machine.screen_text().trim()),
                (size, "Hi"),
                "mode {mode:X}"
            );
            assert!(frame.pixels.iter().any(|&colour| colour != 0), "mode {mode:X}");
        }
    }
}

#[test]
fn pixels_have_the_default_colours() {
    for (mode, colour, expected) in [
        (4, 1, 0x55FFFF),
        (6, 1, 0xFFFFFF),
        (0x0D, 6, 0xAA5500),
        (0x10, 9, 0x5555FF),
        (0x12, 14, 0xFFFF55),
        (0x13, 40, 0xFF0000),
    ] {
        let machine = waiting(
            &format!(
                "mov ax, {mode} | int 10h | mov ax, 0C00h + {colour} | mov cx, 13 | mov dx, 7 | int 10h"
            ),
            "",
        );
        assert_eq!(
            (pixel(&machine, 13, 7), pixel(&machine, 12, 7), pixel(&machine, 13, 6)),
            (expected, 0, 0),
            "mode {mode:X}"
        );
    }
}

#[test]
fn direct_writes_reach_the_cgas_odd_rows() {
    let machine =
        waiting("mov ax, 4 | int 10h | push 0B800h | pop es | mov byte [es:2001h], 30h", "");
    assert_eq!(pixel(&machine, 5, 1), 0xFFFFFF);
}

#[test]
fn the_small_font_gives_50_or_43_rows() {
    for (lines, rows) in [(2, 50), (1, 43)] {
        let machine = waiting(
            &format!(
                "mov ax, 1200h + {lines} | mov bl, 30h | int 10h | mov ax, 3 | int 10h | mov ax, 1112h | xor bl, bl | int 10h"
            ),
            "",
        );
        assert_eq!(machine.screen(Capture::Last).rows().count(), rows);
    }
}

#[test]
fn a_loaded_glyph_is_drawn() {
    let machine = waiting(
        &format!(
            "mov bp, 800h | mov byte [bp], 80h | mov ax, 1100h | mov bx, 1000h | mov cx, 1 | mov dx, 'H' | int 10h | {TYPE_HI}"
        ),
        "",
    );
    assert_eq!((pixel(&machine, 0, 0), pixel(&machine, 1, 0)), (0xAAAAAA, 0));
}

#[test]
fn blinking_text_and_the_cursor_come_and_go() {
    let machine = waiting("push 0B800h | pop es | mov word [es:2], 8FDBh", "");
    let at = |ms, x, y: usize| machine.vga().frame(Duration::from_millis(ms)).pixels[y * 720 + x];
    assert_eq!(
        [at(0, 9, 0), at(250, 9, 0), at(0, 0, 14), at(120, 0, 14)],
        [0xFFFFFF, 0, 0xAAAAAA, 0]
    );
}

#[test]
fn write_mode_3_masks_the_set_reset_colour_by_the_byte() {
    let machine = waiting(
        "mov ax, 12h | int 10h | mov dx, 3CEh | mov ax, 0305h | out dx, ax | mov ax, 0400h | out dx, ax | push 0A000h | pop es | mov byte [es:0], 40h",
        "",
    );
    assert_eq!((pixel(&machine, 0, 0), pixel(&machine, 1, 0)), (0, 0xAA0000));
}

#[test]
fn before_clear_gives_the_whole_picture_however_it_was_cleared() {
    for (mode, clear) in [
        (3, "mov ax, 3 | int 10h"),
        (3, "mov ax, 0600h | mov bh, 7 | xor cx, cx | mov dx, 184Fh | int 10h"),
        (3, "push 0B800h | pop es | xor di, di | mov ax, 1720h | mov cx, 2000 | rep stosw"),
        (3, "mov cx, 60 | again: mov ax, 0E0Ah | int 10h | loop again"),
        (3, "mov ax, 0501h | int 10h"),
        (0x12, "mov ax, 3 | int 10h"),
        (
            0x13,
            "push 0A000h | pop es | xor di, di | xor ax, ax | mov cx, 32000 | rep stosw | mov ax, 3 | int 10h",
        ),
    ] {
        let mut machine = load(
            &Config { capture_before_clear: true, ..config() },
            &format!("mov ax, {mode} | int 10h | {TYPE_HI} | {clear}"),
        );
        machine.run_to_stop(None);
        assert_eq!(
            (machine.screen(Capture::BeforeClear).text().as_str(), machine.screen_text().as_str()),
            ("Hi\n", ""),
            "{clear}"
        );
    }
}

#[test]
fn a_loop_of_mode_sets_reaches_the_limit_on_work() {
    let mut machine = load(&config(), "again: mov ax, 13h | int 10h | jmp again");
    // Ten seconds allow 3.9 billion, most of which this test skips.
    machine.bios.work = 3_890_000_000;
    let stop = machine.run_to_stop(None);
    assert!(matches!(stop, Stop::Limit(Limit::Work)), "{stop:?}");
}

#[test]
fn a_saved_state_brings_back_the_mode_and_its_colours() {
    let state = |function| format!("mov ax, 1C0{function}h | mov cx, 7 | mov bx, 2000h | int 10h");
    let plot = "mov ax, 0C28h | xor cx, cx | xor dx, dx | int 10h";
    let machine = waiting(
        &format!(
            "mov ax, 13h | int 10h | {} | mov ax, 12h | int 10h | {} | {plot}",
            state(1),
            state(2)
        ),
        "",
    );
    assert_eq!((machine.video_mode(), pixel(&machine, 0, 0)), (0x13, 0xFF0000));
}
