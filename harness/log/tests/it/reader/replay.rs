//! From the files of the log to a snapshot.

use CheckpointKind::{Classic, MultiPart, UuidJson, UuidParquet};
use deltacheck_log::actions::{Add, Protocol};
use deltacheck_log::formats::LastCheckpoint;
use deltacheck_log::{Error, Table};
use serde_json::json;

use crate::tables::*;

fn delete_commits(table: &TableBuilder, versions: std::ops::RangeInclusive<u64>) {
    versions.for_each(|version| assert!(table.storage().delete(&TableBuilder::commit_path(version))));
}

fn summary(table: &TableBuilder) -> serde_json::Value {
    serde_json::to_value(latest(table).unwrap().summary()).unwrap()
}

#[test]
fn each_version_reads_as_it_was() {
    let mut table = lived_in(&[], &[]);
    table.checkpoint(Classic, 0);
    let log = Table::open(table.storage()).unwrap();
    append(&mut table, "later.parquet", &ints(&[9]));
    let versions: Vec<_> = (0..=3).map(|version| log.snapshot(version).unwrap().rows().unwrap()).collect();
    assert_eq!(versions, [ints(&[]), ints(&[1]), ints(&[2, 3, 1]), ints(&[2, 3])]);
    assert!(matches!(log.snapshot(4), Err(Error::NoVersion { version: 4, .. })));
}

#[test]
fn a_summary_has_the_whole_state() {
    let summary = summary(&lived_in(&[], &[("a", "b")]));
    let totals = ["version", "num_files", "num_rows", "num_tombstones"].map(|key| summary[key].as_u64().unwrap());
    assert_eq!(totals, [3, 1, 2, 1]);
    assert_eq!(summary["properties"], json!({"a": "b"}));
    assert_eq!(summary["transactions"], json!([{"appId": "app", "version": 7}]));
    assert_eq!(
        (&summary["files"][0]["path"], &summary["schema"]["fields"][0]["type"]),
        (&json!("a.parquet"), &json!("long"))
    );
}

#[test]
fn a_gap_is_refused_and_a_cleaned_version_is_gone() {
    let mut table = lived_in(&[], &[]);
    delete_commits(&table, 1..=1);
    assert!(matches!(latest(&table), Err(Error::Invalid(invalid)) if invalid.file == TableBuilder::commit_path(1)));
    table.checkpoint(Classic, 0);
    assert_eq!(rows(&table), ints(&[2, 3]));
    assert!(matches!(Table::open(table.storage()).unwrap().snapshot(2), Err(Error::NoVersion { .. })));
}

#[test]
fn every_kind_of_checkpoint_reads() {
    for (kind, sidecars) in
        [(Classic, 0), (Classic, 1), (MultiPart(3), 0), (UuidJson, 0), (UuidJson, 3), (UuidParquet, 2)]
    {
        let mut table = lived_in(&["v2Checkpoint"], &[]);
        let expected = summary(&table);
        table.checkpoint(kind, sidecars);
        // Were the commits replayed, this one would fail.
        table.storage().put(&TableBuilder::commit_path(1), "rubbish", 0);
        assert_eq!(summary(&table), expected, "{kind:?} with {sidecars} sidecars");
    }
}

#[test]
fn a_checkpoint_that_lacks_a_part_is_ignored() {
    let mut table = lived_in(&[], &[]);
    let expected = summary(&table);
    let parts = table.write_checkpoint(3, MultiPart(2), &table.reconciled());
    table.storage().delete(&parts[0]);
    assert_eq!(summary(&table), expected);
}

#[test]
fn hints_that_are_absent_stale_or_corrupt_change_nothing() {
    let mut table = lived_in(&[], &[]);
    table.checkpoint(Classic, 0);
    append(&mut table, "b.parquet", &ints(&[4]));
    table.put("_delta_log/00000000000000000004.crc", "rubbish");
    for pointer in ["", "{", r#"{"version":1,"size":1}"#, r#"{"version":99,"size":1}"#] {
        table.put("_delta_log/_last_checkpoint", pointer);
        assert_eq!(rows(&table), ints(&[2, 3, 4]));
    }
}

#[test]
fn the_digest_of_the_protocols_sample_matches() {
    let sample = json!({"k0": "'v 0'", "checksum": "any", "k1": {"k2": 2, "k3": ["v3", [1, 2], {"k4": "v4", "k5": ["v5", "v6", "v7"]}]}});
    assert_eq!(LastCheckpoint::digest(sample.to_string().as_bytes()).unwrap(), "6a92d155a59bf2eecbd4b4ec7fd1f875");
}

#[test]
fn a_compaction_stands_in_for_its_commits() {
    let table = lived_in(&[], &[]);
    let expected = summary(&table);
    table.write_compaction(1, 3, &table.compacted(1, 3));
    delete_commits(&table, 2..=2);
    assert_eq!(summary(&table), expected);
}

#[test]
fn the_latest_protocol_metadata_and_transaction_win() {
    let protocol = Protocol::with_features(&["domainMetadata", "appendOnly"]);
    let table =
        then(lived_in(&[], &[("old", "1")]), [protocol.clone().into(), keyed(&[("new", "2")]).into(), txn("app", 1)]);
    let snapshot = latest(&table).unwrap();
    assert_eq!((snapshot.protocol(), snapshot.metadata()), (&protocol, &keyed(&[("new", "2")])));
    assert_eq!(snapshot.transactions().map(|txn| txn.version).collect::<Vec<_>>(), [1]);
}

#[test]
fn removed_domains_leave_the_snapshot() {
    let table = then(lived_in(&[], &[]), [domain("mine", "{}", true), domain("delta.unheard-of", "x", false)]);
    assert_eq!(
        latest(&table).unwrap().domains().map(|it| it.domain.as_str()).collect::<Vec<_>>(),
        ["delta.unheard-of"]
    );
}

#[test]
fn a_file_is_told_apart_by_its_deletion_vector() {
    for add_first in [true, false] {
        let mut table = with_vectors();
        let old = append(&mut table, "a.parquet", &ints(&[1, 2]));
        let mut actions = [old.removal(0).into(), table.delete_rows(&old, &[0], VectorStorage::Inline).into()];
        actions.rotate_left(usize::from(add_first));
        table.commit(actions);
        assert_eq!((rows(&table), latest(&table).unwrap().tombstones().count()), (ints(&[2]), 1));
    }
}

#[test]
fn adding_a_file_again_replaces_its_action() {
    let mut table = plain();
    let again = Add { stats: None, ..append(&mut table, "a.parquet", &ints(&[1])) };
    table.commit([again.clone().into()]);
    assert_eq!(latest(&table).unwrap().files().collect::<Vec<_>>(), [("a.parquet", &again)]);
}

#[test]
fn unknown_actions_fields_and_files_are_ignored() {
    let table = holding(plain(), &ints(&[1]));
    let lines = "{\"teleport\":{\"to\":[1]}}\r\n\n{\"commitInfo\":[7]}\n{\"txn\":{\"appId\":\"a\",\"version\":1,\"mood\":null}}";
    table.put(&TableBuilder::commit_path(2), lines);
    for stray in [".00000000000000000002.json.crc", "notes.txt", "_staged_commits/00000000000000000003.1.json"] {
        table.put(&format!("_delta_log/{stray}"), "rubbish");
    }
    let snapshot = latest(&table).unwrap();
    assert_eq!((snapshot.version(), snapshot.transactions().count(), rows(&table)), (2, 1, ints(&[1])));
    assert_eq!(report(&table).breaches, []);
}

#[test]
fn unknown_features_are_refused_by_name() {
    let refusal = |protocol| match latest(&TableBuilder::create(protocol, keyed(&[]))) {
        Err(Error::Unsupported { feature }) => Some(feature),
        other => other.map(|_| None).unwrap(),
    };
    let unknown =
        Protocol { reader_features: Some(vec!["teleport".into()]), ..Protocol::with_features(&["v2Checkpoint"]) };
    assert_eq!(refusal(unknown).unwrap(), "teleport");
    assert_eq!(refusal(Protocol::legacy(4, 7)).unwrap(), "reader version 4");
    assert_eq!(refusal(Protocol::with_features(&["catalogManaged"])).unwrap(), "catalogManaged");
    assert_eq!(refusal(Protocol::with_features(&["vacuumProtocolCheck", "forWritersOnly"])), None);
}

#[test]
fn commit_times_come_from_files_and_then_from_commits() {
    let mut table = featured(&["inCommitTimestamp"], &[]);
    let created = table.now;
    table.now -= 5000;
    table.commit([txn("a", 1)]);
    let properties = [("delta.enableInCommitTimestamps", "true"), ("delta.inCommitTimestampEnablementVersion", "2")];
    table.commit([commit_info(json!({"inCommitTimestamp": created + 77})), keyed(&properties).into()]);
    table.checkpoint(Classic, 0);
    let log = Table::open(table.storage()).unwrap();
    assert_eq!(
        log.commit_timestamps().unwrap().into_values().collect::<Vec<_>>(),
        [created, created + 1, created + 77]
    );
    assert_eq!(log.latest().unwrap().timestamp(), Some(created + 77));
}
