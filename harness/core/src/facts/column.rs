//! The facts of each column at a step: what it is, what it has held, and what the step does with it.

use deltacheck_model::sql::{Dialect, Spark};
use deltacheck_model::{Action, Batch, Definition, Expr, Field, Operation, Step, same_name};

use super::step::operator;
use super::typing::{type_name, value_of};
use super::{Words, value};

/// Adds to `held` the values that the step gives, whether or not they are stored as they are.
pub(super) fn words(step: &Step, definition: &Definition, batch: Option<&Batch>, held: &mut [Words]) -> Vec<Words> {
    let parts = step.action.parts();

    // A table may store a value otherwise than it was given, so follow empty text through the columns that are read.
    let has_empty = |name: &str| {
        let given = batch.and_then(|batch| Some((batch, batch.schema.index_of(name)?)));
        given.is_some_and(|(batch, place)| {
            batch.rows.iter().any(|row| value::kinds(&row[place]).iter().any(|kind| kind == "empty"))
        }) || definition.schema.index_of(name).is_some_and(|place| held[place].contains("empty"))
    };
    let emptied =
        parts.assigned().filter(|assignment| assignment.value.columns().any(|column| has_empty(&column.name)));
    for place in emptied.filter_map(|assignment| definition.schema.index_of(&assignment.column)).collect::<Vec<_>>() {
        held[place].insert("empty".to_owned());
    }
    let describe = |(field, held): (&Field, &mut Words)| {
        let is_this = |name: &String| same_name(name, &field.name);
        let mut words = declared(field, definition);
        if let Some((batch, place)) = batch.and_then(|batch| Some((batch, batch.schema.index_of(&field.name)?))) {
            let given: Words = batch.rows.iter().flat_map(|row| value::kinds(&row[place])).collect();
            words.extend(given.iter().map(|kind| format!("given:{kind}")));
            held.extend(given);
            words.extend(
                (batch.schema.fields[place].data_type != field.data_type).then(|| "given:other-type".to_owned()),
            );
        }
        for assignment in parts.assigned().filter(|assignment| is_this(&assignment.column)) {
            let given: Words = assignment
                .value
                .nodes()
                .into_iter()
                .filter_map(value_of)
                .flat_map(|given| value::kinds(&given))
                .collect();
            words.extend(given.iter().map(|kind| format!("given:{kind}")));
            held.extend(given);
        }
        words.extend(held.iter().map(|kind| format!("holds:{kind}")));
        parts.predicates().for_each(|predicate| filtering(predicate, field, &mut words));
        let joined = matches!(&step.action, Action::Write(Operation::Merge { on, .. }) if mentions(on, field));
        let roles = [
            (parts.predicates().any(|predicate| mentions(predicate, field)), "filtered"),
            (
                parts
                    .predicates()
                    .any(|predicate| predicate.columns().filter(|column| is_this(&column.name)).count() > 1),
                "filtered-twice",
            ),
            (joined, "joined"),
            (parts.assigned().any(|assignment| is_this(&assignment.column)), "assigned"),
            (parts.assigned().any(|assignment| mentions(&assignment.value, field)), "computed"),
            (parts.names.is_some_and(|names| names.iter().any(is_this)), "listed"),
        ];
        words.extend(roles.into_iter().filter(|(holds, _)| *holds).map(|(_, role)| role.to_owned()));
        words
    };
    definition.schema.fields.iter().zip(held).map(describe).collect()
}

fn declared(field: &Field, definition: &Definition) -> Words {
    let flags = [
        (definition.is_partitioned_by(&field.name), "partition"),
        (!field.nullable, "not-null"),
        (field.name.chars().any(char::is_uppercase), "name:upper"),
        (Spark.identifier(&field.name) != field.name, "name:odd"),
    ];
    let flags = flags.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word.to_owned());
    flags.chain([format!("type:{}", type_name(&field.data_type))]).collect()
}

fn mentions(expr: &Expr, field: &Field) -> bool {
    expr.columns().any(|column| same_name(&column.name, &field.name))
}

/// The operators above the column in a predicate, and the literals that they take.
fn filtering(predicate: &Expr, field: &Field, words: &mut Words) {
    for node in predicate.nodes().into_iter().filter(|node| mentions(node, field)) {
        words.extend(operator(node).map(|name| format!("under:{name}")));
        for operand in node.operands() {
            if let Some(literal) = &value_of(operand) {
                words.extend(value::kinds(literal).into_iter().map(|kind| format!("against:{kind}")));
                let own = literal
                    .literal_type()
                    .filter(|own| !(literal.is_null() || (own.is_integer() && field.data_type.is_integer())));
                if own.is_some_and(|own| type_name(&own) != type_name(&field.data_type)) {
                    words.insert("against:other-type".to_owned());
                }
            }
        }
    }
}
