//! Searches of a directory: find first and find next.
//!
//! A search lists its matches once. The guest holds only the search's number and its place, so it
//! may copy its transfer area, nest searches, and delete files as it finds them.

use super::Dos;
use super::characters::write_asciiz;
use super::directories::VOLUME_LABEL;
use super::drive::{DirEntry, Stamp, attribute};
use super::error::{DosError, DosResult};
use super::name::Name;
use super::paths::{DRIVE_C, DosPath};
use crate::bios::Call;
use crate::cpu::Reg;
use crate::memory::Far;
use std::collections::VecDeque;
use std::sync::Arc;

/// Programs never say that they are done with a search, so the longest unused gives way.
const MAX_SEARCHES: usize = 256;

// The transfer area. DOS keeps the bytes before the attributes to itself.
const PATTERN: u16 = 0x01;
const PLACE: u16 = 0x0D;
const ATTRIBUTES: u16 = 0x15;
const TIME: u16 = 0x16;
const DATE: u16 = 0x18;
const SIZE: u16 = 0x1A;
const NAME: u16 = 0x1E;

#[derive(Clone, Default)]
pub struct Searches {
    /// The most recently used is first.
    unfinished: VecDeque<(u16, Arc<[DirEntry]>)>,
    last_number: u16,
}

impl Searches {
    /// Returns the first match, and writes the four bytes that find the next to `place`.
    pub fn start(
        &mut self,
        call: &mut Call,
        place: Far,
        matches: Vec<DirEntry>,
    ) -> DosResult<DirEntry> {
        self.last_number = self.last_number.wrapping_add(1);
        self.unfinished.truncate(MAX_SEARCHES - 1);
        self.unfinished.push_front((self.last_number, matches.into()));
        call.set_dword(place, self.last_number.into());
        self.next(call, place)
    }

    pub fn next(&mut self, call: &mut Call, place: Far) -> DosResult<DirEntry> {
        let (number, index) = (call.word(place), call.word(place.plus(2)));
        let found = self.unfinished.iter().position(|(own, _)| *own == number);
        let (_, matches) =
            found.and_then(|at| self.unfinished.remove(at)).ok_or(DosError::NoMoreFiles)?;
        let entry = matches.get(usize::from(index)).cloned().ok_or(DosError::NoMoreFiles)?;
        if let Some(next) = index.checked_add(1).filter(|&next| usize::from(next) < matches.len()) {
            call.set_word(place.plus(2), next);
            self.unfinished.push_front((number, matches));
        }
        Ok(entry)
    }
}

impl Dos {
    /// What matches the last name of `pattern`. Hidden and system files and directories are left out
    /// unless `attributes` has their bits.
    pub(super) fn matches(
        &mut self,
        pattern: &DosPath,
        attributes: u8,
    ) -> DosResult<Vec<DirEntry>> {
        let (directory, Some(name)) = (pattern.parent(), pattern.name()) else {
            return Ok(Vec::new());
        };
        if attributes & !attribute::ARCHIVE == attribute::VOLUME_LABEL {
            return Ok(vec![DirEntry::new(
                Name(*VOLUME_LABEL),
                attribute::VOLUME_LABEL,
                Stamp::default(),
            )]);
        }
        let mut entries = Vec::new();
        if name.is_pattern() {
            if directory.name().is_some() {
                self.check_directory(&directory)?;
                let stamp = self.drive.entry(&directory)?.stamp;
                entries.extend(
                    [Name::DOT, Name::DOT_DOT]
                        .map(|name| DirEntry::new(name, attribute::DIRECTORY, stamp)),
                );
            }
            entries.extend(self.drive.list(&directory)?);
            self.listed += entries.len();
            entries.retain(|entry| entry.name.matches(&name));
        } else {
            match self.entry(pattern) {
                Err(DosError::FileNotFound) => {}
                entry => entries.push(entry?),
            }
        }
        let unwanted = (attribute::HIDDEN | attribute::SYSTEM | attribute::DIRECTORY) & !attributes;
        entries.retain(|entry| entry.attributes & unwanted == 0);
        Ok(entries)
    }
}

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
