//! The `deltalake` crate as an [`Engine`].

mod alter;
mod arrays;
mod dialect;
mod forms;
mod gated;
mod insert;
mod latest;
mod read;
mod storage;
mod time;
mod types;
mod write;

use std::any::Any;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deltacheck_core::{
    Capability, Commit, Engine, EngineError, EngineInfo, ErrorClass, Metrics, Racer, Reading, Rows, Source, Turnstile,
};
use deltacheck_log::scratch::{Scratch, ScratchFolder, ScratchPrefix};
use deltacheck_log::{Storage, open_storage, store_settings, without_secrets};
use deltacheck_model::{ChangeRange, Form, Request, Scan};
use deltalake::datafusion::prelude::SessionContext;
use deltalake::delta_datafusion::DeltaSessionContext;
use deltalake::kernel::transaction::{CommitConflictError, TransactionError};
use deltalake::logstore::object_store::local::LocalFileSystem;
use deltalake::logstore::object_store::path::Path as Key;
use deltalake::logstore::object_store::prefix::PrefixStore;
use deltalake::logstore::object_store::{ObjectStore, parse_url_opts};
use deltalake::{DeltaResult, DeltaTable, DeltaTableBuilder, DeltaTableError};
use hdfs_native_object_store::HdfsObjectStoreBuilder;
use tempfile::TempDir;
use time::instant;
use tokio::runtime::Runtime;
use url::Url;

/// Its OPTIMIZE takes a list of comparisons, and its assignments are a map. The rest it has no API for, or refuses.
const LACKING: [Capability; 16] = [
    Capability::OptimizeAnyFilter,
    Capability::RepeatedAssignment,
    Capability::Stream,
    Capability::RenameColumn,
    Capability::DropColumn,
    Capability::MoveColumn,
    Capability::UnsetProperties,
    Capability::TypeWidening,
    Capability::MappedMaintenance,
    Capability::DefaultColumns,
    Capability::IdentityColumns,
    Capability::RowTracking,
    Capability::Clustering,
    Capability::InCommitTimestamps,
    Capability::ShallowClone,
    Capability::DeepClone,
];

/// Where the tables of cases live.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Store {
    /// In this process.
    Memory,
    /// Each in a temporary folder of its own, inside this one.
    Folder(PathBuf),
    /// Each under a new prefix below this `s3`, `az`, `gs` or `hdfs` URL, with credentials from the environment.
    Remote(String),
}

/// The Rust crate `deltalake` as an [`Engine`].
pub struct DeltaRs {
    runtime: Runtime,
    store: Store,
    place: Place,
    form: Form,
}

/// One case's table, and what is open on it.
struct Place {
    url: Url,
    objects: Arc<dyn ObjectStore>,
    /// A session never replaces a store that is registered with it, so each case has its own.
    session: SessionContext,
    /// Builders never refresh a loaded table, so a handle is a writer with its own snapshot.
    writers: HashMap<String, DeltaTable>,
    files: Arc<dyn Storage>,
    /// The same files, where deltacheck can change them.
    scratch: Option<Arc<dyn Scratch>>,
    latest: Option<latest::Latest>,
    /// Deleted with the place.
    _room: Option<Box<dyn Any>>,
}

fn environment(cause: impl ToString) -> EngineError {
    EngineError::new(ErrorClass::Environment, without_secrets(&cause.to_string()))
}

fn session(partitions: u8) -> DeltaResult<SessionContext> {
    let overrides = HashMap::from([("datafusion.execution.target_partitions".to_owned(), partitions.to_string())]);
    Ok(DeltaSessionContext::new_with_session_overrides(&overrides)?.into_inner())
}

impl DeltaRs {
    /// An engine that keeps its tables in `store`.
    pub fn new(store: Store) -> Result<Self, EngineError> {
        Self::at(Place::new(&store)?, store)
    }

    fn at(place: Place, store: Store) -> Result<Self, EngineError> {
        // On a current-thread runtime, each kernel call would start a thread and a runtime of its own.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        Ok(Self { runtime: runtime.map_err(environment)?, place, store, form: Form::default() })
    }
}

impl Place {
    fn new(store: &Store) -> Result<Self, EngineError> {
        match store {
            Store::Folder(parent) => Self::in_new_folder(parent),
            Store::Remote(url) => {
                Self::below(url).map_err(|cause| environment(format!("no table below {url}: {cause}")))
            }
            Store::Memory => {
                let url = Url::parse("memory:///t/").map_err(environment)?;
                let memory = Arc::new(storage::Memory::new(url.clone()));
                let latest = Some(latest::Latest::new(memory.clone()).map_err(environment)?);
                Ok(Self { scratch: Some(memory.clone()), latest, ..Self::at(url, memory.clone(), memory)? })
            }
        }
    }

    fn below(url: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let prefix = ScratchPrefix::below(url)?;
        let place = Self::on_store(prefix.files())?;
        Ok(Self { _room: Some(Box::new(prefix)), ..place })
    }

    /// The crate takes the store as it would one in memory, and so commits by a conditional put.
    fn on_store(files: Arc<dyn Storage>) -> Result<Self, Box<dyn std::error::Error>> {
        let url = Url::parse(files.root())?;
        let (store, path): (Box<dyn ObjectStore>, _) = if url.scheme() == "hdfs" {
            let cluster = url.has_host().then(|| &url[..url::Position::BeforePath]);
            let builder = cluster.into_iter().fold(HdfsObjectStoreBuilder::new(), HdfsObjectStoreBuilder::with_url);
            (Box::new(builder.build()?), Key::from_url_path(url.path())?)
        } else {
            parse_url_opts(&url, store_settings())?
        };
        Ok(Self::at(Url::parse("memory:///")?, Arc::new(PrefixStore::new(store, path)), files)?)
    }

    fn in_new_folder(parent: &Path) -> Result<Self, EngineError> {
        let failed =
            |cause: std::io::Error| environment(format!("no folder for a table in {}: {cause}", parent.display()));
        let folder = TempDir::with_prefix_in("table-", parent).map_err(failed)?;
        let place = Self::in_folder(&folder.path().canonicalize().map_err(failed)?)?;
        Ok(Self { _room: Some(Box::new(folder)), ..place })
    }

    fn in_folder(folder: &Path) -> Result<Self, EngineError> {
        let url = Url::from_directory_path(folder).map_err(|()| environment("the folder has no URL"))?;
        let files = Arc::new(ScratchFolder::new(folder).map_err(environment)?);
        Ok(Self { scratch: Some(files.clone()), ..Self::at(url, Arc::new(LocalFileSystem::new()), files)? })
    }

    fn at(url: Url, objects: Arc<dyn ObjectStore>, files: Arc<dyn Storage>) -> Result<Self, EngineError> {
        let session = session(1).map_err(environment)?;
        Ok(Self { url, objects, session, writers: HashMap::new(), files, scratch: None, latest: None, _room: None })
    }

    /// The plans of the usual session have one partition, so that a case gives the same result on any machine.
    fn session_for(&self, form: &Form) -> DeltaResult<SessionContext> {
        match form.get("via") {
            Some("parallel") => session(4),
            _ => Ok(self.session.clone()),
        }
    }

    fn builder(&self) -> DeltaResult<DeltaTableBuilder> {
        Ok(DeltaTableBuilder::from_url(self.url.clone())?.with_storage_backend(self.objects.clone(), self.url.clone()))
    }

    async fn load(&self, source: Source<'_>) -> DeltaResult<DeltaTable> {
        match source {
            Source::Writer(writer) => self.writers.get(writer).cloned().ok_or(DeltaTableError::NotInitialized),
            Source::Version(version) => self.builder()?.with_version(version).load().await,
            Source::Time(millis) => self.builder()?.with_timestamp(instant(millis)?).load().await,
            _ => match &self.latest {
                Some(latest) => latest.load(self.builder()?).await,
                None => self.builder()?.load().await,
            },
        }
    }
}

impl Engine for DeltaRs {
    fn info(&self) -> EngineInfo {
        let mut info = EngineInfo::able_to_do_all("delta-rs", crate::VERSION);
        info.capabilities.retain(|capability| !LACKING.contains(capability));
        info.capabilities.extend([Capability::Races, Capability::CommonFunctions, Capability::ReplaceTable]);
        info.forms = forms::declared();
        if matches!(self.store, Store::Remote(_)) {
            info.capabilities.retain(|capability| !Capability::OF_LOCAL_TABLES.contains(capability));
        }
        info
    }

    fn set_form(&mut self, form: &Form) {
        self.form = form.clone();
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        self.place = Place::new(&self.store)?;
        Ok(())
    }

    fn attach(&mut self, folder: &Path) -> Result<(), EngineError> {
        self.place = Place::in_folder(folder)?;
        Ok(())
    }

    fn attach_url(&mut self, url: &str) -> Result<(), EngineError> {
        self.place = Place::on_store(open_storage(url).map_err(environment)?).map_err(environment)?;
        Ok(())
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        let table = self.runtime.block_on(self.place.load(Source::Latest)).map_err(classify)?;
        self.place.writers.insert(writer.to_owned(), table);
        Ok(())
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        let written = self.runtime.block_on(async {
            let table = match request {
                Request::Create(_) | Request::Convert { .. } => self.place.builder()?.build()?,
                _ => self.place.load(writer.map_or(Source::Latest, Source::Writer)).await?,
            };
            write::write(&self.place.session_for(&self.form)?, table, request, &self.form).await
        });
        if written.is_err() {
            // Lets the tasks that it abandoned wind down, so that a panic in one is put down to this step.
            drop(self.runtime.block_on(self.runtime.spawn(tokio::task::yield_now())));
        }
        let (table, metrics) = written.map_err(classify)?;
        self.place.writers.extend(writer.map(|writer| (writer.to_owned(), table)));
        Ok(metrics)
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let reading = async {
            let (session, table) = (self.place.session_for(&self.form)?, self.place.load(source).await?);
            read::read(&session, &table, scan, &self.form).await
        };
        self.runtime.block_on(reading).map_err(classify)
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        Some(self.place.files.clone())
    }

    fn scratch(&self) -> Option<Arc<dyn Scratch>> {
        self.place.scratch.clone()
    }

    fn changes(&mut self, range: &ChangeRange) -> Result<Rows, EngineError> {
        let rows = async { read::changes(&self.place.session, self.place.load(Source::Latest).await?, range).await };
        self.runtime.block_on(rows).map_err(classify)
    }

    fn history(&mut self) -> Result<Vec<Commit>, EngineError> {
        let commits = async { read::history(&self.place.load(Source::Latest).await?, self.form.number("limit")).await };
        self.runtime.block_on(commits).map_err(classify)
    }

    fn racer(&mut self, turnstile: Turnstile) -> Result<Racer, EngineError> {
        let objects = Arc::new(gated::Gated { inner: self.place.objects.clone(), turnstile });
        let (url, files, store) = (self.place.url.clone(), self.place.files.clone(), self.store.clone());
        Ok(Box::new(move || Ok(Box::new(Self::at(Place::at(url, objects, files)?, store)?))))
    }
}

fn classify(error: DeltaTableError) -> EngineError {
    let message = error.to_string();
    let class = match error {
        // The check for conflicts has itself failed, which says nothing about the other writer.
        DeltaTableError::Transaction {
            source:
                TransactionError::CommitConflict(
                    CommitConflictError::Predicate { .. } | CommitConflictError::CorruptedState { .. },
                ),
        } => ErrorClass::Other,
        // RESTORE does not try again when its version is taken.
        DeltaTableError::Transaction {
            source: TransactionError::CommitConflict(_) | TransactionError::MaxCommitAttempts(_),
        } => ErrorClass::Conflict,
        DeltaTableError::Transaction { source: TransactionError::UnsupportedTableFeatures(_) } => {
            ErrorClass::Unsupported
        }
        // A scan wraps that error in others.
        _ if message.contains("Unsupported table features required") => ErrorClass::Unsupported,
        // Errors of the file system arrive as text, from deep inside other errors.
        _ if ["No space left on device", "Too many open files"].iter().any(|cause| message.contains(cause)) => {
            ErrorClass::Environment
        }
        _ => ErrorClass::Other,
    };
    EngineError { class, message }
}
