//! The third view of a table, beside the model's and the engine's: its files, through our own reader.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use deltacheck_log::actions::{Action, Add, Protocol};
use deltacheck_log::build::{TableBuilder, parquet_columns};
use deltacheck_log::formats::parse_commit;
use deltacheck_log::{Auditor, Changes, Column, Error, ParquetLayout, Report, Snapshot, Storage, Table, TimeZone};
use deltacheck_model::sql::parse_expr;
use deltacheck_model::{ColumnRule, Definition, Expr, Identity, Row};

use super::sink::Stop;
use crate::engine::{EngineError, ErrorClass, Reading};

pub(crate) struct Files {
    storage: Arc<dyn Storage>,
    auditor: Auditor,
    /// As of the last audit.
    pub latest: Option<Snapshot>,
}

/// What the files show after a write.
#[derive(Default)]
pub(crate) struct Audit {
    /// Of what is new since the last write.
    pub report: Report,
    /// `None` where there is no table.
    pub table: Option<Result<Reading, EngineError>>,
    pub turnover: Turnover,
}

/// The data files that have become live since the last write, and those that no longer are.
#[derive(Default)]
pub(crate) struct Turnover {
    pub added: Vec<Add>,
    pub removed: Vec<Add>,
}

impl Files {
    pub fn new(storage: Arc<dyn Storage>) -> Self {
        Self { auditor: Auditor::new(storage.clone()).with_time_zone(TimeZone::UTC), storage, latest: None }
    }

    pub fn audit(&mut self) -> Result<Audit, Stop> {
        let report = match self.auditor.catch_up() {
            Err(Error::NoTable { .. }) => return Ok(Audit::default()),
            report => report.map_err(|error| Stop::Environment(format!("cannot read the table's files: {error}")))?,
        };
        let snapshot = self.auditor.snapshot();
        let before = std::mem::replace(&mut self.latest, snapshot.as_ref().ok().cloned());
        let [old, new] = [&before, &self.latest].map(|each| Vec::from_iter(each.iter().flat_map(Snapshot::files)));
        let turnover = Turnover { added: only_in(&new, &old), removed: only_in(&old, &new) };
        let table = snapshot.and_then(|snapshot| Ok(reading(&snapshot, self.auditor.rows()?)));
        Ok(Audit { report, table: Some(table.map_err(|error| EngineError::new(ErrorClass::Other, error))), turnover })
    }

    pub fn folder(&self) -> Option<PathBuf> {
        url::Url::parse(self.storage.root()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
    }

    /// The table's URL, where it lies on a user's store.
    pub fn remote_url(&self) -> Option<&str> {
        Some(self.storage.root()).filter(|url| !url.starts_with("file:") && !url.starts_with("memory:"))
    }

    /// Whether the table supports one of these features, at the engine's `version` or now.
    pub fn has_any_feature(&self, features: &BTreeSet<String>, version: u64) -> bool {
        let Ok(table) = Table::open(self.storage.clone()) else { return false };
        let mut snapshots = [table.latest_version(), version].into_iter().filter_map(|each| table.snapshot(each).ok());
        snapshots.any(|snapshot| features.iter().any(|feature| has_feature(snapshot.protocol(), feature)))
    }

    /// Starts again after deltacheck has changed the files. What the rules say of them has been said.
    pub fn reread(&mut self) -> Result<(), Stop> {
        *self = Self::new(self.storage.clone());
        self.audit().map(drop)
    }

    fn table(&self) -> Result<Table, Error> {
        Ok(Table::open(self.storage.clone())?.with_time_zone(TimeZone::UTC))
    }

    /// Whether the log has all that it takes to load one of the engine's versions.
    pub fn has_version(&self, version: u64) -> bool {
        self.table().and_then(|table| table.snapshot(version)).is_ok()
    }

    /// Whether a commit is in the log, and has no `commitInfo`.
    pub fn is_bare(&self, version: u64) -> bool {
        self.actions_of(version).is_some_and(|all| !all.iter().any(|action| matches!(action, Action::CommitInfo(_))))
    }

    fn actions_of(&self, version: u64) -> Option<Vec<Action>> {
        parse_commit(self.commit_text(version)?.as_bytes(), "a commit").ok()
    }

    pub fn commit_text(&self, version: u64) -> Option<String> {
        let path = TableBuilder::commit_path(version);
        let bytes = self.storage.size(&path).and_then(|size| self.storage.read(&path, 0..size)).ok()?;
        String::from_utf8(bytes.to_vec()).ok()
    }

    /// Whether a version has a checkpoint of one file.
    pub fn has_checkpoint(&self, version: u64) -> bool {
        self.storage.size(&TableBuilder::commit_path(version).replace("json", "checkpoint.parquet")).is_ok()
    }

    /// Of a live data file.
    pub fn layout(&self, add: &Add) -> Option<ParquetLayout> {
        ParquetLayout::read(self.storage.clone(), &self.latest.as_ref()?.resolve(&add.path)).ok()
    }

    pub fn snapshot_at(&self, version: u64) -> Option<Snapshot> {
        self.table().and_then(|table| table.snapshot(version)).ok()
    }

    /// The rows of one of the engine's versions.
    pub fn rows_at(&self, version: u64) -> Result<Vec<Row>, Error> {
        self.table()?.snapshot(version)?.rows()
    }

    pub fn reading_at(&self, version: u64) -> Result<Reading, EngineError> {
        let snapshot = self.table().and_then(|table| table.snapshot(version));
        let table = snapshot.and_then(|snapshot| Ok(reading(&snapshot, snapshot.rows()?)));
        table.map_err(|error| EngineError::new(ErrorClass::Other, error))
    }

    /// The names in a live data file.
    pub fn stored_columns(&self, add: &Add) -> Option<Vec<String>> {
        let columns = parquet_columns(self.storage.clone(), &self.latest.as_ref()?.resolve(&add.path)).ok()?;
        Some(columns.into_iter().map(|column| column.name).collect())
    }

    /// A list of one.
    pub fn changes_at(&self, version: u64) -> Result<Vec<Changes>, Error> {
        self.table()?.changes(version..=version)
    }

    /// The time of a commit, and one between that and the commit before. `None` if it is gone, or if a commit beside it
    /// is so close that engines may order the two differently.
    pub fn times_of(&self, version: u64) -> Option<(i64, i64)> {
        let times = self.table().and_then(|table| table.commit_timestamps()).ok()?;
        let own = *times.get(&version)?;
        let before = version.checked_sub(1).map_or(Some(own - 2000), |before| times.get(&before).copied())?;
        let after = times.get(&(version + 1)).copied().unwrap_or(i64::MAX);
        (before + 1 < own && own + 1 < after).then(|| (own, time_between(before, self.stamp_of(version), own)))
    }

    /// The time that a commit gives itself, which its writer took some while before the file was there.
    fn stamp_of(&self, version: u64) -> Option<i64> {
        self.actions_of(version)?.iter().find_map(|action| match action {
            Action::CommitInfo(info) => info["timestamp"].as_i64(),
            _ => None,
        })
    }
}

/// A time after one commit and before the next, whether an engine goes by the next one's file or by its `stamp`.
/// Otherwise a write that stalls would decide a verdict.
fn time_between(before: i64, stamp: Option<i64>, own: i64) -> i64 {
    let earliest = stamp.filter(|stamp| (before + 1..own).contains(stamp)).unwrap_or(own);
    before.midpoint(earliest).max(before + 1)
}

/// Both are in the order of their paths.
fn only_in(one: &[(&str, &Add)], other: &[(&str, &Add)]) -> Vec<Add> {
    let mut others = other.iter().map(|(path, _)| *path).peekable();
    let mut is_shared = |path: &str| {
        while others.next_if(|other| *other < path).is_some() {}
        others.next_if(|other| *other == path).is_some()
    };
    one.iter().filter(|(path, _)| !is_shared(path)).map(|(_, add)| (*add).clone()).collect()
}

fn reading(snapshot: &Snapshot, rows: Vec<Row>) -> Reading {
    let metadata = snapshot.metadata();
    let properties = metadata.configuration.iter().flat_map(|properties| properties.iter());
    let definition = Definition {
        schema: snapshot.schema().clone(),
        partition_by: metadata.partition_columns.clone().unwrap_or_default(),
        cluster_by: snapshot.clustering_columns(),
        properties: properties.filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned()))).collect(),
        rules: snapshot.columns().iter().filter_map(|column| Some((column.name.clone(), rule(column)?))).collect(),
        ..Definition::default()
    };
    let table_id = metadata.id.clone().unwrap_or_default();
    Reading { version: snapshot.version(), table_id, columns: definition.schema.names(), definition, rows }
}

/// An expression in a dialect that we do not read is NULL here. Only the kind of rule is compared.
fn rule(column: &Column) -> Option<ColumnRule> {
    let get = |key: &str| column.metadata.get(key);
    let expr = |key: &str| get(key).map(|sql| sql.as_str().and_then(|sql| parse_expr(sql).ok()).unwrap_or(Expr::NULL));
    let identity = || {
        let (start, step) = (get("delta.identity.start")?.as_i64()?, get("delta.identity.step")?.as_i64()?);
        Some(Identity { start, step, allow_explicit: get("delta.identity.allowExplicitInsert")?.as_bool()? })
    };
    (expr("delta.generationExpression").map(ColumnRule::Generated))
        .or_else(|| expr("CURRENT_DEFAULT").map(ColumnRule::Default))
        .or_else(|| expr("delta.invariants").map(ColumnRule::Invariant))
        .or_else(|| identity().map(ColumnRule::Identity))
}

/// An engine that knows no list of features refuses even an empty one, which is what dropping the last leaves.
fn has_feature(protocol: &Protocol, feature: &str) -> bool {
    protocol.supports(feature) || (feature == "readerFeatures" && protocol.reader_features.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_before_a_commit_is_before_its_stamp_too() {
        let times = [None, Some(110), Some(101), Some(90), Some(300)].map(|stamp| time_between(100, stamp, 200));
        assert_eq!(times, [150, 105, 101, 150, 150]);
    }

    #[test]
    fn an_empty_list_of_reader_features_may_be_refused() {
        let listing = Protocol { min_reader_version: 3, reader_features: Some(Vec::new()), ..Protocol::default() };
        assert!(has_feature(&listing, "readerFeatures"));
        assert!(!has_feature(&listing, "deletionVectors"));
        assert!(!has_feature(&Protocol::default(), "readerFeatures"));
    }
}
