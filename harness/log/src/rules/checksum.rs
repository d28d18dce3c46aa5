//! A version checksum against the replay of its version.

use std::sync::Arc;

use super::support::restated::{self, TRANSACTION_RETENTION};
use super::{Findings, Rule, Version};
use crate::log::checksum::{Checksum, FileSizeHistogram};
use crate::state::{Placed, State};

pub(super) struct Checksums;

const RULE: &str = "checksum.matches-state";
/// Where each bin of deleted rows starts.
const DELETED_BINS: [i64; 10] = [0, 1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, i32::MAX as i64];

impl Rule for Checksums {
    fn checksum(&mut self, checksum: &Checksum, version: &Version<'_>, out: &mut Findings) {
        let (state, definition) = (version.state, version.definition);
        let adds = || state.files.values().map(|live| &live.action);
        let sizes: Vec<i64> = adds().map(|add| add.size.unwrap_or(0)).collect();
        let deleted: Vec<i64> =
            adds().map(|add| add.deletion_vector.as_ref().map_or(0, |vector| vector.cardinality)).collect();
        let sum = |numbers: &[i64]| numbers.iter().copied().fold(0, i64::saturating_add);
        let totals = [
            ("tableSizeBytes", Some(checksum.table_size_bytes), sum(&sizes)),
            ("numFiles", Some(checksum.num_files), sizes.len() as i64),
            ("numMetadata", Some(checksum.num_metadata), 1),
            ("numProtocol", Some(checksum.num_protocol), 1),
            ("numDeletedRecordsOpt", checksum.num_deleted_records_opt, sum(&deleted)),
            (
                "numDeletionVectorsOpt",
                checksum.num_deletion_vectors_opt,
                adds().filter(|add| add.deletion_vector.is_some()).count() as i64,
            ),
        ];
        for (name, stated, actual) in totals {
            if let Some(stated) = stated.filter(|stated| *stated != actual) {
                out.breach(RULE, format!("`{name}` is {stated}, and the commits give {actual}"));
            }
        }
        let stated = listed_state(checksum, version);
        let may_expire = definition.property(TRANSACTION_RETENTION).is_some();
        let faults = [
            restated::protocol(&checksum.protocol, &definition.protocol),
            restated::metadata(&checksum.metadata, &definition.metadata),
            checksum.set_transactions.as_ref().and_then(|_| restated::transactions(&stated, state, may_expire)),
            checksum.domain_metadata.as_ref().and_then(|_| restated::domains(&stated, state)),
            checksum.all_files.as_ref().and_then(|_| restated::files(&stated, state).into_iter().next()),
        ];
        faults.iter().flatten().for_each(|fault| out.breach(RULE, fault));

        let (stated, is_enabled) = (checksum.in_commit_timestamp_opt, definition.is_active("inCommitTimestamp"));
        let actual = version.commit.and_then(|commit| commit.in_commit_timestamp());
        if stated.is_some() != is_enabled || stated.zip(actual).is_some_and(|(stated, actual)| stated != actual) {
            out.breach(
                "checksum.in-commit-timestamp",
                "`inCommitTimestampOpt` is not the version's in-commit timestamp",
            );
        }
        if checksum
            .file_size_histogram
            .as_ref()
            .is_some_and(|stated| Some(stated) != histogram(&stated.sorted_bin_boundaries, &sizes).as_ref())
        {
            out.breach("checksum.histograms", "`fileSizeHistogram` does not describe the live files");
        }
        let counts = histogram(&DELETED_BINS, &deleted).map(|actual| actual.file_counts);
        if checksum
            .deleted_record_counts_histogram_opt
            .as_ref()
            .is_some_and(|stated| Some(&stated.deleted_record_counts) != counts.as_ref())
        {
            out.breach("checksum.histograms", "`deletedRecordCountsHistogramOpt` does not describe the live files");
        }
    }
}

fn listed_state(checksum: &Checksum, version: &Version<'_>) -> State {
    let mut state = State::default();
    for add in checksum.all_files.iter().flatten() {
        let placed = Placed { action: Arc::new(add.clone()), file: "".into(), line: 1 };
        state.files.insert(version.data.store.root.resolve(&add.path).into_owned(), placed);
    }
    state
        .transactions
        .extend(checksum.set_transactions.iter().flatten().map(|txn| (txn.app_id.clone(), Arc::new(txn.clone()))));
    state.domains.extend(checksum.domain_metadata.iter().flatten().map(|it| (it.domain.clone(), Arc::new(it.clone()))));
    state
}

/// `None` if the bins do not ascend from zero.
fn histogram(starts: &[i64], numbers: &[i64]) -> Option<FileSizeHistogram> {
    if starts.first() != Some(&0) || !starts.is_sorted() {
        return None;
    }
    let (mut file_counts, mut total_bytes) = (vec![0; starts.len()], vec![0i64; starts.len()]);
    for number in numbers {
        let bin = starts.partition_point(|start| start <= number).checked_sub(1)?;
        file_counts[bin] += 1;
        total_bytes[bin] = total_bytes[bin].saturating_add(*number);
    }
    Some(FileSizeHistogram { sorted_bin_boundaries: starts.to_vec(), file_counts, total_bytes })
}
