//! One version of a table.

use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::time::Duration;

use deltacheck_model::{Row, Schema};
use serde::Deserialize;

use crate::actions::{Add, DeletionVector, DomainMetadata, Metadata, Protocol, Remove, Txn};
use crate::data::time::TimeZone;
use crate::data::{READABLE, RowDecoder, deletion_vector};
use crate::definition::Definition;
use crate::error::{Error, Result};
use crate::parquet_file::ParquetFile;
use crate::parquet_file::write::RowWriter;
use crate::retention::{TRANSACTION_RETENTION, now, parse_interval};
use crate::schema::Column;
use crate::state::State;
use crate::storage::Store;

/// In the footer's `created_by`. Tools that rewrite a file carry its key-value metadata over, but not this.
const SIGNATURE: &str = "(build deltacheck-rows)";

/// One version of a table: its definition, its files and its rows.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) store: Store,
    pub(crate) zone: TimeZone,
    pub(crate) version: u64,
    pub(crate) timestamp: Option<i64>,
    pub(crate) state: Arc<State>,
    pub(crate) definition: Arc<Definition>,
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Snapshot of version {} with {} files", self.version, self.file_count())
    }
}

impl Snapshot {
    /// The version's number.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// When the version was committed, in milliseconds. `None` if only its checkpoint is left.
    pub fn timestamp(&self) -> Option<i64> {
        self.timestamp
    }

    /// The protocol that is in force.
    pub fn protocol(&self) -> &Protocol {
        &self.definition.protocol
    }

    /// The metadata that is in force.
    pub fn metadata(&self) -> &Metadata {
        &self.definition.metadata
    }

    /// The names and types of the columns.
    pub fn schema(&self) -> &Schema {
        &self.definition.schema
    }

    /// The schema with each column's metadata.
    pub fn columns(&self) -> &[Column] {
        &self.definition.columns
    }

    /// How many files are live.
    pub fn file_count(&self) -> usize {
        self.state.files.len()
    }

    /// The live files in order, each with its decoded path. That is relative if the file is in the table's folder.
    pub fn files(&self) -> impl Iterator<Item = (&str, &Add)> {
        self.state.sorted_files().into_iter().map(|(path, add)| (path, &*add.action))
    }

    /// Expired ones too, for as long as the log has them.
    pub fn tombstones(&self) -> impl Iterator<Item = (&str, &Remove)> {
        self.state.tombstones.iter().map(|((path, _), remove)| (path.as_str(), &**remove))
    }

    /// Each application's latest transaction.
    pub fn transactions(&self) -> impl Iterator<Item = &Txn> {
        self.state.transactions.values().map(|txn| &**txn)
    }

    /// Whether a reader may have forgotten `txn` by the time that `wait` has passed.
    pub fn may_have_expired(&self, txn: &Txn, wait: Duration) -> bool {
        let Some(retention) = self.metadata().property(TRANSACTION_RETENTION) else { return false };
        let cutoff = (now() + wait.as_millis() as i64).saturating_sub(parse_interval(retention).unwrap_or(0));
        txn.last_updated.is_none_or(|updated| updated <= cutoff)
    }

    /// The domains that have not been removed.
    pub fn domains(&self) -> impl Iterator<Item = &DomainMetadata> {
        self.state.live_domains().map(|domain| &**domain)
    }

    /// By their names in the schema, each nested one with dots.
    pub fn clustering_columns(&self) -> Vec<String> {
        let domain = self.domains().find(|domain| domain.domain == "delta.clustering");
        let json =
            domain.and_then(|domain| serde_json::from_str::<serde_json::Value>(domain.configuration.as_ref()?).ok());
        let paths = json.and_then(|json| Vec::<Vec<String>>::deserialize(json.get("clusteringColumns")?).ok());
        let named = |path: Vec<String>| {
            let node = self.definition.column_nodes().find(|node| node.stored_path == path);
            node.map_or_else(|| path.join("."), |node| node.path)
        };
        paths.into_iter().flatten().map(named).collect()
    }

    /// The path that a URI in this table's log stands for, as [`Snapshot::files`] gives it.
    pub fn resolve(&self, uri: &str) -> String {
        self.store.root.resolve(uri).into_owned()
    }

    /// The file that holds a deletion vector, unless it is inline.
    pub fn vector_file(&self, vector: &DeletionVector) -> Result<Option<String>> {
        deletion_vector::file_of(&self.store, vector, "a data file")
    }

    /// The indexes of the rows that a file's deletion vector deletes, in order.
    pub fn deleted_rows(&self, add: &Add) -> Result<Vec<u64>> {
        Ok(deletion_vector::read(&self.store, add.deletion_vector.as_deref(), &add.path, u64::MAX)?.iter().collect())
    }

    /// Hands over the rows of one of this version's files, a batch at a time.
    pub fn scan_file(&self, add: &Add, mut visit: impl FnMut(Vec<Row>) -> Result<()>) -> Result<()> {
        let path = self.store.root.resolve(&add.path);
        let decoder = RowDecoder::new(&self.definition, &path, add.partition_values.as_ref(), self.zone)?;
        let file = ParquetFile::read(&self.store, &path, self.store.size(&path)?, READABLE)?;
        let deleted = deletion_vector::read(&self.store, add.deletion_vector.as_deref(), &path, file.rows)?;
        decoder.scan(&file, &deleted, &mut visit)
    }

    /// Hands over all the rows, a batch at a time. One row group of a file is in memory at once.
    pub fn scan(&self, mut visit: impl FnMut(Vec<Row>) -> Result<()>) -> Result<()> {
        self.files().try_for_each(|(_, add)| self.scan_file(add, &mut visit))
    }

    /// All the rows, in memory.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.scan(|batch| {
            rows.extend(batch);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Writes the logical columns, in the schema's order, as one Parquet file. Gives the number of rows.
    pub fn write_rows(&self, out: impl Write + Send) -> Result<u64> {
        let failed = |source| Error::Storage { file: "the output".to_owned(), source };
        let mut writer = RowWriter::signed(out, self.columns(), SIGNATURE).map_err(failed)?;
        let mut count = 0;
        self.scan(|rows| {
            count += rows.len() as u64;
            writer.write(&rows).map_err(failed)
        })?;
        writer.finish().and_then(|mut out| out.flush()).map_err(failed)?;
        Ok(count)
    }

    /// Whether [`Snapshot::write_rows`] wrote a file.
    pub fn has_written(mut file: impl Read + Seek) -> bool {
        // Only three bytes for each column follow the signature.
        const TAIL_BYTES: u64 = 64 << 10;
        let mut tail = Vec::new();
        let start = file.seek(SeekFrom::End(0)).map(|size| SeekFrom::Start(size.saturating_sub(TAIL_BYTES)));
        start.and_then(|start| file.seek(start)).and_then(|_| file.read_to_end(&mut tail)).is_ok()
            && tail.ends_with(b"PAR1")
            && tail.windows(SIGNATURE.len()).any(|bytes| bytes == SIGNATURE.as_bytes())
    }
}
