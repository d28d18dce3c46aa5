//! A freshly opened table has the model's rows, schema, partitioning and properties, and keeps its id.

use deltacheck_model::{Definition, Request};

use super::rows::{Seen, rows_of};
use super::{Check, Stop, Trial, Written};
use crate::engine::Reading;
use crate::failure::Failure;

const CHECK: &str = "snapshot";

pub(super) struct Snapshot;

impl Check for Snapshot {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let keyword = written.keyword();
        let before = trial.history.latest().map(|latest| trial.history.table(latest));
        let definition = match (before, &written.expectation.request, &written.reply, &written.after) {
            (Some(before), ..) => &before.definition,
            (None, Request::Create(definition), Ok(()), _) => definition,
            (None, ..) => return Ok(()),
        };
        let after = written.after.as_ref().map_err(|error| {
            Failure::new(CHECK, "unreadable", format!("The table cannot be read after {keyword}")).error(&error.message)
        })?;
        if let Some(failure) =
            compare_definition(definition, after, &keyword).or_else(|| compare_identity(trial, after, &keyword))
        {
            return Err(failure.into());
        }

        let names = definition.schema.names();
        let rows = rows_of(CHECK, after, &names).map_err(Stop::Failed)?;
        let seen = Seen { check: CHECK, by: &keyword, version: after.version, names: &names, rows: &rows };
        let committed = trial.has_committed(after);
        let unchanged = || before.and_then(|before| seen.against(&before.rows));
        let failure = match &written.reply {
            Err(_) => None,
            Ok(()) if !committed && unchanged().is_some() => {
                Some(Failure::new(CHECK, "version", format!("{keyword} changes rows without a new version")))
            }
            Ok(()) if trial.is_stale(written) => None,
            Ok(()) => seen.against_outcomes(&written.expectation.outcomes),
        };
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }
}

fn differs(rule: &str, title: String, expected: impl std::fmt::Display, got: impl std::fmt::Display) -> Failure {
    Failure::new(CHECK, rule, title).detail(format!("expected  {expected}\ngot       {got}"))
}

fn compare_definition(expected: &Definition, after: &Reading, keyword: &str) -> Option<Failure> {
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
    Some(differs(rule, format!("{keyword} leaves the table with the wrong {rule}"), expected, got))
}

fn compare_identity(trial: &Trial<'_>, after: &Reading, keyword: &str) -> Option<Failure> {
    if let Some(id) = trial.table_id.as_ref().filter(|id| **id != after.table_id) {
        return Some(differs("table-id", format!("{keyword} changes the table's id"), id, &after.table_id));
    }
    let latest = trial.versions.last().filter(|latest| latest.number > after.version)?;
    Some(differs("version", format!("{keyword} takes the version back"), latest.number, after.version))
}
