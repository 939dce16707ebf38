//! Every mnemonic with its forms. Where several forms fit, the first is taken.

mod control;
mod integer;
mod system;
mod x87;

use std::sync::LazyLock;

use super::Processor;
use super::branch::Branch;
use super::template::{Template, form};
use crate::atoms::FastMap;

/// The names of each condition, in the order of its number.
const CONDITIONS: [&str; 16] = [
    "o", "no", "b c nae", "ae nb nc", "e z", "ne nz", "be na", "a nbe", "s", "ns", "p pe", "np po",
    "l nge", "ge nl", "le ng", "g nle",
];

const MOST_MNEMONICS: usize = 448;

static MNEMONICS: LazyLock<MnemonicTable> = LazyLock::new(|| {
    // Growing would copy and hash them again, at every start.
    let by_name = FastMap::with_capacity_and_hasher(MOST_MNEMONICS, Default::default());
    let mut table = MnemonicTable { entries: Vec::with_capacity(MOST_MNEMONICS), by_name };
    integer::add_to(&mut table);
    control::add_to(&mut table);
    system::add_to(&mut table);
    x87::add_to(&mut table);
    table
});

/// How an instruction takes the `wait` that an 8087 needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Waiting {
    #[default]
    Never,
    On8087,
    Always,
}

#[derive(Debug, Default)]
pub struct Forms {
    name: String,
    pub templates: Vec<Template>,
    /// How it takes a label.
    pub branch: Option<Branch>,
    pub waiting: Waiting,
}

struct MnemonicTable {
    entries: Vec<Forms>,
    by_name: FastMap<Box<[u8]>, usize>,
}

impl MnemonicTable {
    fn add(&mut self, name: &str, templates: &[Template]) -> &mut Forms {
        let index = self.entries.len();
        self.by_name.insert(name.as_bytes().into(), index);
        self.entries.push(Forms {
            name: name.into(),
            templates: templates.into(),
            ..Forms::default()
        });
        &mut self.entries[index]
    }

    /// Instructions without operands.
    fn add_plain(&mut self, processor: Processor, opcodes: &[(&str, u32)]) {
        for &(name, opcode) in opcodes {
            self.add(name, &[form(&[], opcode).since(processor)]);
        }
    }
}

/// Each name of each condition after `stem`, with the condition's number.
fn conditional(stem: &str) -> impl Iterator<Item = (String, u32)> {
    CONDITIONS.iter().zip(0..).flat_map(move |(names, number)| {
        names.split(' ').map(move |name| ([stem, name].concat(), number))
    })
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mnemonic(pub(super) &'static Forms);

impl Mnemonic {
    pub fn named(lower_case: &[u8]) -> Option<Self> {
        let table = &*MNEMONICS;
        table.by_name.get(lower_case).map(|&index| Self(&table.entries[index]))
    }

    /// The commonest come first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        MNEMONICS.entries.iter().map(|forms| &*forms.name)
    }

    pub fn name(self) -> &'static str {
        &self.0.name
    }

    /// The first that has any form of it.
    pub fn processor(self) -> Processor {
        self.0.templates.iter().map(|form| form.processor).min().unwrap_or(Processor::I8086)
    }

    /// Whether it is a jump, call or loop.
    pub fn is_branch(self) -> bool {
        self.0.branch.is_some()
    }
}
