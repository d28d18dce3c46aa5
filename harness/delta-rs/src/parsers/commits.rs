//! The two parsers of commits. Each gives what it has read as JSON again, one action on a line.

use bytes::Bytes;
use delta_kernel::actions::get_all_actions_schema;
use delta_kernel::engine::arrow_data::ArrowEngineData;
use delta_kernel::{FileMeta, JsonHandler};
use deltacheck_log::MemoryStorage;
use deltacheck_parsers::{Parsed, refusal};
use deltalake::arrow::json::WriterBuilder;
use deltalake::arrow::json::writer::LineDelimited;
use deltalake::logstore::get_actions;

use super::sandbox::{json_handler, root};

/// The parser behind conflict checks and the change feed.
pub fn commit_by_serde(commit: &[u8]) -> Parsed<Vec<u8>> {
    let mut lines = Vec::new();
    for action in get_actions(0, &Bytes::copy_from_slice(commit)).map_err(refusal)? {
        serde_json::to_writer(&mut lines, &action).map_err(refusal)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

/// The parser behind snapshots. As there, it is asked only for the `kinds` of action that are wanted.
pub fn commit_by_kernel(commit: &[u8], kinds: &[&str]) -> Parsed<Vec<u8>> {
    let files = MemoryStorage::default();
    files.put("commit.json", commit.to_vec(), 0);
    let file = FileMeta::new(root().join("commit.json").map_err(refusal)?, 0, commit.len() as u64);
    let schema = get_all_actions_schema().project(kinds).map_err(refusal)?;
    let mut writer = WriterBuilder::new().with_explicit_nulls(true).build::<_, LineDelimited>(Vec::new());
    for batch in json_handler(&files)?.read_json_files(&[file], schema, None).map_err(refusal)? {
        let batch = batch.and_then(ArrowEngineData::try_from_engine_data).map_err(refusal)?;
        writer.write(batch.record_batch()).map_err(refusal)?;
    }
    Ok(writer.into_inner())
}
