//! The small entries beside INT 21h.

use super::error::DosResult;
use super::extended;
use super::flow::Next;
use super::state::Dos;
use crate::bios::Call;
use crate::bios::rom::Entry;
use crate::cpu::Reg;
use crate::memory::Far;

/// INT 25h.
pub fn absolute_read(_: &mut Dos, call: &mut Call) -> DosResult<Next> {
    refuse_sectors(call, "int 25h")
}

/// INT 26h.
pub fn absolute_write(_: &mut Dos, call: &mut Call) -> DosResult<Next> {
    refuse_sectors(call, "int 26h")
}

/// Drive C: has no sectors. These two calls leave the caller's flags on the stack.
fn refuse_sectors(call: &mut Call, service: &str) -> DosResult<Next> {
    const DRIVE_NOT_READY: u16 = 0x8002;
    call.note_unsupported(service.to_owned());
    call.regs.set_ax(DRIVE_NOT_READY);
    call.regs.flags.set_carry(true);
    call.regs.flags.interrupt = true;
    return_far(call)
}

pub fn return_far(call: &mut Call) -> DosResult<Next> {
    call.retf();
    Ok(Next::Jump)
}

/// A far call of the XMS driver.
pub fn extended_memory(dos: &mut Dos, call: &mut Call) -> DosResult<Next> {
    dos.xms.serve(call);
    return_far(call)
}

/// INT 2Fh. Registers that come back unchanged say that nothing is installed.
pub fn multiplex(_: &mut Dos, call: &mut Call) {
    match call.regs.ax() {
        // DOS's own internal services: the check for them, and the rest.
        0x1200 => call.regs.set_al(0xFF),
        0x1201..=0x12FF => call.unsupported_ax(0x2F),
        0x4300 if call.has_extended_memory() => call.regs.set_al(0x80),
        0x4310 if call.has_extended_memory() => {
            call.regs.set_far(Reg::Es, Reg::Bx, extended::ENTRY)
        }
        // DOS is not in the high memory area, and so has no room there to give.
        0x4A01 | 0x4A02 => {
            call.regs.set_bx(0);
            call.regs.set_far(Reg::Es, Reg::Di, Far::new(0xFFFF, 0xFFFF));
        }
        _ => {}
    }
}

/// CP/M's `call 5`, with the function in CL: the far call in the PSP has followed that near one.
pub fn cpm_call(_: &mut Dos, call: &mut Call) -> DosResult<Next> {
    const LAST_FUNCTION: u8 = 0x24;
    let (_, segment, offset) = (call.pop(), call.pop(), call.pop());
    for word in [call.flags_word(), segment, offset] {
        call.push(word);
    }
    let function = call.regs.cl();
    if function > LAST_FUNCTION {
        call.regs.set_al(0);
        return Ok(Next::Return);
    }
    call.regs.set_ah(function);
    call.regs.set_cs_ip(Entry::Vector(0x21).address());
    Ok(Next::Jump)
}
