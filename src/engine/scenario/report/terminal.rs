//! Results as plain text: a line for each case, or for a class a row for each program.

use std::io::Write;

use anyhow::Result;

use crate::scenario::Results;
use crate::scenario::outcome::{CaseResult, Suite};
use text::printable;
use text::{safe_line, safe_lines};

const REASON_CHARACTERS: usize = 160;
const MAX_NAME_WIDTH: usize = 60;

pub fn write(results: &Results, is_verbose: bool, out: &mut dyn Write) -> Result<()> {
    if is_verbose || !results.header.is_class {
        results.each(|suite| cases(suite, results.scenario_of(suite), out))?;
    }
    if results.header.is_class {
        table(results, out)?;
    }
    let totals = results.totals();
    Ok(writeln!(out, "{} passed, {} failed", totals.passed, totals.failed)?)
}

fn cases(suite: &Suite, scenario: &str, out: &mut dyn Write) -> Result<()> {
    let (program, points, most) = (&suite.program, suite.points, suite.max_points);
    writeln!(out, "{}", safe_line(&format!("{scenario} on {program}: {points}/{most} points")))?;
    if let Some(error) = &suite.build_error {
        write!(out, "{}", indent(&safe_lines(error), "  "))?;
    }
    for case in &suite.cases {
        writeln!(out, "  {} {}", if case.passed { "ok  " } else { "FAIL" }, safe_line(&case.name))?;
        if suite.build_error.is_none() {
            write!(out, "{}", indent(&details(case, scenario), "       "))?;
        }
    }
    Ok(writeln!(out)?)
}

/// All that there is to say of a case beyond its name.
pub fn details(case: &CaseResult, scenario: &str) -> String {
    let mut text: String = case.updated.iter().map(|path| format!("updated {path}\n")).collect();
    for failure in &case.failures {
        let place = failure.line.map(|line| format!("{scenario}:{line}: ")).unwrap_or_default();
        text += &format!("{place}{}\n", failure.message);
        for (name, value) in [("expected:", &failure.expected), ("actual:", &failure.actual)] {
            if let Some(value) = value {
                text += &format!("  {name:<9} {}\n", value.replace('\n', "\n            "));
            }
        }
    }
    text.extend(case.findings.iter().map(|finding| format!("{finding}\n")));
    match case.screen.as_deref() {
        None => {}
        Some("") => text += "the last screen has no text\n",
        Some(screen) => {
            text += "the last screen:\n";
            for (number, row) in screen.lines().enumerate() {
                text += &format!("{number:>4} |{row}\n");
            }
        }
    }
    safe_lines(&text)
}

fn indent(text: &str, margin: &str) -> String {
    text.lines().map(|line| format!("{margin}{line}\n")).collect()
}

fn table(results: &Results, out: &mut dyn Write) -> Result<()> {
    let header = &results.header;
    let widest = |names: &mut dyn Iterator<Item = &String>| {
        names.map(|name| name.chars().count()).max().unwrap_or(0).clamp(8, MAX_NAME_WIDTH)
    };
    let program_width = widest(&mut header.programs.iter());
    let scenario_width = widest(&mut header.scenarios.iter().map(|scenario| &scenario.file));
    let mut row = |program: &str, scenario: &str, cases: &str, points: &str, reason: &str| {
        let scenario = match header.scenarios.len() {
            1 => String::new(),
            _ => format!("{scenario:scenario_width$}  "),
        };
        let line = format!("{program:program_width$}  {scenario}{cases:>7}  {points:>9}  {reason}");
        writeln!(out, "{}", safe_line(line.trim_end()))
    };
    row("program", "scenario", "passed", "points", "first failure")?;
    results.each(|suite| {
        let cases = format!("{}/{}", suite.passed(), suite.cases.len());
        let points = format!("{}/{}", suite.points, suite.max_points);
        let reason = printable(&suite.reason(), REASON_CHARACTERS);
        Ok(row(&suite.program, results.scenario_of(suite), &cases, &points, &reason)?)
    })?;
    Ok(writeln!(out)?)
}
