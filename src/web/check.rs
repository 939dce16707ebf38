//! A project's scenarios, against its own program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::debugger::Debugger;
use engine::extension;
use engine::scenario::{CaseResult, Failure, Scenario};
use serde::Serialize;
use text::safe_lines;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::problem::{Line, Problem};
use crate::project::{Folder, Project};
use crate::{Answer, send_all, thrown};

#[derive(Serialize, Tsify)]
pub struct Shortfall {
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CheckedCase {
    pub index: usize,
    pub name: String,
    pub passed: bool,
    pub points: f64,
    pub max_points: f64,
    pub shortfalls: Vec<Shortfall>,
    pub findings: Vec<String>,
    pub screen: Option<String>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    /// The scenario's file.
    pub file: String,
    pub points: f64,
    pub max_points: f64,
    pub build_error: Option<String>,
    pub cases: Vec<CheckedCase>,
}

impl From<Failure> for Shortfall {
    fn from(Failure { message, expected, actual, .. }: Failure) -> Self {
        let safe = |text: String| safe_lines(&text);
        Self { message: safe(message), expected: expected.map(safe), actual: actual.map(safe) }
    }
}

impl From<CaseResult> for CheckedCase {
    fn from(case: CaseResult) -> Self {
        let CaseResult { index, name, passed, points, max_points, findings, screen, .. } = case;
        let shortfalls = case.failures.into_iter().map(Shortfall::from).collect();
        Self { index, name, passed, points, max_points, shortfalls, findings, screen }
    }
}

fn is_scenario(path: &Path) -> bool {
    extension(path) == "toml"
}

fn scenario(folder: &Folder, path: &Path) -> Result<Scenario> {
    Scenario::parse(folder, path, folder.get(path).context("the scenario is gone; check again")?)
}

/// Nothing if the scenario names a program that is there. A student may have renamed it.
fn stand_in(project: &Project, folder: &Folder, scenario: &Scenario) -> Result<Vec<PathBuf>> {
    if scenario.has_own_program(folder) { Ok(Vec::new()) } else { project.modules(folder) }
}

fn checked(project: &Project, folder: &Folder, path: &Path) -> Result<Checked> {
    let scenario = scenario(folder, path)?;
    let files = stand_in(project, folder, &scenario)?;
    let suite = scenario.check(folder, &files, &project.settings.build_options()?)?;
    Ok(Checked {
        file: scenario.name,
        points: suite.points,
        max_points: suite.max_points,
        build_error: suite.build_error.as_deref().map(safe_lines),
        cases: suite.cases.into_iter().map(CheckedCase::from).collect(),
    })
}

/// Runs every case of every scenario.
#[wasm_bindgen]
pub fn check(project: Ts<Project>) -> Answer<Vec<Ts<Checked>>> {
    let project = project.to_rust()?;
    let folder = project.folder();
    let paths = folder.keys().filter(|path| is_scenario(path));
    let all: Result<Vec<_>> = paths.map(|path| checked(&project, &folder, path)).collect();
    send_all(all.map_err(thrown)?)
}

pub fn debug(project: &Project, folder: &Folder, path: &Path, case: usize) -> Result<Debugger> {
    let scenario = scenario(folder, path)?;
    let files = stand_in(project, folder, &scenario)?;
    let mut launch =
        scenario.launch_case(folder, &files, &project.settings.build_options()?, case)?;
    launch.keeps_writes = true;
    Debugger::launch(folder, &launch)
}

/// What is wrong with the file, if it is a scenario.
pub fn problem(folder: &Folder, path: &Path) -> Option<Problem> {
    let said = is_scenario(path).then(|| scenario(folder, path).err()).flatten()?.to_string();
    let file = path.to_string_lossy().into_owned();
    let placed = said.strip_prefix(&format!("{file}:")).and_then(|rest| rest.split_once(": "));
    let (line, message) = placed.unwrap_or(("1", &said));
    let at = line.parse().ok().map(|line| Line { file, line });
    Some(Problem { kind: "error", at, message: message.into(), ..Problem::default() })
}
