//! FIXUPP: the fields that the linker fills in, and what they refer to.

use super::record::Record;
use super::{Malformed, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Segment(usize),
    Group(usize),
    Extern(usize),
    FrameNumber(u16),
}

/// What an offset is counted from.
#[derive(Clone, Copy, Debug)]
pub enum Frame {
    Of(Target),
    OfField,
    OfTarget,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub frame: Frame,
    pub target: Target,
    pub displacement: u32,
}

/// An offset of `offset_bytes`, then perhaps a segment.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset_bytes: u32,
    /// 8 where a byte takes the high half of the offset.
    pub shift: u32,
    pub has_segment: bool,
}

impl Field {
    pub fn from_location_type(location: u8) -> Result<Self, Malformed> {
        let (offset_bytes, shift, has_segment) = match location {
            0 => (1, 0, false),
            1 | 5 => (2, 0, false),
            2 => (0, 0, true),
            3 => (2, 0, true),
            4 => (1, 8, false),
            9 | 13 => (4, 0, false),
            11 => (4, 0, true),
            _ => return Err("a fixup has an unknown kind of location"),
        };
        Ok(Self { offset_bytes, shift, has_segment })
    }

    pub fn size(self) -> u32 {
        self.offset_bytes + if self.has_segment { 2 } else { 0 }
    }
}

/// Its field lies within its segment.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub segment: usize,
    pub offset: u32,
    pub field: Field,
    pub is_self_relative: bool,
    pub reference: Reference,
}

/// Frames and targets that later fixups name by number.
#[derive(Default)]
pub struct Threads {
    frames: [Option<Frame>; 4],
    targets: [Option<Target>; 4],
}

impl Threads {
    /// A THREAD subrecord, after its first byte.
    pub fn define(
        &mut self,
        first: u8,
        record: &mut Record,
        object: &Object,
    ) -> Result<(), Malformed> {
        let (method, number) = (first >> 2 & 7, usize::from(first & 3));
        if first & 0x40 != 0 {
            self.frames[number] = Some(frame(method, record, object)?);
        } else {
            self.targets[number] = Some(target(method, record, object)?);
        }
        Ok(())
    }

    /// The "fix data" byte and what follows it, in a FIXUP subrecord or in MODEND.
    pub fn reference(&self, record: &mut Record, object: &Object) -> Result<Reference, Malformed> {
        const NO_THREAD: Malformed = "a fixup uses a thread that was not defined";
        let fix_data = record.byte()?;
        let frame = match fix_data & 0x80 {
            0 => frame(fix_data >> 4 & 7, record, object)?,
            _ => self.frames[usize::from(fix_data >> 4 & 3)].ok_or(NO_THREAD)?,
        };
        let target = match fix_data & 0x08 {
            0 => target(fix_data, record, object)?,
            _ => self.targets[usize::from(fix_data & 3)].ok_or(NO_THREAD)?,
        };
        let displacement = if fix_data & 0x04 == 0 { record.offset()? } else { 0 };
        Ok(Reference { frame, target, displacement })
    }
}

fn frame(method: u8, record: &mut Record, object: &Object) -> Result<Frame, Malformed> {
    match method {
        0..=3 => target(method, record, object).map(Frame::Of),
        4 => Ok(Frame::OfField),
        5 => Ok(Frame::OfTarget),
        _ => Err("a fixup has an unknown kind of frame"),
    }
}

fn target(method: u8, record: &mut Record, object: &Object) -> Result<Target, Malformed> {
    match method & 3 {
        0 => record.index(&object.segments).map(Target::Segment),
        1 => record.index(&object.groups).map(Target::Group),
        2 => record.index(&object.externs).map(Target::Extern),
        _ => record.word().map(Target::FrameNumber),
    }
}
