//! Expressions, for conditions, edits and questions: numbers, the source's names as its dialect reads
//! them, `[...]`, the registers and flags, and C's operators.

use std::cell::RefCell;

use anyhow::{Context, Result, ensure};

use super::place::{self, Place};
use crate::register::Register;
use crate::state::Block;
use machine::cpu::{Cpu, Reg};
use machine::devices::vga::Vga;
use machine::memory::{Far, Linear, VIDEO_WINDOW};

pub type Operation = fn(i64, i64) -> Option<i64>;

/// The machine as an expression sees it.
pub struct Scope<'a> {
    pub cpu: &'a Cpu,
    vga: Option<&'a Vga>,
    /// Reading video memory loads the latches, so a copy is read.
    vga_copy: RefCell<Option<Vga>>,
}

impl<'a> Scope<'a> {
    pub fn new(cpu: &'a Cpu, vga: Option<&'a Vga>) -> Self {
        Self { cpu, vga, vga_copy: RefCell::default() }
    }

    pub fn byte(&self, address: Linear) -> u8 {
        match self.vga.filter(|_| VIDEO_WINDOW.contains(&address)) {
            Some(vga) => {
                self.vga_copy.borrow_mut().get_or_insert_with(|| vga.clone()).read(address)
            }
            None => self.cpu.memory.peek(address),
        }
    }

    /// The block's first element.
    pub fn element(&self, block: Block) -> u64 {
        block.value(&|address| self.byte(address)) as u64
    }
}

#[derive(Clone, Debug)]
pub enum Expression {
    Number(i64),
    Register(Register),
    /// Its value is its offset, as in NASM.
    Label(Block),
    /// Its value is what it holds, as in the other dialects.
    Variable(Block),
    /// `segment:offset`, whose value is the physical address.
    Far(Box<[Self; 2]>),
    /// `[address]`, with its size if one was named.
    Memory(Option<u8>, Box<Self>),
    Binary(Operation, Box<[Self; 2]>),
}

impl Expression {
    pub fn value(&self, scope: &Scope) -> Result<i64> {
        Ok(match self {
            Self::Number(number) => *number,
            Self::Register(register) => register.read(scope.cpu).into(),
            Self::Label(block) => block.at.offset.into(),
            Self::Far(_) => self.address(scope)?.linear().into(),
            Self::Memory(..) | Self::Variable(_) => {
                let block = self.block(scope)?;
                let is_readable = scope.vga.is_some() || !VIDEO_WINDOW.contains(&block.at.linear());
                ensure!(is_readable, "a condition cannot read video memory");
                scope.element(block) as i64
            }
            Self::Binary(operation, pair) => {
                operation(pair[0].value(scope)?, pair[1].value(scope)?)
                    .context("that divides by zero or overflows")?
            }
        })
    }

    /// As an address. Without a segment it is in its label's, or in SS with BP or SP, or else in DS.
    pub fn address(&self, scope: &Scope) -> Result<Far> {
        if let Self::Far(pair) = self {
            return Ok(Far::new(pair[0].value(scope)? as u16, pair[1].value(scope)? as u16));
        }
        let offset = self.value(scope)?;
        let offset =
            place::fit(offset, 16).context("an offset has 16 bits; write SEGMENT:OFFSET")?;
        let on_stack =
            |term: &Self| matches!(term, Self::Register(Register::Word(Reg::Bp | Reg::Sp)));
        let segment = match self.label() {
            Some(label) => label.at.segment,
            None if self.find_term(&on_stack).is_some() => scope.cpu.regs.ss(),
            None => scope.cpu.regs.ds(),
        };
        Ok(Far::new(segment, offset as u16))
    }

    /// The memory that this names: a variable, a `[...]`, or the byte at an address.
    pub fn block(&self, scope: &Scope) -> Result<Block> {
        let element = |address: &Self| address.label().map(|label| label.element);
        Ok(match self {
            Self::Label(block) | Self::Variable(block) => *block,
            Self::Memory(size, address) => {
                let declared =
                    address.label().filter(|label| size.is_none_or(|size| size == label.element));
                let block =
                    Block::single(address.address(scope)?, size.or(element(address)).unwrap_or(2));
                Block { style: declared.map_or(block.style, |label| label.style), ..block }
            }
            _ => Block::single(self.address(scope)?, element(self).unwrap_or(1)),
        })
    }

    pub fn place(&self, scope: &Scope) -> Result<Place> {
        match self {
            Self::Register(register) => Ok(Place::Register(*register)),
            _ => self.block(scope).map(Place::Memory),
        }
    }

    fn label(&self) -> Option<Block> {
        match self.find_term(&|term| matches!(term, Self::Label(_))) {
            Some(Self::Label(block)) => Some(*block),
            _ => None,
        }
    }

    fn find_term(&self, is_sought: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        match self {
            Self::Binary(_, pair) | Self::Far(pair) => {
                pair.iter().find_map(|side| side.find_term(is_sought))
            }
            _ => is_sought(self).then_some(self),
        }
    }
}
