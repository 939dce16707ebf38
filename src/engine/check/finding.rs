//! A bug that was found, and how it is told.

use super::symbols::{Location, Symbols};
use machine::memory::Linear;
use std::fmt;
use text::printable;

/// Past this many findings of one kind, further ones are left out.
const LIMIT_PER_KIND: usize = 20;
const SHOWN_CHARACTERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    StackImbalance,
    SwappedPops,
    StackOverflow,
    RanIntoData,
    MissingOrg,
    DsNotSet,
    UnterminatedString,
    DivideOverflow,
    UninitialisedRead,
    VectorNotRestored,
    MissingEoi,
    HandlerClobbersRegister,
    OffScreenPixel,
    Not8086,
    UnsupportedService,
    OutOfBounds,
    SizeMismatch,
    AddressForValue,
    UncheckedError,
    CodeOverwritten,
    EndlessLoop,
}

impl Kind {
    /// Its name in messages and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::StackImbalance => "stack-imbalance",
            Self::SwappedPops => "swapped-pops",
            Self::StackOverflow => "stack-overflow",
            Self::RanIntoData => "ran-into-data",
            Self::MissingOrg => "missing-org",
            Self::DsNotSet => "ds-not-set",
            Self::UnterminatedString => "unterminated-string",
            Self::DivideOverflow => "divide-overflow",
            Self::UninitialisedRead => "uninitialised-read",
            Self::VectorNotRestored => "vector-not-restored",
            Self::MissingEoi => "missing-eoi",
            Self::HandlerClobbersRegister => "handler-clobbers-register",
            Self::OffScreenPixel => "off-screen-pixel",
            Self::Not8086 => "not-8086",
            Self::UnsupportedService => "unsupported-service",
            Self::OutOfBounds => "out-of-bounds",
            Self::SizeMismatch => "size-mismatch",
            Self::AddressForValue => "address-for-value",
            Self::UncheckedError => "unchecked-error",
            Self::CodeOverwritten => "code-overwritten",
            Self::EndlessLoop => "endless-loop",
        }
    }

    /// Whether the program's own lines are no longer what runs.
    pub(super) fn leads_astray(self) -> bool {
        matches!(
            self,
            Self::StackImbalance | Self::StackOverflow | Self::RanIntoData | Self::CodeOverwritten
        )
    }

    /// Whether the program runs wild afterwards, so that later findings would only be echoes.
    fn derails(self) -> bool {
        use Kind::*;
        matches!(
            self,
            StackImbalance | StackOverflow | RanIntoData | MissingOrg | Not8086 | CodeOverwritten
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: Kind,
    /// The instruction at which the bug showed.
    pub address: Linear,
    /// None in a program without source.
    pub location: Option<Location>,
    /// The origin.
    pub cause: Option<Location>,
    pub message: String,
    pub fix: String,
    /// Whether a scenario heeds it without `all_findings`: one of the first fifteen kinds, in the
    /// cases that they had then.
    pub is_original: bool,
}

/// A finding before it has its source lines.
#[derive(Clone)]
pub struct Bug {
    pub kind: Kind,
    pub at: Linear,
    pub cause: Option<Linear>,
    pub message: String,
    pub fix: String,
    is_original: bool,
}

impl Bug {
    pub fn new(kind: Kind, at: Linear, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            kind,
            at,
            cause: None,
            message: message.into(),
            fix: fix.into(),
            is_original: kind <= Kind::UnsupportedService,
        }
    }

    /// For a case that one of the first fifteen kinds has gained.
    pub fn newer(self) -> Self {
        Self { is_original: false, ..self }
    }

    pub fn caused_by(self, cause: impl Into<Option<Linear>>) -> Self {
        Self { cause: cause.into(), ..self }
    }
}

/// The findings of a run, each once.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    derailed_by: Option<Kind>,
    /// The original kinds that a newer finding has kept from being told, which a scenario still counts.
    pub echoes: Vec<Kind>,
}

impl Findings {
    pub fn is_derailed(&self) -> bool {
        self.derailed_by.is_some()
    }

    /// Whether a bug of this kind at this instruction would be news.
    pub fn would_take(&self, kind: Kind, at: Linear) -> bool {
        let mut same_kind = self.list.iter().filter(|old| old.kind == kind);
        same_kind.clone().count() < LIMIT_PER_KIND && same_kind.all(|old| old.address != at)
    }

    pub fn add(&mut self, symbols: &Symbols, bug: Bug) {
        let Bug { kind, at, cause, message, fix, is_original } = bug;
        if self.derailed_by.is_some_and(|first| (first, kind) != (Kind::Not8086, Kind::Not8086)) {
            return;
        }
        let (location, cause) =
            (symbols.location(at), cause.and_then(|cause| symbols.location(cause)));
        // With source at hand, a bug elsewhere is another program's.
        let Some(location) =
            location.or(cause.clone()).map(Some).or((!symbols.has_source()).then_some(None))
        else {
            return;
        };
        let is_news = self.would_take(kind, at)
            && (location.is_none()
                || self.list.iter().all(|old| (old.kind, &old.location) != (kind, &location)));
        if kind.derails() && is_original && is_news {
            self.derailed_by = Some(kind);
        }
        if !is_news || self.list.last().is_some_and(|last| last.kind.derails() && !last.is_original)
        {
            return self
                .echoes
                .extend((is_original && !self.echoes.contains(&kind)).then_some(kind));
        }
        let cause = cause.or(location.clone());
        self.list.push(Finding { kind, address: at, location, cause, message, fix, is_original });
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", printable(&self.file, SHOWN_CHARACTERS), self.line)
    }
}

impl Location {
    /// The line's text, safe to print.
    pub fn shown_text(&self) -> String {
        printable(&self.text, SHOWN_CHARACTERS)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (kind, message) = (self.kind.name(), printable(&self.message, 2 * SHOWN_CHARACTERS));
        match &self.location {
            Some(at) => {
                writeln!(f, "{at}: {kind}: {message}\n{:>5} | {}", at.line, at.shown_text())?
            }
            None => writeln!(f, "address {:05X}: {kind}: {message}", self.address)?,
        }
        if let Some(cause) =
            self.cause.as_ref().filter(|&cause| Some(cause) != self.location.as_ref())
        {
            writeln!(f, "  caused at {cause}:\n{:>5} | {}", cause.line, cause.shown_text())?;
        }
        write!(f, "  fix: {}", printable(&self.fix, 2 * SHOWN_CHARACTERS))
    }
}
