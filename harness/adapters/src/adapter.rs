//! A running adapter as an [`Engine`].

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use deltacheck_core::{
    Capability, Commit, Engine, EngineError, EngineInfo, ErrorClass, Metrics, Racer, Reading, Rows, Source,
    TableFormat, Turnstile,
};
use deltacheck_log::scratch::{Scratch, ScratchFolder, ScratchPrefix};
use deltacheck_log::{LocalStorage, Snapshot, Storage, Table, open_storage};
use deltacheck_model::{ChangeRange, DataType, Field, Form, Request, Scan, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::actors::{Actor, Pool};
use crate::rows::{self, Unfit};
use crate::s3::{Endpoint, Markers};
use crate::session::{Session, environment};
use crate::setup::Launch;
use crate::wire::{Expression, Hello, HistoryReply, Ignored, Op, ReadReply, RowsInto, Write, number, time};

/// A running adapter, as an [`Engine`] that reads in one of the adapter's ways. All of those share its process.
pub struct Adapter {
    session: Rc<RefCell<Session>>,
    hello: Arc<Hello>,
    /// A place in the greeting's `other_read_paths`.
    read_path: Option<usize>,
    parent: PathBuf,
    case: CaseState,
    pool: Pool,
    /// Where it is an actor in a race. It must be dropped after `session`.
    actor: Option<Actor>,
}

/// What belongs to one case. Its folders go with it.
#[derive(Default)]
struct CaseState {
    /// Where it has made room for a table of its own.
    room: Option<Box<dyn Any>>,
    /// The table's files, where it lies on a user's store.
    remote: Option<Arc<dyn Storage>>,
    /// For an Iceberg table, the schema that the adapter has given for each version.
    schemas: BTreeMap<u64, Schema>,
    /// The version that each writer was last seen to hold.
    writers: HashMap<String, u64>,
    clones: HashMap<String, TempDir>,
    /// The checkpoint of each streaming reader.
    streams: HashMap<String, TempDir>,
    markers: Markers,
}

impl Adapter {
    /// Starts the program, with all of its files below `folder`. A request that takes longer than `limit` is a hang.
    pub fn start(launch: Launch, folder: &Path, limit: Duration) -> Result<Self, EngineError> {
        let parent = folder.canonicalize().map_err(|error| environment(format!("{}: {error}", folder.display())))?;
        let (session, hello) = Session::start(launch, &parent, limit, None)?;
        Ok(Self::on(Rc::new(RefCell::new(session)), Arc::new(hello), parent, Pool::default()))
    }

    /// Limits the resident memory of the adapter's process and its children, and apart from that of each actor's.
    /// A request during which they take more ends in [`ErrorClass::OutOfMemory`].
    #[must_use]
    pub fn with_memory_limit(self, mebibytes: u64) -> Self {
        self.session.borrow_mut().limit_memory(mebibytes);
        self
    }

    fn on(session: Rc<RefCell<Session>>, hello: Arc<Hello>, parent: PathBuf, pool: Pool) -> Self {
        Self { session, hello, read_path: None, parent, case: CaseState::default(), pool, actor: None }
    }

    /// Another handle on the same process and the same way to read.
    pub fn share(&self) -> Self {
        let handle = Self::on(self.session.clone(), self.hello.clone(), self.parent.clone(), self.pool.clone());
        Self { read_path: self.read_path, ..handle }
    }

    /// Its further ways to read, each named `NAME/PATH`.
    pub fn other_read_paths(&self) -> Vec<Self> {
        (0..self.hello.other_read_paths.len()).map(|place| Self { read_path: Some(place), ..self.share() }).collect()
    }

    /// The capabilities that it declares, `create` and `append` included.
    pub fn capabilities(&self) -> &[String] {
        &self.hello.path(self.read_path).capabilities
    }

    /// The schemes of the stores on which it can keep a table.
    pub fn stores(&self) -> &[String] {
        &self.hello.stores
    }

    /// Sends a request with these fields, besides `id` and `table`, for a test of the adapter itself.
    pub fn send(&self, fields: &serde_json::Value) -> Result<serde_json::Value, EngineError> {
        self.ask(fields)
    }

    /// Ends its input, and returns whether it then exits by itself.
    pub fn exits_when_input_ends(self) -> bool {
        self.session.borrow_mut().exits_when_input_ends()
    }

    fn ask<Reply: DeserializeOwned>(&self, op: &impl Serialize) -> Result<Reply, EngineError> {
        self.session.borrow_mut().ask(None, op)
    }

    fn new_folder(&self, prefix: &str) -> Result<TempDir, EngineError> {
        // With the usual leading dot, Spark would take the folder for a hidden one.
        TempDir::with_prefix_in(prefix, &self.parent)
            .map_err(|error| environment(format!("no new folder in {}: {error}", self.parent.display())))
    }

    /// The table that a step is on, and the writer on it. To an adapter, a clone is just another table.
    fn place<'a>(&self, writer: Option<&'a str>) -> (PathBuf, Option<&'a str>) {
        match writer.and_then(|name| self.case.clones.get(name)) {
            Some(clone) => (clone.path().to_owned(), None),
            None => (self.session.borrow().table().to_owned(), writer),
        }
    }

    fn latest(&self) -> Option<Snapshot> {
        self.snapshot(&self.place(None).0, Source::Latest)
    }

    /// Whether the table is the engine's own Iceberg table, of which we know only what the adapter says.
    fn is_on_iceberg(&self) -> bool {
        self.hello.table_format == TableFormat::Iceberg && self.case.room.is_some()
    }

    fn storage(&self, table: &Path) -> Option<Arc<dyn Storage>> {
        if self.is_on_iceberg() {
            return None;
        }
        self.case.remote.clone().or_else(|| Some(Arc::new(LocalStorage::new(table).ok()?)))
    }

    /// What our own reader makes of a version. It gives the types in a request, and stands in for the fields that a
    /// reply leaves out.
    fn snapshot(&self, table: &Path, source: Source<'_>) -> Option<Snapshot> {
        let table = Table::open(self.storage(table)?).ok()?;
        let version = match source {
            Source::Version(version) => version,
            Source::Time(time) => table.commit_timestamps().ok()?.into_iter().rfind(|(_, own)| *own <= time)?.0,
            _ => table.latest_version(),
        };
        table.snapshot(version).ok()
    }

    /// What the adapter has said of a version of its Iceberg table, or else of the latest.
    fn told_schema(&self, version: Option<u64>) -> Option<&Schema> {
        self.case.schemas.range(..=version.unwrap_or(u64::MAX)).next_back().map(|(_, schema)| schema)
    }

    fn hold_latest(&mut self, writer: &str) {
        let told = self.case.schemas.keys().next_back().copied();
        let latest = told.or_else(|| self.latest().map(|latest| latest.version()));
        self.case.writers.extend(latest.map(|version| (writer.to_owned(), version)));
    }

    fn turn_to_store(&mut self, files: Arc<dyn Storage>) {
        self.session.borrow_mut().turn_to(Path::new(files.root().trim_end_matches('/')));
        self.case = CaseState { remote: Some(files), ..CaseState::default() };
    }

    fn path_name(&self) -> Option<&str> {
        self.read_path.map(|_| self.hello.path(self.read_path).name.as_str())
    }

    /// Where the rows of the next reply go.
    fn rows_into(&self) -> RowsInto<'_> {
        let into = self.session.borrow().file("reply");
        // The rows of an earlier reply must not pass for this one's.
        drop(fs::remove_file(&into));
        RowsInto { into: into.to_string_lossy().into_owned(), read_path: self.path_name() }
    }

    /// The rows of the last reply. `None` for an empty file, which has no names for its columns.
    fn decode(&self, op: &str, schema: &Schema) -> Result<Option<Rows>, EngineError> {
        let session = self.session.borrow();
        let file = fs::File::open(session.file("reply")).map_err(|error| Unfit::File(error.to_string()));
        let rows = file.and_then(|file| rows::decode(file, schema, &self.hello.path(self.read_path).losses));
        rows.map_err(|unfit| match unfit {
            Unfit::File(cause) => session.breach(op, format!("the file `into`: {cause}")),
            Unfit::Value(cause) => EngineError::new(ErrorClass::Other, cause),
        })
    }

    /// For rows with the latest version's columns, and `more`.
    fn ask_for_latest_rows(&self, name: &str, op: &Op<'_>, more: &[Field]) -> Result<Rows, EngineError> {
        let mut schema = self.latest().map(|latest| latest.schema().clone()).unwrap_or_default();
        schema.fields.extend_from_slice(more);
        self.ask::<Ignored>(op)?;
        Ok(self.decode(name, &schema)?.unwrap_or(Rows { columns: schema.names(), rows: Vec::new() }))
    }
}

impl Engine for Adapter {
    fn info(&self) -> EngineInfo {
        let mut info = self.hello.info(self.read_path);
        if self.session.borrow().store().is_some() {
            info.capabilities.retain(|capability| !Capability::OF_LOCAL_TABLES.contains(capability));
            // A form may take the table for a folder.
            info.forms.clear();
        }
        info
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        let store = self.session.borrow().store().map(str::to_owned);
        if let Some(url) = store {
            let prefix =
                ScratchPrefix::below(&url).map_err(|cause| environment(format!("no table below {url}: {cause}")))?;
            self.turn_to_store(prefix.files());
            self.case.room = Some(Box::new(prefix));
            return Ok(());
        }
        let table = self.new_folder("table-")?;
        let mut folder = table.path().to_owned();
        folder.extend(self.session.borrow().form.get("folder"));
        fs::create_dir_all(&folder).map_err(|error| environment(format!("{}: {error}", folder.display())))?;
        self.attach(&folder)?;
        self.case.room = Some(Box::new(table));
        Ok(())
    }

    fn attach(&mut self, folder: &Path) -> Result<(), EngineError> {
        self.case = CaseState::default();
        self.session.borrow_mut().turn_to(folder);
        Ok(())
    }

    fn attach_url(&mut self, url: &str) -> Result<(), EngineError> {
        open_storage(url).map(|files| self.turn_to_store(files)).map_err(environment)
    }

    fn refresh(&mut self) -> Result<(), EngineError> {
        self.ask(&Op::Refresh).map(|_: Ignored| ())
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.ask::<Ignored>(&Op::Open { writer })?;
        self.hold_latest(writer);
        Ok(())
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        let file = self.session.borrow().file("request");
        if let Some(batch) = request.rows() {
            rows::encode(batch, self.hello.rows_format, &file)
                .map_err(|error| environment(format!("cannot write rows to {}: {error}", file.display())))?;
        }
        let ((table, writer), file) = (self.place(writer), file.to_string_lossy());
        let held = writer.and_then(|writer| self.case.writers.get(writer).copied());
        let write = Box::new(Write::new(request, &file, self.told_schema(held)));
        let metrics: Metrics = self.session.borrow_mut().ask(Some(&table), &Op::Write { writer, write })?;
        let is_counted = matches!(request, Request::Append(_) | Request::Overwrite(_) | Request::Delete { .. });
        if self.is_on_iceberg() && is_counted && metrics.files_added.and(metrics.bytes_added).is_none() {
            let cause = "a write to an Iceberg table needs its `files_added` and `bytes_added`";
            return Err(self.session.borrow().breach("append`, `overwrite` or `delete", cause));
        }
        writer.into_iter().for_each(|writer| self.hold_latest(writer));
        Ok(metrics)
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let (table, writer) = self.place(if let Source::Writer(writer) = source { Some(writer) } else { None });
        let held = writer.and_then(|writer| self.case.writers.get(writer));
        let mut expected = match &self.actor {
            Some(actor) => actor.table.clone(),
            None => self.snapshot(&table, held.map_or(source, |version| Source::Version(*version))),
        };
        let version = if let Source::Version(version) = source { Some(version) } else { None };
        let schema = expected.as_ref().map(Snapshot::schema).or(self.told_schema(version.or(held.copied())));
        let schema = schema.cloned().unwrap_or_default();
        let op = Op::Read {
            rows: self.rows_into(),
            writer,
            version,
            time: if let Source::Time(time) = source { Some(time) } else { None },
            columns: scan.columns.as_deref(),
            filter: scan.predicate.as_ref().map(|filter| Expression::typed(filter, &schema)),
        };
        let reply: ReadReply = self.session.borrow_mut().ask(Some(&table), &op)?;
        // A writer is taken to hold the latest version after a write, but one that committed nothing may have stayed.
        if let Some(own) = reply.version.filter(|own| held.is_some_and(|held| held != own)) {
            expected = self.snapshot(&table, Source::Version(own)).or(expected);
        }
        let breach = |cause: String| self.session.borrow().breach("read", cause);
        if let Some(field) = reply.missing_field().filter(|_| self.is_on_iceberg()) {
            return Err(breach(format!("the read of an Iceberg table needs its `{field}`")));
        }
        let version = match (reply.version, writer) {
            (Some(version), _) => version,
            _ if writer.is_some() => return Err(breach("the read of a writer needs its `version`".to_owned())),
            _ if self.actor.is_some() => Reading::UNTOLD,
            _ => version.or(expected.as_ref().map(Snapshot::version)).unwrap_or_default(),
        };
        let (table_id, definition) = reply.metadata(expected.as_ref()).map_err(breach)?;
        let rows = self.decode("read", expected.as_ref().map_or(&definition.schema, Snapshot::schema))?;
        if self.is_on_iceberg() {
            self.case.schemas.insert(version, definition.schema.clone());
        }
        self.case.writers.extend(writer.map(|writer| (writer.to_owned(), version)));
        let asked = || scan.columns.clone().unwrap_or_else(|| definition.schema.names());
        let Rows { columns, rows } = rows.unwrap_or_else(|| Rows { columns: asked(), rows: Vec::new() });
        Ok(Reading { version, table_id, definition, columns, rows })
    }

    fn changes(&mut self, range: &ChangeRange) -> Result<Rows, EngineError> {
        let more =
            [Field::nullable("_change_type", DataType::String), Field::nullable("_commit_version", DataType::Long)];
        let (rows, from, from_time) = (self.rows_into(), number(&range.from), time(&range.from));
        let (to, to_time) = (range.to.as_ref().and_then(number), range.to.as_ref().and_then(time));
        self.ask_for_latest_rows("changes", &Op::Changes { rows, from, from_time, to, to_time }, &more)
    }

    fn history(&mut self) -> Result<Vec<Commit>, EngineError> {
        self.ask(&Op::History { read_path: self.path_name() }).map(|reply: HistoryReply| reply.commits)
    }

    fn stream(&mut self, reader: &str) -> Result<Rows, EngineError> {
        let checkpoint = self.case.streams.remove(reader).map_or_else(|| self.new_folder("stream-"), Ok)?;
        let folder = checkpoint.path().to_string_lossy().into_owned();
        self.case.streams.insert(reader.to_owned(), checkpoint);
        self.ask_for_latest_rows("stream", &Op::Stream { rows: self.rows_into(), checkpoint: &folder }, &[])
    }

    fn clone_table(&mut self, name: &str, deep: bool) -> Result<(), EngineError> {
        let target = self.new_folder("clone-")?;
        self.ask::<Ignored>(&Op::Clone { target: &target.path().to_string_lossy(), deep })?;
        self.case.clones.insert(name.to_owned(), target);
        Ok(())
    }

    fn racer(&mut self, turnstile: Turnstile) -> Result<Racer, EngineError> {
        // An actor may work through the first process, which has to be running for that.
        self.refresh()?;
        let (folder, table) = (self.place(None).0, self.latest());
        let endpoint = Endpoint::start(&folder, self.case.markers.clone(), Some(turnstile))
            .map_err(|error| environment(format!("no S3 endpoint on loopback: {error}")))?;
        let (hello, parent, pool) = (self.hello.clone(), self.parent.clone(), self.pool.clone());
        let (idle, twin) = (pool.take(), self.session.borrow().twin(&parent));
        Ok(Box::new(move || {
            let mut session = idle.map_or_else(twin, Ok)?;
            session.turn_to(&folder);
            session.s3 = Some((endpoint.table_url(), endpoint.address()));
            let session = Rc::new(RefCell::new(session));
            let actor = Some(Actor { pool: pool.clone(), session: Some(session.clone()), table, _endpoint: endpoint });
            Ok(Box::new(Self { actor, ..Self::on(session, hello, parent, pool) }))
        }))
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        self.storage(self.session.borrow().table())
    }

    fn scratch(&self) -> Option<Arc<dyn Scratch>> {
        self.case.room.as_ref().filter(|_| self.case.remote.is_none() && !self.is_on_iceberg())?;
        Some(Arc::new(ScratchFolder::new(self.session.borrow().table()).ok()?))
    }

    fn limits_its_own_time(&self) -> bool {
        true
    }

    fn set_form(&mut self, form: &Form) {
        self.session.borrow_mut().form = form.clone();
    }

    fn set_time_factor(&mut self, time_factor: u32) {
        self.session.borrow_mut().time_factor = time_factor;
    }
}
