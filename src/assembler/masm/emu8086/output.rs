//! emu8086's four kinds of program, and what the machine needs to know to start and end one.

use super::OutputPlan;
use crate::link::{link, link_flat};
use crate::{Build, BuildError, Content, Kind, LinkFormat, Module, SourceMap};

const DEFAULT_SEGMENT: u16 = 0x100;
const DEFAULT_STACK_POINTER: u16 = 0xFFFE;
const SECTOR_BYTES: usize = 512;
const BOOT_SIGNATURE: [u8; 2] = [0x55, 0xAA];

/// How a program in emu8086's dialect starts and ends. For any other it is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    /// The segment and offset of a [`Kind::Bin`]'s first byte.
    pub load_at: Option<(u16, u16)>,
    /// What a [`Kind::Bin`] starts with, by lower-case name, to be set in order. The others are 0.
    pub registers: Vec<(&'static str, u16)>,
    /// Bytes to put at linear addresses before the start.
    pub memory: Vec<(u32, Vec<u8>)>,
    /// What `#start=...#` names, in lower case.
    pub devices: Vec<String>,
    /// The offsets in the image at which the program has run off the end of its code.
    pub code_ends: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Com,
    #[default]
    Exe,
    Bin,
    Boot,
}

impl OutputKind {
    pub fn named(directive: &[u8]) -> Option<Self> {
        match directive {
            b"make_com" => Some(Self::Com),
            b"make_exe" => Some(Self::Exe),
            b"make_bin" => Some(Self::Bin),
            b"make_boot" => Some(Self::Boot),
            _ => None,
        }
    }

    pub fn origin(self) -> u32 {
        match self {
            Self::Com => 0x100,
            Self::Boot => 0x7C00,
            Self::Exe | Self::Bin => 0,
        }
    }
}

pub(crate) fn into_build(module: Module, plan: OutputPlan) -> Result<Build, BuildError> {
    let mut build = match plan.kind {
        OutputKind::Exe => link(&[module], LinkFormat::Exe)?,
        OutputKind::Com => link_flat(module, plan.origin, Kind::Com)?,
        OutputKind::Bin => link_flat(module, plan.origin, Kind::Bin)?,
        OutputKind::Boot => link_flat(module, plan.origin, Kind::Boot)?,
    };
    if plan.kind == OutputKind::Boot {
        if build.image.len() <= SECTOR_BYTES - BOOT_SIGNATURE.len() {
            build.image.resize(SECTOR_BYTES - BOOT_SIGNATURE.len(), 0);
            build.image.extend(BOOT_SIGNATURE);
        }
        build.image.resize(build.image.len().next_multiple_of(SECTOR_BYTES), 0);
    }
    let presets = plan.presets;
    (build.setup.memory, build.setup.devices) = (presets.memory, presets.devices);
    if plan.kind == OutputKind::Bin {
        let preset =
            |wanted| presets.registers.iter().rfind(|(name, _)| *name == wanted).map(|own| own.1);
        let segment = presets.load_segment.or(preset("cs")).unwrap_or(DEFAULT_SEGMENT);
        let offset = presets.load_offset.or(preset("ip")).unwrap_or(plan.origin as u16);
        let defaults = ["cs", "ds", "es", "ss"].map(|name| (name, segment));
        let defaults = defaults.into_iter().chain([("ip", offset), ("sp", DEFAULT_STACK_POINTER)]);
        build.setup.registers = defaults.chain(presets.registers).collect();
        build.setup.load_at = Some((segment, offset));
    }
    Ok(build)
}

impl Setup {
    /// The ends are after a segment's last instruction, and at what the assembler put after all else.
    pub(crate) fn with_ends_of(map: &SourceMap) -> Self {
        let segment = |offset: u32| map.segment_at(offset).map(|segment| segment.start);
        let mut code_ends = Vec::new();
        for spans in map.spans().chunk_by(|a, b| segment(a.start) == segment(b.start)) {
            let Some(last) = spans.iter().rfind(|span| span.content == Content::Instruction) else {
                continue;
            };
            let closing = spans.last().filter(|span| span.content == Content::Padding);
            code_ends.extend([last.end()].into_iter().chain(closing.map(|span| span.start)));
        }
        code_ends.dedup();
        Self { code_ends, ..Self::default() }
    }
}
