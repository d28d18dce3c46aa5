//! Fails for as long as the bug is there.
//!
//! It needs `deltalake` with its `datafusion` feature, `serde_json`, `tempfile`, `tokio` with `macros` and
//! `rt-multi-thread`, and perhaps `chrono` and `futures`.

use std::sync::Arc;
use deltalake::DeltaResult;
use deltalake::DeltaTable;
use deltalake::DeltaTableBuilder;
use deltalake::arrow::array::RecordBatch;
use deltalake::arrow::datatypes::Schema;
use deltalake::arrow::json::ReaderBuilder;
use deltalake::arrow::json::StructMode;
use deltalake::arrow::util::display::ArrayFormatter;
use deltalake::arrow::util::display::FormatOptions;
use deltalake::datafusion::common::Column;
use deltalake::delta_datafusion::DeltaCdfTableProvider;
use deltalake::delta_datafusion::create_session;
use deltalake::kernel::StructField;
use deltalake::kernel::StructType;
use deltalake::kernel::engine::arrow_conversion::TryFromKernel;
use deltalake::operations::load_cdf::CdfLoadBuilder;
use deltalake::protocol::SaveMode;
use serde_json::Value;

#[should_panic(expected = "expected the images")]
#[tokio::test(flavor = "multi_thread")]
#[allow(unused_mut, unused_variables, unused_assignments)]
async fn case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();

    // CREATE TABLE t (k BIGINT)
    //   TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true');
    let columns = r#"[["k","long"]]"#;
    load(path).build().unwrap().create().with_columns(fields(columns)).with_configuration([("delta.enableChangeDataFeed", Some("true"))]).with_raise_if_key_not_exists(false).await.unwrap();
    expect_table(path, columns, &["[]"]).await;

    // INSERT INTO t VALUES (1), (2);
    open(path).await.write([batch(columns, "[[1],[2]]")]).with_save_mode(SaveMode::Append).await.unwrap();
    expect_table(path, columns, &["[[1],[2]]"]).await;

    // UPDATE t SET k = k + 1;
    open(path).await.update().with_update(Column::new_unqualified("k"), "\"k\" + 1").await.unwrap();
    expect_table(path, columns, &["[[2],[3]]"]).await;

    // SELECT * FROM table_changes('t', 2, 2);
    expect_changes(changes(open(path).await.scan_cdf().with_starting_version(2).with_ending_version(2)).await, columns, &["[[1]]", "[[3]]", "[[1],[2]]", "[[2],[3]]"]);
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
