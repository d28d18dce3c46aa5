//! After any error, the table is as it was.

use super::rows::in_order;
use super::{Check, Stop, Trial, Written};
use crate::failure::{Blame, Failure};

pub(super) struct Unchanged;

impl Check for Unchanged {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let (Err(error), Ok(after)) = (&written.reply, &written.after) else { return Ok(()) };
        let has_same_rows = |latest: usize| {
            let before = trial.history.table(latest);
            in_order(after, &before.definition.schema.names()).is_some_and(|rows| before.has_rows(&rows))
        };
        if !trial.has_committed(after) && trial.history.latest().is_some_and(has_same_rows) {
            return Ok(());
        }
        let title = format!("{} reports an error, yet changes the table", written.keyword());
        Err(Failure::new("snapshot", "changed-by-error", title).error(&error.message).blame(Blame::Writer).into())
    }
}
