//! The table properties that the model understands.

use super::outcome::Unjudged;
use crate::operation::Definition;

const APPEND_ONLY: &str = "delta.appendOnly";
const ISOLATION: &str = "delta.isolationLevel";
const RETENTION: &str = "delta.deletedFileRetentionDuration";
/// These change how a table is stored, and never its rows.
const SWITCHES: [&str; 5] = [
    "delta.enableChangeDataFeed",
    "delta.enableDeletionVectors",
    "delta.checkpoint.writeStatsAsJson",
    "delta.checkpoint.writeStatsAsStruct",
    "delta.randomizeFilePrefixes",
];
const DEFAULT_RETENTION_HOURS: u32 = 168;

impl Definition {
    fn property(&self, key: &str) -> Option<&str> {
        self.properties.get(key).map(String::as_str)
    }

    pub(super) fn check_properties(&self) -> Result<(), Unjudged> {
        let understood = |key: &str, value: &str| match key {
            APPEND_ONLY => matches!(value, "true" | "false"),
            ISOLATION => matches!(value, "Serializable" | "WriteSerializable"),
            RETENTION => interval_hours(value).is_some(),
            "delta.setTransactionRetentionDuration" => interval_hours(value).is_some(),
            "delta.checkpointInterval" | "delta.targetFileSize" => value.parse::<i32>().is_ok_and(|number| number > 0),
            "delta.dataSkippingNumIndexedCols" => value.parse::<i32>().is_ok_and(|number| number >= -1),
            _ if SWITCHES.contains(&key) => matches!(value, "true" | "false"),
            // Any other of Delta's own may change what is right, or be rightly refused.
            _ => !key.to_ascii_lowercase().starts_with("delta."),
        };
        match self.properties.iter().find(|(key, value)| !understood(key, value)) {
            Some((key, value)) => Err(Unjudged::Unspecified(format!("the model does not follow {key} = '{value}'"))),
            None => Ok(()),
        }
    }

    pub fn is_append_only(&self) -> bool {
        self.property(APPEND_ONLY) == Some("true")
    }

    pub fn is_write_serializable(&self) -> bool {
        self.property(ISOLATION) == Some("WriteSerializable")
    }

    /// How long VACUUM keeps a removed file, unless it is told otherwise.
    pub fn retention_hours(&self) -> u32 {
        self.property(RETENTION).and_then(interval_hours).unwrap_or(DEFAULT_RETENTION_HOURS)
    }
}

fn interval_hours(text: &str) -> Option<u32> {
    let (count, unit) = text.strip_prefix("interval ")?.split_once(' ')?;
    let hours = match unit.strip_suffix('s').unwrap_or(unit) {
        "hour" => 1,
        "day" => 24,
        "week" => 168,
        _ => return None,
    };
    count.parse::<u32>().ok()?.checked_mul(hours)
}
