//! NOT NULL, against the rows.

use deltacheck_model::Value;

use super::{Added, Findings, Rule};
use crate::data::cache::Content;
use crate::data::{StoredFile, find_field};
use crate::definition::dotted;
use crate::schema::ColumnType;

pub(super) struct NotNull;

impl Rule for NotNull {
    fn content(&mut self, file: &Added<'_>, stored: &StoredFile, content: &Content, out: &mut Findings) {
        let definition = file.definition;
        for (index, column) in definition.columns.iter().enumerate() {
            let nulls = |in_collection| {
                content
                    .valid_rows()
                    .find_map(|row| forbidden_null(&row[index], &column.kind, column.nullable, false, in_collection))
            };
            let path =
                |below: Vec<&str>| below.iter().rev().fold(column.name.clone(), |path, name| dotted(&path, name));
            if let Some(below) = nulls(false) {
                let is_absent = !definition.partition_columns.contains(&index)
                    && find_field(&stored.fields, column, definition.mapping).is_none();
                let fault = if is_absent { "the file lacks it" } else { "a row has NULL there" };
                out.breach("data.not-null", format!("`{}` is NOT NULL, and {fault}", path(below)));
            } else if let Some(below) = nulls(true) {
                out.breach(
                    "data.not-null-in-collections",
                    format!("`{}` is NOT NULL, and a row has NULL there", path(below)),
                );
            }
        }
    }
}

/// The path to a NULL that the type forbids, innermost name first. With `collections`, it looks inside those too.
fn forbidden_null<'a>(
    value: &Value,
    kind: &'a ColumnType,
    nullable: bool,
    inside: bool,
    collections: bool,
) -> Option<Vec<&'a str>> {
    let below = |name: &'a str, value, kind, nullable, inside| {
        let mut path = forbidden_null(value, kind, nullable, inside, collections)?;
        path.push(name);
        Some(path)
    };
    match (value, kind) {
        (Value::Null, _) => (!nullable && inside == collections).then(Vec::new),
        (Value::Struct(values), ColumnType::Struct(columns)) => values
            .iter()
            .zip(columns)
            .find_map(|(value, column)| below(&column.name, value, &column.kind, column.nullable, inside)),
        (Value::Array(items), ColumnType::Array { element, contains_null }) if collections => {
            items.iter().find_map(|item| below("element", item, element, *contains_null, true))
        }
        (Value::Map(entries), ColumnType::Map { key, value, value_contains_null }) if collections => {
            entries.iter().find_map(|(k, v)| {
                below("key", k, key, false, true).or_else(|| below("value", v, value, *value_contains_null, true))
            })
        }
        _ => None,
    }
}
