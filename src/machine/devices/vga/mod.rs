//! The VGA: four planes of 64 KiB, the registers that steer reads and writes of them, and the
//! picture that they make. Its Super VGA modes have more memory, in [`banks`].
//!
//! The picture is drawn from the state at one moment, so changes made in the middle of a frame (a
//! palette for each scan line) do not show. The border is not drawn.

mod banks;
mod capture;
pub mod font;
mod memory;
pub mod registers;
mod render;
mod scanout;
mod spans;
mod timing;

pub use banks::{BANK_BYTES, Depth, Scanout, VIDEO_MEMORY_BYTES};
pub use memory::{ALL_PLANES, TEXT_PLANES, spread};
pub use render::{Cell, Frame, FrameStamp, MousePointer, Picture};

/// What a text mode uses of the planes, and a grey blank.
pub const TEXT_CELLS: usize = 0x8000;
pub const BLANK_TEXT: u32 = 0x0720;

/// Each address holds a byte of each plane; plane 0 is the lowest.
type Cells = Box<[u32; BANK_BYTES]>;

#[derive(Clone)]
pub struct Vga {
    pub registers: registers::VgaRegisters,
    cells: Cells,
    banks: banks::Banks,
    latches: u32,
    /// The mouse driver's cursor, drawn over the picture.
    pub pointer: Option<MousePointer>,
    /// Grows whenever memory or a register takes a new value. The cursors do not count.
    changes: u64,
    capture: Option<capture::PictureKeeper>,
}

impl Default for Vga {
    fn default() -> Self {
        // The BIOS will do the same, but reads first, so the host would fault each page in twice.
        let mut cells = banks::blank_cells();
        cells[..TEXT_CELLS].fill(BLANK_TEXT);
        Self {
            registers: Default::default(),
            cells,
            banks: banks::Banks::default(),
            latches: 0,
            pointer: None,
            changes: 0,
            capture: None,
        }
    }
}

impl Vga {
    pub fn changes(&self) -> u64 {
        self.changes + self.registers.changes
    }

    #[inline(always)]
    pub fn write_port(&mut self, port: u16, value: u8) {
        self.registers.write(port, value);
    }

    pub fn read_port(&mut self, port: u16, timebase: super::Timebase, now: u64) -> u8 {
        match port {
            0x3BA | 0x3DA if port & 0xFF0 == self.registers.crtc_port() & 0xFF0 => {
                self.registers.attribute_data_next = false;
                timing::input_status(&self.registers, timebase, now)
            }
            _ => self.registers.read(port),
        }
    }
}
