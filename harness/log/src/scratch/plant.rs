//! Files that deltacheck puts where an engine will find them.

use std::collections::BTreeMap;
use std::io;

use deltacheck_model::calendar::format_date;
use deltacheck_model::{Row, Table, Value};
use serde_json::json;

use super::rewrite::Scratch;
use crate::actions::Protocol;
use crate::features::FEATURES;
use crate::log::listing::commit_path;
use crate::parquet_file::write::RowWriter;
use crate::retention::now;
use crate::schema::{Column, Mapping};
use crate::snapshot::Snapshot;

/// So that a partition of a few rows has several files.
const ROWS_A_FILE: usize = 2;
const MOST_FILES_A_PARTITION: usize = 4;

/// Writes the rows as Hive would: a folder for each partition, and no log. The partition columns come last.
pub fn lay_out_parquet(folder: &dyn Scratch, table: &Table) -> io::Result<()> {
    let fields = &table.definition.schema.fields;
    let (data, keys) = fields.split_at(fields.len().saturating_sub(table.definition.partition_by.len()));
    let columns: Vec<Column> = data.iter().map(Column::from).collect();
    let mut partitions: BTreeMap<String, Vec<Row>> = BTreeMap::new();
    for (cells, values) in table.rows.iter().map(|row| row.split_at(data.len())) {
        let path = keys.iter().zip(values).map(|(key, value)| format!("{}={}/", escaped(&key.name), spelled(value)));
        partitions.entry(path.collect()).or_default().push(cells.to_vec());
    }
    for (path, rows) in partitions {
        for (index, rows) in rows.chunks(ROWS_A_FILE.max(rows.len().div_ceil(MOST_FILES_A_PARTITION))).enumerate() {
            let mut writer = RowWriter::new(Vec::new(), &columns, Mapping::None, &Default::default())?;
            writer.write(rows)?;
            folder.replace(&format!("{path}part-{index}.parquet"), writer.finish()?.into(), now())?;
        }
    }
    Ok(())
}

fn spelled(value: &Value) -> String {
    match value {
        Value::Null => "__HIVE_DEFAULT_PARTITION__".to_owned(),
        Value::String(text) => escaped(text),
        Value::Date(days) => format_date(*days),
        other => other.to_string(),
    }
}

fn escaped(text: &str) -> String {
    let is_special = |letter: char| letter.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(letter);
    text.chars()
        .map(|letter| if is_special(letter) { format!("%{:02X}", u32::from(letter)) } else { letter.into() })
        .collect()
}

/// Commits, after `latest`, a protocol with all that it supports and a writer feature that no engine has.
pub fn require_unknown_feature(table: &dyn Scratch, latest: &Snapshot) -> io::Result<()> {
    let old = latest.protocol();
    let implied = FEATURES.iter().filter(|feature| old.supports(feature.name)).map(|feature| feature.name.to_owned());
    let mut features = old.writer_features.clone().unwrap_or_else(|| implied.collect());
    features.retain(|name| name != "deltacheckUnknown" && (name != "columnMapping" || old.readers_map_columns()));
    features.push("deltacheckUnknown".to_owned());
    let protocol = Protocol { min_writer_version: 7, writer_features: Some(features), ..old.clone() };
    let time = now();
    let info = json!({"commitInfo": {"timestamp": time, "operation": "UPGRADE PROTOCOL", "operationParameters": {}}});
    let commit = format!("{info}\n{}\n", json!({"protocol": protocol}));
    table.replace(&commit_path(latest.version() + 1), commit.into(), time)
}

/// Writes a `_last_checkpoint` that names a checkpoint of `latest`, as if that had been written and then lost.
pub fn point_to_lost_checkpoint(table: &dyn Scratch, latest: &Snapshot) -> io::Result<()> {
    let pointer = json!({"version": latest.version(), "size": latest.file_count() + 2});
    table.replace("_delta_log/_last_checkpoint", pointer.to_string().into(), now())
}
