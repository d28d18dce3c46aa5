//! Nothing is deleted by a dry run, by a VACUUM that lacks a feature, or from a folder that is no table.

use deltacheck_model::{History, Operation};

use super::observation::{Context, Write};
use super::sink::{Checked, Sink};
use crate::failure::{Blame, Check, Failure, Severity};

/// Whether the check needs the files as they were before the write and after it.
pub(crate) fn is_due(operation: &Operation, start: Option<usize>, history: &History) -> bool {
    match operation {
        Operation::Create(_) | Operation::Convert { .. } => false,
        Operation::Vacuum(vacuum)
            if vacuum.dry_run || start.is_some_and(|start| history.table(start).marks.unknown_feature) =>
        {
            true
        }
        _ => start.is_none() && history.deferred_creation().is_none(),
    }
}

pub(super) fn check(context: &Context<'_>, write: &Write<'_>, _: &mut Sink) -> Checked {
    let listings = write.listings.as_ref().filter(|_| is_due(write.operation, write.start, context.history));
    let Some((before, after)) = listings else { return Ok(()) };
    let lost = before.iter().find(|file| !after.contains(file) && !file.name.starts_with("_delta_log"));
    let left = after.iter().find(|file| write.start.is_none() && !before.contains(file));
    let Some(file) = lost.or(left) else { return Ok(()) };
    let failure = |rule: &str, what: &str| Failure::new(Check::Untouched, rule, format!("{} {what}", write.keyword()));
    let failure = match (write.operation, write.start) {
        (_, None) => failure("not-a-table", "changes a folder that is not a Delta table"),
        (Operation::Vacuum(vacuum), _) if vacuum.dry_run => failure("dry-run", "deletes a file in a dry run"),
        // The protocol asks this only of a table with the feature `vacuumProtocolCheck`.
        _ => failure("unknown-feature", "deletes a file of a table whose writer feature it lacks")
            .severity(Severity::Divergence),
    };
    Err(failure.detail(&file.name).blame(Blame::Writer).into())
}
