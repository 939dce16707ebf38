//! What the PC has (INT 11h and 12h), INT 15h, and the ports that it lacks (INT 14h and 17h).

use super::data_area::{EQUIPMENT, MEMORY_SIZE};
use super::{Call, Outcome, Wait, resume, rom};
use crate::cpu::Reg;
use crate::devices::pic::irq;

const COPROCESSOR: u16 = 0x0002;
const MOUSE: u16 = 0x0004;
const COLOUR_80_COLUMNS: u16 = 0x0020;
const NOT_SUPPORTED: u8 = 0x86;

pub fn install(call: &mut Call) {
    call.set_word(
        EQUIPMENT,
        COLOUR_80_COLUMNS | MOUSE | if call.has_fpu() { COPROCESSOR } else { 0 },
    );
    call.set_word(MEMORY_SIZE, 640);
}

/// INT 11h.
pub fn equipment(call: &mut Call) {
    let equipment = call.word(EQUIPMENT);
    call.regs.set_ax(equipment);
}

/// INT 12h: KiB of conventional memory.
pub fn memory_size(call: &mut Call) {
    let size = call.word(MEMORY_SIZE);
    call.regs.set_ax(size);
}

/// INT 14h: there is no serial port, so every call times out.
pub fn serial_port(call: &mut Call) {
    call.unsupported(0x14);
    call.regs.set_ax(0x8000);
}

/// INT 17h: there is no printer, so every call times out.
pub fn printer(call: &mut Call) {
    call.unsupported(0x17);
    call.regs.set_ah(0x01);
}

/// The vector of an interrupt line that the BIOS has no use for.
pub fn stray_interrupt(call: &mut Call, vector: u8) {
    let line = vector % 8 + if vector >= 0x70 { 8 } else { 0 };
    let pic = &mut call.devices.pic;
    let chip = if line < 8 { &pic.first } else { &pic.second };
    if chip.in_service & 1 << (line % 8) == 0 {
        return call.unsupported(vector);
    }
    pic.end_of_interrupt(line);
    if line == irq::CLOCK {
        call.devices.cmos.take_flags();
    }
}

/// INT 15h.
pub fn serve(call: &mut Call) -> Outcome {
    call.set_carry(false);
    match call.regs.ah() {
        0x4F => call.set_carry(true), // the keyboard intercept: the key goes on
        0x86 => return wait(call),
        0x88 => call.regs.set_ax(0), // KiB of extended memory
        0x80..=0x82 | 0x85 | 0x90 | 0x91 => call.regs.set_ah(0), // hooks for multitaskers
        0xC0 => configuration(call),
        _ => {
            call.unsupported(0x15);
            call.regs.set_ah(NOT_SUPPORTED);
            call.set_carry(true);
        }
    }
    Outcome::Done
}

/// AH=C0h: the configuration table in ES:BX.
fn configuration(call: &mut Call) {
    call.regs.set_far(Reg::Es, Reg::Bx, rom::CONFIGURATION);
    call.regs.set_ah(0);
}

/// AH=86h: waits for CX:DX microseconds. The end is kept on the stack, so that waits can nest.
fn wait(call: &mut Call) -> Outcome {
    let microseconds = u64::from(call.regs.cx()) << 16 | u64::from(call.regs.dx());
    let end = call.clock + call.devices.timebase.step(microseconds, 1_000_000);
    for shift in [48, 32, 16, 0] {
        call.push((end >> shift) as u16);
    }
    call.regs.set_cs_ip(resume::DELAY.address());
    Outcome::Wait(Wait::Until(end))
}

pub fn go_on_waiting(call: &mut Call) -> Outcome {
    let top = call.regs.ss_sp();
    let end = u64::from(call.dword(top)) | u64::from(call.dword(top.plus(4))) << 32;
    if call.clock < end {
        return Outcome::Wait(Wait::Until(end));
    }
    call.regs.set_sp(top.plus(8).offset);
    call.set_carry(false);
    Outcome::Done
}
