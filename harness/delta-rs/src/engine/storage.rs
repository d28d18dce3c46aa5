//! The engine's in-memory store, as our own reader sees it.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use deltacheck_log::{FileInfo, Storage};
use deltalake::logstore::object_store::{ObjectStore, ObjectStoreExt, path::Path};
use futures::executor::block_on;
use url::Url;

/// The store never waits, so its futures need no runtime.
pub(super) struct InMemoryFiles {
    pub root: Url,
    pub objects: Arc<dyn ObjectStore>,
}

impl InMemoryFiles {
    fn locate(&self, path: &str) -> io::Result<Path> {
        let folder = if path.starts_with('/') { "" } else { self.root.path() };
        Path::parse(format!("{folder}{path}")).map_err(|error| io::Error::new(io::ErrorKind::NotFound, error))
    }
}

impl Storage for InMemoryFiles {
    fn root(&self) -> &str {
        self.root.as_str()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<FileInfo>> {
        let listing = block_on(self.objects.list_with_delimiter(Some(&self.locate(folder)?)))?;
        let files = listing.objects.iter().map(|object| FileInfo {
            name: object.location.filename().unwrap_or_default().to_owned(),
            size: object.size,
            modified: object.last_modified.timestamp_millis(),
        });
        Ok(files.collect())
    }

    fn size(&self, path: &str) -> io::Result<u64> {
        Ok(block_on(self.objects.head(&self.locate(path)?))?.size)
    }

    fn read(&self, path: &str, range: Range<u64>) -> io::Result<Bytes> {
        Ok(block_on(self.objects.get_range(&self.locate(path)?, range))?)
    }
}
