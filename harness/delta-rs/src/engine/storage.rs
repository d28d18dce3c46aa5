//! The engine's in-memory store, whose modification times can be set, and our own view of it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use async_trait::async_trait;
use bytes::Bytes;
use chrono::{DateTime, Utc};
use deltacheck_log::scratch::Scratch;
use deltacheck_log::{FileInfo, Storage};
use deltalake::logstore::object_store::memory::InMemory;
use deltalake::logstore::object_store::path::Path;
use deltalake::logstore::object_store::{
    CopyOptions, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta, ObjectStore, ObjectStoreExt,
    PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};
use futures::executor::block_on;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use url::Url;

/// The times that stand in for the real ones, by the ETag of an object. A new object gets a new ETag.
#[derive(Clone, Debug, Default)]
struct Times(Arc<Mutex<HashMap<String, DateTime<Utc>>>>);

impl Times {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, DateTime<Utc>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn apply(&self, object: ObjectMeta) -> ObjectMeta {
        let set = object.e_tag.as_ref().and_then(|tag| self.lock().get(tag).copied());
        ObjectMeta { last_modified: set.unwrap_or(object.last_modified), ..object }
    }
}

/// It never waits, so its futures need no runtime.
#[derive(Debug)]
pub(super) struct Memory {
    root: Url,
    objects: InMemory,
    times: Times,
}

impl Memory {
    pub fn new(root: Url) -> Self {
        Self { root, objects: InMemory::new(), times: Times::default() }
    }

    pub fn locate(&self, path: &str) -> io::Result<Path> {
        let folder = if path.starts_with('/') { "" } else { self.root.path() };
        Path::parse(format!("{folder}{path}")).map_err(|error| io::Error::new(io::ErrorKind::NotFound, error))
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.objects.fmt(f)
    }
}

#[async_trait]
impl ObjectStore for Memory {
    async fn put_opts(&self, location: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        self.objects.put_opts(location, payload, options).await
    }

    async fn put_multipart_opts(
        &self,
        location: &Path,
        options: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        self.objects.put_multipart_opts(location, options).await
    }

    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        let result = self.objects.get_opts(location, options).await?;
        Ok(GetResult { meta: self.times.apply(result.meta), ..result })
    }

    fn delete_stream(&self, locations: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        self.objects.delete_stream(locations)
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        let times = self.times.clone();
        self.objects.list(prefix).map_ok(move |object| times.apply(object)).boxed()
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        let listing = self.objects.list_with_delimiter(prefix).await?;
        Ok(ListResult {
            objects: listing.objects.into_iter().map(|object| self.times.apply(object)).collect(),
            ..listing
        })
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        self.objects.copy_opts(from, to, options).await
    }
}

fn info(name: &str, object: &ObjectMeta) -> FileInfo {
    FileInfo { name: name.to_owned(), size: object.size, modified: object.last_modified.timestamp_millis() }
}

impl Storage for Memory {
    fn root(&self) -> &str {
        self.root.as_str()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<FileInfo>> {
        let listing = block_on(self.list_with_delimiter(Some(&self.locate(folder)?)))?;
        Ok(listing.objects.iter().map(|object| info(object.location.filename().unwrap_or_default(), object)).collect())
    }

    fn size(&self, path: &str) -> io::Result<u64> {
        Ok(block_on(self.objects.head(&self.locate(path)?))?.size)
    }

    fn read(&self, path: &str, range: Range<u64>) -> io::Result<Bytes> {
        Ok(block_on(self.objects.get_range(&self.locate(path)?, range))?)
    }
}

impl Scratch for Memory {
    fn walk(&self) -> io::Result<Vec<FileInfo>> {
        let objects: Vec<ObjectMeta> = block_on(ObjectStore::list(self, None).try_collect())?;
        let folder = self.root.path().trim_start_matches('/');
        Ok(objects
            .iter()
            .filter_map(|object| Some(info(object.location.as_ref().strip_prefix(folder)?, object)))
            .collect())
    }

    fn replace(&self, path: &str, bytes: Bytes, modified: i64) -> io::Result<()> {
        let tag = block_on(self.objects.put(&self.locate(path)?, bytes.into()))?.e_tag;
        self.times.lock().extend(tag.zip(DateTime::from_timestamp_millis(modified)));
        Ok(())
    }
}
