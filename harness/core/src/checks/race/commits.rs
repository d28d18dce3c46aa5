//! Each version that a race commits is written once, and is its actor's operation in an order that the table allows.

use deltacheck_model::{Explanation, Force, Operation, Outcomes, Row, RowDiff, Unjudged, rearranged};

use super::actor::RaceActor;
use crate::checks::definition::{choice_in, describe, difference};
use crate::checks::observation::Context;
use crate::checks::outcome::wrongly_accepted;
use crate::checks::rows::Seen;
use crate::checks::sink::{Checked, Sink, Stop};
use crate::engine::{EngineError, Reading};
use crate::failure::{Blame, Check, Failure, Severity};
use crate::race::gate::Event;

/// The storage calls of a race, in their order.
pub(crate) struct Calls<'a> {
    pub actors: &'a [RaceActor<'a>],
    pub events: &'a [Event],
}

pub(crate) fn check_each_once(_: &Context<'_>, Calls { actors, events }: &Calls<'_>, _: &mut Sink) -> Checked {
    for (place, event) in events.iter().enumerate() {
        let Some(number) = event.commit() else { continue };
        if let Some(first) = events[..place].iter().find(|other| other.commit() == Some(number)) {
            let account = format!("It wrote version {number}, which {} had committed.", actors[first.actor].name);
            return Err(actors[event.actor].failure("commit-overwritten", "writes over a commit", &account).into());
        }
    }
    Ok(())
}

pub(crate) fn unreadable(error: &EngineError) -> Failure {
    let failure = Failure::new(Check::Snapshot, "unreadable", "The table cannot be read after a race");
    failure.error(&error.message).blame(Blame::Writer)
}

/// One version that an actor has committed. The model holds all the versions before it.
pub(crate) struct RaceCommit<'a> {
    pub actor: &'a RaceActor<'a>,
    pub operation: Operation,
    /// As the files show it.
    pub after: Reading,
    pub keeps_rows: bool,
    /// It changes nothing that a reader could notice.
    pub is_idle: bool,
    /// `None` where the operation has nothing to commit, or nothing more.
    pub serial: Option<Serial>,
}

/// What the model makes of a commit, taken in the order of the commits.
pub(crate) struct Serial {
    explanation: Explanation,
    /// What the operation may do to the version before.
    outcomes: Outcomes,
    /// The commit's rows, in the columns of `outcomes`.
    rows: Vec<Row>,
    /// The same outcomes, but with the engine's choice of schema where it has one.
    pub adopted: Outcomes,
    /// The version that the operation is taken to have started from.
    pub start: Option<usize>,
}

impl<'a> RaceCommit<'a> {
    /// Reads version `number`, which must be a version of this table, by an actor that writes.
    pub fn observe(context: &Context<'_>, actor: &'a RaceActor<'a>, number: u64) -> Result<Self, Stop> {
        let Some((files, operation)) = context.files.zip(actor.operation.clone()) else {
            return Err(actor.failure("read-commits", "commits", &format!("It wrote version {number}.")).into());
        };
        let after = files.reading_at(number).map_err(|error| actor.owns(unreadable(&error)))?;
        if context.lost_id(&operation, &after.table_id).is_some() {
            let account = format!("Its version {number} is of another table.");
            return Err(actor.failure("table-id", "changes the table's id", &account).into());
        }
        let before = context.history.latest().map(|latest| context.history.table(latest));
        let keeps_rows = before.map_or(after.rows.is_empty(), |before| before.has_rows(&after.rows));
        // A file that is added again leaves the rows as they are, but a stream and the change feed get it twice.
        let is_idle = keeps_rows
            && files.changes_at(number).iter().flatten().all(|changes| changes.rows.is_empty())
            && before.is_some_and(|it| difference(&it.definition, &it.definition, &after.definition).is_none());
        let is_upkeep = matches!(operation, Operation::Vacuum(_) | Operation::Checkpoint | Operation::CleanLog);
        let serial = (!is_upkeep && actor.effect.is_none()).then(|| serial(context, actor, &operation, &after));
        Ok(Self { serial: serial.transpose()?, actor, operation, after, keeps_rows, is_idle })
    }
}

fn serial(
    context: &Context<'_>,
    actor: &RaceActor<'_>,
    operation: &Operation,
    after: &Reading,
) -> Result<Serial, Unjudged> {
    let history = context.history;
    // The engine may have read any version of its window, and the first allows it the most.
    let first = actor.start(history);
    let outcomes = history.expect(history.latest(), operation)?.outcomes;
    let (expected, got) = (&outcomes.effect.definition.schema, &after.definition.schema);
    let (mut rows, mut adopted, mut start) = (after.rows.clone(), outcomes.clone(), first);
    if operation.rows().and_then(|rows| choice_in(rows.options.schema_mode?, expected, got)).is_some() {
        (rows, start) = (rearranged(&rows, got, expected), history.latest());
        adopted.adopt_schema(got);
    }
    let explanation = match first {
        Some(first) => history.explain(first, operation, true, &rows),
        None if outcomes.results.is_empty() => Explanation::Impossible,
        None => Explanation::Allowed,
    };
    Ok(Serial { explanation, outcomes, rows, adopted, start })
}

pub(crate) fn check(context: &Context<'_>, commit: &RaceCommit<'_>, sink: &mut Sink) -> Checked {
    let RaceCommit { actor, after, .. } = commit;
    let Some(Serial { explanation, outcomes, rows, adopted, .. }) = &commit.serial else {
        let change = second_change(context, after);
        return Err(Stop::from(match actor.effect {
            Some((first, _)) => actor.failure(
                "committed-twice",
                "takes effect twice",
                &format!("It committed version {first}. {change}"),
            ),
            None => actor.failure("no-serial-order", "changes the table", &change),
        }));
    };
    let (keyword, names, version) = (actor.keyword(), outcomes.effect.definition.schema.names(), after.version);
    let seen = Seen { check: Check::Snapshot, by: &keyword, version, names: &names, rows };
    let account = || match outcomes.results.first() {
        Some(result) => {
            let diff = seen.table(&RowDiff::between(result, rows));
            format!("It committed version {version}. Against the order of the commits:\n{diff}")
        }
        None => format!("It committed version {version}, but in the order of the commits it must be refused."),
    };
    let history = context.history;
    match explanation {
        Explanation::Allowed => {}
        Explanation::OtherOrder => {
            let failure = actor.failure("commit-order", "takes effect before a commit that precedes it", &account());
            sink.report(failure.severity(Severity::Divergence));
        }
        Explanation::Impossible => {
            // What has met no rival is wrong as it would be without the race, and is reported as that.
            let is_plain = actor.start(history) == history.latest() || outcomes.force() == Some(Force::Expression);
            let plain = seen.against_outcomes(outcomes).or_else(|| wrongly_accepted(&keyword, outcomes));
            let raced = || actor.failure("no-serial-order", "fits no serial order", &account());
            return Err(plain.filter(|_| is_plain).map_or_else(raced, |failure| actor.owns(failure)).into());
        }
        Explanation::Unknown => {
            return Err(Unjudged::Unspecified("the model cannot try every serial order".to_owned()).into());
        }
    }
    let expected = &adopted.effect.definition;
    let before = history.latest().map_or(expected, |latest| &history.table(latest).definition);
    let Some(part) = difference(expected, before, &after.definition) else { return Ok(()) };
    let (expected, got) = (describe(expected), describe(&after.definition));
    let account = format!("It committed version {version}.\nexpected  {expected}\ngot       {got}");
    Err(actor.failure(part, &format!("gives the table the wrong {part}"), &account).into())
}

fn second_change(context: &Context<'_>, after: &Reading) -> String {
    let before = context.history.current().map_or(&[][..], |table| &table.rows);
    let seen =
        Seen { check: Check::Isolation, by: "", version: after.version, names: &after.columns, rows: &after.rows };
    match RowDiff::between(before, &after.rows) {
        diff if diff.is_empty() => format!("Its version {} has changes too, though the rows stay.", after.version),
        diff => format!("Its version {} differs from the one before:\n{}", after.version, seen.table(&diff)),
    }
}
