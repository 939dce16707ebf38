//! Pairs scenarios with programs, and runs the pairs on all cores.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::case;
use super::golden::Goldens;
use super::outcome::{Failure, Outcome, Suite};
use super::results::{Header, Results, ScenarioNames, Shard};
use super::spec::Scenario;
use super::submission::{Submission, Workshop};

/// A thread that waits for its cases takes on other work, on top of its stack.
const STACK_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Options {
    /// In place of each scenario's own.
    pub programs: Vec<PathBuf>,
    /// If any, a case runs only if its name holds one of them.
    pub filters: Vec<String>,
    pub shard: Shard,
    pub update: bool,
    pub keep_pictures: bool,
    pub toolchain: assembler::Options,
}

pub struct Plan {
    scenarios: Vec<(Scenario, Workshop)>,
    /// Each program, and its scenario's index.
    pairs: Vec<(Submission, usize)>,
    shard: Shard,
    goldens: Goldens,
}

impl Plan {
    pub fn new(mut scenarios: Vec<Scenario>, options: Options) -> Result<Self> {
        filter(&mut scenarios, &options.filters)?;
        let mut programs: Vec<_> =
            options.programs.iter().map(|name| Submission::named(name)).collect::<Result<_>>()?;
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
            pairs.push((Submission::own(scenario).with_context(place)?, index));
        }
        let goldens = Goldens {
            updates: options.update,
            keeps_pictures: options.keep_pictures,
            writes_differences: programs.len() <= 1,
        };
        let equip = |scenario: Scenario| {
            let workshop = Workshop::new(&scenario, options.toolchain.clone());
            workshop.with_context(|| scenario.name.clone()).map(|workshop| (scenario, workshop))
        };
        let scenarios = scenarios.into_iter().map(equip).collect::<Result<_>>()?;
        Ok(Self { scenarios, pairs, shard: options.shard, goldens })
    }

    /// How many cases this shard runs.
    pub fn case_count(&self) -> usize {
        (0..self.pairs.len()).map(|pair| self.cases_of(pair).len()).sum()
    }

    /// A shard takes whole pairs, so that each is built once; or single cases, if pairs are too few.
    fn cases_of(&self, pair: usize) -> Vec<usize> {
        let stride = usize::from(self.pairs.len() < self.shard.count);
        let all = 0..self.scenarios[self.pairs[pair].1].0.cases.len();
        all.filter(|case| (pair + case * stride) % self.shard.count + 1 == self.shard.index)
            .collect()
    }

    /// `threads` is 0 for one a core. `on_case` is called as each case ends.
    pub fn run(&self, threads: usize, on_case: &(dyn Fn() + Sync)) -> Result<Results> {
        let results = Results::new(self.header())?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        pool.build().context("cannot start the threads; lower --jobs")?.install(|| {
            (0..self.pairs.len()).into_par_iter().with_max_len(1).try_for_each(|pair| {
                self.run_pair(pair, on_case).map_or(Ok(()), |suite| results.add(&suite))
            })
        })?;
        Ok(results)
    }

    fn header(&self) -> Header {
        let names = self.scenarios.iter().map(|(scenario, _)| ScenarioNames {
            file: scenario.name.clone(),
            cases: scenario.cases.iter().map(|case| case.name.clone()).collect(),
        });
        let mut programs: Vec<_> = self.pairs.iter().map(|(program, _)| program.name()).collect();
        programs.dedup();
        let is_class = programs.len() > 1 && !self.goldens.writes_differences;
        Header { shard: self.shard, is_class, scenarios: names.collect(), programs }
    }

    fn run_pair(&self, index: usize, on_case: &(dyn Fn() + Sync)) -> Option<Suite> {
        let cases = Some(self.cases_of(index)).filter(|cases| !cases.is_empty())?;
        let (submission, scenario_index) = &self.pairs[index];
        let (scenario, workshop) = &self.scenarios[*scenario_index];
        let built = guarded(|| workshop.build(submission, scenario));
        let run_case = |index: usize| {
            let case = &scenario.cases[index];
            let (name, max_points) = (case.name.clone(), case.settings.points);
            let blank =
                Outcome { index, name, max_points, stop: "error".into(), ..Outcome::default() };
            let mut outcome = blank.clone();
            let ran = match &built {
                Ok(built) => guarded(|| case::run(case, built, self.goldens, &mut outcome)),
                Err(_) => Err("the program did not build".into()),
            };
            on_case();
            match ran {
                Ok(()) => outcome,
                Err(why) => Outcome { failures: vec![Failure::new(why)], ..blank },
            }
        };
        let mut suite = Suite {
            index,
            program: submission.name(),
            scenario: *scenario_index,
            points: 0.0,
            max_points: 0.0,
            cases: cases.into_par_iter().map(run_case).collect(),
            build_error: built.err(),
        };
        suite.add_up();
        Some(suite)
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
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T, String> {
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
