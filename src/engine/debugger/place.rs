//! The things that hold a value, and so can be shown, edited, watched and asked about.

use anyhow::{Result, ensure};
use machine::bios::rom::TRAPS;
use machine::memory::Linear;

use crate::register::Register;
use crate::state::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    Memory(Block),
}

/// Whether the address is a stub at which lab86 serves the BIOS or DOS.
pub fn is_service(address: Linear) -> bool {
    TRAPS.contains(&address)
}

/// A signed or unsigned value as `bits` bits, of which there are at most 32.
pub fn fit(value: i64, bits: u32) -> Result<u32> {
    let range = -(1 << (bits - 1))..1 << bits;
    ensure!(range.contains(&value), "{value} does not fit in {bits} bits");
    Ok((value & (range.end - 1)) as u32)
}
