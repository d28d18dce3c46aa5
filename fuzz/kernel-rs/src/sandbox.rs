//! The kernel's default engine on a store in memory, with no way out of it.
//!
//! That engine fetches a presigned `https` URL itself, past any store, and a log can name one as a sidecar or a
//! deletion vector. So every URL is looked at before the engine gets it.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use delta_kernel::object_store::ObjectStoreExt;
use delta_kernel::object_store::memory::InMemory;
use delta_kernel::object_store::path::Path;
use delta_kernel::schema::SchemaRef;
use delta_kernel::{
    Engine, EngineData, EvaluationHandler, FileDataReadResultIterator, FileMeta, FileSize, FileSlice, JsonHandler,
    KernelError, KernelResult, KernelResultIteratorStatic, ParquetFooter, ParquetHandler, PredicateRef, StorageHandler,
};
use delta_kernel_default_engine::DefaultEngineBuilder;
use delta_kernel_default_engine::executor::TaskExecutor;
use delta_kernel_default_engine::json::DefaultJsonHandler;
use deltacheck_log::MemoryStorage;
use deltacheck_parsers::{Parsed, ROOT, refusal};
use futures::future::BoxFuture;
use url::Url;

pub fn root() -> Url {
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

pub fn engine(files: &MemoryStorage) -> Parsed<Arc<dyn Engine>> {
    let engine = DefaultEngineBuilder::new(copy(files)?).with_task_executor(Arc::new(Inline)).build();
    Ok(Arc::new(Fenced(Arc::new(engine))))
}

/// Without the rest of the engine, whose counters a fuzzer would have to scan after each input.
pub fn json_handler(files: &MemoryStorage) -> Parsed<impl JsonHandler + use<>> {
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
    ) -> BoxFuture<'_, KernelResult<R>> {
        Box::pin(async { Ok(task()) })
    }

    fn enter(&self) {}
}

/// The calls that take a cancellation token fall back on those below.
struct Fenced<T: ?Sized>(Arc<T>);

fn inside(url: &Url) -> KernelResult<()> {
    if url.scheme() == "memory" { Ok(()) } else { Err(KernelError::generic("the file lies outside the sandbox")) }
}

fn read_only<T>() -> KernelResult<T> {
    Err(KernelError::generic("the sandbox is read-only"))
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
    fn list_from(&self, path: &Url) -> KernelResult<KernelResultIteratorStatic<FileMeta>> {
        inside(path)?;
        self.0.list_from(path)
    }

    fn read_files(&self, files: Vec<FileSlice>) -> KernelResult<KernelResultIteratorStatic<Bytes>> {
        files.iter().try_for_each(|(url, _)| inside(url))?;
        self.0.read_files(files)
    }

    fn head(&self, path: &Url) -> KernelResult<FileMeta> {
        inside(path)?;
        self.0.head(path)
    }

    fn copy_atomic(&self, _: &Url, _: &Url) -> KernelResult<()> {
        read_only()
    }

    fn put(&self, _: &Url, _: Bytes, _: bool) -> KernelResult<()> {
        read_only()
    }

    fn delete(&self, _: &Url) -> KernelResult<()> {
        read_only()
    }
}

impl ParquetHandler for Fenced<dyn ParquetHandler> {
    fn read_parquet_files(
        &self,
        files: &[FileMeta],
        schema: SchemaRef,
        predicate: Option<PredicateRef>,
    ) -> KernelResult<FileDataReadResultIterator> {
        files.iter().try_for_each(|file| inside(&file.location))?;
        self.0.read_parquet_files(files, schema, predicate)
    }

    fn read_parquet_footer(&self, file: &FileMeta) -> KernelResult<ParquetFooter> {
        inside(&file.location)?;
        self.0.read_parquet_footer(file)
    }

    fn write_parquet_file(&self, _: Url, _: KernelResultIteratorStatic<Box<dyn EngineData>>) -> KernelResult<FileSize> {
        read_only()
    }
}
