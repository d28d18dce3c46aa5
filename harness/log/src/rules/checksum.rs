//! A version checksum against the replay of its version.

use std::collections::HashSet;
use std::sync::Arc;

use super::rule::Rule;
use super::support::restated;
use super::support::views::{Commit, Version};
use crate::actions::{Add, Metadata, Protocol};
use crate::audit::findings::Findings;
use crate::log::ActionFile;
use crate::log::checksum::{Checksum, FileSizeHistogram};
use crate::retention::TRANSACTION_RETENTION;
use crate::state::{Placed, State};
use crate::storage::Root;

#[derive(Default)]
pub(super) struct Checksums {
    /// Kept up from one checksum to the next, since a sum over all files for each version would be quadratic.
    running: Option<Totals>,
}

const RULE: &str = "checksum.matches-state";
/// Where each bin of deleted rows starts.
const DELETED_BINS: [i64; 10] = [0, 1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, i32::MAX as i64];

/// Of the live files of one version. The sums wrap, so that a file can always be taken out again.
struct Totals {
    version: u64,
    sizes: Histogram,
    deleted: Histogram,
    vectors: i64,
}

struct Histogram {
    bins: FileSizeHistogram,
    sum: i64,
    /// How many numbers are below the first bin.
    strays: i64,
}

impl Histogram {
    fn new(starts: &[i64]) -> Self {
        let (file_counts, total_bytes) = (vec![0; starts.len()], vec![0; starts.len()]);
        let bins = FileSizeHistogram { sorted_bin_boundaries: starts.to_vec(), file_counts, total_bytes };
        Self { bins, sum: 0, strays: 0 }
    }

    /// `sign` is 1 to put a number in, and -1 to take it out.
    fn count(&mut self, number: i64, sign: i64) {
        let (bins, signed) = (&mut self.bins, number.wrapping_mul(sign));
        self.sum = self.sum.wrapping_add(signed);
        match bins.sorted_bin_boundaries.partition_point(|start| *start <= number).checked_sub(1) {
            Some(bin) => {
                bins.file_counts[bin] += sign;
                bins.total_bytes[bin] = bins.total_bytes[bin].wrapping_add(signed);
            }
            None => self.strays += sign,
        }
    }

    /// `None` if the bins do not ascend from zero, or do not hold every number.
    fn valid(&self) -> Option<&FileSizeHistogram> {
        let starts = &self.bins.sorted_bin_boundaries;
        (starts.first() == Some(&0) && starts.is_sorted() && self.strays == 0).then_some(&self.bins)
    }
}

impl Totals {
    fn of(version: &Version<'_>, size_bins: &[i64]) -> Self {
        let (sizes, deleted) = (Histogram::new(size_bins), Histogram::new(&DELETED_BINS));
        let mut totals = Self { version: version.number, sizes, deleted, vectors: 0 };
        version.state.files.values().for_each(|live| totals.count(&live.action, 1));
        totals
    }

    fn count(&mut self, add: &Add, sign: i64) {
        self.sizes.count(add.size.unwrap_or(0), sign);
        self.deleted.count(add.deletion_vector.as_ref().map_or(0, |vector| vector.cardinality), sign);
        self.vectors += sign * i64::from(add.deletion_vector.is_some());
    }

    /// Counts what `state` has live of the files that a commit names.
    fn count_named(&mut self, commit: &ActionFile, state: &State, root: &Root, sign: i64) {
        let uris = commit.adds().map(|(_, add)| &add.path).chain(commit.removes().map(|(_, remove)| &remove.path));
        let paths: HashSet<_> = uris.map(|uri| root.resolve(uri)).collect();
        paths.iter().filter_map(|path| state.files.get(&**path)).for_each(|live| self.count(&live.action, sign));
    }
}

impl Rule for Checksums {
    fn commit(&mut self, commit: &Commit<'_>, _: &mut Findings) {
        self.running.take_if(|totals| totals.version + 1 != commit.version);
        if let Some(totals) = &mut self.running {
            totals.count_named(commit.file, commit.before, &commit.data.store.root, -1);
        }
    }

    fn version(&mut self, version: &Version<'_>, _: &mut Findings) {
        match (&mut self.running, version.commit) {
            (Some(totals), Some(commit)) => {
                totals.count_named(commit, version.state, &version.data.store.root, 1);
                totals.version = version.number;
            }
            _ => self.running = None,
        }
    }

    fn checksum(&mut self, checksum: &Checksum, version: &Version<'_>, out: &mut Findings) {
        let (state, definition) = (version.state, version.definition);
        let size_bins = checksum.file_size_histogram.as_ref().map(|stated| &stated.sorted_bin_boundaries[..]);
        self.running.take_if(|totals| {
            totals.version != version.number
                || size_bins.is_some_and(|it| it != totals.sizes.bins.sorted_bin_boundaries)
        });
        let live = &*self.running.get_or_insert_with(|| Totals::of(version, size_bins.unwrap_or_default()));
        let totals = [
            ("tableSizeBytes", Some(checksum.table_size_bytes), live.sizes.sum),
            ("numFiles", Some(checksum.num_files), state.files.len() as i64),
            ("numMetadata", Some(checksum.num_metadata), 1),
            ("numProtocol", Some(checksum.num_protocol), 1),
            ("numDeletedRecordsOpt", checksum.num_deleted_records_opt, live.deleted.sum),
            ("numDeletionVectorsOpt", checksum.num_deletion_vectors_opt, live.vectors),
        ];
        for (name, stated, actual) in totals {
            if let Some(stated) = stated.filter(|stated| *stated != actual) {
                out.breach(RULE, format!("`{name}` is {stated}, and the commits give {actual}"));
            }
        }
        let stated = listed_state(checksum, version);
        let may_expire = definition.property(TRANSACTION_RETENTION).is_some();
        let protocol = Some(&checksum.protocol).filter(|it| **it != Protocol::default());
        let metadata = Some(&checksum.metadata).filter(|it| **it != Metadata::default());
        if protocol.is_none() || metadata.is_none() {
            out.breach("checksum.has-definition", "it lacks `protocol` or `metadata`");
        }
        let faults = [
            protocol.and_then(|stated| restated::protocol(stated, &definition.protocol)),
            metadata.and_then(|stated| restated::metadata(stated, &definition.metadata)),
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
        if checksum.file_size_histogram.as_ref().is_some_and(|stated| Some(stated) != live.sizes.valid()) {
            out.breach("checksum.histograms", "`fileSizeHistogram` does not describe the live files");
        }
        let counts = live.deleted.valid().map(|actual| &actual.file_counts);
        if checksum
            .deleted_record_counts_histogram_opt
            .as_ref()
            .is_some_and(|stated| Some(&stated.deleted_record_counts) != counts)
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
