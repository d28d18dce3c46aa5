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

#[tokio::test(flavor = "multi_thread")]
#[allow(unused_mut, unused_variables, unused_assignments)]
async fn case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();

    // CREATE TABLE t (k INT NOT NULL, f FLOAT, d DOUBLE, n DECIMAL(38, 2), `é'"#\` STRING, b BINARY, day DATE, at TIMESTAMP, wall TIMESTAMP_NTZ, s STRUCT<x TINYINT, y BOOLEAN>, a ARRAY<SMALLINT>, m MAP<BIGINT, STRING>);
    let columns = r##"[["k","integer",{"nullable":false}],["f","float"],["d","double"],["n","decimal(38,2)"],["\u00e9'\"#\\","string"],["b","binary"],["day","date"],["at","timestamp"],["wall","timestamp_ntz"],["s",{"fields":[{"metadata":{},"name":"x","nullable":true,"type":"byte"},{"metadata":{},"name":"y","nullable":true,"type":"boolean"}],"type":"struct"}],["a",{"containsNull":true,"elementType":"short","type":"array"}],["m",{"keyType":"long","type":"map","valueContainsNull":true,"valueType":"string"}]]"##;
    load(path).build().unwrap().create().with_columns(fields(columns)).await.unwrap();
    expect_table(path, columns, &["[]"]).await;

    // INSERT INTO t VALUES (1, 0.1F, CAST('-0.0' AS DOUBLE), 123456789012345678901234567890.25, '"""\n\'); exit() #"#\\{t}😀', X'00FF22', DATE '0001-01-01', TIMESTAMP '9999-12-31 23:59:59.999999', TIMESTAMP_NTZ '1969-12-31 23:59:59.500', named_struct('x', -128, 'y', true), array(1, 2), map(9223372036854775807, 'v', -1, NULL)), (2, CAST('NaN' AS FLOAT), CAST('-Infinity' AS DOUBLE), NULL, '', NULL, NULL, N ...
    open(path).await.write([batch(r##"[["k","integer"],["f","float"],["d","double"],["n","decimal(38,2)"],["\u00e9'\"#\\","string"],["b","binary"],["day","date"],["at","timestamp"],["wall","timestamp_ntz"],["s",{"fields":[{"metadata":{},"name":"x","nullable":true,"type":"byte"},{"metadata":{},"name":"y","nullable":true,"type":"boolean"}],"type":"struct"}],["a",{"containsNull":true,"elementType":"short","type":"array"}],["m",{"keyType":"long","type":"map","valueContainsNull":true,"valueType":"string"}]]"##, r##"[[1,"0.1","-0.0","123456789012345678901234567890.25","\"\"\"\n'); exit() #\"#\\{t}\ud83d\ude00","00ff22","0001-01-01","9999-12-31 23:59:59.999999","1969-12-31 23:59:59.500",[-128,true],[1,2],{"-1":null,"9223372036854775807":"v"}],[2,"NaN","-inf",null,"",null,null,null,null,null,null,null]]"##)]).with_save_mode(SaveMode::Append).await.unwrap();
    expect_table(path, columns, &[r##"[[1,"0.1","-0.0","123456789012345678901234567890.25","\"\"\"\n'); exit() #\"#\\{t}\ud83d\ude00","00ff22","0001-01-01","9999-12-31 23:59:59.999999","1969-12-31 23:59:59.500",[-128,true],[1,2],{"-1":null,"9223372036854775807":"v"}],[2,"NaN","-inf",null,"",null,null,null,null,null,null,null]]"##]).await;

    // SELECT m, k FROM t WHERE k IN (1, 3) AND NOT (day IS NULL);
    expect_rows(query(Ok(open(path).await), "SELECT \"m\", \"k\" FROM t WHERE \"k\" IN (1, 3) AND NOT (\"day\" IS NULL)").await, r#"[["m",{"keyType":"long","type":"map","valueContainsNull":true,"valueType":"string"}],["k","integer",{"nullable":false}]]"#, &[r#"[[{"-1":null,"9223372036854775807":"v"},1]]"#]);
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
