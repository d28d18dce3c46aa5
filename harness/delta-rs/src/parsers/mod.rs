//! The log parsers of delta-rs and of the fork of the kernel that it links.

mod commits;
mod formats;
mod sandbox;
mod table;
mod values;

use deltacheck_log::MemoryStorage;
use deltacheck_log::actions::DeletionVector;
use deltacheck_model::{DataType, Value};
use deltacheck_parsers::{Bounds, Parsed, Parsers, Rows};

pub use table::Table;

/// What the fuzz targets call.
pub struct DeltaRsParsers;

impl Parsers for DeltaRsParsers {
    const NAME: &'static str = "delta-rs";
    type Table = Table;

    fn load(files: &MemoryStorage, version: Option<u64>) -> Parsed<Table> {
        table::load(files, version)
    }

    fn commit_by_kernel(commit: &[u8], kinds: &[&str]) -> Parsed<Vec<u8>> {
        commits::commit_by_kernel(commit, kinds)
    }

    fn commit_by_serde(commit: &[u8]) -> Option<Parsed<Vec<u8>>> {
        Some(commits::commit_by_serde(commit))
    }

    fn schema(text: &str) -> Parsed<String> {
        formats::schema(text)
    }

    fn checkpoint_version(pointer: &[u8]) -> Parsed<u64> {
        formats::checkpoint_version(pointer)
    }

    fn commit_version(name: &str) -> Parsed<Option<u64>> {
        formats::commit_version(name)
    }

    fn version_in_name(name: &str) -> Option<u64> {
        formats::version_in_name(name)
    }

    fn file_uri(path: &str) -> Option<String> {
        Some(formats::file_uri(path))
    }

    fn partition_value(text: &str, data_type: &DataType) -> Parsed<(Value, String)> {
        values::partition_value(text, data_type)
    }

    fn bounds(statistics: &str, data_type: &DataType) -> Parsed<Bounds> {
        values::bounds(statistics, data_type)
    }

    fn deleted_rows(files: &MemoryStorage, vector: &DeletionVector) -> Parsed<Rows> {
        table::deleted_rows(files, vector)
    }
}
