//! Lays the sections out as one image, with no linker: a .com, a boot sector, or an .exe whose
//! source writes its own header.

use super::Assembly;
use super::sections::{Patch, PatchKind};
use crate::mistake::Mistake;
use crate::quantity::{Anchor, SectionId};
use crate::source::SourceRange;
use crate::{Assembled, Build, Dialect, Kind, SourceMap, Translation};

const SECTOR_BYTES: usize = 512;
const BOOT_SIGNATURE: [u8; 2] = [0x55, 0xAA];
const BOOT_ORIGIN: i64 = 0x7C00;
const EXE_HEADER_PARAGRAPHS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub section: SectionId,
    /// The address at which its offset 0 is loaded. Bytes before the origin are left out.
    pub start: i64,
    /// The address that its labels count from.
    pub virtual_start: i64,
    /// Whether it takes room in the file, and not only in memory.
    pub is_stored: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FlatLayout {
    /// The address of the image's first byte.
    pub origin: i64,
    pub has_org: bool,
    pub placements: Vec<Placement>,
    /// Told by the image's signature if not given.
    pub kind: Option<Kind>,
}

impl Assembly<'_> {
    pub fn into_flat(mut self, layout: &FlatLayout) -> Translation {
        let mut addresses = vec![0; self.sections.buffers.len()];
        for placement in &layout.placements {
            addresses[usize::from(placement.section.0)] = placement.virtual_start;
        }
        for &Placement { section, .. } in &layout.placements {
            for patch in std::mem::take(&mut self.sections.get_mut(section).patches) {
                match self.resolve(&patch, section, &addresses) {
                    Ok(value) => self.write_patch(section, &patch, value),
                    Err(mistake) => self.report(mistake),
                }
            }
        }
        let image = self.join(layout);
        let kind = layout.kind.unwrap_or_else(|| kind_of(&image, layout.origin));
        let image_start = layout.origin.wrapping_add(header_bytes(&image, kind));
        let lengths: Vec<u32> = self.sections.buffers.iter().map(|buffer| buffer.length).collect();
        self.finish(&addresses, |model, sections, warnings| {
            let mut map = SourceMap {
                files: model.files().to_vec(),
                origin: (kind != Kind::Exe).then_some(layout.origin as u32),
                has_org: layout.has_org,
                ..SourceMap::default()
            };
            for placement in &layout.placements {
                let index = usize::from(placement.section.0);
                let start = placement.start.wrapping_sub(image_start);
                map.place(&sections[index], model.files(), start, lengths[index]);
            }
            Assembled::Flat(Build::new(image, kind, map.finish(), model.dialect(), warnings))
        })
    }

    fn resolve(
        &mut self,
        patch: &Patch,
        section: SectionId,
        addresses: &[i64],
    ) -> Result<i64, Mistake> {
        let address = |id: SectionId| addresses[usize::from(id.0)];
        let target = match (patch.kind, patch.anchor) {
            (PatchKind::Paragraph, _) => return Err(self.segment_in_flat(patch.range)),
            (_, Some(Anchor::Extern(id))) => {
                let name = self.atoms.text(self.linkage.externs[usize::from(id.0)].0);
                let message =
                    format!("`{name}` is in another module, and this source is built alone");
                return Err(Mistake::error(patch.range, message)
                    .with_fix("name the other modules on the command line too"));
            }
            (_, Some(Anchor::Section(id))) => address(id).wrapping_add(patch.addend),
            (_, Some(Anchor::Group(_)) | None) => patch.addend,
        };
        if patch.kind == PatchKind::Offset {
            return Ok(target);
        }
        let end = address(section).wrapping_add(i64::from(patch.offset) + i64::from(patch.size));
        let distance = target.wrapping_sub(end);
        if patch.size == 1 && i8::try_from(distance).is_err() {
            let mistake = self.out_of_reach(distance, patch.range);
            self.report(Mistake { is_warning: !self.encoding.overflow_is_error, ..mistake });
        }
        Ok(distance)
    }

    fn segment_in_flat(&self, range: SourceRange) -> Mistake {
        let fix = match self.syntax.dialect {
            Dialect::Nasm => {
                "a program with segments needs `..start:` at its first instruction; in a .com, DS already equals CS"
            }
            _ => "in a .com, DS already equals CS; copy CS if you need the value",
        };
        Mistake::error(range, "a flat program cannot hold the address of a segment").with_fix(fix)
    }

    fn join(&mut self, layout: &FlatLayout) -> Vec<u8> {
        let mut image = Vec::new();
        for placement in layout.placements.iter().filter(|placement| placement.is_stored) {
            let buffer = self.sections.get(placement.section);
            let start = placement.start.saturating_sub(layout.origin);
            let end = start.saturating_add(buffer.length.into());
            if buffer.length == 0 || end <= 0 {
                continue;
            }
            if end as u64 > self.budget.limits.output_bytes {
                self.refuse_output();
                break;
            }
            image.resize(image.len().max(end as usize), 0);
            let bytes = buffer.bytes.get((-start).max(0) as usize..).unwrap_or_default();
            image[start.max(0) as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        if image.is_empty() && !self.has_errors() {
            let mistake =
                Mistake::error(SourceRange::default(), "the source has no instructions or data");
            self.report(
                mistake.with_fix(
                    "check that the file was saved, and that it is the program's main file",
                ),
            );
        }
        image
    }
}

fn kind_of(image: &[u8], origin: i64) -> Kind {
    let is_signed = image.get(SECTOR_BYTES - 2..SECTOR_BYTES) == Some(&BOOT_SIGNATURE);
    if is_signed && (image.len() == SECTOR_BYTES || origin == BOOT_ORIGIN) {
        Kind::Boot
    } else if image.starts_with(b"MZ") {
        Kind::Exe
    } else {
        Kind::Com
    }
}

fn header_bytes(image: &[u8], kind: Kind) -> i64 {
    match image.get(EXE_HEADER_PARAGRAPHS..EXE_HEADER_PARAGRAPHS + 2) {
        Some(&[low, high]) if kind == Kind::Exe => i64::from(u16::from_le_bytes([low, high])) * 16,
        _ => 0,
    }
}
