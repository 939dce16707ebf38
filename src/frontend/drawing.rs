//! Tells whether a headless run's stdout is all that the program showed.

use machine::Machine;
use machine::devices::vga::Cell;
use text::cp437;

/// More than any screen holds.
const KEPT_BYTES: usize = 32 << 10;

pub struct DrawingCheck {
    changes_at_start: u64,
    /// The end of the standard output.
    recent: Vec<u8>,
}

impl DrawingCheck {
    pub fn new(machine: &Machine) -> Self {
        Self { changes_at_start: machine.vga().changes(), recent: Vec::new() }
    }

    pub fn note_output(&mut self, bytes: &[u8]) {
        self.recent.extend(bytes);
        if self.recent.len() > 2 * KEPT_BYTES {
            self.recent.drain(..self.recent.len() - KEPT_BYTES);
        }
    }

    /// The screen changed with nothing written, or has pixels or words that were never written.
    pub fn drew_by_other_means(&self, machine: &Machine) -> bool {
        let vga = machine.vga();
        if self.recent.is_empty() {
            return vga.changes() != self.changes_at_start;
        }
        let Some(cells) = vga.text_cells() else { return !vga.is_blank() };
        // A program that moves the cursor over its own output makes words that it never wrote.
        let has_overwritten = self.recent.iter().any(|byte| b"\x08\x1B".contains(byte))
            || self.recent.windows(2).any(|pair| pair[0] == b'\r' && !pair[1].is_ascii_control());
        let written: String = self.recent.iter().map(|&byte| cp437::to_char(byte)).collect();
        let is_written = |word: &str| {
            if has_overwritten {
                word.chars().all(|letter| written.contains(letter))
            } else {
                written.contains(word)
            }
        };
        let shown = |row: &[Cell]| {
            row.iter().map(|cell| cp437::to_char(cell.character)).collect::<String>()
        };
        let mut rows = cells.chunks(vga.registers.geometry().columns).map(shown);
        !rows.all(|row| row.split_whitespace().all(is_written))
    }
}
