//! Checks the lengths and counts in a Parquet file before its decoder allocates or recurses on their word.
//!
//! A panic can be caught. A failed allocation or an overflowed stack cannot.

use arrow_schema::ArrowError;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use parquet::file::reader::ChunkReader;

use super::pieces::Pieces;
use super::thrift::{END_OF_ITEM, walk};
use crate::limits::{BATCH_ROWS, DECODED_BYTES, DECODED_VALUES, PARQUET_DEPTH, PARQUET_PAGE_BYTES, VALUES_A_BYTE};

const DELTA_STRING_ENCODINGS: [i64; 2] = [6, 7];

pub(super) enum Refusal {
    Corrupt(String),
    Limit(String),
}

impl From<ParquetError> for Refusal {
    fn from(error: ParquetError) -> Self {
        match error {
            ParquetError::NYI(what) => Self::Limit(format!("the Parquet decoder lacks this: {what}")),
            other => Self::Corrupt(other.to_string()),
        }
    }
}

impl From<ArrowError> for Refusal {
    fn from(error: ArrowError) -> Self {
        match error.to_string() {
            cause if cause.contains("index overflow decoding byte array") => {
                Self::Limit("a batch of its rows decodes to more than 2 GiB".to_owned())
            }
            cause => Self::Corrupt(cause),
        }
    }
}

fn corrupt(cause: &str) -> Refusal {
    Refusal::Corrupt(cause.to_owned())
}

/// `tail` is the end of a file of `size` bytes.
pub(super) fn footer_length(tail: &[u8], size: u64) -> Result<u64, Refusal> {
    match tail.last_chunk::<8>() {
        Some([.., b'P', b'A', b'R', b'E']) => Err(Refusal::Limit("it is encrypted".to_owned())),
        Some(&[a, b, c, d, b'P', b'A', b'R', b'1']) => {
            let length = u64::from(u32::from_le_bytes([a, b, c, d]));
            if length + 8 > size { Err(corrupt("its footer is longer than the file")) } else { Ok(length) }
        }
        _ => Err(corrupt("it does not end in `PAR1`")),
    }
}

pub(super) fn check_footer(footer: &[u8]) -> Result<(), Refusal> {
    // The schema is a flat list, in which each element gives its number of children.
    let (mut child_counts, mut children, mut widest) = (Vec::new(), 0, 0);
    let walked = walk(footer, &mut |path, number| match path {
        [2, 2] => widest = widest.max(number),
        [2, 5] => children = number,
        [2, END_OF_ITEM] => child_counts.push(std::mem::take(&mut children)),
        _ => {}
    });
    walked.ok_or_else(|| corrupt("its footer is cut short or malformed"))?;
    if widest as u64 > DECODED_BYTES / BATCH_ROWS {
        return Err(Refusal::Limit(format!("a column has a fixed width of {widest} bytes")));
    }
    // For each open group, how many children are still to come.
    let mut open: Vec<i64> = Vec::new();
    for (index, count) in child_counts.iter().enumerate() {
        if *count as u64 >= (child_counts.len() - index) as u64 {
            return Err(corrupt("a group has more columns than the schema"));
        }
        if let Some(siblings) = open.last_mut() {
            *siblings -= 1;
        }
        open.push(*count);
        if open.len() > PARQUET_DEPTH {
            return Err(Refusal::Limit(format!("its schema nests more than {PARQUET_DEPTH} levels deep")));
        }
        while open.pop_if(|left| *left == 0).is_some() {}
    }
    Ok(())
}

/// Gives the number of rows, and of values in all columns.
pub(super) fn check_counts(metadata: &ParquetMetaData, size: u64) -> Result<(u64, u64), Refusal> {
    let (mut rows, mut values, mut bytes) = (0u64, 0u64, 0u64);
    for group in metadata.row_groups() {
        let group_rows = u64::try_from(group.num_rows()).map_err(|_| corrupt("a row count is negative"))?;
        if group_rows == 0 {
            continue;
        }
        // The decoder joins two lists of columns in one group, and its later code trusts their count.
        if group.num_columns() != group.schema_descr().num_columns() {
            return Err(corrupt("a row group has other columns than the schema"));
        }
        if group.columns().is_empty() && group_rows > u32::MAX.into() {
            return Err(corrupt("it has no columns, and billions of rows"));
        }
        for chunk in group.columns() {
            bytes = bytes.saturating_add(chunk.compressed_size() as u64);
            if bytes > size {
                return Err(corrupt("its columns are longer than the file"));
            }
            let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()) as u64;
            if start.saturating_add(chunk.compressed_size() as u64) > size {
                return Err(corrupt("a column lies outside the file"));
            }
            let chunk_values = u64::try_from(chunk.num_values()).unwrap_or(0);
            if chunk_values < group_rows {
                return Err(corrupt("a column has fewer values than the footer has rows"));
            }
            values = values.saturating_add(chunk_values);
        }
        rows = rows.saturating_add(group_rows);
    }
    if u64::try_from(metadata.file_metadata().num_rows()) != Ok(rows) {
        return Err(corrupt("its row groups do not add up to its row count"));
    }
    if values / rows.max(1) > DECODED_VALUES {
        return Err(Refusal::Limit(format!("a row has more than {DECODED_VALUES} values")));
    }
    // Real pages hold tens of thousands of values at most, so each costs bytes. A forged one could take days to count.
    if values.max(rows) > DECODED_VALUES.max(size.saturating_mul(VALUES_A_BYTE)) {
        return Err(Refusal::Limit(format!("it claims {} values in {size} bytes", values.max(rows))));
    }
    Ok((rows, values))
}

pub(super) fn check_chunk(file: &Pieces, chunk: &ColumnChunkMetaData, rows: u64) -> Result<(), Refusal> {
    let (start, length) = chunk.byte_range();
    let bytes = file.get_bytes(start, length as usize)?;
    let mut pages = &bytes[..];
    let (mut values, mut has_delta_strings) = (0u64, false);
    while !pages.is_empty() {
        let (mut plain, mut stored, mut entries) = (0, 0, 0);
        let header = walk(pages, &mut |path, number| match path {
            [2] => plain = number as u64,
            [3] => stored = number as usize,
            [5 | 8, 1] => values = values.saturating_add(number as u64),
            [5, 2] | [8, 4] => has_delta_strings |= DELTA_STRING_ENCODINGS.contains(&number),
            [7, 1] => entries = number as u64,
            _ => {}
        });
        let header = header.ok_or_else(|| corrupt("a page header is cut short or malformed"))?;
        pages = pages[header..].get(stored..).ok_or_else(|| corrupt("a page is longer than its column"))?;
        if plain > i32::MAX as u64 || entries > plain.max(1) * 8 {
            return Err(corrupt("a page's size and its count of values do not fit together"));
        }
        if plain.max(entries * 8) > PARQUET_PAGE_BYTES {
            return Err(Refusal::Limit(format!("a page is over the limit of {PARQUET_PAGE_BYTES} bytes")));
        }
    }
    if u64::try_from(chunk.num_values()) != Ok(values) {
        return Err(corrupt("a column's pages do not add up to its count of values"));
    }
    if has_delta_strings {
        super::delta_pages::check(file, chunk, rows)?;
    }
    Ok(())
}
