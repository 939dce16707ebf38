//! JUnit XML, within both Ant's schema and Jenkins's: a suite for each program and scenario.
//!
//! Its times are emulated, so the same run always gives the same file.

use std::io::Write;

use anyhow::Result;

use super::terminal::details;
use crate::scenario::Results;
use crate::scenario::outcome::Suite;
use machine::calendar::DEFAULT_START;
use text::safe_markup;

pub const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>";

pub fn write(results: &Results, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{OPENING}")?;
    results.each(|suite| write_suite(suite, results.scenario_of(suite), out))?;
    Ok(writeln!(out, "</testsuites>")?)
}

fn write_suite(suite: &Suite, scenario: &str, out: &mut dyn Write) -> Result<()> {
    let program = safe_markup(&suite.program);
    writeln!(
        out,
        "<testsuite id=\"{}\" name=\"{program}\" package=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" \
         time=\"{}\" timestamp=\"{DEFAULT_START}\" hostname=\"localhost\">",
        suite.index,
        safe_markup(scenario),
        suite.cases.len(),
        suite.failed().count(),
        seconds(suite.cases.iter().fold(0, |sum, case| case.emulated_us.saturating_add(sum))),
    )?;
    writeln!(out, "  <properties>")?;
    for (name, value) in [("points", suite.points), ("max_points", suite.max_points)] {
        writeln!(out, "    <property name=\"{name}\" value=\"{value}\"/>")?;
    }
    writeln!(out, "  </properties>")?;
    for case in &suite.cases {
        let (name, time) = (safe_markup(&case.name), seconds(case.emulated_us));
        write!(out, "  <testcase name=\"{name}\" classname=\"{program}\" time=\"{time}\"")?;
        if case.passed {
            writeln!(out, "/>")?;
            continue;
        }
        let text =
            safe_markup(&suite.build_error.clone().unwrap_or_else(|| details(case, scenario)));
        let (message, stop) = (safe_markup(case.reason()), safe_markup(&case.stop));
        writeln!(out, ">\n    <failure message=\"{message}\" type=\"{stop}\">{text}</failure>")?;
        writeln!(out, "  </testcase>")?;
    }
    Ok(writeln!(out, "  <system-out/>\n  <system-err/>\n</testsuite>")?)
}

fn seconds(microseconds: u64) -> String {
    format!("{:.3}", microseconds as f64 / 1e6)
}
