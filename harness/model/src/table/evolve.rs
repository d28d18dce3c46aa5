//! Schema evolution: the table that a write finds once it has made room for its columns.

use super::outcome::{Outcomes, Unjudged, unspecified};
use super::state::Table;
use crate::definition::Definition;
use crate::eval::Scope;
use crate::expr::{Expr, Side};
use crate::nested::{Misfit, merge_fields, misfits, rearranged, reshape_row};
use crate::operation::{Batch, Clause, Operation, SchemaMode, Then};
use crate::types::{Field, Schema};

impl Outcomes {
    /// Follows an engine that has the same columns as `schema` declares them.
    pub fn adopt_schema(&mut self, schema: &Schema) {
        let own = std::mem::replace(&mut self.effect.definition.schema, schema.clone());
        let changes = &mut self.effect.changes;
        let images = changes.updated.iter_mut().flat_map(|(old, new)| [old, new]);
        for row in
            self.results.iter_mut().flatten().chain(&mut self.effect.drawn).chain(&mut changes.deleted).chain(images)
        {
            *row = reshape_row(row, &own.fields, &schema.fields, &mut |value, _| value.clone());
        }
    }
}

impl Table {
    /// `None` where the write does not ask for it. After [`SchemaMode::Overwrite`] the rows keep their old shape, since
    /// all of them go.
    pub(super) fn evolved(&self, operation: &Operation<Batch>) -> Result<Option<Self>, Unjudged> {
        let Some((batch, mode)) = operation.rows().and_then(|batch| Some((batch, batch.options.schema_mode?))) else {
            return Ok(None);
        };
        let mut table = self.clone();
        let definition = &self.definition;
        let new = match (operation, mode) {
            (Operation::Overwrite(_), SchemaMode::Overwrite) => {
                table.definition.schema = self.replacement(&batch.schema)?;
                return Ok(Some(table));
            }
            (_, SchemaMode::Overwrite) => {
                return Err(Unjudged::IllFormed("only INSERT OVERWRITE can replace the schema".to_owned()));
            }
            (Operation::Merge { on, clauses, .. }, _) => self.assigned_fields(on, clauses, &batch.schema)?,
            _ => batch.schema.fields.clone(),
        };
        let is_merge = matches!(operation, Operation::Merge { .. });
        for field in &new {
            let found = definition.schema.field(&field.name).map(|own| misfits(&field.data_type, &own.data_type));
            match found.unwrap_or_default() {
                found if found.contains(&Misfit::OtherType) && (!is_merge || definition.widens_types()) => {
                    return unspecified("engines differ on which type a column evolves to");
                }
                found if found.contains(&Misfit::FieldLeftOut) && is_merge => {
                    return unspecified("engines differ on the fields that the source of an evolving MERGE lacks");
                }
                _ => {}
            }
        }
        merge_fields(&mut table.definition.schema.fields, &new);
        if let Operation::ReplaceWhere { predicate, .. } = operation {
            let binds = |schema: &Schema| Scope::table(schema).bind(predicate).is_ok();
            if !binds(&definition.schema) && binds(&table.definition.schema) {
                return unspecified("engines differ on a predicate that reads what its own write adds");
            }
        }
        table.rows = rearranged(&self.rows, &definition.schema, &table.definition.schema);
        Ok(Some(table))
    }

    /// A MERGE casts such values. But no standard says that a write which may change the schema must cut them.
    pub(super) fn is_given_floats_for_integers(&self, operation: &Operation<Batch>) -> bool {
        let Operation::Merge { source, .. } = operation else { return false };
        let is_integer = |name: &str| self.definition.schema.field(name).is_some_and(|own| own.data_type.is_integer());
        source.schema.fields.iter().any(|given| given.data_type.is_floating() && is_integer(&given.name))
    }

    /// An engine may merge the two schemas whole, before it knows which columns the clauses of a MERGE use.
    pub(super) fn is_given_another_shape(&self, operation: &Operation<Batch>) -> bool {
        let Operation::Merge { source, .. } = operation else { return false };
        source.schema.fields.iter().any(|given| {
            let own = self.definition.schema.field(&given.name);
            own.is_some_and(|own| misfits(&given.data_type, &own.data_type).contains(&Misfit::OtherShape))
        })
    }

    /// Under column mapping, a column that a new schema drops or retypes is gone for the change feed too. Delta Spark
    /// refuses to change files in such a commit.
    pub(super) fn hides_columns_from_feed(&self, new: &Definition) -> bool {
        let stays = |old: &Field| new.schema.field(&old.name).is_some_and(|own| own.data_type == old.data_type);
        new.has_change_feed() && self.definition.is_mapped() && !self.definition.schema.fields.iter().all(stays)
    }

    fn replacement(&self, schema: &Schema) -> Result<Schema, Unjudged> {
        let definition = &self.definition;
        if !(definition.rules.is_empty() && definition.constraints.is_empty() && definition.cluster_by.is_empty())
            || definition.statistics_columns().is_some()
        {
            return unspecified("engines differ on what a new schema keeps of the old one's rules");
        }
        let partitions = |name: &String| schema.field(name).is_some_and(|field| field.data_type.is_primitive());
        if !definition.partition_by.iter().all(partitions) || definition.partition_by.len() == schema.fields.len() {
            return unspecified("engines differ on a new schema that does not suit the partitioning");
        }
        Ok(schema.clone())
    }

    /// The source's columns that some clause gives to the table, under the names that they get there.
    fn assigned_fields(&self, on: &Expr, clauses: &[Clause], source: &Schema) -> Result<Vec<Field>, Unjudged> {
        let is_new = |name: &str| self.definition.schema.field(name).is_none();
        let mut read = vec![on];
        let mut fields = Vec::new();
        for clause in clauses {
            read.extend(&clause.condition);
            match &clause.then {
                Then::SetAll => fields.extend(source.fields.iter().cloned()),
                Then::Set(assignments) => {
                    for assignment in assignments {
                        read.push(&assignment.value);
                        let own = source.field(&assignment.column);
                        if assignment.value == Expr::column(Some(Side::Source), &assignment.column) {
                            fields.extend(own.cloned());
                        } else if own.is_some_and(|own| is_new(&own.name) || own.data_type.is_nested()) {
                            return unspecified(
                                "engines differ on a column that evolves by another value than the source's own",
                            );
                        }
                    }
                }
                Then::Delete => {}
            }
        }
        let mut columns = read.into_iter().flat_map(Expr::columns);
        if columns.any(|column| column.side != Some(Side::Source) && is_new(&column.name)) {
            return unspecified("engines differ on reading a column that the MERGE adds");
        }
        // In the source's order, whichever clause comes first.
        fields.sort_by_key(|field| source.index_of(&field.name));
        Ok(fields)
    }
}
