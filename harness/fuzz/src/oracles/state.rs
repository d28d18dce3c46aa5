//! A snapshot in a form that does not depend on who has read it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use deltacheck_log::actions::{Add, DeletionVector, Metadata, Protocol, StringMap};
use deltacheck_log::{Error, Snapshot};
use deltacheck_parsers::{LoadedTable, Parsed, Rows};

use super::decoded;
use crate::trial::Trial;

/// Our reader lists a vector's rows one by one.
const MOST_DELETED_ROWS: i64 = 1 << 20;
/// The engine is asked for its state after our reader, but not later than this.
const UNTIL_ASKED: Duration = Duration::from_secs(3600);

/// Each fact by its aspect and, where there are several of those, a name.
#[derive(Clone, Default, PartialEq)]
pub(super) struct State(BTreeMap<(&'static str, String), String>);

impl State {
    pub fn ours(snapshot: &Snapshot) -> Result<Self, Error> {
        let mut state = Self::of_table(snapshot.version(), snapshot.protocol(), snapshot.metadata());
        for (_, add) in snapshot.files() {
            let rows = add.deletion_vector.is_some().then(|| deleted_rows(snapshot, add)).transpose()?;
            let values = add.partition_values.clone().unwrap_or_default();
            state.add_file(&decoded(&add.path), add.size, &values, add.deletion_vector.as_deref().zip(rows));
        }
        for txn in snapshot.transactions().filter(|txn| !snapshot.may_have_expired(txn, UNTIL_ASKED)) {
            state.set("transactions", &txn.app_id, txn.version.to_string());
        }
        Ok(state)
    }

    /// An engine cannot list applications, so it is asked about those of `expected`.
    pub fn theirs(table: &impl LoadedTable, expected: &Self) -> Parsed<Self> {
        let contents = table.contents()?;
        let mut state = Self::of_table(contents.version, &contents.protocol, &contents.metadata);
        for file in &contents.files {
            let rows = file.vector.as_ref().map(|vector| table.deleted_rows(vector)).transpose()?;
            state.add_file(&file.path, Some(file.size), &file.partition_values, file.vector.as_ref().zip(rows));
        }
        for application in expected.names("transactions") {
            table
                .transaction(application)?
                .iter()
                .for_each(|version| state.set("transactions", application, version.to_string()));
        }
        Ok(state)
    }

    fn of_table(version: u64, protocol: &Protocol, metadata: &Metadata) -> Self {
        let mut state = Self::default();
        state.set("version", "", version.to_string());
        state.set("protocol", "", describe_protocol(protocol));
        state.set("metadata", "", describe_metadata(metadata));
        state
    }

    fn add_file(&mut self, path: &str, size: Option<i64>, values: &StringMap, vector: Option<(&DeletionVector, Rows)>) {
        self.set("files", path, format!("{size:?} {:?}", filled(values)));
        vector.iter().for_each(|(vector, rows)| self.set("deleted-rows", path, format!("{vector:?} {rows:?}")));
    }

    /// A fact that is set twice shows as such.
    fn set(&mut self, aspect: &'static str, name: &str, value: String) {
        self.0.entry((aspect, name.to_owned())).and_modify(|old| *old += " and again").or_insert(value);
    }

    fn names(&self, aspect: &str) -> impl Iterator<Item = &str> {
        self.0.keys().filter(move |(own, _)| *own == aspect).map(|(_, name)| name.as_str())
    }

    pub fn files(&self) -> BTreeSet<&str> {
        self.names("files").collect()
    }

    /// The first aspect in which `theirs` differs, and how.
    pub fn difference(&self, theirs: &Self, trial: &Trial) -> Option<(&'static str, String)> {
        let key = self.0.keys().chain(theirs.0.keys()).find(|key| self.0.get(key) != theirs.0.get(key))?;
        Some((key.0, format!("{} {}\n{}", key.0, key.1, trial.both(self.0.get(key), theirs.0.get(key)))))
    }
}

pub(super) fn deleted_rows(snapshot: &Snapshot, add: &Add) -> Result<Rows, Error> {
    if add.deletion_vector.as_ref().is_some_and(|vector| vector.cardinality > MOST_DELETED_ROWS) {
        return Err(Error::NotRead { file: add.path.clone(), reason: "it deletes too many rows to list".to_owned() });
    }
    snapshot.deleted_rows(add).map(|rows| Rows::new(rows.len() as u64, rows.into_iter()))
}

/// Readers differ on whether they keep an entry whose value is null.
pub(super) fn filled(map: &StringMap) -> BTreeMap<&str, &str> {
    map.iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

pub(super) fn describe_protocol(protocol: &Protocol) -> String {
    let features = [&protocol.reader_features, &protocol.writer_features];
    let features = features.map(|names| names.iter().flatten().collect::<BTreeSet<_>>());
    format!("{} {} {features:?}", protocol.min_reader_version, protocol.min_writer_version)
}

pub(super) fn describe_metadata(metadata: &Metadata) -> String {
    let Metadata { id, partition_columns, schema_string, configuration, .. } = metadata;
    format!("{id:?} {partition_columns:?} {:?} {schema_string:?}", configuration.as_ref().map(filled))
}
