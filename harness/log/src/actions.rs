//! The actions of a log, as they are written.
//!
//! A required field that a reader can do without is an `Option`, so that the table still loads and a rule reports it.

use std::sync::Arc;

use deltacheck_model::Value;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

pub use crate::string_map::StringMap;

/// Serialises as one line of a commit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    Add(Arc<Add>),
    Remove(Arc<Remove>),
    Cdc(Arc<Cdc>),
    Metadata(Arc<Metadata>),
    Protocol(Arc<Protocol>),
    Txn(Arc<Txn>),
    DomainMetadata(Arc<DomainMetadata>),
    /// Any JSON at all.
    CommitInfo(Arc<serde_json::Value>),
    Sidecar(Arc<Sidecar>),
    CheckpointMetadata(Arc<CheckpointMetadata>),
}

impl Action {
    /// The action's key in a log.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Add(_) => "add",
            Self::Remove(_) => "remove",
            Self::Cdc(_) => "cdc",
            Self::Metadata(_) => "metaData",
            Self::Protocol(_) => "protocol",
            Self::Txn(_) => "txn",
            Self::DomainMetadata(_) => "domainMetadata",
            Self::CommitInfo(_) => "commitInfo",
            Self::Sidecar(_) => "sidecar",
            Self::CheckpointMetadata(_) => "checkpointMetadata",
        }
    }
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut line = serializer.serialize_map(Some(1))?;
        match self {
            Self::Add(action) => line.serialize_entry(self.name(), &**action)?,
            Self::Remove(action) => line.serialize_entry(self.name(), &**action)?,
            Self::Cdc(action) => line.serialize_entry(self.name(), &**action)?,
            Self::Metadata(action) => line.serialize_entry(self.name(), &**action)?,
            Self::Protocol(action) => line.serialize_entry(self.name(), &**action)?,
            Self::Txn(action) => line.serialize_entry(self.name(), &**action)?,
            Self::DomainMetadata(action) => line.serialize_entry(self.name(), &**action)?,
            Self::CommitInfo(action) => line.serialize_entry(self.name(), &**action)?,
            Self::Sidecar(action) => line.serialize_entry(self.name(), &**action)?,
            Self::CheckpointMetadata(action) => line.serialize_entry(self.name(), &**action)?,
        }
        line.end()
    }
}

macro_rules! into_action {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Action {
            fn from(action: $kind) -> Self {
                Self::$kind(Arc::new(action))
            }
        }
    )*};
}

into_action!(Add, Remove, Cdc, Metadata, Protocol, Txn, DomainMetadata, Sidecar, CheckpointMetadata);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Add {
    /// A URI.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_values: Option<StringMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modification_time: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_change: Option<bool>,
    /// JSON, parsed only when a rule asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<StringMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_vector: Option<Box<DeletionVector>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_row_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_row_commit_version: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clustering_provider: Option<String>,
    #[serde(skip)]
    pub typed: Option<Box<TypedColumns>>,
}

/// The typed copies that a Parquet checkpoint may hold beside an `add`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypedColumns {
    /// `stats_parsed`, as JSON.
    pub stats: Option<String>,
    /// `partitionValues_parsed`, by physical name.
    pub partition_values: Option<Vec<(String, Value)>>,
}

impl Add {
    /// The statistics as JSON, from whichever form the log has them in.
    pub fn statistics(&self) -> Option<&str> {
        self.stats.as_deref().filter(|text| !text.is_empty()).or_else(|| self.typed.as_ref()?.stats.as_deref())
    }

    /// The action that removes this logical file and its rows.
    pub fn removal(&self, deletion_timestamp: i64) -> Remove {
        Remove {
            path: self.path.clone(),
            deletion_timestamp: Some(deletion_timestamp),
            data_change: Some(true),
            extended_file_metadata: Some(true),
            partition_values: self.partition_values.clone(),
            size: self.size,
            deletion_vector: self.deletion_vector.clone(),
            base_row_id: self.base_row_id,
            default_row_commit_version: self.default_row_commit_version,
            ..Remove::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Remove {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_timestamp: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_change: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extended_file_metadata: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_values: Option<StringMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<StringMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_vector: Option<Box<DeletionVector>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_row_id: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_row_commit_version: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cdc {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_values: Option<StringMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_change: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<StringMap>,
}

/// Says where the deleted rows of a file are listed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeletionVector {
    pub storage_type: String,
    pub path_or_inline_dv: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<i32>,
    pub size_in_bytes: i32,
    pub cardinality: i64,
}

impl DeletionVector {
    /// With its path, this tells one logical file from another.
    pub fn unique_id(&self) -> String {
        let offset = self.offset.map(|offset| format!("@{offset}")).unwrap_or_default();
        format!("{}{}{offset}", self.storage_type, self.path_or_inline_dv)
    }
}

/// Empty for a file without a deletion vector.
pub(crate) fn vector_id(vector: &Option<Box<DeletionVector>>) -> String {
    vector.as_ref().map(|vector| vector.unique_id()).unwrap_or_default()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema_string: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_columns: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_time: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub configuration: Option<StringMap>,
}

impl Metadata {
    pub fn property(&self, key: &str) -> Option<&str> {
        self.configuration.as_ref()?.get(key)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Format {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<StringMap>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Protocol {
    pub min_reader_version: i32,
    pub min_writer_version: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reader_features: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writer_features: Option<Vec<String>>,
}

/// How far an application has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Txn {
    pub app_id: String,
    pub version: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_updated: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DomainMetadata {
    pub domain: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub configuration: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub removed: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sidecar {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size_in_bytes: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modification_time: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<StringMap>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckpointMetadata {
    pub version: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<StringMap>,
}
