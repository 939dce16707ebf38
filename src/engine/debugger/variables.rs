//! The variables that are in sight where the program stands, and their values as text.

use anyhow::{Context, Result};
use machine::cpu::Reg;

use super::Debugger;
use super::place::Place;
use crate::state::{Block, Radix, Style, Variable, show_number};

/// How much of an array or a string its summary shows.
const SUMMARY_ELEMENTS: u32 = 48;

impl Debugger {
    /// The running procedure's arguments and locals, and then the program's own.
    pub fn variables(&self) -> Vec<Variable> {
        let here = self.position().linear().wrapping_sub(self.symbols.base);
        let frame = self.cpu().regs.far(Reg::Ss, Reg::Bp);
        let locals = self.symbols.map.locals_at(here).filter_map(|symbol| {
            let declared = symbol.data_type.as_deref();
            let element =
                declared.and_then(|it| u8::try_from(it.element_size).ok()).unwrap_or(2).max(1);
            let length = declared.map_or(0, |it| it.size()).max(element.into());
            let block =
                Block { length, ..Block::single(frame.plus(symbol.value? as u16), element) };
            Some(Variable::typed(&symbol.name, block, declared, &|_| Style::Unsigned))
        });
        locals.chain(self.globals.iter().cloned()).collect()
    }

    pub fn radix(&self) -> Radix {
        self.radix
    }

    pub fn set_radix(&mut self, radix: Radix) {
        self.radix = radix;
    }

    pub(super) fn choose_radix(&mut self, name: &str) -> Result<String> {
        let chosen = Radix::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, radix)| radix);
        self.radix = chosen.with_context(|| {
            format!("write `radix` and one of {}", Radix::NAMES.map(|(name, _)| name).join(", "))
        })?;
        Ok(format!("variables show as {name}"))
    }

    pub fn show_variable(&self, variable: &Variable) -> String {
        let scope = self.scope();
        match variable.fields.is_empty() {
            true => self.show(Place::Memory(variable.block)),
            false => variable.summary(&|address| scope.byte(address), self.radix, SUMMARY_ELEMENTS),
        }
    }

    pub fn show(&self, place: Place) -> String {
        let scope = self.scope();
        let byte = |address| scope.byte(address);
        match place {
            Place::Register(register) => {
                show_number(register.read(self.cpu()).into(), register.bits())
            }
            Place::Memory(block)
                if block.count() <= 1
                    && self.radix == Radix::AsDeclared
                    && matches!(block.style, Style::Unsigned | Style::Text) =>
            {
                show_number(block.value(&byte), u32::from(block.element.min(16)) * 8)
            }
            Place::Memory(block) => block.list(&byte, self.radix, SUMMARY_ELEMENTS),
        }
    }
}
