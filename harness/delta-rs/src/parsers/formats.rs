//! Schemas, `_last_checkpoint`, and the names of files.

use delta_kernel::engine::arrow_conversion::TryFromKernel;
use delta_kernel::last_checkpoint_hint::LastCheckpointHint;
use delta_kernel::path::{LogPathFileType, ParsedLogPath};
use delta_kernel::schema::StructType;
use deltacheck_parsers::{Parsed, refusal};
use deltalake::Path;
use deltalake::arrow::datatypes::Schema;
use deltalake::logstore::{extract_version_from_filename, to_uri};

use super::sandbox::root;

pub fn schema(text: &str) -> Parsed<String> {
    let schema: StructType = serde_json::from_str(text).map_err(refusal)?;
    Schema::try_from_kernel(&schema).map_err(refusal)?;
    serde_json::to_string(&schema).map_err(refusal)
}

pub fn checkpoint_version(pointer: &[u8]) -> Parsed<u64> {
    serde_json::from_slice::<LastCheckpointHint>(pointer).map(|hint| hint.version).map_err(refusal)
}

pub fn commit_version(name: &str) -> Parsed<Option<u64>> {
    // As the engine makes a URL of what a store has listed.
    let mut url = root();
    url.set_path(&format!("/{}", Path::parse(format!("table/_delta_log/{name}")).map_err(refusal)?));
    let file = ParsedLogPath::try_from(url).map_err(refusal)?;
    Ok(file.filter(|file| file.file_type == LogPathFileType::Commit).map(|file| file.version))
}

pub fn version_in_name(name: &str) -> Option<u64> {
    extract_version_from_filename(name)
}

pub fn file_uri(path: &str) -> String {
    to_uri(&root(), &Path::parse(path).unwrap_or_else(|_| Path::from(path)))
}
