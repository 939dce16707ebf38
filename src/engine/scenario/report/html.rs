//! One page that needs nothing else: the scores, then each failure with its screenshot.
//!
//! It has no script, and its policy tells the browser to run none and to fetch nothing.

use std::io::Write;

use anyhow::Result;

use crate::scenario::Results;
use crate::scenario::outcome::{CaseResult, Failure, Png, Suite};
use text::safe_markup;

pub const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>lab86 results</title>"#;

pub fn write(results: &Results, out: &mut dyn Write) -> Result<()> {
    let totals = results.totals();
    writeln!(out, "{HEAD}\n<style>\n{}</style>", include_str!("report.css"))?;
    writeln!(out, "<h1>lab86 results</h1>")?;
    writeln!(out, "<p id=\"totals\">{} cases passed, {} failed</p>", totals.passed, totals.failed)?;
    writeln!(
        out,
        "<table id=\"scores\">\n<thead><tr><th>Program<th>Scenario<th>Points<th>Cases<th>First failure<tbody>"
    )?;
    results.each(|suite| score_row(suite, results.scenario_of(suite), out))?;
    writeln!(out, "</table>")?;
    results.each(|suite| failures(suite, results.scenario_of(suite), out))?;
    Ok(writeln!(out, "</html>")?)
}

fn score_row(suite: &Suite, scenario: &str, out: &mut dyn Write) -> Result<()> {
    let (program, scenario) = (safe_markup(&suite.program), safe_markup(scenario));
    let (index, points, most) = (suite.index, suite.points, suite.max_points);
    write!(out, "<tr><th>{program}<td>{scenario}<td class=\"points\">{points} / {most}<td>")?;
    for case in &suite.cases {
        let name = safe_markup(&case.name);
        match (case.passed, &suite.build_error) {
            (true, _) => write!(out, "<span class=\"pass\" title=\"{name}\">✓</span>"),
            (false, Some(_)) => {
                write!(out, "<a class=\"fail\" title=\"{name}\" href=\"#p{index}\">✗</a>")
            }
            (false, None) => {
                write!(
                    out,
                    "<a class=\"fail\" title=\"{name}\" href=\"#p{index}c{}\">✗</a>",
                    case.index
                )
            }
        }?;
    }
    Ok(writeln!(out, "<td>{}", safe_markup(&suite.reason()))?)
}

fn failures(suite: &Suite, scenario: &str, out: &mut dyn Write) -> Result<()> {
    if suite.failed().next().is_none() {
        return Ok(());
    }
    let (index, program) = (suite.index, safe_markup(&suite.program));
    writeln!(
        out,
        "<section id=\"p{index}\">\n<h2>{program} <a href=\"#scores\">back to the scores</a></h2>"
    )?;
    if let Some(error) = &suite.build_error {
        writeln!(out, "<h3>The program did not build</h3>\n<pre>{}</pre>", safe_markup(error))?;
    }
    for case in suite.failed().filter(|_| suite.build_error.is_none()) {
        writeln!(
            out,
            "<article id=\"p{index}c{}\">\n<h3>{}</h3>",
            case.index,
            safe_markup(&case.name)
        )?;
        for failure in &case.failures {
            complaint(failure, scenario, out)?;
        }
        evidence(case, out)?;
        writeln!(out, "</article>")?;
    }
    Ok(writeln!(out, "</section>")?)
}

fn complaint(failure: &Failure, scenario: &str, out: &mut dyn Write) -> Result<()> {
    let place = failure.line.map(|line| format!("{scenario}:{line}: ")).unwrap_or_default();
    writeln!(
        out,
        "<pre><small>{}</small>{}</pre>",
        safe_markup(&place),
        safe_markup(&failure.message)
    )?;
    for (name, value) in [("expected", &failure.expected), ("actual", &failure.actual)] {
        if let Some(value) = value {
            writeln!(
                out,
                "<dl class=\"{name}\"><dt>{name}<dd><pre>{}</pre></dl>",
                safe_markup(value)
            )?;
        }
    }
    Ok(())
}

fn evidence(case: &CaseResult, out: &mut dyn Write) -> Result<()> {
    for finding in &case.findings {
        writeln!(out, "<pre class=\"finding\">{}</pre>", safe_markup(finding))?;
    }
    writeln!(out, "<div class=\"pictures\">")?;
    figure("Last screen", &case.screenshot, out)?;
    for failure in &case.failures {
        figure("Expected", &failure.expected_image, out)?;
        figure("Difference", &failure.difference_image, out)?;
    }
    writeln!(out, "</div>")?;
    if let Some(text) = case.screen.as_deref().filter(|text| !text.is_empty()) {
        // A browser drops the line end that opens a `pre`.
        writeln!(
            out,
            "<details><summary>The screen as text</summary><pre>\n{}</pre></details>",
            safe_markup(text)
        )?;
    }
    Ok(())
}

fn figure(caption: &str, picture: &Option<Png>, out: &mut dyn Write) -> Result<()> {
    // It may come from a file given to `merge`, so even this is escaped.
    let Some(data) = picture.as_ref().map(|Png(data)| safe_markup(data)) else { return Ok(()) };
    let image = format!("<img alt=\"{caption}\" src=\"data:image/png;base64,{data}\">");
    Ok(writeln!(out, "<figure>{image}<figcaption>{caption}</figcaption></figure>")?)
}
