//! Constraints, generated, default and identity columns, type widening and variants.

use deltacheck_log::Column;
use deltacheck_log::actions::Protocol;
use deltacheck_model::{DataType, Field, Value};
use serde_json::json;

use crate::rules::data::stored_as;
use crate::rules::{Case, pick};
use crate::tables::*;

fn constrained(sql: &str) -> TableBuilder {
    featured(&["checkConstraints"], &[("delta.constraints.c", sql)])
}

fn with_invariant(json: &str) -> TableBuilder {
    with_columns(&["invariants"], &[long("k").with_metadata("delta.invariants", json)])
}

const POSITIVE: &str = r#"{"expression":{"expression":"k > 0"}}"#;

fn identity(step: i64, mark: i64) -> Column {
    long("k")
        .with_metadata("delta.identity.start", 1)
        .with_metadata("delta.identity.step", step)
        .with_metadata("delta.identity.highWaterMark", mark)
}

fn counting(step: i64, mark: i64) -> TableBuilder {
    with_columns(&["identityColumns"], &[identity(step, mark)])
}

fn changed_from(from: &str) -> Column {
    long("k").with_metadata("delta.typeChanges", json!([{"fromType": from, "toType": "long"}]))
}

/// A file of INT, and then a change to this column.
fn widened(column: Column, enabled: &str) -> TableBuilder {
    let table = holding(with_columns(&["typeWidening"], &[Column::new("k", &DataType::Integer)]), &ints(&[1]));
    then(table, [metadata(&[column], &[], &[("delta.enableTypeWidening", enabled)]).into()])
}

fn variant() -> Column {
    Column::new("v", &DataType::Variant)
}

pub const CASES: &[Case] = &[
    ("invariant.well-formed", |broken| with_invariant(pick(broken, "k > 0", POSITIVE))),
    ("invariant.rows-satisfy", |broken| holding(with_invariant(POSITIVE), &ints(&[pick(broken, 0, 1)]))),
    ("constraint.is-boolean", |broken| constrained(pick(broken, "k + 1", "k > 1"))),
    ("constraint.rows-satisfy", |broken| {
        holding(constrained("k > 0"), &[vec![pick(broken, Value::Null, Value::Int(1))]])
    }),
    ("constraint.rows-satisfy", |broken| {
        let table = holding(featured(&["checkConstraints"], &[]), &ints(&[pick(broken, 0, 1)]));
        then(table, [keyed(&[("delta.constraints.c", "k > 0")]).into()])
    }),
    ("generated.rows-satisfy", |broken| {
        let table = with_columns(
            &["generatedColumns"],
            &[long("k"), long("g h").with_metadata("delta.generationExpression", "k * 2")],
        );
        holding(table, &[vec![Value::Null, Value::Null], vec![Value::Int(2), Value::Int(pick(broken, 5, 4))]])
    }),
    ("default.not-on-new-column", |broken| {
        let table = with_columns(&["allowColumnDefaults"], &[long("k"), long("j")][..pick(broken, 1, 2)]);
        then(table, [metadata(&[long("k"), long("j").with_metadata("CURRENT_DEFAULT", "1")], &[], &[]).into()])
    }),
    ("default.variant-is-null", |broken| {
        with_columns(
            &["allowColumnDefaults", "variantType"],
            &[variant().with_metadata("CURRENT_DEFAULT", pick(broken, "parse_json('1')", "NULL"))],
        )
    }),
    ("identity.well-formed", |broken| counting(pick(broken, 0, -1), 1)),
    ("identity.settings-fixed", |broken| {
        then(counting(1, 1), [metadata(&[identity(pick(broken, 2, 1), 9)], &[], &[]).into()])
    }),
    ("identity.generated-values", |broken| holding(counting(2, 5), &ints(&[1, pick(broken, 4, 5)]))),
    ("identity.high-water-mark", |broken| holding(counting(-1, pick(broken, 0, -1)), &ints(&[1, 0, -1]))),
    ("widening.supported-changes", |broken| widened(changed_from(pick(broken, "double", "integer")), "true")),
    ("widening.enabled", |broken| widened(changed_from("integer"), pick(broken, "false", "true"))),
    ("widening.recorded", |broken| widened(pick(broken, long("k"), changed_from("integer")), "true")),
    ("widening.recorded", |broken| {
        let table = holding(with_columns(&["typeWidening"], &[Column::new("k", &DataType::Short)]), &ints(&[1]));
        let changes = pick(broken, json!([]), json!([{"fromType": "short", "toType": "integer"}]));
        let column = Column::new("k", &DataType::Integer).with_metadata("delta.typeChanges", changes);
        then(table, [metadata(&[column], &[], &[("delta.enableTypeWidening", "true")]).into()])
    }),
    ("variant.not-generated", |broken| {
        let generated = pick(broken, variant(), long("g")).with_metadata("delta.generationExpression", "k");
        TableBuilder::create(
            Protocol::with_features(&["generatedColumns", "variantType"]),
            metadata(&[long("k"), generated], &[], &[]),
        )
    }),
    ("variant.shredding-enabled", |broken| {
        let parts = ["metadata", "value", "typed_value"].map(|name| Field::nullable(name, DataType::Binary));
        let stored = Column::new("v", &DataType::Struct(parts[..pick(broken, 3, 2)].to_vec()));
        stored_as(&["variantType", "variantShredding"], &[variant()], &[stored], vec![Value::Null])
    }),
];
