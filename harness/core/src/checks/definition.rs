//! Compares a table's definition with the one that it should have.

use std::collections::{BTreeMap, BTreeSet};

use deltacheck_model::{Definition, Field};

const CONSTRAINT: &str = "delta.constraints.";
pub(super) const COLUMN_ORDER: &str = "column-order";

/// The first part in which they differ, of those that any engine can report. `before` tells which of Delta's own
/// properties the case has set, since an engine may record others.
pub(super) fn difference(expected: &Definition, before: &Definition, got: &Definition) -> Option<&'static str> {
    let is_stray = |key: &String| {
        !expected.properties.contains_key(key) && (!key.starts_with("delta.") || before.properties.contains_key(key))
    };
    let is_kept = |(key, value): (&String, &String)| got.properties.get(key) == Some(value);
    let parts = [
        ("schema", got.schema == expected.schema || by_name(&got.schema.fields) == by_name(&expected.schema.fields)),
        (COLUMN_ORDER, got.schema == expected.schema),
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

fn by_name(fields: &[Field]) -> BTreeMap<&String, Vec<&Field>> {
    fields.iter().map(|field| (&field.name, fields.iter().filter(|each| each.name == field.name).collect())).collect()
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
