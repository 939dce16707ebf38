//! All that a program prints, through DOS or the BIOS, without the echo of what was typed.

use machine::bios::Outcome;
use machine::bios::data_area::{ACTIVE_PAGE, CURSORS};
use machine::bios::rom::Entry;
use machine::cpu::{Cpu, Observer, Reg, Registers, Verdict};
use machine::{Monitor, ServiceEnd};
use text::cp437;

/// Parts two numbers, and is no part of the text.
const SEAM: u8 = 0;
const BELL: u8 = 7;
const BACKSPACE: u8 = 8;
/// The end is what counts, so past this the older half is forgotten.
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Cursor {
    row: u8,
    column: u8,
}

impl Cursor {
    fn of(cpu: &Cpu) -> Self {
        let page = u16::from(cpu.memory.peek(ACTIVE_PAGE.linear()) % 8);
        let [column, row] = cpu.memory.peek_word(CURSORS.plus(2 * page)).to_le_bytes();
        Self { row, column }
    }
}

#[derive(Default)]
pub struct Printed {
    bytes: Vec<u8>,
    /// The registers and the cursor as the service in hand began.
    entered: (Registers, Cursor),
    /// Where the last text ended.
    next: Option<Cursor>,
    /// Where the last text began and its length, if it left the cursor there.
    under_cursor: Option<(Cursor, usize)>,
    keys_read: usize,
    /// A key that was read without an echo, if nothing has been printed since.
    unshown_key: Option<u8>,
    /// The first key that the program itself echoed, its place in `bytes`, and `keys_read` then.
    first_echo: Option<(u8, usize, usize)>,
    /// Whether the key before the last was followed by no text, so that the program does not echo.
    reads_silently: bool,
}

impl Printed {
    /// With `\n` for line ends and for a move of the cursor to another row.
    pub fn text(&self) -> String {
        cp437::decode(&self.whole()).replace(char::from(SEAM), "")
    }

    pub fn numbers(&self) -> Vec<i64> {
        numbers_in(&self.whole())
    }

    /// The other reading: after the key 4, the 40 on the screen may be an answer, or an echo and a 0.
    pub fn numbers_with_echo(&self) -> Vec<i64> {
        numbers_in(&self.with_lone_echo(|rest| rest.first().is_some_and(u8::is_ascii_digit)))
    }

    /// A program that shows only its last key, and nothing after it, has given its answer and no echo.
    fn whole(&self) -> Vec<u8> {
        self.with_lone_echo(|rest| !rest.iter().any(u8::is_ascii_graphic))
    }

    /// With the last key, if it alone seemed to be echoed and `suits` what followed it.
    fn with_lone_echo(&self, suits: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        if let Some((key, at, keys_read)) = self.first_echo
            && keys_read == self.keys_read
            && bytes.get(at..).is_some_and(suits)
        {
            bytes.insert(at, key);
        }
        bytes
    }

    fn take_key(&mut self, key: Option<u8>) {
        self.reads_silently = self.unshown_key.is_some_and(|key| key.is_ascii_graphic());
        self.unshown_key = key;
        self.keys_read += 1;
        self.bytes.push(SEAM);
    }

    /// `text` was put on the screen `from` there, and the next would follow it at `to`.
    fn print(&mut self, mut text: &[u8], from: Cursor, to: Cursor) {
        match (self.under_cursor.take(), self.next.replace(to)) {
            // A character is often written twice: once for its colour, and once to move on.
            (Some((place, length)), _) if place == from => {
                self.bytes.truncate(self.bytes.len().saturating_sub(length))
            }
            (_, Some(next)) if next.row != from.row => self.bytes.push(b'\n'),
            (_, Some(next)) if next != from => self.bytes.push(b' '),
            _ => {}
        }
        if let Some(key) = self.unshown_key.take().filter(|_| !self.reads_silently)
            && let Some(rest) = text.strip_prefix(&[key])
        {
            self.first_echo.get_or_insert((key, self.bytes.len(), self.keys_read));
            text = rest;
        }
        for &byte in text {
            match byte {
                BELL => {}
                BACKSPACE if self.bytes.last() == Some(&b'\n') => {}
                BACKSPACE => _ = self.bytes.pop(),
                b'\r' => self.bytes.push(SEAM),
                0 => self.bytes.push(b' '),
                _ => self.bytes.push(byte),
            }
        }
        if self.bytes.len() > MAX_BYTES {
            self.bytes.drain(..MAX_BYTES / 2);
        }
    }

    /// INT 10h.
    fn video(&mut self, cpu: &Cpu) {
        let (regs, from) = self.entered;
        let count = usize::from(regs.cx());
        let after =
            |place: Cursor| Cursor { column: place.column.wrapping_add(count as u8), ..place };
        match regs.ah() {
            // With one of these a program colours or clears a part of the screen.
            0x09 | 0x0A if count != 1 && !regs.al().is_ascii_graphic() => {}
            0x09 | 0x0A => {
                // The character that follows at the same place is the echo, if this one is.
                let (key, length) = (self.unshown_key, self.bytes.len());
                self.print(&vec![regs.al(); count.min(2000)], from, after(from));
                let is_echo = key == Some(regs.al());
                self.unshown_key = key.filter(|_| is_echo);
                let added = self.bytes.len().saturating_sub(length).min(count);
                self.under_cursor = Some((from, added));
            }
            0x0E => self.print(&[regs.al()], from, Cursor::of(cpu)),
            0x13 => {
                let (start, size) = (regs.far(Reg::Es, Reg::Bp), 1 + u16::from(regs.al() >> 1 & 1));
                let byte =
                    |index: u16| cpu.memory.peek(start.plus(index.wrapping_mul(size)).linear());
                let text: Vec<u8> = (0..regs.cx()).map(byte).collect();
                let from = Cursor { row: regs.dh(), column: regs.dl() };
                self.print(
                    &text,
                    from,
                    if regs.al() & 1 == 0 { after(from) } else { Cursor::of(cpu) },
                );
            }
            _ => {}
        }
    }
}

/// In decimal. A `-` straight after a letter or a digit is no sign.
fn numbers_in(bytes: &[u8]) -> Vec<i64> {
    let (mut numbers, mut at) = (Vec::new(), 0);
    for run in bytes.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let is_negative = match &bytes[..at] {
                [.., before, b'-'] => !before.is_ascii_alphanumeric(),
                start => start == b"-",
            };
            let size = cp437::decode(run).parse().unwrap_or(i64::MAX);
            numbers.push(if is_negative { -size } else { size });
        }
        at += run.len();
    }
    numbers
}

impl Observer for Printed {}

impl Monitor for Printed {
    fn can_miss_repeats(&self) -> bool {
        true
    }

    fn needs_all_printing(&self) -> bool {
        true
    }

    fn service_begins(&mut self, cpu: &mut Cpu, _: Entry) -> Verdict {
        self.entered = (cpu.regs, Cursor::of(cpu));
        Verdict::Continue
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        let (regs, from) = self.entered;
        let is_done = end.outcome == Outcome::Done;
        // DOS's AH=0Ch does the input function in AL.
        let function = if regs.ah() == 0x0C { regs.al() } else { regs.ah() };
        match (end.entry, function) {
            (Entry::Vector(0x21), 0x01 | 0x0A | 0x3F) if !end.output.is_empty() => {
                self.take_key(None);
                self.next = Some(Cursor::of(cpu));
            }
            _ if !end.output.is_empty() => self.print(end.output, from, Cursor::of(cpu)),
            _ if end.for_dos || !is_done || end.only_asked => {}
            (Entry::Vector(0x21), 0x06..=0x08) => self.take_key(Some(cpu.regs.al())),
            (Entry::Vector(0x16), 0x00 | 0x10) => self.take_key(Some(cpu.regs.al())),
            (Entry::Vector(0x29), _) => self.print(&[regs.al()], from, Cursor::of(cpu)),
            (Entry::Vector(0x10), _) => self.video(cpu),
            _ => {}
        }
        Verdict::Continue
    }
}
