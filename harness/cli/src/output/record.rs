//! What `report.json` holds. `specs/report.schema.json` describes each field.

use std::collections::BTreeMap;

use deltacheck_core::{Blame, Counts, Facts, Pairs, Replays, Severity, Timeline};
use serde::{Deserialize, Serialize};

use super::TestRecord;

pub const FORMAT: u32 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub format: u32,
    pub engine: String,
    pub baseline: Option<String>,
    pub verdict: Verdict,
    pub seed: Option<u64>,
    pub profile: Option<String>,
    /// The part, counted from 1, and the number of parts.
    pub shard: Option<(u64, u64)>,
    pub cases: u64,
    pub case_digest: String,
    pub steps: u64,
    pub seconds: f64,
    pub engine_seconds: f64,
    pub interrupted: bool,
    pub capabilities: Vec<String>,
    pub operations: BTreeMap<String, Counts>,
    pub readers: BTreeMap<String, Counts>,
    pub not_checked: BTreeMap<String, u64>,
    pub also_on_baseline: u64,
    pub gone: Vec<String>,
    /// Those of `gone` that are in the user's own file.
    pub stale: Vec<String>,
    pub findings: Vec<FindingRecord>,
    /// Those of `conform`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<TestRecord>,
    /// Those of `fuzz`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TargetRecord>,
    pub pairs: Pairs,
    /// In a merged report, the runs that went into it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Record>,
}

/// How much one fuzz target has done.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetRecord {
    pub name: String,
    pub executions: u64,
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub edges: u64,
    pub restarts: u64,
}

/// The best first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passes,
    /// It was killed, could not be done or checked nothing, and has found nothing that fails.
    #[default]
    Unfinished,
    Fails,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FindingRecord {
    pub fingerprint: String,
    pub title: String,
    pub severity: Severity,
    pub check: String,
    pub blame: Blame,
    pub known: bool,
    pub case: String,
    pub steps: usize,
    pub hits: u64,
    pub first_seen_seconds: f64,
    #[serde(flatten)]
    pub more: Particulars,
}

/// The fields that a report may lack.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Particulars {
    pub engine: String,
    pub reader: Option<String>,
    pub rule: String,
    pub operation: String,
    pub fails: bool,
    pub known_id: Option<String>,
    pub links: Vec<String>,
    pub flaky: bool,
    pub replays: Option<Replays>,
    pub sql: String,
    pub detail: String,
    pub replay: Option<String>,
    pub facts: Facts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
    /// `None` where it was not shrunk.
    pub shrink_seconds: Option<f64>,
}

impl Record {
    /// The runs of a merged report, or else the one run that this is.
    pub fn each_run(&self) -> &[Self] {
        if self.runs.is_empty() { std::slice::from_ref(self) } else { &self.runs }
    }

    /// The verdict in a few words.
    pub fn headline(&self) -> String {
        let failing = self.findings.iter().filter(|finding| finding.more.fails).count();
        match self.verdict {
            Verdict::Passes => "Nothing new".to_owned(),
            Verdict::Unfinished => "The run is not complete".to_owned(),
            Verdict::Fails if failing == 0 => "A known finding no longer fails".to_owned(),
            Verdict::Fails => format!("The gate fails on {}", super::counted(failing, "new finding")),
        }
    }
}

impl FindingRecord {
    /// The steps, without the comments above them.
    pub fn statements(&self) -> String {
        self.more.sql.lines().skip_while(|line| line.starts_with("--")).collect::<Vec<_>>().join("\n")
    }

    /// The engine whose call went wrong.
    pub fn culprit(&self) -> &str {
        self.more.reader.as_ref().unwrap_or(&self.more.engine)
    }

    /// Where it was seen and how often, as one line.
    pub fn circumstances(&self) -> String {
        let blame = match self.blame {
            Blame::Writer => ", writer",
            Blame::Reader => ", reader",
            _ => "",
        };
        let Particulars { engine, reader, rule, replays, .. } = &self.more;
        let blame = reader.as_ref().map_or_else(|| blame.to_owned(), |reader| format!(", read by {reader}"));
        let flaky = replays.map(|each| format!("; flaky: {} of {} replays fail", each.failed, each.tried));
        let seen = super::counted(self.hits, "time");
        format!("{engine}{blame}; {}: {rule}; seen {seen}{}", self.check, flaky.unwrap_or_default())
    }
}
