//! Where a table's bytes come from. Nothing here can write to a user's table.

mod access;
mod local;
mod location;
mod memory;
mod remote;
mod secrets;

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use bytes::Bytes;

pub(crate) use access::bad_argument;
pub use access::{FileInfo, Storage};
pub use local::LocalStorage;
pub(crate) use location::{Root, encode_path, leaves_the_table, uri_fault};
pub use memory::MemoryStorage;
pub use remote::{ObjectStorage, may_use_instance_credentials};
pub use secrets::{store_settings, without_secrets};

use crate::error::{Error, Result};

/// Opens what a user gave as a table: a folder, or a URL on S3, Azure, OneLake, Google Cloud Storage or HDFS.
pub fn open_storage(table: &str) -> Result<Arc<dyn Storage>> {
    let failed = |source| Error::Storage { file: table.to_owned(), source };
    if !table.contains("://") && !table.starts_with("file:/") {
        return Ok(Arc::new(LocalStorage::new(table).map_err(failed)?));
    }
    let url = url::Url::parse(table).map_err(|error| failed(bad_argument(error)))?;
    if url.scheme() == "file" {
        let folder = url.to_file_path().map_err(|()| failed(bad_argument("the URL names another host")))?;
        return Ok(Arc::new(LocalStorage::new(folder).map_err(failed)?));
    }
    Ok(Arc::new(ObjectStorage::from_environment(table).map_err(failed)?))
}

/// A [`Storage`] with its root parsed, and with errors that name the file.
#[derive(Clone)]
pub(crate) struct Store {
    storage: Arc<dyn Storage>,
    pub root: Arc<Root>,
}

impl Store {
    pub fn new(storage: Arc<dyn Storage>) -> Self {
        Self { root: Arc::new(Root::parse(storage.root()).in_account(storage.account())), storage }
    }

    pub fn no_table(&self) -> Error {
        Error::NoTable { location: self.storage.root().to_owned() }
    }

    pub fn list(&self, folder: &str) -> Result<Vec<FileInfo>> {
        self.storage.list(folder).map_err(|source| Error::Storage { file: folder.to_owned(), source })
    }

    /// `path` comes from [`Root::resolve`].
    pub fn size(&self, path: &str) -> Result<u64> {
        if location::is_foreign(path) {
            return Err(Error::not_read(path, "it lies outside the table's own store"));
        }
        self.storage.size(path).map_err(|error| Error::io(path, error))
    }

    pub fn read(&self, path: &str, range: Range<u64>) -> Result<Bytes> {
        if range.is_empty() {
            return Ok(Bytes::new());
        }
        let bytes = self.storage.read(path, range.clone()).map_err(|error| Error::io(path, error))?;
        if bytes.len() as u64 != range.end - range.start {
            return Err(Error::io(path, io::Error::other("the file changed while it was read")));
        }
        Ok(bytes)
    }

    /// Writes a file to a new one on this machine, which gets the time `modified` in milliseconds.
    pub fn copy(&self, path: &str, to: &Path, modified: Option<i64>) -> Result<()> {
        const PIECE_BYTES: u64 = 16 << 20;
        let size = self.size(path)?;
        let failed =
            |error: io::Error| Error::Storage { file: to.display().to_string(), source: io::Error::other(error) };
        let mut copy =
            to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(to)).map_err(failed)?;
        for start in (0..size).step_by(PIECE_BYTES as usize) {
            copy.write_all(&self.read(path, start..size.min(start + PIECE_BYTES))?).map_err(failed)?;
        }
        let time = modified.and_then(|millis| UNIX_EPOCH.checked_add(Duration::from_millis(millis.try_into().ok()?)));
        time.map_or(Ok(()), |time| copy.set_modified(time)).map_err(failed)
    }

    pub fn read_all(&self, path: &str, size: u64, limit: u64) -> Result<Bytes> {
        if size > limit {
            return Err(Error::not_read(path, format!("its {size} bytes are over the limit of {limit}")));
        }
        self.read(path, 0..size)
    }
}
