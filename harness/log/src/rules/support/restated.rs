//! Compares a restatement of the log, in a checkpoint, checksum or compaction, with what the commits say.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::json;

use crate::actions::{Add, Metadata, Protocol, StringMap, vector_id};
use crate::schema::parse_schema;
use crate::state::State;

fn differs<T: PartialEq + Serialize>(field: &str, stated: T, actual: T) -> Option<String> {
    (stated != actual).then(|| format!("`{field}` is {}, and the commits give {}", json!(stated), json!(actual)))
}

pub(crate) fn protocol(stated: &Protocol, actual: &Protocol) -> Option<String> {
    let set = |features: &Option<Vec<String>>| features.iter().flatten().cloned().collect::<BTreeSet<_>>();
    differs("minReaderVersion", stated.min_reader_version, actual.min_reader_version)
        .or_else(|| differs("minWriterVersion", stated.min_writer_version, actual.min_writer_version))
        .or_else(|| differs("readerFeatures", set(&stated.reader_features), set(&actual.reader_features)))
        .or_else(|| differs("writerFeatures", set(&stated.writer_features), set(&actual.writer_features)))
}

pub(crate) fn metadata(stated: &Metadata, actual: &Metadata) -> Option<String> {
    let text = |field: &Option<String>| field.clone().unwrap_or_default();
    let columns = |metadata: &Metadata| parse_schema(metadata.schema_string.as_deref()?, "").ok();
    let partitions = |metadata: &Metadata| metadata.partition_columns.clone().unwrap_or_default();
    let same_schema = stated.schema_string == actual.schema_string || columns(stated) == columns(actual);
    differs("id", text(&stated.id), text(&actual.id))
        .or_else(|| differs("name", text(&stated.name), text(&actual.name)))
        .or_else(|| differs("description", text(&stated.description), text(&actual.description)))
        .or_else(|| differs("partitionColumns", partitions(stated), partitions(actual)))
        .or_else(|| differs("configuration", filled(&stated.configuration), filled(&actual.configuration)))
        .or_else(|| (!same_schema).then(|| "the schema is not the one that the commits give".to_owned()))
}

fn filled(map: &Option<StringMap>) -> BTreeMap<&str, &str> {
    map.as_ref().map(StringMap::filled).unwrap_or_default()
}

/// Statistics are left out, since a writer may drop or respell them. They are held to the data instead.
fn file(stated: &Add, actual: &Add) -> Option<String> {
    differs("deletionVector", &stated.deletion_vector, &actual.deletion_vector)
        .or_else(|| differs("partitionValues", filled(&stated.partition_values), filled(&actual.partition_values)))
        .or_else(|| differs("size", stated.size, actual.size))
        .or_else(|| differs("baseRowId", stated.base_row_id, actual.base_row_id))
        .or_else(|| {
            differs("defaultRowCommitVersion", stated.default_row_commit_version, actual.default_row_commit_version)
        })
}

pub(crate) fn files(stated: &State, actual: &State) -> Vec<String> {
    let wrong = actual.sorted_files().into_iter().filter_map(|(path, live)| match stated.files.get(path) {
        Some(restated) => file(&restated.action, &live.action).map(|difference| format!("{path}: {difference}")),
        None => Some(format!("the live file {path} is left out")),
    });
    let extra = stated.sorted_files().into_iter().filter(|(path, _)| !actual.files.contains_key(*path));
    let extra = extra.map(|(path, add)| format!("{path}{} is listed, and is not live", vector_note(&add.action)));
    wrong.chain(extra).collect()
}

fn vector_note(add: &Add) -> String {
    add.deletion_vector
        .as_ref()
        .map(|_| format!(" with vector {}", vector_id(&add.deletion_vector)))
        .unwrap_or_default()
}

/// With `may_expire`, the table lets old transactions be dropped.
pub(crate) fn transactions(stated: &State, actual: &State, may_expire: bool) -> Option<String> {
    let versions = |state: &State| {
        state.transactions.iter().map(|(app, txn)| (app.clone(), txn.version)).collect::<BTreeMap<_, _>>()
    };
    let (stated, mut actual) = (versions(stated), versions(actual));
    actual.retain(|app, _| !may_expire || stated.contains_key(app));
    differs("txn", stated, actual)
}

/// Removed domains count as absent.
pub(crate) fn domains(stated: &State, actual: &State) -> Option<String> {
    let live = |state: &State| {
        state
            .live_domains()
            .map(|it| (it.domain.clone(), it.configuration.clone().unwrap_or_default()))
            .collect::<BTreeMap<_, _>>()
    };
    differs("domainMetadata", live(stated), live(actual))
}
