//! The rows of a reply, as logical values. The table's types only say how to take what Arrow can spell in several ways.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::panic::{self, AssertUnwindSafe};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatchReader, StructArray, types as t};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType as Arrow, TimeUnit};
use deltacheck_core::{Loss, Rows};
use deltacheck_model::calendar::MICROS_PER_DAY;
use deltacheck_model::{DataType, Decimal, Field, Row, Schema, Value, same_name};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

pub(crate) enum Unfit {
    /// The adapter's fault: the file cannot be read.
    File(String),
    /// The engine's: no Delta type holds what it returned.
    Value(String),
}

impl From<ArrowError> for Unfit {
    fn from(error: ArrowError) -> Self {
        match error {
            // Arrow's writers do not look at what they are given, such as a NULL in a NOT NULL column, or a key that its
            // dictionary lacks.
            ArrowError::InvalidArgumentError(_) => Self::Value(format!("the result breaks its schema: {error}")),
            _ => Self::File(format!("it is neither Arrow IPC nor Parquet: {error}")),
        }
    }
}

/// `None` for an empty file. It holds one batch at a time.
pub(crate) fn decode(file: File, table: &Schema, losses: &BTreeSet<Loss>) -> Result<Option<Rows>, Unfit> {
    let Some(mut reader) = without_panic(|| open(file))? else { return Ok(None) };
    let columns: Vec<String> = reader.schema().fields().iter().map(|field| field.name().clone()).collect();
    let mut rows = Vec::new();
    while let Some(batch) = without_panic(|| reader.next().transpose())? {
        let first = rows.len();
        rows.resize_with(first + batch.num_rows(), || Row::with_capacity(columns.len()));
        for (name, array) in columns.iter().zip(batch.columns()) {
            let expected = table.field(name).map_or(&DataType::Void, |field| &field.data_type);
            for (index, row) in rows[first..].iter_mut().enumerate() {
                let value = Decoder { losses }.value(array, index, expected);
                row.push(value.map_err(|cause| Unfit::Value(format!("the result holds {cause}, in `{name}`")))?);
            }
        }
    }
    Ok(Some(Rows { columns, rows }))
}

/// The libraries panic on some damaged files.
fn without_panic<T>(read: impl FnOnce() -> Result<T, ArrowError>) -> Result<T, ArrowError> {
    panic::catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(ArrowError::ParseError("the decoder gave up on it".to_owned())))
}

fn open(file: File) -> Result<Option<Box<dyn RecordBatchReader>>, ArrowError> {
    let mut start = [0; 6];
    let length = file.read_at(&mut start, 0)?;
    Ok(Some(match &start[..length] {
        [] => return Ok(None),
        [b'P', b'A', b'R', b'1', ..] => Box::new(ParquetRecordBatchReaderBuilder::try_new(file)?.build()?),
        b"ARROW1" => Box::new(FileReader::try_new_buffered(file, None)?),
        [0xff, 0xff, 0xff, 0xff, ..] => Box::new(StreamReader::try_new_buffered(file, None)?),
        _ => return Err(ArrowError::ParseError("it starts as none of them does".to_owned())),
    }))
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    losses: &'a BTreeSet<Loss>,
}

impl Decoder<'_> {
    fn value(self, array: &dyn Array, row: usize, expected: &DataType) -> Result<Value, String> {
        if array.data_type().is_null() || array.is_null(row) {
            return Ok(Value::Null);
        }
        match array.data_type() {
            Arrow::Dictionary(..) => {
                let dictionary = array.as_any_dictionary();
                let Value::Int(key) = primitive(dictionary.keys(), row)? else { return Ok(Value::Null) };
                self.value(dictionary.values(), key as usize, expected)
            }
            Arrow::Struct(_) => self.fields(array.as_struct(), row, expected),
            Arrow::Map(..) => self.entries(&array.as_map().value(row), expected),
            Arrow::List(_) => self.items(&array.as_list::<i32>().value(row), expected),
            Arrow::LargeList(_) => self.items(&array.as_list::<i64>().value(row), expected),
            Arrow::ListView(_) => self.items(&array.as_list_view::<i32>().value(row), expected),
            Arrow::LargeListView(_) => self.items(&array.as_list_view::<i64>().value(row), expected),
            _ => Ok(self.as_meant(primitive(array, row)?, expected)),
        }
    }

    fn fields(self, array: &StructArray, row: usize, expected: &DataType) -> Result<Value, String> {
        let variant = ["metadata", "value"].map(|name| Field::nullable(name, DataType::Binary));
        let wanted: &[Field] = match expected {
            DataType::Struct(fields) => fields,
            DataType::Variant => &variant,
            _ => &[],
        };
        let other = || format!("a struct of other fields ({})", array.column_names().join(", "));
        if wanted.len() != array.num_columns() {
            return Err(other());
        }
        let value = |field: &Field| {
            let place = array.fields().iter().position(|own| same_name(own.name(), &field.name)).ok_or_else(other)?;
            self.value(array.column(place), row, &field.data_type)
        };
        let values: Vec<Value> = wanted.iter().map(value).collect::<Result<_, _>>()?;
        Ok(match (expected, values.as_slice()) {
            (DataType::Variant, [Value::Binary(metadata), Value::Binary(value)]) => {
                Value::variant(metadata.clone(), value.clone())
            }
            _ => Value::Struct(values),
        })
    }

    fn items(self, items: &ArrayRef, expected: &DataType) -> Result<Value, String> {
        let element = match (expected, items.as_struct_opt()) {
            // Some engines have no maps, and give a list of entries.
            (DataType::Map { .. }, Some(entries)) if entries.num_columns() == 2 => {
                return self.entries(entries, expected);
            }
            (DataType::Array { element, .. }, _) => &**element,
            _ => &DataType::Void,
        };
        (0..items.len()).map(|index| self.value(items, index, element)).collect::<Result<_, _>>().map(Value::Array)
    }

    fn entries(self, entries: &StructArray, expected: &DataType) -> Result<Value, String> {
        let (key, value) = match expected {
            DataType::Map { key, value, .. } => (&**key, &**value),
            _ => (&DataType::Void, &DataType::Void),
        };
        let entry =
            |index| Ok((self.value(entries.column(0), index, key)?, self.value(entries.column(1), index, value)?));
        (0..entries.len()).map(entry).collect::<Result<_, _>>().map(Value::Map)
    }

    /// Undoes what changes no value, and the declared losses that can be undone.
    fn as_meant(self, value: Value, expected: &DataType) -> Value {
        let (text, zone) = (self.losses.contains(&Loss::BinaryAsText), self.losses.contains(&Loss::TimeZone));
        match (value, expected) {
            (Value::Decimal(number), DataType::Decimal { scale, .. }) => {
                Value::Decimal(number.rescale(*scale).filter(|scaled| scaled.compare(number).is_eq()).unwrap_or(number))
            }
            (Value::String(string), DataType::Binary) if text => Value::Binary(string.into()),
            (Value::Binary(bytes), DataType::String) if text => {
                String::from_utf8(bytes).map_or_else(|bad| Value::Binary(bad.into_bytes()), Value::String)
            }
            (Value::TimestampNtz(micros), DataType::Timestamp) if zone => Value::Timestamp(micros),
            (Value::Timestamp(micros), DataType::TimestampNtz) if zone => Value::TimestampNtz(micros),
            (value, _) => value,
        }
    }
}

fn primitive(array: &dyn Array, row: usize) -> Result<Value, String> {
    macro_rules! cell {
        ($kind:ident) => {
            array.as_primitive::<t::$kind>().value(row)
        };
    }
    let decimal = |unscaled: Option<i128>, scale: &i8| Some(Decimal::new(unscaled?, (*scale).try_into().ok()?));
    let whole = |count: i64, unit: i64| (count % unit == 0).then_some(count / unit);
    let value = match array.data_type() {
        Arrow::Boolean => Some(Value::Boolean(array.as_boolean().value(row))),
        Arrow::Int8 => Some(Value::Int(cell!(Int8Type).into())),
        Arrow::Int16 => Some(Value::Int(cell!(Int16Type).into())),
        Arrow::Int32 => Some(Value::Int(cell!(Int32Type).into())),
        Arrow::Int64 => Some(Value::Int(cell!(Int64Type))),
        Arrow::UInt8 => Some(Value::Int(cell!(UInt8Type).into())),
        Arrow::UInt16 => Some(Value::Int(cell!(UInt16Type).into())),
        Arrow::UInt32 => Some(Value::Int(cell!(UInt32Type).into())),
        Arrow::UInt64 => cell!(UInt64Type).try_into().ok().map(Value::Int),
        Arrow::Float32 => Some(Value::Float(cell!(Float32Type))),
        Arrow::Float64 => Some(Value::Double(cell!(Float64Type))),
        Arrow::Decimal32(_, scale) => decimal(Some(cell!(Decimal32Type).into()), scale).map(Value::Decimal),
        Arrow::Decimal64(_, scale) => decimal(Some(cell!(Decimal64Type).into()), scale).map(Value::Decimal),
        Arrow::Decimal128(_, scale) => decimal(Some(cell!(Decimal128Type)), scale).map(Value::Decimal),
        Arrow::Decimal256(_, scale) => decimal(cell!(Decimal256Type).to_i128(), scale).map(Value::Decimal),
        Arrow::Utf8 => Some(Value::String(array.as_string::<i32>().value(row).into())),
        Arrow::LargeUtf8 => Some(Value::String(array.as_string::<i64>().value(row).into())),
        Arrow::Utf8View => Some(Value::String(array.as_string_view().value(row).into())),
        Arrow::Binary => Some(Value::Binary(array.as_binary::<i32>().value(row).into())),
        Arrow::LargeBinary => Some(Value::Binary(array.as_binary::<i64>().value(row).into())),
        Arrow::BinaryView => Some(Value::Binary(array.as_binary_view().value(row).into())),
        Arrow::FixedSizeBinary(_) => Some(Value::Binary(array.as_fixed_size_binary().value(row).into())),
        Arrow::Date32 => Some(Value::Date(cell!(Date32Type))),
        Arrow::Date64 => {
            whole(cell!(Date64Type), MICROS_PER_DAY / 1000).and_then(|days| days.try_into().ok()).map(Value::Date)
        }
        Arrow::Timestamp(unit, zone) => {
            let micros = match unit {
                TimeUnit::Second => cell!(TimestampSecondType).checked_mul(1_000_000),
                TimeUnit::Millisecond => cell!(TimestampMillisecondType).checked_mul(1000),
                TimeUnit::Microsecond => Some(cell!(TimestampMicrosecondType)),
                TimeUnit::Nanosecond => whole(cell!(TimestampNanosecondType), 1000),
            };
            micros.map(if zone.is_some() { Value::Timestamp } else { Value::TimestampNtz })
        }
        _ => None,
    };
    value.ok_or_else(|| format!("a value that no table can ({})", array.data_type()))
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};
    use std::sync::Arc;

    use arrow_array::{RecordBatch, StringArray};
    use arrow_ipc::writer::StreamWriter;

    use super::*;

    #[test]
    fn invalid_values_in_a_sound_file_are_the_engines_fault() {
        let column: ArrayRef = Arc::new(StringArray::from(vec!["~~~~"]));
        let batch = RecordBatch::try_from_iter([("a", column)]).unwrap();
        let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        let mut bytes = writer.into_inner().unwrap();
        let text = bytes.windows(4).position(|own| own == b"~~~~").unwrap();
        bytes[text] = 0xff;
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&bytes).and_then(|()| file.rewind()).unwrap();
        let decoded = decode(file, &Schema::default(), &BTreeSet::new());
        assert!(matches!(decoded, Err(Unfit::Value(cause)) if cause.contains("UTF8")));
    }
}
