//! The calls of the `deltalake` Python package.

use deltacheck_model::{
    Alter, Assignment, Batch, Clause, Definition, Expr, Request, Schema, SchemaMode, Then, Transaction, Vacuum,
};

use crate::Result;
use crate::calls::{Term, clause_method, identifier, partition_terms, query, sql};
use crate::language::{Api, Point, Read, Spelling, joined, lacks};
use crate::pyarrow_filter;
use crate::python::{Package, dict, given, text, texts};

const ENGINE: &str = "the deltalake package";
const FRESH: &str = "DeltaTable(path)";

pub(crate) struct Deltalake;

impl Package for Deltalake {
    const NEEDS: &str = "It needs only deltalake and pyarrow, and works in a temporary folder.";
    const HELPERS: &str = include_str!("../helpers/export_deltalake.py");
}

impl Api for Deltalake {
    fn write(&self, spell: &Spelling<'_>, writer: Option<&str>, request: &Request, _: &Definition) -> Result<String> {
        let table = writer.unwrap_or(FRESH);
        let insert = |rows: &Batch, mode: &str, filter: Option<&Expr>| {
            let schema_mode = rows.options.schema_mode.map(|mode| format!("schema_mode=\"{mode:?}\"").to_lowercase());
            let options = given([Some(format!("mode=\"{mode}\"")), predicate(filter), schema_mode, transaction(rows)]);
            format!("write({table}, {}, {options})", spell.batch(rows))
        };
        Ok(match request {
            Request::Create(definition) => create(spell, definition)?,
            Request::Append(rows) => insert(rows, "append", None),
            Request::Overwrite(rows) => insert(rows, "overwrite", None),
            Request::ReplaceWhere { predicate, rows } => insert(rows, "overwrite", Some(predicate)),
            Request::Delete { predicate: filter } => format!("{table}.delete({})", given([predicate(filter.as_ref())])),
            Request::Update { assignments, predicate: filter } => {
                format!("{table}.update({})", given([Some(updates(assignments)), predicate(filter.as_ref())]))
            }
            Request::Merge { source, on, clauses } => {
                let evolves =
                    (source.options.schema_mode == Some(SchemaMode::Merge)).then(|| "merge_schema=True".into());
                let aliases = Some("source_alias=\"s\", target_alias=\"t\"".to_owned());
                let arguments =
                    given([Some(spell.batch(source)), Some(text(&sql(on))), aliases, evolves, transaction(source)]);
                format!("{table}.merge({arguments}){}.execute()", clauses.iter().map(clause).collect::<String>())
            }
            Request::Optimize { predicate, z_order } => {
                let terms = predicate.as_ref().map(partition_terms).transpose()?;
                let filters = terms.map(|terms| format!("partition_filters=[{}]", joined(&terms, term)));
                match z_order.is_empty() {
                    true => format!("{table}.optimize.compact({})", given([filters])),
                    false => format!("{table}.optimize.z_order({})", given([Some(texts(z_order)), filters])),
                }
            }
            Request::Vacuum(options) => format!("vacuum({table}, {})", vacuum(options)),
            Request::Checkpoint => format!("{table}.create_checkpoint()"),
            Request::CleanLog => format!("{table}.cleanup_metadata()"),
            Request::Restore(to) => format!("{table}.restore({})", Point::of(to).named("", "").1),
            Request::Alter(change) => format!("{table}.alter.{}", alter(spell, change)?),
            other => return lacks(ENGINE, other.name()),
        })
    }

    fn has_applied(&self, writer: Option<&str>, own: &Transaction) -> Option<String> {
        Some(format!("has_applied({}, {}, {})", writer.unwrap_or(FRESH), text(&own.app_id), own.version))
    }

    fn reads(&self, spell: &Spelling<'_>, read: &Read<'_>) -> Vec<String> {
        let table = match &read.at {
            Some(point) => format!("load(path, {})", point.named("", "").1),
            None => read.writer.clone().unwrap_or_else(|| FRESH.to_owned()),
        };
        let columns = read.scan.columns.as_ref().map(|names| format!("columns={}", texts(names)));
        let by_sql = |query: &str| format!("by_sql({table}, {})", text(query));
        let by_pyarrow = |filter| format!("by_pyarrow({})", given([Some(table.clone()), columns.clone(), filter]));
        let mut reads = vec![by_sql(&query(read.scan))];
        match &read.scan.predicate {
            None => reads.push(by_pyarrow(None)),
            Some(_) => {
                reads.extend(pyarrow_filter::of(spell, read).map(|filter| by_pyarrow(Some(format!("filter={filter}")))))
            }
        }
        reads
    }

    fn changes(&self, from: Point, to: Option<Point>) -> String {
        let end = |end: &str, point: &Point| match point {
            Point::Version(version) => format!("{end}_version={version}"),
            Point::Time(time) => format!("{end}_timestamp={time}.isoformat()"),
        };
        format!("rows_of({FRESH}.load_cdf({}))", given([Some(end("starting", &from)), to.map(|to| end("ending", &to))]))
    }
}

fn create(spell: &Spelling<'_>, definition: &Definition) -> Result<String> {
    let Definition { partition_by, properties, cluster_by, .. } = definition;
    if !cluster_by.is_empty() {
        return lacks(ENGINE, "clustering");
    }
    let arguments = given([
        Some(format!("delta_schema({})", spell.definition(definition, sql))),
        (!partition_by.is_empty()).then(|| format!("partition_by={}", texts(partition_by))),
        (!properties.is_empty()).then(|| format!("configuration={}, raise_if_key_not_exists=False", dict(properties))),
    ]);
    Ok(format!("DeltaTable.create(path, {arguments})"))
}

fn alter(spell: &Spelling<'_>, change: &Alter) -> Result<String> {
    Ok(match change {
        Alter::AddColumns(fields) => {
            format!("add_columns(delta_schema({}).fields)", spell.schema(&Schema::new(fields.clone())))
        }
        Alter::AddConstraint { name, check } => format!("add_constraint({})", dict([(name, sql(check))])),
        Alter::DropConstraint(name) => format!("drop_constraint({})", text(name)),
        Alter::DropNotNull(column) => format!("drop_column_not_null({})", text(column)),
        Alter::SetProperties(pairs) => format!("set_table_properties({}, raise_if_not_exists=False)", dict(pairs)),
        other => return lacks(ENGINE, other.name()),
    })
}

fn predicate(filter: Option<&Expr>) -> Option<String> {
    filter.map(|filter| format!("predicate={}", text(&sql(filter))))
}

fn transaction(rows: &Batch) -> Option<String> {
    let own = rows.options.transaction.as_ref()?;
    Some(format!("commit_properties=in_transaction({}, {})", text(&own.app_id), own.version))
}

fn updates(assignments: &[Assignment]) -> String {
    dict(assignments.iter().map(|each| (identifier(&each.column), sql(&each.value))))
}

fn clause(clause: &Clause) -> String {
    let updates = if let Then::Set(assignments) = &clause.then { Some(updates(assignments)) } else { None };
    let all = if clause.then == Then::SetAll { "_all" } else { "" };
    format!(".{}{all}({})", clause_method(clause).0, given([updates, predicate(clause.condition.as_ref())]))
}

fn term(term: &Term<'_>) -> String {
    let value = if term.is_list() { texts(&term.values) } else { text(&term.values.concat()) };
    format!("({}, \"{}\", {value})", text(term.column), term.op)
}

fn vacuum(options: &Vacuum) -> String {
    let keep = joined(&options.keep, |version| Point::of(version).named("", "").1.to_owned());
    given([
        options.retain_hours.map(|hours| format!("retention_hours={hours}")),
        Some(format!("dry_run={}", if options.dry_run { "True" } else { "False" })),
        options.unchecked.then(|| "enforce_retention_duration=False".to_owned()),
        (!options.lite).then(|| "full=True".to_owned()),
        (!keep.is_empty()).then(|| format!("keep_versions=[{keep}]")),
    ])
}
