//! The third view of a table, beside the model's and the engine's: its files, through our own reader.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use deltacheck_log::{Auditor, Error, Report, Snapshot, Storage, Table, TimeZone};
use deltacheck_model::{Definition, Row};

use super::Stop;
use crate::engine::{EngineError, ErrorClass, Reading};

pub(crate) struct Files {
    storage: Arc<dyn Storage>,
    auditor: Auditor,
}

/// What the files show after a write.
pub(crate) struct Audit {
    /// Of what is new since the last write.
    pub report: Report,
    /// `None` where there is no table.
    pub table: Option<Result<Reading, EngineError>>,
}

impl Files {
    pub fn new(storage: Arc<dyn Storage>) -> Self {
        Self { auditor: Auditor::new(storage.clone()).with_time_zone(TimeZone::UTC), storage }
    }

    pub fn audit(&mut self) -> Result<Audit, Stop> {
        let report = match self.auditor.catch_up() {
            Err(Error::NoTable { .. }) => return Ok(Audit { report: Report::default(), table: None }),
            report => report.map_err(|error| Stop::Environment(format!("cannot read the table's files: {error}")))?,
        };
        let table = self.auditor.snapshot().and_then(|snapshot| Ok(reading(&snapshot, self.auditor.rows()?)));
        Ok(Audit { report, table: Some(table.map_err(|error| EngineError::new(ErrorClass::Other, error))) })
    }

    pub fn folder(&self) -> Option<PathBuf> {
        url::Url::parse(self.storage.root()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
    }

    /// Whether the table supports one of these features, at the engine's `version` or now.
    pub fn has_any_feature(&self, features: &BTreeSet<String>, version: u64) -> bool {
        let Ok(table) = Table::open(self.storage.clone()) else { return false };
        let mut snapshots = [table.latest_version(), version].into_iter().filter_map(|each| table.snapshot(each).ok());
        snapshots.any(|snapshot| features.iter().any(|feature| snapshot.protocol().supports(feature)))
    }

    /// The rows of one of the engine's versions, if the files still hold them.
    pub fn rows_at(&self, version: u64) -> Option<Vec<Row>> {
        let table = Table::open(self.storage.clone()).ok()?.with_time_zone(TimeZone::UTC);
        table.snapshot(version).ok()?.rows().ok()
    }
}

fn reading(snapshot: &Snapshot, rows: Vec<Row>) -> Reading {
    let metadata = snapshot.metadata();
    let properties = metadata.configuration.iter().flat_map(|properties| properties.iter());
    let definition = Definition {
        schema: snapshot.schema().clone(),
        partition_by: metadata.partition_columns.clone().unwrap_or_default(),
        properties: properties.filter_map(|(key, value)| Some((key.to_owned(), value?.to_owned()))).collect(),
    };
    let table_id = metadata.id.clone().unwrap_or_default();
    Reading { version: snapshot.version(), table_id, columns: definition.schema.names(), definition, rows }
}
