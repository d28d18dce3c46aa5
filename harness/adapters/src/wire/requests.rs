//! The fields of requests.

use std::collections::BTreeMap;
use std::path::Path;

use deltacheck_core::{EngineError, ErrorClass};
use deltacheck_model::{
    Alter, Assignment, Batch, ChangeRange, Clause, ColumnRule, Expr, Field, Request, SchemaMode, Then, VersionRef, When,
};
use serde_json::{Value as Json, json};

use super::expressions::{data_type, expression};

/// Writes rows to a file, and describes them.
type Put<'a> = &'a dyn Fn(&Batch) -> Result<Json, EngineError>;

/// The name of the message, and its own fields.
pub(crate) fn write(request: &Request, put: Put<'_>) -> Result<(&'static str, Json), EngineError> {
    let mut fields = match request {
        Request::Create(definition) => json!({
            "columns": columns_with(&definition.schema.fields, &definition.rules),
            "partition_by": definition.partition_by,
            "cluster_by": definition.cluster_by,
            "properties": definition.properties,
        }),
        Request::Append(rows) | Request::Overwrite(rows) => json!({"rows": put(rows)?}),
        Request::ReplaceWhere { predicate, rows } => json!({"rows": put(rows)?, "filter": plain(predicate)}),
        Request::Delete { predicate } => json!({"filter": predicate.as_ref().map(plain)}),
        Request::Update { assignments: set, predicate } => {
            json!({"assignments": assignments(set), "filter": predicate.as_ref().map(plain)})
        }
        Request::Merge { source, on, clauses } => json!({
            "source": put(source)?,
            "on": plain(on),
            "clauses": clauses.iter().map(clause).collect::<Json>(),
        }),
        Request::Optimize { predicate, z_order } => {
            json!({"filter": predicate.as_ref().map(plain), "z_order": z_order})
        }
        Request::Vacuum(vacuum) => json!({
            "lite": vacuum.lite,
            "retain_hours": vacuum.retain_hours,
            "unchecked": vacuum.unchecked,
            "dry_run": vacuum.dry_run,
            "keep_versions": vacuum.keep.iter().filter_map(number).collect::<Json>(),
        }),
        Request::Checkpoint | Request::CleanLog => json!({}),
        Request::Restore(to) => json!({"version": number(to), "time": time(to)}),
        Request::Convert { partition_by } => json!({"partition_by": columns(partition_by)}),
        Request::Alter(change) => alter(change)?,
        other => return Err(unspoken(other.name())),
    };
    if let Some(Batch { options, .. }) = request.rows() {
        let mode = |mode| if mode == SchemaMode::Merge { "merge" } else { "overwrite" };
        fields["schema_mode"] = options.schema_mode.map(mode).into();
        fields["transaction"] =
            options.transaction.as_ref().map(|own| json!({"app_id": own.app_id, "version": own.version})).into();
    }
    Ok((request.name(), fields))
}

fn alter(change: &Alter) -> Result<Json, EngineError> {
    Ok(match change {
        Alter::AddColumns(fields) => json!({"columns": columns(fields)}),
        Alter::RenameColumn { column, to } => json!({"column": column, "name": to}),
        Alter::DropColumn(column) | Alter::DropNotNull(column) => json!({"column": column}),
        Alter::MoveColumn { column, after } => json!({"column": column, "after": after}),
        Alter::WidenColumn { column, to } => json!({"column": column, "type": data_type(to)}),
        Alter::AddConstraint { name, check } => json!({"name": name, "check": plain(check)}),
        Alter::DropConstraint(name) => json!({"name": name}),
        Alter::SetProperties(properties) => json!({"properties": properties}),
        Alter::UnsetProperties(keys) => json!({"keys": keys}),
        Alter::ClusterBy(columns) => json!({"cluster_by": columns}),
        other => return Err(unspoken(other.name())),
    })
}

fn unspoken(op: &str) -> EngineError {
    EngineError::new(ErrorClass::Skipped, format!("the adapter protocol has no `{op}`"))
}

pub(crate) fn changes(ChangeRange { from, to }: &ChangeRange) -> Json {
    let to = to.as_ref();
    json!({"from": number(from), "from_time": time(from), "to": to.and_then(number), "to_time": to.and_then(time)})
}

fn number(version: &VersionRef) -> Option<u64> {
    if let VersionRef::Number(number) = version { Some(*number) } else { None }
}

fn time(version: &VersionRef) -> Option<i64> {
    if let VersionRef::Time(time) = version { Some(*time) } else { None }
}

pub(crate) fn rows(batch: &Batch, file: &Path) -> Json {
    json!({"path": file.to_string_lossy(), "columns": columns(&batch.schema.fields), "count": batch.rows.len()})
}

fn plain(expr: &Expr) -> Json {
    expression(expr, None)
}

fn columns(fields: &[Field]) -> Json {
    columns_with(fields, &BTreeMap::new())
}

fn columns_with(fields: &[Field], rules: &BTreeMap<String, ColumnRule>) -> Json {
    let column = |field: &Field| {
        let mut column = json!({
            "name": field.name,
            "type": data_type(&field.data_type),
            "nullable": field.nullable,
            "generated": null,
            "default": null,
            "invariant": null,
            "identity": null,
        });
        match rules.get(&field.name) {
            Some(ColumnRule::Identity(own)) => {
                column["identity"] =
                    json!({"start": own.start, "step": own.step, "allow_explicit": own.allow_explicit});
            }
            Some(rule) => column[rule.name()] = rule.expr().map(plain).into(),
            None => {}
        }
        column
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
