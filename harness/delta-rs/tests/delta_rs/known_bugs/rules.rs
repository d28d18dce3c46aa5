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
}
