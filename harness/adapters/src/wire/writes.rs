//! The requests that change a table.

use std::collections::BTreeMap;

use deltacheck_model::{
    self as model, Alter, Batch, ColumnRule, Field, Reorganization, Request, SchemaMode, Then, When,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::expressions::{Expression, Type};
use super::requests::{number, time};

#[rustfmt::skip]
#[derive(Serialize, JsonSchema)]
#[serde(tag = "op", rename_all = "kebab-case")]
pub(crate) enum Write<'a> {
    Create { columns: Vec<Column<'a>>, partition_by: &'a [String], cluster_by: &'a [String], properties: &'a Properties },
    ReplaceTable { columns: Vec<Column<'a>>, partition_by: &'a [String], cluster_by: &'a [String], properties: &'a Properties },
    Convert { partition_by: Vec<Column<'a>> },
    Append { rows: Rows<'a>, #[serde(flatten)] options: Options<'a> },
    Overwrite { rows: Rows<'a>, #[serde(flatten)] options: Options<'a> },
    ReplaceWhere { rows: Rows<'a>, filter: Expression, #[serde(flatten)] options: Options<'a> },
    Delete { filter: Option<Expression> },
    Update { assignments: Vec<Assignment<'a>>, filter: Option<Expression> },
    Merge { source: Rows<'a>, on: Expression, clauses: Vec<Clause<'a>>, #[serde(flatten)] options: Options<'a> },
    Optimize { filter: Option<Expression>, z_order: &'a [String] },
    Vacuum { lite: bool, retain_hours: Option<u32>, unchecked: bool, dry_run: bool, keep_versions: Vec<u64> },
    Purge { filter: Option<Expression> },
    Recluster,
    Checkpoint,
    CleanLog,
    Restore { version: Option<u64>, time: Option<i64> },
    AddColumns { columns: Vec<Column<'a>> },
    RenameColumn { column: &'a str, name: &'a str },
    DropColumn { column: &'a str },
    MoveColumn { column: &'a str, after: Option<&'a str> },
    WidenColumn { column: &'a str, r#type: Type },
    DropNotNull { column: &'a str },
    AddConstraint { name: &'a str, check: Expression },
    DropConstraint { name: &'a str },
    SetProperties { properties: &'a Properties },
    UnsetProperties { keys: &'a [String] },
    ClusterBy { cluster_by: &'a [String] },
    SetDefault { column: &'a str, default: Option<Expression> },
    DropFeature { feature: &'a str },
    AlterField { parent: &'a [String], change: Box<Write<'a>> },
}

type Properties = BTreeMap<String, String>;

/// A file in the adapter's `rows_format`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Rows<'a> {
    path: &'a str,
    columns: Vec<Column<'a>>,
    count: usize,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Options<'a> {
    #[schemars(extend("enum" = ["merge", "overwrite", null]))]
    schema_mode: Option<&'static str>,
    transaction: Option<Transaction<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Transaction<'a> {
    app_id: &'a str,
    version: i64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Column<'a> {
    name: &'a str,
    r#type: Type,
    nullable: bool,
    generated: Option<Expression>,
    default: Option<Expression>,
    invariant: Option<Expression>,
    identity: Option<Identity>,
}

#[derive(Serialize, JsonSchema)]
struct Identity {
    start: i64,
    step: i64,
    allow_explicit: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Assignment<'a> {
    column: &'a str,
    value: Expression,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Clause<'a> {
    #[schemars(extend("enum" = ["matched", "not-matched", "not-matched-by-source"]))]
    when: &'static str,
    condition: Option<Expression>,
    #[schemars(extend("enum" = ["delete", "set", "set-all"]))]
    then: &'static str,
    assignments: Vec<Assignment<'a>>,
}

impl<'a> Write<'a> {
    /// The rows of the request, if it has any, are in the file `path`. With a `schema`, its filter is typed.
    pub fn new(request: &'a Request, path: &'a str, schema: Option<&model::Schema>) -> Self {
        let typed = |expr: &model::Expr| schema.map_or_else(|| expr.into(), |schema| Expression::typed(expr, schema));
        let rows = |batch: &'a Batch| Rows { path, columns: columns(&batch.schema.fields), count: batch.rows.len() };
        let filter = |predicate: &Option<model::Expr>| predicate.as_ref().map(typed);
        match request {
            Request::Create(table) => Self::Create {
                columns: columns_of(table),
                partition_by: &table.partition_by,
                cluster_by: &table.cluster_by,
                properties: &table.properties,
            },
            Request::Replace(table) => Self::ReplaceTable {
                columns: columns_of(table),
                partition_by: &table.partition_by,
                cluster_by: &table.cluster_by,
                properties: &table.properties,
            },
            Request::Reorganize(Reorganization::Purge(predicate)) => Self::Purge { filter: filter(predicate) },
            Request::Reorganize(Reorganization::Recluster) => Self::Recluster,
            Request::Convert { partition_by } => Self::Convert { partition_by: columns(partition_by) },
            Request::Append(batch) => Self::Append { rows: rows(batch), options: options(batch) },
            Request::Overwrite(batch) => Self::Overwrite { rows: rows(batch), options: options(batch) },
            Request::ReplaceWhere { predicate, rows: batch } => {
                Self::ReplaceWhere { rows: rows(batch), filter: typed(predicate), options: options(batch) }
            }
            Request::Delete { predicate } => Self::Delete { filter: filter(predicate) },
            Request::Update { assignments: set, predicate } => {
                Self::Update { assignments: assignments(set), filter: filter(predicate) }
            }
            Request::Merge { source, on, clauses } => {
                let clauses = clauses.iter().map(clause).collect();
                Self::Merge { source: rows(source), on: on.into(), clauses, options: options(source) }
            }
            Request::Optimize { predicate, z_order } => Self::Optimize { filter: filter(predicate), z_order },
            &Request::Vacuum(model::Vacuum { lite, retain_hours, unchecked, dry_run, ref keep }) => {
                let keep_versions = keep.iter().filter_map(number).collect();
                Self::Vacuum { lite, retain_hours, unchecked, dry_run, keep_versions }
            }
            Request::Checkpoint => Self::Checkpoint,
            Request::CleanLog => Self::CleanLog,
            Request::Restore(to) => Self::Restore { version: number(to), time: time(to) },
            Request::Alter(change) => Self::alter(change),
        }
    }

    fn alter(change: &'a Alter) -> Self {
        match change {
            Alter::AddColumns(fields) => Self::AddColumns { columns: columns(fields) },
            Alter::RenameColumn { column, to } => Self::RenameColumn { column, name: to },
            Alter::DropColumn(column) => Self::DropColumn { column },
            Alter::MoveColumn { column, after } => Self::MoveColumn { column, after: after.as_deref() },
            Alter::WidenColumn { column, to } => Self::WidenColumn { column, r#type: to.into() },
            Alter::DropNotNull(column) => Self::DropNotNull { column },
            Alter::AddConstraint { name, check } => Self::AddConstraint { name, check: check.into() },
            Alter::DropConstraint(name) => Self::DropConstraint { name },
            Alter::SetProperties(properties) => Self::SetProperties { properties },
            Alter::UnsetProperties(keys) => Self::UnsetProperties { keys },
            Alter::ClusterBy(cluster_by) => Self::ClusterBy { cluster_by },
            Alter::SetDefault { column, value } => {
                Self::SetDefault { column, default: value.as_ref().map(Expression::from) }
            }
            Alter::DropFeature(feature) => Self::DropFeature { feature },
            Alter::Nested { parent, change } => Self::AlterField { parent, change: Box::new(Self::alter(change)) },
        }
    }
}

fn options(Batch { options, .. }: &Batch) -> Options<'_> {
    Options {
        schema_mode: options.schema_mode.map(|mode| if mode == SchemaMode::Merge { "merge" } else { "overwrite" }),
        transaction: options.transaction.as_ref().map(|own| Transaction { app_id: &own.app_id, version: own.version }),
    }
}

fn columns_of(table: &model::Definition) -> Vec<Column<'_>> {
    table.schema.fields.iter().map(|field| column(field, table.rules.get(&field.name))).collect()
}

fn columns(fields: &[Field]) -> Vec<Column<'_>> {
    fields.iter().map(|field| column(field, None)).collect()
}

fn column<'a>(field: &'a Field, rule: Option<&ColumnRule>) -> Column<'a> {
    let expression = |name| rule.filter(|rule| rule.name() == name)?.expr().map(Expression::from);
    let identity = if let Some(ColumnRule::Identity(identity)) = rule { Some(identity) } else { None };
    Column {
        name: &field.name,
        r#type: (&field.data_type).into(),
        nullable: field.nullable,
        generated: expression("generated"),
        default: expression("default"),
        invariant: expression("invariant"),
        identity: identity.map(|own| Identity { start: own.start, step: own.step, allow_explicit: own.allow_explicit }),
    }
}

fn assignments(all: &[model::Assignment]) -> Vec<Assignment<'_>> {
    all.iter().map(|each| Assignment { column: &each.column, value: (&each.value).into() }).collect()
}

fn clause(clause: &model::Clause) -> Clause<'_> {
    let when = match clause.when {
        When::Matched => "matched",
        When::NotMatched => "not-matched",
        When::NotMatchedBySource => "not-matched-by-source",
    };
    let (then, assignments) = match &clause.then {
        Then::Set(set) => ("set", assignments(set)),
        Then::SetAll => ("set-all", Vec::new()),
        _ => ("delete", Vec::new()),
    };
    Clause { when, condition: clause.condition.as_ref().map(Expression::from), then, assignments }
}
