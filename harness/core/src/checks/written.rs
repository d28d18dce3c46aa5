//! What the checks are given about a write.

use deltacheck_log::{FileInfo, Report};
use deltacheck_model::{Expectation, Operation, Request, Step};

use super::files::Turnover;
use crate::engine::{EngineError, Metrics, Reading};

/// A write that has just run.
pub(crate) struct Written<'a> {
    pub step: &'a Step,
    pub operation: &'a Operation,
    /// The model's version that it started from.
    pub start: Option<usize>,
    pub expectation: Expectation<Request>,
    pub reply: Result<Metrics, EngineError>,
    /// The table afterwards, as its files show it or else as the engine reads it. `None` where there is none.
    pub after: Option<Result<Reading, EngineError>>,
    /// The engine's own read, where `after` is that of the files.
    pub own_read: Option<Result<Reading, EngineError>>,
    /// What the protocol's rules make of the new files.
    pub report: Report,
    pub turnover: Turnover,
    /// Every file before the write, where a check needs them.
    pub listed: Option<Vec<FileInfo>>,
}

impl Written<'_> {
    pub fn keyword(&self) -> String {
        keyword(self.operation)
    }
}

/// The statement's keyword, for titles.
pub(super) fn keyword(operation: &Operation) -> String {
    match operation {
        Operation::Append(_) => "INSERT".to_owned(),
        Operation::Overwrite(_) => "INSERT OVERWRITE".to_owned(),
        other => other.name().replace('-', " ").to_uppercase(),
    }
}
