//! Fails for as long as the bug is there.
//!
//! It needs `deltalake` with its `datafusion` feature, `serde_json`, `tempfile`, `tokio` with `macros` and
//! `rt-multi-thread`, and perhaps `chrono` and `futures`.

use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::time::UNIX_EPOCH;
use deltalake::DeltaResult;
use deltalake::DeltaTable;
use deltalake::DeltaTableBuilder;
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
use deltalake::kernel::engine::arrow_conversion::TryFromKernel;
use deltalake::kernel::transaction::CommitProperties;
use deltalake::operations::load_cdf::CdfLoadBuilder;
use deltalake::operations::optimize::OptimizeType;
use deltalake::operations::vacuum::VacuumBuilder;
use deltalake::operations::vacuum::VacuumMode;
use deltalake::protocol::SaveMode;
use futures::StreamExt;
use serde_json::Value;

#[tokio::test(flavor = "multi_thread")]
#[allow(unused_mut, unused_variables, unused_assignments)]
async fn case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();

    // CREATE TABLE t (k INT NOT NULL, v INT, p STRING) PARTITIONED BY (p)
    //   TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
    let columns = r#"[["k","integer",{"nullable":false}],["v","integer"],["p","string"]]"#;
    load(path).build().unwrap().create().with_columns(fields(columns)).with_partition_columns(["p"]).with_configuration([("delta.enableChangeDataFeed", Some("true"))]).with_raise_if_key_not_exists(false).await.unwrap();
    expect_table(path, columns, &["[]"]).await;

    // [first] INSERT WITH TRANSACTION ('app', 1) INTO t VALUES (1, 10, 'a'), (2, 20, 'b');
    open(path).await.write([batch(r#"[["k","integer"],["v","integer"],["p","string"]]"#, r#"[[1,10,"a"],[2,20,"b"]]"#)]).with_save_mode(SaveMode::Append).with_commit_properties(in_transaction("app", 1)).await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a"],[2,20,"b"]]"#]).await;
    let version_first = latest_version(path).await;

    // INSERT INTO t VALUES (NULL, 0, 'a');
    assert!(open(path).await.write([batch(r#"[["k","integer"],["v","integer"],["p","string"]]"#, r#"[[null,0,"a"]]"#)]).with_save_mode(SaveMode::Append).await.is_err(), "{}", "it must be refused: k is NOT NULL");
    expect_table(path, columns, &[r#"[[1,10,"a"],[2,20,"b"]]"#]).await;

    // INSERT INTO t REPLACE WHERE p = 'b' VALUES (3, 30, 'b');
    open(path).await.write([batch(r#"[["k","integer"],["v","integer"],["p","string"]]"#, r#"[[3,30,"b"]]"#)]).with_save_mode(SaveMode::Overwrite).with_replace_where("\"p\" = 'b'").await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a"],[3,30,"b"]]"#]).await;

    // UPDATE t SET v = v + 1 WHERE k = 1;
    open(path).await.update().with_update(Column::new_unqualified("v"), "\"v\" + 1").with_predicate("\"k\" = 1").await.unwrap();
    expect_table(path, columns, &[r#"[[1,11,"a"],[3,30,"b"]]"#]).await;

    // MERGE INTO t USING (VALUES (3, 31, 'b'), (4, 40, 'a')) AS s (k, v, p) ON t.k = s.k
    //   WHEN MATCHED AND s.v > 0 THEN UPDATE SET *
    //   WHEN NOT MATCHED THEN INSERT (k, p) VALUES (s.k, s.p)
    //   WHEN NOT MATCHED BY SOURCE AND t.k > 9 THEN DELETE;
    open(path).await.merge(frame(batch(r#"[["k","integer"],["v","integer"],["p","string"]]"#, r#"[[3,31,"b"],[4,40,"a"]]"#)), "t.\"k\" = s.\"k\"").with_source_alias("s").with_target_alias("t").when_matched_update(|clause| clause.predicate("s.\"v\" > 0").update(Column::new_unqualified("k"), "s.\"k\"").update(Column::new_unqualified("v"), "s.\"v\"").update(Column::new_unqualified("p"), "s.\"p\"")).unwrap().when_not_matched_insert(|clause| clause.set(Column::new_unqualified("k"), "s.\"k\"").set(Column::new_unqualified("p"), "s.\"p\"")).unwrap().when_not_matched_by_source_delete(|clause| clause.predicate("t.\"k\" > 9")).unwrap().await.unwrap();
    expect_table(path, columns, &[r#"[[1,11,"a"],[3,31,"b"],[4,null,"a"]]"#]).await;

    // SELECT * FROM table_changes('t', STEP first);
    expect_changes(changes(open(path).await.scan_cdf().with_starting_version(version_first)).await, columns, &["[]", r#"[[1,11,"a"],[3,31,"b"],[4,null,"a"]]"#, r#"[[1,10,"a"],[3,30,"b"]]"#, r#"[[1,11,"a"],[3,31,"b"]]"#]);

    // INSERT WITH TRANSACTION ('app', 1) INTO t VALUES (9, 90, 'a');
    assert!(has_applied(open(path).await, "app", 1).await, "the table has forgotten a transaction");

    // OPTIMIZE t WHERE p IN ('a') ZORDER BY (k);
    open(path).await.optimize().with_type(OptimizeType::ZOrder(vec!["k".into()])).with_filters(&[("p", "in".parse().unwrap(), FilterValue::Set(vec!["a"]))]).await.unwrap();
    expect_table(path, columns, &[r#"[[1,11,"a"],[3,31,"b"],[4,null,"a"]]"#]).await;

    // SELECT k FROM t TIMESTAMP AS OF STEP first WHERE v BETWEEN 5 AND 15;
    expect_rows(query(load(path).with_timestamp(moment(commit_millis(path, version_first))).load().await, "SELECT \"k\" FROM t WHERE \"v\" BETWEEN 5 AND 15").await, r#"[["k","integer",{"nullable":false}]]"#, &["[[1]]"]);

    // SELECT * FROM t VERSION AS OF STEP first;
    expect_rows(query(load(path).with_version(version_first).load().await, "SELECT * FROM t").await, columns, &[r#"[[1,10,"a"],[2,20,"b"]]"#]);

    // RESTORE TABLE t TO VERSION AS OF STEP first;
    open(path).await.restore().with_version_to_restore(version_first).await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a"],[2,20,"b"]]"#]).await;

    // DESCRIBE HISTORY t;
    expect_whole_history(path).await;

    // ALTER TABLE t ADD COLUMNS (w INT);
    open(path).await.add_columns().with_fields(fields(r#"[["w","integer"]]"#)).await.unwrap();
    expect_table(path, r#"[["k","integer",{"nullable":false}],["v","integer"],["p","string"],["w","integer"]]"#, &[r#"[[1,10,"a",null],[2,20,"b",null]]"#]).await;

    // ALTER TABLE t ADD CONSTRAINT small CHECK (k < 100);
    let columns = r#"[["k","integer",{"nullable":false}],["v","integer"],["p","string"],["w","integer"]]"#;
    open(path).await.add_constraint().with_constraint("small", "\"k\" < 100").await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a",null],[2,20,"b",null]]"#]).await;

    // ALTER TABLE t SET TBLPROPERTIES ('team' = 'nobody');
    open(path).await.set_tbl_properties().with_properties([("team".into(), "nobody".into())].into()).with_raise_if_not_exists(false).await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a",null],[2,20,"b",null]]"#]).await;

    // INSERT INTO t VALUES (5, 50, 'c', 1), (6, 60, 'c', 1);
    open(path).await.write([batch(r#"[["k","integer"],["v","integer"],["p","string"],["w","integer"]]"#, r#"[[5,50,"c",1],[6,60,"c",1]]"#)]).with_save_mode(SaveMode::Append).await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a",null],[2,20,"b",null],[5,50,"c",1],[6,60,"c",1]]"#]).await;

    // CHECKPOINT t;
    checkpoints::create_checkpoint(&open(path).await, None).await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a",null],[2,20,"b",null],[5,50,"c",1],[6,60,"c",1]]"#]).await;

    // ADVANCE CLOCK 40 DAYS;
    age(path, 960);

    // VACUUM t FULL RETAIN 1 HOURS UNCHECKED;
    vacuum(open(path).await).with_mode(VacuumMode::Full).with_retention_period(chrono::Duration::hours(1)).with_enforce_retention_duration(false).await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a",null],[2,20,"b",null],[5,50,"c",1],[6,60,"c",1]]"#]).await;

    // CLEAN LOG t;
    checkpoints::cleanup_metadata(&open(path).await, None).await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a",null],[2,20,"b",null],[5,50,"c",1],[6,60,"c",1]]"#]).await;

    // DELETE FROM t WHERE k = 5;
    let (_, metrics) = open(path).await.delete().with_predicate("\"k\" = 5").await.unwrap();
    expect_table(path, columns, &[r#"[[1,10,"a",null],[2,20,"b",null],[6,60,"c",1]]"#]).await;
    expect_counts(serde_json::json!(metrics), &[("num_deleted_rows", 1)]);
}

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
