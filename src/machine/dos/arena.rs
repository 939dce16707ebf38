//! Conventional memory, as a chain of control blocks in RAM. Sizes are in paragraphs.
//!
//! As in DOS, free neighbours are joined only when memory is next sought.

use super::error::{DosError, DosResult};
use super::name::Name;
use super::psp::Psp;
use crate::bios::Call;
use crate::memory::Far;

/// Chosen so that the first program loads about where it does in DOSBox.
pub const FIRST_BLOCK: u16 = 0x00A0;
const END_OF_MEMORY: u16 = 0xA000;
/// For each block that a walk of the chain passes, in the units of [`Call::add_work`].
const BLOCK_WORK: usize = 16;
const MIDDLE: u8 = b'M';
const LAST: u8 = b'Z';
const FREE: u16 = 0;
const OWNER: u16 = 1;
const SIZE: u16 = 3;
const NAME: u16 = 8;

const FIRST_FIT: u8 = 0;
const BEST_FIT: u8 = 1;
pub const LAST_FIT: u8 = 2;

/// A memory control block, which takes the paragraph before the memory that it describes.
#[derive(Clone, Copy)]
struct ControlBlock {
    segment: u16,
    is_last: bool,
    owner: u16,
    size: u16,
}

impl ControlBlock {
    fn read(call: &Call, segment: u16) -> DosResult<Self> {
        let at = Far::new(segment, 0);
        let signature = call.memory.peek(at.linear());
        let (owner, size) =
            (call.memory.peek_word(at.plus(OWNER)), call.memory.peek_word(at.plus(SIZE)));
        let fits = u32::from(segment) + u32::from(size) < 0xFFFF;
        let block = Self { segment, is_last: signature == LAST, owner, size };
        if matches!(signature, MIDDLE | LAST) && fits {
            Ok(block)
        } else {
            Err(DosError::ArenaDestroyed)
        }
    }

    /// The block of the memory that starts at `segment`.
    fn of(call: &Call, segment: u16) -> DosResult<Self> {
        Self::read(call, segment.wrapping_sub(1)).map_err(|_| DosError::InvalidBlock)
    }

    fn write(self, call: &mut Call) {
        let at = Far::new(self.segment, 0);
        call.set_byte(at, if self.is_last { LAST } else { MIDDLE });
        call.set_word(at.plus(OWNER), self.owner);
        call.set_word(at.plus(SIZE), self.size);
    }

    fn next(self, call: &mut Call) -> DosResult<Option<Self>> {
        call.add_work(BLOCK_WORK);
        (!self.is_last).then(|| Self::read(call, self.segment + self.size + 1)).transpose()
    }

    /// Takes in the free blocks that follow.
    fn grown(mut self, call: &mut Call) -> DosResult<Self> {
        while let Some(next) = self.next(call)?.filter(|next| next.owner == FREE) {
            (self.size, self.is_last) = (self.size + next.size + 1, next.is_last);
            self.write(call);
        }
        Ok(self)
    }

    /// Keeps `size` paragraphs, and returns the free block that holds the rest.
    fn split(self, call: &mut Call, size: u16) -> Option<Self> {
        let Some(rest) = self.size.checked_sub(size).and_then(|spare| spare.checked_sub(1)) else {
            self.write(call);
            return None;
        };
        let rest = Self { segment: self.segment + size + 1, owner: FREE, size: rest, ..self };
        Self { is_last: false, size, ..self }.write(call);
        rest.write(call);
        Some(rest)
    }
}

pub fn install(call: &mut Call) {
    let size = END_OF_MEMORY - FIRST_BLOCK - 1;
    ControlBlock { segment: FIRST_BLOCK, is_last: true, owner: FREE, size }.write(call);
}

fn free_blocks(call: &mut Call) -> DosResult<Vec<ControlBlock>> {
    let (mut found, mut next) = (Vec::new(), Some(ControlBlock::read(call, FIRST_BLOCK)?));
    while let Some(mut block) = next {
        if block.owner == FREE {
            block = block.grown(call)?;
            found.push(block);
        }
        next = block.next(call)?;
    }
    Ok(found)
}

pub fn largest_free(call: &mut Call) -> DosResult<u16> {
    Ok(free_blocks(call)?.iter().map(|block| block.size).max().unwrap_or(0))
}

/// Returns the segment of the new memory.
pub fn take(call: &mut Call, size: u16, owner: Psp, strategy: u8) -> DosResult<u16> {
    let mut fitting = free_blocks(call)?.into_iter().filter(|block| block.size >= size);
    // The bits above ask for upper memory, of which there is none.
    let strategy = strategy & 3;
    let block = match strategy {
        FIRST_FIT => fitting.next(),
        BEST_FIT => fitting.min_by_key(|block| block.size),
        _ => fitting.next_back(),
    };
    let mut block = block.ok_or(DosError::InsufficientMemory)?;
    if strategy >= LAST_FIT && block.size > size {
        block = block.split(call, block.size - size - 1).unwrap_or(block);
    }
    ControlBlock { owner: owner.0, ..block }.split(call, size);
    Ok(block.segment + 1)
}

pub fn size_of(call: &Call, segment: u16) -> DosResult<u16> {
    Ok(ControlBlock::of(call, segment)?.size)
}

pub fn set_owner(call: &mut Call, segment: u16, owner: Psp) {
    call.set_word(Far::new(segment.wrapping_sub(1), OWNER), owner.0);
}

/// Writes a program's name into its block, where memory maps look for it.
pub fn set_name(call: &mut Call, segment: u16, name: Name) {
    let mut field = name.stem().to_vec();
    field.resize(8, 0);
    call.set_bytes(Far::new(segment.wrapping_sub(1), NAME), &field);
}

pub fn release(call: &mut Call, segment: u16) -> DosResult {
    ControlBlock { owner: FREE, ..ControlBlock::of(call, segment)? }.write(call);
    Ok(())
}

/// Frees what `owner` holds, as far as the chain is sound.
pub fn release_all(call: &mut Call, owner: Psp) {
    let mut next = ControlBlock::read(call, FIRST_BLOCK).ok();
    while let Some(block) = next {
        if block.owner == owner.0 {
            ControlBlock { owner: FREE, ..block }.write(call);
        }
        next = block.next(call).ok().flatten();
    }
}

/// Brings the memory at `segment` as near to `size` as it can go, and returns the size reached.
pub fn set_size(call: &mut Call, segment: u16, size: u16, owner: Psp) -> DosResult<u16> {
    let block = ControlBlock::of(call, segment)?.grown(call)?;
    ControlBlock { owner: owner.0, ..block }.split(call, size);
    Ok(size.min(block.size))
}
