//! The store of one actor in a race.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use deltacheck_core::{Turnstile, Verb};
use deltalake::logstore::object_store::path::Path;
use deltalake::logstore::object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta, ObjectStore, ObjectStoreExt,
    PutMultipartOptions, PutOptions, PutPayload, PutResult, Result, UploadPart,
};
use futures::executor::block_on;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};

#[derive(Clone)]
pub(super) struct Gated {
    pub inner: Arc<dyn ObjectStore>,
    pub turnstile: Turnstile,
}

impl Gated {
    /// It blocks the thread, which is the actor's own. A task that yielded in the middle of a call could not be sure to
    /// run again while another one of that thread waits at the gate.
    fn pass<T>(&self, verb: Verb, path: Option<&Path>, call: impl Future<Output = Result<T>>) -> Result<T> {
        let call = || block_on(tokio::task::unconstrained(call));
        let reply = self.turnstile.pass(verb, path.map_or("", Path::as_ref), call);
        reply.map_err(|fault| Error::Generic { store: "gated", source: fault.into() })?
    }
}

impl fmt::Display for Gated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl fmt::Debug for Gated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gated({})", self.inner)
    }
}

#[async_trait]
impl ObjectStore for Gated {
    async fn put_opts(&self, location: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        self.pass(Verb::Write, Some(location), self.inner.put_opts(location, payload, options))
    }

    async fn put_multipart_opts(
        &self,
        location: &Path,
        options: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        let parts = self.inner.put_multipart_opts(location, options).await?;
        Ok(Box::new(Upload { store: self.clone(), location: location.clone(), parts }))
    }

    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        self.pass(Verb::Read, Some(location), self.inner.get_opts(location, options))
    }

    fn delete_stream(&self, locations: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        let store = self.clone();
        let delete = move |path: Path| store.pass(Verb::Delete, Some(&path), store.inner.delete(&path)).map(|()| path);
        locations.map(move |path| delete(path?)).boxed()
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        let (store, prefix) = (self.clone(), prefix.cloned());
        let listing = async move {
            let all = async { store.inner.list(prefix.as_ref()).try_collect::<Vec<_>>().await };
            store.pass(Verb::List, prefix.as_ref(), all).map(|all| stream::iter(all).map(Ok))
        };
        stream::once(listing).try_flatten().boxed()
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.pass(Verb::List, prefix, self.inner.list_with_delimiter(prefix))
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> Result<()> {
        self.pass(Verb::Write, Some(to), self.inner.copy_opts(from, to, options))
    }
}

/// Nobody sees its parts, so only its completion is a call.
#[derive(Debug)]
struct Upload {
    store: Gated,
    location: Path,
    parts: Box<dyn MultipartUpload>,
}

#[async_trait]
impl MultipartUpload for Upload {
    fn put_part(&mut self, data: PutPayload) -> UploadPart {
        self.parts.put_part(data)
    }

    async fn complete(&mut self) -> Result<PutResult> {
        self.store.pass(Verb::Write, Some(&self.location), self.parts.complete())
    }

    async fn abort(&mut self) -> Result<()> {
        self.parts.abort().await
    }
}
