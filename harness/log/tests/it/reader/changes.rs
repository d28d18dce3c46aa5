//! The change feed.

use deltacheck_log::ChangeKind::{self, Delete, Insert, UpdatePostimage, UpdatePreimage};
use deltacheck_log::Table;
use deltacheck_log::actions::{Add, Protocol, Remove};
use deltacheck_model::{Row, Value};

use crate::tables::*;

fn feed(table: &TableBuilder, version: u64) -> Vec<(ChangeKind, Row)> {
    Table::open(table.storage()).unwrap().changes(version..=version).unwrap().remove(0).rows
}

fn change(kind: ChangeKind, value: i64) -> (ChangeKind, Row) {
    (kind, vec![Value::Int(value)])
}

#[test]
fn the_feed_prefers_change_files() {
    let mut table = featured(&["changeDataFeed"], &[("delta.enableChangeDataFeed", "true")]);
    let old = append(&mut table, "a.parquet", &ints(&[1, 2]));
    let update = [change(UpdatePreimage, 2), change(UpdatePostimage, 3)];
    let new = table.data_file("b.parquet", &ints(&[1, 3]));
    table.commit([
        old.removal(0).into(),
        new.clone().into(),
        table.change_file("_change_data/c.parquet", &update).into(),
    ]);
    let moved = Add { data_change: Some(false), ..table.data_file("c.parquet", &ints(&[3, 1])) };
    table.commit([Remove { data_change: Some(false), ..new.removal(0) }.into(), moved.into()]);

    let changes = Table::open(table.storage()).unwrap().changes(1..=3).unwrap();
    let rows: Vec<_> = changes.iter().map(|it| it.rows.clone()).collect();
    assert_eq!(rows, [vec![change(Insert, 1), change(Insert, 2)], update.to_vec(), Vec::new()]);
    assert_eq!((changes[2].version, changes[2].timestamp, changes[2].enabled), (3, table.now, true));
}

#[test]
fn a_new_deletion_vector_changes_only_the_rows_that_differ() {
    let mut table = with_vectors();
    let file = table.data_file("a.parquet", &ints(&[10, 11, 12, 13]));
    let (old, new) = (
        table.delete_rows(&file, &[0, 1], VectorStorage::Inline),
        table.delete_rows(&file, &[1, 2], VectorStorage::Relative),
    );
    table.commit([old.clone().into()]);
    table.commit([old.removal(0).into(), new.into()]);
    assert_eq!(feed(&table, 2), [change(Insert, 10), change(Delete, 12)]);
}

#[test]
fn a_bare_remove_takes_its_partition_from_the_add() {
    let mut table = TableBuilder::create(Protocol::legacy(1, 4), metadata(&[long("k"), long("p")], &["p"], &[]));
    let row = vec![Value::Int(1), Value::Int(5)];
    let path = append(&mut table, "a.parquet", std::slice::from_ref(&row)).path;
    table.commit([Remove { path, data_change: Some(true), ..Remove::default() }.into()]);
    assert_eq!(feed(&table, 2), [(Delete, row)]);
}
