//! Picks the handler of an instruction: the table of contents of [`super::ops`].
//!
//! The common instructions get a handler for each width and form of operands, all compiled from the
//! one function that gives the instruction's meaning. The macros only pick types. So the line
//! `N::Add => two!(arithmetic::binary::<Add, W, D, S>)` does this for `add [bx], al`:
//!
//! ```text
//! match size {                                          // sized!: the first operand has 1 byte
//!     1 => {
//!         type W = u8;
//!         match (op.destination.kind, op.source.kind) { // formed!: one arm for each listed pair
//!             (Kind::Memory, Kind::Register) => {
//!                 type D = M;
//!                 type S = R;
//!                 Handlers {                            // fast!: the one meaning, compiled twice
//!                     fast: |cpu, at, env| {
//!                         let next = chain::single(cpu, at, env, binary::<Add, u8, M, R>);
//!                         chain::go_on(cpu, next, env)
//!                     },
//!                     careful: |cpu, op| binary::<Add, u8, M, R>(cpu, op),
//!                 }
//!             }
//!             ...                                       // R R, R I, R M, M I, and Any Any for the rest
//!         }
//!     }
//!     ...                                               // the same with u32, and with u16
//! }
//! ```

use super::access::Abort;
use super::chain::{self, CarefulHandler, Handler};
use super::op::{Any, I, M, Op, OperandKind, R, X};
use super::ops::arithmetic::{self, Adc, Add, And, Dec, Inc, Neg, Not, Or, Sbb, Sub, Xor};
use super::ops::shift::{self, Rcl, Rcr, Rol, Ror, Sar, SetMinusOne, Shl, Shr};
use super::ops::string::{self, CMPS, INS, LODS, MOVS, OUTS, SCAS, STOS, has_repeat};
use super::ops::{bcd, bits, control, followed, multiply, stack, system, transfer, x87};
use super::{Cpu, Model, Reg};
use iced_x86::{Code, CpuidFeature, Instruction, MemorySize, Mnemonic, OpKind, Register};

#[derive(Clone, Copy)]
pub struct Handlers {
    pub fast: Handler,
    pub careful: CarefulHandler,
}

/// A handler from a body that gives its [`chain::Sequel`].
macro_rules! handler {
    (|$cpu:ident, $at:ident, $env:ident| $sequel:expr) => {{
        let handler: Handler = |$cpu, $at, $env| {
            let sequel = $sequel;
            chain::go_on($cpu, sequel, $env)
        };
        handler
    }};
}

/// A generic function, for the fast path's kind of access.
macro_rules! meaning {
    ($meaning:expr) => {
        #[inline(always)]
        |cpu, op| $meaning(cpu, op)
    };
}

/// The fast handler of one instruction by itself.
macro_rules! single {
    ($meaning:expr) => {
        handler!(|cpu, at, env| chain::single(cpu, at, env, meaning!($meaning)))
    };
}

/// Both handlers of an instruction that is written for any kind of access.
macro_rules! fast {
    ($meaning:expr) => {
        Handlers { fast: single!($meaning), careful: |cpu, op| $meaning(cpu, op) }
    };
}

macro_rules! careful {
    ($meaning:expr) => {
        Handlers { fast: chain::with_care, careful: |cpu, op| $meaning(cpu, op) }
    };
}

/// Evaluates `$body` with `W` as the type of `$bytes` bytes, among the listed ones; the last serves all others.
macro_rules! sized {
    ($bytes:expr, $body:expr) => { sized!($bytes; [1 u8, 4 u32], $body) };
    ($bytes:expr; [$($size:literal $type:ty),*], $body:expr) => {
        match $bytes {
            $($size => { type W = $type; $body })*
            _ => { type W = u16; $body }
        }
    };
}

/// As `sized`, for an instruction that has no byte form.
macro_rules! wide {
    ($bytes:expr, $body:expr) => { sized!($bytes; [4 u32], $body) };
}

/// Evaluates `$body` with `D` and `S` as the forms of the op's operands, among the listed pairs.
macro_rules! formed {
    ($op:expr, [$($d:ident $s:ident),*], $body:expr, $otherwise:expr) => {
        match ($op.destination.kind, $op.source.kind) {
            $((kind!($d), kind!($s)) => {
                type D = $d;
                #[allow(dead_code)]
                type S = $s;
                $body
            })*
            _ => $otherwise,
        }
    };
    ($op:expr, $forms:tt, $body:expr) => {
        formed!($op, $forms, $body, {
            type D = Any;
            #[allow(dead_code)]
            type S = Any;
            $body
        })
    };
}

macro_rules! kind {
    (R) => {
        OperandKind::Register
    };
    (I) => {
        OperandKind::Immediate
    };
    (M) => {
        OperandKind::Memory
    };
    (X) => {
        OperandKind::Indexed
    };
}

/// Evaluates `$body` with `CONDITION` as the number of a `jcc`'s condition, among those listed.
macro_rules! conditioned {
    ($number:expr, [$($listed:literal)*], $body:expr) => {
        match $number {
            $($listed => { const CONDITION: u8 = $listed; Some($body) })*
            _ => None,
        }
    };
}

pub(super) use {conditioned, formed, handler, kind, meaning, single, sized};

pub const INVALID: Handlers = careful!(|_, _| Err(Abort::InvalidOpcode));

pub fn handlers(instruction: &Instruction, op: &Op, cpu: &Cpu) -> Handlers {
    use Mnemonic as N;
    let size = operand_size(instruction, 0);
    let stack_size = |count: i32| instruction.stack_pointer_increment().abs() / count;
    let is_8086 = cpu.model == Model::I8086;
    let loads = |segment: Reg| {
        op.destination.kind == OperandKind::Register && op.destination.reg == segment
    };

    macro_rules! two {
        ($meaning:expr) => { sized!(size, formed!(op, [R R, R I, R M, M R, M I, R X, X R, X I], fast!($meaning))) };
    }
    macro_rules! one {
        ($meaning:expr) => { sized!(size, formed!(op, [R I, M I], fast!($meaning))) };
    }
    macro_rules! shift {
        ($kind:ty) => {
            if op.source.kind == OperandKind::Immediate && op.immediate == 1 {
                one!(shift::by_one::<$kind, W, D>)
            } else {
                sized!(size, formed!(op, [R I, R R], fast!(shift::by_count::<$kind, W, D, S>)))
            }
        };
    }
    macro_rules! string {
        ($kind:ident) => {
            sized!(instruction.memory_size().size(), {
                if string::is_simple(instruction) {
                    fast!(string::once::<$kind, W>)
                } else {
                    careful!(string::repeated::<$kind, W>)
                }
            })
        };
    }

    match instruction.mnemonic() {
        N::Mov if is_system_register(instruction.op0_register()) => careful!(system::set_system_register),
        N::Mov if is_system_register(instruction.op1_register()) => careful!(system::get_system_register),
        N::Mov | N::Pop if loads(Reg::Cs) && !is_8086 => INVALID,
        N::Mov if loads(Reg::Ss) || loads(Reg::Cs) => careful!(transfer::mov_to_cs_or_ss),
        N::Mov => two!(transfer::mov::<W, D, S>),
        N::Xchg => sized!(size, formed!(op, [R R, M R], fast!(transfer::xchg::<W, D>))),
        N::Movzx if operand_size(instruction, 1) == 1 => wide!(size, fast!(transfer::movzx::<W, u8>)),
        N::Movzx => wide!(size, fast!(transfer::movzx::<W, u16>)),
        N::Movsx if operand_size(instruction, 1) == 1 => wide!(size, fast!(transfer::movsx::<W, u8>)),
        N::Movsx => wide!(size, fast!(transfer::movsx::<W, u16>)),
        N::Lea if size == 2 => fast!(transfer::lea),
        N::Lea => careful!(transfer::lea_32),
        N::Les => wide!(size, fast!(transfer::load_pointer::<W, 0>)),
        N::Lss => wide!(size, fast!(transfer::load_pointer::<W, 2>)),
        N::Lds => wide!(size, fast!(transfer::load_pointer::<W, 3>)),
        N::Lfs => wide!(size, fast!(transfer::load_pointer::<W, 4>)),
        N::Lgs => wide!(size, fast!(transfer::load_pointer::<W, 5>)),
        N::Xlatb => fast!(transfer::xlat),
        N::Cbw => fast!(transfer::extend_accumulator::<u16, u8>),
        N::Cwde => fast!(transfer::extend_accumulator::<u32, u16>),
        N::Cwd => fast!(transfer::extend_into_dx::<u16>),
        N::Cdq => fast!(transfer::extend_into_dx::<u32>),
        N::Lahf => fast!(transfer::lahf),
        N::Sahf => fast!(transfer::sahf),
        N::Salc => fast!(transfer::salc),

        N::Push if is_8086 && loads(Reg::Sp) => fast!(stack::push_sp_8086),
        N::Push => wide!(stack_size(1), formed!(op, [R I, M I], fast!(stack::push::<W, D>))),
        N::Pop if loads(Reg::Ss) || loads(Reg::Cs) => wide!(stack_size(1), careful!(stack::pop_cs_or_ss::<W>)),
        N::Pop if instruction.op0_register().is_segment_register() => wide!(stack_size(1), fast!(stack::pop_segment::<W>)),
        N::Pop if op.destination.kind == OperandKind::Register => wide!(size, fast!(stack::pop_register::<W>)),
        N::Pop => wide!(size, fast!(stack::pop_memory::<W>)),
        N::Pusha | N::Pushad => wide!(stack_size(8), fast!(stack::pusha::<W>)),
        N::Popa | N::Popad => wide!(stack_size(8), fast!(stack::popa::<W>)),
        N::Pushf | N::Pushfd => wide!(stack_size(1), fast!(stack::pushf::<W>)),
        N::Popf | N::Popfd => wide!(stack_size(1), fast!(stack::popf::<W>)),
        N::Enter if instruction.code() == Code::Enterw_imm16_imm8 => careful!(stack::enter::<u16>),
        N::Enter => careful!(stack::enter::<u32>),
        N::Leave if instruction.code() == Code::Leavew => fast!(stack::leave::<u16>),
        N::Leave => fast!(stack::leave::<u32>),

        N::Add => two!(arithmetic::binary::<Add, W, D, S>),
        N::Adc => two!(arithmetic::binary::<Adc, W, D, S>),
        N::Sub => two!(arithmetic::binary::<Sub, W, D, S>),
        N::Sbb => two!(arithmetic::binary::<Sbb, W, D, S>),
        N::And => two!(arithmetic::binary::<And, W, D, S>),
        N::Or => two!(arithmetic::binary::<Or, W, D, S>),
        N::Xor => two!(arithmetic::binary::<Xor, W, D, S>),
        N::Cmp => two!(arithmetic::flags_only::<Sub, W, D, S>),
        N::Test => two!(arithmetic::flags_only::<And, W, D, S>),
        N::Inc => one!(arithmetic::unary::<Inc, W, D>),
        N::Dec => one!(arithmetic::unary::<Dec, W, D>),
        N::Neg => one!(arithmetic::unary::<Neg, W, D>),
        N::Not => one!(arithmetic::unary::<Not, W, D>),
        N::Mul => one!(multiply::mul::<W, D>),
        N::Imul if instruction.op_count() == 1 => one!(multiply::imul::<W, D>),
        N::Imul if instruction.op_count() == 2 => wide!(size, fast!(multiply::imul_into::<W>)),
        N::Imul => wide!(size, fast!(multiply::imul_immediate::<W>)),
        N::Div => one!(multiply::div::<W, D>),
        N::Idiv if is_8086 && has_repeat(instruction) => sized!(size, careful!(multiply::idiv_negated::<W>)),
        N::Idiv => one!(multiply::idiv::<W, D>),

        N::Daa => fast!(bcd::daa),
        N::Das => fast!(bcd::das),
        N::Aaa => fast!(bcd::aaa),
        N::Aas => fast!(bcd::aas),
        N::Aam => fast!(bcd::aam),
        N::Aad => fast!(bcd::aad),

        N::Rol => shift!(Rol),
        N::Ror => shift!(Ror),
        N::Rcl => shift!(Rcl),
        N::Rcr => shift!(Rcr),
        N::Sal if is_8086 => sized!(size, careful!(shift::by_count::<SetMinusOne, W, Any, Any>)),
        N::Shl | N::Sal => shift!(Shl),
        N::Shr => shift!(Shr),
        N::Sar => shift!(Sar),
        N::Shld => wide!(size, careful!(shift::shld::<W>)),
        N::Shrd => wide!(size, careful!(shift::shrd::<W>)),

        N::Bt | N::Bts | N::Btr | N::Btc => wide!(size, careful!(bits::test_bit::<W>)),
        N::Bsf | N::Bsr => wide!(size, careful!(bits::scan::<W>)),
        _ if (Code::Seto_rm8..=Code::Setg_rm8).contains(&instruction.code()) => careful!(bits::setcc),

        N::Movsb | N::Movsw | N::Movsd if instruction.is_string_instruction() => string!(MOVS),
        N::Cmpsb | N::Cmpsw | N::Cmpsd if instruction.is_string_instruction() => string!(CMPS),
        N::Stosb | N::Stosw | N::Stosd => string!(STOS),
        N::Lodsb | N::Lodsw | N::Lodsd => string!(LODS),
        N::Scasb | N::Scasw | N::Scasd => string!(SCAS),
        N::Insb | N::Insw | N::Insd => sized!(instruction.memory_size().size(), careful!(string::repeated::<INS, W>)),
        N::Outsb | N::Outsw | N::Outsd => sized!(instruction.memory_size().size(), careful!(string::repeated::<OUTS, W>)),

        _ if instruction.is_jcc_short_or_near() => {
            conditioned!(bits::condition(instruction), [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15], fast!(control::jcc::<CONDITION>))
                .unwrap_or(INVALID)
        }
        N::Loop => wide!(counter_size(instruction), fast!(control::loop_::<W>)),
        N::Loope => wide!(counter_size(instruction), fast!(control::loop_while::<W, true>)),
        N::Loopne => wide!(counter_size(instruction), fast!(control::loop_while::<W, false>)),
        N::Jcxz => fast!(control::jcxz::<u16>),
        N::Jecxz => fast!(control::jcxz::<u32>),
        N::Jmp if instruction.is_jmp_short_or_near() => fast!(control::jmp),
        N::Jmp if instruction.is_jmp_near_indirect() => fast!(control::jmp_indirect),
        N::Jmp if instruction.is_jmp_far() => fast!(control::jmp_far),
        N::Jmp => wide!(size - 2, fast!(control::jmp_far_indirect::<W>)),
        N::Call if instruction.is_call_near() => wide!(stack_size(1), fast!(control::call::<W>)),
        N::Call if instruction.is_call_near_indirect() => wide!(size, fast!(control::call_indirect::<W>)),
        N::Call if instruction.is_call_far() => wide!(stack_size(2), fast!(control::call_far::<W>)),
        N::Call => wide!(stack_size(2), fast!(control::call_far_indirect::<W>)),
        N::Ret => wide!(stack_size(1) - op.immediate as i32, fast!(control::ret::<W>)),
        N::Retf => wide!((stack_size(1) - op.immediate as i32) / 2, fast!(control::retf::<W>)),
        N::Int => fast!(control::int),
        N::Int1 => fast!(control::int1),
        N::Int3 => fast!(control::int3),
        N::Into => fast!(control::into),
        N::Iret => fast!(control::iret::<u16>),
        N::Iretd => fast!(control::iret::<u32>),
        N::Bound => wide!(size, careful!(control::bound::<W>)),

        N::Clc => fast!(system::set_carry::<false>),
        N::Stc => fast!(system::set_carry::<true>),
        N::Cmc => fast!(system::cmc),
        N::Cld => fast!(system::set_direction::<false>),
        N::Std => fast!(system::set_direction::<true>),
        N::Cli => fast!(system::cli),
        N::Sti => careful!(system::sti),
        N::Hlt => careful!(system::hlt),
        N::In => sized!(size, careful!(system::input::<W>)),
        N::Out => {
            let handlers = sized!(operand_size(instruction, 1), careful!(system::output::<W>));
            Handlers { fast: passive_output(instruction).unwrap_or(handlers.fast), ..handlers }
        }
        N::Nop if instruction.op_count() == 0 => fast!(system::nop),
        N::Wait | N::Clts | N::Lgdt | N::Lidt => fast!(system::nop),
        N::Sgdt | N::Sidt => careful!(system::store_table_register),
        N::Rdtsc => careful!(system::rdtsc),
        N::Smsw => careful!(system::smsw),
        N::Lmsw => careful!(system::lmsw),

        _ if is_x87(instruction) && cpu.has_fpu() => Handlers { fast: coprocessor(instruction, op), ..careful!(x87::execute) },
        _ if is_x87(instruction) => fast!(system::nop),
        _ => INVALID,
    }
}

/// The handler that also keeps the call stack, for the instructions that have one.
pub fn followed(instruction: &Instruction, op: &Op) -> Option<Handler> {
    Some(match instruction.code() {
        // The 8086's `pop cs` has the code of `pop ds`, and jumps.
        _ if matches!(instruction.op0_register(), Register::SP | Register::CS) => return None,
        Code::Push_r16
        | Code::Push_rm16
        | Code::Push_imm16
        | Code::Pushw_imm8
        | Code::Pushw_DS
        | Code::Pushw_ES => {
            formed!(op, [R I, M I], single!(followed::push::<D>))
        }
        Code::Pop_r16 | Code::Popw_DS | Code::Popw_ES => single!(followed::pop),
        Code::Call_rel16 if followed::is_a_plain_call(instruction) => single!(followed::call),
        Code::Retnw | Code::Retnw_imm16 => single!(followed::ret),
        Code::Int_imm8 => single!(followed::int),
        _ => return passive_output(instruction),
    })
}

fn passive_output(instruction: &Instruction) -> Option<Handler> {
    Some(match instruction.code() {
        Code::Out_DX_AL => handler!(|cpu, at, env| chain::passive_output::<false>(cpu, at, env)),
        Code::Out_DX_AX => handler!(|cpu, at, env| chain::passive_output::<true>(cpu, at, env)),
        _ => return None,
    })
}

/// An x87 instruction's fast handler, which gives up on all but ordinary numbers.
fn coprocessor(instruction: &Instruction, op: &Op) -> Handler {
    use Mnemonic as N;
    use x87::quick::{self, Double, Single, Stack};
    /// Evaluates `$meaning` with `F` as the format of the operand.
    macro_rules! formatted {
        ($meaning:expr) => {
            formatted!($meaning; Int16 u16, Int32 u32, Float32 Single, Float64 Double)
        };
        ($meaning:expr; $($size:ident $format:ty),*) => {
            match instruction.memory_size() {
                _ if op.destination.kind == OperandKind::Register => { type F = Stack; single!($meaning) }
                $(MemorySize::$size => { type F = $format; single!($meaning) })*
                _ => chain::with_care,
            }
        };
    }
    macro_rules! arithmetic {
        ($operation:ident) => {
            match instruction.mnemonic() {
                N::Faddp | N::Fmulp | N::Fsubp | N::Fsubrp | N::Fdivp | N::Fdivrp => {
                    single!(quick::arithmetic::<quick::$operation, Stack, true>)
                }
                _ => formatted!(quick::arithmetic::<quick::$operation, F, false>),
            }
        };
    }
    match instruction.mnemonic() {
        N::Fld | N::Fild => formatted!(quick::load::<F>),
        N::Fldz => single!(quick::load_whole::<0>),
        N::Fld1 => single!(quick::load_whole::<1>),
        N::Fst | N::Fist => formatted!(quick::store::<F, false>),
        N::Fstp | N::Fistp => formatted!(quick::store::<F, true>),
        N::Fadd | N::Faddp | N::Fiadd => arithmetic!(Add),
        N::Fsub | N::Fsubp | N::Fisub => arithmetic!(Subtract),
        N::Fsubr | N::Fsubrp | N::Fisubr => arithmetic!(SubtractFrom),
        N::Fmul | N::Fmulp | N::Fimul => arithmetic!(Multiply),
        N::Fdiv | N::Fdivp | N::Fidiv => arithmetic!(Divide),
        N::Fdivr | N::Fdivrp | N::Fidivr => arithmetic!(DivideInto),
        N::Fsqrt => single!(quick::square_root),
        N::Fchs => single!(quick::set_sign::<true>),
        N::Fabs => single!(quick::set_sign::<false>),
        N::Fxch if instruction.op_count() == 2 => single!(quick::exchange),
        N::Fcom | N::Ficom => formatted!(quick::compare::<F, false>),
        N::Fcomp | N::Ficomp => formatted!(quick::compare::<F, true>),
        N::Fnstsw => single!(quick::store_status),
        _ => chain::with_care,
    }
}

pub fn operand_size(instruction: &Instruction, number: u32) -> usize {
    match instruction.op_kind(number) {
        OpKind::Register => instruction.op_register(number).size(),
        _ => instruction.memory_size().size(),
    }
}

/// Whether a `loop` counts in CX or ECX.
fn counter_size(instruction: &Instruction) -> usize {
    use Code::*;
    match instruction.code() {
        Loop_rel8_16_ECX | Loop_rel8_32_ECX | Loope_rel8_16_ECX | Loope_rel8_32_ECX
        | Loopne_rel8_16_ECX | Loopne_rel8_32_ECX => 4,
        _ => 2,
    }
}

fn is_system_register(register: Register) -> bool {
    register.is_cr() || register.is_dr() || register.is_tr()
}

fn is_x87(instruction: &Instruction) -> bool {
    use CpuidFeature::{FPU, FPU287, FPU387};
    matches!(instruction.cpuid_features(), [FPU | FPU287 | FPU387])
}
