//! The steps of a case, and the operations that they ask of an engine.

use std::collections::BTreeMap;

use crate::expr::Expr;
use crate::types::{Schema, same_name};
use crate::value::Row;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// Lets a later read name the version that this step left.
    pub label: Option<String>,
    /// The writer whose snapshot the step starts from. Without one, the table is opened afresh.
    pub writer: Option<String>,
    pub action: Action,
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { label: None, writer: None, action }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    Write(Operation),
    Select(Query),
    /// The named writer takes its snapshot.
    Open(String),
}

impl Action {
    /// The kind of step, as reports and known findings name it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Write(operation) => operation.name(),
            Self::Select(_) => "select",
            Self::Open(_) => "open",
        }
    }
}

/// A change to the table. A case holds its rows as [`Values`]; an engine gets them as a typed [`Batch`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation<Rows = Values> {
    Create(Definition),
    Append(Rows),
    Overwrite(Rows),
    ReplaceWhere { predicate: Expr, rows: Rows },
    Delete { predicate: Option<Expr> },
    Update { assignments: Vec<Assignment>, predicate: Option<Expr> },
    Merge { source: Rows, on: Expr, clauses: Vec<Clause> },
    Optimize { predicate: Option<Expr>, z_order: Vec<String> },
    Vacuum(Vacuum),
    Checkpoint,
}

/// An operation as an engine gets it: rows typed, names in the table's spelling, and every coercion on which SQL
/// dialects differ spelled out.
pub type Request = Operation<Batch>;

impl<Rows> Operation<Rows> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Append(_) => "append",
            Self::Overwrite(_) => "overwrite",
            Self::ReplaceWhere { .. } => "replace-where",
            Self::Delete { .. } => "delete",
            Self::Update { .. } => "update",
            Self::Merge { .. } => "merge",
            Self::Optimize { .. } => "optimize",
            Self::Vacuum(_) => "vacuum",
            Self::Checkpoint => "checkpoint",
        }
    }
}

/// What `CREATE TABLE` declares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Definition {
    pub schema: Schema,
    pub partition_by: Vec<String>,
    pub properties: BTreeMap<String, String>,
}

impl Definition {
    pub fn is_partitioned_by(&self, name: &str) -> bool {
        self.partition_by.iter().any(|column| same_name(column, name))
    }
}

/// A `VALUES` list of constants.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values {
    /// Without names, the cells are the table's columns in order.
    pub columns: Option<Vec<String>>,
    pub rows: Vec<Vec<Expr>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    pub schema: Schema,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub column: String,
    pub value: Expr,
}

/// One `WHEN` of a MERGE.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub when: When,
    pub condition: Option<Expr>,
    pub then: Then,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    Matched,
    NotMatched,
    NotMatchedBySource,
}

/// What a clause does. To set columns is an INSERT under [`When::NotMatched`], and otherwise an UPDATE.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Then {
    Delete,
    Set(Vec<Assignment>),
    /// The `*` form: every column, from the source's column of that name.
    SetAll,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vacuum {
    /// Deletes only files that the log names.
    pub lite: bool,
    pub retain_hours: Option<u32>,
    /// Switches off the guard against a retention below the table's.
    pub unchecked: bool,
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// `None` is `*`.
    pub columns: Option<Vec<String>>,
    pub version: Option<VersionRef>,
    pub predicate: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VersionRef {
    /// In the engine's own numbering.
    Number(u64),
    /// The version that the labelled step left.
    Step(String),
}
