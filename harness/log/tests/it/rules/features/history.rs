//! Append-only tables, row tracking, in-commit timestamps, clustering and catalogs.

use deltacheck_log::actions::{Action, Add, Protocol};
use deltacheck_model::Value;
use serde_json::json;

use crate::rules::{Case, pick};
use crate::tables::*;

const TRACKING: [&str; 2] = ["rowTracking", "domainMetadata"];
const TIMESTAMPS: (&str, &str) = ("delta.enableInCommitTimestamps", "true");

fn tracking_properties<'a>(id_column: &'a str, suspended: &'a str) -> [(&'a str, &'a str); 4] {
    [
        ("delta.enableRowTracking", "true"),
        ("delta.rowTrackingSuspended", suspended),
        ("delta.rowTracking.materializedRowIdColumnName", id_column),
        ("delta.rowTracking.materializedRowCommitVersionColumnName", "_version"),
    ]
}

fn mark(highest: i64) -> Action {
    domain("delta.rowTracking", &json!({"rowIdHighWaterMark": highest}).to_string(), false)
}

/// Has the row ids 0 and 1, and then adds a file of one row, which may keep an older id.
fn tracked(path: &str, ids: Option<(i64, i64)>, highest: i64, kept_id: Value) -> TableBuilder {
    let mut table = featured(&TRACKING, &tracking_properties("_id", "false"));
    let first = Add {
        base_row_id: Some(0),
        default_row_commit_version: Some(1),
        ..table.data_file("a.parquet", &ints(&[1, 2]))
    };
    table.commit([first.clone().into(), mark(1)]);
    let bytes = parquet_bytes(&[long("k"), long("_id")], &[vec![Value::Int(3), kept_id]]);
    let second = if path == first.path { first } else { table.raw_file(path, bytes) };
    let (base_row_id, default_row_commit_version) = ids.unzip();
    then(table, [Add { base_row_id, default_row_commit_version, ..second }.into(), mark(highest)])
}

fn stamp(timestamp: i64) -> Action {
    commit_info(json!({"inCommitTimestamp": timestamp}))
}

fn stamped(features: &[&str], first: Action, properties: &[(&str, &str)]) -> TableBuilder {
    let protocol = Protocol::with_features(&[features, &["inCommitTimestamp"]].concat());
    then(TableBuilder::default(), [first, protocol.into(), keyed(properties).into()])
}

fn clustered(partitions: &[&str], column: &str) -> TableBuilder {
    let protocol = Protocol::with_features(&["clustering", "domainMetadata"]);
    let columns = domain("delta.clustering", &json!({"clusteringColumns": [[column]]}).to_string(), false);
    then(TableBuilder::default(), [protocol.into(), metadata(&[long("k"), long("p")], partitions, &[]).into(), columns])
}

pub const CASES: &[Case] = &[
    ("append-only.keeps-rows", |broken| {
        let mut table = featured(&["appendOnly"], &[("delta.appendOnly", pick(broken, "true", "false"))]);
        let add = append(&mut table, "a.parquet", &ints(&[1]));
        then(table, [add.removal(0).into()])
    }),
    ("row-tracking.assigned", |broken| tracked("b.parquet", pick(broken, None, Some((2, 2))), 2, Value::Null)),
    ("row-tracking.assigned", |broken| {
        let table = pick(broken, holding(plain(), &ints(&[1])), plain());
        then(table, [Protocol::with_features(&TRACKING).into(), keyed(&tracking_properties("_id", "false")).into()])
    }),
    ("row-tracking.fresh-ids", |broken| tracked("b.parquet", Some((pick(broken, 1, 2), 2)), 2, Value::Null)),
    ("row-tracking.high-water-mark", |broken| tracked("b.parquet", Some((2, 2)), pick(broken, 1, 2), Value::Null)),
    ("row-tracking.commit-version", |broken| tracked("b.parquet", Some((2, pick(broken, 1, 2))), 2, Value::Null)),
    ("row-tracking.kept", |broken| tracked("a.parquet", Some((pick(broken, 2, 0), 1)), 3, Value::Null)),
    ("row-tracking.stable-ids", |broken| tracked("b.parquet", Some((3, 2)), 3, Value::Int(pick(broken, 1, 2)))),
    ("row-tracking.hidden-columns", |broken| {
        featured(&TRACKING, &tracking_properties(pick(broken, "k", "_id"), "false"))
    }),
    ("row-tracking.not-suspended", |broken| {
        featured(&TRACKING, &tracking_properties("_id", pick(broken, "true", "false")))
    }),
    ("ict.present", |broken| stamped(&[], pick(broken, commit_info(json!({})), stamp(5)), &[TIMESTAMPS])),
    ("ict.first-action", |broken| {
        then(stamped(&[], stamp(5), &[TIMESTAMPS]), pick(broken, [txn("a", 1), stamp(6)], [stamp(6), txn("a", 1)]))
    }),
    ("ict.increases", |broken| then(stamped(&[], stamp(5), &[TIMESTAMPS]), [stamp(pick(broken, 5, 6))])),
    ("ict.enablement", |broken| {
        let version = ("delta.inCommitTimestampEnablementVersion", pick(broken, "0", "1"));
        let metadata = keyed(&[TIMESTAMPS, version, ("delta.inCommitTimestampEnablementTimestamp", "6")]);
        then(featured(&["inCommitTimestamp"], &[]), [stamp(6), metadata.into()])
    }),
    ("catalog.in-commit-timestamps", |broken| {
        stamped(
            &["catalogManaged"],
            commit_info(json!({"inCommitTimestamp": 5, "txnId": "a"})),
            pick(broken, &[], &[TIMESTAMPS]),
        )
    }),
    ("catalog.transaction-id", |broken| {
        stamped(
            &["catalogManaged"],
            commit_info(json!({"inCommitTimestamp": 5, "txnId": (!broken).then_some("a")})),
            &[TIMESTAMPS],
        )
    }),
    ("clustering.not-partitioned", |broken| clustered(pick(broken, &["p"], &[]), "k")),
    ("clustering.columns", |broken| clustered(&[], pick(broken, "x", "k"))),
    ("clustering.statistics", |broken| {
        let table = clustered(&[], "k");
        let mut add = table.data_file("a.parquet", &[vec![Value::Int(1), Value::Int(2)]]);
        add.stats.take_if(|_| broken);
        then(table, [add.into()])
    }),
];
