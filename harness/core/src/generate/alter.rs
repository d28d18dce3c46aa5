//! ALTER TABLE, of each kind that the table and the case allow.

use std::collections::BTreeMap;

use deltacheck_model::{Alter, BinaryOp, DataType, Definition, Expr, Field, RowEvaluator, Schema, Table, Value};

use super::properties::{feature_properties, some_properties};
use super::scene::Scene;
use super::types::primitive;
use super::values::any_value;
use crate::capability::Capability;

type Maker = fn(&mut Scene<'_, '_, '_>) -> Option<Alter>;

impl Scene<'_, '_, '_> {
    /// One that `suits` the table, or else one that needs what the table lacks, such as a feature.
    pub fn alter(&mut self, suits: bool) -> Option<Alter> {
        let table = &self.table.definition;
        let makers: [(bool, Capability, u16, Maker); 14] = [
            (true, Capability::AddColumns, 6, |scene| scene.add_columns()),
            (true, Capability::SetProperties, 5, |scene| scene.set_properties()),
            (table.is_mapped(), Capability::RenameColumn, 8, |scene| scene.rename_column()),
            (table.is_mapped(), Capability::DropColumn, 8, |scene| Some(Alter::DropColumn(scene.any_column()))),
            (true, Capability::MoveColumn, 3, |scene| {
                Some(Alter::MoveColumn {
                    column: scene.any_column(),
                    after: scene.dice.percent(70).then(|| scene.any_column()),
                })
            }),
            (table.widens_types(), Capability::TypeWidening, 14, |scene| scene.widen_column()),
            (table.schema.fields.iter().any(|field| !field.nullable), Capability::DropNotNull, 4, |scene| {
                Some(Alter::DropNotNull(scene.any_column()))
            }),
            (true, Capability::CheckConstraints, 12, |scene| scene.add_constraint()),
            (!table.constraints.is_empty(), Capability::DropConstraint, 5, |scene| {
                let name = scene.dice.pick_some(&scene.table.definition.constraints.keys().collect::<Vec<_>>());
                Some(Alter::DropConstraint(name.map_or_else(|| "nosuch".to_owned(), String::clone)))
            }),
            (!table.properties.is_empty(), Capability::UnsetProperties, 2, |scene| {
                let keys = scene.table.definition.properties.keys().filter(|key| !key.starts_with("deltacheck."));
                Some(Alter::UnsetProperties(vec![scene.dice.pick_some(&keys.collect::<Vec<_>>())?.clone()]))
            }),
            (!structs(&table.schema.fields).is_empty(), Capability::AlterFields, 16, |scene| scene.alter_fields()),
            (table.rules.values().any(|rule| rule.name() == "default"), Capability::SetDefault, 10, |scene| {
                let field = scene.dice.pick(scene.fields());
                let value = any_value(scene.dice, scene.swarm, &field.data_type);
                let value = (field.data_type.is_primitive() && scene.dice.percent(70)).then_some(Expr::Literal(value));
                Some(Alter::SetDefault { column: field.name, value })
            }),
            (table.is_on("delta.enableDeletionVectors"), Capability::DropFeature, 6, |_| {
                Some(Alter::DropFeature("deletionVectors".to_owned()))
            }),
            (table.partition_by.is_empty(), Capability::Clustering, 6, |scene| {
                let count = scene.dice.below(3);
                Some(Alter::ClusterBy(scene.dice.several(scene.table.definition.schema.names(), count)))
            }),
        ];
        let is_possible = |needs| if suits { self.swarm.allows(needs) } else { self.swarm.declares(needs) };
        let usable = makers.into_iter().filter(|(own, needs, ..)| *own == suits && is_possible(*needs));
        let usable: Vec<(u16, Maker)> = usable.map(|(_, _, weight, make)| (weight, make)).collect();
        usable.first()?;
        self.dice.weighted(&usable)(self)
    }

    fn any_column(&mut self) -> String {
        self.dice.pick(self.fields()).name
    }

    fn add_columns(&mut self) -> Option<Alter> {
        let mut fields = self.fields().to_vec();
        for _ in 0..self.dice.weighted(&[(4, 1), (1, 2)]) {
            fields.push(self.columns().field(&fields, 2));
        }
        Some(Alter::AddColumns(fields.split_off(self.fields().len())))
    }

    /// The fields of a struct change as the columns of a table do.
    fn alter_fields(&mut self) -> Option<Alter> {
        let (parent, fields) = self.dice.pick_some(&structs(self.fields()))?;
        let properties = self.table.definition.properties.clone();
        let definition = Definition { schema: Schema::new(fields.to_vec()), properties, ..Definition::default() };
        let table = Table { definition, ..Table::default() };
        let mut inner = Scene::new(self.dice, self.swarm, &table);
        let is_of_a_field = |change: &Alter| {
            use Alter::*;
            matches!(
                change,
                AddColumns(_)
                    | RenameColumn { .. }
                    | DropColumn(_)
                    | MoveColumn { .. }
                    | WidenColumn { .. }
                    | DropNotNull(_)
            )
        };
        let change = (0..6).find_map(|_| inner.alter(true).filter(is_of_a_field))?;
        Some(Alter::Nested { parent, change: Box::new(change) })
    }

    /// The first free name is often one that another column had, which column mapping must keep apart.
    fn rename_column(&mut self) -> Option<Alter> {
        let fields = self.fields();
        Some(Alter::RenameColumn { column: self.any_column(), to: self.columns().name(fields) })
    }

    fn widen_column(&mut self) -> Option<Alter> {
        let is_rash = self.dice.percent(self.swarm.invalid);
        (0..30).find_map(|_| {
            let field = self.dice.pick(self.fields());
            let to = match field.data_type {
                DataType::Decimal { precision, scale } if precision < 37 => {
                    DataType::Decimal { precision: precision + 2, scale: scale + self.dice.pick(&[0, 1, 2]) }
                }
                _ => primitive(self.dice),
            };
            (is_rash || field.data_type.widens_to(&to)).then_some(Alter::WidenColumn { column: field.name, to })
        })
    }

    /// Mostly one that the rows so far obey.
    pub fn add_constraint(&mut self) -> Option<Alter> {
        let operands = self.operands(None);
        let holds = |check: &Expr| {
            let test = RowEvaluator::new(check, &self.table.definition.schema);
            test.is_ok_and(|test| self.table.rows.iter().all(|row| test.evaluate(row) == Ok(Value::Boolean(true))))
        };
        let mut checks = Vec::new();
        for _ in 0..6 {
            let check = Scene::storing(self.dice, self.swarm, self.table).predicate(&operands);
            let is_null = Expr::IsNull { operand: Box::new(check.clone()), negated: false };
            checks.push(if self.dice.percent(20) { Expr::binary(check, BinaryOp::Or, is_null) } else { check });
        }
        let obeyed = checks.iter().find(|check| holds(check)).filter(|_| self.dice.percent(85));
        let name = self.dice.pick(&["k1", "k2", "k3", "in range"]).to_owned();
        Some(Alter::AddConstraint { name, check: obeyed.unwrap_or(&checks[0]).clone() })
    }

    /// Some of the features that the case allows and the table lacks.
    fn new_features(&mut self, percent: u8) -> BTreeMap<String, String> {
        let mut properties = feature_properties(self.dice, self.swarm, percent);
        properties.retain(|key, _| !self.table.definition.properties.contains_key(key));
        properties
    }

    pub fn upgrade(&mut self) -> Option<Alter> {
        Some(self.new_features(80)).filter(|properties| !properties.is_empty()).map(Alter::SetProperties)
    }

    fn set_properties(&mut self) -> Option<Alter> {
        let mut properties = self.new_features(70);
        if properties.is_empty() || self.dice.percent(30) {
            properties.extend(some_properties(self.dice, self.swarm, &self.table.definition, 1));
        }
        Some(Alter::SetProperties(properties))
    }
}

/// Each struct in these columns, with the way to it.
fn structs(columns: &[Field]) -> Vec<(Vec<String>, &[Field])> {
    let mut open: Vec<_> = columns.iter().map(|column| (vec![column.name.clone()], &column.data_type)).collect();
    let mut found = Vec::new();
    while let Some((path, data_type)) = open.pop() {
        let below = |name: &str| [&path[..], &[name.to_owned()]].concat();
        match data_type {
            DataType::Array { element, .. } => open.push((below("element"), element)),
            DataType::Map { value, .. } => open.push((below("value"), value)),
            DataType::Struct(fields) => {
                open.extend(fields.iter().map(|field| (below(&field.name), &field.data_type)));
                found.push((path, &fields[..]));
            }
            _ => {}
        }
    }
    found
}
