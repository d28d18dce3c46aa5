//! Each known finding, seen through the API of `deltalake` and its kernel alone: their own store and engine.
//!
//! A test asserts the wrong behaviour. When it fails after an upgrade, the bug is fixed.
//! They have a binary of their own, since a target that runs beside them would take their panics for its own.

#[cfg(target_os = "linux")]
mod capped;

use delta_kernel::actions::deletion_vector::{DeletionVectorDescriptor, DeletionVectorStorageType};
use delta_kernel::expressions::Scalar;
use deltacheck_fuzz::Release;
use deltalake::kernel::scalars::ScalarExt;
use deltalake::logstore::object_store::ObjectStoreExt;
use deltalake::logstore::{extract_version_from_filename, get_actions};
use deltalake::{DeltaResult, DeltaTable};

const CREATE: &str = r#"{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
{"metaData":{"id":"a","format":{"provider":"parquet","options":{}},"partitionColumns":[],"configuration":{},"schemaString":"{\"type\":\"struct\",\"fields\":[{\"name\":\"k\",\"type\":\"long\",\"nullable\":true,\"metadata\":{}}]}"}}"#;

fn add(path: &str) -> String {
    format!(r#"{{"add":{{"path":"{path}","partitionValues":{{}},"size":1,"modificationTime":1,"dataChange":true}}}}"#)
}

async fn load(files: &[(&str, &[u8])]) -> DeltaResult<DeltaTable> {
    let mut table = DeltaTable::new_in_memory();
    for (name, bytes) in files {
        table.object_store().put(&format!("_delta_log/{name}").into(), bytes.to_vec().into()).await.unwrap();
    }
    table.load().await.map(|()| table)
}

/// A table at version 0, with one more file in its log.
async fn with(name: &str, text: &str) -> DeltaTable {
    load(&[("00000000000000000000.json", CREATE.as_bytes()), (name, text.as_bytes())]).await.unwrap()
}

#[test]
fn every_known_finding_has_its_test() {
    for finding in Release::DELTA_RS.known().findings {
        assert!(include_str!("known_bugs.rs").contains(&finding.id.replace('-', "_")), "{}", finding.id);
    }
}

#[tokio::test]
#[should_panic(expected = "range end index 4 out of range")]
async fn short_inline_vector_panics() {
    let vector = DeletionVectorDescriptor::try_new(DeletionVectorStorageType::Inline, "", None, 0, 0).unwrap();
    let table = DeltaTable::new_in_memory();
    drop(vector.read(table.log_store().engine(None).storage_handler(), table.table_url()));
}

#[test]
#[should_panic(expected = "PosOverflow")]
fn oversized_version_panics() {
    extract_version_from_filename("99999999999999999999.json");
}

#[tokio::test]
async fn oversized_commit_passed_over() {
    // Right: an error.
    assert_eq!(with("90000000000000000001.json", &add("a")).await.version(), Some(0));
}

#[tokio::test]
#[should_panic(expected = "failed to join on a Url")]
async fn file_uri_panics() {
    with("00000000000000000001.json", &add("%5C%5C%5B")).await.get_file_uris().unwrap().for_each(drop);
}

#[tokio::test]
async fn unknown_action_refused() {
    let commit = r#"{"futureAction":{}}"#;
    assert_eq!(with("00000000000000000001.json", commit).await.version(), Some(1));
    // Right: no actions.
    assert!(get_actions(1, &commit.into()).unwrap_err().to_string().contains("unknown variant"));
}

#[test]
fn binary_partition_escaped() {
    // Right: the one character.
    assert_eq!(Scalar::Binary(b"*".to_vec()).serialize(), r"\u002A");
}

/// The entry's case is the checkpoint's bytes.
async fn load_checkpoint_of(id: &str) -> DeltaResult<DeltaTable> {
    let entry = Release::DELTA_RS.known().findings.into_iter().find(|entry| entry.id == id).unwrap();
    load(&[("00000000000000000000.checkpoint.parquet", &entry.case.bytes)]).await
}

#[tokio::test]
#[should_panic(expected = "TokioBackgroundExecutor has crashed")]
async fn checkpoint_wide_run_panics() {
    drop(load_checkpoint_of("checkpoint-wide-run-panics").await);
}

#[test]
#[cfg(target_os = "linux")]
fn checkpoint_count_of_fields_exhausts_memory() {
    capped::assert_asks_for_16_gib("checkpoint_count_of_fields_exhausts_memory", || {
        let load = load_checkpoint_of("checkpoint-count-of-fields-exhausts-memory");
        drop(tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(load));
    });
}

macro_rules! damaged_checkpoints {
    ($($name:ident),*) => {$(
        #[tokio::test]
        async fn $name() {
            let error = load_checkpoint_of(&stringify!($name).replace('_', "-")).await.unwrap_err();
            assert!(error.to_string().contains("panicked"), "{error}");
        }
    )*};
}

damaged_checkpoints!(
    checkpoint_negative_offset_panics,
    checkpoint_column_past_the_end_panics,
    checkpoint_without_dictionary_panics,
    checkpoint_empty_index_page_panics,
    checkpoint_page_of_no_strings_panics,
    checkpoint_damaged_map_panics,
    checkpoint_long_run_header_panics,
    checkpoint_wide_packed_values_panics,
    checkpoint_short_split_page_panics,
    checkpoint_column_beyond_the_mask_panics
);
