//! Moves the times in a Parquet checkpoint. All its other columns are copied byte for byte.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, Type};
use parquet::column::reader::{ColumnReader, get_typed_column_reader};
use parquet::column::writer::ColumnCloseResult;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};

use super::age::{TIME_FIELDS, aged_text};

/// The length of the footer, and the magic word.
const TAIL_BYTES: usize = 8;

/// `None` if the file does not decode.
pub(super) fn age_checkpoint(old: &Bytes, millis: i64) -> io::Result<Option<Bytes>> {
    let Ok(mut new) = rewrite(old, millis) else { return Ok(None) };
    let too_large = || io::Error::new(io::ErrorKind::Unsupported, "a checkpoint would grow if its times moved");
    let spare = old.len().checked_sub(new.len()).ok_or_else(too_large)?;
    // Nothing points at the bytes between the last page and the footer.
    let tail = new.len() - TAIL_BYTES;
    let footer = tail - u32::from_le_bytes([new[tail], new[tail + 1], new[tail + 2], new[tail + 3]]) as usize;
    new.splice(footer..footer, std::iter::repeat_n(0, spare));
    Ok(Some(new.into()))
}

/// Leaves out the page indexes, which makes room for times that compress less well than the old ones.
fn rewrite(old: &Bytes, millis: i64) -> Result<Vec<u8>> {
    let reader = SerializedFileReader::new(old.clone())?;
    let file = reader.metadata().file_metadata();
    let properties = WriterProperties::builder()
        .set_key_value_metadata(file.key_value_metadata().cloned())
        .set_created_by(file.created_by().unwrap_or_default().to_owned())
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true);
    let schema = file.schema_descr().root_schema_ptr();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties.build()))?;
    for index in 0..reader.num_row_groups() {
        let (group, mut out) = (reader.get_row_group(index)?, writer.next_row_group()?);
        let rows = usize::try_from(group.metadata().num_rows())?;
        for (place, chunk) in group.metadata().columns().iter().enumerate() {
            match (chunk.column_path().parts(), chunk.column_type()) {
                ([_, field], Type::INT64) if TIME_FIELDS.contains(&field.as_str()) => {
                    let aged =
                        |time: &mut i64| *time = time.checked_sub(millis).filter(|time| *time > 0).unwrap_or(*time);
                    map_column::<Int64Type>(group.get_column_reader(place)?, rows, &mut out, aged)?;
                }
                ([action, map, _, _], Type::BYTE_ARRAY) if action == "metaData" && map == "configuration" => {
                    let aged = |text: &mut ByteArray| {
                        aged_text(text.data(), millis).into_iter().for_each(|earlier| *text = earlier.as_str().into());
                    };
                    map_column::<ByteArrayType>(group.get_column_reader(place)?, rows, &mut out, aged)?;
                }
                _ => {
                    let copied = ColumnCloseResult {
                        bytes_written: chunk.compressed_size().try_into()?,
                        rows_written: rows as u64,
                        metadata: chunk.clone(),
                        bloom_filter: None,
                        column_index: None,
                        offset_index: None,
                    };
                    out.append_column(old, copied)?;
                }
            }
        }
        out.close()?;
    }
    writer.into_inner()
}

fn map_column<T: DataType>(
    column: ColumnReader,
    rows: usize,
    out: &mut SerializedRowGroupWriter<'_, Vec<u8>>,
    change: impl Fn(&mut T::T),
) -> Result<()> {
    let (mut values, mut definitions, mut repetitions) = (Vec::new(), Vec::new(), Vec::new());
    get_typed_column_reader::<T>(column).read_records(
        rows,
        Some(&mut definitions),
        Some(&mut repetitions),
        &mut values,
    )?;
    values.iter_mut().for_each(change);
    let mut writer = out.next_column()?.ok_or_else(|| ParquetError::General("a column too many".to_owned()))?;
    let levels = |levels: &Vec<i16>| (!levels.is_empty()).then(|| levels.clone());
    writer.typed::<T>().write_batch(&values, levels(&definitions).as_deref(), levels(&repetitions).as_deref())?;
    writer.close()
}
