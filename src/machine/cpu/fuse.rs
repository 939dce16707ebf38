//! Picks one handler for two or three instructions in a row, and leaves out flags that nothing sees.
//!
//! Each op keeps its own place, so a jump into the middle finds a handler that starts there.

use super::cache::Decoded;
use super::chain::{self, Handler};
use super::op::{I, M, Op, OperandKind, R, X};
use super::ops::arithmetic::{
    Adc, Add, And, Dec, Inc, Or, Quiet, Sbb, Sub, Xor, binary, flags_only, unary,
};
use super::ops::shift::{Rcl, Rcr, Sar, Shl, Shr, by_one};
use super::ops::string::{self, LODS, STOS};
use super::ops::transfer::{mov, xlat};
use super::ops::{bits, control, followed, stack};
use super::select::{conditioned, formed, handler, kind, meaning, operand_size, single, sized};
use super::{Interest, Reg};
use iced_x86::{Code, Instruction, Mnemonic as N, Register};

/// How many moves between registers may stand between an instruction and the one that overwrites its flags.
const MOVES_BETWEEN: usize = 2;
/// How many later ops an op's handler depends on.
pub const REACH: usize = MOVES_BETWEEN + 2;

/// Whether the handlers here are the same for any source register, addresses and numbers in it.
pub fn ignores_operands(instruction: &Instruction) -> bool {
    matches!(
        instruction.mnemonic(),
        N::Mov | N::Add | N::Sub | N::And | N::Or | N::Xor | N::Cmp | N::Test
    ) && !instruction.op0_register().is_segment_register()
}

/// An instruction, as far as it decides a handler.
#[derive(Clone, Copy)]
struct Shape {
    mnemonic: N,
    size: usize,
    forms: (OperandKind, OperandKind),
    register: Reg,
    /// Whether its flags are overwritten before anything can see them.
    is_quiet: bool,
    interest: Interest,
}

fn shape(sources: &[Decoded], ops: &[Op]) -> Option<Shape> {
    let (Decoded { instruction, interest, .. }, op) = (sources.first()?, ops.first()?);
    let names = |register: Register| register.is_gpr() || register == Register::None;
    let is_usual = match instruction.mnemonic() {
        N::Push | N::Pop => {
            matches!(instruction.code(), Code::Push_r16 | Code::Pop_r16)
                && op.destination.reg != Reg::Sp
        }
        N::Call => instruction.code() == Code::Call_rel16 && followed::is_a_plain_call(instruction),
        N::Ret => matches!(instruction.code(), Code::Retnw | Code::Retnw_imm16),
        N::Jmp => instruction.is_jmp_short_or_near(),
        N::Loop => instruction.code() == Code::Loop_rel8_16_CX,
        N::Lodsb | N::Stosb => string::is_simple(instruction),
        N::Shl | N::Shr | N::Sar | N::Rcl | N::Rcr => {
            op.source.kind == OperandKind::Immediate && op.immediate == 1
        }
        _ => names(instruction.op0_register()) && names(instruction.op1_register()),
    };
    let keeps_the_stack = matches!(instruction.mnemonic(), N::Push | N::Pop | N::Call | N::Ret);
    (is_usual && *interest <= if keeps_the_stack { Interest::Irregular } else { Interest::None })
        .then(|| Shape {
            mnemonic: instruction.mnemonic(),
            size: if instruction.op_count() == 0 { 0 } else { operand_size(instruction, 0) },
            forms: (op.destination.kind, op.source.kind),
            register: op.destination.reg,
            is_quiet: overwrites_flags(&sources[1..]),
            interest: *interest,
        })
}

/// Nothing before the instruction that does so may be able to leave the chain, where the flags would show.
fn overwrites_flags(sources: &[Decoded]) -> bool {
    let is_a_move = |instruction: &Instruction| {
        instruction.mnemonic() == N::Mov
            && instruction.op0_register().is_gpr()
            && (instruction.op1_register().is_gpr() || instruction.try_immediate(1).is_ok())
    };
    let mut unwatched =
        sources.iter().take(MOVES_BETWEEN + 1).take_while(|it| it.interest == Interest::None);
    unwatched.find(|source| !is_a_move(&source.instruction)).is_some_and(|source| {
        matches!(
            source.instruction.mnemonic(),
            N::Add | N::Sub | N::And | N::Or | N::Xor | N::Cmp | N::Test | N::Neg
        )
    })
}

/// The handler of two instructions. `$at` is the first one's op.
macro_rules! pair {
    ($at:ident, $first:expr, $second:expr) => {
        Some(handler!(|cpu, $at, env| {
            chain::before(
                cpu,
                $at,
                $first,
                #[inline(always)]
                |cpu, next| chain::single(cpu, next, env, $second),
            )
        }))
    };
}

/// The same with a conditional jump after them, if its condition is among those listed.
macro_rules! triple {
    ($at:ident, $first:expr, $second:expr, $condition:expr, $listed:tt) => {
        conditioned!(
            $condition,
            $listed,
            handler!(|cpu, $at, env| {
                chain::before(
                    cpu,
                    $at,
                    $first,
                    #[inline(always)]
                    |cpu, next| chain::with_branch::<CONDITION>(cpu, next, $second),
                )
            })
        )
    };
}

/// Evaluates `$body` with `$name!()` as the meaning of a common instruction that never jumps.
macro_rules! common {
    ($shape:expr, $name:ident, $body:expr) => {
        common!(@among $shape, $name, $body;
            Mov 2 R R [] mov::<u16, R, R>,
            Mov 2 R I [] mov::<u16, R, I>,
            Mov 2 R M [] mov::<u16, R, M>,
            Mov 2 M R [] mov::<u16, M, R>,
            Mov 1 R R [] mov::<u8, R, R>,
            Mov 1 R M [] mov::<u8, R, M>,
            Mov 1 M R [] mov::<u8, M, R>,
            Mov 1 M I [] mov::<u8, M, I>,
            Add 2 R R [is_quiet: true,] binary::<Quiet<Add>, u16, R, R>,
            Add 2 R I [is_quiet: true,] binary::<Quiet<Add>, u16, R, I>,
            Sub 2 R I [is_quiet: true,] binary::<Quiet<Sub>, u16, R, I>,
            Inc 2 R I [is_quiet: true,] unary::<Quiet<Inc>, u16, R>,
            Inc 2 R I [] unary::<Inc, u16, R>,
            Dec 2 R I [] unary::<Dec, u16, R>,
            Push 2 R I [interest: Interest::None,] stack::push::<u16, R>,
            Pop 2 R I [interest: Interest::None,] stack::pop_register::<u16>,
            Push 2 R I [] followed::push::<R>,
            Pop 2 R I [] followed::pop,
            Lodsb 1 R I [] string::once::<LODS, u8>,
            Xlatb 1 X I [] xlat,
            Stosb 1 I R [] string::once::<STOS, u8>
        )
    };
    (@among $shape:expr, $name:ident, $body:expr;
        $($mnemonic:ident $size:literal $d:ident $s:ident [$($more:tt)*] $meaning:expr),*) => {
        match $shape {
            $(Shape { mnemonic: N::$mnemonic, size: $size, forms: (kind!($d), kind!($s)), $($more)* .. } => {
                macro_rules! $name { () => { meaning!($meaning) } }
                $body
            })*
            _ => None,
        }
    };
}

/// `sources` and `ops` run from the op to the end of the cache.
pub fn best_handler(sources: &[Decoded], ops: &[Op]) -> Option<Handler> {
    let first = shape(sources, ops)?;
    let before_any = || {
        let second = shape(&sources[1..], &ops[1..])?;
        let has_a_better_partner = dependent(&sources[1..], &ops[1..]).is_some();
        before_another(first, second).filter(|_| !has_a_better_partner)
    };
    condition(&sources[1])
        .and_then(|condition| with_branch(first, &ops[0], condition))
        .or_else(|| dependent(sources, ops))
        .or_else(before_any)
        .or_else(|| quietly(first, &ops[0]))
}

fn condition(source: &Decoded) -> Option<u8> {
    let is_one = source.instruction.is_jcc_short_or_near() && source.interest == Interest::None;
    is_one.then(|| bits::condition(&source.instruction))
}

/// For an instruction and the next, which takes up its result.
fn dependent(sources: &[Decoded], ops: &[Op]) -> Option<Handler> {
    let (first, second) = (shape(sources, ops)?, shape(&sources[1..], &ops[1..])?);
    let condition = sources.get(2).and_then(condition);
    let target = |shape: Shape| (shape.forms.0, shape.size, shape.register);
    match condition {
        _ if target(first) != target(second) => through_the_carry(first, second, condition),
        Some(condition) => before_a_comparison(first, second, condition),
        None => after_a_move(first, second),
    }
}

fn with_branch(first: Shape, op: &Op, condition: u8) -> Option<Handler> {
    macro_rules! jumping {
        ($forms:tt, $conditions:tt, $meaning:expr) => {
            sized!(first.size; [1 u8], formed!(op, $forms, conditioned!(condition, $conditions,
                handler!(|cpu, at, env| chain::with_branch::<CONDITION>(cpu, at, meaning!($meaning)))
            ), None))
        };
    }
    match first.mnemonic {
        _ if first.size > 2 => None,
        N::Cmp => {
            jumping!([R R, R I, R M, M I, M R, R X, X I, X R], [2 3 4 5 6 7 12 13 14 15], flags_only::<Sub, W, D, S>)
        }
        N::Test => jumping!([R R, R I, M I], [4 5], flags_only::<And, W, D, S>),
        N::Add => jumping!([R R, R I], [2 3], binary::<Add, W, D, S>),
        N::Sub => jumping!([R R, R I], [2 3 4 5], binary::<Sub, W, D, S>),
        N::And => jumping!([R R, R I], [4 5], binary::<And, W, D, S>),
        N::Or => jumping!([R R], [4 5], binary::<Or, W, D, S>),
        N::Dec => jumping!([R I, M I], [4 5 8 9], unary::<Dec, W, D>),
        N::Shl => jumping!([R I], [2 3], by_one::<Shl, W, D>),
        N::Shr => jumping!([R I], [2 3 4 5], by_one::<Shr, W, D>),
        _ => None,
    }
}

/// A load or a step, then `cmp` of that register and a conditional jump: the end of most loops.
fn before_a_comparison(first: Shape, second: Shape, condition: u8) -> Option<Handler> {
    macro_rules! with {
        ($comparison:expr) => {
            triple!(at, first!(), chain::continuing(at, meaning!($comparison)), condition, [2 3 4 5 6 7 12 13 14 15])
        };
    }
    macro_rules! compared {
        ($width:ty) => {
            match (second.mnemonic, second.forms.1) {
                (N::Cmp, kind!(R)) => with!(flags_only::<Sub, $width, R, R>),
                (N::Cmp, kind!(I)) => with!(flags_only::<Sub, $width, R, I>),
                (N::Cmp, kind!(M)) => with!(flags_only::<Sub, $width, R, M>),
                _ => None,
            }
        };
    }
    if first.size == 1 {
        return common!(@among first, first, compared!(u8);
            Mov 1 R M [] mov::<u8, R, M>,
            Lodsb 1 R I [] string::once::<LODS, u8>
        );
    }
    common!(@among first, first, compared!(u16);
        Mov 2 R M [] mov::<u16, R, M>,
        Add 2 R R [] binary::<Quiet<Add>, u16, R, R>,
        Add 2 R I [] binary::<Quiet<Add>, u16, R, I>,
        Sub 2 R I [] binary::<Quiet<Sub>, u16, R, I>,
        Inc 2 R I [] unary::<Quiet<Inc>, u16, R>,
        Dec 2 R I [] unary::<Quiet<Dec>, u16, R>
    )
}

/// A move, and arithmetic on the copy: how an x86 says `a = b + c`.
fn after_a_move(first: Shape, second: Shape) -> Option<Handler> {
    macro_rules! with {
        ($second:expr) => {
            pair!(at, first!(), chain::continuing(at, meaning!($second)))
        };
    }
    macro_rules! of {
        ($operation:ty) => {
            match (second.forms.1, second.is_quiet) {
                (kind!(R), true) => with!(binary::<Quiet<$operation>, u16, R, R>),
                (kind!(I), true) => with!(binary::<Quiet<$operation>, u16, R, I>),
                (kind!(M), true) => with!(binary::<Quiet<$operation>, u16, R, M>),
                (kind!(R), false) => with!(binary::<$operation, u16, R, R>),
                (kind!(I), false) => with!(binary::<$operation, u16, R, I>),
                (kind!(M), false) => with!(binary::<$operation, u16, R, M>),
                _ => None,
            }
        };
    }
    common!(@among first, first, match second.mnemonic {
            N::Add => of!(Add),
            N::Sub => of!(Sub),
            N::And => of!(And),
            N::Or => of!(Or),
            N::Xor => of!(Xor),
            _ => None,
        };
        Mov 2 R R [] mov::<u16, R, R>,
        Mov 2 R M [] mov::<u16, R, M>
    )
}

/// Arithmetic on 32 bits in two registers, and any jump on the carry that comes out.
fn through_the_carry(first: Shape, second: Shape, condition: Option<u8>) -> Option<Handler> {
    macro_rules! halves {
        ($first:expr, $second:expr) => {
            condition
                .and_then(|it| triple!(at, meaning!($first), meaning!($second), it, [2 3]))
                .or(pair!(at, meaning!($first), meaning!($second)))
        };
    }
    let (rr, ri) = ((kind!(R), kind!(R)), (kind!(R), kind!(I)));
    match (first.mnemonic, second.mnemonic, (first.forms, second.forms)) {
        _ if (first.size, second.size) != (2, 2) => None,
        (N::Shl, N::Rcl, forms) if forms == (ri, ri) => {
            halves!(by_one::<Shl, u16, R>, by_one::<Rcl, u16, R>)
        }
        (N::Shr, N::Rcr, forms) if forms == (ri, ri) => {
            halves!(by_one::<Shr, u16, R>, by_one::<Rcr, u16, R>)
        }
        (N::Sar, N::Rcr, forms) if forms == (ri, ri) => {
            halves!(by_one::<Sar, u16, R>, by_one::<Rcr, u16, R>)
        }
        (N::Add, N::Adc, forms) if forms == (rr, rr) => {
            halves!(binary::<Add, u16, R, R>, binary::<Adc, u16, R, R>)
        }
        (N::Add, N::Adc, forms) if forms == (rr, ri) => {
            halves!(binary::<Add, u16, R, R>, binary::<Adc, u16, R, I>)
        }
        (N::Sub, N::Sbb, forms) if forms == (rr, rr) => {
            halves!(binary::<Sub, u16, R, R>, binary::<Sbb, u16, R, R>)
        }
        _ => None,
    }
}

fn before_another(first: Shape, second: Shape) -> Option<Handler> {
    common!(
        first,
        first,
        match (second.mnemonic, second.interest) {
            (N::Jmp, _) => pair!(at, first!(), meaning!(control::jmp)),
            (N::Loop, _) => pair!(at, first!(), meaning!(control::loop_::<u16>)),
            (N::Call, Interest::None) => pair!(at, first!(), meaning!(control::call::<u16>)),
            (N::Ret, Interest::None) => pair!(at, first!(), meaning!(control::ret::<u16>)),
            _ => common!(second, second, pair!(at, first!(), second!())),
        }
    )
}

fn quietly(shape: Shape, op: &Op) -> Option<Handler> {
    macro_rules! alone {
        ($forms:tt, $meaning:expr) => {
            sized!(shape.size; [1 u8], formed!(op, $forms, Some(single!($meaning)), None))
        };
    }
    match shape.mnemonic {
        _ if !shape.is_quiet || shape.size > 2 => None,
        N::Add => alone!([R R, R I, R M], binary::<Quiet<Add>, W, D, S>),
        N::Sub => alone!([R R, R I, R M], binary::<Quiet<Sub>, W, D, S>),
        N::And => alone!([R R, R I, R M], binary::<Quiet<And>, W, D, S>),
        N::Or => alone!([R R, R I, R M], binary::<Quiet<Or>, W, D, S>),
        N::Xor => alone!([R R, R I, R M], binary::<Quiet<Xor>, W, D, S>),
        N::Inc => alone!([R I], unary::<Quiet<Inc>, W, D>),
        N::Dec => alone!([R I], unary::<Quiet<Dec>, W, D>),
        N::Shl => alone!([R I], by_one::<Quiet<Shl>, W, D>),
        N::Shr => alone!([R I], by_one::<Quiet<Shr>, W, D>),
        _ => None,
    }
}
