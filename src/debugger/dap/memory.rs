//! Memory and disassembly. A memory reference is a physical address in hexadecimal.

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Adapter;
use engine::debugger;
use machine::memory::{Linear, MEGABYTE};

/// The most instructions in one answer, and the furthest that they may start from the reference.
const MAX_INSTRUCTIONS: u64 = 10_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemoryRange {
    memory_reference: String,
    #[serde(default)]
    offset: i64,
    #[serde(default)]
    count: u64,
    #[serde(default)]
    data: String,
    #[serde(default)]
    instruction_offset: i64,
    #[serde(default)]
    instruction_count: u64,
}

pub fn reference(address: Linear) -> String {
    format!("0x{address:05X}")
}

fn unbounded_address(reference: &str, offset: i64) -> Result<i64> {
    let base = debugger::number(reference);
    Ok(base
        .with_context(|| format!("`{reference}` is not a memory reference"))?
        .saturating_add(offset))
}

pub fn address(reference: &str, offset: i64) -> Result<Linear> {
    let address = Linear::try_from(unbounded_address(reference, offset)?).ok();
    address.filter(|&address| address < MEGABYTE).context("that is outside the megabyte")
}

impl Adapter {
    pub(super) fn read_memory(&self, arguments: MemoryRange) -> Result<Value> {
        let start = unbounded_address(&arguments.memory_reference, arguments.offset)?;
        let first = Linear::try_from(start).unwrap_or(MEGABYTE);
        let addresses = (first..MEGABYTE).take(arguments.count.min(MEGABYTE.into()) as usize);
        let bytes: Vec<u8> = addresses.map(|address| self.debugger.byte(address)).collect();
        Ok(json!({
            "address": reference(first),
            "unreadableBytes": arguments.count - bytes.len() as u64,
            "data": BASE64_STANDARD.encode(bytes),
        }))
    }

    pub(super) fn write_memory(&mut self, arguments: MemoryRange) -> Result<Value> {
        let start = address(&arguments.memory_reference, arguments.offset)?;
        let bytes = BASE64_STANDARD.decode(&arguments.data).context("the data is not base64")?;
        let length = bytes.len();
        self.edit(|debugger| debugger.write_memory(start, bytes))?;
        Ok(json!({"bytesWritten": length}))
    }

    pub(super) fn disassemble(&self, arguments: MemoryRange) -> Result<Value> {
        let MemoryRange { instruction_offset: skip, instruction_count: count, .. } = arguments;
        ensure!(
            count.max(skip.unsigned_abs()) <= MAX_INSTRUCTIONS,
            "the limit is {MAX_INSTRUCTIONS} instructions"
        );
        let at = self.debugger.far(address(&arguments.memory_reference, arguments.offset)?);
        let wanted_before = skip.min(0).unsigned_abs() as usize;
        let before = self.debugger.instructions_before(at, wanted_before);
        let first = *before.first().unwrap_or(&at);

        // The client counts on getting as many as it asked for, so what cannot be read is filled in.
        let filler = (1..=wanted_before - before.len()).rev().map(|distance| {
            let address = reference(first.linear().saturating_sub(distance as Linear));
            json!({"address": address, "instruction": "??", "presentationHint": "invalid"})
        });
        let real = self.debugger.disassemble(first).skip(skip.max(0) as usize).map(|line| {
            let address = line.at.linear();
            let mut entry = json!({
                "address": reference(address),
                "instructionBytes": line.bytes,
                "instruction": line.text,
            });
            if let Some(label) = self.debugger.label_at(address) {
                entry["symbol"] = label.into();
            }
            self.add_source(&mut entry, "location", address);
            entry
        });
        Ok(json!({"instructions": Vec::from_iter(filler.chain(real).take(count as usize))}))
    }
}
