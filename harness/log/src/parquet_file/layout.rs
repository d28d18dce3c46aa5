//! What the footer of a Parquet file says of the options that it was written with.

use std::collections::BTreeSet;
use std::sync::Arc;

use parquet::basic::{Compression, PageType};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaDataOptions, ParquetMetaDataReader};
use parquet::file::statistics::Statistics;

use super::guard;
use crate::data::READABLE;
use crate::error::Result;
use crate::storage::{Storage, Store};

/// How a Parquet file is laid out.
#[derive(Clone, Debug)]
pub struct ParquetLayout {
    /// Those of all column chunks, such as `zstd` and `lz4-raw`.
    pub codecs: BTreeSet<&'static str>,
    /// The number of rows in each row group.
    pub row_groups: Vec<i64>,
    /// Some column chunk has a dictionary page.
    pub has_dictionary: bool,
    /// Some column chunk has a Bloom filter.
    pub has_bloom_filter: bool,
    /// Of the format.
    pub version: i32,
    /// Some column that is not nested has a dictionary page.
    pub has_flat_dictionary: bool,
    /// Some column chunk takes less room than it would uncompressed.
    pub is_compressed: bool,
    /// The most data pages that any column chunk says it has.
    pub most_pages: i32,
    /// Some column chunk has a minimum.
    pub has_bounds: bool,
    /// The length of the longest minimum that is ASCII text, and so can be cut anywhere.
    pub longest_minimum: usize,
}

impl ParquetLayout {
    /// Reads the footer of the file at `path`.
    pub fn read(storage: Arc<dyn Storage>, path: &str) -> Result<Self> {
        let store = Store::new(storage);
        let size = store.size(path)?;
        let tail = store.read(path, size.saturating_sub(8)..size)?;
        let length = super::contained(path, READABLE, || guard::footer_length(&tail, size))?;
        let bytes = store.read(path, size - 8 - length..size - 8)?;
        super::contained(path, READABLE, || {
            guard::check_footer(&bytes)?;
            let options = ParquetMetaDataOptions::new().with_encoding_stats_as_mask(false);
            let footer = ParquetMetaDataReader::decode_metadata_with_options(&bytes, Some(&options))?;
            let chunks = || footer.row_groups().iter().flat_map(|group| group.columns());
            Ok(Self {
                codecs: chunks().map(|chunk| name(chunk.compression())).collect(),
                row_groups: footer.row_groups().iter().map(|group| group.num_rows()).collect(),
                has_dictionary: chunks().any(|chunk| chunk.dictionary_page_offset().is_some()),
                has_bloom_filter: chunks().any(|chunk| chunk.bloom_filter_offset().is_some()),
                version: footer.file_metadata().version(),
                has_flat_dictionary: chunks()
                    .any(|chunk| chunk.column_path().parts().len() == 1 && chunk.dictionary_page_offset().is_some()),
                is_compressed: chunks().any(|chunk| chunk.compressed_size() < chunk.uncompressed_size()),
                most_pages: chunks().map(data_pages).max().unwrap_or(0),
                has_bounds: chunks().any(|chunk| chunk.statistics().is_some_and(|own| own.min_bytes_opt().is_some())),
                longest_minimum: chunks().filter_map(ascii_minimum).map(<[u8]>::len).max().unwrap_or(0),
            })
        })
    }
}

fn data_pages(chunk: &ColumnChunkMetaData) -> i32 {
    let kinds = chunk.page_encoding_stats().into_iter().flatten();
    kinds.filter(|kind| kind.page_type != PageType::DICTIONARY_PAGE).fold(0, |sum, kind| sum.saturating_add(kind.count))
}

fn ascii_minimum(chunk: &ColumnChunkMetaData) -> Option<&[u8]> {
    let Statistics::ByteArray(statistics) = chunk.statistics()? else { return None };
    statistics.min_bytes_opt().filter(|minimum| minimum.is_ascii())
}

fn name(codec: Compression) -> &'static str {
    match codec {
        Compression::UNCOMPRESSED => "uncompressed",
        Compression::SNAPPY => "snappy",
        Compression::GZIP(_) => "gzip",
        Compression::LZO => "lzo",
        Compression::BROTLI(_) => "brotli",
        Compression::LZ4 => "lz4",
        Compression::ZSTD(_) => "zstd",
        Compression::LZ4_RAW => "lz4-raw",
    }
}
