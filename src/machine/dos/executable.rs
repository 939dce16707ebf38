//! The two forms of a program's file: a flat .com, and an .exe with an MZ header.

use super::psp::MAX_TAIL;
use crate::memory::Far;
use std::fmt;

/// A segment, less the PSP.
const MAX_COM_SIZE: usize = 0xFF00;
const MZ_HEADER_SIZE: usize = 0x1C;
const PAGE: usize = 512;
/// A Windows or OS/2 file whose DOS part is shorter holds only a refusal to run.
const MAX_STUB_SIZE: usize = 0x1000;

/// Why the first program cannot start. It reads on from the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    Empty,
    Text,
    /// A program for this other system.
    Foreign(&'static str),
    OversizedCom {
        size: usize,
    },
    Truncated {
        size: usize,
        expected: usize,
    },
    BadHeader,
    NotEnoughMemory {
        needed: usize,
    },
    TailTooLong {
        length: usize,
    },
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "the file is empty; build or copy it again"),
            Self::Text => write!(
                f,
                "this is text, not a DOS program; name a source .asm and a batch file .bat"
            ),
            Self::Foreign(system) => write!(
                f,
                "this is {system} program, not a DOS one; build it as a 16-bit .com or .exe"
            ),
            Self::OversizedCom { size } => write!(
                f,
                "the file is too large: it has {size} bytes and a .com holds {MAX_COM_SIZE}; link it as an .exe"
            ),
            Self::Truncated { size, expected } => write!(
                f,
                "the .exe is truncated: it has {size} bytes of {expected}; link or copy it again"
            ),
            Self::BadHeader => {
                write!(
                    f,
                    "the .exe's header is damaged: it leaves no program; link or copy it again"
                )
            }
            Self::NotEnoughMemory { needed } => write!(
                f,
                "the program needs {} KiB, which is more memory than DOS has free of its 640; make its data smaller",
                needed.div_ceil(1024)
            ),
            Self::TailTooLong { length } => write!(
                f,
                "the arguments take {length} characters and DOS allows {MAX_TAIL}; shorten them"
            ),
        }
    }
}

impl std::error::Error for LoadError {}

pub struct Executable<'a> {
    /// What is loaded.
    pub image: &'a [u8],
    /// The room that the image takes.
    pub paragraphs: u32,
    pub header: Option<MzHeader>,
}

/// Segments count from the start of the image.
pub struct MzHeader {
    pub min_extra: u16,
    pub max_extra: u16,
    pub stack: Far,
    pub entry: Far,
    pub relocations: Vec<Far>,
}

fn is_mz(file: &[u8]) -> bool {
    file.starts_with(b"MZ") || file.starts_with(b"ZM")
}

fn word(file: &[u8], offset: usize) -> u16 {
    file.get(offset..offset + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]))
}

impl<'a> Executable<'a> {
    /// Takes whatever DOS would. The signature decides the form, not the file's name.
    pub fn parse(file: &'a [u8]) -> Result<Self, LoadError> {
        let size = file.len();
        if !is_mz(file) {
            return match size {
                0 => Err(LoadError::Empty),
                1..=MAX_COM_SIZE => {
                    Ok(Self { image: file, paragraphs: size.div_ceil(16) as u32, header: None })
                }
                _ => Err(LoadError::OversizedCom { size }),
            };
        }
        let word = |offset| word(file, offset);
        // DOS loads whole pages, whatever the header says of the last one.
        let (start, end) = (usize::from(word(0x08)) * 16, usize::from(word(0x04) & 0x7FF) * PAGE);
        let (table, count) = (usize::from(word(0x18)), usize::from(word(0x06)));
        let expected = MZ_HEADER_SIZE.max(if count > 0 { table + 4 * count } else { 0 });
        if size < expected || size <= start {
            return Err(LoadError::Truncated {
                size,
                expected: expected.max(declared_size(file)).max(start + 1),
            });
        }
        if end <= start {
            return Err(LoadError::BadHeader);
        }
        let header = MzHeader {
            min_extra: word(0x0A),
            max_extra: word(0x0C),
            stack: Far::new(word(0x0E), word(0x10)),
            entry: Far::new(word(0x16), word(0x14)),
            relocations: (0..count)
                .map(|i| table + 4 * i)
                .map(|at| Far::new(word(at + 2), word(at)))
                .collect(),
        };
        let paragraphs = ((end - start) / 16) as u32;
        Ok(Self { image: &file[start..end.min(size)], paragraphs, header: Some(header) })
    }

    /// Also refuses what DOS would load only to crash, for a file that a person has named.
    pub fn parse_strictly(file: &'a [u8]) -> Result<Self, LoadError> {
        if let Some(system) = foreign_system(file) {
            return Err(LoadError::Foreign(system));
        }
        if is_text(file) {
            return Err(LoadError::Text);
        }
        let executable = Self::parse(file)?;
        let (size, expected) = (file.len(), declared_size(file));
        // Early linkers wrote 4 for the length of the last page, and hand-made headers often have 0.
        let slack = if matches!(word(file, 0x02), 0 | 4) { PAGE - 1 } else { 0 };
        if is_mz(file) && size + slack < expected {
            return Err(LoadError::Truncated { size, expected });
        }
        Ok(executable)
    }

    /// The least and the most paragraphs that it wants above its PSP.
    pub fn memory_wanted(&self) -> (u32, u32) {
        match &self.header {
            Some(header) if !header.loads_high() => {
                let extra = (header.min_extra, header.max_extra.max(header.min_extra));
                (self.paragraphs + u32::from(extra.0), self.paragraphs + u32::from(extra.1))
            }
            _ => (self.paragraphs, u32::MAX),
        }
    }
}

impl MzHeader {
    /// Whether the image goes at the top of memory.
    pub fn loads_high(&self) -> bool {
        self.min_extra == 0 && self.max_extra == 0
    }
}

/// What EXE2BIN makes of an .exe: its image, from the entry on.
pub fn flat_image(file: &[u8]) -> Option<&[u8]> {
    let Executable { image, header, .. } = Executable::parse(file).ok()?;
    let MzHeader { stack, entry, relocations, .. } = header?;
    let is_flat = relocations.is_empty()
        && stack == Far::default()
        && entry.segment == 0
        && matches!(entry.offset, 0 | 0x100);
    image.get(entry.offset.into()..).filter(|_| is_flat)
}

fn declared_size(file: &[u8]) -> usize {
    let (last, pages) = (usize::from(word(file, 0x02)), usize::from(word(file, 0x04)));
    (pages * PAGE).saturating_sub((PAGE - last % PAGE) % PAGE)
}

fn foreign_system(file: &[u8]) -> Option<&'static str> {
    let new_header = usize::from(word(file, 0x3C));
    let has_only_a_stub =
        is_mz(file) && word(file, 0x3E) == 0 && (0x40..MAX_STUB_SIZE).contains(&new_header);
    match (file, file.get(new_header..).filter(|_| has_only_a_stub)) {
        ([0x7F, b'E', b'L', b'F', ..], _) => Some("a Linux (ELF)"),
        ([0xCE | 0xCF, 0xFA, 0xED, 0xFE, ..], _) => Some("a macOS (Mach-O)"),
        (_, Some([b'P', b'E', 0, 0, ..])) => Some("a Windows (PE)"),
        (_, Some([b'N', b'E', ..])) if word(file, 0x18) >= 0x40 => Some("a Windows or OS/2 (NE)"),
        _ => None,
    }
}

/// Code that does anything has an `int` or a jump, whose bytes do not read as text.
fn is_text(file: &[u8]) -> bool {
    let is_printable = |c: char| !c.is_control() || matches!(c, '\t' | '\r' | '\n' | '\x1A');
    let is_lines = |text: &str| text.is_ascii() || text.contains('\n');
    str::from_utf8(file).is_ok_and(|text| {
        !text.is_empty() && !is_mz(file) && is_lines(text) && text.chars().all(is_printable)
    })
}
