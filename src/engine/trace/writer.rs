//! Writes a trace's records as they come.

use std::io::{self, Write};

use super::record::{FORMAT, TraceHeader, TraceRecord, VERSION};
use super::table;
use super::tracer::Sink;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceFormat {
    Text,
    JsonLines,
    Table,
}

pub struct Writer<W> {
    out: W,
    format: TraceFormat,
    written: u64,
    /// Nothing is written after it.
    error: Option<io::Error>,
}

impl<W: Write> Writer<W> {
    /// So that a program that loops does not fill the disk.
    pub const MAX_BYTES: u64 = 4 << 30;

    pub fn new(out: W, format: TraceFormat) -> Self {
        let mut writer = Self { out, format, written: 0, error: None };
        if format == TraceFormat::JsonLines {
            let header = TraceHeader { format: FORMAT.into(), version: VERSION };
            writer.write_line(serde_json::to_string(&header));
        } else if format == TraceFormat::Table {
            writer.write_line(table::headings());
        }
        writer
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.error.map_or_else(|| self.out.flush(), Err)?;
        Ok(self.out)
    }

    fn write_line(&mut self, line: Result<String, impl Into<io::Error>>) {
        let written = line.map_err(Into::into).and_then(|line| {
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

impl<W: Write> Sink for Writer<W> {
    fn take(&mut self, record: &TraceRecord) {
        match self.format {
            _ if self.has_failed() => {}
            TraceFormat::Text => self.write_line(io::Result::Ok(record.to_string())),
            // An interrupt from the hardware is no step.
            TraceFormat::Table => record
                .after
                .iter()
                .for_each(|(regs, flags)| self.write_line(table::row(record, regs, *flags))),
            TraceFormat::JsonLines => self.write_line(serde_json::to_string(record)),
        }
    }
}
