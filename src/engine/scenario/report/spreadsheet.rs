//! CSV: a row for each program and scenario, with a column for each case's points.

use std::io::Write;

use anyhow::Result;

use crate::scenario::Results;
use text::safe_cell;

pub const COLUMNS: [&str; 6] = ["program", "scenario", "points", "max_points", "passed", "cases"];

pub fn write(results: &Results, out: &mut dyn Write) -> Result<()> {
    let scenarios = &results.header.scenarios;
    let mut csv = csv::Writer::from_writer(out);
    let cases = scenarios.iter().flat_map(|scenario| &scenario.cases).map(String::as_str);
    csv.write_record(COLUMNS.into_iter().chain(cases).chain(["first_failure"]).map(safe_cell))?;
    results.each(|suite| {
        let mut row = vec![
            safe_cell(&suite.program),
            safe_cell(results.scenario_of(suite)),
            suite.points.to_string(),
            suite.max_points.to_string(),
            suite.passed().to_string(),
            suite.cases.len().to_string(),
        ];
        for (index, scenario) in scenarios.iter().enumerate() {
            let mut points = vec![String::new(); scenario.cases.len()];
            for case in suite.cases.iter().filter(|_| index == suite.scenario) {
                points.get_mut(case.index).into_iter().for_each(|it| *it = case.points.to_string());
            }
            row.extend(points);
        }
        row.push(safe_cell(&suite.reason()));
        Ok(csv.write_record(row)?)
    })?;
    Ok(csv.flush()?)
}
