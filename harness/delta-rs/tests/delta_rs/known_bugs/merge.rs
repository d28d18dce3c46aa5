use super::table::*;

#[tokio::test(flavor = "multi_thread")]
async fn ambiguous_merge_accepted() {
    let merge = merge(&filled(&["k integer"], "(0)").await, "(0), (1)", "t.k <= s.k").await;
    assert!(merge.when_matched_delete(|delete| delete.predicate("s.k > 0")).unwrap().await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn unreachable_clause_accepted() {
    let merge = merge(&filled(&["k integer"], "(0)").await, "(0)", "t.k = s.k").await;
    assert!(
        merge.when_matched_delete(|delete| delete).unwrap().when_matched_delete(|delete| delete).unwrap().await.is_ok()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_source_in_list() {
    let merge = merge(&create(&["a integer", "b integer"]).await, "(1, 1)", "t.a = s.a AND s.b IN (1, 2, 3, 4)").await;
    assert_fails(merge.when_matched_delete(|delete| delete).unwrap().await, "No field named s.b");
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_clauses_share_a_type() {
    let table = filled(&["k integer", "v long"], "(1, 0), (2, 9007199254740993)").await;
    let merge = merge(&table, "(1, 0)", "t.k = s.k").await.when_matched_update(|update| update.update("v", "1.0"));
    // Right: row 2, which did not match, still ends in 3.
    assert_eq!(rows(&merge.unwrap().await.unwrap().0).await, ["1,1", "2,9007199254740992"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_change_feed_not_null() {
    let merge = merge(&create(&["k integer required", CHANGE_FEED]).await, "(0), (1)", "t.k = s.k").await;
    let merge = merge.when_not_matched_insert(|insert| insert.predicate("s.k = 0").set("k", "s.k"));
    assert_fails(merge.unwrap().await, "failed validation check");
}

#[tokio::test(flavor = "multi_thread")]
async fn source_in_by_source_clause() {
    let merge = merge(&filled(&["a integer"], "(1)").await, "(0)", "false").await;
    let merge = merge.when_not_matched_by_source_update(|update| update.update("a", "s.a"));
    assert_eq!(rows(&merge.unwrap().await.unwrap().0).await, ["NULL"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_evolution_needs_source_column() {
    let merge = merge_from(&create(&["a long", "b long"]).await, "0 AS a", "t.a = s.a").await.with_merge_schema(true);
    assert_fails(merge.when_matched_update(|update| update.update("b", "0")).unwrap().await, "No field named b");
}
