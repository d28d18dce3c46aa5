//! Pairs each place in the schema with the Parquet field that holds it.

use arrow_schema::{DataType as Arrow, FieldRef, Fields};

use crate::data::find_field;
use crate::definition::{Definition, dotted};
use crate::schema::{Column, ColumnType, Mapping};

pub(crate) struct Slot<'a> {
    pub path: String,
    pub kind: &'a ColumnType,
    /// The column itself, or the nearest one above.
    pub owner: &'a Column,
    /// The steps down from `owner`. Empty for a column.
    pub steps: String,
    pub field: Option<&'a FieldRef>,
    /// For a column: the columns beside it, and the fields that it was looked for among.
    pub siblings: Option<(&'a [Column], &'a Fields)>,
}

/// Partition columns are left out, and so is whatever lies below a field that is absent or of another shape.
pub(crate) fn slots<'a>(definition: &'a Definition, fields: &'a Fields, mapping: Mapping) -> Vec<Slot<'a>> {
    let mut slots = Vec::new();
    for (_, column) in definition.data_columns() {
        visit(column_slot("", column, &definition.columns, fields, mapping), mapping, &mut slots);
    }
    slots
}

fn column_slot<'a>(
    above: &str,
    column: &'a Column,
    columns: &'a [Column],
    fields: &'a Fields,
    mapping: Mapping,
) -> Slot<'a> {
    Slot {
        path: dotted(above, &column.name),
        kind: &column.kind,
        owner: column,
        steps: String::new(),
        field: find_field(fields, column, mapping).map(|index| &fields[index]),
        siblings: Some((columns, fields)),
    }
}

fn visit<'a>(slot: Slot<'a>, mapping: Mapping, slots: &mut Vec<Slot<'a>>) {
    let step = |name: &str, kind: &'a ColumnType, field: &'a FieldRef| Slot {
        path: dotted(&slot.path, name),
        kind,
        owner: slot.owner,
        steps: dotted(&slot.steps, name),
        field: Some(field),
        siblings: None,
    };
    let children = match (slot.kind, slot.field.map(|field| field.data_type())) {
        (ColumnType::Struct(columns), Some(Arrow::Struct(fields))) => {
            columns.iter().map(|column| column_slot(&slot.path, column, columns, fields, mapping)).collect()
        }
        (ColumnType::Array { element, .. }, Some(Arrow::List(field))) => vec![step("element", element, field)],
        (ColumnType::Map { key, value, .. }, Some(Arrow::Map(entries, _))) => match entries.data_type() {
            Arrow::Struct(pair) if pair.len() == 2 => vec![step("key", key, &pair[0]), step("value", value, &pair[1])],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    slots.push(slot);
    children.into_iter().for_each(|child| visit(child, mapping, slots));
}
