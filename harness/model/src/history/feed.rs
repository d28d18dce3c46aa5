//! What the change feed and a streaming reader must give.

use std::ops::RangeInclusive;

use super::{History, Target, unspecified};
use crate::definition::Alter;
use crate::nested::rearranged;
use crate::operation::{ChangeRange, Operation, VersionRef};
use crate::table::{Force, Outcomes, RefusalReason, Unjudged};
use crate::types::Schema;
use crate::value::{Row, RowDiff};

/// The right answers to a read of the change feed.
#[derive(Clone, Debug, Default)]
pub struct Feed {
    /// That of the latest version, in which every row is given.
    pub schema: Schema,
    /// Those of the range, in order.
    pub versions: Vec<FeedVersion>,
    /// A reason for an error. Without one, the read must succeed.
    pub refusal: Option<RefusalReason>,
}

/// What the feed must tell of one version.
#[derive(Clone, Debug)]
pub struct FeedVersion {
    /// The engine's own.
    pub number: u64,
    /// What is left once the rows that the feed both adds and takes away cancel out.
    pub net: RowDiff,
    /// The rows that an UPDATE or a MERGE really changed, each of which has both its images.
    pub updated: Vec<(Row, Row)>,
}

impl History {
    /// What a read of the change feed over `range` may give.
    pub fn feed(&self, range: &ChangeRange) -> Result<Feed, Unjudged> {
        let mut outcomes = Outcomes::default();
        let latest = self.latest().unwrap_or(0);
        let versions = self.feed_versions(range, &mut outcomes)?;
        let schema = self.table(latest).definition.schema.clone();
        // An engine reads the feed with the latest schema, or with that of the range's end.
        let is_widened = |version: usize| {
            // A RESTORE can take a column away, and another bring it back.
            let [own, next] = [version, latest.min(version + 1)].map(|each| &self.table(each).definition.schema);
            next.fields.starts_with(&own.fields) && !self.table(latest).definition.is_mapped()
        };
        let is_rebuilt = |operation: &Operation| {
            matches!(
                operation,
                Operation::Alter(Alter::DropColumn(_) | Alter::RenameColumn { .. }) | Operation::Replace(_)
            )
        };
        let first = versions.start().saturating_sub(1).min(latest);
        let is_mapped_since = self.table(first).definition.is_mapped() != self.table(latest).definition.is_mapped();
        if (first..=latest).any(|version| self.table(version).definition.schema != schema) || is_mapped_since {
            let ends_early = self.table(*versions.end()).definition.schema != schema;
            if ends_early || !(first..=latest).all(is_widened) || self.since(first).any(is_rebuilt) {
                return unspecified("engines differ on the change feed across a change of the schema");
            }
        }
        // The columns of a new table are others in the files, even where they have the same names.
        if self.table(latest).definition.is_mapped() && self.since(first).any(|it| matches!(it, Operation::Replace(_)))
        {
            return unspecified("engines differ on the change feed across a replaced table with column mapping");
        }
        let partition_by = |version: usize| &self.table(version).definition.partition_by;
        if (first..latest).any(|version| partition_by(version) != partition_by(latest)) {
            return unspecified("engines differ on the change feed across a change of the partitioning");
        }
        if versions.clone().any(|version| !self.table(version).definition.has_change_feed()) {
            outcomes.refuse(Force::Spark, "change-feed-off", "the feed was off for a part of the range");
        }
        if !versions.clone().all(|version| self.has_changes(version) && !self.is_overdue(version)) {
            outcomes.refuse(Force::May, "version-expired", "a part of the range is past its retention");
        }
        if !self.table(latest).definition.has_change_feed() {
            outcomes.refuse(Force::May, "change-feed-off", "the feed is off now");
        }
        let versions = versions.map(|version| self.feed_version(version, &schema)).collect();
        Ok(Feed { schema, versions, refusal: outcomes.refusal })
    }

    fn feed_versions(&self, range: &ChangeRange, outcomes: &mut Outcomes) -> Result<RangeInclusive<usize>, Unjudged> {
        let latest = self.latest().unwrap_or(0);
        let mut past_the_end =
            |force| outcomes.refuse(force, "range-past-the-end", "the range passes the latest commit");
        let from = match (self.resolve(&range.from)?, &range.from) {
            (Target::Version(version), VersionRef::TimeBeforeStep(_)) => version + 1,
            (Target::Version(version), _) => version,
            (Target::TooEarly, _) => 0,
            (Target::NoSuchNumber | Target::TooLate, _) => {
                past_the_end(Force::Spark);
                latest + 1
            }
        };
        let to = match range.to.as_ref().map(|to| self.resolve(to)).transpose()? {
            None => latest,
            Some(Target::Version(version)) => version,
            Some(Target::TooEarly) => {
                return unspecified("engines differ on a range that ends before the first commit");
            }
            Some(Target::NoSuchNumber | Target::TooLate) => {
                past_the_end(Force::May);
                latest
            }
        };
        if range.to.as_ref().is_some_and(VersionRef::is_time) && !self.is_logged(to) {
            return unspecified("engines differ on an end whose commit may have been cleaned from the log");
        }
        if from > to {
            // Two times with no commit between them are an empty range.
            let are_times = range.from.is_time() && range.to.as_ref().is_some_and(VersionRef::is_time);
            outcomes.refuse(
                if are_times { Force::May } else { Force::Spark },
                "range-backwards",
                "the range ends before it starts",
            );
        }
        Ok(from..=to)
    }

    fn feed_version(&self, version: usize, schema: &Schema) -> FeedVersion {
        let commit = &self.commits[version];
        let own = &commit.table.definition.schema;
        let rows =
            |version: usize| rearranged(&self.table(version).rows, &self.table(version).definition.schema, schema);
        let net = RowDiff::between(&version.checked_sub(1).map(rows).unwrap_or_default(), &rows(version));
        let (old, new): (Vec<Row>, Vec<Row>) =
            commit.changes.iter().flatten().filter(|(old, new)| old != new).cloned().unzip();
        let updated = rearranged(&old, own, schema).into_iter().zip(rearranged(&new, own, schema)).collect();
        FeedVersion { number: commit.number, net, updated }
    }

    /// A new reader gets the whole table. After that it gets the rows that were added, and stops at any other change.
    pub fn expect_stream(&self, reader: &str) -> Result<Outcomes, Unjudged> {
        let latest = self.latest().unwrap_or(0);
        let mut outcomes = Outcomes::default();
        let Some(&offset) = self.streams.get(reader) else {
            outcomes.results.push(self.table(latest).rows.clone());
            return Ok(outcomes);
        };
        if self.is_redefined_since(offset) || !self.is_retained(offset) {
            return unspecified("engines differ on resuming a stream after a change of metadata, or past retention");
        }
        let only_adds = |operation: &Operation| {
            matches!(
                operation,
                Operation::Append(_) | Operation::Optimize { .. } | Operation::Reorganize(_) | Operation::Vacuum(_)
            )
        };
        if !self.since(offset).all(only_adds) {
            outcomes.refuse(Force::May, "stream-meets-change", "a commit may have rewritten a file");
        }
        let steps =
            (offset..latest).map(|version| RowDiff::between(&self.table(version).rows, &self.table(version + 1).rows));
        let steps: Vec<RowDiff> = steps.collect();
        if steps.iter().any(|step| !step.missing.is_empty()) {
            outcomes.refuse(Force::Spark, "stream-meets-change", "a commit has deleted or changed a row");
        }
        outcomes.results.push(steps.into_iter().flat_map(|step| step.unexpected).collect());
        Ok(outcomes)
    }

    /// Records that the reader has read up to the latest version.
    pub fn advance_stream(&mut self, reader: &str) {
        self.streams.extend(self.latest().map(|latest| (reader.to_owned(), latest)));
    }
}
