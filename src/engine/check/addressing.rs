//! `missing-org` and `ds-not-set`: labels that are not where the program's addresses say.

use super::finding::{Bug, Kind};
use super::plots::{Plots, Referent};
use super::symbols::Symbols;
use assembler::{Dialect, OperandView, SymbolKind};
use iced_x86::{
    FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register,
};
use machine::Machine;
use machine::cpu::{Cpu, Reg, decode};
use machine::memory::{Far, Linear};
use std::collections::BTreeSet;

/// How long a program that leaves DS alone is followed, instruction by instruction.
const PATIENCE: u64 = 200_000;
/// The functions of INT 21h that take an address in DS:DX.
const TAKE_DS_DX: [u8; 17] = [
    0x09, 0x0A, 0x1A, 0x25, 0x39, 0x3A, 0x3B, 0x3C, 0x3D, 0x3F, 0x40, 0x41, 0x43, 0x4B, 0x4E, 0x56,
    0x5B,
];

/// The segment that `.data` opens.
const SIMPLIFIED_DATA: &str = "_DATA";

fn holds_address(symbols: &Symbols, address: Linear) -> bool {
    symbols.span(address).is_some_and(|span| span.holds_address)
}

/// Where a flat image is, which its `org` must agree with.
#[derive(Clone, Copy)]
pub struct Loading {
    /// A .com program's PSP, or 0 for a boot sector.
    pub segment: u16,
    offset: u32,
}

impl Loading {
    pub fn of(machine: &Machine) -> Option<Self> {
        let regs = &machine.cpu().regs;
        match machine.dos() {
            Some(_) => (regs.cs_ip() == Far::new(regs.ds(), 0x100))
                .then_some(Self { segment: regs.ds(), offset: 0x100 }),
            None => Some(Self { segment: 0, offset: machine.image_base() }),
        }
    }

    pub fn is_com(self) -> bool {
        self.segment != 0
    }

    /// Whether the instruction uses an address that the wrong origin has spoilt.
    pub fn spoils(self, symbols: &Symbols, address: Linear, instruction: &Instruction) -> bool {
        // A boot sector with another `org` moves itself there, and one with none may jump to 07C0:label.
        symbols.map.origin().is_some_and(|origin| origin != self.offset)
            && (self.is_com() || !symbols.map.has_org() && symbols.operands(address).any(|it| names_data(symbols, it)))
            && holds_address(symbols, address)
            // Programs make up for the origin by adding it, or by a distance that they keep in BP.
            && !symbols.operands(address).any(|operand| adds(self.offset, operand))
            && instruction.mnemonic() != Mnemonic::Sub
            && instruction.memory_base() != Register::BP
    }

    /// The instruction at `at` is about to use such an address. If it only loads it for DOS, the bug shows at the `int`.
    pub fn missing_org(
        self,
        symbols: &Symbols,
        cpu: &Cpu,
        at: Linear,
        instruction: &Instruction,
    ) -> Bug {
        let loads_dx = instruction.op0_register() == Register::DX
            && (instruction.mnemonic() == Mnemonic::Lea
                || instruction.op1_kind() != OpKind::Memory);
        let mut next = symbols.instructions(cpu, symbols.spans_around(at).1.iter().take(5));
        let call = next
            .find(|(_, next)| next.flow_control() != FlowControl::Next)
            .filter(|(_, next)| loads_dx && next.mnemonic() == Mnemonic::Int);
        let origin = symbols.map.origin().unwrap_or(0);
        let (loader, offset) = (
            if self.is_com() { "DOS loads a .com program" } else { "the BIOS loads a boot sector" },
            self.offset,
        );
        let message =
            format!("the label's address is counted from {origin:X}h, but {loader} at {offset:X}h");
        let fix = if symbols.map.has_org() {
            format!("change the `org` to `org {offset:X}h`")
        } else {
            format!("put `org {offset:X}h` at the top of the file")
        };
        let bug = Bug::new(Kind::MissingOrg, call.map_or(at, |(address, _)| address), message, fix)
            .caused_by(at);
        if self.is_com() { bug } else { bug.newer() }
    }
}

fn names_data(symbols: &Symbols, operand: OperandView) -> bool {
    operand
        .symbols()
        .any(|symbol| symbols.map.label(&symbol.name).is_some_and(|label| label.length > 0))
}

fn names_an_address(operand: OperandView) -> bool {
    use SymbolKind::{External, Label, Procedure, Variable};
    operand.symbols().any(|symbol| matches!(symbol.kind, Label | Variable | Procedure | External))
}

fn adds(origin: u32, operand: OperandView) -> bool {
    let constants = operand.symbols().filter(|symbol| symbol.kind == SymbolKind::Constant);
    let mut numbers =
        operand.numbers().map(|(value, _)| value).chain(constants.filter_map(|it| it.value));
    names_an_address(operand) && numbers.any(|value| value == i64::from(origin))
}

/// The string instructions that reach a variable through ES, in an .exe that nowhere sets it.
pub fn lacking_es(symbols: &Symbols, plots: &Plots, cpu: &Cpu) -> Vec<(Linear, Bug)> {
    let spans = if symbols.map.segments().is_empty() { &[] } else { symbols.map.spans() };
    let code = || symbols.instructions(cpu, spans.iter());
    if code().any(|(_, it)| {
        it.op0_register() == Register::ES && it.mnemonic() != Mnemonic::Push
            || it.mnemonic() == Mnemonic::Les
    }) {
        return Vec::new();
    }
    let strings = code().filter(|(_, it)| it.op_kinds().any(|kind| kind == OpKind::MemoryESDI));
    let bug = |(at, _)| {
        plots
            .pointer(symbols, cpu, at, Register::DI)
            .filter(|it| it.referent != Referent::Other)?;
        let message = "this reaches DI's variable through ES, which still points at the PSP, not at the program's data";
        Some((
            at,
            Bug::new(
                Kind::DsNotSet,
                at,
                message,
                "put `mov es, ax` after the `mov ds, ax` at the start",
            )
            .newer(),
        ))
    };
    strings.filter_map(bug).collect()
}

/// Follows an .exe from its start for as long as DS points at the PSP.
#[derive(Clone, Debug)]
pub struct UnsetDs {
    psp: u16,
    start: Linear,
    /// A bit for each general register that holds a label's offset.
    pointers: u8,
    /// The offsets of labels that were pushed, which a routine may load from the stack.
    pushed: BTreeSet<u16>,
}

impl UnsetDs {
    pub fn at_start(symbols: &Symbols, cpu: &Cpu) -> Option<Self> {
        let applies = symbols.has_source()
            && !symbols.map.segments().is_empty()
            && cpu.regs.cs() != cpu.regs.ds();
        applies.then(|| Self {
            psp: cpu.regs.ds(),
            start: cpu.regs.cs_ip().linear(),
            pointers: 0,
            pushed: BTreeSet::new(),
        })
    }

    pub fn is_over(&self, cpu: &Cpu) -> bool {
        cpu.regs.ds() != self.psp || cpu.clock > PATIENCE
    }

    fn is_pointer(&self, register: Register) -> bool {
        register.is_gpr16() && self.pointers & 1 << decode::register(register) as u8 != 0
    }

    /// The instruction at `at` is about to run.
    pub fn check(
        &mut self,
        symbols: &Symbols,
        cpu: &Cpu,
        at: Linear,
        instruction: &Instruction,
    ) -> Option<Bug> {
        let mut factory = InstructionInfoFactory::new();
        let info = factory.info(instruction);
        let names_label = holds_address(symbols, at);
        let has_immediate = instruction.op_kinds().any(|kind| kind == OpKind::Immediate16);
        let reaches_variable = info.used_memory().iter().any(|memory| {
            memory.segment() == Register::DS
                && ((names_label && !has_immediate)
                    || self.is_pointer(memory.base())
                    || self.is_pointer(memory.index())
                    || symbols.operands(at).next().is_some_and(names_an_address))
        });
        let is_dos_call =
            instruction.mnemonic() == Mnemonic::Int && instruction.immediate8() == 0x21;
        let passes_variable =
            is_dos_call && TAKE_DS_DX.contains(&cpu.regs.ah()) && self.is_pointer(Register::DX);

        if instruction.mnemonic() == Mnemonic::Push {
            let register =
                Some(instruction.op0_register()).filter(|&register| self.is_pointer(register));
            self.pushed.extend(register.map(|register| cpu.regs.word(decode::register(register))));
            self.pushed.extend((names_label && has_immediate).then(|| instruction.immediate16()));
        }
        let top_or_argument = match instruction.mnemonic() {
            Mnemonic::Pop => Some(cpu.regs.ss_sp()),
            Mnemonic::Mov if instruction.memory_base() == Register::BP => {
                Some(decode::memory_operand(instruction, &cpu.regs))
            }
            _ => None,
        };
        let is_move = instruction.mnemonic() == Mnemonic::Mov;
        let loads_pointer = (names_label
            && (is_move && has_immediate || instruction.mnemonic() == Mnemonic::Lea))
            || (is_move && self.is_pointer(instruction.op1_register()))
            || top_or_argument.is_some_and(|at| self.pushed.contains(&cpu.memory.peek_word(at)));
        for used in info
            .used_registers()
            .iter()
            .filter(|used| used.access() == OpAccess::Write && used.register().is_gpr())
        {
            let bit = 1 << decode::register(used.register().full_register32()) as u8;
            self.pointers = if loads_pointer { self.pointers | bit } else { self.pointers & !bit };
        }
        self.pointers &= !(1 << Reg::Sp as u8);

        (reaches_variable || passes_variable).then(|| {
            let data = symbols
                .map
                .segments()
                .iter()
                .find(|segment| segment.name.to_ascii_lowercase().contains("data"));
            let name = match data.map_or("data", |segment| &segment.name) {
                SIMPLIFIED_DATA if symbols.dialect() != Dialect::Nasm => "@data",
                name => name,
            };
            let fix = format!("begin with `mov ax, {name}` and `mov ds, ax`");
            Bug::new(
                Kind::DsNotSet,
                at,
                "a variable is used while DS still points at the PSP, not at the program's data",
                fix,
            )
            .caused_by(self.start)
        })
    }
}
