//! What a scenario says, once it has been read and found sound.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use assembler::Dialect;
use regex_lite::Regex;

use super::state::{Address, Value, Values};
use crate::bench::{Readout, Setting};
use crate::register::Register;
use crate::session::File;
use machine::keys::Script;
use machine::{Capture, Config, Input, Limits};

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const DEFAULT_OUTPUT_BYTES: u64 = 1 << 20;
const DEFAULT_DISK_BYTES: u64 = 8 << 20;

pub struct Scenario {
    /// Its file, as the user named it.
    pub name: String,
    /// What its paths are relative to.
    pub folder: PathBuf,
    pub program: Vec<String>,
    pub program_line: usize,
    /// Drive C: for its own program.
    pub dir: Option<PathBuf>,
    pub include: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub dialect: Option<Dialect>,
    pub dos_build: Option<DosBuild>,
    /// Those that every case starts with, which a build sees too.
    pub files: Vec<File>,
    pub cases: Vec<Case>,
}

impl Scenario {
    pub fn golden_files(&self) -> impl Iterator<Item = &PathBuf> {
        let checks =
            self.cases.iter().flat_map(|case| &case.phases).flat_map(|phase| &phase.expect);
        checks.filter_map(|expectation| match &expectation.check {
            Check::Golden(_, path) => Some(path),
            _ => None,
        })
    }
}

/// A build by DOS commands.
pub struct DosBuild {
    pub commands: Vec<String>,
    /// Folders of the programs that they run.
    pub tools: Vec<PathBuf>,
    /// The program that they make.
    pub output: Option<String>,
}

/// What a case may set, and the scenario may set for all its cases.
#[derive(Clone)]
pub struct Settings {
    pub args: Vec<String>,
    pub stdin: Option<Arc<[u8]>>,
    pub redirect_stdout: bool,
    pub files: Vec<File>,
    pub config: Config,
    pub capture: Capture,
    pub max_disk: u64,
    pub points: f64,
    /// Whether `expect.findings` counts the kinds that it does not list, beyond the original fifteen.
    pub all_findings: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let limits = Limits {
            time: Some(DEFAULT_TIME),
            output: Some(DEFAULT_OUTPUT_BYTES),
            ..Limits::default()
        };
        Self {
            args: Vec::new(),
            stdin: None,
            redirect_stdout: false,
            files: Vec::new(),
            config: Config { limits, ..Config::default() },
            capture: Capture::Last,
            max_disk: DEFAULT_DISK_BYTES,
            points: 1.0,
            all_findings: false,
        }
    }
}

pub struct Case {
    pub name: String,
    pub settings: Settings,
    pub call: Option<RoutineCall>,
    /// What a player did, in order of time.
    pub recording: Option<Vec<(u64, Happening)>>,
    /// At least one.
    pub phases: Vec<Phase>,
}

impl Case {
    pub fn expects(&self, is_it: impl Fn(&Check) -> bool) -> bool {
        self.phases.iter().flat_map(|phase| &phase.expect).any(|wish| is_it(&wish.check))
    }
}

/// A `[[case.step]]`, or the whole of a case that has none.
pub struct Phase {
    /// As messages name it; none in a case without `[[case.step]]`.
    pub name: Option<String>,
    pub line: usize,
    pub keys: Option<Script>,
    /// What is done to the devices as it begins.
    pub settings: Vec<Setting>,
    /// Without it, the phase lasts until the program exits or waits.
    pub run_for: Option<Duration>,
    pub expect: Vec<Expectation>,
}

#[derive(Clone)]
pub enum Happening {
    Input(Input),
    Keys(Script),
    Close,
}

/// A call of one routine, in place of a run from the program's start.
#[derive(Clone, Default)]
pub struct RoutineCall {
    pub label: String,
    pub is_far: bool,
    pub registers: Vec<(Register, Value)>,
    /// In the order pushed.
    pub stack: Vec<Value>,
    pub memory: Vec<(Address, Values)>,
}

pub struct Expectation {
    pub line: usize,
    pub check: Check,
}

pub enum Check {
    Stop(Vec<String>),
    Exit(u8),
    Screen(Pattern, Position),
    Stdout(Pattern),
    File(String, FileCheck),
    Pixels(Region),
    Golden(Golden, PathBuf),
    Register(Register, Value),
    Memory(Address, Values),
    Device(String, Readout),
    Preserves(Register),
    /// The bytes of arguments that the routine takes off the stack.
    Pops(u16),
    /// Just these kinds.
    Findings(Vec<String>),
    MaxInstructions(u64),
}

pub enum Pattern {
    Contains(String),
    Lacks(String),
    Equals(String),
    Matches(Regex),
}

/// Where and how a text must stand on the screen.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub row: Option<usize>,
    pub column: Option<usize>,
    pub colour: Option<Colour>,
    pub background: Option<Colour>,
}

pub enum FileCheck {
    Exists(bool),
    Text(Pattern),
    Bytes(Arc<[u8]>),
}

pub struct Region {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub colour: Colour,
    /// How many of its pixels must have the colour; all, if none.
    pub at_least: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Golden {
    Screen,
    Screenshot,
    Trace,
}

#[derive(Clone, Copy)]
pub enum Colour {
    /// As the program gives it, whatever the palette makes of it.
    Number(u8),
    Rgb(u32),
}

impl Colour {
    #[rustfmt::skip]
    pub const NAMES: [(&str, u32); 16] = [
        ("black", 0x000000), ("blue", 0x0000AA), ("green", 0x00AA00), ("cyan", 0x00AAAA),
        ("red", 0xAA0000), ("magenta", 0xAA00AA), ("brown", 0xAA5500), ("light grey", 0xAAAAAA),
        ("dark grey", 0x555555), ("light blue", 0x5555FF), ("light green", 0x55FF55), ("light cyan", 0x55FFFF),
        ("light red", 0xFF5555), ("light magenta", 0xFF55FF), ("yellow", 0xFFFF55), ("white", 0xFFFFFF),
    ];

    pub fn is(self, number: u8, palette: &[u32; 256]) -> bool {
        match self {
            Self::Number(wanted) => wanted == number,
            Self::Rgb(wanted) => wanted == palette[usize::from(number)],
        }
    }

    /// A colour number in both of the ways that a scenario can name it.
    pub fn describe(number: u8, palette: &[u32; 256]) -> String {
        format!("{} ({})", Self::Rgb(palette[usize::from(number)]), Self::Number(number))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Number(number) => write!(f, "colour {number}"),
            Self::Rgb(rgb) => match Self::NAMES.iter().find(|&&(_, known)| known == rgb) {
                Some((name, _)) => f.write_str(name),
                None => write!(f, "#{rgb:06X}"),
            },
        }
    }
}
