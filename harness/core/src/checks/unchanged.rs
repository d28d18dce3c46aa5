//! After any error, the table is as it was.

use super::rows::in_order;
use super::{Check, Stop, Trial, Written};
use crate::engine::Reading;
use crate::failure::{Blame, Failure};

pub(super) struct Unchanged;

impl Check for Unchanged {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let (Err(error), Some(after)) = (&written.reply, &written.after) else { return Ok(()) };
        let is_as_before = |after: &Reading, latest: usize| {
            let before = trial.history.table(latest);
            !trial.has_committed(after)
                && in_order(after, &before.definition.schema.names()).is_some_and(|rows| before.has_rows(&rows))
        };
        // A table that was there and no longer opens is for the snapshot check to report.
        if trial
            .history
            .latest()
            .is_some_and(|latest| after.as_ref().ok().is_none_or(|after| is_as_before(after, latest)))
        {
            return Ok(());
        }
        let title = format!("{} reports an error, yet changes the table", written.keyword());
        Err(Failure::new("snapshot", "changed-by-error", title).error(&error.message).blame(Blame::Writer).into())
    }
}
