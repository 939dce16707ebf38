//! What every front end does around a session: build, start, pass on output and sound, and write the results.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::outputs::{Outputs, is_same_file};
use super::recording::{self, Recording};
use super::saves::SaveDetector;
use super::{Frontend, messages};
use crate::audio::{Synth, WavFile};
use crate::session::{self, Ending, Program, Progress, Session, Setup, Target, exit_code};
use crate::trace::{self, Tracer};
use assembler::BuildError;
use machine::keys::Script;
use machine::{Config, Input, KeySource, Monitor};

/// What the user asked for, but for the program.
pub struct Options {
    pub frontend: Frontend,
    pub config: Config,
    pub is_paced: bool,
    /// Whether to look for bugs; if none, only in a program built from source.
    pub check: Option<bool>,
    pub keys: Option<String>,
    pub stdin: Option<PathBuf>,
    pub dir: Option<PathBuf>,
    pub toolchain: assembler::Options,
    pub outputs: Outputs,
    pub trace_format: trace::Format,
    pub trace_filter: trace::Filter,
}

pub struct Job {
    pub options: Options,
    pub target: Target,
    arguments: Vec<String>,
    watch: Option<SaveDetector>,
    is_stale: bool,
    /// For the user. The front end prints them when it can.
    messages: Vec<String>,
}

/// One start of the program.
pub struct Run {
    pub session: Session,
    stdout: Option<File>,
    wav: Option<WavFile>,
    synth: Synth,
    /// How many of the unsupported services have been warned about.
    warned: usize,
    /// How many of the findings have been told.
    told: usize,
    tracer: Option<Tracer<trace::Writer>>,
    recording: Option<Recording>,
}

impl Run {
    /// Something that the user does now.
    pub fn input(&mut self, input: Input) {
        let now = self.session.machine().now();
        self.recording.iter_mut().for_each(|recording| recording.note_input(now, input));
        self.session.input(input);
    }

    pub fn paste(&mut self, text: &str) -> Result<()> {
        let (now, script) = (self.session.machine().now(), recording::script_for(text.as_bytes()));
        self.session.type_keys(Script::parse(&script)?);
        self.recording.iter_mut().for_each(|recording| recording.note_keys(now, &script));
        Ok(())
    }
}

/// What came of a stretch of a run.
pub struct Slice {
    pub progress: Progress,
    /// DOS's standard output, unless it goes to a file.
    pub output: Vec<u8>,
    pub samples: Vec<i16>,
}

impl Job {
    pub fn new(options: Options, target: Target, arguments: Vec<String>) -> Self {
        Self { options, target, arguments, watch: None, is_stale: false, messages: Vec::new() }
    }

    /// Starts it again whenever one of its files is saved.
    pub fn watching(mut self) -> Self {
        let mut watch = SaveDetector::new();
        watch.add(self.files().to_vec());
        self.watch = Some(watch);
        self
    }

    fn files(&self) -> &[PathBuf] {
        if let Target::Files(files) = &self.target { files } else { &[] }
    }

    pub(super) fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    /// Whether a watched file has been saved since the last start.
    pub(super) fn was_saved(&mut self) -> bool {
        self.is_stale |= self.watch.as_mut().is_some_and(SaveDetector::was_saved);
        self.is_stale
    }

    pub(super) fn say(&mut self, message: &str) {
        self.messages.push(messages::own(message));
    }

    pub(super) fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    pub(super) fn print_messages(&mut self) {
        self.messages.drain(..).for_each(|message| messages::print(&message));
    }

    /// Refuses to write over what is to be read.
    pub fn check_outputs(&self) -> Result<()> {
        for output in self.options.outputs.paths() {
            if self
                .files()
                .iter()
                .chain(&self.options.stdin)
                .any(|input| is_same_file(input, output))
            {
                bail!(
                    "{} is one of this run's inputs; name another file to write",
                    output.display()
                );
            }
        }
        Ok(())
    }

    /// Builds and loads the program. If that fails, the results say so.
    pub(super) fn start(&mut self) -> Option<Run> {
        self.is_stale = false;
        self.try_start().map_err(|error| self.fail(&error)).ok()
    }

    fn try_start(&mut self) -> Result<Run> {
        if self.options.outputs.record.is_some() && self.options.config.keys == KeySource::OnDemand
        {
            self.options.keys = Some(recording::piped_keys()?);
            self.options.config.keys = KeySource::Script;
        }
        let keys = self.options.keys.as_deref().map(Script::parse).transpose().context("--keys")?;
        let program = Program::load(&self.target, &self.options.toolchain)
            .inspect_err(|error| self.watch_for_cure(error))?;
        self.messages.extend(program.warnings.iter().map(ToString::to_string));
        if let (Some(watch), Some(map)) = (&mut self.watch, &program.map) {
            watch.add(map.files().iter().map(|file| file.path.clone()));
        }
        let Options { config, stdin, dir, outputs, .. } = &self.options;
        let mut setup = Setup::on_host(&program, dir.as_deref(), config.clone())?;
        setup.arguments.clone_from(&self.arguments);
        setup.check = self
            .options
            .check
            .unwrap_or(program.map.as_ref().is_some_and(|map| !map.spans().is_empty()));
        setup.toolchain = self.options.toolchain.clone();
        setup.streams.redirect_stdout = outputs.stdout.is_some();
        if let Some(path) = stdin {
            setup.streams.stdin = Some(
                session::read_input(path).with_context(|| format!("--stdin {}", path.display()))?,
            );
        }
        let record =
            |path| Recording::start(path, &self.options, &self.target, &program, &mut setup);
        let recording = outputs.record.as_deref().map(record).transpose()?;
        let mut session = Session::new(&program, setup)?;
        let tracer = outputs.open_trace()?.map(|out| {
            let writer = trace::Writer::new(out, self.options.trace_format);
            Tracer::new(writer, session.symbols(), &self.options.trace_filter)
                .context("--trace-routine")
        });
        if let Some(keys) = keys {
            session.type_keys(keys);
        }
        let cannot_write = |path: &Path| format!("cannot write {}", path.display());
        let stdout = outputs
            .stdout_file()
            .map(|path| File::create(path).with_context(|| cannot_write(path)));
        let wav = outputs
            .audio
            .as_deref()
            .map(|path| WavFile::create(path).with_context(|| cannot_write(path)));
        let synth = Synth::new(session.machine().timebase());
        Ok(Run {
            session,
            stdout: stdout.transpose()?,
            wav: wav.transpose()?,
            synth,
            warned: 0,
            told: 0,
            tracer: tracer.transpose()?,
            recording,
        })
    }

    fn watch_for_cure(&mut self, error: &anyhow::Error) {
        let (Some(watch), Target::Files(files)) = (&mut self.watch, &self.target) else { return };
        let folder = session::folder_of(&files[0]);
        let errors = error.downcast_ref::<BuildError>().map_or(&[][..], |failure| &failure.errors);
        watch.add(errors.iter().filter_map(|error| Some(folder.join(error.file.as_ref()?))));
        watch.add_sources_in(folder);
        self.options.toolchain.include_dirs.iter().for_each(|folder| watch.add_sources_in(folder));
    }

    pub(super) fn fail(&mut self, error: &anyhow::Error) {
        self.messages.extend(self.options.record_failure(error));
    }

    /// Runs until the machine's clock reaches the step `until`, or the program needs something.
    pub(super) fn advance(&mut self, run: &mut Run, until: u64) -> Slice {
        let tracer = run.tracer.as_mut().map(|tracer| tracer as &mut dyn Monitor);
        let mut progress = run.session.run_monitored(until, tracer);
        if run.tracer.as_ref().is_some_and(|tracer| tracer.sink.has_failed()) {
            progress = Progress::Ended(Ending::Closed);
        }
        let mut output = run.session.take_output();
        if let Some(file) = &mut run.stdout
            && let Err(error) = file.write_all(&std::mem::take(&mut output))
        {
            progress =
                Progress::Ended(Ending::Error(format!("cannot write the --stdout file: {error}")));
        }
        self.messages.extend(run.session.findings()[run.told..].iter().map(ToString::to_string));
        run.told = run.session.findings().len();
        for name in &run.session.machine().unsupported()[run.warned..] {
            self.say(&format!(
                "warning: {name} is not supported, and was answered as a PC without it would"
            ));
            run.warned += 1;
        }
        let (changes, mut samples) = (run.session.take_sound(), Vec::new());
        if self.options.config.record_sound && !run.wav.as_ref().is_some_and(WavFile::is_full) {
            samples = run.synth.render(&changes, run.session.machine().now());
            run.wav.iter_mut().for_each(|wav| wav.append(&samples));
        }
        Slice { progress, output, samples }
    }

    /// Says why the run stopped, writes its results, and gives the exit code.
    pub(super) fn finish(&mut self, run: &mut Run, ending: &Ending) -> u8 {
        let report = run.session.report(ending);
        if let Some(message) = &report.message {
            self.say(message);
        }
        if run.wav.as_ref().is_some_and(WavFile::is_full) {
            self.say(&format!(
                "warning: --audio keeps only the first {} minutes",
                WavFile::MAX_MINUTES
            ));
        }
        let mut failures = self.options.outputs.write(&run.session, &report);
        failures.extend(
            run.wav
                .take()
                .and_then(|wav| wav.finish().context("cannot write the --audio file").err()),
        );
        let traced = run.tracer.take().and_then(|tracer| tracer.finish().finish().err());
        let traced = traced.filter(|error| error.kind() != ErrorKind::BrokenPipe);
        failures.extend(traced.map(|error| anyhow::anyhow!("cannot write the trace: {error}")));
        if let Some(recording) = run.recording.take() {
            let recorded = recording.finish(&self.options, run.session.machine(), ending);
            failures.extend(recorded.context("cannot write the --record file").err());
        }
        self.messages.extend(failures.iter().map(messages::describe));
        if failures.is_empty() { ending.exit_code() } else { exit_code::ERROR }
    }
}

impl Options {
    /// Writes the results of a run that never began, so that no earlier run's are left to mislead.
    /// Gives what to tell the user.
    pub fn record_failure(&self, error: &anyhow::Error) -> Vec<String> {
        let mut failures = Vec::new();
        if let Ok(mut blank) = Session::blank(&self.config) {
            let keys = self.keys.as_deref().and_then(|keys| Script::parse(keys).ok());
            blank.type_keys(keys.unwrap_or_default());
            let report = blank.report(&Ending::Error(format!("{error:#}")));
            failures = self.outputs.write(&blank, &report);
        }
        [error].into_iter().chain(&failures).map(messages::describe).collect()
    }
}
