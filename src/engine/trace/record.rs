//! One line of a trace, as JSON and as text.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use crate::check::Symbols;
use machine::cpu::{Model, Reg, Registers};
use machine::memory::{Linear, Touch, VIDEO_WINDOW};
use text::printable;

pub const FORMAT: &str = "lab86-trace";
pub const VERSION: u32 = 1;
/// In text, what follows this says only where in the source a line comes from.
pub const PLACE_MARK: &str = "  ; ";

const SHOWN_WRITES: usize = 4;
const SHOWN_BYTES: usize = 16;
const SHOWN_CHARACTERS: usize = 200;

/// The first line of a JSON-lines trace.
#[derive(Serialize, Deserialize)]
pub struct TraceHeader {
    pub format: String,
    pub version: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RecordKind {
    #[default]
    Instruction,
    Service,
    /// From the hardware, or an exception.
    Interrupt,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TraceRecord {
    /// How many instructions have run, this one included.
    pub step: u64,
    pub kind: RecordKind,
    /// For a service, of the instruction that called it.
    pub address: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub bytes: String,
    pub text: String,
    /// What a service answered, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// Whether it is a question that programs repeat while they wait, and took no key.
    #[serde(skip)]
    pub is_poll: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The new values of those that changed, IP aside.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub registers: BTreeMap<String, u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<Written>,
    /// All the registers, and the flags' word, as the step left them.
    #[serde(skip)]
    pub after: Option<(Registers, u16)>,
}

/// Neighbouring bytes that were written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    /// Physical.
    pub address: Linear,
    /// In hex.
    pub bytes: String,
    /// The variable that is there.
    #[serde(skip)]
    pub name: Option<String>,
}

impl TraceRecord {
    pub(super) fn note_registers(&mut self, old: &Registers, new: &Registers, model: Model) {
        self.after = Some((*new, new.flags.word(model)));
        for reg in Reg::GENERAL.into_iter().chain(Reg::SEGMENTS) {
            match old.dword(reg) ^ new.dword(reg) {
                0 => None,
                1..=0xFFFF => self.registers.insert(reg.name().into(), new.word(reg).into()),
                _ => self.registers.insert(format!("e{}", reg.name()), new.dword(reg)),
            };
        }
        if old.flags.word(model) != new.flags.word(model) {
            self.registers.insert("flags".into(), new.flags.word(model).into());
        }
    }

    /// A write that changes none of its bytes is left out. Video memory cannot be compared.
    pub(super) fn note_memory(&mut self, touches: &[Touch], symbols: &Symbols) {
        let mut bytes: BTreeMap<Linear, (u8, u8)> = BTreeMap::new();
        for touch in touches {
            if let Touch::Write { address, old, new } = *touch {
                bytes.entry(address).or_insert((old, new)).1 = new;
            }
        }
        let bytes: Vec<_> = bytes.into_iter().collect();
        for run in bytes.chunk_by(|(one, _), (next, _)| one + 1 == *next) {
            if run.iter().any(|(address, (old, new))| old != new || VIDEO_WINDOW.contains(address))
            {
                let bytes = hex(run.iter().map(|&(_, (_, new))| new));
                let address = run[0].0;
                let is_variable = symbols.span(address).is_some()
                    && !symbols
                        .map
                        .segment_at(address - symbols.base)
                        .is_some_and(|it| it.is_stack);
                self.memory.push(Written {
                    address,
                    bytes,
                    name: is_variable.then(|| symbols.name(address)).flatten(),
                });
            }
        }
    }

    /// What it is and what it answered, with nothing that depends on where or when.
    pub fn words(&self) -> String {
        match &self.result {
            Some(result) => format!("{} -> {result}", self.text),
            None => self.text.clone(),
        }
    }

    /// The same, but for where in the source it comes from.
    pub(super) fn without_place(&self) -> Self {
        Self { label: None, file: None, line: None, ..self.clone() }
    }
}

pub(super) fn hex(bytes: impl Iterator<Item = u8>) -> String {
    bytes.fold(String::new(), |mut text, byte| {
        _ = write!(text, "{byte:02X}");
        text
    })
}

impl fmt::Display for TraceRecord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { step, address, bytes, .. } = self;
        let mut line = format!("{step:>8} {address} {bytes:<12} {:<24}", self.words());
        for (name, value) in &self.registers {
            let digits = if name.len() == 3 { 8 } else { 4 };
            write!(line, " {name}={value:0digits$X}")?;
        }
        for Written { address, bytes, .. } in self.memory.iter().take(SHOWN_WRITES) {
            write!(line, " [{address:05X}]={}", printable(bytes, 2 * SHOWN_BYTES))?;
        }
        if self.memory.len() > SHOWN_WRITES {
            line.push_str(" …");
        }
        let source = self.file.as_ref().zip(self.line).map(|(file, line)| format!("{file}:{line}"));
        let place: Vec<_> = self.label.iter().chain(&source).map(String::as_str).collect();
        if place.is_empty() {
            return f.write_str(line.trim_end());
        }
        write!(f, "{line:<76}{PLACE_MARK}{}", printable(&place.join(" "), SHOWN_CHARACTERS))
    }
}
