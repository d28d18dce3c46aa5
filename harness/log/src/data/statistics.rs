//! A file's statistics. Numbers stay as text until their column's type is known, so that no digit is lost.

use std::collections::BTreeMap;

use deltacheck_model::Value;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::partition;
use crate::actions::Add;

/// One level of per-column statistics, by stored name.
pub(crate) type Level<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(crate) struct Statistics<'a> {
    pub num_records: Option<u64>,
    pub tight_bounds: Option<bool>,
    #[serde(borrow)]
    pub min_values: Option<Level<'a>>,
    #[serde(borrow)]
    pub max_values: Option<Level<'a>>,
    #[serde(borrow)]
    pub null_count: Option<Level<'a>>,
}

impl<'a> Statistics<'a> {
    /// `None` if they are absent or malformed.
    pub fn of(add: &'a Add) -> Option<Self> {
        serde_json::from_str(add.statistics()?).ok()
    }
}

impl Add {
    /// The rows in the data file by its statistics, deleted ones included.
    pub fn num_records(&self) -> Option<u64> {
        Statistics::of(self)?.num_records
    }

    /// Whether its statistics have a minimum or a null count under this stored name.
    pub fn has_statistics_of(&self, name: &str) -> bool {
        let levels = Statistics::of(self).into_iter().flat_map(|all| [all.min_values, all.null_count]);
        levels.flatten().any(|level| level.contains_key(name))
    }
}

/// A bound as JSON. `None` for a type that has no bounds.
pub(crate) fn bound_json(value: &Value) -> Option<String> {
    let text = partition::format(value)?;
    Some(match value {
        Value::Binary(_) => return None,
        Value::Boolean(_) | Value::Int(_) | Value::Decimal(_) => text,
        _ if value.as_floating().is_some_and(f64::is_finite) => text,
        Value::TimestampNtz(_) => serde_json::Value::from(text.replace(' ', "T")).to_string(),
        _ => serde_json::Value::from(text).to_string(),
    })
}
