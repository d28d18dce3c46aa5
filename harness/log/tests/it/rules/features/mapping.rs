//! Column mapping.

use deltacheck_log::Column;
use deltacheck_log::actions::{Add, Metadata, Protocol};

use crate::rules::{Case, pick};
use crate::tables::*;

fn mapped(mode: &str, max_id: &str, columns: &[Column]) -> Metadata {
    metadata(columns, &[], &[("delta.columnMapping.mode", mode), ("delta.columnMapping.maxColumnId", max_id)])
}

fn create(mode: &str, max_id: &str, columns: &[Column]) -> TableBuilder {
    TableBuilder::create(Protocol::legacy(2, 5), mapped(mode, max_id, columns))
}

fn key() -> Column {
    long("k").mapped(1, "col-1")
}

fn storing(mode: &str, stored: Column, stats: &str) -> TableBuilder {
    let table = create(mode, "1", &[key()]);
    let add =
        Add { stats: Some(stats.to_owned()), ..table.raw_file("a.parquet", parquet_bytes(&[stored], &ints(&[1]))) };
    then(table, [add.into()])
}

/// Drops the second column, and then adds this one.
fn replacing_with(column: Column) -> TableBuilder {
    let table =
        then(create("name", "2", &[key(), long("j").mapped(2, "col-2")]), [mapped("name", "2", &[key()]).into()]);
    then(table, [mapped("name", "3", &[key(), column]).into()])
}

pub const CASES: &[Case] = &[
    ("mapping.mode", |broken| create(pick(broken, "position", "name"), "1", &[key()])),
    ("mapping.every-column", |broken| create("name", "1", &[pick(broken, long("k"), key())])),
    ("mapping.distinct", |broken| create("id", "2", &[key(), long("j").mapped(pick(broken, 1, 2), "col-2")])),
    ("mapping.distinct", |broken| create("id", "2", &[key(), long("j").mapped(2, pick(broken, "col-1", "col-2"))])),
    ("mapping.never-reused", |broken| replacing_with(long("j").mapped(3, pick(broken, "col-2", "col-3")))),
    ("mapping.never-reused", |broken| replacing_with(long("j").mapped(pick(broken, 2, 3), "col-3"))),
    ("mapping.max-column-id", |broken| create("name", pick(broken, "0", "1"), &[key()])),
    ("mapping.max-column-id", |broken| {
        then(create("name", "5", &[key()]), [mapped("name", pick(broken, "4", "6"), &[key()]).into()])
    }),
    ("mapping.physical-names", |broken| storing("name", pick(broken, long("k"), key()), "{}")),
    ("mapping.field-ids", |broken| storing("id", long("k").mapped(pick(broken, 2, 1), "col-1"), "{}")),
    ("mapping.field-ids-by-name", |broken| storing("name", pick(broken, long("col-1"), key()), "{}")),
    ("mapping.statistics-names", |broken| {
        storing("name", key(), pick(broken, r#"{"minValues":{"k":1}}"#, r#"{"minValues":{"col-1":1}}"#))
    }),
];
