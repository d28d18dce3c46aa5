use deltalake::DeltaTable;
use deltalake::arrow::array::RecordBatch;
use deltalake::arrow::datatypes::{DataType as Arrow, Field, Schema};
use deltalake::checkpoints::create_checkpoint;
use deltalake::kernel::{DataType, StructField};
use deltalake::operations::write::SchemaMode;
use deltalake::protocol::SaveMode;

use super::table::*;

#[tokio::test(flavor = "multi_thread")]
async fn add_required_column() {
    let table = filled(&["a integer"], "(0)").await;
    let table = table.add_columns().with_fields([StructField::not_null("b", DataType::INTEGER)]).await.unwrap();
    assert!(query(&table, "SELECT * FROM t").await.is_err());
}

#[tokio::test(flavor = "multi_thread")]
async fn add_required_column_to_empty_table() {
    let added = create(&["a integer"]).await.add_columns().with_fields([StructField::not_null("b", DataType::INTEGER)]);
    assert_eq!(columns(&added.await.unwrap()), ["a", "b!"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn struct_is_null_unknown_column() {
    let table = write(&create(&[&format!("x {STRUCT}")]).await, "named_struct('a', 0) AS x").await.await.unwrap();
    let replace = write(&table, "named_struct('a', 1) AS x").await.with_save_mode(SaveMode::Overwrite);
    assert_fails(replace.with_replace_where("x IS NOT NULL").await, "Predicate references unknown column");
}

#[tokio::test(flavor = "multi_thread")]
#[should_panic(expected = "but V2Checkpoint is not")]
async fn v2_checkpoint_feature_panics() {
    create(&["k integer", "delta.checkpointPolicy=v2", "delta.enableDeletionVectors"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn evolution_moves_partition_columns() {
    let write = write(&create(&["p long partition", "a long"]).await, "0 AS p, 0 AS a, 0 AS b").await;
    assert_eq!(columns(&write.with_schema_mode(SchemaMode::Merge).await.unwrap()), ["a", "p", "b"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn evolution_drops_not_null() {
    let write = write(&create(&["a long required"]).await, "0 AS a, 0 AS b").await;
    assert_eq!(columns(&write.with_schema_mode(SchemaMode::Merge).await.unwrap()), ["a", "b"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn nested_partition_column() {
    assert!(try_create(&["k integer", &format!("x {STRUCT} partition")]).await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn nullable_source_field() {
    let table = create(&[&format!("x {}", STRUCT.replace("true", "false").replace("long", "string"))]).await;
    assert_fails(write(&table, "named_struct('a', 'b') AS x").await.await, "Unsupported CAST from Struct");
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_evolution_changes_table_id() {
    let table = create(&["a long"]).await;
    let merge = merge_from(&table, "0 AS a, 0 AS b", "false").await.with_merge_schema(true);
    let merged = merge.when_not_matched_insert(|insert| insert.set("b", "s.b")).unwrap().await.unwrap().0;
    assert_ne!(merged.snapshot().unwrap().metadata().id(), table.snapshot().unwrap().metadata().id());
}

#[tokio::test(flavor = "multi_thread")]
async fn map_value_evolution_unreadable() {
    let map = format!(r#"m {{"type":"map","keyType":"long","valueType":{STRUCT},"valueContainsNull":true}}"#);
    let table = write(&create(&[&map]).await, "map([0], [named_struct('a', 0)]) AS m").await.await.unwrap();
    let evolve =
        write(&table, "map([0], [named_struct('a', 0, 'b', 0)]) AS m").await.with_schema_mode(SchemaMode::Merge);
    assert_fails(query(&evolve.await.unwrap(), "SELECT * FROM t").await, "Cannot cast column");
}

#[tokio::test(flavor = "multi_thread")]
async fn evolution_turns_variant_into_struct() {
    let table = create(&["v variant"]).await;
    let mut fields = table.snapshot().unwrap().snapshot().arrow_schema().fields().to_vec();
    fields.push(Field::new("a", Arrow::Int64, true).into());
    let evolve = table.write([RecordBatch::new_empty(Schema::new(fields).into())]).with_schema_mode(SchemaMode::Merge);
    let schema = evolve.await.unwrap().snapshot().unwrap().schema();
    assert!(matches!(schema.field("v").unwrap().data_type(), DataType::Struct(_)));
}

#[tokio::test(flavor = "multi_thread")]
async fn add_existing_column() {
    let add = create(&["a integer"]).await.add_columns().with_fields([StructField::nullable("a", DataType::INTEGER)]);
    assert!(add.await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn replacement_keeps_order() {
    let write = write(&create(&["a long", "b long"]).await, "0 AS b, 0 AS a").await.with_save_mode(SaveMode::Overwrite);
    assert_eq!(columns(&write.with_schema_mode(SchemaMode::Overwrite).await.unwrap()), ["a", "b"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn checkpoint_statistics_of_old_type() {
    let table = filled(&["a double", "delta.checkpoint.writeStatsAsStruct"], "(1.5)").await;
    create_checkpoint(&table, None).await.unwrap();
    let replace = write(&table, "0 AS a").await.with_save_mode(SaveMode::Overwrite);
    let table = replace.with_schema_mode(SchemaMode::Overwrite).await.unwrap();
    assert_fails(create_checkpoint(&table, None).await, "Incorrect datatype");
}

#[tokio::test(flavor = "multi_thread")]
async fn mapped_checkpoint_without_statistics() {
    let table =
        filled(&["a long", "delta.checkpoint.writeStatsAsJson=false", "delta.columnMapping.mode=name"], "(0)").await;
    create_checkpoint(&table, None).await.unwrap();
    let mut fresh = DeltaTable::new(table.log_store());
    fresh.load().await.unwrap();
    assert_fails(update(&fresh, "a", "1").await, "struct array with no fields");
}

#[tokio::test(flavor = "multi_thread")]
async fn merge_evolution_omits_feature() {
    let table = create(&["a long"]).await;
    let source = "0 AS a, arrow_cast(0, 'Timestamp(Microsecond, None)') AS b";
    let merge = merge_from(&table, source, "false").await.with_merge_schema(true);
    assert_fails(merge.when_not_matched_insert(|insert| insert.set("b", "s.b")).unwrap().await, "timestampNtz");
    assert_fails(query(&table, "SELECT * FROM t").await, "timestampNtz");
}

#[tokio::test(flavor = "multi_thread")]
async fn max_column_id_settable() {
    let table = create(&["a long", "b long", "delta.columnMapping.mode=name"]).await;
    let key = "delta.columnMapping.maxColumnId";
    let set = table.set_tbl_properties().with_raise_if_not_exists(false);
    let table = set.with_properties([(key.into(), "1".into())].into()).await.unwrap();
    assert_eq!(table.snapshot().unwrap().metadata().configuration()[key], "1");
}
