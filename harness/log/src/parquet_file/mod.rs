//! Reads a Parquet file as batches, and turns whatever goes wrong in the library into an error that names the file.

mod delta_pages;
pub(crate) mod encoding;
mod guard;
mod recent;
mod thrift;
pub(crate) mod write;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::slice::Iter;
use std::sync::{Arc, Once};

use arrow_array::{Array, StructArray};
use arrow_schema::{DataType, FieldRef, Fields, Schema, TimeUnit};
use bytes::Bytes;
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type as PhysicalType;
use parquet::schema::types::ColumnDescPtr;

use crate::error::{Error, Result};
use crate::limits::{DECODED_VALUES, PARQUET_FILE_BYTES};
use crate::storage::Store;
use guard::Refusal;
use recent::Decoded;

/// The "time zone" that marks a timestamp column as INT96, which says nothing of being adjusted to UTC.
pub(crate) const INT96: &str = "INT96";
const BATCH_ROWS: u64 = 1024;

pub(crate) struct ParquetFile {
    path: String,
    /// The rule that a corrupt file breaks.
    rule: &'static str,
    pub fields: Fields,
    pub rows: u64,
    /// Across all columns, nulls included.
    pub values: u64,
    batches: Batches,
}

enum Batches {
    /// `whole` is a file that is small enough to keep once it is decoded.
    Unread {
        reader: ParquetRecordBatchReader,
        rows_read: u64,
        whole: Option<(Bytes, Vec<StructArray>)>,
    },
    Recalled(std::vec::IntoIter<StructArray>),
}

impl ParquetFile {
    pub fn open(store: &Store, path: &str, size: u64, rule: &'static str) -> Result<Self> {
        // A large file is worth a look at its end before it is fetched.
        if size > 1 << 20 && !guard::has_magic(&store.read(path, size - 4..size)?) {
            return Err(Error::invalid(rule, path, "not valid Parquet: it does not end in `PAR1`"));
        }
        let bytes = store.read_all(path, size, PARQUET_FILE_BYTES)?;
        if let Some(Decoded { fields, rows, values, batches }) = recent::recall(&bytes) {
            let batches = Batches::Recalled(batches.into_iter());
            return Ok(Self { path: path.to_owned(), rule, fields, rows, values, batches });
        }
        contained(path, rule, || {
            guard::check_footer(&bytes)?;
            // Only Parquet's own types count. Other readers do not see the Arrow schema that a writer may embed.
            let options = || ArrowReaderOptions::new().with_skip_arrow_metadata(true);
            let mut metadata = ArrowReaderMetadata::load(&bytes, options())?;
            let (rows, values) = guard::check_pages(&bytes, metadata.metadata())?;
            let leaves = metadata.parquet_schema().columns();
            if leaves.iter().any(|leaf| leaf.physical_type() == PhysicalType::INT96) {
                let mut leaves = leaves.iter();
                let fields: Fields = metadata.schema().fields().iter().map(|f| mark_int96(f, &mut leaves)).collect();
                let options = options().with_schema(Arc::new(Schema::new(fields)));
                metadata = ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)?;
            }
            let values_per_row = (values / rows.max(1)).max(1);
            if values_per_row > DECODED_VALUES {
                return Err(Refusal::Limit(format!("a row has more than {DECODED_VALUES} values")));
            }
            let batch_rows = BATCH_ROWS.min(DECODED_VALUES / values_per_row) as usize;
            let fields = metadata.schema().fields().clone();
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), metadata);
            let reader = builder.with_batch_size(batch_rows).build()?;
            let whole = recent::is_small(&bytes, rows).then(|| (bytes.clone(), Vec::new()));
            let batches = Batches::Unread { reader, rows_read: 0, whole };
            Ok(Self { path: path.to_owned(), rule, fields, rows, values, batches })
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<StructArray>> {
        let (reader, rows_read, whole) = match &mut self.batches {
            Batches::Recalled(batches) => return Ok(batches.next()),
            Batches::Unread { reader, rows_read, whole } => (reader, rows_read, whole),
        };
        let batch = contained(&self.path, self.rule, || {
            let batch = reader.next().transpose().map_err(|error| Refusal::Corrupt(error.to_string()))?;
            let batch = batch.map(StructArray::from);
            *rows_read += batch.as_ref().map_or(0, |batch| batch.len() as u64);
            if *rows_read > self.rows || (batch.is_none() && *rows_read < self.rows) {
                return Err(Refusal::Corrupt(format!("its pages do not hold the {} rows of its footer", self.rows)));
            }
            Ok(batch)
        })?;
        match (&batch, whole.take()) {
            (Some(batch), Some((bytes, batches))) => *whole = Some((bytes, [batches, vec![batch.clone()]].concat())),
            (None, Some((bytes, batches))) => {
                let decoded = Decoded { fields: self.fields.clone(), rows: self.rows, values: self.values, batches };
                recent::keep(bytes, decoded);
            }
            (_, None) => {}
        }
        Ok(batch)
    }
}

pub(crate) fn field_id(field: &FieldRef) -> Option<i32> {
    field.metadata().get(PARQUET_FIELD_ID_META_KEY)?.parse().ok()
}

/// Asks for INT96 in microseconds. The default, nanoseconds, overflows outside the years 1677 to 2262.
fn mark_int96(field: &FieldRef, leaves: &mut Iter<'_, ColumnDescPtr>) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| mark_int96(field, leaves)).collect()),
        DataType::List(element) => DataType::List(mark_int96(element, leaves)),
        DataType::Map(entries, sorted) => DataType::Map(mark_int96(entries, leaves), *sorted),
        leaf => match leaves.next().map(|leaf| leaf.physical_type()) {
            Some(PhysicalType::INT96) => DataType::Timestamp(TimeUnit::Microsecond, Some(INT96.into())),
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

thread_local! {
    static CONTAINING: Cell<bool> = const { Cell::new(false) };
}

/// Runs library code that may panic on a corrupt file. The panic hook stays silent for such a panic, and no other.
fn contained<T>(path: &str, rule: &'static str, work: impl FnOnce() -> Result<T, Refusal>) -> Result<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !CONTAINING.get() {
                previous(info);
            }
        }));
    });
    CONTAINING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINING.set(false);
    match outcome.unwrap_or_else(|_| Err(Refusal::Corrupt("the decoder gave up on it".to_owned()))) {
        Ok(value) => Ok(value),
        Err(Refusal::Corrupt(cause)) => Err(Error::invalid(rule, path, format!("not valid Parquet: {cause}"))),
        Err(Refusal::Limit(reason)) => Err(Error::not_read(path, reason)),
    }
}
