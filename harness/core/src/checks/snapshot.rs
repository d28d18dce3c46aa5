//! After a write, the table has the model's rows, schema, partitioning and properties, and keeps its id.

use deltacheck_model::Definition;

use super::definition::{choice_in, describe, difference, difference_in_files};
use super::rows::{Seen, in_order, rows_of};
use super::{Check, Stop, Trial, Written};
use crate::engine::Reading;
use crate::failure::{Failure, Severity};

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
    let committed = matches!(&written.after, Some(Ok(after)) if trial.has_committed(after));
    let later;
    let definition = match (before, &written.reply) {
        (None, Err(_)) => return None,
        (Some(before), Err(_)) => &before.definition,
        (_, Ok(_)) if !trial.is_stale(written) => &written.expectation.outcomes.effect.definition,
        // What commits nothing from an old snapshot is ordered there.
        (Some(before), Ok(_)) if !committed => &before.definition,
        (_, Ok(_)) => {
            later = trial.history.effect(written.start, written.operation, &written.expectation.outcomes);
            &later.definition
        }
    };
    let unreadable = Failure::new(CHECK, "unreadable", format!("The table cannot be read after {keyword}"));
    let after = match &written.after {
        Some(Ok(after)) => after,
        Some(Err(error)) => return Some(unreadable.error(&error.message)),
        None => return Some(unreadable.error("there is no table")),
    };
    let part = difference(definition, before.map_or(definition, |before| &before.definition), &after.definition)
        .or_else(|| trial.files.as_ref().and_then(|_| difference_in_files(definition, &after.definition)));
    let failure = other_evolution(written, definition, after)
        .or_else(|| part.map(|part| wrong_definition(part, definition, after, &keyword)))
        .or_else(|| compare_identity(trial, after, &keyword));
    if failure.is_some() || written.reply.is_err() {
        return failure;
    }

    let names = definition.schema.names();
    let rows = match rows_of(CHECK, after, &names) {
        Ok(rows) => rows,
        Err(failure) => return Some(*failure),
    };
    if !committed && before.is_some_and(|before| !before.has_rows(&rows) || before.definition != *definition) {
        return Some(Failure::new(CHECK, "version", format!("{keyword} changes the table without a new version")));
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

pub(super) fn wrong_definition(part: &str, expected: &Definition, after: &Reading, by: &str) -> Failure {
    let title = format!("{by} gives the table the wrong {}", part.replace('-', " "));
    differs(part, title, describe(expected), describe(&after.definition))
}

/// Lets the expectation follow the engine where it has a choice.
pub(crate) fn adopt_choices(trial: &mut Trial<'_>, written: &mut Written<'_>) -> Result<(), Stop> {
    if let (Ok(_), Some(Ok(after)), false) = (&written.reply, &written.after, trial.is_stale(written))
        && let Some(failure) = other_evolution(written, &written.expectation.outcomes.effect.definition, after)
    {
        trial.report(failure.blame(trial.blame_files()));
        written.expectation.outcomes.adopt_schema(&after.definition.schema);
    }
    adopt_identities(trial, written)
}

/// Only Spark says where a new schema puts a column, and that evolution keeps NOT NULL. The model follows the engine's choice,
/// except after a write from an old snapshot, where the case ends on it.
fn other_evolution(written: &Written<'_>, expected: &Definition, after: &Reading) -> Option<Failure> {
    let part = choice_in(written.operation.rows()?.options.schema_mode?, &expected.schema, &after.definition.schema)?;
    Some(wrong_definition(part, expected, after, &written.keyword()).severity(Severity::Divergence))
}

fn adopt_identities(trial: &Trial<'_>, written: &mut Written<'_>) -> Result<(), Stop> {
    let outcomes = &mut written.expectation.outcomes;
    let (Ok(_), Some(Ok(after)), false) = (&written.reply, &written.after, outcomes.effect.drawn.is_empty()) else {
        return Ok(());
    };
    let rows = in_order(after, &outcomes.effect.definition.schema.names()).unwrap_or_default();
    let mark = trial.history.current().and_then(|table| table.marks.high_water);
    outcomes.adopt_identities(&rows, mark).map_err(|cause| {
        let title = format!("{} draws a wrong identity value", written.keyword());
        Failure::new(CHECK, "identity", title).detail(cause).blame(trial.blame_files()).into()
    })
}

fn compare_identity(trial: &Trial<'_>, after: &Reading, keyword: &str) -> Option<Failure> {
    if let Some(id) = trial.table_id.as_ref().filter(|id| **id != after.table_id) {
        return Some(differs("table-id", format!("{keyword} changes the table's id"), id, &after.table_id));
    }
    let latest = trial.latest_number().filter(|latest| *latest > after.version)?;
    Some(differs("version", format!("{keyword} takes the version back"), latest, after.version))
}
