//! Reads and writes of video memory: the address modes, the latches, four write modes and two read modes.

use super::Vga;
use super::registers::{graphics, sequencer};
use crate::memory::Linear;
use std::ops::Range;

pub const ALL_PLANES: u32 = u32::MAX;
/// Characters and attributes; the font is in plane 2.
pub const TEXT_PLANES: u32 = 0xFFFF;

pub(super) const CHAIN_4: u8 = 0x08;
pub(super) const SEQUENTIAL: u8 = 0x04;

/// FFh in each plane whose bit is set in `planes`.
#[inline]
pub fn spread(planes: u8) -> u32 {
    (u32::from(planes & 0x0F).wrapping_mul(0x0020_4081) & 0x0101_0101) * 0xFF
}

#[inline]
fn in_all_planes(byte: u8) -> u32 {
    u32::from_le_bytes([byte; 4])
}

impl Vga {
    /// The offset of `address` in the window that is switched on.
    #[inline]
    pub(super) fn window_offset(&self, address: Linear) -> Option<u16> {
        let window = match self.registers.graphics[graphics::MISCELLANEOUS] >> 2 & 3 {
            0 => 0xA_0000..0xC_0000,
            1 => 0xA_0000..0xB_0000,
            2 => 0xB_0000..0xB_8000,
            _ => 0xB_8000..0xC_0000,
        };
        window.contains(&address).then(|| (address - window.start) as u16)
    }

    #[inline]
    pub fn read(&mut self, address: Linear) -> u8 {
        let Some(offset) = self.window_offset(address) else { return 0xFF };
        let registers = &self.registers.graphics;
        let memory_mode = self.registers.sequencer[sequencer::MEMORY_MODE];
        let chosen = u16::from(registers[graphics::READ_MAP] & 3);
        let (cell, plane) = match memory_mode {
            _ if memory_mode & CHAIN_4 != 0 => (offset & !3, offset & 3),
            _ if memory_mode & SEQUENTIAL == 0 => (offset & !1, chosen & 2 | offset & 1),
            _ => (offset, chosen),
        };
        self.latches = self.cell(cell);
        if registers[graphics::MODE] & 0x08 == 0 {
            return (self.latches >> (8 * plane)) as u8;
        }
        // Read mode 1: a bit for each pixel that has the colour sought.
        let differences = (self.latches ^ spread(registers[graphics::COLOUR_COMPARE]))
            & spread(registers[graphics::COLOUR_DONT_CARE]);
        !differences.to_le_bytes().into_iter().fold(0, |any, plane| any | plane)
    }

    #[inline]
    pub fn write(&mut self, address: Linear, value: u8) {
        let Some(offset) = self.window_offset(address) else { return };
        let memory_mode = self.registers.sequencer[sequencer::MEMORY_MODE];
        let (cell, planes) = match memory_mode {
            _ if memory_mode & CHAIN_4 != 0 => (offset & !3, 1 << (offset & 3)),
            _ if memory_mode & SEQUENTIAL == 0 => (offset & !1, 0b0101 << (offset & 1)),
            _ => (offset, 0b1111),
        };
        let planes = spread(planes & self.registers.sequencer[sequencer::MAP_MASK]);
        self.set_cell(cell, self.written(value), planes);
    }

    /// What the write mode makes of the CPU's byte.
    #[inline]
    fn written(&self, value: u8) -> u32 {
        let registers = &self.registers.graphics;
        let rotated = value.rotate_right(u32::from(registers[graphics::DATA_ROTATE] & 7));
        let set_reset = spread(registers[graphics::SET_RESET]);
        let bit_mask = registers[graphics::BIT_MASK];
        let (data, bit_mask) = match registers[graphics::MODE] & 3 {
            0 => {
                let enabled = spread(registers[graphics::ENABLE_SET_RESET]);
                (merge(in_all_planes(rotated), set_reset, enabled), bit_mask)
            }
            1 => return self.latches,
            2 => (spread(value), bit_mask),
            _ => (set_reset, bit_mask & rotated),
        };
        let combined = match registers[graphics::DATA_ROTATE] >> 3 & 3 {
            0 => data,
            1 => data & self.latches,
            2 => data | self.latches,
            _ => data ^ self.latches,
        };
        merge(self.latches, combined, in_all_planes(bit_mask))
    }

    /// The four planes' bytes at an address, whatever the registers say.
    #[inline]
    pub fn cell(&self, address: u16) -> u32 {
        self.cells[usize::from(address)]
    }

    /// Sets the bits of a cell that are in `mask`, whatever the registers say.
    #[inline]
    pub fn set_cell(&mut self, address: u16, value: u32, mask: u32) {
        let old = self.cell(address);
        let new = merge(old, value, mask);
        self.changes += u64::from(new != old);
        self.cells[usize::from(address)] = new;
        if let Some(capture) = &mut self.capture {
            capture.note_write(
                &self.registers,
                (self.banks.selected as u8, address),
                old,
                new,
                mask,
            );
        }
    }

    /// As [`Self::set_cell`] for many, and not to be undone by a capture.
    pub fn fill_cells(&mut self, range: Range<usize>, value: u32, mask: u32) {
        let mut differences = 0;
        for cell in self.cells.get_mut(range).unwrap_or_default() {
            let difference = (*cell ^ value) & mask;
            (*cell, differences) = (*cell ^ difference, differences | difference);
        }
        self.changes += u64::from(differences != 0);
    }

    /// Copies the `mask` bits of a span of cells to another, which does not overlap it.
    pub fn copy_cells(&mut self, from: Range<usize>, to: usize, mask: u32) {
        let Ok([from, to]) = self.cells.get_disjoint_mut([from.clone(), to..to + from.len()])
        else {
            return;
        };
        let mut differences = 0;
        for (cell, &value) in to.iter_mut().zip(&*from) {
            let difference = (*cell ^ value) & mask;
            (*cell, differences) = (*cell ^ difference, differences | difference);
        }
        self.changes += u64::from(differences != 0);
    }
}

#[inline]
pub(super) fn merge(old: u32, new: u32, mask: u32) -> u32 {
    old & !mask | new & mask
}
