//! The model's types and columns as delta-rs has them, and back. Both speak the protocol's JSON.

use deltacheck_log::Column;
use deltacheck_log::formats::{parse_schema, schema_string};
use deltacheck_model::{ColumnRule, Field, Schema};
use deltalake::kernel::{StructField, StructType};
use deltalake::{DeltaResult, DeltaTableError};
use serde_json::json;

use super::dialect::sql;

pub(super) fn foreign(what: impl std::fmt::Debug) -> DeltaTableError {
    DeltaTableError::Generic(format!("the adapter has no mapping for {what:?}"))
}

pub(super) fn to_delta(field: &Field, rule: Option<&ColumnRule>) -> DeltaResult<StructField> {
    let column = match (Column::from(field), rule) {
        (column, None) => column,
        (column, Some(ColumnRule::Generated(expr))) => column.with_metadata("delta.generationExpression", sql(expr)),
        (column, Some(ColumnRule::Invariant(check))) => {
            column.with_metadata("delta.invariants", json!({"expression": {"expression": sql(check)}}).to_string())
        }
        (_, Some(other)) => return Err(foreign(other)),
    };
    let mut schema: serde_json::Value = serde_json::from_str(&schema_string(&[column]))?;
    Ok(serde_json::from_value(schema["fields"][0].take())?)
}

pub(super) fn to_fields(fields: &[Field]) -> DeltaResult<Vec<StructField>> {
    fields.iter().map(|field| to_delta(field, None)).collect()
}

pub(super) fn from_delta(schema: &StructType) -> DeltaResult<Schema> {
    let columns = parse_schema(&serde_json::to_string(schema)?, "the schema").map_err(foreign)?;
    Ok(Schema::new(columns.iter().map(Column::field).collect()))
}
