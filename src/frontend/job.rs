//! What every front end does around a run: build, start, pass on what there is to tell, and write the results.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use engine::session::{Ending, Launch, Program, Progress, Root, Target, exit_code};
use engine::state::Markup;
use engine::{folder_of, trace};
use machine::KeySource;
use machine::keys::Script;

use super::outputs::Outputs;
use super::recording::{self, Recording};
use super::run::{Run, Slice};
use super::{Frontend, messages};
use crate::audio::WavFile;
use crate::host::Host;
use crate::host::saves::SaveDetector;

/// The rows for one variable, in a state that nobody asked for.
const BRIEF_ROWS: usize = 6;

/// What the user asked for.
pub struct Wishes {
    /// Less the keys and the standard input, which are read at each start.
    pub launch: Launch,
    pub frontend: Frontend,
    pub is_paced: bool,
    pub keys: Option<String>,
    pub stdin: Option<PathBuf>,
    pub outputs: Outputs,
    pub trace_format: trace::TraceFormat,
    pub trace_filter: trace::Filter,
}

pub struct Job {
    pub wishes: Wishes,
    host: Host,
    saves: Option<SaveDetector>,
    is_stale: bool,
    /// For the user. The front end prints them when it can.
    messages: Vec<String>,
}

impl Job {
    /// Refuses outputs that are known by now to be wrong.
    pub fn new(host: Host, wishes: Wishes) -> Result<Self> {
        let job = Self { wishes, host, saves: None, is_stale: false, messages: Vec::new() };
        job.files().iter().chain(&job.wishes.stdin).for_each(|input| job.host.protect(input));
        job.check_outputs()?;
        Ok(job)
    }

    /// For `--watch`.
    pub fn restarting_at_saves(mut self) -> Self {
        let mut saves = SaveDetector::new();
        saves.add(self.files().to_vec());
        self.saves = Some(saves);
        self
    }

    /// For a program that cannot be found. Gives the exit code.
    pub fn give_up(mut self, error: &anyhow::Error) -> u8 {
        self.fail(error);
        self.print_messages();
        exit_code::ERROR
    }

    fn files(&self) -> &[PathBuf] {
        if let Target::Files(files) = &self.wishes.launch.target { files } else { &[] }
    }

    fn check_outputs(&self) -> Result<()> {
        self.host.check_outputs(self.wishes.outputs.files())?;
        self.wishes.outputs.record.as_deref().map_or(Ok(()), recording::check_replaceable)
    }

    pub(super) fn restarts_at_saves(&self) -> bool {
        self.saves.is_some()
    }

    /// Whether one of the program's files has been saved since the last start.
    pub(super) fn was_saved(&mut self) -> bool {
        self.is_stale |= self.saves.as_mut().is_some_and(SaveDetector::was_saved);
        self.is_stale
    }

    pub(super) fn say(&mut self, message: &str) {
        self.messages.push(messages::own(message));
    }

    pub(super) fn last_message(&self) -> String {
        self.messages.last().cloned().unwrap_or_default()
    }

    pub(super) fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    pub(super) fn print_messages(&mut self) {
        self.messages.drain(..).for_each(|message| messages::print(&message));
    }

    /// Builds and loads the program. If that fails, the results say so.
    pub(super) fn start(&mut self) -> Option<Run> {
        self.is_stale = false;
        self.try_start().map_err(|error| self.fail(&error)).ok()
    }

    fn try_start(&mut self) -> Result<Run> {
        let wishes = &mut self.wishes;
        if wishes.outputs.record.is_some() && wishes.launch.config.keys == KeySource::OnDemand {
            wishes.keys = Some(recording::piped_keys()?);
            wishes.launch.config.keys = KeySource::Script;
        }
        // The build comes first, since only it tells which files a failure's results must spare.
        let program = self.load()?;
        self.check_outputs()?;
        let (host, wishes) = (&self.host, &self.wishes);
        let mut launch = Launch { keys: self.keys().context("--keys")?, ..wishes.launch.clone() };
        launch.keeps_writes = program.has_source() || wishes.outputs.state.is_some();
        if let Some(path) = &wishes.stdin {
            let stdin =
                host.read_input(path).with_context(|| format!("--stdin {}", path.display()));
            launch.streams.stdin = Some(stdin?);
        }
        let recording = wishes
            .outputs
            .record
            .as_deref()
            .map(|path| Recording::start(path, wishes, &mut launch));
        let recording = recording.transpose()?;
        Run::new(host, wishes, launch.start(host, &program)?, recording)
    }

    fn keys(&self) -> Result<Script> {
        Script::parse(self.wishes.keys.as_deref().unwrap_or_default())
    }

    fn load(&mut self) -> Result<Program> {
        _ = self.host.take_sought();
        let loaded = self.wishes.launch.load(&self.host);
        let folder = self.files().first().map(|main| folder_of(main).to_owned());
        if let Some(saves) = &mut self.saves {
            saves.add(self.host.take_sought());
            let folders = folder.iter().chain(&self.wishes.launch.build.include_dirs);
            folders.filter(|_| loaded.is_err()).for_each(|folder| saves.add_sources_in(folder));
        }
        // The error says it already.
        _ = self.host.check_health();
        let program = loaded?;
        self.messages.extend(program.warnings.iter().map(ToString::to_string));
        Ok(program)
    }

    /// Writes the results of a run that never began, so that no earlier run's are left to mislead.
    pub(super) fn fail(&mut self, error: &anyhow::Error) {
        let blank = Launch {
            config: self.wishes.launch.config.clone(),
            keys: self.keys().unwrap_or_default(),
            root: Root::Empty,
            ..Launch::new(Target::Shell(Vec::new()))
        };
        let mut told = vec![messages::describe(error)];
        if let Ok(session) = blank.start(&BTreeMap::new(), &Program::shell(Vec::new())) {
            let ending = Ending::Error(format!("{error:#}"));
            // There was no state, and the file that was named for one may be a report in the making.
            let outputs = Outputs { state: None, ..self.wishes.outputs.clone() };
            told.extend(
                outputs.write(&self.host, &session, &ending).iter().map(messages::describe),
            );
        }
        told.dedup();
        self.messages.extend(told);
    }

    /// Runs until the machine's clock reaches the step `until`, or the program needs something.
    pub(super) fn advance(&mut self, run: &mut Run, until: u64) -> Slice {
        let mut slice = run.advance(until);
        self.messages.extend(run.take_news());
        if let Err(trouble) = self.host.check_health() {
            slice.progress = Progress::Ended(Ending::Error(trouble.to_string()));
        }
        slice
    }

    /// Says why the run stopped, writes its results, and gives the exit code.
    pub(super) fn finish(&mut self, run: &mut Run, ending: &Ending) -> u8 {
        let was_left = matches!(ending, Ending::Closed)
            && self.wishes.frontend != Frontend::Headless
            && !self.is_stale;
        let hang = was_left.then(|| run.session.leave()).flatten();
        self.messages.extend(run.take_news());
        if run.session.has_shown_nothing()
            && self.wishes.outputs.state.is_none()
            && !matches!(ending, Ending::Error(_))
        {
            self.messages.push(
                run.session.final_state(ending).write(Markup::Text, BRIEF_ROWS).trim_end().into(),
            );
        }
        hang.or_else(|| run.session.describe(ending)).inspect(|message| self.say(message));
        if run.is_out_of_room_for_sound() {
            self.say(&format!(
                "warning: --audio keeps only the first {} minutes",
                WavFile::MAX_MINUTES
            ));
        }
        let mut failures = self.wishes.outputs.write(&self.host, &run.session, ending);
        failures.extend(run.close_files(&self.host, &self.wishes, ending));
        self.messages.extend(failures.iter().map(messages::describe));
        if failures.is_empty() { ending.exit_code() } else { exit_code::ERROR }
    }
}
