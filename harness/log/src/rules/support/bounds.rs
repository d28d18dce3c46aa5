//! Judges one minimum or maximum against the value that it stands for.

use std::cmp::Ordering;

use deltacheck_model::calendar::parse_date;
use deltacheck_model::{DataType, Decimal, Value};
use serde_json::value::RawValue;

use crate::data::time::{TimeZone, WrittenTime};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Tight,
    Loose,
    /// It holds, but is finer than a millisecond.
    Uncut,
    Broken,
    /// It is not of the column's type.
    Malformed,
    /// It holds or not by the writer's time zone.
    ZoneUnknown,
}

pub(crate) struct Bound<'a> {
    pub side: Side,
    pub json: &'a RawValue,
    /// The type in the file, which may be narrower than the schema's.
    pub stored: Option<DataType>,
    /// The length at which the table cuts strings.
    pub prefix_length: usize,
    pub zone: Option<TimeZone>,
}

/// Whether a bound in statistics stands for just this value. `None` if it is not of the value's type.
pub fn bound_equals(json: &RawValue, value: &Value) -> Option<bool> {
    let bound = Bound { side: Side::Min, json, stored: None, prefix_length: usize::MAX, zone: Some(TimeZone::UTC) };
    match bound.judge(value)? {
        Verdict::Tight | Verdict::Uncut => Some(true),
        Verdict::Loose | Verdict::Broken => Some(false),
        Verdict::Malformed | Verdict::ZoneUnknown => None,
    }
}

impl Bound<'_> {
    /// `extreme` is the least or greatest value, NaN aside. `None` for a type that has no bounds.
    pub fn judge(&self, extreme: &Value) -> Option<Verdict> {
        let quoted: Option<String> = serde_json::from_str(self.json.get()).ok();
        // Writers quote the numbers that JSON lacks, and some quote decimals.
        let text = quoted.as_deref().unwrap_or(self.json.get());
        let verdict = match extreme {
            Value::Boolean(actual) => text.parse::<bool>().ok().map(|bound| self.by_order(bound.cmp(actual))),
            Value::Int(actual) => self.number(text, (*actual).into()),
            Value::Decimal(actual) => self.number(text, *actual),
            Value::Float(_) | Value::Double(_) => self.floating(text, extreme),
            Value::String(actual) => quoted.as_deref().map(|bound| self.string(bound, actual)),
            Value::Date(actual) => parse_date(text).map(|bound| self.by_order(bound.cmp(actual))),
            Value::TimestampNtz(actual) => {
                WrittenTime::parse(text).map(|bound| self.timestamp(bound.wall_clock(), *actual))
            }
            Value::Timestamp(actual) => WrittenTime::parse(text).and_then(|bound| {
                let verdict = self.timestamp(bound.instant(self.zone.unwrap_or(TimeZone::UTC))?, *actual);
                let knows_zone = (bound.has_offset() || self.zone.is_some()) && !bound.has_rounded_offset();
                let is_certain = knows_zone || verdict == Verdict::Tight;
                Some(if is_certain { verdict } else { Verdict::ZoneUnknown })
            }),
            _ => return None,
        };
        Some(verdict.unwrap_or(Verdict::Malformed))
    }

    /// From how the bound compares with the value.
    fn by_order(&self, order: Ordering) -> Verdict {
        match (order, self.side) {
            (Ordering::Equal, _) => Verdict::Tight,
            (Ordering::Less, Side::Min) | (Ordering::Greater, Side::Max) => Verdict::Loose,
            _ => Verdict::Broken,
        }
    }

    fn number(&self, text: &str, actual: Decimal) -> Option<Verdict> {
        let Some(bound) = Decimal::parse(text) else {
            // More than 38 digits: far from any value, or very close to zero.
            return text.parse::<f64>().ok()?.partial_cmp(&actual.to_f64()).map(|order| self.by_order(order));
        };
        // A reader rounds the bound to the column's scale, so digits beyond that do no harm.
        let rounds_to_actual = bound.rescale(actual.scale).is_some_and(|rounded| rounded == actual);
        Some(if rounds_to_actual { Verdict::Tight } else { self.by_order(bound.compare(actual)) })
    }

    fn floating(&self, text: &str, extreme: &Value) -> Option<Verdict> {
        let is_single = matches!(extreme, Value::Float(_)) || self.stored == Some(DataType::Float);
        let bound: f64 = if is_single { text.parse::<f32>().ok()?.into() } else { text.parse().ok()? };
        // A NaN is above every number in Spark's order, and below none in any.
        Some(self.by_order(bound.partial_cmp(&extreme.as_floating()?).unwrap_or(Ordering::Greater)))
    }

    fn string(&self, bound: &str, actual: &str) -> Verdict {
        // Delta Spark pads a maximum that it has cut with the greatest character that it knows.
        let prefix =
            if self.side == Side::Max { bound.trim_end_matches(['\u{7f}', '\u{fffd}', char::MAX]) } else { bound };
        // The text itself may have such characters, up to where it was cut.
        let shared = bound.bytes().zip(actual.bytes()).take_while(|(one, other)| one == other).count();
        match self.by_order(bound.cmp(actual)) {
            Verdict::Tight => Verdict::Tight,
            _ if actual.starts_with(prefix) && shared >= self.prefix_length => Verdict::Tight,
            _ if actual.starts_with(bound) && !bound.is_empty() => Verdict::Loose,
            verdict => verdict,
        }
    }

    fn timestamp(&self, bound: i64, actual: i64) -> Verdict {
        match self.by_order(bound.cmp(&actual)) {
            _ if bound == actual.saturating_sub(actual.rem_euclid(1000)) => Verdict::Tight,
            // Readers allow for a maximum that is up to a millisecond low.
            Verdict::Broken if self.side == Side::Min || bound.saturating_add(1000) < actual => Verdict::Broken,
            _ if bound % 1000 != 0 => Verdict::Uncut,
            _ => Verdict::Loose,
        }
    }
}
