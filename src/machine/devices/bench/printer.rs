//! emu8086's printer, which takes a byte at a time.

pub(super) const PORT: u16 = 130;
/// What comes after this many bytes is not printed.
pub const PAPER_BYTES: usize = 64 << 10;

const BELL: u8 = 7;
const BACKSPACE: u8 = 8;
const NEW_PAGE: u8 = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Printer {
    /// Never empty once anything is printed. A new page is a line that holds a form feed.
    lines: Vec<Vec<u8>>,
    column: usize,
    taken: usize,
}

impl Printer {
    pub fn lines(&self) -> &[Vec<u8>] {
        &self.lines
    }

    pub(super) fn print(&mut self, byte: u8) {
        if self.taken == PAPER_BYTES || matches!(byte, 0 | BELL) {
            return;
        }
        self.taken += 1;
        let mut line = self.lines.pop().unwrap_or_default();
        match byte {
            b'\r' => self.column = 0,
            BACKSPACE => self.column = self.column.saturating_sub(1),
            b'\n' | NEW_PAGE => {
                self.lines.push(std::mem::take(&mut line));
                self.lines.extend((byte == NEW_PAGE).then(|| vec![NEW_PAGE]));
                self.column = 0;
            }
            _ => {
                line.resize(line.len().max(self.column + 1), b' ');
                line[self.column] = byte;
                self.column += 1;
            }
        }
        self.lines.push(line);
    }
}
