//! The MZ file format.

use super::image::Image;
use super::layout::Layout;
use crate::Diagnostic;

const SIGNATURE: u16 = u16::from_le_bytes(*b"MZ");
const PAGE_BYTES: usize = 512;
const PARAGRAPH_BYTES: usize = 16;
const RELOCATION_TABLE: usize = 0x1E;
const ALL_FREE_MEMORY: u16 = 0xFFFF;

/// A segment and an offset.
pub type Pointer = (u16, u16);

pub fn write(image: &Image, layout: &Layout, (cs, ip): Pointer) -> Result<Vec<u8>, Diagnostic> {
    let relocations = u16::try_from(image.relocations.len()).map_err(|_| {
        Diagnostic::error(
            "the program has more than the 65,535 segment references that an .exe can hold",
        )
    })?;
    let header_bytes =
        (RELOCATION_TABLE + 4 * image.relocations.len()).next_multiple_of(PAGE_BYTES);
    let file_bytes = header_bytes + image.bytes.len();
    let reserved_paragraphs = (layout.size as usize - image.bytes.len()).div_ceil(PARAGRAPH_BYTES);
    let stack = layout.segments.iter().find(|segment| segment.is_stack);
    let (ss, sp) = stack.map_or((0, 0), |stack| {
        (stack.frame, (stack.start % 16 + stack.length).min(0x1_0000) as u16)
    });
    let (checksum, overlay, unused) = (0, 0, 0);
    let header = [
        SIGNATURE,
        (file_bytes % PAGE_BYTES) as u16,
        file_bytes.div_ceil(PAGE_BYTES) as u16,
        relocations,
        (header_bytes / PARAGRAPH_BYTES) as u16,
        u16::try_from(reserved_paragraphs).unwrap_or(ALL_FREE_MEMORY),
        ALL_FREE_MEMORY,
        ss,
        sp,
        checksum,
        ip,
        cs,
        RELOCATION_TABLE as u16,
        overlay,
        unused,
    ];
    let table = image
        .relocations
        .iter()
        .flat_map(|entry| [(entry.linear % 16) as u16, (entry.linear / 16) as u16]);
    let mut file: Vec<u8> = header.into_iter().chain(table).flat_map(u16::to_le_bytes).collect();
    file.resize(header_bytes, 0);
    file.extend_from_slice(&image.bytes);
    Ok(file)
}
