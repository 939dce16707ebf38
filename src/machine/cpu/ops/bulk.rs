//! Many rounds of a `rep` at once, where all that they touch is plain RAM or video memory.

use super::arithmetic::{Binary, Sub};
use super::prelude::*;
use super::string::{CMPS, MOVS, SCAS, STOS};
use crate::cpu::Cpu;
use crate::memory::Linear;
use std::ops::Range;

/// Fewer rounds than this are quicker one by one.
const WORTHWHILE: u32 = 4;
/// How far a search looks at a time: its count is often FFFFh for a string of ten bytes.
const SEARCH_STRIDE: u32 = 128;

#[derive(Clone, Copy)]
pub struct Sweep {
    pub source: Far,
    pub destination: Far,
    pub rounds: u32,
    pub while_equal: bool,
}

/// Does some or all of the rounds, without moving the pointers, and says how many.
pub fn run<const WHICH: u8, W: Width>(cpu: &mut Careful, job: Sweep) -> Option<u32> {
    match WHICH {
        _ if job.rounds < WORTHWHILE => None,
        MOVS => copy::<W>(cpu, job),
        STOS => fill::<W>(cpu, job),
        CMPS | SCAS if !cpu.regs.flags.direction => search::<WHICH, W>(cpu, job),
        _ => None,
    }
}

/// The lowest address that `rounds` rounds touch from `start`, and how many bytes.
fn extent<W: Width>(cpu: &Cpu, start: Far, rounds: u32) -> Option<(Far, usize)> {
    let length = rounds as usize * usize::from(W::BYTES);
    let below = if cpu.regs.flags.direction { length - usize::from(W::BYTES) } else { 0 };
    let lowest = usize::from(start.offset).checked_sub(below)?;
    Some((Far::new(start.segment, lowest as u16), length))
}

/// The same as a span of plain RAM.
fn span<W: Width>(cpu: &Cpu, start: Far, rounds: u32) -> Option<Range<usize>> {
    let (lowest, length) = extent::<W>(cpu, start, rounds)?;
    cpu.memory.plain_span(lowest, length, false)
}

/// The same as a span of plain RAM or of the video window, and whether it is the latter.
fn any_span<W: Width>(
    cpu: &mut Careful,
    start: Far,
    rounds: u32,
    writing: bool,
) -> Option<(Range<usize>, bool)> {
    let (lowest, length) = extent::<W>(cpu, start, rounds)?;
    if !cpu.memory.is_mapped(lowest.linear()) {
        let span = match writing {
            true => cpu.memory.opened_span(lowest, length),
            false => cpu.memory.plain_span(lowest, length, false),
        };
        return Some((span?, false));
    }
    // Spans go upwards, and the last byte read must be the one that stays in the latches.
    let is_in_order = !cpu.regs.flags.direction || (writing && cpu.bus.is_like_ram());
    Some((cpu.memory.mapped_span(lowest, length).filter(|_| is_in_order)?, true))
}

fn copy<W: Width>(cpu: &mut Careful, job: Sweep) -> Option<u32> {
    let (from, reads_video) = any_span::<W>(cpu, job.source, job.rounds, false)?;
    let (to, writes_video) = any_span::<W>(cpu, job.destination, job.rounds, true)?;
    // Copying into the path of the source repeats a pattern, which a block move would not.
    let (behind, ahead) = if cpu.regs.flags.direction { (&to, &from) } else { (&from, &to) };
    if behind.start < ahead.start && ahead.start < behind.end {
        return None;
    }
    let Careful { cpu, bus, .. } = cpu;
    match (reads_video, writes_video) {
        (false, false) => cpu.memory.plain_bytes_mut().copy_within(from, to.start),
        (false, true) => bus.write_span(to.start as Linear, &cpu.memory.bytes()[from]),
        (true, false) => bus.read_span(from.start as Linear, &mut cpu.memory.plain_bytes_mut()[to]),
        (true, true) if bus.is_like_ram() => {
            let mut bytes = vec![0; from.len()];
            bus.read_span(from.start as Linear, &mut bytes);
            bus.write_span(to.start as Linear, &bytes);
        }
        (true, true) => return None,
    }
    Some(job.rounds)
}

fn fill<W: Width>(cpu: &mut Careful, job: Sweep) -> Option<u32> {
    let (to, writes_video) = any_span::<W>(cpu, job.destination, job.rounds, true)?;
    let element = W::get(&cpu.regs, Reg::Ax);
    if writes_video {
        let mut bytes = vec![0; to.len()];
        element.fill(&mut bytes);
        cpu.bus.write_span(to.start as Linear, &bytes);
    } else {
        element.fill(&mut cpu.memory.plain_bytes_mut()[to]);
    }
    Some(job.rounds)
}

fn search<const WHICH: u8, W: Width>(cpu: &mut Cpu, job: Sweep) -> Option<u32> {
    let mut done = 0;
    while done < job.rounds {
        let skipped = (done as u16).wrapping_mul(W::BYTES);
        let stride = Sweep {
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

fn search_stride<const WHICH: u8, W: Width>(cpu: &mut Cpu, job: Sweep) -> Option<u32> {
    let bytes = cpu.memory.bytes();
    let right = &bytes[span::<W>(cpu, job.destination, job.rounds)?];
    let ends = |(_, (a, b)): &(usize, (W, W))| (a == b) != job.while_equal;
    let found = if WHICH == CMPS {
        let left = &bytes[span::<W>(cpu, job.source, job.rounds)?];
        let pairs = W::elements(left).zip(W::elements(right)).enumerate();
        let is_all_equal = job.while_equal && left == right;
        (!is_all_equal)
            .then(|| pairs.clone().find(ends))
            .flatten()
            .or_else(|| pairs.clone().next_back())
    } else {
        let accumulator = W::get(&cpu.regs, Reg::Ax);
        let pairs = W::elements(right).map(|element| (accumulator, element)).enumerate();
        pairs.clone().find(ends).or_else(|| pairs.clone().next_back())
    };
    let (last, (a, b)) = found?;
    Sub::apply(&mut cpu.regs.flags, a, b);
    Some(last as u32 + 1)
}
