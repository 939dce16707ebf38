//! Gives every segment its place: parts of one name are joined, and classes stay together in the
//! order that they first appear.

use std::collections::{HashMap, HashSet};

use super::NEAR_DATA_GROUP;
use super::module::Unit;
use crate::DEFAULT_SEGMENT;
use crate::omf::{Combine, MAX_IMAGE_BYTES, SegmentDef};
use crate::{Diagnostic, Segment};

pub const SEGMENT_BYTES: u32 = 0x1_0000;

/// Debug information, which is not loaded.
const DEBUG_CLASSES: [&str; 2] = ["DEBSYM", "DEBTYP"];

/// An address and the frame that it is reached through, both in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Address {
    pub linear: u32,
    pub frame: u32,
    /// Counted from the start of memory instead of the image.
    pub is_absolute: bool,
}

impl Address {
    pub fn absolute(frame: u16) -> Self {
        let linear = u32::from(frame) * 16;
        Self { linear, frame: linear, is_absolute: true }
    }
}

pub struct Layout {
    /// For each unit, where each of its segments starts.
    pub parts: Vec<Vec<Address>>,
    pub segments: Vec<Segment>,
    /// By name in capitals.
    groups: HashMap<String, u32>,
    pub size: u32,
}

/// The unit, index and definition of each part of one segment.
type Parts<'a> = Vec<(usize, usize, &'a SegmentDef)>;

impl Layout {
    pub fn new(units: &[Unit]) -> Result<Self, Diagnostic> {
        let unplaced = |unit: &Unit| {
            unit.object
                .segments
                .iter()
                .map(|def| Address::absolute(def.absolute.unwrap_or(0)))
                .collect()
        };
        let mut layout = Self {
            parts: units.iter().map(unplaced).collect(),
            segments: Vec::new(),
            groups: HashMap::new(),
            size: 0,
        };
        for parts in ordered_segments(units) {
            layout.place(&parts, units)?;
        }
        for (unit, parts) in units.iter().zip(&layout.parts) {
            for group in &unit.object.groups {
                let members = group
                    .segments
                    .iter()
                    .map(|&segment| parts[segment])
                    .filter(|part| !part.is_absolute);
                if let Some(frame) = members.map(|part| part.frame).min() {
                    let lowest =
                        layout.groups.entry(group.name.to_ascii_uppercase()).or_insert(frame);
                    *lowest = frame.min(*lowest);
                }
            }
        }
        layout.note_groups(units);
        Ok(layout)
    }

    fn note_groups(&mut self, units: &[Unit]) {
        let mut frames = HashMap::new();
        for unit in units {
            for group in &unit.object.groups {
                let frame = (self.group(&group.name).frame / 16) as u16;
                frames.extend(
                    group.segments.iter().map(|&index| {
                        (unit.object.segments[index].name.to_ascii_uppercase(), frame)
                    }),
                );
            }
        }
        for segment in &mut self.segments {
            segment.group_frame =
                frames.get(&segment.name.to_ascii_uppercase()).copied().unwrap_or(segment.frame);
        }
    }

    /// A group with no segments, such as FLAT, starts where the image does.
    pub fn group(&self, name: &str) -> Address {
        let frame = self.groups.get(&name.to_ascii_uppercase()).copied().unwrap_or(0);
        Address { linear: frame, frame, is_absolute: false }
    }

    fn place(&mut self, parts: &Parts, units: &[Unit]) -> Result<(), Diagnostic> {
        let (_, _, first) = parts[0];
        let start = self.size.next_multiple_of(first.alignment);
        let frame = start & !0xF;
        for &(unit, index, def) in parts {
            let linear = if first.combine == Combine::Common {
                start
            } else {
                self.size.next_multiple_of(def.alignment)
            };
            self.parts[unit][index] = Address { linear, frame, is_absolute: false };
            self.size = self.size.max(linear.saturating_add(def.length));
            let error = if self.size - start > SEGMENT_BYTES {
                Diagnostic::error(format!("segment `{}` is larger than 64 KiB", def.name))
                    .with_fix("move part of it to another segment")
            } else if self.size >= MAX_IMAGE_BYTES {
                Diagnostic::error("the program is larger than the 1 MiB that a PC can address")
                    .with_fix("reserve less space")
            } else {
                continue;
            };
            return Err(units[unit].blame_offset(error, index, def.length));
        }
        if first.name == DEFAULT_SEGMENT && self.size == start {
            return Ok(());
        }
        let is_stack = parts.iter().any(|(_, _, def)| def.combine == Combine::Stack)
            || first.class.eq_ignore_ascii_case("STACK");
        let (name, class) = (first.name.clone(), first.class.clone());
        self.segments.push(Segment {
            name,
            class,
            start,
            length: self.size - start,
            frame: (frame / 16) as u16,
            group_frame: (frame / 16) as u16,
            is_stack,
        });
        Ok(())
    }
}

fn ordered_segments<'a>(units: &'a [Unit]) -> Vec<Parts<'a>> {
    let mut segments: Vec<Parts> = Vec::new();
    let mut by_name = HashMap::new();
    let mut class_order = HashMap::new();
    for (unit, Unit { object, .. }) in units.iter().enumerate() {
        for (index, def) in object.segments.iter().enumerate() {
            let class = def.class.to_ascii_uppercase();
            if def.absolute.is_some() || DEBUG_CLASSES.contains(&class.as_str()) {
                continue;
            }
            class_order.entry(class.clone()).or_insert(segments.len());
            let slot = match def.combine {
                Combine::Private => segments.len(),
                _ => {
                    *by_name.entry((def.name.to_ascii_uppercase(), class)).or_insert(segments.len())
                }
            };
            segments.resize_with(segments.len().max(slot + 1), Vec::new);
            segments[slot].push((unit, index, def));
        }
    }
    segments.sort_by_cached_key(|parts| class_order[&parts[0].2.class.to_ascii_uppercase()]);
    if units.iter().any(|unit| unit.object.wants_dos_order) {
        sort_in_dos_order(&mut segments, units);
    }
    segments
}

/// DOSSEG: code, far data, then DGROUP with its uninitialised data and stack last.
fn sort_in_dos_order(segments: &mut [Parts], units: &[Unit]) {
    let mut near = HashSet::new();
    for (index, unit) in units.iter().enumerate() {
        let groups = unit
            .object
            .groups
            .iter()
            .filter(|group| group.name.eq_ignore_ascii_case(NEAR_DATA_GROUP));
        near.extend(groups.flat_map(|group| &group.segments).map(|&segment| (index, segment)));
    }
    segments.sort_by_cached_key(|parts| match parts[0].2.class.to_ascii_uppercase().as_str() {
        class if class.ends_with("CODE") => 0,
        _ if !parts.iter().any(|&(unit, index, _)| near.contains(&(unit, index))) => 1,
        "BEGDATA" => 2,
        "BSS" => 4,
        "STACK" => 5,
        _ => 3,
    });
}
