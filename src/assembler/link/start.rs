//! Where a linked program starts. Like LINK and TLINK, it only warns of no start address or of two.

use super::exe::Pointer;
use super::image::{Image, Linker};
use super::{COM_ORIGIN, Unit};
use crate::{Content, Diagnostic, Dialect};

const NASM_START: &str = "..start";

/// The start, and the index of the unit that it lies in or that names it.
pub fn entry_point(
    linker: &Linker,
    image: &Image,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Pointer, usize), Diagnostic> {
    let units = linker.units.iter().enumerate();
    let mut starts = units.filter_map(|(index, unit)| Some((index, unit, unit.object.start?)));
    let Some((index, unit, start)) = starts.next() else {
        warnings.push(no_start(&linker.units[0]));
        return Ok((assumed_start(linker, image), 0));
    };
    warnings.extend(starts.map(|(_, second, _)| second_start(unit, second)));
    let address = linker.resolve(index, &start, None).map_err(|error| unit.blame_start(error))?;
    let offset = address.linear.wrapping_add(start.displacement).wrapping_sub(address.frame);
    match u16::try_from(offset) {
        Ok(ip) if !address.is_absolute => Ok((((address.frame / 16) as u16, ip), index)),
        _ => Err(unit
            .blame_start(Diagnostic::error("the start address is outside the program's segments"))),
    }
}

/// LINK takes the image's first byte. Where that is data, or the room that `org 100h` leaves, the
/// start of the first segment with code serves better.
fn assumed_start(linker: &Linker, image: &Image) -> Pointer {
    if image.first_initialised == COM_ORIGIN.into() {
        return (0, COM_ORIGIN);
    }
    let parts = linker.units.iter().zip(&linker.layout.parts).flat_map(|(unit, parts)| {
        let has_code = |index: &usize| {
            let spans = unit.section(*index).map_or(&[][..], |section| &section.spans);
            spans.iter().any(|span| span.content == Content::Instruction)
        };
        (0..parts.len()).filter(has_code).map(|index| parts[index]).collect::<Vec<_>>()
    });
    let first =
        parts.filter(|part| !part.is_absolute).min_by_key(|part| part.linear).unwrap_or_default();
    ((first.frame / 16) as u16, (first.linear - first.frame) as u16)
}

fn no_start(main: &Unit) -> Diagnostic {
    let fix = match main.module.dialect() {
        Some(Dialect::Nasm) => "put `..start:` before its first instruction",
        Some(_) => "name the label to start at on the last line: `end main`",
        None => "mark it with `..start:` in NASM, or with `end LABEL` in MASM or TASM",
    };
    let message = "the program has no start address, so it starts at its first code";
    Diagnostic::warning(message).in_file(&main.module.name).with_fix(fix)
}

fn second_start(first: &Unit, second: &Unit) -> Diagnostic {
    let fix = match second.module.dialect() {
        Some(Dialect::Nasm) => "keep `..start` in one module only",
        _ => "close all modules but the main one with a plain `end`",
    };
    let message =
        format!("the program already starts in {}, so this start is ignored", first.module.name);
    second.blame_start(Diagnostic::warning(message)).with_fix(fix)
}

impl Unit<'_> {
    /// Points a diagnostic at the module's start.
    pub fn blame_start(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.object.start.map(|start| (start.target, start.displacement)) {
            Some((crate::omf::Target::Segment(segment), offset))
                if self.module.dialect() != Some(Dialect::Nasm) =>
            {
                self.blame_offset(diagnostic, segment, offset)
            }
            _ => self.blame_label(diagnostic, NASM_START),
        }
    }
}
