//! Reads the rows that the corpus expects, without the decoder that is under test.

use std::fs::{self, File};
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::{Array, StructArray, types as t};
use arrow_schema::{DataType as Arrow, TimeUnit};
use deltacheck_model::{DataType, Decimal, Field, Row, Schema, Value};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

pub fn rows(folder: &Path, schema: &Schema) -> Vec<Row> {
    let mut rows = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if name.ends_with(".parquet") && !name.starts_with('.') {
            for batch in ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap()).unwrap().build().unwrap() {
                let batch = StructArray::from(batch.unwrap());
                rows.extend((0..batch.len()).map(|row| record(&batch, row, &schema.fields)));
            }
        }
    }
    rows
}

fn record(array: &StructArray, row: usize, fields: &[Field]) -> Row {
    assert_eq!(array.num_columns(), fields.len());
    fields.iter().map(|field| cell(array.column_by_name(&field.name).unwrap(), row, &field.data_type)).collect()
}

fn cell(array: &dyn Array, row: usize, data_type: &DataType) -> Value {
    let all =
        |array: &dyn Array, data_type| (0..array.len()).map(|row| cell(array, row, data_type)).collect::<Vec<_>>();
    let micros = || match array.data_type() {
        Arrow::Timestamp(TimeUnit::Nanosecond, _) => {
            array.as_primitive::<t::TimestampNanosecondType>().value(row) / 1000
        }
        _ => array.as_primitive::<t::TimestampMicrosecondType>().value(row),
    };
    match data_type {
        _ if array.is_null(row) => Value::Null,
        DataType::Boolean => Value::Boolean(array.as_boolean().value(row)),
        DataType::Byte => Value::Int(array.as_primitive::<t::Int8Type>().value(row).into()),
        DataType::Short => Value::Int(array.as_primitive::<t::Int16Type>().value(row).into()),
        DataType::Integer => Value::Int(array.as_primitive::<t::Int32Type>().value(row).into()),
        DataType::Long => Value::Int(array.as_primitive::<t::Int64Type>().value(row)),
        DataType::Float => Value::Float(array.as_primitive::<t::Float32Type>().value(row)),
        DataType::Double => Value::Double(array.as_primitive::<t::Float64Type>().value(row)),
        DataType::Decimal { .. } => {
            let numbers = array.as_primitive::<t::Decimal128Type>();
            Value::Decimal(Decimal::new(numbers.value(row), numbers.scale() as u8))
        }
        DataType::String => Value::String(array.as_string::<i32>().value(row).into()),
        DataType::Binary => Value::Binary(array.as_binary::<i32>().value(row).into()),
        DataType::Date => Value::Date(array.as_primitive::<t::Date32Type>().value(row)),
        DataType::Timestamp => Value::Timestamp(micros()),
        DataType::TimestampNtz => Value::TimestampNtz(micros()),
        DataType::Struct(fields) => Value::Struct(record(array.as_struct(), row, fields)),
        DataType::Array { element, .. } => Value::Array(all(&array.as_list::<i32>().value(row), element)),
        DataType::Map { key, value, .. } => {
            let entries = array.as_map().value(row);
            Value::Map(all(entries.column(0), key).into_iter().zip(all(entries.column(1), value)).collect())
        }
        other => panic!("no expected rows have a {other}"),
    }
}
