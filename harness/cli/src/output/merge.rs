//! Merges the reports of shards, seeds and engines into one.

use std::collections::{BTreeMap, BTreeSet};

use super::record::{FORMAT, FindingRecord, Record, Verdict};
use super::report::rounded;

/// The most shards that a message names.
const MOST_NAMED: usize = 20;

pub fn merge(mut runs: Vec<Record>) -> Record {
    // The same report, given twice, counts once.
    let mut seen = BTreeSet::new();
    runs.retain(|run| seen.insert(serde_json::json!(run).to_string()));

    let total = |count: fn(&Record) -> u64| runs.iter().map(count).fold(0, u64::saturating_add);
    let digests = runs.iter().map(|run| u64::from_str_radix(&run.case_digest, 16).unwrap_or(0));
    let gap = (!missing_shards(&runs).is_empty()).then_some(Verdict::Unfinished);
    let mut merged = Record {
        format: FORMAT,
        engine: union(&runs, |run| std::slice::from_ref(&run.engine)).join(", "),
        baseline: common(&runs, |run| run.baseline.clone()),
        verdict: runs.iter().map(|run| run.verdict).chain(gap).max().unwrap_or_default(),
        seed: common(&runs, |run| run.seed),
        profile: common(&runs, |run| run.profile.clone()),
        shard: common(&runs, |run| run.shard),
        cases: total(|run| run.cases),
        case_digest: format!("{:016x}", digests.fold(0, u64::wrapping_add)),
        steps: total(|run| run.steps),
        seconds: rounded(runs.iter().map(|run| run.seconds).sum()),
        engine_seconds: rounded(runs.iter().map(|run| run.engine_seconds).sum()),
        interrupted: runs.iter().any(|run| run.interrupted),
        capabilities: union(&runs, |run| &run.capabilities),
        also_on_baseline: total(|run| run.also_on_baseline),
        gone: union(&runs, |run| &run.gone),
        stale: union(&runs, |run| &run.stale),
        findings: findings(&runs),
        tests: union(&runs, |run| &run.tests),
        ..Record::default()
    };
    for run in &runs {
        merged.pairs.add(&run.pairs);
        run.operations
            .iter()
            .for_each(|(kind, counts)| merged.operations.entry(kind.clone()).or_default().add(*counts));
        run.readers.iter().for_each(|(name, counts)| merged.readers.entry(name.clone()).or_default().add(*counts));
        run.not_checked.iter().for_each(|(rule, count)| *merged.not_checked.entry(rule.clone()).or_default() += count);
    }
    Record { runs, ..merged }
}

fn union<T: Clone + Ord>(runs: &[Record], items: fn(&Record) -> &[T]) -> Vec<T> {
    runs.iter().flat_map(items).cloned().collect::<BTreeSet<_>>().into_iter().collect()
}

/// What all runs agree on.
fn common<T: PartialEq>(runs: &[Record], value: fn(&Record) -> Option<T>) -> Option<T> {
    let first = value(runs.first()?);
    runs.iter().all(|run| value(run) == first).then_some(first)?
}

/// One for each fingerprint on each engine, with the shortest case.
fn findings(runs: &[Record]) -> Vec<FindingRecord> {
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

/// A sentence for each campaign of which only some shards are there.
pub fn missing_shards(runs: &[Record]) -> Vec<String> {
    let mut campaigns = BTreeMap::<_, BTreeSet<u64>>::new();
    for run in runs {
        if let Some((seed, (part, count))) = run.seed.zip(run.shard) {
            campaigns.entry((&run.engine, &run.profile, seed, count)).or_default().insert(part);
        }
    }
    let gaps = campaigns.into_iter().filter_map(|((engine, _, seed, count), parts)| {
        let missing = (1..=count).filter(|part| !parts.contains(part)).take(MOST_NAMED);
        let missing: Vec<String> = missing.map(|part| format!("{part}/{count}")).collect();
        (!missing.is_empty()).then(|| format!("{engine}, seed {seed}: no report of shard {}.", missing.join(", ")))
    });
    gaps.collect()
}
