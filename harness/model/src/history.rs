//! The versions of the reference table, and the writers and labels that point at them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::operation::{Action, Operation, Request, Step, VersionRef};
use crate::table::{Expectation, Outcomes, Table, Unjudged, expect_create};
use crate::value::{FloatOrder, Row};

#[derive(Clone, Debug)]
pub(crate) struct Commit {
    pub table: Table,
    pub operation: Operation,
    /// The version that its writer had read.
    pub snapshot: usize,
}

/// Versions are counted from 0, one for each commit. An engine's own numbers may differ. A clone shares them.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub(crate) order: FloatOrder,
    pub(crate) commits: Vec<Arc<Commit>>,
    writers: BTreeMap<String, usize>,
    labels: BTreeMap<String, usize>,
    first_retained: usize,
}

fn ill_formed<T>(cause: impl Into<String>) -> Result<T, Unjudged> {
    Err(Unjudged::IllFormed(cause.into()))
}

impl History {
    pub fn new(order: FloatOrder) -> Self {
        Self { order, ..Self::default() }
    }

    pub fn order(&self) -> FloatOrder {
        self.order
    }

    /// `None` until the table is created.
    pub fn latest(&self) -> Option<usize> {
        self.commits.len().checked_sub(1)
    }

    pub fn table(&self, version: usize) -> &Table {
        &self.commits[version].table
    }

    /// The operations that committed after `version`.
    pub fn since(&self, version: usize) -> impl Iterator<Item = &Operation> {
        self.commits.iter().skip(version + 1).map(|commit| &commit.operation)
    }

    /// Whether a version must still read. One that is not may give its exact rows or a clean error.
    pub fn is_retained(&self, version: usize) -> bool {
        version >= self.first_retained
    }

    pub fn writers(&self) -> impl Iterator<Item = &String> {
        self.writers.keys()
    }

    /// The version that a step starts from, or `None` for the first CREATE. A read by the engine's own version number
    /// gives the latest.
    pub fn start(&self, step: &Step) -> Result<Option<usize>, Unjudged> {
        if let Some(label) = step.label.as_ref().filter(|label| self.labels.contains_key(*label)) {
            return ill_formed(format!("the label {label} is taken"));
        }
        let travel = if let Action::Select(query) = &step.action { query.version.as_ref() } else { None };
        let named = |names: &BTreeMap<String, usize>, name: &str, missing: String| {
            names.get(name).map_or_else(|| ill_formed(missing), |version| Ok(Some(*version)))
        };
        match (&step.writer, &step.action, travel) {
            (None, Action::Write(Operation::Create(_)), _) => Ok(self.latest()),
            _ if self.commits.is_empty() => {
                ill_formed("there is no table yet: a case starts with a valid CREATE TABLE")
            }
            (Some(writer), Action::Open(_) | Action::Write(Operation::Create(_)), _) | (Some(writer), _, Some(_)) => {
                ill_formed(format!("this step cannot start from the snapshot of {writer}"))
            }
            (Some(writer), _, None) => named(&self.writers, writer, format!("no OPEN {writer} comes before this step")),
            (None, _, Some(VersionRef::Step(label))) => {
                named(&self.labels, label, format!("no earlier step has the label {label}"))
            }
            (None, ..) => Ok(self.latest()),
        }
    }

    /// What `operation` may do to the version that [`History::start`] gave.
    pub fn expect(&self, start: Option<usize>, operation: &Operation) -> Result<Expectation<Request>, Unjudged> {
        match (start, operation) {
            (None, Operation::Create(definition)) => expect_create(definition),
            (None, _) => ill_formed("there is no table yet"),
            (Some(version), Operation::Vacuum(vacuum))
                if start != self.latest() && vacuum.ends_retention(&self.table(version).definition) =>
            {
                Err(Unjudged::Unspecified("a VACUUM from an old snapshot, with no retention, may lose data".to_owned()))
            }
            (Some(version), _) => self.table(version).expect(operation, self.order),
        }
    }

    /// Records that an operation succeeded. `rows` are those of the version that it committed, if it did.
    pub fn accept(&mut self, start: Option<usize>, operation: &Operation, request: &Request, rows: Option<Vec<Row>>) {
        let definition = match (self.commits.last(), request) {
            (Some(commit), _) => commit.table.definition.clone(),
            (None, Request::Create(definition)) => definition.clone(),
            (None, _) => return,
        };
        if matches!(operation, Operation::Vacuum(vacuum) if vacuum.ends_retention(&definition)) {
            self.first_retained = self.commits.len() - 1;
        }
        if let Some(rows) = rows {
            let snapshot = start.unwrap_or(0);
            self.commits.push(Arc::new(Commit {
                table: Table { definition, rows },
                operation: operation.clone(),
                snapshot,
            }));
        }
    }

    pub fn hold(&mut self, writer: &str, version: usize) {
        self.writers.insert(writer.to_owned(), version);
    }

    pub fn label(&mut self, label: &str, version: usize) {
        self.labels.insert(label.to_owned(), version);
    }

    /// Points the step's label, if it has one, at the latest version.
    pub fn finish(&mut self, step: &Step) {
        if let Some((label, latest)) = step.label.as_ref().zip(self.latest()) {
            self.label(label, latest);
        }
    }

    /// Takes a step without an engine, as Delta Spark would if it met no conflict. Returns what the step might do to
    /// the version that it starts from.
    pub fn rehearse(&mut self, step: &Step) -> Result<Option<Outcomes>, Unjudged> {
        let start = self.start(step)?;
        let outcomes = match (&step.action, start) {
            (Action::Write(operation), _) => {
                let Expectation { request, outcomes } = self.expect(start, operation)?;
                let on_latest =
                    if start == self.latest() { None } else { Some(self.expect(self.latest(), operation)?) };
                if let Some(rows) = on_latest.as_ref().map_or(&outcomes, |later| &later.outcomes).reference() {
                    self.accept(start, operation, &request, Some(rows.clone()));
                    if let Some((writer, latest)) = step.writer.as_ref().zip(self.latest()) {
                        self.hold(writer, latest);
                    }
                }
                Some(outcomes)
            }
            (Action::Select(query), Some(version)) => Some(self.table(version).select(query, self.order)?.outcomes),
            (Action::Open(writer), Some(version)) => {
                self.hold(writer, version);
                None
            }
            (_, None) => None,
        };
        self.finish(step);
        Ok(outcomes)
    }
}
