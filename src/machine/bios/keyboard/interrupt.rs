//! INT 9: turns the controller's scan codes into shift states and keys in the buffer.

use super::layout::{self, Modifier};
use super::{buffer, is_taken, special};
use crate::bios::data_area::{
    ALT_NUMBER, BREAK_PRESSED, KEYBOARD_LIGHTS, KEYBOARD_MODE, KEYS_DOWN, SHIFT_FLAGS,
};
use crate::bios::{Call, Outcome, resume};
use crate::devices::keyboard::{BREAK, EXTENDED_PREFIX};
use crate::devices::pic::irq;

// Bits of SHIFT_FLAGS. The lock keys have the same bits in KEYS_DOWN.
const RIGHT_SHIFT: u8 = 0x01;
const LEFT_SHIFT: u8 = 0x02;
pub(super) const CTRL: u8 = 0x04;
const ALT: u8 = 0x08;
const SCROLL_LOCK: u8 = 0x10;
const NUM_LOCK: u8 = 0x20;
const CAPS_LOCK: u8 = 0x40;
const INSERT: u8 = 0x80;
/// A bit of KEYBOARD_MODE, where CTRL and ALT stand for the right-hand keys.
const AFTER_PREFIX: u8 = 0x02;

pub(super) const SYSTEM_SERVICES: u8 = 0x15;
const BREAK_HANDLER: u8 = 0x1B;

pub fn interrupt(call: &mut Call) -> Outcome {
    let code = call.devices.read_scan_code(call.cpu.clock);
    if !call.is_hooked(SYSTEM_SERVICES) {
        return handle(call, Some(code));
    }
    // The keyboard intercept may change the code in AL, or swallow it by clearing the carry.
    call.push(call.regs.ax());
    call.regs.set_ax(u16::from_be_bytes([0x4F, code]));
    call.regs.flags.set_carry(true);
    call.interrupt(SYSTEM_SERVICES, resume::KEY_INTERCEPT)
}

pub fn after_intercept(call: &mut Call) -> Outcome {
    let code = call.regs.flags.carry().then_some(call.regs.al());
    let ax = call.pop();
    call.regs.set_ax(ax);
    handle(call, code)
}

fn handle(call: &mut Call, code: Option<u8>) -> Outcome {
    call.devices.pic.end_of_interrupt(irq::KEYBOARD);
    let Some(code) = code else { return Outcome::Done };
    let is_extended = call.byte(KEYBOARD_MODE) & AFTER_PREFIX != 0;
    call.set_bits(KEYBOARD_MODE, AFTER_PREFIX, code == EXTENDED_PREFIX);
    if call.board.is_full()
        && let Some(outcome) = special::handle(call, code, is_extended)
    {
        return outcome;
    }
    let (key, pressed) = (code & !BREAK, code & BREAK == 0);
    match key {
        _ if code >= EXTENDED_PREFIX => {} // a prefix, or a reply to a command
        0x2A | 0x36 if is_extended => {}
        0x2A => call.set_bits(SHIFT_FLAGS, LEFT_SHIFT, pressed),
        0x36 => call.set_bits(SHIFT_FLAGS, RIGHT_SHIFT, pressed),
        0x1D => either_side(call, CTRL, is_extended, pressed),
        0x38 => alt(call, is_extended, pressed),
        0x46 if pressed && call.byte(SHIFT_FLAGS) & CTRL != 0 => return ctrl_break(call),
        0x3A => lock(call, CAPS_LOCK, pressed),
        0x45 => lock(call, NUM_LOCK, pressed),
        0x46 => lock(call, SCROLL_LOCK, pressed),
        _ if pressed => press(call, key, is_extended),
        0x52 => lock(call, INSERT, false),
        _ => {}
    }
    call.devices.keyboard.held_back =
        buffer::is_full(&call.memory) && !is_taken(&call.memory, call.devices);
    Outcome::Done
}

fn press(call: &mut Call, key: u8, is_extended: bool) {
    if let Some(character) = call.devices.keyboard.layout_character(key) {
        // With a scan code, these two would pass for the marks of special keys.
        let scan = if matches!(character, layout::GREY | layout::ENHANCED_ONLY) { 0 } else { key };
        buffer::put(call, u16::from_be_bytes([scan, character]));
        return;
    }
    let flags = call.byte(SHIFT_FLAGS);
    let lock_key = if layout::is_letter(key) {
        CAPS_LOCK
    } else {
        NUM_LOCK * u8::from(layout::KEYPAD.contains(&key))
    };
    let modifier = match () {
        _ if flags & ALT != 0 => Modifier::Alt,
        _ if flags & CTRL != 0 => Modifier::Ctrl,
        _ if (flags & (LEFT_SHIFT | RIGHT_SHIFT) != 0) != (flags & lock_key != 0) => {
            Modifier::Shift
        }
        _ => Modifier::None,
    };
    if let Some(digit) =
        layout::keypad_digit(key).filter(|_| modifier == Modifier::Alt && !is_extended)
    {
        let number = call.byte(ALT_NUMBER).wrapping_mul(10).wrapping_add(digit);
        call.set_byte(ALT_NUMBER, number);
    } else if let Some(word) = layout::word(key, is_extended, modifier) {
        if matches!(word, 0x5200 | 0x52E0) {
            lock(call, INSERT, true);
        }
        buffer::put(call, word);
    }
}

/// Letting go of Alt types the number entered on the keypad meanwhile.
fn alt(call: &mut Call, is_right: bool, pressed: bool) {
    either_side(call, ALT, is_right, pressed);
    let number = call.byte(ALT_NUMBER);
    if !pressed && number != 0 {
        buffer::put(call, number.into());
        call.set_byte(ALT_NUMBER, 0);
    }
}

/// Ctrl or Alt, which is down while either of its two keys is.
fn either_side(call: &mut Call, flag: u8, is_right: bool, pressed: bool) {
    let (place, bit) = if is_right { (KEYBOARD_MODE, flag) } else { (KEYS_DOWN, flag >> 2) };
    call.set_bits(place, bit, pressed);
    let is_down = (call.byte(KEYBOARD_MODE) | call.byte(KEYS_DOWN) << 2) & flag != 0;
    call.set_bits(SHIFT_FLAGS, flag, is_down);
}

/// A lock changes when its key goes down, and not as the key repeats.
fn lock(call: &mut Call, flag: u8, pressed: bool) {
    if pressed && call.byte(KEYS_DOWN) & flag == 0 {
        let flags = call.byte(SHIFT_FLAGS);
        call.set_byte(SHIFT_FLAGS, flags ^ flag);
        if call.board.is_full() && flag != INSERT {
            call.set_bits(KEYBOARD_LIGHTS, flag >> 4, flags & flag == 0);
        }
    }
    call.set_bits(KEYS_DOWN, flag, pressed);
}

fn ctrl_break(call: &mut Call) -> Outcome {
    buffer::clear(call);
    buffer::put(call, 0);
    call.set_byte(BREAK_PRESSED, 0x80);
    call.save_registers();
    call.interrupt(BREAK_HANDLER, resume::KEY_HOOK)
}
