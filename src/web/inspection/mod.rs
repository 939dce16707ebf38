//! All that the page shows of a run at one moment, but for the picture.

mod values;

pub use values::Spot;

use engine::bench::{self, Readout, Setting};
use engine::debugger::{Debugger, Halt};
use machine::memory::Far;
use serde::Serialize;
use text::{cp437, safe_lines};
use tsify::Tsify;

use crate::problem::{Line, Problem};
use crate::run::Run;
use values::{MemoryPage, Row, Value};

const CODE_BEFORE: usize = 4;
const CODE_ROWS: usize = 20;
const MAX_CALLS: usize = 32;

#[derive(Clone, Copy, PartialEq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Moving,
    /// Moving, but blocked on the keyboard.
    Waiting,
    /// At the end of a step, or where the user paused.
    Arrived,
    /// At a breakpoint, or something else that has a message.
    Halted,
    Exited,
    Failed,
}

#[derive(Serialize, Tsify)]
pub struct CallRow {
    pub name: String,
    pub place: String,
    pub at: Option<Line>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CodeRow {
    pub address: String,
    pub label: Option<String>,
    pub bytes: String,
    pub text: String,
    pub is_next: bool,
    /// Its id.
    pub breakpoint: Option<u32>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DeviceRow {
    pub name: &'static str,
    pub value: String,
    pub can_be_set: bool,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub standing: Standing,
    /// Why it stands here.
    pub message: Option<String>,
    /// What the last instruction did.
    pub sentence: Option<String>,
    /// The line that runs next.
    pub at: Option<Line>,
    /// In instructions: the first, this one and the last.
    pub timeline: (u64, u64, u64),
    pub screen: String,
    pub shows_nothing: bool,
    pub output: String,
    pub findings: Vec<Problem>,
    pub unsupported: Vec<String>,
    pub main_registers: Vec<Row>,
    pub other_registers: Vec<Value>,
    pub flags: Vec<Value>,
    pub coprocessor: Vec<(String, String)>,
    pub radix: &'static str,
    pub variables: Vec<Row>,
    pub stack: Vec<Row>,
    pub calls: Vec<CallRow>,
    pub memory: MemoryPage,
    pub code: Vec<CodeRow>,
    pub devices: Vec<DeviceRow>,
}

pub fn inspect(run: &mut Run, memory: &str) -> Inspection {
    let has_ended = run.has_ended();
    let sentence = if has_ended { None } else { run.debugger.last_deed() };
    let debugger = &run.debugger;
    let (session, ending) = debugger.outcome();
    let (standing, message) = match &run.halt {
        _ if debugger.is_moving_forward() && debugger.is_waiting_for_key() => {
            (Standing::Waiting, None)
        }
        _ if debugger.is_moving() => (Standing::Moving, None),
        Some(Halt::Exit(_)) => {
            (Standing::Exited, Some(format!("the program {}", session.final_state(ending).how)))
        }
        Some(Halt::Failure { text, .. }) => {
            // Its other lines are the registers and the place, which the page shows anyway.
            (Standing::Failed, text.lines().next().map(Into::into))
        }
        Some(Halt::Finding(finding)) => (Standing::Halted, Some(finding.message.clone())),
        Some(Halt::Arrived) | None => (Standing::Arrived, None),
        Some(halt) => (Standing::Halted, halt.message()),
    };
    let timeline = debugger.timeline();
    let output =
        cp437::decode(&Vec::from_iter(run.output.iter().copied().filter(|&byte| byte != b'\r')));
    let call = |it: engine::debugger::Activation| CallRow {
        name: it.name,
        place: debugger.describe_address(it.at),
        at: line_at(debugger, it.at),
    };
    Inspection {
        standing,
        message,
        sentence,
        at: line_at(debugger, debugger.position()),
        timeline: (
            timeline.first,
            if has_ended { timeline.last } else { timeline.here },
            timeline.last,
        ),
        screen: session.machine().screen_text(),
        shows_nothing: session.has_shown_nothing() && session.machine().bench().is_empty(),
        output: safe_lines(&output),
        findings: debugger.findings().map(|finding| Problem::found(finding, &run.main)).collect(),
        unsupported: session.machine().unsupported().to_vec(),
        main_registers: values::main_registers(debugger),
        other_registers: values::other_registers(debugger),
        flags: values::flags(debugger),
        coprocessor: debugger
            .x87_stack()
            .into_iter()
            .map(|(index, value)| (format!("ST{index}"), format!("{value:?}")))
            .collect(),
        radix: debugger.radix().name(),
        variables: values::variables(debugger),
        stack: values::stack(debugger),
        calls: debugger.activations().take(MAX_CALLS).map(call).collect(),
        memory: values::memory(debugger, memory),
        code: code(debugger),
        devices: bench::readings(debugger.machine()).into_iter().map(device).collect(),
    }
}

fn line_at(debugger: &Debugger, at: Far) -> Option<Line> {
    let found = debugger.line_at(at.linear())?;
    Some(Line {
        file: debugger.files()[found.file].path.to_string_lossy().into_owned(),
        line: found.line,
    })
}

fn code(debugger: &Debugger) -> Vec<CodeRow> {
    let here = debugger.position();
    let before = debugger.instructions_before(here, CODE_BEFORE);
    let listed = debugger.disassemble(before.first().copied().unwrap_or(here)).take(CODE_ROWS);
    let row = |it: engine::debugger::Disassembled| CodeRow {
        address: it.at.to_string(),
        label: debugger.label_at(it.at.linear()).map(str::to_owned),
        is_next: it.at == here,
        breakpoint: debugger
            .breakpoints()
            .iter()
            .find(|point| point.is_at(it.at.linear()))
            .map(|point| point.id),
        bytes: it.bytes,
        text: it.text,
    };
    listed.map(row).collect()
}

fn device((name, readout): (&'static str, Readout)) -> DeviceRow {
    let can_be_set = Setting::new(name, &readout).is_ok();
    let value = match readout {
        Readout::Number(number) => number.to_string(),
        Readout::Text(text) => safe_lines(&text),
    };
    DeviceRow { name, value, can_be_set }
}
