//! Spares loading one log twice. A loaded table never changes, so a second load of the same files would equal the first.

use std::cell::RefCell;
use std::sync::Arc;

use deltalake::logstore::object_store::{ObjectMeta, ObjectStore, path::Path};
use deltalake::{DeltaResult, DeltaTable, DeltaTableBuilder};
use futures::TryStreamExt;

use super::storage::Memory;

/// Only in memory does each write surely give a new ETag, by which a listing shows any change.
pub(super) struct Latest {
    memory: Arc<Memory>,
    log: Path,
    loaded: RefCell<Option<(Vec<ObjectMeta>, DeltaTable)>>,
}

impl Latest {
    pub fn new(memory: Arc<Memory>) -> std::io::Result<Self> {
        Ok(Self { log: memory.locate("_delta_log")?, memory, loaded: RefCell::default() })
    }

    pub async fn load(&self, builder: DeltaTableBuilder) -> DeltaResult<DeltaTable> {
        let listing: Vec<ObjectMeta> = self.memory.list(Some(&self.log)).try_collect().await?;
        let table = match self.loaded.take() {
            Some((earlier, table)) if earlier == listing => table,
            _ => builder.load().await?,
        };
        self.loaded.replace(Some((listing, table.clone())));
        Ok(table)
    }
}
