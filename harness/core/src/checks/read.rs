//! Judges one read, whether the case holds it or a check made it up.

use deltacheck_model::{Outcomes, Query, Row, RowDiff, Unjudged, VersionRef};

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

/// `version` is the model's. A query with one of the engine's own numbers overrides it.
pub(crate) fn judge_read(
    trial: &mut Trial<'_>,
    writer: Option<&str>,
    query: &Query,
    version: usize,
) -> Result<Verdict, Stop> {
    let version = match query.version {
        Some(VersionRef::Number(number)) if trial.versions.iter().all(|version| version.number < number) => {
            return judge_future(trial, number);
        }
        Some(VersionRef::Number(number)) => trial.version_numbered(number).ok_or_else(|| {
            Unjudged::Unspecified(format!("version {number} is one of several that one operation committed"))
        })?,
        _ => version,
    };
    let number = trial.versions[version].number;
    let table = trial.history.table(version);
    let expectation = table.select(query, trial.info.float_order)?;
    let names = expectation.request.columns.clone().unwrap_or_else(|| table.definition.schema.names());
    let source = match writer {
        Some(writer) => Source::Writer(writer),
        None if query.version.is_some() => Source::Version(number),
        None => Source::Latest,
    };
    let (check, by) = match (&query.predicate, source) {
        (Some(_), _) => ("filtered-read", "A filtered read"),
        (None, Source::Version(_)) => ("time-travel", "Time travel"),
        (None, _) => ("read", "A read"),
    };

    let reply = trial.read(|engine| engine.read(source, &expectation.request))?;
    let failure = match &reply {
        Err(_) if !trial.history.is_retained(version) || trial.may_refuse(number) => None,
        Err(error) => wrongly_refused("SELECT", &expectation.outcomes, error),
        Ok(reading) if reading.version != number => {
            let detail = format!("expected  {number}\ngot       {}", reading.version);
            Some(Failure::new(check, "version", format!("{by} gives another version")).detail(detail))
        }
        Ok(reading) => {
            wrongly_accepted("SELECT", &expectation.outcomes).or_else(|| match rows_of(check, reading, &names) {
                Ok(rows) => {
                    let rows = despite_losses(trial, rows, query, version, &expectation.outcomes);
                    Seen { check, by, version: number, names: &names, rows: &rows }
                        .against_outcomes(&expectation.outcomes)
                }
                Err(failure) => Some(*failure),
            })
        }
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

fn judge_future(trial: &mut Trial<'_>, number: u64) -> Result<Verdict, Stop> {
    let reply = trial.read(|engine| engine.read(Source::Version(number), &Default::default()))?;
    let failure = reply.as_ref().ok().map(|reading| {
        Failure::new("time-travel", "future-version", "Time travel reads a version that does not exist")
            .detail(format!("It gave version {}.", reading.version))
            .blame(Blame::Reader)
    });
    Ok(Verdict { refused: reply.is_err(), failure })
}
