//! Makes table rows of a batch: schema enforcement on write.

use super::attempt::Attempt;
use super::outcome::Force;
use crate::definition::ColumnRule;
use crate::nested::{Misfit, misfits};
use crate::operation::{Batch, SchemaMode};
use crate::types::{DataType, Field};
use crate::value::{Row, Value};

impl Attempt<'_> {
    /// The batch's rows in the table's columns, as they will read back. `inspect` sees each as it was given, and then
    /// in that form.
    pub(super) fn insert(&mut self, batch: &Batch, mut inspect: impl FnMut(&mut Self, &Row, &Row)) -> Vec<Row> {
        let definition = &self.table.definition;
        for field in &batch.schema.fields {
            if let Some(place) = self.respell(&mut field.name.clone()) {
                self.vet_explicit(place, true);
                self.vet_type(&field.data_type, &definition.schema.fields[place], true);
            }
        }
        let fields = &definition.schema.fields;
        let places: Vec<Option<usize>> = fields.iter().map(|field| batch.schema.index_of(&field.name)).collect();
        for (field, _) in fields.iter().zip(&places).filter(|(_, place)| place.is_none()) {
            if !definition.rules.get(&field.name).is_some_and(ColumnRule::fills) {
                // Spark asks for the partition columns and for some other. Of a table that fills any, only an evolving
                // write is sure to do without one, and only where no generated column reads it.
                let only_generates = batch.options.schema_mode == Some(SchemaMode::Merge)
                    && !definition.depends_on(&field.name)
                    && definition.rules.values().all(|rule| matches!(rule, ColumnRule::Generated(_)));
                let is_usual = field.nullable
                    && !definition.is_partitioned_by(&field.name)
                    && batch.schema.fields.iter().any(|given| !definition.is_partitioned_by(&given.name))
                    && (only_generates || !definition.rules.values().any(ColumnRule::fills));
                let force = if is_usual { Force::Unusual } else { Force::May };
                self.refuse(force, "column-left-out", format!("the rows leave out {}", field.name));
            }
        }
        let mut rows = Vec::with_capacity(batch.rows.len());
        for given in &batch.rows {
            let cell = |(field, place): (&Field, &Option<usize>)| {
                place.map_or(Value::Null, |place| {
                    self.assign(&given[place], &batch.schema.fields[place].data_type, field)
                })
            };
            let row: Row = fields.iter().zip(&places).map(cell).collect();
            let stored = self.insert_row(row.clone(), &|place| places[place].is_some());
            inspect(self, &row, &stored);
            rows.push(stored);
        }
        rows
    }

    /// Whether `field` takes values of the type `from`, in a batch of rows or else in an assignment.
    pub(super) fn vet_type(&mut self, from: &DataType, field: &Field, is_batch: bool) {
        let is_filled = is_batch && field.data_type == field.data_type.loosened();
        for misfit in misfits(from, &field.data_type) {
            let (force, rule) = match misfit {
                Misfit::FieldOrder => (Force::Unusual, "fields-reordered"),
                Misfit::FieldLeftOut => (if is_filled { Force::Unusual } else { Force::May }, "field-left-out"),
                Misfit::OtherType => (Force::May, "other-type"),
                Misfit::ExtraField => (Force::Must, "unknown-field"),
                Misfit::OtherShape => (Force::Must, "other-shape"),
            };
            self.refuse(force, rule, format!("the values for {} are {from}", field.name));
        }
    }
}
