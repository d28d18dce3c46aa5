//! The calls through which the fuzz targets reach an engine's log parsers. Each gives plain values, and judges nothing.
//!
//! All files are in memory. An implementation must see to it that no path or URL in them leads anywhere else.
#![warn(missing_docs)]

use deltacheck_log::MemoryStorage;
use deltacheck_log::actions::{DeletionVector, Metadata, Protocol, StringMap};
use deltacheck_model::{DataType, Value};

/// That of [`MemoryStorage`], so that an absolute path in a log means the same file to both readers.
pub const ROOT: &str = "memory:///table/";
/// A bitmap of a few bytes can hold billions of rows, so only this many are listed.
const LISTED_ROWS: usize = 1000;

/// The parser's message, where it refuses its input.
pub type Parsed<T> = Result<T, String>;

/// The message of a parser's error.
pub fn refusal(error: impl ToString) -> String {
    error.to_string()
}

/// The log parsers of one engine. It leaves out a method with a default if it has no such parser.
pub trait Parsers {
    /// The engine's name.
    const NAME: &'static str;
    /// What it makes of a whole log.
    type Table: LoadedTable;

    /// Loads a version, or else the latest.
    fn load(files: &MemoryStorage, version: Option<u64>) -> Parsed<Self::Table>;

    /// Reads the `kinds` of action in a commit as a snapshot does, and gives them as JSON again, one on a line.
    fn commit_by_kernel(commit: &[u8], kinds: &[&str]) -> Parsed<Vec<u8>>;

    /// The same for all actions, by the second parser that delta-rs has for conflict checks and the change feed.
    fn commit_by_serde(_commit: &[u8]) -> Option<Parsed<Vec<u8>>> {
        None
    }

    /// Reads a `schemaString`, makes an Arrow schema of it, and writes it again.
    fn schema(text: &str) -> Parsed<String>;

    /// The version that a `_last_checkpoint` points at.
    fn checkpoint_version(pointer: &[u8]) -> Parsed<u64>;

    /// The version of a file in `_delta_log`, if it is taken for a commit.
    fn commit_version(name: &str) -> Parsed<Option<u64>>;

    /// The version that delta-rs's own pattern finds in a file's name.
    fn version_in_name(_name: &str) -> Option<u64> {
        None
    }

    /// The URI that delta-rs gives for a data file's decoded path.
    fn file_uri(_path: &str) -> Option<String> {
        None
    }

    /// Reads a partition value. It also gives the text that the engine would write for that value.
    fn partition_value(text: &str, data_type: &DataType) -> Parsed<(Value, String)>;

    /// Reads the statistics of a file that has one column, `c`.
    fn bounds(statistics: &str, data_type: &DataType) -> Parsed<Bounds>;

    /// Reads a deletion vector, which is inline or among `files`.
    fn deleted_rows(files: &MemoryStorage, vector: &DeletionVector) -> Parsed<Rows>;
}

/// One version of a table, as an engine has loaded it.
pub trait LoadedTable: Sized {
    /// Goes on to the latest version.
    fn update(self) -> Parsed<Self>;

    /// What the version holds.
    fn contents(&self) -> Parsed<Contents>;

    /// How far an application has got.
    fn transaction(&self, application: &str) -> Parsed<Option<i64>>;

    /// Reads a deletion vector of this table.
    fn deleted_rows(&self, vector: &DeletionVector) -> Parsed<Rows>;

    /// Asks for everything else that a loaded table tells, and drops the answers. Only a crash can show here.
    fn browse(&self);
}

/// What one version of a table holds.
pub struct Contents {
    /// Its number.
    pub version: u64,
    /// The protocol in force.
    pub protocol: Protocol,
    /// The metadata in force.
    pub metadata: Metadata,
    /// The data files that are live.
    pub files: Vec<LiveFile>,
}

/// A data file that is part of the table.
pub struct LiveFile {
    /// Decoded.
    pub path: String,
    /// In bytes.
    pub size: i64,
    /// By column, as text.
    pub partition_values: StringMap,
    /// Its deletion vector.
    pub vector: Option<DeletionVector>,
}

/// The rows that a deletion vector deletes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rows {
    /// How many rows are deleted.
    pub count: u64,
    /// The lowest of their indexes.
    pub first: Vec<u64>,
}

impl Rows {
    /// Keeps the first few indexes of `ascending`.
    pub fn new(count: u64, ascending: impl Iterator<Item = u64>) -> Self {
        Self { count, first: ascending.take(LISTED_ROWS).collect() }
    }
}

/// What a file's statistics say. Each is NULL if it is absent or was not understood.
pub struct Bounds {
    /// `numRecords`.
    pub rows: Value,
    /// From `minValues`.
    pub least: Value,
    /// From `maxValues`.
    pub greatest: Value,
}
