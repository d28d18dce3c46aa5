//! Keeps decoded data files, since later versions and several rules read the same ones.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use deltacheck_model::Row;
use roaring::RoaringTreemap;

use super::time::TimeZone;
use super::{RowDecoder, StoredFile, deletion_vector};
use crate::actions::{Add, vector_id};
use crate::definition::Definition;
use crate::error::Result;
use crate::limits::CACHE_BYTES;
use crate::storage::Store;

pub(crate) struct DataCache {
    pub store: Store,
    /// The writer's, if the user has stated it.
    pub stated_zone: Option<TimeZone>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    files: HashMap<String, Arc<StoredFile>>,
    /// By the data file's path, and the vector's id, size and cardinality.
    vectors: HashMap<(String, String, i32, i64), Arc<RoaringTreemap>>,
    bytes: u64,
}

impl Kept {
    /// Starting afresh when full is crude, but the tables that gain from a cache never fill it.
    fn make_room(&mut self, bytes: u64) -> &mut Self {
        if self.bytes + bytes > CACHE_BYTES {
            *self = Self::default();
        }
        self.bytes += bytes;
        self
    }
}

/// A logical file, read under one version's schema.
pub(crate) struct Content {
    /// Deleted ones too.
    pub rows: Vec<Row>,
    pub deleted: Arc<RoaringTreemap>,
}

impl Content {
    pub fn valid_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().zip(0..).filter(|(_, index)| !self.deleted.contains(*index)).map(|(row, _)| row)
    }

    pub fn into_valid_rows(self) -> impl Iterator<Item = Row> {
        self.rows.into_iter().zip(0..).filter(move |(_, index)| !self.deleted.contains(*index)).map(|(row, _)| row)
    }
}

impl DataCache {
    pub fn new(store: Store, stated_zone: Option<TimeZone>) -> Self {
        Self { store, stated_zone, kept: Mutex::default() }
    }

    pub fn zone(&self) -> TimeZone {
        self.stated_zone.unwrap_or(TimeZone::UTC)
    }

    pub fn stored(&self, path: &str) -> Result<Arc<StoredFile>> {
        if let Some(file) = self.lock().files.get(path) {
            return Ok(file.clone());
        }
        let file = Arc::new(StoredFile::read(&self.store, path, self.store.size(path)?)?);
        self.lock().make_room(file.memory).files.insert(path.to_owned(), file.clone());
        Ok(file)
    }

    /// Drops a file that has gone, or whose size is no longer what was read.
    pub fn confirm(&self, path: &str, size: Option<u64>) {
        let mut kept = self.lock();
        if kept.files.get(path).is_some_and(|file| Some(file.size) != size) {
            kept.files.remove(path);
        }
    }

    pub fn deleted(&self, add: &Add, path: &str, rows: u64) -> Result<Arc<RoaringTreemap>> {
        let Some(vector) = add.deletion_vector.as_deref() else { return Ok(Arc::default()) };
        let key = (path.to_owned(), vector_id(&add.deletion_vector), vector.size_in_bytes, vector.cardinality);
        if let Some(deleted) = self.lock().vectors.get(&key) {
            return Ok(deleted.clone());
        }
        let deleted = Arc::new(deletion_vector::read(&self.store, Some(vector), path, rows)?);
        self.lock().make_room(deleted.serialized_size() as u64).vectors.insert(key, deleted.clone());
        Ok(deleted)
    }

    pub fn content(&self, definition: &Definition, add: &Add) -> Result<Content> {
        let path = self.store.root.resolve(&add.path);
        let decoder = RowDecoder::new(definition, &path, add.partition_values.as_ref(), self.zone())?;
        let stored = self.stored(&path)?;
        Ok(Content { rows: stored.rows(&decoder)?, deleted: self.deleted(add, &path, stored.rows)? })
    }

    /// The rows of several logical files.
    pub fn rows<'a>(&self, definition: &Definition, files: impl IntoIterator<Item = &'a Add>) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for add in files {
            rows.extend(self.content(definition, add)?.into_valid_rows());
        }
        Ok(rows)
    }

    fn lock(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
