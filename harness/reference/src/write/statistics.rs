//! A data file's statistics.

use deltacheck_core::choices::Statistics;
use deltacheck_log::{Column, ColumnType};
use deltacheck_model::calendar::{FIRST_DAY, LAST_DAY, format_date};
use deltacheck_model::{DataType, Decimal, Row, Value};
use serde_json::Value as Json;

use super::Transaction;
use super::partition::clock_text;
use crate::design::ROW_TRACKING;
use crate::seams::{Bounds, Seams};

const PREFIX_LENGTH: usize = 32;
const INDEXED_COLUMNS: i64 = 32;

/// The entries of `minValues`, `maxValues` and `nullCount` at one level.
type Entries = [Vec<String>; 3];

struct Survey<'a> {
    seams: &'a Seams,
    choice: Statistics,
    /// The leaves so far.
    seen: usize,
    indexed: usize,
}

impl Transaction<'_> {
    /// `rows` are all those of the file, also the ones that its deletion vector deletes.
    pub(super) fn statistics(&self, rows: &[Row], has_vector: bool) -> Option<String> {
        let design = &self.design;
        let tracks_rows = self.start.as_ref().is_some_and(|it| it.snapshot.protocol().supports("rowTracking"));
        let needs_count = has_vector || tracks_rows || design.is_set(ROW_TRACKING) || design.suits_iceberg();
        let choice = design.choices.statistics;
        if choice == Statistics::Absent && !needs_count && design.cluster_by.is_none() {
            return None;
        }
        let indexed = design.number("delta.dataSkippingNumIndexedCols").unwrap_or(INDEXED_COLUMNS);
        let has_no_bounds = matches!(choice, Statistics::Absent | Statistics::Count);
        let indexed = if has_no_bounds { 0 } else { indexed };
        let named = design.property("delta.dataSkippingStatsColumns").filter(|_| !has_no_bounds).unwrap_or_default();
        let is_named = |name: &str| named.split(',').any(|own| own.trim().trim_matches('`') == name);
        let mut survey =
            Survey { seams: &self.table.seams, choice, seen: 0, indexed: indexed.try_into().unwrap_or(usize::MAX) };
        let mut entries = Entries::default();
        for (place, column) in design.data_columns() {
            let cells: Vec<&Value> = rows.iter().map(|row| &row[place]).collect();
            survey.column(column, &cells, design.is_clustered_by(&column.name) || is_named(&column.name), &mut entries);
        }
        let mut fields = vec![format!(r#""numRecords":{}"#, rows.len())];
        fields.extend(
            ["minValues", "maxValues", "nullCount"].iter().zip(&entries).filter_map(|(key, it)| object(key, it)),
        );
        if has_vector || choice == Statistics::Loose {
            fields.push(r#""tightBounds":false"#.to_owned());
        }
        Some(format!("{{{}}}", fields.join(",")))
    }
}

fn entry(key: &str, json: impl std::fmt::Display) -> String {
    format!("{}:{json}", Json::from(key))
}

fn object(key: &str, entries: &[String]) -> Option<String> {
    (!entries.is_empty()).then(|| entry(key, format_args!("{{{}}}", entries.join(","))))
}

impl Survey<'_> {
    fn column(&mut self, column: &Column, cells: &[&Value], is_required: bool, entries: &mut Entries) {
        let name = column.physical_name();
        if let ColumnType::Struct(columns) = &column.kind {
            let mut inner = Entries::default();
            for (place, child) in columns.iter().enumerate() {
                let parts =
                    cells.iter().map(|cell| if let Value::Struct(row) = cell { &row[place] } else { &Value::Null });
                self.column(child, &parts.collect::<Vec<_>>(), is_required, &mut inner);
            }
            return entries.iter_mut().zip(&inner).for_each(|(outer, inner)| outer.extend(object(name, inner)));
        }
        self.seen += 1;
        if self.seen > self.indexed && !is_required {
            return;
        }
        let values: Vec<&Value> = cells.iter().copied().filter(|cell| !cell.is_null()).collect();
        let mut bounds = bounds(&values);
        if self.choice == Statistics::Loose {
            let data_type = column.kind.data_type();
            bounds = bounds.map(|(min, max)| (beyond(min, -1, &data_type), beyond(max, 1, &data_type)));
        }
        (self.seams.bounds)(&values, &mut bounds);
        let (min, max) = bounds.map_or((None, None), |(min, max)| (json(&min), json(&max)));
        let stats = [min, max, Some((cells.len() - values.len()).to_string())];
        for (kind, (entries, stat)) in entries.iter_mut().zip(stats).enumerate() {
            // Which of the three is left out differs from column to column, and from file to file.
            let is_left_out =
                self.choice == Statistics::Partial && !is_required && (self.seen + cells.len()) % 3 == kind;
            entries.extend(stat.filter(|_| !is_left_out).map(|stat| entry(name, stat)));
        }
    }
}

/// Cut as the protocol has it. Readers differ on where NaN lies, so a column that has one gets none.
fn bounds(values: &[&Value]) -> Bounds {
    let (min, max) = (*values.iter().min()?, *values.iter().max()?);
    let cut = |value: &Value, padding: Option<char>| match value {
        Value::Timestamp(micros) => Value::Timestamp(micros - micros.rem_euclid(1000)),
        Value::TimestampNtz(micros) => Value::TimestampNtz(micros - micros.rem_euclid(1000)),
        Value::String(text) if text.chars().nth(PREFIX_LENGTH).is_some_and(|next| next < char::MAX) => {
            Value::String(text.chars().take(PREFIX_LENGTH).chain(padding).collect())
        }
        other => other.clone(),
    };
    (!max.as_floating().is_some_and(f64::is_nan)).then(|| (cut(min, None), cut(max, Some(char::MAX))))
}

/// A value of the type further down or up, where there is one.
fn beyond(value: Value, step: i8, data_type: &DataType) -> Value {
    match (value, data_type) {
        (Value::Int(number), _) => {
            let (least, greatest) = data_type.integer_range().unwrap_or((number, number));
            Value::Int(number.saturating_add(step.into()).clamp(least, greatest))
        }
        (Value::Decimal(number), DataType::Decimal { precision, .. }) => {
            let next = Decimal { unscaled: number.unscaled + i128::from(step), ..number };
            Value::Decimal(if next.precision() <= *precision { next } else { number })
        }
        (Value::Float(number), _) => Value::Float(number + f32::from(step)),
        (Value::Double(number), _) => Value::Double(number + f64::from(step)),
        (Value::Date(days), _) => Value::Date((days + i32::from(step)).clamp(FIRST_DAY.min(days), LAST_DAY.max(days))),
        (Value::Boolean(_), _) => Value::Boolean(step > 0),
        (Value::String(text), _) => Value::String(if step > 0 { text + "z" } else { String::new() }),
        (other, _) => other,
    }
}

/// `None` for a value that JSON statistics have no form for.
fn json(value: &Value) -> Option<String> {
    let time = |micros: i64| clock_text(micros, 'T', if micros % 1000 == 0 { 3 } else { 6 });
    Some(match value {
        Value::Boolean(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Decimal(number) => number.to_string(),
        // A FLOAT gets the digits of a DOUBLE, so that its bounds still hold once the column is widened.
        Value::Float(_) | Value::Double(_) => format!("{:?}", value.as_floating().filter(|it| it.is_finite())?),
        Value::String(text) => Json::from(text.as_str()).to_string(),
        Value::Date(days) => format!("\"{}\"", format_date(*days)),
        Value::Timestamp(micros) => format!("\"{}Z\"", time(*micros)),
        Value::TimestampNtz(micros) => format!("\"{}\"", time(*micros)),
        _ => return None,
    })
}
