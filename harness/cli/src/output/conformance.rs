//! The results of `conform`, by feature and engine.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestRecord {
    /// `FEATURE/NAME`, `golden/WRITER/NAME` or `corpus/PATH`.
    pub name: String,
    pub engine: String,
    pub result: TestResult,
}

/// The last two have checked nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestResult {
    Pass,
    Fail,
    Known,
    Unsupported,
    Unjudged,
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

impl TestRecord {
    fn feature(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
}

pub(super) type Cell<'a> = BTreeMap<TestResult, Vec<&'a str>>;

/// The engines, and for each feature the names of its tests on each of them, by their result.
pub(super) fn by_feature(tests: &[TestRecord]) -> (Vec<&str>, BTreeMap<&str, Vec<Cell<'_>>>) {
    let engines = Vec::from_iter(tests.iter().map(|test| test.engine.as_str()).collect::<BTreeSet<_>>());
    let mut features = BTreeMap::new();
    for test in tests {
        let cells = features.entry(test.feature()).or_insert_with(|| vec![Cell::new(); engines.len()]);
        let place = engines.partition_point(|engine| *engine < test.engine.as_str());
        cells[place].entry(test.result).or_default().push(&test.name);
    }
    (engines, features)
}

pub(super) fn counts(cell: &Cell<'_>) -> String {
    cell.iter().map(|(result, names)| format!("{} {result}", names.len())).collect::<Vec<_>>().join(", ")
}

pub fn conformance_table(tests: &[TestRecord]) -> String {
    let (engines, features) = by_feature(tests);
    let line = |name: &str, cells: Vec<String>| {
        let cells: String = cells.iter().map(|cell| format!("  {cell:32}")).collect();
        format!("\n  {name:22}{cells}").trim_end().to_owned()
    };
    let rows = features.iter().map(|(feature, cells)| line(feature, cells.iter().map(counts).collect()));
    line("feature", engines.into_iter().map(str::to_owned).collect()) + &rows.collect::<String>()
}
