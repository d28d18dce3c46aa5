//! What may follow a commit: a checksum, a log compaction, a checkpoint, and files that mean nothing.

use deltacheck_core::choices::{Checksum as Detail, Compaction, Debris, Unreadable};
use deltacheck_log::actions::Add;
use deltacheck_log::build::{TableBuilder, json_lines, reconcile};
use deltacheck_log::formats::{Checksum, FileSizeHistogram};
use serde_json::json;

use super::commit::lines;
use crate::design::{COMMIT_TIMES, Design};
use crate::error::Result;
use crate::table::{Table, Version};

const CHECKPOINT_INTERVAL: i64 = 10;

impl Table {
    pub(super) fn after_commit(&self, number: u64, design: &Design) -> Result<()> {
        let choices = design.choices;
        if choices.unreadable != Unreadable::No {
            return Ok(());
        }
        if choices.checksum != Detail::None {
            let bytes = json!(checksum(&*self.version(number)?)).to_string().into();
            self.store.put_if_absent(&format!("_delta_log/{number:020}.crc"), bytes)?;
        }
        match choices.compaction {
            Compaction::Pairs if number >= 2 && number.is_multiple_of(2) => self.compact(number - 1, number, design)?,
            Compaction::Overlapping if number >= 2 => self.compact(number - 2, number, design)?,
            _ => {}
        }
        let interval = design.number("delta.checkpointInterval").unwrap_or(CHECKPOINT_INTERVAL);
        if number > 0 && number.is_multiple_of(interval.unsigned_abs()) {
            self.checkpoint(&*self.version(number)?)?;
        }
        match choices.debris {
            Debris::None => Ok(()),
            Debris::Strays => self.scatter(&*self.version(number)?),
            Debris::Unfinished => {
                let version = self.version(number)?;
                if version.snapshot.protocol().supports("v2Checkpoint") {
                    Ok(())
                } else {
                    self.abandon_checkpoint(&version)
                }
            }
        }
    }

    fn compact(&self, first: u64, last: u64, design: &Design) -> Result<()> {
        let commits = (first..=last).map(|number| self.commit(number)).collect::<Result<Option<Vec<_>>>>()?;
        let actions = reconcile(commits.unwrap_or_default(), self.store.root());
        if !actions.is_empty() {
            self.store.put(&format!("_delta_log/{first:020}.{last:020}.compacted.json"), lines(design, &actions))?;
        }
        Ok(())
    }

    /// What writers that failed might leave: a data file, and a next commit that would remove every row.
    fn scatter(&self, version: &Version) -> Result<()> {
        let (next, id) = (version.number() + 1, self.fresh_id());
        let removals: Vec<_> = version.files().map(|add| add.removal(0).into()).collect();
        let commit = TableBuilder::commit_path(next);
        for path in [
            format!("{commit}.tmp"),
            format!("_delta_log/.{next:020}.json.{id}.tmp"),
            format!("_delta_log/_staged_commits/{next:020}.{id}.json"),
        ] {
            self.store.put(&path, json_lines(&removals).into())?;
        }
        if let Some((path, _)) = version.snapshot.files().next()
            && let Some(bytes) = self.get(path)?
        {
            self.store.put(&format!("part-{id}.parquet"), bytes.into())?;
        }
        Ok(self.store.put("_SUCCESS", Vec::new())?)
    }
}

fn checksum(version: &Version) -> Checksum {
    let snapshot = &version.snapshot;
    let (bytes, files) = (version.files().filter_map(|add| add.size).sum(), snapshot.file_count() as i64);
    let plain = Checksum {
        table_size_bytes: bytes,
        num_files: files,
        num_metadata: 1,
        num_protocol: 1,
        metadata: snapshot.metadata().clone(),
        protocol: snapshot.protocol().clone(),
        in_commit_timestamp_opt: snapshot.timestamp().filter(|_| version.design.is_set(COMMIT_TIMES)),
        ..Checksum::default()
    };
    if version.design.choices.checksum != Detail::Full {
        return plain;
    }
    let deleted: Vec<i64> = version.files().filter_map(|add| Some(add.deletion_vector.as_ref()?.cardinality)).collect();
    let listed =
        |add: &Add| Add { stats: add.statistics().map(str::to_owned), data_change: Some(false), ..add.clone() };
    Checksum {
        set_transactions: Some(snapshot.transactions().cloned().collect()),
        domain_metadata: Some(snapshot.domains().cloned().collect()),
        all_files: Some(version.files().map(listed).collect()),
        num_deleted_records_opt: Some(deleted.iter().sum()),
        num_deletion_vectors_opt: Some(deleted.len() as i64),
        file_size_histogram: Some(FileSizeHistogram {
            sorted_bin_boundaries: vec![0, 1 << 40],
            file_counts: vec![files, 0],
            total_bytes: vec![bytes, 0],
        }),
        ..plain
    }
}
