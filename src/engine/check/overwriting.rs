//! `code-overwritten`: an instruction runs that a stray write has changed.
//!
//! A write that names a label on code, or goes through a pointer to one, is a patch. Code that has
//! had its turn may be used as a buffer, so damage counts only when it is run.

use std::collections::BTreeMap;
use std::ops::Range;

use assembler::Content;
use iced_x86::{Instruction, Register};
use machine::cpu::Cpu;
use machine::memory::{Linear, Memory, Touch, mark};

use super::contact::Contact;
use super::finding::{Bug, Kind};
use super::plots::{Plots, Referent};
use super::symbols::Symbols;

#[derive(Clone, Copy)]
struct Damage {
    by: Linear,
    /// Whether the write went through ES, while that was as the program found it.
    lacked_es: bool,
}

#[derive(Clone)]
pub struct Overwriting {
    first_es: u16,
    /// By the start of the instruction that was changed.
    damaged: BTreeMap<Linear, Damage>,
    /// Whether each instruction that has written to code meant to.
    is_meant: BTreeMap<Linear, bool>,
}

fn code(symbols: &Symbols) -> impl Iterator<Item = Range<Linear>> {
    let spans = symbols.map.spans().iter().filter(|span| span.content == Content::Instruction);
    spans.map(|span| symbols.base + span.start..symbols.base + span.end())
}

impl Overwriting {
    pub fn new(cpu: &Cpu) -> Self {
        Self { first_es: cpu.regs.es(), damaged: BTreeMap::new(), is_meant: BTreeMap::new() }
    }

    pub fn place_marks(symbols: &Symbols, memory: &mut Memory) {
        code(symbols).for_each(|range| memory.add_marks(range, mark::CHECK_WRITE));
    }

    #[inline]
    pub fn is_damaged(&self, address: Linear) -> bool {
        self.damaged.contains_key(&address)
    }

    /// The instruction at `at` has touched marked memory.
    pub fn note(
        &mut self,
        symbols: &Symbols,
        plots: &Plots,
        cpu: &mut Cpu,
        at: Linear,
        instruction: &Instruction,
        touches: &[Touch],
    ) {
        for &touch in touches {
            let Touch::Write { address, old, new } = touch else { continue };
            // Only code is marked for writes alone.
            if old == new
                || cpu.memory.marks(address) & (mark::CHECK_READ | mark::CHECK_WRITE)
                    != mark::CHECK_WRITE
            {
                continue;
            }
            let Some(span) =
                symbols.span(address).filter(|span| span.content == Content::Instruction)
            else {
                continue;
            };
            let is_meant = *self.is_meant.entry(at).or_insert_with(|| {
                let contact = Contact { symbols, plots, cpu, at, instruction, touches: &[touch] };
                let is_patch = contact.pointer().is_some_and(|it| it.referent == Referent::Other);
                // The stack has a finding of its own.
                is_patch
                    || instruction.is_stack_instruction()
                    || instruction.segment_prefix() == Register::CS
                    || symbols.span(at).is_none()
            });
            if is_meant {
                self.damaged.remove(&(symbols.base + span.start));
                cpu.memory.remove_marks(address..address + 1, mark::CHECK_WRITE);
            } else {
                let uses_es = instruction.is_string_instruction()
                    || instruction.memory_segment() == Register::ES;
                let damage =
                    Damage { by: at, lacked_es: uses_es && cpu.regs.es() == self.first_es };
                self.damaged.entry(symbols.base + span.start).or_insert(damage);
            }
        }
    }

    /// The instruction at `address` is about to run.
    pub fn check(&mut self, symbols: &Symbols, address: Linear) -> Option<Bug> {
        let Damage { by, lacked_es } = self.damaged.remove(&address)?;
        let line = symbols.location(address)?;
        let message = format!(
            "this writes over the program's own code, which then runs: line {} is no longer `{}`",
            line.line,
            line.shown_text()
        );
        let fix = match lacked_es {
            true => {
                "ES still points at the program; set it first, as with `mov ax, 0A000h` and `mov es, ax` for the screen"
            }
            false => "point the write at a variable, and keep it within that",
        };
        Some(Bug::new(Kind::CodeOverwritten, by, message, fix))
    }
}
