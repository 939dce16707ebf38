//! What came of running cases, in the form that the results' JSON keeps.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

/// One program against one scenario.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suite {
    /// Its place in the whole run, whichever shard had it.
    pub index: usize,
    pub program: String,
    /// An index into the run's scenarios.
    pub scenario: usize,
    pub points: f64,
    pub max_points: f64,
    /// Why no case ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build_error: Option<String>,
    pub cases: Vec<CaseResult>,
}

impl Suite {
    pub(super) fn new(
        index: usize,
        program: String,
        scenario: usize,
        cases: Vec<CaseResult>,
        build_error: Option<String>,
    ) -> Self {
        let mut suite =
            Self { index, program, scenario, points: 0.0, max_points: 0.0, cases, build_error };
        suite.add_up();
        suite
    }

    pub fn add_up(&mut self) {
        self.cases.sort_by_key(|case| case.index);
        // So that ten cases of 0.1 make 1.
        let sum = |points: fn(&CaseResult) -> f64| {
            (self.cases.iter().map(points).fold(0.0, |sum, more| sum + more) * 1e6).round() / 1e6
        };
        (self.points, self.max_points) = (sum(|case| case.points), sum(|case| case.max_points));
    }

    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.passed).count()
    }

    pub fn failed(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| !case.passed)
    }

    /// The first thing that went wrong, on one line.
    pub fn reason(&self) -> String {
        let first = self.failed().next().map(|case| format!("{}: {}", case.name, case.reason()));
        let reason = self.build_error.clone().or(first).unwrap_or_default();
        reason.lines().next().unwrap_or_default().to_owned()
    }
}

/// Of one case.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CaseResult {
    /// Its place among the scenario's cases.
    pub index: usize,
    pub name: String,
    pub passed: bool,
    pub points: f64,
    pub max_points: f64,
    pub stop: String,
    pub exit_code: Option<u8>,
    pub instructions: u64,
    pub emulated_us: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    /// These three are kept only for a case that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<Png>,
    /// The golden files that `--update` wrote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub updated: Vec<String>,
}

impl CaseResult {
    pub fn reason(&self) -> &str {
        self.failures.first().and_then(|failure| failure.message.lines().next()).unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    /// In the scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_image: Option<Png>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference_image: Option<Png>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn expected(self, expected: impl ToString) -> Self {
        Self { expected: Some(expected.to_string()), ..self }
    }

    pub fn actual(self, actual: impl ToString) -> Self {
        Self { actual: Some(actual.to_string()), ..self }
    }
}

/// A PNG file in base 64.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Png(pub String);

impl Png {
    pub fn new(file: &[u8]) -> Self {
        Self(BASE64_STANDARD.encode(file))
    }
}
