//! A store in memory in which a test steps in at one put.

use std::fmt;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use deltalake::logstore::object_store::memory::InMemory;
use deltalake::logstore::object_store::path::Path;
use deltalake::logstore::object_store::*;
use deltalake::{DeltaTable, DeltaTableBuilder};
use futures::future::BoxFuture;
use futures::stream::BoxStream;

/// It runs before the put, which fails if it does.
type Meddler = BoxFuture<'static, Result<()>>;

#[derive(Default)]
pub struct Meddling {
    inner: InMemory,
    next: Mutex<Option<(&'static str, Meddler)>>,
}

impl Meddling {
    /// A handle that has loaded nothing.
    pub fn table(self: &Arc<Self>) -> DeltaTable {
        let url = url::Url::parse("memory:///").unwrap();
        DeltaTableBuilder::from_url(url.clone()).unwrap().with_storage_backend(self.clone(), url).build().unwrap()
    }

    /// Before the next put of a file whose name has this ending.
    pub fn before(&self, ending: &'static str, meddler: impl Future<Output = Result<()>> + Send + 'static) {
        *self.next.lock().unwrap() = Some((ending, Box::pin(meddler)));
    }

    pub fn fail(&self, ending: &'static str) {
        self.before(ending, async { Err(Error::Generic { store: "test", source: "it fails".into() }) });
    }
}

impl fmt::Display for Meddling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Meddling")
    }
}

impl fmt::Debug for Meddling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[async_trait]
impl ObjectStore for Meddling {
    async fn put_opts(&self, location: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        let meddler = self.next.lock().unwrap().take_if(|(ending, _)| location.as_ref().ends_with(*ending));
        if let Some((_, meddler)) = meddler {
            meddler.await?;
        }
        self.inner.put_opts(location, payload, options).await
    }

    async fn put_multipart_opts(&self, at: &Path, options: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        self.inner.put_multipart_opts(at, options).await
    }

    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        self.inner.get_opts(location, options).await
    }

    fn delete_stream(&self, locations: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        self.inner.delete_stream(locations)
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.inner.list(prefix)
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.inner.list_with_delimiter(prefix).await
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        self.inner.copy_opts(from, to, options).await
    }
}
