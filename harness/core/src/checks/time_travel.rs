//! Earlier versions still read as they did.

use deltacheck_model::{Operation, Query};

use super::{Check, Stop, Trial, Written};

/// Keeps the cost of a long case in step with its length.
const MOST_VERSIONS: usize = 8;

pub(super) struct TimeTravel;

impl Check for TimeTravel {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        // These change what any version is read from. Other writes could harm only the one that they replace, unless
        // the log is old enough for them to clean it.
        let is_upkeep = matches!(written.operation, Operation::Vacuum(_) | Operation::Checkpoint | Operation::CleanLog);
        // That one was read as the latest a step ago, so it is read again only where it has come to differ in more than
        // its rows, and now and then.
        let is_due = trial.is_at_last_step()
            || trial.has_its_turn()
            || written.start.is_some_and(|start| trial.history.is_redefined_since(start));
        let count = if is_upkeep || !trial.history.is_logged(0) { MOST_VERSIONS } else { usize::from(is_due) };
        let earlier = (0..trial.history.latest().unwrap_or(0)).rev().take(count);
        earlier.into_iter().try_for_each(|version| trial.probe(Query::default(), Some(version)))
    }
}
