//! Nothing is deleted by a dry run, by a VACUUM that lacks a feature, or from a folder that is no table.

use deltacheck_model::{History, Operation};

use super::{Check, Stop, Trial, Written};
use crate::failure::{Blame, Failure, Severity};

pub(super) struct Untouched;

/// Whether the check needs the files as they were before the write.
pub(crate) fn must_list(operation: &Operation, start: Option<usize>, history: &History) -> bool {
    match operation {
        Operation::Create(_) | Operation::Convert { .. } => false,
        Operation::Vacuum(vacuum)
            if vacuum.dry_run || start.is_some_and(|start| history.table(start).marks.unknown_feature) =>
        {
            true
        }
        _ => start.is_none(),
    }
}

impl Check for Untouched {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let (Some(before), Some(after)) =
            (&written.listed, written.listed.is_some().then(|| trial.walk()).transpose()?.flatten())
        else {
            return Ok(());
        };
        let lost = before.iter().find(|file| !after.contains(file) && !file.name.starts_with("_delta_log"));
        let left = after.iter().find(|file| written.start.is_none() && !before.contains(file));
        let Some(file) = lost.or(left) else { return Ok(()) };
        let failure = |rule: &str, what: &str| Failure::new("untouched", rule, format!("{} {what}", written.keyword()));
        let failure = match (written.operation, written.start) {
            (_, None) => failure("not-a-table", "changes a folder that is not a Delta table"),
            (Operation::Vacuum(vacuum), _) if vacuum.dry_run => failure("dry-run", "deletes a file in a dry run"),
            // The protocol asks this only of a table with the feature `vacuumProtocolCheck`.
            _ => failure("unknown-feature", "deletes a file of a table whose writer feature it lacks")
                .severity(Severity::Divergence),
        };
        Err(failure.detail(&file.name).blame(Blame::Writer).into())
    }
}
