//! Loops that only print, as a program that has run away often does.
//!
//! When a round of [`super::spinning`] changes nothing but the screen and the output, its text is
//! printed for the further rounds in one go, and their instructions are counted without being run.

use super::Machine;
use super::monitor::ServiceEnd;
use crate::bios::data_area::CURSORS;
use crate::bios::rom::Entry;
use crate::bios::video::{self, VideoMode};
use crate::bios::{Call, Outcome};
use crate::cpu::{Cpu, Reg};
use crate::memory::{Far, Linear, Touch, VIDEO_WINDOW};
use std::ops::Range;

/// All the memory in which printing leaves a trace.
pub const CURSOR_PLACES: Range<Linear> = CURSORS.linear()..CURSORS.plus(16).linear();
/// The bytes of a `pushad`.
const LONGEST_PUSH: Linear = 32;
/// The most that is printed in one go, so that a front end stays alive.
const MOST_BYTES: u64 = 4096;
/// More work than a byte can be in a text mode, with a scroll and a picture kept.
const MOST_WORK: u64 = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Printer {
    Dos,
    Bios,
}

/// What a round has printed.
#[derive(Default)]
pub struct Printing {
    by: Option<Printer>,
    text: Vec<u8>,
    /// Whether the rest of the round depends on printing, or printing may on it.
    is_entangled: bool,
}

impl Printing {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// An instruction at `at`, or a service that does not print, has run.
    pub fn note_other(&mut self, cpu: &Cpu, at: Far, touches: &[Touch]) {
        let top = cpu.regs.ss_sp().linear();
        // What the round changes and puts back could be the page on show, say.
        let changes_a_variable = |touch: &Touch| {
            matches!(*touch, Touch::Write { address, old, new }
                if old != new && !(top..top + LONGEST_PUSH).contains(&address))
        };
        self.is_entangled |= at.linear().min(top) < CURSOR_PLACES.end
            || touches
                .iter()
                .any(|it| CURSOR_PLACES.contains(&it.address()) || changes_a_variable(it));
    }

    /// Takes the service's text, if printing that is all that it did and would do again.
    pub fn note(&mut self, cpu: &Cpu, end: &ServiceEnd) -> bool {
        let (regs, character) = (&cpu.regs, [cpu.regs.al()]);
        let string = regs.far(Reg::Ds, Reg::Dx);
        let string_stays = (CURSOR_PLACES.end..VIDEO_WINDOW.start).contains(&string.linear())
            && usize::from(string.offset) + end.output.len() < 0x1_0000;
        let (by, text) = match (end.entry, regs.ah()) {
            (Entry::Vector(0x21), 0x02) if end.output == [regs.dl()] => (Printer::Dos, end.output),
            (Entry::Vector(0x21), 0x09) if string_stays => {
                let source = cpu.memory.bytes().get(string.linear() as usize..).unwrap_or_default();
                let is_as_written =
                    source.strip_prefix(end.output).is_some_and(|it| it.starts_with(b"$"));
                (Printer::Dos, if is_as_written { end.output } else { &[] })
            }
            (Entry::Vector(0x10), 0x0E) => (Printer::Bios, &character[..]),
            _ => return false,
        };
        // A bell has a time, and escapes and tabs have state.
        let is_plain = |byte: &u8| !b"\x07\t\x1B".contains(byte);
        let repeats = end.outcome == Outcome::Done
            && !text.is_empty()
            && text.iter().all(is_plain)
            && *self.by.get_or_insert(by) == by;
        self.text.extend(text.iter().filter(|_| repeats));
        repeats
    }
}

impl Machine {
    /// Prints for up to `rounds` rounds, each of which does `other_work` too, and says for how many.
    pub(super) fn print_again(&mut self, printing: &Printing, rounds: u64, other_work: u64) -> u64 {
        let length = printing.text.len() as u64;
        let work_left = self.work_allowed.saturating_sub(self.bios.work);
        let rounds =
            rounds.min(MOST_BYTES / length).min(work_left / (length * MOST_WORK + other_work));
        if rounds == 0 || printing.is_entangled || !VideoMode::current(&self.cpu.memory).is_text() {
            return 0;
        }
        let text = printing.text.repeat(rounds as usize);
        self.cpu.memory.keep_touches(false);
        let call = &mut Call::new(&mut self.cpu, &mut self.devices, &mut self.bios);
        match (printing.by, &mut self.dos) {
            (Some(Printer::Bios), _) => video::type_text(call, &text, 0),
            (_, Some(dos)) if dos.prints_plainly(call) => dos.print_again(call, &text),
            _ => return 0,
        }
        rounds
    }
}
