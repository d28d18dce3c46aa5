//! The schema of a Parquet file that is in no table yet.

use std::sync::Arc;

use arrow_schema::{DataType as Arrow, Fields};
use deltacheck_model::{DataType, Field};

use crate::data::{READABLE, stored_type};
use crate::error::{Error, Result};
use crate::parquet_file::ParquetFile;
use crate::schema::Column;
use crate::storage::{Storage, Store};

/// All of them allow NULL.
pub fn parquet_columns(storage: Arc<dyn Storage>, path: &str) -> Result<Vec<Column>> {
    let store = Store::new(storage);
    let found = fields(&ParquetFile::open(&store, path, store.size(path)?, READABLE)?.fields);
    let found = found.ok_or_else(|| Error::not_read(path, "a column has a type that Delta lacks"))?;
    Ok(found.iter().map(Column::from).collect())
}

fn fields(stored: &Fields) -> Option<Vec<Field>> {
    stored.iter().map(|field| Some(Field::nullable(field.name(), data_type(field.data_type())?))).collect()
}

fn data_type(stored: &Arrow) -> Option<DataType> {
    match stored {
        Arrow::Struct(parts) => fields(parts).map(DataType::Struct),
        Arrow::List(element) => data_type(element.data_type()).map(DataType::array),
        Arrow::Map(entry, _) => match data_type(entry.data_type())?.parts()[..] {
            [key, value] => Some(DataType::map(key.clone(), value.clone())),
            _ => None,
        },
        leaf => stored_type(leaf),
    }
}
