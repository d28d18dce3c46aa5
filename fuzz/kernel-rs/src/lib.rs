//! The log parsers of `delta_kernel` with its default engine, on which DuckDB and ClickHouse stand.
//!
//! delta-rs links a fork of an older release, with other names. So nothing here is shared with its parsers, and either
//! can be adapted to a checkout alone.

mod sandbox;
mod table;
mod values;

use delta_kernel::actions::get_all_actions_schema;
use delta_kernel::arrow::datatypes::Schema;
use delta_kernel::engine::arrow_conversion::TryFromKernel;
use delta_kernel::last_checkpoint_hint::LastCheckpointHint;
use delta_kernel::object_store::path::Path;
use delta_kernel::path::{LogPathFileType, ParsedLogPath};
use delta_kernel::schema::StructType;
use delta_kernel::{FileMeta, JsonHandler};
use deltacheck_log::MemoryStorage;
use deltacheck_log::actions::DeletionVector;
use deltacheck_model::{DataType, Value};
use deltacheck_parsers::{Bounds, Parsed, Parsers, Rows, refusal};

pub use table::Table;
pub use {delta_kernel, delta_kernel_default_engine};

/// What the fuzz targets call.
pub struct KernelParsers;

impl Parsers for KernelParsers {
    const NAME: &'static str = "kernel-rs";
    type Table = Table;

    fn load(files: &MemoryStorage, version: Option<u64>) -> Parsed<Table> {
        table::load(files, version)
    }

    fn commit_by_kernel(commit: &[u8], kinds: &[&str]) -> Parsed<Vec<u8>> {
        let files = MemoryStorage::default();
        files.put("commit.json", commit.to_vec(), 0);
        let file = FileMeta::new(sandbox::root().join("commit.json").map_err(refusal)?, 0, commit.len() as u64);
        let schema = get_all_actions_schema().project(kinds).map_err(refusal)?;
        table::json_lines(sandbox::json_handler(&files)?.read_json_files(&[file], schema, None).map_err(refusal)?)
    }

    fn schema(text: &str) -> Parsed<String> {
        let schema: StructType = serde_json::from_str(text).map_err(refusal)?;
        Schema::try_from_kernel(&schema).map_err(refusal)?;
        serde_json::to_string(&schema).map_err(refusal)
    }

    fn checkpoint_version(pointer: &[u8]) -> Parsed<u64> {
        serde_json::from_slice::<LastCheckpointHint>(pointer).map(|hint| hint.version).map_err(refusal)
    }

    fn commit_version(name: &str) -> Parsed<Option<u64>> {
        // As the engine makes a URL of what a store has listed.
        let mut url = sandbox::root();
        url.set_path(&format!("/{}", Path::parse(format!("table/_delta_log/{name}")).map_err(refusal)?));
        let file = ParsedLogPath::try_from(url).map_err(refusal)?;
        Ok(file.filter(|file| file.file_type == LogPathFileType::Commit).map(|file| file.version))
    }

    fn partition_value(text: &str, data_type: &DataType) -> Parsed<(Value, String)> {
        values::partition_value(text, data_type)
    }

    fn bounds(statistics: &str, data_type: &DataType) -> Parsed<Bounds> {
        values::bounds(statistics, data_type)
    }

    fn deleted_rows(files: &MemoryStorage, vector: &DeletionVector) -> Parsed<Rows> {
        table::read_vector(&*sandbox::engine(files)?, vector)
    }
}
