//! The groups of options that several subcommands share.

use std::io::{self, IsTerminal};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::values::{self, Speed};
use crate::frontend::{self, Frontend, Outputs};
use crate::{host, trace};
use machine::calendar::{DEFAULT_START, DateTime};
use machine::cpu::Model;
use machine::{Capture, Config, KeySource, Limits};

const HEADLESS_OUTPUT_LIMIT: u64 = 128 << 20;
const HEADLESS_TIME_LIMIT: Duration = Duration::from_secs(10 * 60);

#[derive(Args)]
#[command(next_help_heading = "Assembling")]
pub struct NasmOptions {
    /// Also look for includes in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
}

impl NasmOptions {
    pub fn toolchain(&self) -> assembler::Options {
        assembler::Options {
            include_dirs: self.include_dirs.clone(),
            defines: self.defines.clone(),
            ..nasm::options()
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Cpu {
    #[value(name = "8086")]
    I8086,
    #[value(name = "386")]
    I386,
}

impl From<Cpu> for Model {
    fn from(cpu: Cpu) -> Self {
        match cpu {
            Cpu::I8086 => Self::I8086,
            Cpu::I386 => Self::I386,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "The machine")]
pub struct MachineOptions {
    /// The processor, in real mode
    #[arg(long, default_value = "386")]
    cpu: Cpu,
    /// Instructions per emulated millisecond; `max` keeps the default clock and drops the pacing
    #[arg(long, value_name = "N|max", default_value = "3000", value_parser = values::speed)]
    speed: Speed,
    /// Stop after this many instructions; 0 for no limit
    #[arg(long, value_name = "N", value_parser = values::count)]
    max_instructions: Option<u64>,
    /// Stop after this much emulated time, as in 10s; 0 for no limit [default: 10m headless]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    max_time: Option<Duration>,
    /// Stop after this many bytes of standard output; 0 for no limit [default: 128 MiB headless]
    #[arg(long, value_name = "BYTES", value_parser = values::count)]
    max_output: Option<u64>,
    /// Stop before drive C: grows by more than this; 0 for no limit [default: 256 MiB]
    #[arg(long, value_name = "BYTES", value_parser = values::count)]
    max_disk: Option<u64>,
    /// Stop before drive C: gains more files and folders than this; 0 for no limit [default: 10000]
    #[arg(long, value_name = "N", value_parser = values::count)]
    max_files: Option<u64>,
    /// The starting date and time [default: the host's, or 2000-01-01 12:00 headless]
    #[arg(long, value_name = "WHEN", value_parser = values::date)]
    date: Option<DateTime>,
}

impl MachineOptions {
    pub fn is_paced(&self) -> bool {
        self.speed.is_paced
    }

    /// A live run has the host's date and no time limit, unless it is told otherwise.
    pub fn config(&self, keys: KeySource) -> Config {
        let is_live = keys == KeySource::Live;
        let time = self.max_time.or((!is_live).then_some(HEADLESS_TIME_LIMIT));
        Config {
            model: self.cpu.into(),
            speed: self.speed.steps_per_ms,
            start: self
                .date
                .unwrap_or_else(|| if is_live { host::clock::now() } else { DEFAULT_START }),
            limits: Limits {
                instructions: self.max_instructions.filter(|&count| count != 0),
                time: time.filter(|time| !time.is_zero()),
                output: self
                    .max_output
                    .or((!is_live).then_some(HEADLESS_OUTPUT_LIMIT))
                    .filter(|&bytes| bytes != 0),
                disk: host::disk_cap(self.max_disk, self.max_files),
            },
            keys,
            ..Config::default()
        }
    }
}

#[derive(Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Where it runs")]
struct FrontendOptions {
    /// In a window [the default with a display]
    #[arg(long)]
    window: bool,
    /// In this terminal [the default with no display]
    #[arg(long)]
    terminal: bool,
    /// Unseen, at full speed [the default if stdout is redirected or a result is asked for]
    #[arg(long)]
    headless: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Moment {
    Last,
    BeforeClear,
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
struct ResultOptions {
    /// Write the last screen as text; `-` is stdout
    #[arg(long, value_name = "FILE")]
    screen: Option<PathBuf>,
    /// Write the last screen as a picture
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Which screen those take: `before-clear` is the last that was not blank
    #[arg(long, value_name = "WHEN", default_value = "last")]
    capture: Moment,
    /// Write how the run ended as JSON; `-` is stdout
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write what the speaker played
    #[arg(long, value_name = "FILE.wav")]
    audio: Option<PathBuf>,
    /// Write a scenario that replays this run; what the program saves then stays in memory
    #[arg(long, value_name = "FILE.toml")]
    record: Option<PathBuf>,
    /// Report bugs [the default when running source]
    #[arg(long, overrides_with = "no_check")]
    check: bool,
    /// Do not report bugs
    #[arg(long)]
    no_check: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum TraceFormat {
    Text,
    Jsonl,
}

#[derive(Args)]
#[command(next_help_heading = "Tracing")]
struct TraceOptions {
    /// Write every instruction and service call; `-` is stdout
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Text for people, or JSON lines for tools
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    trace_format: TraceFormat,
    /// Only the service calls
    #[arg(long, requires = "trace")]
    trace_services: bool,
    /// Only this routine, with all that it calls
    #[arg(long, value_name = "LABEL", requires = "trace")]
    trace_routine: Option<String>,
    /// Only these instructions, counted from 1; either end may be left out
    #[arg(long, value_name = "FIRST..LAST", requires = "trace", value_parser = values::range)]
    trace_range: Option<RangeInclusive<u64>>,
}

#[derive(Args)]
#[command(next_help_heading = "Input and files")]
struct InputOptions {
    /// Type these keys, as in 'abc<Enter><Up><Ctrl+C><wait 1s><click 320,100>'
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    keys: Option<String>,
    /// Act as DOS's `< FILE`
    #[arg(long, value_name = "FILE")]
    stdin: Option<PathBuf>,
    /// Act as DOS's `> FILE`
    #[arg(long, value_name = "FILE")]
    stdout: Option<PathBuf>,
    /// The folder that is drive C: [default: the program's]
    #[arg(long, value_name = "D")]
    dir: Option<PathBuf>,
}

/// What `run` and `shell` both take.
#[derive(Args)]
pub struct RunOptions {
    #[command(flatten)]
    frontend: FrontendOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    results: ResultOptions,
    #[command(flatten)]
    tracing: TraceOptions,
    #[command(flatten)]
    machine: MachineOptions,
    #[command(flatten)]
    nasm: NasmOptions,
}

impl RunOptions {
    /// With every default filled in.
    pub fn resolve(self) -> frontend::Options {
        let InputOptions { keys, stdin, stdout, dir } = self.input;
        let ResultOptions { screen, screenshot, capture, report, audio, record, check, no_check } =
            self.results;
        let check = (check || no_check).then_some(check);
        let capture =
            if capture == Moment::BeforeClear { Capture::BeforeClear } else { Capture::Last };
        let TraceOptions { trace, trace_format, trace_services, trace_routine, trace_range } =
            self.tracing;
        let outputs = Outputs { screen, screenshot, report, audio, stdout, trace, record, capture };
        let frontend = match self.frontend {
            FrontendOptions { window: true, .. } => Frontend::Window,
            FrontendOptions { terminal: true, .. } => Frontend::Terminal,
            FrontendOptions { headless: true, .. } => Frontend::Headless,
            _ => Frontend::default_for(&outputs),
        };
        let key_source = match frontend {
            Frontend::Headless if keys.is_some() || io::stdin().is_terminal() => KeySource::Script,
            Frontend::Headless => KeySource::OnDemand,
            _ => KeySource::Live,
        };
        let mut config = self.machine.config(key_source);
        config.capture_before_clear = capture == Capture::BeforeClear;
        config.record_sound = outputs.audio.is_some()
            || matches!(frontend, Frontend::Window | Frontend::WindowOrTerminal);
        let (is_paced, toolchain) = (self.machine.speed.is_paced, self.nasm.toolchain());
        frontend::Options {
            frontend,
            config,
            is_paced,
            check,
            keys,
            stdin,
            dir,
            toolchain,
            outputs,
            trace_format: match trace_format {
                TraceFormat::Text => trace::Format::Text,
                TraceFormat::Jsonl => trace::Format::JsonLines,
            },
            trace_filter: trace::Filter {
                services_only: trace_services,
                routine: trace_routine,
                steps: trace_range,
            },
        }
    }
}
