//! What deltacheck asks of a Delta engine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use deltacheck_log::Storage;
use deltacheck_log::scratch::Scratch;
use deltacheck_model::{ChangeRange, Definition, FloatOrder, Form, Request, Row, Scan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capability::Capability;
use crate::forms::DeclaredForm;
use crate::limits::Limits;
use crate::losses::Loss;
use crate::race::gate::Turnstile;

/// Makes the engine of one actor of a race. It is called on that actor's thread, so the engine need not be `Send`.
pub type Racer = Box<dyn FnOnce() -> Result<Box<dyn Engine>, EngineError> + Send>;

/// One engine, working on one table at a time.
pub trait Engine {
    /// Its name and version, and what it declares.
    fn info(&self) -> EngineInfo;

    /// Drops the last case's table and writers, and picks an empty place for the next table.
    fn begin(&mut self) -> Result<(), EngineError>;

    /// Loads the latest version, and keeps it as the snapshot of `writer`.
    fn open(&mut self, writer: &str) -> Result<(), EngineError>;

    /// Runs one operation from the snapshot of `writer`, or else on a freshly opened table. After a success, the
    /// writer holds whatever snapshot the engine left it with.
    fn write(&mut self, writer: Option<&str>, request: &Request) -> Result<Metrics, EngineError>;

    /// Reads one snapshot, with the projection and the filter of `scan`.
    fn read(&mut self, source: Source<'_>, scan: &Scan) -> Result<Reading, EngineError>;

    /// The files of the table that [`Engine::begin`] made room for. Without them the protocol's rules go unchecked,
    /// and a finding cannot blame the writer or the reader.
    fn files(&self) -> Option<Arc<dyn Storage>>;

    /// As [`Engine::begin`], but in the folder that another engine has picked. A reader needs it.
    fn attach(&mut self, _folder: &Path) -> Result<(), EngineError> {
        Err(EngineError::new(ErrorClass::Unsupported, "it works on its own tables alone"))
    }

    /// The same for a table on a user's store. Credentials come from the environment.
    fn attach_url(&mut self, _url: &str) -> Result<(), EngineError> {
        Err(EngineError::new(ErrorClass::Unsupported, "it takes no URL"))
    }

    /// The same files as [`Engine::files`], for deltacheck to change. [`Capability::Clock`] and
    /// [`Capability::ForeignFiles`] need it.
    fn scratch(&self) -> Option<Arc<dyn Scratch>> {
        None
    }

    /// The files have changed behind its back. It drops what it has cached of them, and keeps its writers.
    fn refresh(&mut self) -> Result<(), EngineError> {
        Ok(())
    }

    /// Whether it ends a call that takes too long by itself, with [`ErrorClass::Hang`].
    fn limits_its_own_time(&self) -> bool {
        false
    }

    /// For an engine that does so: the next case has this [`Case::time_factor`](crate::Case::time_factor).
    fn set_time_factor(&mut self, _time_factor: u32) {}

    /// The calls that follow are to be made in this form, of which [`EngineInfo::forms`] has every option. Before
    /// [`Engine::begin`], it is the form of the case's first step.
    fn set_form(&mut self, _form: &Form) {}

    /// The table's columns, `_change_type` and `_commit_version`. Each end is a number or a time.
    fn changes(&mut self, _range: &ChangeRange) -> Result<Rows, EngineError> {
        Err(EngineError::lacking(Capability::ChangeFeed))
    }

    /// In the engine's own order.
    fn history(&mut self) -> Result<Vec<Commit>, EngineError> {
        Err(EngineError::lacking(Capability::History))
    }

    /// The rows that the streaming reader of this name has not yet been given.
    fn stream(&mut self, _reader: &str) -> Result<Rows, EngineError> {
        Err(EngineError::lacking(Capability::Stream))
    }

    /// Clones the latest version to a place of its own. From then on, `name` as a writer is the clone, opened afresh.
    fn clone_table(&mut self, _name: &str, deep: bool) -> Result<(), EngineError> {
        Err(EngineError::lacking(if deep { Capability::DeepClone } else { Capability::ShallowClone }))
    }

    /// Another engine on the same table, for one step of a race. It shares nothing with this one but the store, and
    /// makes each call on that through `turnstile`. It also takes [`Engine::files`].
    fn racer(&mut self, _turnstile: Turnstile) -> Result<Racer, EngineError> {
        Err(EngineError::lacking(Capability::Races))
    }
}

/// What an engine says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EngineInfo {
    /// As known findings and reports name it.
    pub name: String,
    /// Its release.
    pub version: String,
    /// The versions of what it runs on, by name: pyarrow, Spark or Java, say.
    #[serde(default)]
    pub dependencies: BTreeMap<String, String>,
    /// The kind of table that it reads and writes.
    #[serde(default)]
    pub format: TableFormat,
    /// What it declares, it must do.
    pub capabilities: BTreeSet<Capability>,
    /// How it compares NaN and the two zeros.
    #[serde(with = "FloatOrderFields")]
    pub float_order: FloatOrder,
    /// How its results may differ from the table by design.
    pub losses: BTreeSet<Loss>,
    /// Table features, by the protocol's names, on which a read may fail.
    pub refuses: BTreeSet<String>,
    /// What it has no way to say, within its capabilities.
    #[serde(default)]
    pub limits: Limits,
    /// A read costs so much that only some writes are followed by probes.
    pub costly_reads: bool,
    /// The other forms than the plain one in which it can be called.
    #[serde(default)]
    pub forms: Vec<DeclaredForm>,
    /// The second engine that writes to its tables. The runner fills it in.
    pub co_writer: Option<Box<Self>>,
}

/// A kind of table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TableFormat {
    /// Delta Lake.
    #[default]
    Delta,
    /// Apache Iceberg. The model alone judges its own tables, and of Delta's it reads those with UniForm.
    Iceberg,
}

impl EngineInfo {
    /// An engine with Spark's order of floats, and every capability but [`Capability::StorageChoices`],
    /// [`Capability::Races`], [`Capability::Uniform`] and [`Capability::OF_SPARK`]. Take away what yours lacks.
    /// [`Capability::Upsert`] is left out too, since [`Capability::Merge`] covers it.
    pub fn able_to_do_all(name: &str, version: &str) -> Self {
        let (name, version) = (name.to_owned(), version.to_owned());
        let (losses, refuses) = Default::default();
        let is_usual = |capability: &Capability| {
            !matches!(
                capability,
                Capability::StorageChoices | Capability::Races | Capability::Uniform | Capability::Upsert
            ) && !Capability::OF_SPARK.contains(capability)
        };
        Self {
            name,
            version,
            dependencies: BTreeMap::new(),
            format: TableFormat::Delta,
            capabilities: Capability::ALL.iter().copied().filter(is_usual).collect(),
            float_order: FloatOrder::default(),
            losses,
            refuses,
            limits: Limits::default(),
            costly_reads: false,
            forms: Vec::new(),
            co_writer: None,
        }
    }

    /// `NAME@VERSION`.
    pub fn label(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FloatOrder")]
struct FloatOrderFields {
    nan_unordered: bool,
    signed_zeros: bool,
}

/// The snapshot that a read uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source<'a> {
    /// The table, opened afresh.
    Latest,
    /// The table, opened afresh at one of the engine's own version numbers.
    Version(u64),
    /// The same at a time, in milliseconds since 1970.
    Time(i64),
    /// The snapshot that this writer holds, or else the latest version of the clone of this name.
    Writer(&'a str),
}

/// The answer to a read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The engine's number for the version that it read.
    pub version: u64,
    /// The id in the table's metadata.
    pub table_id: String,
    /// Of the whole table, whatever the projection.
    pub definition: Definition,
    /// The names of the values in each row, in any order.
    pub columns: Vec<String>,
    /// In any order.
    pub rows: Vec<Row>,
}

impl Reading {
    /// The `version` of an actor whose engine does not tell it. Its rows must be those of some version of the race.
    pub const UNTOLD: u64 = u64::MAX;
}

/// Rows with the names of their values, in any order.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// The names of the values in each row.
    pub columns: Vec<String>,
    /// In any order.
    pub rows: Vec<Row>,
}

impl Rows {
    pub(crate) fn without(&self, name: &str) -> Self {
        let mut copy = self.clone();
        if let Some(place) = self.columns.iter().position(|column| column == name) {
            copy.columns.remove(place);
            copy.rows.iter_mut().filter(|row| row.len() > place).for_each(|row| drop(row.remove(place)));
        }
        copy
    }
}

/// What a write reports of itself. A count that is left out is not checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Metrics {
    /// Rows that were not in the table before.
    pub rows_inserted: Option<u64>,
    /// Rows that an UPDATE or a MERGE set, even to the values that they had.
    pub rows_updated: Option<u64>,
    /// Rows that it took out of the table.
    pub rows_deleted: Option<u64>,
    /// Data files, and not change files.
    pub files_added: Option<u64>,
    /// Data files that are no longer live.
    pub files_removed: Option<u64>,
    /// The size of the added data files together. It is used only where the files are not in view.
    pub bytes_added: Option<u64>,
}

/// One entry of a table's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    /// `None` where the engine does not say.
    pub version: Option<u64>,
    /// Milliseconds since 1970.
    pub time: Option<i64>,
}

/// An engine's answer when it does not do what was asked.
#[derive(Clone, Debug, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct EngineError {
    /// What kind of error it is.
    pub class: ErrorClass,
    /// The engine's own words.
    pub message: String,
}

impl EngineError {
    /// An error of one class.
    pub fn new(class: ErrorClass, message: impl ToString) -> Self {
        Self { class, message: message.to_string() }
    }

    fn lacking(capability: Capability) -> Self {
        Self::new(ErrorClass::Unsupported, format!("the engine has no method for {capability}"))
    }
}

/// The kinds of [`EngineError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ErrorClass {
    /// Another writer committed first.
    Conflict,
    /// It does not implement what was asked.
    Unsupported,
    /// It refuses the request, or the rows.
    Invalid,
    /// Any other error that the engine reports.
    Other,
    /// It has answered, but its adapter has found that the answer breaks a promise of the engine's documentation.
    #[serde(rename = "broken-promise")]
    BrokenPromise,
    /// It panicked.
    Panic,
    /// Its process ended.
    #[serde(skip)]
    Abort,
    /// It gave no answer in time, and its process was ended.
    #[serde(skip)]
    Hang,
    /// It took more memory than its limit, and its process was ended. The message is the finding's title.
    #[serde(skip)]
    OutOfMemory,
    /// Its API cannot spell an expression, so it was not asked.
    #[serde(skip)]
    Skipped,
    /// Not the engine's fault: the disk is full, say. It ends the run, and is never a finding.
    Environment,
}
