//! `SET`, and the table properties that Spark takes in several spellings.

use std::collections::BTreeMap;

use crate::operation::{SchemaMode, Transaction, WriteOptions};

/// 2030-01-15 12:00:00 UTC, in seconds. The clock of every script starts there, so that it replays.
const START: i64 = 1_894_708_800;
const DELTA: &str = "spark.databricks.delta.";

/// Settings that change a result, each with the values at which the model has them.
const FIXED: [(&str, &[&str]); 11] = [
    ("spark.sql.session.timezone", &["utc", "gmt", "etc/utc", "z", "+00:00"]),
    ("spark.sql.ansi.enabled", &["true"]),
    ("spark.sql.casesensitive", &["false"]),
    ("spark.sql.storeassignmentpolicy", &["ansi"]),
    ("spark.sql.timestamptype", &["timestamp_ltz"]),
    ("spark.sql.sources.default", &["delta"]),
    ("spark.sql.legacy.createhivetablebydefault", &["false"]),
    ("replacewhere.constraintcheck.enabled", &["true"]),
    ("replacewhere.datacolumns.enabled", &["true"]),
    ("allowarbitraryproperties.enabled", &["true"]),
    ("vacuum.retentionwindowignore.enabled", &["false"]),
];

/// The starts of the settings that change how Spark works, and no row of any result.
const HARMLESS: [&str; 22] = [
    "spark.sql.shuffle.",
    "spark.sql.adaptive.",
    "spark.sql.files.max",
    "spark.sql.autobroadcastjointhreshold",
    "spark.sql.codegen.",
    "spark.sql.parquet.compression.",
    "spark.sql.parquet.enablevectorizedreader",
    "spark.sql.parquet.filterpushdown",
    "spark.sql.sources.parallelpartitiondiscovery.",
    "hive.exec.dynamic.partition",
    "optimize.",
    "optimizewrite.",
    "autocompact.",
    "commitinfo.usermetadata",
    "vacuum.paralleldelete.",
    "vacuum.logging.",
    "merge.repartitionbeforewrite.",
    "merge.materializesource",
    "stats.",
    "snapshotpartitions",
    "clusteredtable.enableclusteringtablepreview",
    // The model takes an error or the rows for a range past the end.
    "changedatafeed.timestampoutofrange.",
];

#[derive(Default)]
pub(crate) struct Settings {
    pub overwrites_dynamically: bool,
    pub skips_retention_check: bool,
    /// The properties of new tables.
    pub defaults: BTreeMap<String, String>,
    /// How far the script's clock has moved.
    pub seconds: i64,
    evolves: bool,
    app_id: Option<String>,
    version: Option<i64>,
    resets_version: bool,
}

impl Settings {
    /// `current_timestamp()`, in microseconds.
    pub fn now(&self) -> i64 {
        (START + self.seconds).saturating_mul(1_000_000)
    }

    /// Sets a key, or with no value resets it. `false` if it changes no result, and so is not followed.
    pub fn set(&mut self, key: &str, value: Option<&str>) -> Result<bool, String> {
        let (name, word) = (key.to_ascii_lowercase(), value.map(str::to_ascii_lowercase));
        let name = name.strip_prefix(DELTA).unwrap_or(&name);
        let either = |usual: &str, other: &str| match word.as_deref() {
            Some(word) if word != usual && word != other => Err(format!("{key} is {usual} or {other}")),
            word => Ok(word == Some(other)),
        };
        match name {
            "spark.sql.sources.partitionoverwritemode" => self.overwrites_dynamically = either("static", "dynamic")?,
            "retentiondurationcheck.enabled" => self.skips_retention_check = either("true", "false")?,
            "schema.automerge.enabled" => self.evolves = either("false", "true")?,
            "write.txnversion.autoreset.enabled" => self.resets_version = either("false", "true")?,
            "write.txnappid" => self.app_id = value.map(str::to_owned),
            "write.txnversion" => {
                self.version = value.map(str::parse).transpose().map_err(|_| format!("{key} is a whole number"))?;
            }
            _ if name.starts_with("properties.defaults.") => {
                let property = format!("delta.{}", &key[key.len() - name.len() + "properties.defaults.".len()..]);
                self.defaults.remove(&property);
                self.defaults.extend(value.map(|value| (property, value.to_owned())));
            }
            _ if HARMLESS.iter().any(|start| name.starts_with(start)) => return Ok(false),
            _ => match FIXED.iter().find(|(own, _)| *own == name) {
                Some((_, values)) if word.is_none_or(|word| values.contains(&word.as_str())) => {}
                Some((_, values)) => return Err(format!("the model has {key} only as {}: leave this out", values[0])),
                None if value.is_none() => {}
                None => {
                    return Err(format!(
                        "{key:.100} may change a result, and the model does not have it: leave it out"
                    ));
                }
            },
        }
        Ok(true)
    }

    pub fn reset(&mut self) {
        *self = Self { seconds: self.seconds, ..Self::default() };
    }

    /// Adds to the options of a write what the settings ask for.
    pub fn complete(&mut self, options: &mut WriteOptions) -> Result<(), String> {
        options.schema_mode = options.schema_mode.or(self.evolves.then_some(SchemaMode::Merge));
        match (&self.app_id, self.version) {
            (Some(app_id), Some(version)) => {
                _ = options.transaction.get_or_insert(Transaction { app_id: app_id.clone(), version })
            }
            (None, None) => {}
            _ => return Err("Spark needs both write.txnAppId and write.txnVersion, or neither".to_owned()),
        }
        self.version.take_if(|_| self.resets_version);
        Ok(())
    }

    pub fn has_transaction(&self) -> bool {
        self.app_id.is_some() || self.version.is_some()
    }
}

/// Puts Delta's switches in lower case. Takes out the properties that only raise the protocol, and returns their keys.
///
/// A retention stays as it is typed, since an engine may misread that spelling.
pub(crate) fn tidy_properties(properties: &mut BTreeMap<String, String>) -> Vec<String> {
    for (_, value) in properties.iter_mut().filter(|(key, _)| key.starts_with("delta.")) {
        let lower = value.to_ascii_lowercase();
        if matches!(lower.as_str(), "true" | "false") {
            *value = lower;
        }
    }
    let raises = |key: &String, value: &mut String| {
        let is_feature = key.starts_with("delta.feature.") && !key.to_ascii_lowercase().contains("catalog");
        matches!(key.as_str(), "delta.minReaderVersion" | "delta.minWriterVersion")
            || (is_feature && matches!(value.as_str(), "supported" | "enabled"))
    };
    properties.extract_if(.., raises).map(|(key, _)| key).collect()
}
