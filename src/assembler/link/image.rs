//! Fills the image with the modules' data and applies their fixups.

use std::collections::HashSet;

use super::MAX_ERRORS;
use super::layout::{Address, Layout, SEGMENT_BYTES};
use super::module::Unit;
use super::symbols::Symbols;
use crate::omf::{Fixup, Frame, Reference, Target};
use crate::{BuildError, Diagnostic, Dialect};

/// A word to which DOS adds the load segment.
pub struct Relocation {
    pub linear: u32,
    pub unit: usize,
    pub fixup: Fixup,
}

pub struct Image {
    /// Up to the last initialised byte.
    pub bytes: Vec<u8>,
    pub first_initialised: usize,
    pub relocations: Vec<Relocation>,
}

pub struct Linker<'a> {
    pub units: &'a [Unit<'a>],
    pub symbols: Symbols,
    pub layout: Layout,
}

impl Linker<'_> {
    pub fn image(&self) -> Result<Image, BuildError> {
        let mut image =
            Image { bytes: Vec::new(), first_initialised: usize::MAX, relocations: Vec::new() };
        let mut errors = Vec::new();
        let mut reported = HashSet::new();
        for (index, (unit, parts)) in self.units.iter().zip(&self.layout.parts).enumerate() {
            for chunk in unit.object.chunks.iter().filter(|chunk| !parts[chunk.segment].is_absolute)
            {
                let start = (parts[chunk.segment].linear + chunk.offset) as usize;
                let end = start + chunk.bytes.len();
                image.bytes.resize(image.bytes.len().max(end), 0);
                image.bytes[start..end].copy_from_slice(&chunk.bytes);
                image.first_initialised = image.first_initialised.min(start);
            }
            for (offset, segment) in
                unit.object.fixups.iter().zip(unit.object.fixups.iter().skip(1))
            {
                let is_pair = (offset.field.offset_bytes, segment.field.offset_bytes) == (2, 0)
                    && (offset.segment, offset.offset + 2) == (segment.segment, segment.offset);
                if is_pair && !parts[offset.segment].is_absolute {
                    mend_far_jump(
                        &mut image.bytes,
                        (parts[offset.segment].linear + offset.offset) as usize,
                    );
                }
            }
            for fixup in unit.object.fixups.iter().filter(|fixup| !parts[fixup.segment].is_absolute)
            {
                if let Err(error) = self.apply(index, fixup, &mut image)
                    && errors.len() < MAX_ERRORS
                    && reported.insert((index, error.message.clone()))
                {
                    errors.push(unit.blame_offset(error, fixup.segment, fixup.offset));
                }
            }
        }
        if errors.is_empty() { Ok(image) } else { Err(BuildError { errors }) }
    }

    /// The target without its displacement, in the frame that the reference asks for.
    pub fn resolve(
        &self,
        unit: usize,
        reference: &Reference,
        field: Option<Address>,
    ) -> Result<Address, Diagnostic> {
        let target = self.address(unit, reference.target)?;
        let frame = match reference.frame {
            Frame::Of(other) => self.address(unit, other)?,
            Frame::OfField => field.unwrap_or(target),
            Frame::OfTarget => target,
        };
        // No distance is known between fixed memory and the image, so a constant keeps its value.
        Ok(if frame.is_absolute == target.is_absolute {
            Address { frame: frame.frame, ..target }
        } else {
            target
        })
    }

    fn address(&self, unit: usize, target: Target) -> Result<Address, Diagnostic> {
        let object = &self.units[unit].object;
        Ok(match target {
            Target::Segment(segment) => self.layout.parts[unit][segment],
            Target::Group(group) => self.layout.group(&object.groups[group].name),
            Target::FrameNumber(frame) => Address::absolute(frame),
            Target::Extern(index) => {
                let wanted = &object.externs[index];
                let (owner, public) = self
                    .symbols
                    .find(unit, wanted)
                    .ok_or_else(|| undefined(&wanted.name, self.units[unit].module.dialect()))?;
                let public = &self.units[owner].object.publics[public];
                let base = self.address(owner, public.base)?;
                let group = public.group.filter(|_| !base.is_absolute);
                let frame = group
                    .map_or(Ok(base), |group| self.address(owner, Target::Group(group)))?
                    .frame;
                Address { linear: base.linear.wrapping_add(public.offset), frame, ..base }
            }
        })
    }

    fn apply(&self, unit: usize, fixup: &Fixup, image: &mut Image) -> Result<(), Diagnostic> {
        let part = self.layout.parts[unit][fixup.segment];
        let at = part.linear + fixup.offset;
        let target = self.resolve(unit, &fixup.reference, Some(part))?;
        let width = fixup.field.offset_bytes;
        let base = if fixup.is_self_relative { at + width } else { target.frame };
        let distance = i64::from(target.linear) - i64::from(base);
        let value = (distance as u32).wrapping_add(fixup.reference.displacement);
        let field = &mut image.bytes[at as usize..][..fixup.field.size() as usize];
        let (offset_field, segment_field) = field.split_at_mut(width as usize);
        let fits = match (fixup.is_self_relative, width) {
            (true, _) if target.is_absolute => false,
            (_, 0 | 4) => true,
            (true, 1) => {
                i8::try_from(i32::from(value as i16) + i32::from(offset_field[0] as i8)).is_ok()
            }
            (true, _) => distance.unsigned_abs() < SEGMENT_BYTES.into(),
            (false, _) => target.is_absolute || (0..=SEGMENT_BYTES.into()).contains(&distance),
        };
        if !fits {
            return Err(self.overflow(unit, fixup));
        }
        add(offset_field, value >> fixup.field.shift);
        add(segment_field, target.frame / 16);
        if fixup.field.has_segment && !target.is_absolute {
            image.relocations.push(Relocation { linear: at + width, unit, fixup: *fixup });
        }
        Ok(())
    }

    fn overflow(&self, unit: usize, fixup: &Fixup) -> Diagnostic {
        let object = &self.units[unit].object;
        let name = match fixup.reference.target {
            Target::Segment(index) => &object.segments[index].name,
            Target::Group(index) => &object.groups[index].name,
            Target::Extern(index) => &object.externs[index].name,
            Target::FrameNumber(_) => "a fixed address",
        };
        let fix = if fixup.is_self_relative {
            "use a longer form of the jump or call: `near` or `far`"
        } else {
            "keep the group within 64 KiB, or reach it through its own segment"
        };
        Diagnostic::error(format!("fixup overflow: `{name}` is out of this reference's reach"))
            .with_fix(fix)
    }
}

fn undefined(name: &str, dialect: Option<Dialect>) -> Diagnostic {
    let export = if dialect.unwrap_or_default() == Dialect::Nasm { "global" } else { "public" };
    Diagnostic::error(format!("`{name}` is not defined in any module"))
        .with_fix(format!("write `{export} {name}` in the module that defines it, and name that module on the command line"))
}

/// Adds to a little-endian field, which holds the assembler's part of the value.
fn add(field: &mut [u8], value: u32) {
    let sum = field.iter().rfold(0u32, |sum, &byte| sum << 8 | u32::from(byte)).wrapping_add(value);
    field.copy_from_slice(&sum.to_le_bytes()[..field.len()]);
}

/// For `call far label` and `jmp far label`, NASM 2.16 writes the label's offset into the segment
/// word as well, where a fixup would add to it. `at` is the offset word.
fn mend_far_jump(bytes: &mut [u8], at: usize) {
    const CALL_FAR: u8 = 0x9A;
    const JMP_FAR: u8 = 0xEA;
    if let Some([CALL_FAR | JMP_FAR, low, high, segment @ ..]) =
        bytes.get_mut(at.wrapping_sub(1)..at + 4)
        && *segment == [*low, *high]
    {
        segment.fill(0);
    }
}
