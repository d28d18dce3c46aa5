//! Writes as requests.

use std::path::Path;

use deltacheck_core::{EngineError, ErrorClass};
use deltacheck_model::{Assignment, Batch, Clause, Expr, Field, Request, Then, When};
use serde_json::{Value as Json, json};

use super::expressions::{data_type, expression};

/// Writes rows to a file, and describes them.
type Put<'a> = &'a dyn Fn(&Batch) -> Result<Json, EngineError>;

/// The name of the message, and its own fields.
pub(crate) fn write(request: &Request, put: Put<'_>) -> Result<(&'static str, Json), EngineError> {
    let insert = |rows: &Batch| put(rows).map(|rows| json!({"rows": rows, "schema_mode": null, "transaction": null}));
    let fields = match request {
        Request::Create(definition) => json!({
            "columns": columns(&definition.schema.fields),
            "partition_by": definition.partition_by,
            "cluster_by": [],
            "properties": definition.properties,
        }),
        Request::Append(rows) | Request::Overwrite(rows) => insert(rows)?,
        Request::ReplaceWhere { predicate, rows } => {
            let mut fields = insert(rows)?;
            fields["filter"] = plain(predicate);
            fields
        }
        Request::Delete { predicate } => json!({"filter": predicate.as_ref().map(plain)}),
        Request::Update { assignments: set, predicate } => {
            json!({"assignments": assignments(set), "filter": predicate.as_ref().map(plain)})
        }
        Request::Merge { source, on, clauses } => json!({
            "source": put(source)?,
            "on": plain(on),
            "clauses": clauses.iter().map(clause).collect::<Json>(),
            "schema_mode": null,
            "transaction": null,
        }),
        Request::Optimize { predicate, z_order } => {
            json!({"filter": predicate.as_ref().map(plain), "z_order": z_order})
        }
        Request::Vacuum(vacuum) => json!({
            "lite": vacuum.lite,
            "retain_hours": vacuum.retain_hours,
            "unchecked": vacuum.unchecked,
            "dry_run": vacuum.dry_run,
            "keep_versions": [],
        }),
        Request::Checkpoint => json!({}),
        other => {
            return Err(EngineError::new(ErrorClass::Skipped, format!("the protocol has no `{}`", other.name())));
        }
    };
    Ok((request.name(), fields))
}

pub(crate) fn rows(batch: &Batch, file: &Path) -> Json {
    json!({"path": file.to_string_lossy(), "columns": columns(&batch.schema.fields), "count": batch.rows.len()})
}

fn plain(expr: &Expr) -> Json {
    expression(expr, None)
}

fn columns(fields: &[Field]) -> Json {
    let column = |field: &Field| {
        json!({
            "name": field.name,
            "type": data_type(&field.data_type),
            "nullable": field.nullable,
            "generated": null,
            "default": null,
            "invariant": null,
            "identity": null,
        })
    };
    fields.iter().map(column).collect()
}

fn assignments(all: &[Assignment]) -> Json {
    all.iter().map(|each| json!({"column": each.column, "value": plain(&each.value)})).collect()
}

fn clause(clause: &Clause) -> Json {
    let when = match clause.when {
        When::Matched => "matched",
        When::NotMatched => "not-matched",
        When::NotMatchedBySource => "not-matched-by-source",
    };
    let (then, set) = match &clause.then {
        Then::Set(set) => ("set", set.as_slice()),
        Then::SetAll => ("set-all", &[][..]),
        _ => ("delete", &[][..]),
    };
    json!({"when": when, "condition": clause.condition.as_ref().map(plain), "then": then, "assignments": assignments(set)})
}
