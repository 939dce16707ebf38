//! `endless-loop`: a loop with a way out that can never be taken.
//!
//! A copy of the machine is run on. If it comes back to the very state that it began in, having
//! read nothing from outside, it will do so for ever. A loop with no way out, such as `jmp $`, is meant.

use std::collections::BTreeMap;

use iced_x86::{CpuidFeature, FlowControl, Instruction, Mnemonic as N, Register};
use machine::bios::rom::{Entry, TRAPS};
use machine::cpu::{Cause, Cpu, Interest, Observer, Registers, Verdict};
use machine::memory::{Far, Linear, ROM_AREA, Touch, VIDEO_WINDOW};
use machine::{Limits, Machine, Monitor, Stop};

use super::finding::{Bug, Kind};
use super::origins;
use super::symbols::Symbols;

/// What the BIOS changes by itself: the tick count, the keyboard's buffer and more.
const BIOS_DATA: std::ops::Range<Linear> = 0x400..0x500;
/// Interrupts leave their traces this far under the stack's top.
const UNDER_THE_STACK: u16 = 64;

/// `has_handlers` if the program has code that an interrupt may run.
pub fn check(symbols: &Symbols, machine: &Machine, steps: u64, has_handlers: bool) -> Option<Bug> {
    let mut copy = machine.rehearsal();
    copy.set_limits(Limits::default());
    let mut lap = Lap { has_handlers, ..Lap::default() };
    let stop = copy.run(copy.now() + steps, Some(&mut lap));
    if !(matches!(stop, Stop::Paused) && lap.is_closed) {
        return None;
    }
    let leaves = |&(at, branch): &(Far, Instruction)| {
        let ways = [branch.next_ip16(), branch.near_branch16()]
            .map(|offset| Far::new(at.segment, offset).linear());
        branch.flow_control() == FlowControl::ConditionalBranch
            && ways.iter().any(|&way| !lap.leads_back(symbols, copy.cpu(), way))
    };
    // The loop that never ends is the outermost; those in it, and the routines that it calls, do end.
    let exits = lap
        .run
        .values()
        .filter(|(visit, depth)| *depth == lap.outermost && leaves(visit))
        .map(|(visit, _)| visit);
    let (at, branch) =
        *exits.max_by_key(|(at, branch)| (branch.near_branch16() < at.offset, at.offset))?;
    let (at, name) = (at.linear(), format!("{:?}", branch.mnemonic()).to_lowercase());
    let name = symbols.statement(at).map_or(name, |statement| statement.operation());
    let bug = |why: &str, fix: &str| {
        Bug::new(Kind::EndlessLoop, at, format!("this `{name}` never ends its loop: {why}"), fix)
    };
    let mut others = lap
        .run
        .iter()
        .filter(|&(&address, _)| address != at)
        .map(|(&address, ((_, it), _))| (address, it));
    Some(if lap.needs_interrupts {
        let cli = origins::above(symbols, copy.cpu(), at)
            .find(|(_, it)| it.mnemonic() == N::Cli)
            .map(|(address, _)| address);
        bug(
            "it waits for something that only an interrupt changes, and interrupts are off",
            "put `sti` before the loop",
        )
        .caused_by(cli)
    } else if let Some((cause, _)) =
        others.find(|(_, it)| branch.is_loop() && origins::writes(it, Register::CX))
    {
        bug(
            "CX is changed inside it, so the count starts again each time round",
            "save CX with `push cx` and `pop cx` round that, or count in another register",
        )
        .caused_by(cause)
    } else {
        bug(
            "the program keeps coming back to the very same state",
            "change what it tests each time round, and jump back to just after the line that sets that up",
        )
    })
}

#[derive(Default)]
struct Lap {
    has_handlers: bool,
    first: Option<Registers>,
    /// Each instruction, with the least depth of calls at which it ran.
    run: BTreeMap<Linear, ((Far, Instruction), i32)>,
    depth: i32,
    outermost: i32,
    /// Each byte written, with the value that it had first.
    written: BTreeMap<Linear, u8>,
    needs_interrupts: bool,
    is_closed: bool,
    is_given_up: bool,
}

impl Lap {
    /// Whether going to `address` only skips or adds a few lines of the loop.
    fn leads_back(&self, symbols: &Symbols, cpu: &Cpu, address: Linear) -> bool {
        let mut onward = origins::onward(symbols, cpu, address)
            .take_while(|(_, it)| it.mnemonic() != N::Int || it.immediate8() == 0x10);
        self.run.contains_key(&address)
            || onward.any(|(address, _)| {
                self.run.get(&address).is_some_and(|(_, depth)| *depth == self.outermost)
            })
    }

    fn verdict(&self) -> Verdict {
        if self.is_closed || self.is_given_up { Verdict::Pause } else { Verdict::Continue }
    }
}

impl Observer for Lap {
    fn wants_every_step(&self) -> bool {
        true
    }

    fn before(&mut self, cpu: &mut Cpu, instruction: &Instruction, _: Interest) -> Verdict {
        let (at, top) = (cpu.regs.cs_ip(), cpu.regs.ss_sp());
        if ROM_AREA.contains(&at.linear()) {
            return self.verdict();
        }
        let is_scratch = |address: &Linear| {
            (top.plus(UNDER_THE_STACK.wrapping_neg()).linear()..top.plus(u16::MAX).linear() + 1)
                .contains(address)
        };
        let is_unchanged = |(address, &first): (&Linear, &u8)| {
            cpu.memory.peek(*address) == first || is_scratch(address)
        };
        self.is_closed = self.first == Some(cpu.regs) && self.written.iter().all(is_unchanged);
        self.first.get_or_insert(cpu.regs);
        let visit = self.run.entry(at.linear()).or_insert(((at, *instruction), self.depth));
        (visit.1, self.outermost) = (visit.1.min(self.depth), self.outermost.min(self.depth));
        self.depth += match instruction.flow_control() {
            _ if self.is_closed => 0,
            FlowControl::Call | FlowControl::IndirectCall => 1,
            FlowControl::Return => -1,
            _ => 0,
        };
        let is_plain = matches!(
            instruction.cpuid_features(),
            [CpuidFeature::INTEL186 | CpuidFeature::INTEL386 | CpuidFeature::INTEL8086]
        );
        self.is_given_up |= !is_plain
            || matches!(
                instruction.mnemonic(),
                N::Hlt | N::In | N::Insb | N::Insw | N::Out | N::Outsb | N::Outsw
            )
            || self.has_handlers && cpu.regs.flags.interrupt;
        self.verdict()
    }

    fn after(
        &mut self,
        cpu: &mut Cpu,
        at: Far,
        instruction: &Instruction,
        touches: &[Touch],
    ) -> Verdict {
        for touch in touches.iter().filter(|_| !ROM_AREA.contains(&at.linear())) {
            match *touch {
                Touch::Write { address, .. } if VIDEO_WINDOW.contains(&address) => {}
                Touch::Write { address, old, .. } => _ = self.written.entry(address).or_insert(old),
                Touch::Read { address } => {
                    let is_bios = BIOS_DATA.contains(&address);
                    self.is_given_up |=
                        VIDEO_WINDOW.contains(&address) || is_bios && cpu.regs.flags.interrupt;
                    self.needs_interrupts |=
                        is_bios || self.has_handlers && !instruction.is_stack_instruction();
                }
            }
        }
        self.verdict()
    }

    fn interrupted(&mut self, cpu: &mut Cpu, _: u8, cause: Cause) {
        self.is_given_up |=
            cause == Cause::Exception || !TRAPS.contains(&cpu.regs.cs_ip().linear());
    }
}

impl Monitor for Lap {
    /// Those that only show something, or only wait, tell the program nothing.
    fn service_begins(&mut self, cpu: &mut Cpu, entry: Entry) -> Verdict {
        let Entry::Vector(vector) = entry else { return self.verdict() };
        self.is_given_up |= !matches!(
            (vector, cpu.regs.ah()),
            (0x08 | 0x1C | 0x29, _) | (0x21, 0x02 | 0x09) | (0x10, 0x00..=0x02 | 0x05..=0x07 | 0x09..=0x0C | 0x0E | 0x13)
        );
        self.verdict()
    }
}
