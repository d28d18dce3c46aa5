//! A running adapter as an [`Engine`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use deltacheck_core::{Engine, EngineError, EngineInfo, ErrorClass, Metrics, Reading, Source};
use deltacheck_log::{LocalStorage, Snapshot, Storage, Table};
use deltacheck_model::{Batch, Request, Row, Scan, Schema};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::rows::{self, Unfit};
use crate::session::{Session, environment};
use crate::setup::Launch;
use crate::wire::{self, Hello, Ignored, ReadReply};

/// One way of reading of one adapter. All of them share its process.
pub struct Adapter {
    session: Rc<RefCell<Session>>,
    hello: Rc<Hello>,
    /// A place in the greeting's `other_read_paths`.
    read_path: Option<usize>,
    parent: PathBuf,
    /// Where it has made room for a table of its own.
    table: Option<TempDir>,
    /// The version that each writer was last seen to hold.
    writers: HashMap<String, u64>,
}

impl Adapter {
    /// Starts the program, with all of its files below `folder`. A request that takes longer than `limit` is a hang.
    pub fn start(launch: Launch, folder: &Path, limit: Duration) -> Result<Self, EngineError> {
        let parent = folder.canonicalize().map_err(|error| environment(format!("{}: {error}", folder.display())))?;
        let (session, hello) = Session::start(launch, &parent, limit)?;
        let (session, hello) = (Rc::new(RefCell::new(session)), Rc::new(hello));
        Ok(Self { session, hello, read_path: None, parent, table: None, writers: HashMap::new() })
    }

    /// Its further ways to read, each named `NAME/PATH`.
    pub fn other_read_paths(&self) -> Vec<Self> {
        let path = |place| Self {
            session: self.session.clone(),
            hello: self.hello.clone(),
            read_path: Some(place),
            parent: self.parent.clone(),
            table: None,
            writers: HashMap::new(),
        };
        (0..self.hello.other_read_paths.len()).map(path).collect()
    }

    /// As it named them, `create` and `append` included.
    pub fn capabilities(&self) -> &[String] {
        &self.hello.path(self.read_path).capabilities
    }

    /// Ends its input, and returns whether it then exits by itself.
    pub fn exits_when_told(self) -> bool {
        self.session.borrow_mut().exits_when_told()
    }

    /// What our own reader makes of a version. It gives the types in a request, and stands in for the fields that a
    /// reply leaves out.
    fn snapshot(&self, version: Option<u64>) -> Option<Snapshot> {
        let table = Table::open(self.files()?).ok()?;
        table.snapshot(version.unwrap_or(table.latest_version())).ok()
    }

    /// Sends a request whose answer is a file of rows. Returns the reply, the columns' names and the rows.
    fn ask_for_rows(
        &self,
        op: &str,
        mut request: Json,
        schema: &Schema,
    ) -> Result<(ReadReply, Option<Vec<String>>, Vec<Row>), EngineError> {
        let session = &mut *self.session.borrow_mut();
        let into = session.file("reply");
        // The rows of an earlier reply must not pass for this one's.
        drop(fs::remove_file(&into));
        request["into"] = into.to_string_lossy().into();
        request["read_path"] = json!(self.read_path.map(|_| &self.hello.path(self.read_path).name));
        let reply = session.ask(op, request)?;
        let bytes = fs::read(&into).map_err(|error| session.breach(op, format!("the file `into`: {error}")))?;
        match rows::decode(bytes, schema, &self.hello.path(self.read_path).losses) {
            Ok((columns, rows)) => Ok((reply, columns, rows)),
            Err(Unfit::File(cause)) => Err(session.breach(op, format!("the file `into`: {cause}"))),
            Err(Unfit::Value(cause)) => Err(EngineError::new(ErrorClass::Other, cause)),
        }
    }
}

impl Engine for Adapter {
    fn info(&self) -> EngineInfo {
        self.hello.info(self.read_path)
    }

    fn begin(&mut self) -> Result<(), EngineError> {
        // With the usual leading dot, Spark would take the folder for a hidden one.
        let table = TempDir::with_prefix_in("table-", &self.parent)
            .map_err(|error| environment(format!("no folder for a table in {}: {error}", self.parent.display())))?;
        self.attach(table.path())?;
        self.table = Some(table);
        Ok(())
    }

    fn attach(&mut self, folder: &Path) -> Result<(), EngineError> {
        self.writers.clear();
        self.session.borrow_mut().turn_to(folder);
        Ok(())
    }

    fn refresh(&mut self) -> Result<(), EngineError> {
        self.session.borrow_mut().ask("refresh", json!({})).map(|_: Ignored| ())
    }

    fn open(&mut self, writer: &str) -> Result<(), EngineError> {
        self.session.borrow_mut().ask::<Ignored>("open", json!({"writer": writer}))?;
        self.writers.extend(self.snapshot(None).map(|latest| (writer.to_owned(), latest.version())));
        Ok(())
    }

    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError> {
        let session = &mut *self.session.borrow_mut();
        let file = session.file("request");
        let put = |batch: &Batch| {
            rows::encode(batch, self.hello.rows_format, &file)
                .map_err(|error| environment(format!("cannot write rows to {}: {error}", file.display())))?;
            Ok(wire::rows(batch, &file))
        };
        let (op, mut fields) = wire::write(request, &put)?;
        fields["writer"] = writer.into();
        session.ask(op, fields)
    }

    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError> {
        let (writer, version) = match source {
            Source::Writer(writer) => (Some(writer), None),
            Source::Version(version) => (None, Some(version)),
            _ => (None, None),
        };
        // After its own write, a writer may hold a later version than it was seen to.
        let held = writer.filter(|_| scan != &Scan::default()).and_then(|writer| self.writers.get(writer).copied());
        let snapshot = self.snapshot(version.or(held));
        let schema = snapshot.as_ref().map(|snapshot| snapshot.schema().clone()).unwrap_or_default();
        let request = json!({
            "writer": writer,
            "version": version,
            "time": null,
            "columns": scan.columns,
            "filter": scan.predicate.as_ref().map(|filter| wire::expression(filter, Some(&schema))),
        });
        let (reply, columns, rows) = self.ask_for_rows("read", request, &schema)?;
        let breach = |cause: String| self.session.borrow().breach("read", cause);
        let version = match (reply.version, writer) {
            (Some(version), _) => version,
            (None, Some(_)) => return Err(breach("a writer's read needs its `version`".to_owned())),
            (None, None) => version.or(snapshot.as_ref().map(Snapshot::version)).unwrap_or_default(),
        };
        let (table_id, definition) = reply.metadata(snapshot.as_ref()).map_err(breach)?;
        self.writers.extend(writer.map(|writer| (writer.to_owned(), version)));
        let columns = columns.or_else(|| scan.columns.clone()).unwrap_or_else(|| definition.schema.names());
        Ok(Reading { version, table_id, definition, columns, rows })
    }

    fn files(&self) -> Option<Arc<dyn Storage>> {
        Some(Arc::new(LocalStorage::new(self.session.borrow().table()).ok()?))
    }

    fn limits_its_own_time(&self) -> bool {
        true
    }
}
