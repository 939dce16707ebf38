//! A program to test: what it may see, and how it is built.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::spec::{File, Scenario, Settings};
use super::{choose, dos_build};
use crate::games;
use crate::host::HostDrive;
use crate::session::{self, Program, Setup, Target, folder_of};
use assembler::Limits;
use machine::dos::MemoryDrive;

/// What NASM may spend on each source of someone else's.
const SUBMISSION_LIMITS: Limits = Limits::SUBMISSION;

#[derive(Clone)]
pub enum Submission {
    /// The scenario's own program, or a bundled game. It is built as `lab86 run` would build it.
    Trusted(Target),
    /// A file or a folder, which sees nothing around it.
    Untrusted(PathBuf),
}

impl Submission {
    /// From a name after `--program`.
    pub fn named(name: &Path) -> Result<Self> {
        if name.symlink_metadata().is_ok() {
            // Without a closing slash, which would make a link pass for its folder.
            return Ok(Self::Untrusted(name.components().collect()));
        }
        Ok(match session::locate(&[name.to_owned()], None)?.target {
            Target::Files(mut files) => Self::Untrusted(files.remove(0)),
            game => Self::Trusted(game),
        })
    }

    /// What the scenario's `program` names.
    pub fn own(scenario: &Scenario) -> Result<Self> {
        let beside = |name: &String| scenario.folder.join(name.replace('\\', "/"));
        let locate = |names: &[PathBuf]| session::locate(names, None).map(|it| it.target);
        let target = match &scenario.program[..] {
            [] => bail!("it names no `program`; add one, or give --program"),
            [name] if name.to_ascii_lowercase().starts_with("game:") => locate(&[name.into()])?,
            [name] => match (locate(&[beside(name)]), games::find(name)) {
                (Ok(Target::Files(files)), _) if files[0].is_file() => Target::Files(files),
                (_, Some(game)) => Target::Game(game),
                (Ok(_), None) => Target::Files(choose::choose(&beside(name), &[])?),
                (Err(error), None) => return Err(error),
            },
            names => locate(&names.iter().map(beside).collect::<Vec<_>>())?,
        };
        Ok(Self::Trusted(target))
    }

    /// As the user would name it.
    pub fn path(&self) -> PathBuf {
        match self {
            Self::Trusted(Target::Game(game)) => format!("game:{}", game.name).into(),
            Self::Trusted(Target::Files(files)) => files[0].clone(),
            Self::Trusted(Target::Shell(_)) => "shell".into(),
            Self::Untrusted(path) => path.clone(),
        }
    }

    pub fn name(&self) -> String {
        self.path().display().to_string()
    }
}

/// What a scenario gives to every build.
pub struct Workshop {
    options: assembler::Options,
    /// The scenario's files, where `%include` and `incbin` can find them.
    _files: Option<TempDir>,
    /// For a build by DOS commands.
    tools: Vec<File>,
}

/// A program that is ready to start any number of times.
pub struct Built {
    pub program: Program,
    /// The host's folder that lies under drive C:.
    root: Option<PathBuf>,
    /// Or the one file that is on it.
    file: Option<File>,
    toolchain: assembler::Options,
}

impl Workshop {
    pub fn new(scenario: &Scenario, mut options: assembler::Options) -> Result<Self> {
        options.include_dirs.extend_from_slice(&scenario.include);
        options.defines.extend_from_slice(&scenario.defines);
        let tools = match &scenario.dos_build {
            Some(build) => dos_build::read_tools(build.tools.iter().chain(&options.include_dirs))?,
            None => Vec::new(),
        };
        let files = (!scenario.files.is_empty()).then(|| write_out(&scenario.files)).transpose()?;
        options.include_dirs.extend(files.as_ref().map(|folder| folder.path().to_owned()));
        Ok(Self { options, _files: files, tools })
    }

    pub fn build(&self, submission: &Submission, scenario: &Scenario) -> Result<Built> {
        let mut options = self.options.clone();
        let (mut target, root, mut file) = match submission {
            Submission::Trusted(target @ Target::Files(files)) => {
                let root = scenario.dir.as_deref().unwrap_or(folder_of(&files[0]));
                (target.clone(), Some(root.to_owned()), None)
            }
            Submission::Trusted(game) => (game.clone(), None, None),
            Submission::Untrusted(path) => {
                ensure!(
                    !path.is_symlink(),
                    "this is a link, which could lead anywhere; submit the file itself"
                );
                options.limits = SUBMISSION_LIMITS;
                options.confine_to =
                    Some([std::slice::from_ref(path), &options.include_dirs].concat());
                match path.is_dir() {
                    true => (
                        Target::Files(choose::choose(path, &scenario.program)?),
                        Some(path.clone()),
                        None,
                    ),
                    false => (Target::Files(vec![path.clone()]), None, Some(read_alone(path)?)),
                }
            }
        };
        options.limits.time = scenario.max_build_time.unwrap_or(options.limits.time);
        let (Some(commands), Target::Files(files)) = (&scenario.dos_build, &mut target) else {
            let program = Program::load(&target, &options)?;
            return Ok(Built { program, root, file, toolchain: options });
        };
        let mut source = files[0]
            .strip_prefix(root.as_deref().unwrap_or(Path::new("")))
            .unwrap_or(&files[0])
            .to_owned();
        if let Some((name, _)) = &mut file {
            *name = dos_build::source_name(scenario);
            source = name.as_str().into();
        }
        let shell = Built { program: Program::shell(Vec::new()), root, file, toolchain: options };
        let program = dos_build::build(commands, &source, &self.tools, &scenario.files, &shell)?;
        Ok(Built { program, ..shell })
    }
}

fn read_alone(path: &Path) -> Result<File> {
    ensure!(path.is_file(), "this is neither a file nor a folder");
    let name = path.file_name().unwrap_or_default().to_string_lossy().replace('\\', "_");
    Ok((name, session::read_input(path)?.into()))
}

fn write_out(files: &[File]) -> Result<TempDir> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    for (name, bytes) in files {
        let parts = name.split(['/', '\\', ':']).filter(|part| !matches!(*part, "" | "." | ".."));
        let path = parts.fold(folder.path().to_owned(), |path, part| path.join(part));
        let written = fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot make a temporary copy of {name}"))?;
    }
    Ok(folder)
}

impl Built {
    pub fn has_source(&self) -> bool {
        self.program.map.as_ref().is_some_and(|map| !map.spans().is_empty())
    }

    /// A private drive C:, with the settings' files over the submission's own.
    pub fn setup(&self, settings: &Settings) -> Result<Setup> {
        let drive = match &self.root {
            Some(root) => MemoryDrive::over(HostDrive::new(root)?),
            None => MemoryDrive::default(),
        };
        let files =
            self.file.iter().chain(&settings.files).map(|(name, bytes)| (name, bytes.to_vec()));
        let drive = drive.with_quota(settings.max_disk).with_files(files);
        let drive = drive.context("cannot put the files on drive C:")?;
        let mut setup = Setup::new(settings.config.clone(), Box::new(drive));
        setup.root.clone_from(&self.root);
        setup.arguments.clone_from(&settings.args);
        setup.streams.stdin = settings.stdin.as_deref().map(<[u8]>::to_vec);
        setup.streams.redirect_stdout = settings.redirect_stdout;
        setup.toolchain = self.toolchain.clone();
        Ok(setup)
    }
}
