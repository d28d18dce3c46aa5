//! Each operation, through the builder that delta-rs offers for it.

use std::sync::Arc;
use std::time::Duration;

use deltacheck_model::{Assignment, Batch, BinaryOp, Clause, Definition, Expr, Request, Side, Then, Vacuum, When};
use deltalake::datafusion::common::Column;
use deltalake::datafusion::prelude::SessionContext;
use deltalake::operations::merge::MergeBuilder;
use deltalake::operations::optimize::OptimizeType;
use deltalake::operations::vacuum::VacuumMode;
use deltalake::protocol::SaveMode;
use deltalake::{DeltaResult, DeltaTable, FilterOp, FilterValue, checkpoints};

use super::arrays::to_arrow;
use super::dialect::{sql, text};
use super::types::{foreign, to_delta};

/// Returns the table as the operation left it.
pub(super) async fn write(session: &SessionContext, table: DeltaTable, request: &Request) -> DeltaResult<DeltaTable> {
    let state = Arc::new(session.state());
    let insert = |table: DeltaTable, rows: &Batch, mode: SaveMode| -> DeltaResult<_> {
        Ok(table.write([to_arrow(rows)?]).with_save_mode(mode).with_session_state(state.clone()))
    };
    match request {
        Request::Create(definition) => create(table, definition).await,
        Request::Append(rows) => insert(table, rows, SaveMode::Append)?.await,
        Request::Overwrite(rows) => insert(table, rows, SaveMode::Overwrite)?.await,
        Request::ReplaceWhere { predicate, rows } => {
            insert(table, rows, SaveMode::Overwrite)?.with_replace_where(sql(predicate)).await
        }
        Request::Delete { predicate } => {
            let delete = table.delete().with_session_state(state);
            Ok(predicate.iter().fold(delete, |delete, predicate| delete.with_predicate(sql(predicate))).await?.0)
        }
        Request::Update { assignments, predicate } => {
            let update = table.update().with_session_state(state);
            let update =
                assignments.iter().fold(update, |update, each| update.with_update(column(each), sql(&each.value)));
            Ok(predicate.iter().fold(update, |update, predicate| update.with_predicate(sql(predicate))).await?.0)
        }
        Request::Merge { source, on, clauses } => {
            let from_source =
                |name: &String| Assignment { column: name.clone(), value: Expr::column(Some(Side::Source), name) };
            let all: Vec<Assignment> =
                table.snapshot()?.schema().fields().map(|field| from_source(field.name())).collect();
            let merge = table.merge(session.read_batch(to_arrow(source)?)?, sql(on));
            let merge = merge.with_target_alias("t").with_source_alias("s").with_session_state(state);
            Ok(clauses.iter().try_fold(merge, |merge, clause| add_clause(merge, clause, &all))?.await?.0)
        }
        Request::Optimize { predicate, z_order } => {
            let mut terms = Vec::new();
            predicate.iter().try_for_each(|predicate| partition_terms(predicate, &mut terms))?;
            let filters: Vec<_> = terms.iter().map(Term::as_filter).collect();
            let kind = if z_order.is_empty() { OptimizeType::Compact } else { OptimizeType::ZOrder(z_order.clone()) };
            Ok(table.optimize().with_type(kind).with_filters(&filters).with_session_state(state).await?.0)
        }
        Request::Vacuum(options) => vacuum(table, options).await,
        Request::Checkpoint => checkpoints::create_checkpoint(&table, None).await.map(|()| table),
        other => Err(foreign(other.name())),
    }
}

/// A name given as text would be parsed, and could then hold a qualifier.
fn column(assignment: &Assignment) -> Column {
    Column::new_unqualified(&assignment.column)
}

async fn create(table: DeltaTable, definition: &Definition) -> DeltaResult<DeltaTable> {
    table
        .create()
        .with_columns(definition.schema.fields.iter().map(to_delta).collect::<DeltaResult<Vec<_>>>()?)
        .with_partition_columns(&definition.partition_by)
        .with_configuration(definition.properties.iter().map(|(key, value)| (key, Some(value))))
        // Otherwise it takes no property of the user's own.
        .with_raise_if_key_not_exists(false)
        .await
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
    let value =
        |literal: &&Expr| if let Expr::Literal(value) = literal { Ok(text(value)) } else { Err(foreign(predicate)) };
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
    let retention = options.retain_hours.map(|hours| chrono::Duration::hours(hours.into()));
    Ok(retention.into_iter().fold(vacuum, |vacuum, retention| vacuum.with_retention_period(retention)).await?.0)
}
