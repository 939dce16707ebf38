//! What the adapter can do, and the settings of a launch configuration.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Adapter, Client, parse};
use crate::debugger::viewer::{Pace, Viewer};
use crate::debugger::{Debugger, Launch};
use machine::cpu::Model;
use machine::{Config, DEFAULT_SPEED, KeySource, MAX_SPEED};

pub fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsInstructionBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsDataBreakpointBytes": true,
        "supportsStepBack": true,
        "supportsSteppingGranularity": true,
        "supportsDelayedStackTraceLoading": true,
        "supportsEvaluateForHovers": true,
        "supportsSetVariable": true,
        "supportsSetExpression": true,
        "supportsReadMemoryRequest": true,
        "supportsWriteMemoryRequest": true,
        "supportsDisassembleRequest": true,
        "supportsTerminateRequest": true,
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    program: Option<PathBuf>,
    modules: Vec<PathBuf>,
    args: Vec<String>,
    /// What the other paths are relative to.
    cwd: PathBuf,
    dir: Option<PathBuf>,
    keys: Option<String>,
    /// A string or a number.
    cpu: Value,
    speed: Option<NonZeroU32>,
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    check: Option<bool>,
    window: bool,
    pub no_debug: bool,
    pub stop_on_entry: bool,
    pub stop_on_exit: bool,
}

impl Options {
    fn resolve(&self) -> Result<Launch> {
        let program =
            self.program.as_ref().context("the launch configuration needs a `program`")?;
        let model = match self.cpu.to_string().trim_matches('"') {
            "386" | "null" => Model::I386,
            "8086" => Model::I8086,
            other => bail!("`cpu` is 8086 or 386, not {other}"),
        };
        let speed = self.speed.map_or(DEFAULT_SPEED, NonZeroU32::get);
        ensure!(speed <= MAX_SPEED, "`speed` is at most {MAX_SPEED}");
        let start = crate::host::clock::now();
        let path = |path: &PathBuf| self.cwd.join(path);
        Ok(Launch {
            files: [program].into_iter().chain(&self.modules).map(path).collect(),
            arguments: self.args.clone(),
            keys: self.keys.clone(),
            dir: self.dir.as_ref().map(path),
            check: if self.no_debug { Some(false) } else { self.check },
            config: Config { model, speed, start, keys: KeySource::Live, ..Config::default() },
            toolchain: assembler::Options {
                include_dirs: self.include_dirs.iter().map(path).collect(),
                defines: self.defines.clone(),
                ..nasm::options()
            },
        })
    }
}

impl Adapter {
    pub(super) fn launch(arguments: &Value, client: Client) -> Result<Self> {
        let options: Options = parse(arguments)?;
        let debugger = Debugger::launch(&options.resolve()?)?;
        let viewer = options.window.then(|| Viewer::open(&debugger)).transpose()?;
        let mut adapter = Self {
            window: viewer.map(|viewer| (viewer, Pace::new(&debugger))),
            debugger,
            client,
            options,
            // Only now are there lines to set breakpoints on.
            events: vec![("initialized", json!({}))],
            groups: Default::default(),
            ending: None,
            has_ended: false,
        };
        adapter.debugger.notes.clone().iter().for_each(|note| adapter.tell("stderr", note));
        Ok(adapter)
    }
}
