//! A running adapter as an [`Engine`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use deltacheck_core::{
    Commit, Engine, EngineError, EngineInfo, ErrorClass, Metrics, Racer, Reading, Rows, Source, Turnstile,
};
use deltacheck_log::scratch::{Scratch, ScratchFolder};
use deltacheck_log::{LocalStorage, Snapshot, Storage, Table};
use deltacheck_model::{Batch, ChangeRange, DataType, Field, Request, Scan, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::crew::{Crew, Shift};
use crate::rows::{self, Unfit};
use crate::s3::Endpoint;
use crate::session::{Session, environment};
use crate::setup::Launch;
use crate::wire::{self, Hello, HistoryReply, Ignored, ReadReply};

/// One way of reading of one adapter. All of them share its process.
pub struct Adapter {
    session: Rc<RefCell<Session>>,
    hello: Arc<Hello>,
    /// A place in the greeting's `other_read_paths`.
    read_path: Option<usize>,
    parent: PathBuf,
    case: CaseState,
    crew: Crew,
    /// Where it is an actor in a race. It must be dropped after `session`.
    shift: Option<Shift>,
}

/// What belongs to one case. Its folders go with it.
#[derive(Default)]
struct CaseState {
    /// Where it has made room for a table of its own.
    table: Option<TempDir>,
    /// The version that each writer was last seen to hold.
    writers: HashMap<String, u64>,
    clones: HashMap<String, TempDir>,
    /// The checkpoint of each streaming reader.
    streams: HashMap<String, TempDir>,
}

impl Adapter {
    /// Starts the program, with all of its files below `folder`. A request that takes longer than `limit` is a hang.
    pub fn start(launch: Launch, folder: &Path, limit: Duration) -> Result<Self, EngineError> {
        let parent = folder.canonicalize().map_err(|error| environment(format!("{}: {error}", folder.display())))?;
        let (session, hello) = Session::start(launch, &parent, limit, None)?;
        Ok(Self::on(Rc::new(RefCell::new(session)), Arc::new(hello), parent, Crew::default()))
    }

    fn on(session: Rc<RefCell<Session>>, hello: Arc<Hello>, parent: PathBuf, crew: Crew) -> Self {
        Self { session, hello, read_path: None, parent, case: CaseState::default(), crew, shift: None }
    }

    /// Another handle on the same process and the same way to read.
    pub fn share(&self) -> Self {
        let handle = Self::on(self.session.clone(), self.hello.clone(), self.parent.clone(), self.crew.clone());
        Self { read_path: self.read_path, ..handle }
    }

    /// Its further ways to read, each named `NAME/PATH`.
    pub fn other_read_paths(&self) -> Vec<Self> {
        (0..self.hello.other_read_paths.len()).map(|place| Self { read_path: Some(place), ..self.share() }).collect()
    }

    /// As it named them, `create` and `append` included.
    pub fn capabilities(&self) -> &[String] {
        &self.hello.path(self.read_path).capabilities
    }

    /// Sends a request just as it is, for a test of the adapter itself.
    pub fn send(&self, op: &str, fields: Json) -> Result<Json, EngineError> {
        self.ask(op, fields)
    }

    /// Ends its input, and returns whether it then exits by itself.
    pub fn exits_when_told(self) -> bool {
        self.session.borrow_mut().exits_when_told()
    }

    fn ask<Reply: DeserializeOwned>(&self, op: &str, fields: Json) -> Result<Reply, EngineError> {
        self.session.borrow_mut().ask(op, fields)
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
        snapshot(&self.place(None).0, Source::Latest)
    }

    fn path_name(&self) -> Json {
        json!(self.read_path.map(|_| &self.hello.path(self.read_path).name))
    }

    /// Sends a request whose answer is a file of rows, and returns that too.
    fn ask_for_file(&self, op: &str, mut request: Json) -> Result<(ReadReply, Vec<u8>), EngineError> {
        request["read_path"] = self.path_name();
        let session = &mut *self.session.borrow_mut();
        let into = session.file("reply");
        // The rows of an earlier reply must not pass for this one's.
        drop(fs::remove_file(&into));
        request["into"] = into.to_string_lossy().into();
        let reply = session.ask(op, request)?;
        let bytes = fs::read(&into).map_err(|error| session.breach(op, format!("the file `into`: {error}")))?;
        Ok((reply, bytes))
    }

    /// `None` for an empty file, which has no names for its columns.
    fn decode(&self, op: &str, file: Vec<u8>, schema: &Schema) -> Result<Option<Rows>, EngineError> {
        rows::decode(file, schema, &self.hello.path(self.read_path).losses).map_err(|unfit| match unfit {
            Unfit::File(cause) => self.session.borrow().breach(op, format!("the file `into`: {cause}")),
            Unfit::Value(cause) => EngineError::new(ErrorClass::Other, cause),
        })
    }

    /// For rows with the latest version's columns, and `more`.
    fn ask_for_latest_rows(&self, op: &str, request: Json, more: &[Field]) -> Result<Rows, EngineError> {
        let mut schema = self.latest().map(|latest| latest.schema().clone()).unwrap_or_default();
        schema.fields.extend_from_slice(more);
        let (_, file) = self.ask_for_file(op, request)?;
        Ok(self.decode(op, file, &schema)?.unwrap_or(Rows { columns: schema.names(), rows: Vec::new() }))
    }
}

/// What our own reader makes of a version. It gives the types in a request, and stands in for the fields that a reply
/// leaves out.
fn snapshot(folder: &Path, source: Source<'_>) -> Option<Snapshot> {
    let table = Table::open(Arc::new(LocalStorage::new(folder).ok()?)).ok()?;
    let version = match source {
        Source::Version(version) => version,
        Source::Time(time) => table.commit_timestamps().ok()?.into_iter().rfind(|(_, own)| *own <= time)?.0,
        _ => table.latest_version(),
    };
    table.snapshot(version).ok()
}

impl Engine for Adapter {
    fn info(&self) -> EngineInfo {
        self.hello.info(self.read_path)
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        let table = self.new_folder("table-")?;
        self.attach(table.path())?;
        self.case.table = Some(table);
        Ok(())
    }

    fn attach(&mut self, folder: &Path) -> Result<(), EngineError> {
        self.case = CaseState::default();
        self.session.borrow_mut().turn_to(folder);
        Ok(())
    }

    fn refresh(&mut self) -> Result<(), EngineError> {
        self.ask("refresh", json!({})).map(|_: Ignored| ())
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.ask::<Ignored>("open", json!({"writer": writer}))?;
        self.case.writers.extend(self.latest().map(|latest| (writer.to_owned(), latest.version())));
        Ok(())
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        let file = self.session.borrow().file("request");
        let put = |batch: &Batch| {
            rows::encode(batch, self.hello.rows_format, &file)
                .map_err(|error| environment(format!("cannot write rows to {}: {error}", file.display())))?;
            Ok(wire::rows(batch, &file))
        };
        let (op, mut fields) = wire::write(request, &put)?;
        let (table, writer) = self.place(writer);
        (fields["table"], fields["writer"]) = (table.to_string_lossy().into(), writer.into());
        let metrics = self.ask(op, fields)?;
        if let Some(writer) = writer {
            self.case.writers.extend(self.latest().map(|latest| (writer.to_owned(), latest.version())));
        }
        Ok(metrics)
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let (table, writer) = self.place(if let Source::Writer(writer) = source { Some(writer) } else { None });
        let held = writer.and_then(|writer| self.case.writers.get(writer));
        let mut expected = match &self.shift {
            Some(shift) => shift.table.clone(),
            None => snapshot(&table, held.map_or(source, |version| Source::Version(*version))),
        };
        let schema = |snapshot: &Option<Snapshot>| snapshot.as_ref().map(Snapshot::schema).cloned().unwrap_or_default();
        let version = if let Source::Version(version) = source { Some(version) } else { None };
        let request = json!({
            "table": table.to_string_lossy(),
            "writer": writer,
            "version": version,
            "time": if let Source::Time(time) = source { Some(time) } else { None },
            "columns": scan.columns,
            "filter": scan.predicate.as_ref().map(|filter| wire::expression(filter, Some(&schema(&expected)))),
        });
        let (reply, file) = self.ask_for_file("read", request)?;
        // A writer is taken to hold the latest version after a write, but one that committed nothing may have stayed.
        if let Some(own) = reply.version.filter(|own| held.is_some_and(|held| held != own)) {
            expected = snapshot(&table, Source::Version(own)).or(expected);
        }
        let rows = self.decode("read", file, &schema(&expected))?;
        let breach = |cause: String| self.session.borrow().breach("read", cause);
        let version = match (reply.version, writer) {
            (Some(version), _) => version,
            _ if writer.is_some() || self.shift.is_some() => {
                return Err(breach("the read of a writer or an actor needs its `version`".to_owned()));
            }
            _ => version.or(expected.as_ref().map(Snapshot::version)).unwrap_or_default(),
        };
        let (table_id, definition) = reply.metadata(expected.as_ref()).map_err(breach)?;
        self.case.writers.extend(writer.map(|writer| (writer.to_owned(), version)));
        let asked = || scan.columns.clone().unwrap_or_else(|| definition.schema.names());
        let Rows { columns, rows } = rows.unwrap_or_else(|| Rows { columns: asked(), rows: Vec::new() });
        Ok(Reading { version, table_id, definition, columns, rows })
    }

    fn changes(&mut self, range: &ChangeRange) -> Result<Rows, EngineError> {
        let more =
            [Field::nullable("_change_type", DataType::String), Field::nullable("_commit_version", DataType::Long)];
        self.ask_for_latest_rows("changes", wire::changes(range), &more)
    }

    fn history(&mut self) -> Result<Vec<Commit>, EngineError> {
        self.ask("history", json!({"read_path": self.path_name()})).map(|reply: HistoryReply| reply.commits)
    }

    fn stream(&mut self, reader: &str) -> Result<Rows, EngineError> {
        let checkpoint = self.case.streams.remove(reader).map_or_else(|| self.new_folder("stream-"), Ok)?;
        let request = json!({"checkpoint": checkpoint.path().to_string_lossy()});
        self.case.streams.insert(reader.to_owned(), checkpoint);
        self.ask_for_latest_rows("stream", request, &[])
    }

    fn clone_table(&mut self, name: &str, deep: bool) -> Result<(), EngineError> {
        let target = self.new_folder("clone-")?;
        self.ask::<Ignored>("clone", json!({"target": target.path().to_string_lossy(), "deep": deep}))?;
        self.case.clones.insert(name.to_owned(), target);
        Ok(())
    }

    fn racer(&mut self, turnstile: Turnstile) -> Result<Racer, EngineError> {
        // An actor may work through the first process, which has to be running for that.
        self.refresh()?;
        let (folder, table) = (self.place(None).0, self.latest());
        let endpoint = Endpoint::start(&folder, turnstile)
            .map_err(|error| environment(format!("no S3 endpoint on loopback: {error}")))?;
        let (hello, parent, crew) = (self.hello.clone(), self.parent.clone(), self.crew.clone());
        let (idle, twin) = (crew.take(), self.session.borrow().twin(&parent));
        Ok(Box::new(move || {
            let mut session = idle.map_or_else(twin, Ok)?;
            session.turn_to(&folder);
            session.overrides = endpoint.fields();
            let session = Rc::new(RefCell::new(session));
            let shift = Some(Shift { crew: crew.clone(), session: Some(session.clone()), table, _endpoint: endpoint });
            Ok(Box::new(Self { shift, ..Self::on(session, hello, parent, crew) }))
        }))
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        Some(Arc::new(LocalStorage::new(self.session.borrow().table()).ok()?))
    }

    fn scratch(&self) -> Option<Arc<dyn Scratch>> {
        Some(Arc::new(ScratchFolder::new(self.case.table.as_ref()?.path()).ok()?))
    }

    fn limits_its_own_time(&self) -> bool {
        true
    }

    fn set_patience(&mut self, patience: u32) {
        self.session.borrow_mut().patience = patience;
    }
}
