//! Writes logical rows as Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::types::{Int8Type, Int16Type, Int32Type, Int64Type};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, Date32Array, Decimal128Array, Float32Array, Float64Array,
    ListArray, MapArray, NullArray, PrimitiveArray, RecordBatch, RecordBatchOptions, StringArray, StructArray,
    TimestampMicrosecondArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType as Arrow, Field, FieldRef, Fields, Schema, TimeUnit};
use deltacheck_model::{DataType, Row, Value};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowWriter, PARQUET_FIELD_ID_META_KEY};
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::schema::{Column, ColumnType, Mapping, NESTED_IDS};

/// Every field is written as optional, so that rows which break NOT NULL can be written too.
pub(crate) struct RowWriter<W: Write + Send> {
    schema: Arc<Schema>,
    writer: ArrowWriter<W>,
}

impl<W: Write + Send> RowWriter<W> {
    pub fn new(out: W, columns: &[Column], mapping: Mapping) -> io::Result<Self> {
        let schema = Arc::new(Schema::new(fields(columns, mapping)));
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let options = ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
        Ok(Self { writer: ArrowWriter::try_new_with_options(out, schema.clone(), options)?, schema })
    }

    pub fn write(&mut self, rows: &[Row]) -> io::Result<()> {
        let rows: Vec<&[Value]> = rows.iter().map(Vec::as_slice).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let batch =
            RecordBatch::try_new_with_options(self.schema.clone(), arrays(self.schema.fields(), &rows)?, &options);
        Ok(self.writer.write(&batch.map_err(io::Error::other)?)?)
    }

    pub fn finish(self) -> io::Result<W> {
        Ok(self.writer.into_inner()?)
    }
}

fn fields(columns: &[Column], mapping: Mapping) -> Fields {
    let field = |column: &Column| {
        let name = column.stored_name(mapping);
        let id = column.id().filter(|_| mapping != Mapping::None).map(i64::from);
        with_id(Field::new(name, arrow_type(&column.kind, column, name, mapping), true), id)
    };
    columns.iter().map(field).collect()
}

fn with_id(field: Field, id: Option<i64>) -> FieldRef {
    Arc::new(
        field.with_metadata(id.map(|id| (PARQUET_FIELD_ID_META_KEY.to_owned(), id.to_string())).into_iter().collect()),
    )
}

fn arrow_type(kind: &ColumnType, owner: &Column, path: &str, mapping: Mapping) -> Arrow {
    let part = |name: &str, kind: &ColumnType, nullable: bool| {
        let path = format!("{path}.{name}");
        let id = owner.metadata.get(NESTED_IDS).and_then(|ids| ids.get(&path)?.as_i64());
        with_id(
            Field::new(name, arrow_type(kind, owner, &path, mapping), nullable),
            id.filter(|_| mapping != Mapping::None),
        )
    };
    match kind {
        ColumnType::Struct(columns) => Arrow::Struct(fields(columns, mapping)),
        ColumnType::Array { element, .. } => Arrow::List(part("element", element, true)),
        ColumnType::Map { key, value, .. } => {
            let entries = Arrow::Struct([part("key", key, false), part("value", value, true)].into());
            Arrow::Map(Arc::new(Field::new("key_value", entries, false)), false)
        }
        ColumnType::Leaf(leaf) => match leaf {
            DataType::Boolean => Arrow::Boolean,
            DataType::Byte => Arrow::Int8,
            DataType::Short => Arrow::Int16,
            DataType::Integer => Arrow::Int32,
            DataType::Long => Arrow::Int64,
            DataType::Float => Arrow::Float32,
            DataType::Double => Arrow::Float64,
            DataType::Decimal { precision, scale } => Arrow::Decimal128(*precision, *scale as i8),
            DataType::String => Arrow::Utf8,
            DataType::Binary => Arrow::Binary,
            DataType::Date => Arrow::Date32,
            DataType::Timestamp => Arrow::Timestamp(TimeUnit::Microsecond, Some("+00:00".into())),
            DataType::TimestampNtz => Arrow::Timestamp(TimeUnit::Microsecond, None),
            DataType::Variant => {
                Arrow::Struct(["metadata", "value"].iter().map(|name| Field::new(*name, Arrow::Binary, true)).collect())
            }
            _ => Arrow::Null,
        },
    }
}

/// A row that is too short, as that of a null struct is, has nulls for the rest.
fn arrays(fields: &Fields, rows: &[&[Value]]) -> io::Result<Vec<ArrayRef>> {
    let column = |index: usize| rows.iter().map(|row| row.get(index).unwrap_or(&Value::Null)).collect::<Vec<_>>();
    fields.iter().enumerate().map(|(index, field)| array(field.data_type(), &column(index))).collect()
}

/// Takes what `pick` finds in each value that is not null.
fn picked<'a, T, C: FromIterator<Option<T>>>(
    values: &[&'a Value],
    pick: impl Fn(&'a Value) -> Option<T>,
) -> io::Result<C> {
    let misfit = |value| io::Error::new(io::ErrorKind::InvalidInput, format!("{value:?} does not fit its column"));
    values
        .iter()
        .map(|value| if value.is_null() { Ok(None) } else { pick(value).map(Some).ok_or_else(|| misfit(value)) })
        .collect()
}

fn integers<T: ArrowPrimitiveType<Native: TryFrom<i64>>>(values: &[&Value]) -> io::Result<ArrayRef> {
    let pick = |value: &Value| if let Value::Int(number) = value { T::Native::try_from(*number).ok() } else { None };
    let numbers: Vec<Option<T::Native>> = picked(values, pick)?;
    Ok(Arc::new(numbers.iter().collect::<PrimitiveArray<T>>()))
}

fn array(data_type: &Arrow, values: &[&Value]) -> io::Result<ArrayRef> {
    macro_rules! pick {
        ($collection:ty, $pattern:pat $(if $guard:expr)? => $value:expr) => {
            picked::<_, $collection>(values, |value| match value {
                $pattern $(if $guard)? => Some($value),
                _ => None,
            })?
        };
    }
    let nulls = || Some(values.iter().map(|value| !value.is_null()).collect::<NullBuffer>());
    Ok(match data_type {
        Arrow::Boolean => Arc::new(pick!(BooleanArray, Value::Boolean(flag) => *flag)),
        Arrow::Int8 => integers::<Int8Type>(values)?,
        Arrow::Int16 => integers::<Int16Type>(values)?,
        Arrow::Int32 => integers::<Int32Type>(values)?,
        Arrow::Int64 => integers::<Int64Type>(values)?,
        Arrow::Float32 => Arc::new(pick!(Float32Array, Value::Float(number) => *number)),
        Arrow::Float64 => Arc::new(pick!(Float64Array, Value::Double(number) => *number)),
        Arrow::Decimal128(_, scale) => Arc::new(
            pick!(Decimal128Array, Value::Decimal(number) if number.scale as i8 == *scale => number.unscaled)
                .with_data_type(data_type.clone()),
        ),
        Arrow::Utf8 => Arc::new(pick!(StringArray, Value::String(text) => text.as_str())),
        Arrow::Binary => Arc::new(pick!(BinaryArray, Value::Binary(bytes) => bytes.as_slice())),
        Arrow::Date32 => Arc::new(pick!(Date32Array, Value::Date(days) => *days)),
        Arrow::Timestamp(..) => Arc::new(
            pick!(TimestampMicrosecondArray, Value::Timestamp(micros) | Value::TimestampNtz(micros) => *micros)
                .with_data_type(data_type.clone()),
        ),
        Arrow::Struct(fields) => {
            let rows: Vec<Option<Row>> = picked(values, |value| match value {
                Value::Struct(row) => Some(row.clone()),
                Value::Variant { metadata, value } => {
                    Some(vec![Value::Binary(metadata.clone()), Value::Binary(value.clone())])
                }
                _ => None,
            })?;
            let rows: Vec<&[Value]> = rows.iter().map(|row| row.as_deref().unwrap_or_default()).collect();
            let built = StructArray::try_new_with_length(fields.clone(), arrays(fields, &rows)?, nulls(), rows.len());
            Arc::new(built.map_err(io::Error::other)?)
        }
        Arrow::List(element) => {
            let lists = pick!(Vec<_>, Value::Array(items) => items);
            let offsets = OffsetBuffer::from_lengths(lists.iter().map(|items| items.map_or(0, Vec::len)));
            let items = array(element.data_type(), &lists.into_iter().flatten().flatten().collect::<Vec<_>>())?;
            Arc::new(ListArray::try_new(element.clone(), offsets, items, nulls()).map_err(io::Error::other)?)
        }
        Arrow::Map(entry, _) => {
            let maps = pick!(Vec<_>, Value::Map(entries) => entries);
            let offsets = OffsetBuffer::from_lengths(maps.iter().map(|entries| entries.map_or(0, Vec::len)));
            let pairs = maps.into_iter().flatten().flatten();
            let pairs: Vec<Value> = pairs.map(|(key, value)| Value::Struct(vec![key.clone(), value.clone()])).collect();
            let entries = StructArray::from(array(entry.data_type(), &pairs.iter().collect::<Vec<_>>())?.to_data());
            Arc::new(MapArray::try_new(entry.clone(), offsets, entries, nulls(), false).map_err(io::Error::other)?)
        }
        _ => Arc::new(NullArray::new(values.len())),
    })
}
