//! VACUUM and log cleanup: the two operations that delete.

use std::collections::BTreeSet;

use deltacheck_log::actions::DeletionVector;
use deltacheck_log::formats::LastCheckpoint;
use deltacheck_log::now;
use deltacheck_model::Vacuum;

use super::checkpoint::POINTER;
use crate::design::HOUR;
use crate::error::Result;
use crate::seams::{Safeguard, Sweep};
use crate::table::{Table, Version};

const LOG_RETENTION: i64 = 30 * 24 * HOUR;

impl Table {
    pub(super) fn vacuum(&self, latest: &Version, vacuum: &Vacuum) -> Result<()> {
        let least = latest.design.retention();
        let retention = vacuum.retain_hours.map_or(least, |hours| i64::from(hours) * HOUR);
        self.require(
            Safeguard::Retention,
            vacuum.unchecked || retention >= least,
            "the retention is below the table's",
        )?;
        let cutoff = now() - retention;
        let (mut needed, mut expired) = (live_paths(latest)?, BTreeSet::new());
        for kept in &vacuum.keep {
            needed.append(&mut live_paths(&*self.travel(kept)?)?);
        }
        for (path, remove) in latest.snapshot.tombstones() {
            let paths = paths(latest, path, &remove.deletion_vector)?;
            if remove.deletion_timestamp > Some(cutoff) { &mut needed } else { &mut expired }.extend(paths);
        }
        let files = self.store.list_all()?.into_iter().filter(|file| !needed.contains(&file.name));
        let doomed = files.filter(|file| {
            expired.contains(&file.name) || (!vacuum.lite && file.modified <= cutoff && !is_hidden(&file.name))
        });
        let mut doomed = doomed.map(|file| file.name).filter(|_| !vacuum.dry_run).collect();
        (self.seams.vacuum)(Sweep { table: self, latest, cutoff, doomed: &mut doomed });
        Ok(doomed.iter().try_for_each(|path| self.store.delete(path))?)
    }

    /// Deletes what lies before the newest checkpoint that has expired.
    pub(super) fn clean_log(&self, latest: &Version) -> Result<()> {
        let cutoff = now() - latest.design.interval("delta.logRetentionDuration").unwrap_or(LOG_RETENTION);
        let log = self.log()?;
        let expired = log.commit_timestamps()?.into_iter().take_while(|(_, time)| *time <= cutoff).last();
        let first =
            log.checkpoint_versions().filter(|number| Some(*number) <= expired.map(|it| it.0)).max().unwrap_or(0);
        let mut doomed = Vec::new();
        // A pointer to a checkpoint that is gone is beyond what the protocol asks readers to bear.
        if self.get(POINTER)?.is_some_and(|it| LastCheckpoint::parse(&it).is_ok_and(|it| it.version < first)) {
            doomed.push(POINTER.to_owned());
        }
        for folder in ["_delta_log", "_delta_log/_sidecars", "_delta_log/_staged_commits"] {
            let mut names: Vec<String> = self.store.list(folder)?.into_iter().map(|file| file.name).collect();
            names.sort();
            names.retain(|name| {
                let end = first + u64::from(first > 0 && name.ends_with(".compacted.json"));
                name.get(..20).and_then(|digits| digits.parse::<u64>().ok()).is_some_and(|number| number < end)
            });
            doomed.extend(names.iter().map(|name| format!("{folder}/{name}")));
        }
        (self.seams.cleanup)(Sweep { table: self, latest, cutoff, doomed: &mut doomed });
        self.forget();
        Ok(doomed.iter().try_for_each(|path| self.store.delete(path))?)
    }
}

/// The data file, and that of its deletion vector.
fn paths(version: &Version, path: &str, vector: &Option<Box<DeletionVector>>) -> Result<Vec<String>> {
    let vector_file = vector.as_ref().map(|vector| version.snapshot.vector_file(vector)).transpose()?.flatten();
    Ok(vector_file.into_iter().chain([path.to_owned()]).collect())
}

fn live_paths(version: &Version) -> Result<BTreeSet<String>> {
    let mut all = BTreeSet::new();
    for (path, add) in version.snapshot.files() {
        all.extend(paths(version, path, &add.deletion_vector)?);
    }
    Ok(all)
}

pub(super) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with(['_', '.']) && name != "_change_data" && !name.contains('='))
}
