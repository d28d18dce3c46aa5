//! Each version that a race commits is written once, and is its actor's operation in an order that the table allows.

use deltacheck_model::{Committed, Definition, Explanation, Force, Operation, Outcomes, RowDiff, Unjudged, rearranged};

use super::super::definition::{choice_in, describe, difference};
use super::super::outcome::wrongly_accepted;
use super::super::rows::Seen;
use super::super::{Stop, Trial, snapshot};
use super::{Actor, CHECK};
use crate::engine::{EngineError, Reading};
use crate::failure::{Blame, Failure, Severity};
use crate::race::Event;

pub(super) fn each_once(actors: &[Actor<'_>], events: &[Event]) -> Result<(), Stop> {
    for (place, event) in events.iter().enumerate() {
        let Some(number) = event.commit() else { continue };
        if let Some(first) = events[..place].iter().find(|other| other.commit() == Some(number)) {
            let account = format!("It wrote version {number}, which {} had committed.", actors[first.actor].name);
            return Err(actors[event.actor].failure("commit-overwritten", "writes over a commit", &account).into());
        }
    }
    Ok(())
}

pub(super) fn unreadable(error: &EngineError) -> Failure {
    let failure = Failure::new(snapshot::CHECK, "unreadable", "The table cannot be read after a race");
    failure.error(&error.message).blame(Blame::Writer)
}

/// Adds version `number` to the history.
pub(super) fn explain(trial: &mut Trial<'_>, actor: &mut Actor<'_>, number: u64) -> Result<(), Stop> {
    let Some((files, operation)) = trial.files.as_ref().zip(actor.operation.clone()) else {
        return Err(actor.failure("read-commits", "commits", &format!("It wrote version {number}.")).into());
    };
    let after = files.reading_at(number).map_err(|error| actor.owns(unreadable(&error)))?;
    if trial.table_id.get_or_insert_with(|| after.table_id.clone()) != &after.table_id {
        let account = format!("Its version {number} is of another table.");
        return Err(actor.failure("table-id", "changes the table's id", &account).into());
    }
    let before = trial.history.latest().map(|latest| trial.history.table(latest));
    let keeps_rows = before.map_or(after.rows.is_empty(), |before| before.has_rows(&after.rows));
    // A file that is added again leaves the rows as they are, but a stream and the change feed get it twice.
    let is_idle = keeps_rows
        && files.changes_at(number).iter().flatten().all(|changes| changes.rows.is_empty())
        && before.is_some_and(|before| difference(&before.definition, &before.definition, &after.definition).is_none());
    let is_upkeep = matches!(operation, Operation::Vacuum(_) | Operation::Checkpoint | Operation::CleanLog);
    let taken = match actor.effect {
        _ if is_upkeep => Err(actor.failure("no-serial-order", "changes the table", &second_change(trial, &after))),
        Some((first, _)) => {
            let account = format!("It committed version {first}. {}", second_change(trial, &after));
            Err(actor.failure("committed-twice", "takes effect twice", &account))
        }
        None => in_some_order(trial, actor, &operation, &after)?,
    };
    // An engine may commit more versions for one operation, if the others change nothing.
    let (start, operation, outcomes) = match taken {
        Ok((start, outcomes)) => {
            actor.effect = Some((number, !is_idle));
            trial.run.tally.of(operation.name()).changed += u64::from(!keeps_rows);
            (start, operation, outcomes)
        }
        Err(_) if is_idle => {
            let latest = trial.history.latest();
            (latest, Operation::Checkpoint, trial.history.expect(latest, &Operation::Checkpoint)?.outcomes)
        }
        Err(failure) => return Err(failure.into()),
    };
    trial.made_by.push(trial.index);
    trial.history.accept(start, &operation, &outcomes, Some(Committed { number, rows: after.rows }));
    Ok(())
}

/// The version that the operation is taken to have started from, and what it may do there.
fn in_some_order(
    trial: &mut Trial<'_>,
    actor: &Actor<'_>,
    operation: &Operation,
    after: &Reading,
) -> Result<Result<(Option<usize>, Outcomes), Failure>, Stop> {
    let history = &trial.history;
    let latest = history.latest();
    // The engine may have read any version of its window, and the first allows it the most.
    let mut start = actor.start(history);
    let mut serial = history.expect(latest, operation)?.outcomes;
    let mut rows = after.rows.clone();
    let (mode, schema) = (operation.rows().and_then(|rows| rows.options.schema_mode), &after.definition.schema);
    let has_chosen = mode.is_some_and(|mode| choice_in(mode, &serial.effect.definition.schema, schema).is_some());
    if has_chosen {
        rows = rearranged(&rows, schema, &serial.effect.definition.schema);
    }
    let explanation = match start {
        Some(start) => history.explain(start, operation, true, &rows),
        None if serial.results.is_empty() => Explanation::Impossible,
        None => Explanation::Allowed,
    };
    let (keyword, names) = (actor.keyword(), serial.effect.definition.schema.names());
    let seen = Seen { check: snapshot::CHECK, by: &keyword, version: after.version, names: &names, rows: &rows };
    let account = || match serial.results.first() {
        Some(result) => {
            let diff = seen.table(&RowDiff::between(result, &rows));
            format!("It committed version {}. Against the order of the commits:\n{diff}", after.version)
        }
        None => format!("It committed version {}, but in the order of the commits it must be refused.", after.version),
    };
    match explanation {
        Explanation::Allowed => {}
        Explanation::OtherOrder => {
            let failure = actor.failure("commit-order", "takes effect before a commit that precedes it", &account());
            trial.report(failure.severity(Severity::Divergence));
        }
        Explanation::Impossible => {
            // What has met no rival is wrong as it would be without the race, and is reported as that.
            let is_plain = start == latest || serial.force() == Some(Force::Expression);
            let plain = seen.against_outcomes(&serial).or_else(|| wrongly_accepted(&keyword, &serial));
            let plain = plain.filter(|_| is_plain);
            let raced = || actor.failure("no-serial-order", "fits no serial order", &account());
            return Ok(Err(plain.map_or_else(raced, |failure| actor.owns(failure))));
        }
        _ => return Err(Unjudged::Unspecified("the model cannot try every serial order".to_owned()).into()),
    }
    if has_chosen {
        serial.adopt_schema(&after.definition.schema);
        start = latest;
    }
    Ok(wrong_definition(trial, actor, &serial.effect.definition, after).map_or(Ok((start, serial)), Err))
}

fn wrong_definition(trial: &Trial<'_>, actor: &Actor<'_>, expected: &Definition, after: &Reading) -> Option<Failure> {
    let before = trial.history.latest().map_or(expected, |latest| &trial.history.table(latest).definition);
    let part = difference(expected, before, &after.definition)?;
    let (expected, got) = (describe(expected), describe(&after.definition));
    let account = format!("It committed version {}.\nexpected  {expected}\ngot       {got}", after.version);
    Some(actor.failure(part, &format!("gives the table the wrong {part}"), &account))
}

fn second_change(trial: &Trial<'_>, after: &Reading) -> String {
    let before = trial.history.current().map_or(&[][..], |table| &table.rows);
    let seen = Seen { check: CHECK, by: "", version: after.version, names: &after.columns, rows: &after.rows };
    match RowDiff::between(before, &after.rows) {
        diff if diff.is_empty() => format!("Its version {} has changes too, though the rows stay.", after.version),
        diff => format!("Its version {} differs from the one before:\n{}", after.version, seen.table(&diff)),
    }
}
