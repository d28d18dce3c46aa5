//! What a version's metadata declares, in a form that can be edited.

use std::collections::BTreeMap;

use deltacheck_core::ErrorClass;
use deltacheck_core::choices::Choices;
use deltacheck_log::{Column, ColumnType, Snapshot};
use deltacheck_model::{Schema, same_name};
use serde_json::Value as Json;

use crate::error::{Error, Result};

pub(crate) const CLUSTERING: &str = "delta.clustering";
pub(crate) const CONSTRAINT: &str = "delta.constraints.";
pub(crate) const MAPPING_MODE: &str = "delta.columnMapping.mode";
pub(crate) const MAX_COLUMN_ID: &str = "delta.columnMapping.maxColumnId";
pub(crate) const CHANGE_FEED: &str = "delta.enableChangeDataFeed";
pub(crate) const VECTORS: &str = "delta.enableDeletionVectors";
pub(crate) const ROW_TRACKING: &str = "delta.enableRowTracking";
pub(crate) const COMMIT_TIMES: &str = "delta.enableInCommitTimestamps";
pub(crate) const WIDENING: &str = "delta.enableTypeWidening";
pub(crate) const ICEBERG_V1: &str = "delta.enableIcebergCompatV1";
pub(crate) const ICEBERG_V2: &str = "delta.enableIcebergCompatV2";

// Keys in the metadata of a column.
pub(crate) const GENERATED: &str = "delta.generationExpression";
pub(crate) const DEFAULT: &str = "CURRENT_DEFAULT";
pub(crate) const INVARIANT: &str = "delta.invariants";
pub(crate) const IDENTITY_START: &str = "delta.identity.start";
pub(crate) const IDENTITY_STEP: &str = "delta.identity.step";
pub(crate) const IDENTITY_EXPLICIT: &str = "delta.identity.allowExplicitInsert";
pub(crate) const IDENTITY_MARK: &str = "delta.identity.highWaterMark";
pub(crate) const TYPE_CHANGES: &str = "delta.typeChanges";

pub(crate) const HOUR: i64 = 3_600_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Design {
    pub columns: Vec<Column>,
    pub partition_by: Vec<String>,
    /// `None` for a table that has never been clustered.
    pub cluster_by: Option<Vec<String>>,
    pub properties: BTreeMap<String, String>,
    /// What `properties` say.
    pub choices: Choices,
}

impl Design {
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        let (metadata, columns) = (snapshot.metadata(), snapshot.columns());
        let properties = metadata.configuration.iter().flat_map(|all| all.iter());
        let clustering = snapshot.domains().find(|domain| domain.domain == CLUSTERING);
        let clustering: Option<Json> = clustering.and_then(|it| serde_json::from_str(it.configuration.as_ref()?).ok());
        let named = |path: &Json| Some(columns.iter().find(|it| path[0] == it.physical_name())?.name.clone());
        let mut design = Self {
            columns: columns.to_vec(),
            partition_by: metadata.partition_columns.clone().unwrap_or_default(),
            cluster_by: clustering
                .and_then(|it| Some(it["clusteringColumns"].as_array()?.iter().filter_map(named).collect())),
            properties: properties.filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned()))).collect(),
            choices: Choices::default(),
        };
        design.read_choices()?;
        Ok(design)
    }

    /// A misspelt choice is a mistake in the case, and so ends the run rather than making a finding.
    pub fn read_choices(&mut self) -> Result<()> {
        self.choices = Choices::of(&self.properties).map_err(|cause| Error::new(ErrorClass::Environment, cause))?;
        Ok(())
    }

    pub fn schema(&self) -> Schema {
        Schema::new(self.columns.iter().map(Column::field).collect())
    }

    pub fn place(&self, name: &str) -> Result<usize> {
        let found = self.columns.iter().position(|column| same_name(&column.name, name));
        found.ok_or_else(|| Error::invalid(format!("the table has no column `{name}`")))
    }

    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties.get(key).map(String::as_str)
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.properties.insert(key.to_owned(), value.to_string());
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.property(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        self.property(key)?.parse().ok()
    }

    /// A property such as `interval 2 days`, in milliseconds.
    pub fn interval(&self, key: &str) -> Option<i64> {
        let text = self.property(key)?.to_ascii_lowercase();
        let (count, unit) = text.trim_start_matches("interval ").split_once(' ')?;
        let hours = [("hour", 1), ("day", 24), ("week", 168)].into_iter().find(|(name, _)| unit.starts_with(name))?.1;
        count.parse::<i64>().ok()?.checked_mul(hours * HOUR)
    }

    /// How long a removed file is kept.
    pub fn retention(&self) -> i64 {
        self.interval("delta.deletedFileRetentionDuration").unwrap_or(168 * HOUR)
    }

    pub fn is_mapped(&self) -> bool {
        self.property(MAPPING_MODE).is_some_and(|mode| mode != "none")
    }

    pub fn suits_iceberg(&self) -> bool {
        self.is_set(ICEBERG_V1) || self.is_set(ICEBERG_V2)
    }

    pub fn is_partitioned_by(&self, name: &str) -> bool {
        self.partition_by.iter().any(|column| same_name(column, name))
    }

    pub fn is_clustered_by(&self, name: &str) -> bool {
        self.cluster_by.iter().flatten().any(|column| same_name(column, name))
    }

    /// In the order of the partitioning, each with its place in a row.
    pub fn partitions(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.partition_by.iter().filter_map(|name| self.place(name).ok()).map(|place| (place, &self.columns[place]))
    }

    pub fn data_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(|(_, column)| !self.is_partitioned_by(&column.name))
    }

    /// Each CHECK constraint's name and SQL.
    pub fn constraints(&self) -> impl Iterator<Item = (&str, &str)> {
        self.properties.iter().filter_map(|(key, sql)| Some((key.strip_prefix(CONSTRAINT)?, sql.as_str())))
    }

    /// Whether the type of a column, or any type inside it, passes the test.
    pub fn has_type(&self, test: &dyn Fn(&ColumnType) -> bool) -> bool {
        self.columns.iter().any(|column| holds(&column.kind, test))
    }

    /// Whether a column at any depth is so.
    pub fn has_column(&self, test: impl Fn(&Column) -> bool) -> bool {
        let among = |columns: &[Column]| columns.iter().any(&test);
        among(&self.columns) || self.has_type(&|kind| matches!(kind, ColumnType::Struct(columns) if among(columns)))
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.has_column(|column| column.metadata.contains_key(key))
    }
}

fn holds(kind: &ColumnType, test: &dyn Fn(&ColumnType) -> bool) -> bool {
    test(kind)
        || match kind {
            ColumnType::Struct(columns) => columns.iter().any(|column| holds(&column.kind, test)),
            ColumnType::Array { element, .. } => holds(element, test),
            ColumnType::Map { key, value, .. } => holds(key, test) || holds(value, test),
            _ => false,
        }
}

/// Changes the columns at every depth, parents first.
pub(crate) fn each_column(columns: &mut [Column], change: &mut dyn FnMut(&mut Column)) {
    fn below(kind: &mut ColumnType, change: &mut dyn FnMut(&mut Column)) {
        match kind {
            ColumnType::Struct(columns) => each_column(columns, change),
            ColumnType::Array { element, .. } => below(element, change),
            ColumnType::Map { key, value, .. } => [key, value].into_iter().for_each(|part| below(part, change)),
            _ => {}
        }
    }
    for column in columns {
        change(column);
        below(&mut column.kind, change);
    }
}
