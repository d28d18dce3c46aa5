//! From a data file and its action to logical rows.

pub(crate) mod cache;
mod decode;
pub(crate) mod deletion_vector;
pub(crate) mod partition;
pub(crate) mod statistics;
pub(crate) mod time;

use arrow_array::{Array, StructArray};
use arrow_schema::Fields;
use deltacheck_model::{Row, Value};

pub(crate) use decode::{column_values, convert, find_field, leaf_value, stored_type};

use crate::actions::StringMap;
use crate::definition::Definition;
use crate::error::{Error, Result};
use crate::limits::{DECODED_BYTES, DECODED_VALUES};
use crate::parquet_file::{ParquetFile, field_id};
use crate::schema::Mapping;
use crate::storage::Store;
use time::TimeZone;

pub(crate) const READABLE: &str = "data.readable";

/// A whole data file, as Parquet has it.
pub(crate) struct StoredFile {
    pub size: u64,
    pub fields: Fields,
    pub batches: Vec<StructArray>,
    pub rows: u64,
    pub memory: u64,
}

impl StoredFile {
    pub fn read(store: &Store, path: &str, size: u64) -> Result<Self> {
        let mut parquet = ParquetFile::open(store, path, size, READABLE)?;
        if parquet.values.max(parquet.rows) > DECODED_VALUES {
            return Err(Error::not_read(path, format!("it holds more than {DECODED_VALUES} values")));
        }
        let mut file =
            Self { size, fields: parquet.fields.clone(), batches: Vec::new(), rows: parquet.rows, memory: 0 };
        while let Some(batch) = parquet.next_batch()? {
            file.memory += batch.get_array_memory_size() as u64;
            if file.memory > DECODED_BYTES {
                return Err(Error::not_read(path, format!("it decodes to more than {DECODED_BYTES} bytes")));
            }
            file.batches.push(batch);
        }
        Ok(file)
    }

    /// Every row, deleted or not.
    pub fn rows(&self, decoder: &RowDecoder<'_>) -> Result<Vec<Row>> {
        // Columns that the file lacks cost nothing there, but do here.
        if self.rows.saturating_mul(decoder.definition.columns.len() as u64) > DECODED_VALUES {
            return Err(Error::not_read(decoder.path, format!("its rows hold more than {DECODED_VALUES} values")));
        }
        let mut rows = Vec::new();
        for batch in &self.batches {
            rows.append(&mut decoder.rows(batch)?);
        }
        Ok(rows)
    }

    /// A column that is not in the schema, such as `_change_type`.
    pub fn hidden_column(&self, name: &str) -> Option<Vec<Value>> {
        self.fields.find(name)?;
        let arrays = self.batches.iter().filter_map(|batch| batch.column_by_name(name));
        let cells = arrays.flat_map(|array| (0..array.len()).map(move |row| (array, row)));
        Some(
            cells
                .map(|(array, row)| {
                    array.is_valid(row).then(|| leaf_value(array, row)).flatten().unwrap_or(Value::Null)
                })
                .collect(),
        )
    }
}

/// Makes one file's batches into rows of one version's schema.
pub(crate) struct RowDecoder<'a> {
    definition: &'a Definition,
    path: &'a str,
    /// For each column, its value if it is a partition column.
    constants: Vec<Option<Value>>,
}

impl<'a> RowDecoder<'a> {
    pub fn new(
        definition: &'a Definition,
        path: &'a str,
        partition_values: Option<&StringMap>,
        zone: TimeZone,
    ) -> Result<Self> {
        let mut constants = vec![None; definition.columns.len()];
        for (index, column) in definition.partition_columns.iter().zip(definition.partitions()) {
            let text =
                partition_values.and_then(|values| partition::entry(values, column.stored_name(definition.mapping))?);
            let value = partition::parse_partition_value(text, &column.kind.data_type(), zone).ok_or_else(|| {
                let (text, kind, name) = (text.unwrap_or_default(), column.kind.name(), &column.name);
                Error::invalid(
                    "partition.value-format",
                    path,
                    format!("{text:?} is no {kind} for partition column `{name}`"),
                )
            })?;
            constants[*index] = Some(value);
        }
        Ok(Self { definition, path, constants })
    }

    pub fn rows(&self, batch: &StructArray) -> Result<Vec<Row>> {
        let Definition { columns, mapping, .. } = self.definition;
        if *mapping == Mapping::Id && !batch.fields().is_empty() && batch.fields().iter().all(|f| field_id(f).is_none())
        {
            return Err(Error::invalid(
                "mapping.field-ids",
                self.path,
                "columns are mapped by id, and the file has no ids",
            ));
        }
        let mut rows: Vec<Row> = (0..batch.len()).map(|_| Vec::with_capacity(columns.len())).collect();
        for (column, constant) in columns.iter().zip(&self.constants) {
            let values = match constant {
                Some(value) => vec![value.clone(); batch.len()],
                None => column_values(batch, column, *mapping).map_err(|misfit| misfit.into_error(self.path))?,
            };
            rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
        }
        Ok(rows)
    }
}
