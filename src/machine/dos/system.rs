//! The date and time, vectors, the version and DOS's switches.

use super::error::{DosError, DosResult};
use super::paths::DRIVE_C;
use super::psp::{END_OF_MEMORY, FCBS, HANDLES, OWN_HANDLES, Psp, VERSION};
use super::state::Dos;
use crate::bios::{Call, clock};
use crate::calendar::{Date, Time};
use crate::cpu::Reg;

const NANOSECONDS_PER_HUNDREDTH: i32 = 10_000_000;

/// AH=25h: points vector AL at DS:DX.
pub fn set_vector(_: &mut Dos, call: &mut Call) {
    call.set_vector(call.regs.al(), call.regs.far(Reg::Ds, Reg::Dx));
}

/// AH=35h: ES:BX is vector AL.
pub fn vector(_: &mut Dos, call: &mut Call) {
    let handler = call.vector(call.regs.al());
    call.regs.set_far(Reg::Es, Reg::Bx, handler);
}

/// AH=2Ah: the year in CX, the month in DH, the day in DL and the weekday in AL.
pub fn date(_: &mut Dos, call: &mut Call) {
    call.only_asks = true;
    let now = clock::now(call);
    call.regs.set_cx(now.year() as u16);
    call.regs.set_dh(now.month() as u8);
    call.regs.set_dl(now.day() as u8);
    call.regs.set_al(now.weekday().to_sunday_zero_offset() as u8);
}

/// AH=2Bh: sets the date. AL is FFh if there is no such date, which is also how programs learn
/// that DESQview is absent.
pub fn set_date(_: &mut Dos, call: &mut Call) {
    let date = Date::new(call.regs.cx() as i16, call.regs.dh() as i8, call.regs.dl() as i8);
    let date = date.ok().filter(|date| (1980..=2099).contains(&date.year()));
    if let Some(date) = date {
        let time = clock::now(call).time();
        clock::set(call, date.to_datetime(time));
    }
    call.regs.set_al(if date.is_some() { 0 } else { 0xFF });
}

/// AH=2Ch: the hour in CH, the minute in CL, the second in DH and its hundredths in DL.
pub fn time(_: &mut Dos, call: &mut Call) {
    call.only_asks = true;
    let now = clock::now(call);
    call.regs.set_ch(now.hour() as u8);
    call.regs.set_cl(now.minute() as u8);
    call.regs.set_dh(now.second() as u8);
    call.regs.set_dl((now.subsec_nanosecond() / NANOSECONDS_PER_HUNDREDTH) as u8);
}

/// AH=2Dh: sets the time. AL is FFh if there is no such time.
pub fn set_time(_: &mut Dos, call: &mut Call) {
    let regs = call.regs;
    let nanoseconds = i32::from(regs.dl()).saturating_mul(NANOSECONDS_PER_HUNDREDTH);
    let time = Time::new(regs.ch() as i8, regs.cl() as i8, regs.dh() as i8, nanoseconds).ok();
    if let Some(time) = time {
        let date = clock::now(call).date();
        clock::set(call, date.to_datetime(time));
    }
    call.regs.set_al(if time.is_some() { 0 } else { 0xFF });
}

/// AH=2Eh.
pub fn set_verify(dos: &mut Dos, call: &mut Call) {
    dos.settings.verify = call.regs.al() & 1 != 0;
}

/// AH=54h.
pub fn verify(dos: &mut Dos, call: &mut Call) {
    call.regs.set_al(dos.settings.verify.into());
}

/// AH=30h: the version in AX, and in BH the maker (FFh, Microsoft) or, for AL=1, no flags.
pub fn version(_: &mut Dos, call: &mut Call) {
    let bx = if call.regs.al() == 1 { 0 } else { 0xFF00 };
    call.regs.set_ax(VERSION);
    call.regs.set_bx(bx);
    call.regs.set_cx(0);
}

/// AH=33h: gets, sets or swaps the BREAK switch; the boot drive; the true version.
pub fn break_and_boot(dos: &mut Dos, call: &mut Call) {
    let (old, new) = (dos.settings.break_on, call.regs.dl() & 1 != 0);
    match call.regs.al() {
        0 => call.regs.set_dl(old.into()),
        1 => dos.settings.break_on = new,
        2 => {
            dos.settings.break_on = new;
            call.regs.set_dl(old.into());
        }
        5 => call.regs.set_dl(DRIVE_C),
        6 => {
            call.regs.set_bx(VERSION);
            call.regs.set_dx(0);
        }
        _ => call.regs.set_al(0xFF),
    }
}

/// AH=37h: the switch character, which DOS 5 does not let change.
pub fn switch_character(_: &mut Dos, call: &mut Call) {
    match call.regs.al() {
        0 => call.regs.set_dl(b'/'),
        1 | 3 => {}
        2 => call.regs.set_dl(0xFF),
        _ => return call.regs.set_al(0xFF),
    }
    call.regs.set_al(0);
}

/// AH=59h: the last error in AX, its class in BH, the advice in BL and its locus in CH.
pub fn extended_error(dos: &mut Dos, call: &mut Call) {
    let (class, action, locus) = dos.last_error.map(DosError::advice).unwrap_or_default();
    call.regs.set_ax(dos.last_error.map_or(0, |error| error as u16));
    call.regs.set_bh(class);
    call.regs.set_bl(action);
    call.regs.set_ch(locus);
}

/// AH=5Eh and 5Fh: there is no network.
pub fn network(_: &mut Dos, call: &mut Call) -> DosResult {
    call.unsupported(0x21);
    Err(DosError::InvalidFunction)
}

/// A function that DOS lacks clears AL and leaves the flags alone.
pub fn unknown(_: &mut Dos, call: &mut Call) -> DosResult<u8> {
    call.unsupported(0x21);
    Ok(0)
}

/// Builds a PSP at DX with the FCBs and the tail of the current one.
fn build_at_dx(dos: &Dos, call: &mut Call, end_of_memory: u16) -> Psp {
    let arguments = call.bytes(dos.psp.at(FCBS[0]), usize::from(256 - FCBS[0]));
    let psp = Psp(call.regs.dx());
    psp.build(call, dos.psp, end_of_memory);
    call.set_bytes(psp.at(FCBS[0]), &arguments);
    psp
}

/// AH=26h: copies the current PSP to segment DX. The copy borrows the handles without owning them.
pub fn copy_psp(dos: &mut Dos, call: &mut Call) {
    let handles = call.bytes(dos.psp.at(OWN_HANDLES), HANDLES.into());
    let end_of_memory = call.word(dos.psp.at(END_OF_MEMORY));
    let psp = build_at_dx(dos, call, end_of_memory);
    call.set_bytes(psp.at(OWN_HANDLES), &handles);
}

/// AH=55h: makes a child's PSP at segment DX, whose memory ends at SI, and makes it current.
pub fn create_child_psp(dos: &mut Dos, call: &mut Call) {
    let psp = build_at_dx(dos, call, call.regs.si());
    dos.bequeath_handles(call, psp);
    dos.psp = psp;
}

/// AH=50h: makes the PSP in BX current.
pub fn set_current_psp(dos: &mut Dos, call: &mut Call) {
    dos.psp = Psp(call.regs.bx());
}

/// AH=51h and 62h: BX is the current PSP.
pub fn current_psp(dos: &mut Dos, call: &mut Call) {
    call.regs.set_bx(dos.psp.0);
}
