use deltalake::datafusion::prelude::{col, lit};

use super::table::*;

#[tokio::test(flavor = "multi_thread")]
async fn merge_leaves_generated_null() {
    let merge = merge(&create(&["a integer", "b integer as a"]).await, "(0, 0)", "false").await;
    assert_fails(
        merge.when_not_matched_insert(|insert| insert.set("a", "0")).unwrap().await,
        "failed validation check",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn update_leaves_generated_stale() {
    assert_fails(
        update(&filled(&["a integer", "b integer as a"], "(0, 0)").await, "a", "1").await,
        "failed validation check",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn generated_column_reparses_names() {
    let table = create(&["g long as 0", "Key long"]).await;
    assert_fails(write(&table, r#"1 AS "Key""#).await.await, "No field named key");
}

#[tokio::test(flavor = "multi_thread")]
async fn same_constraint_added_twice() {
    let table = create(&["a long"]).await.add_constraint().with_constraint("c", "a > 0").await.unwrap();
    assert!(table.add_constraint().with_constraint("c", "a > 0").await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn constraint_loses_brackets() {
    let add = create(&["a long"]).await.add_constraint().with_constraint("c", "(a IS NOT DISTINCT FROM 0) OR a = 0");
    assert_fails(add.await, "Cannot infer common argument type");
    let add = filled(&["a boolean"], "(NULL)").await.add_constraint().with_constraint("c", "(a = false) IS NULL");
    assert_fails(add.await, "failed validation check");
    let add = filled(&["a long"], "(2)").await.add_constraint().with_constraint("c", "-(a + 1) < -2");
    assert_fails(add.await, "failed validation check");
}

#[tokio::test(flavor = "multi_thread")]
async fn constraint_loses_literal_type() {
    let add = create(&["a double"]).await.add_constraint().with_constraint("c", format!("a <> {NAN}"));
    assert_fails(add.await, "No field named");
    // Right: it is refused, since the row has that very value.
    let add = filled(&["a float"], "(0.1)").await.add_constraint().with_constraint("c", "a > CAST(0.1 AS FLOAT)");
    assert!(add.await.is_ok());
    let add = create(&["a float"]).await.add_constraint().with_constraint("c", "CAST(NULL AS BOOLEAN)");
    assert_fails(add.await, "must return boolean values");
}

#[tokio::test(flavor = "multi_thread")]
async fn constraint_in_prints_plan() {
    let add = create(&["a long"]).await.add_constraint().with_constraint("c", "a + 1 IN (1, 2, 3, 4)");
    assert_fails(add.await, "Invalid function 'int64'");
    let add = create(&["a-b long"]).await.add_constraint().with_constraint("c", r#""a-b" IN (1, 2, 3, 4)"#);
    assert_fails(add.await, "No field named a");
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_reads_missing_generated_column() {
    let merge = merge_from(&create(&["a long", "b long as a"]).await, "0 AS a", "t.b = s.b").await;
    assert!(merge.when_matched_delete(|delete| delete).unwrap().await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn generated_field_of_field() {
    let nested = format!("a {}", STRUCT.replace(r#""long""#, STRUCT));
    let table = create(&["d long as a.a.a", &nested, "c long"]).await;
    let merge = merge_from(&table, "named_struct('a', named_struct('a', 0)) AS a, 0 AS c", "false").await;
    assert_fails(merge.when_not_matched_insert(|insert| insert.set("c", "0")).unwrap().await, "duplicate unqualified");
}

#[tokio::test(flavor = "multi_thread")]
async fn replace_where_beside_constraint() {
    let table = create(&["a integer"]).await.add_constraint().with_constraint("c", "a < 0").await.unwrap();
    assert_fails(overwrite(&table, "(-1)").await.with_replace_where(col("a").lt(lit(0))).await, "Uncomparable values");
    // The two constants are of different types, and so are taken to differ.
    let table = create(&["a integer"]).await.add_constraint().with_constraint("c", "a = 1").await.unwrap();
    assert_fails(overwrite(&table, "(1)").await.with_replace_where(col("a").eq(lit(1))).await, "Boolean(false)");
}
