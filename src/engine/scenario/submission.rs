//! A program to test: what it may see, and how it is built.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use assembler::Limits;
use machine::Limit;
use machine::dos::Streams;

use super::given_files::GivenFiles;
use super::spec::{Scenario, Settings};
use super::{choose, dos_build};
use crate::games;
use crate::session::{self, File, Launch, Overlay, Program, Root, Target};
use crate::storage::{EntryKind, Storage, folder_of};

#[derive(Clone)]
pub enum Submission {
    /// The scenario's own program, or a bundled game. It is built as `lab86 run` would build it.
    Trusted(Target),
    /// A file or a folder, which sees nothing around it.
    Untrusted(PathBuf),
}

impl Submission {
    /// From a name after `--program`.
    pub fn named(storage: &dyn Storage, name: &Path) -> Result<Self> {
        if storage.kind(name).is_some() {
            // Without a closing slash, which would make a link pass for its folder.
            return Ok(Self::Untrusted(name.components().collect()));
        }
        Ok(match session::locate(storage, &[name.to_owned()], None)?.target {
            Target::Files(mut files) => Self::Untrusted(files.remove(0)),
            game => Self::Trusted(game),
        })
    }

    /// What the scenario's `program` names.
    pub fn own(storage: &dyn Storage, scenario: &Scenario) -> Result<Self> {
        let beside = |name: &String| scenario.folder.join(name.replace('\\', "/"));
        let locate = |names: &[PathBuf]| session::locate(storage, names, None).map(|it| it.target);
        let target = match &scenario.program[..] {
            [] => bail!("it names no `program`; add one, or give --program"),
            [name] if name.to_ascii_lowercase().starts_with("game:") => locate(&[name.into()])?,
            [name] => match (locate(&[beside(name)]), games::find(name)) {
                (Ok(Target::Files(files)), _) if storage.is_file(&files[0]) => Target::Files(files),
                (_, Some(game)) => Target::Game(game),
                (Ok(_), None) => Target::Files(choose::choose(storage, &beside(name), &[])?),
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
pub struct Workshop<'a> {
    storage: GivenFiles<'a>,
    options: assembler::Options,
    /// For a build by DOS commands.
    tools: Vec<File>,
}

/// A program that is ready to start any number of times.
pub struct Built {
    pub program: Program,
    /// As far as it is the same in every case.
    launch: Launch,
    /// A submission of one file has just that on its drive.
    lone_file: Option<File>,
}

impl<'a> Workshop<'a> {
    pub fn new(
        storage: &'a dyn Storage,
        scenario: &Scenario,
        mut options: assembler::Options,
    ) -> Result<Self> {
        options.include_dirs.extend_from_slice(&scenario.include);
        options.defines.extend_from_slice(&scenario.defines);
        options.dialect = options.dialect.or(scenario.dialect);
        let tools = match &scenario.dos_build {
            Some(build) => {
                dos_build::read_tools(storage, build.tools.iter().chain(&options.include_dirs))?
            }
            None => Vec::new(),
        };
        let storage = GivenFiles::new(storage, scenario);
        options.include_dirs.extend(storage.folder().map(Path::to_owned));
        Ok(Self { storage, options, tools })
    }

    pub fn build(&self, submission: &Submission, scenario: &Scenario) -> Result<Built> {
        let (launch, mut lone_file) = self.launch(submission, scenario)?;
        let (Some(commands), Target::Files(files)) = (&scenario.dos_build, &launch.target) else {
            return Ok(Built { program: launch.load(&self.storage)?, launch, lone_file });
        };
        let source = match (&mut lone_file, &launch.root) {
            (Some((name, _)), _) => {
                *name = dos_build::source_name(scenario);
                name.as_str().into()
            }
            (None, Root::Folder(root)) => {
                files[0].strip_prefix(root).unwrap_or(&files[0]).to_owned()
            }
            (None, _) => files[0].clone(),
        };
        let shell = Built { program: Program::shell(Vec::new()), launch, lone_file };
        let files = [&self.tools[..], &scenario.files].concat();
        let program = dos_build::build(&self.storage, commands, &source, files, &shell)?;
        Ok(Built { program, ..shell })
    }

    /// What to build and what it may see, with the file if it is a lone one.
    fn launch(
        &self,
        submission: &Submission,
        scenario: &Scenario,
    ) -> Result<(Launch, Option<File>)> {
        let mut build = self.options.clone();
        let (target, root, lone_file) = match submission {
            Submission::Trusted(target @ Target::Files(files)) => {
                let root = scenario.dir.as_deref().unwrap_or(folder_of(&files[0]));
                (target.clone(), Root::Folder(root.to_owned()), None)
            }
            Submission::Trusted(game) => (game.clone(), Root::Empty, None),
            Submission::Untrusted(path) => {
                build.limits = Limits::SUBMISSION;
                build.confine_to = Some([std::slice::from_ref(path), &build.include_dirs].concat());
                match self.storage.kind(path) {
                    Some(EntryKind::Folder) => {
                        let files = choose::choose(&self.storage, path, &scenario.program)?;
                        (Target::Files(files), Root::Folder(path.clone()), None)
                    }
                    Some(EntryKind::File) => {
                        let name = path
                            .file_name()
                            .unwrap_or_default()
                            .to_string_lossy()
                            .replace('\\', "_");
                        let file = (name, self.storage.read_file(path)?.into());
                        (Target::Files(vec![path.clone()]), Root::Empty, Some(file))
                    }
                    Some(EntryKind::Link) => {
                        bail!("this is a link, which could lead anywhere; submit the file itself")
                    }
                    _ => bail!("this is neither a file nor a folder"),
                }
            }
        };
        Ok((Launch { build, root, advice, ..Launch::new(target) }, lone_file))
    }
}

impl Built {
    /// With a private drive C:, which has the settings' files over the submission's own.
    pub fn launch_with(&self, settings: &Settings) -> Launch {
        let files = self.lone_file.iter().chain(&settings.files).cloned().collect();
        let stdin = settings.stdin.as_deref().map(<[u8]>::to_vec);
        Launch {
            arguments: settings.args.clone(),
            config: settings.config.clone(),
            streams: Streams { stdin, redirect_stdout: settings.redirect_stdout },
            overlay: Some(Overlay { files, quota: settings.max_disk }),
            ..self.launch.clone()
        }
    }
}

fn advice(limit: Limit) -> Option<&'static str> {
    match limit {
        Limit::Instructions(_) => Some("max_instructions (--max-instructions) raises the limit"),
        Limit::Time(_) => Some("max_time (--max-time) raises the limit"),
        Limit::Output(_) => Some("max_output raises the limit"),
        Limit::Work => {
            Some("max_time (--max-time) and max_instructions (--max-instructions) raise the limit")
        }
        Limit::Disk(_) | Limit::Files(_) => None,
    }
}
