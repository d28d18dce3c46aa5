//! The operations that make or change a table's definition.

use std::sync::Arc;

use deltacheck_model::{Alter, Definition, Field, Form};
use deltalake::datafusion::prelude::SessionContext;
use deltalake::kernel::TableFeatures;
use deltalake::operations::convert_to_delta::ConvertToDeltaBuilder;
use deltalake::operations::update_table_metadata::TableMetadataUpdate;
use deltalake::protocol::SaveMode;
use deltalake::{DeltaResult, DeltaTable};

use super::dialect::sql;
use super::types::{foreign, to_delta, to_fields};

pub(super) async fn create(table: DeltaTable, definition: &Definition, mode: SaveMode) -> DeltaResult<DeltaTable> {
    let columns = definition.schema.fields.iter().map(|field| to_delta(field, definition.rules.get(&field.name)));
    table
        .create()
        .with_save_mode(mode)
        .with_columns(columns.collect::<DeltaResult<Vec<_>>>()?)
        .with_partition_columns(&definition.partition_by)
        .with_configuration(definition.properties.iter().map(|(key, value)| (key, Some(value))))
        // Otherwise it takes no property of the user's own.
        .with_raise_if_key_not_exists(false)
        .await
}

pub(super) async fn convert(table: DeltaTable, partition_by: &[Field]) -> DeltaResult<DeltaTable> {
    ConvertToDeltaBuilder::new().with_log_store(table.log_store()).with_partition_schema(to_fields(partition_by)?).await
}

pub(super) async fn alter(session: &SessionContext, table: DeltaTable, alter: &Alter) -> DeltaResult<DeltaTable> {
    match alter {
        Alter::AddColumns(fields) => table.add_columns().with_fields(to_fields(fields)?).await,
        Alter::DropNotNull(column) => table.drop_column_not_null().with_column(column).await,
        Alter::AddConstraint { name, check } => {
            table.add_constraint().with_constraint(name, sql(check)).with_session_state(Arc::new(session.state())).await
        }
        Alter::DropConstraint(name) => table.drop_constraints().with_constraint(name).await,
        Alter::SetProperties(properties) => {
            let properties = properties.clone().into_iter().collect();
            table.set_tbl_properties().with_properties(properties).with_raise_if_not_exists(false).await
        }
        other => Err(foreign(other)),
    }
}

/// The calls that a form adds to a change of properties, since no statement stands for them.
pub(super) async fn beside_properties(mut table: DeltaTable, form: &Form) -> DeltaResult<DeltaTable> {
    if let Some(text) = form.get("description") {
        let update = TableMetadataUpdate { name: None, description: Some(text.to_owned()) };
        table = table.update_table_metadata().with_update(update).await?;
    }
    match form.get("also") {
        Some("comment") => {
            let first = table.snapshot()?.schema().fields().map(|field| field.name().clone()).next();
            let comment = [("comment".to_owned(), "The first.".into())].into();
            table.update_field_metadata().with_field_name(&first.unwrap_or_default()).with_metadata(comment).await
        }
        Some("feature") => {
            table
                .add_feature()
                .with_feature(TableFeatures::AppendOnly)
                .with_allow_protocol_versions_increase(true)
                .await
        }
        _ => Ok(table),
    }
}
