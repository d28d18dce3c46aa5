//! Short ways to make, fill and read a table with `deltalake`.

use deltalake::arrow::array::RecordBatch;
use deltalake::arrow::util::display::{ArrayFormatter, FormatOptions};
use deltalake::datafusion::prelude::DataFrame;
use deltalake::delta_datafusion::create_session;
use deltalake::kernel::{DataType, StructField};
use deltalake::operations::merge::MergeBuilder;
use deltalake::operations::write::WriteBuilder;
use deltalake::protocol::SaveMode;
use deltalake::{DeltaResult, DeltaTable};

pub const NAN: &str = "CAST('NaN' AS DOUBLE)";
pub const CHANGE_FEED: &str = "delta.enableChangeDataFeed";

/// Columns are `name type`, then perhaps `required` or `partition`. Any other item is a property that is switched on.
pub async fn create(items: &[&str]) -> DeltaTable {
    let (columns, properties): (Vec<&str>, Vec<&str>) = items.iter().partition(|item| item.contains(' '));
    let name = |column: &str| column.split(' ').next().unwrap().to_owned();
    let field = |column: &&str| {
        let data_type: DataType = serde_json::from_value(column.split(' ').nth(1).into()).unwrap();
        StructField::new(name(column), data_type, !column.contains("required"))
    };
    DeltaTable::new_in_memory()
        .create()
        .with_columns(columns.iter().map(field))
        .with_partition_columns(columns.iter().filter(|column| column.contains("partition")).map(|column| name(column)))
        .with_configuration(properties.into_iter().map(|key| (key, Some("true"))))
        .await
        .unwrap()
}

/// `rows` is a VALUES list, in the table's columns and types.
pub async fn frame(table: &DeltaTable, rows: &str) -> DataFrame {
    let schema = table.snapshot().unwrap().snapshot().arrow_schema();
    let typed =
        schema.fields().iter().enumerate().map(|(place, field)| {
            format!("arrow_cast(column{}, '{}') AS {}", place + 1, field.data_type(), field.name())
        });
    let sql = format!("SELECT {} FROM (VALUES {rows})", typed.collect::<Vec<_>>().join(", "));
    create_session().into_inner().sql(&sql).await.unwrap()
}

pub async fn batches(table: &DeltaTable, rows: &str) -> Vec<RecordBatch> {
    frame(table, rows).await.collect().await.unwrap()
}

pub async fn append(table: &DeltaTable, rows: &str) -> DeltaResult<DeltaTable> {
    table.clone().write(batches(table, rows).await).await
}

pub async fn overwrite(table: &DeltaTable, rows: &str) -> WriteBuilder {
    table.clone().write(batches(table, rows).await).with_save_mode(SaveMode::Overwrite)
}

pub async fn filled(items: &[&str], rows: &str) -> DeltaTable {
    append(&create(items).await, rows).await.unwrap()
}

pub async fn merge(table: &DeltaTable, rows: &str, on: &str) -> MergeBuilder {
    table.clone().merge(frame(table, rows).await, on).with_target_alias("t").with_source_alias("s")
}

pub async fn delete(table: &DeltaTable, predicate: &str) -> DeltaResult<DeltaTable> {
    Ok(table.clone().delete().with_predicate(predicate).await?.0)
}

pub async fn update(table: &DeltaTable, column: &str, value: &str) -> DeltaResult<DeltaTable> {
    Ok(table.clone().update().with_update(column, value).await?.0)
}

pub fn shown(batches: &[RecordBatch]) -> Vec<String> {
    let options = FormatOptions::default().with_null("NULL");
    let row = |batch: &RecordBatch, index: usize| {
        let cells = batch
            .columns()
            .iter()
            .map(|array| ArrayFormatter::try_new(array, &options).unwrap().value(index).to_string());
        cells.collect::<Vec<_>>().join(",")
    };
    let mut rows: Vec<String> =
        batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |index| row(batch, index))).collect();
    rows.sort();
    rows
}

/// Runs SQL on the latest version, as the table `t`.
pub async fn query(table: &DeltaTable, sql: &str) -> DeltaResult<Vec<String>> {
    let mut table = table.clone();
    table.load().await?;
    let session = create_session().into_inner();
    table.update_datafusion_session(&session.state())?;
    session.register_table("t", table.table_provider().await?)?;
    Ok(shown(&session.sql(sql).await?.collect().await?))
}

pub async fn rows(table: &DeltaTable) -> Vec<String> {
    query(table, "SELECT * FROM t").await.unwrap()
}

pub async fn matching(table: &DeltaTable, predicate: &str) -> DeltaResult<Vec<String>> {
    query(table, &format!("SELECT * FROM t WHERE {predicate}")).await
}

/// The `add` of the latest commit.
pub async fn added(table: &DeltaTable) -> deltalake::kernel::Add {
    let commit = table.log_store().read_commit_entry(table.version().unwrap()).await.unwrap().unwrap();
    let mut actions = deltalake::logstore::get_actions(0, &commit).unwrap().into_iter();
    actions.find_map(|action| if let deltalake::kernel::Action::Add(add) = action { Some(add) } else { None }).unwrap()
}

#[track_caller]
pub fn assert_fails<T>(result: DeltaResult<T>, message: &str) {
    let error = result.err().expect("it succeeds").to_string();
    assert!(error.contains(message), "{error}");
}
