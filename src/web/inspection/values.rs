//! Registers, variables, the stack and memory, as values that the user can point at.

use anyhow::{Context, Result};
use engine::debugger::{Block, Debugger, FLAGS, Place, Register};
use engine::state::{Radix, Style, Variable};
use machine::cpu::Reg;
use machine::memory::Far;
use serde::{Deserialize, Serialize};
use text::cp437;
use tsify::Tsify;

const MAX_VARIABLES: usize = 300;
const MAX_ELEMENTS: u32 = 48;
const STACK_ROWS: usize = 32;
const MEMORY_ROWS: u16 = 16;
const MEMORY_COLUMNS: u16 = 8;

/// Where a value is.
#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(untagged)]
pub enum Spot {
    Register { register: String },
    Memory { segment: u16, offset: u16, element: u8, length: u32 },
}

impl Spot {
    pub fn place(&self) -> Result<Place> {
        Ok(match *self {
            Self::Register { ref register } => {
                Place::Register(Register::named(register).context("no such register")?)
            }
            Self::Memory { segment, offset, element, length } => {
                let style = if length > element.into() { Style::Text } else { Style::Unsigned };
                Place::Memory(Block {
                    at: Far::new(segment, offset),
                    element: element.max(1),
                    length,
                    style,
                })
            }
        })
    }
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Value {
    pub name: String,
    pub text: String,
    pub has_changed: bool,
    pub spot: Spot,
}

#[derive(Serialize, Tsify)]
pub struct Row {
    pub heading: String,
    pub values: Vec<Value>,
    pub remark: String,
}

fn in_register(debugger: &Debugger, register: Register) -> Value {
    Value {
        name: register.name().to_uppercase(),
        text: format!("{:01$X}", debugger.register(register), register.bits() as usize / 4),
        has_changed: debugger.has_changed(Place::Register(register)),
        spot: Spot::Register { register: register.name() },
    }
}

fn in_memory(debugger: &Debugger, name: String, block: Block, text: String) -> Value {
    let Block { at: Far { segment, offset }, element, length, .. } = block;
    Value {
        name,
        text,
        has_changed: debugger.has_changed(Place::Memory(block)),
        spot: Spot::Memory { segment, offset, element, length },
    }
}

/// AX to DX, each with its halves and its value in decimal.
pub fn main_registers(debugger: &Debugger) -> Vec<Row> {
    let row = |reg: Reg| {
        let [high, low] =
            [reg as usize + 4, reg as usize].map(|index| Register::Byte(Reg::GENERAL[index]));
        let value = debugger.register(Register::Word(reg)) as u16;
        Row {
            heading: reg.name().to_uppercase(),
            values: [Register::Word(reg), high, low].map(|it| in_register(debugger, it)).into(),
            remark: if (value as i16) < 0 {
                format!("{value} or {}", value as i16)
            } else {
                value.to_string()
            },
        }
    };
    [Reg::Ax, Reg::Bx, Reg::Cx, Reg::Dx].map(row).into()
}

/// The 386's take room only when they hold something.
pub fn other_registers(debugger: &Debugger) -> Vec<Value> {
    use Reg::*;
    let usual =
        [Si, Di, Bp, Sp, Cs, Ds, Es, Ss].map(Register::Word).into_iter().chain([Register::Ip]);
    let segments =
        [Fs, Gs].map(Register::Word).into_iter().filter(|&it| debugger.register(it) != 0);
    let wide =
        Reg::GENERAL.map(Register::Dword).into_iter().filter(|&it| debugger.register(it) > 0xFFFF);
    usual.chain(segments).chain(wide).map(|it| in_register(debugger, it)).collect()
}

pub fn flags(debugger: &Debugger) -> Vec<Value> {
    (0..FLAGS.len()).map(|index| in_register(debugger, Register::Flag(index))).collect()
}

/// A string is one value, and an array a value for each element.
pub fn variables(debugger: &Debugger) -> Vec<Row> {
    let (byte, radix) = (|address| debugger.byte(address), debugger.radix());
    let row = |(name, block): (String, Block)| {
        let value = |name, part: Block| {
            in_memory(debugger, name, part, part.list(&byte, radix, MAX_ELEMENTS))
        };
        let is_whole = block.count() <= 1 || block.is_text_in(radix);
        let elements = (0..block.count().min(MAX_ELEMENTS)).map(|index| {
            value(format!("{name}[{}]", index * u32::from(block.element)), block.nth(index))
        });
        let unshown = if is_whole { 0 } else { block.count().saturating_sub(MAX_ELEMENTS) };
        Row {
            values: if is_whole { vec![value(name.clone(), block)] } else { elements.collect() },
            remark: if unshown > 0 { format!("and {unshown} more") } else { String::new() },
            heading: name,
        }
    };
    debugger.variables().iter().flat_map(Variable::parts).take(MAX_VARIABLES).map(row).collect()
}

pub fn stack(debugger: &Debugger) -> Vec<Row> {
    let row = |(slot, caller): (Block, Option<Far>)| Row {
        heading: slot.at.to_string(),
        values: vec![in_memory(
            debugger,
            slot.at.to_string(),
            slot,
            format!("{:04X}", debugger.element(slot)),
        )],
        remark: match caller {
            Some(at) => format!("returns after {}", debugger.describe_address(at)),
            None => slot.spell(debugger.element(slot).into(), Radix::Signed),
        },
    };
    debugger.stack().take(STACK_ROWS).map(row).collect()
}

#[derive(Serialize, Tsify)]
pub struct MemoryPage {
    pub rows: Vec<Row>,
    /// The addresses of the pages on either side.
    pub previous: String,
    pub next: String,
    /// Why the address was not understood.
    pub error: Option<String>,
}

pub fn memory(debugger: &Debugger, address: &str) -> MemoryPage {
    let asked = Some(address.trim()).filter(|it| !it.is_empty()).map(|it| debugger.block(it));
    let first_variable =
        || debugger.variables().first().map_or(debugger.position(), |it| it.block.at);
    let top = asked
        .as_ref()
        .and_then(|it| it.as_ref().ok())
        .map_or_else(first_variable, |block| block.at);
    let row = |row: u16| {
        let places = (0..MEMORY_COLUMNS).map(|column| top.plus(row * MEMORY_COLUMNS + column));
        let byte = |at: Far| debugger.byte(at.linear());
        Row {
            heading: top.plus(row * MEMORY_COLUMNS).to_string(),
            values: places
                .clone()
                .map(|at| {
                    in_memory(
                        debugger,
                        at.to_string(),
                        Block::single(at, 1),
                        format!("{:02X}", byte(at)),
                    )
                })
                .collect(),
            remark: places
                .map(|at| if byte(at) < b' ' { '·' } else { cp437::to_char(byte(at)) })
                .collect(),
        }
    };
    let size = MEMORY_ROWS * MEMORY_COLUMNS;
    MemoryPage {
        rows: (0..MEMORY_ROWS).map(row).collect(),
        previous: top.plus(size.wrapping_neg()).to_string(),
        next: top.plus(size).to_string(),
        error: asked.and_then(Result::err).map(|error| format!("{error:#}")),
    }
}
