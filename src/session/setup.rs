//! What surrounds a program when it starts: its machine, drive, arguments and redirections.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::locate::folder_of;
use super::program::{Body, Program};
use crate::host::HostDrive;
use machine::dos::{Drive, MemoryDrive, Startup, Streams};
use machine::{Boot, Config};
use text::cp437;

pub struct Setup {
    pub config: Config,
    pub drive: Box<dyn Drive>,
    /// The host's folder that `drive` shows, if it is not the program's own.
    pub root: Option<PathBuf>,
    pub arguments: Vec<String>,
    pub streams: Streams,
    /// Whether to look for bugs.
    pub check: bool,
    /// For the shell's built-in tools.
    pub toolchain: assembler::Options,
}

impl Setup {
    pub fn new(config: Config, drive: Box<dyn Drive>) -> Self {
        Self {
            config,
            drive,
            root: None,
            arguments: Vec::new(),
            streams: Streams::default(),
            check: false,
            toolchain: Default::default(),
        }
    }

    /// Drive C: is `dir`, or else the program's folder. A bundled game's is empty and in memory.
    pub fn on_host(program: &Program, dir: Option<&Path>, config: Config) -> Result<Self> {
        if let Some(dir) = dir {
            ensure!(dir.is_dir(), "--dir {}: no such folder", dir.display());
        }
        let Some(own_folder) = &program.folder else {
            return Ok(Self::new(config, Box::new(MemoryDrive::default())));
        };
        let folder = dir.unwrap_or(own_folder);
        let drive = HostDrive::new(folder)
            .with_context(|| format!("cannot use {} as drive C:", folder.display()))?;
        Ok(Self { root: dir.map(Path::to_owned), ..Self::new(config, Box::new(drive)) })
    }

    pub(super) fn boot(self, program: &Program) -> Result<Boot> {
        let tail: String = self.arguments.iter().map(|argument| format!(" {argument}")).collect();
        let file_name = program.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let path = match &self.root {
            Some(root) => path_below(root, &program.path),
            None => Some(file_name.clone()),
        };
        let launch = match &program.body {
            Body::Disk(image) => {
                ensure!(tail.is_empty(), "a boot image takes no arguments");
                return Ok(Boot::Disk(image.to_vec()));
            }
            Body::Image(image) => Startup::Program {
                name: path.unwrap_or(file_name),
                image: image.to_vec(),
                tail: encode(&tail)?,
            },
            Body::Batch => {
                let path = path
                    .context("a batch file is read from drive C:, and this one is outside --dir")?;
                let is_plain = path.chars().all(|c| c.is_alphanumeric() || "._-\\".contains(c));
                let name = if is_plain { path } else { format!("\"{path}\"") };
                Startup::Shell { commands: Some(vec![name + &tail]) }
            }
            Body::Shell(commands) => {
                Startup::Shell { commands: (!commands.is_empty()).then(|| commands.clone()) }
            }
        };
        Ok(Boot::Dos { drive: self.drive, streams: self.streams, launch })
    }
}

/// With DOS's backslashes. The file itself need not exist.
fn path_below(root: &Path, file: &Path) -> Option<String> {
    let path = fs::canonicalize(folder_of(file)).ok()?.join(file.file_name()?);
    let names = path.strip_prefix(fs::canonicalize(root).ok()?).ok()?.iter();
    Some(names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("\\"))
}

fn encode(tail: &str) -> Result<Vec<u8>> {
    let byte = |character| {
        cp437::from_char(character)
            .with_context(|| format!("the arguments hold {character:?}, which code page 437 lacks"))
    };
    tail.chars().map(byte).collect()
}
