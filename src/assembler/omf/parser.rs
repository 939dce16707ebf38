//! Reads the records of an object file or library.

use super::fixup::Threads;
use super::record::Record;
use super::{
    Chunk, Combine, Common, Extern, Field, Fixup, GroupDef, LineNumber, Malformed, Object, Public,
    SegmentDef, Target, data,
};

pub const THEADR: u8 = 0x80;
const LHEADR: u8 = 0x82;
pub const COMENT: u8 = 0x88;
pub const MODEND: u8 = 0x8A;
pub const EXTDEF: u8 = 0x8C;
const TYPDEF: u8 = 0x8E;
pub const PUBDEF: u8 = 0x90;
const LOCSYM: u8 = 0x92;
pub const LINNUM: u8 = 0x94;
pub const LNAMES: u8 = 0x96;
pub const SEGDEF: u8 = 0x98;
pub const GRPDEF: u8 = 0x9A;
pub const FIXUPP: u8 = 0x9C;
pub const LEDATA: u8 = 0xA0;
const LIDATA: u8 = 0xA2;
pub const COMDEF: u8 = 0xB0;
const LEXTDEF: u8 = 0xB4;
const LPUBDEF: u8 = 0xB6;
const LCOMDEF: u8 = 0xB8;
pub const ALIAS: u8 = 0xC6;
const LLNAMES: u8 = 0xCA;
const VERNUM: u8 = 0xCC;
const VENDEXT: u8 = 0xCE;
const LIBRARY_HEADER: u8 = 0xF0;

pub const COMMENT_DOSSEG: u8 = 0x9E;
pub const COMMENT_LIBRARY: u8 = 0x9F;
pub const COMMENT_SOURCE_FILE: u8 = 0xE8;
pub const COMMON_FAR: u8 = 0x61;

/// Repeats let a small file describe much; this bounds the bytes and fixups that one file expands to.
const MAX_EXPANDED_BYTES: usize = 32 << 20;

/// The modules of a file, and whether it is a library.
pub fn read(file: &[u8]) -> Result<(Vec<Object>, bool), Malformed> {
    let mut rest = file;
    let mut budget = MAX_EXPANDED_BYTES;
    match file.first() {
        Some(&(THEADR | LHEADR)) => Ok((vec![read_module(&mut rest, &mut budget)?], false)),
        Some(&LIBRARY_HEADER) => {
            // The header fills one page, and each module starts on a page.
            Record::split_off(&mut rest)?;
            let page = file.len() - rest.len();
            let mut objects = Vec::new();
            while matches!(rest.first(), Some(&(THEADR | LHEADR))) {
                objects.push(read_module(&mut rest, &mut budget)?);
                rest = file
                    .get((file.len() - rest.len()).next_multiple_of(page)..)
                    .unwrap_or_default();
            }
            Ok((objects, true))
        }
        Some(_) => Err("it does not start with an OMF header"),
        None => Err("it is empty"),
    }
}

fn read_module(file: &mut &[u8], budget: &mut usize) -> Result<Object, Malformed> {
    let mut parser = Parser {
        object: Object::default(),
        names: Vec::new(),
        threads: Threads::default(),
        repeats: None,
        source: 0,
        source_numbers: [0; 256],
        budget,
    };
    loop {
        let record = &mut Record::split_off(file)?;
        match record.kind {
            THEADR | LHEADR => parser.source_name(record)?,
            COMENT => parser.comment(record)?,
            LNAMES | LLNAMES => parser.names(record)?,
            SEGDEF => parser.segment(record)?,
            GRPDEF => parser.group(record)?,
            EXTDEF | LEXTDEF | COMDEF | LCOMDEF => parser.externs(record)?,
            PUBDEF | LPUBDEF => parser.publics(record)?,
            LEDATA | LIDATA => parser.data(record)?,
            FIXUPP => parser.fixups(record)?,
            LINNUM => parser.lines(record)?,
            ALIAS => parser.aliases(record)?,
            MODEND => return parser.end(record),
            TYPDEF | LOCSYM | VERNUM | VENDEXT => {}
            _ => {
                return Err(
                    "it has a kind of record that lab86 does not link, such as a C++ compiler's COMDAT",
                );
            }
        }
    }
}

struct Parser<'a> {
    object: Object,
    names: Vec<String>,
    threads: Threads,
    /// After LIDATA, each position in the record with each offset that it expanded to, sorted.
    repeats: Option<Vec<(u16, u32)>>,
    /// The file that line numbers refer to.
    source: usize,
    source_numbers: [usize; 256],
    budget: &'a mut usize,
}

impl Parser<'_> {
    fn source_name(&mut self, record: &mut Record) -> Result<(), Malformed> {
        self.source = self.object.source_names.len();
        self.object.source_names.push(record.name()?);
        Ok(())
    }

    fn comment(&mut self, record: &mut Record) -> Result<(), Malformed> {
        match *record.rest {
            [_, COMMENT_LIBRARY, ref name @ ..] => self.object.libraries.push(text::decode(name)),
            [_, COMMENT_DOSSEG, ..] => self.object.wants_dos_order = true,
            [_, COMMENT_SOURCE_FILE, number] => {
                self.source = self.source_numbers[usize::from(number)]
            }
            [_, COMMENT_SOURCE_FILE, number, ..] => {
                record.bytes(3)?;
                self.source_name(record)?;
                self.source_numbers[usize::from(number)] = self.source;
            }
            _ => {}
        }
        Ok(())
    }

    fn aliases(&mut self, record: &mut Record) -> Result<(), Malformed> {
        while record.has_more() {
            self.object.aliases.push((record.name()?, record.name()?));
        }
        Ok(())
    }

    fn names(&mut self, record: &mut Record) -> Result<(), Malformed> {
        while record.has_more() {
            self.names.push(record.name()?);
        }
        Ok(())
    }

    fn name(&mut self, record: &mut Record) -> Result<String, Malformed> {
        let name = record
            .optional_index(&self.names)?
            .map(|index| self.names[index].clone())
            .unwrap_or_default();
        spend(self.budget, name.len())?;
        Ok(name)
    }

    fn segment(&mut self, record: &mut Record) -> Result<(), Malformed> {
        let attributes = record.byte()?;
        let mut absolute = None;
        let alignment = match attributes >> 5 {
            0 => {
                absolute = Some(record.word()?);
                record.byte()?;
                1
            }
            1 => 1,
            2 => 2,
            3 => 16,
            4 => 256,
            5 => 4,
            _ => 4096,
        };
        let combine = match attributes >> 2 & 7 {
            0 => Combine::Private,
            5 => Combine::Stack,
            6 => Combine::Common,
            _ => Combine::Public,
        };
        let is_full_64k = attributes & 2 != 0;
        let length = record.offset()?.max(if is_full_64k { 0x1_0000 } else { 0 });
        let (name, class) = (self.name(record)?, self.name(record)?);
        self.object.segments.push(SegmentDef { name, class, alignment, combine, length, absolute });
        Ok(())
    }

    fn group(&mut self, record: &mut Record) -> Result<(), Malformed> {
        let mut group = GroupDef { name: self.name(record)?, segments: Vec::new() };
        while record.has_more() {
            record.byte()?;
            group.segments.push(record.index(&self.object.segments)?);
        }
        self.object.groups.push(group);
        Ok(())
    }

    fn externs(&mut self, record: &mut Record) -> Result<(), Malformed> {
        while record.has_more() {
            let name = record.name()?;
            let _type = record.raw_index()?;
            let mut common = None;
            if matches!(record.kind, COMDEF | LCOMDEF) {
                let is_near = record.byte()? != COMMON_FAR;
                let count = if is_near { 1 } else { record.communal_length()? };
                common =
                    Some(Common { size: count.saturating_mul(record.communal_length()?), is_near });
            }
            self.object.externs.push(Extern {
                name,
                is_local: matches!(record.kind, LEXTDEF | LCOMDEF),
                common,
            });
        }
        Ok(())
    }

    fn publics(&mut self, record: &mut Record) -> Result<(), Malformed> {
        let group = record.optional_index(&self.object.groups)?;
        let base = match record.optional_index(&self.object.segments)? {
            Some(segment) => Target::Segment(segment),
            None => Target::FrameNumber(record.word()?),
        };
        while record.has_more() {
            let (name, offset, _type) = (record.name()?, record.offset()?, record.raw_index()?);
            self.object.publics.push(Public {
                is_weak: false,
                name,
                is_local: record.kind == LPUBDEF,
                group,
                base,
                offset,
            });
        }
        Ok(())
    }

    fn data(&mut self, record: &mut Record) -> Result<(), Malformed> {
        let (segment, offset) = (record.index(&self.object.segments)?, record.offset()?);
        self.repeats = None;
        let bytes = if record.kind == LIDATA {
            let (positions, bytes): (Vec<u16>, Vec<u8>) = data::expand(record)?.into_iter().unzip();
            self.repeats.insert(positions.into_iter().zip(0..).collect()).sort_unstable();
            spend(self.budget, bytes.len() * 7)?;
            bytes
        } else {
            record.rest.to_vec()
        };
        if u64::from(offset) + bytes.len() as u64 > u64::from(self.object.segments[segment].length)
        {
            return Err("it has data beyond the end of a segment, which may be larger than 64 KiB");
        }
        self.object.chunks.push(Chunk { segment, offset, bytes });
        Ok(())
    }

    fn fixups(&mut self, record: &mut Record) -> Result<(), Malformed> {
        while record.has_more() {
            let first = record.byte()?;
            if first & 0x80 == 0 {
                self.threads.define(first, record, &self.object)?;
                continue;
            }
            let position = u16::from_be_bytes([first & 3, record.byte()?]);
            let field = Field::from_location_type(first >> 2 & 0xF)?;
            let reference = self.threads.reference(record, &self.object)?;
            let chunk = self.object.chunks.last().ok_or("a fixup comes before any data")?;
            let once = [(position, u32::from(position))];
            let repeats = self.repeats.as_deref().unwrap_or(&once);
            let from = repeats.partition_point(|&(own, _)| own < position);
            for &(_, offset) in repeats[from..].iter().take_while(|&&(own, _)| own == position) {
                if (offset + field.size()) as usize > chunk.bytes.len() {
                    return Err("a fixup lies outside its data");
                }
                spend(self.budget, size_of::<Fixup>())?;
                let is_self_relative = first & 0x40 == 0;
                self.object.fixups.push(Fixup {
                    segment: chunk.segment,
                    offset: chunk.offset + offset,
                    field,
                    is_self_relative,
                    reference,
                });
            }
        }
        Ok(())
    }

    fn lines(&mut self, record: &mut Record) -> Result<(), Malformed> {
        let _group = record.raw_index()?;
        let Some(segment) = record.optional_index(&self.object.segments)? else {
            return Ok(());
        };
        while record.has_more() {
            let (line, offset) = (record.word()?.into(), record.offset()?);
            self.object.lines.push(LineNumber { source: self.source, line, segment, offset });
        }
        Ok(())
    }

    fn end(mut self, record: &mut Record) -> Result<Object, Malformed> {
        if record.byte()? & 0x40 != 0 {
            self.object.start = Some(self.threads.reference(record, &self.object)?);
        }
        Ok(self.object)
    }
}

fn spend(budget: &mut usize, bytes: usize) -> Result<(), Malformed> {
    *budget =
        budget.checked_sub(bytes).ok_or("it expands to far more than a DOS program can hold")?;
    Ok(())
}
