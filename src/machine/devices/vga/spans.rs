//! Many bytes at once, for `rep movs` and `rep stos`. Where a cell holds neighbouring bytes and the
//! registers leave them as they are, whole cells are moved; the rest goes byte by byte.

use super::Vga;
use super::memory::{CHAIN_4, SEQUENTIAL, merge, spread};
use super::registers::{graphics, sequencer};
use crate::memory::Linear;
use std::ops::Range;

impl Vga {
    /// Whether bytes are stored and read back unchanged, in a window that does not repeat.
    pub fn is_like_ram(&self) -> bool {
        let registers = &self.registers.graphics;
        registers[graphics::MODE] & 0x0B == 0
            && registers[graphics::ENABLE_SET_RESET] & 0x0F == 0
            && registers[graphics::DATA_ROTATE] == 0
            && registers[graphics::BIT_MASK] == 0xFF
            && registers[graphics::MISCELLANEOUS] & 0x0C != 0
    }

    /// The neighbouring bytes that a cell holds; the part of a span that is whole cells; and their addresses.
    fn whole_cells(
        &self,
        address: Linear,
        length: usize,
    ) -> Option<(usize, Range<usize>, Range<usize>)> {
        let memory_mode = self.registers.sequencer[sequencer::MEMORY_MODE];
        let size = if memory_mode & CHAIN_4 != 0 {
            4
        } else {
            2 - usize::from(memory_mode & SEQUENTIAL != 0)
        };
        let first = usize::from(self.window_offset(address)?);
        self.window_offset(address + length as Linear - 1)?;
        let cells = first.next_multiple_of(size)..(first + length) / size * size;
        (self.is_like_ram() && !cells.is_empty())
            .then(|| (size, cells.start - first..cells.end - first, cells))
    }

    pub fn read_span(&mut self, address: Linear, bytes: &mut [u8]) {
        let mut done = 0..0;
        // The last byte is left for `read`, which loads the latches.
        if let Some((size, part, cells)) = self.whole_cells(address, (bytes.len() - 1).max(1)) {
            let first_plane =
                usize::from(self.registers.graphics[graphics::READ_MAP] & 3) / size * size;
            match size {
                4 => unpack::<4>(&self.cells[cells], first_plane, &mut bytes[part.clone()]),
                2 => unpack::<2>(&self.cells[cells], first_plane, &mut bytes[part.clone()]),
                _ => unpack::<1>(&self.cells[cells], first_plane, &mut bytes[part.clone()]),
            }
            done = part.start..part.end.min(bytes.len() - 1);
        }
        for index in (0..done.start).chain(done.end..bytes.len()) {
            bytes[index] = self.read(address + index as Linear);
        }
    }

    pub fn write_span(&mut self, address: Linear, bytes: &[u8]) {
        let mut done = 0..0;
        if let Some((size, part, cells)) =
            self.whole_cells(address, bytes.len()).filter(|_| self.capture.is_none())
        {
            let planes = spread(self.registers.sequencer[sequencer::MAP_MASK]);
            let (cells, bytes) = (&mut self.cells[cells], &bytes[part.clone()]);
            self.changes += u64::from(match size {
                4 => pack::<4>(bytes, planes, cells),
                2 => pack::<2>(bytes, planes, cells),
                _ => pack::<1>(bytes, planes, cells),
            });
            done = part;
        }
        for index in (0..done.start).chain(done.end..bytes.len()) {
            self.write(address + index as Linear, bytes[index]);
        }
    }
}

fn unpack<const SIZE: usize>(cells: &[u32], first_plane: usize, bytes: &mut [u8]) {
    for (cell, bytes) in cells.as_chunks::<SIZE>().0.iter().zip(bytes.as_chunks_mut::<SIZE>().0) {
        bytes.copy_from_slice(&(cell[0] >> (8 * first_plane)).to_le_bytes()[..SIZE]);
    }
}

/// Says whether anything changed.
fn pack<const SIZE: usize>(bytes: &[u8], planes: u32, cells: &mut [u32]) -> bool {
    let mut differences = 0;
    for (cell, bytes) in cells.as_chunks_mut::<SIZE>().0.iter_mut().zip(bytes.as_chunks::<SIZE>().0)
    {
        let new = merge(
            cell[0],
            u32::from_le_bytes(std::array::from_fn(|plane| bytes[plane % SIZE])),
            planes,
        );
        differences |= cell[0] ^ new;
        cell[0] = new;
    }
    differences != 0
}
