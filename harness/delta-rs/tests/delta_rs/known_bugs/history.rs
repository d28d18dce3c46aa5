use std::sync::Arc;
use std::time::Duration;

use deltalake::logstore::object_store::ObjectStoreExt;
use deltalake::operations::vacuum::Clock;

use super::table::*;

#[tokio::test(flavor = "multi_thread")]
async fn change_files_counted() {
    let table = filled(&["k integer", CHANGE_FEED], "(0)").await;
    // Right: none, since no row is left.
    assert_eq!(table.delete().with_predicate("k = 0").await.unwrap().1.num_added_files, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn change_feed_read_while_off() {
    assert_eq!(changes(&filled(&["k integer"], "(0)").await, 1).await.unwrap(), ["0,insert,1"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn time_out_of_range_is_clamped() {
    let mut table = filled(&["k integer"], "(0)").await;
    table.load_with_datetime("2000-01-01T00:00:00Z".parse().unwrap()).await.unwrap();
    assert_eq!(table.version(), Some(0));
}

#[tokio::test(flavor = "multi_thread")]
async fn convert_decodes_paths() {
    let table = convert("p=a%2Fb/part-0.parquet", "0 AS k", &["p"]).await.unwrap();
    // Right: it reads, since the log has p=a%252Fb.
    assert!(query(&table, "SELECT * FROM t").await.is_err());
}

#[tokio::test(flavor = "multi_thread")]
async fn restore_ignores_append_only() {
    let table = filled(&["k integer", "delta.appendOnly"], "(0)").await;
    assert!(rows(&table.restore().with_version_to_restore(0).await.unwrap().0).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn change_feed_required_field() {
    let table = create(&[&format!("x {}", STRUCT.replace("true", "false")), CHANGE_FEED]).await;
    let table = write(&table, "named_struct('a', 0) AS x").await.await.unwrap();
    assert_fails(changes(&table, 0).await, "Cannot cast nullable struct field");
}

#[tokio::test(flavor = "multi_thread")]
async fn vacuum_obeys_old_tombstone() {
    #[derive(Debug)]
    struct Fixed(i64);
    impl Clock for Fixed {
        fn current_timestamp_millis(&self) -> i64 {
            self.0
        }
    }
    let table = delete(&filled(&["k integer"], "(0)").await, "k = 0").await.unwrap();
    tokio::time::sleep(Duration::from_millis(5)).await;
    let week_later = Fixed(chrono::Utc::now().timestamp_millis() - 2 + 7 * 24 * 3_600_000);
    let table = delete(&table.restore().with_version_to_restore(1).await.unwrap().0, "k = 0").await.unwrap();
    // Right: none, since the file's latest removal is less than a week old.
    assert_eq!(table.vacuum().with_clock(Arc::new(week_later)).await.unwrap().1.files_deleted.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn change_feed_by_time_starts_at_zero() {
    let table = filled(&["k integer", CHANGE_FEED], "(0)").await;
    deltalake::checkpoints::create_checkpoint(&table, None).await.unwrap();
    table.object_store().delete(&format!("_delta_log/{:020}.json", 0).into()).await.unwrap();
    tokio::time::sleep(Duration::from_millis(5)).await;
    let start = chrono::Utc::now();
    let table = append(&table, "(1)").await.unwrap();
    assert_eq!(changes(&table, 2).await.unwrap(), ["1,insert,2"]);
    let by_time = table.clone().scan_cdf().with_starting_timestamp(start);
    assert_fails(feed(&table, by_time).await, "Invalid table version: 0");
}
