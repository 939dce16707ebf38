//! A program that has been read or built once, and can be started any number of times.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::foreign::check_not_foreign;
use super::locate::Target;
use crate::storage::{Storage, extension, folder_of};
use assembler::{Build, Diagnostic, Kind, Setup, SourceMap};
use machine::memory::Far;

#[derive(Clone, Debug)]
pub enum Body {
    /// A .com or .exe.
    Image(Arc<[u8]>),
    Disk(Arc<[u8]>),
    /// emu8086's BIN, and where its first byte goes.
    Bare(Arc<[u8]>, Far),
    /// It is read from the drive as it runs.
    Batch,
    Shell(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Program {
    /// The file that it is, or that building it would write.
    pub path: PathBuf,
    pub body: Body,
    /// Drive C: unless the user names another. A bundled game has none.
    pub folder: Option<PathBuf>,
    pub map: Option<Arc<SourceMap>>,
    pub setup: Setup,
    pub warnings: Vec<Diagnostic>,
}

impl Program {
    /// A failed build is a [`assembler::BuildError`].
    pub fn load(
        storage: &dyn Storage,
        target: &Target,
        options: &assembler::Options,
    ) -> Result<Self> {
        match target {
            Target::Game(game) => {
                Ok(Self::new(Path::new(game.file_name), Body::Image(game.image.into()), None))
            }
            Target::Shell(commands) => Ok(Self::shell(commands.clone())),
            Target::Files(files) => match &files[..] {
                [file] if !is_module(file) => {
                    Self::read(storage, file).with_context(|| file.display().to_string())
                }
                _ => {
                    Ok(Self::built(&files[0], build(storage, files, options, Default::default())?))
                }
            },
        }
    }

    pub fn shell(commands: Vec<String>) -> Self {
        Self::new(Path::new("command.com"), Body::Shell(commands), Some(Path::new(".")))
    }

    pub fn has_source(&self) -> bool {
        self.map.as_ref().is_some_and(|map| !map.spans().is_empty())
    }

    fn new(path: &Path, body: Body, folder: Option<&Path>) -> Self {
        Self {
            path: path.to_owned(),
            body,
            folder: folder.map(Path::to_owned),
            map: None,
            setup: Setup::default(),
            warnings: Vec::new(),
        }
    }

    fn built(main: &Path, build: Build) -> Self {
        let image = build.image.into();
        let body = match (build.kind, build.setup.load_at) {
            (Kind::Boot, _) => Body::Disk(image),
            (_, Some((segment, offset))) => Body::Bare(image, Far::new(segment, offset)),
            _ => Body::Image(image),
        };
        let program = Self::new(&output_path(main, build.kind), body, Some(folder_of(main)));
        Self { map: Some(build.map), setup: build.setup, warnings: build.warnings, ..program }
    }

    fn read(storage: &dyn Storage, path: &Path) -> Result<Self> {
        let bytes = storage.read_file(path)?;
        check_not_foreign(&bytes)?;
        let body = match extension(path).as_str() {
            "bat" => Body::Batch,
            "com" | "exe" => Body::Image(bytes.into()),
            "img" | "ima" | "bin" => Body::Disk(bytes.into()),
            _ => bail!(
                "lab86 runs .com, .exe, .obj, .asm, .img and .bat files, and this is none of them; name a source .asm"
            ),
        };
        Ok(Self::new(path, body, Some(folder_of(path))))
    }
}

/// Assembles and links, once each file is known to be fit for that.
pub fn build(
    storage: &dyn Storage,
    inputs: &[PathBuf],
    options: &assembler::Options,
    link_format: assembler::LinkFormat,
) -> Result<Build> {
    for input in inputs {
        check_module(storage, input).with_context(|| input.display().to_string())?;
    }
    Ok(assembler::build_from(
        storage,
        &assembler::Request { inputs: inputs.to_vec(), options: options.clone(), link_format },
    )?)
}

fn check_module(storage: &dyn Storage, path: &Path) -> Result<()> {
    let is_program = matches!(extension(path).as_str(), "com" | "exe" | "img" | "bat");
    ensure!(
        !is_program,
        "this is a finished program; only .asm, .obj and .lib files can be built or linked"
    );
    check_not_foreign(&storage.read_file(path)?)
}

/// Where a build goes by default: beside its main file, in that file's letter case.
pub fn output_path(main: &Path, kind: Kind) -> PathBuf {
    let new = match kind {
        Kind::Com => "com",
        Kind::Exe => "exe",
        Kind::Boot => "img",
        Kind::Bin => "bin",
    };
    let is_upper = main.extension().is_some_and(|old| old.to_ascii_uppercase() == old);
    main.with_extension(if is_upper { new.to_uppercase() } else { new.to_owned() })
}

fn is_module(path: &Path) -> bool {
    matches!(extension(path).as_str(), "asm" | "nasm" | "s" | "obj")
}
