//! `swapped-pops`: a routine that restores its saved registers into each other's places.

use super::finding::{Bug, Kind};
use super::symbols::Symbols;
use machine::cpu::calls::{CallFrame, Push};
use machine::cpu::{Cpu, Reg, Registers};
use machine::memory::{Far, Linear};

const LIMIT: usize = 32;

/// A saved register that was popped into another. One alone is a move; a ring of them is a swap.
#[derive(Clone, Copy, Debug)]
struct Crossing {
    /// The return address's slot of the routine that did it.
    frame: Far,
    push: Push,
    from: Reg,
    into: Reg,
    at: Linear,
    step: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Saves {
    crossings: Vec<Crossing>,
}

impl Saves {
    #[inline]
    pub fn popped(&mut self, frame: &mut CallFrame, push: Push, into: Reg, at: Linear, step: u64) {
        if let Some(from) = push
            .register
            .filter(|&from| from != into && push.saves(frame) && push.step > frame.entered)
        {
            frame.is_watched = true;
            if self.crossings.len() == LIMIT {
                self.crossings.remove(0);
            }
            self.crossings.push(Crossing { frame: frame.slot(), push, from, into, at, step });
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.crossings.is_empty()
    }

    /// The routine of `frame` has returned, leaving `regs`.
    pub fn returned(&mut self, frame: &CallFrame, regs: &Registers) -> Option<Bug> {
        let mut own: Vec<_> =
            self.crossings.extract_if(.., |crossing| crossing.frame == frame.slot()).collect();
        own.retain(|crossing| {
            crossing.step > frame.entered
                && regs.word(crossing.into) == frame.regs.word(crossing.from)
        });
        own.iter().find_map(|first| {
            let ring = ring_from(first, &own)?;
            // Two pushes followed at once by their pops are the usual way to exchange registers.
            let last_push = ring.iter().map(|crossing| crossing.push.step).max()?;
            (ring.len() > 2 || first.step > last_push + 1)
                .then(|| swap_bug(first.at, first.into, first.push))
        })
    }
}

/// The `pop` at `at` has run. Three or more in a row, in the order of their pushes, are no way to
/// exchange anything, wherever they stand.
#[inline(never)]
pub fn popped_in_order(symbols: &Symbols, cpu: &Cpu, at: Far) -> Option<Bug> {
    const POP_AX: u8 = 0x58;
    let popped = |index: u16| {
        Reg::GENERAL
            .get(usize::from(cpu.memory.peek(at.plus(index).linear()).wrapping_sub(POP_AX)))
            .copied()
    };
    let count = (0..8).map_while(popped).count() as u16;
    // The first word has been taken already.
    let pushed = |index: u16| cpu.push_at(cpu.regs.ss_sp().plus((2 * index).wrapping_sub(2)));
    let is_in_order = |count: &u16| {
        (0..*count)
            .all(|index| pushed(index).and_then(|push| push.register) == popped(count - 1 - index))
    };
    (3..=count).find(is_in_order)?;
    // TASM's `push a b c` and then at once `pop a b c` spell a reversal out.
    let line = |at: Far| symbols.span(at.linear()).map(|span| span.line);
    if pushed(0)?.step + 1 == cpu.clock && line(at).is_some() && line(at) == line(at.plus(1)) {
        return None;
    }
    Some(swap_bug(at.linear(), popped(0)?, pushed(0)?).newer())
}

fn swap_bug(at: Linear, into: Reg, push: Push) -> Bug {
    let (into, from) = (
        into.name().to_uppercase(),
        push.register.map(|it| it.name().to_uppercase()).unwrap_or_default(),
    );
    let message = format!(
        "{into} gets the value that was saved from {from}, so the registers come back swapped"
    );
    Bug::new(Kind::SwappedPops, at, message, "pop in the reverse of the order of the pushes")
        .caused_by(push.by)
}

fn ring_from<'a>(first: &'a Crossing, all: &'a [Crossing]) -> Option<Vec<&'a Crossing>> {
    let mut ring = vec![first];
    while ring.len() <= all.len() {
        let displaced = ring.last()?.into;
        if displaced == first.from {
            return Some(ring)
                .filter(|ring| ring.iter().all(|crossing| crossing.step >= first.step));
        }
        ring.push(all.iter().find(|crossing| crossing.from == displaced)?);
    }
    None
}
