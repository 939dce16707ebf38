//! Reads a file name from a command line into the first twelve bytes of an FCB.

use crate::bios::Call;
use crate::cpu::Reg;
use crate::dos::error::DosResult;
use crate::dos::name::{fill_field, is_name_character};
use crate::dos::paths::check_drive;
use crate::dos::state::Dos;

// What AH=29h takes in AL.
const SKIP_SEPARATOR: u8 = 1;
const KEEP_DRIVE: u8 = 2;
const KEEP_STEM: u8 = 4;
const KEEP_EXTENSION: u8 = 8;

const MAX_TEXT: usize = 256;

/// Returns the rest of `text`.
fn parse<'a>(text: &'a [u8], options: u8, fcb: &mut [u8]) -> &'a [u8] {
    fn split_while(text: &[u8], is_wanted: fn(u8) -> bool) -> (&[u8], &[u8]) {
        text.split_at(text.iter().take_while(|&&byte| is_wanted(byte)).count())
    }
    let skip_blanks = |text| split_while(text, |byte| matches!(byte, b' ' | b'\t')).1;
    let field =
        |text| split_while(text, |byte| is_name_character(byte) || matches!(byte, b'*' | b'?'));
    let mut text = skip_blanks(text);
    if let (true, [b':' | b';' | b',' | b'=' | b'+', rest @ ..]) =
        (options & SKIP_SEPARATOR != 0, text)
    {
        text = skip_blanks(rest);
    }
    match text {
        [letter, b':', rest @ ..] if is_name_character(*letter) => {
            (fcb[0], text) = (letter.to_ascii_uppercase().wrapping_sub(b'@'), rest);
        }
        _ if options & KEEP_DRIVE == 0 => fcb[0] = 0,
        _ => {}
    }
    let (stem, text) = field(text);
    if !stem.is_empty() || options & KEEP_STEM == 0 {
        fill_field(&mut fcb[1..9], stem);
    }
    let dotted = text.strip_prefix(b".").map(field);
    let (extension, text) = dotted.unwrap_or((&[], text));
    if dotted.is_some() || options & KEEP_EXTENSION == 0 {
        fill_field(&mut fcb[9..12], extension);
    }
    text
}

/// What the shell makes of a program's first two arguments.
pub fn default_fcbs(mut tail: &[u8]) -> [[u8; 12]; 2] {
    [[0; 12]; 2].map(|mut fcb| {
        let rest = parse(tail, SKIP_SEPARATOR, &mut fcb);
        tail = &rest[rest.iter().take_while(|byte| !b" \t,;=+".contains(byte)).count()..];
        fcb
    })
}

/// AH=29h: parses the text at DS:SI into the FCB at ES:DI, and moves SI past it. AL is 1 if the name
/// has wildcards.
pub fn parse_name(_: &mut Dos, call: &mut Call) -> DosResult<u8> {
    let at = call.regs.far(Reg::Es, Reg::Di);
    let (start, options) = (call.regs.far(Reg::Ds, Reg::Si), call.regs.al());
    let text: Vec<u8> = (0..MAX_TEXT as u16)
        .map(|i| call.byte(start.plus(i)))
        .take_while(|&byte| byte >= b' ' || byte == b'\t')
        .collect();
    let mut fcb = call.bytes(at, 12);
    let used = text.len() - parse(&text, options, &mut fcb).len();
    call.set_bytes(at, &fcb);
    // The current block and the record size.
    call.set_dword(at.plus(12), 0);
    call.regs.set_si(start.plus(used as u16).offset);
    check_drive(fcb[0])?;
    Ok(fcb[1..].contains(&b'?').into())
}
