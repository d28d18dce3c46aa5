//! What a program is made of, whatever its language.

use deltacheck_model::{Definition, Request, Row, Scan, Schema, Table, Transaction, VersionRef};

use crate::{ExportError, Result};

/// The variable that holds the table's columns.
pub(crate) const COLUMNS: &str = "columns";

pub(crate) enum Line {
    Blank,
    Comment(String),
    Columns(String),
    /// A call of the engine, which must succeed.
    Run(String),
    /// The same, which keeps what it reports.
    Measured(String),
    Counts(Vec<(&'static str, usize)>),
    /// A call that must be refused, and why.
    Refused(String, String),
    /// A helper that must return true, and why.
    Holds(String, String),
    /// A call of a helper.
    Helper(String),
    If(Condition, Vec<Line>),
    /// The engine has done something right that the rest of the case is not written for.
    End,
    Open(String),
    Label(String),
}

pub(crate) enum Condition {
    Fails(String),
    /// Any other error fails the program.
    Conflicts(String),
    Succeeds(String),
    /// A helper returns false.
    Not(String),
}

/// One engine's API. Each method gives an expression.
pub(crate) trait Api {
    fn write(&self, spell: &Spelling<'_>, writer: Option<&str>, request: &Request, on: &Definition) -> Result<String>;

    /// The question whether the table has seen a transaction, if the engine leaves it to its caller to skip those.
    fn has_applied(&self, _writer: Option<&str>, _own: &Transaction) -> Option<String> {
        None
    }

    /// One for each way in which the engine can make the read.
    fn reads(&self, spell: &Spelling<'_>, read: &Read<'_>) -> Vec<String>;

    fn changes(&self, from: Point, to: Option<Point>) -> String;

    /// Whether it keeps old snapshots and reports counts, as both forms of delta-rs do.
    fn is_delta_rs(&self) -> bool {
        true
    }
}

pub(crate) trait Language {
    fn api(&self) -> &dyn Api;
    /// A literal for the JSON that [`crate::columns`] makes.
    fn columns(&self, columns: &serde_json::Value) -> String;
    fn rows(&self, rows: &[Row], schema: &Schema) -> String;
    fn list(&self, items: Vec<String>) -> String;
    /// Calls a helper that goes to the engine or to its files.
    fn helper(&self, name: &str, arguments: &[&str]) -> String;
    /// Whether it has the helper that holds the log to the data files.
    fn checks_files(&self) -> bool;
    fn program(&self, lines: &[Line]) -> String;
}

pub(crate) struct Read<'a> {
    pub writer: Option<String>,
    pub at: Option<Point>,
    pub scan: &'a Scan,
    pub table: &'a Table,
}

/// A place in the table's history, as an expression.
pub(crate) enum Point {
    Version(String),
    Time(String),
}

impl Point {
    pub fn of(version: &VersionRef) -> Self {
        let label = version.label().map(|label| variable("version", label)).unwrap_or_default();
        match version {
            VersionRef::Number(number) => Self::Version(number.to_string()),
            VersionRef::Time(millis) => Self::Time(format!("moment({millis})")),
            VersionRef::TimeOfStep(_) => Self::Time(format!("moment(commit_millis(path, {label}))")),
            VersionRef::TimeBeforeStep(_) => Self::Time(format!("moment(commit_millis(path, {label}) - 1)")),
            _ => Self::Version(label),
        }
    }

    /// The expression, and whichever of two names fits its kind.
    pub fn named<'a>(&'a self, of_version: &'a str, of_time: &'a str) -> (&'a str, &'a str) {
        match self {
            Self::Version(version) => (of_version, version),
            Self::Time(time) => (of_time, time),
        }
    }
}

/// A name from the case as a variable. Different names stay different, and none is code.
pub(crate) fn variable(kind: &str, name: &str) -> String {
    let part = |letter: char| match letter {
        'a'..='z' | '0'..='9' => letter.to_string(),
        _ => format!("x{:x}_", u32::from(letter)),
    };
    format!("{kind}_{}", name.chars().map(part).collect::<String>())
}

/// Spells columns and rows, with the variable [`COLUMNS`] where it fits.
pub(crate) struct Spelling<'a> {
    pub language: &'a dyn Language,
    pub declared: Option<Schema>,
}

impl Spelling<'_> {
    pub fn schema(&self, schema: &Schema) -> String {
        if self.declared.as_ref() == Some(schema) {
            return COLUMNS.to_owned();
        }
        self.language.columns(&crate::columns::plain(schema))
    }

    /// With the rules of the columns, whose expressions `sql` spells.
    pub fn definition(&self, definition: &Definition, sql: fn(&deltacheck_model::Expr) -> String) -> String {
        if definition.rules.is_empty() {
            return self.schema(&definition.schema);
        }
        self.language.columns(&crate::columns::with_rules(definition, sql))
    }

    pub fn batch(&self, batch: &deltacheck_model::Batch) -> String {
        format!("batch({}, {})", self.schema(&batch.schema), self.language.rows(&batch.rows, &batch.schema))
    }

    /// Sets of rows, any of which is right.
    pub fn choices(&self, choices: &[Vec<Row>], schema: &Schema) -> String {
        self.language.list(choices.iter().map(|rows| self.language.rows(rows, schema)).collect())
    }
}

pub(crate) fn lacks<T>(engine: &str, what: &str) -> Result<T> {
    Err(ExportError(format!("{engine} has no call for {what}")))
}

pub(crate) fn joined<T>(items: impl IntoIterator<Item = T>, text: impl Fn(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}
