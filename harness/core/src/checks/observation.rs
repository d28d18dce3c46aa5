//! What the checks are given: the context of any observation, and the observation of a write.

use deltacheck_log::{FileInfo, Report};
use deltacheck_model::{Form, History, Operation, Outcomes};

use super::files::{Files, Turnover};
use super::sink::Sink;
use crate::capability::Capability;
use crate::engine::{EngineError, EngineInfo, Metrics, Reading};
use crate::failure::Blame;

/// What any check may know, beside what was observed.
pub(crate) struct Context<'a> {
    /// The engine that answered: the one under test, or a reader.
    pub engine: &'a EngineInfo,
    /// The model's main table. A write joins it only once it has passed its checks.
    pub history: &'a History,
    /// That table's files, where the engine shows them.
    pub files: Option<&'a Files>,
    /// The id of the table after each write so far.
    pub table_ids: &'a [String],
}

impl Context<'_> {
    /// The id that the table should have kept, if `found` is a wrong one. Delta Spark gives a new one to a table that it
    /// replaces, and a RESTORE may bring an earlier one back.
    pub fn lost_id(&self, operation: &Operation, found: &String) -> Option<&str> {
        let is_fine = match operation {
            Operation::Replace(_) => true,
            Operation::Restore(_) => self.table_ids.contains(found),
            _ => self.table_ids.last() == Some(found),
        };
        self.table_ids.last().filter(|_| !is_fine).map(String::as_str)
    }

    pub fn declares(&self, capability: Capability) -> bool {
        self.engine.capabilities.contains(&capability)
    }

    /// Whether the engine declares that it may fail to read its version `number`.
    pub fn may_refuse(&self, number: u64) -> bool {
        let refuses = &self.engine.refuses;
        !refuses.is_empty() && self.files.is_some_and(|files| files.has_any_feature(refuses, number))
    }

    /// Whether the table has a version that the model does not.
    pub fn has_committed(&self, after: &Reading) -> bool {
        self.history.latest_number() != Some(after.version)
    }

    /// The writer where the files are in view, and show the fault.
    pub fn blame_files(&self) -> Blame {
        if self.files.is_some() { Blame::Writer } else { Blame::Unknown }
    }

    /// Who is at fault where the engine misreads the model's `version`.
    pub fn blame_read(&self, version: usize, sink: &Sink) -> Blame {
        let Some(files) = self.files else { return Blame::Unknown };
        let rows = files.rows_at(self.history.number(version));
        let is_intact = rows.is_ok_and(|rows| self.history.table(version).has_rows(&rows));
        if is_intact && !sink.has_broken_files() { Blame::Reader } else { Blame::Writer }
    }
}

/// A write that has just run.
pub(crate) struct Write<'a> {
    pub operation: &'a Operation,
    /// For the write that makes the table, with the options of its CREATE TABLE.
    pub form: Form,
    /// The model's version that it started from. `None` where there was no table.
    pub start: Option<usize>,
    /// That version was not the latest.
    pub is_stale: bool,
    /// What the model allows it on that version.
    pub outcomes: Outcomes,
    pub reply: Result<Metrics, EngineError>,
    /// The table afterwards, as its files show it or else as the engine reads it. `None` where there is none.
    pub after: Option<Result<Reading, EngineError>>,
    /// The engine's own read, where `after` is that of the files.
    pub own_read: Option<Result<Reading, EngineError>>,
    /// That read had just the rows of `after`, and has been emptied, since a table may be too large to hold thrice.
    pub has_read_the_same: bool,
    /// What the protocol's rules make of the new files.
    pub report: Report,
    /// The data files that it added and removed.
    pub turnover: Turnover,
    /// Every file before the write and after it, where a check needs them.
    pub listings: Option<(Vec<FileInfo>, Vec<FileInfo>)>,
}

impl Write<'_> {
    pub fn keyword(&self) -> String {
        keyword(self.operation)
    }
}

/// The statement's keyword, for titles.
pub(crate) fn keyword(operation: &Operation) -> String {
    match operation {
        Operation::Append(_) => "INSERT".to_owned(),
        Operation::Overwrite(_) => "INSERT OVERWRITE".to_owned(),
        other => other.name().replace('-', " ").to_uppercase(),
    }
}
