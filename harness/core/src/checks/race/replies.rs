//! What each actor of a race was told fits the history: a success is there, a failure is not, a read is of one version.

use deltacheck_model::{Action, Outcomes, Query, StoreFault, Unjudged};

use super::actor::RaceActor;
use crate::checks::observation::Context;
use crate::checks::outcome::wrongly_accepted;
use crate::checks::rows::{Seen, rows_of};
use crate::checks::sink::{Checked, Sink, Stop};
use crate::engine::{EngineError, ErrorClass, Reading};
use crate::failure::{Check, Failure};

pub(crate) fn check(context: &Context<'_>, actor: &RaceActor<'_>, _: &mut Sink) -> Checked {
    let failure = match (&actor.reply, &actor.step.action) {
        _ if actor.faults.contains(&StoreFault::Death) => None,
        (Ok(Some(reading)), Action::Select(query)) => of_read(context, actor, query, reading)?,
        (Ok(_), _) => of_success(context, actor)?,
        (Err(error), _) => of_error(context, actor, error)?,
    };
    failure.map_or(Ok(()), |failure| Err(failure.into()))
}

fn of_read(
    context: &Context<'_>,
    actor: &RaceActor<'_>,
    query: &Query,
    reading: &Reading,
) -> Result<Option<Failure>, Stop> {
    if reading.version != Reading::UNTOLD {
        return of_version(context, actor, query, reading, reading.version);
    }
    let mut first = None;
    for number in actor.window.start().unwrap_or(0)..=actor.window.end().unwrap_or(0) {
        let Some(failure) = of_version(context, actor, query, reading, number)? else { return Ok(None) };
        first.get_or_insert(failure);
    }
    Ok(first)
}

fn of_version(
    context: &Context<'_>,
    actor: &RaceActor<'_>,
    query: &Query,
    reading: &Reading,
    number: u64,
) -> Result<Option<Failure>, Stop> {
    let Some(version) = context.history.numbered(number).filter(|_| actor.window.contains(&Some(number))) else {
        let account = format!("It read version {number}, which was not the latest at any time while it ran.");
        return Ok(Some(actor.failure("stale-read", "gives a version that is not the latest", &account)));
    };
    let table = context.history.table(version);
    let expectation = table.select(query, context.engine.float_order)?;
    let names = expectation.request.columns.unwrap_or_else(|| table.definition.schema.names());
    let failure = match rows_of(Check::Isolation, reading, &names) {
        Ok(rows) => {
            Seen { check: Check::Isolation, by: "SELECT in a race", version: number, names: &names, rows: &rows }
                .against_outcomes(&expectation.outcomes)
        }
        Err(failure) => Some(*failure),
    };
    Ok(failure.map(|failure| actor.owns(Failure { detail: format!("It read:\n{}", failure.detail), ..failure })))
}

fn of_success(context: &Context<'_>, actor: &RaceActor<'_>) -> Result<Option<Failure>, Stop> {
    if actor.effect.is_some() {
        return Ok(None);
    }
    let does_nothing = |(version, outcomes): &(Option<usize>, Outcomes)| {
        version.map(|version| context.history.table(version)).is_some_and(|table| {
            outcomes.effect.definition == table.definition && outcomes.results.iter().any(|rows| table.has_rows(rows))
        })
    };
    let window = actor.outcomes(context.history)?;
    if window.iter().any(does_nothing) {
        return Ok(None);
    }
    // Where a version allows it no result at all, the missing error is the simpler account.
    let mut invalid = window.iter().filter(|(_, outcomes)| outcomes.results.is_empty());
    let accepted = invalid.find_map(|(_, outcomes)| wrongly_accepted(&actor.keyword(), outcomes));
    let account = "It reported success and committed nothing, yet it changes every version that it could have read.";
    let lost = || actor.failure("write-lost", "succeeds, and is not in the table", account);
    Ok(Some(accepted.map_or_else(lost, |failure| actor.owns(failure))))
}

fn of_error(context: &Context<'_>, actor: &RaceActor<'_>, error: &EngineError) -> Result<Option<Failure>, Stop> {
    match Stop::at(error) {
        Some(Stop::Failed(crash)) => return Ok(Some(actor.owns(*crash))),
        Some(Stop::Skipped(cause)) => return Err(Unjudged::Unspecified(cause).into()),
        _ => {}
    }
    // After a fault, an error may leave it open whether the write went through. A conflict says that it did not.
    let is_conflict = error.class == ErrorClass::Conflict;
    let is_open = !actor.faults.is_empty() && !is_conflict;
    if let Some((number, true)) = actor.effect.filter(|_| !is_open) {
        let account = format!("It committed version {number}, and reported: {}", error.message);
        return Ok(Some(actor.failure("changed-by-error", "reports an error, yet changes the table", &account)));
    }
    let history = context.history;
    let start = actor.start(history);
    let has_rivals = actor.window.start() != actor.window.end();
    let is_excused = !actor.faults.is_empty()
        || (has_rivals && (is_conflict || start.is_some_and(|start| history.is_redefined_since(start))))
        // Cleanup may take a file between a listing and the read of it.
        || !history.is_logged(0)
        || actor.outcomes(context.history)?.iter().any(|(_, outcomes)| outcomes.refusal.is_some());
    if !is_excused && error.class == ErrorClass::Environment {
        return Err(Stop::Environment(error.message.clone()));
    }
    let title = format!("A valid {} fails in a race", actor.keyword());
    Ok((!is_excused).then(|| actor.owns(Failure::new(Check::Outcome, "fails", title).error(&error.message))))
}
