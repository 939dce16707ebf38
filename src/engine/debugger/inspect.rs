//! What there is to see where the program stands: its calls, variables, stack and code.

use anyhow::Result;

use super::Debugger;
use super::expression::Expression;
use super::place::{Place, is_service};
use crate::state::Block;
use assembler::{Content, Label, Span, SymbolKind};
use machine::bios::rom::Entry;
use machine::cpu::calls::CallFrame;
use machine::cpu::describe::{self, Disassembler};
use machine::cpu::{Reg, decode};
use machine::memory::{Far, Linear};

/// A routine that is running, and where it has got to.
pub struct Activation {
    pub name: String,
    pub at: Far,
}

pub struct Disassembled {
    pub at: Far,
    pub bytes: String,
    pub text: String,
}

impl Debugger {
    /// Innermost first.
    pub(super) fn calls(&self) -> impl Iterator<Item = &CallFrame> {
        let top = self.cpu().regs.ss_sp();
        self.cpu().calls.live(top)
    }

    /// The innermost routine, or in a service the call of it.
    pub(super) fn own_routine(&self) -> Option<&CallFrame> {
        let in_service = is_service(self.cpu().regs.cs_ip().linear());
        self.calls().find(|frame| !in_service || !is_service(frame.caller.linear()))
    }

    /// CS:IP, or in a service the program's instruction that is waiting for it.
    pub fn position(&self) -> Far {
        let here = self.cpu().regs.cs_ip();
        self.own_routine().filter(|_| is_service(here.linear())).map_or(here, |frame| frame.caller)
    }

    /// The service that is about to run, or to go on, for [`Self::position`].
    pub(super) fn service(&self) -> Option<String> {
        let here = self.cpu().regs.cs_ip().linear();
        let frame = self.own_routine().filter(|_| is_service(here))?;
        let (start, ah) = (frame.start().linear(), frame.regs.word(Reg::Ax) >> 8);
        match Entry::at(if is_service(start) { start } else { here }) {
            Entry::Vector(vector @ 0x08..=0x0F) => Some(format!("int {vector:02X}h")),
            Entry::Vector(vector) => Some(format!("int {vector:02X}h ah={ah:02X}h")),
            Entry::Resume(_) => Some("a service".into()),
        }
    }

    /// Innermost first, and without the services.
    pub fn activations(&self) -> impl Iterator<Item = Activation> {
        let places = [self.cpu().regs.cs_ip()].into_iter();
        let places = places.chain(self.calls().map(|frame| frame.caller));
        let starts = self.calls().map(|frame| Some(frame.start())).chain([None]);
        places.zip(starts).filter(|(at, _)| !is_service(at.linear())).map(|(at, start)| {
            let start = start.filter(|start| !is_service(start.linear()));
            let name = match (self.routine_name(start.unwrap_or(at).linear()), start) {
                (Some(name), _) => name,
                (None, Some(start)) => start.to_string(),
                (None, None) => self.name.clone(),
            };
            Activation { name, at }
        })
    }

    /// The last label on code up to `address` that is not a local one.
    fn routine_name(&self, address: Linear) -> Option<String> {
        let offset = address.checked_sub(self.symbols.base)?;
        let map = &self.symbols.map;
        let (nearest, _) = map.label_before(offset)?;
        let is_procedure =
            |it: &&Label| map.symbol_of(it).is_some_and(|it| it.kind == SymbolKind::Procedure);
        let label = map
            .labels()
            .iter()
            .filter(|it| it.offset == nearest.offset)
            .find(is_procedure)
            .unwrap_or(nearest);
        let name = label.name.trim_start_matches('.').split('.').next()?;
        (label.element_size == 0 && !name.starts_with('@')).then(|| name.to_owned())
    }

    /// The source of the instruction at `address`.
    pub(super) fn code_line(&self, address: Linear) -> Option<&Span> {
        self.symbols.span(address).filter(|span| span.content == Content::Instruction)
    }

    /// `main.asm:12`, or without source `0810:0100`.
    pub fn describe_address(&self, at: Far) -> String {
        self.symbols.location(at.linear()).map_or_else(|| at.to_string(), |line| line.to_string())
    }

    /// The words from SS:SP up to the end of the segment, each with its caller if it is a return address.
    pub fn stack(&self) -> impl Iterator<Item = (Block, Option<Far>)> {
        let top = self.cpu().regs.ss_sp();
        let segment = top.linear().checked_sub(self.symbols.base + 1);
        let segment = segment.and_then(|offset| self.symbols.map.segment_at(offset));
        let end =
            segment.filter(|it| it.is_stack).map(|it| self.symbols.base + it.start + it.length);
        let slots =
            (top.offset..0xFFFF).step_by(2).map(move |offset| Far::new(top.segment, offset));
        slots.take_while(move |slot| end.is_none_or(|end| slot.linear() < end)).map(|slot| {
            let frame = self.calls().find(|frame| frame.slot() == slot);
            (Block::single(slot, 2), frame.map(|frame| frame.caller))
        })
    }

    /// An expression's value as text, and its place if it has one. A variable's name gives what it holds.
    pub fn evaluate(&self, text: &str) -> Result<(String, Option<Place>)> {
        let (expression, scope) = (self.parse(text)?, self.scope());
        let structure = self
            .variables()
            .into_iter()
            .find(|it| !it.fields.is_empty() && it.name.eq_ignore_ascii_case(text.trim()));
        if let Some(structure) = structure {
            return Ok((self.show_variable(&structure), Some(Place::Memory(structure.block))));
        }
        match expression {
            Expression::Label(block) if self.code_line(block.at.linear()).is_some() => {
                Ok((block.at.to_string(), Some(Place::Memory(block))))
            }
            Expression::Number(_) | Expression::Binary(..) => match expression.value(&scope)? {
                value @ 0.. => Ok((format!("0x{value:X} ({value})"), None)),
                negative => Ok((negative.to_string(), None)),
            },
            _ => expression.place(&scope).map(|place| (self.show(place), Some(place))),
        }
    }

    /// The instructions from `at` on, without end.
    pub fn disassemble(&self, mut at: Far) -> impl Iterator<Item = Disassembled> {
        let (cpu, mut disassembler) = (self.cpu(), Disassembler::new(self.symbols.notation()));
        std::iter::repeat_with(move || {
            let instruction = decode::at(&cpu.memory, at, cpu.model);
            let length = instruction.len().max(1);
            let bytes = describe::bytes(&cpu.memory, at, length);
            let line = Disassembled { at, bytes, text: disassembler.text(&instruction) };
            at = at.plus(length as u16);
            line
        })
    }

    /// The addresses of up to `count` instructions that lead to `end`. Code can only be read
    /// forwards, so this reads from the earliest address that falls into step with `end`.
    pub fn instructions_before(&self, end: Far, count: usize) -> Vec<Far> {
        const BYTES_EACH: usize = 6;
        let cpu = self.cpu();
        let into_image = end.linear().checked_sub(self.symbols.base).unwrap_or(Linear::MAX);
        let reach = (count * BYTES_EACH + decode::MAX_LENGTH).min(end.offset.into());
        let read_from = |distance: usize| {
            let (mut offset, mut found) = (usize::from(end.offset) - distance, Vec::new());
            while offset < usize::from(end.offset) {
                let at = Far::new(end.segment, offset as u16);
                found.push(at);
                offset += decode::at(&cpu.memory, at, cpu.model).len().max(1);
            }
            (offset == usize::from(end.offset)).then_some(found)
        };
        let distances = 1..=reach.min(into_image as usize);
        let mut found = distances.rev().take(64).find_map(read_from).unwrap_or_default();
        found.split_off(found.len().saturating_sub(count))
    }
}
