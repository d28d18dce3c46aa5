//! Each step as a chain of the crate's builders, which ends in a `Result`.

use deltacheck_model::{
    Alter, Assignment, Batch, Clause, Definition, Expr, Request, Schema, Side, Then, Transaction, Vacuum,
};

use super::DeltaRs;
use crate::Result;
use crate::calls::{Term, clause_method, partition_terms, query, sql};
use crate::language::{Api, Point, Read, Spelling, joined, lacks};

const ENGINE: &str = "the deltalake crate";

impl Api for DeltaRs {
    fn write(&self, spell: &Spelling<'_>, writer: Option<&str>, request: &Request, on: &Definition) -> Result<String> {
        let table = handle(writer);
        let insert = |rows: &Batch, mode: &str, filter: Option<&Expr>| {
            let schema_mode = rows.options.schema_mode.map(|mode| format!(".with_schema_mode(SchemaMode::{mode:?})"));
            let options = [with("with_replace_where", filter), schema_mode.unwrap_or_default(), transaction(rows)];
            format!(".write([{}]).with_save_mode(SaveMode::{mode}){}", spell.batch(rows), options.concat())
        };
        // Most builders give the table, and these give their metrics too.
        let (builder, place) = match request {
            Request::Create(definition) => return create(spell, definition),
            Request::Checkpoint => return Ok(format!("checkpoints::create_checkpoint(&{table}, None).await")),
            Request::CleanLog => return Ok(format!("checkpoints::cleanup_metadata(&{table}, None).await")),
            Request::Append(rows) => (insert(rows, "Append", None), ""),
            Request::Overwrite(rows) => (insert(rows, "Overwrite", None), ""),
            Request::ReplaceWhere { predicate, rows } => (insert(rows, "Overwrite", Some(predicate)), ""),
            Request::Alter(change) => (alter(spell, change)?, ""),
            Request::Delete { predicate } => (format!(".delete(){}", with("with_predicate", predicate.as_ref())), ".0"),
            Request::Update { assignments, predicate } => {
                let filter = with("with_predicate", predicate.as_ref());
                (format!(".update(){}{filter}", assign("with_update", assignments)), ".0")
            }
            Request::Merge { source, on: join, clauses } => {
                let evolves = source.options.schema_mode.is_some();
                let starred = if evolves { &source.schema } else { &on.schema };
                let clauses: String = clauses.iter().map(|each| clause(each, starred)).collect();
                let options = transaction(source) + if evolves { ".with_merge_schema(true)" } else { "" };
                let merge = format!(".merge(frame({}), {:?})", spell.batch(source), sql(join));
                (format!("{merge}.with_source_alias(\"s\").with_target_alias(\"t\"){options}{clauses}"), ".0")
            }
            Request::Optimize { predicate, z_order } => {
                let terms = predicate.as_ref().map(partition_terms).transpose()?;
                let filters = terms.map(|terms| format!(".with_filters(&[{}])", joined(&terms, term)));
                let names = joined(z_order, |name| format!("{name:?}.into()"));
                let kind = (!names.is_empty()).then(|| format!(".with_type(OptimizeType::ZOrder(vec![{names}]))"));
                (format!(".optimize(){}{}", kind.unwrap_or_default(), filters.unwrap_or_default()), ".0")
            }
            Request::Vacuum(options) => return Ok(kept(format!("{}.await", vacuum(&table, options)), writer, ".0")),
            Request::Restore(to) => (
                format!(".restore(){}", at(&Point::of(to), "with_version_to_restore", "with_datetime_to_restore")),
                ".0",
            ),
            other => return lacks(ENGINE, other.name()),
        };
        Ok(kept(format!("{table}{builder}.await"), writer, place))
    }

    fn has_applied(&self, writer: Option<&str>, own: &Transaction) -> Option<String> {
        Some(format!("has_applied({}, {:?}, {}).await", handle(writer), own.app_id, own.version))
    }

    fn reads(&self, _: &Spelling<'_>, read: &Read<'_>) -> Vec<String> {
        let table = match &read.at {
            None => format!("Ok({})", handle(read.writer.as_deref())),
            Some(point) => format!("load(path){}.load().await", at(point, "with_version", "with_timestamp")),
        };
        vec![format!("query({table}, {:?}).await", query(read.scan))]
    }

    fn changes(&self, from: Point, to: Option<Point>) -> String {
        let from = at(&from, "with_starting_version", "with_starting_timestamp");
        let to = to.map(|to| at(&to, "with_ending_version", "with_ending_timestamp"));
        format!("changes(open(path).await.scan_cdf(){from}{}).await", to.unwrap_or_default())
    }
}

fn handle(writer: Option<&str>) -> String {
    writer.map_or_else(|| "open(path).await".to_owned(), |writer| format!("{writer}.clone()"))
}

/// A writer goes on from the table that a success gives it.
fn kept(call: String, writer: Option<&str>, place: &str) -> String {
    call + &writer.map(|writer| format!(".map(|done| {writer} = done{place})")).unwrap_or_default()
}

fn at(point: &Point, of_version: &str, of_time: &str) -> String {
    let (method, argument) = point.named(of_version, of_time);
    format!(".{method}({argument})")
}

fn with(method: &str, expr: Option<&Expr>) -> String {
    expr.map(|expr| format!(".{method}({:?})", sql(expr))).unwrap_or_default()
}

fn assign(method: &str, assignments: &[Assignment]) -> String {
    let one =
        |each: &Assignment| format!(".{method}(Column::new_unqualified({:?}), {:?})", each.column, sql(&each.value));
    assignments.iter().map(one).collect()
}

fn transaction(rows: &Batch) -> String {
    let own = rows.options.transaction.iter();
    own.map(|own| format!(".with_commit_properties(in_transaction({:?}, {}))", own.app_id, own.version)).collect()
}

fn create(spell: &Spelling<'_>, definition: &Definition) -> Result<String> {
    if !definition.cluster_by.is_empty() {
        return lacks(ENGINE, "clustering");
    }
    let mut call =
        format!("load(path).build().unwrap().create().with_columns(fields({}))", spell.definition(definition, sql));
    if !definition.partition_by.is_empty() {
        call += &format!(".with_partition_columns({:?})", definition.partition_by);
    }
    if !definition.properties.is_empty() {
        let pairs = joined(&definition.properties, |(key, value)| format!("({key:?}, Some({value:?}))"));
        call += &format!(".with_configuration([{pairs}]).with_raise_if_key_not_exists(false)");
    }
    Ok(call + ".await")
}

fn alter(spell: &Spelling<'_>, change: &Alter) -> Result<String> {
    Ok(match change {
        Alter::AddColumns(added) => {
            format!(".add_columns().with_fields(fields({}))", spell.schema(&Schema::new(added.clone())))
        }
        Alter::AddConstraint { name, check } => {
            format!(".add_constraint().with_constraint({name:?}, {:?})", sql(check))
        }
        Alter::DropConstraint(name) => format!(".drop_constraints().with_constraint({name:?})"),
        Alter::DropNotNull(column) => format!(".drop_column_not_null().with_column({column:?})"),
        Alter::SetProperties(pairs) => {
            let pairs = joined(pairs, |(key, value)| format!("({key:?}.into(), {value:?}.into())"));
            format!(".set_tbl_properties().with_properties([{pairs}].into()).with_raise_if_not_exists(false)")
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
        _ => Vec::new(),
    };
    let (method, verb) = clause_method(clause);
    let assignments = assign(if verb == "insert" { "set" } else { "update" }, &assignments);
    format!(".{method}(|clause| clause{}{assignments}).unwrap()", with("predicate", clause.condition.as_ref()))
}

fn term(term: &Term<'_>) -> String {
    let value = match term.is_list() {
        true => format!("FilterValue::Set(vec!{:?})", term.values),
        false => format!("FilterValue::Scalar({:?})", term.values.concat()),
    };
    format!("({:?}, {:?}.parse().unwrap(), {value})", term.column, term.op)
}

fn vacuum(table: &str, options: &Vacuum) -> String {
    let keep = joined(&options.keep, |version| Point::of(version).named("", "").1.to_owned());
    let parts = [
        Some(format!("vacuum({table}).with_mode(VacuumMode::{})", if options.lite { "Lite" } else { "Full" })),
        options.retain_hours.map(|hours| format!(".with_retention_period(chrono::Duration::hours({hours}))")),
        options.unchecked.then(|| ".with_enforce_retention_duration(false)".to_owned()),
        options.dry_run.then(|| ".with_dry_run(true)".to_owned()),
        (!keep.is_empty()).then(|| format!(".with_keep_versions(&[{keep}])")),
    ];
    parts.into_iter().flatten().collect()
}
