//! Links OMF modules into an .exe or a .com.
//!
//! Left out: overlays, COMDAT and the other records that only compilers write.

mod exe;
mod image;
mod layout;
mod module;
mod symbols;

use std::collections::HashSet;
use std::sync::Arc;

use super::omf::{self, Target};
use super::source_map::Section;
use super::{Build, BuildError, Diagnostic, Kind, Label, SourceMap};
use exe::Pointer;
use image::{Image, Linker};
use layout::{Layout, SEGMENT_BYTES};
pub use module::Module;
use module::Unit;
use symbols::Symbols;

const MAX_ERRORS: usize = 100;
const NEAR_DATA_GROUP: &str = "DGROUP";
const COM_ORIGIN: u16 = 0x100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinkFormat {
    /// A .com if the program is laid out as one and has no stack segment, else an .exe.
    #[default]
    Auto,
    Exe,
    Com,
}

pub fn link(modules: &[Module], format: LinkFormat) -> Result<Build, BuildError> {
    let own_module = Module::new("common variables", Vec::new());
    let (mut units, members) = read_units(modules)?;
    let symbols = Symbols::resolve(&mut units, members, &own_module)?;
    let linker = Linker { units: &units, symbols, layout: Layout::new(&units)? };
    let image = linker.image()?;
    let entry = entry_point(&linker)?;
    let mut warnings: Vec<_> = modules.iter().flat_map(|module| module.warnings.clone()).collect();
    let has_stack = linker.layout.segments.iter().any(|segment| segment.is_stack);
    match (format, check_com(&linker, &image, entry)) {
        (LinkFormat::Com, Err(error)) => return Err(error.into()),
        (LinkFormat::Com | LinkFormat::Auto, Ok(())) if format == LinkFormat::Com || !has_stack => {
            let image = image.bytes.get(COM_ORIGIN.into()..).unwrap_or_default().to_vec();
            return Ok(Build {
                image,
                kind: Kind::Com,
                map: source_map(&linker, Kind::Com),
                warnings,
            });
        }
        _ => {}
    }
    // A segment that is merely named so is one that the program switches to by itself.
    if !has_stack
        && !linker.layout.segments.iter().any(|segment| segment.name.eq_ignore_ascii_case("stack"))
    {
        let warning =
            Diagnostic::warning("the program has no stack segment").in_file(&units[0].module.name);
        warnings.push(warning.with_fix("add `segment stack stack` and `resb 256`"));
    }
    let image = exe::write(&image, &linker.layout, entry)?;
    Ok(Build { image, kind: Kind::Exe, map: source_map(&linker, Kind::Exe), warnings })
}

/// The objects, and the members of libraries.
fn read_units(modules: &[Module]) -> Result<(Vec<Unit<'_>>, Vec<Unit<'_>>), Diagnostic> {
    let (mut units, mut members) = (Vec::new(), Vec::new());
    for module in modules {
        if let Some(object) = module.object.as_deref().cloned() {
            units.push(Unit { module, object });
            continue;
        }
        let (objects, is_library) = omf::read(&module.bytes).map_err(|why| {
            Diagnostic::error(format!("cannot link this file: {why}"))
                .in_file(&module.name)
                .with_fix("assemble it for DOS: `nasm -f obj`, MASM or TASM")
        })?;
        let list = if is_library { &mut members } else { &mut units };
        list.extend(objects.into_iter().map(|object| Unit { module, object }));
    }
    if units.is_empty() {
        return Err(Diagnostic::error("there is nothing to link")
            .with_fix("name a source or an object file"));
    }
    Ok((units, members))
}

fn entry_point(linker: &Linker) -> Result<Pointer, Diagnostic> {
    let mut starts = linker
        .units
        .iter()
        .enumerate()
        .filter_map(|(index, unit)| Some((index, unit, unit.object.start?)));
    let Some((index, unit, start)) = starts.next() else {
        let error = Diagnostic::error("the program has no start address")
            .in_file(&linker.units[0].module.name);
        return Err(error.with_fix("put `..start:` before its first instruction (in MASM or TASM, close it with `end LABEL`)"));
    };
    if let Some((_, second, _)) = starts.next() {
        let error =
            Diagnostic::error(format!("the program already starts in {}", unit.module.name));
        return Err(second
            .blame_label(error, "..start")
            .with_fix("keep `..start` in one module only"));
    }
    let address =
        linker.resolve(index, &start, None).map_err(|error| unit.blame_label(error, "..start"))?;
    match u16::try_from(address.linear.wrapping_add(start.displacement).wrapping_sub(address.frame))
    {
        Ok(ip) if !address.is_absolute => Ok(((address.frame / 16) as u16, ip)),
        _ => Err(unit.blame_label(
            Diagnostic::error("the start address is outside the program's segments"),
            "..start",
        )),
    }
}

fn check_com(linker: &Linker, image: &Image, entry: Pointer) -> Result<(), Diagnostic> {
    let refuse = |why: &str| {
        Diagnostic::error(format!("this cannot be a .com: {why}")).with_fix("build an .exe instead")
    };
    let main = &linker.units[0];
    if let Some(first) = image.relocations.first() {
        Err(linker.units[first.unit].blame_offset(
            refuse("it uses the address of a segment"),
            first.fixup.segment,
            first.fixup.offset,
        ))
    } else if entry != (0, COM_ORIGIN) || image.first_initialised < COM_ORIGIN.into() {
        Err(main.blame_label(
            refuse("it must start at offset 100h, with only reserved space before that"),
            "..start",
        ))
    } else if image.bytes.len() > SEGMENT_BYTES as usize {
        Err(refuse("it is larger than 64 KiB").in_file(&main.module.name))
    } else {
        Ok(())
    }
}

fn source_map(linker: &Linker, kind: Kind) -> Arc<SourceMap> {
    let origin = (kind == Kind::Com).then_some(COM_ORIGIN.into());
    let segments = if kind == Kind::Exe { linker.layout.segments.clone() } else { Vec::new() };
    let mut map = SourceMap { origin, has_org: origin.is_some(), segments, ..SourceMap::default() };
    for (unit, parts) in linker.units.iter().zip(&linker.layout.parts) {
        for (index, (publics, part)) in unlisted_publics(unit)
            .iter()
            .zip(parts)
            .enumerate()
            .filter(|(_, (_, part))| !part.is_absolute)
        {
            let start = i64::from(part.linear) - i64::from(origin.unwrap_or(0));
            let length = unit.object.segments[index].length;
            if let Some(section) = unit.section(index) {
                map.place(section, &unit.module.files, start, length);
            }
            map.place(publics, &[], start, length);
        }
    }
    map.finish()
}

/// For each segment, labels for the publics that the source did not give.
fn unlisted_publics(unit: &Unit) -> Vec<Section> {
    let listed: HashSet<&str> = unit
        .module
        .sections
        .iter()
        .flat_map(|section| &section.labels)
        .map(|label| &*label.name)
        .collect();
    let mut sections = vec![Section::default(); unit.object.segments.len()];
    for public in unit.object.publics.iter().filter(|public| !listed.contains(&*public.name)) {
        if let Target::Segment(segment) = public.base {
            sections[segment].labels.push(Label {
                name: public.name.clone(),
                offset: public.offset,
                defined_at: None,
                element_size: 0,
                length: 0,
                symbol: None,
            });
        }
    }
    sections
}
