//! Statistics, with each type's edges.

use deltacheck_log::Column;
use deltacheck_log::actions::Add;
use deltacheck_model::{DataType, Decimal, Field, Value};

use super::{Case, pick};
use crate::tables::*;

/// One file of the column `c`.
fn stating(data_type: &DataType, values: &[Value], stats: &str) -> TableBuilder {
    let table = with_columns(&[], &[Column::new("c", data_type)]);
    let rows: Vec<_> = values.iter().map(|value| vec![value.clone()]).collect();
    let add = Add { stats: Some(stats.to_owned()), ..table.data_file("a.parquet", &rows) };
    then(table, [add.into()])
}

fn of_numbers(stats: &str) -> TableBuilder {
    stating(&DataType::Long, &[Value::Int(1), Value::Null, Value::Int(5)], stats)
}

fn bounded(value: &Value, side: &str, bound: &str) -> TableBuilder {
    stating(
        &value.literal_type().unwrap(),
        std::slice::from_ref(value),
        &format!(r#"{{"{side}Values":{{"c":{bound}}}}}"#),
    )
}

pub const CASES: &[Case] = &[
    ("stats.well-formed", |broken| of_numbers(pick(broken, "{", "{}"))),
    ("stats.well-formed", |broken| bounded(&Value::Date(0), "min", pick(broken, "0", "\"1970-01-01\""))),
    ("stats.num-records", |broken| of_numbers(pick(broken, r#"{"numRecords":2}"#, r#"{"numRecords":3}"#))),
    ("stats.null-count", |broken| of_numbers(&format!(r#"{{"nullCount":{{"c":2}},"tightBounds":{broken}}}"#))),
    ("stats.null-count", |broken| {
        of_numbers(&format!(r#"{{"nullCount":{{"c":{}}},"tightBounds":false}}"#, pick(broken, 0, 1)))
    }),
    ("stats.null-count", |broken| {
        let stats = format!(r#"{{"nullCount":{{"c":{{"a":{}}}}}}}"#, pick(broken, 1, 2));
        stating(
            &DataType::Struct(vec![Field::nullable("a", DataType::Long)]),
            &[Value::Null, Value::Struct(vec![Value::Null])],
            &stats,
        )
    }),
    ("stats.bounds-hold", |broken| of_numbers(pick(broken, r#"{"minValues":{"c":2}}"#, r#"{"minValues":{"c":1}}"#))),
    ("stats.bounds-tight", |broken| of_numbers(&format!(r#"{{"maxValues":{{"c":6}},"tightBounds":{broken}}}"#))),
    ("stats.timestamps-cut", |broken| {
        bounded(
            &Value::Timestamp(1500),
            "max",
            pick(broken, "\"1970-01-01T00:00:00.001500Z\"", "\"1970-01-01T00:00:00.001Z\""),
        )
    }),
    ("stats.maximum-covers-nan", |broken| {
        let stats = format!(r#"{{"minValues":{{"c":1.0}},"maxValues":{{"c":{}}}}}"#, pick(broken, "1.0", "\"NaN\""));
        stating(&DataType::Double, &[Value::Double(1.0), Value::Double(f64::NAN)], &stats)
    }),
];

#[test]
fn bounds_are_judged_at_the_edges_of_each_type() {
    let (fine, loose, broken): (&[&str], &[&str], &[&str]) = (&[], &["stats.bounds-tight"], &["stats.bounds-hold"]);
    let decimal = |text| Value::Decimal(Decimal::parse(text).unwrap());
    let prefix = "x".repeat(32);
    let greatest = char::MAX.to_string().repeat(16);
    let long_text = text(&format!("{prefix}yz"));
    let cases = [
        (Value::Int(i64::MAX), "max", "9223372036854775807", fine),
        (Value::Int(i64::MAX), "max", "9223372036854775806", broken),
        (Value::Boolean(true), "max", "false", broken),
        (Value::Double(-0.0), "min", "0.0", fine),
        (Value::Double(0.0), "max", "-0.0", fine),
        (text("b"), "max", "\"\"", broken),
        (Value::Double(f64::INFINITY), "max", "\"Infinity\"", fine),
        (Value::Double(f64::INFINITY), "max", "1.7976931348623157e308", broken),
        (Value::Double(f64::INFINITY), "max", "null", fine),
        (Value::Double(1.0), "min", "\"NaN\"", broken),
        (Value::Double(f64::NAN), "min", "5.0", fine),
        (Value::Double(f64::NAN), "max", "5.0", &["stats.maximum-covers-nan"]),
        (Value::Float(0.1), "max", "0.1", fine),
        (Value::Float(0.1), "min", "0.10000000149011612", fine),
        (decimal("0.30"), "min", "0.30000000000000004", fine),
        (decimal("12345678901234567890.12"), "max", "1.2345678901234567e19", broken),
        (decimal("12345678901234567890.12"), "min", "1.2345678901234567e19", loose),
        (decimal("99999999999999999999999999999999999999"), "max", "1e39", loose),
        (text("b"), "max", "\"a\"", broken),
        (text("b"), "min", "\"ba\"", broken),
        (text("abc"), "max", "\"ab\"", loose),
        (text("\u{10000}"), "max", "\"\u{ffff}\"", broken),
        (long_text.clone(), "min", &format!("\"{prefix}\""), fine),
        (long_text.clone(), "max", &format!("\"{prefix}\""), fine),
        (text(&format!("{greatest}yz")), "max", &format!("\"{greatest}\u{7f}\""), fine),
        (long_text, "max", &format!("\"{prefix}\u{10ffff}\""), fine),
        (Value::Timestamp(1999), "max", "\"1970-01-01T01:00:00.001+01:00\"", fine),
        (Value::Timestamp(2001), "max", "\"1970-01-01T00:00:00.001Z\"", broken),
        (Value::Timestamp(28_378_000_000), "max", "\"1970-01-01T00:00:00.000-07:52:58\"", fine),
        (Value::Timestamp(28_378_000_000), "max", "\"1970-01-01T00:00:00.000-07:52\"", fine),
        (Value::Timestamp(-1), "min", "\"1969-12-31T23:59:59.999Z\"", fine),
        (Value::Timestamp(-1), "min", "\"1970-01-01T00:00:00Z\"", broken),
        (Value::Timestamp(0), "min", "\"1970-01-01T05:00:00\"", fine),
    ];
    for (value, side, bound, expected) in cases {
        assert_eq!(rules_broken(&report(&bounded(&value, side, bound))), expected, "{side} {bound} for {value}");
    }
}
