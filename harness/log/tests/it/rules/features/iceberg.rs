//! Iceberg compatibility.

use deltacheck_log::Column;
use deltacheck_log::actions::{Add, Metadata, Protocol};
use deltacheck_model::{DataType, Value};
use serde_json::json;

use crate::rules::{Case, pick};
use crate::tables::*;

const V1: &str = "delta.enableIcebergCompatV1";
const V2: &str = "delta.enableIcebergCompatV2";

/// The columns `k` and `c`, with these properties true.
fn described(switches: &[&str], second: &Column, partitions: &[&str]) -> Metadata {
    let mut properties = vec![("delta.columnMapping.mode", "name"), ("delta.columnMapping.maxColumnId", "9")];
    properties.extend(switches.iter().map(|key| (*key, "true")));
    metadata(&[key(), second.clone()], partitions, &properties)
}

fn create(extra_features: &[&str], metadata: Metadata) -> TableBuilder {
    let features = [&["columnMapping", "icebergCompatV1", "icebergCompatV2"], extra_features].concat();
    TableBuilder::create(Protocol::with_features(&features), metadata)
}

fn key() -> Column {
    long("k").mapped(1, "col-1")
}

fn second(data_type: DataType) -> Column {
    Column::new("c", &data_type).mapped(2, "col-2")
}

fn number() -> Column {
    second(DataType::Long)
}

fn list(element_id: i32) -> Column {
    second(array_of(DataType::Long, true))
        .with_metadata("delta.columnMapping.nested.ids", json!({"col-2.element": element_id}))
}

/// Adds a file of one row, in partition 1 if the table has partitions.
fn storing(metadata: Metadata, bytes: Vec<u8>, stats: &str) -> TableBuilder {
    let partition_values = Some(metadata.partition_columns.iter().flatten().map(|_| ("col-2", "1")).collect());
    let table = create(&[], metadata);
    let add = Add { stats: Some(stats.to_owned()), partition_values, ..table.raw_file("a.parquet", bytes) };
    then(table, [add.into()])
}

fn ones(columns: &[Column]) -> Vec<u8> {
    parquet_bytes(columns, &[vec![Value::Int(1); columns.len()]])
}

const COUNTED: &str = r#"{"numRecords":1}"#;

pub const CASES: &[Case] = &[
    ("iceberg.column-mapping", |broken| {
        create(&[], pick(broken, keyed(&[(V2, "true")]), described(&[V2], &number(), &[])))
    }),
    ("iceberg.one-version", |broken| create(&[], described(pick(broken, &[V1, V2], &[V1]), &number(), &[]))),
    ("iceberg.no-deletion-vectors", |broken| {
        create(&["deletionVectors"], described(&[pick(broken, V1, V2)], &number(), &[]))
    }),
    ("iceberg.types", |broken| create(&[], described(&[pick(broken, V1, V2)], &list(3), &[]))),
    ("iceberg.type-changes", |broken| {
        let changes = json!([{"fromType": pick(broken, "integer", "float"), "toType": "double"}]);
        create(
            &["typeWidening"],
            described(&[V2], &second(DataType::Double).with_metadata("delta.typeChanges", changes), &[]),
        )
    }),
    ("iceberg.nested-ids", |broken| create(&[], described(&[V2], &list(pick(broken, 1, 3)), &[]))),
    ("iceberg.nested-ids", |broken| {
        storing(
            described(&[V2], &list(3), &[]),
            parquet_bytes(&[list(pick(broken, 4, 3))], &[vec![Value::Null]]),
            COUNTED,
        )
    }),
    ("iceberg.same-partitioning", |broken| {
        then(
            create(&[], described(&[V2], &number(), &["c"])),
            [described(&[V2], &number(), &[pick(broken, "k", "c")]).into()],
        )
    }),
    ("iceberg.num-records", |broken| {
        storing(described(&[V2], &number(), &[]), ones(&[key()]), pick(broken, "{}", COUNTED))
    }),
    ("iceberg.partition-columns-stored", |broken| {
        storing(described(&[V2], &number(), &["c"]), ones(&[key(), number()][..pick(broken, 1, 2)]), COUNTED)
    }),
    ("iceberg.partition-columns-stored", |broken| {
        storing(described(&[pick(broken, V1, V2)], &number(), &["c"]), ones(&[number(), key()]), COUNTED)
    }),
    ("iceberg.int64-timestamps", |broken| {
        let bytes = legacy_parquet("message m { required int96 col-2 = 2; }");
        storing(described(&[pick(broken, V2, V1)], &second(DataType::Timestamp), &[]), bytes, COUNTED)
    }),
];
