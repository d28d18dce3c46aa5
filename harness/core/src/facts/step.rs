//! The facts of a step as a whole.

use std::cmp::Ordering;

use deltacheck_model::sql::has_brackets;
use deltacheck_model::{
    Action, Actor, Alter, BinaryOp, Clause, Definition, Expr, FloatOrder, Function, History, Operation, Outcomes, Row,
    SchemaMode, Side, Step, Table, Then, Value, When,
};

use super::vocabulary::{Operator, StepFact as Fact, holding};
use super::{Words, value};

pub(super) fn words(
    step: &Step,
    definition: &Definition,
    history: &History,
    before: Option<&Table>,
    outcomes: Option<&Outcomes>,
) -> Words {
    let parts = step.action.parts();
    let mut words = Words::from([step.action.name().to_owned()]);
    let options = parts.values.map(|values| values.options.clone()).unwrap_or_default();
    let mut flags = vec![
        (matches!(step.actor, Actor::Writer(_) | Actor::Racer(_)), Fact::Writer),
        (step.is_by_co_writer(), Fact::CoWriter),
        (step.table.is_some(), Fact::OnClone),
        (
            history.latest().is_none() && history.current().is_some() && history.deferred_creation().is_none(),
            Fact::NoTable,
        ),
        (definition.properties.keys().any(|key| !key.starts_with("delta.")), Fact::OwnProperty),
        (before.is_some_and(|table| table.marks.unknown_feature), Fact::UnknownFeature),
        (!definition.constraints.is_empty(), Fact::Constrained),
        (definition.rules.values().any(|rule| rule.name() == "generated"), Fact::HasGenerated),
        (definition.identity().is_some(), Fact::HasIdentity),
        (definition.schema.fields.iter().any(|field| !field.nullable), Fact::HasNotNull),
        (definition.schema.all_fields().count() > 32, Fact::Wide),
        (
            parts.values.map_or(0, |values| values.count()).max(before.map_or(0, |table| table.rows.len())) > 1000,
            Fact::Large,
        ),
        (options.schema_mode == Some(SchemaMode::Merge), Fact::Evolve),
        (options.schema_mode == Some(SchemaMode::Overwrite), Fact::ReplaceSchema),
        (options.transaction.is_some(), Fact::Transaction),
        (
            matches!(step.action, Action::Write(_))
                && outcomes.is_some_and(|each| each.effect.definition.schema != definition.schema),
            Fact::NewSchema,
        ),
        (parts.versions.iter().any(|version| version.is_time()), Fact::ByTime),
        (history.latest().is_some() && !history.is_logged(0), Fact::LogExpired),
        (history.latest().is_some_and(|latest| latest + 1 >= checkpoint_interval(definition)), Fact::CheckpointDue),
        (!definition.partition_by.is_empty(), Fact::Partitioned),
        (!definition.partition_by.is_sorted_by_key(|name| definition.schema.index_of(name)), Fact::PartitionsReordered),
        (before.is_some_and(|table| table.rows.is_empty()), Fact::EmptyTable),
        (
            before.zip(outcomes.and_then(Outcomes::reference)).is_some_and(|(table, rows)| table.has_rows(rows)),
            Fact::SameRows,
        ),
        (outcomes.and_then(Outcomes::reference).is_some_and(Vec::is_empty), Fact::NoneLeft),
        (parts.predicates().next().is_some(), Fact::Filter),
        (parts.predicates().flat_map(Expr::nodes).any(has_constant_first), Fact::ConstantFirst),
        (parts.predicates().flat_map(Expr::nodes).any(lacks_else), Fact::NoElse),
        (parts.predicates().any(|predicate| predicate.columns().next().is_none()), Fact::ConstantFilter),
        (parts.values.is_some_and(|values| values.count() == 0), Fact::NoRows),
        (
            parts.values.is_some_and(|values| values.columns.iter().any(|names| *names != definition.schema.names())),
            Fact::OtherColumns,
        ),
    ];
    match &step.action {
        Action::Write(Operation::Merge { on, clauses, .. }) => {
            flags.extend(clauses.iter().flat_map(clause_flags));
            let has_source = |node: &&Expr| node.columns().any(|column| column.side == Some(Side::Source));
            words.extend(
                on.nodes().into_iter().filter(has_source).filter_map(operator).map(|name| format!("on-source:{name}")),
            );
        }
        Action::Write(Operation::Update { .. }) => {
            let mut results = outcomes.into_iter().flat_map(|each| &each.results);
            flags.push((before.is_some_and(|table| results.any(|new| collide(&table.rows, new))), Fact::RowsCollide));
        }
        Action::Write(Operation::Optimize { z_order, .. }) => flags.push((!z_order.is_empty(), Fact::ZOrder)),
        Action::Write(Operation::Vacuum(vacuum)) => flags.extend([
            (vacuum.lite, Fact::Lite),
            (vacuum.dry_run, Fact::DryRun),
            (history.may_delete(vacuum), Fact::MayDelete),
            (!vacuum.keep.is_empty(), Fact::Keep),
        ]),
        Action::Write(
            Operation::Alter(Alter::SetProperties(properties)) | Operation::Replace(Definition { properties, .. }),
        ) => {
            words.extend(properties.iter().map(|(key, value)| format!("sets:{key}={value}")));
        }
        Action::Write(Operation::Alter(Alter::AddColumns(new))) => flags.push((new.len() > 1, Fact::SeveralColumns)),
        Action::Select(query) => {
            flags.extend([(query.columns.is_some(), Fact::Projection), (query.version.is_some(), Fact::TimeTravel)]);
        }
        _ => {}
    }
    words.extend(holding(flags));
    for rule in definition.rules.values().filter_map(|rule| rule.expr()).chain(definition.constraints.values()) {
        words.extend(rule.nodes().into_iter().filter_map(operator).map(|name| format!("check:{name}")));
        let bracketed = rule.nodes().into_iter().filter(|node| has_brackets(node));
        words.extend(bracketed.filter_map(operator).map(|name| format!("check-brackets:{name}")));
        let constants = rule.nodes().into_iter().filter_map(|node| node.constant().ok());
        words
            .extend(constants.flat_map(|constant| value::kinds(&constant)).map(|kind| format!("check-literal:{kind}")));
    }
    words.extend(step.form.options().flat_map(|(key, value)| [format!("form:{key}"), format!("form:{key}={value}")]));
    words.extend(definition.properties.iter().map(|(key, value)| format!("property:{key}={value}")));
    words.extend(outcomes.iter().flat_map(|each| &each.refusal).map(|refusal| format!("refusal:{}", refusal.rule)));
    words.extend(parts.predicates().flat_map(Expr::nodes).filter_map(operator).map(|name| format!("filter:{name}")));
    let bracketed = parts.predicates().flat_map(Expr::nodes).filter(|node| has_brackets(node));
    words.extend(bracketed.filter_map(operator).map(|name| format!("brackets:{name}")));
    let computes = |node: &Expr| matches!(node, Expr::In { operand, .. } if !matches!(**operand, Expr::Column(_)));
    words.extend(parts.predicates().flat_map(Expr::nodes).any(computes).then(|| Fact::ComputedIn.to_string()));
    for node in parts.predicates().chain(parts.assigned().map(|assignment| &assignment.value)).flat_map(Expr::nodes) {
        if let Ok(literal) = &node.constant() {
            words.extend(value::kinds(literal).into_iter().map(|kind| format!("literal:{kind}")));
        }
    }
    let computed = parts.assigned().flat_map(|assignment| assignment.value.nodes());
    words.extend(computed.filter_map(operator).map(|name| format!("set:{name}")));
    words
}

fn checkpoint_interval(definition: &Definition) -> usize {
    definition.property("delta.checkpointInterval").and_then(|text| text.parse().ok()).unwrap_or(10)
}

/// Whether a changed row was or is, as SQL compares them, a row of the other side. The model's UPDATE keeps their order.
fn collide(old: &[Row], new: &[Row]) -> bool {
    let equal = |(a, b): (&Value, &Value)| a == b || a.compare(b, FloatOrder::default()).is_some_and(Ordering::is_eq);
    let is_among =
        |row: &Row, rows: &[Row]| rows.len() > 1000 || rows.iter().any(|other| row.iter().zip(other).all(equal));
    old.iter().zip(new).any(|(was, is)| was != is && (is_among(is, old) || is_among(was, new)))
}

fn has_constant_first(node: &Expr) -> bool {
    matches!(node, Expr::Binary(left, op, _) if BinaryOp::COMPARISONS.contains(op) && left.columns().next().is_none())
}

fn lacks_else(node: &Expr) -> bool {
    matches!(node, Expr::Case { otherwise: None, .. })
}

fn clause_flags(clause: &Clause) -> [(bool, Fact); 4] {
    let kind = match (clause.when, clause.then == Then::Delete) {
        (When::Matched, false) => Fact::MatchedUpdate,
        (When::Matched, true) => Fact::MatchedDelete,
        (When::NotMatched, _) => Fact::NotMatchedInsert,
        (When::NotMatchedBySource, false) => Fact::BySourceUpdate,
        (When::NotMatchedBySource, true) => Fact::BySourceDelete,
    };
    let lists_columns = clause.when == When::NotMatched && clause.then != Then::SetAll;
    [
        (true, kind),
        (lists_columns, Fact::InsertList),
        (clause.condition.is_some(), Fact::ClauseCondition),
        (clause.then == Then::SetAll, Fact::Star),
    ]
}

/// The word for a node, unless it is a column or a plain literal.
pub(super) fn operator(node: &Expr) -> Option<Operator> {
    Some(match node {
        Expr::Literal(value) if value.is_null() => Operator::Null,
        Expr::Not(_) => Operator::Not,
        Expr::Binary(_, BinaryOp::And, _) => Operator::And,
        Expr::Binary(_, BinaryOp::Or, _) => Operator::Or,
        Expr::Binary(_, BinaryOp::Equal, _) => Operator::Equal,
        Expr::Binary(_, BinaryOp::NotEqual, _) => Operator::NotEqual,
        Expr::Binary(_, BinaryOp::NullSafeEqual, _) => Operator::NullSafe,
        Expr::Binary(_, op, _) if !op.is_arithmetic() => Operator::Range,
        Expr::Binary(..) | Expr::Negate(_) => Operator::Arithmetic,
        Expr::IsNull { .. } => Operator::IsNull,
        Expr::In { negated: false, .. } => Operator::In,
        Expr::In { .. } => Operator::NotIn,
        Expr::Between { .. } => Operator::Between,
        Expr::Cast(..) => Operator::Cast,
        Expr::Coalesce(_) => Operator::Coalesce,
        Expr::Case { .. } => Operator::Case,
        Expr::Field(..) => Operator::Field,
        Expr::Call(Function::Like | Function::Ilike, _) => Operator::Like,
        Expr::Call(..) => Operator::Call,
        _ => return None,
    })
}
