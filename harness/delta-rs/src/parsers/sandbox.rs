//! The kernel's default engine on a store in memory, with no way out of it.
//!
//! That engine fetches a presigned `https` URL itself, past any store, and a log can name one as a sidecar or a
//! deletion vector. So every URL is looked at before the engine gets it.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use async_trait::async_trait;
use bytes::Bytes;
use delta_kernel::schema::SchemaRef;
use delta_kernel::{
    DeltaResult, DeltaResultIteratorStatic, Engine, EngineData, Error, EvaluationHandler, FileDataReadResultIterator,
    FileMeta, FileSlice, JsonHandler, ParquetFooter, ParquetHandler, PredicateRef, StorageHandler, Version,
};
use delta_kernel_engine::DefaultEngineBuilder;
use delta_kernel_engine::executor::TaskExecutor;
use delta_kernel_engine::json::DefaultJsonHandler;
use deltacheck_log::MemoryStorage;
use deltacheck_parsers::{Parsed, ROOT, refusal};
use deltalake::kernel::transaction::TransactionError;
use deltalake::logstore::object_store::memory::InMemory;
use deltalake::logstore::object_store::path::Path;
use deltalake::logstore::object_store::{ObjectStore, ObjectStoreExt};
use deltalake::logstore::{CommitOrBytes, LogStore, LogStoreConfig, LogStoreRef, StorageConfig, logstore_with};
use futures::future::BoxFuture;
use url::Url;
use uuid::Uuid;

pub(super) fn root() -> Url {
    Url::parse(ROOT).expect("it is a URL")
}

fn copy(files: &MemoryStorage) -> Parsed<Arc<InMemory>> {
    let objects = Arc::new(InMemory::new());
    for path in files.paths() {
        let location = Path::parse(format!("table/{path}")).map_err(refusal)?;
        finish(objects.put(&location, files.get(&path).unwrap_or_default().into())).map_err(refusal)?;
    }
    Ok(objects)
}

fn engine(objects: Arc<InMemory>) -> Arc<dyn Engine> {
    Arc::new(Fenced(Arc::new(DefaultEngineBuilder::new(objects).with_task_executor(Arc::new(Inline)).build())))
}

pub(super) fn log_store(files: &MemoryStorage) -> Parsed<LogStoreRef> {
    let objects = copy(files)?;
    let inner = logstore_with(objects.clone(), &root(), StorageConfig::default()).map_err(refusal)?;
    Ok(Arc::new(WithEngine { inner, engine: engine(objects) }))
}

pub(super) fn storage_handler(files: &MemoryStorage) -> Parsed<Arc<dyn StorageHandler>> {
    Ok(engine(copy(files)?).storage_handler())
}

/// Without the rest of the engine, whose counters a fuzzer would have to scan after each input.
pub(super) fn json_handler(files: &MemoryStorage) -> Parsed<impl JsonHandler + use<>> {
    Ok(DefaultJsonHandler::new(copy(files)?, Arc::new(Inline)))
}

/// A store in memory never waits, so its futures need no runtime.
fn finish<T>(task: impl Future<Output = T>) -> T {
    let mut task = pin!(task);
    loop {
        if let Poll::Ready(output) = task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

/// Runs each task where it is given, which spares a change of threads for every read.
struct Inline;

impl TaskExecutor for Inline {
    type Guard<'a> = ();

    fn block_on<T: Future<Output: Send + 'static> + Send + 'static>(&self, task: T) -> T::Output {
        finish(task)
    }

    fn spawn<F: Future<Output = ()> + Send + 'static>(&self, task: F) {
        finish(task);
    }

    fn spawn_blocking<T: FnOnce() -> R + Send + 'static, R: Send + 'static>(
        &self,
        task: T,
    ) -> BoxFuture<'_, DeltaResult<R>> {
        Box::pin(async { Ok(task()) })
    }

    fn enter(&self) {}
}

struct Fenced<T: ?Sized>(Arc<T>);

fn inside(url: &Url) -> DeltaResult<()> {
    if url.scheme() == "memory" { Ok(()) } else { Err(Error::generic("the file lies outside the sandbox")) }
}

fn read_only<T>() -> DeltaResult<T> {
    Err(Error::generic("the sandbox is read-only"))
}

impl<E: Engine> Engine for Fenced<E> {
    fn evaluation_handler(&self) -> Arc<dyn EvaluationHandler> {
        self.0.evaluation_handler()
    }

    fn storage_handler(&self) -> Arc<dyn StorageHandler> {
        Arc::new(Fenced(self.0.storage_handler()))
    }

    /// It reads through the store alone.
    fn json_handler(&self) -> Arc<dyn JsonHandler> {
        self.0.json_handler()
    }

    fn parquet_handler(&self) -> Arc<dyn ParquetHandler> {
        Arc::new(Fenced(self.0.parquet_handler()))
    }
}

impl StorageHandler for Fenced<dyn StorageHandler> {
    fn list_from(&self, path: &Url) -> DeltaResult<Box<dyn Iterator<Item = DeltaResult<FileMeta>>>> {
        inside(path)?;
        self.0.list_from(path)
    }

    fn read_files(&self, files: Vec<FileSlice>) -> DeltaResult<Box<dyn Iterator<Item = DeltaResult<Bytes>>>> {
        files.iter().try_for_each(|(url, _)| inside(url))?;
        self.0.read_files(files)
    }

    fn head(&self, path: &Url) -> DeltaResult<FileMeta> {
        inside(path)?;
        self.0.head(path)
    }

    fn copy_atomic(&self, _: &Url, _: &Url) -> DeltaResult<()> {
        read_only()
    }

    fn put(&self, _: &Url, _: Bytes, _: bool) -> DeltaResult<()> {
        read_only()
    }

    fn delete(&self, _: &Url) -> DeltaResult<()> {
        read_only()
    }
}

impl ParquetHandler for Fenced<dyn ParquetHandler> {
    fn read_parquet_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        predicate: Option<PredicateRef>,
    ) -> DeltaResult<FileDataReadResultIterator> {
        files.iter().try_for_each(|file| inside(&file.location))?;
        self.0.read_parquet_files(files, schema, predicate)
    }

    fn read_parquet_footer(&self, file: &FileMeta) -> DeltaResult<ParquetFooter> {
        inside(&file.location)?;
        self.0.read_parquet_footer(file)
    }

    fn write_parquet_file(&self, _: Url, _: DeltaResultIteratorStatic<Box<dyn EngineData>>) -> DeltaResult<()> {
        read_only()
    }
}

/// The usual log store, but for the engine that it hands out.
struct WithEngine {
    inner: LogStoreRef,
    engine: Arc<dyn Engine>,
}

#[async_trait]
impl LogStore for WithEngine {
    fn engine(&self, _: Option<Uuid>) -> Arc<dyn Engine> {
        self.engine.clone()
    }

    async fn get_latest_version(&self, start: Version) -> deltalake::DeltaResult<Version> {
        deltalake::logstore::get_latest_version(self, start).await
    }

    fn name(&self) -> String {
        self.inner.name()
    }

    async fn read_commit_entry(&self, version: Version) -> deltalake::DeltaResult<Option<Bytes>> {
        self.inner.read_commit_entry(version).await
    }

    async fn write_commit_entry(
        &self,
        version: Version,
        commit: CommitOrBytes,
        id: Uuid,
    ) -> Result<(), TransactionError> {
        self.inner.write_commit_entry(version, commit, id).await
    }

    async fn abort_commit_entry(
        &self,
        version: Version,
        commit: CommitOrBytes,
        id: Uuid,
    ) -> Result<(), TransactionError> {
        self.inner.abort_commit_entry(version, commit, id).await
    }

    fn object_store(&self, id: Option<Uuid>) -> Arc<dyn ObjectStore> {
        self.inner.object_store(id)
    }

    fn root_object_store(&self, id: Option<Uuid>) -> Arc<dyn ObjectStore> {
        self.inner.root_object_store(id)
    }

    fn config(&self) -> &LogStoreConfig {
        self.inner.config()
    }
}
