//! What the kernel does, and what its API has no way to say.

use anyhow::{Context, Result};
use serde_json::{Value, json};

const CAPABILITIES: &[&str] = &[
    "filtered-read",
    "time-travel",
    "timestamp-travel",
    "change-feed",
    "mapped-maintenance",
    "create",
    "append",
    "overwrite",
    "transactions",
    "checkpoint",
    "add-columns",
    "drop-not-null",
    "alter-fields",
    "timestamp-ntz",
    "nested-types",
    "variant",
    "column-mapping",
    "change-data",
    "deletion-vectors",
    "in-commit-timestamps",
    "v2-checkpoints",
    "row-tracking",
    "clustering",
    "type-widening",
    "write-serializable",
    "clock",
    "foreign-files",
];

/// It refuses Delta's other properties at a CREATE. It takes any of the user's own, for which `team` stands.
const PROPERTIES: &[&str] = &[
    "delta.appendOnly",
    "delta.checkpoint.writeStatsAsJson",
    "delta.checkpoint.writeStatsAsStruct",
    "delta.checkpointInterval",
    "delta.checkpointPolicy",
    "delta.columnMapping.mode",
    "delta.dataSkippingNumIndexedCols",
    "delta.dataSkippingStatsColumns",
    "delta.deletedFileRetentionDuration",
    "delta.enableChangeDataFeed",
    "delta.enableDeletionVectors",
    "delta.enableExpiredLogCleanup",
    "delta.enableInCommitTimestamps",
    "delta.enableRowTracking",
    "delta.enableTypeWidening",
    "delta.logRetentionDuration",
    "delta.setTransactionRetentionDuration",
    "team",
];

pub fn hello() -> Result<Value> {
    let limit = |cannot: &str, step: &[&str], column: &[&str]| json!({ "cannot": cannot, "when": { "step": step, "column": column } });
    let steps = [
        limit(
            "match or convert rows to the table's schema",
            &["append|overwrite", "refusal:unknown-column|refusal:column-left-out"],
            &[],
        ),
        limit("match or convert rows to the table's schema", &["append|overwrite"], &["given:other-type"]),
        limit("overwrite while the change feed is on", &["overwrite", "property:delta.enableChangeDataFeed=true"], &[]),
        limit(
            "read the change feed once the schema has changed",
            &["changes", "after:new-schema|after:drop-not-null|after:alter-field"],
            &[],
        ),
        limit(
            "add a column whose type needs a table feature",
            &["add-columns|alter-field"],
            &["added|retyped", "type:variant|type:timestamp_ntz|contains:variant|contains:timestamp_ntz"],
        ),
        limit("change the clustering columns", &["cluster-by"], &[]),
        limit("widen a column", &["widen-column"], &[]),
    ];
    Ok(json!({
        "protocol": 1,
        "name": "kernel-rs",
        "version": version()?,
        "capabilities": CAPABILITIES,
        "limits": { "properties": PROPERTIES, "steps": steps },
        // The default engine compares as Arrow does.
        "float_order": { "nan_unordered": false, "signed_zeros": true },
        "losses": ["unmatched-rows"],
        "stores": ["s3", "s3a", "az", "abfs", "abfss", "gs"],
    }))
}

/// The crate does not tell its own version.
fn version() -> Result<&'static str> {
    let (_, entry) = include_str!("../Cargo.lock").split_once("name = \"delta_kernel\"\n").context("no kernel")?;
    entry.split('"').nth(1).context("no version in Cargo.lock")
}
