// The functions from which an exported test takes those that it uses. Each import has a line of its own, and no
// function has an empty line.

use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::time::UNIX_EPOCH;

use deltalake::DeltaResult;
use deltalake::DeltaTable;
use deltalake::DeltaTableBuilder;
use deltalake::DeltaTableError;
use deltalake::FilterValue;
use deltalake::arrow::array::RecordBatch;
use deltalake::arrow::datatypes::Schema;
use deltalake::arrow::json::ReaderBuilder;
use deltalake::arrow::json::StructMode;
use deltalake::arrow::util::display::ArrayFormatter;
use deltalake::arrow::util::display::FormatOptions;
use deltalake::checkpoints;
use deltalake::datafusion::common::Column;
use deltalake::datafusion::prelude::DataFrame;
use deltalake::delta_datafusion::DeltaCdfTableProvider;
use deltalake::delta_datafusion::create_session;
use deltalake::kernel::StructField;
use deltalake::kernel::StructType;
use deltalake::kernel::engine::arrow_conversion::TryFromKernel; // try_from_kernel
use deltalake::kernel::transaction::CommitProperties;
use deltalake::kernel::transaction::TransactionError;
use deltalake::operations::load_cdf::CdfLoadBuilder;
use deltalake::operations::optimize::OptimizeType;
use deltalake::operations::vacuum::VacuumBuilder;
use deltalake::operations::vacuum::VacuumMode;
use deltalake::operations::write::SchemaMode;
use deltalake::protocol::SaveMode;
use futures::StreamExt; // history
use serde_json::Value;

fn load(path: &str) -> DeltaTableBuilder {
    DeltaTableBuilder::from_url(deltalake::ensure_table_uri(path).unwrap()).unwrap()
}

async fn open(path: &str) -> DeltaTable {
    load(path).load().await.unwrap()
}

/// A column is a name, a type as Delta spells it, and perhaps more of its field.
fn fields(columns: &str) -> Vec<StructField> {
    let field = |column: Vec<Value>| {
        let mut field = serde_json::json!({"name": column[0], "type": column[1], "nullable": true, "metadata": {}});
        field.as_object_mut().unwrap().extend(column.get(2).and_then(Value::as_object).cloned().unwrap_or_default());
        serde_json::from_value(field).unwrap()
    };
    serde_json::from_str::<Vec<_>>(columns).unwrap().into_iter().map(field).collect()
}

fn arrow_schema(fields: impl IntoIterator<Item = StructField>) -> Schema {
    Schema::try_from_kernel(&StructType::new_unchecked(fields)).unwrap()
}

fn batch(columns: &str, rows: &str) -> RecordBatch {
    let (schema, rows) = (Arc::new(arrow_schema(fields(columns))), serde_json::from_str::<Vec<Value>>(rows).unwrap());
    let reader = ReaderBuilder::new(schema.clone()).with_struct_mode(StructMode::ListOnly);
    let mut decoder = reader.with_batch_size(rows.len() + 1).build_decoder().unwrap();
    decoder.decode(rows.iter().map(Value::to_string).collect::<String>().as_bytes()).unwrap();
    decoder.flush().unwrap().unwrap_or_else(|| RecordBatch::new_empty(schema))
}

fn frame(rows: RecordBatch) -> DataFrame {
    create_session().into_inner().read_batch(rows).unwrap()
}

fn vacuum(table: DeltaTable) -> VacuumBuilder {
    // A file that was removed within this millisecond would outlive a retention of zero.
    std::thread::sleep(Duration::from_millis(10));
    table.vacuum()
}

fn in_transaction(app_id: &str, version: i64) -> CommitProperties {
    CommitProperties::default().with_application_transaction(deltalake::kernel::Transaction::new(app_id, version))
}

async fn has_applied(table: DeltaTable, app_id: &str, version: i64) -> bool {
    table.snapshot().unwrap().transaction_version(table.log_store().as_ref(), app_id).await.unwrap() >= Some(version)
}

fn conflicts<T>(result: DeltaResult<T>) -> bool {
    let is_conflict = matches!(result, Err(DeltaTableError::Transaction { source: TransactionError::CommitConflict(_) }));
    if !is_conflict {
        result.unwrap();
    }
    is_conflict
}

async fn query(table: DeltaResult<DeltaTable>, sql: &str) -> DeltaResult<Vec<RecordBatch>> {
    let (table, session) = (table?, create_session().into_inner());
    table.update_datafusion_session(&session.state())?;
    session.register_table("t", table.table_provider().await?)?;
    Ok(session.sql(sql).await?.collect().await?)
}

async fn changes(scan: CdfLoadBuilder) -> DeltaResult<Vec<RecordBatch>> {
    let provider = Arc::new(DeltaCdfTableProvider::try_new(scan)?);
    Ok(create_session().into_inner().read_table(provider)?.collect().await?)
}

/// The rows as sorted text, with their columns in the order of `names`.
fn shown(batches: &[RecordBatch], names: &[String]) -> Vec<Vec<String>> {
    let options = FormatOptions::default().with_null("<null>");
    let cell = |batch: &RecordBatch, name: &String, row: usize| {
        ArrayFormatter::try_new(batch.column_by_name(name).unwrap(), &options).unwrap().value(row).to_string()
    };
    let row = |batch: &RecordBatch, row: usize| names.iter().map(|name| cell(batch, name, row)).collect();
    let mut rows: Vec<_> = batches.iter().flat_map(|batch| (0..batch.num_rows()).map(|at| row(batch, at))).collect();
    rows.sort();
    rows
}

fn names(columns: &str) -> Vec<String> {
    fields(columns).iter().map(|field| field.name().clone()).collect()
}

/// Any of the choices is right. Returns whether it is the first.
fn expect_rows(got: DeltaResult<Vec<RecordBatch>>, columns: &str, choices: &[&str]) -> bool {
    let right: Vec<_> = choices.iter().map(|rows| shown(&[batch(columns, rows)], &names(columns))).collect();
    let got = shown(&got.unwrap(), &names(columns));
    assert!(right.contains(&got), "expected one of {right:?}, got {got:?}");
    got == right[0]
}

async fn expect_table(path: &str, columns: &str, choices: &[&str]) -> bool {
    fn bare(schema: &mut Value) {
        match schema {
            Value::Object(parts) => parts.retain(|key, part| (bare(part), key != "metadata").1),
            Value::Array(parts) => parts.iter_mut().for_each(bare),
            _ => {}
        }
    }
    let table = open(path).await;
    let own: Vec<StructField> = table.snapshot().unwrap().schema().fields().cloned().collect();
    let mut schemas = serde_json::json!([own, fields(columns)]);
    bare(&mut schemas);
    assert_eq!(schemas[0], schemas[1], "the table has other columns than it should");
    expect_rows(query(Ok(table), "SELECT * FROM t").await, columns, choices)
}

/// The rows that go and that come, on balance, and then the old and the new images of the updated ones.
fn expect_changes(got: DeltaResult<Vec<RecordBatch>>, columns: &str, rows: &[&str; 4]) {
    let [go, come, old, new] = rows.map(|rows| shown(&[batch(columns, rows)], &names(columns)));
    let got = shown(&got.unwrap(), &[vec!["_change_type".to_owned()], names(columns)].concat());
    let [deletes, inserts, before, after] = ["delete", "insert", "update_preimage", "update_postimage"]
        .map(|kind| got.iter().filter(|row| row[0] == kind).map(|row| row[1..].to_vec()).collect::<Vec<_>>());
    let mut sides = [[&deletes[..], &before, &come].concat(), [&inserts[..], &after, &go].concat()];
    sides.iter_mut().for_each(|side| side.sort());
    assert!(sides[0] == sides[1], "expected {go:?} to go and {come:?} to come, got {got:?}");
    let count = |row: &Vec<String>, rows: &[Vec<String>]| rows.iter().filter(|other| *other == row).count();
    let is_within = |some: &[Vec<String>], all: &[Vec<String>]| some.iter().all(|row| count(row, some) <= count(row, all));
    assert!(is_within(&old, &before) && is_within(&new, &after), "expected the images {old:?} and {new:?}, got {got:?}");
}

fn expect_counts(metrics: Value, counts: &[(&str, u64)]) {
    for (name, count) in counts {
        assert!(metrics[name].is_null() || metrics[name] == *count, "{name} is {}, not {count}", metrics[name]);
    }
}

async fn expect_whole_history(path: &str) {
    let table = open(path).await;
    assert_eq!(Some(table.history(None).map(Result::unwrap).count().await as u64 - 1), table.version());
}

async fn latest_version(path: &str) -> u64 {
    // So that the next commit has a later time.
    std::thread::sleep(Duration::from_millis(20));
    open(path).await.version().unwrap()
}

async fn is_at(path: &str, version: u64) -> bool {
    latest_version(path).await == version
}

fn commit_millis(path: &str, version: u64) -> i64 {
    let file = Path::new(path).join(format!("_delta_log/{version:020}.json"));
    file.metadata().unwrap().modified().unwrap().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

fn moment(millis: i64) -> chrono::DateTime<chrono::Utc> {
    chrono::DateTime::from_timestamp_millis(millis).unwrap()
}

/// Lets time pass, by making each file, and each time in a commit, that much older.
fn age(folder: impl Into<PathBuf>, hours: u64) {
    for file in folder.into().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let older = file.metadata().unwrap().modified().unwrap() - Duration::from_secs(hours * 3600);
        if file.is_dir() {
            age(file.clone(), hours);
        } else if file.extension().is_some_and(|extension| extension == "json") {
            let aged = |line: &str| {
                let mut action: Value = serde_json::from_str(line).unwrap();
                for time in ["/commitInfo/timestamp", "/add/modificationTime", "/remove/deletionTimestamp", "/txn/lastUpdated"] {
                    if let Some(time) = action.pointer_mut(time).filter(|time| time.is_u64()) {
                        *time = (time.as_u64().unwrap() - hours * 3_600_000).into();
                    }
                }
                format!("{action}\n")
            };
            std::fs::write(&file, std::fs::read_to_string(&file).unwrap().lines().map(aged).collect::<String>()).unwrap();
        }
        std::fs::File::open(&file).unwrap().set_modified(older).unwrap();
    }
}
