//! Whole logs, loaded as `DeltaTable` loads them.

use std::cell::Cell;
use std::future::ready;
use std::sync::Arc;

use delta_kernel::StorageHandler;
use delta_kernel::actions::deletion_vector::DeletionVectorDescriptor;
use deltacheck_log::MemoryStorage;
use deltacheck_log::actions::{DeletionVector, StringMap};
use deltacheck_parsers::{Contents, LiveFile, LoadedTable, Parsed, Rows, refusal};
use deltalake::kernel::LogicalFileView;
use deltalake::{DeltaResult, DeltaTable};
use futures::TryStreamExt;
use tokio::runtime::{Builder, Runtime};

use super::sandbox::{log_store, root, storage_handler};

/// A table that delta-rs has loaded from files in memory.
pub struct Table(DeltaTable);

/// Starting a thread costs much of an input's time, so the runtime is kept. After a task that has failed, a thread may
/// still be at work. The runtime then ends and waits for it, so that nothing of one input runs on into the next.
fn run<T>(task: impl Future<Output = DeltaResult<T>>) -> Parsed<T> {
    thread_local!(static KEPT: Cell<Option<Runtime>> = const { Cell::new(None) });
    let new = || Builder::new_current_thread().build().expect("it needs nothing of the system");
    let runtime = KEPT.take().unwrap_or_else(new);
    let output = runtime.block_on(task).map_err(refusal)?;
    KEPT.set(Some(runtime));
    Ok(output)
}

pub fn load(files: &MemoryStorage, version: Option<u64>) -> Parsed<Table> {
    let mut table = DeltaTable::new(log_store(files)?);
    run(table.update_incremental(version))?;
    Ok(Table(table))
}

impl LoadedTable for Table {
    fn update(mut self) -> Parsed<Self> {
        run(self.0.update_state())?;
        Ok(self)
    }

    fn contents(&self) -> Parsed<Contents> {
        let state = self.0.snapshot().map_err(refusal)?;
        Ok(Contents {
            version: state.version(),
            protocol: serde_json::to_value(state.protocol()).and_then(serde_json::from_value).map_err(refusal)?,
            metadata: serde_json::to_value(state.metadata()).and_then(serde_json::from_value).map_err(refusal)?,
            files: state.log_data().iter().map(|file| live_file(&file)).collect(),
        })
    }

    fn transaction(&self, application: &str) -> Parsed<Option<i64>> {
        let state = self.0.snapshot().map_err(refusal)?;
        run(state.transaction_version(&self.0.log_store(), application))
    }

    fn deleted_rows(&self, vector: &DeletionVector) -> Parsed<Rows> {
        read_vector(self.0.log_store().engine(None).storage_handler(), vector)
    }

    fn browse(&self) {
        let (Ok(state), log_store) = (self.0.snapshot(), self.0.log_store()) else { return };
        for file in state.log_data().iter() {
            drop((file.stats(), file.partition_values(), file.modification_datetime()));
            drop((file.num_records(), file.null_counts(), file.min_values(), file.max_values()));
        }
        drop(self.0.get_file_uris().map(Iterator::count));
        drop((state.snapshot().arrow_schema(), state.add_actions_table(true)));
        // A stream starts its thread as soon as it is made, which must be inside the runtime.
        drop(run(async { self.0.history(Some(2)).try_for_each(|_| ready(Ok(()))).await }));
        drop(run(async { state.all_tombstones(&log_store).try_for_each(|_| ready(Ok(()))).await }));
    }
}

fn live_file(file: &LogicalFileView) -> LiveFile {
    let mut partition_values = StringMap::default();
    file.partition_values_map().iter().for_each(|(name, value)| partition_values.insert(name, value.as_deref()));
    let vector = file.deletion_vector_descriptor().map(|vector| DeletionVector {
        storage_type: vector.storage_type.to_string(),
        path_or_inline_dv: vector.path_or_inline_dv,
        offset: vector.offset,
        size_in_bytes: vector.size_in_bytes,
        cardinality: vector.cardinality,
    });
    LiveFile { path: file.path().into_owned(), size: file.size(), partition_values, vector }
}

pub fn deleted_rows(files: &MemoryStorage, vector: &DeletionVector) -> Parsed<Rows> {
    read_vector(storage_handler(files)?, vector)
}

fn read_vector(storage: Arc<dyn StorageHandler>, vector: &DeletionVector) -> Parsed<Rows> {
    let DeletionVector { storage_type, path_or_inline_dv, offset, size_in_bytes, cardinality } = vector.clone();
    let storage_type = storage_type.parse().map_err(refusal)?;
    let vector = DeletionVectorDescriptor { storage_type, path_or_inline_dv, offset, size_in_bytes, cardinality };
    let rows = vector.read(storage, &root()).map_err(refusal)?;
    Ok(Rows::new(rows.len(), rows.iter()))
}
