//! Edits of the table's definition, carried through every step.

use deltacheck_model::{
    Action, DataType, Definition, Expr, FloatOrder, History, Operation, Value, convert_literal, same_name,
};

use super::edited;
use super::values::each_literal_of;
use crate::case::Case;

const PLAIN_NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// The step that makes the table. Those before it are CREATEs that must be refused.
fn creation(case: &Case) -> usize {
    let mut history = History::default();
    case.steps.iter().position(|step| history.rehearse(step).is_ok() && history.latest().is_some()).unwrap_or(0)
}

pub(super) fn definition(case: &Case) -> Definition {
    case.steps.get(creation(case)).and_then(|step| step.action.parts().definition).cloned().unwrap_or_default()
}

fn redefine(case: &mut Case, change: impl FnOnce(&mut Definition)) {
    let creation = creation(case);
    case.steps.get_mut(creation).and_then(|step| step.action.parts_mut().definition).map(change);
}

/// The table's columns, and those that only a MERGE's source has.
fn all_names(case: &Case) -> Vec<String> {
    let mut names = definition(case).schema.names();
    for name in case.steps.iter().filter_map(|step| step.action.parts().values?.columns.as_ref()).flatten() {
        if !names.iter().any(|other| same_name(other, name)) {
            names.push(name.clone());
        }
    }
    names
}

pub(super) fn drop_columns(case: &Case, _: FloatOrder) -> Vec<Case> {
    let names = all_names(case);
    names.iter().rev().filter_map(|name| without_column(case, name)).collect()
}

/// `None` where that would leave a list empty, which SQL cannot spell.
fn without_column(case: &Case, name: &str) -> Option<Case> {
    let table = definition(case).schema.names();
    let mut case = case.clone();
    for step in &mut case.steps {
        let is_select = matches!(step.action, Action::Select(_));
        let parts = step.action.parts_mut();
        if let Some(definition) = parts.definition {
            definition.schema.fields.retain(|field| !same_name(&field.name, name));
            definition.partition_by.retain(|column| !same_name(column, name));
            definition.schema.fields.first()?;
        }
        if let Some(values) = parts.values
            && let Some(place) = values.columns.as_ref().unwrap_or(&table).iter().position(|each| same_name(each, name))
        {
            values.rows.iter_mut().for_each(|row| drop(row.remove(place)));
            if let Some(columns) = &mut values.columns {
                columns.remove(place);
                columns.first()?;
            }
        }
        for assignments in parts.assignments {
            assignments.retain(|assignment| !same_name(&assignment.column, name));
            assignments.first()?;
        }
        if let Some(names) = parts.names {
            names.retain(|each| !same_name(each, name));
            if is_select {
                names.first()?;
            }
        }
    }
    Some(case)
}

pub(super) fn simplify_definition(case: &Case, _: FloatOrder) -> Vec<Case> {
    let table = definition(case);
    let edit = |change: &dyn Fn(&mut Definition)| edited(case, |case| redefine(case, change));
    let mut edits = Vec::new();
    edits.extend(table.properties.keys().map(|key| edit(&|table| drop(table.properties.remove(key)))));
    edits.extend((0..table.partition_by.len()).map(|place| edit(&|table| drop(table.partition_by.remove(place)))));
    edits.extend((0..table.schema.fields.len()).map(|place| edit(&|table| table.schema.fields[place].nullable = true)));
    edits.extend((0..case.steps.len()).filter_map(|index| in_table_order(case, index, &table.schema.names())));
    edits.retain(|edit| edit != case);
    edits
}

/// Puts the columns of a step's rows in the table's order, which an INSERT then need not name.
fn in_table_order(case: &Case, index: usize, table: &[String]) -> Option<Case> {
    let mut case = case.clone();
    let is_merge = matches!(case.steps[index].action, Action::Write(Operation::Merge { .. }));
    let values = case.steps[index].action.parts_mut().values?;
    let columns = values.columns.take().filter(|columns| columns.len() == table.len())?;
    let place = |name: &String| columns.iter().position(|column| same_name(column, name));
    let places: Vec<usize> = table.iter().map(place).collect::<Option<_>>()?;
    values.rows.iter_mut().for_each(|row| *row = places.iter().map(|place| row[*place].clone()).collect());
    values.columns = is_merge.then(|| table.to_vec());
    Some(case)
}

/// Makes a column an INT, or else the commoner type of its family.
pub(super) fn simplify_types(case: &Case, _: FloatOrder) -> Vec<Case> {
    let mut edits = Vec::new();
    let fields = definition(case).schema.fields;
    for field in fields.iter().filter(|field| field.data_type != DataType::Integer) {
        // Columns of one type may be compared with each other, so first try them all at once.
        let alike: Vec<usize> = (0..fields.len()).filter(|place| fields[*place].data_type == field.data_type).collect();
        let alone: Vec<usize> = alike.iter().copied().filter(|place| fields[*place].name == field.name).collect();
        for places in [alike, alone] {
            let retyped = |to: DataType, convert: &dyn Fn(&Value) -> Option<Value>| {
                edited(case, |case| {
                    let names: Vec<&str> = places.iter().map(|place| fields[*place].name.as_str()).collect();
                    each_literal_of(case, &names, &mut |literal| {
                        if let Some(converted) = convert(literal) {
                            *literal = converted;
                        }
                    });
                    redefine(case, |table| {
                        places.iter().for_each(|place| table.schema.fields[*place].data_type = to.clone())
                    });
                })
            };
            let typed = |literal: &Value| convert_literal(literal, &field.data_type).unwrap_or_else(|| literal.clone());
            let mut ranked = Vec::new();
            let names: Vec<&str> = places.iter().map(|place| fields[*place].name.as_str()).collect();
            each_literal_of(&mut case.clone(), &names, &mut |literal| ranked.push(typed(literal)));
            ranked.retain(|value| !value.is_null());
            ranked.sort();
            ranked.dedup();
            let rank = |literal: &Value| ranked.binary_search(&typed(literal)).ok().map(|rank| Value::Int(rank as i64));
            edits.push(retyped(DataType::Integer, &rank));
            edits.extend(commoner(&field.data_type).into_iter().map(|to| retyped(to, &commoner_literal)));
        }
    }
    edits
}

fn commoner(data_type: &DataType) -> Vec<DataType> {
    match *data_type {
        DataType::Float => vec![DataType::Double],
        DataType::TimestampNtz => vec![DataType::Timestamp],
        DataType::Decimal { precision, scale } => [(10, 0), (10, 2), (20, 0), (20, 2), (38, 0)]
            .into_iter()
            .filter(|plainer| *plainer < (precision, scale))
            .map(|(precision, scale)| DataType::Decimal { precision, scale })
            .collect(),
        _ => Vec::new(),
    }
}

fn commoner_literal(literal: &Value) -> Option<Value> {
    match literal {
        Value::Float(number) => Some(Value::Double((*number).into())),
        Value::TimestampNtz(micros) => Some(Value::Timestamp(*micros)),
        _ => None,
    }
}

pub(super) fn rename(case: &Case, _: FloatOrder) -> Vec<Case> {
    let names = all_names(case);
    let free = PLAIN_NAMES.into_iter().find(|plain| !names.iter().any(|name| same_name(name, plain)));
    let Some(plain) = free else { return Vec::new() };
    let is_plainer = |name: &&String| PLAIN_NAMES.iter().take_while(|each| **each != plain).all(|each| each != name);
    names.iter().filter(is_plainer).map(|old| edited(case, |case| rename_column(case, old, plain))).collect()
}

fn rename_column(case: &mut Case, old: &str, new: &str) {
    let rename = |name: &mut String| {
        if same_name(name, old) {
            new.clone_into(name);
        }
    };
    for step in &mut case.steps {
        let parts = step.action.parts_mut();
        if let Some(definition) = parts.definition {
            definition
                .schema
                .fields
                .iter_mut()
                .map(|field| &mut field.name)
                .chain(&mut definition.partition_by)
                .for_each(rename);
        }
        parts
            .values
            .and_then(|values| values.columns.as_mut())
            .into_iter()
            .chain(parts.names)
            .flatten()
            .for_each(rename);
        parts.assignments.into_iter().flatten().for_each(|assignment| rename(&mut assignment.column));
        for expr in step.action.parts_mut().expressions() {
            expr.rewrite(&mut |node| {
                if let Expr::Column(column) = node {
                    rename(&mut column.name);
                }
            });
        }
    }
}
