//! The calls of the `deltalake` package.

use deltacheck_model::{Alter, Assignment, Batch, Clause, DataType, Definition, Expr, Field, Request, Then, Vacuum};

use super::filter::{self, Library};
use super::forms;
use super::literal::{arrow_fields, delta_field, dict, point, text, texts, truth};
use crate::calls::{Point, Range, Read, Write};
use crate::delta_rs::{Term, clause_method, identifier, needs_leave, partition_terms, query, rule_metadata, sql};
use crate::error::Result;
use crate::text::{given, joined, lacks};

pub(super) const ENGINE: &str = "the deltalake package";
pub(super) const FRESH: &str = "DeltaTable(path)";

pub(super) fn write(write: &Write) -> Result<String> {
    let (form, address) = (&write.form, forms::address(&write.form));
    let table = &write.writer.clone().unwrap_or_else(|| format!("DeltaTable({address})"));
    // What its form and its transaction add to the arguments of a call.
    let more = forms::arguments(write);
    let and = |arguments: String| given([Some(arguments).filter(|own| !own.is_empty()), more.clone()]);
    let insert = |rows: &Batch, mode: &str, filter: Option<&Expr>| {
        let schema_mode = rows.options.schema_mode.map(|mode| format!("schema_mode=\"{mode:?}\"").to_lowercase());
        let mode = Some(format!("mode=\"{}\"", form.get("mode").unwrap_or(mode)));
        let options = and(given([mode, predicate(filter), schema_mode, forms::layout(write, rows)]));
        format!(
            "write_deltalake({}, {}, {options})",
            write.writer.as_deref().unwrap_or(address),
            forms::rows(write, rows)
        )
    };
    Ok(match &write.request {
        Request::Create(definition) => {
            format!("DeltaTable.create({address}, {})", and(create(definition, form.get("mode"))?))
        }
        Request::Replace(definition) => {
            format!("DeltaTable.create({address}, {})", and(create(definition, Some("overwrite"))?))
        }
        Request::Reorganize(_) => return lacks(ENGINE, write.request.name()),
        Request::Append(rows) => insert(rows, "append", None),
        Request::Overwrite(rows) => insert(rows, "overwrite", None),
        Request::ReplaceWhere { predicate, rows } => insert(rows, "overwrite", Some(predicate)),
        Request::Delete { predicate } => format!("{table}.delete({})", and(joined(predicate, |it| text(&sql(it))))),
        Request::Update { assignments, predicate: filter } => {
            let changes = forms::new_values(write, assignments).unwrap_or_else(|| updates(assignments));
            format!("{table}.update({})", and(given([Some(changes), predicate(filter.as_ref())])))
        }
        Request::Merge { source, on, clauses } => {
            let evolves = source.options.schema_mode.map(|_| "merge_schema=True".to_owned());
            let aliases = Some("source_alias=\"s\", target_alias=\"t\"".to_owned());
            let arguments = and(given([Some(text(&sql(on))), aliases, evolves]));
            let clauses: String = clauses.iter().map(clause).collect();
            format!(
                "source = {}\nmerge = {table}.merge(source, {arguments})\nmerge{clauses}.execute()",
                forms::rows(write, source)
            )
        }
        Request::Optimize { predicate, z_order } => {
            let terms = predicate.as_ref().map(partition_terms).transpose()?;
            let filters = terms.map(|terms| format!("partition_filters=[{}]", joined(&terms, term)));
            match z_order.is_empty() {
                true => format!("{table}.optimize.compact({})", and(given([filters]))),
                false => format!("{table}.optimize.z_order({})", and(given([Some(texts(z_order)), filters]))),
            }
        }
        Request::Vacuum(options) => {
            // A file that was removed within this millisecond would outlive a retention of zero.
            let pause = if options.retain_hours == Some(0) { "time.sleep(0.01)\n" } else { "" };
            format!("{pause}{table}.vacuum({})", and(vacuum(options, &write.points)))
        }
        Request::Checkpoint => format!("{table}.create_checkpoint()"),
        Request::CleanLog => format!("{table}.cleanup_metadata()"),
        Request::Restore(_) => format!("{table}.restore({})", and(joined(&write.points, point))),
        Request::Alter(change) => {
            let (method, arguments) = alter(change)?;
            let first = write.on.schema.fields.first().filter(|_| form.get("also") == Some("comment"));
            let comment = first.map(|first| {
                format!("\n{table}.alter.set_column_metadata({}, {{\"comment\": \"The first.\"}})", text(&first.name))
            });
            format!("{table}.alter.{method}({}){}", and(arguments), comment.unwrap_or_default())
        }
        Request::Convert { partition_by } => {
            let columns = (!partition_by.is_empty()).then(|| joined(partition_by, |own| field(own, None)));
            let columns = columns.map(|own| format!("partition_by=Schema([{own}]), partition_strategy=\"hive\""));
            let mode = form.get("mode").map(|mode| format!("mode=\"{mode}\""));
            format!("convert_to_deltalake({})", and(given([Some(address.to_owned()), columns, mode])))
        }
    })
}

pub(super) fn select(read: &Read, by_pyarrow: bool) -> Result<String> {
    let (load, table) = match &read.at {
        None => (String::new(), read.writer.clone().unwrap_or_else(|| FRESH.to_owned())),
        Some(Point::Version(version)) => (String::new(), format!("DeltaTable(path, version={version})")),
        Some(time) => (format!("table = {FRESH}\ntable.load_as_version({})\n", point(time)), "table".to_owned()),
    };
    if let Some(call) = forms::select(read, &table, by_pyarrow)? {
        return Ok(format!("{load}{call}"));
    }
    if !by_pyarrow {
        return Ok(format!(
            "{load}pa.table(QueryBuilder().register(\"t\", {table}).execute({}))",
            text(&query(&read.scan))
        ));
    }
    let columns = read.scan.columns.as_ref().map(|names| format!("columns={}", texts(names)));
    let filter = read.scan.predicate.as_ref().map(|own| filter::of(Library::Pyarrow, own, &read.on.schema));
    let filter = filter.transpose()?.map(|filter| format!("filter={filter}"));
    Ok(format!("{load}{table}.to_pyarrow_dataset().to_table({})", given([columns, filter])))
}

pub(super) fn changes(range: &Range) -> String {
    let end = |end: &str, at: &Point| {
        format!("{end}_{}={}{}", at.choose("version", "timestamp"), point(at), at.choose("", ".isoformat()"))
    };
    let columns = range.columns.as_ref().map(|names| format!("columns={}", texts(names)));
    let ends = given([Some(end("starting", &range.from)), range.to.as_ref().map(|to| end("ending", to)), columns]);
    format!("pa.table({FRESH}.load_cdf({ends}))")
}

fn field(field: &Field, of: Option<&Definition>) -> String {
    let (mut json, rule) = (delta_field(field), of.and_then(|table| table.rules.get(&field.name)));
    if let (Some(name), None, true) = (json["type"].as_str(), rule, field.data_type.is_primitive()) {
        return format!("Field({}, {}, nullable={})", text(&field.name), text(name), truth(field.nullable));
    }
    rule.into_iter().for_each(|rule| json["metadata"] = rule_metadata(rule, sql));
    format!("Field.from_json(json.dumps({}))", super::literal::json(&json))
}

/// The arguments that follow the path.
fn create(definition: &Definition, mode: Option<&str>) -> Result<String> {
    let Definition { schema, partition_by, properties, cluster_by, rules, .. } = definition;
    if !cluster_by.is_empty() {
        return lacks(ENGINE, "clustering");
    }
    let schema = match rules.is_empty() && !schema.types().any(|own| *own == DataType::Variant) {
        true => format!("pa.schema({})", arrow_fields(&schema.fields)),
        false => format!("Schema([{}])", joined(&schema.fields, |own| field(own, Some(definition)))),
    };
    Ok(given([
        Some(schema),
        mode.map(|mode| format!("mode=\"{mode}\"")),
        (!partition_by.is_empty()).then(|| format!("partition_by={}", texts(partition_by))),
        (!properties.is_empty()).then(|| format!("configuration={}", dict(properties))),
        needs_leave(properties.keys()).then(|| "raise_if_key_not_exists=False".to_owned()),
    ]))
}

/// The method and its arguments.
fn alter(change: &Alter) -> Result<(&'static str, String)> {
    Ok(match change {
        Alter::AddColumns(fields) => ("add_columns", format!("[{}]", joined(fields, |own| field(own, None)))),
        Alter::AddConstraint { name, check } => ("add_constraint", dict([(name, sql(check))])),
        Alter::DropConstraint(name) => ("drop_constraint", text(name)),
        Alter::DropNotNull(column) => ("drop_column_not_null", text(column)),
        Alter::SetProperties(pairs) => {
            let leave = needs_leave(pairs.keys()).then(|| "raise_if_not_exists=False".to_owned());
            ("set_table_properties", given([Some(dict(pairs)), leave]))
        }
        other => return lacks(ENGINE, other.name()),
    })
}

fn predicate(filter: Option<&Expr>) -> Option<String> {
    filter.map(|filter| format!("predicate={}", text(&sql(filter))))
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

fn vacuum(options: &Vacuum, keep: &[Point]) -> String {
    given([
        options.retain_hours.map(|hours| format!("retention_hours={hours}")),
        Some(format!("dry_run={}", truth(options.dry_run))),
        options.unchecked.then(|| "enforce_retention_duration=False".to_owned()),
        (!options.lite).then(|| "full=True".to_owned()),
        (!keep.is_empty()).then(|| format!("keep_versions=[{}]", joined(keep, point))),
    ])
}
