//! Runs one case on a machine of its own, step by step.

use anyhow::Result;

use super::call::Caller;
use super::expect::Scene;
use super::golden::{self, Calls, Goldens};
use super::outcome::{Failure, Outcome, Png};
use super::spec::{Case, Check, Event, Golden, Step};
use super::state::Layout;
use super::submission::Built;
use crate::display::screenshot;
use crate::session::{Ending, Progress, Session};
use crate::trace::{Filter, Tracer};
use machine::{Both, Limit, Watcher};

/// More would only repeat what the first say.
const MAX_FAILURES: usize = 20;

/// How a step ended.
#[derive(Clone)]
pub enum Stop {
    Ended(Ending),
    /// Its `run_for` is over.
    Running,
    /// The called routine returned.
    Returned,
}

impl Stop {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ended(ending) => ending.name(),
            Self::Running => "running",
            Self::Returned => "return",
        }
    }
}

/// A case's program, on its way.
pub struct Run<'a> {
    pub case: &'a Case,
    pub session: Session,
    pub layout: Layout,
    pub caller: Option<Caller>,
    pub stop: Stop,
    /// Since the case began.
    pub output: Vec<u8>,
    pub tracer: Option<Tracer<Calls>>,
}

/// Fills in `outcome`. An error means that the program could not be started.
pub fn run(case: &Case, built: &Built, goldens: Goldens, outcome: &mut Outcome) -> Result<()> {
    let mut run = Run::start(case, built)?;
    for step in &case.steps {
        outcome.failures = run.take_step(step, goldens, &mut outcome.updated);
        if !outcome.failures.is_empty() {
            break;
        }
    }
    let machine = run.session.machine();
    outcome.stop = run.stop.name().into();
    outcome.exit_code =
        if let Stop::Ended(Ending::Exit(code)) = run.stop { Some(code) } else { None };
    outcome.instructions = machine.instructions();
    outcome.emulated_us = machine.elapsed().as_micros() as u64;
    outcome.passed = outcome.failures.is_empty();
    if outcome.passed {
        outcome.points = outcome.max_points;
        return Ok(());
    }
    let screen = machine.screen(case.settings.capture);
    outcome.findings = run.session.findings().iter().map(ToString::to_string).collect();
    outcome.screen = Some(screen.text());
    if goldens.keeps_pictures {
        outcome.screenshot = screenshot::encode(&screen.frame()).ok().map(|file| Png::new(&file));
    }
    Ok(())
}

impl<'a> Run<'a> {
    fn start(case: &'a Case, built: &Built) -> Result<Self> {
        let wants_findings = case.expects(|check| matches!(check, Check::Findings(_)));
        let mut setup = built.setup(&case.settings)?;
        setup.check = case.call.is_none() && (wants_findings || built.has_source());
        let mut session = Session::new(&built.program, setup)?;
        let layout = Layout::new(session.symbols(), session.machine().cpu());
        let enter = |call| Caller::enter(call, &layout, session.machine_mut().cpu_mut());
        let caller = case.call.as_ref().map(enter).transpose()?;
        let filter = Filter { services_only: true, ..Filter::default() };
        let tracer = case
            .expects(|check| matches!(check, Check::Golden(Golden::Trace, _)))
            .then(|| Tracer::new(Calls::default(), session.symbols(), &filter))
            .transpose()?;
        Ok(Self { case, session, layout, caller, stop: Stop::Running, output: Vec::new(), tracer })
    }

    fn take_step(
        &mut self,
        step: &Step,
        goldens: Goldens,
        updated: &mut Vec<String>,
    ) -> Vec<Failure> {
        let at_step = |failure: Failure| Failure {
            message: match &step.name {
                Some(name) => format!("{name}: {}", failure.message),
                None => failure.message,
            },
            line: failure.line.or(Some(step.line)),
            ..failure
        };
        if let Some(failure) = self.play(step).or_else(|| self.unexpected_stop(step)) {
            return vec![at_step(failure)];
        }
        let mut scene = Scene::new(self);
        let mut failures = Vec::new();
        for expectation in &step.expect {
            let failure = match &expectation.check {
                Check::Golden(kind, path) => golden::check(*kind, path, &scene, goldens, updated),
                check => scene.check(check),
            };
            let line = Some(expectation.line);
            failures.extend(failure.map(|failure| at_step(Failure { line, ..failure })));
        }
        failures.truncate(MAX_FAILURES);
        failures
    }

    /// Gives the step's input, and runs to its end.
    fn play(&mut self, step: &Step) -> Option<Failure> {
        if let Some(keys) = &step.keys {
            if !matches!(self.stop, Stop::Running | Stop::Ended(Ending::Waiting)) {
                let failure = Failure::new("the program had ended before these keys");
                return Some(failure.actual(self.describe_stop()));
            }
            self.session.type_keys(keys.clone());
        }
        for (at, event) in self.case.recording.iter().flatten() {
            self.stop = self.advance(*at);
            match event {
                _ if !matches!(self.stop, Stop::Running) => return None,
                Event::Input(input) => self.session.input(*input),
                Event::Keys(keys) => self.session.type_keys(keys.clone()),
                Event::Close => {
                    self.stop = Stop::Ended(Ending::Closed);
                    return None;
                }
            }
        }
        let machine = self.session.machine();
        let steps = step.run_for.map_or(u64::MAX, |time| machine.timebase().steps(time));
        self.stop = self.advance(machine.now().saturating_add(steps));
        None
    }

    fn advance(&mut self, until: u64) -> Stop {
        let max_output = self.case.settings.config.limits.output.unwrap_or(u64::MAX);
        while self.session.machine().now() < until {
            let progress = match (&mut self.caller, &mut self.tracer) {
                (Some(caller), Some(tracer)) => {
                    self.session.run_watched(until, Some(&mut Both(tracer, caller)))
                }
                (Some(caller), None) => self.session.run_watched(until, Some(caller)),
                (None, tracer) => {
                    let tracer = tracer.as_mut().map(|tracer| tracer as &mut dyn Watcher);
                    self.session.run_watched(until, tracer)
                }
            };
            self.output.extend(self.session.take_output());
            match progress {
                _ if self.output.len() as u64 > max_output => {
                    self.output.truncate(max_output as usize);
                    return Stop::Ended(Ending::Limit(Limit::Output(max_output)));
                }
                Progress::Running | Progress::WantsKeys => {}
                Progress::Paused => return Stop::Returned,
                Progress::Ended(ending) => return Stop::Ended(ending),
            }
        }
        Stop::Running
    }

    /// A fault or a limit fails the case, as does a routine that does not return, unless the step
    /// has an `expect.stop` that names it.
    fn unexpected_stop(&self, step: &Step) -> Option<Failure> {
        let is_named = step.expect.iter().any(|expectation| {
            matches!(&expectation.check, Check::Stop(names) if names.iter().any(|name| name == self.stop.name()))
        });
        match (&self.stop, &self.case.call) {
            _ if is_named => None,
            (Stop::Returned, _) => None,
            (_, Some(call)) => {
                let hint = if call.is_far { "" } else { "; one that ends in retf needs call.far" };
                let message = format!("`{}` did not return{hint}", call.label);
                Some(Failure::new(message).actual(self.describe_stop()))
            }
            (Stop::Ended(Ending::Limit(_) | Ending::Fault(_)), None) => {
                Some(Failure::new(self.describe_stop()))
            }
            _ => None,
        }
    }

    pub fn describe_stop(&self) -> String {
        let explained = |ending| self.session.describe(ending).unwrap_or_default();
        match &self.stop {
            Stop::Running => "still running".into(),
            Stop::Returned => "the routine returned".into(),
            Stop::Ended(Ending::Exit(code)) => format!("exit code {code}"),
            Stop::Ended(Ending::Waiting) => "waiting for a key".into(),
            Stop::Ended(Ending::Closed) => "closed by the player".into(),
            // The messages name options, and a scenario has keys of the same names.
            Stop::Ended(limit @ Ending::Limit(_)) => explained(limit)
                .replace("--max-time", "max_time (--max-time)")
                .replace("--max-instructions", "max_instructions (--max-instructions)")
                .replace("--max-output", "max_output"),
            Stop::Ended(ending) => format!("{}: {}", ending.name(), explained(ending)),
        }
    }
}
