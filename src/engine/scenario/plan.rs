//! Pairs scenarios with programs. Each pair and each case stands alone, so a host may run them on
//! any number of threads.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::case;
use super::golden::{GoldenStore, Goldens};
use super::outcome::{CaseResult, Failure, Suite};
use super::results::{Header, ScenarioNames, Shard};
use super::spec::{Case, Scenario};
use super::submission::{Built, Submission, Workshop};
use crate::session::Target;
use crate::storage::Storage;

#[derive(Default)]
pub struct Grading {
    /// In place of each scenario's own.
    pub programs: Vec<PathBuf>,
    /// If any, a case runs only if its name holds one of them.
    pub filters: Vec<String>,
    pub shard: Shard,
    pub update: bool,
    pub keep_pictures: bool,
    pub build: assembler::Options,
}

pub struct Plan<'a> {
    storage: &'a dyn Storage,
    scenarios: Vec<(Scenario, Workshop<'a>)>,
    /// Each program, and its scenario's index.
    pairs: Vec<(Submission, usize)>,
    shard: Shard,
    goldens: Goldens<'a>,
}

/// A program that has been built for a scenario, or has failed to be.
pub struct Pair {
    index: usize,
    built: Result<Built, String>,
}

impl<'a> Plan<'a> {
    pub fn new(
        storage: &'a dyn Storage,
        store: &'a dyn GoldenStore,
        mut scenarios: Vec<Scenario>,
        options: Grading,
    ) -> Result<Self> {
        filter(&mut scenarios, &options.filters)?;
        let mut programs: Vec<_> = options
            .programs
            .iter()
            .map(|name| Submission::named(storage, name))
            .collect::<Result<_>>()?;
        // Shells sort names by their locale, and every shard must count alike.
        programs.sort_by_cached_key(Submission::path);
        programs.dedup_by_key(|program| program.path());
        ensure!(
            !options.update || programs.len() <= 1,
            "--update takes the golden files from one program, and --program names {}",
            programs.len()
        );
        let mut pairs = Vec::new();
        for program in &programs {
            pairs.extend((0..scenarios.len()).map(|index| (program.clone(), index)));
        }
        for (index, scenario) in scenarios.iter().enumerate().filter(|_| programs.is_empty()) {
            let place = || format!("{}:{}", scenario.name, scenario.program_line);
            pairs.push((Submission::own(storage, scenario).with_context(place)?, index));
        }
        let goldens = Goldens {
            store,
            updates: options.update,
            keeps_pictures: options.keep_pictures,
            writes_differences: programs.len() <= 1,
        };
        let equip = |scenario: Scenario| {
            let workshop = Workshop::new(storage, &scenario, options.build.clone());
            workshop.with_context(|| scenario.name.clone()).map(|workshop| (scenario, workshop))
        };
        let scenarios = scenarios.into_iter().map(equip).collect::<Result<_>>()?;
        Ok(Self { storage, scenarios, pairs, shard: options.shard, goldens })
    }

    /// How many cases this shard runs.
    pub fn case_count(&self) -> usize {
        (0..self.pairs.len()).map(|pair| self.cases_of(pair).len()).sum()
    }

    /// A shard takes whole pairs, so that each is built once; or single cases, if pairs are too few.
    pub fn cases_of(&self, pair: usize) -> Vec<usize> {
        let stride = usize::from(self.pairs.len() < self.shard.count);
        let all = 0..self.scenarios[self.pairs[pair].1].0.cases.len();
        all.filter(|case| (pair + case * stride) % self.shard.count + 1 == self.shard.index)
            .collect()
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    /// The files and folders that are tested.
    pub fn programs(&self) -> impl Iterator<Item = &PathBuf> {
        self.pairs.iter().flat_map(|(submission, _)| match submission {
            Submission::Trusted(Target::Files(files)) => &files[..],
            Submission::Trusted(_) => &[],
            Submission::Untrusted(path) => std::slice::from_ref(path),
        })
    }

    /// Whether every program that is tested is the one that its scenario names.
    pub fn tests_own_programs(&self) -> bool {
        let identity = |submission: &Submission| {
            let path = submission.path();
            self.storage.real_path(&path).unwrap_or(path)
        };
        self.pairs.iter().all(|(submission, index)| {
            Submission::own(self.storage, &self.scenarios[*index].0)
                .is_ok_and(|own| identity(&own) == identity(submission))
        })
    }

    pub fn header(&self) -> Header {
        let names = self.scenarios.iter().map(|(scenario, _)| ScenarioNames {
            file: scenario.name.clone(),
            cases: scenario.cases.iter().map(|case| case.name.clone()).collect(),
        });
        let mut programs: Vec<_> = self.pairs.iter().map(|(program, _)| program.name()).collect();
        programs.dedup();
        let is_class = programs.len() > 1 && !self.goldens.writes_differences;
        Header { shard: self.shard, is_class, scenarios: names.collect(), programs }
    }

    pub fn build(&self, pair: usize) -> Pair {
        let (submission, scenario) = &self.pairs[pair];
        let (scenario, workshop) = &self.scenarios[*scenario];
        Pair { index: pair, built: guarded(|| workshop.build(submission, scenario)) }
    }

    /// `index` is one of [`Self::cases_of`].
    pub fn run_case(&self, pair: &Pair, index: usize) -> CaseResult {
        let case = &self.scenarios[self.pairs[pair.index].1].0.cases[index];
        run_case(self.storage, case, index, &pair.built, self.goldens)
    }

    pub fn suite(&self, pair: Pair, cases: Vec<CaseResult>) -> Suite {
        let (submission, scenario) = &self.pairs[pair.index];
        Suite::new(pair.index, submission.name(), *scenario, cases, pair.built.err())
    }
}

pub fn run_case(
    storage: &dyn Storage,
    case: &Case,
    index: usize,
    built: &Result<Built, String>,
    goldens: Goldens,
) -> CaseResult {
    let (name, max_points) = (case.name.clone(), case.settings.points);
    let blank =
        CaseResult { index, name, max_points, stop: "error".into(), ..CaseResult::default() };
    let mut outcome = blank.clone();
    let ran = match built {
        Ok(built) => guarded(|| case::run(storage, case, built, goldens, &mut outcome)),
        Err(_) => Err("the program did not build".into()),
    };
    match ran {
        Ok(()) => outcome,
        Err(why) => CaseResult { failures: vec![Failure::new(why)], ..blank },
    }
}

fn filter(scenarios: &mut Vec<Scenario>, filters: &[String]) -> Result<()> {
    let is_picked = |name: &str| {
        filters.is_empty()
            || filters.iter().any(|it| name.to_lowercase().contains(&it.to_lowercase()))
    };
    scenarios.iter_mut().for_each(|scenario| scenario.cases.retain(|case| is_picked(&case.name)));
    scenarios.retain(|scenario| !scenario.cases.is_empty());
    ensure!(!scenarios.is_empty(), "no case has `{}` in its name", filters.join("` or `"));
    Ok(())
}

/// Even a fault in lab86 costs only the submission that met it.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    let done = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(anyhow!("lab86 itself failed on this program, which is a bug to report: {text}"))
    });
    done.map_err(|error| format!("{error:#}").trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_failure_with_its_message() {
        let failure = super::guarded::<()>(|| panic!("index {} out of range", 7)).unwrap_err();
        assert!(failure.ends_with("index 7 out of range"), "{failure}");
    }
}
