// Fails for as long as the bug is there: a title\u{a}import os
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;
use chrono::TimeDelta;
use deltalake::arrow::array::record_batch;
use deltalake::arrow::datatypes::{self as arrow_schema, DataType as Arrow, Field, Schema};
use deltalake::arrow::json::ReaderBuilder;
use deltalake::datafusion::common::test_util::batches_to_sort_string;
use deltalake::delta_datafusion::create_session;
use deltalake::kernel::transaction::CommitProperties;
use deltalake::operations::optimize::OptimizeType;
use deltalake::operations::vacuum::VacuumMode;
use deltalake::protocol::SaveMode;
use deltalake::{DataType, DeltaTableBuilder, FilterValue, StructField, checkpoints, open_table};
use deltalake::kernel::Transaction;

#[tokio::main(flavor = "multi_thread")]
pub async fn repro() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let url = deltalake::ensure_table_uri(folder.path().to_string_lossy())?;
    DeltaTableBuilder::from_url(url.clone())?.build()?.create().with_columns([StructField::not_null("k", DataType::INTEGER), StructField::nullable("v", DataType::INTEGER), StructField::nullable("p", DataType::STRING)]).with_partition_columns(["p"]).with_configuration([("delta.enableChangeDataFeed", Some("true"))]).await?;
    sleep(Duration::from_millis(20));
    let rows = record_batch!(("k", Int32, [1, 2]), ("v", Int32, [10, 20]), ("p", Utf8, ["a", "b"]))?;
    open_table(url.clone()).await?.write([rows]).with_commit_properties(CommitProperties::default().with_application_transaction(Transaction::new("app", 1))).await?;
    sleep(Duration::from_millis(20));
    let _: Result<(), Box<dyn std::error::Error>> = async {
        let schema = Arc::new(Schema::new(vec![Field::new("k", Arrow::Int32, true), Field::new("v", Arrow::Int32, true), Field::new("p", Arrow::Utf8, true)]));
        let rows = ReaderBuilder::new(schema).build(r#"{"k":null,"p":"a","v":0}"#.as_bytes())?.next().unwrap()?;
        open_table(url.clone()).await?.write([rows]).await?;
        Ok(())
    }
    .await;
    let rows = record_batch!(("k", Int32, [3]), ("v", Int32, [30]), ("p", Utf8, ["b"]))?;
    open_table(url.clone()).await?.write([rows]).with_save_mode(SaveMode::Overwrite).with_replace_where("p = 'b'").await?;
    open_table(url.clone()).await?.update().with_update("v", "v + 1").with_predicate("k = 1").await?;
    let rows = record_batch!(("k", Int32, [3, 4]), ("v", Int32, [31, 40]), ("p", Utf8, ["b", "a"]))?;
    let source = create_session().into_inner().read_batches([rows])?;
    let merge = open_table(url.clone()).await?.merge(source, "t.k = s.k").with_source_alias("s").with_target_alias("t");
    merge.when_matched_update(|clause| clause.predicate("s.v > 0").update("k", "s.k").update("v", "s.v").update("p", "s.p"))?.when_not_matched_insert(|clause| clause.set("k", "s.k").set("p", "s.p"))?.when_not_matched_by_source_delete(|clause| clause.predicate("t.k > 9"))?.await?;
    open_table(url.clone()).await?.optimize().with_type(OptimizeType::ZOrder(vec!["k".into()])).with_filters(&[("p", "in".parse().unwrap(), FilterValue::Set(vec!["a"]))]).await?;
    open_table(url.clone()).await?.restore().with_version_to_restore(1).await?;
    open_table(url.clone()).await?.add_columns().with_fields([StructField::nullable("w", DataType::INTEGER)]).await?;
    open_table(url.clone()).await?.add_constraint().with_constraint("small", "k < 100").await?;
    open_table(url.clone()).await?.set_tbl_properties().with_properties([("team".into(), "nobody".into())].into()).with_raise_if_not_exists(false).await?;
    let rows = record_batch!(("k", Int32, [5, 6]), ("v", Int32, [50, 60]), ("p", Utf8, ["c", "c"]), ("w", Int32, [1, 1]))?;
    open_table(url.clone()).await?.write([rows]).await?;
    checkpoints::create_checkpoint(&open_table(url.clone()).await?, None).await?;
    open_table(url.clone()).await?.vacuum().with_mode(VacuumMode::Full).with_retention_period(TimeDelta::hours(1)).with_enforce_retention_duration(false).await?;
    open_table(url.clone()).await?.delete().with_predicate("k = 5").await?;
    let session = create_session().into_inner();
    session.register_table("t", open_table(url.clone()).await?.table_provider().await?)?;
    let rows = session.sql("SELECT * FROM t").await?.collect().await?;
    let expected = record_batch!(("k", Int32, [1, 2, 6]), ("v", Int32, [10, 20, 60]), ("p", Utf8, ["a", "b", "c"]), ("w", Int32, [None, None, Some(1)]))?;
    assert_eq!(batches_to_sort_string(&rows), batches_to_sort_string(&[expected]));
    Ok(())
}
