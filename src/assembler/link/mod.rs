//! Links OMF modules into an .exe or a .com.
//!
//! Left out: overlays, COMDAT and the other records that only compilers write.

mod exe;
mod image;
mod layout;
mod libraries;
mod module;
mod start;
mod symbols;

use std::collections::HashSet;
use std::sync::Arc;

use super::omf::{self, Target};
use super::source_map::Section;
use super::{Build, BuildError, Diagnostic, Dialect, Kind, Label, SourceMap};
use exe::Pointer;
use image::{Image, Linker};
use layout::{Layout, SEGMENT_BYTES};
use libraries::MISSING_LIBRARY;
pub use libraries::add_libraries;
pub use module::Module;
use module::Unit;
use symbols::Symbols;

const MAX_ERRORS: usize = 100;
const NEAR_DATA_GROUP: &str = "DGROUP";
const COM_ORIGIN: u16 = 0x100;
const BOOT_ORIGIN: u16 = 0x7C00;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinkFormat {
    /// A .com if the program is laid out as one and has no stack segment, a boot sector if as
    /// that, and else an .exe.
    #[default]
    Auto,
    Exe,
    Com,
}

pub fn link(modules: &[Module], format: LinkFormat) -> Result<Build, BuildError> {
    with_image(modules, |linker, image| {
        let mut warnings: Vec<_> =
            modules.iter().flat_map(|module| module.warnings.clone()).collect();
        let (entry, main) = start::entry_point(linker, &image, &mut warnings)?;
        let (main, segments) = (linker.units[main].module, &linker.layout.segments);
        let has_stack = segments.iter().any(|segment| segment.is_stack);
        let is_com = match (format, check_com(linker, &image, entry)) {
            (LinkFormat::Com, Err(error)) => return Err(error.into()),
            (LinkFormat::Auto, fits) => fits.is_ok() && !has_stack,
            _ => format == LinkFormat::Com,
        };
        if is_com {
            return Ok(flat_build(linker, &image, (COM_ORIGIN.into(), Kind::Com), main, warnings));
        }
        if format == LinkFormat::Auto && is_boot_sector(&image, entry) {
            return Ok(flat_build(
                linker,
                &image,
                (BOOT_ORIGIN.into(), Kind::Boot),
                main,
                warnings,
            ));
        }
        // A segment that is merely named so is one that the program switches to by itself.
        if !has_stack && !segments.iter().any(|segment| segment.name.eq_ignore_ascii_case("stack"))
        {
            warnings.push(no_stack(main));
        }
        let image = exe::write(&image, &linker.layout, entry)?;
        Ok(Build::new(
            image,
            Kind::Exe,
            source_map(linker, None),
            main.dialect().unwrap_or_default(),
            warnings,
        ))
    })
}

/// Makes an image of one module's bytes from `origin` on.
pub(crate) fn link_flat(module: Module, origin: u32, kind: Kind) -> Result<Build, BuildError> {
    with_image(std::slice::from_ref(&module), |linker, image| {
        Ok(flat_build(linker, &image, (origin, kind), &module, module.warnings.clone()))
    })
}

fn with_image(
    modules: &[Module],
    finish: impl FnOnce(&Linker, Image) -> Result<Build, BuildError>,
) -> Result<Build, BuildError> {
    let own_module = Module::new("common variables", Vec::new());
    let (mut units, members) = read_units(modules)?;
    let symbols = Symbols::resolve(&mut units, members, &own_module)?;
    let linker = Linker { units: &units, symbols, layout: Layout::new(&units)? };
    let image = linker.image().map_err(|mut failure| {
        // A library that was not found is the likely cause of an undefined name.
        let warnings = modules.iter().flat_map(|module| &module.warnings);
        failure
            .errors
            .extend(warnings.filter(|own| own.message.starts_with(MISSING_LIBRARY)).cloned());
        failure
    })?;
    finish(&linker, image)
}

fn flat_build(
    linker: &Linker,
    image: &Image,
    (origin, kind): (u32, Kind),
    main: &Module,
    warnings: Vec<Diagnostic>,
) -> Build {
    let image = image.bytes.get(origin as usize..).unwrap_or_default().to_vec();
    Build::new(
        image,
        kind,
        source_map(linker, Some(origin)),
        main.dialect().unwrap_or_default(),
        warnings,
    )
}

fn no_stack(main: &Module) -> Diagnostic {
    let fix = match main.dialect() {
        None => "add `.stack 100h` after `.model`, or in NASM `segment stack stack` and `resb 256`",
        Some(Dialect::Nasm) => "add `segment stack stack` and `resb 256`",
        Some(_) => "add `.stack 100h` after `.model`, or a segment declared `stack`",
    };
    Diagnostic::warning("the program has no stack segment").in_file(&main.name).with_fix(fix)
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

fn is_boot_sector(image: &Image, entry: Pointer) -> bool {
    let signature = image.bytes.get(usize::from(BOOT_ORIGIN) + 510..).and_then(<[u8]>::first_chunk);
    entry == (0, BOOT_ORIGIN) && image.relocations.is_empty() && signature == Some(&[0x55, 0xAA])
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
        Err(main.blame_start(refuse(
            "it must start at offset 100h, with only reserved space before that",
        )))
    } else if image.bytes.len() > SEGMENT_BYTES as usize {
        Err(refuse("it is larger than 64 KiB").in_file(&main.module.name))
    } else {
        Ok(())
    }
}

/// Only a flat image has an origin.
fn source_map(linker: &Linker, origin: Option<u32>) -> Arc<SourceMap> {
    let segments = if origin.is_none() { linker.layout.segments.clone() } else { Vec::new() };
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
