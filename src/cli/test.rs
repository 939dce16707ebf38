//! `lab86 test`

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::merge::{ReportOptions, scratch};
use super::options::{BuildOptions, Processor};
use super::values::{self, Speed};
use crate::host::{GoldenFiles, Host};
use engine::scenario::{Grading, Plan, Results, Scenario, Shard};
use machine::Config;
use machine::calendar::DateTime;
use rayon::prelude::*;

/// A thread that waits for its cases takes on other work, on top of its stack.
const STACK_BYTES: usize = 16 << 20;

pub const HELP: &str = "\
Examples:
  lab86 test game.toml                          test the scenario's own program
  lab86 test game.toml --filter draw --update   rewrite some cases' golden files
  lab86 test spec.toml --program submissions/* --csv marks.csv --html report.html

Exit codes: 0 every case passed, 1 a case failed, 125 a bad scenario, bad usage or trouble on the host";

#[derive(clap::Args)]
pub struct Args {
    /// TOML files of cases
    #[arg(value_name = "SCENARIO", required = true)]
    scenarios: Vec<PathBuf>,
    /// Test each of these files or folders, in place of the scenario's `program`
    #[arg(long, value_name = "FILE", num_args = 1..)]
    program: Vec<PathBuf>,
    /// Run only the cases with this in their names
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Rewrite the golden files that differ
    #[arg(long)]
    update: bool,
    /// Do only part I of N, counted from 1; `lab86 merge` joins the parts' --json
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many cases to run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    reports: ReportOptions,
    #[command(flatten)]
    machine: Overrides,
    #[command(flatten)]
    build: BuildOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For every case, whatever the scenario says")]
struct Overrides {
    /// The processor, in real mode
    #[arg(long)]
    cpu: Option<Processor>,
    /// Instructions per emulated millisecond
    #[arg(long, value_name = "N|max", value_parser = values::speed)]
    speed: Option<Speed>,
    /// Stop after this many instructions; 0 for no limit
    #[arg(long, value_name = "N", value_parser = values::count)]
    max_instructions: Option<u64>,
    /// Stop after this much emulated time; 0 for no limit [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    max_time: Option<Duration>,
    /// The starting date and time
    #[arg(long, value_name = "WHEN", value_parser = values::date)]
    date: Option<DateTime>,
}

impl Overrides {
    fn apply(&self, config: &mut Config) {
        config.model = self.cpu.map_or(config.model, Into::into);
        config.speed = self.speed.map_or(config.speed, |speed| speed.steps_per_ms);
        config.start = self.date.unwrap_or(config.start);
        let limits = &mut config.limits;
        limits.instructions = self.max_instructions.or(limits.instructions).filter(|&it| it != 0);
        limits.time = self.max_time.or(limits.time).filter(|time| !time.is_zero());
    }
}

pub fn execute(args: Args) -> Result<u8> {
    let host = Host::default();
    let mut scenarios: Vec<_> =
        args.scenarios.iter().map(|path| load(&host, path)).collect::<Result<_>>()?;
    for case in scenarios.iter_mut().flat_map(|scenario| &mut scenario.cases) {
        args.machine.apply(&mut case.settings.config);
    }
    scenarios.iter().flat_map(|scenario| &scenario.include).for_each(|folder| host.protect(folder));
    let goldens = GoldenFiles::new(&host, scenarios.iter().flat_map(Scenario::golden_files));
    args.reports.check(&host)?;
    let grading = Grading {
        programs: args.program,
        filters: args.filter,
        shard: args.shard.unwrap_or_default(),
        update: args.update,
        keep_pictures: args.reports.needs_pictures(),
        build: args.build.resolve(),
    };
    let plan = Plan::new(&host, &goldens, scenarios, grading)?;
    plan.programs().for_each(|program| host.protect(program));
    if args.update && plan.tests_own_programs() {
        goldens.allow_replacing();
    }
    // Again, now that the programs are known.
    args.reports.check(&host)?;
    // It draws only if stderr is a terminal.
    let bar = ProgressBar::new(plan.case_count() as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} cases, {eta} left")?);
    let results = grade(&host, &plan, args.jobs.map_or(0, Into::into), &bar);
    bar.finish_and_clear();
    Ok(args.reports.write(&host, &results?))
}

fn load(host: &Host, path: &Path) -> Result<Scenario> {
    ensure!(!path.is_dir(), "{} is a folder; name the .toml files in it", path.display());
    let bytes = host.read_input(path).with_context(|| format!("cannot read {}", path.display()))?;
    Scenario::parse(host, path, &bytes)
}

/// `threads` is 0 for one a core.
fn grade(host: &Host, plan: &Plan, threads: usize, bar: &ProgressBar) -> Result<Results> {
    let results = Results::new(plan.header(), scratch()?);
    let grade_pair = |index| {
        let cases = plan.cases_of(index);
        if cases.is_empty() {
            return Ok(());
        }
        let pair = plan.build(index);
        let cases = cases.into_par_iter().map(|case| plan.run_case(&pair, case));
        let cases = cases.inspect(|_| bar.inc(1)).collect();
        host.check_health().context("no marks were written")?;
        results.add(&plan.suite(pair, cases))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    let pool = pool.build().context("cannot start the threads; lower --jobs")?;
    pool.install(|| {
        (0..plan.pair_count()).into_par_iter().with_max_len(1).try_for_each(grade_pair)
    })?;
    Ok(results)
}
