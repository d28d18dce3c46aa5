//! Tables that a reader must refuse. Each snapshot holds the reason, and what `check` says.

use std::fs;
use std::path::Path;

use deltacheck_log::actions::{Add, Metadata, Protocol};
use deltacheck_log::build::{CheckpointKind, TableBuilder, VectorStorage, metadata, parquet_bytes};
use deltacheck_log::{Column, Table, check, open_storage};
use deltacheck_model::{DataType, Value};

fn columns() -> [Column; 2] {
    [Column::new("k", &DataType::Long), Column::new("p", &DataType::Date)]
}

fn create(features: &[&str], properties: &[(&str, &str)]) -> TableBuilder {
    TableBuilder::create(Protocol::with_features(features), metadata(&columns(), &["p"], properties))
}

fn two_rows(table: &TableBuilder) -> Add {
    table.data_file("a.parquet", &[1, 2].map(|key| vec![Value::Int(key), Value::Date(0)]))
}

fn adding(mut table: TableBuilder, add: impl FnOnce(&mut TableBuilder) -> Add) -> TableBuilder {
    let add = add(&mut table);
    table.commit([add.into()]);
    table
}

fn filled(features: &[&str]) -> TableBuilder {
    adding(create(features, &[]), |table| two_rows(table))
}

fn deleting(row: u64) -> TableBuilder {
    let table = create(&["deletionVectors"], &[("delta.enableDeletionVectors", "true")]);
    adding(table, |table| table.delete_rows(&two_rows(table), &[row], VectorStorage::Relative))
}

fn checkpointed(features: &[&str], kind: CheckpointKind, sidecars: usize) -> TableBuilder {
    let mut table = filled(features);
    table.checkpoint(kind, sidecars);
    table
}

/// Edits the file whose path has this in it, or deletes it if the edit gives nothing.
fn damaged(table: TableBuilder, part: &str, edit: fn(Vec<u8>) -> Option<Vec<u8>>) -> TableBuilder {
    let storage = table.storage();
    let path = storage.paths().into_iter().find(|path| path.contains(part)).unwrap();
    match edit(storage.get(&path).unwrap().to_vec()) {
        Some(bytes) => table.put(&path, bytes),
        None => assert!(storage.delete(&path)),
    }
    table
}

fn first_half(bytes: Vec<u8>) -> Option<Vec<u8>> {
    Some(bytes[..bytes.len() / 2].to_vec())
}

fn tables() -> Vec<(&'static str, TableBuilder)> {
    let unknown = Some(vec!["teleportation".to_owned()]);
    let unknown = Protocol { reader_features: unknown.clone(), writer_features: unknown, ..Protocol::legacy(3, 7) };
    let valid = || metadata(&columns(), &[], &[]);
    let bad_schema =
        Metadata { schema_string: valid().schema_string.map(|it| it.replace("long", "bigint")), ..valid() };
    let mut no_metadata = TableBuilder::default();
    no_metadata.commit([Protocol::legacy(1, 2).into()]);
    let bad_date = |table: &mut TableBuilder| Add {
        partition_values: Some([("p", "2023-02-29")].into_iter().collect()),
        ..two_rows(table)
    };
    let text_for_long = |table: &mut TableBuilder| {
        let bytes = parquet_bytes(&[Column::new("k", &DataType::String)], &[vec![Value::String("one".into())]]);
        Add { partition_values: two_rows(table).partition_values, ..table.raw_file("a.parquet", bytes) }
    };
    let flip_last_bit = |mut bytes: Vec<u8>| {
        *bytes.last_mut()? ^= 1;
        Some(bytes)
    };
    vec![
        ("unknown-reader-feature", TableBuilder::create(unknown, valid())),
        ("unknown-reader-version", TableBuilder::create(Protocol::legacy(4, 7), valid())),
        ("unknown-type", TableBuilder::create(Protocol::legacy(1, 2), bad_schema)),
        ("no-metadata", no_metadata),
        ("missing-commit", damaged(filled(&[]), "0.json", |_| None)),
        ("truncated-commit", damaged(filled(&[]), "1.json", first_half)),
        ("truncated-checkpoint", damaged(checkpointed(&[], CheckpointKind::Classic, 0), ".checkpoint.", first_half)),
        (
            "missing-sidecar",
            damaged(checkpointed(&["v2Checkpoint"], CheckpointKind::UuidJson, 1), "_sidecars", |_| None),
        ),
        ("missing-data-file", damaged(filled(&[]), "a.parquet", |_| None)),
        ("truncated-data-file", damaged(filled(&[]), "a.parquet", first_half)),
        ("wrong-column-type", adding(create(&[], &[]), text_for_long)),
        ("impossible-partition-value", adding(create(&[], &[]), bad_date)),
        ("deletion-vector-checksum", damaged(deleting(0), ".bin", flip_last_bit)),
        ("deletion-vector-past-the-end", deleting(2)),
    ]
}

fn write(table: &TableBuilder, folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    let storage = table.storage();
    for path in storage.paths() {
        let file = folder.join(&path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, storage.get(&path).unwrap()).unwrap();
    }
}

#[test]
fn invalid_tables_are_refused_with_the_reason() {
    for (name, table) in tables() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("invalid").join(name);
        if std::env::var_os("DELTACHECK_REWRITE").is_some() {
            write(&table, &folder);
        }
        let storage = open_storage(folder.to_str().unwrap()).unwrap();
        let refusal = Table::open(storage.clone()).and_then(|table| table.latest()?.rows()).expect_err(name);
        let report = check(storage).unwrap();
        let mut lines = vec![format!("refused: {refusal}"), String::new()];
        lines.extend(report.breaches.iter().map(ToString::to_string));
        lines.extend(report.not_checked.iter().map(ToString::to_string));
        insta::assert_snapshot!(name, lines.join("\n"));
    }
}
