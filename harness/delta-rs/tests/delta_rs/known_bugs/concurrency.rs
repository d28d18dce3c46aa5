//! A table's handle keeps its snapshot, so two uses of one handle are two writers.

use super::table::*;

#[tokio::test(flavor = "multi_thread")]
async fn overwrite_misses_new_files() {
    let table = create(&["k integer"]).await;
    overwrite(&table, "(1)").await.await.unwrap();
    overwrite(&table, "(2)").await.await.unwrap();
    // Right: 2 alone, or a conflict.
    assert_eq!(rows(&table).await, ["1", "2"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn stale_commit_spares_append() {
    let table = filled(&["k integer"], "(1)").await;
    append(&table, "(2)").await.unwrap();
    table.clone().delete().await.unwrap();
    assert_eq!(rows(&table).await, ["2"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn append_conflicts_with_delete() {
    let table = filled(&["k integer"], "(1)").await;
    table.clone().delete().await.unwrap();
    assert_fails(append(&table, "(2)").await, "deleted data this operation read");
}

#[tokio::test(flavor = "multi_thread")]
async fn conflict_check_reparses_predicate() {
    let table = create(&["x double"]).await;
    append(&table, "(1.0)").await.unwrap();
    let merge = merge(&table, "(CAST('Infinity' AS DOUBLE))", "t.x = s.x").await;
    assert_fails(merge.when_not_matched_insert(|insert| insert.set("x", "s.x")).unwrap().await, "No field named inf");
}

#[tokio::test(flavor = "multi_thread")]
#[should_panic(expected = "on a `None` value")]
async fn conflict_check_misses_physical_name() {
    let table = filled(&["k integer", "p integer partition", "delta.columnMapping.mode=name"], "(0, 0)").await;
    append(&table, "(0, 0)").await.unwrap();
    drop(delete(&table, "p = 0").await);
}
