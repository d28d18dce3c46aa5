//! A checkpoint against the replay of the commits that it stands for.

use super::rule::Rule;
use super::support::restated;
use super::support::views::Version;
use crate::audit::findings::Findings;
use crate::definition::Definition;
use crate::log::checkpoint::Checkpoint;
use crate::retention::{DAY, HOUR, TRANSACTION_RETENTION, parse_interval};
use crate::state::State;

pub(super) struct CheckpointState {
    /// The shortest that the table has ever kept tombstones for, in milliseconds. What one checkpoint drops, the
    /// next cannot bring back. `None` once a setting could not be read.
    retention: Option<i64>,
    /// Whether transactions could ever expire.
    transactions_expire: bool,
}

impl Default for CheckpointState {
    fn default() -> Self {
        Self { retention: Some(i64::MAX), transactions_expire: false }
    }
}

impl Rule for CheckpointState {
    fn definition(&mut self, definition: &Definition, _: &mut Findings) {
        let retention = definition.property("delta.deletedFileRetentionDuration").map_or(Some(7 * DAY), parse_interval);
        self.retention = self.retention.min(retention);
        self.transactions_expire |= definition.property(TRANSACTION_RETENTION).is_some();
    }

    fn checkpoint(&mut self, checkpoint: &Checkpoint, stated: &State, version: &Version<'_>, out: &mut Findings) {
        let (actual, definition) = (version.state, version.definition);
        let protocol = stated.protocol.as_ref().map(|it| restated::protocol(&it.action, &definition.protocol));
        let metadata = stated.metadata.as_ref().map(|it| restated::metadata(&it.action, &definition.metadata));
        for (name, difference) in [("protocol", protocol), ("metaData", metadata)] {
            if let Some(fault) = difference.unwrap_or_else(|| Some(format!("it has no `{name}` action"))) {
                out.breach("checkpoint.protocol-and-metadata", fault);
            }
        }
        restated::files(stated, actual).iter().for_each(|fault| out.breach("checkpoint.live-files", fault));
        if let Some(fault) = restated::transactions(stated, actual, self.transactions_expire) {
            out.breach("checkpoint.transactions", fault);
        }
        if let Some(fault) = restated::domains(stated, actual) {
            out.breach("checkpoint.domains", fault);
        }
        let mut dropped = actual.tombstones.iter().filter(|(key, _)| !stated.tombstones.contains_key(key));
        let Some(retention) = self.retention else {
            return dropped
                .next()
                .into_iter()
                .for_each(|_| out.not_checked("checkpoint.tombstones", "we cannot read the table's retention"));
        };
        // The file's time is when it was written, or later if it was copied. The margin is for clocks that differ.
        let cutoff = checkpoint.modified.saturating_sub(retention).saturating_add(HOUR);
        let newest = actual.tombstones.values().filter_map(|remove| remove.deletion_timestamp).max();
        let cutoff = cutoff.max(newest.unwrap_or(i64::MIN).saturating_sub(retention).saturating_add(HOUR));
        for ((path, _), _) in dropped.filter(|(_, remove)| remove.deletion_timestamp > Some(cutoff)) {
            out.breach("checkpoint.tombstones", format!("the tombstone of {path} is left out, and has not expired"));
        }
    }
}
