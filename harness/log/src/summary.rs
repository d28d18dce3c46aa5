//! A snapshot as plain data, for printing.

use serde::Serialize;

use crate::actions::{Add, DeletionVector, DomainMetadata, Protocol, StringMap, Txn};
use crate::schema::schema_string;
use crate::snapshot::Snapshot;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub version: u64,
    pub timestamp: Option<i64>,
    pub id: Option<String>,
    pub name: Option<String>,
    pub description: Option<String>,
    pub protocol: Protocol,
    /// In the protocol's JSON form.
    pub schema: serde_json::Value,
    pub partition_columns: Vec<String>,
    pub properties: StringMap,
    pub num_files: usize,
    pub size_bytes: i64,
    /// By the statistics, less deleted rows. `None` if a file has no count.
    pub num_rows: Option<u64>,
    pub num_tombstones: usize,
    pub transactions: Vec<Txn>,
    pub domains: Vec<DomainMetadata>,
    pub files: Vec<FileSummary>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileSummary {
    /// Decoded.
    pub path: String,
    pub size: Option<i64>,
    pub partition_values: StringMap,
    /// Deleted rows included.
    pub num_records: Option<u64>,
    pub deletion_vector: Option<DeletionVector>,
}

impl FileSummary {
    fn new((path, add): (&str, &Add)) -> Self {
        Self {
            path: path.to_owned(),
            size: add.size,
            partition_values: add.partition_values.clone().unwrap_or_default(),
            num_records: add.num_records(),
            deletion_vector: add.deletion_vector.as_deref().cloned(),
        }
    }

    fn valid_rows(&self) -> Option<u64> {
        let deleted = self.deletion_vector.as_ref().map_or(0, |vector| vector.cardinality);
        self.num_records?.checked_sub(deleted.try_into().ok()?)
    }
}

impl Snapshot {
    /// Reads no data file.
    pub fn summary(&self) -> Summary {
        let metadata = self.metadata();
        let files: Vec<FileSummary> = self.files().map(FileSummary::new).collect();
        Summary {
            version: self.version,
            timestamp: self.timestamp,
            id: metadata.id.clone(),
            name: metadata.name.clone(),
            description: metadata.description.clone(),
            protocol: self.protocol().clone(),
            schema: serde_json::from_str(&schema_string(self.columns())).unwrap_or_default(),
            partition_columns: metadata.partition_columns.clone().unwrap_or_default(),
            properties: metadata.configuration.clone().unwrap_or_default(),
            num_files: files.len(),
            size_bytes: files.iter().filter_map(|file| file.size).fold(0, i64::saturating_add),
            num_rows: files.iter().try_fold(0u64, |sum, file| sum.checked_add(file.valid_rows()?)),
            num_tombstones: self.state.tombstones.len(),
            transactions: self.transactions().cloned().collect(),
            domains: self.domains().cloned().collect(),
            files,
        }
    }
}
