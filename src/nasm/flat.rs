//! Makes a build of NASM's flat output, its listing and its map of sections.

use super::listing::Listing;
use assembler::{Build, Diagnostic, Kind, SourceFile, SourceMap};

const SECTOR_BYTES: usize = 512;
const BOOT_SIGNATURE: [u8; 2] = [0x55, 0xAA];
const BOOT_ORIGIN: u32 = 0x7C00;
const EXE_HEADER_PARAGRAPHS: usize = 8;

pub fn build(
    image: Vec<u8>,
    section_map: &str,
    listing: &Listing,
    files: &[SourceFile],
    warnings: Vec<Diagnostic>,
) -> Build {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok();
    let mut after_heading =
        section_map.lines().skip_while(|line| !line.starts_with("-- Program origin"));
    let origin = after_heading.find_map(|line| hex(line.trim())).unwrap_or(0);
    let kind = kind_of(&image, origin);
    let header_bytes = match image.get(EXE_HEADER_PARAGRAPHS..EXE_HEADER_PARAGRAPHS + 2) {
        Some(&[low, high]) if kind == Kind::Exe => i64::from(u16::from_le_bytes([low, high])) * 16,
        _ => 0,
    };
    let mut map = SourceMap {
        files: files.to_vec(),
        origin: (kind != Kind::Exe).then_some(origin),
        has_org: listing.has_org,
        ..SourceMap::default()
    };
    for row in section_map.lines() {
        if let [_virtual_start, start, _stop, length, _class, name] =
            row.split_whitespace().collect::<Vec<_>>()[..]
            && let (Some(start), Some(length)) = (hex(start), hex(length))
            && let Some(section) = listing.sections.iter().find(|section| section.name == name)
        {
            map.place(section, files, i64::from(start) - i64::from(origin) - header_bytes, length);
        }
    }
    Build { image, kind, map: map.finish(), warnings }
}

fn kind_of(image: &[u8], origin: u32) -> Kind {
    let is_signed = image.get(SECTOR_BYTES - 2..SECTOR_BYTES) == Some(&BOOT_SIGNATURE);
    if is_signed && (image.len() == SECTOR_BYTES || origin == BOOT_ORIGIN) {
        Kind::Boot
    } else if image.starts_with(b"MZ") {
        Kind::Exe
    } else {
        Kind::Com
    }
}
