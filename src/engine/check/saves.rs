//! `swapped-pops`: a routine that restores its saved registers into each other's places.

use super::calls::{CallFrame, Push};
use super::finding::{Bug, Kind};
use machine::cpu::{Reg, Registers};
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
    pub fn popped(&mut self, frame: &CallFrame, push: Push, into: Reg, at: Linear, step: u64) {
        if let Some(from) =
            push.register.filter(|&from| from != into && push.saves && push.step > frame.entered)
        {
            if self.crossings.len() == LIMIT {
                self.crossings.remove(0);
            }
            self.crossings.push(Crossing { frame: frame.slot, push, from, into, at, step });
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.crossings.is_empty()
    }

    /// The routine of `frame` has returned, leaving `regs`.
    pub fn returned(&mut self, frame: &CallFrame, regs: &Registers) -> Option<Bug> {
        let mut own: Vec<_> =
            self.crossings.extract_if(.., |crossing| crossing.frame == frame.slot).collect();
        own.retain(|crossing| {
            crossing.step > frame.entered
                && regs.word(crossing.into) == frame.regs.word(crossing.from)
        });
        own.iter().find_map(|first| {
            let ring = ring_from(first, &own)?;
            // Two pushes followed at once by their pops are the usual way to exchange registers.
            let last_push = ring.iter().map(|crossing| crossing.push.step).max()?;
            (ring.len() > 2 || first.step > last_push + 1).then(|| {
                let (into, from) = (first.into.name().to_uppercase(), first.from.name().to_uppercase());
                let message = format!("{into} gets the value that was saved from {from}, so the caller's registers come back swapped");
                Bug::new(Kind::SwappedPops, first.at, message, "pop in the reverse of the order of the pushes").caused_by(first.push.by)
            })
        })
    }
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
