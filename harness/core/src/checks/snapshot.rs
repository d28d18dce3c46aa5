//! After a write, the table has the model's rows, schema, partitioning and properties, and keeps its id.

use deltacheck_model::{Definition, Request};

use super::rows::{Seen, rows_of};
use super::{Check, Stop, Trial, Written};
use crate::engine::Reading;
use crate::failure::Failure;

pub(super) const CHECK: &str = "snapshot";

pub(super) struct Snapshot;

impl Check for Snapshot {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        compare(trial, written).map_or(Ok(()), |failure| Err(failure.blame(trial.blame_files()).into()))
    }
}

fn compare(trial: &Trial<'_>, written: &Written<'_>) -> Option<Failure> {
    let keyword = written.keyword();
    let before = trial.history.latest().map(|latest| trial.history.table(latest));
    let definition = match (before, &written.expectation.request, &written.reply) {
        (Some(before), ..) => &before.definition,
        (None, Request::Create(definition), Ok(())) => definition,
        (None, ..) => return None,
    };
    let unreadable = Failure::new(CHECK, "unreadable", format!("The table cannot be read after {keyword}"));
    let after = match &written.after {
        Some(Ok(after)) => after,
        Some(Err(error)) => return Some(unreadable.error(&error.message)),
        None => return Some(unreadable.error("there is no table")),
    };
    let failure = compare_definition(definition, after, &keyword).or_else(|| compare_identity(trial, after, &keyword));
    if failure.is_some() || written.reply.is_err() {
        return failure;
    }

    let names = definition.schema.names();
    let rows = match rows_of(CHECK, after, &names) {
        Ok(rows) => rows,
        Err(failure) => return Some(*failure),
    };
    if !trial.has_committed(after) && before.is_some_and(|before| !before.has_rows(&rows)) {
        return Some(Failure::new(CHECK, "version", format!("{keyword} changes rows without a new version")));
    }
    let seen = Seen { check: CHECK, by: &keyword, version: after.version, names: &names, rows: &rows };
    // The isolation check judges the rows of a writer with an old snapshot.
    seen.against_outcomes(&written.expectation.outcomes).filter(|_| !trial.is_stale(written))
}

pub(super) fn differs(
    rule: &str,
    title: String,
    expected: impl std::fmt::Display,
    got: impl std::fmt::Display,
) -> Failure {
    Failure::new(CHECK, rule, title).detail(format!("expected  {expected}\ngot       {got}"))
}

pub(super) fn compare_definition(expected: &Definition, after: &Reading, by: &str) -> Option<Failure> {
    let got = &after.definition;
    // An engine may record settings of its own, in Delta's namespace.
    let stray = got.properties.keys().any(|key| !expected.properties.contains_key(key) && !key.starts_with("delta."));
    let rule = if got.schema != expected.schema {
        "schema"
    } else if got.partition_by != expected.partition_by {
        "partitioning"
    } else if stray || expected.properties.iter().any(|(key, value)| got.properties.get(key) != Some(value)) {
        "properties"
    } else {
        return None;
    };
    Some(differs(rule, format!("{by} gives the table the wrong {rule}"), expected, got))
}

fn compare_identity(trial: &Trial<'_>, after: &Reading, keyword: &str) -> Option<Failure> {
    if let Some(id) = trial.table_id.as_ref().filter(|id| **id != after.table_id) {
        return Some(differs("table-id", format!("{keyword} changes the table's id"), id, &after.table_id));
    }
    let latest = trial.versions.last().filter(|latest| latest.number > after.version)?;
    Some(differs("version", format!("{keyword} takes the version back"), latest.number, after.version))
}
