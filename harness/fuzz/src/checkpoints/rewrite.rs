//! Decodes a sound checkpoint, changes its columns, rows or values, and writes it with other options.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BinaryArray, Int32Array, Int64Array, LargeStringArray, RecordBatch, StringArray, StringViewArray,
    StructArray, make_array,
};
use arrow_schema::{DataType, Field};
use bytes::Bytes;
use deltacheck_log::{MemoryStorage, Table};
use parquet::arrow::ArrowSchemaConverter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::arrow_writer::{ArrowWriter, ArrowWriterOptions};
use parquet::basic::{Compression, Encoding, Type};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};

use super::{Dice, damage};
use crate::oracles::logs::LONE_CHECKPOINT;

pub fn rewritten(checkpoint: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let (files, checkpoint) = (Arc::new(MemoryStorage::default()), Bytes::copy_from_slice(checkpoint));
    files.put(LONE_CHECKPOINT, checkpoint.clone(), 0);
    // Our reader has guards against a file that would take all memory, and Parquet's has none.
    Table::open(files).ok()?.latest().ok()?;
    let rows = ParquetRecordBatchReaderBuilder::try_new(checkpoint).ok()?.build().ok()?.next()?.ok()?;
    let mut rows: ArrayRef = Arc::new(StructArray::from(rows));
    if dice.one_in(2) {
        rows = without_empty_columns(&rows);
    }
    if !dice.one_in(3) {
        rows = edited(&rows, dice)?;
    }
    write(&RecordBatch::from(rows.as_struct_opt()?), dice)
}

/// Every column costs time, and most of a checkpoint's hold nothing.
fn without_empty_columns(array: &ArrayRef) -> ArrayRef {
    let Some(parent) = array.as_struct_opt() else { return array.clone() };
    let filled = columns(parent).into_iter().filter(|(_, column)| column.null_count() < column.len());
    let kept = filled.map(|(name, column)| (name, without_empty_columns(&column)));
    with_columns(parent, kept.collect()).unwrap_or_else(|| array.clone())
}

fn columns(parent: &StructArray) -> Vec<(&str, ArrayRef)> {
    parent.column_names().into_iter().zip(parent.columns().iter().cloned()).collect()
}

fn with_columns(parent: &StructArray, columns: Vec<(&str, ArrayRef)>) -> Option<ArrayRef> {
    let field = |(name, column): (&str, ArrayRef)| (Field::new(name, column.data_type().clone(), true), column);
    let (fields, columns): (Vec<Field>, Vec<ArrayRef>) = columns.into_iter().map(field).unzip();
    Some(Arc::new(StructArray::try_new(fields.into(), columns, parent.nulls().cloned()).ok()?))
}

/// Changes one value, or one column's type or place.
fn edited(array: &ArrayRef, dice: &mut Dice) -> Option<ArrayRef> {
    let Some(parent) = array.as_struct_opt() else {
        return if dice.one_in(6) { retyped(array, dice) } else { with_other_value(array, dice) };
    };
    let mut columns = columns(parent);
    if dice.one_in(8) {
        damage::shuffle(&mut columns, dice);
    } else {
        let (_, column) = dice.among(&mut columns)?;
        *column = edited(column, dice)?;
    }
    with_columns(parent, columns)
}

fn retyped(array: &ArrayRef, dice: &mut Dice) -> Option<ArrayRef> {
    Some(match (array.data_type(), dice.below(3)) {
        (DataType::Utf8, 0) => Arc::new(BinaryArray::from(array.as_string::<i32>().clone())),
        (DataType::Utf8, 1) => Arc::new(array.as_string::<i32>().iter().collect::<LargeStringArray>()),
        (DataType::Utf8, _) => Arc::new(array.as_string::<i32>().iter().collect::<StringViewArray>()),
        (DataType::Int32, _) => Arc::new(array.as_primitive::<Int32Type>().unary::<_, Int64Type>(i64::from)),
        (DataType::Int64, _) => Arc::new(array.as_primitive::<Int64Type>().unary::<_, Int32Type>(|it| it as i32)),
        _ => return None,
    })
}

fn with_other_value(array: &ArrayRef, dice: &mut Dice) -> Option<ArrayRef> {
    Some(match array.data_type() {
        DataType::Utf8 => {
            let texts = array.as_string::<i32>().iter().map(|text| text.map(str::to_owned));
            let like =
                |text: String, dice: &mut Dice| String::from_utf8_lossy(&dice.bytes_like(text.as_bytes())).into();
            Arc::new(StringArray::from(with_one_changed(texts.collect(), like, dice)?))
        }
        DataType::Int32 => {
            let like = |number: i32, dice: &mut Dice| dice.number_like(number.into()) as i32;
            Arc::new(Int32Array::from(with_one_changed(
                array.as_primitive::<Int32Type>().iter().collect(),
                like,
                dice,
            )?))
        }
        DataType::Int64 => {
            let like = |number, dice: &mut Dice| dice.number_like(number);
            Arc::new(Int64Array::from(with_one_changed(
                array.as_primitive::<Int64Type>().iter().collect(),
                like,
                dice,
            )?))
        }
        _ => {
            let data = array.to_data();
            let mut children = data.child_data().to_vec();
            let child = dice.among(&mut children)?;
            *child = with_other_value(&make_array(child.clone()), dice)?.to_data();
            make_array(data.into_builder().child_data(children).build().ok()?)
        }
    })
}

/// Most rows are of another action, so it takes one that has a value if there is any.
fn with_one_changed<T: Default>(
    mut values: Vec<Option<T>>,
    like: impl Fn(T, &mut Dice) -> T,
    dice: &mut Dice,
) -> Option<Vec<Option<T>>> {
    let is_empty = values.iter().all(Option::is_none);
    let mut places: Vec<_> = values.iter_mut().filter(|value| is_empty || value.is_some()).collect();
    let place = dice.among(&mut places)?;
    **place = (!dice.one_in(5)).then(|| like(place.take().unwrap_or_default(), dice));
    Some(values)
}

fn write(rows: &RecordBatch, dice: &mut Dice) -> Option<Vec<u8>> {
    let few = 1 + dice.below(4);
    let mut properties = WriterProperties::builder()
        .set_writer_version(dice.pick(&[WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]))
        .set_dictionary_enabled(dice.one_in(2))
        .set_statistics_enabled(dice.pick(&[
            EnabledStatistics::None,
            EnabledStatistics::Chunk,
            EnabledStatistics::Page,
        ]))
        .set_write_page_header_statistics(dice.one_in(2))
        .set_data_page_row_count_limit(dice.pick(&[few, 1000, 1000]))
        .set_write_batch_size(few);
    let leaves = ArrowSchemaConverter::new().convert(&rows.schema()).ok()?;
    for leaf in leaves.columns() {
        let encodings: &[Encoding] = match leaf.physical_type() {
            Type::BYTE_ARRAY => &[Encoding::PLAIN, Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY],
            Type::INT32 | Type::INT64 => &[Encoding::PLAIN, Encoding::DELTA_BINARY_PACKED, Encoding::BYTE_STREAM_SPLIT],
            Type::BOOLEAN => &[Encoding::PLAIN, Encoding::RLE],
            _ => &[Encoding::PLAIN],
        };
        properties = properties.set_column_encoding(leaf.path().clone(), dice.pick(encodings));
        // An edit to a compressed page seldom gets past its codec.
        if dice.one_in(40) {
            let (gzip, zstd) = (Compression::GZIP(Default::default()), Compression::ZSTD(Default::default()));
            let codec = dice.pick(&[Compression::SNAPPY, Compression::LZ4, Compression::LZ4_RAW, gzip, zstd]);
            properties = properties.set_column_compression(leaf.path().clone(), codec);
        }
    }
    let options = ArrowWriterOptions::new().with_properties(properties.build());
    let options = options.with_skip_arrow_metadata(!dice.one_in(6));
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), rows.schema(), options).ok()?;
    // The second part may leave out a row or repeat one, and may be a row group of its own.
    let cut = dice.below(rows.num_rows());
    let resumed = cut.saturating_add_signed(dice.pick(&[0, 0, 0, 0, -1, 1])).min(rows.num_rows());
    writer.write(&rows.slice(0, cut)).ok()?;
    if dice.one_in(6) {
        writer.flush().ok()?;
    }
    writer.write(&rows.slice(resumed, rows.num_rows() - resumed)).ok()?;
    writer.into_inner().ok()
}
