//! A reader and checker of Delta Lake tables, written from the protocol and sharing no code with any engine.
//!
//! [`Table`] reads any version to a [`Snapshot`] and its rows. [`check`] holds a whole table to the protocol's rules,
//! and an [`Auditor`] does so one commit at a time. [`Auditor::diagnose`] traces what it found to commits,
//! [`probe`] plans reads to compare an engine on, and [`repro`] makes a small copy of a broken table.
//!
//! [`build`], [`scratch`] and [`formats`] serve the rest of the harness: they make tables, valid or not, change those
//! that a campaign has made, and parse the protocol's smaller formats.
#![warn(missing_docs)]

pub mod actions;
mod audit;
pub mod build;
mod changes;
mod data;
mod definition;
mod error;
mod features;
mod limits;
mod log;
mod parquet_file;
pub mod probe;
pub mod repro;
mod retention;
mod rules;
mod schema;
pub mod scratch;
mod snapshot;
mod state;
mod storage;
mod string_map;
mod summary;
mod table;
mod workers;

pub use audit::advice::{Effect, Remedy};
pub use audit::catalogue::{Coverage, Level, Requirement, Role, catalogue, requirement};
pub use audit::diagnosis::{Diagnosis, Provenance};
pub use audit::progress::Progress;
pub use audit::report::{Breach, NotChecked, Obstacle, Report};
pub use audit::versions::Versions;
pub use audit::{Auditor, check};
pub use changes::{ChangeKind, Changes};
pub use data::time::TimeZone;
pub use error::{Error, Invalid, Result};
pub use parquet_file::layout::ParquetLayout;
pub use retention::now;
pub use schema::{Column, ColumnType};
pub use snapshot::Snapshot;
pub use storage::{
    FileInfo, LocalStorage, MemoryStorage, ObjectStorage, Storage, may_use_instance_credentials, open_storage,
    store_settings, without_secrets,
};
pub use summary::{FileSummary, Summary};
pub use table::Table;

/// The protocol's smaller formats, each on its own.
pub mod formats {
    pub use crate::data::deletion_vector::parse_deletion_vector;
    pub use crate::data::partition::parse_partition_value;
    pub use crate::log::checksum::{Checksum, DeletedRecordCounts, FileSizeHistogram};
    pub use crate::log::json::parse_commit;
    pub use crate::log::last_checkpoint::LastCheckpoint;
    pub use crate::rules::support::bounds::bound_equals;
    pub use crate::schema::{parse_schema, schema_string};
}
