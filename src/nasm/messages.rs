//! Turns what NASM printed into diagnostics about the user's own files.

use std::collections::HashSet;

use super::lexer::words;
use super::process::{INSTALL, MAX_OPEN_FILES};
use super::stage::{Stage, Usage};
use super::{MAX_DIAGNOSTICS, advice};
use assembler::Diagnostic;

const SEVERITIES: [&str; 5] =
    [": warning: ", ": error: ", ": fatal: ", ": critical: ", ": panic: "];

/// One line of `file:line: severity: text`.
pub struct Message<'a> {
    pub is_warning: bool,
    /// The file's index and the line.
    pub place: Option<(usize, u32)>,
    text: &'a str,
    is_from_unstaged_file: bool,
}

impl<'a> Message<'a> {
    fn parse(line: &'a str, stage: &Stage) -> Option<Self> {
        // NASM's own failures put the severity first.
        let failure = ["panic: ", "critical: "].iter().find_map(|prefix| line.strip_prefix(prefix));
        let (line, severities) = failure.map_or((line, &SEVERITIES[..]), |rest| (rest, &[": "]));
        let (index, severity) = severities
            .iter()
            .filter_map(|&severity| Some((line.find(severity)?, severity)))
            .min()?;
        let number = line[..index].rsplit(':').next().and_then(|digits| digits.parse().ok());
        let place = number.and_then(|number| stage.locate(number));
        Some(Self {
            is_warning: severity == SEVERITIES[0],
            place,
            text: &line[index + severity.len()..],
            is_from_unstaged_file: number.is_some() && place.is_none(),
        })
    }

    /// The file that NASM could not open.
    pub fn wanted_file(&self) -> Option<(&'a str, Usage)> {
        let (rest, usage) = match self.text.strip_prefix("unable to open include file `") {
            Some(rest) => (rest, Usage::Source),
            None => {
                (self.text.strip_prefix("`incbin': unable to ")?.split_once('`')?.1, Usage::Binary)
            }
        };
        Some((rest.rsplit_once('\'')?.0, usage))
    }

    fn explain(&self, stage: &Stage) -> Diagnostic {
        if self.text.contains("Too many open files")
            || self.wanted_file().is_some_and(|(name, _)| stage.holds(name.as_bytes()))
        {
            return Diagnostic::error(format!(
                "includes are nested beyond the limit of about {MAX_OPEN_FILES}"
            ))
            .with_fix(
                "a file probably includes itself: remove that line, or guard the file with %ifndef",
            );
        }
        if let Some((name, _)) = self.wanted_file() {
            return stage.failure(name).cloned().unwrap_or_else(|| stage.not_found(name));
        }
        if self.text.starts_with("unrecognised option") {
            return Diagnostic::error("this NASM is too old: lab86 needs 2.15 or later")
                .with_fix(INSTALL);
        }
        let text = self.text.rsplit_once(" [-w+").map_or(self.text, |(text, _)| text);
        let source =
            self.place.and_then(|(file, line)| stage.files[file].line(line)).unwrap_or_default();
        let fix = advice::missing_start(text, &stage.files)
            .or_else(|| advice::usual_fix(text, source))
            .map(str::to_owned);
        Diagnostic { is_warning: self.is_warning, fix, ..Diagnostic::error(text) }
    }

    /// A label without a colon is old style if it is used, and a misspelt instruction if not.
    fn is_noise(&self, stage: &Stage) -> bool {
        let is_used_label = || {
            let (file, line) = self.place?;
            let label = words(stage.files[file].line(line)?.as_bytes()).next()?.text;
            let name = str::from_utf8(label).ok()?;
            let mentions = stage
                .files
                .iter()
                .flat_map(|file| file.text.lines())
                .filter(|line| line.contains(name));
            let is_use = |line: &str| words(line.as_bytes()).skip(1).any(|word| word.text == label);
            Some(name == "..start" || mentions.into_iter().any(is_use))
        };
        self.is_warning
            && self.text.starts_with("label alone on a line")
            && is_used_label() == Some(true)
            || self.text.starts_with("map file already specified")
    }
}

pub fn parse<'a>(printed: &'a str, stage: &Stage) -> Vec<Message<'a>> {
    let mut seen = HashSet::new();
    printed
        .lines()
        .filter(|line| seen.insert(*line))
        .filter_map(|line| Message::parse(line, stage))
        .collect()
}

/// The errors, or the warnings. When confined, nothing is quoted from a file that was not staged.
pub fn diagnostics(
    messages: &[Message],
    warnings: bool,
    stage: &Stage,
    is_confined: bool,
) -> Vec<Diagnostic> {
    let wanted =
        messages.iter().filter(|message| message.is_warning == warnings).take(10 * MAX_DIAGNOSTICS);
    let mut diagnostics: Vec<Diagnostic> = wanted
        .filter(|message| !message.is_noise(stage))
        .map(|message| match message.place {
            Some((file, line)) => message.explain(stage).at(&stage.files[file], line),
            None if is_confined && message.is_from_unstaged_file => {
                super::outside_submission().in_file(&stage.files[0].name)
            }
            None => message.explain(stage).in_file(&stage.files[0].name),
        })
        .take(MAX_DIAGNOSTICS)
        .collect();
    diagnostics.dedup();
    diagnostics
}
