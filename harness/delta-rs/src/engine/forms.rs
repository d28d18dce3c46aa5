//! The forms in which the crate is called, and the options of a write that they stand for. `docs/forms.md` has each.

use std::num::NonZeroU64;

use deltacheck_core::DeclaredForm;
use deltacheck_model::{Batch, Form};
use deltalake::arrow::array::RecordBatch;
use deltalake::kernel::Transaction;
use deltalake::kernel::transaction::CommitProperties;
use deltalake::parquet::basic::Compression;
use deltalake::parquet::file::properties::WriterProperties;

const WRITES: &[&str] = &["append", "overwrite", "replace-where"];
const WITH_ROWS: &[&str] = &["append", "overwrite", "replace-where", "merge"];
const WRITES_FILES: &[&str] = &["append", "overwrite", "replace-where", "merge", "delete", "update", "optimize"];
/// What only `DeltaTable::write` can be told.
const PLAIN_ROWS: &[&str] = &["!evolve|replace-schema|transaction|other-columns"];

pub(super) fn declared() -> Vec<DeclaredForm> {
    let form = |option, values, steps, weight, facts| DeclaredForm::new(option, values, steps).drawn(weight, facts);
    vec![
        form("batches", &["several", "with-empty"], WITH_ROWS, 40, &[]),
        form("via", &["parallel"], WRITES_FILES, 25, &[]),
        form("via", &["batch-writer", "json-writer"], &["append"], 40, PLAIN_ROWS),
        form("via", &["sql"], &["append", "overwrite"], 20, PLAIN_ROWS),
        form("source", &["streamed"], &["merge"], 40, &[]),
        form("codec", &["gzip", "zstd", "lz4-raw", "uncompressed"], WRITES_FILES, 15, &[]),
        form("row_group", &["1", "2"], WRITES_FILES, 15, &["!large"]),
        form("row_group", &["1000"], WRITES_FILES, 40, &["large"]),
        form("target_size", &["1"], WRITES, 6, &["!large"]),
        form("target_size", &["20000"], WRITES, 40, &["large"]),
        form("target_size", &["1"], &["optimize"], 20, &["!z-order"]),
        form("note", &["nightly load"], WRITES_FILES, 6, &[]),
        form("also", &["repair", "manifest"], &["checkpoint"], 30, &[]),
        form("also", &["comment", "feature"], &["set-properties"], 30, &[]),
        form("description", &["Anew."], &["set-properties"], 20, &[]),
        form("via", &["parallel"], &["select"], 20, &[]),
        form("via", &["scan"], &["select"], 20, &["!filter"]),
        form("limit", &["1", "2", "0"], &["select"], 10, &[]),
        form("answer", &["count", "bounds"], &["select"], 30, &[]),
        form("limit", &["1", "2", "100"], &["history"], 60, &[]),
    ]
}

pub(super) fn batches(rows: RecordBatch, form: &Form) -> Vec<RecordBatch> {
    let Some(kind) = form.get("batches") else { return vec![rows] };
    let cuts = [0, 1, 2, 3].map(|third| rows.num_rows() * third / 3);
    let parts = cuts.windows(2).map(|cut| rows.slice(cut[0], cut[1] - cut[0]));
    let empty = (kind == "with-empty").then(|| rows.slice(0, 0));
    parts.flat_map(|part| empty.clone().into_iter().chain([part])).collect()
}

pub(super) fn writer_properties(form: &Form) -> Option<WriterProperties> {
    form.get("codec").or(form.get("row_group"))?;
    let codec = match form.get("codec") {
        Some("gzip") => Compression::GZIP(Default::default()),
        Some("zstd") => Compression::ZSTD(Default::default()),
        Some("lz4-raw") => Compression::LZ4_RAW,
        Some("uncompressed") => Compression::UNCOMPRESSED,
        _ => Compression::SNAPPY,
    };
    Some(
        WriterProperties::builder()
            .set_compression(codec)
            .set_max_row_group_row_count(form.number("row_group"))
            .build(),
    )
}

pub(super) fn target_size(form: &Form) -> Option<NonZeroU64> {
    NonZeroU64::new(form.number("target_size")? as u64)
}

pub(super) fn commit_properties(rows: Option<&Batch>, form: &Form) -> CommitProperties {
    let transaction = rows.and_then(|rows| rows.options.transaction.as_ref());
    let transactions = transaction.map(|own| Transaction::new(&own.app_id, own.version));
    let note = form.get("note").map(|note| ("note".to_owned(), note.into()));
    CommitProperties::default().with_application_transactions(Vec::from_iter(transactions)).with_metadata(note)
}
