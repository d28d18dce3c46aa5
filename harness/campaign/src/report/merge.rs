//! Merges the reports of shards, seeds and engines into one.

use std::collections::{BTreeMap, BTreeSet};

use super::record::{FORMAT, FindingRecord, Report, rounded};
use super::verdict::Ending;

/// Adds up the counts, and lists each finding once.
pub fn merge(mut runs: Vec<Report>) -> Report {
    // The same report, given twice, counts once.
    let mut seen = BTreeSet::new();
    runs.retain(|run| seen.insert(serde_json::json!(run).to_string()));

    let total = |count: fn(&Report) -> u64| runs.iter().map(count).fold(0, u64::saturating_add);
    let digests = runs.iter().map(|run| u64::from_str_radix(&run.case_digest, 16).unwrap_or(0));
    let mut merged = Report {
        format: FORMAT,
        engine: union(&runs, |run| std::slice::from_ref(&run.engine)).join(", "),
        dependencies: common(&runs, |run| Some(run.dependencies.clone())).unwrap_or_default(),
        co_writer: common(&runs, |run| run.co_writer.clone()),
        baseline: common(&runs, |run| run.baseline.clone()),
        strict: runs.iter().all(|run| run.strict),
        seed: common(&runs, |run| run.seed),
        profile: common(&runs, |run| run.profile.clone()),
        shard: common(&runs, |run| run.shard),
        cases: total(|run| run.cases),
        case_digest: format!("{:016x}", digests.fold(0, u64::wrapping_add)),
        thin_cases: total(|run| run.thin_cases),
        steps: total(|run| run.steps),
        steps_drawn: total(|run| run.steps_drawn),
        steps_avoided: total(|run| run.steps_avoided),
        avoided_by: sums(&runs, |run| &run.avoided_by),
        steps_not_reached: total(|run| run.steps_not_reached),
        skipped_for: sums(&runs, |run| &run.skipped_for),
        rules_applied: runs.iter().flat_map(|run| run.rules_applied.clone()).collect(),
        not_checked: sums(&runs, |run| &run.not_checked),
        seconds: rounded(runs.iter().map(|run| run.seconds).sum()),
        engine_seconds: rounded(runs.iter().map(|run| run.engine_seconds).sum()),
        interrupted: runs.iter().any(|run| run.interrupted),
        capabilities: union(&runs, |run| &run.capabilities),
        also_on_baseline: total(|run| run.also_on_baseline),
        gone: union(&runs, |run| &run.gone),
        stale: union(&runs, |run| &run.stale),
        undecided: union(&runs, |run| &run.undecided),
        findings: findings(&runs),
        files: union(&runs, |run| &run.files),
        tests: union(&runs, |run| &run.tests),
        ..Report::default()
    };
    for run in &runs {
        merged.pairs.add(&run.pairs);
        run.operations
            .iter()
            .for_each(|(kind, counts)| merged.operations.entry(kind.clone()).or_default().add(*counts));
        run.readers.iter().for_each(|(name, counts)| merged.readers.entry(name.clone()).or_default().add(*counts));
    }
    merged.runs = runs;
    merged.conclude(&Ending::Ended);
    merged
}

fn sums(runs: &[Report], counts: fn(&Report) -> &BTreeMap<String, u64>) -> BTreeMap<String, u64> {
    let mut sums = BTreeMap::<String, u64>::new();
    for (key, count) in runs.iter().flat_map(counts) {
        let sum = sums.entry(key.clone()).or_default();
        *sum = sum.saturating_add(*count);
    }
    sums
}

fn union<T: Clone + Ord>(runs: &[Report], items: fn(&Report) -> &[T]) -> Vec<T> {
    runs.iter().flat_map(items).cloned().collect::<BTreeSet<_>>().into_iter().collect()
}

/// What all runs agree on.
fn common<T: PartialEq>(runs: &[Report], value: fn(&Report) -> Option<T>) -> Option<T> {
    let first = value(runs.first()?);
    runs.iter().all(|run| value(run) == first).then_some(first)?
}

/// One for each fingerprint on each engine, with the shortest case.
fn findings(runs: &[Report]) -> Vec<FindingRecord> {
    let mut all: Vec<&FindingRecord> = runs.iter().flat_map(|run| &run.findings).collect();
    all.sort_by_key(|finding| (finding.known, finding.severity, finding.steps, finding.more.sql.len()));
    let mut merged: Vec<FindingRecord> = Vec::new();
    for finding in all {
        let is_same = |other: &&mut FindingRecord| {
            (&other.fingerprint, &other.more.engine) == (&finding.fingerprint, &finding.more.engine)
        };
        if let Some(same) = merged.iter_mut().find(is_same) {
            same.hits = same.hits.saturating_add(finding.hits);
            same.first_seen_seconds = same.first_seen_seconds.min(finding.first_seen_seconds);
            same.more.fails |= finding.more.fails;
            continue;
        }
        // A report is input, so its fingerprint must not choose where a file goes.
        let name: String = finding.fingerprint.chars().filter(char::is_ascii_alphanumeric).take(64).collect();
        let kind = if finding.case.ends_with(".fuzz") { "fuzz" } else { "sql" };
        let mut case = format!("cases/{name}.{kind}");
        for number in 2.. {
            if merged.iter().all(|other| other.case != case) {
                break;
            }
            case = format!("cases/{name}-{number}.{kind}");
        }
        merged.push(FindingRecord { case, ..finding.clone() });
    }
    merged
}
