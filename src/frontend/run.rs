//! One start of a program, with the files that are written as it goes.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use engine::session::{Ending, Progress, Session};
use engine::synth::Synth;
use engine::trace::{self, Tracer};
use machine::keys::Script;
use machine::{Input, Monitor};

use super::job::Wishes;
use super::messages;
use super::recording::{self, Recording};
use crate::audio::WavFile;
use crate::host::{Contents, Host, Output, is_broken_pipe};

pub struct Run {
    pub session: Session,
    stdout: Option<Output>,
    wav: Option<WavFile>,
    /// If sound is wanted.
    synth: Option<Synth>,
    /// How many of the unsupported services have been warned about.
    warned: usize,
    /// How many of the findings have been told.
    told: usize,
    tracer: Option<Tracer<trace::Writer<Output>>>,
    recording: Option<Recording>,
}

/// What came of a stretch of a run.
pub struct Slice {
    pub progress: Progress,
    /// DOS's standard output, unless it goes to a file.
    pub output: Vec<u8>,
    pub samples: Vec<i16>,
}

impl Run {
    pub fn new(
        host: &Host,
        wishes: &Wishes,
        session: Session,
        recording: Option<Recording>,
    ) -> Result<Self> {
        let outputs = &wishes.outputs;
        let create = |path: Option<&Path>, contents| {
            path.map(|path| host.create_log(path, contents)).transpose()
        };
        let tracer = create(outputs.trace.as_deref(), Contents::Result)?.map(|out| {
            let writer = trace::Writer::new(out, wishes.trace_format);
            Tracer::new(writer, session.symbols(), &wishes.trace_filter).context("--trace-routine")
        });
        Ok(Self {
            stdout: create(outputs.stdout_file(), Contents::GuestOutput)?,
            wav: create(outputs.audio.as_deref(), Contents::Result)?
                .map(WavFile::new)
                .transpose()?,
            synth: wishes
                .launch
                .config
                .record_sound
                .then(|| Synth::new(session.machine().timebase())),
            warned: 0,
            told: 0,
            tracer: tracer.transpose()?,
            session,
            recording,
        })
    }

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

    /// Runs until the machine's clock reaches the step `until`, or the program needs something.
    pub fn advance(&mut self, until: u64) -> Slice {
        let tracer = self.tracer.as_mut().map(|tracer| tracer as &mut dyn Monitor);
        let mut progress = self.session.run_monitored(until, tracer);
        if self.tracer.as_ref().is_some_and(|tracer| tracer.sink.has_failed()) {
            progress = Progress::Ended(Ending::Closed);
        }
        let mut output = self.session.take_output();
        if let Some(file) = &mut self.stdout
            && let Err(error) =
                file.write_all(&std::mem::take(&mut output)).and_then(|()| file.flush())
        {
            self.stdout = None;
            progress =
                Progress::Ended(Ending::Error(format!("cannot write the --stdout file: {error}")));
        }
        let (changes, mut samples) = (self.session.take_sound(), Vec::new());
        if let Some(synth) = &mut self.synth
            && !self.wav.as_ref().is_some_and(WavFile::is_full)
        {
            samples = synth.render(&changes, self.session.machine().now());
            self.wav.iter_mut().for_each(|wav| wav.append(&samples));
        }
        Slice { progress, output, samples }
    }

    /// The findings and warnings since the last call.
    pub fn take_news(&mut self) -> Vec<String> {
        let (findings, unsupported) =
            (self.session.findings(), self.session.machine().unsupported());
        let warn = |name| {
            messages::own(&format!(
                "warning: {name} is not supported, and was answered as a PC without it would"
            ))
        };
        let news = findings[self.told..].iter().map(ToString::to_string);
        let news = news.chain(unsupported[self.warned..].iter().map(warn)).collect();
        (self.told, self.warned) = (findings.len(), unsupported.len());
        news
    }

    pub fn is_out_of_room_for_sound(&self) -> bool {
        self.wav.as_ref().is_some_and(WavFile::is_full)
    }

    /// Puts each file that is whole in its place, and gives the failures.
    pub fn close_files(
        &mut self,
        host: &Host,
        wishes: &Wishes,
        ending: &Ending,
    ) -> Vec<anyhow::Error> {
        let traced = self
            .tracer
            .take()
            .map(|tracer| tracer.finish().finish().context("cannot write the trace")?.commit());
        let closed = [
            self.stdout.take().map(Output::commit),
            self.wav.take().map(WavFile::finish),
            traced.filter(|traced| !traced.as_ref().is_err_and(is_broken_pipe)),
            self.recording.take().map(|recording| {
                recording
                    .finish(host, &wishes.launch.config, self.session.machine(), ending)
                    .context("--record")
            }),
        ];
        closed.into_iter().flatten().filter_map(Result::err).collect()
    }
}
