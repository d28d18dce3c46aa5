//! New rows, through `DeltaTable::write` or one of the crate's other writers.

use std::sync::Arc;

use deltacheck_model::{Batch, DataType, Expr, Form, SchemaMode, Value};
use deltalake::arrow::array::RecordBatch;
use deltalake::arrow::json::ArrayWriter;
use deltalake::datafusion::error::DataFusionError;
use deltalake::datafusion::prelude::SessionContext;
use deltalake::operations::write::SchemaMode as Mode;
use deltalake::protocol::SaveMode;
use deltalake::writer::{DeltaWriter, JsonWriter, RecordBatchWriter};
use deltalake::{DeltaResult, DeltaTable, DeltaTableError};

use super::arrays::to_arrow;
use super::dialect::sql;
use super::forms::{batches, commit_properties, target_size, writer_properties};
use super::read::register;
use super::types::from_delta;

pub(super) struct Insert<'a> {
    pub rows: &'a Batch,
    pub mode: SaveMode,
    pub replace_where: Option<&'a Expr>,
    pub form: &'a Form,
}

impl Insert<'_> {
    pub async fn into_table(self, session: &SessionContext, mut table: DeltaTable) -> DeltaResult<DeltaTable> {
        let Self { rows, mode, form, .. } = self;
        let parts = batches(to_arrow(rows)?, form);
        match self.other_writer(&table)? {
            Some("batch-writer") => {
                let mut writer = RecordBatchWriter::for_table(&table)?;
                for part in parts {
                    writer.write(part).await?;
                }
                writer.flush_and_commit(&mut table).await.map(|_| table)
            }
            Some("json-writer") => {
                let mut writer = JsonWriter::for_table(&table)?;
                for part in parts {
                    writer.write(as_json(&part)?).await?;
                }
                writer.flush_and_commit(&mut table).await.map(|_| table)
            }
            Some("sql") => {
                register(session, &table).await?;
                session.deregister_table("s")?;
                session.register_table("s", session.read_batches(parts)?.into_view())?;
                let verb = if mode == SaveMode::Append { "INTO" } else { "OVERWRITE" };
                session.sql(&format!("INSERT {verb} t SELECT * FROM s")).await?.collect().await.map_err(unwrapped)?;
                table.update_state().await.map(|()| table)
            }
            _ => {
                let write = table.write(parts).with_save_mode(mode).with_session_state(Arc::new(session.state()));
                let write = write.with_commit_properties(commit_properties(Some(rows), form));
                let write = writer_properties(form).into_iter().fold(write, |it, own| it.with_writer_properties(own));
                let write = target_size(form).into_iter().fold(write, |it, size| it.with_target_file_size(Some(size)));
                let write = self.replace_where.into_iter().fold(write, |it, filter| it.with_replace_where(sql(filter)));
                let mode = |own| if own == SchemaMode::Merge { Mode::Merge } else { Mode::Overwrite };
                rows.options.schema_mode.map(mode).into_iter().fold(write, |it, own| it.with_schema_mode(own)).await
            }
        }
    }

    /// The one that the form names, if it can take the step. These take no options, and just the table's columns.
    fn other_writer(&self, table: &DeltaTable) -> DeltaResult<Option<&str>> {
        let Some(via) = self.form.get("via") else { return Ok(None) };
        let state = table.snapshot()?;
        let schema = from_delta(&state.schema())?;
        let columns = schema.fields.iter().map(|field| (&field.name, field.data_type.loosened()));
        let fits = columns.eq(self.rows.schema.fields.iter().map(|field| (&field.name, field.data_type.clone())))
            && self.rows.options == Default::default()
            && self.form.options().all(|(option, _)| matches!(option, "via" | "batches"));
        let is_mapped = state.metadata().configuration().contains_key("delta.columnMapping.mode");
        let can = match via {
            "sql" => true,
            "json-writer" => !is_mapped && self.is_exact_as_json(),
            _ => !is_mapped,
        };
        Ok((fits && can).then_some(via))
    }

    fn is_exact_as_json(&self) -> bool {
        use DataType::*;
        let is_plain = |own: &DataType| {
            matches!(
                own,
                Boolean | Byte | Short | Integer | Long | String | Date | Timestamp | Struct(_) | Array { .. }
            )
        };
        let is_finite = |cell: &Value| cell.as_floating().is_none_or(f64::is_finite);
        let mut columns = self.rows.schema.fields.iter().map(|field| &field.data_type);
        columns.all(|own| *own == Double || own.nodes().into_iter().all(is_plain))
            && self.rows.rows.iter().flatten().all(is_finite)
    }
}

/// The crate's own conversion would leave only the text of a conflict.
fn unwrapped(error: DataFusionError) -> DeltaTableError {
    match error {
        DataFusionError::External(inner) => inner.downcast().map_or_else(DeltaTableError::generic, |own| *own),
        other => other.into(),
    }
}

fn as_json(rows: &RecordBatch) -> DeltaResult<Vec<serde_json::Value>> {
    let mut writer = ArrayWriter::new(Vec::new());
    writer.write(rows)?;
    writer.finish()?;
    serde_json::from_slice(&writer.into_inner()).map_err(DeltaTableError::generic)
}
