//! The builder's data files, change files and deletion vectors.

use deltacheck_model::{DataType, FloatOrder, Row, Value};
use serde_json::Value as Json;

use super::TableBuilder;
use crate::actions::{Add, Cdc, DeletionVector, StringMap};
use crate::changes::{CHANGE_TYPE, ChangeKind};
use crate::data::statistics::bound_json;
use crate::data::{deletion_vector, partition};
use crate::parquet_file::write::RowWriter;
use crate::schema::{Column, ColumnType, Mapping};
use crate::storage::{Storage, encode_path};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorStorage {
    Inline,
    /// In a file under a random prefix, named by its UUID.
    Relative,
    Absolute,
}

/// A Parquet file of these columns, under their physical names and ids where they have them.
pub fn parquet_bytes(columns: &[Column], rows: &[Row]) -> Vec<u8> {
    write(columns, rows, Mapping::Name)
}

fn write(columns: &[Column], rows: &[Row], mapping: Mapping) -> Vec<u8> {
    let written = RowWriter::new(Vec::new(), columns, mapping).and_then(|mut writer| {
        writer.write(rows)?;
        writer.finish()
    });
    written.expect("the rows fit their columns")
}

impl TableBuilder {
    /// Writes rows of the latest schema, all of one partition. Gives the `add`, with tight statistics.
    pub fn data_file(&self, path: &str, rows: &[Row]) -> Add {
        let (columns, stored, partition_values) = self.split(rows);
        let mapping = self.definition().mapping;
        let stats = Some(statistics(&columns, &stored, mapping));
        Add {
            partition_values: Some(partition_values),
            stats,
            ..self.raw_file(path, write(&columns, &stored, mapping))
        }
    }

    /// Writes any bytes as a data file. Gives an `add` with no statistics and no partition values.
    pub fn raw_file(&self, path: &str, bytes: Vec<u8>) -> Add {
        let size = Some(bytes.len() as i64);
        self.put(path, bytes);
        let (partition_values, modification_time) = (Some(StringMap::default()), Some(self.now));
        Add {
            path: encode_path(path),
            partition_values,
            size,
            modification_time,
            data_change: Some(true),
            ..Add::default()
        }
    }

    /// Like [`TableBuilder::data_file`], for the change feed.
    pub fn change_file(&self, path: &str, changes: &[(ChangeKind, Row)]) -> Cdc {
        let (mut columns, mut stored, values) =
            self.split(&changes.iter().map(|(_, row)| row.clone()).collect::<Vec<_>>());
        columns.push(Column::new(CHANGE_TYPE, &DataType::String));
        stored.iter_mut().zip(changes).for_each(|(row, (kind, _))| row.push(Value::String(kind.name().to_owned())));
        let Add { path, size, .. } = self.raw_file(path, write(&columns, &stored, self.definition().mapping));
        Cdc { path, partition_values: Some(values), size, data_change: Some(false), tags: None }
    }

    /// The same data file with these rows deleted, and with its bounds marked as wide.
    pub fn delete_rows(&mut self, add: &Add, rows: &[u64], storage: VectorStorage) -> Add {
        let deleted = rows.iter().collect();
        let mut bitmap = deletion_vector::serialize(&deleted);
        let size = bitmap.len();
        let (storage_type, text, offset) = if storage == VectorStorage::Inline {
            bitmap.resize(size.next_multiple_of(4), 0);
            ("i", z85::encode(bitmap), None)
        } else {
            let id = self.fresh_uuid();
            let path = format!("ab/deletion_vector_{id}.bin");
            let (length, checksum) = ((size as u32).to_be_bytes(), crc32fast::hash(&bitmap).to_be_bytes());
            self.put(&path, [&[deletion_vector::FILE_VERSION][..], &length, &bitmap, &checksum].concat());
            match storage {
                VectorStorage::Relative => ("u", format!("ab{}", z85::encode(id)), Some(1)),
                _ => ("p", format!("{}{path}", self.storage.root()), Some(1)),
            }
        };
        let (storage_type, size_in_bytes, cardinality) = (storage_type.to_owned(), size as i32, deleted.len() as i64);
        let vector = DeletionVector { storage_type, path_or_inline_dv: text, offset, size_in_bytes, cardinality };
        let stats = add.stats.as_ref().map(|stats| stats.replace(r#""tightBounds":true"#, r#""tightBounds":false"#));
        Add { deletion_vector: Some(Box::new(vector)), stats, ..add.clone() }
    }

    /// The columns and values that go in a file, and the partition values of the first row.
    fn split(&self, rows: &[Row]) -> (Vec<Column>, Vec<Row>, StringMap) {
        let definition = self.definition();
        let stored: Vec<_> = definition.data_columns().filter(|(_, column)| !column.kind.is(&DataType::Void)).collect();
        let mut values = StringMap::default();
        for (index, column) in definition.partition_columns.iter().zip(definition.partitions()) {
            let text = rows.first().and_then(|row| partition::format(&row[*index]));
            values.insert(column.stored_name(definition.mapping), text.as_deref());
        }
        let rows = rows.iter().map(|row| stored.iter().map(|(index, _)| row[*index].clone()).collect()).collect();
        (stored.into_iter().map(|(_, column)| column.clone()).collect(), rows, values)
    }
}

fn statistics(columns: &[Column], rows: &[Row], mapping: Mapping) -> String {
    let rows: Vec<&[Value]> = rows.iter().map(Vec::as_slice).collect();
    let extreme = |cells: &[&Value], order| {
        let values = cells.iter().copied().filter(|cell| !cell.is_null());
        let cut = |micros: &i64| micros - micros.rem_euclid(1000);
        match values.reduce(
            |best, value| if value.compare(best, FloatOrder::default()) == Some(order) { value } else { best },
        )? {
            Value::Timestamp(micros) => bound_json(&Value::Timestamp(cut(micros))),
            Value::TimestampNtz(micros) => bound_json(&Value::TimestampNtz(cut(micros))),
            value => bound_json(value),
        }
    };
    let min = level(columns, &rows, mapping, &|cells| extreme(cells, std::cmp::Ordering::Less));
    let max = level(columns, &rows, mapping, &|cells| extreme(cells, std::cmp::Ordering::Greater));
    let nulls =
        level(columns, &rows, mapping, &|cells| Some(cells.iter().filter(|cell| cell.is_null()).count().to_string()));
    format!(
        r#"{{"numRecords":{},"minValues":{min},"maxValues":{max},"nullCount":{nulls},"tightBounds":true}}"#,
        rows.len()
    )
}

/// One statistic for each column, as a JSON object. The row of a null struct is empty.
fn level(
    columns: &[Column],
    rows: &[&[Value]],
    mapping: Mapping,
    measure: &dyn Fn(&[&Value]) -> Option<String>,
) -> String {
    let entry = |(index, column): (usize, &Column)| {
        let cells: Vec<&Value> = rows.iter().map(|row| row.get(index).unwrap_or(&Value::Null)).collect();
        let json = match &column.kind {
            ColumnType::Struct(columns) => {
                let rows: Vec<&[Value]> =
                    cells.iter().map(|cell| if let Value::Struct(row) = cell { &row[..] } else { &[] }).collect();
                level(columns, &rows, mapping, measure)
            }
            _ => measure(&cells)?,
        };
        Some(format!("{}:{json}", Json::from(column.stored_name(mapping))))
    };
    format!("{{{}}}", columns.iter().enumerate().filter_map(entry).collect::<Vec<_>>().join(","))
}
