//! The 8042 keyboard controller and its keyboard, speaking scan code set 1.
//!
//! It holds one byte at a time, and the next follows a moment after that one is read. So a hook can
//! read port 60h and chain to the BIOS, which finds the same byte there.

use std::collections::VecDeque;

pub const EXTENDED_PREFIX: u8 = 0xE0;
pub const BREAK: u8 = 0x80;
const ACKNOWLEDGE: u8 = 0xFA;
/// Bytes waiting past this many are dropped.
const QUEUE_LIMIT: usize = 1 << 16;

/// A key's make code; E0h in the high byte for the keys that send that prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScanCode(pub u16);

impl ScanCode {
    pub const CTRL: Self = Self(0x1D);
    pub const LEFT_SHIFT: Self = Self(0x2A);
    pub const ALT: Self = Self(0x38);
    /// The key beside the left Shift, which the US layout lacks.
    pub const KEY_102: Self = Self(0x56);
}

/// A byte from the keyboard, and the character that the user's layout gives the key, if it is known.
pub type Sent = (u8, Option<u8>);

#[derive(Clone, Debug, Default)]
pub struct Keyboard {
    queue: VecDeque<Sent>,
    output: Sent,
    is_full: bool,
    /// The step before which no byte is offered.
    quiet_until: u64,
    /// A controller command that waits for its argument.
    command: Option<u8>,
    /// Keeps keys back, so that none is lost while the BIOS has no room for them.
    pub held_back: bool,
    /// How often the program has looked for a key without waiting.
    pub polls: u64,
    /// How often the program itself has read port 60h.
    pub port_reads: u64,
}

impl Keyboard {
    pub fn send(&mut self, key: ScanCode, pressed: bool, character: Option<u8>) {
        let [code, prefix] = key.0.to_le_bytes();
        if self.queue.len() < QUEUE_LIMIT {
            self.queue.extend((prefix != 0).then_some((prefix, None)));
            self.queue.push_back(if pressed { (code, character) } else { (code | BREAK, None) });
        }
    }

    /// Whether everything sent has been read.
    pub fn is_drained(&self) -> bool {
        self.queue.is_empty() && !self.is_full
    }

    pub fn next_event(&self) -> Option<u64> {
        (!self.is_full && !self.held_back && !self.queue.is_empty()).then_some(self.quiet_until)
    }

    /// Offers the next byte if it is time, and says whether it did.
    pub fn advance(&mut self, now: u64) -> bool {
        let due = self.next_event().is_some_and(|time| time <= now);
        if due && let Some(sent) = self.queue.pop_front() {
            (self.output, self.is_full) = (sent, true);
        }
        due
    }

    /// The byte on offer, or the last one again. The next comes no sooner than `quiet_until`.
    pub fn read_data(&mut self, quiet_until: u64) -> Sent {
        if std::mem::take(&mut self.is_full) {
            self.quiet_until = quiet_until;
        }
        self.output
    }

    /// The character that came with the byte last offered.
    pub fn layout_character(&self, code: u8) -> Option<u8> {
        self.output.1.filter(|_| self.output.0 == code)
    }

    pub fn read_status(&self) -> u8 {
        const SELF_TEST_PASSED_AND_UNLOCKED: u8 = 0x1C;
        SELF_TEST_PASSED_AND_UNLOCKED | u8::from(self.is_full)
    }

    /// A command to the keyboard: lights and repeat rates are acknowledged and have no effect.
    pub fn write_data(&mut self, value: u8) {
        match value {
            _ if self.command.take().is_some() => {}
            0xEE => self.reply(&[0xEE]),
            0xF2 => self.reply(&[ACKNOWLEDGE, 0xAB, 0x41]),
            0xFF => self.reply(&[ACKNOWLEDGE, 0xAA]),
            _ => self.reply(&[ACKNOWLEDGE]),
        }
    }

    /// A command to the controller. The A20 line stays off.
    pub fn write_command(&mut self, value: u8) {
        match value {
            0x20 => self.reply(&[0x45]),
            0xAA => self.reply(&[0x55]),
            0xAB => self.reply(&[0x00]),
            0xD0 => self.reply(&[0xDD]),
            0x60 | 0xD1..=0xD4 => self.command = Some(value),
            _ => {}
        }
    }

    fn reply(&mut self, bytes: &[u8]) {
        if self.queue.len() < QUEUE_LIMIT {
            bytes.iter().rev().for_each(|&byte| self.queue.push_front((byte, None)));
        }
    }
}
