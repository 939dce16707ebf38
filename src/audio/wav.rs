//! A WAV file that is written as the run goes.

use std::fs::File;
use std::io::{self, BufWriter, Seek};

use anyhow::{Context, Result};

use super::SAMPLE_RATE;
use crate::host::Output;

const CANNOT_WRITE: &str = "cannot write the --audio file";

pub struct WavFile {
    output: Output,
    /// The header is written last, so the sound waits in a temporary file.
    scratch: File,
    writer: hound::WavWriter<BufWriter<File>>,
    /// The first failure, kept until the run is over.
    written: hound::Result<()>,
}

impl WavFile {
    /// Sound past this is left out.
    pub const MAX_MINUTES: u32 = 60;
    const MAX_SAMPLES: u32 = Self::MAX_MINUTES * 60 * SAMPLE_RATE;

    pub fn new(output: Output) -> Result<Self> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let scratch = tempfile::tempfile().context(CANNOT_WRITE)?;
        let writer = hound::WavWriter::new(BufWriter::new(scratch.try_clone()?), spec)?;
        Ok(Self { output, scratch, writer, written: Ok(()) })
    }

    pub fn is_full(&self) -> bool {
        self.writer.len() >= Self::MAX_SAMPLES
    }

    pub fn append(&mut self, samples: &[i16]) {
        let room = (Self::MAX_SAMPLES - self.writer.len()) as usize;
        if self.written.is_ok() {
            self.written =
                samples.iter().take(room).try_for_each(|&sample| self.writer.write_sample(sample));
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.written.and_then(|()| self.writer.finalize()).context(CANNOT_WRITE)?;
        let copied =
            self.scratch.rewind().and_then(|()| io::copy(&mut self.scratch, &mut self.output));
        copied.context(CANNOT_WRITE)?;
        self.output.commit()
    }
}
