//! After a write, the table has the model's rows, schema, partitioning and properties, and keeps its id.

use deltacheck_model::{Definition, Operation};

use super::definition::{choice_in, describe, difference, difference_in_files};
use super::observation::{Context, Write};
use super::rows::{Seen, in_order, rows_of};
use super::sink::{Checked, Sink};
use crate::engine::Reading;
use crate::failure::{Check, Failure, Severity};

pub(super) fn check(context: &Context<'_>, write: &Write<'_>, sink: &mut Sink) -> Checked {
    // A changed id says nothing about the rows, so it must not keep them from being compared.
    if let Some(Ok(after)) = &write.after
        && let Some(id) = context.lost_id(write.operation, &after.table_id)
    {
        let title = format!("{} changes the table's id", write.keyword());
        sink.report(differs("table-id", title, id, &after.table_id).blame(context.blame_files()));
    }
    compare(context, write).map_or(Ok(()), |failure| Err(failure.blame(context.blame_files()).into()))
}

pub(super) fn check_readable(context: &Context<'_>, write: &Write<'_>, _: &mut Sink) -> Checked {
    table_after(write).map(drop).map_err(|failure| failure.blame(context.blame_files()).into())
}

fn table_after<'a>(write: &'a Write<'_>) -> Result<&'a Reading, Box<Failure>> {
    let cause = match &write.after {
        Some(Ok(after)) => return Ok(after),
        Some(Err(error)) => error.message.as_str(),
        None => "there is no table",
    };
    let title = format!("The table cannot be read after {}", write.keyword());
    Err(Box::new(Failure::new(Check::Snapshot, "unreadable", title).error(cause)))
}

fn compare(context: &Context<'_>, write: &Write<'_>) -> Option<Failure> {
    let keyword = write.keyword();
    let before = context.history.latest().map(|latest| context.history.table(latest));
    let committed = matches!(&write.after, Some(Ok(after)) if context.has_committed(after));
    let later;
    let definition = match (before, &write.reply) {
        (None, Err(_)) => return None,
        (Some(before), Err(_)) => &before.definition,
        (_, Ok(_)) if !write.is_stale => &write.outcomes.effect.definition,
        // What commits nothing from an old snapshot is ordered there.
        (Some(before), Ok(_)) if !committed => &before.definition,
        (_, Ok(_)) => {
            later = context.history.effect(write.start, write.operation, &write.outcomes);
            &later.definition
        }
    };
    let after = match table_after(write) {
        Ok(after) => after,
        Err(failure) => return Some(*failure),
    };
    let part = difference(definition, before.map_or(definition, |before| &before.definition), &after.definition)
        .or_else(|| context.files.and_then(|_| difference_in_files(definition, &after.definition)));
    let failure = other_evolution(write, definition, after)
        .or_else(|| part.map(|part| wrong_definition(part, definition, after, &keyword)))
        .or_else(|| compare_version(context, after, &keyword));
    if failure.is_some() || write.reply.is_err() {
        return failure;
    }

    let names = definition.schema.names();
    let rows = match rows_of(Check::Snapshot, after, &names) {
        Ok(rows) => rows,
        Err(failure) => return Some(*failure),
    };
    if !committed && before.is_some_and(|before| !before.has_rows(&rows) || before.definition != *definition) {
        return Some(Failure::new(
            Check::Snapshot,
            "version",
            format!("{keyword} changes the table without a new version"),
        ));
    }
    let seen = Seen { check: Check::Snapshot, by: &keyword, version: after.version, names: &names, rows: &rows };
    // The isolation check judges the rows of a writer with an old snapshot.
    seen.against_outcomes(&write.outcomes).filter(|_| !write.is_stale)
}

pub(super) fn differs(
    rule: &str,
    title: String,
    expected: impl std::fmt::Display,
    got: impl std::fmt::Display,
) -> Failure {
    Failure::new(Check::Snapshot, rule, title).detail(format!("expected  {expected}\ngot       {got}"))
}

pub(super) fn wrong_definition(part: &str, expected: &Definition, after: &Reading, by: &str) -> Failure {
    let title = format!("{by} gives the table the wrong {}", part.replace('-', " "));
    differs(part, title, describe(expected), describe(&after.definition))
}

/// Lets the write's outcomes follow the engine where it has a choice, before the checks hold it to them.
pub(crate) fn follow_choices(context: &Context<'_>, write: &mut Write<'_>, sink: &mut Sink) -> Checked {
    if let (Ok(_), Some(Ok(after)), false) = (&write.reply, &write.after, write.is_stale)
        && let Some(failure) = other_evolution(write, &write.outcomes.effect.definition, after)
    {
        sink.report(failure.blame(context.blame_files()));
        write.outcomes.adopt_schema(&after.definition.schema);
    }
    if let (Operation::Replace(_), Some(Ok(after)), Some(old)) =
        (write.operation, &write.after, context.history.current())
    {
        write.outcomes.adopt_kept_features(&old.definition, &after.definition);
    }
    adopt_identities(context, write)
}

/// Only Spark says where a new schema puts a column, and that evolution keeps NOT NULL. The model follows the engine's choice,
/// except after a write from an old snapshot, where the case ends on it.
fn other_evolution(write: &Write<'_>, expected: &Definition, after: &Reading) -> Option<Failure> {
    let part = choice_in(write.operation.rows()?.options.schema_mode?, &expected.schema, &after.definition.schema)?;
    Some(wrong_definition(part, expected, after, &write.keyword()).severity(Severity::Divergence))
}

fn adopt_identities(context: &Context<'_>, write: &mut Write<'_>) -> Checked {
    let outcomes = &mut write.outcomes;
    let (Ok(_), Some(Ok(after)), false) = (&write.reply, &write.after, outcomes.effect.drawn.is_empty()) else {
        return Ok(());
    };
    let rows = in_order(after, &outcomes.effect.definition.schema.names()).unwrap_or_default();
    let mark = context.history.current().and_then(|table| table.marks.high_water);
    outcomes.adopt_identities(&rows, mark).map_err(|cause| {
        let title = format!("{} draws a wrong identity value", write.keyword());
        Failure::new(Check::Snapshot, "identity", title).detail(cause).blame(context.blame_files()).into()
    })
}

fn compare_version(context: &Context<'_>, after: &Reading, keyword: &str) -> Option<Failure> {
    let latest = context.history.latest_number().filter(|latest| *latest > after.version)?;
    Some(differs("version", format!("{keyword} takes the version back"), latest, after.version))
}
