//! Rows into data files and change files.

use std::collections::BTreeMap;

use deltacheck_core::ErrorClass;
use deltacheck_core::choices::{Actions, Codec, Columns, Files, Parquet};
use deltacheck_log::actions::{Add, Cdc};
use deltacheck_log::build::{self, Encoding, encoded_parquet};
use deltacheck_log::{ChangeKind, Column, now};
use deltacheck_model::{DataType, Row, Value};

use super::{Transaction, partition};
use crate::design::Design;
use crate::error::{Error, Result};
use crate::seams::Safeguard;

const SMALLEST_TARGET: i64 = 128 << 10;

impl Transaction<'_> {
    /// Writes rows that the table has admitted, and adds the files.
    pub(super) fn add_rows(&mut self, mut rows: Vec<Row>, data_change: bool) -> Result<()> {
        (self.table.seams.rows)(&mut rows, &self.design);
        let choice = self.design.choices.files;
        for group in by_partition(&self.design, rows) {
            let is_split = choice == Files::Row && data_change;
            let files = group.chunks(if is_split { group.len().div_ceil(8) } else { self.rows_per_file(&group) });
            for rows in files.chain((choice == Files::Empty && data_change).then_some(&[][..])) {
                let add = self.write_file("", &group[0], rows, None)?;
                let tags = (self.design.choices.actions == Actions::Tagged)
                    .then(|| [("origin", "é \"x\"")].into_iter().collect());
                let (stats, data_change) = (self.statistics(rows, false), Some(data_change));
                self.actions.push(Add { stats, data_change, tags, ..add }.into());
            }
        }
        Ok(())
    }

    /// By an estimate of their bytes. Files below a floor would only make a large write slow.
    fn rows_per_file(&self, rows: &[Row]) -> usize {
        let target = self.design.number("delta.targetFileSize").filter(|_| self.table.enforces(Safeguard::TargetSize));
        let Some(target) = target else { return rows.len() };
        let bytes = |value: &Value| match value {
            Value::String(text) => 4 + text.len(),
            Value::Binary(bytes) => 4 + bytes.len(),
            _ => 16,
        };
        let total: usize = rows.iter().flatten().flat_map(Value::nodes).map(bytes).sum();
        rows.len().div_ceil(total.div_ceil(target.max(SMALLEST_TARGET) as usize))
    }

    pub(super) fn add_changes(&mut self, mut changes: Vec<(ChangeKind, Row)>) -> Result<()> {
        (self.table.seams.changes)(&mut changes);
        let rows = changes.into_iter().map(|(kind, row)| [row, vec![Value::String(kind.name().to_owned())]].concat());
        let change_type = Column::new("_change_type", &DataType::String);
        for group in by_partition(&self.design, rows.collect()) {
            let Add { path, partition_values, size, .. } =
                self.write_file("_change_data/", &group[0], &group, Some(&change_type))?;
            self.actions.push(Cdc { path, partition_values, size, data_change: Some(false), tags: None }.into());
        }
        Ok(())
    }

    /// The file goes in the partition of `sample`. With `extra`, each row ends in a value for that column.
    fn write_file(&self, top: &str, sample: &Row, rows: &[Row], extra: Option<&Column>) -> Result<Add> {
        let mut stored = stored_columns(&self.design, rows);
        stored.extend(extra.map(|column| (self.design.columns.len(), column)));
        let mut cells = rows.iter().map(|row| stored.iter().map(|(place, _)| row[*place].clone()).collect()).collect();
        let mut columns = stored.into_iter().map(|(_, column)| column.clone()).collect();
        (self.table.seams.file)(&mut columns, &mut cells);
        let bytes = encoded_parquet(&columns, &cells, &encoding(&self.design, rows))
            .map_err(|error| Error::new(ErrorClass::Other, error))?;
        let values = partition::values(&self.design, sample)?;
        let ((path, uri), size) = (self.place_file(top, &values), Some(bytes.len() as i64));
        self.table.store.put(&path, bytes)?;
        Ok(Add { path: uri, partition_values: Some(values), size, modification_time: Some(now()), ..Add::default() })
    }
}

/// No group is empty.
fn by_partition(design: &Design, rows: Vec<Row>) -> impl Iterator<Item = Vec<Row>> + use<> {
    let places: Vec<usize> = design.partitions().map(|(place, _)| place).collect();
    let mut groups: BTreeMap<Row, Vec<Row>> = BTreeMap::new();
    for row in rows {
        groups.entry(places.iter().map(|place| row[*place].clone()).collect()).or_default().push(row);
    }
    groups.into_values()
}

fn stored_columns<'a>(design: &'a Design, rows: &[Row]) -> Vec<(usize, &'a Column)> {
    let mut stored: Vec<_> = design.data_columns().collect();
    match design.choices.columns {
        Columns::Reversed => stored.reverse(),
        Columns::Sparse => {
            let is_needed =
                |(place, column): &(usize, &Column)| !column.nullable || rows.iter().any(|row| !row[*place].is_null());
            // Parquet counts rows by their columns, so one must stay.
            if stored.iter().any(is_needed) {
                stored.retain(is_needed);
            }
        }
        Columns::Schema | Columns::Partitions => {}
    }
    if design.choices.columns == Columns::Partitions || design.suits_iceberg() {
        stored.extend(design.partitions());
    }
    stored
}

fn encoding(design: &Design, rows: &[Row]) -> Encoding {
    let choice = design.choices.parquet;
    Encoding {
        int96: choice == Parquet::Int96 && !design.suits_iceberg(),
        legacy: choice == Parquet::Legacy,
        required: choice == Parquet::Required,
        dictionary: choice == Parquet::Dictionary,
        second_version: choice == Parquet::V2,
        // Parquet's bounds leave NaN out, and readers differ on what that means.
        statistics: !rows.iter().flatten().any(has_nan),
        rows_per_group: if choice == Parquet::Groups { rows.len().div_ceil(4) } else { usize::MAX },
        codec: match design.choices.codec {
            Codec::Snappy => build::Codec::Snappy,
            Codec::None => build::Codec::Uncompressed,
            Codec::Gzip => build::Codec::Gzip,
            Codec::Lz4Raw => build::Codec::Lz4Raw,
            Codec::Zstd => build::Codec::Zstd,
        },
    }
}

fn has_nan(value: &Value) -> bool {
    match value {
        Value::Struct(parts) => parts.iter().any(has_nan),
        _ => value.as_floating().is_some_and(f64::is_nan),
    }
}
