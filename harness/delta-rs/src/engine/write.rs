//! Each operation, through the builder that delta-rs offers for it.

use std::sync::Arc;
use std::time::Duration;

use deltacheck_core::Metrics;
use deltacheck_model::sql::DataFusion;
use deltacheck_model::{
    Assignment, Batch, BinaryOp, Clause, Expr, Form, Request, Side, Then, Vacuum, VersionRef, When,
};
use deltalake::datafusion::common::Column;
use deltalake::datafusion::prelude::SessionContext;
use deltalake::operations::merge::MergeBuilder;
use deltalake::operations::optimize::OptimizeType;
use deltalake::operations::vacuum::VacuumMode;
use deltalake::protocol::SaveMode;
use deltalake::{DeltaResult, DeltaTable, FilterOp, FilterValue, checkpoints};

use super::alter::{alter, beside_properties, convert, create};
use super::arrays::to_arrow;
use super::dialect::sql;
use super::forms::{batches, commit_properties, target_size, writer_properties};
use super::insert::Insert;
use super::time::instant;
use super::types::foreign;

/// The table as an operation left it, and what the operation reports.
type Written = DeltaResult<(DeltaTable, Metrics)>;

/// The builders that write files have these methods in common, but no trait.
macro_rules! in_form {
    ($builder:expr, $rows:expr, $form:expr) => {{
        let builder = $builder.with_commit_properties(commit_properties($rows, $form));
        writer_properties($form).into_iter().fold(builder, |builder, own| builder.with_writer_properties(own))
    }};
}

fn count(number: impl TryInto<u64>) -> Option<u64> {
    number.try_into().ok()
}

fn of_files(added: impl TryInto<u64>, removed: impl TryInto<u64>) -> Metrics {
    Metrics { files_added: count(added), files_removed: count(removed), ..Metrics::default() }
}

pub(super) async fn write(session: &SessionContext, table: DeltaTable, request: &Request, form: &Form) -> Written {
    let state = Arc::new(session.state());
    // The crate records a transaction, and leaves it to its caller to skip one that is there.
    if let Some(own) = request.rows().and_then(|rows| rows.options.transaction.as_ref())
        && table.snapshot()?.transaction_version(&*table.log_store(), &own.app_id).await? >= Some(own.version)
    {
        return Ok((table, Metrics::default()));
    }
    let insert = |rows, mode, replace_where| Insert { rows, mode, replace_where, form };
    let table = match request {
        Request::Create(definition) => create(table, definition, SaveMode::ErrorIfExists).await?,
        Request::Replace(definition) => create(table, definition, SaveMode::Overwrite).await?,
        Request::Convert { partition_by } => convert(table, partition_by).await?,
        Request::Alter(change) => beside_properties(alter(session, table, change).await?, form).await?,
        Request::Append(rows) => insert(rows, SaveMode::Append, None).into_table(session, table).await?,
        Request::Overwrite(rows) => insert(rows, SaveMode::Overwrite, None).into_table(session, table).await?,
        Request::ReplaceWhere { predicate, rows } => {
            insert(rows, SaveMode::Overwrite, Some(predicate)).into_table(session, table).await?
        }
        Request::Delete { predicate } => {
            let delete = in_form!(table.delete().with_session_state(state), None, form);
            let (table, own) =
                predicate.iter().fold(delete, |delete, predicate| delete.with_predicate(sql(predicate))).await?;
            let rows_deleted = own.num_deleted_rows.and_then(count);
            return Ok((table, Metrics { rows_deleted, ..of_files(own.num_added_files, own.num_removed_files) }));
        }
        Request::Update { assignments, predicate } => {
            let update = in_form!(table.update().with_session_state(state), None, form);
            let update =
                assignments.iter().fold(update, |update, each| update.with_update(column(each), sql(&each.value)));
            let (table, own) =
                predicate.iter().fold(update, |update, predicate| update.with_predicate(sql(predicate))).await?;
            let rows_updated = count(own.num_updated_rows);
            return Ok((table, Metrics { rows_updated, ..of_files(own.num_added_files, own.num_removed_files) }));
        }
        Request::Merge { source, on, clauses } => return merge(session, table, source, on, clauses, form).await,
        Request::Optimize { predicate, z_order } => {
            let mut terms = Vec::new();
            predicate.iter().try_for_each(|predicate| partition_terms(predicate, &mut terms))?;
            let filters: Vec<_> = terms.iter().map(Term::as_filter).collect();
            let kind = if z_order.is_empty() { OptimizeType::Compact } else { OptimizeType::ZOrder(z_order.clone()) };
            let optimize = table.optimize().with_type(kind).with_filters(&filters).with_session_state(state);
            let optimize = target_size(form).into_iter().fold(optimize, |it, size| it.with_target_size(size));
            let (table, own) = in_form!(optimize, None, form).await?;
            return Ok((table, of_files(own.num_files_added, own.num_files_removed)));
        }
        Request::Restore(to) => {
            let (table, own) = match to {
                VersionRef::Time(millis) => table.restore().with_datetime_to_restore(instant(*millis)?).await?,
                _ => table.restore().with_version_to_restore(number(to)?).await?,
            };
            return Ok((table, of_files(own.num_restored_file, own.num_removed_file)));
        }
        Request::Vacuum(options) => vacuum(table, options).await?,
        Request::Checkpoint => {
            let table = match form.get("also") {
                Some("repair") => table.filesystem_check().await?.0,
                Some("manifest") => generate(table).await?,
                _ => table,
            };
            checkpoints::create_checkpoint(&table, None).await.map(|()| table)?
        }
        Request::CleanLog => checkpoints::cleanup_metadata(&table, None).await.map(|_| table)?,
        Request::Reorganize(_) => return Err(foreign(request.name())),
    };
    Ok((table, Metrics::default()))
}

/// A manifest lists whole files, so Delta Spark too refuses one while a file has a deletion vector.
async fn generate(table: DeltaTable) -> DeltaResult<DeltaTable> {
    table.clone().generate().await.or_else(|error| {
        let has_vectors = table.snapshot()?.log_data().iter().any(|file| file.deletion_vector_descriptor().is_some());
        if has_vectors { Ok(table) } else { Err(error) }
    })
}

fn number(version: &VersionRef) -> DeltaResult<u64> {
    if let VersionRef::Number(number) = version { Ok(*number) } else { Err(foreign(version)) }
}

async fn merge(
    session: &SessionContext,
    table: DeltaTable,
    source: &Batch,
    on: &Expr,
    clauses: &[Clause],
    form: &Form,
) -> Written {
    let evolves = source.options.schema_mode.is_some();
    let own = table.snapshot()?.schema().fields().map(|field| field.name().clone()).collect();
    let from_source = |column: String| Assignment { value: Expr::column(Some(Side::Source), &column), column };
    let all: Vec<Assignment> = if evolves { source.schema.names() } else { own }.into_iter().map(from_source).collect();
    let merge = table
        .merge(session.read_batches(batches(to_arrow(source)?, form))?, sql(on))
        .with_target_alias("t")
        .with_source_alias("s")
        .with_merge_schema(evolves)
        .with_streaming(form.get("source") == Some("streamed"))
        .with_session_state(Arc::new(session.state()));
    let merge = in_form!(merge, Some(source), form);
    let (table, own) = clauses.iter().try_fold(merge, |merge, clause| add_clause(merge, clause, &all))?.await?;
    let metrics = Metrics {
        rows_inserted: count(own.num_target_rows_inserted),
        rows_updated: count(own.num_target_rows_updated),
        rows_deleted: count(own.num_target_rows_deleted),
        ..of_files(own.num_target_files_added, own.num_target_files_removed)
    };
    Ok((table, metrics))
}

/// A name given as text would be parsed, and could then hold a qualifier.
fn column(assignment: &Assignment) -> Column {
    Column::new_unqualified(&assignment.column)
}

fn add_clause(merge: MergeBuilder, clause: &Clause, all: &[Assignment]) -> DeltaResult<MergeBuilder> {
    // The three builders have these methods in common, but no trait.
    macro_rules! built {
        ($($set:ident, $assignments:expr)?) => {
            |builder| {
                let builder = clause.condition.iter().fold(builder, |builder, condition| builder.predicate(sql(condition)));
                $(let builder = $assignments.iter().fold(builder, |builder, each| builder.$set(column(each), sql(&each.value)));)?
                builder
            }
        };
    }
    let assignments = match &clause.then {
        Then::Set(assignments) => Some(assignments.as_slice()),
        Then::SetAll => Some(all),
        _ => None,
    };
    match (clause.when, assignments) {
        (When::Matched, None) => merge.when_matched_delete(built!()),
        (When::Matched, Some(assignments)) => merge.when_matched_update(built!(update, assignments)),
        (When::NotMatched, assignments) => merge.when_not_matched_insert(built!(set, assignments.unwrap_or_default())),
        (When::NotMatchedBySource, None) => merge.when_not_matched_by_source_delete(built!()),
        (When::NotMatchedBySource, Some(assignments)) => {
            merge.when_not_matched_by_source_update(built!(update, assignments))
        }
    }
}

/// One comparison of a partition filter.
struct Term {
    column: String,
    op: FilterOp,
    values: Vec<String>,
}

impl Term {
    fn as_filter(&self) -> (&str, FilterOp, FilterValue<'_>) {
        let value = match self.op {
            FilterOp::In | FilterOp::NotIn => FilterValue::Set(self.values.iter().map(String::as_str).collect()),
            _ => FilterValue::Scalar(&self.values[0]),
        };
        (&self.column, self.op, value)
    }
}

fn partition_terms(predicate: &Expr, terms: &mut Vec<Term>) -> DeltaResult<()> {
    let op = match predicate {
        Expr::Binary(left, BinaryOp::And, right) => {
            return partition_terms(left, terms).and_then(|()| partition_terms(right, terms));
        }
        Expr::Binary(_, BinaryOp::NotEqual, _) => FilterOp::Ne,
        Expr::Binary(_, op, _) => op.symbol().parse().map_err(|_| foreign(predicate))?,
        Expr::In { negated: false, .. } => FilterOp::In,
        Expr::In { .. } => FilterOp::NotIn,
        _ => return Err(foreign(predicate)),
    };
    let operands = predicate.operands();
    let Some((Expr::Column(column), literals)) = operands.split_first() else { return Err(foreign(predicate)) };
    let value = |literal: &&Expr| {
        if let Expr::Literal(value) = literal { Ok(DataFusion::text(value)) } else { Err(foreign(predicate)) }
    };
    terms.push(Term {
        column: column.name.clone(),
        op,
        values: literals.iter().map(value).collect::<DeltaResult<_>>()?,
    });
    Ok(())
}

async fn vacuum(table: DeltaTable, options: &Vacuum) -> DeltaResult<DeltaTable> {
    // A file that was removed within this millisecond would outlive a retention of zero, but only on a fast machine.
    tokio::time::sleep(Duration::from_millis(2)).await;
    let vacuum = table
        .vacuum()
        .with_mode(if options.lite { VacuumMode::Lite } else { VacuumMode::Full })
        .with_enforce_retention_duration(!options.unchecked)
        .with_dry_run(options.dry_run);
    let keep = options.keep.iter().map(number).collect::<DeltaResult<Vec<_>>>()?;
    let vacuum = if keep.is_empty() { vacuum } else { vacuum.with_keep_versions(&keep) };
    let retention = options.retain_hours.map(|hours| chrono::Duration::hours(hours.into()));
    Ok(retention.into_iter().fold(vacuum, |vacuum, retention| vacuum.with_retention_period(retention)).await?.0)
}
