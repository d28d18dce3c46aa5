//! Partition values as text, in each spelling that the protocol allows.

use deltacheck_core::choices::Partitions;
use deltacheck_log::actions::StringMap;
use deltacheck_model::calendar::{format_date, format_timestamp};
use deltacheck_model::{Decimal, Row, Value};

use crate::design::Design;
use crate::error::{Error, Result};

/// Those of a file that holds `row`.
pub(super) fn values(design: &Design, row: &Row) -> Result<StringMap> {
    let mut values = StringMap::default();
    for (place, column) in design.partitions() {
        values.insert(column.physical_name(), text(&row[place], design.choices.partitions)?.as_deref());
    }
    Ok(values)
}

fn text(value: &Value, spelling: Partitions) -> Result<Option<String>> {
    let wall_clock = |micros: i64| {
        clock_text(micros, ' ', if micros % 1_000_000 == 0 && spelling != Partitions::Padded { 0 } else { 6 })
    };
    let no_text = || Error::invalid(format!("{value} has no form as a partition value"));
    let floating = |plain: String, scientific: String| {
        if spelling == Partitions::Exponent { scientific } else { plain }.replace("inf", "Infinity")
    };
    Ok(Some(match value {
        Value::Null if spelling == Partitions::Empty => String::new(),
        Value::Null => return Ok(None),
        Value::String(text) => text.clone(),
        Value::Binary(bytes) => String::from_utf8(bytes.clone()).map_err(|_| no_text())?,
        Value::Boolean(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => floating(format!("{number:?}"), format!("{number:E}")),
        Value::Double(number) => floating(format!("{number:?}"), format!("{number:E}")),
        Value::Decimal(number) if spelling == Partitions::Exponent => as_in_java(*number),
        Value::Decimal(number) => number.to_string(),
        Value::Date(days) => format_date(*days),
        Value::Timestamp(micros) if matches!(spelling, Partitions::Zoneless | Partitions::Padded) => {
            wall_clock(*micros)
        }
        Value::Timestamp(micros) => clock_text(*micros, 'T', 6) + "Z",
        Value::TimestampNtz(micros) => wall_clock(*micros),
        _ => return Err(no_text()),
    }))
}

/// Java's `BigDecimal` takes to an exponent below 0.000001.
fn as_in_java(number: Decimal) -> String {
    let digits = number.unscaled.unsigned_abs().to_string();
    let exponent = digits.len() as i32 - 1 - i32::from(number.scale);
    if exponent >= -6 {
        return number.to_string();
    }
    let (sign, (first, rest)) = (if number.unscaled < 0 { "-" } else { "" }, digits.split_at(1));
    format!("{sign}{first}{}{rest}E{exponent}", if rest.is_empty() { "" } else { "." })
}

/// A date and a time, with so many digits of the second's fraction.
pub(super) fn clock_text(micros: i64, separator: char, digits: usize) -> String {
    let fraction = micros.rem_euclid(1_000_000);
    let seconds = format_timestamp(micros - fraction).replace(' ', &separator.to_string());
    if digits == 0 { seconds } else { format!("{seconds}.{}", &format!("{fraction:06}")[..digits]) }
}
