//! Tables as another writer may leave them. Each is the crate's own, with its latest commit edited.

use deltalake::DeltaTable;
use deltalake::logstore::object_store::{ObjectStoreExt, path::Path};
use deltalake::operations::optimize::OptimizeType;
use deltalake::operations::vacuum::VacuumMode;
use futures::StreamExt;
use serde_json::{Value, json};

use super::table::*;

async fn with_actions(table: &DeltaTable, edit: impl FnOnce(&mut Vec<Value>)) -> DeltaTable {
    let (store, path) = (table.object_store(), Path::from(format!("_delta_log/{:020}.json", table.version().unwrap())));
    let bytes = store.get(&path).await.unwrap().bytes().await.unwrap();
    let mut actions = serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap).collect();
    edit(&mut actions);
    store.put(&path, actions.iter().map(|action| format!("{action}\n")).collect::<String>().into()).await.unwrap();
    let mut table = DeltaTable::new(table.log_store());
    table.load().await.unwrap();
    table
}

async fn with_add(table: &DeltaTable, edit: impl FnMut(&mut Value)) -> DeltaTable {
    with_actions(table, |actions| actions.iter_mut().filter_map(|action| action.get_mut("add")).for_each(edit)).await
}

async fn with_absolute_path(table: &DeltaTable) -> DeltaTable {
    let root = table.log_store().root_url().clone();
    with_add(table, |add| add["path"] = json!(root.join(add["path"].as_str().unwrap()).unwrap().as_str())).await
}

#[tokio::test(flavor = "multi_thread")]
async fn bounds_tell_zeros_apart() {
    let table = filled(&["a double"], "(-0.0)").await;
    assert_eq!(matching(&table, "a = 0.0").await.unwrap().len(), 1);
    let stats = r#"{"numRecords":1,"minValues":{"a":-0.0},"maxValues":{"a":-0.0},"nullCount":{"a":0}}"#;
    assert!(matching(&with_add(&table, |add| add["stats"] = json!(stats)).await, "a = 0.0").await.unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn unknown_action_refused() {
    let table = filled(&["k integer", CHANGE_FEED], "(0)").await;
    let table = with_actions(&table, |actions| actions.push(json!({"futureAction": {}}))).await;
    assert_eq!(rows(&table).await, ["0"]);
    assert_fails(changes(&table, 0).await, "unknown variant");
}

#[tokio::test(flavor = "multi_thread")]
async fn respelled_file_stays() {
    let escape = |add: &mut Value| add["path"] = json!(add["path"].as_str().unwrap().replacen('p', "%70", 1));
    let table = with_add(&filled(&["k integer"], "(0)").await, escape).await;
    assert_fails(table.clone().optimize().with_type(OptimizeType::ZOrder(vec!["k".into()])).await, "missing files");
    assert_eq!(rows(&table.delete().await.unwrap().0).await, ["0"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn remove_respells_path() {
    let escape = |add: &mut Value| add["path"] = json!(add["path"].as_str().unwrap().replacen('p', "%70", 1));
    let table = with_add(&filled(&["k integer"], "(0)").await, escape).await;
    let log = table.delete().await.unwrap().0.log_store();
    assert!(String::from_utf8_lossy(&log.read_commit_entry(2).await.unwrap().unwrap()).contains(r#""path":"part-"#));
}

#[tokio::test(flavor = "multi_thread")]
async fn rule_in_spark_dialect() {
    let table = create(&["a binary", "b binary as CAST(a AS BINARY)"]).await;
    assert_fails(write(&table, "X'61' AS a").await.await, "Unsupported SQL type BINARY");
    let table = create(&["a long", "b double as CAST(1.0D AS DOUBLE)"]).await;
    assert_fails(write(&table, "0 AS a").await.await, "sql parser error");
}

#[tokio::test(flavor = "multi_thread")]
async fn change_feed_absolute_path() {
    let table = with_absolute_path(&filled(&["k integer", CHANGE_FEED], "(0)").await).await;
    assert_eq!(rows(&table).await, ["0"]);
    assert_fails(changes(&table, 0).await, "contained empty path segment");
}

#[tokio::test(flavor = "multi_thread")]
async fn vacuum_deletes_absolute_path() {
    let table = with_absolute_path(&filled(&["k integer"], "(0)").await).await;
    tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    let vacuum = table.vacuum().with_mode(VacuumMode::Full).with_retention_period(chrono::Duration::zero());
    assert_eq!(vacuum.with_enforce_retention_duration(false).await.unwrap().1.files_deleted.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn change_feed_empty_partition_value() {
    let table = filled(&["k integer", "p integer partition", CHANGE_FEED], "(0, NULL)").await;
    let table = with_add(&table, |add| add["partitionValues"]["p"] = json!("")).await;
    assert_eq!(rows(&table).await, ["0,NULL"]);
    assert_fails(changes(&table, 0).await, "column types must match schema types");
}

#[tokio::test(flavor = "multi_thread")]
async fn checkpoint_keeps_tombstone_tags() {
    let table = filled(&["k integer"], "(0)").await.delete().await.unwrap().0;
    let tag = |remove: &mut Value| remove["tags"] = json!({"a": "needless"});
    let table = with_actions(&table, |all| all.iter_mut().filter_map(|it| it.get_mut("remove")).for_each(tag)).await;
    deltalake::checkpoints::create_checkpoint(&table, None).await.unwrap();
    let file = table.object_store().get(&Path::from(format!("_delta_log/{:020}.checkpoint.parquet", 2))).await.unwrap();
    assert!(String::from_utf8_lossy(&file.bytes().await.unwrap()).contains("needless"));
}

#[tokio::test(flavor = "multi_thread")]
async fn history_needs_commit_info() {
    let table = filled(&["k integer"], "(0)").await;
    let table = with_actions(&table, |actions| actions.retain(|action| action.get("commitInfo").is_none())).await;
    assert_eq!(table.history(None).count().await, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn cleanup_trusts_unfinished_checkpoint() {
    let table = filled(&["k integer"], "(0)").await;
    let (store, log) = (table.object_store(), table.log_store());
    let part = Path::from(format!("_delta_log/{:020}.checkpoint.{:010}.{:010}.parquet", 1, 1, 2));
    store.put(&part, Vec::new().into()).await.unwrap();
    deltalake::checkpoints::cleanup_expired_logs_for(1, log.as_ref(), i64::MAX, None).await.unwrap();
    assert_fails(DeltaTable::new(log).load().await, "No table metadata or protocol");
}

#[tokio::test(flavor = "multi_thread")]
async fn restore_absolute_path() {
    let table = with_absolute_path(&filled(&["k integer"], "(0)").await).await.delete().await.unwrap().0;
    assert_fails(table.restore().with_version_to_restore(1).await, "contained empty path segment");
}
