//! What looks wrong and is not, and what we cannot judge.

use deltacheck_log::actions::{Add, Protocol, Remove};
use deltacheck_log::{Auditor, Column, Report, TimeZone};
use deltacheck_model::{DataType, Field, Value};

use crate::tables::*;

fn unchecked(report: &Report) -> Vec<&'static str> {
    assert_eq!(report.breaches, []);
    report.not_checked.iter().map(|skip| skip.rule).collect()
}

fn constrained(data_type: &DataType, sql: &str, value: Value) -> TableBuilder {
    let metadata = metadata(&[Column::new("c", data_type)], &[], &[("delta.constraints.c", sql)]);
    holding(TableBuilder::create(Protocol::legacy(1, 3), metadata), &[vec![value]])
}

#[test]
fn a_vacuumed_file_is_not_checked() {
    let table = lived_in(&[], &[]);
    assert!(table.storage().delete("old.parquet"));
    assert_eq!(unchecked(&report(&table)), ["data.readable"]);
}

#[test]
fn an_expression_beyond_the_evaluator_is_not_checked() {
    let table = constrained(&DataType::Long, "soundex(c) = 'x'", Value::Int(1));
    assert_eq!(unchecked(&report(&table)), ["constraint.rows-satisfy"]);
}

#[test]
fn a_constraint_with_a_column_in_double_quotes_is_not_checked() {
    let table = constrained(&DataType::String, r#""c" = 'a'"#, Value::String("a".to_owned()));
    assert_eq!(unchecked(&report(&table)), ["constraint.rows-satisfy"]);
}

#[test]
fn a_constraint_that_hangs_on_nan_is_not_checked() {
    let table = constrained(&DataType::Double, "c < 5", Value::Double(f64::NAN));
    assert_eq!(unchecked(&report(&table)), ["constraint.rows-satisfy"]);
    let nested = DataType::Struct(vec![Field::nullable("x", DataType::Double)]);
    let table = constrained(&nested, "c.x < 5", Value::Struct(vec![Value::Double(f64::NAN)]));
    assert_eq!(unchecked(&report(&table)), ["constraint.rows-satisfy"]);
}

#[test]
fn a_constraint_on_a_timestamp_needs_the_time_zone() {
    let table = constrained(&DataType::Timestamp, "c > TIMESTAMP '1970-01-01 01:00:00'", Value::Timestamp(0));
    assert_eq!(unchecked(&report(&table)), ["constraint.rows-satisfy"]);
    let in_utc = Auditor::new(table.storage()).with_time_zone(TimeZone::UTC).catch_up().unwrap();
    assert_eq!(rules_broken(&in_utc), ["constraint.rows-satisfy"]);
}

#[test]
fn a_deleted_row_breaks_no_constraint() {
    let mut table = featured(&["deletionVectors", "checkConstraints"], &[("delta.enableDeletionVectors", "true")]);
    let old = append(&mut table, "a.parquet", &ints(&[0, 1]));
    let new = table.delete_rows(&old, &[0], VectorStorage::Inline);
    table.commit([old.removal(0).into(), new.into()]);
    table.commit([keyed(&[("delta.constraints.c", "k > 0")]).into()]);
    assert_eq!(unchecked(&report(&table)), [] as [&str; 0]);
}

#[test]
fn dropping_column_mapping_changes_no_data() {
    let properties = [("delta.columnMapping.mode", "name"), ("delta.columnMapping.maxColumnId", "1")];
    let mut table =
        TableBuilder::create(Protocol::legacy(2, 5), metadata(&[long("k").mapped(1, "col-1")], &[], &properties));
    let old = Remove { data_change: Some(false), ..append(&mut table, "a.parquet", &ints(&[1])).removal(0) };
    let new = Add { data_change: Some(false), ..table.raw_file("b.parquet", parquet_bytes(&[long("k")], &ints(&[1]))) };
    table.commit([keyed(&[]).into(), old.into(), new.into()]);
    assert_eq!(unchecked(&report(&table)), [] as [&str; 0]);
}

#[test]
fn an_unknown_reader_feature_stops_the_check_without_a_breach() {
    let features = Some(vec!["teleport".to_owned()]);
    let protocol = Protocol { reader_features: features.clone(), writer_features: features, ..Protocol::legacy(3, 7) };
    let report = report(&TableBuilder::create(protocol, keyed(&[])));
    assert!(unchecked(&report).contains(&"protocol.unknown-features"));
    assert!(report.stopped.unwrap().contains("teleport"));
}
