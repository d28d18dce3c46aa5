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
use deltalake::delta_datafusion::create_session;
use deltalake::kernel::StructField;
use deltalake::kernel::StructType;
use deltalake::kernel::engine::arrow_conversion::TryFromKernel;
use deltalake::protocol::SaveMode;
use serde_json::Value;

#[should_panic(expected = "expected one of")]
#[tokio::test(flavor = "multi_thread")]
#[allow(unused_mut, unused_variables, unused_assignments)]
async fn case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();

    // CREATE TABLE t (k BIGINT, x DOUBLE);
    let columns = r#"[["k","long"],["x","double"]]"#;
    load(path).build().unwrap().create().with_columns(fields(columns)).await.unwrap();
    expect_table(path, columns, &["[]"]).await;

    // INSERT INTO t VALUES (1, 1.0), (2, CAST('NaN' AS DOUBLE));
    open(path).await.write([batch(columns, r#"[[1,"1.0"],[2,"NaN"]]"#)]).with_save_mode(SaveMode::Append).await.unwrap();
    expect_table(path, columns, &[r#"[[1,"1.0"],[2,"NaN"]]"#]).await;

    // DELETE FROM t WHERE x <= 5;
    let (_, metrics) = open(path).await.delete().with_predicate("\"x\" <= 5").await.unwrap();
    expect_table(path, columns, &[r#"[[2,"NaN"]]"#]).await;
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

async fn query(table: DeltaResult<DeltaTable>, sql: &str) -> DeltaResult<Vec<RecordBatch>> {
    let (table, session) = (table?, create_session().into_inner());
    table.update_datafusion_session(&session.state())?;
    session.register_table("t", table.table_provider().await?)?;
    Ok(session.sql(sql).await?.collect().await?)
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

fn expect_counts(metrics: Value, counts: &[(&str, u64)]) {
    for (name, count) in counts {
        assert!(metrics[name].is_null() || metrics[name] == *count, "{name} is {}, not {count}", metrics[name]);
    }
}
