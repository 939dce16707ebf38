//! Writes a trace's records as they come.

use std::io::{self, BufWriter, Write};

use super::record::{FORMAT, Header, Record, VERSION};
use super::tracer::Sink;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    JsonLines,
}

pub struct Writer {
    out: BufWriter<Box<dyn Write>>,
    format: Format,
    written: u64,
    /// Nothing is written after it.
    error: Option<io::Error>,
}

impl Writer {
    /// So that a program that loops does not fill the disk.
    pub const MAX_BYTES: u64 = 4 << 30;

    pub fn new(out: Box<dyn Write>, format: Format) -> Self {
        let mut writer = Self { out: BufWriter::new(out), format, written: 0, error: None };
        if format == Format::JsonLines {
            let header = Header { format: FORMAT.into(), version: VERSION };
            writer.write_line(serde_json::to_string(&header));
        }
        writer
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn finish(mut self) -> io::Result<()> {
        let flushed = self.out.flush();
        self.error.map_or(flushed, Err)
    }

    fn write_line(&mut self, line: serde_json::Result<String>) {
        let written = line.map_err(io::Error::from).and_then(|line| {
            self.written += line.len() as u64 + 1;
            if self.written > Self::MAX_BYTES {
                return Err(io::Error::other(format!(
                    "it has reached the limit of {} GiB; narrow it with --trace-services, --trace-routine or --trace-range",
                    Self::MAX_BYTES >> 30
                )));
            }
            writeln!(self.out, "{line}")
        });
        self.error = written.err();
    }
}

impl Sink for Writer {
    fn take(&mut self, record: &Record) {
        match self.format {
            _ if self.has_failed() => {}
            Format::Text => self.write_line(Ok(record.to_string())),
            Format::JsonLines => self.write_line(serde_json::to_string(record)),
        }
    }
}
