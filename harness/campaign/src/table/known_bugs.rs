//! The bugs on record that leave the same mark on a table as a breach.

use deltacheck_core::{Check, Failure, KnownFinding, Severity};
use deltacheck_log::Diagnosis;
use serde::Serialize;

use crate::error::Result;
use crate::known::KnownSource;

/// How a commit's `engineInfo` or `clientVersion` begins, and the engine's name. Its version follows.
const WRITERS: [(&str, &str); 7] = [
    ("delta-rs:py-", "deltalake"),
    ("delta-rs.py-", "deltalake"),
    ("delta-rs:", "delta-rs"),
    ("delta-rs.", "delta-rs"),
    ("Delta-Lake/", "spark"),
    ("sail-delta-lake:", "sail"),
    ("sail-delta-lake.", "sail"),
];

#[derive(Serialize)]
pub struct KnownBug {
    pub id: String,
    pub title: String,
    pub upstream: Vec<String>,
}

/// Those of the engine that the commit names, for the same rule and operation.
pub fn known_bugs(diagnosis: &Diagnosis) -> Result<Vec<KnownBug>> {
    let mut bugs: Vec<KnownBug> = Vec::new();
    for commit in diagnosis.commit.iter().chain(&diagnosis.vacuum).chain(&diagnosis.commit_beside) {
        let mut words = commit.engine.iter().flat_map(|engine| engine.split(' '));
        let named = |word: &'_ str| {
            WRITERS.iter().find_map(|(start, name)| Some((*name, word.strip_prefix(start)?.to_owned())))
        };
        let Some((engine, version)) = words.find_map(named) else { continue };
        let operation = commit.operation.as_deref().unwrap_or_default().to_lowercase();
        let operations = match operation.split(' ').next().unwrap_or_default() {
            _ if diagnosis.commit_beside.is_some() => vec!["checkpoint"],
            "write" => vec!["append", "overwrite", "replace-where"],
            word => vec![word],
        };
        let shows = |entry: &KnownFinding, operation: &str, severity: Severity| {
            let message = diagnosis.examples.first().map_or("", |breach| &breach.message);
            let mut failure = Failure::new(Check::Protocol, diagnosis.rule, "").severity(severity).detail(message);
            operation.clone_into(&mut failure.signature.operation);
            entry.shows_as(&failure)
        };
        for entry in KnownSource::shipped(engine)?.findings {
            let fits = entry.applies_to(&version) && operations.iter().any(|it| shows(&entry, it, entry.severity));
            if fits && bugs.iter().all(|bug| bug.id != entry.id) {
                bugs.push(KnownBug { id: entry.id, title: entry.title, upstream: entry.upstream });
            }
        }
    }
    Ok(bugs)
}
