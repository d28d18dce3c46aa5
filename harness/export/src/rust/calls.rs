//! Each step as a chain of the crate's builders.

use deltacheck_model::{
    Alter, Assignment, Batch, Clause, Definition, Expr, Field, Form, Request, Schema, Side, Then, Vacuum,
};

use super::data::{batch, delta_field};
use super::forms::{batches, by_other_writer, options, session, side_call};
use crate::calls::{Point, Range, Read, Write};
use crate::delta_rs::{Term, clause_method, needs_leave, partition_terms, rule_metadata, sql};
use crate::error::Result;
use crate::text::{joined, lacks, with_value};

const ENGINE: &str = "the deltalake crate";
pub(super) const BUILDER: &str = "DeltaTableBuilder::from_url(url.clone())?";
pub(super) const FRESH: &str = "open_table(url.clone()).await?";

/// Yields the `Result` of the write. With `builder`, that is what opens the table.
pub(super) fn write(write: &Write, builder: Option<&str>) -> Result<String> {
    let table = match (&write.writer, builder) {
        (Some(writer), _) => format!("{writer}.clone()"),
        (None, Some(builder)) => format!("{builder}.load().await?"),
        (None, None) => FRESH.to_owned(),
    };
    let unloaded = format!("{}.build()?", builder.unwrap_or(BUILDER));
    let rows = |rows: &Batch| with_value(&batch(&rows.rows, &rows.schema), |code| format!("let rows = {code};\n"));
    if let Some((own, call)) = write.request.rows().zip(by_other_writer(write, &table)) {
        return Ok(rows(own) + &call);
    }
    let (form, side_call) = (&write.form, side_call(write).unwrap_or_default());
    let insert = |own: &Batch, mode: &str, filter: Option<&Expr>| {
        let schema_mode = own.options.schema_mode.map(|mode| format!(".with_schema_mode(SchemaMode::{mode:?})"));
        let options = [with("with_replace_where", filter), schema_mode.unwrap_or_default(), transaction(own)];
        format!("{}{table}.write({}){mode}{}", rows(own), batches(own.rows.len(), form), options.concat())
    };
    let overwrite = ".with_save_mode(SaveMode::Overwrite)";
    let call = match &write.request {
        Request::Create(definition) => format!("{unloaded}.create(){}", create(definition)?),
        Request::Replace(definition) => format!("{table}.create(){overwrite}{}", create(definition)?),
        Request::Reorganize(_) => return lacks(ENGINE, write.request.name()),
        Request::Convert { partition_by } => format!(
            "ConvertToDeltaBuilder::new().with_log_store({unloaded}.log_store()){}",
            listed("with_partition_schema", &joined(partition_by, delta_field))
        ),
        Request::Checkpoint => format!("checkpoints::create_checkpoint(&{table}{side_call}, None)"),
        Request::CleanLog => format!("checkpoints::cleanup_metadata(&{table}, None)"),
        Request::Append(own) => insert(own, "", None),
        Request::Overwrite(own) => insert(own, overwrite, None),
        Request::ReplaceWhere { predicate, rows } => insert(rows, overwrite, Some(predicate)),
        Request::Alter(change) => format!("{table}{}{side_call}", alter(change)?),
        Request::Delete { predicate } => format!("{table}.delete(){}", with("with_predicate", predicate.as_ref())),
        Request::Update { assignments, predicate } => {
            format!(
                "{table}.update(){}{}",
                assign("with_update", assignments),
                with("with_predicate", predicate.as_ref())
            )
        }
        Request::Merge { source, on, clauses } => {
            let evolves = source.options.schema_mode.is_some();
            let starred = if evolves { &source.schema } else { &write.on.schema };
            format!(
                "{}let source = {}.read_batches({})?;\n\
                 let merge = {table}.merge(source, {:?}).with_source_alias(\"s\").with_target_alias(\"t\"){}{};\nmerge{}",
                rows(source),
                session(form),
                batches(source.rows.len(), form),
                sql(on),
                transaction(source),
                if evolves { ".with_merge_schema(true)" } else { "" },
                clauses.iter().map(|each| clause(each, starred)).collect::<String>(),
            )
        }
        Request::Optimize { predicate, z_order } => {
            let terms = predicate.as_ref().map(partition_terms).transpose()?;
            let filters = terms.map(|terms| format!(".with_filters(&[{}])", joined(&terms, term)));
            let names = joined(z_order, |name| format!("{name:?}.into()"));
            let kind = (!names.is_empty()).then(|| format!(".with_type(OptimizeType::ZOrder(vec![{names}]))"));
            format!("{table}.optimize(){}{}", kind.unwrap_or_default(), filters.unwrap_or_default())
        }
        Request::Vacuum(options) => vacuum(&table, options, &write.points),
        Request::Restore(_) => {
            let to = joined(&write.points, |to| at(to, "with_version_to_restore", "with_datetime_to_restore"));
            format!("{table}.restore(){to}")
        }
    };
    Ok(call + &options(write) + ".await")
}

/// Where the table is in what a write gives, if it is there at all.
pub(super) fn table_in(request: &Request) -> Option<&'static str> {
    match request {
        Request::Checkpoint | Request::CleanLog => None,
        Request::Delete { .. } | Request::Update { .. } | Request::Merge { .. } => Some(".0"),
        Request::Optimize { .. } | Request::Vacuum(_) | Request::Restore(_) => Some(".0"),
        _ => Some(""),
    }
}

/// Yields the batches that `query` gives on the version that `read` names, as `t`.
pub(super) fn select(read: &Read, query: &str) -> String {
    let table = match (&read.at, &read.writer) {
        (Some(point), _) => format!("{BUILDER}{}.load().await?", at(point, "with_version", "with_timestamp")),
        (None, writer) => writer.clone().unwrap_or_else(|| FRESH.to_owned()),
    };
    if read.form.get("via") == Some("scan") {
        let columns = listed("with_columns", &joined(read.scan.columns.iter().flatten(), |name| format!("{name:?}")));
        return format!("let (_, stream) = {table}.scan_table(){columns}.await?;\ncollect(stream).await?");
    }
    on_provider(&format!("{table}.table_provider().await?"), query, &read.form)
}

/// The same, on the change feed as `t`.
pub(super) fn changes(range: &Range, query: &str) -> String {
    let from = at(&range.from, "with_starting_version", "with_starting_timestamp");
    let to = range.to.as_ref().map(|to| at(to, "with_ending_version", "with_ending_timestamp")).unwrap_or_default();
    format!(
        "let feed = {FRESH}.scan_cdf(){from}{to};\n{}",
        on_provider("Arc::new(DeltaCdfTableProvider::try_new(feed)?)", query, &Form::default())
    )
}

fn on_provider(provider: &str, query: &str, form: &Form) -> String {
    let session = session(form);
    format!(
        "let session = {session};\nsession.register_table(\"t\", {provider})?;\nsession.sql({query:?}).await?.collect().await?"
    )
}

fn at(point: &Point, of_version: &str, of_time: &str) -> String {
    format!(".{}({})", point.choose(of_version, of_time), argument(point))
}

fn argument(point: &Point) -> String {
    let millis = match point {
        Point::Version(version) => return version.clone(),
        Point::Time(millis) => millis.to_string(),
        Point::Commit { version, is_before } => format!(
            "i64::try_from(fs::metadata({})?.modified()?.duration_since(UNIX_EPOCH)?.as_millis())?{}",
            commit_file(version),
            if *is_before { " - 1" } else { "" },
        ),
    };
    format!("DateTime::from_timestamp_millis({millis}).unwrap()")
}

pub(super) fn commit_file(version: &str) -> String {
    format!("folder.path().join(format!(\"_delta_log/{{:020}}.json\", {version}))")
}

fn with(method: &str, expr: Option<&Expr>) -> String {
    expr.map(|expr| format!(".{method}({:?})", sql(expr))).unwrap_or_default()
}

/// A call with an array of these items, if there are any.
fn listed(method: &str, items: &str) -> String {
    if items.is_empty() { String::new() } else { format!(".{method}([{items}])") }
}

fn assign(method: &str, assignments: &[Assignment]) -> String {
    let one = |each: &Assignment| {
        // A name given as text would be parsed.
        let column = match each.column.bytes().all(|letter| letter.is_ascii_lowercase()) {
            true => format!("{:?}", each.column),
            false => format!("Column::new_unqualified({:?})", each.column),
        };
        format!(".{method}({column}, {:?})", sql(&each.value))
    };
    assignments.iter().map(one).collect()
}

fn transaction(rows: &Batch) -> String {
    let own = rows.options.transaction.iter().map(|own| format!("Transaction::new({:?}, {})", own.app_id, own.version));
    own.map(|own| format!(".with_commit_properties(CommitProperties::default().with_application_transaction({own}))"))
        .collect()
}

fn create(definition: &Definition) -> Result<String> {
    if !definition.cluster_by.is_empty() || definition.identity().is_some() {
        return lacks(ENGINE, "clustering or an identity column");
    }
    let column = |field: &Field| {
        let metadata = definition.rules.get(&field.name).map(|rule| rule_metadata(rule, sql)).unwrap_or_default();
        let pairs = metadata.as_object().into_iter().flatten();
        let pairs = joined(pairs, |(key, value)| format!("({key:?}, {:?})", value.as_str().unwrap_or_default()));
        delta_field(field) + &listed("with_metadata", &pairs)
    };
    let calls = [
        listed("with_columns", &joined(&definition.schema.fields, column)),
        listed("with_partition_columns", &joined(&definition.partition_by, |name| format!("{name:?}"))),
        listed(
            "with_configuration",
            &joined(&definition.properties, |(key, value)| format!("({key:?}, Some({value:?}))")),
        ),
    ];
    Ok(calls.concat()
        + if needs_leave(definition.properties.keys()) { ".with_raise_if_key_not_exists(false)" } else { "" })
}

fn alter(change: &Alter) -> Result<String> {
    Ok(match change {
        Alter::AddColumns(added) => format!(".add_columns().with_fields([{}])", joined(added, delta_field)),
        Alter::AddConstraint { name, check } => {
            format!(".add_constraint().with_constraint({name:?}, {:?})", sql(check))
        }
        Alter::DropConstraint(name) => format!(".drop_constraints().with_constraint({name:?})"),
        Alter::DropNotNull(column) => format!(".drop_column_not_null().with_column({column:?})"),
        Alter::SetProperties(pairs) => {
            let leave = if needs_leave(pairs.keys()) { ".with_raise_if_not_exists(false)" } else { "" };
            let pairs = joined(pairs, |(key, value)| format!("({key:?}.into(), {value:?}.into())"));
            format!(".set_tbl_properties().with_properties([{pairs}].into()){leave}")
        }
        other => return lacks(ENGINE, other.name()),
    })
}

/// The `*` form stands for the columns of `starred`.
fn clause(clause: &Clause, starred: &Schema) -> String {
    let from_source = |name: String| Assignment { value: Expr::column(Some(Side::Source), &name), column: name };
    let assignments = match &clause.then {
        Then::Set(assignments) => assignments.clone(),
        Then::SetAll => starred.names().into_iter().map(from_source).collect(),
        Then::Delete => Vec::new(),
    };
    let (method, verb) = clause_method(clause);
    let assignments = assign(if verb == "insert" { "set" } else { "update" }, &assignments);
    format!(".{method}(|clause| clause{}{assignments})?", with("predicate", clause.condition.as_ref()))
}

fn term(term: &Term<'_>) -> String {
    let value = match term.is_list() {
        true => format!("FilterValue::Set(vec!{:?})", term.values),
        false => format!("FilterValue::Scalar({:?})", term.values.concat()),
    };
    format!("({:?}, {:?}.parse().unwrap(), {value})", term.column, term.op)
}

fn vacuum(table: &str, options: &Vacuum, keep: &[Point]) -> String {
    let parts = [
        // A file that was removed within this millisecond would outlive a retention of zero.
        (options.retain_hours == Some(0)).then(|| "sleep(Duration::from_millis(10));\n".to_owned()),
        Some(format!("{table}.vacuum().with_mode(VacuumMode::{})", if options.lite { "Lite" } else { "Full" })),
        options.retain_hours.map(|hours| format!(".with_retention_period(TimeDelta::hours({hours}))")),
        options.unchecked.then(|| ".with_enforce_retention_duration(false)".to_owned()),
        options.dry_run.then(|| ".with_dry_run(true)".to_owned()),
        (!keep.is_empty()).then(|| format!(".with_keep_versions(&[{}])", joined(keep, argument))),
    ];
    parts.into_iter().flatten().collect()
}
