//! What lies in ROM: the stubs that vectors point at, the fonts and the tables that programs read.
//!
//! A stub holds no code that runs. When execution reaches one, the CPU stops and the host serves it.

use crate::devices::vga::font::{FONT_8X8, FONT_8X14, FONT_8X16};
use crate::memory::{Far, Linear, Memory};
use std::ops::Range;

const STUBS: Far = Far::new(0xF000, 0x1000);
const STUB_SIZE: u16 = 4;
/// A stub for each vector, and as many to resume at.
pub const TRAPS: Range<Linear> = STUBS.linear()..STUBS.plus(512 * STUB_SIZE).linear();

pub const FONT_8: Far = Far::new(0xC000, 0x1000);
pub const FONT_14: Far = Far::new(0xC000, 0x1800);
pub const FONT_16: Far = Far::new(0xC000, 0x2600);
/// Which modes and functions the video BIOS has, for INT 10h AH=1Bh.
pub const VIDEO_FUNCTIONALITY: Far = Far::new(0xC000, 0x0100);
/// For INT 15h AH=C0h.
pub const CONFIGURATION: Far = Far::new(0xF000, 0xE6F5);
pub const DISKETTE_PARAMETERS: Far = Far::new(0xF000, 0xEFC7);
/// Where programs that predate INT 43h look for the first half of the 8×8 font.
const CGA_FONT: Far = Far::new(0xF000, 0xFA6E);
const RESET: Far = Far::new(0xF000, 0xFFF0);
const MODEL_AT: u8 = 0xFC;

const NOP: u8 = 0x90;
const IRET: u8 = 0xCF;
const JMP_FAR: u8 = 0xEA;

/// A place at which the host takes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Vector(u8),
    /// Where a service goes on after guest code that it called. DOS has those from
    /// [`Entry::FIRST_FOR_DOS`] up.
    Resume(u8),
}

impl Entry {
    pub const FIRST_FOR_DOS: u8 = 0x40;

    pub const fn address(self) -> Far {
        STUBS.plus(
            STUB_SIZE
                * match self {
                    Self::Vector(vector) => vector as u16,
                    Self::Resume(number) => 256 + number as u16,
                },
        )
    }

    pub fn is_for_dos(self) -> bool {
        matches!(self, Self::Vector(0x20..=0x2F) | Self::Resume(Self::FIRST_FOR_DOS..))
    }

    /// The entry whose stub holds `address`, which is in [`TRAPS`].
    pub fn at(address: Linear) -> Self {
        match (address - TRAPS.start) / Linear::from(STUB_SIZE) {
            vector @ 0..256 => Self::Vector(vector as u8),
            number => Self::Resume(number as u8),
        }
    }
}

pub fn install(memory: &mut Memory) {
    let mut put = |at: Far, bytes: &[u8]| memory.poke_bytes(at.linear(), bytes);
    // Programs take a vector that points at `iret` for an absent driver, so a stub starts otherwise.
    put(STUBS, &[NOP, IRET, NOP, NOP].repeat(512));
    put(Far::new(0xC000, 0), &[0x55, 0xAA, 0x40]);
    put(FONT_8, &FONT_8X8);
    put(FONT_14, &FONT_8X14);
    put(FONT_16, &FONT_8X16);
    put(CGA_FONT, &FONT_8X8[..1024]);
    put(VIDEO_FUNCTIONALITY, &[0xFF, 0xE0, 0x0F, 0, 0, 0, 0, 0x07, 8, 2, 0xFF, 0x0E, 0, 0, 0, 0]);
    // Its length, the model, and a second PIC, a real-time clock and the keyboard intercept.
    put(CONFIGURATION, &[8, 0, MODEL_AT, 0, 1, 0x70, 0x40, 0, 0, 0]);
    put(DISKETTE_PARAMETERS, &[0xDF, 0x02, 0x25, 0x02, 18, 0x1B, 0xFF, 0x6C, 0xF6, 0x0F, 0x08]);
    put(RESET, &[JMP_FAR]);
    put(RESET.plus(1), &Entry::Vector(0x19).address().to_u32().to_le_bytes());
    put(RESET.plus(5), b"01/01/92");
    put(RESET.plus(14), &[MODEL_AT]);
}
