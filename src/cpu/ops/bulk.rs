//! Many rounds of a `rep` at once, where all that they touch is plain RAM.

use super::arithmetic::{Binary, Sub};
use super::prelude::*;
use super::string::{CMPS, MOVS, SCAS, STOS};
use crate::cpu::Cpu;
use std::ops::Range;

/// Fewer rounds than this are quicker one by one.
const WORTHWHILE: u32 = 4;
/// How far a search looks at a time: its count is often FFFFh for a string of ten bytes.
const SEARCH_STRIDE: u32 = 128;

#[derive(Clone, Copy)]
pub struct Job {
    pub source: Far,
    pub destination: Far,
    pub rounds: u32,
    pub while_equal: bool,
}

/// Does some or all of the rounds, without moving the pointers, and says how many.
pub fn run<const WHICH: u8, W: Width>(cpu: &mut Cpu, job: Job) -> Option<u32> {
    match WHICH {
        _ if job.rounds < WORTHWHILE => None,
        MOVS => copy::<W>(cpu, job),
        STOS => fill::<W>(cpu, job),
        CMPS | SCAS if !cpu.regs.flags.direction => search::<WHICH, W>(cpu, job),
        _ => None,
    }
}

/// The bytes that `rounds` rounds touch from `start`.
fn span<W: Width>(cpu: &Cpu, start: Far, rounds: u32, writing: bool) -> Option<Range<usize>> {
    let length = rounds as usize * usize::from(W::BYTES);
    let below = if cpu.regs.flags.direction { length - usize::from(W::BYTES) } else { 0 };
    let lowest = usize::from(start.offset).checked_sub(below)?;
    cpu.memory.plain_span(Far::new(start.segment, lowest as u16), length, writing)
}

fn copy<W: Width>(cpu: &mut Cpu, job: Job) -> Option<u32> {
    let from = span::<W>(cpu, job.source, job.rounds, false)?;
    let to = span::<W>(cpu, job.destination, job.rounds, true)?;
    // Copying into the path of the source repeats a pattern, which a block move would not.
    let (behind, ahead) = if cpu.regs.flags.direction { (&to, &from) } else { (&from, &to) };
    if behind.start < ahead.start && ahead.start < behind.end {
        return None;
    }
    cpu.memory.plain_bytes_mut().copy_within(from, to.start);
    Some(job.rounds)
}

fn fill<W: Width>(cpu: &mut Cpu, job: Job) -> Option<u32> {
    let to = span::<W>(cpu, job.destination, job.rounds, true)?;
    let size = usize::from(W::BYTES);
    let element = cpu.regs.dword(Reg::Ax).to_le_bytes();
    for place in cpu.memory.plain_bytes_mut()[to].chunks_exact_mut(size) {
        place.copy_from_slice(&element[..size]);
    }
    Some(job.rounds)
}

fn search<const WHICH: u8, W: Width>(cpu: &mut Cpu, job: Job) -> Option<u32> {
    let mut done = 0;
    while done < job.rounds {
        let skipped = (done as u16).wrapping_mul(W::BYTES);
        let stride = Job {
            source: job.source.plus(skipped),
            destination: job.destination.plus(skipped),
            rounds: SEARCH_STRIDE.min(job.rounds - done),
            ..job
        };
        let Some(rounds) = search_stride::<WHICH, W>(cpu, stride) else { break };
        done += rounds;
        if cpu.regs.flags.zero() != job.while_equal {
            break;
        }
    }
    (done > 0).then_some(done)
}

fn search_stride<const WHICH: u8, W: Width>(cpu: &mut Cpu, job: Job) -> Option<u32> {
    let size = usize::from(W::BYTES);
    let right = span::<W>(cpu, job.destination, job.rounds, false)?.start;
    let left = match WHICH {
        CMPS => Some(span::<W>(cpu, job.source, job.rounds, false)?.start),
        _ => None,
    };
    let (bytes, accumulator) = (cpu.memory.bytes(), W::get(&cpu.regs, Reg::Ax));
    let element = |at: usize| {
        let mut value = [0; 4];
        value[..size].copy_from_slice(&bytes[at..at + size]);
        W::cut(u32::from_le_bytes(value))
    };
    let pair = |round: u32| {
        let offset = round as usize * size;
        (left.map_or(accumulator, |left| element(left + offset)), element(right + offset))
    };
    let ends = |&round: &u32| (pair(round).0 == pair(round).1) != job.while_equal;
    let last = (0..job.rounds).find(ends).unwrap_or(job.rounds - 1);
    let (a, b) = pair(last);
    Sub::apply(&mut cpu.regs.flags, a, b);
    Some(last + 1)
}
