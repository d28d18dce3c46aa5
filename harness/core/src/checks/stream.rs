//! A streaming reader resumes where it stopped, and sees each row once.

use super::outcome::{wrongly_accepted, wrongly_refused};
use super::read::Verdict;
use super::rows::{Seen, rows_of};
use super::{Stop, Trial};

const CHECK: &str = "stream";

pub(crate) fn judge_stream(trial: &mut Trial<'_>, reader: &str, latest: usize) -> Result<Verdict, Stop> {
    let outcomes = trial.history.expect_stream(reader).map_err(Stop::skipped)?;
    let reply = trial.call(|engine| engine.stream(reader))?;
    let names = trial.history.table(latest).definition.schema.names();
    let version = trial.history.number(latest);
    let failure = match &reply {
        Err(error) => wrongly_refused("STREAM", &outcomes, error),
        Ok(rows) => {
            trial.history.advance_stream(reader);
            match rows_of(CHECK, rows, &names) {
                // Where files were rewritten, a reader that goes on may give their rows again.
                Ok(_) if outcomes.refusal.is_some() => wrongly_accepted("STREAM", &outcomes),
                Ok(rows) => Seen { check: CHECK, by: "A stream", version, names: &names, rows: &rows }
                    .against_outcomes(&outcomes),
                Err(failure) => Some(*failure),
            }
        }
    };
    Ok(Verdict { refused: reply.is_err(), failure: failure.map(|failure| failure.blame(trial.blame_read(latest))) })
}
