//! Steps as SQL statements.

use std::fmt::{self, Display, Formatter};

use super::print_expr::{Dialect, Spark, joined};
use crate::expr::Expr;
use crate::operation::{Action, Clause, Definition, Operation, Query, Step, Then, Vacuum, Values, VersionRef, When};
use crate::types::{Field, Schema};
use crate::value::Value;

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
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
        if let Some(label) = &self.label {
            write!(f, "[{}] ", Spark.identifier(label))?;
        }
        if let Some(writer) = &self.writer {
            write!(f, "{}: ", Spark.identifier(writer))?;
        }
        match &self.action {
            Action::Write(operation) => write!(f, "{operation};"),
            Action::Select(query) => write!(f, "{query};"),
            Action::Open(writer) => write!(f, "OPEN {};", Spark.identifier(writer)),
        }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Create(definition) => write!(f, "CREATE TABLE t {definition}"),
            Self::Append(rows) => write!(f, "INSERT INTO t{} {rows}", column_list(rows)),
            Self::Overwrite(rows) => write!(f, "INSERT OVERWRITE t{} {rows}", column_list(rows)),
            Self::ReplaceWhere { predicate, rows } => {
                write!(f, "INSERT INTO t{} REPLACE WHERE {predicate} {rows}", column_list(rows))
            }
            Self::Delete { predicate } => write!(f, "DELETE FROM t{}", optional("WHERE", predicate.as_ref())),
            Self::Update { assignments, predicate } => {
                let assignments = joined(assignments, ToString::to_string);
                write!(f, "UPDATE t SET {assignments}{}", optional("WHERE", predicate.as_ref()))
            }
            Self::Merge { source, on, clauses } => {
                write!(f, "MERGE INTO t USING ({source}) AS s{} ON {on}", column_list(source))?;
                clauses.iter().try_for_each(|clause| write!(f, "\n  {clause}"))
            }
            Self::Optimize { predicate, z_order } => {
                write!(f, "OPTIMIZE t{}", optional("WHERE", predicate.as_ref()))?;
                if z_order.is_empty() { Ok(()) } else { write!(f, " ZORDER BY ({})", names(z_order)) }
            }
            Self::Vacuum(vacuum) => vacuum.fmt(f),
            Self::Checkpoint => f.write_str("CHECKPOINT t"),
        }
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let constraint = if self.nullable { "" } else { " NOT NULL" };
        write!(f, "{} {}{constraint}", Spark.identifier(&self.name), self.data_type)
    }
}

impl Display for Schema {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "({})", joined(&self.fields, ToString::to_string))
    }
}

impl Display for Definition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.schema.fmt(f)?;
        if !self.partition_by.is_empty() {
            write!(f, " PARTITIONED BY ({})", names(&self.partition_by))?;
        }
        if !self.properties.is_empty() {
            let quoted = |text: &String| Value::String(text.clone());
            let pairs = joined(&self.properties, |(key, value)| format!("{} = {}", quoted(key), quoted(value)));
            write!(f, "\n  TBLPROPERTIES ({pairs})")?;
        }
        Ok(())
    }
}

impl Display for Values {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return write!(f, "SELECT {} FROM t LIMIT 0", projection(self.columns.as_ref()));
        }
        write!(f, "VALUES {}", joined(&self.rows, |row| format!("({})", joined(row, Expr::to_string))))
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

impl Display for Vacuum {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "VACUUM t {}", if self.lite { "LITE" } else { "FULL" })?;
        if let Some(hours) = self.retain_hours {
            write!(f, " RETAIN {hours} HOURS")?;
        }
        write!(f, "{}{}", if self.unchecked { " UNCHECKED" } else { "" }, if self.dry_run { " DRY RUN" } else { "" })
    }
}

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "SELECT {} FROM t", projection(self.columns.as_ref()))?;
        match &self.version {
            Some(VersionRef::Number(number)) => write!(f, " VERSION AS OF {number}")?,
            Some(VersionRef::Step(label)) => write!(f, " VERSION AS OF STEP {}", Spark.identifier(label))?,
            None => {}
        }
        f.write_str(&optional("WHERE", self.predicate.as_ref()))
    }
}
