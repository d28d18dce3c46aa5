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
use deltalake::datafusion::prelude::DataFrame;
use deltalake::delta_datafusion::create_session;
use deltalake::kernel::StructField;
use deltalake::kernel::StructType;
use deltalake::kernel::engine::arrow_conversion::TryFromKernel;
use deltalake::operations::write::SchemaMode;
use deltalake::protocol::SaveMode;
use serde_json::Value;

#[tokio::test(flavor = "multi_thread")]
#[allow(unused_mut, unused_variables, unused_assignments)]
async fn case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();

    // CREATE TABLE t (k INT);
    let columns = r#"[["k","integer"]]"#;
    load(path).build().unwrap().create().with_columns(fields(columns)).await.unwrap();
    expect_table(path, columns, &["[]"]).await;

    // INSERT WITH SCHEMA EVOLUTION INTO t (k, v) VALUES (1, 'a');
    open(path).await.write([batch(r#"[["k","integer"],["v","string"]]"#, r#"[[1,"a"]]"#)]).with_save_mode(SaveMode::Append).with_schema_mode(SchemaMode::Merge).await.unwrap();
    expect_table(path, r#"[["k","integer"],["v","string"]]"#, &[r#"[[1,"a"]]"#]).await;

    // MERGE WITH SCHEMA EVOLUTION INTO t USING (VALUES (1, 'b', true)) AS s (k, v, w) ON t.k = s.k
    //   WHEN MATCHED THEN UPDATE SET *;
    let columns = r#"[["k","integer"],["v","string"]]"#;
    open(path).await.merge(frame(batch(r#"[["k","integer"],["v","string"],["w","boolean"]]"#, r#"[[1,"b",true]]"#)), "t.\"k\" = s.\"k\"").with_source_alias("s").with_target_alias("t").with_merge_schema(true).when_matched_update(|clause| clause.update(Column::new_unqualified("k"), "s.\"k\"").update(Column::new_unqualified("v"), "s.\"v\"").update(Column::new_unqualified("w"), "s.\"w\"")).unwrap().await.unwrap();
    expect_table(path, r#"[["k","integer"],["v","string"],["w","boolean"]]"#, &[r#"[[1,"b",true]]"#]).await;

    // INSERT WITH SCHEMA REPLACEMENT OVERWRITE t (z) VALUES (1.5D);
    let columns = r#"[["k","integer"],["v","string"],["w","boolean"]]"#;
    open(path).await.write([batch(r#"[["z","double"]]"#, r#"[["1.5"]]"#)]).with_save_mode(SaveMode::Overwrite).with_schema_mode(SchemaMode::Overwrite).await.unwrap();
    expect_table(path, r#"[["z","double"]]"#, &[r#"[["1.5"]]"#]).await;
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
