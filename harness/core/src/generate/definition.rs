//! The table of a case: its columns, their rules, its layout and its properties.

use deltacheck_model::{
    BinaryOp, ColumnRule, DataType, Definition, Expr, Field, Identity, RowEvaluator, Schema, Table,
};

use super::dice::Dice;
use super::profile::Profile;
use super::properties::{feature_properties, some_properties};
use super::scene::{Operand, Scene};
use super::swarm::Swarm;
use super::types::{Columns, primitive};
use super::values::{any_value, plain};
use crate::capability::Capability;

/// Statistics stop at the 32nd leaf column.
const WIDE: (usize, usize) = (30, 38);

pub(super) fn definition(dice: &mut Dice<'_, '_>, swarm: &Swarm) -> Definition {
    let properties = feature_properties(dice, swarm, if swarm.upgrades { 20 } else { 75 });
    let mut definition = Definition { properties, ..Definition::default() };
    definition.schema = schema(Columns { dice, swarm, is_mapped: definition.is_mapped() });
    let fields = &definition.schema.fields;
    let keys = fields.iter().skip(usize::from(swarm.theme == Profile::Large));
    let keys: Vec<String> =
        keys.filter(|field| field.data_type.is_primitive()).map(|field| field.name.clone()).collect();
    if swarm.allows(Capability::Clustering) && dice.percent(60) {
        let count = dice.between(1, 2);
        definition.cluster_by = dice.several(keys, count);
    } else {
        // Partitions cut a large write into files that cross no boundary of a batch.
        let whole = if swarm.theme == Profile::Large { 8 } else { 4 };
        let count = dice.weighted(&[(whole, 0), (4, 1), (2, if swarm.plain { 0 } else { 2 })]).min(fields.len() - 1);
        definition.partition_by = dice.several(keys, count);
    }
    let count = dice.weighted(&[(5, 0), (3, 1), (2, 2), (1, 4)]);
    definition.properties.extend(some_properties(dice, swarm, &definition, count));
    add_rules(dice, swarm, &mut definition);
    definition
}

fn schema(mut columns: Columns<'_, '_, '_>) -> Schema {
    let mut fields: Vec<Field> = Vec::new();
    let not_null = columns.dice.pick(&[0, 0, 40, if columns.swarm.theme == Profile::Schemas { 60 } else { 0 }, 40]);
    if columns.swarm.theme == Profile::Large {
        fields.push(Field::nullable("a", DataType::Long));
    }
    for _ in 0..columns.dice.weighted(&[(2, 1), (5, 2), (4, 3), (2, 4), (1, 5)]) {
        let mut field = Field { nullable: !columns.dice.percent(not_null), ..columns.field(&fields, 2) };
        if let DataType::Struct(inner) = &mut field.data_type {
            inner.iter_mut().for_each(|inner| inner.nullable = !columns.dice.percent(not_null / 2));
        }
        fields.push(field);
    }
    if columns.swarm.wide {
        let filler = columns.dice.pick(&[DataType::Integer, DataType::String, DataType::Long]);
        for _ in 0..columns.dice.between(WIDE.0, WIDE.1) {
            fields.push(Field::nullable(columns.name(&fields), filler.clone()));
        }
        if columns.dice.percent(30) {
            fields.reverse();
        }
    }
    Schema::new(fields)
}

pub(super) fn add_rules(dice: &mut Dice<'_, '_>, swarm: &Swarm, definition: &mut Definition) {
    let table = Table { definition: definition.clone(), ..Table::default() };
    let mut scene = Scene::storing(dice, swarm, &table);
    let own: Vec<Operand> = scene.operands(None).into_iter().filter(|each| each.data_type.is_primitive()).collect();
    let column = |scene: &mut Scene<'_, '_, '_>| {
        scene.dice.pick_some(&table.definition.schema.fields).filter(|field| field.data_type.is_primitive())
    };
    if let Some(field) = column(&mut scene).filter(|_| swarm.allows(Capability::DefaultColumns)) {
        let value = any_value(scene.dice, swarm, &field.data_type);
        definition.rules.insert(field.name, ColumnRule::Default(Expr::Literal(value)));
    }
    if let Some(field) = column(&mut scene).filter(|_| swarm.allows(Capability::Invariants)) {
        let op = scene.dice.pick(&[BinaryOp::NotEqual, BinaryOp::GreaterOrEqual, BinaryOp::LessOrEqual]);
        let check =
            Expr::binary(Expr::column(None, &field.name), op, Expr::Literal(plain(scene.dice, &field.data_type)));
        definition.rules.insert(field.name, ColumnRule::Invariant(check));
    }
    let mut new = Vec::new();
    if let Some(operand) = scene.dice.pick_some(&own).filter(|_| swarm.allows(Capability::GeneratedColumns)) {
        let sample = Operand { values: vec![plain(scene.dice, &operand.data_type)], ..operand };
        let call = scene.dice.percent(50).then(|| scene.call(&sample, &own)).flatten();
        let expr = match (call, scene.dice.below(5)) {
            (Some(call), _) => call.expr,
            (_, 0) => scene.predicate(&own),
            (_, 1) if sample.data_type.is_temporal() => Expr::cast(sample.expr, DataType::Date),
            _ => scene.computed(&sample, &own).expr,
        };
        let data_type = RowEvaluator::new(&expr, &table.definition.schema).map(|bound| bound.data_type().clone());
        // Dialects differ on the type of much arithmetic, so the expression says what it is.
        let is_typed = matches!(expr, Expr::Cast(..) | Expr::Call(..));
        let typed = |to: DataType| (if is_typed { expr.clone() } else { Expr::cast(expr.clone(), to.clone()) }, to);
        let (expr, data_type) =
            typed(data_type.ok().filter(|own| *own != DataType::Void).unwrap_or_else(|| primitive(scene.dice)));
        new.push((data_type, ColumnRule::Generated(expr)));
    }
    if swarm.allows(Capability::IdentityColumns) {
        let (start, step) = scene.dice.pick(&[(1, 1), (1, 1), (0, 10), (-1, -2), (100, 3), (1 << 53, 1)]);
        new.push((
            DataType::Long,
            ColumnRule::Identity(Identity { start, step, allow_explicit: scene.dice.percent(50) }),
        ));
    }
    for (data_type, rule) in new {
        let name = scene.columns().name(&definition.schema.fields);
        // An engine may turn a filter on the argument of a function into one on such a partition.
        let is_key = match &rule {
            ColumnRule::Generated(expr) => scene.dice.percent(if matches!(expr, Expr::Call(..)) { 70 } else { 30 }),
            _ => false,
        };
        if is_key && definition.cluster_by.is_empty() {
            definition.partition_by.push(name.clone());
        }
        let place = scene.dice.pick(&[definition.schema.fields.len(), usize::from(swarm.theme == Profile::Large)]);
        definition.schema.fields.insert(place, Field::nullable(&name, data_type));
        definition.rules.insert(name, rule);
    }
}

/// What CREATE OR REPLACE makes of `old`: another table altogether, or its columns in another layout.
pub(super) fn replacement(dice: &mut Dice<'_, '_>, swarm: &Swarm, old: &Definition) -> Definition {
    if dice.percent(50) {
        return definition(dice, swarm);
    }
    let mut new = Definition { constraints: Default::default(), ..old.clone() };
    new.properties.retain(|key, _| key == "delta.columnMapping.mode" || dice.percent(70));
    if new.cluster_by.is_empty() && dice.percent(60) {
        let keys = new.schema.fields.iter().skip(1).filter(|field| field.data_type.is_primitive());
        let count = dice.below(2);
        new.partition_by = dice.several(keys.map(|field| field.name.clone()).collect(), count);
    }
    new
}

/// One that a folder of Parquet files can have.
pub(super) fn of_folder(table: Definition) -> Definition {
    let loose = table.schema.fields.iter().map(|field| Field::nullable(&field.name, field.data_type.loosened()));
    let (keys, mut fields): (Vec<Field>, Vec<Field>) = loose.partition(|field| table.is_partitioned_by(&field.name));
    let partition_by = keys.iter().map(|field| field.name.clone()).collect();
    fields.extend(keys);
    Definition { schema: Schema::new(fields), partition_by, ..Definition::default() }
}
