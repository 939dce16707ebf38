//! A project: its files, and how its program is started.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use engine::session::{Launch, Target};
use machine::calendar::DateTime;
use machine::cpu::Model;
use machine::keys::Script;
use machine::{Config, DEFAULT_SPEED, KeySource, MAX_SPEED};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::choose;
use crate::file::ProjectFile;

pub type Folder = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Project {
    pub name: String,
    /// The name of the file that runs.
    pub main: String,
    pub files: Vec<ProjectFile>,
    pub settings: Settings,
}

/// Each is as the user typed it, and empty for the default. Lists are parted by spaces.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(default)]
pub struct Settings {
    pub dialect: String,
    pub arguments: String,
    pub keys: String,
    pub devices: String,
    pub defines: String,
    pub cpu: String,
    /// Instructions in a millisecond.
    pub speed: String,
}

impl Settings {
    pub fn build_options(&self) -> Result<assembler::Options> {
        let dialect = Some(&self.dialect).filter(|name| !name.is_empty());
        Ok(assembler::Options {
            dialect: dialect
                .map(|name| name.parse())
                .transpose()
                .map_err(|why: String| anyhow!(why))?,
            defines: words(&self.defines),
            ..assembler::Options::default()
        })
    }

    fn config(&self, start: DateTime) -> Result<Config> {
        let speed = match self.speed.trim() {
            "" => Some(DEFAULT_SPEED),
            number => number.parse().ok().filter(|speed| (1..=MAX_SPEED).contains(speed)),
        };
        Ok(Config {
            model: if self.cpu == "8086" { Model::I8086 } else { Model::I386 },
            speed: speed.with_context(|| format!("the speed is a number from 1 to {MAX_SPEED}"))?,
            start,
            keys: KeySource::Live,
            record_sound: true,
            devices: self.devices.split_whitespace().map(str::parse).collect::<Result<_>>()?,
            ..Config::default()
        })
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

impl Project {
    pub fn folder(&self) -> Folder {
        self.files.iter().map(|file| (PathBuf::from(&file.name), file.contents())).collect()
    }

    /// The main file, and those that it is linked with.
    pub fn modules(&self, folder: &Folder) -> Result<Vec<PathBuf>> {
        let main = PathBuf::from(&self.main);
        ensure!(
            folder.contains_key(&main) && choose::can_run(&main),
            "there is nothing to run: the project needs an .asm, .com, .exe, .bat or .img file"
        );
        Ok(choose::modules(folder, main, &self.settings.build_options()?))
    }

    /// `start` is what the machine's clock says.
    pub fn launch(&self, folder: &Folder, start: DateTime) -> Result<Launch> {
        let settings = &self.settings;
        Ok(Launch {
            arguments: words(&settings.arguments),
            build: settings.build_options()?,
            config: settings.config(start).context("in the settings")?,
            keys: Script::parse(&settings.keys).context("in the settings")?,
            keeps_writes: true,
            ..Launch::new(Target::Files(self.modules(folder)?))
        })
    }
}
