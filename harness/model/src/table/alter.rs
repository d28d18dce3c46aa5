//! ALTER TABLE.

use std::collections::BTreeMap;

use super::attempt::Attempt;
use super::outcome::{Force, Unjudged, unspecified};
use super::properties::{MAPPING, VECTORS};
use super::state::Table;
use crate::definition::{Alter, ColumnRule, Definition};
use crate::eval::{Scope, cast};
use crate::expr::Expr;
use crate::nested::{fields_at, rearranged, reshape_row};
use crate::operation::Operation;
use crate::types::{DataType, Field, Schema, same_name};
use crate::value::{FloatOrder, Row, Value};

impl Attempt<'_> {
    /// The change in the table's spelling, and the rows under the new definition.
    pub(super) fn alter(&mut self, alter: &Alter) -> Result<(Alter, Vec<Row>), Unjudged> {
        let mut alter = alter.clone();
        let mut rows = self.table.rows.clone();
        match &mut alter {
            Alter::AddColumns(fields) => self.add_columns(fields),
            Alter::RenameColumn { column, to } => {
                self.take_name_away(column)?;
                if same_name(column, to) {
                    return unspecified("engines differ on renaming a column to its own name");
                }
                // The protocol blocks only a table that replaces it, but Delta Spark takes a new name for one.
                if self.table.definition.has_uniform() && self.table.definition.is_partitioned_by(column) {
                    self.refuse(Force::May, "uniform-partitions", "a table with UniForm keeps its partition columns");
                }
                self.effect.definition.rename(column, to);
            }
            Alter::DropColumn(column) => self.drop_column(column)?,
            Alter::MoveColumn { column, after } => self.move_column(column, after)?,
            Alter::WidenColumn { column, to } => self.widen(column, to, &mut rows)?,
            Alter::DropNotNull(column) => {
                if let Some(place) = self.respell(column)
                    && std::mem::replace(&mut self.effect.definition.schema.fields[place].nullable, true)
                {
                    self.refuse(Force::Unusual, "nullable-already", format!("{column} allows NULL already"));
                }
            }
            Alter::AddConstraint { name, check } => self.add_constraint(name, check)?,
            Alter::DropConstraint(name) => {
                if self.effect.definition.constraints.remove(name).is_none() {
                    self.refuse(Force::Spark, "unknown-constraint", format!("the table has no constraint {name}"));
                }
            }
            Alter::SetProperties(properties) => self.set_properties(properties)?,
            Alter::UnsetProperties(keys) => self.unset_properties(keys)?,
            Alter::SetDefault { column, value } => self.set_default(column, value)?,
            Alter::DropFeature(feature) => {
                if feature != "deletionVectors" || !self.table.definition.is_on(VECTORS) {
                    return unspecified("the model drops only deletionVectors, and only while they are switched on");
                }
                self.effect.definition.properties.remove(VECTORS);
            }
            Alter::Nested { parent, change } => self.alter_fields(parent, change, &mut rows)?,
            Alter::ClusterBy(columns) => {
                columns.iter_mut().for_each(|column| _ = self.respell(column));
                if columns.is_empty() && self.table.definition.cluster_by.is_empty() {
                    return unspecified("engines differ on CLUSTER BY NONE where there is no clustering");
                }
                self.effect.definition.cluster_by.clone_from(columns);
            }
        }
        if matches!(alter, Alter::AddColumns(_) | Alter::DropColumn(_) | Alter::MoveColumn { .. }) {
            rows = rearranged(&rows, self.schema(), &self.effect.definition.schema);
        }
        self.vet_definition()?;
        Ok((alter, rows))
    }

    /// The fields of a struct change as the columns of a table with no rows would.
    fn alter_fields(&mut self, parent: &[String], change: &Alter, rows: &mut [Row]) -> Result<(), Unjudged> {
        let old = &self.table.definition;
        let Some(fields) = fields_at(&mut self.effect.definition.schema.fields, parent) else {
            self.refuse(Force::Must, "unknown-column", format!("the table has no struct {}", parent.join(".")));
            return Ok(());
        };
        let only_adds = matches!(change, Alter::AddColumns(_) | Alter::MoveColumn { .. });
        if !only_adds && parent.first().is_some_and(|column| old.depends_on(column)) {
            return unspecified("the model does not follow which fields an expression of the table reads");
        }
        let definition = Definition {
            schema: Schema::new(fields.clone()),
            properties: old.properties.clone(),
            ..Definition::default()
        };
        let inner = Table { definition, ..Table::default() }
            .expect(&Operation::Alter(change.clone()), FloatOrder::default())?
            .outcomes;
        *fields = inner.effect.definition.schema.fields;
        inner.refusal.into_iter().for_each(|own| self.refuse(own.force, own.rule, own.detail));
        if !matches!(change, Alter::RenameColumn { .. }) {
            let (from, to) = (&old.schema.fields, &self.effect.definition.schema.fields);
            let mut widened = |value: &Value, to: &DataType| cast(value, to).unwrap_or(Value::Null);
            rows.iter_mut().for_each(|row| *row = reshape_row(row, from, to, &mut widened));
        }
        Ok(())
    }

    fn set_default(&mut self, column: &mut String, value: &mut Option<Expr>) -> Result<(), Unjudged> {
        if self.respell(column).is_none() {
            return Ok(());
        }
        if self.effect.definition.rules.remove(column).is_some_and(|rule| !matches!(rule, ColumnRule::Default(_))) {
            return unspecified("engines differ on the default of a column that has another rule");
        }
        if let Some(value) = value {
            let mut rule = ColumnRule::Default(value.clone());
            self.vet_rule(column, &mut rule)?;
            rule.expr().into_iter().for_each(|typed| value.clone_from(typed));
            self.effect.definition.rules.insert(column.clone(), rule);
        }
        Ok(())
    }

    fn add_columns(&mut self, fields: &[Field]) {
        if let Some(field) = fields.iter().find(|field| !field.nullable) {
            let force = if self.table.rows.is_empty() { Force::Spark } else { Force::Must };
            self.refuse(force, "new-column-not-null", format!("the rows so far have no value for {}", field.name));
        }
        if fields.iter().any(|field| field.data_type != field.data_type.loosened()) {
            self.refuse(Force::May, "new-field-not-null", "a new struct has a NOT NULL field");
        }
        self.effect.definition.schema.fields.extend_from_slice(fields);
    }

    /// What RENAME and DROP have in common.
    fn take_name_away(&mut self, column: &mut String) -> Result<(), Unjudged> {
        let definition = &self.table.definition;
        self.respell(column);
        if definition.statistics_columns().is_some() {
            return unspecified("engines differ on the list of statistics columns once a name is gone");
        }
        if definition.is_mapped() && matches!(definition.rules.get(column), Some(ColumnRule::Invariant(_))) {
            return unspecified("engines differ on an invariant whose column is gone");
        }
        if !definition.is_mapped() {
            self.refuse(Force::Must, "needs-column-mapping", "the data files know the column by its name");
        }
        if definition.depends_on(column) {
            self.refuse(Force::Must, "column-in-use", format!("an expression of the table reads {column}"));
        }
        Ok(())
    }

    fn drop_column(&mut self, column: &mut String) -> Result<(), Unjudged> {
        self.take_name_away(column)?;
        let definition = &mut self.effect.definition;
        definition.schema.fields.retain(|field| field.name != *column);
        definition.rules.remove(column);
        if definition.schema.fields.is_empty() {
            self.refuse(Force::Must, "last-column", "the table would have no column left");
        }
        if self.effect.definition.identity().is_none() {
            self.effect.marks.high_water = None;
        }
        Ok(())
    }

    fn move_column(&mut self, column: &mut String, after: &mut Option<String>) -> Result<(), Unjudged> {
        let (from, anchor) = (self.respell(column), after.as_mut().map(|name| self.respell(name)));
        let to = match (from, anchor) {
            (Some(from), Some(Some(anchor))) if from == anchor => {
                return unspecified("engines differ on moving a column after itself");
            }
            (Some(from), Some(Some(anchor))) => anchor + usize::from(anchor < from),
            _ => 0,
        };
        let fields = &mut self.effect.definition.schema.fields;
        if let Some(field) = from.map(|from| fields.remove(from)) {
            fields.insert(to, field);
        }
        Ok(())
    }

    fn widen(&mut self, column: &mut String, to: &DataType, rows: &mut [Row]) -> Result<(), Unjudged> {
        let Some(place) = self.respell(column) else { return Ok(()) };
        let definition = &self.table.definition;
        let from = &definition.schema.fields[place].data_type;
        // A partition value is text, which reads as another number in another type.
        let rereads = definition.is_partitioned_by(column) && !(from.is_integer() && to.is_integer());
        if from == to || from.is_nested() || rereads || definition.rules.contains_key(column) {
            return unspecified("engines differ on this change of type");
        }
        if !definition.widens_types() || !from.widens_to(to) {
            self.refuse(Force::Must, "type-change", format!("{column} cannot change from {from} to {to} here"));
            return Ok(());
        }
        if definition.has_uniform() && !from.widens_in_iceberg_to(to) {
            return unspecified("Iceberg has no such change of type");
        }
        if definition.depends_on(column) {
            self.refuse(Force::Spark, "column-in-use", format!("an expression of the table reads {column}"));
        }
        rows.iter_mut().for_each(|row| row[place] = cast(&row[place], to).unwrap_or(Value::Null));
        self.effect.definition.schema.fields[place].data_type = to.clone();
        Ok(())
    }

    fn add_constraint(&mut self, name: &str, check: &mut Expr) -> Result<(), Unjudged> {
        let bound = self.predicate(Scope::table(self.schema()), check)?;
        for row in &self.table.rows {
            self.require(&bound.plan, row, "constraint", name);
        }
        *check = bound.expr;
        if self.effect.definition.constraints.insert(name.to_owned(), check.clone()).is_some() {
            // To add one that means the same loses nothing. An engine that drops another shows it at the next write.
            self.refuse(Force::Spark, "constraint-exists", format!("the table has a constraint {name} already"));
        }
        Ok(())
    }

    fn set_properties(&mut self, properties: &BTreeMap<String, String>) -> Result<(), Unjudged> {
        if properties.contains_key("delta.columnMapping.maxColumnId") {
            self.refuse(Force::Must, "internal-property", "only the engine sets the greatest column id");
            return Ok(());
        }
        self.effect.definition.properties.extend(properties.clone());
        match (self.table.definition.mapping_mode(), self.effect.definition.mapping_mode()) {
            (old, new) if old == new => {}
            ("none", "name") => {}
            (_, "none") => return unspecified("engines differ on switching column mapping off"),
            _ => self.refuse(Force::Spark, "mapping-mode", "column mapping can only be switched on, and by name"),
        }
        Ok(())
    }

    fn unset_properties(&mut self, keys: &[String]) -> Result<(), Unjudged> {
        for key in keys {
            // An engine's own settings are in Delta's namespace, and the model does not hold them.
            let is_unknown = self.effect.definition.properties.remove(key).is_none();
            if key == MAPPING || (is_unknown && key.to_ascii_lowercase().starts_with("delta.")) {
                return unspecified("engines differ on unsetting this property");
            }
            if is_unknown {
                self.refuse(Force::May, "unknown-property", format!("the table has no property {key}"));
            }
        }
        Ok(())
    }
}
