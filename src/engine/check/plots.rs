//! Where each variable lies, and which one an instruction or a pointer means.

use std::collections::BTreeMap;
use std::ops::Range;

use assembler::{Content, OperandView, Spelling, SymbolKind};
use iced_x86::{Instruction, Mnemonic as N, OpKind, Register};
use machine::cpu::Cpu;
use machine::memory::Linear;

use super::origins;
use super::symbols::Symbols;

/// A variable's bytes.
#[derive(Debug)]
pub struct Plot {
    pub name: String,
    pub range: Range<Linear>,
    pub element: u32,
    pub is_text: bool,
    /// With several labels, one may stand for more than these bytes.
    pub has_aliases: bool,
    /// Whether any statement names it, and whether one does so for its address.
    pub is_named: bool,
    pub is_pointed_at: bool,
}

impl Plot {
    pub fn count(&self) -> u32 {
        self.range.len() as u32 / self.element
    }

    pub fn is_scalar(&self) -> bool {
        self.count() <= 1
    }
}

/// What a label stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// An index into [`Plots::all`].
    Variable(usize),
    /// Code, or nothing.
    Other,
}

/// What a register was pointed at.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub referent: Referent,
    pub loaded_at: Linear,
    /// Whether nothing else can have happened to the register since.
    pub is_certain: bool,
    /// Whether a distance was added to the label.
    pub is_moved: bool,
}

#[derive(Debug, Default)]
pub struct Plots {
    /// In the order of their addresses.
    pub all: Vec<Plot>,
    /// A name that two modules use for different things has none.
    by_name: BTreeMap<String, Option<Referent>>,
}

impl Plots {
    pub fn new(symbols: &Symbols) -> Self {
        let (map, mut plots) = (&symbols.map, Self::default());
        for labels in map.labels().chunk_by(|a, b| a.offset == b.offset) {
            let (label, start) = (&labels[labels.len() - 1], symbols.base + labels[0].offset);
            let is_variable =
                label.length > 0 && !map.segment_at(label.offset).is_some_and(|it| it.is_stack);
            let referent =
                if is_variable { Referent::Variable(plots.all.len()) } else { Referent::Other };
            for label in labels {
                plots
                    .by_name
                    .entry(label.name.clone())
                    .and_modify(|known| *known = None)
                    .or_insert(Some(referent));
            }
            plots.all.extend(is_variable.then(|| Plot {
                name: label.name.clone(),
                range: start..start + label.length,
                element: label.element_size.max(1).into(),
                is_text: symbols.has_string(start) || symbols.has_string(start + label.length - 1),
                has_aliases: labels.len() > 1,
                is_named: false,
                is_pointed_at: false,
            }));
        }
        for span in map.spans().iter().filter(|span| span.holds_address) {
            let Some(statement) = map.statement(span) else { continue };
            for operand in statement.operands() {
                let takes_address = span.content != Content::Instruction
                    || statement.operation() == "lea"
                    || is_address(symbols, operand);
                for symbol in operand.symbols() {
                    if let Some(&Some(Referent::Variable(index))) = plots.by_name.get(&symbol.name)
                    {
                        plots.all[index].is_named = true;
                        plots.all[index].is_pointed_at |= takes_address;
                    }
                }
            }
        }
        plots
    }

    pub fn index_at(&self, address: Linear) -> Option<usize> {
        let index = self.all.partition_point(|plot| plot.range.end <= address);
        self.all.get(index).filter(|plot| plot.range.start <= address).map(|_| index)
    }

    pub fn at(&self, address: Linear) -> Option<&Plot> {
        self.index_at(address).map(|index| &self.all[index])
    }

    /// What is at `address`, in words.
    pub fn describe(&self, symbols: &Symbols, address: Linear) -> String {
        match (self.at(address), symbols.content(address)) {
            (Some(plot), _) => format!("`{}`", plot.name),
            (_, Some(Content::Instruction)) => "the code".into(),
            _ => "memory that is no variable's".into(),
        }
    }

    /// What the operand names, if that is one label.
    pub fn named_in(&self, operand: OperandView) -> Option<Referent> {
        use SymbolKind::{External, Label, Procedure, Variable};
        let mut labels = operand
            .symbols()
            .filter(|symbol| matches!(symbol.kind, Label | Variable | Procedure | External));
        let only = labels
            .next()
            .filter(|_| labels.next().is_none() && operand.spelling != Spelling::Segment)?;
        *self.by_name.get(&only.name)?
    }

    /// What the instruction at `at` names in its memory operand, or else for its address.
    pub fn named_by(&self, symbols: &Symbols, at: Linear, as_address: bool) -> Option<Referent> {
        symbols.span(at).filter(|span| span.holds_address)?;
        symbols
            .operands(at)
            .filter(|&operand| is_address(symbols, operand) == as_address)
            .find_map(|operand| self.named_in(operand))
    }

    /// The label whose address the instruction at `at` puts in its first operand, or adds to it.
    pub fn taken_by(
        &self,
        symbols: &Symbols,
        at: Linear,
        instruction: &Instruction,
    ) -> Option<Referent> {
        self.named_by(symbols, at, instruction.mnemonic() != N::Lea)
    }

    /// What `register` points at as the instruction at `at` begins, going by the lines above it.
    pub fn pointer(
        &self,
        symbols: &Symbols,
        cpu: &Cpu,
        at: Linear,
        mut register: Register,
    ) -> Option<Aim> {
        let (mut is_certain, mut is_moved, mut below) = (true, false, at);
        for (address, instruction) in origins::above(symbols, cpu, at)
            .take_while(|(_, it)| !matches!(it.mnemonic(), N::Ret | N::Retf | N::Iret))
        {
            is_certain &= symbols.label_at(below).is_none() && instruction.mnemonic() != N::Call;
            below = address;
            if !origins::writes(&instruction, register) || instruction.is_string_instruction() {
                continue;
            }
            match (instruction.mnemonic(), self.taken_by(symbols, address, &instruction)) {
                (N::Mov | N::Lea | N::Add, Some(referent)) => {
                    is_moved |= symbols
                        .operands(address)
                        .any(|it| it.numbers().next().is_some() || it.symbols().count() > 1);
                    return Some(Aim { referent, loaded_at: address, is_certain, is_moved });
                }
                (N::Inc | N::Dec, _) => {}
                // What is added may be the pointer, and the register only a distance.
                (N::Add | N::Sub, None) => {
                    (is_certain, is_moved) =
                        (is_certain && instruction.op1_kind() != OpKind::Memory, true)
                }
                (N::Mov, _) if instruction.op1_register().is_gpr16() => {
                    register = instruction.op1_register()
                }
                _ => return None,
            }
        }
        None
    }
}

/// Whether the operand is a label's address, rather than what is there.
fn is_address(symbols: &Symbols, operand: OperandView) -> bool {
    let is_on_code = || operand.symbols().all(|symbol| symbol.kind != SymbolKind::Variable);
    match operand.spelling {
        Spelling::Offset => true,
        Spelling::Bare => symbols.dialect() == assembler::Dialect::Nasm || is_on_code(),
        _ => false,
    }
}
