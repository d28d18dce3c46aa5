//! The schema in itself: distinct names, and shapes that cannot be written.

use std::collections::HashSet;

use deltacheck_model::DataType;

use super::{Added, Findings, Rule};
use crate::definition::Definition;
use crate::schema::{Column, ColumnType};

pub(super) struct SchemaRules;

impl Rule for SchemaRules {
    fn definition(&mut self, definition: &Definition, out: &mut Findings) {
        distinct_names(&definition.columns, out);
        for node in definition.nodes() {
            if let ColumnType::Struct(columns) = node.kind {
                distinct_names(columns, out);
            }
        }
    }

    fn added(&mut self, file: &Added<'_>, out: &mut Findings) {
        if file.is_new()
            && (all_void(&file.definition.columns) || file.definition.columns.iter().any(|it| is_unwritable(&it.kind)))
        {
            out.breach(
                "void.writable-shapes",
                "it was written while the schema has void in a collection, or a struct of void alone",
            );
        }
    }
}

fn distinct_names(columns: &[Column], out: &mut Findings) {
    let mut seen = HashSet::new();
    for column in columns.iter().filter(|column| !seen.insert(column.name.to_lowercase())) {
        out.breach("schema.distinct-names", format!("two columns are named `{}`, letter case aside", column.name));
    }
}

fn all_void(columns: &[Column]) -> bool {
    !columns.is_empty() && columns.iter().all(|column| column.kind.is(&DataType::Void))
}

/// A void field of a struct in a collection can be left out of the file like any other, so it passes.
fn is_unwritable(kind: &ColumnType) -> bool {
    let as_item = |item: &ColumnType| item.is(&DataType::Void) || is_unwritable(item);
    match kind {
        ColumnType::Leaf(_) => false,
        ColumnType::Struct(columns) => all_void(columns) || columns.iter().any(|column| is_unwritable(&column.kind)),
        ColumnType::Array { element, .. } => as_item(element),
        ColumnType::Map { key, value, .. } => as_item(key) || as_item(value),
    }
}
