//! The builder's checkpoints.

use deltacheck_model::{DataType, Field, Row, Value};
use serde_json::Value as Json;

use super::{TableBuilder, json_lines, parquet_bytes, to_json};
use crate::actions::{Action, CheckpointMetadata, Sidecar};
use crate::log::last_checkpoint::LastCheckpoint;
use crate::log::listing::{LAST_CHECKPOINT, LOG_FOLDER};
use crate::schema::Column;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckpointKind {
    /// `N.checkpoint.parquet`.
    Classic,
    /// Actions are dealt out in turn, and not by Spark's hash.
    MultiPart(u32),
    UuidJson,
    UuidParquet,
}

impl TableBuilder {
    /// Writes a valid checkpoint of the latest version and points `_last_checkpoint` at it. It follows the V2 spec
    /// if its name or its sidecars call for that.
    pub fn checkpoint(&mut self, kind: CheckpointKind, sidecars: usize) {
        let version = self.commits.len() as u64 - 1;
        let mut actions = self.reconciled();
        if sidecars > 0 {
            let files: Vec<_> =
                actions.extract_if(.., |action| matches!(action, Action::Add(_) | Action::Remove(_))).collect();
            for first in 0..sidecars {
                actions.push(self.write_sidecar(&dealt(&files, first, sidecars)).into());
            }
        }
        if sidecars > 0 || matches!(kind, CheckpointKind::UuidJson | CheckpointKind::UuidParquet) {
            actions.push(CheckpointMetadata { version: version as i64, tags: None }.into());
        }
        self.write_checkpoint(version, kind, &actions);
        let parts = if let CheckpointKind::MultiPart(parts) = kind { Some(parts.into()) } else { None };
        self.write_last_checkpoint(&LastCheckpoint {
            version,
            size: actions.len() as i64,
            parts,
            ..LastCheckpoint::default()
        });
    }

    /// Writes just these actions, and gives the paths of the parts. The [`crate::actions::TypedColumns`] of an `add`
    /// are written too, in the types of the latest schema.
    pub fn write_checkpoint(&mut self, version: u64, kind: CheckpointKind, actions: &[Action]) -> Vec<String> {
        let files = match kind {
            CheckpointKind::Classic => vec![("parquet".to_owned(), self.encode(actions))],
            CheckpointKind::UuidParquet => vec![(format!("{}.parquet", self.fresh_uuid()), self.encode(actions))],
            CheckpointKind::UuidJson => vec![(format!("{}.json", self.fresh_uuid()), json_lines(actions).into())],
            CheckpointKind::MultiPart(parts) => (0..parts)
                .map(|part| {
                    (
                        format!("{:010}.{parts:010}.parquet", part + 1),
                        self.encode(&dealt(actions, part as usize, parts as usize)),
                    )
                })
                .collect(),
        };
        let write = |(ending, bytes): (String, Vec<u8>)| {
            let path = format!("{LOG_FOLDER}/{version:020}.checkpoint.{ending}");
            self.put(&path, bytes);
            path
        };
        files.into_iter().map(write).collect()
    }

    pub fn write_sidecar(&mut self, actions: &[Action]) -> Sidecar {
        let (path, bytes) = (format!("{}.parquet", self.fresh_uuid()), self.encode(actions));
        let size_in_bytes = Some(bytes.len() as i64);
        self.put(&format!("{LOG_FOLDER}/_sidecars/{path}"), bytes);
        Sidecar { path, size_in_bytes, modification_time: Some(self.now), tags: None }
    }

    pub fn write_last_checkpoint(&self, pointer: &LastCheckpoint) {
        self.put(LAST_CHECKPOINT, to_json(pointer));
    }

    fn encode(&self, actions: &[Action]) -> Vec<u8> {
        let has_typed = actions.iter().any(|action| matches!(action, Action::Add(add) if add.typed.is_some()));
        let typed = if has_typed { self.typed_fields() } else { Vec::new() };
        let columns = schema(&typed);
        let row = |action: &Action| -> Row {
            let json = serde_json::to_value(action).expect("an action is JSON");
            let mut row: Row =
                columns.iter().map(|column| from_json(&json[&column.name], &column.kind.data_type())).collect();
            if let (Action::Add(add), Value::Struct(parts)) = (action, &mut row[0])
                && let Some(given) = &add.typed
            {
                let stats = given.stats.as_deref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
                let values = given
                    .partition_values
                    .as_ref()
                    .map(|values| values.iter().map(|(_, value)| value.clone()).collect());
                parts.truncate(parts.len() - typed.len());
                parts.extend([from_json(&stats, &typed[0].data_type), values.map_or(Value::Null, Value::Struct)]);
            }
            row
        };
        parquet_bytes(&columns, &actions.iter().map(row).collect::<Vec<_>>())
    }

    /// `stats_parsed`, and `partitionValues_parsed` if the table is partitioned.
    fn typed_fields(&self) -> Vec<Field> {
        let definition = self.definition();
        let field = |column: &Column| Field::nullable(column.stored_name(definition.mapping), column.kind.data_type());
        let flat: Vec<_> = definition
            .data_columns()
            .map(|(_, column)| field(column))
            .filter(|it| it.data_type.is_primitive())
            .collect();
        let counts = flat.iter().map(|field| Field::nullable(&field.name, DataType::Long)).collect();
        let mut stats =
            vec![Field::nullable("numRecords", DataType::Long), Field::nullable("tightBounds", DataType::Boolean)];
        let per_column = [("minValues", flat.clone()), ("maxValues", flat), ("nullCount", counts)];
        let filled = |(name, fields): (&str, Vec<Field>)| {
            (!fields.is_empty()).then(|| Field::nullable(name, DataType::Struct(fields)))
        };
        stats.extend(per_column.into_iter().filter_map(filled));
        [("stats_parsed", stats), ("partitionValues_parsed", definition.partitions().map(field).collect())]
            .into_iter()
            .filter_map(filled)
            .collect()
    }
}

fn dealt(actions: &[Action], first: usize, hands: usize) -> Vec<Action> {
    actions.iter().skip(first).step_by(hands).cloned().collect()
}

/// `add` comes first, and ends in the `typed` fields.
fn schema(typed: &[Field]) -> Vec<Column> {
    use DataType::{Boolean, Integer, Long, String as Text};
    let map = DataType::Map { key: Box::new(Text), value: Box::new(Text), value_contains_null: true };
    let list = DataType::Array { element: Box::new(Text), contains_null: true };
    let fields = |groups: &[(&str, &DataType)]| -> Vec<Field> {
        groups
            .iter()
            .flat_map(|(names, kind)| names.split(' ').map(|name| Field::nullable(name, (*kind).clone())))
            .collect()
    };
    let vector = DataType::Struct(fields(&[
        ("storageType pathOrInlineDv", &Text),
        ("offset sizeInBytes", &Integer),
        ("cardinality", &Long),
    ]));
    let format = DataType::Struct(fields(&[("provider", &Text), ("options", &map)]));
    let file = fields(&[("path", &Text), ("partitionValues tags", &map), ("size", &Long), ("dataChange", &Boolean)]);
    let logical =
        fields(&[("stats", &Text), ("deletionVector", &vector), ("baseRowId defaultRowCommitVersion", &Long)]);
    let metadata = [
        ("id name description schemaString", &Text),
        ("format", &format),
        ("partitionColumns", &list),
        ("createdTime", &Long),
        ("configuration", &map),
    ];
    let actions = [
        (
            "add",
            [&file, &logical, &fields(&[("modificationTime", &Long), ("clusteringProvider", &Text)]), typed].concat(),
        ),
        (
            "remove",
            [&file[..], &logical, &fields(&[("deletionTimestamp", &Long), ("extendedFileMetadata", &Boolean)])]
                .concat(),
        ),
        ("cdc", file),
        ("metaData", fields(&metadata)),
        (
            "protocol",
            fields(&[("minReaderVersion minWriterVersion", &Integer), ("readerFeatures writerFeatures", &list)]),
        ),
        ("txn", fields(&[("appId", &Text), ("version lastUpdated", &Long)])),
        ("domainMetadata", fields(&[("domain configuration", &Text), ("removed", &Boolean)])),
        ("commitInfo", fields(&[("operation", &Text)])),
        ("sidecar", fields(&[("path", &Text), ("sizeInBytes modificationTime", &Long), ("tags", &map)])),
        ("checkpointMetadata", fields(&[("version", &Long), ("tags", &map)])),
    ];
    actions.into_iter().map(|(name, fields)| Column::new(name, &DataType::Struct(fields))).collect()
}

fn from_json(json: &Json, data_type: &DataType) -> Value {
    match (json, data_type) {
        (Json::Null, _) => Value::Null,
        (_, DataType::Struct(fields)) => {
            Value::Struct(fields.iter().map(|it| from_json(&json[&it.name], &it.data_type)).collect())
        }
        (Json::Array(items), DataType::Array { element, .. }) => {
            Value::Array(items.iter().map(|it| from_json(it, element)).collect())
        }
        (Json::Object(entries), DataType::Map { value, .. }) => {
            Value::Map(entries.iter().map(|(key, json)| (Value::String(key.clone()), from_json(json, value))).collect())
        }
        (Json::String(text), DataType::String) => Value::String(text.clone()),
        _ => {
            let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
            crate::data::partition::parse_partition_value(Some(&text), data_type, crate::TimeZone::UTC)
                .unwrap_or(Value::Null)
        }
    }
}
