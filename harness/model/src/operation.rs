//! The steps of a case, and the operations that they ask of an engine.

use crate::definition::{Alter, Definition};
use crate::expr::Expr;
use crate::form::Form;
use crate::schedule::Turn;
use crate::types::{Field, Schema};
use crate::value::Row;

/// One statement of a case: who does what, to which table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// Lets a later step name the version that this one left.
    pub label: Option<String>,
    /// The table's name in the [`Catalog`](crate::Catalog). `None` is the case's main table, `t`.
    pub table: Option<String>,
    /// Who takes the step.
    pub actor: Actor,
    /// What the step does.
    pub action: Action,
    /// How the engine is called for it.
    pub form: Form,
}

/// Who takes a step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Actor {
    /// The engine under test, on a table that it opens afresh.
    #[default]
    Fresh,
    /// The engine under test, from the snapshot that this writer has held since its `OPEN`.
    Writer(String),
    /// The engine under test, as one of the actors of a race.
    Racer(String),
    /// A second engine, on a table that it opens afresh. It only writes, and may do so in a race.
    CoWriter,
}

impl Actor {
    /// The name that a case has for [`Actor::CoWriter`].
    pub const CO_WRITER: &str = "other";

    /// The name before the colon of its steps.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Fresh => None,
            Self::Writer(name) | Self::Racer(name) => Some(name),
            Self::CoWriter => Some(Self::CO_WRITER),
        }
    }
}

impl Step {
    /// Whether it moves the clock, which all tables of a case share.
    pub fn is_for_every_table(&self) -> bool {
        matches!(self.action, Action::Stage(Staging::AdvanceClock { .. }))
    }

    /// Whether a second engine takes it.
    pub fn is_by_co_writer(&self) -> bool {
        self.actor == Actor::CoWriter
    }

    /// The writer whose snapshot it starts from.
    pub fn writer(&self) -> Option<&str> {
        if let Actor::Writer(name) = &self.actor { Some(name) } else { None }
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { label: None, table: None, actor: Actor::Fresh, action, form: Form::default() }
    }
}

/// What a step does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Changes the table or its files.
    Write(Operation),
    /// Reads rows.
    Select(Query),
    /// The named writer takes its snapshot.
    Open(String),
    /// Reads the change feed.
    Changes(ChangeRange),
    /// Lists the commits.
    History,
    /// The named streaming reader takes the rows that it has not yet seen.
    Stream(String),
    /// Makes a new table that starts as the latest version.
    Clone {
        /// The [`Step::table`] of later steps on it.
        name: String,
        /// It gets copies of the data files, and does not share them.
        deep: bool,
    },
    /// deltacheck changes the files itself.
    Stage(Staging),
    /// The steps from here to [`Action::EndRace`] run at once, each by an actor that opens the table afresh.
    BeginRace,
    /// After the last turn, the actors run to their ends in the order of their steps.
    EndRace(Vec<Turn>),
}

/// What deltacheck itself does to the table's files, behind the engine's back. It closes every writer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "it lives in an Action, which is as large anyway")]
pub enum Staging {
    /// Moves every time in the files into the past.
    AdvanceClock {
        /// By how much.
        hours: u32,
    },
    /// Lays out Parquet files with no log, where there is no table yet.
    ParquetFolder {
        /// Its columns and partitions.
        definition: Definition,
        /// What the files hold.
        rows: Values,
    },
    /// Commits a protocol with a writer feature that no engine has.
    RequireUnknownFeature,
    /// Makes `_last_checkpoint` name a checkpoint of the latest version, whether or not there is one.
    PointToLostCheckpoint,
}

impl Action {
    /// The kind of step, as reports and known findings name it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Write(operation) => operation.name(),
            Self::Select(_) => "select",
            Self::Open(_) => "open",
            Self::Changes(_) => "changes",
            Self::History => "history",
            Self::Stream(_) => "stream",
            Self::Clone { .. } => "clone",
            Self::Stage(Staging::AdvanceClock { .. }) => "advance-clock",
            Self::Stage(Staging::ParquetFolder { .. }) => "parquet-folder",
            Self::Stage(Staging::RequireUnknownFeature) => "require-feature",
            Self::Stage(Staging::PointToLostCheckpoint) => "lost-checkpoint",
            Self::BeginRace => "begin-race",
            Self::EndRace(_) => "race",
        }
    }
}

/// A change to the table. A case holds its rows as [`Values`]; an engine gets them as a typed [`Batch`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation<Rows = Values> {
    /// Makes the first version, with no rows.
    Create(Definition),
    /// `CREATE OR REPLACE` of a table that is there: its next version has this definition, and no rows.
    Replace(Definition),
    /// Adds rows.
    Append(Rows),
    /// Replaces all rows.
    Overwrite(Rows),
    /// Replaces some rows.
    ReplaceWhere {
        /// It is TRUE for the rows that go, and must be for those that come.
        predicate: Expr,
        /// The new rows.
        rows: Rows,
    },
    /// Removes rows.
    Delete {
        /// It is TRUE for those that go. Without one, all go.
        predicate: Option<Expr>,
    },
    /// Changes rows.
    Update {
        /// Each is worked out from the old row.
        assignments: Vec<Assignment>,
        /// It is TRUE for those that change. Without one, all do.
        predicate: Option<Expr>,
    },
    /// Inserts, updates and deletes rows by how they match others.
    Merge {
        /// The other rows.
        source: Rows,
        /// It is TRUE for a pair of rows that match.
        on: Expr,
        /// The first that applies to a row decides.
        clauses: Vec<Clause>,
    },
    /// Compacts files, and changes no row.
    Optimize {
        /// Picks the partitions.
        predicate: Option<Expr>,
        /// The columns to sort by.
        z_order: Vec<String>,
    },
    /// Rewrites files, and changes no row.
    Reorganize(Reorganization),
    /// Deletes files that no retained version needs.
    Vacuum(Vacuum),
    /// Writes a checkpoint of the latest version.
    Checkpoint,
    /// Changes the definition.
    Alter(Alter),
    /// Commits a version with the rows and the definition of an earlier one.
    Restore(VersionRef),
    /// Deletes the log's expired files.
    CleanLog,
    /// Makes a table of a Parquet folder.
    Convert {
        /// The folder's partition columns, which its files do not hold.
        partition_by: Vec<Field>,
    },
}

/// Which files an [`Operation::Reorganize`] rewrites.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reorganization {
    /// `REORG ... APPLY (PURGE)`: those with deleted rows or dropped columns, in the partitions that match.
    Purge(Option<Expr>),
    /// `OPTIMIZE ... FULL`: all that are not clustered as the table now is.
    Recluster,
}

/// An operation as an engine gets it: rows typed, names in the table's spelling, every coercion on which SQL dialects
/// differ spelled out, and each version a [`VersionRef::Number`] or a [`VersionRef::Time`].
pub type Request = Operation<Batch>;

impl<Rows> Operation<Rows> {
    /// The kind of operation, as reports and known findings name it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Replace(_) => "replace-table",
            Self::Reorganize(Reorganization::Purge(_)) => "purge",
            Self::Reorganize(Reorganization::Recluster) => "recluster",
            Self::Append(_) => "append",
            Self::Overwrite(_) => "overwrite",
            Self::ReplaceWhere { .. } => "replace-where",
            Self::Delete { .. } => "delete",
            Self::Update { .. } => "update",
            Self::Merge { .. } => "merge",
            Self::Optimize { .. } => "optimize",
            Self::Vacuum(_) => "vacuum",
            Self::Checkpoint => "checkpoint",
            Self::Alter(alter) => alter.name(),
            Self::Restore(_) => "restore",
            Self::CleanLog => "clean-log",
            Self::Convert { .. } => "convert",
        }
    }

    /// The rows that it writes, or the source of a MERGE.
    pub fn rows(&self) -> Option<&Rows> {
        match self {
            Self::Append(rows) | Self::Overwrite(rows) | Self::ReplaceWhere { rows, .. } => Some(rows),
            Self::Merge { source, .. } => Some(source),
            _ => None,
        }
    }

    /// The same operation, with its rows in another form.
    pub fn map_rows<Other>(self, map: impl FnOnce(Rows) -> Other) -> Operation<Other> {
        match self {
            Self::Create(definition) => Operation::Create(definition),
            Self::Replace(definition) => Operation::Replace(definition),
            Self::Reorganize(how) => Operation::Reorganize(how),
            Self::Append(rows) => Operation::Append(map(rows)),
            Self::Overwrite(rows) => Operation::Overwrite(map(rows)),
            Self::ReplaceWhere { predicate, rows } => Operation::ReplaceWhere { predicate, rows: map(rows) },
            Self::Delete { predicate } => Operation::Delete { predicate },
            Self::Update { assignments, predicate } => Operation::Update { assignments, predicate },
            Self::Merge { source, on, clauses } => Operation::Merge { source: map(source), on, clauses },
            Self::Optimize { predicate, z_order } => Operation::Optimize { predicate, z_order },
            Self::Vacuum(vacuum) => Operation::Vacuum(vacuum),
            Self::Checkpoint => Operation::Checkpoint,
            Self::Alter(alter) => Operation::Alter(alter),
            Self::Restore(to) => Operation::Restore(to),
            Self::CleanLog => Operation::CleanLog,
            Self::Convert { partition_by } => Operation::Convert { partition_by },
        }
    }
}

impl Request {
    /// The operation that gives this request, for an engine that works out its answers with the model.
    pub fn to_operation(&self) -> Operation {
        self.clone().map_rows(|batch| batch.to_values())
    }
}

/// The rows of a step, as constants.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values {
    /// Without names, the cells are the table's columns in order.
    pub columns: Option<Vec<String>>,
    /// One expression for each cell.
    pub rows: Vec<Vec<Expr>>,
    /// With a count, there is one row of expressions over `id`, which runs from 0 to just below it.
    pub series: Option<u32>,
    /// How they are to be written.
    pub options: WriteOptions,
}

/// Rows with their types, as an engine gets them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// Every column and field allows NULL.
    pub schema: Schema,
    /// In the schema's order of columns.
    pub rows: Vec<Row>,
    /// How they are to be written.
    pub options: WriteOptions,
}

/// What a write asks for besides its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WriteOptions {
    /// Without one, the rows must fit the table's schema.
    pub schema_mode: Option<SchemaMode>,
    /// Makes the write idempotent.
    pub transaction: Option<Transaction>,
}

/// How a write may change the table's schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaMode {
    /// The table gains the columns and fields that it lacks.
    Merge,
    /// An overwrite gives the table the schema of its rows. The partitioning stays.
    Overwrite,
}

/// The write is skipped if the table has this version of the application's, or a later one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transaction {
    /// The application that writes.
    pub app_id: String,
    /// Its own number for this write.
    pub version: i64,
}

/// `column = value`, in an UPDATE or a MERGE.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// A whole column of the table.
    pub column: String,
    /// Its new value.
    pub value: Expr,
}

/// One `WHEN` of a MERGE.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// The rows that it is for.
    pub when: When,
    /// Narrows them.
    pub condition: Option<Expr>,
    /// What it does to them.
    pub then: Then,
}

/// The rows that a clause of a MERGE is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum When {
    /// A row of the table with a row of the source.
    Matched,
    /// A row of the source that matches none of the table.
    NotMatched,
    /// A row of the table that matches none of the source.
    NotMatchedBySource,
}

/// What a clause does. To set columns is an INSERT under [`When::NotMatched`], and otherwise an UPDATE.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Then {
    /// Removes the table's row.
    Delete,
    /// Gives values to these columns.
    Set(Vec<Assignment>),
    /// The `*` form: every column of the table from the source's of that name. With schema evolution, every column of
    /// the source.
    SetAll,
}

/// The options of a VACUUM.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vacuum {
    /// Deletes only files that the log names.
    pub lite: bool,
    /// Without it, the table's own retention holds.
    pub retain_hours: Option<u32>,
    /// Switches off the guard against a retention below the table's.
    pub unchecked: bool,
    /// Versions that must stay readable, however old.
    pub keep: Vec<VersionRef>,
    /// Deletes nothing.
    pub dry_run: bool,
}

/// A read of one table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    /// `None` is `*`.
    pub columns: Option<Vec<String>>,
    /// `None` is the latest.
    pub version: Option<VersionRef>,
    /// It is TRUE for the rows that are wanted.
    pub predicate: Option<Expr>,
}

/// Both ends count. A time stands for the first commit at or after it in `from`, and the last at or before it in `to`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangeRange {
    /// The first version.
    pub from: VersionRef,
    /// `None` is the latest.
    pub to: Option<VersionRef>,
}

/// How a step names a version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VersionRef {
    /// In the engine's own numbering.
    Number(u64),
    /// Milliseconds since 1970.
    Time(i64),
    /// The version that the labelled step left.
    Step(String),
    /// The time at which that version was committed.
    TimeOfStep(String),
    /// A time between that one and the commit before.
    TimeBeforeStep(String),
}

impl VersionRef {
    /// The label of the step that it points at, if it points at one.
    pub fn label(&self) -> Option<&String> {
        match self {
            Self::Step(label) | Self::TimeOfStep(label) | Self::TimeBeforeStep(label) => Some(label),
            Self::Number(_) | Self::Time(_) => None,
        }
    }

    /// Whether the engine is given a time for it, and not a number.
    pub fn is_time(&self) -> bool {
        !matches!(self, Self::Number(_) | Self::Step(_))
    }
}
