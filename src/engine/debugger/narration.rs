//! One plain sentence on what the last instruction did, and why a jump was taken.

use iced_x86::{
    ConditionCode as C, FlowControl, Instruction, InstructionInfoFactory, Mnemonic as N, OpAccess,
    OpKind,
};
use machine::bios::rom::Entry;
use machine::cpu::describe::Disassembler;
use machine::cpu::{Cause, Cpu, Interest, Observer, Reg, Registers, Verdict, decode};
use machine::memory::{Far, ROM_AREA, Touch};
use machine::{Monitor, ServiceEnd};

use super::Debugger;
use crate::register::{FLAGS, Register};
use crate::state::{Block, signed};
use crate::trace::services;

/// How far back the instruction that set a jump's flags is looked for.
const LOOK_BACK: u64 = 64;
/// Of [`FLAGS`], those that arithmetic sets and programs test.
const TOLD_FLAGS: usize = 4;

#[derive(Clone)]
struct Deed {
    instruction: Instruction,
    before: Registers,
    after: Registers,
    /// The values that its first two operands had, and their bits.
    operands: [u128; 2],
    bits: u32,
    written: Vec<Touch>,
    /// For an `int`: what was asked, and answered.
    service: Option<String>,
}

#[derive(Default)]
struct Chronicle {
    in_hand: Option<Deed>,
    last: Option<Deed>,
    /// The last before that one to set the flags.
    flag_setter: Option<Deed>,
    /// Where the stack stood when a device interrupted, while its handler runs.
    interrupted_at: Option<Far>,
}

fn operand(cpu: &Cpu, instruction: &Instruction, index: u32) -> (u128, u32) {
    let register = instruction.op_register(index);
    match instruction.op_kind(index) {
        OpKind::Register => {
            (named(register).map_or(0, |it| it.read(cpu)).into(), register.size() as u32 * 8)
        }
        OpKind::Memory => {
            let block = Block::single(
                decode::memory_operand(instruction, &cpu.regs),
                instruction.memory_size().size().clamp(1, 4) as u8,
            );
            (block.value(&|address| cpu.memory.peek(address)), u32::from(block.element) * 8)
        }
        _ => (instruction.try_immediate(index).unwrap_or(0).into(), 0),
    }
}

fn named(register: iced_x86::Register) -> Option<Register> {
    let reg = decode::register(register);
    match register.size() {
        _ if !register.is_gpr() && !register.is_segment_register() => None,
        1 => Some(Register::Byte(reg)),
        2 => Some(Register::Word(reg)),
        _ => Some(Register::Dword(reg)),
    }
}

impl Observer for Chronicle {
    fn wants_every_step(&self) -> bool {
        true
    }

    fn before(&mut self, cpu: &mut Cpu, instruction: &Instruction, _: Interest) -> Verdict {
        self.interrupted_at.take_if(|top| *top == cpu.regs.ss_sp());
        let [(first, bits), (second, _)] = [0, 1].map(|index| operand(cpu, instruction, index));
        let bits = if bits == 0 { 16 } else { bits };
        let is_own = !ROM_AREA.contains(&cpu.regs.cs_ip().linear());
        self.in_hand = is_own.then(|| Deed {
            instruction: *instruction,
            before: cpu.regs,
            after: cpu.regs,
            operands: [first, second & (u128::MAX >> (128 - bits))],
            bits,
            written: Vec::new(),
            service: None,
        });
        Verdict::Continue
    }

    fn after(&mut self, cpu: &mut Cpu, _: Far, _: &Instruction, touches: &[Touch]) -> Verdict {
        if let Some(deed) = self.in_hand.take().filter(|_| self.interrupted_at.is_none()) {
            let written =
                touches.iter().filter(|touch| touch.written().is_some()).copied().collect();
            let earlier = self.last.replace(Deed { after: cpu.regs, written, ..deed });
            self.flag_setter = earlier
                .filter(|it| it.instruction.rflags_modified() != 0)
                .or(self.flag_setter.take());
        }
        Verdict::Continue
    }

    fn interrupted(&mut self, cpu: &mut Cpu, _: u8, cause: Cause) {
        if cause == Cause::Hardware {
            self.interrupted_at.get_or_insert(cpu.regs.ss_sp().plus(6));
        }
    }
}

impl Monitor for Chronicle {
    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        if let (Some(deed), Entry::Vector(vector)) = (self.calling(entry), entry) {
            deed.service = Some(services::request(vector, cpu));
        }
        Verdict::Continue
    }

    fn service_ends(&mut self, cpu: &mut Cpu, end: &ServiceEnd) -> Verdict {
        if let (
            Some(Deed { service: Some(words), before, .. }),
            Entry::Vector(vector),
            machine::bios::Outcome::Done,
        ) = (self.calling(end.entry), end.entry, end.outcome)
        {
            words.extend(
                services::answer(vector, before, cpu).map(|answer| format!(" -> {answer}")),
            );
        }
        Verdict::Continue
    }
}

impl Chronicle {
    fn calling(&mut self, entry: Entry) -> Option<&mut Deed> {
        self.last.as_mut().filter(|it| {
            it.instruction.mnemonic() == N::Int
                && entry == Entry::Vector(it.instruction.immediate8())
        })
    }
}

impl Debugger {
    /// Of the instruction that led here. There is none at the start, or while a motion is under way.
    pub fn last_deed(&mut self) -> Option<String> {
        let now = self.now();
        if self.is_moving() || now <= self.history.start() {
            return None;
        }
        if self.narrated.as_ref().is_none_or(|(step, _)| *step != now) {
            let mut chronicle = Chronicle::default();
            self.history.wind_to(now.saturating_sub(LOOK_BACK));
            self.replay_to(now, &mut chronicle);
            self.history.settle();
            self.narrated = Some((
                now,
                chronicle.last.map(|deed| self.narrate(&deed, chronicle.flag_setter.as_ref())),
            ));
        }
        self.narrated.as_ref()?.1.clone()
    }

    /// As the source spells it: `jnae` is also `jb` and `jc`.
    fn operation(&self, deed: &Deed) -> String {
        let written = self
            .symbols
            .statement(deed.before.cs_ip().linear())
            .map(|it| it.operation())
            .filter(|it| !it.starts_with('.'));
        written.unwrap_or_else(|| format!("{:?}", deed.instruction.mnemonic()).to_lowercase())
    }

    fn narrate(&self, deed: &Deed, flag_setter: Option<&Deed>) -> String {
        let (instruction, name, target) =
            (&deed.instruction, self.operation(deed), deed.after.cs_ip());
        let place = || {
            self.symbols
                .label_at(target.linear())
                .map_or_else(|| self.describe_address(target), str::to_owned)
        };
        let words = match instruction.flow_control() {
            FlowControl::ConditionalBranch
                if instruction.near_branch16() == instruction.next_ip16() =>
            {
                format!(
                    "leads to the next line whether it is taken or not: {}",
                    self.reason(deed, flag_setter)
                )
            }
            FlowControl::ConditionalBranch => {
                let is_taken = target.offset != instruction.next_ip16();
                format!(
                    "{}: {}",
                    if is_taken { "taken" } else { "not taken" },
                    self.reason(deed, flag_setter)
                )
            }
            FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => {
                format!("went to {}", place())
            }
            FlowControl::Call | FlowControl::IndirectCall => format!(
                "entered {}, and pushed the return address {:04X}h",
                place(),
                instruction.next_ip16()
            ),
            FlowControl::Return => format!("went back to {}", self.describe_address(target)),
            FlowControl::Interrupt => {
                return deed
                    .service
                    .clone()
                    .unwrap_or_else(|| format!("`{name}` called its handler"));
            }
            _ => self.effects(deed),
        };
        format!("`{name}` {words}")
    }

    fn reason(&self, jump: &Deed, flag_setter: Option<&Deed>) -> String {
        let (instruction, model) = (&jump.instruction, self.cpu().model);
        let flag = |index: usize| {
            format!(
                "{} is {}",
                FLAGS[index].0.to_uppercase(),
                Register::Flag(index).among(&jump.before, model)
            )
        };
        if instruction.is_loop() || instruction.is_loopcc() || instruction.is_jcx_short() {
            let now = if instruction.is_jcx_short() { "" } else { "now " };
            let zero_flag = instruction.is_loopcc().then(|| format!(", and {}", flag(1)));
            return format!("CX is {now}{}{}", jump.after.cx(), zero_flag.unwrap_or_default());
        }
        let code = instruction.condition_code();
        let tested: &[usize] = match code {
            C::b | C::ae => &[0],
            C::e | C::ne => &[1],
            C::be | C::a => &[0, 1],
            C::s | C::ns => &[2],
            C::o | C::no => &[3],
            C::l | C::ge => &[2, 3],
            C::le | C::g => &[1, 2, 3],
            _ => &[4],
        };
        let flags = tested.iter().map(|&index| flag(index)).collect::<Vec<_>>().join(", ");
        // The flags may have been edited since, or that instruction may have left these alone.
        let explains = |it: &&Deed| {
            it.after.flags.word(model) == jump.before.flags.word(model)
                && instruction.rflags_read() & !it.instruction.rflags_modified() == 0
        };
        let Some(setter) = flag_setter.filter(explains) else { return flags };
        let is_comparison = matches!(setter.instruction.mnemonic(), N::Cmp | N::Sub)
            && !matches!(code, C::s | C::ns | C::o | C::no | C::p | C::np);
        if !is_comparison {
            return format!(
                "{flags}, from `{}`",
                Disassembler::new(self.symbols.notation()).text(&setter.instruction)
            );
        }
        let is_signed = matches!(code, C::l | C::ge | C::le | C::g);
        let [left, right] = setter
            .operands
            .map(|value| if is_signed { signed(value, setter.bits) } else { value as i128 });
        let sign = match left.cmp(&right) {
            std::cmp::Ordering::Equal => "=",
            _ if matches!(code, C::e | C::ne) => "≠",
            std::cmp::Ordering::Less => "<",
            std::cmp::Ordering::Greater => ">",
        };
        // That is the usual surprise, so it is spelled out.
        let has_negative = setter.operands.iter().any(|&value| signed(value, setter.bits) < 0);
        format!(
            "{left} {sign} {right}{}",
            if has_negative && matches!(code, C::b | C::ae | C::be | C::a) {
                ", as unsigned numbers"
            } else {
                ""
            }
        )
    }

    fn effects(&self, deed: &Deed) -> String {
        let (instruction, model) = (&deed.instruction, self.cpu().model);
        let mut clauses = Vec::new();
        if matches!(instruction.mnemonic(), N::Cmp | N::Test) {
            let [left, right] = deed.operands.map(|value| number(value, deed.bits));
            clauses.push(if instruction.mnemonic() == N::Cmp {
                format!("compared {left} with {right}")
            } else {
                format!("tested {left} against {right}")
            });
        }
        if let Some(first) = deed.written.first() {
            let bytes = deed.written.iter().filter_map(|touch| {
                if let Touch::Write { new, .. } = touch { Some(*new) } else { None }
            });
            let value = bytes
                .take(4)
                .enumerate()
                .fold(0, |value, (index, byte)| value | u128::from(byte) << (8 * index));
            let name =
                self.symbols.span(first.address()).and_then(|_| self.symbols.name(first.address()));
            let place = name.filter(|_| !instruction.is_stack_instruction()).unwrap_or_else(|| {
                match instruction.stack_pointer_increment() {
                    ..0 => "the stack".into(),
                    _ => format!("address {:05X}h", first.address()),
                }
            });
            let what = if deed.written.len() > 4 {
                format!("{} bytes", deed.written.len())
            } else {
                number(value, 8 * deed.written.len() as u32)
            };
            clauses.push(format!("wrote {what} to {place}"));
        }
        let mut factory = InstructionInfoFactory::new();
        let written = factory
            .info(instruction)
            .used_registers()
            .iter()
            .filter(|used| !matches!(used.access(), OpAccess::Read | OpAccess::CondRead));
        let registers = written
            .filter_map(|used| named(used.register()))
            .filter(|&it| it != Register::Word(Reg::Sp) || !instruction.is_stack_instruction());
        let mut settings: Vec<_> = registers
            .map(|it| {
                format!(
                    "{} to {}",
                    it.name().to_uppercase(),
                    number(it.among(&deed.after, model).into(), it.bits())
                )
            })
            .collect();
        let told = if clauses.is_empty() && settings.is_empty() { FLAGS.len() } else { TOLD_FLAGS };
        let flags = (0..told)
            .map(Register::Flag)
            .filter(|flag| flag.among(&deed.before, model) != flag.among(&deed.after, model));
        settings.extend(flags.map(|flag| {
            format!("{} to {}", flag.name().to_uppercase(), flag.among(&deed.after, model))
        }));
        clauses.extend((!settings.is_empty()).then(|| format!("set {}", settings.join(", "))));
        match (instruction.mnemonic(), self.cpu().x87_stack().first()) {
            (N::Out, _) => format!(
                "sent {} to port {}",
                number(
                    named(instruction.op1_register())
                        .map_or(0, |it| it.among(&deed.before, model))
                        .into(),
                    instruction.op1_register().size() as u32 * 8
                ),
                deed.operands[0]
            ),
            _ if !clauses.is_empty() => clauses.join(", and "),
            (mnemonic, Some((0, top))) if format!("{mnemonic:?}").starts_with('F') => {
                format!("left {top:?} in ST(0)")
            }
            _ => "changed no register, flag or memory".into(),
        }
    }
}

/// `7`, `15 (000Fh)` or `FFD3h (65491 or -45)`.
fn number(value: u128, bits: u32) -> String {
    let hex = format!("{value:0digits$X}h", digits = bits as usize / 4);
    match signed(value, bits) {
        0..10 => value.to_string(),
        negative @ ..0 => format!("{hex} ({value} or {negative})"),
        _ => format!("{value} ({hex})"),
    }
}
