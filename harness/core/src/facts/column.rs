//! The facts of each column at a step: what it is, what it has held, and what the step does with it.

use std::collections::BTreeMap;

use deltacheck_model::sql::{Dialect, Spark};
use deltacheck_model::{
    Action, Alter, Batch, ColumnRule, DataType, Definition, Expr, Field, Operation, Parts, Step, Table, Value,
    same_name,
};

use super::step::operator;
use super::typing::type_name;
use super::vocabulary::{ColumnFact as Fact, ValueKind, holding};
use super::{Words, value};
use crate::needs::needs_mapping;

/// What has happened to each column so far, by its name in lower case.
#[derive(Clone, Default)]
pub(super) struct ColumnHistories(BTreeMap<String, ColumnHistory>);

#[derive(Clone, Default)]
struct ColumnHistory {
    /// The kinds of value that any version has held, since old files and old snapshots keep them.
    held: Vec<ValueKind>,
    changes: Words,
    /// As a change of the schema last found it, since its name may come back.
    data_type: Option<DataType>,
}

impl ColumnHistory {
    fn hold(&mut self, kind: ValueKind) {
        if !self.held.contains(&kind) {
            self.held.push(kind);
        }
    }
}

impl ColumnHistories {
    fn of(&mut self, name: &str) -> &mut ColumnHistory {
        self.0.entry(name.to_lowercase()).or_default()
    }

    pub fn note_rows(&mut self, definition: &Definition, rows: &[Vec<Value>]) {
        for (place, field) in definition.schema.fields.iter().enumerate() {
            let held = &mut self.of(&field.name).held;
            rows.iter().filter_map(|row| row.get(place)).for_each(|cell| value::add_kinds(cell, held));
        }
    }

    /// Notes how the step takes the table from `old` to `new`.
    pub fn note_change(&mut self, step: &Step, old: &Table, new: &Definition) {
        if let Action::Write(Operation::Alter(Alter::RenameColumn { column, to })) = &step.action {
            let mut past = self.of(column).clone();
            past.changes.insert(Fact::Renamed.to_string());
            *self.of(to) = past;
            return;
        }
        if old.definition.schema == new.schema {
            return;
        }
        for field in &old.definition.schema.fields {
            self.of(&field.name).data_type = Some(field.data_type.clone());
        }
        for field in &new.schema.fields {
            let past = self.of(&field.name);
            past.changes.extend(old.definition.schema.field(&field.name).is_none().then(|| Fact::Added.to_string()));
            past.changes
                .extend(past.data_type.iter().any(|own| *own != field.data_type).then(|| Fact::Retyped.to_string()));
        }
    }

    /// Also notes the values that the step gives, whether or not they are stored as they are.
    pub fn words(&mut self, step: &Step, definition: &Definition, batch: Option<&Batch>) -> Vec<Words> {
        let parts = step.action.parts();
        let given = |name: &str| -> Vec<ValueKind> {
            let place = batch.and_then(|batch| batch.schema.index_of(name));
            let cells =
                batch.zip(place).into_iter().flat_map(|(batch, place)| batch.rows.iter().map(move |row| &row[place]));
            let assigned =
                parts.assigned().filter(|each| same_name(&each.column, name)).flat_map(|each| each.value.nodes());
            let mut kinds = Vec::new();
            cells.for_each(|cell| value::add_kinds(cell, &mut kinds));
            assigned
                .filter_map(|node| node.constant().ok())
                .for_each(|constant| value::add_kinds(&constant, &mut kinds));
            kinds
        };
        // A table may store empty text as NULL, so follow it through the columns that an assignment reads.
        for assignment in parts.assigned() {
            let mut read = assignment.value.columns();
            if read.any(|column| {
                given(&column.name).contains(&ValueKind::Empty)
                    || self.of(&column.name).held.contains(&ValueKind::Empty)
            }) {
                self.of(&assignment.column).hold(ValueKind::Empty);
            }
        }
        let describe = |field: &Field| {
            let (past, given) = (self.of(&field.name), given(&field.name));
            given.iter().for_each(|kind| past.hold(*kind));
            let mut words = declared(field, definition);
            words.extend(given.iter().map(|kind| format!("given:{kind}")));
            words.extend(past.held.iter().map(|kind| format!("holds:{kind}")));
            words.extend(past.changes.iter().cloned());
            parts.predicates().for_each(|predicate| filtering(predicate, field, &mut words));
            words.extend(roles(step, &parts, field, batch));
            words
        };
        definition.schema.fields.iter().map(describe).collect()
    }
}

fn roles(step: &Step, parts: &Parts<'_>, field: &Field, batch: Option<&Batch>) -> Words {
    let is_this = |name: &String| same_name(name, &field.name);
    let is_twice_in = |predicate: &Expr| predicate.columns().filter(|column| is_this(&column.name)).count() > 1;
    let given = batch.map(|batch| batch.schema.field(&field.name));
    let mut words = holding([
        (parts.assignments.iter().any(|list| !list.iter().any(|each| is_this(&each.column))), Fact::Unassigned),
        (parts.predicates().any(|predicate| mentions(predicate, field)), Fact::Filtered),
        (parts.predicates().any(is_twice_in), Fact::FilteredTwice),
        (matches!(&step.action, Action::Write(Operation::Merge { on, .. }) if mentions(on, field)), Fact::Joined),
        (parts.assigned().any(|assignment| is_this(&assignment.column)), Fact::Assigned),
        (parts.assigned().any(|assignment| mentions(&assignment.value, field)), Fact::Computed),
        (parts.names.into_iter().flatten().chain(parts.altered.iter().copied()).any(is_this), Fact::Listed),
        (given == Some(None), Fact::LeftOut),
    ]);
    let is_retyped = given.flatten().is_some_and(|given| given.data_type != field.data_type.loosened());
    words.extend(is_retyped.then(|| format!("given:{}", ValueKind::OtherType)));
    words
}

fn declared(field: &Field, definition: &Definition) -> Words {
    let inner = field.data_type.nodes();
    let fields = inner.iter().flat_map(|each| if let DataType::Struct(fields) = each { &fields[..] } else { &[] });
    let names: Vec<&str> = fields.chain([field]).map(|field| field.name.as_str()).collect();
    let is_any = |test: &dyn Fn(&str) -> bool| names.iter().any(|name| test(name));
    let mut words = holding([
        (definition.is_partitioned_by(&field.name), Fact::Partition),
        (definition.is_clustered_by(&field.name), Fact::Clustering),
        (definition.depends_on(&field.name), Fact::Checked),
        (
            definition.rules.values().any(|rule| matches!(rule, ColumnRule::Generated(expr) if mentions(expr, field))),
            Fact::Generates,
        ),
        (inner.iter().any(|each| matches!(each, DataType::Decimal { precision: 19.., .. })), Fact::WideDecimal),
        (!field.nullable, Fact::NotNull),
        (field.data_type != field.data_type.loosened(), Fact::FieldNotNull),
        (is_any(&|name| name.chars().any(char::is_uppercase)), Fact::NameUpper),
        (is_any(&|name| Spark.identifier(name) != name), Fact::NameOdd),
        (is_any(&needs_mapping), Fact::NameSpecial),
        (is_any(&|name| name.contains('.')), Fact::NameDot),
        (is_any(&|name| name.contains(['`', '"', '\''])), Fact::NameQuote),
        (field.name.contains('`'), Fact::NameBacktick),
        (is_any(&|name| name.contains(['/', '%', '=', ':'])), Fact::NamePath),
    ]);
    words.extend(definition.rules.get(&field.name).map(|rule| match rule {
        ColumnRule::Generated(_) => Fact::RuleGenerated.to_string(),
        ColumnRule::Default(_) => Fact::RuleDefault.to_string(),
        ColumnRule::Invariant(_) => Fact::RuleInvariant.to_string(),
        ColumnRule::Identity(_) => Fact::RuleIdentity.to_string(),
    }));
    words.extend(inner[1..].iter().map(|each| format!("contains:{}", type_name(each))));
    words.insert(format!("type:{}", type_name(&field.data_type)));
    words
}

fn mentions(expr: &Expr, field: &Field) -> bool {
    expr.columns().any(|column| same_name(&column.name, &field.name))
}

/// The type of the column, or of a field in it, if `path` is just that.
fn type_within<'a>(path: &Expr, field: &'a Field) -> Option<&'a DataType> {
    match path {
        Expr::Column(_) => Some(&field.data_type),
        Expr::Field(parent, name) => match type_within(parent, field)? {
            DataType::Struct(fields) => Some(&fields.iter().find(|each| same_name(&each.name, name))?.data_type),
            _ => None,
        },
        _ => None,
    }
}

/// The operators above the column in a predicate, and the literals that they take.
fn filtering(predicate: &Expr, field: &Field, words: &mut Words) {
    for node in predicate.nodes().into_iter().filter(|node| mentions(node, field)) {
        words.extend(operator(node).map(|name| format!("under:{name}")));
        if matches!(node, Expr::IsNull { operand, .. } if type_within(operand, field).is_some_and(|own| !own.is_primitive()))
        {
            words.insert(Fact::NestedIsNull.to_string());
        }
        for literal in node.operands().into_iter().filter_map(|operand| operand.constant().ok()) {
            words.extend(value::kinds(&literal).into_iter().map(|kind| format!("against:{kind}")));
            let is_alike = |own: &DataType| {
                let mut types = field.data_type.nodes().into_iter();
                types.any(|each| type_name(own) == type_name(each) || (own.is_integer() && each.is_integer()))
            };
            if literal.literal_type().is_some_and(|own| !literal.is_null() && !is_alike(&own)) {
                words.insert(format!("against:{}", ValueKind::OtherType));
            }
        }
    }
}
