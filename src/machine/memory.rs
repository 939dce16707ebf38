//! The address space: one megabyte, which wraps while the A20 line is off, and the memory beyond.
//!
//! Every byte has marks beside it. The CPU reads an unmarked byte directly, and writes one that is
//! marked only as open. Anything else sends the access down the careful path, which serves devices,
//! protects ROM, notices writes to decoded code and tells an observer.
//!
//! RAM opens as it is first written. So a new machine has few marks, and the host few pages to find.

mod pages;
mod upper;

pub use pages::PAGE;
pub use upper::{EXPANDED, EXTENDED, FRAME_SLOTS, HIGH_AREA, PAGE_FRAME, UPPER_BLOCKS};

use crate::hint::rarely;
use std::fmt;
use std::ops::Range;

/// An address on the bus.
pub type Linear = u32;

pub const MEGABYTE: Linear = 0x10_0000;
pub const VIDEO_WINDOW: Range<Linear> = 0xA_0000..0xC_0000;
const PROGRAM_AREA: Range<Linear> = 0x500..VIDEO_WINDOW.start;
/// How much RAM opens at a time.
const OPENING: Linear = 1024;
pub const ROM_AREA: Range<Linear> = 0xC_0000..MEGABYTE;

/// Room for FFFF:FFFF and a double word, so that a segment and offset need no bounds check. The
/// odd size keeps a byte and its mark from sharing their low address bits, which would stall loads.
const REACH: usize = 0x11_0840;

/// A segment and an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Far {
    pub segment: u16,
    pub offset: u16,
}

impl Far {
    pub const fn new(segment: u16, offset: u16) -> Self {
        Self { segment, offset }
    }

    /// From a double word as `lds` reads it: the offset is the low half.
    pub const fn from_u32(value: u32) -> Self {
        Self::new((value >> 16) as u16, value as u16)
    }

    pub const fn to_u32(self) -> u32 {
        (self.segment as u32) << 16 | self.offset as u32
    }

    /// Within the megabyte.
    #[inline(always)]
    pub const fn linear(self) -> Linear {
        self.unwrapped() as Linear % MEGABYTE
    }

    /// As the CPU puts it out, for [`Memory`] to wrap or not.
    #[inline(always)]
    pub const fn on_bus(self) -> Linear {
        self.unwrapped() as Linear
    }

    /// `bytes` further on, wrapping within the segment.
    #[inline(always)]
    pub const fn plus(self, bytes: u16) -> Self {
        Self::new(self.segment, self.offset.wrapping_add(bytes))
    }

    #[inline(always)]
    const fn unwrapped(self) -> usize {
        self.segment as usize * 16 + self.offset as usize
    }
}

impl fmt::Display for Far {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04X}:{:04X}", self.segment, self.offset)
    }
}

/// What there is to know of a byte.
pub mod mark {
    /// A device answers here, or the address is past the megabyte.
    pub(super) const ELSEWHERE: u8 = 1;
    /// RAM that the CPU has written, or may without anyone caring that it is the first time.
    pub(super) const OPEN: u8 = 2;
    /// Part of a decoded instruction.
    pub const CODE: u8 = 4;
    /// An observer wants to see the instructions that read this byte.
    pub const WATCH_READ: u8 = 8;
    /// An observer wants to see the instructions that write this byte.
    pub const WATCH_WRITE: u8 = 16;
    /// A second pair, so that the checker and a debugger can each clear their own.
    pub const CHECK_READ: u8 = 32;
    pub const CHECK_WRITE: u8 = 64;

    pub(super) const ON_READ: u8 = ELSEWHERE | WATCH_READ | CHECK_READ;
    pub(super) const ON_WRITE: u8 = !(WATCH_READ | CHECK_READ);
}

/// Whatever answers in [`VIDEO_WINDOW`].
pub trait Mapped {
    fn read_mapped(&mut self, address: Linear) -> u8;
    fn write_mapped(&mut self, address: Linear, value: u8);

    /// Whether what a write does is independent of earlier reads, and of the order of accesses to
    /// other addresses, so that a copy may do all its reads first.
    fn is_like_ram(&self) -> bool {
        false
    }

    fn read_span(&mut self, address: Linear, bytes: &mut [u8]) {
        (address..).zip(bytes).for_each(|(address, byte)| *byte = self.read_mapped(address));
    }

    fn write_span(&mut self, address: Linear, bytes: &[u8]) {
        (address..).zip(bytes).for_each(|(address, &byte)| self.write_mapped(address, byte));
    }
}

/// One byte read or written on the careful path, as told to an observer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Read {
        address: Linear,
    },
    /// `old` is zero in the video window, where reading would disturb the latches.
    Write {
        address: Linear,
        old: u8,
        new: u8,
    },
}

impl Touch {
    pub fn address(self) -> Linear {
        let (Self::Read { address } | Self::Write { address, .. }) = self;
        address
    }

    pub fn read(self) -> Option<Linear> {
        matches!(self, Self::Read { .. }).then_some(self.address())
    }

    pub fn written(self) -> Option<Linear> {
        matches!(self, Self::Write { .. }).then_some(self.address())
    }
}

/// What is plugged in besides RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A video window and ROM.
    Pc,
    AllRam,
}

pub struct Memory {
    /// The bytes, then their marks: one pointer reaches both.
    cells: Box<[u8; 2 * REACH]>,
    layout: Layout,
    /// Bytes of decoded code that changed since the decode cache last looked.
    changed_code: Vec<Linear>,
    /// Kept only while someone observes.
    touches: Option<Vec<Touch>>,
    first_writes: Option<Vec<(Linear, u8)>>,
    upper: upper::Upper,
}

impl Memory {
    pub fn new(layout: Layout) -> Self {
        let cells = vec![0; 2 * REACH].try_into().expect("sizes are equal");
        let mut memory = Self {
            cells,
            layout,
            changed_code: Vec::new(),
            touches: None,
            first_writes: None,
            upper: upper::Upper::default(),
        };
        memory.marks_mut(MEGABYTE..REACH as Linear).fill(mark::ELSEWHERE);
        match layout {
            Layout::Pc => memory.marks_mut(VIDEO_WINDOW).fill(mark::ELSEWHERE),
            Layout::AllRam => memory.marks_mut(0..MEGABYTE).fill(mark::OPEN),
        }
        memory
    }

    /// RAM and ROM as they stand. The video window reads as zeros.
    pub fn bytes(&self) -> &[u8] {
        &self.cells[..MEGABYTE as usize]
    }

    /// Whether `address` reaches past the megabyte, instead of wrapping.
    #[inline(always)]
    fn is_high(&self, address: Linear) -> bool {
        address >= MEGABYTE && self.upper.is_a20_on && HIGH_AREA.contains(&address)
    }

    /// A byte of RAM or ROM, unseen by devices and observers.
    #[inline]
    pub fn peek(&self, address: Linear) -> u8 {
        if self.is_high(address) {
            return self.peek_high(address);
        }
        self.cells[(address % MEGABYTE) as usize]
    }

    #[inline]
    pub fn peek_word(&self, at: Far) -> u16 {
        u16::from_le_bytes(self.peek_bytes(at))
    }

    #[inline]
    pub fn peek_far(&self, at: Far) -> Far {
        Far::from_u32(u32::from_le_bytes(self.peek_bytes(at)))
    }

    #[inline(always)]
    fn peek_bytes<const N: usize>(&self, at: Far) -> [u8; N] {
        match self.bytes().get(at.unwrapped()..).and_then(<[u8]>::first_chunk) {
            Some(bytes) if usize::from(at.offset) + N <= 0x1_0000 => *bytes,
            _ => self.peek_wrapping(at),
        }
    }

    #[cold]
    fn peek_wrapping<const N: usize>(&self, at: Far) -> [u8; N] {
        std::array::from_fn(|i| self.peek(at.plus(i as u16).on_bus()))
    }

    /// Sets a byte of RAM or ROM, unseen by devices and observers.
    #[inline]
    pub fn poke(&mut self, address: Linear, value: u8) {
        if self.is_high(address) {
            return self.write_beyond(address, &[value]);
        }
        let address = address % MEGABYTE;
        if self.marks(address) & mark::CODE != 0 && self.peek(address) != value {
            self.changed_code.push(address);
        }
        self.cells[address as usize] = value;
    }

    /// As [`Self::poke`], wrapping within the segment.
    pub fn poke_within_segment(&mut self, at: Far, bytes: &[u8]) {
        for (offset, &byte) in (0..=u16::MAX).zip(bytes) {
            self.poke(at.plus(offset).on_bus(), byte);
        }
    }

    pub fn poke_bytes(&mut self, address: Linear, bytes: &[u8]) {
        let span = address as usize..address as usize + bytes.len();
        if span.end <= MEGABYTE as usize
            && self.cells[REACH..][span.clone()].iter().fold(0, |all, one| all | one) & mark::CODE
                == 0
        {
            return self.cells[span].copy_from_slice(bytes);
        }
        for (address, &byte) in (address..).zip(bytes) {
            self.poke(address, byte);
        }
    }

    /// A read as the bus does it.
    #[inline]
    pub fn load(&mut self, address: Linear, device: &mut (impl Mapped + ?Sized)) -> u8 {
        if self.is_high(address) {
            return self.access_high(address, None);
        }
        let address = address % MEGABYTE;
        if let Some(touches) = &mut self.touches {
            touches.push(Touch::Read { address });
        }
        if self.is_mapped(address) { device.read_mapped(address) } else { self.peek(address) }
    }

    /// A write as the bus does it.
    #[inline]
    pub fn store(&mut self, address: Linear, new: u8, device: &mut (impl Mapped + ?Sized)) {
        if self.is_high(address) {
            self.access_high(address, Some(new));
            return;
        }
        let address = address % MEGABYTE;
        let old = self.peek(address);
        if let Some(touches) = &mut self.touches {
            touches.push(Touch::Write { address, old, new });
        }
        if self.is_mapped(address) {
            device.write_mapped(address, new);
        } else if address < ROM_AREA.start || self.is_open(address) {
            self.poke(address, new);
        } else {
            self.store_in_frame(address, new);
        }
    }

    /// Gives the byte as it was, and writes `new` if there is one.
    #[cold]
    fn access_high(&mut self, address: Linear, new: Option<u8>) -> u8 {
        let old = self.peek_high(address);
        if let Some(touches) = &mut self.touches {
            touches.push(new.map_or(Touch::Read { address }, |new| Touch::Write {
                address,
                old,
                new,
            }));
        }
        new.inspect(|&new| self.write_beyond(address, &[new]));
        old
    }

    /// Begins [`Self::first_writes`], before the CPU has run.
    pub fn keep_first_writes(&mut self) {
        self.first_writes = Some(Vec::new());
    }

    /// Each byte above the BIOS's data that an instruction has written, with the value that it had.
    pub fn first_writes(&self) -> &[(Linear, u8)] {
        self.first_writes.as_deref().unwrap_or_default()
    }

    #[inline]
    fn is_open(&self, address: Linear) -> bool {
        self.marks(address) & mark::OPEN != 0
    }

    /// An instruction is about to write there.
    #[inline]
    pub fn open(&mut self, address: Linear) {
        let low = address % MEGABYTE;
        if low >= PROGRAM_AREA.end || self.is_open(address) || self.is_high(address) {
            return;
        }
        let (old, block) = (self.peek(low), low - low % OPENING);
        let opened = match &mut self.first_writes {
            Some(writes) if PROGRAM_AREA.contains(&low) => {
                writes.push((low, old));
                low..low + 1
            }
            Some(_) => 0..PROGRAM_AREA.start,
            None => block..block + OPENING,
        };
        self.add_marks(opened, mark::OPEN);
    }

    /// As [`Self::plain_span`] for writing, but opens the bytes if that is all that they lack.
    pub fn opened_span(&mut self, at: Far, length: usize) -> Option<Range<usize>> {
        self.plain_span(at, length, true).or_else(|| {
            let end = PROGRAM_AREA.end.min(at.on_bus() + length as Linear);
            self.first_writes.is_none().then(|| self.add_marks(at.on_bus()..end, mark::OPEN))?;
            self.plain_span(at, length, true)
        })
    }

    #[inline]
    pub fn is_mapped(&self, address: Linear) -> bool {
        self.marks(address) & mark::ELSEWHERE != 0
    }

    /// The `N` bytes at `at`, if reading them needs no care.
    #[inline(always)]
    pub fn plain<const N: usize>(&self, at: Far) -> Option<[u8; N]> {
        let start = self.marked::<N>(at, mark::ON_READ, 0)?;
        self.cells[start..].first_chunk().copied()
    }

    /// The `N` bytes at `at`, if reading and writing them need no care.
    #[inline(always)]
    pub fn plain_mut<const N: usize>(&mut self, at: Far) -> Option<&mut [u8; N]> {
        let start = self.marked::<N>(at, u8::MAX, mark::OPEN)?;
        self.cells[start..].first_chunk_mut()
    }

    /// Where `N` bytes lie, if of the marks `among` each has just those `wanted`.
    #[inline(always)]
    fn marked<const N: usize>(&self, at: Far, among: u8, wanted: u8) -> Option<usize> {
        let start = at.unwrapped();
        let [mut found, mut all_wanted] = [[0; 4]; 2];
        found[..N].copy_from_slice(&self.cells[REACH + start..][..N]);
        all_wanted[..N].fill(wanted);
        let [found, among, wanted] = [found, [among; 4], all_wanted].map(u32::from_le_bytes);
        let wraps = usize::from(at.offset) + N > 0x1_0000;
        if found & among != wanted || wraps {
            rarely();
            return None;
        }
        Some(start)
    }

    /// Where `length` bytes from `at` lie in [`Self::bytes`], if all are plain for this access.
    pub fn plain_span(&self, at: Far, length: usize, writing: bool) -> Option<Range<usize>> {
        if usize::from(at.offset) + length > 0x1_0000 {
            return None;
        }
        let start = at.unwrapped();
        let marks = self.cells[REACH + start..][..length].iter();
        let unusual = marks.fold(0, |all, one| all | one ^ mark::OPEN);
        let among = if writing { mark::ON_WRITE } else { mark::ON_READ };
        (unusual & among == 0).then_some(start..start + length)
    }

    /// The addresses of `length` bytes from `at`, if all are in the video window and unmarked.
    #[inline(always)]
    pub fn mapped_span(&self, at: Far, length: usize) -> Option<Range<usize>> {
        let span = at.unwrapped()..at.unwrapped() + length;
        let fits =
            usize::from(at.offset) + length <= 0x1_0000 && span.end <= VIDEO_WINDOW.end as usize;
        let marks = self.cells[REACH..].get(span.clone()).filter(|_| fits)?;
        (marks.iter().fold(0, |other, one| other | one ^ mark::ELSEWHERE) == 0).then_some(span)
    }

    /// For writing spans that [`Self::plain_span`] has passed.
    pub fn plain_bytes_mut(&mut self) -> &mut [u8] {
        &mut self.cells[..MEGABYTE as usize]
    }

    #[inline]
    pub fn marks(&self, address: Linear) -> u8 {
        if self.is_high(address) { 0 } else { self.cells[REACH + (address % MEGABYTE) as usize] }
    }

    pub fn add_marks(&mut self, range: Range<Linear>, marks: u8) {
        self.marks_mut(range).iter_mut().for_each(|cell| *cell |= marks);
    }

    pub fn remove_marks(&mut self, range: Range<Linear>, marks: u8) {
        self.marks_mut(range).iter_mut().for_each(|cell| *cell &= !marks);
    }

    fn marks_mut(&mut self, range: Range<Linear>) -> &mut [u8] {
        let end = REACH.min(range.end as usize);
        &mut self.cells[REACH..][end.min(range.start as usize)..end]
    }

    #[inline]
    pub fn has_changed_code(&self) -> bool {
        !self.changed_code.is_empty()
    }

    pub fn next_changed_code(&mut self) -> Option<Linear> {
        self.changed_code.pop()
    }

    /// Starts or stops keeping [`Touch`]es, and drops those kept so far.
    #[inline]
    pub fn keep_touches(&mut self, keep: bool) {
        match &mut self.touches {
            Some(touches) if keep => touches.clear(),
            touches => *touches = keep.then(Vec::new),
        }
    }

    #[inline(always)]
    pub fn has_touches(&self) -> bool {
        self.touches.as_ref().is_some_and(|touches| !touches.is_empty())
    }

    /// The touches since the last call.
    #[inline]
    pub fn take_touches(&mut self) -> Vec<Touch> {
        self.touches.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Gives back the buffer from [`Self::take_touches`], to spare the next instruction an allocation.
    #[inline]
    pub fn recycle_touches(&mut self, mut buffer: Vec<Touch>) {
        if let Some(touches) = &mut self.touches {
            buffer.clear();
            *touches = buffer;
        }
    }
}

/// A copy has the bytes alone: no decoded code and none of an observer's marks.
impl Clone for Memory {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.layout);
        // Untouched pages cost nothing, so copying only those in use keeps snapshots small.
        let pages = copy.plain_bytes_mut().chunks_mut(4096).zip(self.bytes().chunks(4096));
        for (to, from) in pages.filter(|(_, from)| *from != [0; 4096]) {
            to.copy_from_slice(from);
        }
        copy.upper = self.upper.clone();
        copy.mark_upper_ram();
        copy
    }
}
