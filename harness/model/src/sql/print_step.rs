//! Steps as SQL statements.

use std::fmt::{self, Display, Formatter};

use super::print_expr::{Dialect, Spark, joined};
use crate::calendar::format_timestamp;
use crate::expr::Expr;
use crate::operation::{
    Action, Clause, Operation, Query, Reorganization, SchemaMode, Staging, Step, Then, Vacuum, Values, VersionRef,
    When, WriteOptions,
};
use crate::schedule::Turn;
use crate::value::Value;

/// The name of a case's first table.
const MAIN: &str = "t";

pub(super) fn quoted(text: &str) -> String {
    Value::String(text.to_owned()).to_string()
}

pub(super) fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    joined(names, |name| Spark.identifier(name))
}

fn projection(columns: Option<&Vec<String>>) -> String {
    columns.map_or_else(|| "*".to_owned(), names)
}

/// ` KEYWORD expression`, or nothing.
fn optional(keyword: &str, expr: Option<&Expr>) -> String {
    expr.map(|expr| format!(" {keyword} {expr}")).unwrap_or_default()
}

fn column_list(values: &Values) -> String {
    values.columns.as_ref().map(|columns| format!(" ({})", names(columns))).unwrap_or_default()
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.form.is_plain() {
            let plain = Self { form: Default::default(), ..self.clone() }.to_string();
            return write!(f, "{} {};", plain.trim_end_matches(';'), self.form);
        }
        if let Some(label) = &self.label {
            write!(f, "[{}] ", Spark.identifier(label))?;
        }
        if let Some(name) = self.actor.name() {
            write!(f, "{}: ", Spark.identifier(name))?;
        }
        let t = &Spark.identifier(self.table.as_deref().unwrap_or(MAIN));
        match &self.action {
            Action::Write(operation) => operation.write(f, t).and_then(|()| f.write_str(";")),
            Action::Select(query) => query.write(f, t).and_then(|()| f.write_str(";")),
            Action::Open(writer) => write!(f, "OPEN {};", Spark.identifier(writer)),
            Action::Changes(range) => {
                let ends = joined(std::iter::once(&range.from).chain(&range.to), argument);
                write!(f, "SELECT * FROM table_changes({}, {ends});", quoted(t))
            }
            Action::History => write!(f, "DESCRIBE HISTORY {t};"),
            Action::Stream(reader) => write!(f, "STREAM {t} TO {};", Spark.identifier(reader)),
            Action::Clone { name, deep } => {
                write!(
                    f,
                    "CREATE TABLE {} {} CLONE {t};",
                    Spark.identifier(name),
                    if *deep { "DEEP" } else { "SHALLOW" }
                )
            }
            Action::Stage(Staging::AdvanceClock { hours }) if hours % 24 == 0 => {
                write!(f, "ADVANCE CLOCK {} DAYS;", hours / 24)
            }
            Action::Stage(Staging::AdvanceClock { hours }) => write!(f, "ADVANCE CLOCK {hours} HOURS;"),
            Action::Stage(Staging::ParquetFolder { definition, rows }) => {
                write!(f, "CREATE TABLE {t} ")?;
                definition.write(f, " USING PARQUET")?;
                write!(f, "\n  AS {};", rows.query(t, false))
            }
            Action::Stage(Staging::RequireUnknownFeature) => f.write_str("REQUIRE UNKNOWN FEATURE;"),
            Action::Stage(Staging::PointToLostCheckpoint) => f.write_str("POINT TO LOST CHECKPOINT;"),
            Action::BeginRace => f.write_str("BEGIN RACE;"),
            Action::EndRace(turns) => {
                f.write_str("END RACE")?;
                turns.iter().try_for_each(|turn| write!(f, "\n  {turn}"))?;
                f.write_str(";")
            }
        }
    }
}

impl Display for Turn {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "RUN {}", Spark.identifier(&self.actor))?;
        self.up_to.iter().try_for_each(|call| write!(f, " UP TO {}", call.words()))?;
        self.fault.iter().try_for_each(|fault| write!(f, ", WHICH {}", fault.words()))
    }
}

/// What follows `AS OF`.
fn point(version: &VersionRef) -> String {
    match version {
        VersionRef::Number(number) => number.to_string(),
        VersionRef::Time(millis) => quoted(&format_timestamp(millis.saturating_mul(1000))),
        VersionRef::Step(label) | VersionRef::TimeOfStep(label) => format!("STEP {}", Spark.identifier(label)),
        VersionRef::TimeBeforeStep(label) => format!("BEFORE STEP {}", Spark.identifier(label)),
    }
}

/// As one of a list.
fn argument(version: &VersionRef) -> String {
    if version.is_time() && version.label().is_some() { version.to_string() } else { point(version) }
}

impl Display for VersionRef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} AS OF {}", if self.is_time() { "TIMESTAMP" } else { "VERSION" }, point(self))
    }
}

impl Display for WriteOptions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self.schema_mode {
            Some(SchemaMode::Merge) => " WITH SCHEMA EVOLUTION",
            Some(SchemaMode::Overwrite) => " WITH SCHEMA REPLACEMENT",
            None => "",
        })?;
        let mut transaction = self.transaction.iter();
        transaction.try_for_each(|own| write!(f, " WITH TRANSACTION ({}, {})", quoted(&own.app_id), own.version))
    }
}

/// On the main table.
impl Display for Operation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, MAIN)
    }
}

impl Operation {
    fn write(&self, f: &mut Formatter<'_>, t: &str) -> fmt::Result {
        let filter = |predicate: &Option<Expr>| optional("WHERE", predicate.as_ref());
        let mut insert = |rows: &Values, verb: &str, clause: &str| {
            write!(f, "INSERT{} {verb} {t}{}{clause} {}", rows.options, column_list(rows), rows.query(t, false))
        };
        match self {
            Self::Append(rows) => insert(rows, "INTO", ""),
            Self::Overwrite(rows) => insert(rows, "OVERWRITE", ""),
            Self::ReplaceWhere { predicate, rows } => insert(rows, "INTO", &format!(" REPLACE WHERE {predicate}")),
            Self::Create(definition) => {
                write!(f, "CREATE TABLE {t} ").and_then(|()| definition.write(f, " USING DELTA"))
            }
            Self::Replace(definition) => {
                write!(f, "REPLACE TABLE {t} ").and_then(|()| definition.write(f, " USING DELTA"))
            }
            Self::Delete { predicate } => write!(f, "DELETE FROM {t}{}", filter(predicate)),
            Self::Update { assignments, predicate } => {
                write!(f, "UPDATE {t} SET {}{}", joined(assignments, ToString::to_string), filter(predicate))
            }
            Self::Merge { source, on, clauses } => {
                let alias = if t == MAIN { "" } else { " AS t" };
                write!(f, "MERGE{} INTO {t}{alias} USING ({}) AS s ON {on}", source.options, source.query(t, true))?;
                clauses.iter().try_for_each(|clause| write!(f, "\n  {clause}"))
            }
            Self::Optimize { predicate, z_order } => {
                write!(f, "OPTIMIZE {t}{}", filter(predicate))?;
                if z_order.is_empty() { Ok(()) } else { write!(f, " ZORDER BY ({})", names(z_order)) }
            }
            Self::Reorganize(Reorganization::Purge(predicate)) => {
                write!(f, "REORG TABLE {t}{} APPLY (PURGE)", filter(predicate))
            }
            Self::Reorganize(Reorganization::Recluster) => write!(f, "OPTIMIZE {t} FULL"),
            Self::Vacuum(vacuum) => vacuum.write(f, t),
            Self::Checkpoint => write!(f, "CHECKPOINT {t}"),
            Self::Alter(alter) => write!(f, "ALTER TABLE {t} {alter}"),
            Self::Restore(to) => write!(f, "RESTORE TABLE {t} TO {to}"),
            Self::CleanLog => write!(f, "CLEAN LOG {t}"),
            Self::Convert { partition_by } if partition_by.is_empty() => write!(f, "CONVERT TO DELTA {t}"),
            Self::Convert { partition_by } => {
                write!(f, "CONVERT TO DELTA {t} PARTITIONED BY ({})", joined(partition_by, ToString::to_string))
            }
        }
    }
}

impl Values {
    /// The rows as a query. Spark takes no list of columns after the source of a MERGE, so there it `is_named`.
    fn query(&self, t: &str, is_named: bool) -> String {
        let columns = self.columns.as_ref().filter(|_| is_named);
        if let Some((count, row)) = self.series.zip(self.rows.first()) {
            let item = |(place, cell): (usize, &Expr)| match columns.and_then(|columns| columns.get(place)) {
                Some(name) => format!("{cell} AS {}", Spark.identifier(name)),
                None => cell.to_string(),
            };
            return format!("SELECT {} FROM range({count})", joined(row.iter().enumerate(), item));
        }
        if self.rows.is_empty() {
            return format!("SELECT {} FROM {t} LIMIT 0", projection(self.columns.as_ref()));
        }
        let alias = columns.map(|columns| format!(" AS s ({})", names(columns))).unwrap_or_default();
        format!("VALUES {}{alias}", joined(&self.rows, |row| format!("({})", joined(row, Expr::to_string))))
    }
}

impl Display for crate::operation::Assignment {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", Spark.identifier(&self.column), self.value)
    }
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let when = match self.when {
            When::Matched => "MATCHED",
            When::NotMatched => "NOT MATCHED",
            When::NotMatchedBySource => "NOT MATCHED BY SOURCE",
        };
        write!(f, "WHEN {when}{} THEN ", optional("AND", self.condition.as_ref()))?;
        match (&self.then, self.when) {
            (Then::Delete, _) => f.write_str("DELETE"),
            (Then::SetAll, When::NotMatched) => f.write_str("INSERT *"),
            (Then::SetAll, _) => f.write_str("UPDATE SET *"),
            (Then::Set(assignments), When::NotMatched) => {
                let columns = names(assignments.iter().map(|assignment| &assignment.column));
                write!(f, "INSERT ({columns}) VALUES ({})", joined(assignments, |each| each.value.to_string()))
            }
            (Then::Set(assignments), _) => write!(f, "UPDATE SET {}", joined(assignments, ToString::to_string)),
        }
    }
}

/// On the main table.
impl Display for Vacuum {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, MAIN)
    }
}

impl Vacuum {
    fn write(&self, f: &mut Formatter<'_>, t: &str) -> fmt::Result {
        write!(f, "VACUUM {t} {}", if self.lite { "LITE" } else { "FULL" })?;
        if let Some(hours) = self.retain_hours {
            write!(f, " RETAIN {hours} HOURS")?;
        }
        f.write_str(if self.unchecked { " UNCHECKED" } else { "" })?;
        if !self.keep.is_empty() {
            write!(f, " KEEP VERSIONS ({})", joined(&self.keep, argument))?;
        }
        f.write_str(if self.dry_run { " DRY RUN" } else { "" })
    }
}

/// On the main table.
impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, MAIN)
    }
}

impl Query {
    fn write(&self, f: &mut Formatter<'_>, t: &str) -> fmt::Result {
        write!(f, "SELECT {} FROM {t}", projection(self.columns.as_ref()))?;
        self.version.iter().try_for_each(|version| write!(f, " {version}"))?;
        f.write_str(&optional("WHERE", self.predicate.as_ref()))
    }
}
