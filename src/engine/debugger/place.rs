//! The things that hold a value, and so can be shown, edited, watched and asked about.

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::check::Symbols;
use crate::register::Register;
use assembler::Label;
use machine::bios::rom::TRAPS;
use machine::memory::{Far, Linear, MEGABYTE};

/// Where a boot sector is loaded.
const BOOT_ADDRESS: Linear = 0x7C00;
const PSP_BYTES: Linear = 0x100;

/// A stretch of memory, made of elements of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub at: Far,
    /// In bytes, as is the length.
    pub element: u8,
    pub length: u32,
}

impl Block {
    pub fn single(at: Far, element: u8) -> Self {
        Self { at, element, length: element.into() }
    }

    /// The variable at a label, or one byte if that is on code.
    pub fn of_label(label: &Label, symbols: &Symbols) -> Self {
        let at = far_address(symbols, symbols.base + label.offset);
        let element = label.element_size.max(1);
        Self { at, element, length: label.length.max(element.into()) }
    }

    pub fn range(self) -> Range<Linear> {
        self.at.linear()..self.at.linear().saturating_add(self.length).min(MEGABYTE)
    }

    pub fn count(self) -> u32 {
        self.length / u32::from(self.element)
    }

    pub fn nth(self, index: u32) -> Self {
        Self::single(self.at.plus(index.wrapping_mul(self.element.into()) as u16), self.element)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    Memory(Block),
}

/// Whether the address is a stub at which lab86 serves the BIOS or DOS.
pub fn is_service(address: Linear) -> bool {
    TRAPS.contains(&address)
}

/// An address in the program, with the segment that the program itself uses for it.
pub fn far_address(symbols: &Symbols, address: Linear) -> Far {
    let (map, offset) = (&symbols.map, address.wrapping_sub(symbols.base));
    let start = match map.segments().iter().rfind(|segment| segment.start <= offset) {
        Some(segment) => symbols.base + Linear::from(segment.group_frame) * 16,
        None if symbols.base == BOOT_ADDRESS => {
            symbols.base.saturating_sub(map.origin().unwrap_or(BOOT_ADDRESS))
        }
        None => symbols.base.saturating_sub(PSP_BYTES),
    };
    match address.checked_sub(start & !0xF).map(u16::try_from) {
        Some(Ok(offset)) => Far::new((start >> 4) as u16, offset),
        _ => Far::new((address >> 4) as u16, (address & 0xF) as u16),
    }
}

/// A signed or unsigned value as `bits` bits, of which there are at most 32.
pub fn fit(value: i64, bits: u32) -> Result<u32> {
    let range = -(1 << (bits - 1))..1 << bits;
    ensure!(range.contains(&value), "{value} does not fit in {bits} bits");
    Ok((value & (range.end - 1)) as u32)
}
