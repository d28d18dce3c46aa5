//! A clone starts with the table's rows, and a write to either never changes the other.

use deltacheck_model::{Action, Expectation, Outcomes, Query, Row, Scan, Step};

use super::outcome::{wrongly_accepted, wrongly_refused};
use super::rows::{Seen, rows_of};
use super::{Check, Stop, Trial, Written};
use crate::engine::{Reading, Source};
use crate::failure::{Blame, Failure};

const CHECK: &str = "clone";

pub(super) struct Clones;

impl Check for Clones {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let by = format!("After {} on its table, a clone", written.keyword());
        let names: Vec<String> =
            trial.history.clones().filter(|name| trial.history.cloned(name).is_ok()).cloned().collect();
        names.iter().try_for_each(|name| is_as_before(trial, name, &by))
    }
}

pub(crate) fn make_clone(trial: &mut Trial<'_>, name: &str, deep: bool) -> Result<(), Stop> {
    trial.history.add_clone(name, deep)?;
    let reply = trial.call(|engine| engine.clone_table(name, deep))?;
    reply.map_err(|error| Failure::new("outcome", "fails", "A valid CLONE fails").error(&error.message))?;
    is_as_before(trial, name, "A new clone")?;
    table_is_as_before(trial, "CLONE")
}

/// Returns whether the engine refused.
pub(crate) fn step_on_clone(trial: &mut Trial<'_>, name: &str, step: &Step) -> Result<bool, Stop> {
    let (table, order) = (trial.history.clone_under(step)?, trial.history.order());
    let all = table.definition.schema.names();
    let keyword = format!("{} on a clone", step.action.name().to_uppercase());
    let (reply, scan, outcomes) = match &step.action {
        Action::Write(operation) => {
            let Expectation { request, outcomes } = table.expect(operation, order)?;
            trial.expecting(&outcomes);
            (trial.call(|engine| engine.write(Some(name), &request))?.map(drop), Scan::default(), outcomes)
        }
        Action::Select(query) => {
            let Expectation { request: scan, outcomes } = table.select(query, order)?;
            (trial.call(|engine| engine.read(Source::Writer(name), &scan))?.map(drop), scan, outcomes)
        }
        _ => return Ok(false),
    };
    let wrong = match &reply {
        Ok(()) => wrongly_accepted(&keyword, &outcomes),
        Err(error) => wrongly_refused(&keyword, &outcomes, error),
    };
    if let Some(failure) = wrong {
        return Err(failure.into());
    }
    if reply.is_err() {
        is_as_before(trial, name, &format!("After a refused {keyword}, it"))?;
    } else {
        let names = scan.columns.clone().unwrap_or(all);
        let rows = compare(trial, Source::Writer(name), &scan, &names, &outcomes, &keyword)?;
        if matches!(step.action, Action::Write(_)) {
            trial.history.fill_clone(name, rows);
        }
    }
    table_is_as_before(trial, &keyword).map(|()| reply.is_err())
}

fn is_as_before(trial: &mut Trial<'_>, name: &str, by: &str) -> Result<(), Stop> {
    let table = trial.history.cloned(name)?;
    let (names, all) = (table.definition.schema.names(), table.select(&Query::default(), trial.history.order())?);
    compare(trial, Source::Writer(name), &Scan::default(), &names, &all.outcomes, by).map(drop)
}

fn table_is_as_before(trial: &mut Trial<'_>, keyword: &str) -> Result<(), Stop> {
    let (latest, all) = trial.history.select(None, &Query::default(), trial.history.order())?;
    let names = trial.history.table(latest).definition.schema.names();
    compare(trial, Source::Latest, &Scan::default(), &names, &all.outcomes, &format!("After {keyword}, the table"))
        .map(drop)
}

fn compare(
    trial: &mut Trial<'_>,
    source: Source<'_>,
    scan: &Scan,
    names: &[String],
    outcomes: &Outcomes,
    by: &str,
) -> Result<Vec<Row>, Stop> {
    let unreadable = Failure::new(CHECK, "unreadable", format!("{by} cannot be read")).blame(Blame::Writer);
    let reading: Reading =
        trial.call(|engine| engine.read(source, scan))?.map_err(|error| unreadable.error(&error.message))?;
    let rows = rows_of(CHECK, &reading, names).map_err(Stop::Failed)?;
    let seen = Seen { check: CHECK, by, version: reading.version, names, rows: &rows };
    seen.against_outcomes(outcomes).map_or(Ok(rows), |failure| Err(failure.into()))
}
