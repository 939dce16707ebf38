//! Runs one case on a machine of its own.

use anyhow::Result;

use super::call::Caller;
use super::expect::Scene;
use super::golden::{self, Calls, Goldens};
use super::outcome::{CaseResult, Failure, Png};
use super::spec::{Case, Check, Golden, Happening, Phase};
use super::state::Addresses;
use super::submission::Built;
use crate::screenshot;
use crate::session::{Ending, Launch, Progress, Session, joined};
use crate::storage::Storage;
use crate::trace::{Filter, Tracer};
use machine::{Limit, Monitor};

/// More would only repeat what the first say.
const MAX_FAILURES: usize = 20;

/// How a phase ended.
#[derive(Clone)]
pub enum PhaseEnd {
    Ended(Ending),
    /// Its `run_for` is over.
    Running,
    /// The called routine returned.
    Returned,
}

impl PhaseEnd {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ended(ending) => ending.name(),
            Self::Running => "running",
            Self::Returned => "return",
        }
    }
}

/// A case's program, on its way.
pub struct Trial<'a> {
    pub case: &'a Case,
    pub session: Session,
    pub addresses: Addresses,
    pub caller: Option<Caller>,
    pub stop: PhaseEnd,
    /// Since the case began.
    pub output: Vec<u8>,
    pub tracer: Option<Tracer<Calls>>,
}

/// Fills in `outcome`. An error means that the program could not be started.
pub fn run(
    storage: &dyn Storage,
    case: &Case,
    built: &Built,
    goldens: Goldens,
    outcome: &mut CaseResult,
) -> Result<()> {
    let mut run = Trial::start(storage, case, built)?;
    for phase in &case.phases {
        outcome.failures = run.play_phase(phase, goldens, &mut outcome.updated);
        if !outcome.failures.is_empty() {
            break;
        }
    }
    let machine = run.session.machine();
    outcome.stop = run.stop.name().into();
    outcome.exit_code =
        if let PhaseEnd::Ended(Ending::Exit(code)) = run.stop { Some(code) } else { None };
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

impl<'a> Trial<'a> {
    fn start(storage: &dyn Storage, case: &'a Case, built: &Built) -> Result<Self> {
        let wants_findings = case.expects(|check| matches!(check, Check::Findings(_)));
        let check = Some(case.call.is_none() && (wants_findings || built.program.has_source()));
        let mut session =
            Launch { check, ..built.launch_with(&case.settings) }.start(storage, &built.program)?;
        let addresses = Addresses::new(session.symbols(), session.machine().cpu());
        let enter = |call| Caller::enter(call, &addresses, session.machine_mut().cpu_mut());
        let caller = case.call.as_ref().map(enter).transpose()?;
        let filter = Filter { services_only: true, ..Filter::default() };
        let tracer = case
            .expects(|check| matches!(check, Check::Golden(Golden::Trace, _)))
            .then(|| Tracer::new(Calls::default(), session.symbols(), &filter))
            .transpose()?;
        Ok(Self {
            case,
            session,
            addresses,
            caller,
            stop: PhaseEnd::Running,
            output: Vec::new(),
            tracer,
        })
    }

    fn play_phase(
        &mut self,
        phase: &Phase,
        goldens: Goldens,
        updated: &mut Vec<String>,
    ) -> Vec<Failure> {
        let in_phase = |failure: Failure| Failure {
            message: match &phase.name {
                Some(name) => format!("{name}: {}", failure.message),
                None => failure.message,
            },
            line: failure.line.or(Some(phase.line)),
            ..failure
        };
        if let Some(failure) = self.play(phase).or_else(|| self.unexpected_stop(phase)) {
            return vec![in_phase(failure)];
        }
        let mut scene = Scene::new(self);
        let mut failures = Vec::new();
        for expectation in &phase.expect {
            let failure = match &expectation.check {
                Check::Golden(kind, path) => golden::check(*kind, path, &scene, goldens, updated),
                check => scene.check(check),
            };
            let line = Some(expectation.line);
            failures.extend(failure.map(|failure| in_phase(Failure { line, ..failure })));
        }
        failures.truncate(MAX_FAILURES);
        failures
    }

    /// Gives the phase's input, and runs to its end.
    fn play(&mut self, phase: &Phase) -> Option<Failure> {
        for setting in &phase.settings {
            match setting.inputs(self.session.machine()) {
                Ok(inputs) => inputs.into_iter().for_each(|input| self.session.input(input)),
                Err(error) => {
                    return Some(Failure::new(format!("{error}; list it under `devices`")));
                }
            }
        }
        if let Some(keys) = &phase.keys {
            if !matches!(self.stop, PhaseEnd::Running | PhaseEnd::Ended(Ending::Waiting)) {
                let failure = Failure::new("the program had ended before these keys");
                return Some(failure.actual(self.describe_stop()));
            }
            self.session.type_keys(keys.clone());
        }
        for (at, event) in self.case.recording.iter().flatten() {
            self.stop = self.advance(*at);
            match event {
                _ if !matches!(self.stop, PhaseEnd::Running) => return None,
                Happening::Input(input) => self.session.input(*input),
                Happening::Keys(keys) => self.session.type_keys(keys.clone()),
                Happening::Close => {
                    self.stop = PhaseEnd::Ended(Ending::Closed);
                    return None;
                }
            }
        }
        let machine = self.session.machine();
        let steps = phase.run_for.map_or(u64::MAX, |time| machine.timebase().steps(time));
        self.stop = self.advance(machine.now().saturating_add(steps));
        None
    }

    fn advance(&mut self, until: u64) -> PhaseEnd {
        let max_output = self.case.settings.config.limits.output.unwrap_or(u64::MAX);
        while self.session.machine().now() < until {
            let caller = self.caller.as_mut().map(|caller| caller as &mut dyn Monitor);
            let progress = joined(self.tracer.as_mut(), caller, |both| {
                self.session.run_monitored(until, both)
            });
            self.output.extend(self.session.take_output());
            match progress {
                _ if self.output.len() as u64 > max_output => {
                    self.output.truncate(max_output as usize);
                    return PhaseEnd::Ended(Ending::Limit(Limit::Output(max_output)));
                }
                Progress::Running | Progress::WantsKeys => {}
                Progress::Paused => return PhaseEnd::Returned,
                Progress::Ended(ending) => return PhaseEnd::Ended(ending),
            }
        }
        PhaseEnd::Running
    }

    /// A fault or a limit fails the case, as does a routine that does not return, unless the phase
    /// has an `expect.stop` that names it.
    fn unexpected_stop(&self, phase: &Phase) -> Option<Failure> {
        let is_named = phase.expect.iter().any(|expectation| {
            matches!(&expectation.check, Check::Stop(names) if names.iter().any(|name| name == self.stop.name()))
        });
        match (&self.stop, &self.case.call) {
            _ if is_named => None,
            (PhaseEnd::Returned, _) => None,
            (_, Some(call)) => {
                let hint = if call.is_far { "" } else { "; one that ends in retf needs call.far" };
                let message = format!("`{}` did not return{hint}", call.label);
                Some(Failure::new(message).actual(self.describe_stop()))
            }
            (PhaseEnd::Ended(Ending::Limit(_) | Ending::Fault(_)), None) => {
                Some(Failure::new(self.describe_stop()))
            }
            _ => None,
        }
    }

    pub fn describe_stop(&self) -> String {
        let explained = |ending| self.session.describe(ending).unwrap_or_default();
        match &self.stop {
            PhaseEnd::Running => "still running".into(),
            PhaseEnd::Returned => "the routine returned".into(),
            PhaseEnd::Ended(Ending::Exit(code)) => format!("exit code {code}"),
            PhaseEnd::Ended(Ending::Waiting) => "waiting for a key".into(),
            PhaseEnd::Ended(Ending::Closed) => "closed by the player".into(),
            PhaseEnd::Ended(limit @ Ending::Limit(_)) => explained(limit),
            PhaseEnd::Ended(ending) => format!("{}: {}", ending.name(), explained(ending)),
        }
    }
}
