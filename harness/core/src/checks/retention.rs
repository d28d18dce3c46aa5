//! Whatever a retained version needs is still there, whether or not the engine itself would read that far back.

use deltacheck_model::Operation;

use super::{Check, Stop, Trial, Written};
use crate::failure::{Blame, Failure};

/// Keeps the cost of a long case in step with its length. The oldest retained versions are the likeliest to suffer.
const MOST_VERSIONS: usize = 12;

pub(super) struct Retention;

impl Check for Retention {
    fn check(&self, trial: &mut Trial<'_>, written: &Written<'_>) -> Result<(), Stop> {
        let may_delete =
            matches!(written.operation, Operation::Vacuum(_) | Operation::CleanLog) || !trial.history.is_logged(0);
        if may_delete { nothing_lost(trial, &written.keyword()) } else { Ok(()) }
    }
}

pub(super) fn nothing_lost(trial: &Trial<'_>, by: &str) -> Result<(), Stop> {
    let history = &trial.history;
    let (Some(files), Some(latest)) = (&trial.files, history.latest()) else { return Ok(()) };
    // That cleanup may take a version's commit gives VACUUM no leave to take its data.
    let is_owed = |version: &usize| {
        history.has_files(*version) && (history.is_logged(*version) || files.has_version(history.number(*version)))
    };
    for version in (0..=latest).filter(is_owed).take(MOST_VERSIONS) {
        let number = history.number(version);
        let (table, before) =
            (&history.table(version).definition, &history.table(version.saturating_sub(1)).definition);
        // The files that a version removed may not fit its own schema.
        let has_feed = history.has_changes(version) && table.has_change_feed() && table.schema == before.schema;
        let (rule, lost) = match files.rows_at(number) {
            Err(error) => ("version-lost", Some(error)),
            Ok(_) => ("changes-lost", has_feed.then(|| files.changes_at(number).err()).flatten()),
        };
        if let Some(error) = lost {
            let title = format!("{by} deletes a file that a retained version needs");
            let detail = format!("Version {number}: {error}");
            return Err(Failure::new("retention", rule, title).detail(detail).blame(Blame::Writer).into());
        }
    }
    Ok(())
}
