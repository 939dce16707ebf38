//! Motions, and the events that tell the client how they end.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Adapter, THREAD};
use crate::debugger::viewer::{self, Gesture};
use crate::host::Host;
use engine::debugger::{Direction, Goal, Halt, Stride};
use text::cp437;

const FRAME: Duration = Duration::from_millis(10);
const WAITING: &str = "the program is waiting for a key: enter `keys TEXT` in the debug console, \
                       as in `keys abc<Enter>`, and go on";

pub fn stride(arguments: &Value) -> Stride {
    if arguments["granularity"] == "instruction" { Stride::Instruction } else { Stride::Line }
}

impl Adapter {
    /// How long to wait for a request before there is work to do.
    pub(super) fn patience(&self) -> Duration {
        match self.window {
            Some(_) => FRAME,
            None if self.debugger.is_moving() => Duration::ZERO,
            None => Duration::MAX,
        }
    }

    pub(super) fn start(&mut self) {
        if self.options.stop_on_entry && !self.options.no_debug {
            self.stopped("entry", None, None);
        } else {
            self.debugger.begin(Direction::Forward, Goal::Continue);
            self.debugger.count_breakpoints_here();
        }
    }

    pub(super) fn begin(&mut self, direction: Direction, goal: Goal) -> Result<Value> {
        ensure!(
            !self.has_ended,
            "the program has ended; launch it with `stopOnExit` to go back from there"
        );
        self.debugger.begin(direction, goal);
        self.set_out();
        Ok(json!({"allThreadsContinued": true}))
    }

    /// For a motion that has just begun.
    pub(super) fn set_out(&mut self) {
        if let Some((_, pace)) = &mut self.window {
            *pace = viewer::pacer_for(&self.debugger);
        }
        if !self.debugger.is_moving_forward() {
            self.ending = None;
        }
    }

    pub(super) fn pause(&mut self) -> Result<Value> {
        if self.debugger.is_moving() {
            self.debugger.pause();
            self.stopped("pause", None, None);
        }
        Ok(json!({}))
    }

    pub(super) fn restart(&mut self) -> Result<Value> {
        self.debugger.restart(&Host::default())?;
        self.debugger.notes().to_vec().iter().for_each(|note| self.tell("stderr", note));
        self.has_ended = false;
        self.set_out();
        self.start();
        Ok(json!({}))
    }

    pub(super) fn terminate(&mut self) -> Result<Value> {
        self.debugger.pause();
        self.has_ended = true;
        self.events.push(("terminated", json!({})));
        Ok(json!({}))
    }

    /// Moves the program for a moment, if it is moving.
    pub(super) fn work(&mut self) {
        let mut limit = u64::MAX;
        if let Some((viewer, pace)) = &mut self.window {
            limit = viewer::limit(pace, &self.debugger);
            match viewer.serve(&mut self.debugger) {
                Some(Gesture::Pause) => _ = self.pause(),
                Some(Gesture::Close) => self.window = None,
                None => {}
            }
        }
        let halt = self.debugger.advance(limit);
        self.pass_on_output();
        let is_stuck = self.debugger.is_moving_forward() && self.debugger.is_waiting_for_key();
        if let Some(halt) = halt {
            self.halted(&halt);
        } else if is_stuck && self.window.is_none() {
            self.debugger.pause();
            self.tell("console", WAITING);
            self.stopped("pause", Some("Waiting for a key".into()), None);
        }
    }

    fn pass_on_output(&mut self) {
        let shown = |byte: u8| match byte {
            b'\r' => None,
            b'\n' | b'\t' => Some(char::from(byte)),
            _ => Some(cp437::to_char(byte)),
        };
        let text: String = self.debugger.take_output().into_iter().filter_map(shown).collect();
        if !text.is_empty() {
            self.events.push(("output", json!({"category": "stdout", "output": text})));
        }
    }

    fn halted(&mut self, halt: &Halt) {
        let (reason, category, id) = match *halt {
            Halt::Arrived | Halt::Writer(_) => ("step", "console", None),
            Halt::Start => ("entry", "console", None),
            Halt::Breakpoint { id, .. } => (self.groups.reason(id), "", Some(id)),
            Halt::Watchpoint { id, .. } => ("data breakpoint", "console", Some(id)),
            Halt::Finding(_) => ("exception", "stderr", None),
            Halt::Exit(code) if !self.options.stop_on_exit => return self.exited(code),
            Halt::Exit(code) | Halt::Failure { exit_code: code, .. } => {
                // The first time, the user may look around and go back. Going on from there ends it.
                let ending = Some((self.debugger.now(), code));
                if std::mem::replace(&mut self.ending, ending) == ending {
                    return self.exited(code);
                }
                if let Halt::Exit(_) = halt {
                    ("pause", "console", None)
                } else {
                    ("exception", "stderr", None)
                }
            }
        };
        if let Some(message) = halt.message().filter(|_| !category.is_empty()) {
            self.tell(category, &message);
        }
        match self.ending {
            Some((_, code)) if self.options.no_debug => self.exited(code),
            _ => self.stopped(reason, halt.message(), id),
        }
    }

    fn stopped(&mut self, reason: &str, text: Option<String>, breakpoint: Option<u32>) {
        let mut body = json!({"reason": reason, "threadId": THREAD, "allThreadsStopped": true});
        if let Some(text) = text.or_else(|| self.debugger.last_deed()) {
            body["description"] = text.lines().next().unwrap_or_default().into();
            body["text"] = text.into();
        }
        if let Some(id) = breakpoint {
            body["hitBreakpointIds"] = json!([id]);
        }
        self.events.push(("stopped", body));
    }

    fn exited(&mut self, code: u8) {
        self.has_ended = true;
        self.events.extend([("exited", json!({"exitCode": code})), ("terminated", json!({}))]);
    }

    pub(super) fn tell(&mut self, category: &str, text: &str) {
        self.events.push(("output", json!({"category": category, "output": format!("{text}\n")})));
    }
}
