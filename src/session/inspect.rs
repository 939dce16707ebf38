//! Reads a program's file, and says what it is when it is not a DOS program.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use assembler::Files;
use nasm::HostFiles;

/// The largest program (with its overlays), disk image, batch file or `--stdin` file.
const MAX_FILE_BYTES: u64 = 64 << 20;

const FOREIGN: [(&[u8], &str); 7] = [
    (b"\x7FELF", "a Linux (ELF) program"),
    (b"\xCF\xFA\xED\xFE", "a macOS (Mach-O) program"),
    (b"\xCA\xFE\xBA\xBE", "a macOS (Mach-O) program"),
    (b"PK\x03\x04", "a ZIP archive"),
    (b"\x1F\x8B\x08", "a gzip archive"),
    (b"\x89PNG", "a PNG image"),
    (b"%PDF-", "a PDF document"),
];

/// A whole ordinary file, which may be empty.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    ensure!(!path.is_dir(), "this is a folder; name a file in it");
    within_limit(HostFiles.read(path, MAX_FILE_BYTES + 1)?)
}

/// A program's standard input, which may also be a pipe or a device.
pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    within_limit(bytes)
}

fn within_limit(bytes: Vec<u8>) -> Result<Vec<u8>> {
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "the file is too large: the limit is {} MiB",
        MAX_FILE_BYTES >> 20
    );
    Ok(bytes)
}

/// Refuses what could be nothing that lab86 runs, whatever its name. The loader looks closer.
pub fn check_not_foreign(bytes: &[u8]) -> Result<()> {
    ensure!(!bytes.is_empty(), "the file is empty");
    match FOREIGN.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        Some((_, kind)) => bail!("this is {kind}, and lab86 runs 16-bit DOS programs"),
        None => Ok(()),
    }
}
