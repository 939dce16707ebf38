//! Keys from INT 16h, as the bytes that DOS gives: a character, or 0 and then a scan code.

use crate::bios::Call;
use crate::bios::data_area::{KEY_HEAD, KEY_TAIL};
use crate::cpu::Registers;
use crate::dos::flow::{Flow, Next};
use crate::memory::Far;
use std::ops::ControlFlow::{Break, Continue};

pub const VECTOR: u8 = 0x16;
const READ: u8 = 0x10;
const PEEK: u8 = 0x11;
/// What Ctrl+Break leaves in the buffer.
const BREAK_KEY: u16 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Character(u8),
    /// A key with no character, by its scan code.
    Extended(u8),
}

impl Key {
    pub const F1: Self = Self::Extended(0x3B);
    pub const F2: Self = Self::Extended(0x3C);
    pub const F3: Self = Self::Extended(0x3D);
    pub const F4: Self = Self::Extended(0x3E);
    pub const F5: Self = Self::Extended(0x3F);
    pub const F6: Self = Self::Extended(0x40);
    pub const HOME: Self = Self::Extended(0x47);
    pub const UP: Self = Self::Extended(0x48);
    pub const LEFT: Self = Self::Extended(0x4B);
    pub const RIGHT: Self = Self::Extended(0x4D);
    pub const END: Self = Self::Extended(0x4F);
    pub const DOWN: Self = Self::Extended(0x50);
    pub const INSERT: Self = Self::Extended(0x52);
    pub const DELETE: Self = Self::Extended(0x53);

    fn from_word(word: u16) -> Self {
        match word.to_le_bytes() {
            [0, scan_code] | [0xE0, scan_code @ 1..=0xFF] => Self::Extended(scan_code),
            [character, _] => Self::Character(character),
        }
    }
}

/// What a hooked INT 16h said, kept for the service's next entry.
#[derive(Clone, Copy)]
enum Answer {
    Peeked(Option<u16>),
    Read(u16),
}

#[derive(Clone, Default)]
pub struct KeyReader {
    /// The second byte of an extended key.
    scan_code: Option<u8>,
    answer: Option<Answer>,
}

fn ask_bios(call: &mut Call, function: u8) -> Registers {
    let mut regs = call.regs;
    regs.set_ah(function);
    call.call_bios(VECTOR, regs)
}

fn peeked(regs: &Registers) -> Option<u16> {
    (!regs.flags.zero()).then(|| regs.ax())
}

/// The first key in the BIOS's buffer. Unlike INT 16h, this look does not count as a poll.
pub fn first_typed(call: &Call) -> Option<Key> {
    let head = call.memory.peek_word(KEY_HEAD);
    let word = call.memory.peek_word(Far::new(KEY_HEAD.segment, head));
    (head != call.memory.peek_word(KEY_TAIL)).then(|| Key::from_word(word))
}

impl KeyReader {
    pub fn note_answer(&mut self, function: u8, regs: &Registers) {
        self.answer = Some(if function == READ {
            Answer::Read(regs.ax())
        } else {
            Answer::Peeked(peeked(regs))
        });
    }

    pub fn has_scan_code(&self) -> bool {
        self.scan_code.is_some()
    }

    /// Whether a read would have something at once.
    pub fn is_ready(&mut self, call: &mut Call) -> Flow<bool> {
        match self.answer {
            _ if self.has_scan_code() => Continue(true),
            Some(Answer::Read(_)) => Continue(true),
            Some(Answer::Peeked(key)) => {
                self.answer = None;
                Continue(key.is_some())
            }
            None if call.is_hooked(VECTOR) => Break(Next::AskKeyboard(PEEK)),
            None => Continue(peeked(&ask_bios(call, PEEK)).is_some()),
        }
    }

    pub fn read(&mut self, call: &mut Call) -> Flow<u8> {
        if let Some(scan_code) = self.scan_code.take() {
            return Continue(scan_code);
        }
        let word = match self.answer.take() {
            Some(Answer::Read(word)) => word,
            _ if call.is_hooked(VECTOR) => return Break(Next::AskKeyboard(READ)),
            _ if first_typed(call).is_some() => ask_bios(call, READ).ax(),
            _ => return Break(Next::WaitForKey),
        };
        match Key::from_word(word) {
            _ if word == BREAK_KEY => Break(Next::Jump),
            Key::Character(character) => Continue(character),
            Key::Extended(scan_code) => {
                self.scan_code = Some(scan_code);
                Continue(0)
            }
        }
    }

    /// Drops the key that [`first_typed`] gave.
    pub fn drop_first(call: &mut Call) {
        ask_bios(call, READ);
    }

    pub fn flush(&mut self, call: &mut Call) {
        *self = Self::default();
        let tail = call.word(KEY_TAIL);
        call.set_word(KEY_HEAD, tail);
    }
}
