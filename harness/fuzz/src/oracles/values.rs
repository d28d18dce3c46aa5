//! Partition values and statistics. The first byte of an input picks the column's type, and the rest is the text.

use deltacheck_log::actions::Add;
use deltacheck_log::formats::{bound_equals, parse_partition_value};
use deltacheck_log::{ColumnType, TimeZone};
use deltacheck_model::{DataType, Value};
use deltacheck_parsers::Parsers;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::trial::{Trial, failure};

/// Picked by the letters from `@` to `O`. Inputs on record depend on the order.
static TYPES: [DataType; 16] = [
    DataType::String,
    DataType::Binary,
    DataType::Boolean,
    DataType::Byte,
    DataType::Short,
    DataType::Integer,
    DataType::Long,
    DataType::Float,
    DataType::Double,
    DataType::Date,
    DataType::Timestamp,
    DataType::TimestampNtz,
    DataType::Decimal { precision: 5, scale: 2 },
    DataType::Decimal { precision: 38, scale: 0 },
    DataType::Decimal { precision: 38, scale: 18 },
    DataType::Decimal { precision: 38, scale: 38 },
];

fn split(input: &[u8]) -> Option<(&'static DataType, &str)> {
    let (letter, text) = input.split_first()?;
    Some((&TYPES[usize::from(*letter) % TYPES.len()], std::str::from_utf8(text).ok()?))
}

/// `None` unless the protocol says which value it is. It has no leap seconds, and nothing finer than a microsecond.
fn parse(text: &str, data_type: &DataType) -> Option<Value> {
    let value = parse_partition_value(Some(text), data_type, TimeZone::UTC)?;
    let is_fine = text.split_once('.').is_some_and(|(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count() > 6);
    let is_leap = text.split(':').any(|part| part.trim_start().starts_with("60"));
    (value != Value::Null && !(data_type.is_temporal() && (is_fine || is_leap))).then_some(value)
}

/// An input with this `text` for each type that has the `value`.
pub(crate) fn typed<'a>(value: &'a str, text: &'a str) -> impl Iterator<Item = String> + use<'a> {
    let fitting = ('@'..).zip(&TYPES).filter(|(_, data_type)| parse(value, data_type).is_some());
    fitting.map(move |(letter, _)| format!("{letter}{text}"))
}

fn misread(trial: &mut Trial, check: &str, rule: &str, data_type: &DataType, detail: String) {
    let name = ColumnType::from(data_type).name();
    let kind = name.split('(').next().unwrap_or_default();
    let thing = check.replace('-', " ");
    let title = match rule {
        "round-trip" => format!("{} writes a {thing} of type {kind} that stands for another value", trial.engine),
        _ => format!("{} misreads a {thing} of type {kind}", trial.engine),
    };
    trial.fail(failure(check, rule, kind, title).detail(format!("{name} {detail}")));
}

pub(crate) fn partition_value<P: Parsers>(trial: &mut Trial, input: &[u8]) {
    let Some((data_type, text)) = split(input) else { return };
    let ours = trial.ours("parse_partition_value", || parse(text, data_type)).flatten();
    let theirs = trial.theirs("parse_scalar", || P::partition_value(text, data_type).ok()).flatten();
    let Some((ours, (theirs, written))) = ours.zip(theirs) else { return };
    if ours != theirs {
        return misread(
            trial,
            "partition-value",
            "value",
            data_type,
            format!("{text:?}\n{}", trial.both(ours, theirs)),
        );
    }
    let again = trial.ours("parse_partition_value", || parse(&written, data_type));
    if again.is_some_and(|again| again != Some(ours)) {
        misread(trial, "partition-value", "round-trip", data_type, format!("{text:?} is written as {written:?}"));
    }
}

/// The bounds of the column `c`. A key that is there twice makes this fail, and leaves nothing to compare.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bounds {
    min_values: Option<Bound>,
    max_values: Option<Bound>,
}

#[derive(Deserialize)]
struct Bound {
    c: Option<Box<RawValue>>,
}

pub(crate) fn statistics<P: Parsers>(trial: &mut Trial, input: &[u8]) {
    let Some((data_type, text)) = split(input) else { return };
    let rows = trial.ours("num_records", || Add { stats: Some(text.to_owned()), ..Add::default() }.num_records());
    let Some(Ok(theirs)) = trial.theirs("parse_json", || P::bounds(text, data_type)) else { return };
    if let (Some(Some(ours)), Value::Int(theirs)) = (rows, theirs.rows)
        && u64::try_from(theirs) != Ok(ours)
    {
        trial.fail(
            failure("statistics", "rows", "long", format!("{} misreads `numRecords`", trial.engine))
                .detail(trial.both(ours, theirs)),
        );
    }
    // The protocol gives no form to the bounds of bytes.
    let Some(bounds) = serde_json::from_str::<Bounds>(text).ok().filter(|_| *data_type != DataType::Binary) else {
        return;
    };
    for (bound, theirs) in [(bounds.min_values, theirs.least), (bounds.max_values, theirs.greatest)] {
        // A bound that a reader passes over costs only speed.
        let Some(json) = bound.and_then(|bound| bound.c).filter(|_| theirs != Value::Null) else { continue };
        let quoted = serde_json::from_str::<String>(json.get()).ok();
        let verdict = trial.ours("bound_equals", || {
            let ours = parse(quoted.as_deref().unwrap_or(json.get()), data_type);
            bound_equals(&json, &theirs).zip(ours)
        });
        if let Some(Some((false, ours))) = verdict {
            misread(trial, "bound", "value", data_type, format!("{json}\n{}", trial.both(ours, theirs)));
        }
    }
}
