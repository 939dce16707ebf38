//! AH=1Ch: saving and restoring the adapter's registers, the BIOS's video data and the DAC.
//! Debuggers use it to swap screens with the program that they run.

use crate::bios::Call;
use crate::bios::data_area::{LAST_ROW, VIDEO_MODE};
use crate::cpu::Reg;
use crate::devices::vga::registers::VgaRegisters;
use crate::memory::Far;

// The bits of CX.
const HARDWARE: u16 = 1;
const BIOS_DATA: u16 = 2;
const DAC: u16 = 4;

/// The video data's places and lengths, the two font vectors included.
const DATA: [(Far, usize); 4] =
    [(VIDEO_MODE, 30), (LAST_ROW, 7), (Far::new(0, 0x1F * 4), 4), (Far::new(0, 0x43 * 4), 4)];

/// With AL=0, BX is the size in blocks of 64 bytes. AL=1 saves to ES:BX, and AL=2 restores from there.
pub fn serve(call: &mut Call) {
    let (parts, buffer) = (call.regs.cx(), call.regs.far(Reg::Es, Reg::Bx));
    let state = gather(call, parts);
    match call.regs.al() {
        0 => call.regs.set_bx(state.len().div_ceil(64) as u16),
        1 => call.set_bytes(buffer, &state),
        2 => {
            let saved = call.bytes(buffer, state.len());
            restore(call, parts, &saved);
        }
        _ => return,
    }
    call.regs.set_al(0x1C);
}

fn registers_in(registers: &mut VgaRegisters, parts: u16) -> impl Iterator<Item = &mut u8> {
    let VgaRegisters { miscellaneous, sequencer, graphics, crtc, attribute, dac, dac_mask, .. } =
        registers;
    let hardware =
        [miscellaneous].into_iter().chain(sequencer).chain(graphics).chain(crtc).chain(attribute);
    let colours = dac.as_flattened_mut().iter_mut().chain([dac_mask]);
    hardware.filter(move |_| parts & HARDWARE != 0).chain(colours.filter(move |_| parts & DAC != 0))
}

fn gather(call: &mut Call, parts: u16) -> Vec<u8> {
    let mut state: Vec<u8> =
        registers_in(&mut call.devices.vga.registers, parts).map(|register| *register).collect();
    for (at, length) in DATA.into_iter().filter(|_| parts & BIOS_DATA != 0) {
        state.extend(call.bytes(at, length));
    }
    state
}

fn restore(call: &mut Call, parts: u16, saved: &[u8]) {
    let mut saved = saved.iter().copied();
    let registers = &mut call.devices.vga.registers;
    registers_in(registers, parts).zip(&mut saved).for_each(|(register, value)| *register = value);
    registers.dac.as_flattened_mut().iter_mut().for_each(|component| *component &= 0x3F);
    registers.changes += 1;
    for (at, length) in DATA.into_iter().filter(|_| parts & BIOS_DATA != 0) {
        call.set_bytes(at, &saved.by_ref().take(length).collect::<Vec<_>>());
    }
}
