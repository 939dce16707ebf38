//! A WAV file that is written as the run goes.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use super::SAMPLE_RATE;

pub struct WavFile {
    writer: hound::WavWriter<BufWriter<File>>,
    /// The first failure, kept until the run is over.
    written: hound::Result<()>,
}

impl WavFile {
    /// Sound past this is left out.
    pub const MAX_MINUTES: u32 = 60;
    const MAX_SAMPLES: u32 = Self::MAX_MINUTES * 60 * SAMPLE_RATE;

    pub fn create(path: &Path) -> hound::Result<Self> {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        Ok(Self { writer: hound::WavWriter::create(path, spec)?, written: Ok(()) })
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

    pub fn finish(self) -> hound::Result<()> {
        self.written?;
        self.writer.finalize()
    }
}
