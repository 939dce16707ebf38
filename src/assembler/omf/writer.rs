//! Writes a module as an object file that DOS's linkers take.

use super::parser::{
    ALIAS, COMDEF, COMENT, COMMENT_DOSSEG, COMMENT_LIBRARY, COMMENT_SOURCE_FILE, COMMON_FAR,
    EXTDEF, FIXUPP, GRPDEF, LEDATA, LINNUM, LNAMES, MODEND, PUBDEF, SEGDEF, THEADR,
};
use super::{Chunk, Combine, Extern, Fixup, Frame, Object, Reference, SegmentDef, Target};

/// A fixup has ten bits for its place in the record before it.
const MAX_DATA_BYTES: u32 = 1000;
const MAX_ITEMS_PER_RECORD: usize = 64;
const COMMON_NEAR: u8 = 0x62;
const GROUP_MEMBER: u8 = 0xFF;
const MAIN_WITH_START: u8 = 0xC1;
/// The first of the names is empty; each segment then has two, and each group one.
const FIRST_SEGMENT_NAME: usize = 1;

/// A record that is being written.
struct RecordBuilder {
    kind: u8,
    body: Vec<u8>,
}

impl RecordBuilder {
    /// The odd type after `kind` has 32-bit offsets.
    fn new(kind: u8, is_wide: bool) -> Self {
        Self { kind: kind | u8::from(is_wide), body: Vec::new() }
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.body.extend(bytes);
        self
    }

    fn offset(&mut self, offset: u32) -> &mut Self {
        let width = if self.kind & 1 == 0 { 2 } else { 4 };
        self.bytes(&offset.to_le_bytes()[..width])
    }

    fn name(&mut self, name: &str) -> &mut Self {
        let mut bytes = text::cp437::encode(name);
        bytes.truncate(u8::MAX.into());
        self.bytes(&[bytes.len() as u8]).bytes(&bytes)
    }

    /// Takes it counted from 0.
    fn index(&mut self, index: usize) -> &mut Self {
        match index + 1 {
            index @ ..0x80 => self.bytes(&[index as u8]),
            index => self.bytes(&(0x8000 | index as u16).to_be_bytes()),
        }
    }

    fn optional_index(&mut self, index: Option<usize>) -> &mut Self {
        match index {
            Some(index) => self.index(index),
            None => self.bytes(&[0]),
        }
    }

    fn target(&mut self, target: Target) -> &mut Self {
        match target {
            Target::Segment(index) | Target::Group(index) | Target::Extern(index) => {
                self.index(index)
            }
            Target::FrameNumber(frame) => self.bytes(&frame.to_le_bytes()),
        }
    }

    fn reference(&mut self, reference: Reference) -> &mut Self {
        let method = |target| match target {
            Target::Segment(_) => 0,
            Target::Group(_) => 1,
            Target::Extern(_) => 2,
            Target::FrameNumber(_) => 3,
        };
        let frame_method = match reference.frame {
            Frame::Of(frame) => method(frame),
            Frame::OfField => 4,
            Frame::OfTarget => 5,
        };
        self.bytes(&[frame_method << 4 | method(reference.target)]);
        if let Frame::Of(frame) = reference.frame {
            self.target(frame);
        }
        self.target(reference.target).offset(reference.displacement)
    }

    fn write_to(&self, file: &mut Vec<u8>) {
        let start = file.len();
        file.push(self.kind);
        file.extend((self.body.len() as u16 + 1).to_le_bytes());
        file.extend(&self.body);
        file.push(file[start..].iter().fold(0, |sum: u8, &byte| sum.wrapping_sub(byte)));
    }
}

fn record(kind: u8) -> RecordBuilder {
    RecordBuilder::new(kind, false)
}

fn is_wide(offset: u32) -> bool {
    offset > u16::MAX.into()
}

pub fn write(object: &Object) -> Vec<u8> {
    let file = &mut Vec::new();
    record(THEADR).name(object.source_names.first().map_or("", |name| name)).write_to(file);
    if object.wants_dos_order {
        record(COMENT).bytes(&[0x80, COMMENT_DOSSEG]).write_to(file);
    }
    for library in &object.libraries {
        let name = text::cp437::encode(library);
        record(COMENT)
            .bytes(&[0x80, COMMENT_LIBRARY])
            .bytes(&name[..name.len().min(255)])
            .write_to(file);
    }
    object
        .aliases
        .iter()
        .for_each(|(alias, name)| record(ALIAS).name(alias).name(name).write_to(file));
    write_layout(object, file);
    object.externs.iter().for_each(|name| write_extern(name, file));
    for public in &object.publics {
        let mut record = RecordBuilder::new(PUBDEF, is_wide(public.offset));
        record.optional_index(public.group);
        if matches!(public.base, Target::FrameNumber(_)) {
            record.optional_index(None);
        }
        record
            .target(public.base)
            .name(&public.name)
            .offset(public.offset)
            .bytes(&[0])
            .write_to(file);
    }
    let mut fixups = object.fixups.clone();
    fixups.sort_by_key(|fixup| (fixup.segment, fixup.offset));
    object.chunks.iter().for_each(|chunk| write_data(chunk, &fixups, file));
    write_lines(object, file);
    match object.start {
        Some(start) => record(MODEND).bytes(&[MAIN_WITH_START]).reference(start).write_to(file),
        None => record(MODEND).bytes(&[0]).write_to(file),
    }
    std::mem::take(file)
}

/// The names, segments and groups.
fn write_layout(object: &Object, file: &mut Vec<u8>) {
    let segment_names = object.segments.iter().flat_map(|segment| [&*segment.name, &segment.class]);
    let group_names = object.groups.iter().map(|group| &*group.name);
    for name in std::iter::once("").chain(segment_names).chain(group_names) {
        record(LNAMES).name(name).write_to(file);
    }
    for (index, segment) in object.segments.iter().enumerate() {
        write_segment(segment, FIRST_SEGMENT_NAME + 2 * index, file);
    }
    for (index, group) in object.groups.iter().enumerate() {
        let mut record = record(GRPDEF);
        record.index(FIRST_SEGMENT_NAME + 2 * object.segments.len() + index);
        group.segments.iter().for_each(|&segment| _ = record.bytes(&[GROUP_MEMBER]).index(segment));
        record.write_to(file);
    }
}

fn write_segment(segment: &SegmentDef, name: usize, file: &mut Vec<u8>) {
    const FULL_SEGMENT: u32 = 0x1_0000;
    let alignment = match segment.alignment {
        _ if segment.absolute.is_some() => 0,
        ..=1 => 1,
        2 => 2,
        3..=4 => 5,
        5..=16 => 3,
        17..=256 => 4,
        _ => 6,
    };
    let combine = match segment.combine {
        Combine::Private => 0,
        Combine::Public => 2,
        Combine::Stack => 5,
        Combine::Common => 6,
    };
    let mut record = RecordBuilder::new(SEGDEF, segment.length > FULL_SEGMENT);
    record.bytes(&[alignment << 5 | combine << 2 | u8::from(segment.length == FULL_SEGMENT) << 1]);
    if let Some(frame) = segment.absolute {
        record.bytes(&frame.to_le_bytes()).bytes(&[0]);
    }
    record.offset(segment.length).index(name).index(name + 1).index(0).write_to(file);
}

fn write_extern(name: &Extern, file: &mut Vec<u8>) {
    let mut record = record(if name.common.is_some() { COMDEF } else { EXTDEF });
    record.name(&name.name).bytes(&[0]);
    if let Some(common) = name.common {
        // A far variable is a number of elements, then the size of one.
        record.bytes(if common.is_near { &[COMMON_NEAR] } else { &[COMMON_FAR, 1] });
        match common.size {
            size @ ..0x80 => record.bytes(&[size as u8]),
            size @ ..0x1_0000 => record.bytes(&[0x81]).offset(size),
            size => record.bytes(&[0x88]).bytes(&size.to_le_bytes()),
        };
    }
    record.write_to(file);
}

/// `fixups` are in order.
fn write_data(chunk: &Chunk, fixups: &[Fixup], file: &mut Vec<u8>) {
    let before =
        |offset| fixups.partition_point(|own| (own.segment, own.offset) < (chunk.segment, offset));
    let (mut start, chunk_end) = (chunk.offset, chunk.offset + chunk.bytes.len() as u32);
    while start < chunk_end {
        let mut end = chunk_end.min(start.saturating_add(MAX_DATA_BYTES));
        let own = &fixups[before(start)..before(end)];
        // A field stays in one record.
        end = own
            .iter()
            .map(|fixup| fixup.offset + fixup.field.size())
            .fold(end, u32::max)
            .min(chunk_end);
        let bytes = &chunk.bytes[(start - chunk.offset) as usize..(end - chunk.offset) as usize];
        let mut data = RecordBuilder::new(LEDATA, is_wide(start));
        data.index(chunk.segment).offset(start).bytes(bytes).write_to(file);
        for some in fixups[before(start)..before(end)].chunks(MAX_ITEMS_PER_RECORD) {
            write_fixups(some, start, file);
        }
        start = end;
    }
}

fn write_fixups(fixups: &[Fixup], data_start: u32, file: &mut Vec<u8>) {
    let mut record =
        RecordBuilder::new(FIXUPP, fixups.iter().any(|own| own.field.offset_bytes == 4));
    for fixup in fixups {
        let location: u16 = match (fixup.field.offset_bytes, fixup.field.has_segment) {
            (0, _) => 2,
            (1, _) => {
                if fixup.field.shift == 0 {
                    0
                } else {
                    4
                }
            }
            (2, false) => 1,
            (2, true) => 3,
            (_, false) => 9,
            (_, true) => 11,
        };
        let mode = if fixup.is_self_relative { 0x8000 } else { 0xC000 };
        let place = mode | location << 10 | (fixup.offset - data_start) as u16;
        record.bytes(&place.to_be_bytes()).reference(fixup.reference);
    }
    record.write_to(file);
}

/// The lines of an included file follow Borland's comment that names it.
fn write_lines(object: &Object, file: &mut Vec<u8>) {
    let mut lines: Vec<_> =
        object.lines.iter().filter(|own| !is_wide(own.offset | own.line)).collect();
    lines.sort_by_key(|entry| entry.source);
    for of_source in lines.chunk_by(|a, b| a.source == b.source) {
        if let source @ 1.. = of_source[0].source {
            let (name, no_time) = (&object.source_names[source], [0; 4]);
            let head = [0xC0, COMMENT_SOURCE_FILE, source as u8];
            record(COMENT).bytes(&head).name(name).bytes(&no_time).write_to(file);
        }
        let of_segments = of_source.chunk_by(|a, b| a.segment == b.segment);
        for some in of_segments.flat_map(|run| run.chunks(MAX_ITEMS_PER_RECORD)) {
            let mut record = record(LINNUM);
            record.optional_index(None).index(some[0].segment);
            some.iter().for_each(|entry| _ = record.offset(entry.line).offset(entry.offset));
            record.write_to(file);
        }
    }
}
