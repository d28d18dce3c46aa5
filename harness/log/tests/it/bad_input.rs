//! Files that are cut short, empty, huge or deep, and lengths that lie.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use deltacheck_log::actions::{Metadata, Protocol};
use deltacheck_log::formats::{LastCheckpoint, parse_deletion_vector};
use deltacheck_log::{ChangeKind, Column, Error, Table, check};
use deltacheck_model::{DataType, Value};
use parquet::arrow::ArrowWriter;
use parquet::basic::Encoding;
use parquet::file::properties::{WriterProperties, WriterVersion};

use crate::tables::*;

fn failure(table: &TableBuilder) -> Error {
    latest(table).and_then(|snapshot| snapshot.rows()).unwrap_err()
}

fn with_commit(bytes: impl Into<Vec<u8>>) -> TableBuilder {
    let table = plain();
    table.put(&TableBuilder::commit_path(1), bytes.into());
    table
}

fn with_data(bytes: Vec<u8>) -> TableBuilder {
    let table = plain();
    let add = table.raw_file("a.parquet", bytes);
    then(table, [add.into()])
}

fn with_footer(footer: &[u8]) -> TableBuilder {
    with_data([b"PAR1", footer, &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat())
}

#[test]
fn a_bad_commit_is_named_with_its_line() {
    let cases: [(&[u8], _); 6] = [
        (b"", None),
        (b"{}\n{\"add\":{\"path\":\"a", Some(2)),
        (b"{}\n\n[]\n", Some(3)),
        (b"{}\n{\"a\":\"\xff\"}", Some(2)),
        (b"{\"txn\":{\"appId\":\"a\",\"version\":9223372036854775808}}", Some(1)),
        (&vec![0; 20 << 20], Some(1)),
    ];
    for (bytes, line) in cases {
        let Error::Invalid(invalid) = failure(&with_commit(bytes)) else { panic!("invalid") };
        assert_eq!((invalid.file, invalid.line), (TableBuilder::commit_path(1), line));
    }
}

#[test]
fn lines_are_counted_across_the_pieces_of_a_large_commit() {
    let line = format!("{{\"padding\":\"{}\"}}\n", "é".repeat(700_001));
    assert!(
        matches!(failure(&with_commit(line.repeat(13) + "oops")), Error::Invalid(invalid) if invalid.line == Some(14))
    );
}

#[test]
fn what_is_over_a_limit_is_not_read_and_is_no_breach() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    let deep_schema = Metadata { schema_string: Some(nested("{\"type\":", "}")), ..keyed(&[]) };
    let tables = [
        with_commit(format!("{{\"commitInfo\":{}}}", nested("[", "]"))),
        with_commit(format!("{{\"a\":\"{}\"}}", "x".repeat(65 << 20))),
        then(plain(), [deep_schema.into()]),
    ];
    for table in tables {
        assert!(matches!(failure(&table), Error::NotRead { file, .. } if file == TableBuilder::commit_path(1)));
        let report = report(&table);
        assert!(report.breaches.is_empty() && report.stopped.is_some() && !report.not_checked.is_empty(), "{report:?}");
    }
    assert!(matches!(LastCheckpoint::digest(nested("[", "]").as_bytes()), Err(Error::NotRead { .. })));
}

#[test]
fn version_numbers_at_and_past_the_end_are_handled() {
    let table = plain();
    table.put("_delta_log/09223372036854775807.json", "{}");
    table.put("_delta_log/00000000000000000000.09223372036854775807.compacted.json", "{}");
    table.put("_delta_log/00000000000000000000.checkpoint.0000000001.9999999999.parquet", "x");
    assert_eq!(rules_broken(&report(&table)), ["log.contiguous"]);
    assert!(matches!(failure(&table), Error::Invalid(_)));
    table.put("_delta_log/99999999999999999999.json", "{}");
    assert!(failure(&table).to_string().starts_with("_delta_log/99999999999999999999.json: the version does not fit"));
}

#[test]
fn lengths_in_parquet_are_not_trusted() {
    let two_billion = [0xfe, 0xff, 0xff, 0xff, 0x07];
    // A schema element named `a` that has one child.
    let group = [0x48, 1, b'a', 0x15, 2, 0];
    let cases = [
        (with_data(Vec::new()), "does not end in"),
        (with_data(b"PAR1\xff\xff\xff\x7fPAR1".to_vec()), "footer is longer"),
        (with_footer(&[&[0x49, 0xfc][..], &two_billion].concat()), "cut short"),
        (with_footer(&[&[0x29, 0x1c, 0x55][..], &two_billion, &[0, 0]].concat()), "more columns than"),
        (with_footer(&[&[0x29, 0xfc, 0x91, 0x4e][..], &group.repeat(10_000), &[0, 0]].concat()), "levels deep"),
        (with_footer(&[0x1c; 100_000]), "malformed"),
    ];
    for (table, cause) in cases {
        let error = failure(&table).to_string();
        assert!(error.starts_with("a.parquet: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_row_group_that_lists_its_columns_twice_is_refused() {
    // The version, a root `r` with an optional INT32 `k`, one row, and the start of one row group.
    let start =
        [0x15, 2, 0x19, 0x2c, 0x48, 1, b'r', 0x15, 2, 0, 0x15, 2, 0x25, 2, 0x18, 1, b'k', 0, 0x16, 2, 0x19, 0x1c];
    // A list of one chunk, whose field id is spelled out so that it can be repeated. It has one value, in no bytes.
    let chunk = [0x15, 2, 0x19, 0x15, 0, 0x19, 0x18, 1, b'k', 0x15, 0, 0x16, 2, 0x16, 0, 0x16, 0, 0x26, 8, 0];
    let columns = [&[0x09, 2, 0x1c, 0x26, 8, 0x1c][..], &chunk, &[0]].concat();
    for (lists, cause) in [(1, "pages do not add up"), (2, "other columns than the schema")] {
        let footer = [&start[..], &columns.repeat(lists), &[0x16, 0, 0x16, 2, 0, 0]].concat();
        let error = failure(&with_footer(&footer)).to_string();
        assert!(error.starts_with("a.parquet: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn counts_inside_delta_encoded_pages_are_not_trusted() {
    let strings: Vec<_> = (0..300).map(|index| (index % 7 > 0).then(|| "ab".repeat(index % 50))).collect();
    let batch = RecordBatch::try_from_iter([("s", Arc::new(StringArray::from(strings.clone())) as ArrayRef)]).unwrap();
    let expected: Vec<_> = strings.into_iter().map(|it| vec![it.map_or(Value::Null, Value::String)]).collect();
    let holding = |bytes: Vec<u8>| {
        let table = with_columns(&[], &[Column::new("s", &DataType::String)]);
        let add = table.raw_file("a.parquet", bytes);
        then(table, [add.into()])
    };
    for (encoding, runs) in [(Encoding::DELTA_LENGTH_BYTE_ARRAY, 1), (Encoding::DELTA_BYTE_ARRAY, 2)] {
        for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
            let properties = WriterProperties::builder()
                .set_dictionary_enabled(false)
                .set_encoding(encoding)
                .set_writer_version(version);
            let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
            writer.write(&batch).unwrap();
            let bytes = writer.into_inner().unwrap();
            assert_eq!(rows(&holding(bytes.clone())), expected);
            // Blocks of 128 in 4 parts, and 257 values.
            let headers: Vec<_> =
                (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&[0x80, 1, 4, 0x81, 2])).collect();
            assert_eq!(headers.len(), runs);
            for at in headers {
                let mut forged = bytes.clone();
                forged[at + 3..at + 10].copy_from_slice(&[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]);
                assert!(failure(&holding(forged)).to_string().contains("more lengths than values"));
            }
        }
    }
}

#[test]
fn lengths_in_deletion_vectors_are_not_trusted() {
    let magic = 1_681_511_377u32.to_le_bytes();
    let many_buckets = [&magic[..], &u64::MAX.to_le_bytes()].concat();
    let many_containers =
        [&magic[..], &1u64.to_le_bytes(), &[0; 4], &12_346u32.to_le_bytes(), &u32::MAX.to_le_bytes()].concat();
    for bytes in [&[][..], &magic, &many_buckets, &many_containers] {
        assert!(parse_deletion_vector(bytes, "v.bin").unwrap_err().to_string().starts_with("v.bin: "));
    }
    for (offset, size) in [(i32::MAX, i32::MAX), (1, i32::MAX), (-1, 34), (1, -1), (0, 34), (1, 0)] {
        let mut table = with_vectors();
        let mut add = table.delete_rows(&table.data_file("a.parquet", &ints(&[1])), &[0], VectorStorage::Relative);
        let vector = add.deletion_vector.as_mut().unwrap();
        (vector.offset, vector.size_in_bytes) = (Some(offset), size);
        assert!(
            matches!(failure(&then(table, [add.into()])), Error::Invalid(invalid) if invalid.rule.starts_with("dv."))
        );
    }
}

/// A table with a file of every kind.
fn rich_table() -> TableBuilder {
    let columns = [long("k"), Column::new("s", &array_of(DataType::String, true)), Column::new("p", &DataType::Date)];
    let protocol = Protocol::with_features(&["deletionVectors", "v2Checkpoint", "changeDataFeed", "checkConstraints"]);
    let properties = [
        ("delta.enableDeletionVectors", "true"),
        ("delta.enableChangeDataFeed", "true"),
        ("delta.constraints.c", "k > 0"),
    ];
    let mut table = TableBuilder::create(protocol, metadata(&columns, &["p"], &properties));
    let row = |key| vec![Value::Int(key), Value::Array(vec![text("a"), Value::Null]), Value::Date(3)];
    let old = append(&mut table, "a.parquet", &[row(1), row(2), row(3)]);
    let new = table.delete_rows(&old, &[1], VectorStorage::Relative);
    let feed = table.change_file("_change_data/c.parquet", &[(ChangeKind::Delete, row(2))]);
    table.commit([removal(&table, &old).into(), new.clone().into(), feed.into()]);
    table.checkpoint(CheckpointKind::UuidParquet, 1);
    let newer = table.delete_rows(&old, &[1, 2], VectorStorage::Inline);
    table.commit([removal(&table, &new).into(), newer.into(), txn("a", 1)]);
    table.write_compaction(1, 3, &table.compacted(1, 3));
    table.write_checksum(3, &table.checksum());
    table
}

/// `DELTACHECK_MUTATIONS` sets how many there are.
#[test]
fn a_mutated_file_gives_rows_or_an_error_and_never_a_panic() {
    let table = rich_table();
    assert_eq!(report(&table).breaches, []);
    let (paths, mut below, mut refused) = (table.storage().paths(), seeded(1), 0);
    let rounds = std::env::var("DELTACHECK_MUTATIONS").map_or(1500, |count| count.parse().unwrap());
    for round in 0..rounds {
        let (storage, path) = (Arc::new((*table.storage()).clone()), &paths[round % paths.len()]);
        let mut bytes = storage.get(path).unwrap().to_vec();
        let at = below(bytes.len());
        match below(5) {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << below(8),
            2 => bytes[at] = below(256) as u8,
            3 => bytes[at..].iter_mut().zip([0xff, 0xff, 0xff, 0xff, 0x07]).for_each(|(byte, new)| *byte = new),
            _ => drop(bytes.splice(at..at, vec![bytes[below(at + 1)]; 1 + below(20)])),
        }
        storage.put(path, bytes, table.now);
        let (report, log) = (check(storage.clone()).unwrap(), Table::open(storage).unwrap());
        let read =
            (0..=3).try_for_each(|version| log.snapshot(version)?.rows().map(drop)).and_then(|()| log.changes(0..=3));
        if let Err(error) = read {
            refused += 1;
            let is_silent = report.breaches.is_empty() && report.not_checked.is_empty();
            assert!(!is_silent, "round {round} in {path}: `check` says nothing of {error}");
        }
    }
    assert!(refused > rounds / 4, "only {refused} mutations were refused");
}
