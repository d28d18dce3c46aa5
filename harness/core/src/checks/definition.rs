//! Compares a table's definition with the one that it should have.

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_model::{DataType, Definition, Field, Schema, SchemaMode};

const CONSTRAINT: &str = "delta.constraints.";

/// The first part in which they differ, of those that any engine can report. `before` tells which of Delta's own
/// properties the case has set, since an engine may record others.
pub(super) fn difference(expected: &Definition, before: &Definition, got: &Definition) -> Option<&'static str> {
    let is_stray = |key: &String| {
        !expected.properties.contains_key(key) && (!key.starts_with("delta.") || before.properties.contains_key(key))
    };
    let is_kept = |(key, value): (&String, &String)| got.properties.get(key) == Some(value);
    let parts = [
        ("schema", got.schema == expected.schema),
        ("partitioning", got.partition_by == expected.partition_by),
        ("properties", !got.properties.keys().any(is_stray) && expected.properties.iter().all(is_kept)),
        ("constraints", constraints(got) == constraints(expected)),
    ];
    parts.into_iter().find(|(_, is_same)| !is_same).map(|(part, _)| part)
}

/// The same for the parts that only the files show.
pub(super) fn difference_in_files(expected: &Definition, got: &Definition) -> Option<&'static str> {
    let kinds = |table: &Definition| -> BTreeMap<String, &str> {
        table.rules.iter().map(|(column, rule)| (column.clone(), rule.name())).collect()
    };
    let parts = [
        ("column-rules", kinds(got) == kinds(expected) && got.identity() == expected.identity()),
        ("clustering", got.cluster_by == expected.cluster_by),
    ];
    parts.into_iter().find(|(_, is_same)| !is_same).map(|(part, _)| part)
}

/// How two schemas differ, if that is only in the order of their columns and fields or, after evolution, in what may be
/// NULL.
pub(super) fn choice_in(mode: SchemaMode, expected: &Schema, got: &Schema) -> Option<&'static str> {
    if got == expected {
        return None;
    }
    let [expected, got] = [expected, got].map(|schema| sorted(&DataType::Struct(schema.fields.clone())));
    if got == expected {
        return Some("column-order");
    }
    (mode == SchemaMode::Merge && got.loosened() == expected.loosened()).then_some("nullability")
}

fn sorted(data_type: &DataType) -> DataType {
    let mut copy = data_type.clone();
    match &mut copy {
        DataType::Struct(fields) => {
            fields.sort_by(|one, other| one.name.cmp(&other.name));
            fields.iter_mut().for_each(|Field { data_type, .. }| *data_type = sorted(data_type));
        }
        DataType::Array { element: inner, .. } | DataType::Map { value: inner, .. } => **inner = sorted(inner),
        _ => {}
    }
    copy
}

/// Their names. The log holds each as a property, in the writer's own SQL.
fn constraints(table: &Definition) -> BTreeSet<String> {
    let stored = table.properties.keys().filter_map(|key| key.strip_prefix(CONSTRAINT)).map(str::to_lowercase);
    stored.chain(table.constraints.keys().cloned()).collect()
}

pub(super) fn describe(table: &Definition) -> String {
    let constraints = table.constraints.iter().map(|(name, check)| format!("\n  CONSTRAINT {name} CHECK ({check})"));
    std::iter::once(table.to_string()).chain(constraints).collect()
}
