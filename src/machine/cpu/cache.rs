//! The decode cache: every instruction is decoded once, and found again by its address.
//!
//! Any op can be jumped to, so blocks never overlap. When a byte of code changes, the instruction
//! that holds it is decoded again in its place, which keeps self-modifying loops cheap; if its
//! length has changed it is retired instead. Marks are exact to the byte, so a variable beside the
//! code is plain RAM.

use super::chain::{self, CarefulHandler, Handler};
use super::decode;
use super::op::Op;
use super::op_pointer;
use super::{Bus, Cpu, Interest, Observer, fuse, select};
use crate::memory::{Far, Linear, MEGABYTE, mark};
use iced_x86::{FlowControl, Instruction, OpKind};

/// The most steps in a block.
pub const BLOCK_LENGTH: u64 = 32;
/// Past this many ops, live or retired, the cache starts again.
const CAPACITY: usize = 200_000;
/// The first ops hold an instruction that cannot be kept, and the end of its block.
const SCRATCH: usize = 2;

/// Most programs lie wholly below this address.
const FIRST_STARTS: usize = 0x1_0000;

/// What the careful path needs to know of an op.
#[derive(Clone, Copy)]
pub struct Decoded {
    pub instruction: Instruction,
    pub careful: CarefulHandler,
    /// The op's handler when it is not fused with the next.
    pub alone: Handler,
    pub interest: Interest,
}

type Observing<'a, 'o> = Option<&'a (dyn Observer + 'o)>;

#[derive(Default)]
pub struct Cache {
    ops: Vec<Op>,
    sources: Vec<Decoded>,
    /// For each address up to the last code, one more than the index of the op that starts there, or zero.
    starts: Vec<u32>,
    /// How far the last byte of any instruction is from its first.
    reach: Linear,
}

#[derive(Clone, Copy)]
pub struct Starts<'a>(&'a [u32]);

impl Starts<'_> {
    /// The index of the op that starts at `address`; past the end of the ops if none does.
    #[inline(always)]
    pub fn index_at(self, address: Linear) -> usize {
        self.0.get(address as usize).map_or(0, |&start| start as usize).wrapping_sub(1)
    }
}

/// A copy is empty, as the memory copied with it has no code marks.
impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Cache {
    pub fn clear(&mut self, cpu: &mut Cpu) {
        for (op, source) in self.ops.iter().zip(&self.sources) {
            let start = op.linear;
            self.starts.get_mut(start as usize).into_iter().for_each(|index| *index = 0);
            cpu.memory.remove_marks(start..start + source.instruction.len() as Linear, mark::CODE);
        }
        self.ops.clear();
        self.sources.clear();
    }

    pub(super) fn ops(&self) -> &[Op] {
        &self.ops
    }

    pub(super) fn source(&self, index: usize) -> &Decoded {
        &self.sources[index]
    }

    pub(super) fn is_kept(&self, index: usize) -> bool {
        index >= SCRATCH
    }

    pub(super) fn starts(&self) -> Starts<'_> {
        Starts(&self.starts)
    }

    #[inline(always)]
    fn index_at(&self, address: Linear) -> usize {
        self.starts().index_at(address)
    }

    #[inline]
    fn decoded(&self, at: Far) -> Option<usize> {
        let index = self.index_at(at.linear());
        self.ops.get(index).filter(|op| op.at.segment == at.segment).map(|_| index)
    }

    /// The index of the op at CS:IP, decoding it first if need be.
    #[inline]
    pub(super) fn find(&mut self, cpu: &mut Cpu, bus: &mut dyn Bus, observer: Observing) -> usize {
        self.decoded(cpu.regs.cs_ip()).unwrap_or_else(|| self.decode_block(cpu, bus, observer))
    }

    /// Points the branch at `index`, which has just been taken, at the op at CS:IP.
    pub(super) fn link(&mut self, index: usize, cpu: &Cpu) {
        if let Some(target) = self.decoded(cpu.regs.cs_ip()) {
            let own_steps = u8::from(self.sources[index].instruction.len() != 0);
            let skipped = self.ops[target].position;
            let op = &mut self.ops[index];
            op.link = op_pointer::link(index, target);
            op.link_cost = i16::from(op.position + own_steps) - i16::from(skipped);
        }
    }

    #[inline(never)]
    fn decode_block(&mut self, cpu: &mut Cpu, bus: &mut dyn Bus, observer: Observing) -> usize {
        let mut at = cpu.regs.cs_ip();
        if self.ops.len() > CAPACITY {
            self.clear(cpu);
        }
        if self.ops.is_empty() {
            (0..SCRATCH).for_each(|_| self.push(placeholder(chain::resume, at, 0)));
        }
        let first = self.ops.len();
        let mut position = 0;
        while let Some(instruction) = keepable(cpu, at) {
            // The same bytes reached through another CS have other offsets in them.
            self.retire(self.index_at(at.linear()));
            self.note_start(at.linear() as usize);
            cpu.memory
                .add_marks(at.linear()..at.linear() + instruction.len() as Linear, mark::CODE);
            self.reach = self.reach.max(instruction.len() as Linear - 1);
            self.push(translate(cpu, at, instruction, position, observer));
            position += 1;
            at.offset = instruction.next_ip16();
            if u64::from(position) == BLOCK_LENGTH
                || !falls_through(&instruction)
                || self.decoded(at).is_some()
            {
                break;
            }
        }
        if position == 0 {
            let bytes = std::array::from_fn(|i| cpu.memory.load(at.plus(i as u16).on_bus(), bus));
            let instruction = decode::instruction(bytes, at.offset, cpu.model);
            (self.ops[0], self.sources[0]) = translate(cpu, at, instruction, 0, observer);
            return 0;
        }
        self.push(placeholder(chain::next_block, at, position));
        (first..self.ops.len() - 1).for_each(|index| self.fuse(index));
        first
    }

    /// The next op starts at `address`.
    fn note_start(&mut self, address: usize) {
        if address >= self.starts.len() {
            // Zeros from the allocator cost nothing until they are used, and those of `resize` do.
            let mut longer = vec![0; (address + 1).next_power_of_two().max(FIRST_STARTS)];
            longer[..self.starts.len()].copy_from_slice(&self.starts);
            self.starts = longer;
        }
        self.starts[address] = self.ops.len() as u32 + 1;
    }

    fn push(&mut self, (op, source): (Op, Decoded)) {
        self.ops.push(op);
        self.sources.push(source);
    }

    /// Gives the op at `index` the best handler for what follows it.
    fn fuse(&mut self, index: usize) {
        let fused = fuse::best_handler(&self.sources[index..], &self.ops[index..]);
        self.ops[index].run = fused.unwrap_or(self.sources[index].alone);
    }

    /// The op at `index` has changed.
    fn fuse_up_to(&mut self, index: usize) {
        let reach = fuse::REACH.min(self.ops[index].position.into());
        (index - reach..=index).for_each(|index| self.fuse(index));
    }

    /// Replaces an op, if there is one at `index`, by a way back to the run loop.
    fn retire(&mut self, index: usize) {
        let Some(op) = self.ops.get(index) else { return };
        let at = op.at;
        self.starts[at.linear() as usize] = 0;
        (self.ops[index], self.sources[index]) = placeholder(chain::resume, at, op.position);
        self.fuse_up_to(index);
    }

    /// Catches up with the writes to code.
    pub(super) fn refresh(&mut self, cpu: &mut Cpu, observer: Observing) {
        let mut fresh = None;
        while let Some(changed) = cpu.memory.next_changed_code() {
            let mut is_code = false;
            // Instructions may overlap, so more than one can hold the byte.
            for start in changed.saturating_sub(self.reach)..changed + 1 {
                let index = self.index_at(start);
                let Some(source) = self.sources.get(index) else { continue };
                if start + source.instruction.len() as Linear > changed {
                    is_code = true;
                    if fresh != Some(index) && !self.patch_immediate(index, changed, cpu, observer)
                    {
                        self.decode_again(index, cpu, observer);
                        fresh = Some(index);
                    }
                }
            }
            if !is_code {
                cpu.memory.remove_marks(changed..changed + 1, mark::CODE);
            }
        }
    }

    /// Spares the decoder the commonest change to code. Says whether that is what `changed` is.
    #[inline]
    fn patch_immediate(
        &mut self,
        index: usize,
        changed: Linear,
        cpu: &Cpu,
        observer: Observing,
    ) -> bool {
        let (op, Decoded { instruction, interest, .. }) =
            (&mut self.ops[index], &mut self.sources[index]);
        let size = match instruction.op1_kind() {
            OpKind::Immediate8 | OpKind::Immediate8to16 => 1,
            OpKind::Immediate16 => 2,
            _ => return false,
        };
        let first = op.linear + instruction.len() as Linear - size;
        if changed < first || !fuse::ignores_operands(instruction) {
            return false;
        }
        let bytes = [first, first + size - 1].map(|address| cpu.memory.peek(address));
        instruction.set_immediate_u32(1, u16::from_le_bytes(bytes).into());
        op.immediate = instruction.immediate(1) as u32;
        observer.is_none_or(|observer| observer.wants(op.at, instruction) == *interest)
    }

    #[inline(never)]
    fn decode_again(&mut self, index: usize, cpu: &Cpu, observer: Observing) {
        let (op, old) = (self.ops[index], self.sources[index].instruction);
        let at = op.at;
        match keepable(cpu, at).filter(|new| new.len() == old.len()) {
            Some(new) => {
                let was =
                    (old.code(), op.destination, op.source.kind, self.sources[index].interest);
                (self.ops[index], self.sources[index]) =
                    translate(cpu, at, new, op.position, observer);
                // Most programs patch only an operand.
                let Op { destination, source, .. } = self.ops[index];
                if fuse::ignores_operands(&new)
                    && was == (new.code(), destination, source.kind, self.sources[index].interest)
                {
                    self.ops[index].run = op.run;
                } else {
                    self.fuse_up_to(index);
                }
            }
            None => self.retire(index),
        }
    }
}

/// The instruction at `at`, unless its bytes wrap or pass the megabyte, belong to a device or are
/// the host's to serve.
fn keepable(cpu: &Cpu, at: Far) -> Option<Instruction> {
    let instruction = decode::at(&cpu.memory, at, cpu.model);
    let (first, length) = (at.on_bus(), instruction.len() as Linear);
    let last = first + length - 1;
    let wraps = Linear::from(at.offset) + length > 0x1_0000 || last >= MEGABYTE;
    let mapped = cpu.memory.is_mapped(first) || cpu.memory.is_mapped(last);
    (!wraps && !mapped && !cpu.traps.contains(&first)).then_some(instruction)
}

/// Whether the bytes after the instruction are surely code. Data may follow a call or an `int`.
fn falls_through(instruction: &Instruction) -> bool {
    matches!(instruction.flow_control(), FlowControl::Next | FlowControl::ConditionalBranch)
}

fn translate(
    cpu: &Cpu,
    at: Far,
    instruction: Instruction,
    position: u8,
    observer: Observing,
) -> (Op, Decoded) {
    let op = decode::operands(&instruction, at.segment, position);
    let select::Handlers { fast, careful } = select::handlers(&instruction, &op, cpu);
    let interest = observer.map_or(Interest::None, |observer| observer.wants(at, &instruction));
    let run = match interest {
        Interest::None => fast,
        Interest::Irregular => select::followed(&instruction, &op).unwrap_or(chain::with_care),
        Interest::Result | Interest::Everything => chain::with_care,
    };
    (Op { run, ..op }, Decoded { instruction, careful, alone: run, interest })
}

/// An op that is no instruction, and only leads to `to`.
fn placeholder(run: Handler, to: Far, position: u8) -> (Op, Decoded) {
    let mut instruction = Instruction::default();
    instruction.set_next_ip16(to.offset);
    let blank = decode::operands(&instruction, to.segment, position);
    let op = Op { run, immediate: to.offset.into(), ..blank };
    let careful = select::INVALID.careful;
    (op, Decoded { instruction, careful, alone: run, interest: Interest::None })
}
