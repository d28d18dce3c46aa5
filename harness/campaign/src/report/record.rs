//! What `report.json` holds. `specs/report.schema.json` is made from these types and their comments.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use deltacheck_core::{Blame, Counts, Harm, Pairs, Replays, Severity, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The format of `report.json`.
pub const FORMAT: u32 = 1;

/// All that a run did and found. Later versions of format 1 may add fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "deltacheck's report.json")]
#[schemars(extend("required" = ["format", "engine", "seed", "cases", "steps", "seconds", "engine_seconds", "findings"]))]
pub struct Report {
    /// Always 1.
    #[schemars(extend("const" = FORMAT))]
    pub format: u32,
    /// NAME@VERSION. A merged report lists its engines, with commas.
    pub engine: String,
    /// The versions of what the engine runs on, such as pyarrow.
    pub dependencies: BTreeMap<String, String>,
    /// NAME@VERSION of the `--co-writer`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub co_writer: Option<String>,
    /// NAME@VERSION of the baseline.
    pub baseline: Option<String>,
    /// Whether the gate passes.
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub reason: String,
    /// Whether the run had `--strict`.
    pub strict: bool,
    /// Null for case files, and where merged runs differ.
    pub seed: Option<u64>,
    /// Null for case files, and where merged runs differ.
    pub profile: Option<String>,
    /// The part, counted from 1, and the number of parts.
    pub shard: Option<(u64, u64)>,
    /// The cases that ran. Shrinking, the cases of known findings, and a gate's scenarios and tests do not count.
    pub cases: u64,
    /// The generated cases in which most steps were avoided, skipped or never reached.
    pub thin_cases: u64,
    /// Equal for two runs of one build that ran the same cases. Those of shards add up to the whole's.
    #[schemars(pattern("^[0-9a-f]{16}$"))]
    pub case_digest: String,
    /// The steps of those cases that ran and were checked.
    pub steps: u64,
    /// The steps that the generator drew, the avoided ones included.
    pub steps_drawn: u64,
    /// Of those, the ones that it dropped for the trigger of a known finding.
    pub steps_avoided: u64,
    /// The same, by the id of the entry. A step with the triggers of several entries counts for each.
    pub avoided_by: BTreeMap<String, u64>,
    /// The steps that did not run because their case had ended at a failure.
    pub steps_not_reached: u64,
    /// How many steps were skipped, by the reason.
    pub skipped_for: BTreeMap<String, u64>,
    /// The run's length. Merged runs are added up.
    pub seconds: f64,
    /// The time that the cases spent in the engine, summed over workers.
    pub engine_seconds: f64,
    /// Whether Ctrl-C or SIGTERM ended it.
    pub interrupted: bool,
    /// What the engine declares.
    pub capabilities: Vec<String>,
    /// By kind of step.
    pub operations: BTreeMap<String, OperationRecord>,
    /// The reads of each other reader.
    pub readers: BTreeMap<String, Counts>,
    /// The rules of the protocol that met a file that they are about.
    pub rules_applied: BTreeSet<String>,
    /// By rule of the protocol, how often it could not judge the files.
    pub not_checked: BTreeMap<String, u64>,
    /// Failures that were left out, since the baseline gets their step wrong in the same way.
    pub also_on_baseline: u64,
    /// The ids of known findings whose case now runs whole and passes.
    pub gone: Vec<String>,
    /// Those of them that are in your own file, and so fail the run.
    pub stale: Vec<String>,
    /// The ids of known findings whose case fails in another way, so that it cannot show whether they are fixed.
    pub undecided: Vec<String>,
    /// New before known, those that fail the run first, and then by harm.
    pub findings: Vec<FindingRecord>,
    /// Each case file that was given, or that is among a gate's tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileRecord>,
    /// Each test of the fixed suite on each engine.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<TestRecord>,
    /// For `fuzz`, what each target has done. `cases` and `steps` then count inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TargetRecord>,
    /// For each `feature:`, `operation:` and `type:` that a step had, those after it in the alphabet that it met.
    pub pairs: Pairs,
    /// In a merged report, the runs that went into it. Their paths are from their own folders.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Report>,
}

/// How a run has ended. The best comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// What was asked was tested, and nothing fails the gate.
    Passes,
    /// Nothing fails the gate, but what was asked was not all tested.
    #[default]
    Unfinished,
    /// There is a new finding that fails the gate, or an entry of your own known findings is fixed.
    Fails,
}

/// The steps of one kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OperationRecord {
    /// How many ran, changed a row, were refused and were skipped.
    #[serde(flatten)]
    pub counts: Counts,
    /// Of those that ran, the ones that the engine carried out, and after which their case went on.
    #[serde(default)]
    pub succeeded: u64,
    /// Of those that ran, the ones that were wrongly refused or that ended their case.
    #[serde(default)]
    pub failed: u64,
    /// Those that the generator dropped for the trigger of a known finding.
    #[serde(default)]
    pub avoided: u64,
}

/// One bug, or what seems to be one.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "finding")]
pub struct FindingRecord {
    /// Equal for failures that seem to have one cause.
    #[schemars(pattern("^[0-9a-f]{12}$"))]
    pub fingerprint: String,
    /// What is wrong.
    pub title: String,
    /// How sure it is to be a bug.
    pub severity: Severity,
    /// The check that saw it.
    pub check: String,
    /// Whether the files are wrong, or only the read.
    pub blame: Blame,
    /// Whether a known finding explains it.
    pub known: bool,
    /// The path of its case file, from the report's folder.
    pub case: String,
    /// The length of its case. The last step fails.
    pub steps: usize,
    /// How many cases showed it. A known finding's own case counts as one.
    pub hits: u64,
    /// When the first did.
    pub first_seen_seconds: f64,
    /// The fields that a report may lack.
    #[serde(flatten)]
    pub more: FindingDetails,
}

/// The fields of a finding that a report may lack.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FindingDetails {
    /// What it does to the engine's users.
    pub harm: Option<Harm>,
    /// NAME@VERSION of the engine that wrote.
    pub engine: String,
    /// The other reader whose read fails.
    pub reader: Option<String>,
    /// The check's rule, or the id of a rule of the protocol.
    pub rule: String,
    /// The kind of the step that fails.
    pub operation: String,
    /// Whether it fails the run.
    pub fails: bool,
    /// Whether the baseline gets its step right.
    pub regression: bool,
    /// The id of the known finding.
    pub known_id: Option<String>,
    /// For a new finding, the id of an entry that ships with deltacheck and matches it, but that your file lacks.
    pub shipped_id: Option<String>,
    /// The known finding's upstream links.
    pub links: Vec<String>,
    /// Whether a replay of the shrunk case passed.
    pub flaky: bool,
    /// For a flaky one, how many replays failed of those tried.
    pub replays: Option<Replays>,
    /// The text of its case file.
    pub sql: String,
    /// The rows that differ, or the engine's message.
    pub detail: String,
    /// The command that replays it, from where the run started.
    pub replay: Option<String>,
    /// Those of the failing step, from which to write a trigger: `step`, `columns` and `actors`.
    pub facts: serde_json::Value,
    /// For a race, its storage calls in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Timeline>,
    /// The length of its case before shrinking.
    pub original_steps: usize,
    /// How long it took to shrink it. Null where it was not shrunk.
    pub shrink_seconds: Option<f64>,
}

/// What became of one case file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct FileRecord {
    /// Its path, as it was given.
    pub name: String,
    /// The word that `replay` prints for it.
    pub verdict: FileVerdict,
    /// Whether every step ran, on every engine.
    pub ran_whole: bool,
    /// Whether its last step was skipped, or an earlier one that the case cannot do without.
    pub skipped_last: bool,
}

/// What a case file has shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileVerdict {
    /// Every step ran, and nothing was found.
    Passes,
    /// Nothing was found, but a step was skipped.
    Partial,
    /// A new finding that does not fail the run.
    Noted,
    /// A failure that the baseline has too.
    Old,
    /// A known finding.
    Known,
    /// A new finding that fails the run.
    Fails,
}

/// One test of the fixed suite on one engine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct TestRecord {
    /// FEATURE/NAME, golden/WRITER/NAME or corpus/PATH.
    pub name: String,
    /// NAME@VERSION.
    pub engine: String,
    /// What it came to.
    pub result: TestResult,
    /// The fingerprints of the findings that it showed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<String>,
    /// Why it checked nothing, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

/// What a test of the fixed suite has come to. The last two have checked nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TestResult {
    /// It ran, and nothing fails the run.
    Pass,
    /// A new finding that fails the run.
    Fail,
    /// A known finding.
    Known,
    /// The engine does not declare what it needs.
    Unsupported,
    /// There is no right answer to hold it to, or the writer did not get to the end.
    Unjudged,
}

/// How much one fuzz target has done.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TargetRecord {
    /// The target.
    pub name: String,
    /// How many inputs it ran.
    pub executions: u64,
    /// How long it ran.
    pub seconds: f64,
    /// The CPU time that it took.
    pub cpu_seconds: f64,
    /// The edges of control flow that its corpus reaches, in all code.
    pub edges: u64,
    /// How often an input has ended the fuzzer's process.
    pub restarts: u64,
}

/// Seconds as a report gives them.
pub fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}

impl Report {
    /// That of a run that has done nothing yet.
    pub fn empty(engine: &str) -> Self {
        Self { format: FORMAT, engine: engine.to_owned(), case_digest: format!("{:016x}", 0), ..Self::default() }
    }

    /// The runs of a merged report, or else the one run that this is.
    pub fn each_run(&self) -> &[Self] {
        if self.runs.is_empty() { std::slice::from_ref(self) } else { &self.runs }
    }

    /// The findings that no known finding explains.
    pub fn new_findings(&self) -> impl Iterator<Item = &FindingRecord> {
        self.findings.iter().filter(|finding| !finding.known)
    }

    /// Whether its cases were generated or fuzzed, and not given.
    pub(crate) fn is_generated(&self) -> bool {
        self.shard.is_some() || !self.targets.is_empty()
    }
}

impl OperationRecord {
    pub(crate) fn add(&mut self, other: Self) {
        self.counts.add(other.counts);
        self.succeeded += other.succeeded;
        self.failed += other.failed;
        self.avoided += other.avoided;
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(serde_json::json!(self).as_str().unwrap_or_default())
    }
}

impl fmt::Display for FileVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&serde_json::json!(self).as_str().unwrap_or_default().replace("fails", "FAILS"))
    }
}
