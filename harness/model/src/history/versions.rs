//! Finds the version that a step names, for time travel and for RESTORE.

use super::{History, Target, ill_formed, unspecified};
use crate::operation::{Operation, Query, Request, VersionRef};
use crate::table::{Effect, Expectation, Force, Outcomes, RowChanges, Scan, Selection, Table, Unjudged};
use crate::value::{FloatOrder, RowDiff};

/// 2020-01-01 and 2200-01-01, in milliseconds. No case starts before the one, or ends after the other.
const SURELY_BEFORE: i64 = 1_577_836_800_000;
const SURELY_AFTER: i64 = 7_258_118_400_000;

impl History {
    /// The engine's number for a version.
    pub fn number(&self, version: usize) -> u64 {
        self.commits[version].number
    }

    /// The engine's number for the latest version.
    pub fn latest_number(&self) -> Option<u64> {
        self.commits.last().map(|commit| commit.number)
    }

    /// The number of the next commit.
    pub fn next_number(&self) -> u64 {
        self.commits.last().map_or(0, |commit| commit.number + 1)
    }

    /// The version that the engine calls `number`. An engine may commit several for one operation.
    pub fn numbered(&self, number: u64) -> Option<usize> {
        self.commits.binary_search_by_key(&number, |commit| commit.number).ok()
    }

    /// A time stands for the latest commit at or before it.
    pub fn resolve(&self, named: &VersionRef) -> Result<Target, Unjudged> {
        let labelled = |label: &String| match self.labels.get(label) {
            Some(version) => Ok(*version),
            None => ill_formed(format!("no earlier step has the label {label}")),
        };
        let numbered = |number: u64| match self.numbered(number) {
            Some(version) => Ok(Target::Version(version)),
            None if number >= self.next_number() => Ok(Target::NoSuchNumber),
            None => unspecified(format!("version {number} is one of several that one operation committed")),
        };
        match named {
            VersionRef::Number(number) => numbered(*number),
            VersionRef::Step(label) | VersionRef::TimeOfStep(label) => labelled(label).map(Target::Version),
            VersionRef::TimeBeforeStep(label) => {
                self.number(labelled(label)?).checked_sub(1).map_or(Ok(Target::TooEarly), numbered)
            }
            VersionRef::Time(..SURELY_BEFORE) => Ok(Target::TooEarly),
            VersionRef::Time(SURELY_AFTER..) => Ok(Target::TooLate),
            VersionRef::Time(_) => unspecified("the model knows only times before 2020 and after 2199"),
        }
    }

    /// The version that an engine takes for `named` if it takes any, with the reasons not to in `outcomes`.
    fn travel(&self, named: &VersionRef) -> Result<(usize, Outcomes), Unjudged> {
        let (latest, mut outcomes) = (self.latest().unwrap_or(0), Outcomes::default());
        let version = match self.resolve(named)? {
            Target::Version(version) => version,
            Target::NoSuchNumber => {
                outcomes.refuse(Force::Must, "future-version", "the table has no such version");
                latest
            }
            Target::TooEarly => {
                outcomes.refuse(Force::Spark, "time-out-of-range", "the time is before the first commit");
                0
            }
            Target::TooLate => {
                outcomes.refuse(Force::Spark, "time-out-of-range", "the time is after the latest commit");
                latest
            }
        };
        if named.is_time() && !self.is_logged(version) {
            return unspecified("engines differ on a time whose commit may have been cleaned from the log");
        }
        if !self.is_retained(version) || self.is_overdue(version) {
            outcomes.refuse(Force::May, "version-expired", "the version is past its retention");
        }
        Ok((version, outcomes))
    }

    /// The version that a read is of, and what it may return from a reader with that `order` of floats.
    pub fn select(
        &self,
        writer: Option<&str>,
        query: &Query,
        order: FloatOrder,
    ) -> Result<(usize, Expectation<Scan>), Unjudged> {
        self.read(writer, query, |table| table.select(query, order))
    }

    /// The same, but no row is copied: the results are left empty, and the [`Selection`] stands for them.
    pub fn locate(
        &self,
        writer: Option<&str>,
        query: &Query,
        order: FloatOrder,
    ) -> Result<(usize, Expectation<Selection>), Unjudged> {
        self.read(writer, query, |table| table.locate(query, order))
    }

    fn read<Read>(
        &self,
        writer: Option<&str>,
        query: &Query,
        expect: impl FnOnce(&Table) -> Result<Expectation<Read>, Unjudged>,
    ) -> Result<(usize, Expectation<Read>), Unjudged> {
        let held = writer.and_then(|writer| self.writers.get(writer)).copied().or(self.latest()).unwrap_or(0);
        let (version, mut travel) =
            query.version.as_ref().map_or(Ok((held, Outcomes::default())), |named| self.travel(named))?;
        if !self.is_retained(version) {
            travel.refuse(Force::May, "version-expired", "the version is past its retention");
        }
        self.allow_for_cleanup(writer, &mut travel);
        let mut expectation = expect(self.table(version))?;
        if let Some(refusal) = travel.refusal {
            expectation.outcomes.refuse(refusal.force, refusal.rule, refusal.detail);
        }
        Ok((version, expectation))
    }

    /// The request keeps `to` as it is, since only the files know the time of a commit.
    pub(super) fn expect_restore(&self, table: &Table, to: &VersionRef) -> Result<Expectation<Request>, Unjudged> {
        let (version, mut outcomes) = self.travel(to)?;
        let old = self.table(version);
        if table.definition.is_mapped() != old.definition.is_mapped()
            || table.definition.cluster_by != old.definition.cluster_by
        {
            return unspecified("engines differ on a RESTORE to before column mapping, or to another clustering");
        }
        if old.definition.identity().is_some() && self.since(version).any(|it| matches!(it, Operation::Replace(_))) {
            return unspecified("engines differ on where an identity column goes on after its table was replaced");
        }
        if Some(version) == self.latest() {
            outcomes.refuse(Force::May, "restore-to-same", "the table is at that version");
        }
        let RowDiff { missing: deleted, unexpected: inserted } = RowDiff::between(&table.rows, &old.rows);
        if table.definition.is_append_only() || old.definition.is_append_only() {
            let is_certain =
                table.definition.is_append_only() && old.definition == table.definition && !deleted.is_empty();
            outcomes.refuse(
                if is_certain { Force::Must } else { Force::May },
                "append-only",
                "the table is append-only",
            );
        }
        if table.marks.unknown_feature {
            let force = if deleted.is_empty() && inserted.is_empty() { Force::May } else { Force::Must };
            outcomes.refuse(force, "unknown-feature", "restore meets a writer feature that no engine has");
        }
        outcomes.effect = Effect::none(table);
        if outcomes.force() != Some(Force::Must) {
            outcomes.results.push(old.rows.clone());
            outcomes.effect.definition = old.definition.clone();
            outcomes.effect.changes = RowChanges { inserted: inserted.len(), deleted, updated: Vec::new() };
        }
        Ok(Expectation { request: Request::Restore(to.clone()), outcomes })
    }
}
