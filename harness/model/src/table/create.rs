//! What makes a definition sound, and CREATE TABLE where there is no table yet.

use super::attempt::{Attempt, judge};
use super::outcome::{Expectation, Force, Outcomes, Unjudged, unspecified};
use super::properties::VECTORS;
use super::state::Table;
use crate::definition::{ColumnRule, Definition};
use crate::eval::{Scope, convert_literal};
use crate::expr::Expr;
use crate::operation::Request;
use crate::types::{DataType, Field, same_name};
use crate::value::FloatOrder;

/// Delta Spark clusters by no more.
const MOST_CLUSTERING_COLUMNS: usize = 4;
const KEPT_BY_REPLACE: [&str; 3] = [VECTORS, "delta.checkpointPolicy", "delta.enableRowTracking"];

pub(crate) fn expect_create(declared: &Definition) -> Result<Expectation<Request>, Unjudged> {
    let table = Table { definition: declared.clone(), ..Table::default() };
    judge(&table, FloatOrder::default(), |attempt| {
        let mut definition = declared.clone();
        for name in definition.partition_by.iter_mut().chain(&mut definition.cluster_by) {
            attempt.respell(name);
        }
        for (column, rule) in &mut definition.rules {
            attempt.vet_rule(column, rule)?;
        }
        attempt.effect.definition = definition.clone();
        attempt.vet_definition()?;
        Ok((Request::Create(definition), Vec::new()))
    })
}

impl Outcomes {
    /// Follows an engine whose REPLACE TABLE has kept some features of the `old` table switched on, as Spark's does.
    pub fn adopt_kept_features(&mut self, old: &Definition, got: &Definition) {
        for key in KEPT_BY_REPLACE {
            if let Some(value) = old.property(key).filter(|value| got.property(key) == Some(*value)) {
                self.effect.definition.properties.entry(key.to_owned()).or_insert_with(|| value.to_owned());
            }
        }
    }

    /// `before` is the table's definition before the step.
    pub(super) fn note_new_types(&mut self, before: &Definition) {
        let has_ntz = |table: &Definition| table.schema.types().any(|each| *each == DataType::TimestampNtz);
        if has_ntz(&self.effect.definition) && !has_ntz(before) {
            self.refuse(Force::May, "new-timestamp-ntz", "an engine need not add the table feature by itself");
        }
    }
}

impl Attempt<'_> {
    /// The transactions that the table has seen stay, and so does its protocol.
    pub(super) fn replace(&mut self, declared: &Definition) -> Result<Request, Unjudged> {
        let old = &self.table.definition;
        if (old.is_mapped() && old.mapping_mode() != declared.mapping_mode())
            || (!old.is_mapped() && declared.is_mapped())
            || (self.table.marks.clustered && declared.cluster_by.is_empty())
            || old.is_on("delta.enableInCommitTimestamps")
        {
            return unspecified(
                "engines differ on what a new table keeps of the old one's mapping, clustering or timestamps",
            );
        }
        if declared.has_uniform() && !old.partition_by.is_empty() && old.partition_by != declared.partition_by {
            self.refuse(Force::Must, "uniform-partitions", "a table with UniForm keeps its partition columns");
        }
        let Expectation { request, outcomes } = expect_create(declared)?;
        outcomes.refusal.into_iter().for_each(|own| self.refuse(own.force, own.rule, own.detail));
        self.effect.changes.deleted.clone_from(&self.table.rows);
        self.effect.marks.high_water = None;
        self.effect.marks.clustered = outcomes.effect.marks.clustered;
        self.effect.definition = outcomes.effect.definition;
        Ok(if let Request::Create(definition) = request { Request::Replace(definition) } else { request })
    }

    /// Holds the definition that the step leaves to what any definition must be.
    pub(super) fn vet_definition(&mut self) -> Result<(), Unjudged> {
        let definition = self.effect.definition.clone();
        definition.check_properties()?;
        if definition.has_uniform() != self.table.definition.has_uniform() {
            return unspecified("the model follows UniForm only on a table that has it from the start");
        }
        let schema = &definition.schema;
        let structs =
            schema.types().filter_map(|each| if let DataType::Struct(fields) = each { Some(fields) } else { None });
        for fields in structs.chain([&schema.fields]) {
            if let Some(name) = repeated(fields.iter().map(|field| &field.name)) {
                self.refuse(Force::Must, "duplicate-column", format!("two columns are named {name}"));
            }
        }
        if let Some(name) = repeated(&definition.partition_by).or(repeated(&definition.cluster_by)) {
            self.refuse(Force::Must, "duplicate-partition-column", format!("the layout names {name} twice"));
        }
        for name in definition.partition_by.iter().chain(&definition.cluster_by) {
            match schema.field(name) {
                None => self.refuse(Force::Must, "unknown-column", format!("the layout needs a column {name}")),
                Some(field) if !field.data_type.is_primitive() => {
                    self.refuse(Force::Must, "nested-partition-column", format!("{name} is {}", field.data_type));
                }
                Some(_) => {}
            }
        }
        self.vet_clustering(&definition);
        if schema.types().any(|each| *each == DataType::Void) {
            self.refuse(Force::May, "void-column", "an engine need not define a column of the type VOID");
        }
        let is_collection = |each: &&DataType| matches!(each, DataType::Array { .. } | DataType::Map { .. });
        if schema.types().filter(is_collection).any(|each| *each != each.loosened()) {
            return unspecified("engines differ on NOT NULL inside an array or a map");
        }
        let is_odd_key =
            |each: &DataType| matches!(each, DataType::Map { key, .. } if !key.is_primitive() || key.is_floating());
        if schema.types().any(is_odd_key) {
            return unspecified("engines differ on which keys of this map are equal");
        }
        if !self.is_refused() && definition.partition_by.len() == schema.fields.len() {
            return unspecified("every column is a partition column");
        }
        Ok(())
    }

    fn vet_clustering(&mut self, definition: &Definition) {
        self.effect.marks.clustered |= !definition.cluster_by.is_empty();
        if !definition.cluster_by.is_empty() && !definition.partition_by.is_empty() {
            self.refuse(Force::Must, "clustered-and-partitioned", "a table is clustered or partitioned, never both");
        }
        if definition.cluster_by.len() > MOST_CLUSTERING_COLUMNS {
            self.refuse(Force::Spark, "too-many-clustering-columns", "Spark clusters by four columns at most");
        }
        let has_no_bounds = |field: &Field| matches!(field.data_type, DataType::Boolean | DataType::Binary);
        let mut columns = definition.cluster_by.iter().filter_map(|name| definition.schema.field(name));
        if columns.any(|field| has_no_bounds(field) || definition.limits_statistics()) {
            self.refuse(Force::May, "clustering-without-statistics", "a clustering column may have no statistics");
        }
    }

    /// Also puts the rule's expression as an engine gets it.
    pub(super) fn vet_rule(&mut self, column: &str, rule: &mut ColumnRule) -> Result<(), Unjudged> {
        let definition = &self.table.definition;
        let scope = Scope::table(&definition.schema);
        let Some(field) = definition.schema.field(column).filter(|field| field.data_type.is_primitive()) else {
            return unspecified(format!("the model has rules only for primitive columns, and {column} is none"));
        };
        match rule {
            // It is only text in the metadata, which Spark too stores without a look.
            ColumnRule::Invariant(check)
                if check.columns().any(|read| definition.schema.field(&read.name).is_none()) =>
            {
                return unspecified("engines differ on an invariant that reads an unknown column");
            }
            ColumnRule::Invariant(check) => *check = self.predicate(scope, check)?.expr,
            ColumnRule::Generated(expr) => {
                let bound = self.bound(expr, scope.bind(expr))?;
                let is_derived = |(name, rule): (&String, &ColumnRule)| {
                    matches!(rule, ColumnRule::Generated(_) | ColumnRule::Identity(_))
                        && expr.columns().any(|read| same_name(&read.name, name))
                };
                if !self.is_refused() && (bound.data_type != field.data_type || definition.rules.iter().any(is_derived))
                {
                    return unspecified(format!("engines differ on generating {column} as {expr}"));
                }
                *expr = bound.expr;
            }
            ColumnRule::Default(expr) => match expr {
                Expr::Literal(value) if convert_literal(value, &field.data_type).is_some() => {
                    *value = convert_literal(value, &field.data_type).unwrap_or(crate::value::Value::Null);
                }
                _ => {
                    return unspecified(format!(
                        "the model takes only a literal of its type as the default of {column}"
                    ));
                }
            },
            ColumnRule::Identity(identity) => {
                if field.data_type != DataType::Long || identity.step == 0 {
                    self.refuse(Force::Must, "identity-column", "an identity column is a BIGINT that moves");
                }
                let identities = definition.rules.values().filter(|rule| matches!(rule, ColumnRule::Identity(_)));
                if identities.count() > 1 || definition.is_partitioned_by(column) {
                    return unspecified("the model follows one identity column, which does not partition");
                }
            }
        }
        Ok(())
    }
}

/// The first name that comes twice, in any letter case.
pub fn repeated<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    let names: Vec<&String> = names.into_iter().collect();
    let earlier = |index: usize| names[..index].iter().any(|other| same_name(other, names[index]));
    (0..names.len()).find(|index| earlier(*index)).map(|index| names[index])
}
