//! Threaded execution: each handler does its instruction and then calls the next op's handler.
//!
//! Ops lie in blocks of at most [`BLOCK_LENGTH`](super::cache::BLOCK_LENGTH). Inside a block neither
//! IP nor the clock is kept up to date: an op knows its address and its position, so both can be
//! worked out when execution leaves the block. Time is checked only then, and a block is entered
//! only if all of it fits before the deadline.

use super::access::{Careful, Fast};
use super::cache::{Cache, Starts};
use super::careful;
use super::cursor::Cursor;
use super::op::{Executed, Onward, Op, UNLINKED};
use super::op_pointer::OpPointer;
use super::{Bus, Cpu, Observer};
use crate::hint::rarely;
use crate::memory::Far;

/// Runs an op, and whatever follows it.
pub type Handler = fn(&mut Cpu, Cursor, &mut Env);
pub type CarefulHandler = fn(&mut Careful, &Op) -> Executed;

/// What a chain needs only now and then.
pub struct Env<'a, 'o> {
    code: &'a [Op],
    starts: Starts<'a>,
    cache: &'a Cache,
    pub bus: &'a mut dyn Bus,
    pub observer: Option<&'a mut (dyn Observer + 'o)>,
    /// The index of the op being run alone, whose copy is outside `code`.
    alone: Option<usize>,
    /// The branch that ended the chain for want of a link.
    pub unlinked: Option<usize>,
    /// False if the observer paused before the instruction ran.
    pub stepped: bool,
}

impl<'a, 'o> Env<'a, 'o> {
    #[inline]
    pub fn new(
        cache: &'a Cache,
        bus: &'a mut dyn Bus,
        observer: Option<&'a mut (dyn Observer + 'o)>,
    ) -> Self {
        Self {
            code: cache.ops(),
            starts: cache.starts(),
            cache,
            bus,
            observer,
            alone: None,
            unlinked: None,
            stepped: true,
        }
    }

    #[inline(always)]
    fn op_at(&self, at: Far) -> Option<OpPointer<'a>> {
        let op = OpPointer::new(self.code, self.starts.index_at(at.on_bus()))?;
        if op.at.segment != at.segment {
            rarely();
            return None;
        }
        Some(op)
    }

    fn index_of(&self, op: Cursor) -> usize {
        self.alone.unwrap_or_else(|| op.op.index_in(self.code))
    }
}

#[inline]
pub fn run_from(cpu: &mut Cpu, env: &mut Env, index: usize) {
    let op = OpPointer::new(env.code, index).expect("the cache gave this index");
    (op.run)(cpu, Cursor::entering(op, cpu), env);
}

/// Runs one op, as a block of its own that leads nowhere.
pub fn run_one(cpu: &mut Cpu, env: &mut Env, index: usize, carefully: bool) {
    let run = if carefully { with_care } else { env.cache.source(index).alone };
    let op = Op { run, position: 0, link: 0, link_cost: UNLINKED, ..env.code[index] };
    cpu.chain_limit = 0;
    env.alone = Some(index);
    let block = [op, Op { run: resume, position: 1, ..op }];
    let op = OpPointer::new(&block, 0).expect("the block has two ops");
    run(cpu, Cursor::entering(op, cpu), env);
    env.unlinked = None;
}

/// A handler, and the op to give it.
pub type Sequel<'a> = (Handler, Cursor<'a>);

#[inline(always)]
fn to(op: Cursor) -> Sequel {
    (op.run, op)
}

#[inline(always)]
fn end(op: Cursor) -> Sequel {
    (|_, _, _| (), op)
}

/// Each handler ends in this one call: of several, none would become a jump in WebAssembly.
#[inline(always)]
pub fn go_on(cpu: &mut Cpu, (handler, op): Sequel, env: &mut Env) {
    handler(cpu, op, env);
}

/// Does the op on the fast path.
#[inline(always)]
pub fn single<'a, 'e: 'a>(
    cpu: &mut Cpu,
    op: Cursor<'a>,
    env: &Env<'e, '_>,
    meaning: impl Fn(&mut Fast, &Op) -> Executed,
) -> Sequel<'a> {
    match meaning(&mut op.fast(cpu), &op) {
        Ok(Onward::Next) => to(op.next()),
        Ok(Onward::Branch) => follow_link::<1>(op),
        Ok(Onward::Jump) => jump(cpu, op, env),
        Ok(Onward::Leave) => (leave, op),
        Err(_) => needs_care(op),
    }
}

/// Does an instruction and the conditional jump after it.
#[inline(always)]
pub fn with_branch<'a, const CONDITION: u8>(
    cpu: &mut Cpu,
    op: Cursor<'a>,
    meaning: impl Fn(&mut Fast, &Op) -> Executed,
) -> Sequel<'a> {
    match meaning(&mut op.fast(cpu), &op) {
        Err(_) => needs_care(op),
        Ok(_) if cpu.regs.flags.holds(CONDITION) => follow_link::<1>(op.next()),
        Ok(_) => to(op.next().next()),
    }
}

/// Does an instruction that never jumps, and then has `rest` do those that follow.
#[inline(always)]
pub fn before<'a>(
    cpu: &mut Cpu,
    op: Cursor<'a>,
    meaning: impl Fn(&mut Fast, &Op) -> Executed,
    rest: impl FnOnce(&mut Cpu, Cursor<'a>) -> Sequel<'a>,
) -> Sequel<'a> {
    match meaning(&mut op.fast(cpu), &op) {
        Ok(_) => rest(cpu, op.next()),
        Err(_) => needs_care(op),
    }
}

/// For an instruction with the same destination as `earlier`. Said this way, the compiler knows it
/// too, and hands the register's value on without a trip through memory.
#[inline(always)]
pub fn continuing<'a>(
    earlier: Cursor<'a>,
    meaning: impl Fn(&mut Fast, &Op) -> Executed + 'a,
) -> impl Fn(&mut Fast, &Op) -> Executed + 'a {
    let destination = earlier.destination;
    #[inline(always)]
    move |cpu, op| meaning(cpu, &Op { destination, ..*op })
}

/// Does an `out dx` that nothing need hear of: graphics code is full of them.
#[inline(always)]
pub fn passive_output<'a, const IS_WORD: bool>(
    cpu: &mut Cpu,
    op: Cursor<'a>,
    env: &mut Env,
) -> Sequel<'a> {
    match env.bus.write_passive_port(cpu.regs.dx(), cpu.regs.ax(), IS_WORD) {
        true => to(op.next()),
        false => (with_care, op),
    }
}

#[inline(always)]
fn needs_care(op: Cursor) -> Sequel {
    aside(with_care, op)
}

#[inline(always)]
fn aside(handler: Handler, op: Cursor) -> Sequel {
    rarely();
    (handler, op)
}

/// Takes the branch of `op`, which itself costs `OWN` steps.
#[inline(always)]
fn follow_link<const OWN: i64>(op: Cursor) -> Sequel {
    let spare = op.spare - i64::from(op.link_cost);
    if spare < 0 {
        return aside(leave_at_branch::<OWN>, Cursor { spare, ..op });
    }
    to(Cursor { op: op.op.linked(), spare })
}

/// The cursor has paid for the link, which is not taken after all.
#[inline(never)]
fn leave_at_branch<const OWN: i64>(cpu: &mut Cpu, op: Cursor, env: &mut Env) {
    cpu.clock = op.now(cpu).wrapping_add_signed(OWN - i64::from(op.link_cost));
    cpu.regs.ip = op.immediate as u16;
    if op.link_cost == UNLINKED {
        env.unlinked = Some(env.index_of(op));
    }
}

/// Goes on at CS:IP if that is decoded and there is time.
#[inline(always)]
fn jump<'a, 'e: 'a>(cpu: &Cpu, from: Cursor<'a>, env: &Env<'e, '_>) -> Sequel<'a> {
    let spare = from.spare - i64::from(from.position);
    match (spare > 0).then(|| env.op_at(cpu.regs.cs_ip())).flatten() {
        Some(op) => to(Cursor { op, spare: spare - 1 + i64::from(op.position) }),
        None => aside(leave, from),
    }
}

/// Returns to the run loop after an instruction that has set CS:IP.
#[inline(never)]
fn leave(cpu: &mut Cpu, op: Cursor, _: &mut Env) {
    cpu.clock = op.now(cpu) + 1;
}

/// The op that ends a block: a free branch to the next instruction.
pub fn next_block(cpu: &mut Cpu, op: Cursor, env: &mut Env) {
    let sequel = follow_link::<0>(op);
    go_on(cpu, sequel, env);
}

/// Stands where an op was retired, and returns to the run loop at its `next_ip`.
pub fn resume(cpu: &mut Cpu, op: Cursor, _: &mut Env) {
    cpu.clock = op.now(cpu);
    cpu.regs.ip = op.next_ip;
}

/// The handler of the instructions that have no fast form, and where the fast ones fall back.
#[inline(never)]
pub fn with_care(cpu: &mut Cpu, op: Cursor, env: &mut Env) {
    cpu.clock = op.now(cpu);
    let next = match careful::step(cpu, &op, env.cache.source(env.index_of(op)), env) {
        Onward::Next => Some(op.op.next()),
        Onward::Branch | Onward::Jump => env.op_at(cpu.regs.cs_ip()),
        Onward::Leave => None,
    };
    let sequel = next.map_or(end(op), |next| to(Cursor::entering(next, cpu)));
    go_on(cpu, sequel, env);
}
