//! The table properties that the model understands.

use super::outcome::Unjudged;
use crate::definition::Definition;
use crate::types::DataType;

const APPEND_ONLY: &str = "delta.appendOnly";
const ISOLATION: &str = "delta.isolationLevel";
const RETENTION: &str = "delta.deletedFileRetentionDuration";
const LOG_RETENTION: &str = "delta.logRetentionDuration";
const TRANSACTION_RETENTION: &str = "delta.setTransactionRetentionDuration";
const STATISTICS_COLUMNS: &str = "delta.dataSkippingStatsColumns";
pub(super) const VECTORS: &str = "delta.enableDeletionVectors";
pub(super) const MAPPING: &str = "delta.columnMapping.mode";
/// Together with column mapping, these have each commit write Iceberg's metadata too.
const UNIFORM: [(&str, &str); 2] =
    [("delta.enableIcebergCompatV2", "true"), ("delta.universalFormat.enabledFormats", "iceberg")];
const SWITCHES: [&str; 12] = [
    APPEND_ONLY,
    "delta.autoOptimize.autoCompact",
    "delta.autoOptimize.optimizeWrite",
    "delta.checkpoint.writeStatsAsJson",
    "delta.checkpoint.writeStatsAsStruct",
    "delta.enableChangeDataFeed",
    VECTORS,
    "delta.enableExpiredLogCleanup",
    "delta.enableInCommitTimestamps",
    "delta.enableRowTracking",
    "delta.enableTypeWidening",
    "delta.randomizeFilePrefixes",
];
const DEFAULT_RETENTION_HOURS: u32 = 7 * 24;
const DEFAULT_LOG_RETENTION_HOURS: u32 = 30 * 24;
/// How many leaf columns have statistics, unless a property says otherwise.
const DEFAULT_INDEXED_COLUMNS: usize = 32;

impl Definition {
    /// The value of a property, by its exact key.
    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties.get(key).map(String::as_str)
    }

    pub(super) fn check_properties(&self) -> Result<(), Unjudged> {
        let understood = |key: &str, value: &str| match key {
            MAPPING => matches!(value, "none" | "name" | "id"),
            "delta.checkpointPolicy" => matches!(value, "classic" | "v2"),
            STATISTICS_COLUMNS => value.split(',').all(|name| self.statistics_column(name).is_some()),
            LOG_RETENTION => interval_hours(value).is_some_and(|hours| hours > 0),
            ISOLATION => matches!(value, "Serializable" | "WriteSerializable"),
            RETENTION | TRANSACTION_RETENTION => interval_hours(value).is_some(),
            "delta.checkpointInterval" | "delta.targetFileSize" => value.parse::<i32>().is_ok_and(|number| number > 0),
            "delta.randomPrefixLength" | "delta.dataSkippingStringPrefixLength" => {
                value.parse::<u8>().is_ok_and(|length| length > 0)
            }
            "delta.dataSkippingNumIndexedCols" => value.parse::<i32>().is_ok_and(|number| number >= -1),
            _ if UNIFORM.contains(&(key, value)) => self.has_uniform() && self.suits_iceberg(),
            _ if SWITCHES.contains(&key) => matches!(value, "true" | "false"),
            // Any other of Delta's own may change what is right, or be rightly refused.
            _ => !key.to_ascii_lowercase().starts_with("delta."),
        };
        if self.log_retention_hours() < self.retention_hours() {
            return Err(Unjudged::Unspecified("engines differ on a log that expires before its files".to_owned()));
        }
        match self.properties.iter().find(|(key, value)| !understood(key, value)) {
            Some((key, value)) => Err(Unjudged::Unspecified(format!("the model does not follow {key} = '{value}'"))),
            None => Ok(()),
        }
    }

    /// Whether UniForm is on, so that a reader of Iceberg can read the table.
    pub fn has_uniform(&self) -> bool {
        UNIFORM.iter().all(|(key, value)| self.property(key) == Some(value))
    }

    /// Switches UniForm on, with the column mapping that it needs and without the deletion vectors that it rules out.
    pub fn add_uniform(&mut self) {
        self.properties.extend(UNIFORM.map(|(key, value)| (key.to_owned(), value.to_owned())));
        self.properties.entry(MAPPING.to_owned()).or_insert_with(|| "name".to_owned());
        self.properties.remove(VECTORS);
    }

    fn suits_iceberg(&self) -> bool {
        self.is_mapped() && !self.is_on(VECTORS) && self.schema.types().all(|each| *each != DataType::Variant)
    }

    /// The columns that `delta.dataSkippingStatsColumns` names.
    pub fn named_statistics_columns(&self) -> impl Iterator<Item = &str> {
        let names = self.statistics_columns().into_iter().flat_map(|list| list.split(','));
        names.filter_map(|name| self.statistics_column(name))
    }

    /// One name of that list, if it is that of a column which can have statistics.
    fn statistics_column<'a>(&self, spelled: &'a str) -> Option<&'a str> {
        let spelled = spelled.trim_matches(' ');
        let quoted = spelled.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        let name = quoted.unwrap_or(spelled);
        let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let is_whole = is_plain || (quoted.is_some() && !name.contains('`'));
        let field = self.schema.fields.iter().find(|field| field.name == name);
        let has_bounds = |own: &DataType| own.is_numeric() || own.is_temporal() || *own == DataType::String;
        (is_whole && !self.is_partitioned_by(name) && has_bounds(&field?.data_type)).then_some(name)
    }

    /// Whether a property is `true`.
    pub fn is_on(&self, switch: &str) -> bool {
        self.property(switch) == Some("true")
    }

    /// Whether `delta.appendOnly` is on.
    pub fn is_append_only(&self) -> bool {
        self.is_on(APPEND_ONLY)
    }

    /// Whether `delta.enableChangeDataFeed` is on.
    pub fn has_change_feed(&self) -> bool {
        self.is_on("delta.enableChangeDataFeed")
    }

    /// Whether `delta.enableTypeWidening` is on.
    pub fn widens_types(&self) -> bool {
        self.is_on("delta.enableTypeWidening")
    }

    /// `none`, `name` or `id`.
    pub fn mapping_mode(&self) -> &str {
        self.property(MAPPING).unwrap_or("none")
    }

    /// Whether it has column mapping.
    pub fn is_mapped(&self) -> bool {
        self.mapping_mode() != "none"
    }

    pub(super) fn statistics_columns(&self) -> Option<&str> {
        self.property(STATISTICS_COLUMNS)
    }

    /// Whether some column may be without statistics.
    pub(super) fn limits_statistics(&self) -> bool {
        self.properties.keys().any(|key| key.starts_with("delta.dataSkipping"))
            || self.schema.all_fields().count() > DEFAULT_INDEXED_COLUMNS
    }

    /// How long the log keeps a version that is not the latest.
    pub fn log_retention_hours(&self) -> u32 {
        self.property(LOG_RETENTION).and_then(interval_hours).unwrap_or(DEFAULT_LOG_RETENTION_HOURS)
    }

    /// `None` keeps application transactions for ever.
    pub fn transaction_retention_hours(&self) -> Option<u32> {
        self.property(TRANSACTION_RETENTION).and_then(interval_hours)
    }

    /// Whether `delta.isolationLevel` is `WriteSerializable`.
    pub fn is_write_serializable(&self) -> bool {
        self.property(ISOLATION) == Some("WriteSerializable")
    }

    /// How long VACUUM keeps a removed file, unless it is told otherwise.
    pub fn retention_hours(&self) -> u32 {
        self.property(RETENTION).and_then(interval_hours).unwrap_or(DEFAULT_RETENTION_HOURS)
    }
}

/// Spark takes any letter case, and does without the word `interval`.
fn interval_hours(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let (count, unit) = text.strip_prefix("interval ").unwrap_or(&text).split_once(' ')?;
    let hours = match unit.strip_suffix('s').unwrap_or(unit) {
        "hour" => 1,
        "day" => 24,
        "week" => 168,
        _ => return None,
    };
    count.parse::<u32>().ok()?.checked_mul(hours)
}
