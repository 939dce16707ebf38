//! LIDATA: data written as nested repeats, as `dup` gives.

use super::record::Record;
use super::{MAX_IMAGE_BYTES, Malformed};

const MAX_NESTING: u32 = 32;

/// Each byte of the expansion, with its position in the record, which is how fixups address it.
pub fn expand(record: &mut Record) -> Result<Vec<(u16, u8)>, Malformed> {
    let size = record.rest.len();
    let mut bytes = Vec::new();
    while record.has_more() {
        expand_block(record, size, 0, true, &mut bytes)?;
    }
    Ok(bytes)
}

fn expand_block(
    record: &mut Record,
    size: usize,
    depth: u32,
    is_kept: bool,
    bytes: &mut Vec<(u16, u8)>,
) -> Result<(), Malformed> {
    let (repeats, blocks) = (record.offset()? as usize, record.word()?);
    if depth > MAX_NESTING {
        return Err("repeated data is nested too deeply");
    }
    let is_kept = is_kept && repeats != 0;
    let start = bytes.len();
    if blocks == 0 {
        let count = record.byte()?;
        let position = (size - record.rest.len()) as u16;
        let content = record.bytes(count.into())?;
        if is_kept {
            bytes.extend((position..=u16::MAX).zip(content.iter().copied()));
        }
    }
    for _ in 0..blocks {
        expand_block(record, size, depth + 1, is_kept, bytes)?;
    }
    let once = start..bytes.len();
    if once.len().saturating_mul(repeats) > (MAX_IMAGE_BYTES as usize).saturating_sub(start) {
        return Err("repeated data is larger than 1 MiB");
    }
    if !once.is_empty() {
        (1..repeats).for_each(|_| bytes.extend_from_within(once.clone()));
    }
    Ok(())
}
