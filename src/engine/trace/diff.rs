//! Finds where two traces part, reading both a line at a time.
//!
//! Labels and source lines are not compared, so moving a comment makes no difference.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::record::{FORMAT, PLACE_MARK, TraceHeader, TraceRecord, VERSION};

/// Above a record of a service that writes all of memory.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Lines of the traces, as text.
pub struct Difference {
    /// How many records agree.
    pub agreed: u64,
    /// The last of those.
    pub before: Vec<String>,
    /// How each trace goes on: with nothing, if it has ended.
    pub after: [Vec<String>; 2],
}

/// `context` is how many lines to keep on each side.
pub fn first_difference<R: BufRead>(
    traces: [(&Path, R); 2],
    context: usize,
) -> Result<Option<Difference>> {
    let [mut one, mut other] =
        traces.map(|(path, file)| TraceReader { path, file, line: 0, is_json: false });
    let (mut before, mut agreed) = (VecDeque::new(), 0);
    loop {
        match (one.next()?, other.next()?) {
            (None, None) => return Ok(None),
            (Some(line), Some(twin)) if line.agrees_with(&twin) => before.push_back(line),
            (first, second) => {
                let after = [one.go_on(first, context)?, other.go_on(second, context)?];
                let before = before.iter().map(Line::text).collect();
                return Ok(Some(Difference { agreed, before, after }));
            }
        }
        agreed += 1;
        if before.len() > context {
            before.pop_front();
        }
    }
}

enum Line {
    Text(String),
    Json(Box<TraceRecord>),
}

impl Line {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Json(record) => record.to_string(),
        }
    }

    fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Json(one), Self::Json(other)) => one.without_place() == other.without_place(),
            _ => without_place(&self.text()) == without_place(&other.text()),
        }
    }
}

fn without_place(line: &str) -> &str {
    // With a quote after it, the mark is inside a string that the program printed.
    let split = line.rsplit_once(PLACE_MARK).filter(|(_, place)| !place.contains('"'));
    split.map_or(line, |(rest, _)| rest).trim_end()
}

struct TraceReader<'a, R> {
    path: &'a Path,
    file: R,
    line: u64,
    is_json: bool,
}

impl<R: BufRead> TraceReader<'_, R> {
    fn next(&mut self) -> Result<Option<Line>> {
        self.read().with_context(|| format!("{}:{}", self.path.display(), self.line))
    }

    fn read(&mut self) -> Result<Option<Line>> {
        let mut bytes = Vec::new();
        self.line += 1;
        let length = self.file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)?;
        if length == 0 {
            return Ok(None);
        }
        ensure!((length as u64) < MAX_LINE_BYTES, "this line is too long for a trace");
        let text = String::from_utf8(bytes).ok().context("this is not a trace, which is UTF-8")?;
        if self.line == 1 && text.starts_with('{') {
            let header = serde_json::from_str::<TraceHeader>(&text).ok();
            let TraceHeader { version, .. } = header
                .filter(|header| header.format == FORMAT)
                .context("this is not a trace; make one with `lab86 run --trace`")?;
            ensure!(version <= VERSION, "a trace of version {version} needs a newer lab86");
            self.is_json = true;
            return self.read();
        }
        Ok(Some(match self.is_json {
            true => Line::Json(serde_json::from_str(&text).context("this record is damaged")?),
            false => Line::Text(text.trim_end().to_owned()),
        }))
    }

    /// `first`, and up to `count` lines after it.
    fn go_on(&mut self, first: Option<Line>, count: usize) -> Result<Vec<String>> {
        let mut lines: Vec<_> = first.iter().map(Line::text).collect();
        while (1..=count).contains(&lines.len())
            && let Some(line) = self.next()?
        {
            lines.push(line.text());
        }
        Ok(lines)
    }
}
