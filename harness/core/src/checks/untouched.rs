//! A dry run deletes nothing, and nor does anything that is refused for want of a table.

use deltacheck_model::Operation;

use super::{Check, Stop, Trial, Written};
use crate::failure::{Blame, Failure};

pub(super) struct Untouched;

/// Whether the check needs the files as they were before the write.
pub(crate) fn must_list(operation: &Operation, start: Option<usize>) -> bool {
    match operation {
        Operation::Create(_) | Operation::Convert { .. } => false,
        Operation::Vacuum(vacuum) if vacuum.dry_run => true,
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
        let (rule, title) = match written.start {
            Some(_) => ("dry-run", "A dry run of VACUUM deletes a file".to_owned()),
            None => ("not-a-table", format!("{} changes a folder that is not a Delta table", written.keyword())),
        };
        Err(Failure::new("untouched", rule, title).detail(&file.name).blame(Blame::Writer).into())
    }
}
