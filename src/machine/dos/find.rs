//! Find first and find next, and the disk transfer area that they fill.

use super::characters::write_asciiz;
use super::drive::DirEntry;
use super::error::DosResult;
use super::name::Name;
use super::paths::DRIVE_C;
use super::state::Dos;
use crate::bios::Call;
use crate::cpu::Reg;
use crate::memory::Far;

// The transfer area. DOS keeps the bytes before the attributes to itself.
const PATTERN: u16 = 0x01;
const PLACE: u16 = 0x0D;
const ATTRIBUTES: u16 = 0x15;
const TIME: u16 = 0x16;
const DATE: u16 = 0x18;
const SIZE: u16 = 0x1A;
const NAME: u16 = 0x1E;

/// AH=1Ah: the disk transfer area is now at DS:DX.
pub fn set_dta(dos: &mut Dos, call: &mut Call) {
    dos.dta = call.regs.far(Reg::Ds, Reg::Dx);
}

/// AH=2Fh: ES:BX is the disk transfer area.
pub fn dta(dos: &mut Dos, call: &mut Call) {
    call.regs.set_far(Reg::Es, Reg::Bx, dos.dta);
}

/// AH=4Eh: describes, in the transfer area, the first match of the pattern at DS:DX and the
/// attributes in CX.
pub fn first(dos: &mut Dos, call: &mut Call) -> DosResult {
    let pattern = dos.pattern_at(call, call.regs.far(Reg::Ds, Reg::Dx))?;
    let matches = dos.matches(&pattern, call.regs.cl())?;
    call.set_byte(dos.dta, DRIVE_C);
    let name = pattern.name().unwrap_or(Name::BLANK);
    call.set_bytes(dos.dta.plus(PATTERN), &[&name.0[..], &[call.regs.cl()]].concat());
    let entry = dos.searches.start(call, dos.dta.plus(PLACE), matches)?;
    describe(call, dos.dta, &entry);
    Ok(())
}

/// AH=4Fh: the next match of the search in the transfer area.
pub fn next(dos: &mut Dos, call: &mut Call) -> DosResult {
    let entry = dos.searches.next(call, dos.dta.plus(PLACE))?;
    describe(call, dos.dta, &entry);
    Ok(())
}

fn describe(call: &mut Call, dta: Far, entry: &DirEntry) {
    call.set_byte(dta.plus(ATTRIBUTES), entry.attributes);
    call.set_word(dta.plus(TIME), entry.stamp.time);
    call.set_word(dta.plus(DATE), entry.stamp.date);
    call.set_dword(dta.plus(SIZE), entry.size);
    let mut name = entry.name.to_bytes();
    name.resize(12, 0);
    write_asciiz(call, dta.plus(NAME), &name);
    call.regs.set_ax(0);
}
