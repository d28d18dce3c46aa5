//! What an engine may declare that it does, and what each step needs.

use deltacheck_model::{
    Action, Assignment, BinaryOp, DataType, Expr, History, Operation, Schema, Step, Value, When, convert_literal,
    same_name,
};
use serde::{Deserialize, Serialize};

/// Every engine creates a table, appends to it and reads all of it. The rest is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Capability {
    Overwrite,
    ReplaceWhere,
    Delete,
    Update,
    Merge,
    /// `WHEN NOT MATCHED BY SOURCE`.
    MergeBySource,
    /// Compaction, with a filter that compares columns with partition values, by an operator or `IN`, joined by AND.
    Optimize,
    /// OPTIMIZE with any other filter.
    OptimizeAnyFilter,
    ZOrder,
    VacuumFull,
    VacuumLite,
    Checkpoint,
    TimeTravel,
    FilteredRead,
    /// Writers that keep a snapshot from one step to the next.
    OldSnapshots,
    /// Its API can spell two assignments to one column, and so must refuse them.
    RepeatedAssignment,
    TimestampNtz,
}

impl Capability {
    pub const ALL: [Self; 17] = [
        Self::Overwrite,
        Self::ReplaceWhere,
        Self::Delete,
        Self::Update,
        Self::Merge,
        Self::MergeBySource,
        Self::Optimize,
        Self::OptimizeAnyFilter,
        Self::ZOrder,
        Self::VacuumFull,
        Self::VacuumLite,
        Self::Checkpoint,
        Self::TimeTravel,
        Self::FilteredRead,
        Self::OldSnapshots,
        Self::RepeatedAssignment,
        Self::TimestampNtz,
    ];

    pub(crate) fn needed_by(step: &Step, history: &History) -> Vec<Self> {
        let schema = history.latest().map(|latest| &history.table(latest).definition.schema);
        let mut needs = match &step.action {
            Action::Write(operation) => Self::of_operation(operation, schema),
            Action::Select(query) => {
                vec![(query.version.is_some(), Self::TimeTravel), (query.predicate.is_some(), Self::FilteredRead)]
            }
            _ => vec![(true, Self::OldSnapshots)],
        };
        needs.push((step.writer.is_some(), Self::OldSnapshots));
        needs.push((step.action.parts().assignments.iter().any(|each| repeats(each)), Self::RepeatedAssignment));
        needs.into_iter().filter_map(|(needed, capability)| needed.then_some(capability)).collect()
    }

    fn of_operation(operation: &Operation, schema: Option<&Schema>) -> Vec<(bool, Self)> {
        match operation {
            Operation::Create(definition) => {
                let uses_ntz = definition.schema.fields.iter().any(|field| field.data_type == DataType::TimestampNtz);
                vec![(uses_ntz, Self::TimestampNtz)]
            }
            Operation::Overwrite(_) => vec![(true, Self::Overwrite)],
            Operation::ReplaceWhere { .. } => vec![(true, Self::ReplaceWhere)],
            Operation::Delete { .. } => vec![(true, Self::Delete)],
            Operation::Update { .. } => vec![(true, Self::Update)],
            Operation::Merge { clauses, .. } => {
                let by_source = clauses.iter().any(|clause| clause.when == When::NotMatchedBySource);
                vec![(true, Self::Merge), (by_source, Self::MergeBySource)]
            }
            Operation::Optimize { predicate, z_order } => vec![
                (true, Self::Optimize),
                (
                    predicate.as_ref().zip(schema).is_some_and(|(filter, schema)| !is_plain_filter(filter, schema)),
                    Self::OptimizeAnyFilter,
                ),
                (!z_order.is_empty(), Self::ZOrder),
            ],
            Operation::Vacuum(vacuum) => vec![(vacuum.lite, Self::VacuumLite), (!vacuum.lite, Self::VacuumFull)],
            Operation::Checkpoint => vec![(true, Self::Checkpoint)],
            _ => Vec::new(),
        }
    }
}

fn repeats(assignments: &[Assignment]) -> bool {
    let mut each = assignments.iter().enumerate();
    each.any(|(index, one)| assignments[..index].iter().any(|other| same_name(&one.column, &other.column)))
}

fn is_plain_filter(filter: &Expr, schema: &Schema) -> bool {
    let is_value_of = |column: &Expr, literal: &Expr| {
        let (Expr::Column(column), Expr::Literal(value)) = (column, literal) else { return false };
        let is_null = [Value::Null, Value::String(String::new()), Value::Binary(Vec::new())].contains(value);
        let own = |field: &deltacheck_model::Field| convert_literal(value, &field.data_type).as_ref() == Some(value);
        !is_null && schema.field(&column.name).is_none_or(own)
    };
    match filter {
        Expr::Binary(left, BinaryOp::And, right) => is_plain_filter(left, schema) && is_plain_filter(right, schema),
        Expr::Binary(_, BinaryOp::NullSafeEqual, _) => false,
        Expr::Binary(left, op, right) => BinaryOp::COMPARISONS.contains(op) && is_value_of(left, right),
        Expr::In { operand, list, .. } => list.iter().all(|item| is_value_of(operand, item)),
        _ => false,
    }
}
