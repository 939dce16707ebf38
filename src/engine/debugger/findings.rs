//! The findings that a run has come to, each with its place in the history.

use super::Debugger;
use super::motion::Halt;
use crate::check::{Finding, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnFinding {
    Ignore,
    Note,
    Stop,
}

impl Debugger {
    /// From now on a finding only joins [`Self::findings`], and the run goes on. But it stops
    /// where it leaves its code, since what follows would spoil the registers and variables.
    pub fn pass_findings(&mut self) {
        if self.on_finding == OnFinding::Stop {
            self.on_finding = OnFinding::Note;
        }
    }

    /// In the order found, those that lie ahead in the history too.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let early = &self.history.session().findings()[..self.early_findings];
        let early = early.iter().filter(|_| self.on_finding != OnFinding::Ignore);
        early.chain(self.findings.iter().map(|(_, finding)| finding))
    }

    /// Goes to the instruction of one of [`Self::findings`]. One that needed no run is at the start.
    pub fn go_to_finding(&mut self, index: usize) {
        self.set_out();
        let met = index.checked_sub(self.early_findings).and_then(|index| self.findings.get(index));
        match met.map(|(step, finding)| (*step, finding.address)) {
            Some((step, address)) => {
                self.history.wind_to(step);
                self.back_up_to(address);
            }
            None => self.history.go_to(self.history.start()),
        }
    }

    /// After a stretch that began with `known` findings, of a motion that set out at `origin`.
    pub(super) fn take_in_findings(&mut self, known: usize, origin: u64) -> Option<Halt> {
        match self.on_finding {
            OnFinding::Note
                if self.history.session().findings().len()
                    > self.early_findings + self.findings.len() =>
            {
                let told = self.findings.len();
                self.note(self.history.session().findings().to_vec());
                let mut new = self.findings[told..].iter().map(|(_, finding)| finding);
                if let Some(astray) = new.find(|it| it.kind == Kind::RanIntoData).cloned() {
                    self.history.settle();
                    return Some(Halt::Finding(Box::new(astray)));
                }
            }
            OnFinding::Ignore | OnFinding::Note => {}
            OnFinding::Stop => return self.stop_for_finding(known, origin),
        }
        None
    }

    /// Keeps those of a session's findings that are new, as found here.
    pub(super) fn note(&mut self, all: Vec<Finding>) {
        for new in all.into_iter().skip(self.early_findings) {
            if self.on_finding != OnFinding::Ignore && self.step_of(&new).is_none() {
                self.findings.push((self.now(), new));
            }
        }
    }

    fn step_of(&self, finding: &Finding) -> Option<u64> {
        let is_same = |old: &Finding| (old.kind, old.address) == (finding.kind, finding.address);
        self.findings.iter().find(|(_, old)| is_same(old)).map(|&(step, _)| step)
    }

    /// Stops at the instruction of a finding that has not been told, or that the run has come to
    /// again: one past the first `known`, from which it did not set out.
    fn stop_for_finding(&mut self, known: usize, origin: u64) -> Option<Halt> {
        let mut all =
            self.history.session().findings().iter().enumerate().skip(self.early_findings);
        let (finding, told_at) = all.find_map(|(index, new)| {
            let told_at = self.step_of(new);
            told_at
                .is_none_or(|step| index >= known && step > origin)
                .then(|| (new.clone(), told_at))
        })?;
        if let Some(step) = told_at {
            self.history.go_to(step);
        } else {
            self.back_up_to(finding.address);
            self.findings.push((self.now(), finding.clone()));
        }
        Some(Halt::Finding(Box::new(finding)))
    }
}
