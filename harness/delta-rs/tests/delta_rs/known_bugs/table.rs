//! Short ways to make, fill and read a table with `deltalake`.

use std::sync::{Arc, Mutex, mpsc};

use deltalake::arrow::array::RecordBatch;
use deltalake::arrow::util::display::{ArrayFormatter, FormatOptions};
use deltalake::datafusion::prelude::DataFrame;
use deltalake::delta_datafusion::{DeltaCdfTableProvider, create_session};
use deltalake::kernel::{DataType, StructField};
use deltalake::logstore::object_store::{ObjectStoreExt, path::Path};
use deltalake::operations::convert_to_delta::ConvertToDeltaBuilder;
use deltalake::operations::load_cdf::CdfLoadBuilder;
use deltalake::operations::merge::MergeBuilder;
use deltalake::operations::write::WriteBuilder;
use deltalake::parquet::arrow::ArrowWriter;
use deltalake::protocol::SaveMode;
use deltalake::{DeltaResult, DeltaTable};

pub const NAN: &str = "CAST('NaN' AS DOUBLE)";
pub const CHANGE_FEED: &str = "delta.enableChangeDataFeed";

pub const STRUCT: &str = r#"{"type":"struct","fields":[{"name":"a","type":"long","nullable":true,"metadata":{}}]}"#;

/// Columns are `name type`, then perhaps `required`, `partition`, or `as` and the expression that generates it. A type
/// may be JSON. Any other item is a property: `key=value`, or a key that is switched on.
pub async fn try_create(items: &[&str]) -> DeltaResult<DeltaTable> {
    let (columns, properties): (Vec<&str>, Vec<&str>) = items.iter().partition(|item| item.contains(' '));
    let name = |column: &str| column.split(' ').next().unwrap().to_owned();
    let field = |column: &&str| {
        let spelled = column.split(' ').nth(1).unwrap();
        let data_type: DataType =
            serde_json::from_value(spelled.parse().unwrap_or_else(|_| serde_json::json!(spelled))).unwrap();
        let generated = column.split_once(" as ").map(|(_, sql)| ("delta.generationExpression", sql));
        StructField::new(name(column), data_type, !column.contains("required")).with_metadata(generated)
    };
    let properties = properties.into_iter().map(|item| item.split_once('=').unwrap_or((item, "true")));
    DeltaTable::new_in_memory()
        .create()
        .with_columns(columns.iter().map(field))
        .with_partition_columns(columns.iter().filter(|column| column.contains("partition")).map(|column| name(column)))
        .with_configuration(properties.map(|(key, value)| (key, Some(value))))
        .await
}

pub async fn create(items: &[&str]) -> DeltaTable {
    try_create(items).await.unwrap()
}

/// Rows of any columns, each of them nullable.
pub async fn select(columns: &str) -> DataFrame {
    let session = create_session().into_inner();
    let batch = session.sql(&format!("SELECT {columns}")).await.unwrap().collect().await.unwrap().remove(0);
    let named = batch.schema_ref().fields().iter().zip(batch.columns());
    let loose = named.map(|(field, array)| (field.name(), array.clone(), true));
    session.read_batch(RecordBatch::try_from_iter_with_nullable(loose).unwrap()).unwrap()
}

pub async fn write(table: &DeltaTable, columns: &str) -> WriteBuilder {
    table.clone().write(select(columns).await.collect().await.unwrap())
}

pub async fn merge_from(table: &DeltaTable, columns: &str, on: &str) -> MergeBuilder {
    table.clone().merge(select(columns).await, on).with_target_alias("t").with_source_alias("s")
}

/// Each as `name`, or `name!` if it is NOT NULL.
pub fn columns(table: &DeltaTable) -> Vec<String> {
    let schema = table.snapshot().unwrap().schema();
    schema.fields().map(|field| format!("{}{}", field.name(), if field.is_nullable() { "" } else { "!" })).collect()
}

/// The change feed from a version on, without its times.
pub async fn changes(table: &DeltaTable, from: u64) -> DeltaResult<Vec<String>> {
    feed(table, table.clone().scan_cdf().with_starting_version(from)).await
}

pub async fn feed(table: &DeltaTable, range: CdfLoadBuilder) -> DeltaResult<Vec<String>> {
    let session = create_session().into_inner();
    table.update_datafusion_session(&session.state())?;
    let frame = session.read_table(Arc::new(DeltaCdfTableProvider::try_new(range)?))?;
    let mut batches = frame.collect().await?;
    batches.iter_mut().for_each(|batch| drop(batch.remove_column(batch.num_columns() - 1)));
    Ok(shown(&batches))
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

/// Converts a folder of one Parquet file, whose partition columns are strings.
pub async fn convert(path: &str, columns: &str, partitions: &[&str]) -> DeltaResult<DeltaTable> {
    let batch = select(columns).await.collect().await?.remove(0);
    let mut file = ArrowWriter::try_new(Vec::new(), batch.schema(), None)?;
    file.write(&batch)?;
    let folder = DeltaTable::new_in_memory();
    folder.object_store().put(&Path::parse(path)?, file.into_inner()?.into()).await?;
    let partitions = partitions.iter().map(|name| StructField::nullable(*name, DataType::STRING));
    ConvertToDeltaBuilder::new().with_log_store(folder.log_store()).with_partition_schema(partitions).await
}

/// The message of each panic from now on. One on a task of the crate's own does not reach the caller.
pub fn watch_panics() -> mpsc::Receiver<String> {
    // Two tests that swapped the hook at once could lose one of theirs.
    static SWAP: Mutex<()> = Mutex::new(());
    let _turn = SWAP.lock().unwrap();
    let ((sender, panics), usual) = (mpsc::channel(), std::panic::take_hook());
    std::panic::set_hook(Box::new(move |info| {
        drop(sender.send(info.to_string()));
        usual(info);
    }));
    panics
}
