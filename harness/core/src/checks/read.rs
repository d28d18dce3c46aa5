//! Judges one read, whether the case holds it or a check made it up.

use deltacheck_model::{Force, Outcomes, Query, Row, RowDiff, VersionRef};

use super::outcome::{wrongly_accepted, wrongly_refused};
use super::rows::{Seen, rows_of};
use super::{Stop, Trial};
use crate::engine::Source;
use crate::failure::{Blame, Failure};
use crate::losses::forgive;

pub(crate) struct Verdict {
    pub refused: bool,
    pub failure: Option<Failure>,
}

pub(crate) fn judge_read(trial: &mut Trial<'_>, writer: Option<&str>, query: &Query) -> Result<Verdict, Stop> {
    let (version, expectation) = trial.history.select(writer, query, trial.info.float_order).map_err(Stop::skipped)?;
    let (number, outcomes) = (trial.history.number(version), &expectation.outcomes);
    let all = || trial.history.table(version).definition.schema.names();
    let names = expectation.request.columns.clone().unwrap_or_else(all);
    let source = match (writer, query.version.as_ref().map(|version| trial.address(version)).transpose()?) {
        (Some(writer), _) => Source::Writer(writer),
        (None, Some(VersionRef::Number(number))) => Source::Version(number),
        (None, Some(VersionRef::Time(millis))) => Source::Time(millis),
        (None, _) => Source::Latest,
    };
    let (check, by) = match (&query.predicate, &query.version) {
        (Some(_), _) => ("filtered-read", "A filtered read"),
        (None, Some(_)) => ("time-travel", "Time travel"),
        (None, None) => ("read", "A read"),
    };

    let reply = trial.read(|engine| engine.read(source, &expectation.request))?;
    let failure = match &reply {
        Err(_) if trial.may_refuse(number) => None,
        Err(error) => wrongly_refused("SELECT", outcomes, error),
        Ok(_) if outcomes.force() == Some(Force::Must) || outcomes.force() == Some(Force::Spark) => {
            return Ok(Verdict {
                refused: false,
                failure: wrongly_accepted("SELECT", outcomes).map(|failure| failure.blame(Blame::Reader)),
            });
        }
        Ok(reading) if reading.version != number => {
            let detail = format!("expected  {number}\ngot       {}", reading.version);
            Some(Failure::new(check, "version", format!("{by} gives another version")).detail(detail))
        }
        Ok(reading) => match rows_of(check, reading, &names) {
            Ok(rows) => {
                let rows = despite_losses(trial, rows, query, version, outcomes);
                Seen { check, by, version: number, names: &names, rows: &rows }.against_outcomes(outcomes)
            }
            Err(failure) => Some(*failure),
        },
    };
    Ok(Verdict { refused: reply.is_err(), failure: failure.map(|failure| failure.blame(trial.blame_read(version))) })
}

fn despite_losses(trial: &Trial<'_>, rows: Vec<Row>, query: &Query, version: usize, outcomes: &Outcomes) -> Vec<Row> {
    let losses = &trial.info.losses;
    let Some(expected) = outcomes.results.first().filter(|_| !losses.is_empty()) else { return rows };
    let unfiltered = Query { predicate: None, ..query.clone() };
    let whole = trial.history.table(version).select(&unfiltered, trial.info.float_order);
    let whole = whole.ok().and_then(|whole| whole.outcomes.results.into_iter().next()).unwrap_or_default();
    forgive(losses, rows, expected, &RowDiff::between(expected, &whole).unexpected)
}
