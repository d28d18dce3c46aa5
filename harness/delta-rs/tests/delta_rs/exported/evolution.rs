// Fails for as long as the bug is there: a title\u{a}import os
use deltalake::arrow::array::record_batch;
use deltalake::arrow::datatypes as arrow_schema;
use deltalake::delta_datafusion::create_session;
use deltalake::operations::write::SchemaMode;
use deltalake::protocol::SaveMode;
use deltalake::{DataType, DeltaTableBuilder, StructField, open_table};

#[tokio::main(flavor = "multi_thread")]
pub async fn repro() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let url = deltalake::ensure_table_uri(folder.path().to_string_lossy())?;
    DeltaTableBuilder::from_url(url.clone())?.build()?.create().with_columns([StructField::nullable("k", DataType::INTEGER)]).await?;
    let rows = record_batch!(("k", Int32, [1]), ("v", Utf8, ["a"]))?;
    open_table(url.clone()).await?.write([rows]).with_schema_mode(SchemaMode::Merge).await?;
    let rows = record_batch!(("k", Int32, [1]), ("v", Utf8, ["b"]), ("w", Boolean, [true]))?;
    let source = create_session().into_inner().read_batches([rows])?;
    let merge = open_table(url.clone()).await?.merge(source, "t.k = s.k").with_source_alias("s").with_target_alias("t").with_merge_schema(true);
    merge.when_matched_update(|clause| clause.update("k", "s.k").update("v", "s.v").update("w", "s.w"))?.await?;
    let rows = record_batch!(("z", Float64, [1.5]))?;
    open_table(url.clone()).await?.write([rows]).with_save_mode(SaveMode::Overwrite).with_schema_mode(SchemaMode::Overwrite).await?;
    let schema = open_table(url.clone()).await?.snapshot()?.schema();
    let columns: Vec<_> = schema.fields().map(|it| (it.name().as_str(), it.data_type().clone(), it.is_nullable())).collect();
    assert_eq!(columns, [("z", DataType::DOUBLE, true)]);
    Ok(())
}
