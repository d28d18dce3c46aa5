use std::sync::Arc;

use deltalake::DeltaTable;
use deltalake::arrow::array::{ArrayRef, Int32Array, RecordBatch};
use deltalake::kernel::DataType;
use deltalake::logstore::object_store::{ObjectStoreExt, path::Path};
use deltalake::operations::optimize::OptimizeType;
use deltalake::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use deltalake::protocol::SaveMode;

use super::table::*;

#[tokio::test(flavor = "multi_thread")]
async fn binary_partition_escaped() {
    // Right: 61. These are the six letters of its escape.
    assert_eq!(rows(&filled(&["k integer", "p binary partition"], "(1, X'61')").await).await, ["1,5c7530303631"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn empty_partition_value() {
    // Right: NULL.
    assert_eq!(rows(&filled(&["k integer", "p string partition"], "(1, '')").await).await, ["1,"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn hive_null_word_joins_null_partition() {
    let table = filled(&["k integer", "p string partition"], "(1, '__HIVE_DEFAULT_PARTITION__'), (2, NULL)").await;
    // Right: two.
    assert_eq!(query(&table, "SELECT COUNT(*) FROM (SELECT DISTINCT p FROM t)").await.unwrap(), ["1"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn column_left_out() {
    let table = create(&["a integer", "b integer"]).await;
    let only_b = batches(&table, "(1, 2)").await[0].project(&[1]).unwrap();
    assert_fails(table.write([only_b]).await, "number of fields does not match");
}

#[tokio::test(flavor = "multi_thread")]
async fn create_commits_bad_partitioning() {
    let place = DeltaTable::new_in_memory();
    let create = place.create().with_column("k", DataType::INTEGER, true, None);
    assert_fails(create.with_partition_columns(["nosuch"]).await, "not found in schema");
    // Right: no commit.
    assert!(place.log_store().read_commit_entry(0).await.unwrap().is_some());
}

#[tokio::test(flavor = "multi_thread")]
async fn replace_where_never_true() {
    let table = create(&["k integer"]).await;
    let no_rows = batches(&table, "(1)").await[0].slice(0, 0);
    let replace = table.write([no_rows]).with_save_mode(SaveMode::Overwrite).with_replace_where("false");
    assert_fails(replace.await, "validation check failed");
    let table = create(&["k integer"]).await.add_constraint().with_constraint("c", "false").await.unwrap();
    let no_rows = batches(&table, "(0)").await[0].slice(0, 0);
    assert_fails(table.write([no_rows]).await, "validation check failed with value");
}

#[tokio::test(flavor = "multi_thread")]
async fn replace_where_coalesce_partition() {
    let table = filled(&["k integer", "p integer required partition"], "(1, 1)").await;
    let column = |name| (name, Arc::new(Int32Array::from(vec![2])) as ArrayRef, true);
    let nullable = RecordBatch::try_from_iter_with_nullable([column("k"), column("p")]).unwrap();
    let replace = table.write([nullable]).with_save_mode(SaveMode::Overwrite).with_replace_where("COALESCE(p, 0) = 2");
    let table = replace.await.unwrap();
    // Right: (1, 1) stays.
    assert_eq!(rows(&table).await, ["2,2"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn division_by_zero() {
    assert_eq!(rows(&update(&filled(&["x double"], "(1.0)").await, "x", "x / 0").await.unwrap()).await, ["inf"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn integer_overflow_wraps() {
    let table = filled(&["k long"], "(9223372036854775807)").await;
    assert_eq!(rows(&update(&table, "k", "k + 1").await.unwrap()).await, ["-9223372036854775808"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn update_writes_wider_type() {
    let table = update(&filled(&["k integer"], "(1)").await, "k", "COALESCE(k, 0.5)").await.unwrap();
    let file = table.object_store().get(&Path::from(added(&table).await.path)).await.unwrap().bytes().await.unwrap();
    // Right: Int32.
    assert_eq!(
        ParquetRecordBatchReaderBuilder::try_new(file).unwrap().schema().field(0).data_type().to_string(),
        "Float64"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn change_feed_images_cancel() {
    let table = update(&filled(&["k integer", CHANGE_FEED], "(0), (1)").await, "k", "0").await.unwrap();
    let session = deltalake::delta_datafusion::create_session().into_inner();
    let feed = deltalake::delta_datafusion::DeltaCdfTableProvider::try_new(table.scan_cdf().with_starting_version(2));
    session.register_table("feed", Arc::new(feed.unwrap())).unwrap();
    let changes = session.sql("SELECT k, _change_type FROM feed").await.unwrap().collect().await.unwrap();
    // Right: a post-image of 0 as well.
    assert_eq!(shown(&changes), ["1,update_preimage"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn maximum_ignores_nan() {
    let statistics = added(&filled(&["x double"], &format!("({NAN}), (1.0)")).await).await.stats.unwrap();
    assert!(statistics.contains(r#""maxValues":{"x":1.0}"#), "{statistics}");
}

#[tokio::test(flavor = "multi_thread")]
async fn loose_bounds() {
    let statistics = added(&filled(&["s string"], &format!("('{}')", "a".repeat(65))).await).await.stats.unwrap();
    assert!(statistics.contains("aab\"") && !statistics.contains("tightBounds"), "{statistics}");
}

#[tokio::test(flavor = "multi_thread")]
async fn long_partition_folder_panics() {
    let folder = tempfile::tempdir().unwrap();
    let table = DeltaTable::try_from_url(url::Url::from_directory_path(folder.path()).unwrap()).await.unwrap();
    let create = table.create().with_column("k", DataType::INTEGER, true, None);
    let table = create.with_column("p", DataType::DOUBLE, true, None).with_partition_columns(["p"]).await.unwrap();
    let panics = watch_panics();
    assert_fails(append(&table, "(1, 1e300)").await, "File name too long");
    assert!(panics.recv_timeout(std::time::Duration::from_secs(60)).unwrap().contains("Already shut down"));
}

#[tokio::test(flavor = "multi_thread")]
async fn z_order_splits_name() {
    let optimize = create(&["a.b long"]).await.optimize().with_type(OptimizeType::ZOrder(vec!["a.b".to_owned()]));
    assert_fails(optimize.await, "Z-order column");
}
