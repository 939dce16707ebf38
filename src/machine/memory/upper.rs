//! The memory beyond 640 KiB: extended memory, expanded memory and its page frame, and the upper
//! blocks.
//!
//! A page that is mapped into the frame is copied there, and back when another takes its place, so
//! the CPU reaches it as plain RAM.

use super::pages::{PAGE, Pages, pieces};
use super::{Linear, MEGABYTE, Memory, mark};
use std::ops::Range;

/// What real mode reaches of extended memory while the A20 line is on.
pub const HIGH_AREA: Range<Linear> = MEGABYTE..0x10_FFF0;
pub const EXTENDED: Range<u32> = MEGABYTE..16 * MEGABYTE;
/// No bus reaches these addresses: they only number the bytes of expanded memory.
pub const EXPANDED: Range<u32> = EXTENDED.end..EXTENDED.end + 8 * MEGABYTE;
pub const UPPER_BLOCKS: Range<Linear> = 0xD_0000..0xE_0000;
pub const PAGE_FRAME: Range<Linear> = 0xE_0000..0xF_0000;
pub const FRAME_SLOTS: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Upper {
    pub is_a20_on: bool,
    has_blocks: bool,
    /// The page in each quarter of the frame.
    frame: [Option<u32>; FRAME_SLOTS],
    pages: Pages,
}

fn slot_range(slot: usize) -> Range<Linear> {
    let start = PAGE_FRAME.start + (slot * PAGE) as Linear;
    start..start + PAGE as Linear
}

impl Upper {
    fn slots_of(&self, page: u32) -> impl Iterator<Item = usize> + use<> {
        let frame = self.frame;
        (0..FRAME_SLOTS).filter(move |&slot| frame[slot] == Some(page))
    }
}

impl Memory {
    pub fn set_a20(&mut self, is_on: bool) {
        self.upper.is_a20_on = is_on;
    }

    /// Makes RAM of [`UPPER_BLOCKS`].
    pub fn open_upper_blocks(&mut self) {
        self.upper.has_blocks = true;
        self.mark_upper_ram();
    }

    /// Shows the page at `address` in a quarter of the frame, or nothing.
    pub fn map_page(&mut self, slot: usize, address: Option<u32>) {
        let (page, start) = (address.map(|at| at / PAGE as u32), slot_range(slot).start);
        if self.upper.frame[slot] == page {
            return;
        }
        let mut bytes = [0; PAGE];
        address.inspect(|&address| self.read_beyond(address, &mut bytes));
        if let Some(old) = std::mem::replace(&mut self.upper.frame[slot], page) {
            self.upper.pages.write(old, 0, &self.cells[start as usize..][..PAGE]);
        }
        self.poke_bytes(start, &bytes);
        self.mark_upper_ram();
    }

    /// Reads extended or expanded memory, unseen by observers.
    pub fn read_beyond(&self, address: u32, bytes: &mut [u8]) {
        for (page, offset, piece) in pieces(address, bytes.len()) {
            let bytes = &mut bytes[piece];
            match self.upper.slots_of(page).next().map(|slot| slot_range(slot).start as usize) {
                Some(start) => bytes.copy_from_slice(&self.cells[start + offset..][..bytes.len()]),
                None => self.upper.pages.read(page, offset, bytes),
            }
        }
    }

    pub fn write_beyond(&mut self, address: u32, bytes: &[u8]) {
        for (page, offset, piece) in pieces(address, bytes.len()) {
            if self.upper.slots_of(page).next().is_none() {
                self.upper.pages.write(page, offset, &bytes[piece.clone()]);
            }
            for slot in self.upper.slots_of(page) {
                self.poke_bytes(slot_range(slot).start + offset as Linear, &bytes[piece.clone()]);
            }
        }
    }

    /// Gives the host back the whole pages in `range`, none of which is in the frame.
    pub fn forget_beyond(&mut self, range: Range<u32>) {
        self.upper.pages.forget(range.start.div_ceil(PAGE as u32)..range.end / PAGE as u32);
    }

    /// What extended and expanded memory take of the host's.
    pub fn bytes_beyond(&self) -> usize {
        self.upper.pages.bytes_held()
    }

    /// A page that is in the frame twice stays closed, so that a write reaches both places.
    pub(super) fn mark_upper_ram(&mut self) {
        let blocks = self.upper.has_blocks.then_some((UPPER_BLOCKS, true));
        let upper = &self.upper;
        let is_alone = |page| upper.slots_of(page).count() == 1;
        let slots: [_; FRAME_SLOTS] =
            std::array::from_fn(|slot| (slot_range(slot), upper.frame[slot].is_some_and(is_alone)));
        for (range, is_plain) in slots.into_iter().chain(blocks) {
            match (is_plain, self.is_open(range.start)) {
                (true, false) => self.add_marks(range, mark::OPEN),
                (false, true) => self.remove_marks(range, mark::OPEN),
                _ => {}
            }
        }
    }

    /// A write to ROM, or to a part of the frame that is not open.
    #[cold]
    pub(super) fn store_in_frame(&mut self, address: Linear, value: u8) {
        let offset = address.wrapping_sub(PAGE_FRAME.start) as usize;
        if let Some(&Some(page)) = self.upper.frame.get(offset / PAGE) {
            self.write_beyond(page * PAGE as u32 + (offset % PAGE) as u32, &[value]);
        }
    }

    #[cold]
    pub(super) fn peek_high(&self, address: Linear) -> u8 {
        let mut byte = [0];
        self.read_beyond(address, &mut byte);
        byte[0]
    }
}
