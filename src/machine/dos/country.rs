//! National language support: the United States, with code page 437.

use super::characters::{read_until, upper};
use super::error::{DosError, DosResult};
use super::flow::{Next, resume};
use super::interrupts;
use super::state::Dos;
use super::tables::COUNTRY_TABLES;
use crate::bios::Call;
use crate::cpu::Reg;
use crate::memory::Far;

const COUNTRY: u16 = 1;
const CODE_PAGE: u16 = 437;

// Each table opens with its length.
const UPPER_CASE: Far = COUNTRY_TABLES;
const COLLATING: Far = UPPER_CASE.plus(2 + 128);
const FILE_CHARACTERS: Far = COLLATING.plus(2 + 256);
/// Empty, as the code page has no double-byte characters.
const LEAD_BYTES: Far = FILE_CHARACTERS.plus(2 + 22);

pub fn install(call: &mut Call) {
    let capitals: Vec<u8> = (0..=0xFF).map(upper).collect();
    // Names may hold 00h to FFh, but for 00h to 20h and these fourteen.
    let file_characters = b"\x01\x00\xFF\x00\x00\x20\x02\x0E.\"/\\[]:|<>+=;,";
    for (at, table) in
        [(UPPER_CASE, &capitals[128..]), (COLLATING, &capitals), (FILE_CHARACTERS, file_characters)]
    {
        call.set_word(at, table.len() as u16);
        call.set_bytes(at.plus(2), table);
    }
}

/// The date order, the currency, the separators and the case-map routine.
fn formats() -> Vec<u8> {
    let case_map = resume::CASE_MAP.address().to_u32().to_le_bytes();
    [&b"\0\0$\0\0\0\0,\0.\0-\0:\0\0\x02\0"[..], &case_map, b",\0"].concat()
}

/// AH=38h: the country's formats into DS:DX, or with DX=FFFFh, set the country.
pub fn information(_: &mut Dos, call: &mut Call) -> DosResult {
    let country = if call.regs.al() == 0xFF { call.regs.bx() } else { call.regs.al().into() };
    if !matches!(country, 0 | COUNTRY) {
        return Err(DosError::FileNotFound);
    }
    if call.regs.dx() != 0xFFFF {
        call.set_bytes(call.regs.far(Reg::Ds, Reg::Dx), &formats());
        call.regs.set_ax(COUNTRY);
        call.regs.set_bx(COUNTRY);
    }
    Ok(())
}

/// The far routine that gives the capital of AL, from 80h up.
pub fn case_map(_: &mut Dos, call: &mut Call) -> DosResult<Next> {
    if let letter @ 0x80.. = call.regs.al() {
        call.regs.set_al(upper(letter));
    }
    interrupts::return_far(call)
}

/// AX=6300h: DS:SI is the table of lead bytes.
pub fn lead_bytes(_: &mut Dos, call: &mut Call) -> DosResult {
    if call.regs.al() != 0 {
        return Err(DosError::InvalidFunction);
    }
    call.regs.set_far(Reg::Ds, Reg::Si, LEAD_BYTES.plus(2));
    Ok(())
}

/// AH=65h: a table into the CX bytes at ES:DI, or a conversion to capitals.
pub fn extended_information(_: &mut Dos, call: &mut Call) -> DosResult {
    let pointer = |table: Far| table.to_u32().to_le_bytes().to_vec();
    let table = match call.regs.al() {
        0x01 => [[38, COUNTRY, CODE_PAGE].map(u16::to_le_bytes).concat(), formats(), vec![0; 10]]
            .concat(),
        0x02 | 0x04 => pointer(UPPER_CASE),
        0x05 => pointer(FILE_CHARACTERS),
        0x06 => pointer(COLLATING),
        0x07 => pointer(LEAD_BYTES),
        // Bit 7 asks for the capitals of file names, which are the same.
        function => return capitalise(call, function & 0x7F),
    };
    if call.regs.cx() < 5 {
        return Err(DosError::InvalidFunction);
    }
    let mut answer = [vec![call.regs.al()], table].concat();
    answer.truncate(call.regs.cx().into());
    call.set_bytes(call.regs.far(Reg::Es, Reg::Di), &answer);
    call.regs.set_cx(answer.len() as u16);
    Ok(())
}

fn capitalise(call: &mut Call, function: u8) -> DosResult {
    let (at, count, letter) =
        (call.regs.far(Reg::Ds, Reg::Dx), call.regs.cx(), upper(call.regs.dl()));
    match function {
        0x20 => call.regs.set_dl(letter),
        0x21 | 0x22 => {
            let text = if function == 0x21 {
                call.bytes(at, count.into())
            } else {
                read_until(call, at, 0, 0xFFFF)
            };
            call.set_bytes(at, &text.into_iter().map(upper).collect::<Vec<_>>());
        }
        // No, yes, or neither.
        0x23 => {
            call.regs.set_ax(b"NY".iter().position(|&answer| answer == letter).unwrap_or(2) as u16)
        }
        _ => return Err(DosError::InvalidFunction),
    }
    Ok(())
}

/// AH=66h: gets or sets the code page.
pub fn code_page(_: &mut Dos, call: &mut Call) -> DosResult {
    match (call.regs.al(), call.regs.bx()) {
        (1, _) => {
            call.regs.set_bx(CODE_PAGE);
            call.regs.set_dx(CODE_PAGE);
            Ok(())
        }
        (2, CODE_PAGE) => Ok(()),
        (2, _) => Err(DosError::FileNotFound),
        _ => Err(DosError::InvalidFunction),
    }
}
